"""Counting how much of what the tiles step they have seen before, here or elsewhere.

That is the work which HashLife would be spared, and it is known for a hundredth of the cost of trying.
"""

from typing import NamedTuple, Self

import numpy as np

from lifeloom.cells.bitmaps import SIDE
from lifeloom.engines.tiles.kernel import ROW_PLACE
from lifeloom.engines.tiles.loops import AWAKE, GENERATION, INTERVAL, USED, Tiling
from lifeloom.jit import Array, compiled, signed, unsigned
from lifeloom.jit.instructions import lowest_bit

MOST_NOTED = 512
"""Of more awake tiles, about this many are looked at."""

_SLOT_BITS = 15
_STIR = unsigned(0x9E3779B97F4A7C15)
_WEIGHTS = np.array(
    [pow(0x2C9277B5, row + 1, 2**32) for row in ROW_PLACE.argsort().tolist()], np.uint32
)


class NoveltyCounter(NamedTuple):
    """What has been seen on one plane."""

    tags: Array
    """A table of hashes, in which the later of two takes the slot."""
    counts: Array
    """The tiles that have been looked at, and those that were new."""

    @classmethod
    def empty(cls) -> Self:
        """Nothing."""
        return cls(np.zeros(1 << _SLOT_BITS, np.uint16), np.zeros(2, np.int64))


@compiled
def note(tiling: Tiling, sightings: NoveltyCounter) -> None:
    """If it is time for a check, look at the awake tiles that have cells."""
    state, (tags, counts) = tiling.state, sightings
    if state[GENERATION] % INTERVAL:
        return
    counts[0] += not state[AWAKE]  # sleep is nothing new
    for word in range(0, (state[USED] + 63) >> 6, state[AWAKE] // MOST_NOTED + 1):
        bits = tiling.awake[0, word]
        while bits:
            planes, mixed = tiling.bitmaps[64 * word + lowest_bit(bits), 0], unsigned(0)
            bits &= bits - 1
            for plane in range(len(planes)):
                total = unsigned(0)
                for place in range(SIDE):
                    total += unsigned(planes[plane, place]) * unsigned(_WEIGHTS[place])
                mixed = (mixed ^ total ^ total >> unsigned(32)) * _STIR
            slot, tag = mixed >> unsigned(64 - _SLOT_BITS), np.uint16(mixed >> unsigned(32))
            counts[0] += signed(mixed != 0)
            counts[1] += signed(mixed != 0 and tags[slot] != tag)
            tags[slot] = tag
