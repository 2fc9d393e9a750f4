"""Rectangles of the plane, and what is seen through them."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from lifeloom.jit import Array

Symmetry = tuple[tuple[int, int], tuple[int, int]]
"""A matrix `((a, b), (c, d))`, which takes `(x, y)` to `(ax + by, cx + dy)`."""

IDENTITY: Symmetry = ((1, 0), (0, 1))
QUARTER_TURNS: tuple[Symmetry, ...] = (
    IDENTITY,
    ((0, -1), (1, 0)),
    ((-1, 0), (0, -1)),
    ((0, 1), (-1, 0)),
)
"""Clockwise, as y runs down."""
FLIP_X: Symmetry = ((-1, 0), (0, 1))
FLIP_Y: Symmetry = ((1, 0), (0, -1))
TRANSPOSE: Symmetry = ((0, 1), (1, 0))


class Box(NamedTuple):
    """A rectangle of cells."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def between(cls, left: int, top: int, right: int, bottom: int) -> Self:
        """The box that stops just short of `right` and `bottom`; empty if they come first."""
        return cls(left, top, max(right - left, 0), max(bottom - top, 0))

    @property
    def right(self) -> int:
        """The first column past the box."""
        return self.x + self.width

    @property
    def bottom(self) -> int:
        """The first row below the box."""
        return self.y + self.height

    @property
    def area(self) -> int:
        """How many cells the box holds."""
        return self.width * self.height

    def moved(self, dx: int, dy: int) -> "Box":
        """The same box elsewhere."""
        return Box(self.x + dx, self.y + dy, self.width, self.height)

    def grown(self, margin: int) -> "Box":
        """The box with a margin on every side."""
        return Box(
            self.x - margin, self.y - margin, self.width + 2 * margin, self.height + 2 * margin
        )

    def overlap(self, other: "Box") -> "Box":
        """The cells that are in both boxes."""
        left, top = max(self.x, other.x), max(self.y, other.y)
        return Box.between(left, top, min(self.right, other.right), min(self.bottom, other.bottom))

    def union(self, other: "Box") -> "Box":
        """The smallest box that holds both."""
        left, top = min(self.x, other.x), min(self.y, other.y)
        return Box.between(left, top, max(self.right, other.right), max(self.bottom, other.bottom))

    def in_units(self, level: int) -> "Box":
        """The squares of side `2**level` that the box touches."""
        return Box.between(
            self.x >> level, self.y >> level, -(-self.right >> level), -(-self.bottom >> level)
        )

    def __repr__(self) -> str:
        return repr(tuple(self))


def is_square(symmetry: Symmetry) -> bool:
    """Whether it is one of a square's eight. A hexagonal rule also has some that shear the grid."""
    (a, b), (c, d) = symmetry
    return not (a * b or c * d)


def inverse(symmetry: Symmetry) -> Symmetry:
    """The symmetry that undoes one."""
    (a, b), (c, d) = symmetry
    sign = a * d - b * c
    return (sign * d, -sign * b), (-sign * c, sign * a)


def image(box: Box, symmetry: Symmetry) -> Box:
    """The box around the cells of a box, when those are turned about the cell (0, 0)."""
    corners = [(x, y) for x in (box.x, box.right - 1) for y in (box.y, box.bottom - 1)]
    xs, ys = ([a * x + b * y for x, y in corners] for a, b in symmetry)
    return Box.between(min(xs), min(ys), max(xs) + 1, max(ys) + 1)


@dataclass(frozen=True)
class Viewport:
    """A grid of `width` x `height` squares, each `2**level` cells a side, from cell `(x, y)` on."""

    x: int
    y: int
    width: int
    height: int
    level: int = 0

    @property
    def box(self) -> Box:
        """The cells that it covers."""
        return Box(self.x, self.y, self.width << self.level, self.height << self.level)


@dataclass(frozen=True)
class Sample:
    """What is in each square of a viewport. Arrays are indexed `[y, x]`."""

    viewport: Viewport
    counts: Array
    """Live cells, as float32. A count beyond 2^60 is given as 2^60."""
    codes: Array
    """The code of a cell in the square, a live one if there is any, as uint32. A plain one may be 0."""

    @property
    def ages(self) -> Array:
        """Under aging, the age, less one, of a live cell in the square, as uint16."""
        return (self.codes >> 1).astype(np.uint16)

    @classmethod
    def blank(cls, viewport: Viewport) -> Self:
        """The sample of empty space, for cells to be added to."""
        shape = viewport.height, viewport.width
        return cls(viewport, np.zeros(shape, np.float32), np.zeros(shape, np.uint32))
