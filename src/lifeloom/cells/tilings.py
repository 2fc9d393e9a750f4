"""The three shapes that cells have, and where a cell `(x, y)` lies on the page in each.

Positions on the *page* are in cell widths to the right and in rows downwards. A cell's width is the
distance from its centre to that of the next cell in its row.

- Squares lie at their own coordinates.
- Each row of hexagons lies half a cell further left than the row above. So a cell touches its
  neighbours to the N, E, SE, S, W and NW, and a box of cells is a parallelogram.
- A triangle points down if x + y is even, and up if it is odd. Its base is two cell widths long.
"""

import math
from enum import Enum
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from lifeloom.cells.geometry import Box
from lifeloom.jit import Array

Point = tuple[Fraction, Fraction]
"""A position on the page."""

_HALF, _SIXTH = Fraction(1, 2), Fraction(1, 6)
_NUDGE = 1e-7, 3e-9
"""This `(across, down)` is added to a point, so that rounding never decides the cell on a border."""


class Area(NamedTuple):
    """An upright rectangle on the page."""

    left: Fraction
    top: Fraction
    right: Fraction
    bottom: Fraction

    @property
    def width(self) -> Fraction:
        """The width, in cell widths."""
        return self.right - self.left

    @property
    def height(self) -> Fraction:
        """The height, in rows."""
        return self.bottom - self.top

    @property
    def centre(self) -> Point:
        """The middle of the area."""
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def moved(self, dx: Fraction, dy: Fraction) -> "Area":
        """Return the area shifted by `(dx, dy)`."""
        return Area(self.left + dx, self.top + dy, self.right + dx, self.bottom + dy)

    def grown(self, margin: int) -> "Area":
        """Return the area with `margin` added on every side."""
        return Area(
            self.left - margin, self.top - margin, self.right + margin, self.bottom + margin
        )

    def union(self, other: "Area") -> "Area":
        """Return the smallest area that contains both areas."""
        return Area(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def overlap(self, other: "Area") -> "Area":
        """Return the part that two overlapping areas share."""
        return Area(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))


class Tiling(Enum):
    """The shape of a rule's cells."""

    SQUARES = "squares"
    HEXAGONS = "hexagons"
    TRIANGLES = "triangles"

    @property
    def row_height(self) -> Fraction:
        """The distance between rows, in cell widths. 26/15 stands for the square root of 3."""
        if self is Tiling.SQUARES:
            return Fraction(1)
        return Fraction(13, 15) if self is Tiling.HEXAGONS else Fraction(26, 15)

    @property
    def slant(self) -> Fraction:
        """How far each row lies to the left of the row above, in cell widths."""
        return _HALF if self is Tiling.HEXAGONS else Fraction(0)

    def keeps_shapes(self, dx: int, dy: int) -> bool:
        """Return whether a move leaves every cell the way up that it was."""
        return self is not Tiling.TRIANGLES or (dx + dy) % 2 == 0

    def nearest_move(self, dx: int, dy: int) -> tuple[int, int]:
        """Return a move as it is or, if it would turn triangles over, the move one cell further left."""
        return (dx, dy) if self.keeps_shapes(dx, dy) else (dx - 1, dy)

    def on_page(self, dx: int, dy: int) -> Point:
        """Return how far a move by `(dx, dy)` cells goes on the page."""
        return dx - self.slant * dy, Fraction(dy)

    def centre(self, x: int, y: int) -> Point:
        """Return the point of the page that is half way across a cell, and half way down its row."""
        left, top = self.on_page(x, y)
        return left + _HALF, top + _HALF

    def area_of(self, box: Box) -> Area:
        """Return the smallest area of the page that holds all of a box's cells."""
        beside = _HALF if self is Tiling.TRIANGLES else 0
        above = _SIXTH if self is Tiling.HEXAGONS else Fraction(0)
        return Area(
            box.x - self.slant * (box.bottom - 1) - beside,
            box.y - above,
            box.right - self.slant * box.y + beside,
            box.bottom + above,
        )

    def box_over(self, area: Area) -> Box:
        """Return a box with every cell that is partly in an area. On squares it has no other cells."""
        box = Box.between(
            math.floor(area.left + self.slant * area.top),
            math.floor(area.top),
            math.ceil(area.right + self.slant * area.bottom),
            math.ceil(area.bottom),
        )
        return box if self is Tiling.SQUARES else box.grown(1)

    def cell_at(self, across: Fraction, down: Fraction) -> tuple[int, int]:
        """Return the `(x, y)` of the cell at a point of the page, however far off it is."""
        if self is Tiling.SQUARES:
            return math.floor(across), math.floor(down)
        # Every tiling repeats after two rows and two columns, so small floats serve for the rest.
        row, column = down // 2 * 2, across // 2 * 2
        x, y = self.cells_at(np.array(float(across - column)), np.array(float(down - row)))
        return int(x) + column + int(self.slant * row), int(y) + row

    def cells_at(self, across: Array, down: Array) -> tuple[Array, Array]:
        """Return the x and the y of the cell at each point of the page. The arrays are broadcast."""
        across, down = np.broadcast_arrays(across + _NUDGE[0], down + _NUDGE[1])
        y = np.floor(down)
        in_row = across + float(self.slant) * y
        x = np.floor(in_row)
        right, below = in_row - x - 0.5, down - y - 0.5  # These are measured from the centre.
        if self is Tiling.HEXAGONS:
            # The corners of a cell's rectangle belong to the hexagons of the rows above and below.
            y = y + np.sign(below) * (3 * abs(below) > 2 - 2 * abs(right))
            x = np.floor(across + y / 2)
        elif self is Tiling.TRIANGLES:
            # A point beside the triangle, at its height in the row, belongs to the next one along.
            half_width = 0.5 + np.where((x + y) % 2, below, -below)
            x = x + np.sign(right) * (abs(right) > half_width)
        return x.astype(np.int64), y.astype(np.int64)

    def outline(self, box: Box) -> list[tuple[float, float]]:
        """Return the corners of the border of a box's cells, clockwise.

        They are measured from the `centre` of the box's top left cell.
        """
        last_x, last_y = box.width - 1, box.height - 1
        if self is Tiling.SQUARES:
            return [
                (-0.5, -0.5),
                (last_x + 0.5, -0.5),
                (last_x + 0.5, last_y + 0.5),
                (-0.5, last_y + 0.5),
            ]
        columns, rows = range(box.width), range(box.height)
        if self is Tiling.HEXAGONS:
            # The top, right, bottom and left each have their cells, and two corners of each cell.
            sides = (
                ([(x, 0) for x in columns], ((-0.5, -1 / 3), (0, -2 / 3))),
                ([(last_x, y) for y in rows], ((0.5, -1 / 3), (0.5, 1 / 3))),
                ([(x, last_y) for x in reversed(columns)], ((0.5, 1 / 3), (0, 2 / 3))),
                ([(0, y) for y in reversed(rows)], ((-0.5, 1 / 3), (-0.5, -1 / 3))),
            )
            return [
                (x - y / 2 + right, y + below)
                for cells, corners in sides
                for x, y in cells
                for right, below in corners
            ]

        def side(x: int, outwards: int) -> list[tuple[float, float]]:
            """Return the outer corners of a column of triangles, from the top down."""
            corners: list[tuple[float, float]] = []
            for y in rows:
                points_up = (box.x + x + box.y + y) % 2
                corners += [(x + outwards * (1 - points_up), y - 0.5)]
                corners += [(x + outwards * points_up, y + 0.5)]
            return corners

        return side(last_x, 1) + side(0, -1)[::-1]
