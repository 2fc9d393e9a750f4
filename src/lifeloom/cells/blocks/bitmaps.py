"""The compiled loops that list, recode, transpose and count the cells in the bitmaps of `Blocks`."""

import numpy as np

from lifeloom.jit import Array, compiled, inlined, signed, unsigned
from lifeloom.jit.instructions import count_ones, lowest_bit

LEVEL = 5
SIDE = 1 << LEVEL
"""The side of a block in cells. `LEVEL` is its base-2 logarithm."""
_PATCH_SIDE = 8
"""Cells are counted in patches of at most 8 x 8, because such a patch fits in one 64-bit word."""


@inlined
def block_row_end(keys: Array, start: int) -> int:
    """Return the index of the first block after `start` that lies in a later row of blocks."""
    stop = start + 1
    while stop < len(keys) and keys[stop, 1] == keys[start, 1]:
        stop += 1
    return stop


@compiled
def list_cells(keys: Array, chosen: Array, planes: Array, points: Array, codes: Array) -> None:
    """Fill `points` with the `(x, y)` offset from the origin of each cell that is set in `chosen`.

    The points are in reading order. Unless `codes` is empty, it is filled with the cells' codes.
    """
    count = start = 0
    while start < len(keys):
        stop = block_row_end(keys, start)
        for row in range(SIDE):
            for block in range(start, stop):
                word = signed(chosen[block, row])
                while word:
                    column = lowest_bit(word)
                    word &= word - 1
                    points[count, 0] = keys[block, 0] * SIDE + column
                    points[count, 1] = keys[block, 1] * SIDE + row
                    if len(codes):
                        codes[count] = read_code(planes[block], row, column)
                    count += 1
        start = stop


@inlined
def read_code(planes: Array, row: int, column: int) -> int:
    """Return the code of one cell of a square whose words are indexed `[plane, row]`."""
    code = 0
    for plane in range(len(planes)):
        code |= (signed(planes[plane, row]) >> column & 1) << plane
    return code


@compiled
def _recode(old: Array, table: Array, new: Array) -> None:
    """Set the bits of `new`, which starts as zeros, to `table[code]` for each occupied cell of `old`."""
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
    """Return a copy of `[square, plane, row]` words in which each code is replaced by `table[code]`."""
    if np.array_equal(table, np.arange(len(table)) & 1):  # The table keeps only the live plane.
        return old[:, :1].copy()
    new = np.zeros((len(old), int(table.max()).bit_length() or 1, old.shape[2]), np.uint32)
    _recode(old, table.astype(np.uint32), new)
    return new


def greatest_code(words: Array) -> int:
    """Return the greatest code of any cell in an array of `[square, plane, row]` words."""
    code, candidates = 0, np.full((len(words), words.shape[2]), 2**SIDE - 1, np.uint32)
    for plane in reversed(range(words.shape[1])):
        if (higher := candidates & words[:, plane]).any():
            code, candidates = code | 1 << plane, higher
    return code


@compiled
def transpose(squares: Array) -> None:
    """Transpose many squares of 32 x 32 bits in place. `squares[row, n]` is a row of square `n`."""
    half = SIDE // 2
    while half:
        mask, shift = np.uint32((2**SIDE - 1) // (2**half + 1)), np.uint32(half)
        for pair in range(SIDE // 2):
            row = pair + (pair & -half)
            upper, lower = squares[row], squares[row + half]
            for index in range(len(upper)):
                differ = (np.uint32(upper[index] >> shift) ^ lower[index]) & mask
                upper[index] ^= differ << shift
                lower[index] ^= differ
        half >>= 1


@compiled
def count_squares(
    keys: Array, chosen: Array, left: int, top: int, level: int, counts: Array, examples: Array
) -> int:
    """Add the cells that are set in `chosen` to `counts`, a `[y, x]` grid of squares of side `2**level`.

    The grid starts at the offset `(left, top)` from the blocks' origin. While `examples` has room, one
    cell of each square is listed there as `(x, y, block)`. Return the number of examples listed.
    """
    height, width = counts.shape
    listed = 0
    for block in range(len(keys)):
        x, y, rows = keys[block, 0] * SIDE - left, keys[block, 1] * SIDE - top, chosen[block]
        first, last = min(max(-x, 0), SIDE), SIDE
        while last > first and (x + last - 1) >> level >= width:
            last -= 1
        row = max(-y, 0)
        while row < SIDE and (y + row) >> level < height:
            row_counts, stop = counts[(y + row) >> level], _patch_end(y, row, level)
            columns_left = 0
            for word in rows[row:stop]:
                columns_left |= signed(word)
            columns_left &= (1 << last) - (1 << first)
            while columns_left:
                # Gather a patch of one square into a word, with a byte for each row.
                column = lowest_bit(columns_left)
                mask, patch = (1 << (_patch_end(x, column, level) - column)) - 1, 0
                columns_left &= ~(mask << column)
                for word in rows[row:stop]:
                    patch = patch << _PATCH_SIDE | signed(word) >> column & mask
                square = unsigned((x + column) >> level)
                if listed < len(examples):
                    cell = lowest_bit(patch)
                    examples[listed, 0] = left + x + column + (cell & (_PATCH_SIDE - 1))
                    examples[listed, 1] = top + y + stop - 1 - (cell >> 3)
                    examples[listed, 2] = block
                    listed += row_counts[square] == 0
                row_counts[square] += count_ones(patch)
            row = stop
    return listed


@inlined
def _patch_end(corner: int, start: int, level: int) -> int:
    """Return the row or column of a block at which the patch that begins at `start` ends.

    A patch ends at the edge of its square, at the edge of the block, or after `_PATCH_SIDE` cells.
    """
    return min(((((corner + start) >> level) + 1) << level) - corner, start + _PATCH_SIDE, SIDE)


@compiled
def read_example_codes(planes: Array, examples: Array, codes: Array) -> None:
    """Fill `codes` with the code of each `(x, y, block)` example that `count_squares` has listed."""
    for index in range(len(codes)):
        x, y, block = examples[index, 0], examples[index, 1], examples[index, 2]
        codes[index] = read_code(planes[block], y & (SIDE - 1), x & (SIDE - 1))
