"""A hash table that finds a 32 x 32 square by its key, which is its column and row.

The table is two arrays. `keys[square]` is a square's key. `slots` holds the squares' numbers by open
addressing, and its length is a power of two. Square 0 is empty, and stands for every missing square.
"""

import numpy as np

from lifeloom.jit import Array, compiled, inlined, signed, unsigned
from lifeloom.jit.hashing import GOLDEN_RATIO

_ROW_MULTIPLIER = np.uint64(0xC2B2AE3D27D4EB4F)


@inlined
def find_slot(slots: Array, keys: Array, column: int, row: int) -> int:
    """Return the slot that holds the square with this key, or else the empty slot where it would go."""
    mask = len(slots) - 1
    mixed = unsigned(column) * GOLDEN_RATIO + unsigned(row) * _ROW_MULTIPLIER
    slot = signed(mixed >> unsigned(34)) & mask
    while slots[slot] and (keys[slots[slot], 0] != column or keys[slots[slot], 1] != row):
        slot = slot + 1 & mask
    return slot


@inlined
def find_square(slots: Array, keys: Array, column: int, row: int) -> int:
    """Return the number of the square with this key, or 0 if there is no such square."""
    return signed(slots[find_slot(slots, keys, column, row)])


@compiled
def fill_slots(slots: Array, keys: Array) -> None:
    """Enter every square but square 0 into an empty table."""
    for square in range(1, len(keys)):
        slots[find_slot(slots, keys, keys[square, 0], keys[square, 1])] = square
