"""Guessing what makes a pattern grow. The checker confirms a guess before it is reported.

After a common period of everything in it, a gun's cells are all there again, with more cells beyond them.
Apart from spaceships, the cells that do change in such a period are the *active region* of a puffer or a
rake, and they turn up again displaced. Seen from the active region, all that it emits repeats too. That
gives the mechanism's own period, which is often shorter.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal, NamedTuple

from lifeloom.analysis.components.separation import (
    components_over,
    each_object,
    objects_amid_activity,
    without_ships,
)
from lifeloom.analysis.periodicity import Forecast, prime_factors
from lifeloom.analysis.simulator import Simulator
from lifeloom.cells import Blocks, Box
from lifeloom.cells.blocks.merging import DIFFERENT_CODES, ONLY_LEFT, SHARED
from lifeloom.cells.components import TOUCHING, components_of
from lifeloom.model.pattern_data import PatternData

MechanismName = Literal["gun", "puffer", "rake", "quadratic", "replicator", "other"]
"""The name of a way of growing."""

_MAX_WORK = 10**7
"""The work that the guessing may take. The first two multiples of the period are tried regardless."""
_WORK_PER_CELL = 20
"""The work that is counted for each cell of a pattern whose spaceships are taken out."""
_MAX_POPULATION_PERIOD = 2**17
"""No mechanism is looked for if the population's period is longer than this."""
_MAX_GUN_MULTIPLE, _MAX_MOVING_MULTIPLE = 256, 24
"""The multiples of the population's period that are tried for a gun, and for a mechanism that moves."""
_MAX_REGIONS = 16
"""A pattern with more active regions of different velocities than this is left unexplained."""
_MAX_DISPLACEMENTS_TRIED = 64
"""For each active region, only this many of the shortest possible displacements are tried."""
_SMALLEST_GUN = 8
"""If no more cells than this stay behind a puffer or a rake, they cannot be a gun."""


class ActiveRegion(NamedTuple):
    """The box around the cells that make a pattern grow, and how far it moves in a period."""

    box: Box
    displacement: tuple[int, int] = (0, 0)


@dataclass(frozen=True)
class Mechanism:
    """How a pattern grows from some generation on. With no active region, the period is the population's."""

    pattern: PatternData
    name: MechanismName
    period: int
    rate: Fraction
    """The mean gain of cells in a generation, if that is steady."""
    active_regions: tuple[ActiveRegion, ...] = ()

    @property
    def displacement(self) -> tuple[int, int]:
        """How far the active region moves in a period. It is (0, 0) unless there is just one region."""
        return self.active_regions[0].displacement if len(self.active_regions) == 1 else (0, 0)


