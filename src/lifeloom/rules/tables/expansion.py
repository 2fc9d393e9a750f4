"""Putting a table's transitions together into one diagram, within a limit of work.

A batch of cases gives a diagram with gaps, where none of them matches. Such diagrams are laid under the
earlier ones, in pairs of like size as in a merge sort. The last gaps leave the cell as it is. Equal
nodes are made only once, and have one entry for all the states that no case tells apart. So the work
follows the size of the diagram, and not the number of neighbourhoods.

The centre is read first, as that leaves the fewest cases to follow. It is read again at the end, so that
all the states that are kept can share their nodes.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby, product
from math import prod
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from lifeloom import limits
from lifeloom.native import Array
from lifeloom.rules.diagram import CENTRE, Diagram
from lifeloom.rules.rule import MOST_STATES
from lifeloom.rules.tables.transitions import States, TransitionTable

KEPT = MOST_STATES
"""The result that is the centre's own state."""

_GAP = -1
_BATCH = 256
_NODE_STEPS, _BRANCH_STEPS = 32, 4
"""The work of a node apart from its entries, and of finding each different one, in entries."""
_CASE_STEPS = 96
"""The work of listing one case, in entries."""


class Case(NamedTuple):
    """A transition with no bound variable."""

    cells: tuple[States, ...]
    """The centre, and then its neighbours."""
    result: int
    in_any_order: bool


class _TooMuchWork(Exception):
    """Expanding a table has passed the limit of work, or is going to."""


class Budget:
    """The work that a table has taken so far."""

    spent = 0

    def spend(self, steps: int) -> None:
        """Count some work, and refuse to go past the limit."""
        self.spent += steps
        if self.spent > limits.TABLE_STEPS:
            raise _TooMuchWork


def expanded(table: TransitionTable) -> Diagram | None:
    """Return the diagram of a table, or None if making it would take too much work."""
    budget = Budget()
    try:
        return _diagram(table, list(_cases(table, budget)), budget)
    except _TooMuchWork:
        return None


def _cases(table: TransitionTable, budget: Budget) -> Iterator[Case]:
    """Yield each transition for each value of its bound variables and each image, the winner first."""
    orders = [
        itemgetter(0, *(1 + image.index(place) for place in table.ring)) for image in table.images
    ]
    bound = [transition.bound() for transition in table.transitions]
    bindings = sum(prod(len(entry.in_order) for entry in entries) for entries in bound)
    budget.spend(bindings * len(orders) * _CASE_STEPS)
    for (entries, result), variables in zip(table.transitions, bound, strict=True):
        names = [variable.name for variable in variables]
        for values in product(*(variable.in_order for variable in variables)):
            fixed = {name: 1 << state for name, state in zip(names, values, strict=True)}
            *cells, after = (fixed.get(each.name, each.states) for each in (*entries, result))
            outcome = KEPT if after == cells[0] else after.bit_length() - 1
            in_any_order = table.in_any_order and len(set(cells[1:])) > 1
            for image in dict.fromkeys(order(cells) for order in orders):
                yield Case(image, outcome, in_any_order)


def _diagram(table: TransitionTable, cases: Sequence[Case], budget: Budget) -> Diagram:
    """Return the diagram in which the first case that matches gives the result."""
    neighbours, states = table.ring, table.states
    centre = _Kinds({case.cells[0] for case in cases}, states, budget)
    around = _Kinds({each for case in cases for each in case.cells[1:]}, states, budget)
    expansion = _Expansion([centre, *[around] * len(neighbours)], budget)
    for in_any_order, group in groupby(cases, lambda case: case.in_any_order):
        run, size = list(group), 1 if in_any_order else _BATCH
        for start in range(0, len(run), size):
            batch = run[start : start + size]
            expansion.add(expansion.permuted(*batch) if in_any_order else expansion.matched(batch))
    return Diagram.of([CENTRE, *neighbours, CENTRE], expansion.levels())


class _Kinds:
    """The states, sorted into the kinds that some sets cannot tell apart."""

    def __init__(self, sets: set[States], states: int, budget: Budget) -> None:
        budget.spend(len(sets) * states)
        numbers: dict[tuple[int, ...], int] = {}
        self.of_state = [
            numbers.setdefault(tuple(each >> state & 1 for each in sets), len(numbers))
            for state in range(states)
        ]
        self.count = len(numbers)
        self.within = {
            each: [kind for kind, inside in enumerate(column) if inside]
            for each, column in zip(sets, zip(*numbers, strict=True), strict=True)
        }


