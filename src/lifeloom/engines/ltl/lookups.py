"""Getting the sum over a large neighbourhood from a few look-ups in tables of running totals.

A cell's sum differs from the sum of the cell above it only along the rim of the neighbourhood. Much of a
rim is straight, and the sum of a straight run is the difference of two entries in a table of running
totals. So a square or a diamond takes a handful of look-ups at any range, and a circle takes a few look-ups
for each unit of range.
"""

from dataclasses import dataclass

import numpy as np

from lifeloom.jit import Array

CELLS, ACROSS, DOWN_RIGHT, DOWN_LEFT = range(4)
"""These are the tables: each cell's value, and running totals of the values in three directions."""
LOOKBACK = 3
"""A look-up may lie this many rows above the neighbourhood. At the sides, it may lie one cell outside."""
LOOKUP = np.dtype([(name, np.int32) for name in ("table", "up", "right", "weight")])
"""A look-up is a weighted table entry, `up` from the neighbourhood's last row and `right` of the cell."""

_RECURRENCES = ((0, 0), (1, 0), (0, 1), (2, -1))
"""These values of `SumPlan.recurrence` suit sparse, solid, chequered and sloping weights."""
_TABLE_COSTS = {ACROSS: 10, DOWN_RIGHT: 6, DOWN_LEFT: 6}
"""Building each table of running totals costs as much as this many look-ups."""
_SHORTEST_RUN = 3
"""A run of equal weights must be this long to be replaced by two look-ups."""


@dataclass(frozen=True, eq=False)
class SumPlan:
    """A way to get a cell's sum: the look-ups, plus `recurrence` times the sums of the two cells above."""

    recurrence: tuple[int, int]
    change: Array
    """The weight that the look-ups, taken together, give to each cell."""
    lookups: Array
    """The look-ups: first those of weight 1, then those of weight -1, and then the rest."""

    @property
    def tables(self) -> set[int]:
        """The tables that the look-ups read."""
        return set(np.unique(self.lookups["table"]).tolist())

    @property
    def cost(self) -> int:
        """A rough estimate of the time for one cell, in look-ups."""
        tables = sum(_TABLE_COSTS.get(table, 1) for table in self.tables)
        return len(self.lookups) + tables + int(np.count_nonzero(self.recurrence))


def plan_sums(weights: Array) -> SumPlan:
    """Return the cheapest plan found for adding up cells under `[y, x]` weights."""
    padded = np.pad(weights, ((LOOKBACK, 0), (1, 1)))
    return min(
        (_plan_with_recurrence(padded, each) for each in _RECURRENCES), key=lambda each: each.cost
    )


def _plan_with_recurrence(weights: Array, recurrence: tuple[int, int]) -> SumPlan:
    """Return the plan for one recurrence, with long runs of equal weights read from running totals."""
    change = weights.copy()
    for distance, factor in enumerate(recurrence, 1):
        change[:-distance] -= factor * weights[distance:]
    width = change.shape[1]
    remaining, parts = change.flatten(), []
    for table, stride in ((ACROSS, 1), (DOWN_RIGHT, width + 1), (DOWN_LEFT, width - 1)):
        firsts, lasts, cells = _long_runs(remaining, stride)
        if len(cells) - 2 * len(firsts) > _TABLE_COSTS[table]:
            parts.append(_make_lookups(table, lasts, remaining[lasts], change))
            parts.append(_make_lookups(table, firsts - stride, -remaining[firsts], change))
            remaining[cells] = 0
    parts.append(_make_lookups(CELLS, remaining.nonzero()[0], remaining[remaining != 0], change))
    lookups = np.concatenate(parts)
    groups = lookups["weight"] == 1, lookups["weight"] == -1, abs(lookups["weight"]) > 1
    return SumPlan(recurrence, change, np.concatenate([lookups[group] for group in groups]))


def _long_runs(weights: Array, stride: int) -> tuple[Array, Array, Array]:
    """Return the flat indices of the first, the last and all the cells of the long runs along `stride`."""
    indices = np.arange(len(weights) + -len(weights) % stride).reshape(-1, stride).T.ravel()
    along = np.pad(weights, (0, stride))[indices]
    starts = np.diff(along, prepend=0, append=0).nonzero()[0]
    lengths, starts = np.diff(starts), starts[:-1]
    long = (lengths >= _SHORTEST_RUN) & (along[starts] != 0)
    cells = (starts[:1] + np.repeat(long, lengths).nonzero()[0]) if long.any() else starts[:0]
    return indices[starts[long]], indices[(starts + lengths - 1)[long]], indices[cells]


def _make_lookups(table: int, indices: Array, weights: Array, grid: Array) -> Array:
    """Return the look-ups in one table for flat indices into an array of the shape of `grid`."""
    height, width = grid.shape
    lookups = np.empty(len(indices), LOOKUP)
    lookups["table"], lookups["weight"] = table, weights
    lookups["up"], lookups["right"] = height - 1 - indices // width, indices % width - width // 2
    return lookups
