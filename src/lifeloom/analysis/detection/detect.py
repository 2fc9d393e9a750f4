"""Detecting a pattern's final behaviour: a repeat, steady growth, or replication.

The pattern is stepped, and the engine gives one number for each generation: its population, or in a
finite world a hash. After each stride, that trace decides which test is made.

- If the trace repeats, `repeat_watch` compares the cells.
- If it rises or falls steadily, `growth_watch` tests that far ahead with HashLife.
- If it shows no period, `repeat_watch` now and then looks for parts that each have their own. The pattern
  is also searched for a replicator (`replication`), and for a period that is too long for the trace to
  hold (`long_cycles`).

A test may show that nothing new happens for a long time. The run then skips to the end of that.
"""

import math
from copy import copy
from dataclasses import replace

from lifeloom import engines
from lifeloom.analysis.cycles import Cycle, Motion
from lifeloom.analysis.detection import chaos
from lifeloom.analysis.detection.findings import (
    Finding,
    GivenUp,
    Result,
    Skip,
    SteadyGrowth,
    out_of_cells,
    out_of_work,
)
from lifeloom.analysis.detection.growth_watch import GrowthWatch
from lifeloom.analysis.detection.long_cycles import LongCycleSearch
from lifeloom.analysis.detection.repeat_watch import RepeatWatch
from lifeloom.analysis.detection.replication import ReplicationWatch
from lifeloom.analysis.detection.run import BUDGET, SHORTEST_STRIDE, Run
from lifeloom.analysis.periodicity import TRACE_LENGTH, Forecast
from lifeloom.analysis.simulator import Simulator
from lifeloom.engines import Progress, Resources
from lifeloom.model.pattern_data import PatternData

MOST_CELLS = 1_000_000
"""An unbounded pattern is given up once it has this many cells, and twice what it began with."""

_LONGEST_WAIT = 1024  # A trace that has repeated for this long is examined, however long the run.
_LONGEST_DOUBLED = 2**14  # A shorter run is doubled before it is called chaotic.
_LONGEST_SEARCH_AFTER_SKIPS = 2**24  # This is in generations.


class _OutOfWork(Exception):
    """Raised to end detection, wherever it has got to, when its work is used up."""


