"""Getting the sum over a large neighbourhood from a few look-ups.

A cell's sum differs from that of the cell above it only along the neighbourhood's rim. Much of a rim is
straight, and the sum of a straight run is the difference of two entries in a table of running totals.
So a square or a diamond takes a handful of *taps* at any range, and a circle a few for each unit of it.
"""

from dataclasses import dataclass

import numpy as np

from lifeloom.jit import Array

CELLS, ACROSS, DOWN_RIGHT, DOWN_LEFT = range(4)
"""The tables: what each cell is worth, and running totals of that in three directions."""
LOOKBACK = 3
"""How many rows above a neighbourhood its taps may lie. Beside it, they may lie one cell out."""
TAP = np.dtype([(name, np.int32) for name in ("table", "up", "right", "weight")])
"""A weighted entry of a table: so far up from the neighbourhood's last row, and right of the cell."""

_RECURRENCES = ((0, 0), (1, 0), (0, 1), (2, -1))  # for sparse, solid, chequered and sloping weights
_TABLE_COSTS = {ACROSS: 10, DOWN_RIGHT: 6, DOWN_LEFT: 6}  # in taps
_SHORTEST_RUN = 3


@dataclass(frozen=True, eq=False)
class Plan:
    """A cell's sum is that of the `taps`, plus `recurrence` times the sums of the two cells above it."""

    recurrence: tuple[int, int]
    change: Array
    """The weights that the taps together give the cells."""
    taps: Array
    """Those of weight 1, then of -1, then the rest."""

    @property
    def tables(self) -> set[int]:
        """Those that the taps read."""
        return set(np.unique(self.taps["table"]).tolist())

    @property
    def cost(self) -> int:
        """Roughly the time that it takes, in taps."""
        tables = sum(_TABLE_COSTS.get(table, 1) for table in self.tables)
        return len(self.taps) + tables + int(np.count_nonzero(self.recurrence))


def plan(weights: Array) -> Plan:
    """The cheapest way found to add up cells under `[y, x]` weights."""
    padded = np.pad(weights, ((LOOKBACK, 0), (1, 1)))
    return min((_plan(padded, each) for each in _RECURRENCES), key=lambda each: each.cost)


def _plan(weights: Array, recurrence: tuple[int, int]) -> Plan:
    change = weights.copy()
    for distance, factor in enumerate(recurrence, 1):
        change[:-distance] -= factor * weights[distance:]
    width = change.shape[1]
    left, parts = change.flatten(), []
    for table, stride in ((ACROSS, 1), (DOWN_RIGHT, width + 1), (DOWN_LEFT, width - 1)):
        firsts, lasts, cells = _runs(left, stride)
        if len(cells) - 2 * len(firsts) > _TABLE_COSTS[table]:
            parts.append(_taps(table, lasts, left[lasts], change))
            parts.append(_taps(table, firsts - stride, -left[firsts], change))
            left[cells] = 0
    parts.append(_taps(CELLS, left.nonzero()[0], left[left != 0], change))
    taps = np.concatenate(parts)
    groups = taps["weight"] == 1, taps["weight"] == -1, abs(taps["weight"]) > 1
    return Plan(recurrence, change, np.concatenate([taps[group] for group in groups]))


def _runs(weights: Array, stride: int) -> tuple[Array, Array, Array]:
    """Where each long run of one weight starts and ends, going by `stride`; and all their places."""
    places = np.arange(len(weights) + -len(weights) % stride).reshape(-1, stride).T.ravel()
    along = np.pad(weights, (0, stride))[places]
    starts = np.diff(along, prepend=0, append=0).nonzero()[0]
    lengths, starts = np.diff(starts), starts[:-1]
    long = (lengths >= _SHORTEST_RUN) & (along[starts] != 0)
    cells = (starts[:1] + np.repeat(long, lengths).nonzero()[0]) if long.any() else starts[:0]
    return places[starts[long]], places[(starts + lengths - 1)[long]], places[cells]


def _taps(table: int, places: Array, weights: Array, grid: Array) -> Array:
    height, width = grid.shape
    taps = np.empty(len(places), TAP)
    taps["table"], taps["weight"] = table, weights
    taps["up"], taps["right"] = height - 1 - places // width, places % width - width // 2
    return taps
