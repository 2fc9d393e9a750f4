"""The compiled loops over the bitmaps of `Blocks`."""

import numpy as np

from lifeloom.native import Array, compiled, inlined, signed, unsigned
from lifeloom.native.instructions import count_ones, lowest_bit

LEVEL = 5
SIDE = 1 << LEVEL
_PATCH = 8


@inlined
def band_end(keys: Array, start: int) -> int:
    """The first block after `start` that lies in a later row of blocks."""
    stop = start + 1
    while stop < len(keys) and keys[stop, 1] == keys[start, 1]:
        stop += 1
    return stop


@compiled
def list_cells(keys: Array, planes: Array, points: Array, ages: Array) -> None:
    """Fill in every live cell's offset from the origin, in reading order, and its age if asked."""
    found = start = 0
    while start < len(keys):
        stop = band_end(keys, start)
        for row in range(SIDE):
            for block in range(start, stop):
                word = signed(planes[block, 0, row])
                while word:
                    column = lowest_bit(word)
                    word &= word - 1
                    points[found, 0] = keys[block, 0] * SIDE + column
                    points[found, 1] = keys[block, 1] * SIDE + row
                    if len(ages):
                        ages[found] = read_age(planes[block], row, column)
                    found += 1
        start = stop


@inlined
def read_age(planes: Array, row: int, column: int) -> int:
    """The age of a cell in one block's planes; 0 if it is dead."""
    age = signed(planes[0, row]) >> column & 1
    for plane in range(1, len(planes)):
        age += (signed(planes[plane, row]) >> column & 1) << (plane - 1)
    return age


@compiled
def transpose(square: Array) -> None:
    """Mirror many squares of 32 x 32 bits at once. `square[row, n]` is a row of the `n`th."""
    half = SIDE // 2
    while half:
        mask, shift = np.uint32((2**SIDE - 1) // (2**half + 1)), np.uint32(half)
        for pair in range(SIDE // 2):
            row = pair + (pair & -half)
            upper, lower = square[row], square[row + half]
            for index in range(len(upper)):
                differ = (np.uint32(upper[index] >> shift) ^ lower[index]) & mask
                upper[index] ^= differ << shift
                lower[index] ^= differ
        half >>= 1


@compiled
def count_squares(
    keys: Array, planes: Array, left: int, top: int, level: int, counts: Array, witnesses: Array
) -> int:
    """Add blocks to the counts of squares that start at `(left, top)` from their origin.

    While there is room, one live cell of each square is listed in `witnesses`. Gives their number.
    """
    height, width = counts.shape
    found = 0
    for block in range(len(keys)):
        x, y, rows = keys[block, 0] * SIDE - left, keys[block, 1] * SIDE - top, planes[block, 0]
        first, last = min(max(-x, 0), SIDE), SIDE
        while last > first and (x + last - 1) >> level >= width:
            last -= 1
        row = max(-y, 0)
        while row < SIDE and (y + row) >> level < height:
            line, stop = counts[(y + row) >> level], _patch_end(y, row, level)
            seen = 0
            for each in rows[row:stop]:
                seen |= signed(each)
            seen &= (1 << last) - (1 << first)
            while seen:  # gather a patch of one square into a word, a row to a byte
                column = lowest_bit(seen)
                mask, patch = (1 << _patch_end(x, column, level) - column) - 1, 0
                seen &= ~(mask << column)
                for each in rows[row:stop]:
                    patch = patch << _PATCH | signed(each) >> column & mask
                square = unsigned((x + column) >> level)
                if found < len(witnesses):
                    cell = lowest_bit(patch)
                    witnesses[found, 0] = left + x + column + (cell & _PATCH - 1)
                    witnesses[found, 1] = top + y + stop - 1 - (cell >> 3)
                    found += line[square] == 0
                line[square] += count_ones(patch)
            row = stop
    return found


@inlined
def _patch_end(corner: int, start: int, level: int) -> int:
    """Where a run of a block's rows or columns leaves its square or the block, or gets too long."""
    return min((((corner + start) >> level) + 1 << level) - corner, start + _PATCH, SIDE)
