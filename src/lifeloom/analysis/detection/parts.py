"""Deciding a pattern part by part, when its parts have different velocities or periods.

A pattern's components over a `window` of generations cannot affect each other within that window. The
components that repeat after the window are taken together, as one part for each velocity. Each of the
others is *irregular*: it is a part of its own, and is stepped alone to find its period.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Self

import numpy as np

from lifeloom import engines
from lifeloom.analysis.components.coarse import coarse_components
from lifeloom.analysis.cycles import Cycle, Motion, as_a_whole
from lifeloom.analysis.periodicity import Forecast, Rhythm, Trace
from lifeloom.analysis.simulator import Simulator
from lifeloom.cells import Blocks, Box
from lifeloom.cells.blocks import distinct_pairs
from lifeloom.cells.components import Components
from lifeloom.cells.moving_boxes import first_meeting_among
from lifeloom.model.pattern_data import PatternData

_MAX_WORK, _MAX_POINTS = 2**23, 2**21
"""The tile steps and the cells of an envelope that splitting may take, which is a fraction of a second."""
_POINTS_PER_CELL = 32
"""The envelope may have this many more cells for each live cell of the pattern."""
_WORK_PER_BLOCK, _WORK_PER_POINT = 3, 8
"""The work that is counted for a block in each generation of the window, and for a cell of the envelope."""
_FREE_WINDOW = 256
"""A window of this many generations is allowed however large the pattern is."""
_WINDOWS_WATCHED = 3
"""An irregular part is stepped for this many windows, which is enough to confirm a gun's period."""
_MAX_WATCHED = 64
"""When only the repeating parts are wanted, more irregular components than this are not stepped."""
_MAX_GROWTH = 50
"""A part that gains more cells than this in each generation is taken to explode."""


