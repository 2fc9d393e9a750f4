"""Cells in a box, as values: what is selected, carried or pasted.

Their patterns have no ages, and may reach past the world's edges. Across joined ones they are folded onto
the world when they are laid down, and unfolded when they are lifted.
"""

from dataclasses import dataclass, replace
from enum import Enum
from functools import reduce
from operator import or_
from typing import Self

from lifeloom.api.pattern import Pattern, simplified
from lifeloom.api.queries import as_pattern_data
from lifeloom.cells import Blocks, Box, algebra
from lifeloom.cells.algebra import Move
from lifeloom.cells.geometry import Symmetry, image
from lifeloom.engines import Progress
from lifeloom.errors import CustomLifeException
from lifeloom.model import folding
from lifeloom.model.pattern_data import About, PatternData
from lifeloom.model.setting import Setting
from lifeloom.model.surface import DEAD_EDGES, Surface

Place = tuple[int, int]


class Mode(Enum):
    """What pasted cells do to those beneath."""

    OR = "adds to the cells there"
    XOR = "flips the cells there"
    COPY = "replaces all in its box"

    def combined(self, beneath: PatternData, over: PatternData) -> PatternData:
        """What is then in the box."""
        if self is Mode.OR:
            return replace(over, content=algebra.pasted(beneath.content, over.content))
        return as_pattern_data(Pattern(beneath) ^ Pattern(over)) if self is Mode.XOR else over


@dataclass(frozen=True, eq=False)
class Piece:
    """Cells, and a box that holds them."""

    box: Box
    cells: PatternData
    mode: Mode = Mode.OR

    @classmethod
    def centred(cls, pattern: PatternData) -> Self:
        """A pattern's cells, about (0, 0)."""
        if not (box := pattern.content.extent):
            raise CustomLifeException("that pattern has no cells")
        return cls(box, simplified(pattern)).moved(*(-each for each in centre_of(box)))

    def moved(self, dx: int, dy: int) -> Self:
        """Elsewhere."""
        return self._after(Move(dx=dx, dy=dy))

    def turned(self, symmetry: Symmetry) -> Self:
        """About its centre. Rounding towards zero brings it back after four quarter turns."""
        box = self.box
        spare = box.width - image(box, symmetry).width
        shift = abs(spare) // 2 * (1 if spare > 0 else -1)
        return self._after(Move.placing(box, symmetry, box.x + shift, box.y - shift))

    def advanced(self, generations: int, progress: Progress) -> Self:
        """As it would be later if it were alone, in a box that has grown to hold it."""
        if (rule := self.cells.rule).fills_empty_space:
            raise CustomLifeException(f"{rule} fills all empty space, so no part can run by itself")
        alone = Pattern(self.cells.under(Setting(rule)))
        later = as_pattern_data(alone.after(generations, progress)).content
        box = self.box.union(later.extent or self.box)
        return replace(self, box=box, cells=replace(self.cells, content=later))

    def cropped(self, box: Box) -> Self:
        """As much as lies in another box."""
        return replace(
            self, box=self.box.overlap(box), cells=as_pattern_data(Pattern(self.cells).crop(box))
        )

    def shrunk(self) -> Self:
        """In the smallest box."""
        return replace(self, box=self.cells.content.extent or self.box)

    def fits(self, surface: Surface) -> bool:
        """Whether each cell has a place of its own in a world."""
        extent = self.cells.content.extent
        return not extent or room_for(extent, surface) == extent

    def onto(self, surface: Surface) -> Self:
        """The same place in a world, named as near to that as can be."""
        if surface.kind == DEAD_EDGES:
            return self
        piece = self if room_for(self.box, surface) == self.box else self.shrunk()
        piece = replace(piece, box=room_for(piece.box, surface))
        copy = next(surface.copies(Box(*centre_of(piece.box), 1, 1)))
        return piece._after(copy.undone())

    def folded(self, surface: Surface) -> PatternData:
        """Its cells, where they lie in a world that they fit."""
        return replace(self.cells, content=folding.folded(self.cells.content, surface))

    def _after(self, move: Move) -> Self:
        cells = replace(self.cells, content=move.of(self.cells.content))
        return replace(self, box=move.of_box(self.box), cells=cells)


@dataclass(frozen=True, eq=False)
class Layer:
    """A piece as it lies in a world: what was `beneath` its box, and the `result` there."""

    piece: Piece
    beneath: PatternData
    result: PatternData


@dataclass(frozen=True, eq=False)
class Selection:
    """A box; and the layer that was last put there, whose neighbours stay out of the selection."""

    box: Box
    layer: Layer | None = None

    def lifted(self, present: PatternData) -> Layer:
        """That layer; or, if anything in the box has changed since, all that is there."""
        inside = covered(present, self.box)
        if self.layer and self.layer.result == inside:
            return self.layer
        cells = replace(inside, content=folding.seen(inside.content, present.surface, self.box))
        return Layer(Piece(self.box, cells), replace(inside, content=Blocks.empty()), inside)


def covered(pattern: PatternData, box: Box) -> PatternData:
    """The cells under a box, where they are in the world and without their ages."""
    parts = [Pattern(pattern).crop(part) for part in folding.boxes(box, pattern.surface)]
    inside = (
        as_pattern_data(reduce(or_, parts)) if parts else replace(pattern, content=Blocks.empty())
    )
    return replace(inside, about=About()).under(ageless(pattern.setting))


def ageless(setting: Setting) -> Setting:
    """That of a world's pieces."""
    return replace(setting, max_age=None)


def centre_of(box: Box) -> Place:
    """The middle cell."""
    return box.x + box.width // 2, box.y + box.height // 2


def room_for(box: Box, surface: Surface) -> Box:
    """As much of a box as a world can hold: what is within dead edges, or else its middle."""
    if surface.kind == DEAD_EDGES:
        return surface.part_of(box)
    return middle_of(box, surface)


def middle_of(box: Box, surface: Surface) -> Box:
    """The largest box about the same centre that is no larger than a world."""
    width = min(box.width, surface.width or box.width)
    height = min(box.height, surface.height or box.height)
    return Box(box.x + (box.width - width) // 2, box.y + (box.height - height) // 2, width, height)
