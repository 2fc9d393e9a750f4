"""The policy for moving between HashLife and StreamLife: a pure function of the work that each has reported.

StreamLife takes longer than HashLife over each square, but needs none of the squares that hold only ships
going opposite ways. So now and then a sample of HashLife's newest nodes tells what share of its work would be
saved. A move starts the present step again, and must pay for that too. The cells go back to HashLife, between
two steps, once StreamLife seldom finds anything to step apart.

StreamLife also needs more memory than HashLife for each square, and keeps no results when it collects
garbage. A long step that HashLife could make within the memory limit can therefore take StreamLife many
times as long. The cells then go back in the middle of the step.

The unit of work is that of `policy`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

COST_FACTOR = 2.0
"""StreamLife takes this many times as much work as HashLife over the squares that both need."""
MIN_REVIEW_WORK = 2_000_000
"""At least this much work is done between two reviews. That is far more than the work of a sample."""
REVIEW_SHARE = 0.4
"""The work between two reviews is at least this fraction of all the work before."""
MIN_GENERATIONS = 64
"""In shorter steps than this, StreamLife has little chance to sort ships into its layers."""
MAX_WORK_PER_WIDTH_APART = 20
"""StreamLife is left if it does more work than this for each unit of width that it steps apart."""
MIN_COLLECTIONS = 32
"""At first, StreamLife may collect garbage this many times in one step, however slowly the step goes."""
MAX_REMAINING_FACTOR = 20
"""StreamLife is left if the rest of a step is this many times its progress over the later half of its
collections."""
BACKOFF = 4
"""After StreamLife is left, it is not tried until all the work has grown by this factor. It may then
collect garbage this many times as often."""


@dataclass(frozen=True)
class StreamModel:
    """The work on which the choice between HashLife and StreamLife depends."""

    spent: float = 0
    """All the work so far, on both engines."""
    reviewed_at: float = 0
    """The value that `spent` had at the last review."""
    wait_until: float = 0
    """There is no review until `spent` reaches this value."""
    nodes: int = 0
    """The number of nodes that HashLife had at the last review."""
    width_apart: int = 0
    """The width that StreamLife had stepped apart at the last review."""
    free_collections: int = MIN_COLLECTIONS
    """The garbage collections in one step after which StreamLife's pace is judged."""

    @property
    def is_review_due(self) -> bool:
        """Whether enough work has been done to pay for a review of the choice."""
        interval = max(MIN_REVIEW_WORK, REVIEW_SHARE * self.reviewed_at)
        return self.spent >= max(self.reviewed_at + interval, self.wait_until)

    def after_work(self, work: float) -> Self:
        """Return the model after a slice of either engine."""
        return replace(self, spent=self.spent + work)

    def after_review(self, nodes: int = 0, width_apart: int = 0) -> Self:
        """Return the model after a review, with the present count of whichever engine goes on."""
        return replace(self, reviewed_at=self.spent, nodes=nodes, width_apart=width_apart)

    def after_leaving_streamlife(self) -> Self:
        """Return the model after a return to HashLife. Each move drops all results, so the next must wait."""
        wait_until, collections = BACKOFF * self.spent, BACKOFF * self.free_collections
        return replace(self.after_review(), wait_until=wait_until, free_collections=collections)

    def is_streamlife_idle(self, width_apart: int) -> bool:
        """Return whether StreamLife has stepped too little apart, since the last review, to pay."""
        work, width = self.spent - self.reviewed_at, width_apart - self.width_apart
        return work > MAX_WORK_PER_WIDTH_APART * width

    def is_streamlife_thrashing(self, progress: Sequence[float]) -> bool:
        """Return whether a step is hardly advancing, given its `progress` at each garbage collection."""
        if len(progress) < self.free_collections:
            return False
        gained = progress[-1] - progress[len(progress) // 2]
        return 1 - progress[-1] > MAX_REMAINING_FACTOR * gained


def streamlife_pays(share_saved: float, done: float, speedup: float) -> bool:
    """Return whether StreamLife would make a whole step sooner than HashLife would finish it.

    `done` is the fraction of the step that HashLife has done, and `speedup` is its gain from threads. Only
    the root of that gain counts, since threads wait for memory, and the share saved grows as a run goes on.
    """
    return bool(COST_FACTOR * (1 - share_saved) * speedup**0.5 < 1 - done)
