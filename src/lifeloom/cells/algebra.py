"""Moving, rotating, cropping, combining and comparing sets of cells, however they are stored."""

from dataclasses import dataclass
from functools import cmp_to_key
from typing import Self

from lifeloom import limits
from lifeloom.cells.blocks import Blocks
from lifeloom.cells.blocks.bitmaps import LEVEL
from lifeloom.cells.blocks.merging import DIFFERENT, DIFFERENT_CODES, EITHER, ONLY_LEFT, SHARED
from lifeloom.cells.geometry import (
    IDENTITY,
    Box,
    Symmetry,
    inverse,
    is_square_symmetry,
    transformed_box,
)
from lifeloom.cells.quadtree import Quadtree, rebuilding

Cells = Blocks | Quadtree

_SMALL = 2**16
"""A set of at most this many cells, or this many blocks, is quicker to handle as `Blocks`."""


def as_blocks_if_small(cells: Cells) -> Cells:
    """Return a small set of cells as `Blocks`, and a large set unchanged."""
    if isinstance(cells, Blocks) or cells.population > _SMALL:
        return cells
    box = cells.extent
    if box is None:
        return cells.to_blocks()
    # The population does not count marks, so with several planes only a small box limits the size.
    is_cheap = _fits_in_blocks(box) if cells.depth == 1 else is_small(box)
    return cells.to_blocks() if is_cheap else cells


def _fits_in_blocks(box: Box) -> bool:
    return max(box.width, box.height) <= limits.SPAN


def is_small(box: Box) -> bool:
    """Return whether a box touches so few blocks that its cells are quicker to handle as `Blocks`."""
    return box.in_units(LEVEL).area <= _SMALL


def _as_quadtree(cells: Cells) -> Quadtree:
    return cells if isinstance(cells, Quadtree) else Quadtree.of(cells)


def moved(cells: Cells, dx: int, dy: int) -> Cells:
    """Return the cells shifted by `(dx, dy)`."""
    cells = as_blocks_if_small(cells)
    return cells.moved(dx, dy) if isinstance(cells, Blocks) else rebuilding.moved(cells, dx, dy)


def turned(cells: Cells, symmetry: Symmetry) -> Cells:
    """Return the cells rotated or reflected about the cell (0, 0)."""
    cells = as_blocks_if_small(cells)
    if isinstance(cells, Quadtree) and is_square_symmetry(symmetry):
        return rebuilding.turned(cells, symmetry)
    return cells.to_blocks().turned(symmetry)


def cropped(cells: Cells, box: Box) -> Cells:
    """Return the cells that lie inside a box."""
    if isinstance(cells, Blocks):
        return cells.to_blocks(box)
    if (box := box.overlap(cells.extent or Box(0, 0, 0, 0))) == cells.extent:
        return cells
    if is_small(box):
        return cells.to_blocks(box)
    return combined(cells, rebuilding.filled(box), SHARED)


def combined(left: Cells, right: Cells, operation: int) -> Cells:
    """Return the cells of two sets that `operation` selects.

    The operation is a sum of the flags in `merging`, such as `EITHER` for the union.
    """
    left, right = as_blocks_if_small(left), as_blocks_if_small(right)
    if isinstance(left, Blocks) and isinstance(right, Blocks) and left.can_combine_with(right):
        return left.combined(right, operation)
    return as_blocks_if_small(
        rebuilding.combined(_as_quadtree(left), _as_quadtree(right), operation)
    )


def pasted(under: Cells, over: Cells) -> Cells:
    """Return the cells of `over` laid on those of `under`. A mark never replaces a live cell."""
    if over.depth > 1:
        surviving = combined(under.alive(), over.alive(), ONLY_LEFT)
        over = combined(over, surviving, ONLY_LEFT)
    return combined(over, under, EITHER)


def same_cells(a: Cells, b: Cells) -> bool:
    """Return whether two sets have the same code at every position."""
    if isinstance(a, Blocks) and isinstance(b, Blocks):
        return a.same_cells(b)
    if (
        isinstance(a, Quadtree)
        and isinstance(b, Quadtree)
        and (a.store, a.level) == (b.store, b.level)
    ):
        return a.root == b.root  # A store holds each distinct square once.
    if a.population != b.population or a.extent != b.extent:
        return False
    return combined(a, b, DIFFERENT).extent is None


def hash_live_cells(cells: Cells) -> int:
    """Return a hash of the live cells that does not depend on how they are stored."""
    box = cells.bounding_box
    if not box or cells.population > _SMALL or not _fits_in_blocks(box):
        return hash((cells.population, box))
    blocks = cells.alive().to_blocks().with_origin(box.x, box.y)
    return hash((box, blocks.keys.tobytes(), blocks.planes.tobytes()))


def first_in_order(choices: list[Cells]) -> Cells:
    """Return the first of several sets of cells, in an order that does not depend on their storage.

    Two sets are ordered by the first cell, in reading order, at which they differ.
    """

    def first_difference(a: Cells, b: Cells) -> tuple[int, ...]:
        """Return a sort key for the first cell of `a` that `b` lacks or has with another code."""
        rest = combined(a, b, ONLY_LEFT + DIFFERENT_CODES)
        if not (box := rest.extent):
            return (1,)
        row = cropped(rest, box._replace(height=1))
        x = (row.extent or box).x
        return 0, box.y, x, row.to_blocks(Box(x, box.y, 1, 1)).greatest_code()

    def compare(a: Cells, b: Cells) -> int:
        return -1 if first_difference(a, b) < first_difference(b, a) else 1

    return min(choices, key=cmp_to_key(compare))


@dataclass(frozen=True)
class Transform:
    """A rotation or reflection about the cell (0, 0), followed by a shift of `(dx, dy)`."""

    symmetry: Symmetry = IDENTITY
    dx: int = 0
    dy: int = 0

    @classmethod
    def placing(cls, box: Box, symmetry: Symmetry, x: int = 0, y: int = 0) -> Self:
        """Return the transform that applies a symmetry to a box and puts its top left at `(x, y)`."""
        turned_box = transformed_box(box, symmetry)
        return cls(symmetry, x - turned_box.x, y - turned_box.y)

    def apply(self, cells: Cells) -> Cells:
        """Return the cells after the transform."""
        cells = cells if self.symmetry == IDENTITY else turned(cells, self.symmetry)
        return moved(cells, self.dx, self.dy)

    def apply_to_box(self, box: Box) -> Box:
        """Return the bounding box of a box's cells after the transform."""
        return transformed_box(box, self.symmetry).moved(self.dx, self.dy)

    def inverse(self) -> "Transform":
        """Return the transform that undoes this transform."""
        back = inverse(self.symmetry)
        x, y, _, _ = transformed_box(Box(-self.dx, -self.dy, 1, 1), back)
        return Transform(back, x, y)
