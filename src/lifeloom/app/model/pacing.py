"""How fast a world plays, and when playing stops because the world has settled."""

from dataclasses import dataclass

from lifeloom.analysis.detection.run import BUDGET
from lifeloom.analysis.outcome.result import REPEATING, Outcome
from lifeloom.app.model.workspace import Workspace
from lifeloom.text import counted

_SHOWN_AS_POWER_FROM = 14
"""A speed of 2 to this power or more is shown as a power of two."""


@dataclass(frozen=True)
class Speed:
    """A playing speed: `rate` steps a second, each of `generations` generations."""

    generations: int
    rate: int

    def __str__(self) -> str:
        if self.generations == 1:
            return f"{counted(self.rate, 'generation')} a second"
        power = self.generations.bit_length() - 1
        count = f"{self.generations:,}" if power < _SHOWN_AS_POWER_FROM else f"2^{power}"
        return f"{count} generations a frame"


_INITIAL_HORIZON = 64
"""The first search for the settling point covers at least twice this number of generations."""
FRAME_RATE = 60
SPEEDS = (
    *(Speed(1, rate) for rate in (1, 2, 5, 10, 20, 30, FRAME_RATE)),
    *(Speed(2**power, FRAME_RATE) for power in (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 40)),
)
"""The speeds that the user can choose, slowest first."""


@dataclass(frozen=True)
class Pace:
    """The playback settings of a tab: whether the world plays, how fast, and whether it stops itself."""

    playing: bool = False
    speed: Speed = Speed(1, 20)
    stop_when_settled: bool = False
    suspended_by: frozenset[str] = frozenset()
    """The reasons why playing is suspended for now, such as a stroke, a dialog or a hidden tab."""

    @property
    def running(self) -> bool:
        """Whether the world is being stepped: it is playing, and nothing has suspended it."""
        return self.playing and not self.suspended_by


class SettlingForecast:
    """Predicts the generation at which a playing world settles, so that playing can stop just there.

    The forecast runs a search ahead of the world. Each search that finds nothing is followed by a
    search twice as long, up to the budget of `World.outcome`.
    """

    def __init__(self) -> None:
        self._revision = self._searched_from = -1
        self._stop_at = -1
        """The generation at which the world settles, or else at which the next search is due."""
        self._horizon = 0
        """The number of generations that the last search covered."""
        self._announced = False
        self._outcome: Outcome | None = None

    def allowed_generations(self, workspace: Workspace, generations: int) -> int:
        """Return how many of the next `generations` can be played without passing the settling point."""
        world = workspace.world
        now = world.generation
        if workspace.revision != self._revision or now < self._searched_from:
            self._revision = workspace.revision
            self._searched_from = self._stop_at = now
            self._horizon = _INITIAL_HORIZON
            self._outcome = None
            self._announced = False
        if self._outcome is None and now >= self._stop_at:
            horizon = min(max(2 * self._horizon, 2 * generations), BUDGET)
            found = world.outcome(horizon, workspace.poll)
            self._horizon, self._stop_at = horizon, now + horizon // 2
            if found.settled_at is not None and found.kind in REPEATING:
                self._outcome, self._stop_at = found, found.settled_at
        if self._announced and now >= self._stop_at:  # The user has chosen to play on.
            return generations
        return max(min(generations, self._stop_at - now), 0)

    def outcome_if_just_settled(self, workspace: Workspace) -> Outcome | None:
        """Return the world's outcome the first time that the world is seen to have settled, or else None."""
        if self._outcome is None or workspace.world.generation < self._stop_at:
            self._announced = False
        elif not self._announced:
            self._announced = True
            return self._outcome
        return None
