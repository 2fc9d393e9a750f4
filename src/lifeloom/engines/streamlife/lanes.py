"""The proof that two layers of a square cannot touch, from the lanes to which each layer keeps.

A *lane* is a line of cells along an axis (see `motion`). A square *moves* forward or backward along an axis
if `PERIOD` generations only shift it that way, in all the cells that the square determines. That is so if it
is so for each base-level square inside it, overlapping ones included. Since the rule is the same everywhere,
the square then goes on moving for as long as it determines any cells, and those cells keep to the lanes that
they use in the first `PERIOD` generations.

If two layers move along one axis, and no cell has lanes of both in its 3 x 3 neighbourhood, then each cell
sees only one layer in every generation. So the layers may be stepped apart, under any rule without B0.

A square's lanes on one axis are a short list of ranges, so streams are told apart at any distance,
even if they are interleaved. Few squares differ in their lanes, so those are interned in a separate
`NodeStore`. A leaf there is the list for one axis, and a node has such a leaf for each of the four axes.
The `RESULT` column of a square's own node holds the id of its lanes, or else `NOT_MOVING`.
"""

from typing import NamedTuple, Self

import numpy as np

from lifeloom.cells.quadtree.nodes import (
    CLAIMED,
    INDEX,
    LEAVES,
    PLANE_WORDS,
    RESULT,
    UNKNOWN,
    NodeArrays,
    intern_leaf,
    join,
    rows_in_use,
)
from lifeloom.cells.quadtree.store import NodeStore
from lifeloom.engines.hashlife.recursion import BASE_LEVEL
from lifeloom.engines.streamlife.motion import (
    AXES,
    BACKWARD,
    FORWARD,
    PERIOD,
    SIDE,
    SquareStepper,
    inner_columns,
    moves_whole,
    step_square,
)
from lifeloom.jit import Array, inlined, signed
from lifeloom.jit.instructions import lowest_bit

NOT_MOVING = CLAIMED
"""This stands for the lanes of a square that moves along no axis, or not along a given axis."""
MAX_LEVEL = 60
"""The numbers of the lanes of a larger square would not fit in 64 bits."""

_MAX_RANGES = 15
"""A list has at most this many ranges. After that they are widened, which only makes the proof harder."""
_MAX_GAP = 8
"""Ranges that are this close are made one, since a ship could hardly pass between them."""
_NOT_FORWARD, _NOT_BACKWARD = 1, 2
_NEITHER = _NOT_FORWARD | _NOT_BACKWARD
_ACROSS = np.array([(1, -1), (1, 1), (1, 0), (0, 1)])
"""On each axis, the cell `(x, y)` of a square is in the lane with the number `a * x + b * y`."""
_REACH = np.array([4, 4, 2, 2])
"""On each axis, the lanes of two cells of one neighbourhood differ by at most this much."""


