"""Rules from Python functions. A function is called once for every possible neighbourhood."""

import inspect
import re
from collections import namedtuple
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations_with_replacement, product
from math import comb
from typing import Any

import numpy as np

from lifeloom import limits
from lifeloom.checks import whole_number
from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array
from lifeloom.rules.diagram import CENTRE, Diagram, Offset
from lifeloom.rules.neighbourhoods import COMPASS, OFFSETS
from lifeloom.rules.rule import MAX_STATES, Colour, checked_name
from lifeloom.rules.tables.table import Table
from lifeloom.rules.tables.transitions import NEIGHBOURS, neighbourhood_named
from lifeloom.rules.tables.trees import ORDER, tree_text

Function = Callable[[int, Any], object]


def from_function(
    function: Function,
    states: int | Sequence[str],
    neighbourhood: str,
    any_order: bool,
    name: str | None,
    colours: Mapping[int, Colour | str] | None,
) -> Table:
    """Return the rule tree for a function. The public `Rule.from_function` describes the arguments."""
    if not callable(function):
        raise CustomLifeException(f"a rule needs a function, not {function!r:.60}")
    names = list(states) if isinstance(states, list | tuple) else []
    count = whole_number(len(names) if names else states, "the number of states", 2, MAX_STATES)
    offsets = NEIGHBOURS[neighbourhood_named(str(neighbourhood))]
    if not isinstance(colours, Mapping | None):
        raise CustomLifeException("colours must be a dict by state, such as {1: '#ff8000'}")
    if name is None:
        name = function.__name__ if _has_a_name(function) else "Custom"
    heading = [f"@RULE {checked_name(name)}", *_description(function)]
    colour_lines = [_colour_line(*each, count) for each in colours.items()] if colours else []
    name_lines = [f"{state} {' '.join(str(each).split())}" for state, each in enumerate(names)]
    make_diagram = _unordered_diagram if any_order else _positional_diagram
    diagram = make_diagram(function, count, offsets)
    limits.check(
        2 * diagram.node_count * count, limits.RULE_FILE, "characters of tree", "simplify the rule"
    )
    lines = [*heading, tree_text(diagram)]
    lines += ["@COLORS", *colour_lines] if colour_lines else []
    lines += ["@NAMES", *name_lines] if name_lines else []
    return Table.from_text("\n".join(lines), f"the tree of {name}")


def _positional_diagram(function: Function, states: int, offsets: Sequence[Offset]) -> Diagram:
    """Return the decision diagram of a function that may tell its neighbours apart by position."""
    cells = len(offsets) + 1
    _check_calls(
        states**cells, "use fewer states, or any_order=True if positions make no difference"
    )
    fields = [COMPASS[OFFSETS.index(offset)].lower() for offset in offsets]
    named = partial(tuple.__new__, namedtuple("Neighbours", fields))
    results = _results(function, states, map(named, product(range(states), repeat=len(offsets))))
    read_order = _read_order(offsets)
    axes = [(*offsets, CENTRE).index(offset) for offset in read_order]
    last = results.reshape([states] * cells).transpose(axes).reshape(-1, states)
    upper = (np.arange(states ** (depth + 1), dtype=np.int32) for depth in range(len(offsets)))
    return Diagram.of(read_order, [*(level.reshape(-1, states) for level in upper), last])


def _unordered_diagram(function: Function, states: int, offsets: Sequence[Offset]) -> Diagram:
    """Return the decision diagram of a function that ignores its neighbours' positions.

    Each node stands for the sorted states of the neighbours that have been read so far.
    """
    _check_calls(comb(states + len(offsets) - 1, len(offsets)) * states, "use fewer states")
    levels: list[Array] = []
    nodes: list[tuple[int, ...]] = [()]
    for depth in range(1, len(offsets) + 1):
        below = list(combinations_with_replacement(range(states), depth))
        numbers = {node: number for number, node in enumerate(below)}
        entries = (
            numbers[tuple(sorted((*node, state)))] for node in nodes for state in range(states)
        )
        levels.append(np.fromiter(entries, np.int32).reshape(-1, states))
        nodes = below
    return Diagram.of(_read_order(offsets), [*levels, _results(function, states, nodes)])


def _read_order(neighbours: Sequence[Offset]) -> list[Offset]:
    """Return the offsets of some neighbours and of the centre, in the order in which a tree reads them."""
    return [offset for offset in ORDER if offset in (*neighbours, CENTRE)]


def _check_calls(calls: int, advice: str) -> None:
    limits.check(calls, limits.FUNCTION_CALLS, "calls of the rule's function", advice)


def _results(function: Function, states: int, neighbourhoods: Iterable[tuple[int, ...]]) -> Array:
    """Return the next states, with a row for each neighbourhood and a column for each state of the cell."""
    valid: dict[object, int] = {state: state for state in range(states)}

    def next_states() -> Iterator[int]:
        for neighbours in neighbourhoods:
            for cell in range(states):
                result = function(cell, neighbours)
                try:
                    yield valid[result]
                except (KeyError, TypeError):
                    raise CustomLifeException(
                        f"the rule's function must give a state from 0 to {states - 1}, "
                        f"but gave {result!r:.40} for the cell {cell} with {neighbours}"
                    ) from None

    return np.fromiter(next_states(), np.uint8).reshape(-1, states)


def _has_a_name(function: Function) -> bool:
    return getattr(function, "__name__", "").isidentifier()


def _description(function: Function) -> list[str]:
    """Return the lines of a function's docstring, indented so that none can begin a section."""
    text = inspect.getdoc(function) if inspect.isroutine(function) else None
    return [f"  {line}".rstrip() for line in (text or "").splitlines()]


def _colour_line(state: int, colour: Colour | str, states: int) -> str:
    """Return the line of a rule file's `@COLORS` section for one state."""
    if isinstance(colour, str) and re.fullmatch("#[0-9a-fA-F]{6}", colour):
        parts = list(bytes.fromhex(colour[1:]))
    elif isinstance(colour, tuple | list) and len(colour) == 3:
        parts = [whole_number(part, "a colour's part", 0, 255) for part in colour]
    else:
        raise CustomLifeException(
            f"a colour is (red, green, blue) or '#rrggbb', not {colour!r:.40}"
        )
    return " ".join(map(str, [whole_number(state, "a coloured state", 0, states - 1), *parts]))
