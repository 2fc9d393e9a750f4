"""Estimating how much of HashLife's work StreamLife would save, from a sample of the nodes that it made.

StreamLife would not need the nodes that hold nothing but ships going opposite ways on one axis.
A node may be huge, so it is judged by a few base-level squares inside it, which are picked at random.
"""

import numpy as np

from lifeloom.cells.quadtree.nodes import LEAF, NodeArrays
from lifeloom.engines.hashlife.kernel import square_kernel
from lifeloom.engines.streamlife.motion import (
    AXES,
    BACKWARD,
    FORWARD,
    MATCH_RADIUS,
    PERIOD,
    SIDE,
    SquareStepper,
    inner_columns,
    ship_cells,
    step_square,
)
from lifeloom.jit import Array, compiled, inlined, signed, unsigned
from lifeloom.jit.hashing import GOLDEN_RATIO
from lifeloom.rules import Circuit

_SAMPLE_SIZES = 16, 128
"""The numbers of nodes in the first sample, and in the second, which most patterns do not need."""
_MIN_FIRST_SHARE = 0.15
"""The second sample is taken only if the first finds more than this share of passing ships."""
_MIN_SQUARES, _MAX_SQUARES = 16, 96
"""A node is judged by this many squares. The larger number is tried while ships of one way are missing."""
_NOT_SHIPS = 1 << 2 * AXES
"""The flag for cells that are no ships. The lower bits are for forward and backward ships on each axis."""
_BOTH_WAYS = tuple(3 << 2 * axis for axis in range(AXES))


def share_of_passing_ships(tables: NodeArrays, rows: range, rule: Circuit) -> float:
    """Return about what fraction of the nodes in some rows hold only ships that go opposite ways."""
    if not rows:
        return 0.0
    kernel = square_kernel(rule)
    scratch = SquareStepper.of(kernel), np.zeros(4, np.uint32), np.zeros((4, 4), np.uint32)
    for size in _SAMPLE_SIZES:
        sample = np.linspace(rows[0], rows[-1], size).astype(np.int64)
        share = _count_passing(tables, sample, *scratch) / size
        if share <= _MIN_FIRST_SHARE:
            break
    return share


@compiled
def _count_passing(
    tables: NodeArrays, sample: Array, stepper: SquareStepper, square: Array, grid: Array
) -> int:
    """Return how many nodes of a sample hold only ships that pass. The last two arrays are scratch space."""
    count = 0
    for node in sample:
        seen, is_passing = 0, False
        for attempt in range(_MAX_SQUARES):
            for quadrant in range(4):
                square[quadrant] = tables.nodes[node, quadrant]
            if not _descend(tables.nodes, square, grid, node * _MAX_SQUARES + attempt):
                break
            seen |= _contents(stepper, tables.leaves, square)
            is_passing = seen in _BOTH_WAYS
            if seen & _NOT_SHIPS or (is_passing and attempt >= _MIN_SQUARES):
                break
        count += is_passing
    return count


@inlined
def _descend(nodes: Array, square: Array, grid: Array, seed: int) -> bool:
    """Replace a square's four children by the four leaves of an occupied base-level square inside it.

    Return False if the node is unused, or is found to be the memo of a partial result.
    """
    state = unsigned(seed)
    while True:
        leaves = branches = 0
        for child in square:
            leaves += child >= LEAF
            branches += 0 < child < LEAF
        if leaves or not branches:
            return leaves > 0 and not branches
        for y in range(4):
            for x in range(4):
                grid[y, x] = nodes[square[(y & 2) + (x >> 1)], 2 * (y & 1) + (x & 1)]
        square[:] = 0
        while not square[0] | square[1] | square[2] | square[3]:
            state = unsigned((state + unsigned(1)) * GOLDEN_RATIO)
            y, x = divmod(signed(state >> unsigned(40)) % 9, 3)
            for quadrant in range(4):
                square[quadrant] = grid[y + (quadrant >> 1), x + (quadrant & 1)]


@inlined
def _contents(stepper: SquareStepper, leaves: Array, children: Array) -> int:
    """Return the flags for what a base-level square holds, away from its edges."""
    step_square(stepper, leaves, children, 0)
    step_square(stepper, leaves, children, PERIOD)
    margin, flags = PERIOD + MATCH_RADIUS, 0
    for y in range(margin, SIDE - margin):
        cells = signed(stepper.rows[PERIOD, y]) & inner_columns(margin)
        for way in range(2 * AXES if cells else 0):
            ships = ship_cells(stepper.rows, y, way >> 1, BACKWARD if way & 1 else FORWARD, cells)
            flags |= (ships != 0) << way
            cells &= ~ships
        if cells:
            return _NOT_SHIPS
    return flags
