"""The search for a pattern's final behaviour.

The engine gives one number for each generation. When those fall into a rhythm that repeats, the cells
are examined, as a whole or by `parts`; when it rises or falls, it is tested by `leaps`. Either may show
that nothing new happens for a long time, and the search then goes on from the end of that. Looks get
further apart as the run goes on, so they cost little beside the stepping.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from lifeloom import engines, limits
from lifeloom.analysis.cycles import Motion, as_a_whole, long_cycle
from lifeloom.analysis.detection.chaos import WATCHED, is_chaotic
from lifeloom.analysis.detection.finite_parts import motion_within_edges
from lifeloom.analysis.detection.growth_check import SHORTEST_LEAP, Landing, Leaps
from lifeloom.analysis.detection.parts import Parts
from lifeloom.analysis.periodicity import REMEMBERED, Forecast, Trace
from lifeloom.analysis.simulator import Simulator
from lifeloom.cells import Box
from lifeloom.engines import Progress, Resources, Stepper
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.surface import PLANE
from lifeloom.rules import Circuit
from lifeloom.text import format_number

BUDGET = 100_000
"""The generations that are stepped one by one, unless told otherwise. Those leapt over are free."""
WORK, WORK_A_CELL = 25 * 10**6, 100
"""Where a side is endless it is also the steps of a tile: a second's worth, and more for a large start."""
MOST_CELLS = 1_000_000
"""An unbounded pattern is given up once it has this many cells, and twice what it began with."""

_FIRST_LOOK = 32
_SHORT_BUDGET = 100  # in which every period is tried
_LONG_CALM = 1024  # a repeating rhythm is examined after this long, however long the run before it
_FIRST_CUT, _CUT_SPACING = 512, 3  # when a run with no rhythm is cut into parts
_COMMON_PERIODS = 24  # a window is a multiple of this
_WINDOW_SHARES = 1 / 64, 1 / 4
"""Of the run. A short window parts ships, and a long one fits more periods."""
_COST_OF_A_SKIP = 1024  # generations of the budget
_LONGEST_WATCH, _PATIENCE = 20_000, 10**8  # generations, and those times cells
_UNLEAPT_WATCH = 4096  # generations of steady growth, where no leap can confirm it
_LEAPS_SHARE, _LEAP_WORK_A_GENERATION = 0.8, 1000  # of the work; or of a cap, if that gives more
_ONSET_WATCH = 1024  # generations, in which a forecast must not miss to count as begun
_MOST_BLOCKS_WATCHED = 2**12
_WATCH_SHARE = 1 / 4  # of the work
_RHYTHM_SHARE = 1 / 8  # of a finite world's run, in which its population is watched for a rhythm

_MORE_GENERATIONS = "a larger max_generations (-g) lifts that limit"
_ANY_CAP = "giving max_generations (-g) lifts that limit"
_START_LATER = (
    "the limit is at least twice the starting population, so step the world and ask again"
)


@dataclass(frozen=True)
class GivenUp:
    """The end of a search that found nothing."""

    budget: str
    """The limit that was reached, such as `100,000 generations`."""
    advice: str
    """How to lift that limit."""
    orderly: bool = True
    """Whether the run has already shown that the pattern is not chaotic."""


@dataclass(frozen=True)
class SteadyGrowth:
    """A pattern whose population has followed a rising forecast, both nearby and far ahead."""

    present: PatternData
    forecast: Forecast
    far: Stepper
    """The pattern at a generation by which all that will ever meet has met."""


Result = Motion | SteadyGrowth | GivenUp


def out_of_generations(budget: int) -> GivenUp:
    """Return the end of a search that has stepped all the generations of its budget."""
    return GivenUp(f"{format_number(budget)} generations", _MORE_GENERATIONS)


class _Spent(Exception):
    """Ends a search, wherever it has got to, when its work is used up."""


