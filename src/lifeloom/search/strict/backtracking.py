"""Growing stable patterns from one live cell, by backtracking.

Each cell of a grid is alive, dead or undecided. If some cell would change when all undecided cells are
taken as dead, then one of its undecided neighbours has to be alive, and the search tries one both ways.
If no cell would change, the live cells are stable. To make a larger pattern, some undecided cell within
two cells of them has to be alive, and the search tries one of those both ways. So the search reaches,
exactly once, each stable pattern that no gap of two dead cells divides.

The first live cell is the pattern's first in reading order: all the cells before it start as dead.
"""

from typing import NamedTuple

import numpy as np

from lifeloom.jit import Array, compiled, inlined
from lifeloom.search.space import ALIVE, BITS, OFFSETS

MOST_CELLS = 1000
"""The greatest population that can be searched for, which is far more than any search could finish."""

_LIVE_SHIFT = 9
"""A cell's state has a bit for each undecided cell of its neighbourhood, and above those, from this bit
on, a bit for each live one."""
_UNDECIDED_CENTRE = ALIVE
_UNDECIDED_BITS = 511
_IMPOSSIBLE = MOST_CELLS + 1
"""Stands for the live cells that are needed where no number of them will do."""
_NO_CELL = -1
_REACH = 2
"""Live cells that are further apart than this share no neighbourhood."""

_STEPS_AT_ONCE = 200_000
"""The steps of one call of the compiled loop, times the population. They take some milliseconds."""
_PATTERNS_AT_ONCE = 64


class _Tables(NamedTuple):
    """What stays the same through a search."""

    needed: Array
    """For each state of a cell, the fewest further live neighbours with which the cell does not change."""
    choices: Array
    """For each set of undecided cells in a neighbourhood, how many there are."""
    first_choice: Array
    """For each such set, the offset of the cell to decide first."""
    neighbours: Array
    """The offsets of the nine cells of a neighbourhood."""
    nearby: Array
    """The offsets of the cells within `_REACH`."""


class _Position(NamedTuple):
    """Where a search has got to."""

    states: Array
    """The state of each cell of the grid, row by row."""
    decided: Array
    """The decided cells in order, of which the first `depth` are in use."""
    live: Array
    """The live cells in order, of which the first `population` are in use."""


def search_bytes(population: int) -> int:
    """Return the memory that a search takes from the start."""
    width, height = _grid_size(population)
    return 4 * (width * height + 512 * 512)


def _grid_size(population: int) -> tuple[int, int]:
    """Return a width and a height that hold a chain of live cells in any direction, with their neighbours."""
    extent = _REACH * population + 2
    return 2 * extent + 1, extent + 3


class Backtracking:
    """A search for the stable patterns of a population that no gap of two dead cells divides."""

    def __init__(self, table: Array, population: int) -> None:
        self.finished = False
        self._width, height = _grid_size(population)
        neighbours = np.array([dy * self._width + dx for dx, dy in OFFSETS])
        span = range(-_REACH, _REACH + 1)
        undecided = np.arange(512)[:, None] & BITS != 0
        # The centre is decided first, and then the cells that share an edge with it.
        order = np.argsort([abs(dx) + abs(dy) for dx, dy in OFFSETS], kind="stable")
        self._tables = _Tables(
            needed=_cells_needed(table),
            choices=undecided.sum(axis=1),
            first_choice=neighbours[order[undecided[:, order].argmax(axis=1)]],
            neighbours=neighbours,
            nearby=np.array([dy * self._width + dx for dy in span for dx in span]),
        )
        first_cell = 2 * self._width + self._width // 2
        states = np.full(self._width * height, _UNDECIDED_BITS, np.int32)
        for offset, bit in zip(neighbours.tolist(), BITS.tolist(), strict=True):
            states[: first_cell + 1 - offset] -= bit
            states[first_cell - offset] += bit << _LIVE_SHIFT
        self._position = _Position(
            states,
            decided=np.zeros(len(self._tables.nearby) * population, np.int64),
            live=np.full(population, first_cell),
        )
        self._depth = 0
        self._population = 1

    def advance(self) -> Array:
        """Search for some milliseconds, and return a `[pattern, cell, (x, y)]` array of what was found."""
        population = len(self._position.live)
        found = np.zeros((_PATTERNS_AT_ONCE, population), np.int64)
        steps = _STEPS_AT_ONCE // population + 1
        self._depth, self._population, count = _advance(
            self._tables, self._position, self._depth, self._population, steps, found
        )
        self.finished = self._population == 0
        y, x = np.divmod(found[:count], self._width)
        return np.stack([x, y], axis=-1)


