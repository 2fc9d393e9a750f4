"""Arrays of `(column, row)` pairs in reading order, such as the keys of blocks."""

import numpy as np

from lifeloom.cells.geometry import Box
from lifeloom.jit import Array

_GRID_ENTRIES_PER_PAIR, _SMALL_GRID = 4, 4096
"""Pairs that fit a grid of about this many entries are flagged in it, which is quicker than sorting them."""


def distinct_pairs(columns: Array, rows: Array) -> tuple[Array, Array]:
    """Return the distinct `(column, row)` pairs in reading order, and each given pair's index in them."""
    if not len(rows):
        return np.zeros((0, 2), np.int64), np.zeros(0, np.int64)
    left, top = int(columns.min()), int(rows.min())
    width, height = int(columns.max()) - left + 1, int(rows.max()) - top + 1
    if width * height <= _GRID_ENTRIES_PER_PAIR * len(rows) + _SMALL_GRID:
        indices = (rows - top) * width + (columns - left)
        present = np.zeros(width * height, bool)
        present[indices] = True
        down, across = np.divmod(present.nonzero()[0], width)
        return np.stack([across + left, down + top], axis=1), (present.cumsum() - 1)[indices]
    order = np.lexsort((columns, rows))
    pairs = np.stack([columns[order], rows[order]], axis=1)
    is_first = np.concatenate([[True], (pairs[1:] != pairs[:-1]).any(axis=1)])
    indices = np.empty_like(order)
    indices[order] = is_first.cumsum() - 1
    return pairs[is_first], indices


def grid_keys(box: Box) -> Array:
    """Return every `(column, row)` of a box in reading order, as an `(n, 2)` array."""
    rows, columns = np.divmod(np.arange(box.area), max(box.width, 1))
    return np.stack([columns + box.x, rows + box.y], axis=1)
