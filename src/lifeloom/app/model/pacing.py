"""How fast a world plays, and when it stops by itself."""

from dataclasses import dataclass

from lifeloom.analysis.detection.detect import BUDGET
from lifeloom.analysis.outcome.identify import Kind, Outcome
from lifeloom.app.model.wording import counted
from lifeloom.app.model.workspace import Workspace


@dataclass(frozen=True)
class Speed:
    """So many generations, so many times a second."""

    generations: int
    rate: int

    def __str__(self) -> str:
        if self.generations == 1:
            return f"{counted(self.rate, 'generation')} a second"
        power = self.generations.bit_length() - 1
        return (f"{self.generations:,}" if power < 14 else f"2^{power}") + " generations a frame"


FRAME_RATE = 60
SPEEDS = (
    *(Speed(1, rate) for rate in (1, 2, 5, 10, 20, 30, FRAME_RATE)),
    *(Speed(2**power, FRAME_RATE) for power in (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 40)),
)


@dataclass(frozen=True)
class Pace:
    """Whether a world plays, and how."""

    playing: bool = False
    speed: Speed = Speed(1, 20)
    stop_when_settled: bool = False
    holders: frozenset[str] = frozenset()
    """What keeps it still for now: the pencil, a dialog, or another tab in front."""

    @property
    def running(self) -> bool:
        """Whether generations pass."""
        return self.playing and not self.holders


class SettlingForecast:
    """Looks ahead of a playing world for the generation at which it settles, ever further each time."""

    def __init__(self) -> None:
        self._revision = self._first = self._last = -1
        self._horizon, self._announced = 0, False
        self._outcome: Outcome | None = None

    def allowed(self, workspace: Workspace, generations: int) -> int:
        """How many of the next generations may be played without passing the end."""
        world = workspace.world
        now = world.generation
        if workspace.revision != self._revision or now < self._first:
            self._revision, self._first, self._last = workspace.revision, now, now
            self._horizon, self._outcome, self._announced = 64, None, False
        if self._outcome is None and now >= self._last:
            horizon = min(max(2 * self._horizon, 2 * generations), BUDGET)
            found = world.outcome(horizon, workspace.poll)
            self._horizon, self._last = horizon, now + horizon // 2
            if found.settled_at is not None and found.kind != Kind.GROWING:
                self._outcome, self._last = found, found.settled_at
        return (
            generations
            if self._announced and now >= self._last
            else max(min(generations, self._last - now), 0)
        )

    def arrival(self, workspace: Workspace) -> Outcome | None:
        """The outcome, if the world has just reached it."""
        if self._outcome is None or workspace.world.generation < self._last:
            self._announced = False
        elif not self._announced:
            self._announced = True
            return self._outcome
        return None
