"""Guessing what makes a pattern grow. The checker confirms a guess before it is reported.

After one *lap*, a common period of everything in it, a gun's cells are all there again, with more beyond.
What does change in a lap, spaceships aside, is the *works* of a puffer or a rake, and those turn up again,
moved. Seen from the works all that they emit repeats too, which gives their own, often shorter, period.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal, NamedTuple

from lifeloom.analysis.components.separation import (
    amid_activity,
    listed,
    pieces_over,
    without_ships,
)
from lifeloom.analysis.periodicity import Forecast, prime_factors
from lifeloom.analysis.simulator import Simulator
from lifeloom.cells import Blocks, Box
from lifeloom.cells.merging import ONLY_LEFT, SHARED, UNLIKE
from lifeloom.engines.tiles.moving_boxes import BOTTOM, LEFT, RIGHT, TOP
from lifeloom.engines.tiles.survey import SHAPE, START, STOP, pieces_of
from lifeloom.model.pattern_data import PatternData

Growth = Literal["gun", "puffer", "rake", "quadratic", "other"]

_MOST_WORK, _WORK_A_CELL = 10**7, 20  # the first two laps are tried whatever they take
_LONGEST_RHYTHM = 2**17
_MOST_RHYTHMS, _MOST_MOVING_RHYTHMS = 256, 24  # in a lap
_MOST_WORKS, _MOST_GUESSES = 16, 64
_LEAST_GUN = 8  # cells


class Works(NamedTuple):
    """Where cells are at work, and how far they move in a period."""

    box: Box
    shift: tuple[int, int] = (0, 0)


@dataclass(frozen=True)
class Mechanism:
    """How a pattern grows from some generation on. With no `works`, the period is its population's."""

    moment: PatternData
    kind: Growth
    period: int
    rate: Fraction
    """The mean gain of cells in a generation, if that is steady."""
    works: tuple[Works, ...] = ()

    @property
    def displacement(self) -> tuple[int, int]:
        """That of the works in a period, if all go one way."""
        return self.works[0].shift if len(self.works) == 1 else (0, 0)


