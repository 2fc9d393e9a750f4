"""Covering the true entries of a truth table with few implicants, each of which becomes one clause.

The table has an axis for each input, and an input may have more than two values. An implicant has a
range of values on each axis, within which every entry is true.
"""

import numpy as np

from lifeloom.jit import Array

Implicant = tuple[tuple[int, int], ...]
"""An implicant: the least and the greatest value that it has on each axis."""


def cover(table: Array) -> list[Implicant]:
    """Return a few implicants that together hold all the true entries of a table, and no false entry."""
    implicants = _prime_implicants(table)
    entries = [_entries(implicant, table.shape) for implicant in implicants]
    uncovered = 0
    for each in entries:
        uncovered |= each
    chosen = []
    while uncovered:
        gains = [(each & uncovered).bit_count() for each in entries]
        chosen.append(gains.index(max(gains)))
        uncovered &= ~entries[chosen[-1]]
    # The later implicants may between them hold all of an earlier one.
    for index in list(chosen):
        only_here = entries[index]
        for other in chosen:
            if other != index:
                only_here &= ~entries[other]
        if not only_here:
            chosen.remove(index)
    return [implicants[index] for index in chosen]


def _prime_implicants(table: Array) -> list[Implicant]:
    """Return the implicants that cannot grow along any axis."""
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


def _entries(implicant: Implicant, shape: tuple[int, ...]) -> int:
    """Return the set of a table's entries that an implicant holds, as the bits of a number."""
    held = np.zeros(shape, bool)
    held[tuple(slice(low, high + 1) for low, high in implicant)] = True
    return int.from_bytes(np.packbits(held).tobytes())
