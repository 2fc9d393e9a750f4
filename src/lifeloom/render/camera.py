"""The camera: which cells a picture shows, and where. Its arithmetic is exact at any distance or zoom."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Self

from lifeloom import limits
from lifeloom.cells import Box, Viewport
from lifeloom.cells.tilings import Area, Point, Tiling
from lifeloom.runtime.lazy import lazy

MAX_SCALE = Fraction(128)
MIN_SCALE = Fraction(1, 2**limits.TREE_DEPTH)
"""The limits of the zoom, in pixels per cell."""
_FAR_LEVEL = 8
"""Above this level, a viewport's squares are two pixels or more, so that a lone glider is visible."""
_WHOLE_SCALES_FROM = 3
"""From this many pixels per cell, scales are whole numbers, so that all cells are the same size."""
_HALF = Fraction(1, 2)
_OUTLINE_MARGIN = 8  # An outline is cut off this many pixels out of view.
_FOLLOWING_MARGIN = 0.15
"""A camera that has had to move leaves this share of the picture at each side."""
_POSITIONS_PER_SQUARE = 2**16
"""A camera's centre is rounded to this fraction of a viewport's square."""
_SCALE_BITS = 12  # A scale that is not a whole number is rounded to about this many bits.
_SHAPES_FROM = {Tiling.SQUARES: 3, Tiling.HEXAGONS: 5, Tiling.TRIANGLES: 3}
"""From this many pixels per cell, cells have their true shape. Smaller cells are rectangles."""


