"""Deciding a finite world part by part: its spaceships, and the rest.

A spaceship may take millions of generations to go round a torus, or to reach an edge or an obstacle.
Arithmetic tells when that happens, so those generations need not be stepped.
"""

import math
from collections import defaultdict
from dataclasses import replace
from itertools import combinations

import numpy as np

from lifeloom.analysis.components.separation import envelope_of, ships_within_edges, widened
from lifeloom.analysis.cycles import Cycle, Motion, as_a_whole
from lifeloom.analysis.simulator import Simulator
from lifeloom.cells import Blocks
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.surface import DEAD_EDGES, PLANE, TORUS, Surface
from lifeloom.model.torus import is_torus, moves_to_reach

_MOST_PAIRS = 2**23  # of cells that are compared, for two parts
_MULTIPLES_TRIED = 12  # of the population's period, as the cells can take longer to repeat


def motion_within_edges(
    moment: PatternData, population_period: int, simulator: Simulator
) -> Motion | None:
    """Return how a finite world's spaceships and its other cells repeat, and how long they keep apart.

    The result is None if there are no spaceships, or if the other cells do not repeat without them.
    """
    surface, rule = moment.surface, moment.rule
    wraps = is_torus(surface) and rule.keeps_shift(1, 0)
    if rule.fills_empty_space or not (wraps or surface.kind == DEAD_EDGES):
        return None
    by_velocity = defaultdict(list)
    for ship in ships_within_edges(moment, simulator):
        by_velocity[ship.velocity].append(ship)
    if not by_velocity:
        return None
    rest, cycles = moment.content.blocks(), []
    setting = moment.setting if wraps else replace(moment.setting, surface=PLANE)
    for ships in by_velocity.values():
        cells = Blocks.union([ship.cells for ship in ships])
        period = math.lcm(*(ship.period or 1 for ship in ships))
        cycles.append(
            as_a_whole(PatternData(cells, setting, moment.generation), period, 1, simulator)
        )
        rest = rest.without(cells)
    if rest.extent:
        others = replace(moment, content=rest)
        cycles.append(as_a_whole(others, population_period, _MULTIPLES_TRIED, simulator))
    found = tuple(cycle for cycle in cycles if cycle)
    if len(found) < len(cycles):
        return None
    times = [_time_to_meet(a, b, surface, simulator) for a, b in combinations(found, 2)]
    if not wraps:
        times += [
            _time_to_an_edge(cycle, surface, simulator) for cycle in found if any(cycle.shift)
        ]
    return Motion(moment, found, min((time for time in times if time is not None), default=None))


def _time_to_meet(a: Cycle, b: Cycle, surface: Surface, simulator: Simulator) -> int | None:
    """Return the generations for which two parts are sure to keep apart; None if they always do."""
    unit = math.lcm(*(cycle.period for cycle in (a, b) if any(cycle.shift)))
    first, second = (
        envelope_of(cycle.moment, unit if any(cycle.shift) else cycle.period, simulator)
        for cycle in (a, b)
    )
    near = widened(first, 2 * a.moment.rule.reach).regridded(0, 0).offsets()
    obstacles = second.regridded(0, 0).offsets()
    if len(near) * len(obstacles) > _MOST_PAIRS:
        return 0
    dx, dy = (int((own - other) * unit) for own, other in zip(a.velocity, b.velocity, strict=True))
    # Joining dead edges can only add meetings, and those come after an edge is reached.
    gaps = (obstacles[:, None] - near).reshape(-1, 2)
    moves = moves_to_reach(gaps, (dx, dy), replace(surface, kind=TORUS))
    return None if moves is None else moves * unit


def _time_to_an_edge(cycle: Cycle, surface: Surface, simulator: Simulator) -> int:
    """Return the generations for which a spaceship is sure to keep clear of the dead edges."""
    extent, world = envelope_of(cycle.moment, cycle.period, simulator).extent, surface.box
    assert extent and world
    if extent.overlap(world) != extent:
        return 0
    behind = np.array([extent.x, extent.y])
    ahead = np.array([world.right - extent.right, world.bottom - extent.bottom])
    shift = np.array(cycle.shift)
    room = np.where(shift > 0, ahead, behind)[shift != 0]
    return int((room // abs(shift[shift != 0])).min()) * cycle.period
