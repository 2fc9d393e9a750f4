"""The compiled loops of the tile engine.

Tile 0 is empty, is never stepped, and stands in for every tile that does not exist. A tile is *awake* if
it must be stepped, and *wanted* if it should be awake but does not exist yet. The `parity` of the present
generation picks a tile's buffer, its three links, the kernel and the set of awake tiles. No loop here
enlarges the arrays: `add_wanted` returns False when they are full.
"""

from typing import NamedTuple, Self

import numpy as np

from lifeloom.cells.blocks.bitmaps import SIDE, read_code
from lifeloom.cells.square_index import find_slot, find_square
from lifeloom.engines.tiles.kernel import ROW_INDEX
from lifeloom.jit import Array, aligned_zeros, compiled, inlined, signed, unsigned
from lifeloom.jit.instructions import call_kernel, count_ones, lowest_bit
from lifeloom.jit.records import as_records, new_records, python_view, record_type

GRID_STATE = record_type(
    "generation",  # This counts from 0 when the grid is made or cleared.
    "tile_count",  # This includes tile 0.
    "wanted_count",
    "awake_count",  # This is the number of tiles that the last generation stepped.
    "work",  # The unit is one step of one tile.
    # The next four are a box that holds every tile's key.
    "left",
    "top",
    "right",
    "bottom",
    # The last two are the addresses of the kernels that step from an even and an odd generation.
    "even_kernel",
    "odd_kernel",
)

CHECK_INTERVAL = 24
"""The generations between checks of the tiles for lone spaceships, and for contents not seen before."""


