"""The cells of the Larger than Life engine: tiles of bytes, kept only where needed, in a hash table."""

from typing import NamedTuple

import numpy as np

from lifeloom.cells.blocks.bitmaps import SIDE, read_code
from lifeloom.jit import Array, compiled, inlined, signed, unsigned
from lifeloom.jit.hashing import GOLDEN_RATIO
from lifeloom.jit.instructions import count_ones, lowest_bit

LEFT, TOP, RIGHT, BOTTOM = range(4)
"""A box is an array of these four coordinates. The right and bottom coordinates are exclusive."""
FAR = 2**62
"""An empty box goes from `FAR` to `-FAR`, so that the union of boxes needs no special case."""

_UNCOUNTED = -1
_ONES, _LOW_BITS = unsigned(0x0101010101010101), unsigned(0x7F7F7F7F7F7F7F7F)
_GATHER = unsigned(0x0102040810204080)
"""Multiplying a word of bytes that are 0 or 1 by this number packs those eight bits into the top byte."""


class Axis(NamedTuple):
    """The shape of the world and of its tiles along x or along y."""

    size: int
    """The world's length in cells, or 0 if it is endless."""
    wraps: int
    """1 if the two edges are joined, and otherwise 0."""
    tile: int
    """A tile's length in cells."""
    reach: int
    """The distance to the furthest neighbour of a cell."""


class TileArrays(NamedTuple):
    """The tiles, with one row of each array for each. Tile 0 is empty space, and is never written.

    The index `parity` is 0 for the latest even generation, and 1 for the latest odd generation.
    """

    cells: Array
    """The cells' states, as `[tile, parity, y, x]`."""
    corners: Array
    """The (x, y) of each tile's top left cell."""
    changed: Array
    """For each tile and parity, a box around the cells that differ from two generations before."""
    bounds: Array
    """For each tile and parity, a box around the live cells. Counting the tile makes the box tight."""
    populations: Array
    """For each tile and parity, the number of live cells, or `_UNCOUNTED`."""
    hashes: Array
    """For each tile and parity, a hash of the cells, which is valid once the tile is counted."""
    to_step: Array
    """For each tile, the box that is to be stepped in the next generation."""


class ByteGrid(NamedTuple):
    """The cells of a world as bytes, in tiles."""

    across: Axis
    down: Axis
    tiles: TileArrays
    slots: Array
    """A hash table, with linear probing, from a tile's corner to the tile's index."""
    generation: Array
    """One number: the generations stepped since the engine was made."""
    tile_count: Array
    """One number: the tiles in use, including tile 0."""
    hash_weights: Array
    """For hashing, a random multiplier for every four cells of a tile's row."""


@inlined
def clear_box(box: Array) -> None:
    """Make a box empty."""
    box[LEFT] = box[TOP] = FAR
    box[RIGHT] = box[BOTTOM] = -FAR


@inlined
def extend_box(box: Array, left: int, top: int, right: int, bottom: int) -> None:
    """Enlarge a box so that it includes another box."""
    box[LEFT], box[TOP] = min(box[LEFT], left), min(box[TOP], top)
    box[RIGHT], box[BOTTOM] = max(box[RIGHT], right), max(box[BOTTOM], bottom)


@inlined
def mark_changed(tiles: TileArrays, tile: int, parity: int, box: tuple[int, int, int, int]) -> None:
    """Record that cells inside a box of a tile have been written."""
    extend_box(tiles.changed[tile, parity], *box)
    extend_box(tiles.bounds[tile, parity], *box)
    tiles.populations[tile, parity] = _UNCOUNTED


@inlined
def first_segment(axis: Axis, start: int, stop: int) -> tuple[int, int, int]:
    """Return (tile's corner, offset in the tile, length) for the start of a span that lies in one tile.

    The span is `start:stop` along an axis. Beyond a dead edge, the corner is `FAR`.
    """
    length = stop - start
    if axis.size and not 0 <= start < axis.size:
        if not axis.wraps:
            return FAR, 0, min(length, axis.tile, -start if start < 0 else length)
        start %= axis.size
    offset = start % axis.tile
    return start - offset, offset, min(length, axis.tile - offset, (axis.size or FAR) - start)


@inlined
def _find_slot(grid: ByteGrid, left: int, top: int) -> int:
    """Return the slot of the hash table that has, or would have, the tile with this corner."""
    slots, corners, last = grid.slots, grid.tiles.corners, len(grid.slots) - 1
    slot = (
        signed((unsigned(left) * GOLDEN_RATIO ^ unsigned(top)) * GOLDEN_RATIO >> unsigned(32))
        & last
    )
    while slots[slot] and (corners[slots[slot], 0], corners[slots[slot], 1]) != (left, top):
        slot = (slot + 1) & last
    return slot


@inlined
def find_tile(grid: ByteGrid, left: int, top: int) -> int:
    """Return the index of the tile with this corner, or 0 if there is no such tile."""
    return signed(grid.slots[_find_slot(grid, left, top)])


@inlined
def find_or_add_tile(grid: ByteGrid, left: int, top: int) -> int:
    """Return the index of the tile with this corner, adding the tile if need be, or 0 if there is no room."""
    slot = _find_slot(grid, left, top)
    tiles = grid.tiles
    new = grid.tile_count[0]
    if not grid.slots[slot] and new < len(tiles.cells):
        grid.slots[slot] = new
        tiles.corners[new, 0], tiles.corners[new, 1] = left, top
        grid.tile_count[0] += 1
    return signed(grid.slots[slot])


