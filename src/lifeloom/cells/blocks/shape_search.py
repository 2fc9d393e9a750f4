"""Finding the positions at which small shapes stand isolated among many cells.

A shape's first cell in reading order has no live neighbour before it, so only such cells are tried.
One 64-bit word holds the 8 x 8 *window* around such a cell, and comparing that word decides nearly
every case. The cells of a shape that the window does not decide are checked one by one, as *probes*.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from lifeloom.cells.blocks import Blocks, distinct_pairs, grid_keys
from lifeloom.cells.blocks.bitmaps import LEVEL, SIDE, read_code
from lifeloom.cells.geometry import Box
from lifeloom.jit import Array, compiled, inlined, signed
from lifeloom.jit.instructions import lowest_bit

_WINDOW = 8
"""The side of the window, in cells."""
_LEFT, _ABOVE = 3, 1
"""The numbers of columns and rows by which the window extends left of and above a shape's first cell."""
_NEIGHBOURHOOD = grid_keys(Box(-1, -1, 3, 3))
_BLOCKS_AT_ONCE = 2**14
_FIRST_CAPACITY = 2**12
"""The buffer of matches starts with this many rows, and grows whenever it fills."""


class Shapes(NamedTuple):
    """The shapes to search for, as arrays. Positions are relative to each shape's first cell."""

    masks: Array
    """For each shape, the bits of the window that are in the shape or next to it."""
    values: Array
    """For each shape, the bits of the window that must be alive."""
    probes: Array
    """The other cells to check, as rows of `(x, y, code)`. Code 0 means that the cell is not alive."""
    starts: Array
    """The index of each shape's first probe, and lastly the number of probes."""

    @classmethod
    def of(cls, shapes: Sequence[Blocks], with_codes: bool) -> Self:
        """Prepare sets of live cells for the search.

        If `with_codes` is set, codes must match as well.
        """
        words, probes = [], []
        for shape in shapes:
            points, codes = shape.coded_offsets()
            near, indices = distinct_pairs(
                *(points - points[0] + _NEIGHBOURHOOD[:, None]).reshape(-1, 2).T
            )
            wanted = np.zeros(len(near), np.int64)
            wanted[indices.reshape(len(_NEIGHBOURHOOD), -1)[len(_NEIGHBOURHOOD) // 2]] = codes
            x, y = near[:, 0] + _LEFT, near[:, 1] + _ABOVE
            inside = (x >= 0) & (x < _WINDOW) & (y < _WINDOW)
            bits = 1 << (y * _WINDOW + x)[inside]
            words.append((bits.sum(), bits[wanted[inside] > 0].sum()))
            probes.append(np.column_stack([near, wanted])[~inside | (with_codes & (wanted > 0))])
        masks, values = np.array(words, np.int64).T.copy()
        return cls(masks, values, np.concatenate(probes), np.cumsum([0, *map(len, probes)]))


def find_shapes(shapes: Shapes, blocks: Blocks) -> Array:
    """Return a row of `(x, y, shape number)` for each isolated copy of a shape among the blocks.

    The x and y are the offset of the copy's first cell from the blocks' origin.
    """

    def slices() -> Iterator[Array]:
        """Yield the matches in a slice of the blocks at a time, so that Ctrl-C is seen between slices."""
        start, capacity = 0, _FIRST_CAPACITY
        lines = np.empty(SIDE + _WINDOW, np.int64)
        while start < len(blocks.keys):
            matches = np.empty((capacity, 3), np.int64)
            stop = min(start + _BLOCKS_AT_ONCE, len(blocks.keys))
            count, start = _scan(blocks.keys, blocks.planes, start, stop, shapes, lines, matches)
            if start < stop:  # The buffer filled up.
                capacity *= 4
            yield matches[:count]

    return np.concatenate([np.zeros((0, 3), np.int64), *slices()])


@compiled
def _scan(
    keys: Array, planes: Array, start: int, stop: int, shapes: Shapes, lines: Array, matches: Array
) -> tuple[int, int]:
    """Search the blocks from `start` to `stop`, until `matches` is full.

    `lines` is scratch space. Return the number of matches, and the first block that has not been
    searched in full.
    """
    count = 0
    above = beside = below = _seek(keys, keys[start, 0] - 1, keys[start, 1] - 1)
    for block in range(start, stop):
        column, block_row, before = keys[block, 0], keys[block, 1], count
        lines[:] = 0
        above = _gather(keys, planes, above, column, block_row - 1, -SIDE, lines)
        beside = _gather(keys, planes, beside, column, block_row, signed(0), lines)
        below = _gather(keys, planes, below, column, block_row + 1, signed(SIDE), lines)
        for row in range(SIDE):
            up, line = lines[row], lines[row + _ABOVE]
            candidates = ((line & ~(line << 1 | up << 1 | up | up >> 1)) >> _LEFT) & (2**SIDE - 1)
            while candidates:
                across, window = lowest_bit(candidates), 0
                candidates &= candidates - 1
                for down in range(_WINDOW):
                    window |= ((lines[row + down] >> across) & 255) << (_WINDOW * down)
                x, y = column * SIDE + across, block_row * SIDE + row
                for shape in range(len(shapes.masks) if _window_matches_any(window, shapes) else 0):
                    if window & shapes.masks[shape] == shapes.values[shape] and _probes_match(
                        keys,
                        planes,
                        x,
                        y,
                        shapes.probes[shapes.starts[shape] : shapes.starts[shape + 1]],
                    ):
                        if count == len(matches):
                            return before, block
                        matches[count, 0], matches[count, 1], matches[count, 2] = x, y, shape
                        count += 1
    return count, stop


@inlined
def _window_matches_any(window: int, shapes: Shapes) -> bool:
    """Return whether a window fits any shape. The loop has no branch, so that it is vectorised."""
    fits = 0
    for shape in range(len(shapes.masks)):
        fits += window & shapes.masks[shape] == shapes.values[shape]
    return fits > 0


@inlined
def _is_before(keys: Array, block: int, column: int, block_row: int) -> bool:
    return block < len(keys) and (keys[block, 1], keys[block, 0]) < (block_row, column)


@inlined
def _seek(keys: Array, column: int, block_row: int) -> int:
    """Return the index of the first block that is not before `(column, block_row)` in reading order."""
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) >> 1
        low, high = (
            (middle + 1, high) if _is_before(keys, middle, column, block_row) else (low, middle)
        )
    return low


@inlined
def _gather(
    keys: Array, planes: Array, first: int, column: int, block_row: int, top: int, lines: Array
) -> int:
    """OR into `lines` the live cells of the three blocks of `block_row` that are centred on `column`.

    `top` is the offset in cells of that row from the block being searched. The search for the blocks
    starts at index `first`. Return the index from which the next search can start.
    """
    while _is_before(keys, first, column - 1, block_row):
        first += 1
    block = first
    while _is_before(keys, block, column + 2, block_row):
        shift = (keys[block, 0] - column) * SIDE + _LEFT
        for row in range(max(-top - _ABOVE, 0), min(len(lines) - _ABOVE - top, SIDE)):
            word = signed(planes[block, 0, row])
            lines[top + row + _ABOVE] |= (word << max(shift, 0)) >> max(-shift, 0)
        block += 1
    return first


@inlined
def _probes_match(keys: Array, planes: Array, x: int, y: int, probes: Array) -> bool:
    """Return whether every probe has its code, for a shape whose first cell is at `(x, y)`."""
    block = 0
    for probe in probes:
        dx, dy, wanted = probe[0], probe[1], probe[2]
        across, down = x + dx, y + dy
        code = 0
        key = across >> LEVEL, down >> LEVEL
        if (keys[block, 0], keys[block, 1]) != key:
            block = min(_seek(keys, key[0], key[1]), len(keys) - 1)
        if (keys[block, 0], keys[block, 1]) == key:
            code = read_code(planes[block], down & (SIDE - 1), across & (SIDE - 1))
        if code * (code & 1) != wanted:  # A mark counts as code 0.
            return False
    return True
