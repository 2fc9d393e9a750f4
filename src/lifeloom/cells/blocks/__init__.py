"""`Blocks`: a set of cells stored as a sparse list of 32 x 32 bitmaps.

`blocks` has the class, `bitmaps` and `merging` have its compiled loops, and `shape_search` finds small
shapes among its cells.
"""

from lifeloom.cells.blocks.blocks import (
    Blocks,
    check_listable,
    check_picturable,
    distinct_pairs,
    grid_keys,
)

__all__ = ["Blocks", "check_listable", "check_picturable", "distinct_pairs", "grid_keys"]
