"""Watching a run whose population rises or falls steadily, to see whether it does so for ever.

The forecast of the population must be right far ahead, where `growth_check` samples it with HashLife, and
also in every generation for a while.
"""

from dataclasses import replace

from lifeloom import engines
from lifeloom.analysis.detection.findings import GivenUp, Skip, SteadyGrowth, out_of_work
from lifeloom.analysis.detection.growth_check import SHORTEST_LEAP, GrowthCheck, LeapResult
from lifeloom.analysis.detection.run import Run
from lifeloom.analysis.periodicity import Forecast
from lifeloom.analysis.simulator import Simulator
from lifeloom.engines import Stepper
from lifeloom.text import format_number

_LEAPS_SHARE = 0.8  # HashLife may use this share of the default work.
_LEAP_WORK_PER_GENERATION = 1000  # With max_generations, HashLife may use this much if it is more.

# HashLife only samples generations, so growth is also watched one generation at a time.
_LONGEST_WATCH = 20_000  # This is in generations.
_MOST_CELLS_WATCHED = 10**8  # This is in generations times cells.
_WATCH_SHARE = 1 / 4  # The watch may use this share of the work.
_WATCH_WITHOUT_LEAPS = 4096  # Growth that HashLife cannot confirm is given up after this long.


class GrowthWatch:
    """Tests the forecasts of steady growth that one run's trace suggests."""

    def __init__(self, run: Run, simulator: Simulator) -> None:
        self._run, self._simulator = run, simulator
        self._can_leap = engines.can_leap(run.start.setting)
        work_for_budget = _LEAP_WORK_PER_GENERATION * (run.max_generations or 0)
        self._check = GrowthCheck(simulator, max(run.default_work * _LEAPS_SHARE, work_for_budget))
        self._confirmed: tuple[Forecast, Stepper] | None = None
        self._next_growth_test = run.start.generation
        self._wait_after_failure = 2 * SHORTEST_LEAP

    @property
    def has_confirmed(self) -> bool:
        """Whether HashLife has found some forecast to be right far ahead."""
        return self._confirmed is not None

    def forbid_leaps(self) -> None:
        """Spend no work on HashLife, so that no growth is ever confirmed."""
        self._check.work_left = 0

    def is_repetitive(self) -> bool:
        """Return whether HashLife takes the run far ahead with little work, as it does with a circuit."""
        return self._can_leap and self._check.is_repetitive(self._run.present())

    def last_chance(self) -> SteadyGrowth | None:
        """Return growth that HashLife has confirmed, if the budget has only cut the watch short."""
        if not self._confirmed:
            return None
        forecast, far = self._confirmed
        enough = (forecast.degree + 2) * forecast.longest_period
        if self._run.trace.generations_predicted(forecast) < enough:
            return None
        return SteadyGrowth(self._run.present(), forecast, far)

    def test(self, forecast: Forecast) -> SteadyGrowth | Skip | GivenUp | None:
        """Confirm that the population keeps to a forecast, or find where it stops doing so."""
        run, predicted = self._run, self._run.trace.generations_predicted
        if run.spent < run.budget and run.trace.now < self._next_growth_test:
            return None
        if not self._can_leap:
            return self._give_up_without_leaps(forecast)
        if not (self._confirmed and predicted(self._confirmed[0]) >= predicted(forecast)):
            if not self._check.work_left:
                return None
            result = self._follow_far_ahead(forecast)
            if not result.confirmed:
                return self._skip_to_failure(result, forecast)
            self._confirmed = forecast, result.engine
        still_to_watch = self._generations_to_watch(forecast) - predicted(forecast)
        self._next_growth_test = run.trace.now + still_to_watch
        if still_to_watch > 0:
            return None
        return SteadyGrowth(run.present(), forecast, far=self._confirmed[1])

    def _follow_far_ahead(self, forecast: Forecast) -> LeapResult:
        """Test a forecast by leaps. Those have an allowance of their own, and are free if it is right."""
        run = self._run
        most_work, before = run.most_work, self._simulator.work
        run.most_work += self._check.work_left
        result = self._check.follow(run.present(), forecast)
        run.most_work = most_work + (self._simulator.work - before if result.confirmed else 0)
        return result

    def _give_up_without_leaps(self, forecast: Forecast) -> GivenUp | None:
        """Stop early on the plane, where each generation costs more and none can confirm growth."""
        run = self._run
        enough = max(self._generations_to_watch(forecast), _WATCH_WITHOUT_LEAPS)
        if (
            run.max_generations
            or run.start.size
            or run.trace.generations_predicted(forecast) < enough
        ):
            return None
        advice = "under this rule, growth cannot be confirmed"
        return GivenUp(f"{format_number(run.spent)} generations", advice)

    def _skip_to_failure(self, result: LeapResult, forecast: Forecast) -> Skip | GivenUp | None:
        """Return a skip to the last generation at which a failed forecast was right, if that is far."""
        run, last_right = self._run, result.engine.generation
        if not (self._check.work_left or run.max_generations):
            return out_of_work()
        # A forecast that keeps failing may be part of a longer period, which takes stepping to see.
        self._next_growth_test = last_right + self._wait_after_failure
        self._wait_after_failure = min(4 * self._wait_after_failure, _LONGEST_WATCH)
        if last_right - run.trace.now <= run.stepped:
            return None
        later = replace(run.start, cells=result.engine.cells(), generation=last_right)
        return Skip(later, forecast, proved=False)

    def _generations_to_watch(self, forecast: Forecast) -> int:
        """Return for how many generations in a row the population must follow a forecast.

        That is several periods and, if the budget allows, long enough for a glider to cross the
        pattern and come back.
        """
        run, box = self._run, self._run.start.frame
        work_per_generation = run.engine.work / max(run.stepped, 1)
        crossing = min(
            8 * max(box.width, box.height),
            _LONGEST_WATCH,
            _MOST_CELLS_WATCHED // (run.engine.population + 1),
            _WATCH_SHARE * run.most_work / (work_per_generation + 1),
        )
        several_periods = (forecast.degree + 3) * forecast.longest_period
        return min(max(several_periods, int(crossing)), run.budget * 3 // 4)
