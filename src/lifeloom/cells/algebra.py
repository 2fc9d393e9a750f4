"""Moving, rotating, cropping, combining and comparing sets of cells, however they are stored."""

from dataclasses import dataclass
from functools import cmp_to_key
from typing import Self

from lifeloom import limits
from lifeloom.cells import rebuilding
from lifeloom.cells.bitmaps import LEVEL
from lifeloom.cells.blocks import Blocks
from lifeloom.cells.geometry import IDENTITY, Box, Symmetry, image, inverse, is_square
from lifeloom.cells.merging import DIFFERENT, EITHER, ONLY_LEFT, SHARED, UNLIKE
from lifeloom.cells.quadtree import Quadtree

Cells = Blocks | Quadtree

_SMALL = 2**16
"""A set of at most this many cells, or this many blocks, is quicker to handle as `Blocks`."""


def simplest(cells: Cells) -> Cells:
    """Return a small set of cells as `Blocks`, and a large set unchanged."""
    if isinstance(cells, Blocks) or cells.population > _SMALL:
        return cells
    box = cells.extent
    if box is None:
        return cells.blocks()
    # The population does not count marks, so with several planes only a small box limits the size.
    is_cheap = _fits_in_blocks(box) if cells.depth == 1 else is_small(box)
    return cells.blocks() if is_cheap else cells


def _fits_in_blocks(box: Box) -> bool:
    return max(box.width, box.height) <= limits.SPAN


def is_small(box: Box) -> bool:
    """Return whether a box touches so few blocks that its cells are quicker to handle as `Blocks`."""
    return box.in_units(LEVEL).area <= _SMALL


def _as_quadtree(cells: Cells) -> Quadtree:
    return cells if isinstance(cells, Quadtree) else Quadtree.of(cells)


def moved(cells: Cells, dx: int, dy: int) -> Cells:
    """Return the cells shifted by `(dx, dy)`."""
    cells = simplest(cells)
    return cells.moved(dx, dy) if isinstance(cells, Blocks) else rebuilding.moved(cells, dx, dy)


def turned(cells: Cells, symmetry: Symmetry) -> Cells:
    """Return the cells rotated or reflected about the cell (0, 0)."""
    cells = simplest(cells)
    if isinstance(cells, Quadtree) and is_square(symmetry):
        return rebuilding.turned(cells, symmetry)
    return cells.blocks().turned(symmetry)


def cropped(cells: Cells, box: Box) -> Cells:
    """Return the cells that lie inside a box."""
    if isinstance(cells, Blocks):
        return cells.blocks(box)
    if (box := box.overlap(cells.extent or Box(0, 0, 0, 0))) == cells.extent:
        return cells
    if is_small(box):
        return cells.blocks(box)
    return combined(cells, rebuilding.filled(box), SHARED)


def combined(left: Cells, right: Cells, operation: int) -> Cells:
    """Return the cells of two sets that `operation` selects.

    The operation is a sum of the flags in `merging`, such as `EITHER` for the union.
    """
    left, right = simplest(left), simplest(right)
    if isinstance(left, Blocks) and isinstance(right, Blocks) and left.reaches(right):
        return left.combined(right, operation)
    return simplest(rebuilding.combined(_as_quadtree(left), _as_quadtree(right), operation))


def pasted(under: Cells, over: Cells) -> Cells:
    """Return the cells of `over` laid on those of `under`. A mark never replaces a live cell."""
    if over.depth > 1:
        surviving = combined(under.alive(), over.alive(), ONLY_LEFT)
        over = combined(over, surviving, ONLY_LEFT)
    return combined(over, under, EITHER)


def same_cells(a: Cells, b: Cells) -> bool:
    """Return whether two sets have the same code at every position."""
    if isinstance(a, Blocks) and isinstance(b, Blocks):
        return a.matches(b)
    if (
        isinstance(a, Quadtree)
        and isinstance(b, Quadtree)
        and (a.store, a.level) == (b.store, b.level)
    ):
        return a.root == b.root  # A store holds each distinct square once.
    if a.population != b.population or a.extent != b.extent:
        return False
    return combined(a, b, DIFFERENT).extent is None


def digest(cells: Cells) -> int:
    """Return a hash of the live cells that does not depend on how they are stored."""
    box = cells.bounding_box
    if not box or cells.population > _SMALL or not _fits_in_blocks(box):
        return hash((cells.population, box))
    blocks = cells.alive().blocks().regridded(box.x, box.y)
    return hash((box, blocks.keys.tobytes(), blocks.planes.tobytes()))


def least(choices: list[Cells]) -> Cells:
    """Return the first of several sets of cells, in an order that does not depend on their storage.

    Two sets are ordered by the first cell, in reading order, at which they differ.
    """

    def first_difference(a: Cells, b: Cells) -> tuple[int, ...]:
        """Return a sort key for the first cell of `a` that `b` lacks or has with another code."""
        rest = combined(a, b, ONLY_LEFT + UNLIKE)
        if not (box := rest.extent):
            return (1,)
        row = cropped(rest, box._replace(height=1))
        x = (row.extent or box).x
        return 0, box.y, x, row.blocks(Box(x, box.y, 1, 1)).greatest_code()

    def compare(a: Cells, b: Cells) -> int:
        return -1 if first_difference(a, b) < first_difference(b, a) else 1

    return min(choices, key=cmp_to_key(compare))


@dataclass(frozen=True)
class Move:
    """A rotation or reflection about the cell (0, 0), followed by a shift of `(dx, dy)`."""

    symmetry: Symmetry = IDENTITY
    dx: int = 0
    dy: int = 0

    @classmethod
    def placing(cls, box: Box, symmetry: Symmetry, x: int = 0, y: int = 0) -> Self:
        """Return the transform that applies a symmetry to a box and puts its top left at `(x, y)`."""
        turned_box = image(box, symmetry)
        return cls(symmetry, x - turned_box.x, y - turned_box.y)

    def of(self, cells: Cells) -> Cells:
        """Return the cells after the transform."""
        cells = cells if self.symmetry == IDENTITY else turned(cells, self.symmetry)
        return moved(cells, self.dx, self.dy)

    def of_box(self, box: Box) -> Box:
        """Return the bounding box of a box's cells after the transform."""
        return image(box, self.symmetry).moved(self.dx, self.dy)

    def undone(self) -> "Move":
        """Return the transform that undoes this transform."""
        back = inverse(self.symmetry)
        x, y, _, _ = image(Box(-self.dx, -self.dy, 1, 1), back)
        return Move(back, x, y)
