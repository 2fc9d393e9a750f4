"""Putting a table's transitions together into one diagram, within a limit of work.

A batch of cases gives a diagram with gaps, where none of them matches. Such diagrams are laid under the
earlier ones, in pairs of like size as in a merge sort. The last case leaves the cell as it is. Equal
nodes are made only once, and have one entry for each *kind* of state: all those that no case tells apart.
So the work follows the size of the diagram, and not the number of neighbourhoods.

The centre is read first, as that leaves the fewest cases to follow. It is read again at the end, so that
all the states that are kept can share their nodes.
"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from lifeloom import limits
from lifeloom.jit import Array
from lifeloom.rules.diagram import CENTRE, Diagram
from lifeloom.rules.matcher import BLOCK_ROWS, column_groups, masks_of
from lifeloom.rules.tables.cases import KEPT, Cases, count_cases, list_cases
from lifeloom.rules.tables.nodes import FIRST_RESULT, Nodes, TooMuchWork
from lifeloom.rules.tables.transitions import TransitionTable

_CASE_STEPS = 96
"""The work of listing one case, in entries of nodes."""
_USUAL_SHARE = 32
"""Most tables take less than this part of the limit, and are quicker to expand in that much less memory."""


def expanded(table: TransitionTable) -> Diagram | None:
    """Return the diagram of a table, or None if making it would take too much work."""
    if count_cases(table) * _CASE_STEPS > limits.TABLE_STEPS:
        return None
    expansion = _Expansion(list_cases(table), table.in_any_order)
    for most_steps in (limits.TABLE_STEPS // _USUAL_SHARE, limits.TABLE_STEPS):
        with suppress(TooMuchWork):
            return Diagram.of([CENTRE, *table.ring, CENTRE], expansion.levels(most_steps))
    return None


class _Expansion:
    """A table's cases, with their sets of states turned into sets of kinds."""

    def __init__(self, cases: Cases, in_any_order: bool) -> None:
        self._results, self._in_any_order = cases.results, in_any_order
        sets, neighbours = cases.sets, cases.cells.shape[1] - 1
        centre = column_groups(sets[np.unique(cases.cells[:, 0])])
        around = column_groups(sets[np.unique(cases.cells[:, 1:])])
        self._kinds = [centre, *[around] * neighbours]
        """For each level, the kind of each state."""
        # The centre has other kinds than its neighbours, so each set is numbered once for either.
        # The shorter rows are filled up with repeats.
        columns = max(centre.max(), around.max()) + 1
        examples = [np.unique(kinds, return_index=True)[1] for kinds in (around, centre)]
        members = np.vstack([sets[:, np.resize(states, columns)] for states in examples])
        self._members = np.ascontiguousarray(members)
        self._cells = cases.cells + np.array([len(sets), *[0] * neighbours])

    def levels(self, most_steps: int) -> list[Array]:
        """Return the levels of the whole diagram, with a column for each state."""
        nodes = Nodes([int(kinds.max()) + 1 for kinds in self._kinds], self._members, most_steps)
        states, rows = self._kinds[0].size, []
        reached = np.array([self._root(nodes)], np.int32)
        for level in range(len(self._kinds)):
            nodes.spend(len(reached) * states)
            rows.append(nodes.rows(reached, level))
            reached = np.unique(rows[-1])
        levels = [
            np.unique(entries, return_inverse=True)[1].reshape(entries.shape).astype(np.int32)
            for entries in rows
        ]
        results = reached[:, None] - FIRST_RESULT
        return [
            *(level[:, kinds] for level, kinds in zip(levels, self._kinds, strict=True)),
            np.where(results == KEPT, np.arange(states), results),
        ]

    def _root(self, nodes: Nodes) -> int:
        pending: list[tuple[int, int]] = []  # roots from the earliest, with how many made each
        for root in self._parts(nodes):
            size = 1
            while pending and pending[-1][1] == size:
                root, size = nodes.over(pending.pop()[0], root), 2 * size
            pending.append((root, size))
        root = pending.pop()[0]
        for earlier, _ in reversed(pending):
            root = nodes.over(earlier, root)
        return root

    def _parts(self, nodes: Nodes) -> Iterator[int]:
        """Yield the root of each batch of cases, or under `permute` that of each case."""
        for start in range(0, len(self._cells), BLOCK_ROWS):
            cells = self._cells[start : start + BLOCK_ROWS]
            results = self._results[start : start + BLOCK_ROWS]
            if self._in_any_order:
                yield from map(nodes.permuted, cells.tolist(), results.tolist())
            else:
                yield nodes.batch(masks_of(self._members[cells])[0], results)