def mechanism_of(moment: PatternData, forecast: Forecast, simulator: Simulator) -> Mechanism:
    """That of a pattern whose population goes on as forecast."""
    rhythm = math.lcm(forecast.period, len(moment.setting.phases))
    unknown = Mechanism(moment, "other", forecast.period, forecast.gain / forecast.period)
    if forecast.degree > 1:
        unknown = replace(unknown, kind="quadratic", rate=Fraction())
    cells = moment.content.blocks()
    if rhythm > _LONGEST_RHYTHM:
        return unknown
    solid, _ = without_ships(moment, simulator)
    if not solid.extent:
        return unknown
    engine, later, inside = simulator.start(moment), [cells], cells.blocks(solid.extent)
    most_work = simulator.work + _MOST_WORK
    for count in range(1, _MOST_RHYTHMS + 1):
        if count > 2 and simulator.work > most_work:
            break
        simulator.step(engine, rhythm)
        gun = replace(unknown, kind="gun", period=count * rhythm, works=(Works(solid.extent),))
        if not _lost(inside, engine.blocks(solid.extent)).extent and _lasts(gun, 2, simulator):
            swells = forecast.degree > 1 or _is_wick(cells, engine.cells().blocks(), simulator)
            return unknown if swells else _shortest(gun, simulator)
        if count > 2 * _MOST_MOVING_RHYTHMS:
            continue
        later.append(engine.cells().blocks())
        if count % 2:
            continue
        lap = count // 2 * rhythm
        once = replace(moment, content=later[count // 2], generation=moment.generation + lap)
        if found := _moving(replace(unknown, period=lap), solid, once, later[count], simulator):
            return _shortest(found, simulator) if _is_alone(found, once, simulator) else unknown
    return unknown


def _lost(earlier: Blocks, later: Blocks) -> Blocks:
    return earlier.combined(later, ONLY_LEFT + UNLIKE)


def _moving(
    guess: Mechanism, solid: Blocks, once: PatternData, twice: Blocks, simulator: Simulator
) -> Mechanism | None:
    """The works, if those that change in one lap are the same that change in the next."""
    first, second = guess.moment.content.blocks(), once.content.blocks()
    before = _lost(solid, second)
    if not before.extent or before.population > _lost(second, twice).population:
        return None
    next_solid, _ = without_ships(once, simulator)
    simulator.work += _WORK_A_CELL * second.population
    after = _lost(next_solid, twice)
    if before.population != after.population:
        return None
    works = _paired(replace(once, content=before), replace(once, content=after), simulator)
    if not works or any(
        _lost(before.blocks(box).moved(2 * dx, 2 * dy), twice).extent for box, (dx, dy) in works
    ):
        return None
    kind = guess.kind
    if kind != "quadratic" and len(works) == 1:
        # Seen from the works, only what the start left behind goes missing; unless a gun does too.
        missing = {
            _lost(earlier.moved(*works[0].shift), later).population
            for earlier, later in ((first, second), (second, twice))
        }
        if len(missing) == 1 and not _is_wick(solid, next_solid, simulator):
            kind = "rake" if next_solid.population == solid.population else "puffer"
    return replace(guess, kind=kind, works=works)


def _is_alone(found: Mechanism, once: PatternData, simulator: Simulator) -> bool:
    """Whether all that is at work goes with the works. A gun that pushes something along does not."""
    if found.kind not in ("puffer", "rake"):
        return True
    dx, dy = found.displacement
    behind = _lost(found.moment.content.blocks(), once.content.blocks().moved(-dx, -dy))
    finds = amid_activity(found.moment, simulator) if behind.population > _LEAST_GUN else ()
    active = listed(each for each in finds if not each.members[0].period)
    return not any(member.cells.combined(behind, SHARED).extent for member in active)


def _is_wick(earlier: Blocks, later: Blocks, simulator: Simulator) -> bool:
    """Whether what grows is all of a piece: the most cells that touch have become more."""

    def most(cells: Blocks) -> int:
        found = pieces_of(cells, cells.places(), 1, simulator.resources)
        return int((found.pieces[:, STOP] - found.pieces[:, START]).max(initial=0)) if found else 0

    return most(later) > most(earlier)


def _paired(before: PatternData, after: PatternData, simulator: Simulator) -> tuple[Works, ...]:
    """Groups of islands, each with the shift that takes all of it to its later self."""
    x, y = origin = before.content.blocks().origin
    after = replace(after, content=after.content.blocks().regridded(*origin))
    old, new = (pieces_over(each, 0, simulator).pieces for each in (before, after))
    left = old[(old[:, START] - old[:, STOP]).argsort()][
        :, [SHAPE, LEFT, TOP, RIGHT, BOTTOM]
    ].tolist()
    corners = defaultdict(set)
    for shape, *corner in new[:, [SHAPE, LEFT, TOP]].tolist():
        corners[shape].add(tuple(corner))

    def following(shift: tuple[int, int]) -> list[list[int]]:
        return [
            each for each in left if (each[1] + shift[0], each[2] + shift[1]) in corners[each[0]]
        ]

    works: list[Works] = []
    while left:
        shape, across, down, _, _ = left[0]  # the largest has the fewest lookalikes
        shifts = sorted(
            ((u - across, v - down) for u, v in corners[shape]), key=lambda d: math.hypot(*d)
        )
        if not shifts or len(works) == _MOST_WORKS:
            return ()
        shift = max(shifts[:_MOST_GUESSES], key=lambda shift: len(following(shift)))
        group = {tuple(each) for each in following(shift)}
        _, lefts, tops, rights, bottoms = zip(*group, strict=True)
        box = Box.between(min(lefts), min(tops), max(rights) + 1, max(bottoms) + 1)
        works.append(Works(box.moved(x, y), shift))
        left = [each for each in left if tuple(each) not in group]
    return tuple(works)


def _shortest(found: Mechanism, simulator: Simulator) -> Mechanism:
    """The same, with the least period at which all within the works' boxes repeats."""
    shifts = [way for works in found.works for way in works.shift]
    for factor in prime_factors(
        math.gcd(found.period // len(found.moment.setting.phases), *shifts)
    )[::-1]:
        works = tuple(Works(box, (dx // factor, dy // factor)) for box, (dx, dy) in found.works)
        if _lasts(
            shorter := replace(found, period=found.period // factor, works=works), factor, simulator
        ):
            found = shorter
    return found


def _lasts(found: Mechanism, laps: int, simulator: Simulator) -> bool:
    """Whether nothing in the works' boxes is lost in any of some periods. One may just add to them."""
    engine = simulator.start(found.moment)
    for lap in range(laps):
        moving = [(box.moved(lap * dx, lap * dy), dx, dy) for box, (dx, dy) in found.works]
        earlier = [engine.blocks(box).moved(dx, dy) for box, dx, dy in moving]
        simulator.step(engine, found.period)
        if any(
            _lost(cells, engine.blocks(cells.extent or Box(0, 0, 0, 0))).extent for cells in earlier
        ):
            return False
    return True
