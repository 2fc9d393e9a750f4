"""Proofs, on the cells themselves, that a pattern goes on repeating: as a whole, or part by part."""

import math
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Self

from lifeloom.analysis.rhythms import Rhythm, prime_factors
from lifeloom.analysis.trials import Trials
from lifeloom.cells import Blocks
from lifeloom.moment import Moment
from lifeloom.recurrence import shift_between, shifted
from lifeloom.torus import is_torus, moves_in_a_lap


@dataclass(frozen=True)
class Cycle:
    """A pattern that, left alone, comes back every `period`, moved by `shift`."""

    moment: Moment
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

    def at(self, generation: int, trials: Trials) -> Blocks:
        """Its cells in any generation, earlier ones included."""
        laps, phase = divmod(generation - self.moment.generation, self.period)
        if phase not in self._phases:
            self._phases[phase] = trials.later(self.moment, phase).content.blocks()
        shift = laps * self.shift[0], laps * self.shift[1]
        return shifted(self._phases[phase], shift, self.moment.setting)

    def populations(self, trials: Trials) -> Rhythm:
        """Return the rhythm of its population."""
        numbers = trials.populations(self.moment, self.period)
        return Rhythm(self.moment.generation + 1, numbers[None])

    def from_generation(self, generation: int, trials: Trials) -> "Cycle":
        """The same cycle, from another generation on."""
        moment = replace(self.moment, content=self.at(generation, trials), generation=generation)
        return Cycle(moment, self.period, self.shift)

    def shortest(self, trials: Trials) -> Self:
        """The same cycle with its least period."""
        cycle, cells = self, self.moment.content.blocks()
        beat = len(self.moment.setting.phases)
        for factor in prime_factors(math.gcd(self.period, *self.shift))[::-1]:
            period, (dx, dy) = cycle.period // factor, (way // factor for way in cycle.shift)
            in_step = period == 1 or not period % beat  # or the next lap would be under other rules
            in_step &= self.moment.rule.keeps_shift(dx, dy)
            if in_step and shifted(cells, (dx, dy), self.moment.setting).matches(
                self.at(self.moment.generation + period, trials)
            ):
                cycle = replace(cycle, period=period, shift=(dx, dy))
        return cycle


@dataclass(frozen=True)
class Motion:
    """From `moment` on, its parts go through their cycles and leave each other alone."""

    moment: Moment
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

    def shortest(self, trials: Trials) -> Self:
        """The same motion with its least period."""
        motion = replace(self, cycles=tuple(cycle.shortest(trials) for cycle in self.cycles))
        if is_torus(self.moment.surface) and any(any(cycle.shift) for cycle in motion.cycles):
            # Spaceships that are evenly spaced take each other's places before a lap is over.
            for factor in prime_factors(motion.period):
                later = motion.at(self.moment.generation + motion.period // factor, trials)
                if later.content.blocks().matches(self.moment.content.blocks()):
                    motion = replace(motion, symmetry=motion.symmetry * factor)
        return motion

    def at(self, generation: int, trials: Trials) -> Moment:
        """What this motion, run forwards or backwards, makes of a generation."""
        cells = Blocks.union([cycle.at(generation, trials) for cycle in self.cycles])
        return replace(self.moment, content=cells, generation=generation)

    def holds_at(self, moment: Moment, trials: Trials) -> bool:
        """Whether a generation is what this motion says that it is."""
        parts = [cycle.at(moment.generation, trials) for cycle in self.cycles]
        cells = moment.content.blocks()
        populous = sum(part.population for part in parts) == cells.population
        return populous and cells.matches(Blocks.union(parts))


def as_a_whole(moment: Moment, stride: int, tries: int, trials: Trials) -> Cycle | None:
    """The pattern's repeat after one of the first multiples of `stride`, if there is one."""
    first, engine = moment.content.blocks(), trials.start(moment)
    stride = math.lcm(stride, len(moment.setting.phases))
    for multiple in range(1, tries + 1):
        trials.step(engine, stride)
        if engine.population != first.population:
            continue
        if shift := shift_between(first, engine.cells().blocks(), moment.setting):
            return Cycle(moment, multiple * stride, shift)
    return None
