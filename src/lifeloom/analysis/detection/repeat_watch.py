"""Watching a run for a repeat of its cells: as a whole, or in `parts` that never meet.

If the trace repeats, the cells are compared a period apart. If it shows no period, the pattern is now and
then split into parts, as each may have its own.
"""

import math

from lifeloom import limits
from lifeloom.analysis.cycles import Motion, find_cycle
from lifeloom.analysis.detection.findings import Finding, GivenUp, Skip
from lifeloom.analysis.detection.finite_parts import motion_clear_of_edges, motion_within_edges
from lifeloom.analysis.detection.growth_check import SHORTEST_LEAP
from lifeloom.analysis.detection.parts import Parts
from lifeloom.analysis.detection.run import BUDGET, SHORTEST_STRIDE, Run
from lifeloom.analysis.periodicity import Forecast, Trace
from lifeloom.analysis.simulator import Simulator
from lifeloom.model.pattern_data import PatternData
from lifeloom.rules import Circuit
from lifeloom.text import format_number

_SHORT_BUDGET = 100  # With no more generations than this, every period is tried at the end.
_FIRST_SPLIT = 512  # A run with no period is first split into parts after this many generations.
_SPLIT_SPACING = 3  # Each further split waits until the run is this many times as long.
_COMMON_PERIODS = 24  # The window over which parts are told apart is a multiple of this.
_WINDOW_SHARES = 1 / 64, 1 / 4  # A short window separates ships, and a long one fits more periods.
_SHIP_WATCH_SHARE = 1 / 8  # A finite world's population is watched for this share of its run.


class RepeatWatch:
    """Looks for a repeat in one stretch of a run, from its start or from the end of a skip."""

    def __init__(self, run: Run, simulator: Simulator) -> None:
        self._run, self._simulator = run, simulator
        self._examinations = 0
        self._next_split = _FIRST_SPLIT

    def examine(self, forecast: Forecast) -> Finding | None:
        """Compare the cells of a pattern whose trace repeats.

        The population can repeat before the cells do, so each examination tries longer multiples.
        """
        self._examinations += 1
        run, present, period = self._run, self._run.present(), forecast.period
        multiples = max(4, min(self._examinations**2, run.stepped // period))
        if cycle := find_cycle(
            present, period, 1 if run.traces_hashes else multiples, self._simulator
        ):
            return Motion(present, (cycle,))
        if present.surface.box and not run.traces_hashes:
            return self._finding_of_ships(present, period)
        # The shortest window is tried every other time, and ever longer ones in between.
        window = math.lcm(period, 4) * (1 if self._examinations % 2 else self._examinations // 2)
        if present.size or window > max(run.stepped, 4):
            return None
        parts = Parts.of(present, window, self._simulator)
        decided = parts.decide() if parts and parts.all_repeat else None
        return self._finding_of_parts(*decided) if decided else None

    def is_due_a_split(self, is_last: bool) -> bool:
        """Return whether it is time to `split` the pattern. If it is, the next time is set."""
        run = self._run
        if run.stepped < (_FIRST_SPLIT if is_last else self._next_split):
            return False
        self._next_split = _SPLIT_SPACING * run.stepped
        if run.start.size:
            return not run.start.rule.fills_empty_space
        return run.trace.is_steady(run.stepped // 2)

    def split(self) -> Finding | None:
        """Look for parts that each have a period of their own, so that the whole shows none."""
        present = self._run.present()
        if self._run.traces_hashes and (found := self._watch_for_ships(present)):
            return found
        if present.size and not isinstance(present.rule, Circuit):
            return None
        longest = min(self._run.stepped, BUDGET)
        windows = (
            int(longest * share) // _COMMON_PERIODS * _COMMON_PERIODS for share in _WINDOW_SHARES
        )
        for window in filter(None, windows):
            if present.size:
                if motion := motion_clear_of_edges(present, window, self._simulator):
                    return motion
            elif (parts := Parts.of(present, window, self._simulator)) and (
                decided := parts.decide()
            ):
                return self._finding_of_parts(*decided)
        return None

    def _watch_for_ships(self, present: PatternData) -> Finding | None:
        """Look for spaceships in a finite world, whose population repeats long before its hashes do."""
        generations = int(min(self._run.stepped, BUDGET) * _SHIP_WATCH_SHARE)
        trace = Trace.of(present.generation + 1, self._simulator.populations(present, generations))
        forecast, lasted = trace.forecast(most_degree=0) or (None, 0)
        if not forecast or lasted < generations:
            return None
        multiples = generations // forecast.period
        if cycle := find_cycle(present, forecast.period, multiples, self._simulator):
            return Motion(present, (cycle,))
        return self._finding_of_ships(present, forecast.period)

    def _finding_of_ships(self, present: PatternData, population_period: int) -> Finding | None:
        """Return what follows from how a finite world's spaceships and its other cells go on alone."""
        motion = motion_within_edges(present, population_period, self._simulator)
        if not motion:
            return None
        # Skipping gives up the hashes, which are the best way to find a period that fits the budget.
        if (
            self._run.traces_hashes
            and motion.apart_for is not None
            and motion.apart_for < BUDGET // 4
        ):
            return None
        series = tuple(cycle.populations(self._simulator) for cycle in motion.cycles)
        return self._finding_of_parts(Forecast(series), motion)

    def _finding_of_parts(self, forecast: Forecast, motion: Motion | None) -> Finding | None:
        """Return what follows from how the parts go on, each left alone. Without a motion, one grows."""
        run = self._run
        if motion is None:
            has_held = run.trace.generations_predicted(forecast) >= run.stepped // 4
            return forecast if forecast.degree and has_held else None
        if motion.apart_for is None:
            return motion
        if motion.apart_for < max(run.stepped, SHORTEST_LEAP):
            return None
        box = motion.start.frame
        if max(box.width, box.height) + motion.apart_for // 2 > limits.SPAN:
            return GivenUp(
                f"{format_number(limits.SPAN)} cells across", "that limit cannot be lifted"
            )
        later = motion.at(run.trace.now + motion.apart_for, self._simulator)
        return Skip(later, forecast, proved=True)

    def last_chance(self) -> Motion | None:
        """Look for a repeat that the trace could not show, as it held less than two periods."""
        run, present = self._run, self._run.present()
        periods = run.budget if run.budget <= _SHORT_BUDGET else 2
        if cycle := find_cycle(present, 1, periods, self._simulator):
            return Motion(present, (cycle,))
        forecast, lasted = run.trace.forecast(0, seen_twice=False) or (None, 0)
        if forecast and lasted > forecast.period + SHORTEST_STRIDE:
            found = self.examine(forecast)
            if isinstance(found, Motion):
                return found
        return None
