"""Sets of cells, as immutable values.

There are two ways to store a set. `Blocks` is a sparse list of 32 x 32 bitmaps. `Quadtree` stores each
distinct square once, and so holds patterns that are far too large to list. Both classes answer the
same questions, and the functions in `algebra` take either.

A cell is stored as an integer *code*. Each bit of the code lies in a bitmap of its own, called a
*plane*. A set stores `depth` planes, and all higher bits are zero. A cell is *live* if its lowest bit
is set, and *occupied* if any bit is set. Only a rule knows what else a code means.
"""

from lifeloom.cells.algebra import Cells
from lifeloom.cells.blocks import Blocks
from lifeloom.cells.geometry import Box, Sample, Viewport
from lifeloom.cells.quadtree import Quadtree

__all__ = ["Blocks", "Box", "Cells", "Quadtree", "Sample", "Viewport"]
