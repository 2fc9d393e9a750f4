"""Listing the solutions of a formula: in any order, or with the fewest live cells first."""

from collections.abc import Callable

import numpy as np

from lifeloom.jit import Array
from lifeloom.search.budget import Budget, Results
from lifeloom.search.sat.formula import FALSE, TRUE, Formula
from lifeloom.search.sat.process import Satisfiable, Unsatisfiable
from lifeloom.search.sat.region import Region
from lifeloom.search.sat.solver import Solver

_SHRINKING_CONFLICTS = 300
"""The most conflicts to spend on showing that one assumption of a core is not needed."""


def solutions(
    formula: Formula,
    region: Region,
    literals: Array,
    budget: Budget,
    verified_key: Callable[[Array], bytes],
    smallest: bool = False,
) -> Results:
    """Yield the pattern of each way to set an array of literals that satisfies a formula.

    `verified_key` checks an array of cells by stepping it, and returns a key that the array shares with
    those that count as the same result. Only the first array with each key is yielded.
    """
    variables = np.unique(literals[literals != FALSE])
    keys: set[bytes] = set()
    with Solver(formula, budget) as solver:
        bound = _PopulationBound(formula, variables.tolist() if smallest else [])
        while True:
            solver.stage = f"{len(keys):,} found, "
            if smallest:
                solver.stage += f"no more below {bound.population:,} cells, "
            answer = solver.solve(bound.assumptions())
            if isinstance(answer, Satisfiable):
                values = answer.values
                formula.add(np.where(values[variables], -variables, variables).tolist())
                cells = values[np.maximum(literals, 0)]
                key = verified_key(cells)
                if key not in keys:
                    keys.add(key)
                    yield region.pattern(cells)
            elif core := _shrunk(answer.core, solver):
                bound.relax(core)
            else:
                return


def _shrunk(core: list[int], solver: Solver) -> list[int]:
    """Return a core without the assumptions that the solver can quickly do without.

    Smaller cores make smaller counters. That made a hard search for a least population three times faster.
    """
    for assumption in list(core):
        if assumption in core:
            others = [each for each in core if each != assumption]
            answer = solver.solve_briefly(others, _SHRINKING_CONFLICTS)
            if isinstance(answer, Unsatisfiable):
                core = answer.core
    return core


class _Counter:
    """Counts true literals in unary, as a totalizer whose outputs are made when they are first needed."""

    def __init__(self, formula: Formula, literals: list[int]) -> None:
        self._formula = formula
        self._size = len(literals)
        self._outputs = [TRUE]
        if self._size == 1:
            self._outputs += literals
        else:
            middle = self._size // 2
            self._halves = (
                _Counter(formula, literals[:middle]),
                _Counter(formula, literals[middle:]),
            )

    def at_least(self, count: int) -> int:
        """Return a literal that has to be true if at least `count` of the counted literals are."""
        if count > self._size:
            return FALSE
        while len(self._outputs) <= count:
            total, output = len(self._outputs), self._formula.variable()
            left, right = self._halves
            for part in range(total + 1):
                self._formula.add([-left.at_least(part), -right.at_least(total - part), output])
            self._outputs.append(output)
        return self._outputs[count]


class _PopulationBound:
    """Assumptions that hold a solution to the least population that has not been ruled out.

    This is the OLL algorithm for MaxSAT (Morgado, Dodaro and Marques-Silva, 2014). At first every cell
    is assumed dead. When the solver shows that some assumptions cannot all hold, the population is one
    more than was thought, and they are replaced by the assumption that at most one of them fails.
    """

    def __init__(self, formula: Formula, cells: list[int]) -> None:
        self.population = 0
        self._formula = formula
        self._assumed_false: dict[int, tuple[_Counter, int] | None] = dict.fromkeys(cells)
        """Each literal that is assumed false, with its counter and its count unless it is a cell."""

    def assumptions(self) -> list[int]:
        """Return the literals under which every solution has just `population` live cells."""
        return [-literal for literal in self._assumed_false]

    def relax(self, core: list[int]) -> None:
        """Allow one more live cell, given some assumptions that cannot all hold."""
        self.population += 1
        failing = [-assumption for assumption in core]
        for literal in failing:
            if counted := self._assumed_false.pop(literal):
                counter, count = counted
                self._assume_fewer(counter, count + 1)
        self._formula.add(failing)
        self._assume_fewer(_Counter(self._formula, failing), 2)

    def _assume_fewer(self, counter: _Counter, count: int) -> None:
        literal = counter.at_least(count)
        if literal != FALSE:
            self._assumed_false[literal] = counter, count
