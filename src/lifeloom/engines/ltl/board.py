"""The ranged engine's cells: tiles of bytes, kept only where something is, and found by a hash."""

from typing import NamedTuple

import numpy as np

from lifeloom.cells.bitmaps import SIDE, read_code
from lifeloom.jit import Array, compiled, inlined, signed, unsigned
from lifeloom.jit.instructions import count_ones, lowest_bit

LEFT, TOP, RIGHT, BOTTOM = range(4)  # places in a box, which stops just short of the last two
GENERATION, USED = range(2)  # places in `Board.state`
FAR = 2**62
"""An empty box goes from here to its negative, so that a union needs no special case."""

_UNCOUNTED = -1
_STIR = unsigned(0x9E3779B97F4A7C15)
_ONES, _LOW_BITS = unsigned(0x0101010101010101), unsigned(0x7F7F7F7F7F7F7F7F)
_GATHER = unsigned(0x0102040810204080)  # a product's top byte has the low bit of each byte


class Axis(NamedTuple):
    """The world along x or y."""

    size: int
    """0 if it is endless."""
    wraps: int
    tile: int
    """A tile's side."""
    reach: int


class Patches(NamedTuple):
    """A row of each array for each tile. Tile 0 stands for all empty space, and is never written.

    A second index is the *turn*: 0 for the latest even generation, and 1 for the latest odd one.
    """

    cells: Array
    """`[tile, turn, y, x]` states."""
    corners: Array
    changed: Array
    """A box around the cells that differ from two generations before."""
    bounds: Array
    """A box around the live cells, which is tight once they are counted."""
    populations: Array
    hashes: Array
    wanted: Array
    """The box that is to be stepped."""


class Board(NamedTuple):
    """A world's arrays."""

    across: Axis
    down: Axis
    tiles: Patches
    slots: Array
    """A hash table of tiles, by their corners."""
    state: Array
    weights: Array
    """For hashing: a number for every four cells of a tile's row."""


@inlined
def empty(box: Array) -> None:
    """Make a box hold nothing."""
    box[LEFT] = box[TOP] = FAR
    box[RIGHT] = box[BOTTOM] = -FAR


@inlined
def include(box: Array, left: int, top: int, right: int, bottom: int) -> None:
    """Enlarge a box to hold another."""
    box[LEFT], box[TOP] = min(box[LEFT], left), min(box[TOP], top)
    box[RIGHT], box[BOTTOM] = max(box[RIGHT], right), max(box[BOTTOM], bottom)


@inlined
def note_change(tiles: Patches, tile: int, turn: int, box: tuple[int, int, int, int]) -> None:
    """Remember that some cells in a box have been written."""
    include(tiles.changed[tile, turn], *box)
    include(tiles.bounds[tile, turn], *box)
    tiles.populations[tile, turn] = _UNCOUNTED


@inlined
def stretch(axis: Axis, start: int, stop: int) -> tuple[int, int, int]:
    """The start of a span, as far as it lies in one tile: that tile's corner, the way in, the length.

    Past a dead edge the corner is `FAR`.
    """
    length = stop - start
    if axis.size and not 0 <= start < axis.size:
        if not axis.wraps:
            return FAR, 0, min(length, axis.tile, -start if start < 0 else length)
        start %= axis.size
    offset = start % axis.tile
    return start - offset, offset, min(length, axis.tile - offset, (axis.size or FAR) - start)


@inlined
def _slot(board: Board, left: int, top: int) -> int:
    slots, corners, last = board.slots, board.tiles.corners, len(board.slots) - 1
    slot = signed((unsigned(left) * _STIR ^ unsigned(top)) * _STIR >> unsigned(32)) & last
    while slots[slot] and (corners[slots[slot], 0], corners[slots[slot], 1]) != (left, top):
        slot = (slot + 1) & last
    return slot


@inlined
def find(board: Board, left: int, top: int) -> int:
    """The tile with a corner; 0 if there is none."""
    return signed(board.slots[_slot(board, left, top)])


@inlined
def find_or_add(board: Board, left: int, top: int) -> int:
    """The same, but 0 only if there is no room for it."""
    slot, tiles, new = _slot(board, left, top), board.tiles, board.state[USED]
    if not board.slots[slot] and new < len(tiles.cells):
        board.slots[slot], tiles.corners[new, 0], tiles.corners[new, 1] = new, left, top
        board.state[USED] += 1
    return signed(board.slots[slot])


@compiled
def add_tiles(board: Board, corners: Array) -> bool:
    """Make sure of the tiles with some corners. False: no room."""
    added = True
    for corner in corners:
        added &= find_or_add(board, corner[0], corner[1]) > 0
    return added


