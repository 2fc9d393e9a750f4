"""Finding how a world with edges repeats, part by part.

A spaceship may take millions of generations to go round a torus, or to reach an edge or an obstacle.
Arithmetic tells when that happens, so those generations need not be stepped.
"""

import math
from collections import defaultdict
from dataclasses import replace
from itertools import combinations

import numpy as np

from lifeloom import limits
from lifeloom.analysis.components.separation import envelope_of, ships_within_edges, widened
from lifeloom.analysis.cycles import Cycle, Motion, as_a_whole
from lifeloom.analysis.detection.parts import Parts
from lifeloom.analysis.simulator import Simulator
from lifeloom.cells import Blocks, Box
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.surface import DEAD_EDGES, PLANE, TORUS, Surface
from lifeloom.model.torus import is_torus, moves_to_reach

_MOST_PAIRS = 2**23  # For two parts, at most this many pairs of cells are compared.
_MULTIPLES_TRIED = 12  # The cells may take this many of the population's periods to repeat.


def motion_clear_of_edges(pattern: PatternData, window: int, simulator: Simulator) -> Motion | None:
    """Return how a world's parts repeat in place, if all keep off its edges for `window` generations.

    Such parts do as they would on the plane.
    """
    far = limits.SPAN
    frame = pattern.surface.frame(Box.between(-far, -far, far, far)) or pattern.frame
    inner, box = frame.grown(-1), pattern.content.extent
    if not box or box.overlap(inner) != box:
        return None
    on_plane = replace(pattern, setting=replace(pattern.setting, surface=PLANE))
    parts = Parts.of(on_plane, window, simulator)
    if not (parts and parts.keeps_within(inner)):
        return None
    _, motion = parts.decide() or (None, None)
    return motion if motion and motion.displacement == (0, 0) else None


def motion_within_edges(
    pattern: PatternData, population_period: int, simulator: Simulator
) -> Motion | None:
    """Return how a finite world's spaceships and its other cells repeat, and how long they keep apart.

    The result is None if there are no spaceships, or if the other cells do not repeat without them.
    """
    surface, rule = pattern.surface, pattern.rule
    wraps = is_torus(surface) and rule.keeps_shift(1, 0)
    if rule.fills_empty_space or not (wraps or surface.kind == DEAD_EDGES):
        return None
    by_velocity = defaultdict(list)
    for ship in ships_within_edges(pattern, simulator):
        by_velocity[ship.velocity].append(ship)
    if not by_velocity:
        return None
    rest, cycles = pattern.content.blocks(), []
    setting = pattern.setting if wraps else replace(pattern.setting, surface=PLANE)
    for ships in by_velocity.values():
        cells = Blocks.union([ship.cells for ship in ships])
        period = math.lcm(*(ship.period or 1 for ship in ships))
        cycles.append(
            as_a_whole(PatternData(cells, setting, pattern.generation), period, 1, simulator)
        )
        rest = rest.without(cells)
    if rest.extent:
        others = replace(pattern, content=rest)
        cycles.append(as_a_whole(others, population_period, _MULTIPLES_TRIED, simulator))
    found = tuple(cycle for cycle in cycles if cycle)
    if len(found) < len(cycles):
        return None
    times = [_time_to_meet(a, b, surface, simulator) for a, b in combinations(found, 2)]
    if not wraps:
        times += [
            _time_to_an_edge(cycle, surface, simulator) for cycle in found if any(cycle.shift)
        ]
    return Motion(pattern, found, min((time for time in times if time is not None), default=None))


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
