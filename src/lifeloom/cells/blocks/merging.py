"""The compiled loops that combine, rotate, reflect and measure the bitmaps of `Blocks`."""

import numpy as np

from lifeloom.cells.blocks.bitmaps import LEVEL, SIDE, transpose
from lifeloom.jit import Array, compiled, inlined, signed
from lifeloom.jit.instructions import highest_bit, lowest_bit, reversed_bits

# An operation on a left and a right set of cells is a sum of these flags, which say what is kept.
# Where both sets have a cell, the code that is kept is the left set's.
ONLY_LEFT = 1
"""This flag keeps the cells that only the left set has."""
ONLY_RIGHT = 2
"""This flag keeps the cells that only the right set has."""
SHARED = 4
"""This flag keeps the cells that both sets have. Alone, it gives the intersection."""
DIFFERENT_CODES = 8
"""This flag keeps the cells that both sets have, but with different codes."""
EITHER = ONLY_LEFT + ONLY_RIGHT + SHARED
"""The operation that gives the union of two sets."""
DIFFERENT = ONLY_LEFT + ONLY_RIGHT + DIFFERENT_CODES
"""The operation that gives the cells at which two sets differ."""
SCRATCH_BLOCKS = 3
"""The number of extra blocks at the end of its output that `merge` uses as scratch space."""

_INFINITY = 2**62
_FULL_ROW = 2**SIDE - 1
_SQUARES_AT_ONCE = 500
"""The most bitmaps that `turn` transposes side by side."""


@inlined
def _shifted_key(keys: Array, index: int, across: int, down: int) -> tuple[int, int]:
    """Return a block's `(row, column)` after a shift. Past the last block, both are `_INFINITY`."""
    if index >= len(keys):
        return _INFINITY, _INFINITY
    return keys[index, 1] + down, keys[index, 0] + across


@compiled
def merge(
    keys: Array,
    planes: Array,
    other_keys: Array,
    other_planes: Array,
    dx: int,
    dy: int,
    operation: int,
    new_keys: Array,
    new_planes: Array,
) -> int:
    """Combine two sets of blocks into `new_keys` and `new_planes`, and return the number of new blocks.

    The other set's grid is offset by `(dx, dy)` cells, so each of its blocks overlaps up to four
    blocks of the first grid: one, and those to its east, south and south-east. The other set is
    therefore read through four indices and the first set through one, and these five sorted lists are
    merged.
    """
    across, down, right, below = dx >> LEVEL, dy >> LEVEL, dx & (SIDE - 1), dy & (SIDE - 1)
    exhausted = len(other_keys)
    own = unshifted = count = signed(0)
    east, south = 0 if right else exhausted, 0 if below else exhausted
    south_east = max(east, south)
    while True:
        heads = (
            _shifted_key(keys, own, signed(0), signed(0)),
            _shifted_key(other_keys, unshifted, across, down),
            _shifted_key(other_keys, east, across + 1, down),
            _shifted_key(other_keys, south, across, down + 1),
            _shifted_key(other_keys, south_east, across + 1, down + 1),
        )
        first = heads[0]
        for head in heads:
            first = head if head < first else first
        if first[0] == _INFINITY:
            return count
        block = new_planes[count]
        block[:] = 0
        for overlap, index in enumerate((unshifted, east, south, south_east)):
            if heads[1 + overlap] == first:
                _add_shifted(
                    other_planes[index],
                    right - SIDE * (overlap & 1),
                    below - SIDE * (overlap >> 1),
                    block,
                )
        # Each list whose head was used moves on. Adding the comparisons avoids branches.
        unshifted, east = unshifted + (heads[1] == first), east + (heads[2] == first)
        south, south_east = south + (heads[3] == first), south_east + (heads[4] == first)
        left = planes[own] if heads[0] == first else block[:0]
        own += heads[0] == first
        new_keys[count, 1], new_keys[count, 0] = first
        count += _combine_block(left, block, operation, new_planes[-SCRATCH_BLOCKS:])


@inlined
def _add_shifted(source: Array, right: int, below: int, block: Array) -> None:
    """OR into `block` the part of `source` that lands on it after a shift of less than a block's side."""
    left_shift, right_shift = np.uint32(max(right, 0)), np.uint32(max(-right, 0))
    for plane in range(len(source)):
        old = source[plane, max(-below, 0) : SIDE - max(below, 0)]
        new = block[plane, max(below, 0) :]
        for row in range(len(old)):
            new[row] |= np.uint32(old[row] << left_shift) >> right_shift


