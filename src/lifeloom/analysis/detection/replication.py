"""Recognising a pattern that grows by replication, whatever ash lies around the replicator.

A replicator is proposed if the whole pattern becomes copies of itself, or if one of the shapes in it does
when stepped alone. That is not enough, since ash can destroy a replicator, or turn it into a spaceship or
an oscillator. So it is reported only if the pattern's cells pass one of two checks.

- **The whole pattern.** HashLife takes it past any collision. It must then be exactly the copies that the
  replicator predicts, and the other parts just as they would be alone.
- **The front of a row.** One end of a row of copies often stirs up ash for ever, while the other end runs
  free. The free end must have drawn far ahead of the stirring, and must pass the first check together with
  everything that lies ahead of it. HashLife then takes the whole pattern on, and the free end must keep its
  predicted place. That goes past any collision, unless the stirring is chaotic. Then it goes only a short
  way, so it is not proved that nothing will ever come out of the chaos and overtake the free end.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from lifeloom import engines, limits
from lifeloom.analysis.cycles import Cycle
from lifeloom.analysis.detection.findings import Replication
from lifeloom.analysis.detection.growth_check import GrowthCheck, time_to_collide
from lifeloom.analysis.detection.parts import Parts
from lifeloom.analysis.detection.replicators import (
    Replicator,
    as_replicator,
    component_pattern,
    replicator_alone,
    short_components,
)
from lifeloom.analysis.detection.run import Run
from lifeloom.analysis.simulator import Simulator
from lifeloom.cells import Blocks, Box, Cells, algebra
from lifeloom.cells.components import Components
from lifeloom.jit import Array
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.torus import Shift

# When to look. The whole pattern is tested at no cost, but its shapes only now and then.
_LONGEST_WHOLE_TEST = 2**13  # The start is compared with this many of the generations after it.
_FIRST_LOOK = 2000  # The shapes are first tried after this many generations...
_FIRST_POPULATION = 2000  # ...or when the population has gained this many cells.
_SPACING_IF_SEEN, _SPACING_IF_NOT = 1.3, 1.5  # The run grows by this factor before the next look.
_MOST_CELLS = 2**17  # A pattern with more cells than this is not split.

# Which shapes to try.
_MOST_SHAPES, _FURTHEST_SHAPES = 8, 2  # These are the commonest, and the furthest from the start.
_LARGEST_SHAPE = 2**10  # This is in cells of its envelope.
_SHORTEST_TRIAL, _LONGEST_TRIAL = 2**9, 2**11  # A shape is stepped alone for this many generations.
_WORK_OF_A_LOOK, _WORK_PER_POINT = 10**5, 8  # These are charged, in steps of a tile.

# The check of the whole pattern.
_WINDOW = 120  # Other parts are told apart over a multiple of this, which common periods divide...
_WINDOW_SHARE = 1 / 16  # ...that is about this share of the run.
_LEAP_WORK, _LEAP_WORK_PER_CELL = 2**17, 2**4  # A leap that takes more than this has met chaos.

# The check of a row's front.
_SHORTEST_FRONT = 128  # The free end is at least this many cells long...
_FRONT_SHARE = 1 / 4  # ...and this share of the way that a copy can have travelled.
_ROW_MARGIN = 16  # A row is this many cells wider than a copy on each side...
_ROW_SHARE = 1 / 4  # ...and holds this share of the active cells, unlike a spark of an explosion.


class _Front(NamedTuple):
    """An end of a row of copies, which replicates by itself."""

    copies: Blocks
    with_all_ahead: PatternData
    """The copies, together with everything else that is as far along the row."""
    advance: Shift
    """How far this end of the row moves in a period."""


class ReplicationWatch:
    """Looks for replication in one run on the plane, whenever its trace shows no period."""

    def __init__(self, run: Run, simulator: Simulator) -> None:
        self._run, self._simulator = run, simulator
        setting = run.start.setting
        self._can_leap = engines.can_leap(setting)
        self.sees_copies = False
        """Whether the last look found copies of a replicator at work, even if it confirmed nothing."""
        self._start_may_replicate = True
        self._replicator: Replicator | None = None
        self._next_look: float = _FIRST_LOOK
        self._next_population = 2 * run.start.cells.population + _FIRST_POPULATION

    def look(self, is_last: bool) -> Replication | None:
        """Return the run's replication, if a look is due and the cells confirm it."""
        if found := self._replication_of_start():
            return found
        run, population = self._run, self._run.engine.population
        elapsed = run.trace.now - run.start.generation
        is_due = is_last or elapsed >= self._next_look or population >= self._next_population
        if not (is_due and self._can_leap) or population > _MOST_CELLS:
            return None
        found = self._replication_of_present(elapsed)
        spacing = _SPACING_IF_SEEN if self._replicator else _SPACING_IF_NOT
        self._next_look = max(spacing * elapsed, self._next_look)
        self._next_population = max(4 * population, self._next_population)
        return found

    def _replication_of_start(self) -> Replication | None:
        """Return the replication of a pattern that was a replicator, and nothing else, to begin with."""
        run = self._run
        if not self._start_may_replicate or run.has_skipped or run.stepped > _LONGEST_WHOLE_TEST:
            return None
        replicator = as_replicator(run.start, run.trace.latest(run.stepped + 1), self._simulator)
        if not replicator:
            return None
        self._start_may_replicate = False
        if self._can_leap:
            holds = self._spreads(run.start, replicator, [])
        else:  # With nothing else in the pattern there is no collision to wait for.
            holds = replicator.is_copied(run.start, replicator.prime**3, self._simulator)
        return Replication(replicator) if holds else None

    def _replication_of_present(self, elapsed: int) -> Replication | None:
        """Return the replication of the present generation, if one of its shapes is a replicator."""
        present, self.sees_copies = self._run.present(), False
        components = short_components(present, self._simulator)
        if not components:
            return None
        self._simulator.work += _WORK_OF_A_LOOK + _WORK_PER_POINT * len(components.points)
        # In a crowded row there are generations in which no copy stands alone.
        replicator = self._replicator_among(present, components, elapsed) or self._replicator
        if not replicator:
            return None
        self._replicator = replicator
        window = _WINDOW * max(int(elapsed * _WINDOW_SHARE) // _WINDOW, 1)
        row = _Row.of(present, components, replicator)
        if row and row.share_of_activity <= _ROW_SHARE:
            return None
        fronts = list(self._free_ends(row, replicator, elapsed)) if row else []
        self.sees_copies = bool(fronts) or _is_mostly_copies(components)
        # The check of the whole is costly, and hopeless if the row stirs ash or has ash in its way.
        may_be_pure = self.sees_copies and len(fronts) != 1 and not (row and row.is_obstructed)
        bystanders = self._bystanders(present, replicator, window) if may_be_pure else None
        if bystanders is not None:
            return Replication(replicator, tuple(bystanders))
        for front in fronts:
            is_clear_ahead = self._bystanders(front.with_all_ahead, replicator, window) is not None
            if is_clear_ahead and not self._is_overtaken(front, present, replicator):
                return Replication(replicator)
        return None

    def _replicator_among(
        self, present: PatternData, components: Components, elapsed: int
    ) -> Replicator | None:
        """Return the replicator that one of the active shapes is. Copies make their shapes common."""
        sizes = components.sizes()
        active = np.flatnonzero(~components.repeats & (sizes <= _LARGEST_SHAPE))
        _, firsts, counts = np.unique(
            components.shape_hash[active], return_index=True, return_counts=True
        )
        repeated, counts = active[firsts[counts > 1]], counts[counts > 1]
        commonest = repeated[np.argsort(-counts * sizes[repeated], kind="stable")[:_MOST_SHAPES]]
        start, origin = self._run.start.frame, present.cells.to_blocks().origin
        distances = np.abs(components.top_left[active] - (start.x - origin[0], start.y - origin[1]))
        furthest = active[np.argsort(-distances.sum(axis=1), kind="stable")[:_FURTHEST_SHAPES]]
        generations = _LONGEST_TRIAL if elapsed > 2 * _LONGEST_TRIAL else _SHORTEST_TRIAL
        turn = present.generation % len(present.setting.phases)
        for index in [*commonest.tolist(), *furthest.tolist()]:
            self._simulator.poll()
            shape = PatternData(components.cells_of(index), present.setting, turn)
            if replicator := _tried_alone(shape, turn, generations):
                return replace(replicator, start=component_pattern(present, components, index))
        return None

    def _bystanders(
        self, pattern: PatternData, replicator: Replicator, window: int
    ) -> list[Cycle] | None:
        """Return the parts of a pattern that repeat, if all the rest replicates and never touches them."""
        parts = Parts.of(pattern, window, self._simulator)
        if not parts:
            return None
        cycles = parts.repeating_cycles()
        return cycles if self._spreads(pattern, replicator, cycles) else None

    def _spreads(self, pattern: PatternData, replicator: Replicator, others: list[Cycle]) -> bool:
        """Return whether all of a pattern but some other parts is copied as a replicator predicts."""
        simulator, group = self._simulator, pattern.cells.to_blocks()
        for cycle in others:
            group = group.without(cycle.start.cells.to_blocks())
        if not group.extent:
            return False
        # The first check is as soon as the copies of the whole group are apart, so it fails cheaply.
        soon, *_, late = _periods_to_check(replicator, group, pattern)
        if 2 * late * replicator.period > limits.SPAN:
            return False
        for periods, cells in self._futures(pattern, [soon, late], replicator.period):
            generation = pattern.generation + periods * replicator.period
            parts = [cycle.at(generation, simulator) for cycle in others]
            parts.append(replicator.copies_of(group, periods))
            if not cells or cells.population != sum(part.population for part in parts):
                return False
            if not algebra.same_cells(cells.to_blocks(), Blocks.union(parts)):
                return False
        return True

    def _is_overtaken(self, front: _Front, pattern: PatternData, replicator: Replicator) -> bool:
        """Return whether a front loses cells in the whole pattern, as far ahead as HashLife can see."""
        counts = _periods_to_check(replicator, front.copies, pattern)
        for count, cells in self._futures(pattern, counts, replicator.period):
            if cells is None:
                break
            expected = front.copies.moved(count * front.advance[0], count * front.advance[1])
            if expected.without(cells.to_blocks(expected.extent)).extent:
                return True
        return False

    def _futures(
        self, pattern: PatternData, counts: list[int], period: int
    ) -> Iterator[tuple[int, Cells | None]]:
        """Yield each number of periods with a pattern's cells then, or with None if HashLife meets chaos."""
        work = _LEAP_WORK + _LEAP_WORK_PER_CELL * pattern.cells.population
        check = GrowthCheck(self._simulator, len(counts) * work)
        futures = check.cells_after(pattern, (count * period for count in counts), work)
        return zip(counts, futures, strict=True)

    def _free_ends(self, row: "_Row", replicator: Replicator, elapsed: int) -> Iterator[_Front]:
        """Yield each end of a row that replicates by itself."""
        # An end that is longer than the start cannot be part of a spaceship that was there all along.
        # While it grew that long, the start's own spaceships have had time to reach it.
        length = max(
            _SHORTEST_FRONT, _FRONT_SHARE * row.speed * elapsed, 2 * _size(self._run.start.frame)
        )
        first, *_, last = replicator.offsets
        for positions, advance in ((row.positions, last), (-row.positions, first)):
            is_ahead = positions > _cut_in_a_gap(positions[row.is_in_row], length)
            end = row.part(is_ahead & row.is_in_row)
            periods = replicator.periods_to_part(end.cells.to_blocks())
            if replicator.is_copied(end, periods, self._simulator):
                yield _Front(end.cells.to_blocks(), row.part(is_ahead), advance)


@dataclass(frozen=True)
class _Row:
    """A pattern's cells, as they lie along the line on which a replicator puts its copies."""

    pattern: PatternData
    positions: Array
    """How far along the line each cell is, in the order of `coded_offsets`."""
    is_in_row: Array
    """Whether each cell is active and near the line."""
    share_of_activity: float
    is_obstructed: bool
    """Whether ash lies on the line itself, where copies are sure to come."""
    speed: float
    """The cells by which each end of the row advances in a generation, as seen from its middle."""

    @classmethod
    def of(
        cls, pattern: PatternData, components: Components, replicator: Replicator
    ) -> Self | None:
        """Return a replicator's row in a pattern, or None if its copies do not lie on one line."""
        offsets = np.array(replicator.offsets)
        axis = offsets[-1] - offsets[0]
        normal = np.array([axis[1], -axis[0]])
        if np.ptp(offsets @ normal):
            return None
        # With this scale, a step along a diagonal counts as one cell too.
        scale = np.abs(axis).max() / (axis @ axis)
        cells, copy = pattern.cells.to_blocks(), replicator.start.cells.to_blocks()
        points, _ = cells.coded_offsets()
        owners = components.indices_at(points)
        is_active = ~components.repeats[owners]
        copy_aside = scale * (copy.with_origin(*cells.origin).coded_offsets()[0] @ normal)
        aside = np.abs(scale * (points @ normal) - (copy_aside.min() + copy_aside.max()) / 2)
        is_in_row = is_active & (aside <= _size(replicator.start.frame) + _ROW_MARGIN)
        is_ash = ~is_active & ~components.displacement[owners].any(axis=1)
        return cls(
            pattern,
            positions=scale * (points @ axis),
            is_in_row=is_in_row,
            share_of_activity=is_in_row.sum() / max(is_active.sum(), 1),
            is_obstructed=bool((is_ash & (aside <= np.ptp(copy_aside) / 2)).any()),
            speed=np.abs(axis).max() / (2 * replicator.period),
        )

    def part(self, chosen: Array) -> PatternData:
        """Return the pattern with only the cells of a mask."""
        cells = self.pattern.cells.to_blocks()
        points, codes = cells.coded_offsets()
        kept = Blocks.from_points(points[chosen], cells.origin, codes[chosen])
        return replace(self.pattern, cells=kept)


@lru_cache(maxsize=1024)
def _tried_alone(shape: PatternData, turn: int, generations: int) -> Replicator | None:
    """Return the replicator that a shape is. A census meets the same shapes over and over.

    `turn` says which of a B0 rule's two steps comes first, which comparing patterns does not.
    """
    return replicator_alone(shape, generations, Simulator())


def _periods_to_check(replicator: Replicator, group: Blocks, pattern: PatternData) -> list[int]:
    """Return two or more rising powers of the replicator's prime, as numbers of its periods.

    After the first, the copies of a group are apart. After the last, all in a pattern has collided.
    """
    soon = replicator.periods_to_part(group)
    counts = [soon, replicator.prime * soon]
    while counts[-1] * replicator.period < time_to_collide(_size(pattern.frame)):
        counts.append(replicator.prime * counts[-1])
    return counts


def _is_mostly_copies(components: Components) -> bool:
    """Return whether most of a pattern's activity is in shapes that occur more than once."""
    is_active = ~components.repeats
    _, shapes, counts = np.unique(
        components.shape_hash[is_active], return_inverse=True, return_counts=True
    )
    sizes = components.sizes()[is_active]
    return bool(2 * sizes[counts[shapes] > 1].sum() > sizes.sum())


def _size(box: Box) -> int:
    return max(box.width, box.height)


def _cut_in_a_gap(positions: Array, length: float) -> float:
    """Return a position one to two `length`s before the last of some, and far from all of them."""
    last = positions.max()
    low, high = last - 2 * length, last - length
    stops = np.unique(
        np.concatenate([[low, high], positions[(low < positions) & (positions < high)]])
    )
    widest = int(np.diff(stops).argmax())
    return float(stops[widest] + stops[widest + 1]) / 2
