"""Estimating how many of the awake tiles hold cells that no tile has held before.

HashLife would be spared the work on all the other tiles. Sampling the tiles costs a hundredth as much as
trying HashLife to find out.
"""

from typing import NamedTuple, Self

import numpy as np

from lifeloom.cells.bitmaps import SIDE
from lifeloom.engines.tiles.kernel import ROW_INDEX
from lifeloom.engines.tiles.loops import CHECK_INTERVAL, GRID_STATE, TileGrid
from lifeloom.jit import Array, compiled, signed, unsigned
from lifeloom.jit.hashing import GOLDEN_RATIO
from lifeloom.jit.instructions import lowest_bit
from lifeloom.jit.records import as_records, new_records, record_type

NOVELTY_COUNTS = record_type("sampled", "new")
"""How many tiles have been sampled, and how many of those had not been seen before."""

_SAMPLE_SIZE = 512
"""When more tiles than this are awake, only about this many are sampled."""
_SLOT_BITS = 15
_ROW_WEIGHTS = np.array(
    [pow(0x2C9277B5, row + 1, 2**32) for row in ROW_INDEX.argsort().tolist()], np.uint32
)
"""Each row's multiplier in a tile's hash, ordered so that the hash is the same on every machine."""


class NoveltyCounter(NamedTuple):
    """The tile contents that have been seen on one grid."""

    tags: Array
    """A table of 16-bit hashes of tiles. When two tiles share a slot, the later one takes it."""
    counts: Array
    """One `NOVELTY_COUNTS` record."""

    @classmethod
    def empty(cls) -> Self:
        """Return a counter that has seen no tile."""
        return cls(np.zeros(1 << _SLOT_BITS, np.uint16), new_records(NOVELTY_COUNTS))


@compiled
def sample_novelty(grid: TileGrid, novelty: NoveltyCounter) -> None:
    """Count a sample of the awake tiles that have cells, if a check is due in this generation."""
    state = as_records(grid.state, GRID_STATE)[0]
    if state.generation % CHECK_INTERVAL:
        return
    counts = as_records(novelty.counts, NOVELTY_COUNTS)[0]
    if not state.awake_count:  # A sleeping grid counts as one tile that has been seen before.
        counts.sampled += 1
    for word in range(0, (state.tile_count + 63) >> 6, state.awake_count // _SAMPLE_SIZE + 1):
        bits = grid.awake[0, word]
        while bits:
            planes = grid.bitmaps[64 * word + lowest_bit(bits), 0]
            bits &= bits - 1
            mixed = unsigned(0)
            for plane in range(len(planes)):
                total = unsigned(0)
                for row in range(SIDE):
                    total += unsigned(planes[plane, row]) * unsigned(_ROW_WEIGHTS[row])
                mixed = unsigned((mixed ^ total ^ total >> unsigned(32)) * GOLDEN_RATIO)
            slot, tag = mixed >> unsigned(64 - _SLOT_BITS), np.uint16(mixed >> unsigned(32))
            counts.sampled += signed(mixed != 0)
            counts.new += signed(mixed != 0 and novelty.tags[slot] != tag)
            novelty.tags[slot] = tag