class Search:
    """One run of a pattern. `cap` is the most generations that it may take to settle."""

    def __init__(
        self,
        moment: PatternData,
        resources: Resources,
        cap: int | None,
        progress: Progress | None,
        most_cells: int = MOST_CELLS,
    ) -> None:
        self._start = moment = replace(moment, content=moment.content.blocks())
        self._cap, self._most_cells = cap, max(most_cells, 2 * moment.content.population)
        self._trace = Trace(moment.generation, moment.content.population)
        self.simulator, self._progress = Simulator(resources, self._poll), progress
        work = WORK + WORK_A_CELL * moment.content.population
        self._most_work = math.inf if cap or moment.surface.box else work
        self._leaps = Leaps(
            self.simulator, max(work * _LEAPS_SHARE, _LEAP_WORK_A_GENERATION * (cap or 0))
        )
        self._confirmed: tuple[Forecast, Stepper] | None = None
        self._can_leap = engines.can_leap(moment.setting)
        self._spent = self._in_rhythm = 0  # generations of the budget, and of the run
        self._doubted_until, self._doubt = moment.generation, 2 * SHORTEST_LEAP
        self._landings: list[PatternData] = []
        self._land(moment)
        self._traces_hashes = self._engine.traces_hashes

    def run(self) -> Result:
        """How the pattern is proved to repeat, or confirmed to grow; or why neither was found."""
        try:
            found = self._run()
        except _Spent:
            self._most_work = math.inf
            orderly = self._is_orderly(bool(self._convincing(True)), is_long=True)
            found = GivenUp("work", _ANY_CAP, orderly)
        self._most_work = math.inf
        if isinstance(found, GivenUp) and self._confirmed:
            # The budget has only cut short the watch for a passing flicker.
            forecast, far = self._confirmed
            if self._trace.borne_out(forecast) >= (forecast.degree + 2) * forecast.longest_period:
                return SteadyGrowth(self.present(), forecast, far)
        return found

    def _poll(self) -> None:
        if self.simulator.work > self._most_work:
            raise _Spent
        if self._progress:
            self._progress(
                max(self._spent / (self._cap or BUDGET), self.simulator.work / self._most_work)
            )

    def _run(self) -> Result:
        while True:
            before = self._trace.now
            spent = self._run_to_next_look()
            forecast = self._convincing(bool(spent))
            self._in_rhythm += self._trace.now - before if forecast else 0
            found = forecast and (
                self._test(forecast) if forecast.degree else self._examine(forecast)
            )
            if not found and self._is_due_a_cut(bool(spent)):
                found = self._cut()
            if found:
                return found
            if spent:
                is_long = self._spent >= BUDGET or self._engine.population > self._most_cells
                return self._last_chance() or replace(
                    spent, orderly=self._is_orderly(bool(forecast), is_long)
                )

    def shows_chaos(self, given_up: GivenUp) -> bool:
        """Return whether there is evidence that a pattern on which the search gave up is chaotic."""
        present = self.present()
        # Watching a large pattern must not take far longer than the search was allowed to.
        is_large = len(present.content.blocks().keys) > _MOST_BLOCKS_WATCHED
        is_early = (self._cap or BUDGET) < WATCHED
        return not (given_up.orderly or (is_large and is_early)) and is_chaotic(
            present, self.simulator
        )

    def repeats(self) -> Motion | None:
        """The same, but with no time spent on growth."""
        self._leaps.work_left = 0
        found = self.run()
        return found if isinstance(found, Motion) else None

    def onset(self, found: Motion | Forecast) -> int:
        """The first generation of the behaviour that `run` found."""

        def holds(moment: PatternData) -> bool:
            if isinstance(found, Motion):
                return found.holds_at(moment, self.simulator)
            count = min(found.period, _ONSET_WATCH)
            seen = [moment.content.population, *self.simulator.populations(moment, count)]
            return np.array_equal(seen, found.run(moment.generation, count + 1))

        trace = self._trace
        if isinstance(found, Motion):
            shapes_repeat = math.lcm(*(cycle.period for cycle in found.cycles))
            unlike = trace.last_change(found.period if self._traces_hashes else shapes_repeat)
        elif (unlike := trace.last_miss(found)) is not None:
            return unlike + 1
        earliest = self._start.generation if unlike is None else unlike + 1
        if self._start.surface.box:  # it cannot leap, so start as late as possible
            too_early = (each for each in self._landings[:0:-1] if not holds(each))
            earliest = max(earliest, next(too_early, self._start).generation)
        low = [each for each in self._landings if each.generation <= earliest][-1]
        return self.simulator.first_time(
            holds, self.simulator.later(low, earliest - low.generation), trace.now
        )

    # Stepping

    @property
    def _stepped(self) -> int:
        """The generations since the start, or the last skip."""
        return self._trace.now - self._landings[-1].generation

    def present(self) -> PatternData:
        """The generation that it has reached."""
        return replace(
            self._start, content=self._engine.cells(), generation=self._engine.generation
        )

    def _land(self, moment: PatternData) -> None:
        self._engine = self.simulator.start(moment)
        if not moment.surface.box:  # on the plane, any generation is soon reached from the start
            del self._landings[1:-1]
        self._landings.append(moment)
        self._examinations, self._next_cut = 0, _FIRST_CUT

    def _run_to_next_look(self) -> GivenUp | None:
        """Gives the budget that is used up, if one is."""
        budget, trace = self._cap or BUDGET, self._trace
        stride = min(max(self._stepped // 6, _FIRST_LOOK), REMEMBERED // 4)
        look = trace.now + min(stride, budget - self._spent)
        while trace.now < look:
            with self.simulator.charged(self._engine):
                numbers_of = self._engine.trace if self._traces_hashes else self._engine.populations
                trace.extend(numbers := numbers_of(look - trace.now))
                self._spent += len(numbers)
            if not self._start.surface.box and numbers[-1] > self._most_cells:
                return self._out_of_cells()
        return self._out_of_generations() if self._spent >= budget else None

    def _out_of_cells(self) -> GivenUp:
        return GivenUp(f"{self._most_cells:,} cells", _START_LATER)

    def _out_of_generations(self) -> GivenUp:
        return out_of_generations(self._cap or BUDGET)

    def _skip_to(self, moment: PatternData, forecast: Forecast, proved: bool) -> GivenUp | None:
        """Go on from a later generation, if the budget allows."""
        distance = moment.generation - self._trace.now
        if self._cap and self._spent + distance > self._cap:
            return self._out_of_generations()
        if not moment.surface.box and moment.content.population > self._most_cells:
            return self._out_of_cells()
        if self._traces_hashes:  # those of the skipped generations cannot be forecast
            self._trace = Trace(moment.generation, moment.content.population)
            self._traces_hashes = False
        else:
            self._trace.skip(moment.generation, forecast, proved)
        self._spent += distance if self._cap else _COST_OF_A_SKIP
        self._in_rhythm += distance
        self._land(replace(moment, content=moment.content.blocks()))
        return None

    # Looking

    def _convincing(self, last_look: bool) -> Forecast | None:
        """The present rhythm, if it has lasted long enough to be worth a closer look."""
        forecast, lasted = self._trace.forecast(0 if self._start.surface.box else 2) or (None, 0)
        if forecast and forecast.degree:
            enough = max(min(self._stepped, REMEMBERED) // 4, 2 * _FIRST_LOOK)
        else:
            enough = 0 if last_look else min(self._stepped // 16, _LONG_CALM)
        return forecast if lasted >= enough else None

    def _examine(self, forecast: Forecast) -> Result | None:
        """The population can repeat before the cells do, so each examination tries longer multiples."""
        self._examinations += 1
        present, stride, looks = self.present(), forecast.period, self._examinations
        tries = 1 if self._traces_hashes else max(4, min(looks**2, self._stepped // stride))
        if cycle := as_a_whole(present, stride, tries, self.simulator):
            return Motion(present, (cycle,))
        if present.surface.box and not self._traces_hashes:
            return self._follow_ships(present, stride)
        window = math.lcm(stride, 4) * (looks // 2 if looks % 2 == 0 else 1)
        if present.size or window > max(self._stepped, 4):
            return None
        parts = Parts.of(present, window, self.simulator)
        decided = parts.decide() if parts and parts.all_repeat else None
        return self._follow(*decided) if decided else None

    def _is_due_a_cut(self, last_look: bool) -> bool:
        if self._stepped < (_FIRST_CUT if last_look else self._next_cut):
            return False
        self._next_cut = _CUT_SPACING * self._stepped
        if self._start.size:
            return not self._start.rule.fills_empty_space
        return self._trace.is_steady(self._stepped // 2)

    def _cut(self) -> Result | None:
        """Look for parts that each keep their own time, so that the whole shows no rhythm."""
        present = self.present()
        if self._traces_hashes and (found := self._watch_for_ships(present)):
            return found
        if present.size and not isinstance(present.rule, Circuit):
            return None
        for share in _WINDOW_SHARES:
            window = int(min(self._stepped, BUDGET) * share) // _COMMON_PERIODS * _COMMON_PERIODS
            if window and present.size:
                if motion := self._cut_bounded(present, window):
                    return motion
            elif (
                window
                and (parts := Parts.of(present, window, self.simulator))
                and (decided := parts.decide())
            ):
                return self._follow(*decided)
        return None

    def _watch_for_ships(self, present: PatternData) -> Result | None:
        """A finite world's hashes repeat only after a spaceship's whole lap, but its population sooner."""
        generations = int(min(self._stepped, BUDGET) * _RHYTHM_SHARE)
        trace = Trace.of(present.generation + 1, self.simulator.populations(present, generations))
        forecast, lasted = trace.forecast(most_degree=0) or (None, 0)
        if not forecast or lasted < generations:
            return None
        if cycle := as_a_whole(
            present, forecast.period, generations // forecast.period, self.simulator
        ):
            return Motion(present, (cycle,))
        return self._follow_ships(present, forecast.period)

    def _follow_ships(self, present: PatternData, population_period: int) -> Result | None:
        """Act on what a finite world's spaceships and its other cells would do, each left alone."""
        motion = motion_within_edges(present, population_period, self.simulator)
        # Skipping gives up the hashes, which are the best way to find a period that fits the budget.
        if not motion or (self._traces_hashes and (motion.lasts or math.inf) < BUDGET // 4):
            return None
        rhythms = tuple(cycle.populations(self.simulator) for cycle in motion.cycles)
        return self._follow(Forecast(rhythms), motion)

    def _cut_bounded(self, present: PatternData, window: int) -> Motion | None:
        """Parts that stay away from the edges do as they would on the plane."""
        box, far = present.content.extent, limits.SPAN
        frame = present.surface.frame(Box.between(-far, -far, far, far)) or present.frame
        inner = Box.between(frame.x + 1, frame.y + 1, frame.right - 1, frame.bottom - 1)
        if not box or box.overlap(inner) != box:
            return None
        parts = Parts.of(
            replace(present, setting=replace(present.setting, surface=PLANE)),
            window,
            self.simulator,
        )
        _, motion = (parts and parts.keeps_within(inner) and parts.decide()) or (None, None)
        return motion if motion and motion.displacement == (0, 0) else None

    def _follow(self, forecast: Forecast, motion: Motion | None) -> Result | None:
        """Act on what the parts would do, each left alone."""
        if motion is None:
            borne_out = self._trace.borne_out(forecast) >= self._stepped // 4
            return self._test(forecast) if forecast.degree and borne_out else None
        if motion.lasts is None:
            return motion
        if motion.lasts < max(self._stepped, SHORTEST_LEAP):
            return None
        box = motion.moment.frame
        if max(box.width, box.height) + motion.lasts // 2 > limits.SPAN:
            return GivenUp(
                f"{format_number(limits.SPAN)} cells across", "that limit cannot be lifted"
            )
        later = motion.at(self._trace.now + motion.lasts, self.simulator)
        return self._skip_to(later, forecast, proved=True)

    def _test(self, forecast: Forecast) -> SteadyGrowth | GivenUp | None:
        """Confirm that the population goes on changing as it has, or go on from where it does not."""
        now = self._trace.now
        if self._spent < (self._cap or BUDGET) and now < self._doubted_until:
            return None
        if not self._can_leap:  # on the plane, each further generation would cost more
            watched = self._trace.borne_out(forecast) >= max(self._watch(forecast), _UNLEAPT_WATCH)
            enough = watched and not (self._cap or self._start.size)
            advice = "under this rule, growth cannot be confirmed"
            return GivenUp(f"{format_number(self._spent)} generations", advice) if enough else None
        borne_out = self._trace.borne_out
        if not (self._confirmed and borne_out(self._confirmed[0]) >= borne_out(forecast)):
            if not self._leaps.work_left:
                return None
            landing = self._leaps.follow(self.present(), forecast)
            if not landing.confirmed:
                return self._go_on_from(landing, forecast)
            self._confirmed = forecast, landing.engine
        self._doubted_until = now + self._watch(forecast) - borne_out(forecast)
        if now < self._doubted_until:
            return None
        return SteadyGrowth(self.present(), forecast, far=self._confirmed[1])

    def _go_on_from(self, landing: Landing, forecast: Forecast) -> GivenUp | None:
        """Skip to the last generation at which a forecast that has failed was still right."""
        now = self._trace.now
        if not (self._leaps.work_left or self._cap):
            return GivenUp("work", _ANY_CAP)
        # A rhythm that keeps failing may be part of a longer one, which takes stepping to see.
        self._doubted_until = landing.moment.generation + self._doubt
        self._doubt = min(4 * self._doubt, _LONGEST_WATCH)
        if landing.moment.generation - now <= self._stepped:
            return None
        return self._skip_to(landing.moment, forecast, proved=False)

    def _watch(self, forecast: Forecast) -> int:
        """The generations in a row for which growth must be seen, as leaps can miss a passing flicker.

        That is some periods, and long enough for a glider to cross the pattern and come back.
        """
        box, population = self._start.frame, self._engine.population
        work_per_generation = self._engine.work / max(self._stepped, 1)
        affordable = _WATCH_SHARE * self._most_work / (work_per_generation + 1)
        crossing = 8 * max(box.width, box.height)
        crossing = int(min(crossing, _LONGEST_WATCH, _PATIENCE // (population + 1), affordable))
        return min(
            max((forecast.degree + 3) * forecast.longest_period, crossing),
            (self._cap or BUDGET) * 3 // 4,
        )

    def _last_chance(self) -> Motion | None:
        """The budget may have held less than two periods. In a short one, every period is tried."""
        present, budget = self.present(), self._cap or BUDGET
        if cycle := as_a_whole(
            present, 1, budget if budget <= _SHORT_BUDGET else 2, self.simulator
        ):
            return Motion(present, (cycle,))
        forecast, lasted = self._trace.forecast(0, seen_twice=False) or (None, 0)
        found = forecast and lasted > forecast.period + _FIRST_LOOK and self._examine(forecast)
        if isinstance(found, Motion):
            return found
        # Without hashes, a spaceship's lap past twisted edges or harmless obstacles has not shown.
        if present.surface.box and not self._traces_hashes and self._convincing(last_look=True):
            cycle = long_cycle(present, budget, self.simulator)
        return Motion(present, (cycle,)) if cycle else None

    def _is_orderly(self, in_rhythm: bool, is_long: bool) -> bool:
        """Whether a run that has used up its budget was mostly to a rhythm, or is a machine at work."""
        if 2 * self._in_rhythm > self._trace.now - self._start.generation:
            return in_rhythm or len(self._landings) > 1
        if self._start.size or not is_long:
            return False
        steady = self._trace.is_steady(self._stepped // 2)
        return steady or (self._can_leap and self._leaps.is_easy(self.present()))
