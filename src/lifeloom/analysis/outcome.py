"""What a pattern becomes.

The engine gives one number for each generation. When those fall into a rhythm, the cells are examined
(`motions`). Looks get further apart as the run goes on, so they cost little beside the stepping.
"""

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction

import numpy as np

from lifeloom.analysis import motions
from lifeloom.analysis.history import REMEMBERED, History, Rhythm
from lifeloom.analysis.motions import Laboratory, Motion
from lifeloom.analysis.objects import apgcode_of
from lifeloom.engines import Progress, Resources
from lifeloom.engines.engine import TracingEngine
from lifeloom.errors import brief
from lifeloom.pattern import Pattern

BUDGET = 100_000
"""How many generations are examined unless told otherwise."""
MOST_CELLS = 1_000_000
"""An unbounded pattern is given up once it has this many cells, and twice what it began with."""

_FIRST_LOOK, _SHORT_BUDGET = 32, 100
_PATIENCE = 5 * 10**8  # cells times generations, for which a huge pattern's growth is watched


class Kind(StrEnum):
    """The kinds of outcome. Each equals its name in lower case."""

    EXTINCT = "extinct"
    """All cells die."""
    STABLE = "stable"
    """Nothing changes any more."""
    OSCILLATOR = "oscillator"
    """It repeats in place."""
    SPACESHIP = "spaceship"
    """It repeats, displaced."""
    SETTLED = "settled"
    """Still lifes and oscillators, with spaceships that leave and will never meet anything."""
    GROWING = "growing"
    """The population rises by the same amount in every period, as far as observed."""
    CHAOTIC = "chaotic"
    """None of the others, within the budget."""

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True)
class Outcome:
    """What a world becomes."""

    kind: Kind
    period: int | None = None
    """The least period. For `settled`, that after which every object has its shape again."""
    displacement: tuple[int, int] = (0, 0)
    """How far a spaceship moves in a period."""
    settled_at: int | None = None
    """The first generation of the final behaviour, counted as `World.generation` is."""
    apgcode: str | None = None
    """Catagolue's name for a still life, oscillator or spaceship."""
    growth: int = 0
    """The cells that a growing pattern gains in a period."""
    budget: str | None = None
    """What a chaotic pattern used up, such as `100,000 generations`."""

    @property
    def speed(self) -> str | None:
        """A spaceship's speed as Life's users write it, such as `c/4 diagonal`."""
        least, most = sorted(map(abs, self.displacement))
        if not (most and self.period):
            return None
        if least not in (0, most):
            return f"({most},{least})c/{self.period} oblique"
        cells, generations = Fraction(most, self.period).as_integer_ratio()
        fraction = f"{cells if cells > 1 else ''}c" + f"/{generations}" * (generations > 1)
        return f"{fraction} {'diagonal' if least else 'orthogonal'}"

    @property
    def details(self) -> list[str]:
        """In words: a spaceship's speed, a pattern's growth, or the budget that was used up."""
        growth = f"{self.growth:,} more cells each period" if self.growth else None
        budget = self.budget and f"nothing repeated within the budget of {self.budget}"
        return [detail for detail in (self.speed, growth, budget) if detail]

    def __str__(self) -> str:
        parts = [str(self.kind)]
        if self.period and (self.period > 1 or self.details):
            parts.append(f"period {self.period:,}")
        parts += self.details
        if self.settled_at is not None:
            parts.append(f"from generation {brief(self.settled_at)}")
        short = self.apgcode and len(self.apgcode) <= 60
        return ", ".join(parts) + (f" ({self.apgcode})" if short else "")


def identify(
    pattern: Pattern, resources: Resources, budget: int, progress: Progress | None
) -> Outcome:
    """What a pattern becomes within `budget` generations."""
    search = Search(pattern, resources, budget, progress)
    found = search.run()
    return found if isinstance(found, Outcome) else search.describe(found)


