"""Explaining a growing pattern: what makes it grow, what that emits, and which objects stand apart.

*Bystanders* are the parts that repeat by themselves, and that the rest never touches. They are set aside
before the mechanism is looked for, so that they cannot change what is said of it. Claims are proposed
from the most informative to the least, and the first that passes the checker is reported.
"""

import hashlib
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np

from lifeloom.analysis.components.object_cache import OTHER
from lifeloom.analysis.components.separation import (
    ObjectCopies,
    cells_of_objects,
    count_labels,
    objects_amid_activity,
    objects_of_cycles,
    partition_by_overlap,
    untouched_objects,
)
from lifeloom.analysis.cycles import Cycle
from lifeloom.analysis.detection.findings import SteadyGrowth
from lifeloom.analysis.detection.parts import Parts
from lifeloom.analysis.objects import objects_on_plane
from lifeloom.analysis.outcome.checker import Emitted, GrowthChecker, GrowthClaim, mechanism_name
from lifeloom.analysis.outcome.mechanisms import ActiveRegion, Mechanism, guess_mechanism
from lifeloom.analysis.periodicity import TRACE_LENGTH, Forecast, Trace
from lifeloom.analysis.simulator import Simulator
from lifeloom.cells import Blocks
from lifeloom.cells.blocks.merging import SHARED
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.torus import Shift

# Bystanders are told apart over a window of generations, which grows if that proves too short.
_SHORTEST_WINDOW = 240
_LONGEST_WINDOW = 2**15
_WORK_FOR_LONG_WINDOWS = 5 * 10**6  # After this much work, only the shortest window is tried.
_FIRST_WATCH = 120  # Spaceships that keep pace with a source are first sought over this long.
_MOST_MULTIPLES = 8  # A mechanism's period is tried at up to this many times the guess.


def explain_growth(
    start: PatternData, found: SteadyGrowth, simulator: Simulator
) -> GrowthClaim | None:
    """Return the most informative claim about a growing pattern that passes the checker, if any."""
    checker = GrowthChecker(found.present, found.forecast, found.far, simulator)
    claims = _Proposals(start, found.present, found.forecast, checker, simulator).claims()
    return next(filter(checker.holds, claims), None)


def count_objects(claim: GrowthClaim, present: PatternData, simulator: Simulator) -> Counter[str]:
    """Count a growing pattern's objects. Each source with all its output is one, whose code starts `yl`."""
    if claim.unexplained.extent or claim.mechanism == "quadratic":
        return count_labels(claim.objects) + Counter([OTHER])
    sources = (replace(present, cells=cells) for cells, _ in claim.sources)
    # The population repeats only when all that is emitted is back in the same phase.
    common_period = math.lcm(claim.period, *(each.period or 1 for each, _ in claim.emits))
    generations = max(12 * claim.period + 96, min(4 * common_period, TRACE_LENGTH))
    codes = (_linear_growth_code(source, generations, simulator) for source in sources)
    return count_labels(claim.objects) + Counter(codes)


