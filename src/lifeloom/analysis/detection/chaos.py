"""The evidence that a pattern is chaotic, and not just orderly in a way that was not confirmed.

Two things must hold over the next `WATCHED` generations. The population shows no period. And many cells
die or are born, spaceships aside. That tells chaos from a circuit, whose signals are irregular too, but
leave its still lifes as they were.
"""

import math
from dataclasses import replace

import numpy as np

from lifeloom.analysis.components.separation import without_ships
from lifeloom.analysis.periodicity import Trace
from lifeloom.analysis.simulator import Simulator
from lifeloom.jit import Array
from lifeloom.model.pattern_data import PatternData

WATCHED = 720
"""The generations that are watched. It is a multiple of the common periods."""

_LEAST_TURNOVER = 1 / 5  # At least this share of the population must die or be born.
_MOST_CELLS = 2**22  # Among more cells than this, telling spaceships apart would take too long.
_MOST_SHAPES = 256  # Only this many of the commonest shapes are tried as spaceships.
_MANY_BLOCKS = 2**12  # A pattern with more blocks is not watched for longer than it was run.


def shows_chaos(populations: Array, died: int, born: int) -> bool:
    """Return whether the watched generations show chaos.

    `populations` starts with the generation before them. `died` and `born` compare that with the last.
    """
    if max(died, born) < _LEAST_TURNOVER * populations[0]:
        return False
    _, lasted = Trace.of(0, populations).forecast(most_degree=2) or (None, 0)
    return lasted < len(populations) // 4


def is_chaotic(pattern: PatternData, budget: int, simulator: Simulator) -> bool:
    """Step a pattern on, after a run of `budget` generations, and return whether it shows chaos."""
    if budget < WATCHED and len(pattern.cells.to_blocks().keys) > _MANY_BLOCKS:
        return False
    population, engine = pattern.cells.population, simulator.start(pattern)
    if not pattern.size and population > _MOST_CELLS:
        return False
    most = math.inf if pattern.size else 2 * population + _MOST_CELLS // 16
    populations = np.append(population, simulator.populations_of(engine, WATCHED, most))
    later = replace(pattern, cells=engine.cells().to_blocks(), generation=engine.generation)
    return shows_chaos(
        populations, _lost(pattern, later, simulator), _lost(later, pattern, simulator)
    )


def _lost(pattern: PatternData, other: PatternData, simulator: Simulator) -> int:
    """Count a generation's live cells that are dead in another. Spaceships only change places."""
    cells = pattern.cells.to_blocks()
    if not pattern.size:
        cells, _ = without_ships(pattern, simulator, _MOST_SHAPES)
    return cells.alive().without(other.cells.to_blocks().alive()).population
