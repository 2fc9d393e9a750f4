"""Where a world ends, and how its edges are joined.

A step looks one cell past each edge, at a *ghost*: a copy of some cell inside, or a dead one. That
choice is all that tells one surface from another.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np

from lifeloom import limits
from lifeloom.cells import Box
from lifeloom.cells.algebra import Transform
from lifeloom.cells.geometry import QUARTER_TURNS, Symmetry
from lifeloom.checks import whole_number
from lifeloom.errors import (
    CellCoordinateOutOfBoundariesException,
    CustomLifeException,
    NegativeCoordinateException,
)
from lifeloom.jit import Array
from lifeloom.text import format_number

Size = tuple[int | None, int | None]
"""A width and a height. None stands for an endless side."""

DEAD_EDGES, TORUS, KLEIN_BOTTLE, CROSS_SURFACE, SPHERE = "PTKCS"

_NAMES = {
    TORUS: "torus",
    KLEIN_BOTTLE: "Klein bottle",
    CROSS_SURFACE: "cross-surface",
    SPHERE: "sphere",
}
_MOST_CACHED_SIDES = 2**13
"""Ghosts are cached up to this width plus height, as small worlds are often made by the thousand."""
_SIDE = r"([0-9]{1,20})(\*?)([+-][0-9]{1,20})?"
_SUFFIX = re.compile(rf"([PTKCS]){_SIDE}(?:,{_SIDE})?")


@dataclass(frozen=True)
class Surface:
    """The plane, a tube, or a finite world. `str(surface)` is Golly's suffix for it, such as `T30,20`.

    A bounded side runs from 0.
    """

    kind: str = DEAD_EDGES
    """`P` for dead edges, `T` a torus, `K` a Klein bottle, `C` a cross-surface, `S` a sphere."""
    width: int | None = None
    height: int | None = None
    axis: int = 0
    """The edges that are twisted or shifted run along x if this is 0, and along y if it is 1."""
    shift: int = 0
    """The number of cells by which one of those edges is displaced from the edge that it joins."""

    def __post_init__(self) -> None:
        for name, side in (("width", self.width), ("height", self.height)):
            if side is not None:
                object.__setattr__(
                    self, name, whole_number(side, f"the {name}", 1, limits.WORLD_SIDE)
                )
        if self.width and self.height:
            advice = "make it smaller or unbounded"
            limits.check(
                self.width * self.height, limits.WORLD_CELLS, "cells in a finite world", advice
            )
        elif self.kind not in (DEAD_EDGES, TORUS) or self.shift:
            raise CustomLifeException(f"a {self._name} cannot have an endless side")
        if self.kind == SPHERE and self.width != self.height:
            raise CustomLifeException("a sphere's width and height must be equal")

    @classmethod
    def parse(cls, text: "str | Surface") -> "Surface":
        """Return the surface for one of Golly's suffixes, such as `T30,20` or `:K30*,20`."""
        if isinstance(text, Surface):
            return text
        compact = "".join(str(text).upper().split()).removeprefix(":")
        if not compact:
            return PLANE
        try:
            if not (found := _SUFFIX.fullmatch(compact)):
                raise CustomLifeException(
                    "write it like P30,20, T30,20, T30+5,20, K30*,20, C30,20 or S30"
                )
            return cls._from_fields(*found.groups(""))
        except CustomLifeException as error:
            raise CustomLifeException(f"bad surface {text!r:.60}: {error}") from None

    @classmethod
    def _from_fields(cls, kind: str, *fields: str) -> "Surface":
        """Return the surface for a suffix's letter and, for each side, its length, star and shift."""
        sides = int(fields[0]) or None, int(fields[3] or fields[0]) or None
        stars, shifts = fields[1::3], [int(field or 0) for field in fields[2::3]]
        if any(stars) and (kind != KLEIN_BOTTLE or all(stars)):
            raise CustomLifeException("a * marks the one twisted side of a Klein bottle")
        axis = int(not stars[0] if kind == KLEIN_BOTTLE else bool(shifts[1]))
        if shifts[1 - axis] or (shifts[axis] and kind not in (TORUS, KLEIN_BOTTLE)):
            raise CustomLifeException(
                "a shift goes on one side of a torus, or on the twisted side of a Klein bottle"
            )
        return cls._normalized(kind, sides, axis, shifts[axis])

    @classmethod
    def _normalized(cls, kind: str, sides: Size, axis: int, shift: int) -> "Surface":
        """Return a surface with its shift and axis reduced, so that each surface has one spelling."""
        if side := sides[axis]:
            shift = abs(shift) % side * (1 if shift > 0 else -1)
            if kind == KLEIN_BOTTLE:  # Any shift but 0 or 1 only renumbers the cells.
                shift = int(shift != 0 and side % 2 == 0)
        if sides == (None, None) and kind == TORUS:
            kind = DEAD_EDGES
        return cls(kind, *sides, axis if shift or kind == KLEIN_BOTTLE else 0, shift)

    def resized(self, size: Any) -> "Surface":
        """Return this surface with another size: `(width, height)`, one number for both, or None."""
        try:
            width, height = size
        except TypeError:
            width = height = size
        except ValueError:
            raise CustomLifeException(f"a size must be (width, height), not {size!r:.60}") from None
        if width is None and height is None:
            return PLANE
        checked = Surface(DEAD_EDGES, width, height)
        return self._normalized(self.kind, (checked.width, checked.height), self.axis, self.shift)

    def transposed(self) -> Self:
        """Return the surface with x and y exchanged."""
        has_axis = self.shift or self.kind == KLEIN_BOTTLE
        return replace(
            self, width=self.height, height=self.width, axis=1 - self.axis if has_axis else 0
        )

    def turned(self, symmetry: Symmetry) -> Self:
        """Return the surface of a world that is turned or mirrored as a whole."""
        (a, b), (c, d) = symmetry
        surface = self.transposed() if b else self
        mirrored = self.kind == TORUS and (a + b) * (c + d) < 0
        return replace(surface, shift=-self.shift) if mirrored else surface

    @property
    def size(self) -> Size | None:
        """`(width, height)`, with None for a tube's endless side; or None for the plane."""
        return (self.width, self.height) if self.width or self.height else None

    @property
    def box(self) -> Box | None:
        """The box of all the surface's cells, or None if a side is endless."""
        return Box(0, 0, self.width, self.height) if self.width and self.height else None

    @property
    def wrap(self) -> bool:
        """Whether the surface is the plain torus: finite, and with no shift."""
        return self.kind == TORUS and not self.shift and self.box is not None

    @property
    def is_plain(self) -> bool:
        """Whether `size` and `wrap` are enough to describe the surface."""
        return not self.size or self.wrap or (self.kind == DEAD_EDGES and self.box is not None)

    def frame(self, cells: Box | None) -> Box | None:
        """Return the box of `cells`, stretched to the whole of each bounded side."""
        if not (cells or self.size):
            return None
        x, y, width, height = cells or Box(0, 0, 0, 0)
        return Box(
            0 if self.width else x,
            0 if self.height else y,
            self.width or width,
            self.height or height,
        )

    def part_of(self, box: Box) -> Box:
        """Return the part of a box that lies on the surface."""
        return box.overlap(self.frame(box) or box)

    def check_inside(self, x: int, y: int) -> None:
        """Refuse a cell that lies past an edge."""
        if not (0 <= x < (self.width or 0) and 0 <= y < (self.height or 0)):
            check_inside(x, y, (self.width, self.height), self.title)

    def check_holds(self, box: Box | None) -> None:
        """Refuse cells that reach past an edge."""
        if box and self.size:
            self.check_inside(box.x, box.y)
            self.check_inside(box.right - 1, box.bottom - 1)

    def check_fits(self, box: Box) -> None:
        """Refuse a box that is too large for the surface, wherever it is put."""
        if box.width > (self.width or box.width) or box.height > (self.height or box.height):
            raise CellCoordinateOutOfBoundariesException(
                f"the pattern is {format_number(box.width)} x {format_number(box.height)} cells, "
                "and does not fit "
                f"the {self.title}; use a larger or unbounded one"
            )

    def centring(self, box: Box) -> tuple[int, int]:
        """Return the `(dx, dy)` that takes a box to the middle of each bounded side."""
        self.check_fits(box)
        dx = self.width // 2 - box.width // 2 - box.x if self.width else 0
        dy = self.height // 2 - box.height // 2 - box.y if self.height else 0
        return dx, dy

    def copies(self, box: Box) -> Iterator[Transform]:
        """Yield the move that takes the world to each of its copies that a box touches.

        Joining edges is the same as covering the plane with copies of the world, some of them turned
        or mirrored. This method alone says how each surface is joined.
        """
        if self.axis:
            for move in self.transposed().copies(Box(box.y, box.x, box.height, box.width)):
                (a, b), (c, d) = move.symmetry
                yield Transform(((d, c), (b, a)), move.dy, move.dx)
            return
        width, height = self.width or 0, self.height or 0
        for row in _copies_touched(box.y, box.height, height):
            left = -self.shift * (row if self.kind == TORUS else row % 2)
            for column in _copies_touched(box.x - left, box.width, width):
                symmetry = _symmetry_of_copy(self.kind, column % 2, row % 2)
                corner = left + column * width, row * height
                yield Transform.placing(Box(0, 0, width or 1, height or 1), symmetry, *corner)

    def ghosts(self) -> tuple[Array, Array]:
        """Return the ghost cells around a finite surface with joined edges, and the cells they copy.

        Each is an `(n, 2)` array of x and y, which the caller must not change.
        """
        if (self.width or 0) + (self.height or 0) <= _MOST_CACHED_SIDES:
            return _cached_ghosts(self)
        return _ghosts(self)

    @property
    def _name(self) -> str:
        name = _NAMES.get(self.kind, "world")
        return f"shifted {name}" if self.shift else name

    @property
    def title(self) -> str:
        """The surface in words, such as `30 x 20 Klein bottle`."""
        if self.box:
            return f"{self.width} x {self.height} {self._name}"
        if not self.size:
            return "unbounded plane"
        side = f"{self.width}-wide" if self.width else f"{self.height}-high"
        return f"{side} {'tube' if self.kind == TORUS else 'strip'}"

    def __str__(self) -> str:
        if not self.size:
            return ""
        sides = [str(side or 0) for side in self.size]
        if self.kind == KLEIN_BOTTLE:
            sides[self.axis] += "*"
        if self.shift:
            sides[self.axis] += f"{self.shift:+}"
        return self.kind + ",".join(sides[: 1 if self.kind == SPHERE else 2])

    def __repr__(self) -> str:
        return f"Surface.parse({str(self)!r})"


