"""Listing the strict still lifes of a population, each in one orientation."""

from itertools import combinations
from typing import Unpack

import numpy as np

from lifeloom.checks import whole_number
from lifeloom.jit import Array
from lifeloom.rules.public import Rule
from lifeloom.search.budget import BYTES_PER_KEY, Budget, Results, SearchOptions
from lifeloom.search.errors import verify
from lifeloom.search.space import NEIGHBOURS, Space, is_stable
from lifeloom.search.strict.backtracking import MOST_CELLS, Backtracking, search_bytes
from lifeloom.search.symmetry import shape_key

Cell = tuple[int, int]


def still_lifes(
    population: int, *, rule: str | Rule = "B3/S23", **options: Unpack[SearchOptions]
) -> Results:
    """Return an iterator of all the strict still lifes that have `population` cells.

    A still life is strict unless its islands of touching cells can be split into two or more sets that are
    each a still life. Two cells touch if one is a neighbour that the rule does not ignore.
    This search uses one core, and the seed has no effect on it.
    """
    population = whole_number(population, "the population", 1, MOST_CELLS)
    budget = Budget(options)
    space = Space.plane(rule)
    budget.check_fits(search_bytes(population))
    return budget.timed(_search(space, population, budget))


def _search(space: Space, population: int, budget: Budget) -> Results:
    backtracking = Backtracking(space.table, population)
    table, touching = space.table.tolist(), _touching_offsets(space.table)
    seen: set[bytes] = set()
    count, memory = 0, search_bytes(population)
    while not backtracking.finished:
        budget.message = f"{count:,} found"
        budget.poll()
        budget.check_memory(memory)
        for cells in backtracking.advance():
            key = shape_key(cells, space.symmetries)
            if key in seen:
                continue
            seen.add(key)
            memory += len(key) + BYTES_PER_KEY
            listed = [(x, y) for x, y in cells.tolist()]
            verify(is_stable(listed, table))
            if not _can_split(_islands(listed, touching), table, budget):
                count += 1
                yield space.pattern(cells - cells.min(axis=0))


def _touching_offsets(table: Array) -> set[Cell]:
    """Return the offsets between cells that touch: those of which one is the other's neighbour.

    A hexagonal rule, for one, ignores two corners of the 3 x 3 square.
    """
    neighbourhoods = np.arange(512)
    heeded = [
        (dx, dy) for dx, dy, bit in NEIGHBOURS if (table != table[neighbourhoods ^ bit]).any()
    ]
    return {*heeded, *((-dx, -dy) for dx, dy in heeded)}


def _islands(cells: list[Cell], touching: set[Cell]) -> list[list[Cell]]:
    """Return the connected components of some cells."""
    islands = []
    remaining = set(cells)
    while remaining:
        island = [remaining.pop()]
        for x, y in island:  # The list grows as the loop goes through it.
            reached = remaining.intersection((x + dx, y + dy) for dx, dy in touching)
            remaining -= reached
            island += reached
        islands.append(island)
    return islands


def _can_split(islands: list[list[Cell]], table: list[bool], budget: Budget) -> bool:
    """Return whether some islands can be split into two or more sets that are each stable."""
    first, *others = islands
    for size in range(len(others)):
        for companions in combinations(others, size):
            budget.poll()
            if is_stable([cell for island in (first, *companions) for cell in island], table):
                rest = [island for island in others if island not in companions]
                rest_cells = [cell for island in rest for cell in island]
                if is_stable(rest_cells, table) or _can_split(rest, table, budget):
                    return True
    return False
