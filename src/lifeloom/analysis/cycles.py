"""How a pattern repeats, as a whole or part by part. Each cycle is found by comparing the cells."""

import math
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Self

from lifeloom.analysis.periodicity import Rhythm, prime_factors
from lifeloom.analysis.simulator import Simulator
from lifeloom.cells import Blocks
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.recurrence import shift_between, shifted
from lifeloom.model.torus import is_torus, moves_in_a_lap


@dataclass(frozen=True)
class Cycle:
    """A pattern that, left alone, comes back every `period` generations, moved by `shift`."""

    moment: PatternData
    period: int
    shift: tuple[int, int]
    _phases: dict[int, Blocks] = field(default_factory=dict)

    @property
    def velocity(self) -> tuple[Fraction, Fraction]:
        """The cycle's speed along x and y, in cells per generation."""
        return Fraction(self.shift[0], self.period), Fraction(self.shift[1], self.period)

    @property
    def full_period(self) -> int:
        """The cycle's period; but on a torus, the generations that it takes to be back in its place."""
        surface = self.moment.surface
        return self.period * (moves_in_a_lap(self.shift, surface) if is_torus(surface) else 1)

    def at(self, generation: int, simulator: Simulator) -> Blocks:
        """Return the cycle's cells in any generation, earlier ones included."""
        periods, phase = divmod(generation - self.moment.generation, self.period)
        if phase not in self._phases:
            self._phases[phase] = simulator.later(self.moment, phase).content.blocks()
        shift = periods * self.shift[0], periods * self.shift[1]
        return shifted(self._phases[phase], shift, self.moment.setting)

    def populations(self, simulator: Simulator) -> Rhythm:
        """Return the cycle's population in every generation, as a periodic series."""
        numbers = simulator.populations(self.moment, self.period)
        return Rhythm(self.moment.generation + 1, numbers[None])

    def from_generation(self, generation: int, simulator: Simulator) -> "Cycle":
        """Return this cycle as it goes on from another generation, which may be an earlier one."""
        start = replace(self.moment, content=self.at(generation, simulator), generation=generation)
        return Cycle(start, self.period, self.shift)

    def shortest(self, simulator: Simulator) -> Self:
        """Return this cycle with its least period."""
        cycle, start = self, self.moment
        for factor in reversed(prime_factors(math.gcd(self.period, *self.shift))):
            period = cycle.period // factor
            shift = cycle.shift[0] // factor, cycle.shift[1] // factor
            # Under B0 two rules take turns, and each period must begin under the same one.
            if period > 1 and period % len(start.setting.phases):
                continue
            if not start.rule.keeps_shift(*shift):
                continue
            moved = shifted(start.content.blocks(), shift, start.setting)
            if moved.matches(self.at(start.generation + period, simulator)):
                cycle = replace(cycle, period=period, shift=shift)
        return cycle


@dataclass(frozen=True)
class Motion:
    """A pattern whose parts each go through a cycle, and leave each other alone."""

    moment: PatternData
    cycles: tuple[Cycle, ...]
    lasts: int | None = None
    """The generations for which the parts are sure to keep apart, or None if they always do."""
    symmetry: int = 1
    """On a torus, how many times in a common lap the parts together look as they did at its start."""

    @property
    def period(self) -> int:
        """The generations after which every part has its shape again, and on a torus its place."""
        return math.lcm(*(cycle.full_period for cycle in self.cycles)) // self.symmetry

    @property
    def displacement(self) -> tuple[int, int] | None:
        """How far the whole pattern moves in a period, or None if its parts go different ways."""
        if is_torus(self.moment.surface):
            return 0, 0
        (dx, dy), *others = {cycle.velocity for cycle in self.cycles}
        return None if others else (int(dx * self.period), int(dy * self.period))

    def shortest(self, simulator: Simulator) -> Self:
        """Return this motion with its least period."""
        motion = replace(self, cycles=tuple(cycle.shortest(simulator) for cycle in self.cycles))
        if is_torus(self.moment.surface) and any(any(cycle.shift) for cycle in motion.cycles):
            # Spaceships that are evenly spaced take each other's places before a lap is over.
            for factor in prime_factors(motion.period):
                later = motion.at(self.moment.generation + motion.period // factor, simulator)
                if later.content.blocks().matches(self.moment.content.blocks()):
                    motion = replace(motion, symmetry=motion.symmetry * factor)
        return motion

    def at(self, generation: int, simulator: Simulator) -> PatternData:
        """Return the pattern in any generation, by running its cycles forwards or backwards."""
        cells = Blocks.union([cycle.at(generation, simulator) for cycle in self.cycles])
        return replace(self.moment, content=cells, generation=generation)

    def holds_at(self, pattern: PatternData, simulator: Simulator) -> bool:
        """Return whether a pattern has exactly the cells that this motion gives for its generation."""
        parts = [cycle.at(pattern.generation, simulator) for cycle in self.cycles]
        cells = pattern.content.blocks()
        if sum(part.population for part in parts) != cells.population:
            return False
        return cells.matches(Blocks.union(parts))


def as_a_whole(
    pattern: PatternData, stride: int, multiples: int, simulator: Simulator
) -> Cycle | None:
    """Return the cycle of a pattern that comes back whole after one of the first multiples of `stride`."""
    first, engine = pattern.content.blocks(), simulator.start(pattern)
    stride = math.lcm(stride, len(pattern.setting.phases))
    for multiple in range(1, multiples + 1):
        simulator.step(engine, stride)
        if engine.population != first.population:
            continue
        shift = shift_between(first, engine.cells().blocks(), pattern.setting)
        if shift is not None:
            return Cycle(pattern, multiple * stride, shift)
    return None


def long_cycle(pattern: PatternData, longest: int, simulator: Simulator) -> Cycle | None:
    """Return the cycle of a pattern that is back in its place within about `longest` generations.

    The cells are noted in each of the first generations, and then compared only once in that many
    (baby steps and giant steps), so this costs little more than the stepping.
    """
    stride, engine = math.isqrt(longest) + 1, simulator.start(pattern)
    noted: dict[PatternData, int] = {}
    while (elapsed := engine.generation - pattern.generation) <= longest + stride:
        cells = PatternData(engine.cells(), pattern.setting)
        if cells in noted:
            return as_a_whole(pattern, elapsed - noted[cells], 1, simulator)
        if elapsed < stride:
            noted[cells] = elapsed
        simulator.step(engine, 1 if elapsed < stride else stride)
    return None
