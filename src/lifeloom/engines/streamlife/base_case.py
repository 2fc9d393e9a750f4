"""StreamLife's base case, which steps both layers together and then deals the new cells out to the layers.

The cells are right however they are dealt out, so that is a guess, which only affects speed. There is one
promise, on which stepping layers apart relies: a first layer that is alone and moves forward stays in the
first layer, and a second layer that is alone and moves backward stays in the second.
"""

from typing import NamedTuple, Self

import numpy as np

from lifeloom.cells.quadtree.nodes import (
    INDEX,
    LEAF_SIDE,
    LEAVES,
    PLANE_WORDS,
    NodeArrays,
    intern_leaf,
)
from lifeloom.engines.codegen.rule_kernels import RuleKernels
from lifeloom.engines.hashlife.recursion import FULL_BASE_STEP
from lifeloom.engines.streamlife.motion import (
    AXES,
    BACKWARD,
    FORWARD,
    PERIOD,
    SHIFTS,
    SquareStepper,
    moves_whole,
    ship_cells,
    step_square,
)
from lifeloom.engines.streamlife.results import pair_of
from lifeloom.jit import Array, aligned_zeros, inlined, signed, unsigned
from lifeloom.jit.instructions import call_kernel
from lifeloom.jit.machine import LoadedKernels

_MARGIN = LEAF_SIDE // 2
"""The result's leaf starts this many cells from the square's top and left edges."""
_ROWS_PER_WORD = LEAF_SIDE // PLANE_WORDS


class BaseCase(NamedTuple):
    """The kernels and the scratch space of the base case."""

    kernel: int
    stepper: SquareStepper
    merged: Array
    """Four leaves, with the cells of both layers."""
    quadrants: Array
    """The numbers from 0 to 3, which the kernels take as the ids of the `merged` leaves."""
    cells: Array
    """The leaf with all the cells of the result."""
    backward: Array
    """The leaf whose cells, where the result has them, go to the second layer."""

    @classmethod
    def of(cls, leaf_kernel: RuleKernels, square_kernel: LoadedKernels) -> Self:
        """Return new scratch space for a rule's two kernels, which the caller must keep loaded."""
        leaves = aligned_zeros((6, PLANE_WORDS), np.uint64)
        quadrants = np.arange(4, dtype=np.uint32)
        stepper = SquareStepper.of(square_kernel)
        return cls(leaf_kernel.addresses[0], stepper, leaves[:4], quadrants, leaves[4], leaves[5])


@inlined
def step_layers(
    tables: NodeArrays, base: BaseCase, first: int, second: int, generations: int
) -> int:
    """Return the pair of leaves at the centre of two base-level layers, up to 8 generations later."""
    nodes, leaves, cells, backward = tables.nodes, tables.leaves, base.cells, base.backward
    for quadrant in range(4):
        ours = leaves[nodes[first, quadrant] & INDEX]
        theirs = leaves[nodes[second, quadrant] & INDEX]
        for word in range(PLANE_WORDS):
            base.merged[quadrant, word] = ours[word] | theirs[word]
    _step_centre(base.kernel, cells, base.merged, base.quadrants, generations)
    if not cells[0] | cells[1] | cells[2] | cells[3]:
        return 0
    if generations == FULL_BASE_STEP:
        _mark_backward_ships(base, second)
    else:
        # So short a step cannot show how cells move, so they keep to their layers.
        _step_centre(base.kernel, backward, leaves, nodes[second], generations)
    for word in range(PLANE_WORDS):
        leaves[tables.used[LEAVES], word] = cells[word] & ~backward[word]
    first_leaf = intern_leaf(tables)
    for word in range(PLANE_WORDS):
        leaves[tables.used[LEAVES], word] = cells[word] & backward[word]
    return pair_of(first_leaf, intern_leaf(tables))


@inlined
def _step_centre(
    kernel: int, target: Array, leaves: Array, children: Array, generations: int
) -> None:
    call_kernel(
        kernel, target.ctypes.data, leaves.ctypes.data, children.ctypes.data, generations, 0
    )


@inlined
def _mark_backward_ships(base: BaseCase, second: int) -> None:
    """Fill `base.backward` with the cells of a full result that belong to ships that go backward."""
    rows, backward = base.stepper.rows, base.backward
    step_square(base.stepper, base.merged, base.quadrants, 0)
    step_square(base.stepper, base.merged, base.quadrants, PERIOD)
    found = 0
    for word in range(PLANE_WORDS):
        marked = 0
        for row in range(_ROWS_PER_WORD):
            cells = (signed(base.cells[word]) >> LEAF_SIDE * row & 2**LEAF_SIDE - 1) << _MARGIN
            if cells:
                ships = _backward_cells(rows, _MARGIN + _ROWS_PER_WORD * word + row, cells)
                marked |= ships >> _MARGIN << LEAF_SIDE * row
        backward[word] = unsigned(marked)
        found |= marked
    # A square that moves backward has been marked in full. One that moves forward must not be marked at all.
    if found and not second:
        for axis in range(AXES):
            if moves_whole(rows, axis, FORWARD):
                backward[:] = 0


@inlined
def _backward_cells(rows: Array, y: int, cells: int) -> int:
    """Return those of some cells in row `y` of a full result that were in backward ships halfway there."""
    ships = 0
    for axis in range(AXES):
        dx, dy = SHIFTS[axis, 0], SHIFTS[axis, 1]
        halfway = ship_cells(rows, y + dy, axis, BACKWARD, cells << (PERIOD + dx) >> PERIOD)
        ships |= halfway << (PERIOD - dx) >> PERIOD
    return ships
