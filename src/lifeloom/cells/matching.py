"""Finding where small shapes stand alone among many cells.

A shape is looked for only at cells that have no live neighbour earlier in reading order, as its own first
cell has none. One word holds the 8 x 8 *window* around such a cell, which settles nearly every case.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from lifeloom.cells.bitmaps import LEVEL, SIDE, read_code
from lifeloom.cells.blocks import Blocks, distinct_pairs, grid_keys
from lifeloom.cells.geometry import Box
from lifeloom.jit import Array, compiled, inlined, signed
from lifeloom.jit.instructions import lowest_bit

_WINDOW, _LEFT, _ABOVE = 8, 3, 1  # its side, and how far it reaches from the first cell
_AROUND = grid_keys(Box(-1, -1, 3, 3))
_BLOCKS_AT_ONCE = 2**14


class Shapes(NamedTuple):
    """What to look for. Places are from a shape's first cell."""

    masks: Array
    """The cells of the window that matter to each shape."""
    values: Array
    """Those of them that are alive."""
    probes: Array
    """The rest, as x, y and a code, which is 0 for a cell that must not be alive."""
    starts: Array
    """Where each shape's probes start."""

    @classmethod
    def of(cls, shapes: Sequence[Blocks], with_codes: bool) -> Self:
        """From sets of live cells."""
        words, probes = [], []
        for shape in shapes:
            points, codes = shape.coded_offsets()
            near, places = distinct_pairs(*(points - points[0] + _AROUND[:, None]).reshape(-1, 2).T)
            wanted = np.zeros(len(near), np.int64)
            wanted[places.reshape(len(_AROUND), -1)[len(_AROUND) // 2]] = codes
            x, y = near[:, 0] + _LEFT, near[:, 1] + _ABOVE
            inside = (x >= 0) & (x < _WINDOW) & (y < _WINDOW)
            bits = 1 << (y * _WINDOW + x)[inside]
            words.append((bits.sum(), bits[wanted[inside] > 0].sum()))
            probes.append(np.column_stack([near, wanted])[~inside | (with_codes & (wanted > 0))])
        masks, values = np.array(words, np.int64).T.copy()
        return cls(masks, values, np.concatenate(probes), np.cumsum([0, *map(len, probes)]))


def places_of(shapes: Shapes, blocks: Blocks) -> Array:
    """For each match, its first cell's offset from the origin, and the number of its shape."""

    def slices() -> Iterator[Array]:
        start, room = 0, 2**12
        lines = np.empty(SIDE + _WINDOW, np.int64)
        while start < len(blocks.keys):
            found = np.empty((room, 3), np.int64)
            stop = min(start + _BLOCKS_AT_ONCE, len(blocks.keys))
            count, start = _scan(blocks.keys, blocks.planes, start, stop, shapes, lines, found)
            room *= 4 if start < stop else 1
            yield found[:count]

    return np.concatenate([np.zeros((0, 3), np.int64), *slices()])


@compiled
def _scan(
    keys: Array, planes: Array, start: int, stop: int, shapes: Shapes, lines: Array, found: Array
) -> tuple[int, int]:
    """Gives the number of matches, and the first block that there was no room for."""
    count = 0
    above = beside = below = _seek(keys, keys[start, 0] - 1, keys[start, 1] - 1)
    for block in range(start, stop):
        column, band, before = keys[block, 0], keys[block, 1], count
        lines[:] = 0
        above = _gather(keys, planes, above, column, band - 1, -SIDE, lines)
        beside = _gather(keys, planes, beside, column, band, signed(0), lines)
        below = _gather(keys, planes, below, column, band + 1, signed(SIDE), lines)
        for row in range(SIDE):
            up, line = lines[row], lines[row + _ABOVE]
            firsts = ((line & ~(line << 1 | up << 1 | up | up >> 1)) >> _LEFT) & (2**SIDE - 1)
            while firsts:
                across, window = lowest_bit(firsts), 0
                firsts &= firsts - 1
                for down in range(_WINDOW):
                    window |= ((lines[row + down] >> across) & 255) << (_WINDOW * down)
                x, y = column * SIDE + across, band * SIDE + row
                for shape in range(len(shapes.masks) if _fits_any(window, shapes) else 0):
                    if window & shapes.masks[shape] == shapes.values[shape] and _passes(
                        keys,
                        planes,
                        x,
                        y,
                        shapes.probes[shapes.starts[shape] : shapes.starts[shape + 1]],
                    ):
                        if count == len(found):
                            return before, block
                        found[count, 0], found[count, 1], found[count, 2] = x, y, shape
                        count += 1
    return count, stop


@inlined
def _fits_any(window: int, shapes: Shapes) -> bool:
    """This loop has no branch, so it tries several shapes an instruction."""
    fits = 0
    for shape in range(len(shapes.masks)):
        fits += window & shapes.masks[shape] == shapes.values[shape]
    return fits > 0


@inlined
def _is_before(keys: Array, block: int, column: int, band: int) -> bool:
    return block < len(keys) and (keys[block, 1], keys[block, 0]) < (band, column)


@inlined
def _seek(keys: Array, column: int, band: int) -> int:
    """The first block that is not before a key."""
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if _is_before(keys, middle, column, band) else (low, middle)
    return low


@inlined
def _gather(
    keys: Array, planes: Array, first: int, column: int, band: int, top: int, lines: Array
) -> int:
    """Add to a block's lines the three blocks of a band around it. Gives where to look from next."""
    while _is_before(keys, first, column - 1, band):
        first += 1
    block = first
    while _is_before(keys, block, column + 2, band):
        shift = (keys[block, 0] - column) * SIDE + _LEFT
        for row in range(max(-top - _ABOVE, 0), min(len(lines) - _ABOVE - top, SIDE)):
            word = signed(planes[block, 0, row])
            lines[top + row + _ABOVE] |= (word << max(shift, 0)) >> max(-shift, 0)
        block += 1
    return first


@inlined
def _passes(keys: Array, planes: Array, x: int, y: int, probes: Array) -> bool:
    block = 0
    for probe in probes:
        across, down, code = x + probe[0], y + probe[1], 0
        key = across >> LEVEL, down >> LEVEL
        if (keys[block, 0], keys[block, 1]) != key:
            block = min(_seek(keys, key[0], key[1]), len(keys) - 1)
        if (keys[block, 0], keys[block, 1]) == key:
            code = read_code(planes[block], down & (SIDE - 1), across & (SIDE - 1))
        if code * (code & 1) != probe[2]:
            return False
    return True
