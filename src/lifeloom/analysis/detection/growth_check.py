"""Testing a forecast of the population far ahead, by leaps of HashLife."""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass, replace

from lifeloom import engines, limits
from lifeloom.analysis.periodicity import Forecast
from lifeloom.analysis.simulator import Simulator
from lifeloom.cells import Cells
from lifeloom.engines import Stepper
from lifeloom.model.pattern_data import PatternData

SHORTEST_LEAP = 128
"""Within this many generations of where a forecast fails, ordinary stepping takes over."""

_LONG_LEAP = 2**20  # A pattern is repetitive if it can leap this many generations...
_LITTLE_WORK = 2**22  # ...with no more work than this many steps of a tile.
_SLOWEST_APPROACH = 256  # Objects are taken to need at most this many generations to close a cell.
_WORK_FACTOR = 4  # A leap that takes this many times the work of any earlier one has met chaos...
_SPARE_WORK = 2**20  # ...if it also takes this much more.


@dataclass(frozen=True)
class LeapResult:
    """How far ahead a forecast of the population was found to be right."""

    engine: Stepper
    """An engine at the last generation at which the forecast was right. It remembers its work."""
    confirmed: bool
    """Whether everything in the pattern that will ever collide has done so by that generation."""


class GrowthCheck:
    """Tests forecasts of one pattern's population, within a total allowance of work."""

    def __init__(self, simulator: Simulator, work: float) -> None:
        self._simulator, self.work_left = simulator, work
        # Threads repeat some work by chance, and an outcome must not depend on chance.
        self._resources = replace(simulator.resources, threads=1)

    def follow(self, pattern: PatternData, forecast: Forecast) -> LeapResult:
        """Leap ever further while a forecast is right. If it fails, close in on where it does."""
        engine = engines.start_leaper(pattern, self._resources)
        horizon = _horizon(pattern, forecast)
        leap, has_failed = SHORTEST_LEAP, False
        most_work = self.work_left // _WORK_FACTOR  # That of the hardest leap so far.
        while leap >= SHORTEST_LEAP and engine.generation < horizon and self.work_left:
            probe, work_before = copy(engine), self.work_left
            arrived = self._leap(probe, leap, _SPARE_WORK + _WORK_FACTOR * most_work)
            if arrived and probe.population == forecast.at(probe.generation):
                work = work_before - self.work_left
                is_first = engine.generation == pattern.generation
                most_work = work if is_first else max(most_work, work)
                engine = probe
            else:
                has_failed = True
            # Odd leaps sample every phase of the period.
            leap = leap // 2 if has_failed else 2 * leap + 1
        return LeapResult(engine, confirmed=engine.generation >= horizon)

    def is_repetitive(self, pattern: PatternData) -> bool:
        """Return whether a long leap takes little work, as it does only if the same things keep happening."""
        return self._leap(engines.start_leaper(pattern, self._resources), _LONG_LEAP, _LITTLE_WORK)

    def cells_after(
        self, pattern: PatternData, times: Iterable[int], work: float
    ) -> Iterator[Cells | None]:
        """Yield a pattern's cells at some rising times from now, or None if a leap takes over `work`."""
        engine = engines.start_leaper(pattern, self._resources)
        for time in times:
            arrived = self._leap(engine, pattern.generation + time - engine.generation, work)
            yield engine.cells() if arrived else None

    def _leap(self, engine: Stepper, generations: int, work: float) -> bool:
        """Advance an engine with at most this much work, and return whether it got all the way."""
        target, floor = engine.generation + generations, max(self.work_left - work, 0)
        while engine.generation < target and self.work_left > floor:
            before = self._simulator.work
            with self._simulator.charged(engine):
                engine.advance(target - engine.generation)
            self.work_left = max(self.work_left - (self._simulator.work - before), 0)
        return engine.generation == target


def time_to_collide(span: int, period: int = 1) -> int:
    """Return the generations within which objects that are `span` cells apart collide, if they ever do.

    Objects of period p that approach each other do so by at least a cell in p generations, and their
    paths cross at an angle of at least about 1/p.
    """
    return span * max(_SLOWEST_APPROACH, period) ** 2


def _horizon(pattern: PatternData, forecast: Forecast) -> int:
    """Return a generation by which everything that is on a collision course has collided."""
    box = pattern.cells.extent or pattern.frame
    span = max(box.width, box.height) + (pattern.max_age or 0)  # A maximum age adds its own delay.
    time = time_to_collide(span, forecast.longest_period)
    return min(pattern.generation + time, limits.GENERATION)
