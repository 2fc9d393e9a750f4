"""A world's history: the snapshots from which earlier generations are recomputed, and the undo stack.

The module `workspace` explains the words *design*, *revision* and *kept*.
"""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

from lifeloom.app.model.selection import Selection
from lifeloom.cells import Blocks
from lifeloom.errors import CustomLifeException
from lifeloom.model.pattern_data import PatternData

BUDGET = 2**28
"""The most bytes of snapshots that the undo stack may hold."""
KEPT_BUDGET = 2**29
"""The most bytes of unsaved designs that a tab may keep before the user must discard some."""
MOST_STEPS = 500
"""The most steps that can be undone."""
RECENT_SNAPSHOTS = 2
"""The number of snapshots that a timeline keeps between its first and its latest."""


class TooManyDesigns(CustomLifeException):
    """An edit in mid-run was refused, because the unsaved designs already fill their budget."""

    def __init__(self, count: int) -> None:
        super().__init__(
            f"this edit was not made, because the tab already keeps {count:,} earlier versions "
            "that are not saved, and has no room for another"
        )


def memory_of(patterns: Iterable[PatternData]) -> int:
    """Return roughly the bytes that patterns take together. Shared cells are counted once."""
    distinct = {id(pattern.cells): pattern.cells for pattern in patterns}.values()
    return sum(
        cells.planes.nbytes + cells.keys.nbytes
        if isinstance(cells, Blocks)
        else cells.store.bytes // 2
        for cells in distinct
    )


def detached(pattern: PatternData) -> PatternData:
    """Return a pattern that does not share HashLife's store, which may be far larger than it."""
    if isinstance(pattern.cells, Blocks):
        return pattern
    return replace(pattern, cells=pattern.cells.detached())


@dataclass(frozen=True)
class Design:
    """A world as it was opened or edited, before it ran, and the revision that identifies it."""

    pattern: PatternData
    revision: int


@dataclass(frozen=True)
class KeptDesign:
    """A design that the user can bring back, with the `earlier` designs that led to it."""

    pattern: PatternData
    revision: int
    earlier: tuple[Design, ...]


@dataclass(frozen=True)
class Timeline:
    """The snapshots and designs from which any earlier generation of a world can be recomputed."""

    snapshots: tuple[PatternData, ...] = ()
    """Snapshots of the run since the last edit, in order. The first is the design."""
    earlier: tuple[Design, ...] = ()
    """The designs that led to the present design, oldest first. An edit in mid-run ended each."""
    kept: tuple[KeptDesign, ...] = ()
    """The designs that the user has left, by an edit in mid-run or by going back past an edit."""

    def until(self, generation: int) -> Self:
        """Return this timeline without the snapshots that come after a generation."""
        snapshots = tuple(each for each in self.snapshots if each.generation <= generation)
        return replace(self, snapshots=snapshots)

    def extended(self, pattern: PatternData) -> Self:
        """Return this timeline with a new last snapshot. Only the first and a few recent ones stay."""
        before = self.until(pattern.generation - 1).snapshots
        return replace(self, snapshots=(*before[:1], *before[1:][-RECENT_SNAPSHOTS:], pattern))

    def keeping(self, design: KeptDesign) -> Self:
        """Return this timeline with one more design kept."""
        return replace(self, kept=(*self.without({design.revision}).kept, design))

    def without(self, revisions: Container[int]) -> Self:
        """Return this timeline with the designs of some revisions no longer kept."""
        kept = tuple(design for design in self.kept if design.revision not in revisions)
        return replace(self, kept=kept)

    def edited_in_place(self, revision: int) -> Self:
        """Return the timeline after an edit at the design's own generation, which replaces the design."""
        return replace(self.without({revision}), snapshots=())

    def edited_in_mid_run(self, leaving: KeptDesign) -> Self:
        """Return the timeline after an edit in mid-run. The design that was running is kept.

        To stay within the memory budget, `earlier` may lose some designs, but never the first.
        """
        designs = [*self.earlier, Design(leaving.pattern, leaving.revision)]
        while len(designs) > 1 and memory_of(each.pattern for each in designs) > BUDGET // 2:
            del designs[1]
        return replace(self.keeping(leaving), snapshots=(), earlier=tuple(designs))

    def restarted(self, saved: Design | None) -> Self:
        """Return the timeline of a world that starts afresh, with no way back to earlier generations.

        The design that is `saved` in the world's file is kept, so that Save asks before replacing it.
        """
        timeline = self.keeping(KeptDesign(saved.pattern, saved.revision, ())) if saved else self
        return replace(timeline, earlier=())

    def leading_to(self, generation: int) -> Self:
        """Return this timeline with only those `earlier` designs that come before a generation."""
        earlier = tuple(each for each in self.earlier if each.pattern.generation < generation)
        return replace(self, earlier=earlier)

    def rewound(self, generation: int) -> tuple[Self, int]:
        """Return the timeline of the earlier design that led to a generation, and its revision."""
        *before, design = (each for each in self.earlier if each.pattern.generation <= generation)
        return replace(self, snapshots=(design.pattern,), earlier=tuple(before)), design.revision


@dataclass(frozen=True)
class UndoPoint:
    """The state of a workspace that one step of undo or redo restores."""

    pattern: PatternData
    revision: int
    timeline: Timeline
    selection: Selection | None

    def patterns(self) -> Iterator[PatternData]:
        """Yield the snapshots that count against undo's budget. Kept designs have their own."""
        yield from (self.pattern, *self.timeline.snapshots)
        yield from (design.pattern for design in self.timeline.earlier)
        if self.selection and (placement := self.selection.placement):
            yield from (placement.boxed.pattern, placement.beneath, placement.result)


class UndoStack:
    """The states that undo and redo can restore. The oldest are dropped to stay within `BUDGET`."""

    def __init__(self) -> None:
        self.past: list[UndoPoint] = []
        self.future: list[UndoPoint] = []

    def record(self, point: UndoPoint) -> None:
        """Remember the state before a change, and clear the states that redo could restore."""
        self.past.append(point)
        self.future.clear()
        self._trim()

    def move(self, present: UndoPoint, forward: bool) -> None:
        """Record an undo, or a redo if `forward`: pop the restored state, and remember `present`."""
        source, target = (self.future, self.past) if forward else (self.past, self.future)
        source.pop()
        target.append(present)
        self._trim()

    def _trim(self) -> None:
        """Drop the states furthest from the present until the stack is within its limits."""
        del self.past[:-MOST_STEPS]
        while len(self.past) + len(self.future) > 1 and self._size() > BUDGET:
            if len(self.past) > 1 or not self.future:
                del self.past[0]
            else:
                del self.future[0]

    def _size(self) -> int:
        points = self.past + self.future
        return memory_of(each for point in points for each in point.patterns())
