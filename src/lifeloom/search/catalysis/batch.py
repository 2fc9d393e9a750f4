"""Stepping 64 small worlds at once. Each cell of the grid is a word, which has one bit for each world.

A set of worlds is a word too. The grid is cut into blocks, and a block is stepped only if a cell in it or
next to it has just changed. So still lifes and empty space cost nothing, however far gliders fly.
"""

from typing import NamedTuple

import numpy as np

from lifeloom.jit import Array, inlined, signed, unsigned
from lifeloom.jit.instructions import call_kernel, count_ones
from lifeloom.jit.records import as_records, new_records, record_type
from lifeloom.search.catalysis.kernel import ANYWHERE, BOTTOM, HEIGHT, LEFT, RIGHT, TOP, WIDTH
from lifeloom.search.catalysis.tables import MOST_CELLS, Edges, Tables, distance, divide, edges_of

WORLDS = 64
"""The number of worlds in a batch."""
ALL = -1
"""The set of all the worlds."""
BYTES_PER_CELL = 18
"""The memory that a batch takes for each cell of the grid."""

STATE = record_type("generation", "awake", "used", "work")
"""A batch's generation, the lengths of its lists of blocks, and the number of blocks that it has stepped."""

_COUNT_EVERY = 64
"""The population is checked once in this many generations."""


class Batch(NamedTuple):
    """The memory of 64 worlds."""

    grids: Array
    """The cells of even generations, and those of odd ones."""
    awake: Array
    """The column and the row of each block that has to be stepped, for even and for odd generations."""
    woken_at: Array
    """For each row and column of blocks, 1 more than the last generation in which it was awake, or 0."""
    used: Array
    """The column and the row of each block that has been awake."""
    state: Array
    """The storage of the `STATE` record."""


def new_batch(width: int, height: int) -> Batch:
    """Return a batch of empty worlds."""
    woken_at = np.zeros((height // HEIGHT, width // WIDTH), np.int16)
    lists = np.zeros((3, woken_at.size, 2), np.int32)
    grids = np.zeros((2, width * height), np.int64)
    return Batch(grids, lists[:2], woken_at, lists[2], new_records(STATE))


@inlined
def first_worlds(count: int) -> int:
    """Return the set of the first `count` worlds, which is from 1 to 64."""
    return signed(unsigned(ALL) >> unsigned(WORLDS - count))


@inlined
def restart(tables: Tables, batch: Batch, cells: Array, generation: int) -> None:
    """Make some live cells the given generation of every world."""
    state = as_records(batch.state, STATE)[0]
    for block in range(state.used):
        batch.woken_at[batch.used[block, 1], batch.used[block, 0]] = 0
        for index in range(WIDTH * HEIGHT):
            cell = unsigned(cell_of(tables, batch, block, index))
            batch.grids[0, cell] = batch.grids[1, cell] = 0
    state.generation, state.awake, state.used = generation, 0, 0
    for cell in cells:
        batch.grids[generation & 1, unsigned(cell)] = ALL
        y, x = divide(cell, tables.stride)
        _wake(batch, (x - 1, y - 1, x + 1, y + 1))


@inlined
def cell_of(tables: Tables, batch: Batch, block: int, index: int) -> int:
    """Return one of the `WIDTH * HEIGHT` cells of a block of `batch.used`."""
    y, x = divide(index, WIDTH)
    y, x = y + batch.used[block, 1] * HEIGHT, x + batch.used[block, 0] * WIDTH
    return signed(y * tables.stride + x)


@inlined
def toggle(tables: Tables, batch: Batch, placement: int, worlds: int) -> None:
    """Add a catalyst to some worlds in which its cells are dead, or take it away from others."""
    corner, shape = divide(placement, len(tables.areas))
    parity = as_records(batch.state, STATE)[0].generation & 1
    for index in range(tables.populations[shape]):
        batch.grids[parity, unsigned(corner + tables.offsets[shape, index])] ^= worlds
    _wake(batch, edges_of(tables, placement))


@inlined
def whole_in(tables: Tables, batch: Batch, placement: int, worlds: int) -> int:
    """Return the set of those of some worlds in which a catalyst is whole."""
    corner, shape = divide(placement, len(tables.areas))
    parity = as_records(batch.state, STATE)[0].generation & 1
    for index in range(tables.populations[shape]):
        worlds &= batch.grids[parity, unsigned(corner + tables.offsets[shape, index])]
    if worlds:
        for index in range(tables.populations[shape], tables.areas[shape]):
            worlds &= ~batch.grids[parity, unsigned(corner + tables.offsets[shape, index])]
    return worlds


@inlined
def step(tables: Tables, batch: Batch, worlds: int, box: Edges, until: int) -> bool:
    """Step some worlds once. Return False if their mean population is seen to be past `MOST_CELLS`.

    Only the cells of those worlds that can affect `box` by generation `until` are sure to stay right.
    """
    state = as_records(batch.state, STATE)[0]
    parity, awake = state.generation & 1, state.awake
    state.generation, state.awake, state.work = state.generation + 1, 0, state.work + awake
    grids, grid_bytes = signed(batch.grids.ctypes.data), 8 * batch.grids.shape[1]
    source, target = grids + parity * grid_bytes, grids + (1 - parity) * grid_bytes
    for index in range(awake):
        left, top = batch.awake[parity, index, 0] * WIDTH, batch.awake[parity, index, 1] * HEIGHT
        right, bottom = left + WIDTH - 1, top + HEIGHT - 1
        if distance((left, top, right, bottom), box) > until - state.generation:
            continue
        at = 8 * (top * tables.stride + left)
        changed = call_kernel(tables.kernel, target + at, source + at, 8 * tables.stride, worlds, 0)
        if changed >> ANYWHERE & 1:
            left, right = left - (changed >> LEFT & 1), right + (changed >> RIGHT & 1)
            top, bottom = top - (changed >> TOP & 1), bottom + (changed >> BOTTOM & 1)
            _wake(batch, (left, top, right, bottom))

    population = 0
    if state.generation % _COUNT_EVERY == 0 and state.used * WIDTH * HEIGHT > MOST_CELLS:
        for block in range(state.used):
            for index in range(WIDTH * HEIGHT):
                cell = cell_of(tables, batch, block, index)
                population += count_ones(batch.grids[1 - parity, cell] & worlds)
    return population <= MOST_CELLS * count_ones(worlds)


@inlined
def _wake(batch: Batch, box: Edges) -> None:
    """Have the next step compute the blocks that overlap a box."""
    state = as_records(batch.state, STATE)[0]
    parity, stamp = state.generation & 1, state.generation + 1
    left, top, right, bottom = box
    for row in range(top // HEIGHT, bottom // HEIGHT + 1):
        for column in range(left // WIDTH, right // WIDTH + 1):
            before = batch.woken_at[unsigned(row), unsigned(column)]
            if before == stamp:
                continue
            batch.woken_at[unsigned(row), unsigned(column)] = stamp
            batch.awake[parity, state.awake, 0], batch.awake[parity, state.awake, 1] = column, row
            state.awake += 1
            if before == 0:
                batch.used[state.used, 0], batch.used[state.used, 1] = column, row
                state.used += 1