@inlined
def _place(board: Board, x: int, y: int) -> tuple[int, int, int]:
    """The tile that has a cell, and its column and row there."""
    column, row = x % board.across.tile, y % board.down.tile
    return find(board, x - column, y - row), column, row


@compiled
def state_at(board: Board, x: int, y: int) -> int:
    """That of one cell."""
    tile, column, row = _place(board, x, y)
    return signed(board.tiles.cells[tile, board.state[GENERATION] & 1, row, column])


@inlined
def _alive(word: int) -> int:
    """A 1 in each byte that is not 0."""
    return (((word & _LOW_BITS) + _LOW_BITS) | word) >> unsigned(7) & _ONES


@compiled
def read_blocks(board: Board, keys: Array, planes: Array) -> None:
    """Fill some blocks. A live cell's code is 1, and above that its state less one."""
    for block in range(len(keys)):
        tile, left, top = _place(board, keys[block, 0] * SIDE, keys[block, 1] * SIDE)
        words = board.tiles.cells[tile, board.state[GENERATION] & 1].view(np.uint64)
        packed = planes[block].view(np.uint8)
        for byte in range(SIDE * SIDE // 8):
            word = words[top + (byte >> 2), (left >> 3) + (byte & 3)]
            bits = _alive(word)
            word -= bits
            for plane in range(len(packed)):
                packed[plane, byte] = bits * _GATHER >> unsigned(56)
                bits, word = word & _ONES, word >> unsigned(1)


@compiled
def write_blocks(board: Board, keys: Array, planes: Array, erase: bool) -> None:
    """Put, or erase, the live cells of some blocks. Their tiles must be there."""
    tiles, turn = board.tiles, board.state[GENERATION] & 1
    for block in range(len(keys)):
        x, y = keys[block, 0] * SIDE, keys[block, 1] * SIDE
        tile, left, top = _place(board, x, y)
        box = x, y, min(x + SIDE, board.across.size or FAR), min(y + SIDE, board.down.size or FAR)
        for each in range(2):  # these cells follow from no others, so twice they cannot be reused
            note_change(tiles, tile, each, box)
        for row in range(SIDE):
            word = signed(planes[block, 0, row])
            while word:
                column = lowest_bit(word)
                word &= word - 1
                state = 0 if erase else (read_code(planes[block], row, column) + 1) >> 1
                tiles.cells[tile, turn, top + row, left + column] = state


@compiled
def count(board: Board, turn: int) -> tuple[int, int]:
    """The population at a turn, and a number that is the same for the same cells. Tightens the bounds."""
    tiles, population, hashed = board.tiles, 0, 0
    for tile in range(1, board.state[USED]):
        if tiles.populations[tile, turn] == _UNCOUNTED:
            _count_tile(board, tile, turn)
        population += tiles.populations[tile, turn]
        hashed ^= tiles.hashes[tile, turn]
    return population, hashed


@inlined
def _count_tile(board: Board, tile: int, turn: int) -> None:
    tiles, box = board.tiles, board.tiles.bounds[tile, turn]
    x, y = tiles.corners[tile, 0], tiles.corners[tile, 1]
    first, last = (box[LEFT] - x) >> 3, (box[RIGHT] - x + 7) >> 3
    rows = range(box[TOP], box[BOTTOM])
    population, hashed, weights = 0, unsigned(0), board.weights[2 * first : 2 * last]
    empty(box)
    for row in rows:
        states = tiles.cells[tile, turn, row - y, 8 * first : 8 * last]
        words, quads, alive, total = states.view(np.uint64), states.view(np.uint32), 0, unsigned(0)
        for index in range(len(words)):
            alive += count_ones(signed(_alive(words[index])))
        if not alive:
            continue
        for index in range(len(quads)):
            total += unsigned(quads[index]) * unsigned(weights[index])
        total = (total ^ total >> unsigned(29) ^ unsigned(x << 32 ^ row)) * _STIR
        population, hashed = population + alive, hashed + (total ^ total >> unsigned(32)) * _STIR
        left, right = span_of(words)
        include(box, x + 8 * first + left, row, x + 8 * first + right, row + 1)
    tiles.populations[tile, turn] = population
    tiles.hashes[tile, turn] = signed(hashed >> unsigned(2))


@inlined
def span_of(words: Array) -> tuple[int, int]:
    """Where the bytes that are not 0 start and stop in some words, which must have one."""
    first, last = 0, len(words) - 1
    while not words[first]:
        first += 1
    while not words[last]:
        last -= 1
    top = _alive(words[last])
    for shift in (8, 16, 32):
        top |= top >> unsigned(shift)
    return 8 * first + (lowest_bit(signed(words[first])) >> 3), 8 * last + count_ones(signed(top))