class Search:
    """One run of a pattern, in search of its final behaviour."""

    def __init__(
        self,
        pattern: Pattern,
        resources: Resources,
        budget: int,
        progress: Progress | None,
        most_cells: int = MOST_CELLS,
    ) -> None:
        self._start = pattern = replace(pattern, cells=pattern.cells.blocks())
        self._budget, self._most_cells = budget, max(most_cells, 2 * pattern.cells.population)
        self._history = history = History(pattern.cells.population)
        self._laboratory = Laboratory(
            resources, lambda: progress and progress(history.now / budget)
        )
        self._examinations = 0

    def run(self) -> Motion | Outcome:
        """How the pattern is proved to repeat; or else that it is growing, or chaotic."""
        history, engine = self._history, self._laboratory.start(self._start)
        while True:
            spent = self._run_to_next_look(engine)
            rhythm = history.rhythm()
            lasted = history.now - rhythm.onset
            convincing = lasted >= max(2 * rhythm.period, 12, min(history.now // 16, 1024))
            if (
                not rhythm.rise
                and (convincing or spent)
                and (motion := self._examine(engine, rhythm))
            ):
                return motion
            if rhythm.rise > 0 and not self._start.size and self._grows(rhythm, bool(spent)):
                onset = self._start.generation + rhythm.onset
                return Outcome(Kind.GROWING, rhythm.period, settled_at=onset, growth=rhythm.rise)
            if spent:
                return self._last_chance(engine) or Outcome(Kind.CHAOTIC, budget=spent)

    def _run_to_next_look(self, engine: TracingEngine) -> str | None:
        """Gives the budget that is used up, if one is."""
        history = self._history
        stride = min(max(history.now // 6, _FIRST_LOOK), REMEMBERED // 4)
        look = min(history.now + stride, self._budget)
        while history.now < look:
            numbers = engine.trace(look - history.now)
            history.extend(numbers)
            self._laboratory.poll()
            if not self._start.size and numbers[-1] > self._most_cells:
                return f"{self._most_cells:,} cells"
        return f"{self._budget:,} generations" if look == self._budget else None

    def _last_chance(self, engine: TracingEngine) -> Motion | None:
        """The budget may have held less than two periods. In a short one, every period is tried."""
        tries = self._budget if self._budget <= _SHORT_BUDGET else 2
        if motion := motions.as_a_whole(self._present(engine), 1, tries, self._laboratory):
            return motion
        rhythm = self._history.rhythm(seen_twice=False)
        repeating = (
            not rhythm.rise and rhythm.onset + rhythm.period < self._history.now - _FIRST_LOOK
        )
        return self._examine(engine, rhythm) if repeating else None

    def _present(self, engine: TracingEngine) -> Pattern:
        return replace(self._start, cells=engine.cells(), generation=engine.generation)

    def _examine(self, engine: TracingEngine, rhythm: Rhythm) -> Motion | None:
        """The population can repeat before the cells do, so each examination tries longer multiples."""
        self._examinations += 1
        present, stride, laboratory = self._present(engine), rhythm.period, self._laboratory
        if present.size:
            return motions.as_a_whole(present, stride, 1, laboratory)
        tries = max(4, min(self._examinations**2, self._history.now // stride))
        multiple = (self._examinations + 1) // 2 if self._examinations % 2 == 0 else 1
        period = math.lcm(stride, 4) * multiple
        motion = motions.as_a_whole(present, stride, tries, laboratory)
        if motion or period > max(self._history.now, 4):
            return motion
        return motions.piece_by_piece(present, period, laboratory)

    def _grows(self, rhythm: Rhythm, last_look: bool) -> bool:
        """Whether growth has lasted long enough for a glider to cross all that was there when it began."""
        lasted, box = self._history.now - rhythm.onset, self._start.frame
        crossing = (
            8 * max(box.width, box.height) + 4 * rhythm.onset + 2 * (self._start.max_age or 0)
        )
        patience = max(_PATIENCE // (self._start.cells.population + 1), 256 + 4 * rhythm.onset)
        crossing = min(crossing, patience)
        return lasted >= 4 * rhythm.period and lasted >= (
            self._history.now // 2 if last_look else crossing
        )

    def describe(self, motion: Motion) -> Outcome:
        """The outcome that a motion amounts to."""
        start, laboratory = self._start, self._laboratory
        period = motion.least_period(laboratory)
        earliest = start.generation + self._history.earliest_repeat(period)
        settled_at = motions.first_time(motion, start, earliest, laboratory)
        if motion.envelope is not None:
            return Outcome(Kind.SETTLED, period, settled_at=settled_at)
        cells = motion.pattern.cells.blocks()
        if period == 1 and not cells.population:
            return Outcome(Kind.EXTINCT, period, settled_at=settled_at)
        dx, dy = np.array(motion.shifts * period // motion.period).tolist()
        kind = Kind.SPACESHIP if dx or dy else Kind.OSCILLATOR if period > 1 else Kind.STABLE
        return Outcome(
            kind, period, (dx, dy), settled_at, apgcode_of(cells, start.rule, period, (dx, dy))
        )
