"""Rectangles of cells, rotations and reflections, and the viewports through which cells are sampled."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from lifeloom.jit import Array

Symmetry = tuple[tuple[int, int], tuple[int, int]]
"""A rotation or reflection, as the matrix `((a, b), (c, d))` that maps `(x, y)` to `(ax+by, cx+dy)`."""

IDENTITY: Symmetry = ((1, 0), (0, 1))
QUARTER_TURNS: tuple[Symmetry, ...] = (
    IDENTITY,
    ((0, -1), (1, 0)),
    ((-1, 0), (0, -1)),
    ((0, 1), (-1, 0)),
)
"""The rotations by 0, 90, 180 and 270 degrees. They are clockwise, because y increases downwards."""
FLIP_X: Symmetry = ((-1, 0), (0, 1))
FLIP_Y: Symmetry = ((1, 0), (0, -1))
TRANSPOSE: Symmetry = ((0, 1), (1, 0))


class Box(NamedTuple):
    """A rectangle of cells whose top left cell is `(x, y)`. Its `right` and `bottom` are exclusive."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def between(cls, left: int, top: int, right: int, bottom: int) -> Self:
        """Return the box with these edges, of which `right` and `bottom` are exclusive.

        The box is empty if the edges are in the wrong order.
        """
        return cls(left, top, max(right - left, 0), max(bottom - top, 0))

    @property
    def right(self) -> int:
        """The x of the first column to the right of the box."""
        return self.x + self.width

    @property
    def bottom(self) -> int:
        """The y of the first row below the box."""
        return self.y + self.height

    @property
    def area(self) -> int:
        """The number of cells in the box."""
        return self.width * self.height

    def moved(self, dx: int, dy: int) -> "Box":
        """Return the box shifted by `(dx, dy)`."""
        return Box(self.x + dx, self.y + dy, self.width, self.height)

    def grown(self, margin: int) -> "Box":
        """Return the box with `margin` cells added on every side."""
        return Box(
            self.x - margin, self.y - margin, self.width + 2 * margin, self.height + 2 * margin
        )

    def overlap(self, other: "Box") -> "Box":
        """Return the intersection of two boxes, which may be empty."""
        left, top = max(self.x, other.x), max(self.y, other.y)
        return Box.between(left, top, min(self.right, other.right), min(self.bottom, other.bottom))

    def union(self, other: "Box") -> "Box":
        """Return the smallest box that contains both boxes."""
        left, top = min(self.x, other.x), min(self.y, other.y)
        return Box.between(left, top, max(self.right, other.right), max(self.bottom, other.bottom))

    def in_units(self, level: int) -> "Box":
        """Return the columns and rows that the box touches in a grid of squares of side `2**level`."""
        return Box.between(
            self.x >> level, self.y >> level, -(-self.right >> level), -(-self.bottom >> level)
        )

    def __repr__(self) -> str:
        return repr(tuple(self))


def is_square(symmetry: Symmetry) -> bool:
    """Return whether a symmetry is one of the eight that a square has.

    The other symmetries belong to hexagonal rules, and shear the square grid.
    """
    (a, b), (c, d) = symmetry
    return not (a * b or c * d)


def inverse(symmetry: Symmetry) -> Symmetry:
    """Return the symmetry that undoes `symmetry`."""
    (a, b), (c, d) = symmetry
    determinant = a * d - b * c
    return (determinant * d, -determinant * b), (-determinant * c, determinant * a)


def image(box: Box, symmetry: Symmetry) -> Box:
    """Return the bounding box of a box's cells after a symmetry is applied about the cell (0, 0)."""
    corners = [(x, y) for x in (box.x, box.right - 1) for y in (box.y, box.bottom - 1)]
    xs, ys = ([a * x + b * y for x, y in corners] for a, b in symmetry)
    return Box.between(min(xs), min(ys), max(xs) + 1, max(ys) + 1)


@dataclass(frozen=True)
class Viewport:
    """A grid of `width` x `height` squares of side `2**level`, whose top left cell is `(x, y)`."""

    x: int
    y: int
    width: int
    height: int
    level: int = 0

    @property
    def box(self) -> Box:
        """The box of cells that the viewport covers."""
        return Box(self.x, self.y, self.width << self.level, self.height << self.level)


@dataclass(frozen=True)
class Sample:
    """A summary of the cells in each square of a viewport. Its arrays are indexed `[y, x]`."""

    viewport: Viewport
    counts: Array
    """The number of live cells in each square, as float32. A count above 2^60 is given as 2^60."""
    codes: Array
    """The code of one cell in each square, as uint32.

    The cell is live if the square has a live cell. Where every live cell has code 1, the codes may be
    left at 0.
    """

    @property
    def ages(self) -> Array:
        """Under a rule with aging, the age minus one of a live cell in each square, as uint16."""
        return (self.codes >> 1).astype(np.uint16)

    @classmethod
    def blank(cls, viewport: Viewport) -> Self:
        """Return a sample of empty space, to which cells can be added."""
        shape = viewport.height, viewport.width
        return cls(viewport, np.zeros(shape, np.float32), np.zeros(shape, np.uint32))