@compiled
def add_tiles(grid: ByteGrid, corners: Array) -> bool:
    """Add any missing tiles with these corners, and return whether there was room for all of them."""
    added = True
    for corner in corners:
        added &= find_or_add_tile(grid, corner[0], corner[1]) > 0
    return added


@inlined
def _locate(grid: ByteGrid, x: int, y: int) -> tuple[int, int, int]:
    """Return the tile that holds the cell (x, y), and the cell's column and row in that tile."""
    column, row = x % grid.across.tile, y % grid.down.tile
    return find_tile(grid, x - column, y - row), column, row


@compiled
def state_at(grid: ByteGrid, x: int, y: int) -> int:
    """Return the state of the cell at (x, y)."""
    tile, column, row = _locate(grid, x, y)
    return signed(grid.tiles.cells[tile, grid.generation[0] & 1, row, column])


@inlined
def _nonzero_bytes(word: int) -> int:
    """Return a word that has a 1 in each byte where the given word's byte is not 0."""
    return (((word & _LOW_BITS) + _LOW_BITS) | word) >> unsigned(7) & _ONES


@compiled
def read_blocks(grid: ByteGrid, keys: Array, planes: Array) -> None:
    """Fill the `[block, plane, row]` planes of the blocks at `keys`.

    Plane 0 has the live cells. The higher planes have the bits of each live cell's state minus one.
    """
    for block in range(len(keys)):
        tile, left, top = _locate(grid, keys[block, 0] * SIDE, keys[block, 1] * SIDE)
        words = grid.tiles.cells[tile, grid.generation[0] & 1].view(np.uint64)
        packed = planes[block].view(np.uint8)
        for byte in range(SIDE * SIDE // 8):
            word = words[top + (byte >> 2), (left >> 3) + (byte & 3)]
            bits = _nonzero_bytes(word)
            word -= bits
            for plane in range(len(packed)):
                packed[plane, byte] = bits * _GATHER >> unsigned(56)
                bits = word & _ONES
                word >>= unsigned(1)


@compiled
def write_blocks(grid: ByteGrid, keys: Array, planes: Array, erase: bool) -> None:
    """Write, or erase, the live cells of the blocks at `keys`. The tiles that hold them must exist."""
    tiles, parity = grid.tiles, grid.generation[0] & 1
    for block in range(len(keys)):
        x, y = keys[block, 0] * SIDE, keys[block, 1] * SIDE
        tile, left, top = _locate(grid, x, y)
        box = x, y, min(x + SIDE, grid.across.size or FAR), min(y + SIDE, grid.down.size or FAR)
        # Edited cells do not follow from earlier cells, so the next two generations must both be stepped.
        for each in range(2):
            mark_changed(tiles, tile, each, box)
        for row in range(SIDE):
            word = signed(planes[block, 0, row])
            while word:
                column = lowest_bit(word)
                word &= word - 1
                state = 0 if erase else (read_code(planes[block], row, column) + 1) >> 1
                tiles.cells[tile, parity, top + row, left + column] = state


@compiled
def count_and_hash(grid: ByteGrid, parity: int) -> tuple[int, int]:
    """Return the population and the hash of the generation with this parity, and make its bounds tight."""
    tiles = grid.tiles
    population = hashed = 0
    for tile in range(1, grid.tile_count[0]):
        if tiles.populations[tile, parity] == _UNCOUNTED:
            _count_tile(grid, tile, parity)
        population += tiles.populations[tile, parity]
        hashed ^= tiles.hashes[tile, parity]
    return population, hashed


@inlined
def _count_tile(grid: ByteGrid, tile: int, parity: int) -> None:
    """Compute the population, the hash and the tight bounds of one tile."""
    tiles, box = grid.tiles, grid.tiles.bounds[tile, parity]
    x, y = tiles.corners[tile, 0], tiles.corners[tile, 1]
    first, last = (box[LEFT] - x) >> 3, (box[RIGHT] - x + 7) >> 3
    rows = range(box[TOP], box[BOTTOM])
    population, hashed = 0, unsigned(0)
    hash_weights = grid.hash_weights[2 * first : 2 * last]
    clear_box(box)
    for row in rows:
        states = tiles.cells[tile, parity, row - y, 8 * first : 8 * last]
        words, quads = states.view(np.uint64), states.view(np.uint32)
        alive, total = 0, unsigned(0)
        for index in range(len(words)):
            alive += count_ones(signed(_nonzero_bytes(words[index])))
        if not alive:
            continue
        for index in range(len(quads)):
            total += unsigned(quads[index]) * unsigned(hash_weights[index])
        total = (total ^ total >> unsigned(29) ^ unsigned(x << 32 ^ row)) * unsigned(GOLDEN_RATIO)
        population += alive
        hashed += (total ^ total >> unsigned(32)) * unsigned(GOLDEN_RATIO)
        left, right = nonzero_span(words)
        extend_box(box, x + 8 * first + left, row, x + 8 * first + right, row + 1)
    tiles.populations[tile, parity] = population
    tiles.hashes[tile, parity] = signed(hashed >> unsigned(2))


@inlined
def nonzero_span(words: Array) -> tuple[int, int]:
    """Return the first non-zero byte of an array of words, and one past the last. Such a byte must exist."""
    first, last = 0, len(words) - 1
    while not words[first]:
        first += 1
    while not words[last]:
        last -= 1
    top = _nonzero_bytes(words[last])
    for shift in (8, 16, 32):
        top |= top >> unsigned(shift)
    return 8 * first + (lowest_bit(signed(words[first])) >> 3), 8 * last + count_ones(signed(top))
