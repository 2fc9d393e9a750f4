"""Expanding a table's transitions into one decision diagram, within a limit of work.

A batch of cases gives a partial diagram, which has `NO_MATCH` where none of them matches. Earlier
partial diagrams are laid over later ones, in pairs of similar size as in a merge sort. The last case
leaves the cell unchanged. Equal nodes are built only once, and have one entry for each *class* of the
states that no case tells apart. So the work follows the size of the diagram, and not the number of
neighbourhoods.

The centre is read first, as that leaves the fewest cases to follow. It is read again at the end, so
that all the states that stay unchanged can share their nodes.
"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from lifeloom import limits
from lifeloom.jit import Array
from lifeloom.rules.diagram import CENTRE, Diagram
from lifeloom.rules.matcher import BLOCK_ROWS, column_groups, masks_of
from lifeloom.rules.tables.cases import UNCHANGED, Cases, count_cases, list_cases
from lifeloom.rules.tables.diagram_nodes import FIRST_RESULT, DiagramNodes, TooMuchWork
from lifeloom.rules.tables.transitions import TransitionTable

_CASE_STEPS = 96
"""The steps of work that listing one case costs. One entry of a node costs one step."""
_FIRST_TRY_DIVISOR = 32
"""The first try has the limit of work divided by this.

It suits most tables, and saves time and memory.
"""


def expand(table: TransitionTable) -> Diagram | None:
    """Return the diagram of a table, or None if making it would take too much work."""
    if count_cases(table) * _CASE_STEPS > limits.TABLE_STEPS:
        return None
    expansion = _Expansion(list_cases(table), table.in_any_order)
    for max_steps in (limits.TABLE_STEPS // _FIRST_TRY_DIVISOR, limits.TABLE_STEPS):
        with suppress(TooMuchWork):
            return Diagram.of([CENTRE, *table.neighbours, CENTRE], expansion.levels(max_steps))
    return None


class _Expansion:
    """A table's cases, with their sets of states turned into sets of state classes."""

    def __init__(self, cases: Cases, in_any_order: bool) -> None:
        self._results, self._in_any_order = cases.results, in_any_order
        sets, neighbours = cases.sets, cases.cells.shape[1] - 1
        centre = column_groups(sets[np.unique(cases.cells[:, 0])])
        around = column_groups(sets[np.unique(cases.cells[:, 1:])])
        self._classes = [centre, *[around] * neighbours]
        """For each level, the class of each state."""
        # The centre has other classes than its neighbours, so each set is numbered once for each.
        # The shorter rows are filled up with repeats.
        columns = max(centre.max(), around.max()) + 1
        examples = [np.unique(classes, return_index=True)[1] for classes in (around, centre)]
        members = np.vstack([sets[:, np.resize(states, columns)] for states in examples])
        self._members = np.ascontiguousarray(members)
        self._cells = cases.cells + np.array([len(sets), *[0] * neighbours])

    def levels(self, max_steps: int) -> list[Array]:
        """Return the levels of the whole diagram, with a column for each state."""
        nodes = DiagramNodes(
            [int(classes.max()) + 1 for classes in self._classes], self._members, max_steps
        )
        states, rows = self._classes[0].size, []
        reached = np.array([self._root(nodes)], np.int32)
        for level in range(len(self._classes)):
            nodes.spend(len(reached) * states)
            rows.append(nodes.rows(reached, level))
            reached = np.unique(rows[-1])
        levels = [
            np.unique(entries, return_inverse=True)[1].reshape(entries.shape).astype(np.int32)
            for entries in rows
        ]
        results = reached[:, None] - FIRST_RESULT
        return [
            *(level[:, classes] for level, classes in zip(levels, self._classes, strict=True)),
            np.where(results == UNCHANGED, np.arange(states), results),
        ]

    def _root(self, nodes: DiagramNodes) -> int:
        """Return the root of the whole diagram, by overlaying the partial diagrams."""
        # The stack has roots from the earliest on, each with the number of partial diagrams in it.
        pending: list[tuple[int, int]] = []
        for root in self._partial_roots(nodes):
            size = 1
            while pending and pending[-1][1] == size:
                root, size = nodes.overlay(pending.pop()[0], root), 2 * size
            pending.append((root, size))
        root = pending.pop()[0]
        for earlier, _ in reversed(pending):
            root = nodes.overlay(earlier, root)
        return root

    def _partial_roots(self, nodes: DiagramNodes) -> Iterator[int]:
        """Yield the root of each batch of cases, or under `permute` the root of each single case."""
        for start in range(0, len(self._cells), BLOCK_ROWS):
            cells = self._cells[start : start + BLOCK_ROWS]
            results = self._results[start : start + BLOCK_ROWS]
            if self._in_any_order:
                yield from map(nodes.permuted, cells.tolist(), results.tolist())
            else:
                yield nodes.batch(masks_of(self._members[cells])[0], results)
