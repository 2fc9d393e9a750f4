"""One run of a pattern within a budget: stepping it, skipping ahead, and recording its trace."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lifeloom.analysis.cycles import Motion
from lifeloom.analysis.detection.findings import GivenUp, Skip, out_of_cells, out_of_generations
from lifeloom.analysis.periodicity import TRACE_LENGTH, Forecast, Trace
from lifeloom.analysis.simulator import Simulator
from lifeloom.model.pattern_data import PatternData

BUDGET = 100_000
"""The generations that are stepped one by one, unless the user gives a limit. Skipped ones are free."""

SHORTEST_STRIDE = 32
"""The fewest generations that are stepped between two inspections of the trace."""

# Where a side is endless, the default budget is also one of work, counted in steps of a tile.
_WORK = 25 * 10**6  # This takes about a second.
_WORK_PER_CELL = 100  # A large start is allowed more.

_STRIDES_IN_A_RUN = 6  # A stride is this fraction of the run so far, so inspections cost little.
_COST_OF_A_SKIP = 1024  # Each skip is charged as this many generations of the default budget.
_ONSET_WINDOW = 1024  # Growth has begun once its forecast is right for this many generations.


class Run:
    """A pattern that is being stepped, with the trace of its recent generations."""

    def __init__(
        self, start: PatternData, simulator: Simulator, max_generations: int | None, most_cells: int
    ) -> None:
        self.start, self.max_generations, self.most_cells = start, max_generations, most_cells
        self.budget = max_generations or BUDGET
        self.spent = 0
        """The generations of the budget that are used up."""
        self.default_work = _WORK + _WORK_PER_CELL * start.cells.population
        self.most_work = math.inf if max_generations or start.surface.box else self.default_work
        """The simulator's work at which the run is given up."""
        self.orderly_generations = 0
        """The generations in which the trace followed some forecast, skipped ones included."""
        self.trace = Trace(start.generation, start.cells.population)
        self._simulator = simulator
        self._restarts: list[PatternData] = []  # The start, and the ends of skips.
        self._restart_from(start)
        self.traces_hashes = self.engine.traces_hashes
        """Whether the trace holds hashes of the cells. Otherwise it holds populations."""

    @property
    def stepped(self) -> int:
        """The generations that were stepped since the start, or since the last skip."""
        return self.trace.now - self._restarts[-1].generation

    @property
    def has_skipped(self) -> bool:
        """Whether any generations were skipped."""
        return len(self._restarts) > 1

    def present(self) -> PatternData:
        """Return the generation that the run has reached."""
        return replace(self.start, cells=self.engine.cells(), generation=self.engine.generation)

    def step_a_stride(self) -> GivenUp | None:
        """Step until the trace is next to be inspected. Return the limit, if one was reached."""
        trace = self.trace
        stride = min(max(self.stepped // _STRIDES_IN_A_RUN, SHORTEST_STRIDE), TRACE_LENGTH // 4)
        end = trace.now + min(stride, self.budget - self.spent)
        advance = self.engine.trace if self.traces_hashes else self.engine.populations
        while trace.now < end:
            with self._simulator.charged(self.engine):
                numbers = advance(end - trace.now)
                trace.extend(numbers)
                self.spent += len(numbers)
            if not self.start.surface.box and numbers[-1] > self.most_cells:
                return out_of_cells(self.most_cells)
        return out_of_generations(self.budget) if self.spent >= self.budget else None

    def make_skip(self, skip: Skip) -> GivenUp | None:
        """Continue from the end of a skip, unless that passes a limit, which is then returned."""
        later = skip.later
        distance = later.generation - self.trace.now
        if self.max_generations and self.spent + distance > self.max_generations:
            return out_of_generations(self.budget)
        if not later.surface.box and later.cells.population > self.most_cells:
            return out_of_cells(self.most_cells)
        if self.traces_hashes:
            # The hashes of skipped generations cannot be forecast, so populations take over.
            self.trace = Trace(later.generation, later.cells.population)
            self.traces_hashes = False
        else:
            self.trace.skip(later.generation, skip.forecast, skip.proved)
        self.orderly_generations += distance
        self.spent += distance if self.max_generations else _COST_OF_A_SKIP
        self._restart_from(replace(later, cells=later.cells.to_blocks()))
        return None

    def continue_from(self, later: PatternData) -> None:
        """Continue from a later generation, with a new trace, since nothing is known of those between."""
        self.trace = Trace(later.generation, later.cells.population)
        self._restart_from(later)

    def is_exploding(self) -> bool:
        """Return whether the population has tripled since the run was half as long.

        A population that rises steadily only doubles in that time, and one that fills an area quadruples.
        """
        numbers = self.trace.latest(self.stepped + 1)
        return bool(numbers[-1] >= 3 * numbers[: len(numbers) // 2 + 1].max())

    def _restart_from(self, pattern: PatternData) -> None:
        self.engine = self._simulator.start(pattern)
        if not pattern.surface.box:
            # On the plane HashLife soon reaches any generation, so few restarts need be kept.
            del self._restarts[1:-1]
        self._restarts.append(pattern)

    def onset_of_repeat(self, motion: Motion) -> int:
        """Return the first generation from which the pattern follows a motion."""
        if self.traces_hashes:
            period = motion.period
        else:  # The population repeats even while a spaceship is on its way round a torus.
            period = math.lcm(*(cycle.period for cycle in motion.cycles))
        last_change = self.trace.last_change(period)
        earliest = self.start.generation if last_change is None else last_change + 1
        return self._first_generation(
            lambda pattern: motion.holds_at(pattern, self._simulator), earliest
        )

    def onset_of_growth(self, forecast: Forecast) -> int:
        """Return the first generation from which the population follows a forecast."""

        def follows_forecast(pattern: PatternData) -> bool:
            count = min(forecast.period, _ONSET_WINDOW)
            seen = [pattern.cells.population, *self._simulator.populations(pattern, count)]
            return np.array_equal(seen, forecast.values(pattern.generation, count + 1))

        last_miss = self.trace.last_miss(forecast)
        if last_miss is not None:
            return last_miss + 1
        return self._first_generation(follows_forecast, self.start.generation)

    def _first_generation(self, holds: Callable[[PatternData], bool], earliest: int) -> int:
        """Return the first generation, from `earliest` on, at which a lasting condition holds."""
        if self.start.surface.box:
            # A finite world has to step every generation, so begin as late as possible.
            too_early = (each for each in self._restarts[:0:-1] if not holds(each))
            earliest = max(earliest, next(too_early, self.start).generation)
        restart = [each for each in self._restarts if each.generation <= earliest][-1]
        low = self._simulator.after(restart, earliest - restart.generation)
        return self._simulator.first_generation(holds, low, self.trace.now)
