"""The one check that an outcome must pass before it is reported.

Detection and the heuristics for mechanisms only propose claims. Here the pattern is stepped on, and
each claim is compared with its cells. Nothing in this module guesses.
"""

from copy import copy
from dataclasses import dataclass, replace
from fractions import Fraction

from lifeloom.analysis.components.object_cache import FoundObject
from lifeloom.analysis.components.separation import (
    ObjectCopies,
    cells_of_objects,
    objects_cover,
    widened,
)
from lifeloom.analysis.cycles import Motion
from lifeloom.analysis.outcome.mechanisms import MechanismName
from lifeloom.analysis.periodicity import Forecast
from lifeloom.analysis.simulator import Simulator
from lifeloom.cells import Blocks, Cells, algebra
from lifeloom.cells.blocks.merging import DIFFERENT_CODES, EITHER, ONLY_LEFT, SHARED
from lifeloom.engines import Stepper
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.torus import Shift

Emitted = tuple[tuple[FoundObject, int], ...]
"""One object of each kind that is emitted, where it is a period from now, and its count in a period."""


@dataclass(frozen=True)
class GrowthClaim:
    """What is said of a growing pattern. Its `sources`, `objects` and `unexplained` are all its cells."""

    mechanism: MechanismName
    period: int
    gain: Fraction
    """The mean number of cells that are gained in a period; 0 if that keeps rising."""
    sources: tuple[tuple[Blocks, Shift], ...]
    """Each gun or puffer with all that it has emitted, and how far it moves in a period."""
    objects: tuple[ObjectCopies, ...]
    """The still lifes, oscillators and spaceships that nothing will touch."""
    unexplained: Blocks
    """The cells that are neither, of which nothing is said but their population."""
    emits: Emitted = ()
    """The objects that each period adds."""

    @property
    def displacement(self) -> Shift:
        """How far the pattern's source moves in a period, if it has only one."""
        return self.sources[0][1] if len(self.sources) == 1 else (0, 0)


def repeat_holds(motion: Motion, present: PatternData, simulator: Simulator) -> bool:
    """Return whether every cell goes on as a motion says, from the present through each period."""
    if motion.apart_for is not None or not motion.holds_at(present, simulator):
        return False
    if len(motion.cycles) == 1 and motion.cycles[0].is_checked:
        return True
    for period in sorted({cycle.period for cycle in motion.cycles}):
        if not motion.holds_at(simulator.after(present, period), simulator):
            return False
    return True


