"""Covering the true entries of a truth table with few boxes, each of which becomes one clause.

The table has an axis for each input, and an input may have more than two values. A box has a range of
values on each axis. For inputs of two values, a box is what logic minimisation calls an implicant.
"""

import numpy as np

from lifeloom.jit import Array

Ranges = tuple[tuple[int, int], ...]
"""A box: the least and the greatest value that it has on each axis."""


def cover(table: Array) -> list[Ranges]:
    """Return a few boxes that together hold all the true entries of a table, and no false entry."""
    boxes = _largest_boxes(table)
    entries = [_entries(box, table.shape) for box in boxes]
    uncovered = 0
    for each in entries:
        uncovered |= each
    chosen = []
    while uncovered:
        gains = [(each & uncovered).bit_count() for each in entries]
        chosen.append(gains.index(max(gains)))
        uncovered &= ~entries[chosen[-1]]
    # The later boxes may between them hold all of an earlier one.
    for index in list(chosen):
        only_here = entries[index]
        for other in chosen:
            if other != index:
                only_here &= ~entries[other]
        if not only_here:
            chosen.remove(index)
    return [boxes[index] for index in chosen]


def _largest_boxes(table: Array) -> list[Ranges]:
    """Return the boxes of true entries that cannot grow along any axis: the prime implicants."""
    ranges = [[(low, high) for low in range(n) for high in range(low, n)] for n in table.shape]
    all_true = table
    for axis, choices in enumerate(ranges):
        parts = [all_true.take(range(low, high + 1), axis).all(axis) for low, high in choices]
        all_true = np.stack(parts, axis)
    largest = all_true.copy()
    for axis, choices in enumerate(ranges):
        for index, (low, high) in enumerate(choices):
            for wider in ((low - 1, high), (low, high + 1)):
                if wider in choices:
                    largest.swapaxes(0, axis)[index] &= ~all_true.swapaxes(0, axis)[
                        choices.index(wider)
                    ]
    return [
        tuple(choices[index] for choices, index in zip(ranges, indices, strict=True))
        for indices in np.argwhere(largest).tolist()
    ]


def _entries(box: Ranges, shape: tuple[int, ...]) -> int:
    """Return the set of a table's entries that a box holds, as the bits of a number."""
    held = np.zeros(shape, bool)
    held[tuple(slice(low, high + 1) for low, high in box)] = True
    return int.from_bytes(np.packbits(held).tobytes())
