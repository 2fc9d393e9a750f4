"""The compiled loops over the bitmaps of `Blocks`."""

from lifeloom.native import Array, compiled, inlined, signed
from lifeloom.native.instructions import count_ones, lowest_bit

LEVEL = 5
SIDE = 1 << LEVEL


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
def add_to_sample(
    keys: Array,
    planes: Array,
    left: int,
    top: int,
    level: int,
    counts: Array,
    ages: Array,
    scratch: Array,
) -> None:
    """Add blocks to a sample whose corner is `(left, top)` from their origin."""
    height, width = counts.shape
    for block in range(len(keys)):
        x, y = keys[block, 0] * SIDE - left, keys[block, 1] * SIDE - top
        row = max(-y, 0)
        while row < SIDE and (y + row) >> level < height:
            line = (y + row) >> level
            stop = min(((line + 1) << level) - y, SIDE)
            seen = _merge_rows(planes[block], row, stop, scratch)
            if seen and len(planes[block]) > 1:
                _add_ages(scratch[0], len(planes[block]), seen, x, level, ages[line], scratch[1])
            if seen and level:
                _add_counts(planes[block, 0], row, stop, x, level, counts[line])
            elif seen:
                for column in range(max(-x, 0), min(width - x, SIDE)):
                    counts[line, x + column] += seen >> column & 1
            row = stop


@inlined
def _merge_rows(planes: Array, start: int, stop: int, scratch: Array) -> int:
    """Put the planes of each column's first live cell in `scratch[0]`; give the columns with one."""
    seen = 0
    for plane in range(len(planes)):
        seen = merged = 0
        for row in range(start, stop):
            merged |= signed(planes[plane, row]) & ~seen
            seen |= signed(planes[0, row])
        scratch[0, plane] = merged
    return seen


@inlined
def _add_counts(rows: Array, start: int, stop: int, x: int, level: int, counts: Array) -> None:
    column = max(-x, 0)
    while column < SIDE and (x + column) >> level < len(counts):
        square = (x + column) >> level
        following = min(((square + 1) << level) - x, SIDE)
        mask = (1 << following) - (1 << column)
        total = 0
        for row in range(start, stop):
            total += count_ones(signed(rows[row]) & mask)
        counts[square] += total
        column = following


@inlined
def _add_ages(
    merged: Array, planes: int, seen: int, x: int, level: int, ages: Array, counters: Array
) -> None:
    counters[:] = 0
    for plane in range(1, planes):
        word = merged[plane]
        for column in range(SIDE):
            counters[column] |= (word >> column & 1) << (plane - 1)
    while seen:
        column = lowest_bit(seen)
        seen &= seen - 1
        square = (x + column) >> level
        if 0 <= square < len(ages):
            ages[square] = max(ages[square], counters[column])
