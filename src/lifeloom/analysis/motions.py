"""Proofs, on the cells themselves, that a pattern goes on repeating: as a whole, or piece by piece."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from lifeloom.analysis.pieces import (
    DX,
    DY,
    REPEATS,
    START,
    STOP,
    X,
    Y,
    independent_pieces,
    will_meet,
)
from lifeloom.cells import Blocks
from lifeloom.cells.blocks import group
from lifeloom.engines import Engine, Resources
from lifeloom.engines.dense import dense_engine
from lifeloom.engines.engine import TracingEngine
from lifeloom.engines.tiles import Tiles
from lifeloom.native import Array
from lifeloom.pattern import Pattern

_PAIRS_AT_ONCE = 2**22


@dataclass(frozen=True)
class Laboratory:
    """Where copies of a pattern are stepped. `poll` is called often, and may raise."""

    resources: Resources
    poll: Callable[[], object]

    def start(self, pattern: Pattern) -> TracingEngine:
        """An engine that gives every generation at little cost."""
        return (dense_engine if pattern.size else Tiles)(pattern, self.resources)

    def step(self, engine: Engine, generations: int) -> None:
        """Advance an engine."""
        self.poll()
        engine.step(generations, lambda _: self.poll())

    def later(self, pattern: Pattern, generations: int) -> Pattern:
        """A pattern, some generations on."""
        if not generations:
            return pattern
        engine = self.start(pattern)
        self.step(engine, generations)
        return replace(pattern, cells=engine.cells(), generation=engine.generation)


@dataclass(frozen=True)
class Motion:
    """From `pattern` on, every cell comes back each `period`, moved by its piece's shift."""

    pattern: Pattern
    period: int
    shifts: Array
    """`(dx, dy)` for the whole pattern if there is no `envelope`, or else for each of its points."""
    envelope: Array | None = None
    """The cells that are alive during the first period, from the pattern's origin."""

    def carried(self, cells: Blocks, generations: int) -> Blocks | None:
        """Cells of the first period, moved as far as they go in some time; None if not a whole way."""
        moves, rest = np.divmod(self.shifts * generations, self.period)
        if rest.any():
            return None
        if self.envelope is None:
            return cells.moved(*moves.tolist())
        origin = self.pattern.cells.blocks().origin
        points, ages = cells.regridded(*origin).offsets(with_ages=self.pattern.max_age is not None)
        keys, places = group(*np.concatenate([self.envelope, points]).T)
        by_place = np.zeros((len(keys), 2), np.int64)
        by_place[places[: len(moves)]] = moves
        return Blocks.from_points(points + by_place[places[len(moves) :]], origin, ages)

    def holds_at(self, pattern: Pattern, laboratory: Laboratory) -> bool:
        """Whether a generation is what this motion, run forwards or backwards, says that it is."""
        elapsed = pattern.generation - self.pattern.generation
        phase = laboratory.later(self.pattern, elapsed % self.period).cells.blocks()
        expected = self.carried(phase, elapsed - elapsed % self.period)
        return expected is not None and expected.matches(pattern.cells.blocks())

    def least_period(self, laboratory: Laboratory) -> int:
        """The shortest time after which all has its shape again."""
        period, cells = self.period, self.pattern.cells.blocks()
        for factor in _prime_factors(period):
            expected = self.carried(cells, period // factor)
            if expected and expected.matches(
                laboratory.later(self.pattern, period // factor).cells.blocks()
            ):
                period //= factor
        return period


def as_a_whole(pattern: Pattern, stride: int, tries: int, laboratory: Laboratory) -> Motion | None:
    """The pattern's repeat after one of the first multiples of `stride`, if there is one."""
    first, engine = pattern.cells.blocks(), laboratory.start(pattern)
    for multiple in range(1, tries + 1):
        laboratory.step(engine, stride)
        if engine.population != first.population:
            continue
        cells = engine.cells().blocks()
        old, new = (None, None) if pattern.size else (first.bounding_box, cells.bounding_box)
        shift = (new.x - old.x, new.y - old.y) if old and new else (0, 0)
        if old and new and (old.width, old.height) != (new.width, new.height):
            continue
        if first.moved(*shift).matches(cells):
            return Motion(pattern, multiple * stride, np.array(shift))
    return None


def piece_by_piece(pattern: Pattern, period: int, laboratory: Laboratory) -> Motion | None:
    """The motion of an unbounded pattern whose pieces each repeat, and never meet."""
    period = math.lcm(period, 2)
    found = independent_pieces(pattern, period, laboratory.resources)
    pieces = found.pieces
    if not pieces[:, REPEATS].all():
        return None
    shifts = pieces[:, DX : DY + 1]
    if (shifts == shifts[:1]).all() or _any_meet(pieces, laboratory):
        return None
    motion = Motion(
        pattern,
        period,
        shifts.repeat(pieces[:, STOP] - pieces[:, START], axis=0),
        found.points[:, [X, Y]],
    )
    ages_repeat_too = motion.holds_at(laboratory.later(pattern, period), laboratory)
    return motion if ages_repeat_too else None


def _any_meet(pieces: Array, laboratory: Laboratory) -> bool:
    """Whether any two pieces may ever meet. Those of one velocity cannot, however many they are."""
    velocities, kinds = group(pieces[:, DX], pieces[:, DY])
    for kind in np.flatnonzero(velocities.any(axis=1)):
        ships, others = pieces[kinds == kind], pieces[kinds != kind]
        stride = _PAIRS_AT_ONCE // len(others) + 1
        for start in range(0, len(ships), stride):
            laboratory.poll()
            if will_meet(ships[start : start + stride], others):
                return True
    return False


def first_time(motion: Motion, start: Pattern, earliest: int, laboratory: Laboratory) -> int:
    """The first generation from which a motion holds. It is not before `earliest`, and seldom much later."""
    low, high = laboratory.later(start, earliest - start.generation), motion.pattern.generation
    if motion.holds_at(low, laboratory):
        return earliest
    stride = 1
    while high - low.generation > 1:
        probe = laboratory.later(low, min(stride, (high - low.generation) // 2))
        if motion.holds_at(probe, laboratory):
            high = probe.generation
        else:
            low, stride = probe, 4 * stride
    return high


def _prime_factors(number: int) -> list[int]:
    factors, factor = [], 2
    while factor * factor <= number:
        if number % factor:
            factor += 1
        else:
            factors.append(factor)
            number //= factor
    return [*factors, number] if number > 1 else factors
