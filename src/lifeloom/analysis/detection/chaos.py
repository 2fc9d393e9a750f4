"""The evidence that a pattern is chaotic, and not just orderly in a way that was not confirmed.

Two things must hold over the next `WATCHED` generations. The population follows no rhythm. And many cells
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

_LEAST_TURNOVER = 1 / 5  # of the population
_MOST_CELLS = 2**22  # among which spaceships are told apart
_MOST_SHAPES = 256  # that are tried as spaceships


def shows_chaos(populations: Array, died: int, born: int) -> bool:
    """Return whether the watched generations show chaos.

    `populations` starts with the generation before them. `died` and `born` compare that with the last.
    """
    if max(died, born) < _LEAST_TURNOVER * populations[0]:
        return False
    _, lasted = Trace.of(0, populations).forecast(most_degree=2) or (None, 0)
    return lasted < len(populations) // 4


def is_chaotic(moment: PatternData, simulator: Simulator) -> bool:
    """Step a pattern on, and return whether it shows chaos."""
    population, engine = moment.content.population, simulator.start(moment)
    if not moment.size and population > _MOST_CELLS:
        return False
    most = math.inf if moment.size else 2 * population + _MOST_CELLS // 16
    populations = np.append(population, simulator.populations_of(engine, WATCHED, most))
    later = replace(moment, content=engine.cells().blocks(), generation=engine.generation)
    return shows_chaos(
        populations, _lost(moment, later, simulator), _lost(later, moment, simulator)
    )


def _lost(moment: PatternData, other: PatternData, simulator: Simulator) -> int:
    """Count a generation's live cells that are dead in another. Spaceships only change places."""
    cells = moment.content.blocks()
    if not moment.size:
        cells, _ = without_ships(moment, simulator, _MOST_SHAPES)
    return cells.alive().without(other.content.blocks().alive()).population
