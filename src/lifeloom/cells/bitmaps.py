"""The compiled loops over the bitmaps of `Blocks`."""

import numpy as np

from lifeloom.jit import Array, compiled, inlined, signed, unsigned
from lifeloom.jit.instructions import count_ones, lowest_bit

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
def list_cells(keys: Array, chosen: Array, planes: Array, points: Array, codes: Array) -> None:
    """Fill in each chosen cell's offset from the origin, in reading order, and its code if asked."""
    found = start = 0
    while start < len(keys):
        stop = band_end(keys, start)
        for row in range(SIDE):
            for block in range(start, stop):
                word = signed(chosen[block, row])
                while word:
                    column = lowest_bit(word)
                    word &= word - 1
                    points[found, 0] = keys[block, 0] * SIDE + column
                    points[found, 1] = keys[block, 1] * SIDE + row
                    if len(codes):
                        codes[found] = read_code(planes[block], row, column)
                    found += 1
        start = stop


@inlined
def read_code(planes: Array, row: int, column: int) -> int:
    """The code of a cell in one square's `[plane, row]` words."""
    code = 0
    for plane in range(len(planes)):
        code |= (signed(planes[plane, row]) >> column & 1) << plane
    return code


@compiled
def _recode(old: Array, table: Array, new: Array) -> None:
    for square in range(len(old)):
        for row in range(old.shape[2]):
            occupied = 0
            for plane in range(old.shape[1]):
                occupied |= signed(old[square, plane, row])
            while occupied:
                column = lowest_bit(occupied)
                occupied &= occupied - 1
                code = read_code(old[square], row, column)
                for plane in range(new.shape[1]):
                    new[square, plane, row] |= (signed(table[code]) >> plane & 1) << column


def recoded(old: Array, table: Array) -> Array:
    """`[square, plane, row]` words with each code replaced by its entry in a table."""
    if np.array_equal(table, np.arange(len(table)) & 1):
        return old[:, :1].copy()
    new = np.zeros((len(old), int(table.max()).bit_length() or 1, old.shape[2]), np.uint32)
    _recode(old, table.astype(np.uint32), new)
    return new


def greatest_code(words: Array) -> int:
    """That of any cell in such words."""
    code, candidates = 0, np.full((len(words), words.shape[2]), 2**SIDE - 1, np.uint32)
    for plane in reversed(range(words.shape[1])):
        if (higher := candidates & words[:, plane]).any():
            code, candidates = code | 1 << plane, higher
    return code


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
    keys: Array, chosen: Array, left: int, top: int, level: int, counts: Array, witnesses: Array
) -> int:
    """Add chosen cells to the counts of squares that start at `(left, top)` from their origin.

    While there is room, one of each square is listed in `witnesses`, as its x, y and block.
    Gives their number.
    """
    height, width = counts.shape
    found = 0
    for block in range(len(keys)):
        x, y, rows = keys[block, 0] * SIDE - left, keys[block, 1] * SIDE - top, chosen[block]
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
                mask, patch = (1 << (_patch_end(x, column, level) - column)) - 1, 0
                seen &= ~(mask << column)
                for each in rows[row:stop]:
                    patch = patch << _PATCH | signed(each) >> column & mask
                square = unsigned((x + column) >> level)
                if found < len(witnesses):
                    cell = lowest_bit(patch)
                    witnesses[found, 0] = left + x + column + (cell & (_PATCH - 1))
                    witnesses[found, 1] = top + y + stop - 1 - (cell >> 3)
                    witnesses[found, 2] = block
                    found += line[square] == 0
                line[square] += count_ones(patch)
            row = stop
    return found


@inlined
def _patch_end(corner: int, start: int, level: int) -> int:
    """Where a run of a block's rows or columns leaves its square or the block, or gets too long."""
    return min(((((corner + start) >> level) + 1) << level) - corner, start + _PATCH, SIDE)


@compiled
def witnessed_codes(planes: Array, witnesses: Array, codes: Array) -> None:
    """Fill in the codes of such witnesses."""
    for index in range(len(codes)):
        x, y, block = witnesses[index, 0], witnesses[index, 1], witnesses[index, 2]
        codes[index] = read_code(planes[block], y & (SIDE - 1), x & (SIDE - 1))