class GrowthChecker:
    """Checks claims about one growing pattern: in the next period, and far in the future.

    `far` holds the pattern at a generation by which all that will ever meet has met.
    """

    def __init__(
        self, present: PatternData, forecast: Forecast, far: Stepper, simulator: Simulator
    ) -> None:
        self._present, self._forecast = present, forecast
        self._far, self._simulator = far, simulator
        self._futures: dict[int, dict[int, Cells]] = {}
        self._recurring: dict[tuple[int, Shift], Blocks] = {}

    def futures(self, period: int) -> dict[int, Cells]:
        """Return the pattern's cells after one period and after very many, by that number."""
        if period not in self._futures:
            now, engine = self._present.generation, copy(self._far)
            many = max(-(-(engine.generation - now) // period), 2)
            self._simulator.step(engine, now + many * period - engine.generation)
            once = self._simulator.cells_after(self._present, period)
            self._futures[period] = {1: once, many: engine.cells()}
        return self._futures[period]

    def recurring(self, period: int, shift: Shift) -> Blocks:
        """Return the present cells that are there again, moved by `shift`, in later periods."""
        if (period, shift) not in self._recurring:
            cells = self._present.cells.to_blocks()
            for count, later in self.futures(period).items():
                dx, dy = count * shift[0], count * shift[1]
                missing = algebra.moved(_missing(cells.moved(dx, dy), later), -dx, -dy)
                cells = cells.without(missing.to_blocks())
            self._recurring[period, shift] = cells
        return self._recurring[period, shift]

    def holds(self, claim: GrowthClaim) -> bool:
        """Return whether the cells bear out every part of a claim."""
        cells = self._present.cells.to_blocks()
        objects = cells_of_objects(claim.objects, cells.origin)
        growing = Blocks.union([claim.unexplained, *(source for source, _ in claim.sources)])
        return (
            all(found_object.period for each in claim.objects for found_object in each.objects)
            and objects_cover(list(claim.objects), cells.without(growing))
            and self._sources_repeat(claim)
            and self._gain_holds(claim, growing, objects)
            and self._emits_hold(claim)
        )

    def _sources_repeat(self, claim: GrowthClaim) -> bool:
        return all(
            source.extent and not _missing(source, self.recurring(claim.period, shift)).extent
            for source, shift in claim.sources
        )

    def _gain_holds(self, claim: GrowthClaim, growing: Blocks, objects: Blocks) -> bool:
        """Check that the objects are left alone, and that the rest gains cells as is claimed."""
        present, simulator, period = self._present, self._simulator, claim.period
        populations = {0: growing.population}
        for count, later in self.futures(period).items():
            alone = simulator.cells_after(replace(present, cells=objects), count * period)
            if later.population != self._forecast.at(present.generation + count * period):
                return False
            if _missing(alone, later).extent:
                return False
            # Without this test, a gun's eater could pass as an object.
            if count == 1 and objects.extent:
                grown = simulator.cells_after(replace(present, cells=growing), period)
                if algebra.combined(grown, alone, SHARED).extent or not algebra.same_cells(
                    algebra.combined(grown, alone, EITHER), later
                ):
                    return False
            populations[count] = later.population - alone.population
        if self._forecast.degree > 1:
            return claim.mechanism == "quadratic" and claim.gain == 0
        # A mechanism's debris can have other periods, so only the mean gain is the same each time.
        rate, many = self._forecast.gain / self._forecast.period, max(populations)
        is_even = populations[many] - populations[0] == many * (populations[1] - populations[0])
        return claim.gain > 0 and claim.gain == rate * period and (is_even or bool(claim.sources))

    def _emits_hold(self, claim: GrowthClaim) -> bool:
        """Check that what is emitted makes up the whole gain, and suits the mechanism's name."""
        is_named = claim.mechanism in ("gun", "puffer", "rake")
        if not (claim.emits or is_named):
            return True
        if not self.make_up_the_gain(claim.emits, claim.period, claim.gain):
            return False
        only_spaceships = all(any(found_object.displacement) for found_object, _ in claim.emits)
        name = mechanism_name(any(claim.displacement), only_spaceships)
        return not is_named or (name == claim.mechanism and not claim.unexplained.extent)

    def make_up_the_gain(self, emits: Emitted, period: int, gain: Fraction) -> bool:
        """Return whether some objects repeat, stand free a period from now, and have `gain` cells in all."""
        mean = Fraction()
        for found_object, count in emits:
            cells = found_object.cells
            # A piece of a growing wick could repeat by itself too, but it touches the rest.
            around = algebra.combined(
                self.futures(period)[1], widened(cells.occupancy(), 1), SHARED
            )
            if not found_object.period or not algebra.same_cells(around, cells):
                return False
            alone = replace(self._present, cells=cells)
            total = int(self._simulator.populations(alone, found_object.period).sum())
            mean += Fraction(count * total, found_object.period)
        return mean == gain


def mechanism_name(moves: bool, emits_only_spaceships: bool) -> MechanismName:
    """Return the name for a single source of steady growth."""
    if moves:
        return "rake" if emits_only_spaceships else "puffer"
    return "gun" if emits_only_spaceships else "other"


def _missing(cells: Cells, later: Cells) -> Cells:
    """Return those of some cells that a later generation lacks, or has in another state."""
    return algebra.combined(cells, later, ONLY_LEFT + DIFFERENT_CODES)