@dataclass(frozen=True)
class Camera:
    """A view of `width` x `height` pixels, with the point `(x, y)` of the tiling's page at its centre.

    Positions in the picture are `across` and `down`, in pixels from its top left corner. On squares,
    the point `(x, y)` of the page is the top left corner of the cell `(x, y)`.
    """

    width: int
    height: int
    x: Fraction = Fraction(0)
    y: Fraction = Fraction(0)
    scale: Fraction = Fraction(8)
    """The zoom, in pixels from one cell to the next in its row."""
    tiling: Tiling = Tiling.SQUARES

    @property
    def shows_shapes(self) -> bool:
        """Whether cells are large enough to be drawn in their true shape."""
        return self.scale >= _SHAPES_FROM[self.tiling]

    @lazy
    def row_height(self) -> Fraction:
        """The pixels from one row to the next. They are whole for large cells, so that all look alike."""
        exact = self.scale * self.tiling.row_height
        return Fraction(round(exact)) if self.shows_shapes else exact

    def tiled(self, tiling: Tiling) -> Self:
        """Return a camera on the same cells, for when they have another shape."""
        if tiling is self.tiling:
            return self
        return replace(self, x=self.x + (self.tiling.slant - tiling.slant) * self.y, tiling=tiling)

    def pixel_of(self, x: int | Fraction, y: int | Fraction) -> Point:
        """Return the position in the picture of a point of the page."""
        across = (x - self.x) * self.scale + Fraction(self.width, 2)
        down = (y - self.y) * self.row_height + Fraction(self.height, 2)
        return across, down

    def point_at(self, across: float, down: float) -> Point:
        """Return the point of the page that is shown at a position in the picture."""
        x = self.x + Fraction(across - self.width / 2) / self.scale
        y = self.y + Fraction(down - self.height / 2) / self.row_height
        return x, y

    def cell_at(self, across: int, down: int) -> tuple[int, int]:
        """Return the `(x, y)` of the cell that a pixel shows."""
        x, y = self.point_at(across + 0.5, down + 0.5)
        if self.shows_shapes:
            return self.tiling.cell_at(x, y)
        row = math.floor(y)
        return math.floor(x + self.tiling.slant * row), row

    def outline(self, box: Box) -> list[tuple[float, float]]:
        """Return the corners in the picture of the border of a box's cells, cut off a little out of view."""
        margin = _OUTLINE_MARGIN / min(self.scale, self.row_height)
        box = box.overlap(self.box.grown(math.ceil(margin)))
        if not box.area:
            return []
        if self.shows_shapes:
            left, top = map(float, self.pixel_of(*self.tiling.centre(box.x, box.y)))
            width, height = float(self.scale), float(self.row_height)
            return [(left + x * width, top + y * height) for x, y in self.tiling.outline(box)]
        corners = (box.x, box.y), (box.right, box.y), (box.right, box.bottom), (box.x, box.bottom)
        pixels = (self.pixel_of(x - self.tiling.slant * (y - _HALF), y) for x, y in corners)
        return [(float(across), float(down)) for across, down in pixels]

    @property
    def area(self) -> Area:
        """The part of the page that is in view."""
        return Area(*self.point_at(0, 0), *self.point_at(self.width, self.height))

    @property
    def box(self) -> Box:
        """A box with all the cells that are at least partly in view. On squares it has no others."""
        return self.tiling.box_over(self.area)

    def shows(self, area: Area) -> bool:
        """Return whether all of an area is in view, and clear of the view's sides."""
        view = self.area
        return (
            view.left < area.left <= area.right < view.right
            and view.top < area.top <= area.bottom < view.bottom
        )

    @lazy
    def viewport(self) -> Viewport:
        """The grid of squares, each 2**level cells a side, that covers the view.

        The squares are the smallest that fill at least one pixel each, so that no live cell is missed.
        """
        level = (math.ceil(1 / min(self.scale, self.row_height)) - 1).bit_length()
        if level > _FAR_LEVEL:
            level += 1
        squares = self.box.in_units(level)
        if self.tiling is not Tiling.SQUARES:
            squares = squares.grown(1)  # The rows of large squares slant in larger steps.
        return Viewport(
            squares.x << level, squares.y << level, squares.width, squares.height, level
        )

    def panned(self, across: float, down: float) -> Self:
        """Return this camera moved by a distance in pixels."""
        x, y = self.point_at(self.width / 2 + across, self.height / 2 + down)
        # Without rounding, long use would make the fractions ever longer.
        unit = Fraction(1 << self.viewport.level, _POSITIONS_PER_SQUARE)
        return replace(self, x=round(x / unit) * unit, y=round(y / unit) * unit)

    def zoomed(self, factor: float, about: tuple[float, float] | None = None) -> Self:
        """Return this camera zoomed in by `factor`.

        The point shown at the position `about`, by default the centre, stays there.
        """
        across, down = about or (self.width / 2, self.height / 2)
        x, y = self.point_at(across, down)
        scale = _rounded_scale(
            self.scale * Fraction(factor), math.ceil if factor > 1 else math.floor
        )
        return replace(self, x=x, y=y, scale=scale).panned(
            self.width / 2 - across, self.height / 2 - down
        )

    def fitted(self, shown: Box | Area, margin: float = 0, closest: Fraction = MAX_SCALE) -> Self:
        """Return a camera of this size that shows all of a box or an area, at a scale of at most `closest`.

        `margin` is the fraction of the picture to leave free at each side.
        """
        area = self.tiling.area_of(shown) if isinstance(shown, Box) else shown
        scale = min(
            Fraction(self.width) / max(area.width, Fraction(1)),
            self.height / (max(area.height, Fraction(1)) * self.tiling.row_height),
        )
        scale = _rounded_scale(min(scale * Fraction(1 - 2 * margin), closest), math.floor, closest)
        camera = replace(self, x=area.centre[0], y=area.centre[1], scale=scale)
        if camera.shows_shapes and camera.row_height * area.height > self.height:
            return replace(camera, scale=scale - 1)  # The rows were rounded up.
        return camera

    def following(self, shown: Box | Area) -> Self:
        """Return a camera that keeps a box or an area in view.

        It moves only when it has to, so the view does not jitter.
        """
        area = self.tiling.area_of(shown) if isinstance(shown, Box) else shown
        if self.shows(area):
            return self
        with_margin = self.fitted(area, _FOLLOWING_MARGIN)
        return replace(with_margin, scale=min(with_margin.scale, self.scale))


def _rounded_scale(
    scale: Fraction, rounding: Callable[[Fraction], int], closest: Fraction = MAX_SCALE
) -> Fraction:
    """Return a scale within the zoom limits, rounded to a whole number or, if small, to `_SCALE_BITS`."""
    unit = Fraction(1)
    if scale < _WHOLE_SCALES_FROM:
        exponent = scale.numerator.bit_length() - scale.denominator.bit_length()
        unit = Fraction(2) ** (exponent - _SCALE_BITS)
    return max(min(rounding(scale / unit) * unit, closest), MIN_SCALE)