@inlined
def _combine_block(left: Array, block: Array, operation: int, scratch: Array) -> bool:
    """Combine the block `left` with `block`, in place in `block`. Return whether any cell is kept."""
    in_left, in_right, unlike = scratch[0, 0], scratch[1, 0], scratch[2, 0]
    in_left[:] = in_right[:] = unlike[:] = 0
    for plane in range(len(block)):
        for row in range(SIDE):
            word = left[plane, row] if plane < len(left) else np.uint32(0)
            in_left[row] |= word
            in_right[row] |= block[plane, row]
            unlike[row] |= word ^ block[plane, row]
    only_left, only_right = _mask_if(operation & ONLY_LEFT), _mask_if(operation & ONLY_RIGHT)
    shared, differing = _mask_if(operation & SHARED), _mask_if(operation & DIFFERENT_CODES)
    kept = np.uint32(0)
    for plane in range(len(block)):
        for row in range(SIDE):
            word = left[plane, row] if plane < len(left) else np.uint32(0)
            word &= (only_left & ~in_right[row]) | (
                in_right[row] & (shared | (differing & unlike[row]))
            )
            block[plane, row] = word | (block[plane, row] & only_right & ~in_left[row])
            kept |= block[plane, row]
    return bool(kept)


@inlined
def _mask_if(condition: int) -> np.uint32:
    return np.uint32(_FULL_ROW if condition else 0)


@compiled
def turn(
    keys: Array,
    planes: Array,
    order: Array,
    flip_x: bool,
    flip_y: bool,
    new_keys: Array,
    new_planes: Array,
    squares: Array,
) -> None:
    """Write a rotation or reflection of a set of blocks to `new_keys` and `new_planes`.

    Unless `order` is empty, it sorts the blocks by column, and x and y are exchanged first. Then x and
    y are reversed as `flip_x` and `flip_y` say. `squares` is scratch space from `transpose_buffer`.
    """
    count, depth, exchange = len(keys), planes.shape[1], signed(len(order) > 0)
    start = stop = 0
    for index in range(count):
        if index == stop:  # A new row of blocks starts here.
            start, line = index, keys[order[index] if exchange else index, 1 - exchange]
            while stop < count and keys[order[stop] if exchange else stop, 1 - exchange] == line:
                stop += 1
        old = order[index] if exchange else index
        new = (count - stop if flip_y else start) + (stop - 1 - index if flip_x else index - start)
        new_keys[new, 0] = keys[old, exchange] ^ -signed(flip_x)
        new_keys[new, 1] = keys[old, 1 - exchange] ^ -signed(flip_y)
        # The bitmaps are transposed afterwards, so under an exchange their rows stand for columns.
        reverse_bits, reverse_rows = (flip_y, flip_x) if exchange else (flip_x, flip_y)
        for plane in range(depth):
            for row in range(SIDE):
                word = signed(planes[old, plane, row ^ (SIDE - 1) * reverse_rows])
                new_planes[new, plane, row] = reversed_bits(word << SIDE) if reverse_bits else word
    for start in range(0, count * depth * exchange, squares.shape[1]):
        stop = min(start + squares.shape[1], count * depth)
        for square in range(start, stop):
            rows = new_planes[square // depth, square % depth]
            for row in range(SIDE):
                squares[row, square - start] = rows[row]
        transpose(squares)
        for square in range(start, stop):
            rows = new_planes[square // depth, square % depth]
            for row in range(SIDE):
                rows[row] = squares[row, square - start]


def transpose_buffer(planes: Array) -> Array:
    """Return the scratch array in which `turn` transposes a batch of these bitmaps."""
    return np.empty((SIDE, min(planes.size // SIDE or 1, _SQUARES_AT_ONCE)), np.uint32)


@compiled
def bounding_edges(keys: Array, planes: Array, depth: int) -> tuple[int, int, int, int]:
    """Return the left, top, right and bottom of the cells in the first `depth` planes.

    The edges are offsets from the origin, with right and bottom exclusive. With no cells, left > right.
    """
    left = top = _INFINITY
    right = bottom = -_INFINITY
    for block in range(len(keys)):
        x, y = keys[block, 0] * SIDE, keys[block, 1] * SIDE
        if left <= x and x + SIDE <= right and top <= y and y + SIDE <= bottom:
            continue
        columns = rows = 0
        for plane in range(depth):
            for row in range(SIDE):
                columns |= signed(planes[block, plane, row])
                rows |= signed(planes[block, plane, row] != 0) << row
        if columns:
            left = min(left, x + lowest_bit(columns))
            right = max(right, x + highest_bit(columns) + 1)
            top, bottom = min(top, y + lowest_bit(rows)), max(bottom, y + highest_bit(rows) + 1)
    return left, top, right, bottom
