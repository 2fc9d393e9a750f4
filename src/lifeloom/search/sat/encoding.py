"""The clauses that make one generation follow from another under a rule.

A rule's *inputs* are groups of cells in a neighbourhood, of which only the number of live cells matters.
For a rule that only counts neighbours, the groups are the row above, the row below, the two cells at the
sides, and the centre. A group's count is written in unary ("at least 1", "at least 2", ...), and is shared
by all the neighbourhoods that have that group. For other rules, each cell is a group of its own.

The rule is then a small table over its inputs, and each implicant in a cover of that table gives one clause.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np

from lifeloom.cells.geometry import inverse
from lifeloom.jit import Array
from lifeloom.search.budget import Budget
from lifeloom.search.sat.covers import cover
from lifeloom.search.sat.formula import FALSE, TRUE, Formula
from lifeloom.search.sat.region import Region
from lifeloom.search.space import BITS, CENTRE, Space
from lifeloom.search.symmetry import GROUPS, turned

Inputs = tuple[tuple[int, ...], ...]
"""A rule's inputs: for each, the indices of its cells in a neighbourhood."""

_ROWS: Inputs = ((0, 1, 2), (6, 7, 8), (3, 5), (CENTRE,))
_SINGLE_CELLS: Inputs = tuple((cell,) for cell in range(9))

SEED_TURNS = GROUPS["D8"]
"""The turns and reflections of the order of the cells, of which a search's seed picks one."""

_CELLS_AT_ONCE = 2048
"""The cells that are encoded between two polls. Their clauses take some milliseconds."""
_BYTES_PER_CLAUSE = 130
"""The memory that a clause takes in the solver and in the formula together."""
_COUNTING_CLAUSES = 20
"""The clauses for each cell that count a group of three cells and a group of two."""


@dataclass(frozen=True)
class _Template:
    """The clauses of one cell, in terms of its inputs."""

    groups: Inputs
    clauses: Array
    """A row of literals for each clause. Variable 1 is `TRUE`, 2 is the cell's next state, and those from
    3 on are the unary counts of the groups, in order."""


def formula_bytes(space: Space, cells: int) -> int:
    """Estimate the memory that one solver needs for the clauses of `cells` cells over all generations."""
    clauses = len(_template(space.table.tobytes()).clauses) + _COUNTING_CLAUSES
    return cells * clauses * _BYTES_PER_CLAUSE


