"""The compiled loops that combine, turn and measure the bitmaps of `Blocks`."""

import numpy as np

from lifeloom.cells.bitmaps import LEVEL, SIDE, transpose
from lifeloom.jit import Array, compiled, inlined, signed
from lifeloom.jit.instructions import highest_bit, lowest_bit, reversed_bits

# What a merge keeps: any sum of these. Where both sides have a cell, it is the left one that is kept.
ONLY_LEFT, ONLY_RIGHT, SHARED, UNLIKE = 1, 2, 4, 8
EITHER = ONLY_LEFT + ONLY_RIGHT + SHARED
DIFFERENT = ONLY_LEFT + ONLY_RIGHT + UNLIKE

SCRATCH = 3
"""The blocks at the end of its result that `merge` works in."""

_PAST_ALL = 2**62
_FULL = 2**SIDE - 1
_SQUARES_AT_ONCE = 500


@inlined
def _head(keys: Array, index: int, across: int, down: int) -> tuple[int, int]:
    """The row and column of a block, moved; past the last, one that is later than any."""
    if index >= len(keys):
        return _PAST_ALL, _PAST_ALL
    return keys[index, 1] + down, keys[index, 0] + across


@compiled
def merge(
    keys: Array,
    planes: Array,
    other_keys: Array,
    other_planes: Array,
    dx: int,
    dy: int,
    keep: int,
    new_keys: Array,
    new_planes: Array,
) -> int:
    """Combine blocks with others whose grid lies at `(dx, dy)` from theirs. Gives the new count.

    Each of the others spills over up to four blocks. So five lists, all in reading order, are merged.
    """
    across, down, right, below = dx >> LEVEL, dy >> LEVEL, dx & (SIDE - 1), dy & (SIDE - 1)
    unused = len(other_keys)
    own = level = count = signed(0)
    east, south = 0 if right else unused, 0 if below else unused
    both = max(east, south)
    while True:
        heads = (
            _head(keys, own, signed(0), signed(0)),
            _head(other_keys, level, across, down),
            _head(other_keys, east, across + 1, down),
            _head(other_keys, south, across, down + 1),
            _head(other_keys, both, across + 1, down + 1),
        )
        first = heads[0]
        for head in heads:
            first = head if head < first else first
        if first[0] == _PAST_ALL:
            return count
        block = new_planes[count]
        block[:] = 0
        for spill, index in enumerate((level, east, south, both)):
            if heads[1 + spill] == first:
                _spill(
                    other_planes[index],
                    right - SIDE * (spill & 1),
                    below - SIDE * (spill >> 1),
                    block,
                )
        level, east = level + (heads[1] == first), east + (heads[2] == first)
        south, both = south + (heads[3] == first), both + (heads[4] == first)
        left = planes[own] if heads[0] == first else block[:0]
        own += heads[0] == first
        new_keys[count, 1], new_keys[count, 0] = first
        count += _mix(left, block, keep, new_planes[-SCRATCH:])


@inlined
def _spill(source: Array, right: int, below: int, block: Array) -> None:
    """Add what lands on a block when another is moved by less than its side."""
    up, back = np.uint32(max(right, 0)), np.uint32(max(-right, 0))
    for plane in range(len(source)):
        old = source[plane, max(-below, 0) : SIDE - max(below, 0)]
        new = block[plane, max(below, 0) :]
        for row in range(len(old)):
            new[row] |= np.uint32(old[row] << up) >> back


@inlined
def _mix(left: Array, block: Array, keep: int, scratch: Array) -> bool:
    """Combine a block, in place, with one on its left. Gives whether any cell is kept."""
    ours, theirs, unlike = scratch[0, 0], scratch[1, 0], scratch[2, 0]
    ours[:] = theirs[:] = unlike[:] = 0
    for plane in range(len(block)):
        for row in range(SIDE):
            word = left[plane, row] if plane < len(left) else np.uint32(0)
            ours[row] |= word
            theirs[row] |= block[plane, row]
            unlike[row] |= word ^ block[plane, row]
    only_left, only_right = _all_if(keep & ONLY_LEFT), _all_if(keep & ONLY_RIGHT)
    shared, differing = _all_if(keep & SHARED), _all_if(keep & UNLIKE)
    kept = np.uint32(0)
    for plane in range(len(block)):
        for row in range(SIDE):
            word = left[plane, row] if plane < len(left) else np.uint32(0)
            word &= (only_left & ~theirs[row]) | (
                theirs[row] & (shared | (differing & unlike[row]))
            )
            block[plane, row] = word | (block[plane, row] & only_right & ~ours[row])
            kept |= block[plane, row]
    return bool(kept)


@inlined
def _all_if(condition: int) -> np.uint32:
    return np.uint32(_FULL if condition else 0)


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
    """Exchange x and y if there is an `order` of the blocks by columns; then reverse either.

    `squares` is scratch, from `squares_for`.
    """
    count, depth, exchange = len(keys), planes.shape[1], signed(len(order) > 0)
    start = stop = 0
    for index in range(count):
        if index == stop:  # a new row of blocks
            start, line = index, keys[order[index] if exchange else index, 1 - exchange]
            while stop < count and keys[order[stop] if exchange else stop, 1 - exchange] == line:
                stop += 1
        old = order[index] if exchange else index
        new = (count - stop if flip_y else start) + (stop - 1 - index if flip_x else index - start)
        new_keys[new, 0] = keys[old, exchange] ^ -signed(flip_x)
        new_keys[new, 1] = keys[old, 1 - exchange] ^ -signed(flip_y)
        # Before an exchange, rows stand for columns.
        mirrored, upturned = (flip_y, flip_x) if exchange else (flip_x, flip_y)
        for plane in range(depth):
            for row in range(SIDE):
                word = signed(planes[old, plane, row ^ (SIDE - 1) * upturned])
                new_planes[new, plane, row] = reversed_bits(word << SIDE) if mirrored else word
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


def squares_for(planes: Array) -> Array:
    """Room for `turn` to transpose some of these at a time."""
    return np.empty((SIDE, min(planes.size // SIDE or 1, _SQUARES_AT_ONCE)), np.uint32)


@compiled
def measure(keys: Array, planes: Array, depth: int) -> tuple[int, int, int, int]:
    """The least x and y of the cells in some first planes, and one more than the greatest."""
    left = top = _PAST_ALL
    right = bottom = -_PAST_ALL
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
