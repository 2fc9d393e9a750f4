"""Selected, dragged and pasted cells, as immutable values.

The patterns here have no ages, and may reach past the world's edges. Where the edges are joined, as
on a torus, cells are wrapped (folded) onto the world when they are pasted, and unwrapped when they
are selected.
"""

from dataclasses import dataclass, replace
from enum import Enum
from functools import reduce
from operator import or_
from typing import Self

from lifeloom.api.pattern import Pattern, simplified
from lifeloom.api.queries import as_pattern_data
from lifeloom.cells import Blocks, Box, algebra
from lifeloom.cells.algebra import Transform
from lifeloom.cells.geometry import Symmetry, transformed_box
from lifeloom.cells.tilings import Tiling
from lifeloom.cells.turning import turned_about
from lifeloom.engines import Progress
from lifeloom.errors import CustomLifeException
from lifeloom.model import folding
from lifeloom.model.pattern_data import About, PatternData
from lifeloom.model.setting import Setting
from lifeloom.model.surface import DEAD_EDGES, Surface

Position = tuple[int, int]
"""The (x, y) coordinates of a cell, or an offset in cells."""


class PasteMode(Enum):
    """How pasted cells combine with the cells beneath them. Each value is the text for a menu."""

    OR = "adds to the cells there"
    XOR = "flips the cells there"
    COPY = "replaces the cells in its box"

    def combined(self, beneath: PatternData, over: PatternData) -> PatternData:
        """Return the cells that result from pasting `over` onto `beneath` in this mode."""
        if self is PasteMode.OR:
            return replace(over, cells=algebra.pasted(beneath.cells, over.cells))
        return as_pattern_data(Pattern(beneath) ^ Pattern(over)) if self is PasteMode.XOR else over


@dataclass(frozen=True, eq=False)
class BoxedPattern:
    """A pattern with a box around it, which may be larger than its bounding box, and a paste mode."""

    box: Box
    pattern: PatternData
    mode: PasteMode = PasteMode.OR
    pivot: Position | None = None
    """The cell that hexagons or triangles last turned about. Keeping it lets six turns bring them back."""

    @classmethod
    def centred(cls, pattern: PatternData, tiling: Tiling) -> Self:
        """Return a pattern in its bounding box, moved so that its centre is at (0, 0), or next to it."""
        if not (box := pattern.cells.extent):
            raise CustomLifeException("that pattern has no cells to paste")
        x, y = centre_of(box)
        return cls(box, simplified(pattern)).moved(*tiling.nearest_move(-x, -y))

    def moved(self, dx: int, dy: int) -> Self:
        """Return the pattern and its box, shifted by (dx, dy)."""
        return self._transformed(Transform(dx=dx, dy=dy))

    def turned(self, symmetry: Symmetry, tiling: Tiling) -> Self:
        """Return the pattern and its box, rotated or flipped about the centre of the box.

        Hexagons and triangles take a sixth of a turn for a quarter turn. Their box would not be a box
        afterwards, so they get the smallest that holds them.
        """
        box = self.box
        if tiling is not Tiling.SQUARES:
            pivot = self.pivot or centre_of(self.shrunk().box)
            cells = turned_about(self.pattern.cells, tiling, symmetry, *pivot)
            return replace(self, pattern=replace(self.pattern, cells=cells), pivot=pivot).shrunk()
        spare = box.width - transformed_box(box, symmetry).width
        # Rounding towards zero brings the box back to where it was after four quarter turns.
        shift = abs(spare) // 2 * (1 if spare > 0 else -1)
        return self._transformed(Transform.placing(box, symmetry, box.x + shift, box.y - shift))

    def advanced(self, progress: Progress) -> Self:
        """Return the pattern after one generation alone on the plane, in a box grown to hold it."""
        if (rule := self.pattern.rule).fills_empty_space:
            raise CustomLifeException(
                f"the rule {rule} fills all empty space, so part of a world cannot run by itself"
            )
        alone = Pattern(self.pattern.in_setting(Setting(rule)))
        later = as_pattern_data(alone.after(1, progress)).cells
        box = self.box.union(later.extent or self.box)
        return replace(self, box=box, pattern=replace(self.pattern, cells=later))

    def cropped(self, box: Box) -> Self:
        """Return the part of the pattern, and of its box, that lies inside `box`."""
        return replace(
            self,
            box=self.box.overlap(box),
            pattern=as_pattern_data(Pattern(self.pattern).crop(box)),
        )

    def shrunk(self) -> Self:
        """Return the pattern in the smallest box that holds its cells. An empty box stays as it is."""
        return replace(self, box=self.pattern.cells.extent or self.box)

    def fits(self, surface: Surface) -> bool:
        """Return whether the cells fit a surface without crossing a dead edge or overlapping themselves."""
        extent = self.pattern.cells.extent
        return not extent or part_that_fits(extent, surface) == extent

    def wrapped_onto(self, surface: Surface) -> Self:
        """Return the pattern moved across joined edges until the centre of its box is on the surface."""
        if surface.kind == DEAD_EDGES:
            return self
        boxed = self if part_that_fits(self.box, surface) == self.box else self.shrunk()
        boxed = replace(boxed, box=part_that_fits(boxed.box, surface))
        copy = next(surface.copies(Box(*centre_of(boxed.box), 1, 1)))
        return boxed._transformed(copy.inverse())

    def folded(self, surface: Surface) -> PatternData:
        """Return the cells wrapped onto a surface, which they must fit."""
        return replace(self.pattern, cells=folding.folded(self.pattern.cells, surface))

    def _transformed(self, move: Transform) -> Self:
        cells = replace(self.pattern, cells=move.apply(self.pattern.cells))
        pivot = move.apply_to_box(Box(*self.pivot, 1, 1))[:2] if self.pivot else None
        return replace(self, box=move.apply_to_box(self.box), pattern=cells, pivot=pivot)