class _Expansion:
    """Nodes are numbered after the results. Each has an entry for each kind of state at its level."""

    def __init__(self, kinds: Sequence[_Kinds], budget: Budget) -> None:
        self._kinds, self._spend = kinds, budget.spend
        self._rows: list[tuple[int, ...]] = [()] * (KEPT + 1)
        self._numbers = {(_GAP,) * each.count: _GAP for each in kinds}
        self._pile: list[tuple[int, int]] = []
        """Diagrams from the earliest, each with how many were merged to make it."""

    def matched(self, batch: Sequence[Case]) -> int:
        """The diagram of some cases. A set of them is an integer, whose lowest bit is the earliest."""
        depth, columns = len(self._kinds), zip(*(case.cells for case in batch), strict=True)
        allowing = list(map(self._allowing, self._kinds, columns))
        certain = [-1] * (depth + 1)  # the cases that allow anything from each level on
        for level in reversed(range(depth)):
            certain[level] = certain[level + 1]
            for cases in allowing[level]:
                certain[level] &= cases

        @cache
        def matching(level: int, cases: int) -> int:
            if level == depth:
                return batch[cases.bit_length() - 1].result
            row = [cases & allowed for allowed in allowing[level]]
            nodes = {0: _GAP}
            for left in set(row) - {0}:
                sure = left & certain[level + 1]
                nodes[left] = matching(level + 1, left & (sure ^ (sure - 1)))  # none after that
            return self._node(map(nodes.__getitem__, row), len(nodes))

        root = matching(0, (1 << len(batch)) - 1)
        matching.cache_clear()
        return root

    def permuted(self, case: Case) -> int:
        """The diagram of a case whose neighbours may take each other's places."""
        (centre, *neighbours), (centres, around, *_) = case.cells, self._kinds
        sets = sorted(set(neighbours))
        allowing = self._allowing(around, sets)

        @cache
        def matching(ways: frozenset[tuple[int, ...]]) -> int:
            """Each way has how many neighbours in each set are still to be found."""
            if not ways:
                return _GAP
            if not any(next(iter(ways))):
                return case.result
            nodes = {}
            for fitting in set(allowing):
                self._spend(2 * len(ways) * len(sets) + 4)
                left = (
                    (*way[:at], count - 1, *way[at + 1 :])
                    for way in ways
                    for at, count in enumerate(way)
                    if count and fitting >> at & 1
                )
                nodes[fitting] = matching(frozenset(left))
            return self._node(map(nodes.__getitem__, allowing))

        node = matching(frozenset([tuple(map(neighbours.count, sets))]))
        matching.cache_clear()
        return self._node(node if allows else _GAP for allows in self._allowing(centres, [centre]))

    def add(self, root: int) -> None:
        """Lay a diagram under all that came before."""
        size = 1
        while self._pile and self._pile[-1][1] == size:
            root, size = self._over(self._pile.pop()[0], root, {}), 2 * size
        self._pile.append((root, size))

    def levels(self) -> list[Array]:
        """Those of the whole diagram, with a column for each state."""
        root, states = KEPT, len(self._kinds[0].of_state)
        for kinds in reversed(self._kinds):
            root = self._node([root] * kinds.count)
        for earlier, _ in reversed(self._pile):
            root = self._over(earlier, root, {})
        levels, nodes = [], [root]
        for kinds in self._kinds:
            self._spend(len(nodes) * states)
            below, entries = np.unique([self._rows[node] for node in nodes], return_inverse=True)
            levels.append(entries.reshape(len(nodes), -1).astype(np.int32)[:, kinds.of_state])
            nodes = below.tolist()
        last = [range(states) if result == KEPT else [result] * states for result in nodes]
        return [*levels, np.array(last)]

    def _node(self, entries: Iterable[int], branches: int = 0) -> int:
        row = tuple(entries)
        self._spend(len(row) + _NODE_STEPS + _BRANCH_STEPS * branches)
        number = self._numbers.setdefault(row, len(self._rows))
        if number == len(self._rows):
            self._rows.append(row)
        return number

    def _allowing(self, kinds: _Kinds, column: Sequence[States]) -> list[int]:
        """For each kind of state, which of some sets have it."""
        by_states: dict[States, int] = defaultdict(int)
        for index, states in enumerate(column):
            by_states[states] |= 1 << index
        allowing = [0] * kinds.count
        for states, indices in by_states.items():
            self._spend(len(kinds.within[states]))
            for kind in kinds.within[states]:
                allowing[kind] |= indices
        return allowing

    def _over(self, upper: int, lower: int, known: dict[tuple[int, int], int]) -> int:
        """The node that is `upper`, but `lower` in its gaps."""
        if upper == _GAP:
            return lower
        if lower in (_GAP, upper) or upper <= KEPT:
            return upper
        if (upper, lower) not in known:
            pairs = list(zip(self._rows[upper], self._rows[lower], strict=True))
            merged = {pair: self._over(*pair, known) for pair in set(pairs)}
            known[upper, lower] = self._node(map(merged.__getitem__, pairs), len(merged))
        return known[upper, lower]
