"""Putting a forecast of the population to the test, far ahead, with HashLife."""

from copy import copy
from dataclasses import dataclass, replace

from lifeloom import engines, limits
from lifeloom.analysis.periodicity import Forecast
from lifeloom.analysis.simulator import Simulator
from lifeloom.engines import Stepper
from lifeloom.model.pattern_data import PatternData

SHORTEST_LEAP = 128
"""Generations. Closer than this to where a forecast breaks, stepping takes over."""

_LONG_LEAP, _LITTLE_WORK = 2**20, 2**22
_SLOWEST_CLOSING = 256  # generations a cell, if that is more than the period
_SPARE_WORK, _WORK_FACTOR = 2**20, 4  # a leap that takes far more than any before has met chaos


@dataclass(frozen=True)
class Landing:
    """How far a forecast held."""

    moment: PatternData
    """The last generation at which it was seen to."""
    confirmed: bool
    """Whether that is far beyond anything in the pattern meeting."""
    engine: Stepper
    """The engine at that generation. It remembers its work, so a further step costs little."""


class Leaps:
    """Tests of forecasts, which share an allowance of work."""

    def __init__(self, simulator: Simulator, work: float) -> None:
        self._simulator, self.work_left = simulator, work
        # Threads repeat some work by chance, and an outcome must not depend on that.
        self._resources = replace(simulator.resources, threads=1)

    def follow(self, moment: PatternData, forecast: Forecast) -> Landing:
        """Leap ever further while the forecast holds; if it fails, close in on where it does."""
        engine, horizon = engines.leaping(moment, self._resources), _horizon(moment, forecast)
        leap, rising, hardest = SHORTEST_LEAP, True, self.work_left // _WORK_FACTOR
        while leap >= SHORTEST_LEAP and engine.generation < horizon and self.work_left:
            probe, before = copy(engine), self.work_left  # the copy shares all that is remembered
            arrived = self._leap(probe, leap, _SPARE_WORK + _WORK_FACTOR * hardest)
            if arrived and probe.population == forecast.at(probe.generation):
                first = engine.generation == moment.generation
                engine, hardest = probe, max(0 if first else hardest, before - self.work_left)
            else:
                rising = False
            leap = 2 * leap + 1 if rising else leap // 2  # odd, so as to land in all phases
        landed = replace(moment, content=engine.cells(), generation=engine.generation)
        return Landing(landed, engine.generation >= horizon, engine)

    def is_easy(self, moment: PatternData) -> bool:
        """Whether a long leap takes little work, as it does only when the same things keep happening."""
        return self._leap(engines.leaping(moment, self._resources), _LONG_LEAP, _LITTLE_WORK)

    def _leap(self, engine: Stepper, generations: int, work: float) -> bool:
        target, least = engine.generation + generations, max(self.work_left - work, 0)
        while engine.generation < target and self.work_left > least:
            before = self._simulator.work
            with self._simulator.charged(engine):
                engine.advance(target - engine.generation)
            self.work_left = max(self.work_left - (self._simulator.work - before), 0)
        return engine.generation == target


def _horizon(moment: PatternData, forecast: Forecast) -> int:
    """A generation by which all that is on a collision course has collided.

    Things of period p that close in do so by at least a cell in p generations, and their paths cross at
    an angle of at least about 1/p. Ages add their own delay.
    """
    box = moment.content.extent or moment.frame
    slowness = max(_SLOWEST_CLOSING, forecast.longest_period)
    span = max(box.width, box.height) + (moment.max_age or 0)
    return min(moment.generation + span * slowness**2, limits.GENERATION)