PLANE = Surface()


def _copies_touched(start: int, length: int, side: int) -> range:
    """Return the numbers of the copies that a span touches along one axis. An endless side is 0."""
    return range(start // side, (start + length - 1) // side + 1) if side else range(1)


def _symmetry_of_copy(topology: str, odd_column: int, odd_row: int) -> Symmetry:
    """Return how a copy of the world is turned or mirrored, given the parity of its position."""
    if topology == SPHERE:
        return QUARTER_TURNS[((0, 1), (3, 2))[odd_row][odd_column]]
    x_sign = -1 if odd_row and topology in (KLEIN_BOTTLE, CROSS_SURFACE) else 1
    y_sign = -1 if odd_column and topology == CROSS_SURFACE else 1
    return (x_sign, 0), (0, y_sign)


def _ghosts(surface: Surface) -> tuple[Array, Array]:
    """Compute `Surface.ghosts`: the rows above and below, and then both ends of each row."""
    if surface.axis:
        ghosts, sources = _ghosts(surface.transposed())
        return ghosts[:, ::-1], sources[:, ::-1]
    width, height = surface.width or 0, surface.height or 0
    across, down = np.arange(-1, width + 1), np.arange(height)
    x = np.concatenate([across, across, np.tile([-1, width], height)])
    y = np.concatenate([np.repeat([-1, height], width + 2), down.repeat(2)])
    source_x, source_y = np.empty_like(x), np.empty_like(y)
    world = Box(0, 0, width, height)
    for move in surface.copies(world.grown(1)):
        box, back = move.apply_to_box(world), move.inverse()
        inside = np.flatnonzero((box.x <= x) & (x < box.right) & (box.y <= y) & (y < box.bottom))
        (a, b), (c, d) = back.symmetry
        source_x[inside] = a * x[inside] + b * y[inside] + back.dx
        source_y[inside] = c * x[inside] + d * y[inside] + back.dy
    return np.stack([x, y], axis=1), np.stack([source_x, source_y], axis=1)


_cached_ghosts = lru_cache(maxsize=16)(_ghosts)


def finite_surface(size: object) -> Surface:
    """Return a surface with dead edges, for `(width, height)` or for one number that gives both."""
    surface = PLANE.resized(size)
    if not surface.box:
        raise CustomLifeException(f"a size must be (width, height) or one number, not {size!r:.60}")
    return surface


def check_inside(x: int, y: int, size: Size, title: str) -> None:
    """Refuse a cell that lies outside a size. `title` is what the error calls the area."""
    bounded = [(at, side) for at, side in zip((x, y), size, strict=True) if side]
    if all(0 <= at < side for at, side in bounded):
        return
    negative = any(at < 0 for at, _ in bounded)
    error = NegativeCoordinateException if negative else CellCoordinateOutOfBoundariesException
    spans = (
        f"{name} runs from 0 to {side - 1}" for name, side in zip("xy", size, strict=True) if side
    )
    raise error(
        f"cell ({format_number(x)}, {format_number(y)}) is outside the {title}, where {' and '.join(spans)}"
    )
