"""`Blocks`: a set of cells stored as a sparse list of 32 x 32 bitmaps.

`blocks` has the class, `keys` puts the blocks' positions in order, `bitmaps` and `merging` have the
compiled loops, and `shape_search` finds small shapes among the cells.
"""

from lifeloom.cells.blocks.blocks import Blocks, check_grid_size, check_listable
from lifeloom.cells.blocks.keys import distinct_pairs, grid_keys

__all__ = ["Blocks", "check_grid_size", "check_listable", "distinct_pairs", "grid_keys"]