class Detector:
    """Finds out whether one pattern comes to repeat or to grow steadily, within a budget."""

    def __init__(
        self,
        pattern: PatternData,
        resources: Resources,
        max_generations: int | None,
        progress: Progress | None,
        most_cells: int = MOST_CELLS,
        explosive_cells: float = math.inf,
    ) -> None:
        """Prepare a run that gives up an unbounded pattern at `most_cells`.

        A pattern with over `explosive_cells` is given up as soon as it is seen to grow ever faster.
        """
        pattern = replace(pattern, cells=pattern.cells.to_blocks())
        most_cells = max(most_cells, 2 * pattern.cells.population)
        self._progress, self._explosive_cells = progress, explosive_cells
        self.simulator = Simulator(resources, self._poll)
        self._run = Run(pattern, self.simulator, max_generations, most_cells)
        self._repeats = RepeatWatch(self._run, self.simulator)
        self._growth = GrowthWatch(self._run, self.simulator)
        self._replication = None if pattern.size else ReplicationWatch(self._run, self.simulator)
        self._long_search: LongCycleSearch | None = None

    def run(self) -> Result:
        """Return how the pattern repeats or grows, or else the limit that was reached first."""
        try:
            found = self._detect()
        except _OutOfWork:
            self._run.most_work = math.inf
            is_periodic = self._lasting_forecast(is_last=True) is not None
            found = replace(out_of_work(), orderly=self._is_orderly(is_periodic, is_long=True))
        self._run.most_work = math.inf  # Checking and describing the result is not limited.
        if not isinstance(found, GivenUp):
            return found
        if growth := self._growth.last_chance():
            return growth
        if self._long_search and not found.has_exploded:
            # Skips can use up any budget in no time, and the search must not take far longer than that.
            reach = _LONGEST_SEARCH_AFTER_SKIPS if self._run.has_skipped else self._run.budget
            return self._motion_of(self._long_search.finish(reach)) or found
        return found

    def find_repeat(self) -> Motion | None:
        """Return how the pattern comes to repeat, if it does. No time is spent on growth."""
        self._growth.forbid_leaps()
        self._replication = None
        found = self.run()
        return found if isinstance(found, Motion) else None

    def present(self) -> PatternData:
        """Return the generation that detection has reached."""
        return self._run.present()

    def onset(self, found: Motion | SteadyGrowth) -> int:
        """Return the first generation of the behaviour that `run` found."""
        if isinstance(found, Motion):
            return self._run.onset_of_repeat(found)
        return self._run.onset_of_growth(found.forecast)

    def shows_chaos(self, given_up: GivenUp) -> bool:
        """Return whether there is evidence that a pattern which was given up is chaotic."""
        if given_up.orderly or (self._replication and self._replication.sees_copies):
            return False
        if not chaos.is_chaotic(self.present(), self._run.budget, self.simulator):
            return False
        return not self._shows_a_period_if_doubled()

    def _shows_a_period_if_doubled(self) -> bool:
        """Return whether a short run on the plane shows a period when it is made twice as long.

        A puffer with a period of thousands looks like chaos until it has repeated a few times.
        """
        run = self._run
        if run.start.size or not chaos.WATCHED < run.spent < _LONGEST_DOUBLED:
            return False
        if run.spent != run.max_generations:
            return False
        trace = copy(run.trace)
        trace.extend(self.simulator.populations(self.present(), run.spent, run.most_cells))
        forecast, lasted = trace.forecast(most_degree=2) or (None, 0)
        return forecast is not None and lasted > run.spent

    def _poll(self) -> None:
        if self.simulator.work > self._run.most_work:
            raise _OutOfWork
        if self._progress:
            run = self._run
            searched = self._long_search.progress if self._long_search else 0
            self._progress(
                max(run.spent / run.budget, self.simulator.work / run.most_work, searched)
            )

    def _detect(self) -> Result:
        run = self._run
        while True:
            before = run.trace.now
            limit = run.step_a_stride() or self._explosion()
            forecast = self._lasting_forecast(is_last=limit is not None)
            found: Result | None = None
            if forecast:
                run.orderly_generations += run.trace.now - before
                found = self._act_on(
                    forecast if forecast.degree else self._repeats.examine(forecast)
                )
            elif self._replication:
                found = self._replication.look(is_last=limit is not None)
            if limit and limit.has_exploded and self._explosive_cells < math.inf:
                # The caller only lists explosions, so nothing more need be learnt.
                return found or limit
            if not found and self._repeats.is_due_a_split(is_last=limit is not None):
                found = self._act_on(self._repeats.split())
            if not found and self._is_due_a_long_search():
                found = self._motion_of(self._search_for_a_long_period().take_a_turn(run.trace.now))
            if found:
                return found
            if limit:
                if motion := self._repeats.last_chance() or self._long_lap():
                    return motion
                is_long = run.spent >= BUDGET or run.engine.population > run.most_cells
                return replace(limit, orderly=self._is_orderly(forecast is not None, is_long))

    def _act_on(self, found: Finding | None) -> Result | None:
        """Test a forecast of growth, or make a skip. Return the result, if there is one."""
        if isinstance(found, Forecast):
            found = self._growth.test(found)
        if not isinstance(found, Skip):
            return found
        self._repeats = RepeatWatch(self._run, self.simulator)
        return self._run.make_skip(found)

    def _explosion(self) -> GivenUp | None:
        """Return the end of a run whose population is rising so fast that it will pass its limit."""
        run = self._run
        if run.engine.population > self._explosive_cells and run.is_exploding():
            return out_of_cells(int(self._explosive_cells))
        return None

    def _lasting_forecast(self, is_last: bool) -> Forecast | None:
        """Return the forecast that the trace follows, if it has held long enough to be tested."""
        run = self._run
        forecast, lasted = run.trace.forecast(0 if run.start.surface.box else 2) or (None, 0)
        if forecast and forecast.degree:
            enough = max(min(run.stepped, TRACE_LENGTH) // 4, 2 * SHORTEST_STRIDE)
        else:
            enough = 0 if is_last else min(run.stepped // 16, _LONGEST_WAIT)
        return forecast if lasted >= enough else None

    def _is_due_a_long_search(self) -> bool:
        """Return whether it is time to look for a period that only the budget has room for."""
        run = self._run
        if (run.max_generations or 0) <= TRACE_LENGTH // 2 or self._growth.has_confirmed:
            return False
        is_costly = self.simulator.work > run.default_work and engines.can_leap(run.start.setting)
        return is_costly or run.spent > TRACE_LENGTH // 2

    def _long_lap(self) -> Motion | None:
        """Search a finite world whose population repeats for a lap that takes any part of the budget.

        Populations do not show a spaceship's lap past twisted edges, or past harmless obstacles.
        """
        run = self._run
        if run.start.surface.box and not run.traces_hashes and self._lasting_forecast(is_last=True):
            return self._motion_of(self._search_for_a_long_period().finish(run.budget))
        return None

    def _search_for_a_long_period(self) -> LongCycleSearch:
        """Return the search for a long period, which begins at the present when it is first asked for."""
        if not self._long_search:
            run = self._run
            self._long_search = LongCycleSearch(
                self.present(), run.budget, run.most_cells, self.simulator
            )
        return self._long_search

    def _motion_of(self, cycle: Cycle | None) -> Motion | None:
        """Return the motion of a cycle of the whole pattern, and bring the run up to that cycle's start."""
        if not cycle:
            return None
        if cycle.start.generation > self._run.trace.now:
            self._run.continue_from(cycle.start)
        return Motion(cycle.start, (cycle,))

    def _is_orderly(self, is_periodic: bool, is_long: bool) -> bool:
        """Return whether a run that was given up mostly followed forecasts, or looks like a machine."""
        run = self._run
        if 2 * run.orderly_generations > run.trace.now - run.start.generation:
            return is_periodic or run.has_skipped
        if run.start.size or not is_long:
            return False
        if run.trace.is_steady(run.stepped // 2):
            return True
        return self._growth.is_repetitive()
