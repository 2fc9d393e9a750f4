"""The compiled loops of the tile engine.

Tile 0 is empty, is never stepped, and stands in for every tile that does not exist. `parity` is that
of the present generation: it picks a tile's buffer, its three links, the kernel and the set of tiles
that are awake. Nothing here makes room; `add_wanted` says when there is none.
"""

from typing import NamedTuple, Self

import numpy as np

from lifeloom.cells.bitmaps import SIDE, read_code
from lifeloom.engines.tiles.kernel import ROW_PLACE
from lifeloom.jit import Array, aligned_zeros, compiled, inlined, signed, unsigned
from lifeloom.jit.instructions import call_kernel, count_ones, lowest_bit

# Places in `Tiling.state`. No key is outside WEST to SOUTH. The two kernels' addresses start at KERNEL.
GENERATION, USED, WANTED, AWAKE, STEPPED, WEST, NORTH, EAST, SOUTH, KERNEL = range(10)

INTERVAL = 24
"""Generations between checks of the tiles: for ships, and for what is new."""

_ODD = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


class Tiling(NamedTuple):
    """The tiles of one plane."""

    bitmaps: Array
    """`[tile, parity, plane, place of the row]`"""
    keys: Array
    """Each tile's column and row."""
    links: Array
    """`[tile, parity]`: the tiles beside it, under or over it, and diagonal to it."""
    slots: Array
    """An open-addressed table from keys to tiles."""
    awake: Array
    """For each parity, one bit a tile."""
    wanted: Array
    """The keys of tiles that should be awake but do not exist yet."""
    state: Array

    @classmethod
    def empty(cls, capacity: int, planes: int, kernels: list[int]) -> Self:
        """A plane with room for `capacity` tiles, which is a power of two from 64."""
        return cls(
            aligned_zeros((capacity, 2, planes, SIDE), np.uint32),
            np.zeros((capacity, 2), np.int64),
            np.zeros((capacity, 2, 3), np.uint32),
            np.zeros(2 * capacity, np.uint32),
            np.zeros((2, capacity // 64), np.int64),
            np.empty((3 * capacity, 2), np.int64),
            np.array([0, 1, *[0] * (KERNEL - WANTED), *kernels], np.int64),
        )


@inlined
def _slot(tiling: Tiling, column: int, row: int) -> int:
    """The slot that holds a key's tile, or else the empty one where it would go."""
    slots, keys = tiling.slots, tiling.keys
    mask = len(slots) - 1
    slot = signed((unsigned(column) * _ODD[0] + unsigned(row) * _ODD[1]) >> unsigned(34)) & mask
    while slots[slot] and (keys[slots[slot], 0] != column or keys[slots[slot], 1] != row):
        slot = slot + 1 & mask
    return slot


@inlined
def find(tiling: Tiling, column: int, row: int) -> int:
    """The tile with this key, or 0."""
    return signed(tiling.slots[_slot(tiling, column, row)])


@inlined
def _neighbour(tiling: Tiling, tile: int, parity: int, link: int) -> tuple[int, int]:
    direction = 1 - 2 * parity
    return tiling.keys[tile, 0] + direction * (link != 1), tiling.keys[tile, 1] + direction * (
        link != 0
    )


@compiled
def find_or_add(tiling: Tiling, column: int, row: int) -> int:
    """The tile with this key, new and linked to its neighbours if there was none."""
    slot = _slot(tiling, column, row)
    if not tiling.slots[slot]:
        state = tiling.state
        tile = state[USED]
        state[USED] += 1
        state[WEST], state[EAST] = min(state[WEST], column), max(state[EAST], column)
        state[NORTH], state[SOUTH] = min(state[NORTH], row), max(state[SOUTH], row)
        tiling.slots[slot] = tile
        tiling.keys[tile, 0], tiling.keys[tile, 1] = column, row
        for parity in range(2):
            for link in range(3):
                across, down = _neighbour(tiling, tile, parity, link)
                other = tiling.links[tile, parity, link] = find(tiling, across, down)
                if other:
                    tiling.links[other, 1 - parity, link] = tile
    return signed(tiling.slots[slot])


@inlined
def _wake(awake: Array, tile: int, condition: bool) -> None:
    awake[unsigned(tile >> 6)] |= signed(condition) << (tile & 63)


@inlined
def _announce(
    tiling: Tiling, tile: int, parity: int, changes: int, awake: Array, wanted: Array, count: int
) -> int:
    """Wake the tiles that read what a step from `parity` changed. Gives the new count of `wanted`."""
    border = 3 if parity else 3 << SIDE - 2
    touched = changes & border != 0, changes >> SIDE != 0, changes >> SIDE & border != 0
    links = tiling.links[unsigned(tile), unsigned(parity)]
    _wake(awake, tile, changes != 0)
    _wake(awake, signed(links[0]), touched[0])
    _wake(awake, signed(links[1]), touched[1])
    _wake(awake, signed(links[2]), touched[2])
    if awake[0] & 1:
        awake[0] -= 1
        for link in range(3):
            if touched[link] and not links[link]:
                wanted[count, 0], wanted[count, 1] = _neighbour(tiling, tile, parity, link)
                count += 1
    return count


@inlined
def count_tile(tiling: Tiling, tile: int, parity: int) -> int:
    """The population of one of a tile's buffers."""
    rows, total = tiling.bitmaps[unsigned(tile), unsigned(parity), 0], 0
    for place in range(0, SIDE, 2):
        total += count_ones(signed(rows[place]) | signed(rows[place + 1]) << SIDE)
    return total


@inlined
def _next_tile(
    tiling: Tiling, word: int, bits: int, parity: int, old: int
) -> tuple[int, tuple[int, int, int, int]]:
    """The first tile of some in a word of the awake set, and the addresses that its step reads."""
    tile, size = 64 * word + (lowest_bit(bits) & 63), tiling.bitmaps.strides[0]
    links = tiling.links[unsigned(tile), unsigned(parity)]
    return tile, (
        old + tile * size,
        old + links[0] * size,
        old + links[1] * size,
        old + links[2] * size,
    )


@compiled
def sweep(
    tiling: Tiling, start: int, stop: int, woken: Array, wanted: Array, counting: bool
) -> tuple[int, int, int]:
    """Step the tiles in a range of words of the awake set, and put those to step next in `woken`.

    Gives how many were stepped, how many are `wanted` and, if `counting`, how much the population
    has risen in two generations.
    """
    parity = tiling.state[GENERATION] & 1
    kernel, awake = tiling.state[KERNEL + parity], tiling.awake[parity]
    size, half = tiling.bitmaps.strides[0], tiling.bitmaps.strides[1]
    old = signed(tiling.bitmaps.ctypes.data) + parity * half
    new = signed(tiling.bitmaps.ctypes.data) + (1 - parity) * half
    stepped = count = rise = previous = changes = 0
    for word in range(start, stop):
        bits, awake[word] = awake[word], 0
        # A tile's inputs are found a turn early, so that its kernel need not wait for them.
        coming, inputs = _next_tile(tiling, word, bits, parity, old)
        while bits:
            tile, (own, beside, vertical, diagonal) = coming, inputs
            bits &= bits - 1
            if counting:
                rise -= count_tile(tiling, tile, 1 - parity)
            latest = call_kernel(kernel, new + tile * size, own, beside, vertical, diagonal)
            coming, inputs = _next_tile(tiling, word, bits, parity, old)
            if changes:  # those of the tile before, so that nothing waits for this kernel to finish
                count = _announce(tiling, previous, parity, changes, woken, wanted, count)
            previous, changes = tile, latest
            if counting:
                rise += count_tile(tiling, tile, 1 - parity)
            stepped += 1
    return stepped, _announce(tiling, previous, parity, changes, woken, wanted, count), rise


@compiled
def add_wanted(tiling: Tiling) -> bool:
    """Create and wake the wanted tiles, if there is room for them."""
    state = tiling.state
    if state[USED] + state[WANTED] > len(tiling.keys):
        return False
    for index in range(state[WANTED]):
        tile = find_or_add(tiling, tiling.wanted[index, 0], tiling.wanted[index, 1])
        _wake(tiling.awake[state[GENERATION] & 1], tile, True)
    state[WANTED] = 0
    return True


@compiled
def run(tiling: Tiling, generations: int, work: int, rises: Array) -> int:
    """Advance until done, out of room, or `work` tiles are stepped. Gives the generations made.

    If `rises` is not empty, it gets each generation's population less that of two before.
    """
    state = tiling.state
    for done in range(generations):
        if work < 0 or (state[WANTED] and not add_wanted(tiling)):
            return done
        woken, words = tiling.awake[~state[GENERATION] & 1], (state[USED] + 63) >> 6
        state[AWAKE], state[WANTED], rise = sweep(
            tiling, signed(0), words, woken, tiling.wanted, len(rises) > 0
        )
        state[GENERATION] += 1
        stepped = 1 + state[AWAKE] + (words >> 4)
        work, state[STEPPED] = work - stepped, state[STEPPED] + stepped
        if len(rises):
            rises[done] = rise
    return generations


@inlined
def is_asleep(tiling: Tiling) -> bool:
    """Whether every generation from now on is the same as the one two before."""
    for word in range((tiling.state[USED] + 63) >> 6):
        if tiling.awake[0, word] | tiling.awake[1, word]:
            return False
    return not tiling.state[WANTED]


@inlined
def announce_edit(tiling: Tiling, tile: int, anywhere: int, at_border: int) -> None:
    """Wake all that an edit to these columns of a tile's present buffer can affect."""
    state = tiling.state
    parity, changes = state[GENERATION] & 1, anywhere | at_border << SIDE
    state[WANTED] = _announce(
        tiling, tile, 1 - parity, changes, tiling.awake[parity], tiling.wanted, state[WANTED]
    )
    _wake(tiling.awake[1 - parity], tile, True)  # this buffer no longer follows from the other


@compiled
def write(tiling: Tiling, keys: Array, planes: Array, erase: bool) -> None:
    """Put blocks in the present generation, or erase where they have cells."""
    parity = tiling.state[GENERATION] & 1
    border = SIDE - 2 if parity else 0
    for block in range(len(keys)):
        column, line = keys[block, 0], keys[block, 1]
        if erase and not find(tiling, column, line):
            continue
        tile = find_or_add(tiling, column, line)
        bitmaps, new = tiling.bitmaps[tile, parity], planes[block]
        anywhere = at_border = 0
        for row in range(SIDE):
            occupied = 0
            for plane in range(len(new)):
                occupied |= signed(new[plane, row])
            for plane in range(len(bitmaps)):
                bitmaps[plane, ROW_PLACE[row]] &= ~occupied
                if plane < len(new) and not erase:
                    bitmaps[plane, ROW_PLACE[row]] |= new[plane, row]
            anywhere |= occupied
            at_border |= occupied * (border <= row <= border + 1)
        announce_edit(tiling, tile, anywhere, at_border)


@compiled
def read(tiling: Tiling, tiles: Array, planes: Array) -> None:
    """Copy the present generation of some tiles into blocks."""
    parity = tiling.state[GENERATION] & 1
    for block in range(len(tiles)):
        for plane in range(planes.shape[1]):
            rows = tiling.bitmaps[tiles[block], parity, plane]
            for row in range(SIDE):
                planes[block, plane, row] = rows[ROW_PLACE[row]]


@compiled
def code_at(tiling: Tiling, x: int, y: int) -> int:
    """The code of the cell at an offset from the present generation's origin."""
    cells = tiling.bitmaps[find(tiling, x // SIDE, y // SIDE), tiling.state[GENERATION] & 1]
    return read_code(cells, signed(ROW_PLACE[y % SIDE]), x % SIDE)


@compiled
def codes_at(tiling: Tiling, points: Array, codes: Array) -> None:
    """Fill in the codes of the cells at some such offsets."""
    for index in range(len(codes)):
        codes[index] = code_at(tiling, points[index, 0], points[index, 1])


@compiled
def count_alive(tiling: Tiling, parity: int) -> int:
    """The population of the latest generation of a parity."""
    total = 0
    for tile in range(1, tiling.state[USED]):
        total += count_tile(tiling, tile, parity)
    return total


@inlined
def clear(tiling: Tiling) -> None:
    """Remove every tile, and go back to generation 0."""
    state = tiling.state
    for tile in range(state[USED] - 1, 0, -1):  # newest first, so that each can still be found
        tiling.slots[_slot(tiling, tiling.keys[tile, 0], tiling.keys[tile, 1])] = 0
        words = tiling.bitmaps[tile].flat
        for index in range(tiling.bitmaps[tile].size):
            words[index] = 0
    tiling.awake[:, : (state[USED] + 63) >> 6] = 0
    state[:KERNEL] = 0
    state[USED] = 1


@compiled
def link_all(tiling: Tiling, keys: Array) -> None:
    """Add tiles with these keys, in order, to a new plane."""
    for index in range(len(keys)):
        find_or_add(tiling, keys[index, 0], keys[index, 1])