def new_lane_store() -> NodeStore:
    """Return an empty store whose leaves have room for a list of ranges and two other numbers."""
    return NodeStore((2 * _MAX_RANGES + 2) // PLANE_WORDS)


class LaneFinder(NamedTuple):
    """The arrays with which one slice of work finds and interns lanes."""

    store: NodeArrays
    ruled_out: Array
    """For each leaf of `store`, the flags `_NOT_FORWARD` and `_NOT_BACKWARD`."""
    counts: Array
    """For each leaf of `store`, the number of its ranges."""
    ranges: Array
    """For each leaf of `store`, the least and the greatest lane of each range, as `[leaf, index, end]`."""
    max_rows: int
    """The search for lanes gives up once `store` has this many rows."""
    stepper: SquareStepper
    squares: Array
    """The square that the depth-first search has reached at each level."""
    parts: Array
    """The `[level, index]` nine overlapping parts of each of those squares."""
    has_all_parts: Array
    """For each level, whether `parts` has more than the square's four children."""
    lists: Array
    """Scratch space for the id of a square's list on each axis."""

    @classmethod
    def of(cls, store: NodeStore, new_rows: int, stepper: SquareStepper) -> Self:
        """Return a finder that adds about `new_rows` to a store at most."""
        store.reserve(new_rows + AXES + 1)
        tables, levels = store.arrays, MAX_LEVEL + 1
        pairs = tables.leaves.view(np.int64).reshape(len(tables.leaves), -1, 2)
        return cls(
            tables,
            pairs[:, 0, 0],
            pairs[:, 0, 1],
            pairs[:, 1:],
            int(tables.used.sum()) + new_rows,
            stepper,
            np.zeros(levels, np.int64),
            np.zeros((levels, 9), np.int64),
            np.zeros(levels, np.int64),
            np.zeros(AXES, np.int64),
        )


@inlined
def are_apart(
    tables: NodeArrays, finder: LaneFinder, first: int, second: int, level: int, max_entries: int
) -> bool:
    """Return True only if `first` moves forward, `second` moves backward, and the two cannot touch.

    The answer is also False if the proof would take `tables` past `max_entries` entries.
    """
    first_lanes = second_lanes = signed(0)
    for square in (first, second):
        first_lanes = second_lanes
        second_lanes = _lanes_of(tables, finder, square, level, max_entries)
        if second_lanes == NOT_MOVING:
            return False
    for axis in range(AXES):
        ours, theirs = finder.store.nodes[first_lanes, axis], finder.store.nodes[second_lanes, axis]
        if NOT_MOVING not in (ours, theirs) and _pass_each_other(
            finder, ours & INDEX, theirs & INDEX, axis
        ):
            return True
    return False


@inlined
def _pass_each_other(finder: LaneFinder, ours: int, theirs: int, axis: int) -> bool:
    """Return whether two leaves of the store are for opposite ways, and have no lanes within reach."""
    if finder.ruled_out[ours] & _NOT_FORWARD or finder.ruled_out[theirs] & _NOT_BACKWARD:
        return False
    for index in range(finder.counts[ours]):
        least, greatest = finder.ranges[ours, index, 0], finder.ranges[ours, index, 1]
        for other in range(finder.counts[theirs]):
            if _gap(finder.ranges[theirs, other], least, greatest) <= _REACH[axis]:
                return False
    return True


@inlined
def _lanes_of(
    tables: NodeArrays, finder: LaneFinder, root: int, root_level: int, max_entries: int
) -> int:
    """Return the id of a square's lanes, or `NOT_MOVING` if it has none or there is no room to find them."""
    nodes, level, entered = tables.nodes, root_level + 1, root
    while nodes[root, RESULT] == UNKNOWN:
        if rows_in_use(tables) > max_entries or rows_in_use(finder.store) >= finder.max_rows:
            return NOT_MOVING
        if entered:
            level -= 1
            finder.squares[level], finder.has_all_parts[level] = entered, False
            four, nine = nodes[entered], finder.parts[level]
            nine[0], nine[2], nine[6], nine[8] = four[0], four[1], four[2], four[3]
            nine[1] = nine[3] = nine[4] = nine[5] = nine[7] = entered = 0
        square, nine = finder.squares[level], finder.parts[level]
        if level == BASE_LEVEL:
            nodes[square, RESULT] = _lanes_at_base(tables, finder, square)
            level += 1
            continue
        is_ruled_out = False
        for part in nine:
            is_ruled_out |= nodes[part, RESULT] == NOT_MOVING
            if nodes[part, RESULT] == UNKNOWN:
                entered = part
        if is_ruled_out:
            nodes[square, RESULT] = NOT_MOVING
            level, entered = level + 1, 0
        elif not entered and finder.has_all_parts[level]:
            nodes[square, RESULT] = _lanes_from_parts(nodes, finder, nine, level)
            level += 1
        elif not entered:
            # Most squares are ruled out by a child, so the other five parts are made only now.
            _add_overlapping_parts(tables, nine)
            finder.has_all_parts[level] = True
    return signed(nodes[root, RESULT])


@inlined
def _add_overlapping_parts(tables: NodeArrays, nine: Array) -> None:
    """Fill in the five parts that lie between the four corners of a 3 x 3 of parts."""
    for part in (1, 3, 4, 5, 7):
        x, y = part % 3, part // 3
        nine[part] = join(
            tables,
            _grandchild(tables.nodes, nine, x, y),
            _grandchild(tables.nodes, nine, x + 1, y),
            _grandchild(tables.nodes, nine, x, y + 1),
            _grandchild(tables.nodes, nine, x + 1, y + 1),
        )


@inlined
def _grandchild(nodes: Array, nine: Array, x: int, y: int) -> int:
    """Return one of the 4 x 4 children of the corners of a 3 x 3 of parts."""
    return signed(nodes[nine[(x & 2) + 3 * (y & 2)], (x & 1) + 2 * (y & 1)])


@inlined
def _lanes_at_base(tables: NodeArrays, finder: LaneFinder, square: int) -> int:
    """Return the id of the lanes of a base-level square, which is stepped to find them."""
    rows, children = finder.stepper.rows, tables.nodes[square]
    step_square(finder.stepper, tables.leaves, children, 0)
    step_square(finder.stepper, tables.leaves, children, PERIOD)
    for axis in range(AXES):
        finder.lists[axis] = NOT_MOVING
        ruled_out = 0 if moves_whole(rows, axis, FORWARD) else _NOT_FORWARD
        ruled_out |= 0 if moves_whole(rows, axis, BACKWARD) else _NOT_BACKWARD
        if ruled_out == _NEITHER:
            continue
        _start_list(finder, ruled_out)
        for generation in range(PERIOD):
            step_square(finder.stepper, tables.leaves, children, generation)
            for y in range(generation, SIDE - generation):
                cells = signed(rows[generation, y]) & inner_columns(generation)
                while cells:
                    lane = _ACROSS[axis, 0] * lowest_bit(cells) + _ACROSS[axis, 1] * y
                    _add_range(finder, lane, lane)
                    cells &= cells - 1
        finder.lists[axis] = intern_leaf(finder.store)
    return _join_lists(finder)


@inlined
def _lanes_from_parts(nodes: Array, finder: LaneFinder, nine: Array, level: int) -> int:
    """Return the id of the lanes of a square, given its nine parts, each of which moves along some axis."""
    for axis in range(AXES):
        finder.lists[axis] = NOT_MOVING
        ruled_out = 0
        for part in nine:
            leaf = finder.store.nodes[nodes[part, RESULT], axis]
            ruled_out |= _NEITHER if leaf == NOT_MOVING else finder.ruled_out[leaf & INDEX]
            if ruled_out == _NEITHER:
                break
        if ruled_out == _NEITHER:
            continue
        _start_list(finder, ruled_out)
        for index, part in enumerate(nine):
            leaf = finder.store.nodes[nodes[part, RESULT], axis] & INDEX
            offset = (_ACROSS[axis, 0] * (index % 3) + _ACROSS[axis, 1] * (index // 3)) << level - 2
            for each in range(finder.counts[leaf]):
                ends = finder.ranges[leaf, each]
                _add_range(finder, ends[0] + offset, ends[1] + offset)
        finder.lists[axis] = intern_leaf(finder.store)
    return _join_lists(finder)


@inlined
def _start_list(finder: LaneFinder, ruled_out: int) -> None:
    """Start an empty list in the first unused leaf of the store."""
    leaf = finder.store.used[LEAVES]
    finder.store.leaves[leaf] = 0
    finder.ruled_out[leaf] = ruled_out


@inlined
def _add_range(finder: LaneFinder, least: int, greatest: int) -> None:
    """Add a range of lanes to the list that has been started, or widen the nearest range to hold it."""
    leaf = finder.store.used[LEAVES]
    ranges, count = finder.ranges[leaf], finder.counts[leaf]
    nearest, least_gap = 0, 2**62
    for index in range(count):
        gap = _gap(ranges[index], least, greatest)
        if gap < least_gap:
            nearest, least_gap = index, gap
    if least_gap > _MAX_GAP and count < _MAX_RANGES:
        ranges[count, 0], ranges[count, 1] = least, greatest
        finder.counts[leaf] = count + 1
    else:
        ranges[nearest, 0] = min(ranges[nearest, 0], least)
        ranges[nearest, 1] = max(ranges[nearest, 1], greatest)


@inlined
def _gap(ends: Array, least: int, greatest: int) -> int:
    """Return the least difference between the lanes of two ranges, or at most 0 if the ranges overlap."""
    return signed(max(least - ends[1], ends[0] - greatest))


@inlined
def _join_lists(finder: LaneFinder) -> int:
    """Return the id of the lanes whose list on each axis is in `finder.lists`."""
    lists = finder.lists
    if lists[0] == lists[1] == lists[2] == lists[3] == NOT_MOVING:
        return NOT_MOVING
    return join(finder.store, lists[0], lists[1], lists[2], lists[3])
