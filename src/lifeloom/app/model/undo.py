"""The past of a world: the way back to earlier generations, and the undo stack."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

from lifeloom.app.model.selection import Selection
from lifeloom.cells import Blocks
from lifeloom.model.pattern_data import PatternData

BUDGET = 2**28
"""The bytes of snapshots that undo may keep."""
KEPT_BUDGET = 2**29
"""The bytes of unsaved designs that a tab may keep, before the user must give some up."""
MOST_STEPS = 500
RECENT_CHECKPOINTS = 2


def size_of(patterns: Iterable[PatternData]) -> int:
    """Roughly the memory that some snapshots take together."""
    distinct = {id(pattern.content): pattern.content for pattern in patterns}.values()
    return sum(
        cells.planes.nbytes + cells.keys.nbytes
        if isinstance(cells, Blocks)
        else cells.store.bytes // 2
        for cells in distinct
    )


def detached(pattern: PatternData) -> PatternData:
    """Return a pattern that does not share HashLife's store, which may be far larger than it."""
    if isinstance(pattern.content, Blocks):
        return pattern
    return replace(pattern, content=pattern.content.detached())


@dataclass(frozen=True)
class Design:
    """A world as it was opened or edited, and the number that names it."""

    pattern: PatternData
    revision: int


@dataclass(frozen=True)
class KeptDesign:
    """A design that can be brought back, with its own way back to earlier generations."""

    pattern: PatternData
    revision: int
    earlier: tuple[Design, ...]


@dataclass(frozen=True)
class Timeline:
    """Snapshots of the run since the last edit, in order, from which its generations can be made again."""

    snapshots: tuple[PatternData, ...] = ()
    earlier: tuple[Design, ...] = ()
    """The designs that ran until an edit in mid-run, from the first."""
    kept: tuple[KeptDesign, ...] = ()
    """The designs that the user has left, by an edit in mid-run or by going back past an edit."""

    def until(self, generation: int) -> Self:
        """Without the snapshots that come after a generation."""
        kept = tuple(each for each in self.snapshots if each.generation <= generation)
        return replace(self, snapshots=kept)

    def extended(self, pattern: PatternData) -> Self:
        """With the present. Only the start and a few recent snapshots are kept."""
        before = self.until(pattern.generation - 1).snapshots
        return replace(self, snapshots=(*before[:1], *before[1:][-RECENT_CHECKPOINTS:], pattern))

    def keeping(self, design: KeptDesign) -> Self:
        """Return this timeline with one more design kept."""
        return replace(self, kept=(*self.without({design.revision}).kept, design))

    def without(self, revisions: Container[int]) -> Self:
        """Return this timeline with the designs of some revisions no longer kept."""
        kept = tuple(design for design in self.kept if design.revision not in revisions)
        return replace(self, kept=kept)

    def edited_in_place(self, revision: int) -> Self:
        """Return the timeline after an edit to a design's own generation, which supersedes it."""
        return replace(self.without({revision}), snapshots=())

    def edited_in_mid_run(self, leaving: KeptDesign) -> Self:
        """Return the timeline after an edit to a later generation of a design, which is kept.

        The way back may skip some designs, to keep within the budget, but never the first.
        """
        designs = [*self.earlier, Design(leaving.pattern, leaving.revision)]
        while len(designs) > 1 and size_of(each.pattern for each in designs) > BUDGET // 2:
            del designs[1]
        return replace(self.keeping(leaving), snapshots=(), earlier=tuple(designs))

    def rewound(self, generation: int) -> tuple[Self, int]:
        """Return the timeline of the earlier design that led to a generation, and its revision."""
        *before, design = (each for each in self.earlier if each.pattern.generation <= generation)
        return replace(self, snapshots=(design.pattern,), earlier=tuple(before)), design.revision


@dataclass(frozen=True)
class UndoPoint:
    """All that undo brings back."""

    pattern: PatternData
    revision: int
    timeline: Timeline
    selection: Selection | None

    def patterns(self) -> Iterator[PatternData]:
        """Yield the snapshots that count against undo's budget. Kept designs have their own."""
        yield from (self.pattern, *self.timeline.snapshots)
        yield from (design.pattern for design in self.timeline.earlier)
        if self.selection and (layer := self.selection.layer):
            yield from (layer.piece.cells, layer.beneath, layer.result)


class UndoStack:
    """Points to go back to, and forward again. The oldest are forgotten to keep within the budget."""

    def __init__(self) -> None:
        self.past: list[UndoPoint] = []
        self.future: list[UndoPoint] = []

    def record(self, point: UndoPoint) -> None:
        """Remember what there was before a change."""
        self.past.append(point)
        self.future.clear()
        self._forget()

    def move(self, present: UndoPoint, forward: bool) -> None:
        """Swap the present for the nearest point in one direction, which must be there."""
        source, target = (self.future, self.past) if forward else (self.past, self.future)
        source.pop()
        target.append(present)
        self._forget()

    def _forget(self) -> None:
        del self.past[:-MOST_STEPS]
        while len(self.past) + len(self.future) > 1 and self._size() > BUDGET:
            del (self.past if len(self.past) > 1 or not self.future else self.future)[0]

    def _size(self) -> int:
        points = self.past + self.future
        return size_of(each for point in points for each in point.patterns())