def guess_mechanism(pattern: PatternData, forecast: Forecast, simulator: Simulator) -> Mechanism:
    """Guess the mechanism of a growing pattern whose population goes on as forecast."""
    base_period = math.lcm(forecast.period, len(pattern.setting.phases))
    unknown = Mechanism(pattern, "other", forecast.period, forecast.gain / forecast.period)
    if forecast.degree > 1:
        unknown = replace(unknown, name="quadratic", rate=Fraction())
    if base_period > _MAX_POPULATION_PERIOD:
        return unknown
    cells = pattern.cells.to_blocks()
    core, _ = without_ships(pattern, simulator)
    if not core.extent:
        return unknown
    engine, in_core_box = simulator.start(pattern), cells.to_blocks(core.extent)
    history = [cells]  # These are the cells after each multiple of the base period.
    work_limit = simulator.work + _MAX_WORK
    for multiple in range(1, _MAX_GUN_MULTIPLE + 1):
        if multiple > 2 and simulator.work > work_limit:
            break
        simulator.step(engine, base_period)
        regions = (ActiveRegion(core.extent),)
        gun = replace(unknown, name="gun", period=multiple * base_period, active_regions=regions)
        is_intact = not _lost(in_core_box, engine.blocks(core.extent)).extent
        if is_intact and _regions_persist(gun, 2, simulator):
            if forecast.degree > 1 or _is_wick(cells, engine.cells().to_blocks(), simulator):
                return unknown
            return _with_least_period(gun, simulator)
        # A moving mechanism is recognised from two of its periods.
        if multiple > 2 * _MAX_MOVING_MULTIPLE:
            continue
        history.append(engine.cells().to_blocks())
        if multiple % 2:
            continue
        period = multiple // 2 * base_period
        after_one = replace(
            pattern, cells=history[multiple // 2], generation=pattern.generation + period
        )
        guess = replace(unknown, period=period)
        if found := _moving_mechanism(guess, core, after_one, history[multiple], simulator):
            if not _leaves_no_activity(found, after_one, simulator):
                found = replace(found, name="other")
            return _with_least_period(found, simulator)
    return unknown


def _lost(earlier: Blocks, later: Blocks) -> Blocks:
    """Return the earlier cells that are missing from the later cells, or have another state there."""
    return earlier.combined(later, ONLY_LEFT + DIFFERENT_CODES)


def _moving_mechanism(
    guess: Mechanism, core: Blocks, after_one: PatternData, after_two: Blocks, simulator: Simulator
) -> Mechanism | None:
    """Complete a guess, if the cells that change in its first period change again, moved, in the second.

    `core` is the pattern without its spaceships. `after_one` and `after_two` are one and two periods on.
    """
    first, second = guess.pattern.cells.to_blocks(), after_one.cells.to_blocks()
    before = _lost(core, second)
    if not before.extent or before.population > _lost(second, after_two).population:
        return None
    next_core, _ = without_ships(after_one, simulator)
    simulator.work += _WORK_PER_CELL * second.population
    after = _lost(next_core, after_two)
    if before.population != after.population:
        return None
    regions = _match_regions(
        replace(after_one, cells=before), replace(after_one, cells=after), simulator
    )
    if not regions:
        return None
    for box, (dx, dy) in regions:
        if _lost(before.to_blocks(box).moved(2 * dx, 2 * dy), after_two).extent:
            return None
    name = guess.name
    if name != "quadratic" and len(regions) == 1:
        # Seen from the active region, only the debris of the start goes missing, and equally much in each
        # period. If the amounts differ, a gun is being left behind too.
        missing = {
            _lost(earlier.moved(*regions[0].displacement), later).population
            for earlier, later in ((first, second), (second, after_two))
        }
        if len(missing) == 1 and not _is_wick(core, next_core, simulator):
            name = "rake" if next_core.population == core.population else "puffer"
    return replace(guess, name=name, active_regions=regions)


def _leaves_no_activity(found: Mechanism, after_one: PatternData, simulator: Simulator) -> bool:
    """Return whether all activity moves with a puffer or rake. A gun that pushes an object along fails."""
    if found.name not in ("puffer", "rake"):
        return True
    dx, dy = found.displacement
    behind = _lost(found.pattern.cells.to_blocks(), after_one.cells.to_blocks().moved(-dx, -dy))
    if behind.population <= _SMALLEST_GUN:
        return True
    groups = objects_amid_activity(found.pattern, simulator)
    active = each_object(group for group in groups if not group.objects[0].period)
    return not any(each.cells.combined(behind, SHARED).extent for each in active)


def _is_wick(earlier: Blocks, later: Blocks, simulator: Simulator) -> bool:
    """Return whether the growth is connected, which shows as a larger largest group of touching cells."""

    def largest(cells: Blocks) -> int:
        components = components_of(cells, cells.occupancy(), TOUCHING, simulator.resources.allows)
        return int(components.sizes().max(initial=0)) if components else 0

    return largest(later) > largest(earlier)


def _match_regions(
    before: PatternData, after: PatternData, simulator: Simulator
) -> tuple[ActiveRegion, ...]:
    """Group the components of `before` by the displacement that takes each to a copy in `after`.

    Return a region for each group, or no regions if some component has no copy.
    """
    origin = before.cells.to_blocks().origin
    after = replace(after, cells=after.cells.to_blocks().with_origin(*origin))
    old, new = (components_over(each, 0, simulator) for each in (before, after))
    shapes, corners = old.shape_hash.tolist(), old.top_left.tolist()
    new_corners: defaultdict[int, set[tuple[int, int]]] = defaultdict(set)
    for shape, (x, y) in zip(new.shape_hash.tolist(), new.top_left.tolist(), strict=True):
        new_corners[shape].add((x, y))
    # The largest components go first, because they have the fewest lookalikes.
    unmatched: list[int] = (-old.sizes()).argsort().tolist()

    def matched_by(displacement: tuple[int, int]) -> list[int]:
        dx, dy = displacement
        return [
            index
            for index in unmatched
            if (corners[index][0] + dx, corners[index][1] + dy) in new_corners[shapes[index]]
        ]

    regions: list[ActiveRegion] = []
    while unmatched:
        left, top = corners[unmatched[0]]
        candidates = [(x - left, y - top) for x, y in new_corners[shapes[unmatched[0]]]]
        if not candidates or len(regions) == _MAX_REGIONS:
            return ()
        candidates.sort(key=lambda each: math.hypot(*each))
        best = max(candidates[:_MAX_DISPLACEMENTS_TRIED], key=lambda each: len(matched_by(each)))
        group = matched_by(best)
        box = Box.between(
            *old.top_left[group].min(axis=0).tolist(), *old.bottom_right[group].max(axis=0).tolist()
        )
        regions.append(ActiveRegion(box.moved(*origin), best))
        matched = set(group)
        unmatched = [index for index in unmatched if index not in matched]
    return tuple(regions)


def _with_least_period(found: Mechanism, simulator: Simulator) -> Mechanism:
    """Return a mechanism with the least period at which all the cells in its active regions repeat."""
    distances = [distance for region in found.active_regions for distance in region.displacement]
    divisor = math.gcd(found.period // len(found.pattern.setting.phases), *distances)
    for factor in prime_factors(divisor)[::-1]:
        regions = tuple(
            ActiveRegion(box, (dx // factor, dy // factor))
            for box, (dx, dy) in found.active_regions
        )
        shorter = replace(found, period=found.period // factor, active_regions=regions)
        if _regions_persist(shorter, factor, simulator):
            found = shorter
    return found


def _regions_persist(found: Mechanism, periods: int, simulator: Simulator) -> bool:
    """Return whether the active regions lose no cell in any of some periods. They may gain cells."""
    engine = simulator.start(found.pattern)
    for elapsed in range(periods):
        expected = [
            engine.blocks(box.moved(elapsed * dx, elapsed * dy)).moved(dx, dy)
            for box, (dx, dy) in found.active_regions
        ]
        simulator.step(engine, found.period)
        for cells in expected:
            if cells.extent and _lost(cells, engine.blocks(cells.extent)).extent:
                return False
    return True
