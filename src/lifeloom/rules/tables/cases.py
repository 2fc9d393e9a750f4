"""Listing a table's transitions as *cases*, which have no bound variables and no rotations.

A transition has one case for each orientation and each combination of its bound variables' states.
"""

from itertools import chain, product
from math import prod
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from lifeloom.jit import Array
from lifeloom.rules.rule import MOST_STATES
from lifeloom.rules.tables.transitions import TransitionTable

UNCHANGED = MOST_STATES
"""The result which means that a cell keeps its state."""


class Cases(NamedTuple):
    """The cases of a table, of which the first that matches wins. The last matches every cell."""

    cells: Array
    """For each case, the row in `sets` of the states allowed at the centre and at each neighbour."""
    results: Array
    """The result of each case: a state, or `UNCHANGED`."""
    sets: Array
    """The distinct sets of states, as a `[set, state]` bool array."""


def count_cases(table: TransitionTable) -> int:
    """Return an upper bound on the number of a table's cases, without listing them."""
    bindings = (prod(len(entry.in_order) for entry in each.bound) for each in table.transitions)
    return sum(bindings) * len(table.images)


def list_cases(table: TransitionTable) -> Cases:
    """Return the cases of a table. Under `permute`, each has its neighbours' sets in sorted order."""
    # A set of one state is numbered as that state.
    numbers = {1 << state: state for state in range(table.states)}
    length = len(table.neighbours) + 2
    lines = []
    for transition in table.transitions:
        entries, bound = (*transition.cells, transition.result), transition.bound
        sets = [(numbers.setdefault(entry.states, len(numbers)),) for entry in entries]
        sources = (
            bound.index(entry) if entry in bound else len(bound) + position
            for position, entry in enumerate(entries)
        )
        values = product(*(entry.in_order for entry in bound), *sets)
        lines.append(chain.from_iterable(map(itemgetter(*sources), values)))
    anything = numbers.setdefault(2**table.states - 1, len(numbers))
    rows = np.fromiter(chain(*lines, [anything] * length), np.int32).reshape(-1, length)
    if table.in_any_order:
        rows[:, 1:-1].sort(axis=1)
    orders = [
        [0, *(1 + image.index(offset) for offset in table.neighbours), -1] for image in table.images
    ]
    rows = rows[:, orders].reshape(-1, length)
    # A case can never win if an earlier one has the same cells.
    keys = np.ascontiguousarray(rows[:, :-1]).view(f"V{rows.itemsize * (length - 1)}").ravel()
    rows = rows[np.sort(np.unique(keys, return_index=True)[1])]
    bits = b"".join(states.to_bytes(MOST_STATES // 8, "little") for states in numbers)
    members = np.unpackbits(np.frombuffer(bits, np.uint8), bitorder="little")
    return Cases(
        rows[:, :-1],
        np.where(rows[:, -1] == rows[:, 0], UNCHANGED, rows[:, -1]),
        members.reshape(-1, MOST_STATES)[:, : table.states].astype(bool),
    )