@dataclass(frozen=True, eq=False)
class Placement:
    """A `BoxedPattern` as it lies in a world, with enough detail to take it out again."""

    boxed: BoxedPattern
    beneath: PatternData
    """The cells that were in the box before the pattern was put there."""
    result: PatternData
    """The cells that are in the box with the pattern in place."""


@dataclass(frozen=True, eq=False)
class Selection:
    """A selected box, and the pattern that was last pasted or moved into the box, if any.

    Remembering the placement lets the pattern move on without the cells that it came to lie over.
    """

    box: Box
    placement: Placement | None = None

    def placement_in(self, pattern: PatternData) -> Placement:
        """Return the selected cells of a world's `pattern`.

        The result is the remembered placement if nothing in the box has changed since it was made.
        Otherwise it holds every cell in the box.
        """
        inside = cells_under(pattern, self.box)
        if self.placement and self.placement.result == inside:
            return self.placement
        cells = replace(inside, cells=folding.seen_in(inside.cells, pattern.surface, self.box))
        return Placement(
            BoxedPattern(self.box, cells), replace(inside, cells=Blocks.empty()), inside
        )


def cells_under(pattern: PatternData, box: Box) -> PatternData:
    """Return the cells of a pattern that lie under a box, at their own coordinates and without ages."""
    parts = [Pattern(pattern).crop(part) for part in folding.covered_boxes(box, pattern.surface)]
    if parts:
        inside = as_pattern_data(reduce(or_, parts))
    else:
        inside = replace(pattern, cells=Blocks.empty())
    return replace(inside, about=About()).in_setting(without_aging(pattern.setting))


def without_aging(setting: Setting) -> Setting:
    """Return a setting with aging turned off, as selected and pasted cells have."""
    return replace(setting, max_age=None)


def centre_of(box: Box) -> Position:
    """Return the position of the middle cell of a box."""
    return box.x + box.width // 2, box.y + box.height // 2


def part_that_fits(box: Box, surface: Surface) -> Box:
    """Return as much of a box as a surface can hold: the part within dead edges, or else its middle."""
    if surface.kind == DEAD_EDGES:
        return surface.part_of(box)
    return shrunk_to_fit(box, surface)


def shrunk_to_fit(box: Box, surface: Surface) -> Box:
    """Return a box shrunk about its centre until it is no wider or taller than a surface."""
    width = min(box.width, surface.width or box.width)
    height = min(box.height, surface.height or box.height)
    return Box(box.x + (box.width - width) // 2, box.y + (box.height - height) // 2, width, height)
