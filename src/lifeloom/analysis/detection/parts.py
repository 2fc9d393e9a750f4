"""Deciding a pattern part by part, when its parts go different ways or keep different time.

The pieces that a pattern falls into over a `window` of generations cannot affect each other within it.
Those that repeat after the window are taken together, one part for each velocity. Each of the others
is a part of its own, and is watched alone for its period.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Self

import numpy as np

from lifeloom.analysis.cycles import Cycle, Motion, as_a_whole
from lifeloom.analysis.periodicity import Forecast, Rhythm, Trace
from lifeloom.analysis.simulator import Simulator
from lifeloom.cells import Blocks, Box
from lifeloom.cells.blocks import distinct_pairs
from lifeloom.engines.ltl.survey import coarse_pieces
from lifeloom.engines.tiles.moving_boxes import (
    BODY,
    BOTTOM,
    DX,
    DY,
    LEFT,
    RIGHT,
    TOP,
    first_meeting,
)
from lifeloom.engines.tiles.survey import REPEATS, START, STOP, Survey, X, Y, independent_pieces
from lifeloom.jit import Array
from lifeloom.model.pattern_data import PatternData
from lifeloom.rules import Circuit

_MOST_WORK, _MOST_POINTS = 2**23, 2**21  # tile steps and cells of the envelope: a part of a second
_WORK_A_TILE, _WORK_A_POINT = 3, 8  # in each generation of the window; of the envelope
_SHORT_WINDOW = 256  # which any pattern can have
_PAIRS_AT_ONCE = 2**22
_WINDOWS_WATCHED = 3  # enough to see a gun of that period bear out its rhythm
_MOST_WATCHED = 64  # irregular pieces, when the repeating ones are wanted
_MOST_GROWTH = 50  # cells a generation; a part that gains more is exploding


class Parts:
    """An unbounded pattern, cut into parts over an even window."""

    def __init__(
        self, moment: PatternData, window: int, found: Survey, simulator: Simulator
    ) -> None:
        self._pattern, self._window, self._simulator = moment, window, simulator
        self._pieces, self._envelope = found.pieces, found.points[:, [X, Y]]
        self._irregular = np.flatnonzero(self._pieces[:, REPEATS] == 0)

    @classmethod
    def of(cls, moment: PatternData, window: int, simulator: Simulator) -> Self | None:
        """None if cutting the pattern would take too long, or too much memory."""
        cells = moment.content.blocks()
        if len(cells.keys) * (window - _SHORT_WINDOW) > _MOST_WORK:
            return None
        simulator.work += _WORK_A_TILE * len(cells.keys) * window
        if not isinstance(moment.rule, Circuit):
            pieces = coarse_pieces(moment, window, simulator.resources, simulator.poll)
            return cls(moment, window, pieces, simulator)
        most_points = _MOST_POINTS + 32 * cells.population
        found = independent_pieces(moment, window, simulator.resources, most_points)
        simulator.work += _WORK_A_POINT * (len(found.points) if found else most_points)
        return found and cls(moment, window, found, simulator)

    @property
    def all_repeat(self) -> bool:
        """Whether every piece repeats after the window."""
        return not len(self._irregular)

    def keeps_within(self, box: Box) -> bool:
        """Whether all that happens in the window does so inside a box."""
        inside = box.moved(*(-offset for offset in self._pattern.content.blocks().origin))
        x, y = self._envelope.T
        return bool(
            ((x >= inside.x) & (x < inside.right) & (y >= inside.y) & (y < inside.bottom)).all()
        )

    def decide(self) -> tuple[Forecast, Motion | None] | None:
        """The populations to come if the parts never meet; and their motion, if each repeats.

        None if one of them has no rhythm.
        """
        window, simulator = self._window, self._simulator
        rhythms: list[Rhythm] = []
        cycles: list[Cycle | None] = []
        for part, members in self._parts():
            piece = self._pieces[members[0]]
            if piece[REPEATS]:
                repeating = Cycle(part, window, (int(piece[DX]), int(piece[DY])))
                rhythms.append(repeating.populations(simulator))
                cycle: Cycle | None = repeating
            elif forecast := self._forecast_alone(part):
                rhythms += forecast.rhythms
                cycle = self._cycle_alone(part, forecast)
            else:
                return None
            cycles.append(cycle)
        found = tuple(filter(None, cycles))
        motion = self._motion(found) if len(found) == len(cycles) else None
        return Forecast(tuple(rhythms)), motion

    def repeating(self) -> list[Cycle]:
        """Return the cycles of the parts that repeat by themselves, in a pattern that grows."""
        # If just one piece is irregular, that is the one that grows.
        worth_watching = 1 < len(self._irregular) <= _MOST_WATCHED
        cycles: list[Cycle | None] = []
        for part, members in self._parts(with_irregular=worth_watching):
            piece = self._pieces[members[0]]
            if piece[REPEATS]:
                cycles.append(Cycle(part, self._window, (int(piece[DX]), int(piece[DY]))))
            elif forecast := self._forecast_alone(part):
                cycles.append(self._cycle_with_its_sparks(part, forecast))
        return [cycle.shortest(self._simulator) for cycle in cycles if cycle]

    def _cycle_with_its_sparks(self, part: PatternData, forecast: Forecast) -> Cycle | None:
        """A spaceship's dying sparks can be pieces of their own. It has them again a window later."""
        later = self._simulator.later(part, self._window)
        if not (later.content.extent and (cycle := self._cycle_alone(later, forecast))):
            return None
        cycle = cycle.from_generation(part.generation, self._simulator)
        extra = cycle.moment.content.blocks().without(self._pattern.content.blocks())
        return None if extra.extent else cycle

    def _cycle_alone(self, part: PatternData, forecast: Forecast) -> Cycle | None:
        tries = 0 if forecast.degree else self._window // forecast.period
        return as_a_whole(part, forecast.period, tries, self._simulator)

    def _parts(self, with_irregular: bool = True) -> Iterator[tuple[PatternData, Array]]:
        """Each part and its pieces: first the irregular ones, then the others by velocity."""
        pieces, cells = self._pieces, self._pattern.content.blocks()
        points, codes = cells.coded_offsets()
        keys, places = distinct_pairs(*np.concatenate([self._envelope, points]).T)
        owners = np.zeros(len(keys), np.int64)
        owners[places[: len(self._envelope)]] = np.arange(len(pieces)).repeat(
            pieces[:, STOP] - pieces[:, START]
        )
        labels = len(self._irregular) + distinct_pairs(pieces[:, DX], pieces[:, DY])[1]
        labels[self._irregular] = np.arange(len(self._irregular))
        of_cells = labels[owners[places[len(self._envelope) :]]]
        for label in np.unique(labels)[0 if with_irregular else len(self._irregular) :]:
            chosen = of_cells == label
            part = Blocks.from_points(points[chosen], cells.origin, codes[chosen])
            yield replace(self._pattern, content=part), np.flatnonzero(labels == label)

    def _forecast_alone(self, part: PatternData) -> Forecast | None:
        generations, population = _WINDOWS_WATCHED * self._window, part.content.population
        trace = Trace(part.generation, population)
        most = 2 * population + _MOST_GROWTH * generations
        trace.extend(self._simulator.populations(part, generations, most))
        forecast, lasted = trace.forecast(most_degree=1) or (None, 0)
        return forecast if lasted > generations // 2 else None

    def _motion(self, cycles: tuple[Cycle, ...]) -> Motion:
        """The cycles, in the order of `_parts`, with the time for which they keep apart."""
        lone = cycles[: len(self._irregular)]
        unit = math.lcm(self._window, *(cycle.period for cycle in lone if any(cycle.shift)))
        bodies = self._pieces[:, :BODY].copy()
        bodies[:, DX : DY + 1] *= unit // self._window
        for index, cycle in zip(self._irregular, lone, strict=True):
            envelope = self._envelope[self._pieces[index, START] : self._pieces[index, STOP]]
            travel = [math.ceil(abs(speed) * self._window) for speed in cycle.velocity]
            bodies[index, [LEFT, TOP]] = envelope.min(axis=0) - travel
            bodies[index, [RIGHT, BOTTOM]] = envelope.max(axis=0) + travel
            bodies[index, [DX, DY]] = [int(speed * unit) for speed in cycle.velocity]
        time = self._first_meeting(bodies)
        return Motion(self._pattern, cycles, None if time == math.inf else int(time * unit))

    def _first_meeting(self, bodies: Array) -> float:
        """Bodies of one velocity cannot meet, however many they are."""
        time = math.inf
        velocities, kinds = distinct_pairs(bodies[:, DX], bodies[:, DY])
        for kind in np.flatnonzero(velocities.any(axis=1)):
            ships, others = bodies[kinds == kind], bodies[kinds != kind]
            stride = _PAIRS_AT_ONCE // (len(others) + 1) + 1
            for start in range(0, len(ships), stride):
                self._simulator.poll()
                time = min(time, first_meeting(ships[start : start + stride], others, 1))
        return time
