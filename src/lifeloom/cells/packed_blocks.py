"""Many small patterns in shared arrays, so that one compiled call can go through them all."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from lifeloom.cells.bitmaps import SIDE
from lifeloom.cells.blocks import Blocks
from lifeloom.jit import Array


class PackedBlocks(NamedTuple):
    """The `Blocks` of several patterns, one pattern after another, each with its origin at (0, 0)."""

    keys: Array
    planes: Array
    bounds: Array
    """Pattern `n` has the blocks from `bounds[n]` up to `bounds[n + 1]`."""

    @classmethod
    def of(cls, patterns: Sequence[Blocks], depth: int) -> Self:
        """Pack some patterns, giving each block `depth` planes. Their origins are ignored."""
        bounds = np.cumsum([0, *(len(cells.keys) for cells in patterns)])
        planes = np.zeros((bounds[-1], depth, SIDE), np.uint32)
        for cells, start in zip(patterns, bounds.tolist(), strict=False):
            planes[start : start + len(cells.keys), : cells.depth] = cells.planes
        return cls(np.concatenate([cells.keys for cells in patterns]), planes, bounds)

    @property
    def pattern_count(self) -> int:
        """The number of patterns."""
        return len(self.bounds) - 1

    def starting_at(self, first: int) -> Self:
        """Return the patterns from number `first` on."""
        return self._replace(bounds=self.bounds[first:])