def _cells_needed(table: Array) -> Array:
    """Return `_Tables.needed` for the rule that has a table of 512 next states."""
    neighbourhoods = np.arange(512)
    needed = np.empty((512, 512), np.int16)  # by live cells, and then by undecided cells
    needed[:, 0] = np.where(table == (neighbourhoods & ALIVE != 0), 0, _IMPOSSIBLE)
    for bit in sorted(BITS.tolist()):
        if_dead = needed[:, :bit]
        if_alive = needed[neighbourhoods | bit, :bit] + 1
        needed[:, bit : 2 * bit] = np.minimum(if_dead, if_alive)
    return needed.ravel()


@compiled
def _advance(
    tables: _Tables, position: _Position, depth: int, population: int, steps: int, found: Array
) -> tuple[int, int, int]:
    """Take some steps, or fewer if `found` fills with the live cells of stable patterns.

    Return the depth, the population and the number of patterns found. A population of 0 means that the
    search is over. A cell is tried dead first, and then alive.
    """
    count = 0
    for _ in range(steps):
        spare = len(position.live) - population
        cell, stable = _neighbour_to_decide(tables, position, population, spare)
        if stable and spare == 0:
            for index in range(population):
                found[count, index] = position.live[index]
            count += 1
        elif stable:
            cell = _nearby_undecided_cell(tables, position, population)

        if cell != _NO_CELL:
            _toggle(tables, position, cell, 1)
            position.decided[depth] = cell
            depth += 1
            continue

        # Undo the decisions that have been tried both ways, and bring the last dead cell to life.
        while depth > 0 and position.decided[depth - 1] == position.live[population - 1]:
            depth -= 1
            population -= 1
            _toggle(tables, position, position.decided[depth], 1 | 1 << _LIVE_SHIFT)
        if depth == 0:
            return 0, 0, count
        position.live[population] = position.decided[depth - 1]
        _toggle(tables, position, position.live[population], 1 << _LIVE_SHIFT)
        population += 1
        if count == len(found):
            break
    return depth, population, count


@inlined
def _toggle(tables: _Tables, position: _Position, cell: int, bits: int) -> None:
    """Flip a cell's undecided bit, its live bit or both, in the state of each of its neighbours."""
    for index in range(9):
        position.states[cell - tables.neighbours[index]] ^= bits << (8 - index)


@inlined
def _neighbour_to_decide(
    tables: _Tables, position: _Position, population: int, spare: int
) -> tuple[int, bool]:
    """Return an undecided neighbour of the unstable cell that has fewest, and whether all is stable.

    There is no such neighbour if all is stable, or if `spare` more live cells cannot make it so.
    """
    best_cell = _NO_CELL
    fewest = 10
    for live_index in range(population - 1, -1, -1):
        for index in range(9):
            cell = position.live[live_index] + tables.neighbours[index]
            state = position.states[cell]
            needed = tables.needed[state]
            if needed > spare:
                return _NO_CELL, False
            undecided = state & _UNDECIDED_BITS
            if needed > 0 and tables.choices[undecided] - needed < fewest:
                fewest = tables.choices[undecided] - needed
                best_cell = cell + tables.first_choice[undecided]
    return best_cell, best_cell == _NO_CELL


@inlined
def _nearby_undecided_cell(tables: _Tables, position: _Position, population: int) -> int:
    """Return an undecided cell within `_REACH` of a live cell, if there is one."""
    for live_index in range(population):
        for index in range(len(tables.nearby)):
            cell: int = position.live[live_index] + tables.nearby[index]
            if position.states[cell] & _UNDECIDED_CENTRE:
                return cell
    return _NO_CELL
