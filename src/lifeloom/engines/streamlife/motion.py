"""Telling which cells of a base-level square, of 32 x 32 cells, move as spaceships do.

No spaceship is built in. The square is stepped for `PERIOD` generations, and compared with a shifted copy of
itself. In Life that finds the glider and the light, middle and heavyweight spaceships.

Ships travel along one of four *axes*, either *forward* or *backward*.
"""

from typing import NamedTuple, Self

import numpy as np

from lifeloom.cells.quadtree.nodes import LEAF_SIDE
from lifeloom.jit import Array, aligned_zeros, inlined, signed
from lifeloom.jit.instructions import call_kernel
from lifeloom.jit.machine import LoadedKernels

SIDE = 2 * LEAF_SIDE
PERIOD = 4
"""A ship is recognised if its period divides this number."""
SHIFTS = np.array([(1, 1), (-1, 1), (0, 2), (2, 0)])
"""The `(dx, dy)` by which a forward ship moves in `PERIOD` generations, on each axis."""
AXES = len(SHIFTS)
FORWARD, BACKWARD = 1, -1
MATCH_RADIUS = 2
"""A cell is taken for part of a ship if all the cells within this distance have moved with it."""


class SquareStepper(NamedTuple):
    """The kernel that steps a whole square, and scratch space for its results."""

    kernel: int
    rows: Array
    """The square's `[generation, y]` rows, from generation 0 to `PERIOD`. The leftmost cell is bit 0."""

    @classmethod
    def of(cls, square_kernel: LoadedKernels) -> Self:
        """Return new scratch space for a kernel, which the caller must keep loaded."""
        return cls(square_kernel.addresses[0], aligned_zeros((PERIOD + 1, SIDE), np.uint32))


@inlined
def step_square(stepper: SquareStepper, leaves: Array, children: Array, generations: int) -> None:
    """Fill in the rows of one generation of the square whose four `children` index `leaves`."""
    target = stepper.rows[generations].ctypes.data
    call_kernel(stepper.kernel, target, leaves.ctypes.data, children.ctypes.data, generations, 0)


@inlined
def inner_columns(margin: int) -> int:
    """Return the bits of a row that are at least `margin` cells from both of its ends."""
    return (1 << (SIDE - margin)) - (1 << margin)


@inlined
def shifted_row(rows: Array, y: int, dx: int, dy: int) -> int:
    """Return row `y` of a square after the square has been shifted by `(dx, dy)`."""
    return signed(rows[y - dy]) << (PERIOD + dx) >> PERIOD


@inlined
def _differences(rows: Array, y: int, dx: int, dy: int) -> int:
    """Return the cells of a row that, after `PERIOD` generations, differ from the shifted first square."""
    return signed(rows[PERIOD, y]) ^ shifted_row(rows[0], y, dx, dy)


@inlined
def moves_whole(rows: Array, axis: int, direction: int) -> bool:
    """Return whether `PERIOD` generations only shift the square, in all the cells that it determines."""
    dx, dy = direction * SHIFTS[axis, 0], direction * SHIFTS[axis, 1]
    different = 0
    for y in range(PERIOD, SIDE - PERIOD):
        different |= _differences(rows, y, dx, dy)
    return not different & inner_columns(PERIOD)


@inlined
def ship_cells(rows: Array, y: int, axis: int, direction: int, among: int) -> int:
    """Return those cells `among` some in row `y` of generation `PERIOD` that seem to belong to a ship.

    The cells must be at least `PERIOD + MATCH_RADIUS` from the square's edges.
    """
    dx, dy = direction * SHIFTS[axis, 0], direction * SHIFTS[axis, 1]
    cells = among & signed(rows[PERIOD, y]) & shifted_row(rows[0], y, dx, dy)
    if not cells:
        return 0
    different = 0
    for near in range(y - MATCH_RADIUS, y + MATCH_RADIUS + 1):
        different |= _differences(rows, near, dx, dy)
    for _ in range(MATCH_RADIUS):
        different |= different << 1 | different >> 1
    return cells & ~different
