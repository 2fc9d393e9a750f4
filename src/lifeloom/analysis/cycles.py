"""Proofs, on the cells themselves, that a pattern goes on repeating: as a whole, or part by part."""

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
    """A pattern that, left alone, comes back every `period`, moved by `shift`."""

    moment: PatternData
    period: int
    shift: tuple[int, int]
    _phases: dict[int, Blocks] = field(default_factory=dict)

    @property
    def velocity(self) -> tuple[Fraction, Fraction]:
        """In cells a generation."""
        return Fraction(self.shift[0], self.period), Fraction(self.shift[1], self.period)

    @property
    def full_period(self) -> int:
        """The period; but on a torus, the generations of a whole lap, after which it is back in place."""
        surface = self.moment.surface
        return self.period * (moves_in_a_lap(self.shift, surface) if is_torus(surface) else 1)

    def at(self, generation: int, simulator: Simulator) -> Blocks:
        """Its cells in any generation, earlier ones included."""
        laps, phase = divmod(generation - self.moment.generation, self.period)
        if phase not in self._phases:
            self._phases[phase] = simulator.later(self.moment, phase).content.blocks()
        shift = laps * self.shift[0], laps * self.shift[1]
        return shifted(self._phases[phase], shift, self.moment.setting)

    def populations(self, simulator: Simulator) -> Rhythm:
        """Return the rhythm of its population."""
        numbers = simulator.populations(self.moment, self.period)
        return Rhythm(self.moment.generation + 1, numbers[None])

    def from_generation(self, generation: int, simulator: Simulator) -> "Cycle":
        """The same cycle, from another generation on."""
        moment = replace(self.moment, content=self.at(generation, simulator), generation=generation)
        return Cycle(moment, self.period, self.shift)

    def shortest(self, simulator: Simulator) -> Self:
        """The same cycle with its least period."""
        cycle, cells = self, self.moment.content.blocks()
        beat = len(self.moment.setting.phases)
        for factor in prime_factors(math.gcd(self.period, *self.shift))[::-1]:
            period, (dx, dy) = cycle.period // factor, (way // factor for way in cycle.shift)
            in_step = period == 1 or not period % beat  # or the next lap would be under other rules
            in_step &= self.moment.rule.keeps_shift(dx, dy)
            if in_step and shifted(cells, (dx, dy), self.moment.setting).matches(
                self.at(self.moment.generation + period, simulator)
            ):
                cycle = replace(cycle, period=period, shift=(dx, dy))
        return cycle


@dataclass(frozen=True)
class Motion:
    """From `moment` on, its parts go through their cycles and leave each other alone."""

    moment: PatternData
    cycles: tuple[Cycle, ...]
    lasts: int | None = None
    """The generations before some may meet; None if they never do."""
    symmetry: int = 1
    """On a torus, how many times in a lap the parts together look as they did at its start."""

    @property
    def period(self) -> int:
        """A time after which every part has its shape again; on a torus, in its place."""
        return math.lcm(*(cycle.full_period for cycle in self.cycles)) // self.symmetry

    @property
    def displacement(self) -> tuple[int, int] | None:
        """How far it moves in that time; None if its parts go different ways."""
        if is_torus(self.moment.surface):
            return 0, 0
        (dx, dy), *others = {cycle.velocity for cycle in self.cycles}
        return None if others else (int(dx * self.period), int(dy * self.period))

    def shortest(self, simulator: Simulator) -> Self:
        """The same motion with its least period."""
        motion = replace(self, cycles=tuple(cycle.shortest(simulator) for cycle in self.cycles))
        if is_torus(self.moment.surface) and any(any(cycle.shift) for cycle in motion.cycles):
            # Spaceships that are evenly spaced take each other's places before a lap is over.
            for factor in prime_factors(motion.period):
                later = motion.at(self.moment.generation + motion.period // factor, simulator)
                if later.content.blocks().matches(self.moment.content.blocks()):
                    motion = replace(motion, symmetry=motion.symmetry * factor)
        return motion

    def at(self, generation: int, simulator: Simulator) -> PatternData:
        """What this motion, run forwards or backwards, makes of a generation."""
        cells = Blocks.union([cycle.at(generation, simulator) for cycle in self.cycles])
        return replace(self.moment, content=cells, generation=generation)

    def holds_at(self, moment: PatternData, simulator: Simulator) -> bool:
        """Whether a generation is what this motion says that it is."""
        parts = [cycle.at(moment.generation, simulator) for cycle in self.cycles]
        cells = moment.content.blocks()
        populous = sum(part.population for part in parts) == cells.population
        return populous and cells.matches(Blocks.union(parts))


def as_a_whole(moment: PatternData, stride: int, tries: int, simulator: Simulator) -> Cycle | None:
    """The pattern's repeat after one of the first multiples of `stride`, if there is one."""
    first, engine = moment.content.blocks(), simulator.start(moment)
    stride = math.lcm(stride, len(moment.setting.phases))
    for multiple in range(1, tries + 1):
        simulator.step(engine, stride)
        if engine.population != first.population:
            continue
        if shift := shift_between(first, engine.cells().blocks(), moment.setting):
            return Cycle(moment, multiple * stride, shift)
    return None


def long_cycle(moment: PatternData, longest: int, simulator: Simulator) -> Cycle | None:
    """Return the pattern's repeat in place, if that takes at most about `longest` generations.

    The cells are noted in each of the first generations, and then compared only once in that many
    (baby steps and giant steps), so the search costs little more than the stepping.
    """
    stride, engine = math.isqrt(longest) + 1, simulator.start(moment)
    noted: dict[PatternData, int] = {}
    while (elapsed := engine.generation - moment.generation) <= longest + stride:
        cells = PatternData(engine.cells(), moment.setting)
        if cells in noted:
            return as_a_whole(moment, elapsed - noted[cells], 1, simulator)
        if elapsed < stride:
            noted[cells] = elapsed
        simulator.step(engine, 1 if elapsed < stride else stride)
    return None