class _Proposals:
    """Guesses about one growing pattern, any of which may be wrong."""

    def __init__(
        self,
        start: PatternData,
        present: PatternData,
        forecast: Forecast,
        checker: GrowthChecker,
        simulator: Simulator,
    ) -> None:
        self._start, self._present, self._forecast = start, present, forecast
        self._checker, self._simulator = checker, simulator
        self._cells = present.cells.to_blocks()
        # Each of these takes a run of the pattern, and the claims share most of them.
        self._untouched = cache(lambda *cycle: untouched_objects(Cycle(*cycle), simulator))
        self._amid_activity = cache(lambda part: tuple(objects_amid_activity(part, simulator)))
        self._on_plane = cache(lambda part: tuple(objects_on_plane(part, simulator)))

    def claims(self) -> Iterator[GrowthClaim]:
        """Yield claims, from the most informative to the least."""
        bystanders = self._bystanders()
        if self._forecast.degree == 1:
            yield from self._mechanism_claims(bystanders)
        # What a breeder has built, or debris that later output destroys, only seems to stand apart.
        original = [each for each in map(self._there_from_the_start, bystanders) if each]
        if self._forecast.degree > 1 or _population(original) != _population(bystanders):
            yield from self._mechanism_claims(original)
        yield self._population_claim(original)
        if original:
            yield self._population_claim([])

    def _bystanders(self) -> list[Cycle]:
        """Return the parts that repeat by themselves, and that nothing touches for two windows."""
        unit = math.lcm(self._forecast.without([]).period, 4)
        window = unit * -(-_SHORTEST_WINDOW // unit)
        # If no window that suits the whole pattern is affordable, a short one still finds most.
        work_limit = self._simulator.work + _WORK_FOR_LONG_WINDOWS
        for tried in (window, 4 * window, 16 * window, _SHORTEST_WINDOW):
            is_affordable = tried == _SHORTEST_WINDOW or self._simulator.work < work_limit
            if tried > _LONGEST_WINDOW or not is_affordable:
                continue
            if parts := Parts.of(self._present, tried, self._simulator):
                cycles = parts.repeating_cycles()
                if not cycles or self._are_left_alone(cycles, 2 * tried):
                    return cycles
        return []

    def _are_left_alone(self, cycles: list[Cycle], generations: int) -> bool:
        """Return whether some parts and the rest of the pattern do the same together as apart."""
        simulator = self._simulator
        whole = simulator.after(self._present, generations)
        rest = simulator.after(self._without(cycles), generations).cells.to_blocks()
        apart = Blocks.union([rest, *(cycle.at(whole.generation, simulator) for cycle in cycles)])
        return apart.same_cells(whole.cells.to_blocks())

    def _there_from_the_start(self, cycle: Cycle) -> Cycle | None:
        """Return the cycle of those of a part's objects that the pattern began with."""
        early = cycle.from_generation(self._start.generation, self._simulator)
        cells = early.start.cells.to_blocks()
        _, original = partition_by_overlap(
            objects_of_cycles([early], self._simulator),
            cells.without(self._start.cells.to_blocks()),
        )
        if not original:
            return None
        kept = replace(early.start, cells=cells_of_objects(original, cells.origin))
        later = Cycle(kept, cycle.period, cycle.shift)
        return later.from_generation(self._present.generation, self._simulator)

    def _without(self, bystanders: list[Cycle]) -> PatternData:
        cells = self._cells
        for cycle in bystanders:
            cells = cells.without(cycle.start.cells.to_blocks())
        return replace(self._present, cells=cells)

    def _forecast_without(self, bystanders: list[Cycle]) -> Forecast:
        return self._forecast.without([cycle.populations(self._simulator) for cycle in bystanders])

    def _population_claim(self, bystanders: list[Cycle]) -> GrowthClaim:
        """Return the claim that names no mechanism, and gives the period of the population."""
        forecast = self._forecast_without(bystanders)
        objects = tuple(objects_of_cycles(bystanders, self._simulator))
        rest = self._without(bystanders).cells.to_blocks()
        if forecast.degree > 1:
            return GrowthClaim("quadratic", forecast.period, Fraction(), (), objects, rest)
        return GrowthClaim("other", forecast.period, forecast.gain, (), objects, rest)

    def _mechanism_claims(self, bystanders: list[Cycle]) -> Iterator[GrowthClaim]:
        """Yield claims for the mechanism that is found when some bystanders are set aside."""
        forecast = self._forecast_without(bystanders)
        found = guess_mechanism(self._without(bystanders), forecast, self._simulator)
        if not found.active_regions:
            return
        # A puffer's front can repeat sooner than the way in which it drops its debris does.
        most = math.lcm(found.period, forecast.period) // found.period
        divisors = [each for each in range(1, _MOST_MULTIPLES + 1) if most % each == 0]
        if most > _MOST_MULTIPLES and most * found.period <= _LONGEST_WINDOW:
            divisors.append(most)
        for multiple in divisors:
            regions = tuple(
                ActiveRegion(box, (multiple * dx, multiple * dy))
                for box, (dx, dy) in found.active_regions
            )
            longer = replace(found, period=multiple * found.period, active_regions=regions)
            if found.name == "quadratic":
                yield self._breeder_claim(longer, bystanders)
                continue
            claim = self._steady_growth_claim(longer, bystanders)
            yield claim
            if multiple == most and not all(each.objects[0].period for each in claim.objects):
                # The activity that does not move with the puffers may be guns.
                guns = ActiveRegion(self._present.frame)
                mixed = replace(longer, name="other", active_regions=(*regions, guns))
                yield self._steady_growth_claim(mixed, bystanders)

    def _breeder_claim(self, found: Mechanism, bystanders: list[Cycle]) -> GrowthClaim:
        """Return the claim that a breeder's active regions repeat, with nothing said of its output."""
        cells, period = found.pattern.cells.to_blocks(), found.period
        sources = tuple(
            (cells.to_blocks(box).combined(self._checker.recurring(period, shift), SHARED), shift)
            for box, shift in found.active_regions
        )
        objects = tuple(objects_of_cycles(bystanders, self._simulator))
        return GrowthClaim("quadratic", period, Fraction(), sources, objects, cells)

    def _steady_growth_claim(self, found: Mechanism, bystanders: list[Cycle]) -> GrowthClaim:
        """Sort every object into a source's trail, or else among those that stand apart."""
        simulator, origin, period = self._simulator, self._cells.origin, found.period
        rest, apart = found.pattern, list(objects_of_cycles(bystanders, simulator))
        for _, shift in found.active_regions:
            alone = self._keeping_pace(rest, period, shift)
            rest = replace(
                rest, cells=rest.cells.to_blocks().without(cells_of_objects(alone, origin))
            )
            apart += alone
        others, sources = list(self._amid_activity(rest)), []
        for _, shift in found.active_regions:
            transient = self._cells.without(self._checker.recurring(period, shift))
            others, source = partition_by_overlap(others, transient)
            apart, recurring = partition_by_overlap(apart, transient)
            # What keeps pace with the source recurs too, but it was not emitted.
            velocity = Cycle(rest, period, shift).velocity
            apart += [each for each in recurring if each.objects[0].velocity == velocity]
            source += [each for each in recurring if each.objects[0].velocity != velocity]
            sources.append((cells_of_objects(source, origin), shift))
        apart += [each for each in others if each.objects[0].period]
        if long_lived := [each for each in others if not each.objects[0].period]:
            apart += self._on_plane(replace(rest, cells=cells_of_objects(long_lived, origin)))
        # The checker refuses a claim with an object that does not repeat, whatever is emitted.
        may_hold = all(each.objects[0].period for each in apart)
        emits = self._emitted(found, sources) if may_hold else ()
        name = found.name
        if name != "other":
            only_spaceships = all(any(found_object.displacement) for found_object, _ in emits)
            name = mechanism_name(any(found.displacement), only_spaceships)
        gain = found.rate * period
        return GrowthClaim(name, period, gain, tuple(sources), tuple(apart), Blocks.empty(), emits)

    def _keeping_pace(self, pattern: PatternData, period: int, shift: Shift) -> list[ObjectCopies]:
        """Return the objects that have a source's velocity, and that nothing touches in its period."""
        # A moving source is followed one generation at a time, which is slow. Whatever is untouched
        # for the whole period is untouched for the start of it too, and usually there is nothing.
        moves = math.gcd(period, *shift)  # The period is this many moves by whole cells.
        watched = math.ceil(_FIRST_WATCH * moves / period)
        if any(shift) and watched < moves:
            dx, dy = (distance * watched // moves for distance in shift)
            if not self._untouched(pattern, period * watched // moves, (dx, dy)):
                return []
        return self._untouched(pattern, period, shift)

    def _emitted(self, found: Mechanism, sources: list[tuple[Blocks, Shift]]) -> Emitted:
        """Return the objects that one period adds; none, if they cannot all be told apart."""
        simulator, later = self._simulator, self._simulator.after(found.pattern, found.period)
        emits = _added(
            objects_amid_activity(found.pattern, simulator), objects_amid_activity(later, simulator)
        )
        gain = found.rate * found.period
        if self._checker.make_up_the_gain(emits, found.period, gain):
            return emits
        # A slow, large spaceship, or a dense trail, is best seen at the oldest end of each trail.
        growing = replace(self._present, cells=Blocks.union([cells for cells, _ in sources]))
        earlier = Blocks.union([cells.moved(*shift) for cells, shift in sources])
        later = simulator.after(growing, found.period)
        oldest = replace(later, cells=later.cells.to_blocks().without(earlier))
        emits = _added([], objects_on_plane(oldest, simulator))
        return emits if self._checker.make_up_the_gain(emits, found.period, gain) else ()


def _added(before: Iterable[ObjectCopies], after: Iterable[ObjectCopies]) -> Emitted:
    """Return the kinds of object of which there are more `after`, and how many more."""
    after = list(after)
    samples = {
        each.label: each.moved(*places[0].tolist()) for objects, places in after for each in objects
    }
    gained = count_labels(after) - count_labels(before)
    return tuple((samples[label], count) for label, count in gained.items())


def _population(cycles: list[Cycle]) -> int:
    return sum(cycle.start.cells.population for cycle in cycles)


def _linear_growth_code(pattern: PatternData, generations: int, simulator: Simulator) -> str:
    """Return Catagolue's name for steady growth, which sums up its next populations."""
    numbers = simulator.populations(pattern, generations)
    forecast, _ = Trace.of(0, numbers).forecast(most_degree=1) or (None, 0)
    if not (forecast and forecast.degree):
        return OTHER
    whole, gains = forecast.period, forecast.series[0].differences[1]
    least = next(n for n in range(1, whole + 1) if np.array_equal(gains, np.roll(gains, n)))
    rises = (numbers[-whole:] - numbers[-whole - least : -least]).tolist()
    total, squares, cubes = (sum(rise**power for rise in rises) for power in (1, 2, 3))
    digest = hashlib.md5(f"{squares}#{cubes}".encode(), usedforsecurity=False).hexdigest()
    return f"yl{whole}_{least}_{total // least}_{digest}"
