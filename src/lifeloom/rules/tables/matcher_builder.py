"""Building the `Matcher` of a table, in time and space that are proportional to the table's length."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from lifeloom.cells.geometry import Symmetry
from lifeloom.jit import Array
from lifeloom.rules.diagram import CENTRE
from lifeloom.rules.matcher import (
    BLOCK_ROWS,
    COPIED,
    COUNT_BITS,
    UNLISTED,
    Demand,
    Matcher,
    OrderedMatcher,
    PermutedMatcher,
    TieBreak,
    column_groups,
    masks_of,
)
from lifeloom.rules.neighbourhoods import symmetries_of_offsets
from lifeloom.rules.tables.transitions import Entry, Transition, TransitionTable

_AFFORDABLE_ROWS = 2**14
"""Transitions are repeated for different centres up to this many rows, which take at most 5 MB of masks."""

_Variables = dict[tuple[int, ...], int]
"""A number for each different list of states. A plain state counts as a variable that lists only it."""


def matcher_of(table: TransitionTable) -> Matcher:
    """Return the arrays with which compiled code matches a table's transitions."""
    transitions = table.transitions
    variables = _Variables()
    cells = np.array(
        [
            [variables.setdefault(entry.in_order, len(variables)) for entry in transition.cells]
            for transition in transitions
        ]
    )
    ranks = np.full((len(variables), table.states), UNLISTED, np.uint16)
    for states, variable in variables.items():
        ranks[variable, list(states)] = range(len(states))
    listed = ranks != UNLISTED
    row_transitions, centres, blocks = _sort_into_rows(listed[cells[:, 0]])
    masks = np.empty(
        (-(-len(row_transitions) // BLOCK_ROWS), table.states, cells.shape[1]), np.uint64
    )
    for block in range(len(masks)):
        rows = slice(block * BLOCK_ROWS, (block + 1) * BLOCK_ROWS)
        allowed = listed[cells[row_transitions[rows]]]
        allowed[:, 0] = centres[rows]
        masks[block] = masks_of(allowed)[0].T
    results = np.array([_result(transition) for transition in transitions], np.uint16)
    results_in_empty_space = results[listed[cells, 0].all(axis=1)].tolist()
    empty_result = results_in_empty_space[0] if results_in_empty_space else 0
    common = Matcher(
        places=(CENTRE, *table.neighbours),
        symmetries=_symmetries(table),
        digest=_digest(table, [ranks, cells, results]),
        empty_result=empty_result if empty_result < COPIED else 0,
        blocks=blocks,
        masks=masks,
        results=results[row_transitions],
        ranks=ranks,
    )
    if table.in_any_order:
        starts = np.array([_counter_starts(transition) for transition in transitions], np.uint8)
        bits = (
            starts[row_transitions, None, :] >> np.arange(COUNT_BITS, dtype=np.uint8)[:, None] & 1
        )
        demands = [_demands(transition, variables, table.states) for transition in transitions]
        return PermutedMatcher(
            **vars(common),
            counters=masks_of(bits),
            demands=_padded(demands, Demand(0, 0))[row_transitions],
        )
    equal = [_equal_pairs(transition) for transition in transitions]
    pairs = tuple(sorted(set().union(*equal)))
    needed = np.array([[pair in own for pair in pairs] for own in equal], bool)
    tie_breaks = [
        [
            TieBreak(variables[entry.in_order], each.cells.index(entry))
            for entry in _deciding_variables(each)
        ]
        for each in transitions
    ]
    return OrderedMatcher(
        **vars(common),
        images=tuple((CENTRE, *image) for image in table.images),
        pairs=pairs,
        equal_pairs=masks_of(needed[row_transitions]),
        # The centre is the same in every image, so its rank breaks no tie.
        tie_breaks=_padded(tie_breaks, TieBreak(0, 0))[row_transitions],
    )


def _sort_into_rows(allowed: Array) -> tuple[Array, Array, Array]:
    """Sort transitions into rows, given which states each transition allows at the centre.

    Return the transition in each row, the centre states that each row serves, and each state's blocks.
    """
    groups = column_groups(allowed)
    while True:
        members = [groups == group for group in range(groups.max() + 1)]
        row_transitions = [np.flatnonzero(allowed[:, states].any(axis=1)) for states in members]
        if sum(map(len, row_transitions)) <= max(_AFFORDABLE_ROWS, 2 * len(allowed)):
            break
        groups //= 2
    stops = np.cumsum([len(each) for each in row_transitions])
    starts = np.concatenate([[0], stops[:-1]])
    blocks = np.stack([starts // BLOCK_ROWS, -(-stops // BLOCK_ROWS)], axis=1)
    blocks[starts == stops] = 0
    centres = [
        allowed[each] & states for each, states in zip(row_transitions, members, strict=True)
    ]
    return (
        np.concatenate(row_transitions),
        np.concatenate(centres),
        blocks[groups].astype(np.uint32),
    )


def _padded(lists: Sequence[Sequence[tuple[int, ...]]], filler: tuple[int, ...]) -> Array:
    """Return lists of records as one array, in which the shorter lists end in fillers."""
    length = max(map(len, lists))
    records = [[*each, *[filler] * (length - len(each))] for each in lists]
    return np.array(records, np.uint32).reshape(len(lists), length, len(filler))


def _result(transition: Transition) -> int:
    """Return a transition's result as a `Matcher` stores it: a state, or `COPIED` plus a position."""
    if transition.result.is_variable:
        return COPIED + transition.cells.index(transition.result)
    return transition.result.in_order[0]


def _deciding_variables(transition: Transition) -> list[Entry]:
    """Return the bound variables whose ranks can change the result, most significant first."""
    centre, result = transition.cells[0], transition.result
    if result == centre or not result.is_variable:
        return []
    bound = transition.bound
    return [entry for entry in bound[: bound.index(result) + 1] if entry != centre]


def _equal_pairs(transition: Transition) -> set[tuple[int, int]]:
    """Return the pairs of a bound variable's first position and each of its later positions."""
    cells = transition.cells
    return {
        (first, position)
        for position, entry in enumerate(cells)
        if entry.is_variable and (first := cells.index(entry)) < position
    }


def _counter_starts(transition: Transition) -> list[int]:
    """Return the initial value of each position's counter, so that enough neighbours make it carry.

    A set of states must hold a neighbour for every entry that allows nothing outside the set.
    """
    sets = [entry.states for entry in transition.cells[1:]]
    return [2**COUNT_BITS - sum(inner | outer == outer for inner in sets) for outer in sets]


def _demands(transition: Transition, variables: _Variables, states: int) -> list[Demand]:
    """Return what the neighbours must supply. Narrow demands come early, as they fail soonest."""
    centre, *neighbours = transition.cells
    counts, deciding = Counter(neighbours), _deciding_variables(transition)
    others = sorted(
        (entry for entry in counts if entry not in deciding),
        key=lambda entry: (entry != centre, -counts[entry], len(entry.in_order)),
    )
    demands = []
    for entry in deciding + others:
        demand = Demand(
            variables[entry.in_order],
            counts[entry],
            equals_centre=entry == centre,
            breaks_ties=entry in deciding,
            gives_result=entry in deciding and entry == transition.result,
        )
        takes_any_neighbour = demand == Demand(demand.variable, 1) and len(entry.in_order) == states
        if not takes_any_neighbour:
            demands.append(demand)
    return [*demands, Demand(0, 0)]


def _symmetries(table: TransitionTable) -> tuple[Symmetry, ...]:
    """Return the rotations and reflections that only permute the orientations of a transition."""
    images, symmetries = set(table.images), []
    for symmetry, offsets in symmetries_of_offsets(table.neighbours):
        moved = dict(zip(table.neighbours, offsets, strict=True))
        if table.in_any_order or {tuple(map(moved.get, image)) for image in images} == images:
            symmetries.append(symmetry)
    return tuple(symmetries)


def _digest(table: TransitionTable, arrays: Iterable[Array]) -> str:
    """Return a digest of the transitions that leaves out comments, layout and the variables' names."""
    bindings = [
        (
            sorted(_equal_pairs(each)),
            [each.cells.index(entry) for entry in _deciding_variables(each)],
        )
        for each in table.transitions
    ]
    digest = hashlib.sha256(
        repr((table.states, table.images, table.in_any_order, bindings)).encode()
    )
    for array in arrays:
        digest.update(array.tobytes())
    return digest.hexdigest()
