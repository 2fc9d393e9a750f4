"""Finding a pattern's components over a period, by recording its envelope while the tiles are stepped.

The envelope is every cell that is occupied at some time during the period. `cells.components` splits it.
"""

from typing import NamedTuple, Self

import numpy as np

from lifeloom.cells.blocks.bitmaps import LEVEL, SIDE
from lifeloom.cells.components import (
    BYTES_PER_POINT,
    INTERACTING,
    ComponentBuffer,
    Components,
    Envelope,
    add_components,
)
from lifeloom.engines.base import Resources
from lifeloom.engines.tiles.engine import Tiles
from lifeloom.engines.tiles.kernel import ROW_INDEX
from lifeloom.engines.tiles.loops import GRID_STATE, TileGrid, find_or_add_tile, step_once
from lifeloom.jit import Array, compiled, inlined, signed
from lifeloom.jit.instructions import lowest_bit
from lifeloom.jit.records import as_records
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.rules import Circuit

_POINTS_PER_SPARE_TILE = 64
"""The grid gets room for one more tile for each this many points that the envelope may have."""


class EnvelopeRecorder(NamedTuple):
    """The bitmaps in which the envelope of one grid is recorded. They are empty between uses."""

    envelope: Envelope
    odd_cells: Array
    """`[tile, row]`: the envelope of the odd generations, whose tiles lie one cell right and down."""

    @classmethod
    def of(cls, grid: TileGrid) -> Self:
        """Return a recorder for a grid, which shares the grid's tiles and its table of their keys."""
        even_buffers = grid.bitmaps[:, 0]
        even_cells, odd_cells = np.zeros((2, len(grid.keys), SIDE), np.uint32)
        first = np.zeros(even_buffers.shape, np.uint32)
        envelope = Envelope(grid.slots, grid.keys, even_cells, first, even_buffers, ROW_INDEX)
        return cls(envelope, odd_cells)


def can_find_components(setting: Setting) -> bool:
    """Return whether `find_components` can take patterns with this rule and surface."""
    return not setting.surface.size and isinstance(setting.rule, Circuit)


def find_components(
    pattern: PatternData, period: int, resources: Resources, max_points: int = 2**62
) -> Components | None:
    """Return the components of a pattern that cannot affect each other during an even period.

    Return None if the envelope needs more than `max_points` cells, or more memory than is allowed.
    """
    cells = pattern.cells.to_blocks()
    # The size of the envelope is a guess, which is raised until it is enough.
    capacity = min(4 * cells.population + 256 + len(cells.keys) * period, max_points)
    while capacity <= max_points and resources.allows(capacity * BYTES_PER_POINT):
        tiles = Tiles(pattern, resources)
        tiles.choose_kernels(period)
        grid = tiles.grid_with_room(capacity // _POINTS_PER_SPARE_TILE)
        buffer = ComponentBuffer.empty(capacity)
        if step_and_split(grid, period, INTERACTING, EnvelopeRecorder.of(grid), buffer):
            return buffer.contents()
        capacity *= 4
    return None


@compiled
def step_and_split(
    grid: TileGrid, period: int, distance: int, recorder: EnvelopeRecorder, buffer: ComponentBuffer
) -> bool:
    """Step a grid from an even generation by an even period, and append its components to a buffer.

    Return False if the grid or the buffer is too small.
    """
    state, envelope = as_records(grid.state, GRID_STATE)[0], recorder.envelope
    complete = _record_envelope(grid, period, recorder)
    if complete:
        complete = add_components(envelope, state.tile_count, distance, buffer)
    for tile in range(state.tile_count):
        for row in range(SIDE):
            envelope.cells[tile, row] = 0
            recorder.odd_cells[tile, row] = 0
        for plane in range(envelope.first.shape[1]):
            for row in range(SIDE):
                envelope.first[tile, plane, row] = 0
    return complete


@inlined
def _record_envelope(grid: TileGrid, period: int, recorder: EnvelopeRecorder) -> bool:
    """Step a grid, recording its first generation and its envelope. Return False if it fills up."""
    state, envelope = as_records(grid.state, GRID_STATE)[0], recorder.envelope
    for tile in range(1, state.tile_count):
        for plane in range(envelope.first.shape[1]):
            for row in range(SIDE):
                envelope.first[tile, plane, row] = grid.bitmaps[tile, 0, plane, row]
    for generation in range(period + 1):
        parity = generation & 1
        recorded = recorder.odd_cells if parity else envelope.cells
        # After the first two generations, a sleeping tile has nothing new.
        if generation < 2:
            for tile in range(1, state.tile_count):
                _add_occupied(grid.bitmaps[tile, parity], recorded[tile])
        else:
            for word in range((state.tile_count + 63) >> 6):
                bits = grid.awake[parity, word]
                while bits:
                    tile = 64 * word + lowest_bit(bits)
                    bits &= bits - 1
                    _add_occupied(grid.bitmaps[tile, parity], recorded[tile])
        if generation < period and not step_once(grid):
            return False
    return _merge_odd_cells(grid, recorder.odd_cells, envelope.cells)


@inlined
def _add_occupied(planes: Array, rows: Array) -> None:
    """Add the cells that are set in any of a tile's planes to the rows of a bitmap."""
    for plane in range(len(planes)):
        for row in range(SIDE):
            rows[row] |= planes[plane, row]


@inlined
def _merge_odd_cells(grid: TileGrid, odd_cells: Array, cells: Array) -> bool:
    """Add `odd_cells`, moved one cell right and down, to `cells`. Return False if the grid is full."""
    state = as_records(grid.state, GRID_STATE)[0]
    for tile in range(1, state.tile_count):
        for row in range(SIDE):
            moved = signed(odd_cells[tile, ROW_INDEX[row]]) << 1
            if not moved:
                continue
            down = (row + 1) >> LEVEL
            for across in range(2 if moved >> SIDE else 1):
                target = tile
                if across or down:
                    if state.tile_count == len(grid.keys):
                        return False
                    target = find_or_add_tile(
                        grid, grid.keys[tile, 0] + across, grid.keys[tile, 1] + down
                    )
                cells[target, ROW_INDEX[row + 1 & SIDE - 1]] |= moved >> across * SIDE
    return True
