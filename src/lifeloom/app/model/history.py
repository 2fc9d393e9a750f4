"""The past of a world: the way back to earlier generations, and the undo stack."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from lifeloom.cells import Blocks
from lifeloom.pattern import Pattern

BUDGET = 2**28
"""The bytes of snapshots that undo may keep. The timeline may keep half as much again."""
MOST_STEPS, MOST_ANCHORS = 500, 50
RECENT_CHECKPOINTS = 2


def size_of(patterns: Iterable[Pattern]) -> int:
    """Roughly the memory that some snapshots take together."""
    distinct = {id(pattern.cells): pattern.cells for pattern in patterns}.values()
    return sum(
        cells.planes.nbytes + cells.keys.nbytes
        if isinstance(cells, Blocks)
        else cells.store.bytes // 2
        for cells in distinct
    )


@dataclass(frozen=True)
class Anchor:
    """A snapshot, from which the generations after it can be made again."""

    pattern: Pattern
    revision: int
    """Changes with every edit, and not with stepping."""
    until: int | None = None
    """The generation at which an edit put an end to that."""


@dataclass(frozen=True)
class Timeline:
    """Anchors in order of generation. The first is the start, which is always kept."""

    anchors: tuple[Anchor, ...] = ()

    def before(self, generation: int) -> Anchor | None:
        """The anchor to make a generation from, if it is remembered."""
        earlier = [anchor for anchor in self.anchors if anchor.pattern.generation <= generation]
        if earlier and (earlier[-1].until is None or generation < earlier[-1].until):
            return earlier[-1]
        return None

    def rewound_to(self, anchor: Anchor) -> Self:
        """Without what came after an anchor."""
        kept = (
            other for other in self.anchors if other.pattern.generation <= anchor.pattern.generation
        )
        return type(self)(
            tuple(
                replace(other, until=None) if other.revision == anchor.revision else other
                for other in kept
            )
        )

    def extended(self, pattern: Pattern, revision: int) -> Self:
        """With the present, which is an edit if its revision is new, and otherwise a checkpoint."""
        anchors = [
            anchor for anchor in self.anchors if anchor.pattern.generation < pattern.generation
        ]
        same_run = [anchor for anchor in anchors if anchor.revision == revision]
        if not same_run:
            anchors = [
                anchor if anchor.until is not None else replace(anchor, until=pattern.generation)
                for anchor in anchors
            ]
        stale = {id(anchor) for anchor in same_run[1:-RECENT_CHECKPOINTS]}
        anchors = [
            *(anchor for anchor in anchors if id(anchor) not in stale),
            Anchor(pattern, revision),
        ]
        while len(anchors) > 2 and (
            len(anchors) > MOST_ANCHORS or size_of(a.pattern for a in anchors) > BUDGET // 2
        ):
            del anchors[1]
        return type(self)(tuple(anchors))


@dataclass(frozen=True)
class Moment:
    """All that undo brings back."""

    pattern: Pattern
    revision: int
    timeline: Timeline


class UndoStack:
    """Moments to go back to, and forward again. The oldest are forgotten to keep within the budget."""

    def __init__(self) -> None:
        self.past: list[Moment] = []
        self.future: list[Moment] = []

    def record(self, moment: Moment) -> None:
        """Remember what there was before a change."""
        self.past.append(moment)
        self.future.clear()
        self._forget()

    def move(self, present: Moment, forward: bool) -> None:
        """Swap the present for the nearest moment in one direction, which must be there."""
        source, target = (self.future, self.past) if forward else (self.past, self.future)
        source.pop()
        target.append(present)
        self._forget()

    def _forget(self) -> None:
        del self.past[:-MOST_STEPS]
        while len(self.past) + len(self.future) > 1 and self._size() > BUDGET:
            del (self.past if len(self.past) > 1 or not self.future else self.future)[0]

    def _size(self) -> int:
        moments = self.past + self.future
        anchors = {id(moment.timeline): moment.timeline for moment in moments}.values()
        return size_of(
            [moment.pattern for moment in moments]
            + [a.pattern for timeline in anchors for a in timeline.anchors]
        )