class TileGrid(NamedTuple):
    """The tiles of one unbounded plane."""

    bitmaps: Array
    """`[tile, parity, plane, row]`: the cells, with the rows in the order of `ROW_INDEX`."""
    keys: Array
    """`[tile]`: each tile's column and row."""
    links: Array
    """`[tile, parity]`: the horizontal, vertical and diagonal neighbours that a tile's step reads."""
    slots: Array
    """The `square_index` table that finds a tile by its key."""
    awake: Array
    """`[parity, word]`: one bit for each tile, which is set if the tile is awake."""
    wanted: Array
    """The keys of the tiles that should be awake but do not exist yet."""
    state: Array
    """One `GRID_STATE` record."""

    @classmethod
    def empty(cls, capacity: int, planes: int, kernel_addresses: list[int]) -> Self:
        """Return an empty grid with room for `capacity` tiles, which is a power of two from 64 up."""
        storage = new_records(GRID_STATE)
        state = python_view(storage, GRID_STATE)
        state.tile_count = state.right = state.bottom = 1
        state.even_kernel, state.odd_kernel = kernel_addresses
        return cls(
            bitmaps=aligned_zeros((capacity, 2, planes, SIDE), np.uint32),
            keys=np.zeros((capacity, 2), np.int64),
            links=np.zeros((capacity, 2, 3), np.uint32),
            slots=np.zeros(2 * capacity, np.uint32),
            awake=np.zeros((2, capacity // 64), np.int64),
            wanted=np.empty((3 * capacity, 2), np.int64),
            state=storage,
        )


@inlined
def find_tile(grid: TileGrid, column: int, row: int) -> int:
    """Return the tile with this key, or 0 if there is no such tile."""
    return find_square(grid.slots, grid.keys, column, row)


@inlined
def _neighbour_key(keys: Array, tile: int, parity: int, link: int) -> tuple[int, int]:
    """Return the key of a tile's horizontal (0), vertical (1) or diagonal (2) neighbour."""
    direction = 1 - 2 * parity
    return keys[tile, 0] + direction * (link != 1), keys[tile, 1] + direction * (link != 0)


@compiled
def find_or_add_tile(grid: TileGrid, column: int, row: int) -> int:
    """Return the tile with this key. If there is none, add one and link it to its neighbours."""
    slot = find_slot(grid.slots, grid.keys, column, row)
    if not grid.slots[slot]:
        state = as_records(grid.state, GRID_STATE)[0]
        tile = state.tile_count
        state.tile_count += 1
        state.left, state.right = min(state.left, column), max(state.right, column + 1)
        state.top, state.bottom = min(state.top, row), max(state.bottom, row + 1)
        grid.slots[slot] = tile
        grid.keys[tile, 0], grid.keys[tile, 1] = column, row
        for parity in range(2):
            for link in range(3):
                across, down = _neighbour_key(grid.keys, tile, parity, link)
                other = grid.links[tile, parity, link] = find_tile(grid, across, down)
                if other:
                    grid.links[other, 1 - parity, link] = tile
    return signed(grid.slots[slot])


@inlined
def _wake_if(awake: Array, tile: int, condition: bool) -> None:
    # There is no branch here, because the processor could not predict it.
    awake[unsigned(tile >> 6)] |= signed(condition) << (tile & 63)


@inlined
def _wake_readers(
    grid: TileGrid, tile: int, parity: int, changes: int, awake: Array, wanted: Array, count: int
) -> int:
    """Wake the tiles that read the `changes` which a kernel returned for a step from `parity`.

    Missing tiles are appended to the `count` keys in `wanted`. Return the new count.
    """
    border = 3 if parity else 3 << SIDE - 2
    touched = changes & border != 0, changes >> SIDE != 0, changes >> SIDE & border != 0
    links = grid.links[unsigned(tile), unsigned(parity)]
    beside, vertical, diagonal = signed(links[0]), signed(links[1]), signed(links[2])
    if tile | beside | vertical | diagonal < 64:
        # Four stores to one word would each have to wait for the one before.
        awake[0] |= (
            signed(changes != 0) << tile
            | signed(touched[0]) << beside
            | signed(touched[1]) << vertical
            | signed(touched[2]) << diagonal
        )
    else:
        _wake_if(awake, tile, changes != 0)
        _wake_if(awake, beside, touched[0])
        _wake_if(awake, vertical, touched[1])
        _wake_if(awake, diagonal, touched[2])
    if awake[0] & 1:  # Tile 0 has been woken in place of a missing neighbour.
        awake[0] -= 1
        for link in range(3):
            if touched[link] and not links[link]:
                wanted[count, 0], wanted[count, 1] = _neighbour_key(grid.keys, tile, parity, link)
                count += 1
    return count


@inlined
def _tile_population(bitmaps: Array, tile: int, parity: int) -> int:
    """Return the number of live cells in one of a tile's two buffers."""
    rows, total = bitmaps[unsigned(tile), unsigned(parity), 0], 0
    for row in range(0, SIDE, 2):
        total += count_ones(signed(rows[row]) | signed(rows[row + 1]) << SIDE)
    return total


@inlined
def _next_tile(
    grid: TileGrid, word: int, bits: int, parity: int, source: int
) -> tuple[int, tuple[int, int, int, int]]:
    """Return the first tile among the `bits` of a word of the awake set, and its kernel's inputs."""
    tile, size = 64 * word + (lowest_bit(bits) & 63), grid.bitmaps.strides[0]
    links = grid.links[unsigned(tile), unsigned(parity)]
    return tile, (
        source + tile * size,
        source + links[0] * size,
        source + links[1] * size,
        source + links[2] * size,
    )


@compiled
def step_tiles(
    grid: TileGrid, start: int, stop: int, woken: Array, wanted: Array, counting: bool
) -> tuple[int, int, int]:
    """Step the tiles in a range of words of the awake set, and put the tiles to step next in `woken`.

    Return how many tiles were stepped, how many are `wanted` and, if `counting`, how much the
    population has risen in two generations.
    """
    state = as_records(grid.state, GRID_STATE)[0]
    parity = state.generation & 1
    kernel = state.odd_kernel if parity else state.even_kernel
    awake = grid.awake[parity]
    tile_bytes, buffer_bytes = grid.bitmaps.strides[0], grid.bitmaps.strides[1]
    source = signed(grid.bitmaps.ctypes.data) + parity * buffer_bytes
    target = signed(grid.bitmaps.ctypes.data) + (1 - parity) * buffer_bytes
    stepped = count = rise = previous = changes = 0
    for word in range(start, stop):
        bits, awake[word] = awake[word], 0
        # A tile's inputs are found one tile early, so that its kernel need not wait for them.
        upcoming, inputs = _next_tile(grid, word, bits, parity, source)
        while bits:
            tile = upcoming
            own, beside, vertical, diagonal = inputs
            bits &= bits - 1
            if counting:
                rise -= _tile_population(grid.bitmaps, tile, 1 - parity)
            latest = call_kernel(
                kernel, target + tile * tile_bytes, own, beside, vertical, diagonal
            )
            upcoming, inputs = _next_tile(grid, word, bits, parity, source)
            # These are the previous tile's changes, so that nothing waits for this kernel to finish.
            if changes:
                count = _wake_readers(grid, previous, parity, changes, woken, wanted, count)
            previous, changes = tile, latest
            if counting:
                rise += _tile_population(grid.bitmaps, tile, 1 - parity)
            stepped += 1
    return stepped, _wake_readers(grid, previous, parity, changes, woken, wanted, count), rise


@compiled
def add_wanted(grid: TileGrid) -> bool:
    """Create and wake the wanted tiles. Return False, and do nothing, if there is no room for them."""
    state = as_records(grid.state, GRID_STATE)[0]
    if state.tile_count + state.wanted_count > len(grid.keys):
        return False
    for index in range(state.wanted_count):
        tile = find_or_add_tile(grid, grid.wanted[index, 0], grid.wanted[index, 1])
        _wake_if(grid.awake[state.generation & 1], tile, True)
    state.wanted_count = 0
    return True


@inlined
def generation_work(stepped: int, words: int) -> int:
    """Return the work of a generation that steps `stepped` tiles and scans `words` of the awake set."""
    return 1 + stepped + (words >> 4)


@compiled
def run(grid: TileGrid, generations: int, max_work: int, rises: Array) -> int:
    """Advance until done, out of room, or past `max_work`. Return the number of generations made.

    If `rises` is not empty, it gets each generation's population less that of two generations before.
    """
    state = as_records(grid.state, GRID_STATE)[0]
    for done in range(generations):
        if max_work < 0 or (state.wanted_count and not add_wanted(grid)):
            return done
        woken, words = grid.awake[~state.generation & 1], (state.tile_count + 63) >> 6
        state.awake_count, state.wanted_count, rise = step_tiles(
            grid, signed(0), words, woken, grid.wanted, len(rises) > 0
        )
        state.generation += 1
        work = generation_work(state.awake_count, words)
        max_work -= work
        state.work += work
        if len(rises):
            rises[done] = rise
    return generations


@inlined
def step_once(grid: TileGrid) -> bool:
    """Advance by one generation. Return False if there is no room for the tiles that this needs."""
    return run(grid, signed(1), signed(1), grid.state[:0]) > 0


@inlined
def is_asleep(grid: TileGrid) -> bool:
    """Return whether no tile is awake, so that every generation repeats the one two before it."""
    state = as_records(grid.state, GRID_STATE)[0]
    for word in range((state.tile_count + 63) >> 6):
        if grid.awake[0, word] | grid.awake[1, word]:
            return False
    return not state.wanted_count


@inlined
def wake_after_edit(grid: TileGrid, tile: int, columns: int, border_columns: int) -> None:
    """Wake every tile that an edit to a tile's present buffer can affect.

    `columns` has a bit for each edited column. `border_columns` counts only the edits in the two rows
    that the vertical neighbour reads.
    """
    state = as_records(grid.state, GRID_STATE)[0]
    parity, changes = state.generation & 1, columns | border_columns << SIDE
    state.wanted_count = _wake_readers(
        grid, tile, 1 - parity, changes, grid.awake[parity], grid.wanted, state.wanted_count
    )
    # The edited buffer no longer follows from the other one, so the tile must be stepped twice.
    _wake_if(grid.awake[1 - parity], tile, True)


@compiled
def write(grid: TileGrid, keys: Array, planes: Array, erase: bool) -> None:
    """Write blocks into the present generation or, if `erase`, clear the cells that they occupy."""
    parity = as_records(grid.state, GRID_STATE)[0].generation & 1
    border = SIDE - 2 if parity else 0
    for block in range(len(keys)):
        across, down = keys[block, 0], keys[block, 1]
        if erase and not find_tile(grid, across, down):
            continue
        tile = find_or_add_tile(grid, across, down)
        bitmaps, new = grid.bitmaps[tile, parity], planes[block]
        columns = border_columns = 0
        for row in range(SIDE):
            occupied = 0
            for plane in range(len(new)):
                occupied |= signed(new[plane, row])
            for plane in range(len(bitmaps)):
                bitmaps[plane, ROW_INDEX[row]] &= ~occupied
                if plane < len(new) and not erase:
                    bitmaps[plane, ROW_INDEX[row]] |= new[plane, row]
            columns |= occupied
            if border <= row <= border + 1:
                border_columns |= occupied
        wake_after_edit(grid, tile, columns, border_columns)


@compiled
def read(grid: TileGrid, tiles: Array, planes: Array) -> None:
    """Copy the present generation of some tiles into the `[block, plane, row]` array of `Blocks`."""
    parity = as_records(grid.state, GRID_STATE)[0].generation & 1
    for block in range(len(tiles)):
        for plane in range(planes.shape[1]):
            rows = grid.bitmaps[tiles[block], parity, plane]
            for row in range(SIDE):
                planes[block, plane, row] = rows[ROW_INDEX[row]]


@compiled
def code_at(grid: TileGrid, x: int, y: int) -> int:
    """Return the code of the cell at an offset from the present generation's corner of tile (0, 0)."""
    parity = as_records(grid.state, GRID_STATE)[0].generation & 1
    cells = grid.bitmaps[find_tile(grid, x // SIDE, y // SIDE), parity]
    return read_code(cells, signed(ROW_INDEX[y % SIDE]), x % SIDE)


@compiled
def codes_at(grid: TileGrid, points: Array, codes: Array) -> None:
    """Fill `codes` with the `code_at` each of some `(x, y)` points."""
    for index in range(len(codes)):
        codes[index] = code_at(grid, points[index, 0], points[index, 1])


@compiled
def count_alive(grid: TileGrid, parity: int) -> int:
    """Return the population of the tiles in the latest even (0) or odd (1) generation."""
    total = 0
    for tile in range(1, as_records(grid.state, GRID_STATE)[0].tile_count):
        total += _tile_population(grid.bitmaps, tile, parity)
    return total


@inlined
def clear(grid: TileGrid) -> None:
    """Remove every tile, and go back to generation 0."""
    state = as_records(grid.state, GRID_STATE)[0]
    # The newest tile goes first, so that the hash table can still find each older one.
    for tile in range(state.tile_count - 1, 0, -1):
        grid.slots[find_slot(grid.slots, grid.keys, grid.keys[tile, 0], grid.keys[tile, 1])] = 0
        words = grid.bitmaps[tile].flat
        for index in range(grid.bitmaps[tile].size):
            words[index] = 0
    grid.awake[:, : (state.tile_count + 63) >> 6] = 0
    state.generation = state.wanted_count = state.awake_count = state.work = 0
    state.left = state.top = 0
    state.tile_count = state.right = state.bottom = 1


@compiled
def add_tiles(grid: TileGrid, keys: Array) -> None:
    """Add tiles with these keys, in order, to an empty grid."""
    for index in range(len(keys)):
        find_or_add_tile(grid, keys[index, 0], keys[index, 1])
