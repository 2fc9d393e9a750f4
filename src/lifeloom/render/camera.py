"""The camera: which cells a picture shows, and where. Its arithmetic is exact at any distance or zoom."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Self

from lifeloom import limits
from lifeloom.cells import Box, Viewport

MAX_SCALE = Fraction(128)
MIN_SCALE = Fraction(1, 2**limits.TREE_DEPTH)
"""The limits of the zoom, in pixels per cell."""
_FAR_LEVEL = 8
"""Above this level, a viewport's squares are two pixels or more, so that a lone glider is visible."""
_WHOLE_SCALES_FROM = 3
"""From this many pixels per cell, scales are whole numbers, so that all cells are the same size."""


@dataclass(frozen=True)
class Camera:
    """A view of `width` x `height` pixels, with the point `(x, y)` of the plane at its centre.

    Positions in the picture are `across` and `down`, in pixels from its top left corner.
    """

    width: int
    height: int
    x: Fraction = Fraction(0)
    y: Fraction = Fraction(0)
    scale: Fraction = Fraction(8)
    """The zoom, in pixels per cell."""

    def pixel_of(self, x: int | Fraction, y: int | Fraction) -> tuple[Fraction, Fraction]:
        """Return the position in the picture of the top left corner of cell `(x, y)`."""
        across = (x - self.x) * self.scale + Fraction(self.width, 2)
        down = (y - self.y) * self.scale + Fraction(self.height, 2)
        return across, down

    def point_at(self, across: float, down: float) -> tuple[Fraction, Fraction]:
        """Return the point of the plane that is shown at a position in the picture."""
        x = self.x + Fraction(across - self.width / 2) / self.scale
        y = self.y + Fraction(down - self.height / 2) / self.scale
        return x, y

    def cell_at(self, across: int, down: int) -> tuple[int, int]:
        """Return the `(x, y)` of the cell that a pixel shows."""
        x, y = self.point_at(across + 0.5, down + 0.5)
        return math.floor(x), math.floor(y)

    @property
    def box(self) -> Box:
        """The box of all cells that are at least partly in view."""
        (left, top), (right, bottom) = self.point_at(0, 0), self.point_at(self.width, self.height)
        return Box.between(math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom))

    @property
    def viewport(self) -> Viewport:
        """The grid of squares, each 2**level cells a side, that covers the view.

        The squares are the smallest that fill at least one pixel each, so that no live cell is missed.
        """
        level = (math.ceil(1 / self.scale) - 1).bit_length()
        if level > _FAR_LEVEL:
            level += 1
        squares = self.box.in_units(level)
        return Viewport(
            squares.x << level, squares.y << level, squares.width, squares.height, level
        )

    def panned(self, across: float, down: float) -> Self:
        """Return this camera moved by a distance in pixels."""
        return self._centred_on_point(
            *self.point_at(self.width / 2 + across, self.height / 2 + down)
        )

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

    def fitted(self, box: Box, margin: float = 0, closest: Fraction = MAX_SCALE) -> Self:
        """Return a camera of this size that shows all of a box, at a scale of at most `closest`.

        `margin` is the fraction of the picture to leave free at each side.
        """
        scale = min(
            Fraction(self.width, max(box.width, 1)), Fraction(self.height, max(box.height, 1))
        )
        scale = _rounded_scale(min(scale * Fraction(1 - 2 * margin), closest), math.floor, closest)
        return replace(self, scale=scale)._centred_on_box(box)

    def following(self, box: Box) -> Self:
        """Return a camera that keeps a box in view.

        It moves only when it has to, so the view does not jitter.
        """
        view = self.box
        inner = Box.between(view.x + 1, view.y + 1, view.right - 1, view.bottom - 1)
        if inner.overlap(box) == box:
            return self
        with_margin = self.fitted(box, 0.15)
        return replace(with_margin, scale=min(with_margin.scale, self.scale))

    def _centred_on_box(self, box: Box) -> Self:
        return replace(self, x=box.x + Fraction(box.width, 2), y=box.y + Fraction(box.height, 2))

    def _centred_on_point(self, x: Fraction, y: Fraction) -> Self:
        """Return this camera centred on a point.

        The point is rounded to far less than a pixel, so that long use does not make the fractions ever
        longer.
        """
        unit = Fraction(1 << self.viewport.level, 2**16)
        return replace(self, x=round(x / unit) * unit, y=round(y / unit) * unit)


def _rounded_scale(
    scale: Fraction, rounding: Callable[[Fraction], int], closest: Fraction = MAX_SCALE
) -> Fraction:
    """Return a scale within the zoom limits, rounded to a whole number or, if small, to about 12 bits."""
    unit = Fraction(1)
    if scale < _WHOLE_SCALES_FROM:
        exponent = scale.numerator.bit_length() - scale.denominator.bit_length()
        unit = Fraction(2) ** (exponent - 12)
    return max(min(rounding(scale / unit) * unit, closest), MIN_SCALE)