class Encoder:
    """Adds a rule's clauses to a formula."""

    def __init__(self, formula: Formula, region: Region, budget: Budget) -> None:
        self._formula = formula
        self._region = region
        self._budget = budget
        self._template = _template(region.space.table.tobytes())
        # The solver begins with the last variables. The seed picks the corner where those lie, as a start
        # in the middle is slower.
        self._turn = SEED_TURNS[budget.seed % len(SEED_TURNS)]
        indices = np.arange(region.inside.size).reshape(region.shape)
        self._order = turned(indices, self._turn).ravel()
        self._counts: dict[tuple[int, ...], list[int]] = {}

    def cell_variables(self, mask: Array) -> Array:
        """Return a new variable for each cell of a mask, and `FALSE` elsewhere, in the seed's order."""
        return turned(self._formula.variables(turned(mask, self._turn)), inverse(self._turn))

    def require_step(self, before: Array, after: Array, where: Array | None = None) -> None:
        """Require that one array of literals steps to another: everywhere, or where a mask is set."""
        if where is None:
            where = np.ones(self._region.shape, bool)
        literals = np.append(before, FALSE)
        neighbours = self._region.neighbours.reshape(-1, 9)
        cells = self._order[where.ravel()[self._order]]
        next_states = after.ravel()
        for start in range(0, len(cells), _CELLS_AT_ONCE):
            self._budget.message = f"{self._formula.clause_count:,} clauses written"
            self._budget.poll()
            chunk = cells[start : start + _CELLS_AT_ONCE]
            self._require_next_states(literals[neighbours[chunk]], next_states[chunk])

    def guess_alive(self, literals: Array) -> None:
        """Have the solver start from the guess that just some cells are alive. Call this last."""
        alive = set(literals[literals != FALSE].tolist())
        self._formula.guessed_true += alive
        for group, counts in self._counts.items():
            self._formula.guessed_true += counts[: sum(cell in alive for cell in group)]

    def _require_next_states(self, neighbourhoods: Array, next_states: Array) -> None:
        counts = [self._unary_counts(neighbourhoods[:, group]) for group in self._template.groups]
        inputs = np.column_stack([np.full(len(next_states), TRUE), next_states, *counts])
        self._formula.add_rows(_instances(self._template.clauses, inputs))

    def _unary_counts(self, groups: Array) -> Array:
        """Return, for each row of n literals, those that say that at least 1, ..., n of them are true."""
        size = groups.shape[1]
        if size == 1:
            return groups
        counts, new = [], []
        for group in map(tuple, np.sort(groups, axis=1).tolist()):
            if group not in self._counts:
                unknown = [literal for literal in group if literal != FALSE]
                padding = [FALSE] * (size - len(unknown))
                if len(unknown) <= 1:
                    self._counts[group] = unknown + padding
                else:
                    self._counts[group] = [self._formula.variable() for _ in unknown] + padding
                    new.append([TRUE, *group, *self._counts[group]])
            counts.append(self._counts[group])
        if new:
            self._formula.add_rows(_instances(_counting_clauses(size), np.array(new)))
        return np.array(counts)


def _instances(clauses: Array, inputs: Array) -> Array:
    """Return a copy of some clauses for each row of `inputs`, with variable n replaced by column n - 1."""
    literals = inputs.astype(np.int32)[:, abs(clauses) - 1] * np.sign(clauses)
    return literals.reshape(-1, clauses.shape[1])


def _padded(clauses: list[list[int]]) -> Array:
    length = max(map(len, clauses))
    return np.array([clause + [FALSE] * (length - len(clause)) for clause in clauses], np.int32)


@lru_cache
def _counting_clauses(size: int) -> Array:
    """Return the clauses by which `size` variables, from 2 on, are counted in unary by the next `size`."""
    cells = range(2, 2 + size)
    clauses = []
    for count in range(1, size + 1):
        at_least = cells[-1] + count
        clauses += [[*(-cell for cell in live), at_least] for live in combinations(cells, count)]
        clauses += [[*dead, -at_least] for dead in combinations(cells, size - count + 1)]
    return _padded(clauses)


@lru_cache(maxsize=64)
def _template(table_bytes: bytes) -> _Template:
    """Return the clauses of one cell under the rule that has a table of 512 next states."""
    table = np.frombuffer(table_bytes, bool)
    groups = _ROWS
    next_states = _by_counts(table, groups)
    if next_states is None:
        groups = _SINGLE_CELLS
        next_states = table.reshape([2] * 9)
    clauses = []
    for next_state, entries in ((2, next_states), (-2, ~next_states)):
        for implicant in cover(entries):
            # Either some count lies outside the implicant, or the cell has this next state.
            clause, at_least_one = [next_state], 3
            for group, (low, high) in zip(groups, implicant, strict=True):
                if low > 0:
                    clause.append(-(at_least_one + low - 1))
                if high < len(group):
                    clause.append(at_least_one + high)
                at_least_one += len(group)
            clauses.append(clause)
    return _Template(groups, _padded(clauses))


def _by_counts(table: Array, groups: Inputs) -> Array | None:
    """Return a rule's next state for each count of each group, or None if the counts do not decide it."""
    alive = np.arange(512)[:, None] & BITS != 0
    counts = tuple(alive[:, group].sum(axis=1) for group in groups)
    next_states = np.zeros([len(group) + 1 for group in groups], bool)
    next_states[counts] = table
    return next_states if np.array_equal(next_states[counts], table) else None
