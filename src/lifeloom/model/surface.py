"""Where a world ends, and how its edges are joined.

A step looks one cell past each edge, at a *ghost*: a copy of some cell inside, or a dead one. That
choice is all that tells one surface from another.
"""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from lifeloom import limits
from lifeloom.cells import Box
from lifeloom.cells.geometry import Symmetry
from lifeloom.checks import whole_number
from lifeloom.errors import (
    CellCoordinateOutOfBoundariesException,
    CustomLifeException,
    NegativeCoordinateException,
)
from lifeloom.jit import Array
from lifeloom.text import format_number

Size = tuple[int | None, int | None]
"""A width and a height, of which None is endless."""

DEAD_EDGES, TORUS, KLEIN_BOTTLE, CROSS_SURFACE, SPHERE = "PTKCS"

_NAMES = {
    TORUS: "torus",
    KLEIN_BOTTLE: "Klein bottle",
    CROSS_SURFACE: "cross-surface",
    SPHERE: "sphere",
}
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
        """The surface of a suffix such as `T30,20` or `:K30*,20`."""
        if isinstance(text, Surface):
            return text
        tight = "".join(str(text).upper().split()).removeprefix(":")
        if not tight:
            return PLANE
        try:
            if not (found := _SUFFIX.fullmatch(tight)):
                raise CustomLifeException(
                    "write it like P30,20, T30,20, T30+5,20, K30*,20, C30,20 or S30"
                )
            return cls._of(*found.groups(""))
        except CustomLifeException as error:
            raise CustomLifeException(f"bad surface {text!r:.60}: {error}") from None

    @classmethod
    def _of(cls, kind: str, *fields: str) -> "Surface":
        sides = int(fields[0]) or None, int(fields[3] or fields[0]) or None
        stars, shifts = fields[1::3], [int(field or 0) for field in fields[2::3]]
        if any(stars) and (kind != KLEIN_BOTTLE or all(stars)):
            raise CustomLifeException("a * marks the one twisted side of a Klein bottle")
        axis = int(not stars[0] if kind == KLEIN_BOTTLE else bool(shifts[1]))
        if shifts[1 - axis] or (shifts[axis] and kind not in (TORUS, KLEIN_BOTTLE)):
            raise CustomLifeException(
                "a shift goes on one side of a torus, or on the twisted side of a Klein bottle"
            )
        return cls._tidy(kind, sides, axis, shifts[axis])

    @classmethod
    def _tidy(cls, kind: str, sides: Size, axis: int, shift: int) -> "Surface":
        """Each surface has one spelling."""
        if side := sides[axis]:
            shift = abs(shift) % side * (1 if shift > 0 else -1)
            if kind == KLEIN_BOTTLE:  # any other shift only renumbers the cells
                shift = int(shift != 0 and side % 2 == 0)
        if sides == (None, None) and kind == TORUS:
            kind = DEAD_EDGES
        return cls(kind, *sides, axis if shift or kind == KLEIN_BOTTLE else 0, shift)

    def resized(self, size: Any) -> "Surface":
        """The same kind of surface, from a width and a height, one number for both, or None."""
        try:
            width, height = size
        except TypeError:
            width = height = size
        except ValueError:
            raise CustomLifeException(f"a size must be (width, height), not {size!r:.60}") from None
        if width is None and height is None:
            return PLANE
        checked = Surface(DEAD_EDGES, width, height)
        return self._tidy(self.kind, (checked.width, checked.height), self.axis, self.shift)

    def transposed(self) -> Self:
        """The surface with x and y exchanged."""
        sided = self.shift or self.kind == KLEIN_BOTTLE
        return replace(
            self, width=self.height, height=self.width, axis=1 - self.axis if sided else 0
        )

    def turned(self, symmetry: Symmetry) -> Self:
        """The surface of a world that is turned or mirrored as a whole."""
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
        """All the cells, if it is finite."""
        return Box(0, 0, self.width, self.height) if self.width and self.height else None

    @property
    def wrap(self) -> bool:
        """Whether it is the plain torus."""
        return self.kind == TORUS and not self.shift and self.box is not None

    @property
    def is_plain(self) -> bool:
        """Whether a size, and whether it wraps, say all about it."""
        return not self.size or self.wrap or (self.kind == DEAD_EDGES and self.box is not None)

    def frame(self, cells: Box | None) -> Box | None:
        """The whole of each bounded side and, along each endless one, the box of some cells."""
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
        """As much of a box as lies on the surface."""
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
        """Refuse a pattern that is too large, wherever it is put."""
        if box.width > (self.width or box.width) or box.height > (self.height or box.height):
            raise CellCoordinateOutOfBoundariesException(
                f"the pattern is {format_number(box.width)} x {format_number(box.height)} cells, "
                "and does not fit "
                f"the {self.title}; use a larger or unbounded one"
            )

    def centring(self, box: Box) -> tuple[int, int]:
        """The move that takes a box to the middle of each bounded side."""
        self.check_fits(box)
        dx = self.width // 2 - box.width // 2 - box.x if self.width else 0
        dy = self.height // 2 - box.height // 2 - box.y if self.height else 0
        return dx, dy

    def ghosts(self) -> tuple[Array, Array]:
        """The `(x, y)` of each cell around a finite surface with joined edges; and of the one it copies."""
        if self.axis:
            ghosts, sources = self.transposed().ghosts()
            return ghosts[:, ::-1], sources[:, ::-1]
        width, height = self.width or 0, self.height or 0
        across, down = np.arange(-1, width + 1), np.arange(height)
        x = np.concatenate([across, across, np.tile([-1, width], height)])
        y = np.concatenate([np.repeat([-1, height], width + 2), down.repeat(2)])
        past_side, past_end = x // width, y // height  # -1, 0 or 1
        if self.kind == TORUS:
            u, v = x + past_end * self.shift, y
        elif self.kind == KLEIN_BOTTLE:
            u, v = np.where(past_end, -1 - x - self.shift, x), y
        elif self.kind == CROSS_SURFACE:
            u, v = np.where(past_end, -1 - x, x), np.where(past_side, -1 - y, y)
        else:
            u, v = y.clip(0, height - 1), x.clip(0, width - 1)
        if self.kind in (CROSS_SURFACE, SPHERE):  # a corner's ghost copies that corner
            corner = (past_side != 0) & (past_end != 0)
            u = np.where(corner, x.clip(0, width - 1), u)
            v = np.where(corner, y.clip(0, height - 1), v)
        return np.stack([x, y], axis=1), np.stack([u % width, v % height], axis=1)

    @property
    def _name(self) -> str:
        return "shifted " * bool(self.shift) + _NAMES.get(self.kind, "world")

    @property
    def title(self) -> str:
        """In words, such as `30 x 20 Klein bottle`."""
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
        sides[self.axis] += "*" * (self.kind == KLEIN_BOTTLE) + f"{self.shift:+}" * bool(self.shift)
        return self.kind + ",".join(sides[: 1 if self.kind == SPHERE else 2])

    def __repr__(self) -> str:
        return f"Surface.parse({str(self)!r})"


PLANE = Surface()


def finite(size: object) -> Surface:
    """A surface with dead edges, from a width and a height or from one number for both."""
    surface = PLANE.resized(size)
    if not surface.box:
        raise CustomLifeException(f"a size must be (width, height) or one number, not {size!r:.60}")
    return surface


def check_inside(x: int, y: int, size: Size, title: str) -> None:
    """Refuse a cell that lies past the edge of something of this size."""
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
