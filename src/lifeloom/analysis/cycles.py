"""How a pattern repeats, as a whole or part by part. Each cycle is found by comparing the cells."""

import math
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Self

from lifeloom.analysis.periodicity import PeriodicSeries, prime_factors
from lifeloom.analysis.simulator import Simulator
from lifeloom.cells import Blocks
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.recurrence import shift_between, shifted
from lifeloom.model.torus import is_torus, moves_to_return


@dataclass(frozen=True)
class Cycle:
    """A pattern that, left alone, comes back every `period` generations, moved by `shift`."""

    start: PatternData
    period: int
    shift: tuple[int, int]
    phases: dict[int, Blocks] = field(default_factory=dict)
    """The cells that are known so far, by the generations from `start`."""
    is_checked: bool = False
    """Whether the whole pattern was stepped through a long period, which a check need not do again."""

    @property
    def velocity(self) -> tuple[Fraction, Fraction]:
        """The cycle's speed along x and y, in cells per generation."""
        return Fraction(self.shift[0], self.period), Fraction(self.shift[1], self.period)

    @property
    def full_period(self) -> int:
        """The cycle's period; but on a torus, the generations that it takes to be back in its place."""
        surface = self.start.surface
        return self.period * (moves_to_return(self.shift, surface) if is_torus(surface) else 1)

    def at(self, generation: int, simulator: Simulator) -> Blocks:
        """Return the cycle's cells in any generation, earlier ones included."""
        periods, phase = divmod(generation - self.start.generation, self.period)
        if phase not in self.phases:
            nearest = max((known for known in self.phases if known < phase), default=0)
            cells = self.phases[nearest] if nearest else self.start.cells
            earlier = replace(self.start, cells=cells, generation=self.start.generation + nearest)
            self.phases[phase] = simulator.after(earlier, phase - nearest).cells.to_blocks()
        shift = periods * self.shift[0], periods * self.shift[1]
        return shifted(self.phases[phase], shift, self.start.setting)

    def populations(self, simulator: Simulator) -> PeriodicSeries:
        """Return the cycle's population in every generation, as a periodic series."""
        numbers = simulator.populations(self.start, self.period)
        return PeriodicSeries(self.start.generation + 1, numbers[None])

    def from_generation(self, generation: int, simulator: Simulator) -> "Cycle":
        """Return this cycle as it goes on from another generation, which may be an earlier one."""
        start = replace(self.start, cells=self.at(generation, simulator), generation=generation)
        return Cycle(start, self.period, self.shift)

    def shortest(self, simulator: Simulator) -> Self:
        """Return this cycle with its least period."""
        cycle, start = self, self.start
        for factor in reversed(prime_factors(math.gcd(self.period, *self.shift))):
            period = cycle.period // factor
            shift = cycle.shift[0] // factor, cycle.shift[1] // factor
            # Under B0 two rules take turns, and each period must begin under the same one.
            if period > 1 and period % len(start.setting.phases):
                continue
            if not start.rule.is_invariant_under_shift(*shift):
                continue
            moved = shifted(start.cells.to_blocks(), shift, start.setting)
            if moved.same_cells(self.at(start.generation + period, simulator)):
                cycle = replace(cycle, period=period, shift=shift)
        return cycle


@dataclass(frozen=True)
class Motion:
    """A pattern whose parts each go through a cycle, and leave each other alone."""

    start: PatternData
    cycles: tuple[Cycle, ...]
    apart_for: int | None = None
    """The generations for which the parts are sure to keep apart, or None if they always do."""
    repeats_per_lap: int = 1
    """On a torus, how many times in a common lap the parts together look as they did at its start."""

    @property
    def period(self) -> int:
        """The generations after which every part has its shape again, and on a torus its place."""
        return math.lcm(*(cycle.full_period for cycle in self.cycles)) // self.repeats_per_lap

    @property
    def displacement(self) -> tuple[int, int] | None:
        """How far the whole pattern moves in a period, or None if its parts go different ways."""
        if is_torus(self.start.surface):
            return 0, 0
        (dx, dy), *others = {cycle.velocity for cycle in self.cycles}
        return None if others else (int(dx * self.period), int(dy * self.period))

    def shortest(self, simulator: Simulator) -> Self:
        """Return this motion with its least period."""
        motion = replace(self, cycles=tuple(cycle.shortest(simulator) for cycle in self.cycles))
        if is_torus(self.start.surface) and any(any(cycle.shift) for cycle in motion.cycles):
            # Spaceships that are evenly spaced take each other's places before a lap is over.
            for factor in prime_factors(motion.period):
                later = motion.at(self.start.generation + motion.period // factor, simulator)
                if later.cells.to_blocks().same_cells(self.start.cells.to_blocks()):
                    motion = replace(motion, repeats_per_lap=motion.repeats_per_lap * factor)
        return motion

    def at(self, generation: int, simulator: Simulator) -> PatternData:
        """Return the pattern in any generation, by running its cycles forwards or backwards."""
        cells = Blocks.union([cycle.at(generation, simulator) for cycle in self.cycles])
        return replace(self.start, cells=cells, generation=generation)

    def holds_at(self, pattern: PatternData, simulator: Simulator) -> bool:
        """Return whether a pattern has exactly the cells that this motion gives for its generation."""
        parts = [cycle.at(pattern.generation, simulator) for cycle in self.cycles]
        cells = pattern.cells.to_blocks()
        if sum(part.population for part in parts) != cells.population:
            return False
        return cells.same_cells(Blocks.union(parts))


def find_cycle(
    pattern: PatternData, stride: int, multiples: int, simulator: Simulator
) -> Cycle | None:
    """Return the cycle of a pattern that comes back whole after one of the first multiples of `stride`."""
    first, engine = pattern.cells.to_blocks(), simulator.start(pattern)
    stride = math.lcm(stride, len(pattern.setting.phases))
    for multiple in range(1, multiples + 1):
        simulator.step(engine, stride)
        if engine.population != first.population:
            continue
        shift = shift_between(first, engine.cells().to_blocks(), pattern.setting)
        if shift is not None:
            return Cycle(pattern, multiple * stride, shift)
    return None