class Parts:
    """An unbounded pattern, split into parts over an even window of generations."""

    def __init__(
        self, pattern: PatternData, window: int, components: Components, simulator: Simulator
    ) -> None:
        self._pattern = pattern
        self._window = window
        self._components = components
        self._simulator = simulator
        self._irregular = np.flatnonzero(~components.repeats)

    @classmethod
    def of(cls, pattern: PatternData, window: int, simulator: Simulator) -> Self | None:
        """Split a pattern into parts. Return None if that would take too long or too much memory."""
        cells = pattern.content.blocks()
        if len(cells.keys) * (window - _FREE_WINDOW) > _MAX_WORK:
            return None
        simulator.work += _WORK_PER_BLOCK * len(cells.keys) * window
        if engines.can_find_components(pattern.setting):
            max_points = _MAX_POINTS + _POINTS_PER_CELL * cells.population
            components = engines.find_components(pattern, window, simulator.resources, max_points)
            simulator.work += _WORK_PER_POINT * (
                len(components.points) if components else max_points
            )
        else:
            components = coarse_components(pattern, window, simulator.resources, simulator.poll)
        return cls(pattern, window, components, simulator) if components else None

    @property
    def all_repeat(self) -> bool:
        """Whether every component repeats after the window."""
        return not len(self._irregular)

    def keeps_within(self, box: Box) -> bool:
        """Return whether the pattern stays inside a box throughout the window."""
        left, top = self._pattern.content.blocks().origin
        inside = box.moved(-left, -top)
        x, y = self._components.points.T
        return bool(
            ((x >= inside.x) & (x < inside.right) & (y >= inside.y) & (y < inside.bottom)).all()
        )

    def decide(self) -> tuple[Forecast, Motion | None] | None:
        """Return the populations to come if the parts never meet, and their motion if every part repeats.

        Return None if the population of some part cannot be forecast.
        """
        rhythms: list[Rhythm] = []
        cycles: list[Cycle | None] = []
        for part, cycle in self._parts():
            if cycle:
                rhythms.append(cycle.populations(self._simulator))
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
        # If just one component is irregular, that is the one that grows.
        worth_watching = 1 < len(self._irregular) <= _MAX_WATCHED
        cycles: list[Cycle | None] = []
        for part, cycle in self._parts(with_irregular=worth_watching):
            if cycle:
                cycles.append(cycle)
            elif forecast := self._forecast_alone(part):
                cycles.append(self._cycle_with_sparks(part, forecast))
        return [cycle.shortest(self._simulator) for cycle in cycles if cycle]

    def _cycle_with_sparks(self, part: PatternData, forecast: Forecast) -> Cycle | None:
        """Return the cycle of a part, including any dying sparks of it that are separate components."""
        # A spaceship that has been parted from its sparks has made them again a window later.
        later = self._simulator.later(part, self._window)
        cycle = self._cycle_alone(later, forecast) if later.content.extent else None
        if not cycle:
            return None
        cycle = cycle.from_generation(part.generation, self._simulator)
        extra = cycle.moment.content.blocks().without(self._pattern.content.blocks())
        return None if extra.extent else cycle

    def _cycle_alone(self, part: PatternData, forecast: Forecast) -> Cycle | None:
        """Return a part's cycle, if it repeats after a multiple of its population's period."""
        tries = 0 if forecast.degree else self._window // forecast.period
        return as_a_whole(part, forecast.period, tries, self._simulator)

    def _parts(self, with_irregular: bool = True) -> Iterator[tuple[PatternData, Cycle | None]]:
        """Yield each irregular part with None, and then the part of each velocity with its cycle."""
        cells, irregular_count = self._pattern.content.blocks(), len(self._irregular)
        displacements, velocity_indices = distinct_pairs(*self._components.displacement.T)
        part_of_component = irregular_count + velocity_indices
        part_of_component[self._irregular] = np.arange(irregular_count)
        points, codes = cells.coded_offsets()
        part_of_cell = part_of_component[self._components.indices_at(points)]
        for number in np.unique(part_of_component)[0 if with_irregular else irregular_count :]:
            chosen = part_of_cell == number
            own_cells = Blocks.from_points(points[chosen], cells.origin, codes[chosen])
            part = replace(self._pattern, content=own_cells)
            if number < irregular_count:
                yield part, None
            else:
                dx, dy = displacements[number - irregular_count].tolist()
                yield part, Cycle(part, self._window, (dx, dy))

    def _forecast_alone(self, part: PatternData) -> Forecast | None:
        """Step a part alone, and return a forecast of its population that held for half of that run."""
        generations, population = _WINDOWS_WATCHED * self._window, part.content.population
        trace = Trace(part.generation, population)
        max_population = 2 * population + _MAX_GROWTH * generations
        trace.extend(self._simulator.populations(part, generations, max_population))
        forecast, lasted = trace.forecast(most_degree=1) or (None, 0)
        return forecast if lasted > generations // 2 else None

    def _motion(self, cycles: tuple[Cycle, ...]) -> Motion:
        """Return the motion of some cycles, in the order of `_parts`, with the time that they keep apart."""
        components, irregular_cycles = self._components, cycles[: len(self._irregular)]
        period = math.lcm(
            self._window, *(each.period for each in irregular_cycles if any(each.shift))
        )
        top_left, bottom_right = components.top_left.copy(), components.bottom_right.copy()
        displacement = components.displacement * (period // self._window)
        for index, cycle in zip(self._irregular.tolist(), irregular_cycles, strict=True):
            envelope = components.points_of(index)
            travel = [math.ceil(abs(speed) * self._window) for speed in cycle.velocity]
            top_left[index] = envelope.min(axis=0) - travel
            bottom_right[index] = envelope.max(axis=0) + 1 + travel
            displacement[index] = [int(speed * period) for speed in cycle.velocity]
        periods = first_meeting_among(top_left, bottom_right, displacement, self._simulator.poll)
        return Motion(self._pattern, cycles, None if periods == math.inf else int(periods * period))
