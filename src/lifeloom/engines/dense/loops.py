"""The compiled loops of the dense engine, over rows laid out as `kernel` describes.

A buffer is `[row, plane, vector, word]`, in uint32 words. Bit `k` of every vector of a row belongs
to the `k`th strip of that row: a run of as many consecutive cells as there are vectors.
"""

from typing import NamedTuple

import numpy as np

from lifeloom.cells.bitmaps import LEVEL, SIDE, read_code, transpose
from lifeloom.engines.rounds import Rounds, go_on, is_last, round_after, take_task, task_count
from lifeloom.jit import Array, compiled, inlined, signed, unsigned
from lifeloom.jit.hashing import GOLDEN_RATIO
from lifeloom.jit.instructions import call_kernel, count_ones


class BitGrid(NamedTuple):
    """The cells of a finite world as bits, with all that the compiled loops need to step them."""

    buffers: Array
    """Two buffers, each with `margin` extra rows above and below the world, which are dead or ghosts."""
    front: Array
    """One number: the index of the buffer that holds the present generation."""
    generation: Array
    """One number: the generations stepped since the grid was made."""
    inside: Array
    """A `[vector, word]` mask of the bits in one plane of a row that are cells of the world."""
    ghost_table: Array
    """For twisted or shifted edges, rows of (a ghost's bit in a buffer, the bit it copies), sorted."""
    edges: Array
    """The three numbers that `dense_kernel` reads through its argument `edges`."""
    height: int
    margin: int
    band_height: int
    visible_planes: int
    """The number of planes that a cell's neighbours can see. Ghosts copy only these planes."""
    is_torus: bool
    even_kernel: int
    """The address of the kernel that steps from an even value of `generation`."""
    odd_kernel: int


@compiled
def fill_ghosts(grid: BitGrid, count: int) -> None:
    """Copy the cells at the edges to their ghosts. A torus gets `count` ghost rows beyond each edge."""
    margin, height = grid.margin, grid.height
    rows = grid.buffers[grid.front[0]]
    if len(grid.ghost_table):
        _copy_ghosts(rows, grid.ghost_table, grid.visible_planes)
    if not grid.is_torus:
        return
    for distance in range(count):
        _copy_row(rows[margin + height - 1 - distance], rows[margin - 1 - distance])
        _copy_row(rows[margin + distance], rows[margin + height + distance])


@inlined
def _copy_ghosts(rows: Array, ghost_table: Array, planes: int) -> None:
    """Copy the bits that a ghost table lists, in the first `planes` planes of a buffer."""
    words, plane_words = rows.flat, rows[0, 0].size
    for plane in range(planes):
        for index in range(len(ghost_table)):
            ghost, source = ghost_table[index, 0], ghost_table[index, 1]
            bits = signed(words[unsigned(plane * plane_words + (source >> LEVEL))])
            bit = bits >> (source & (SIDE - 1))
            word = unsigned(plane * plane_words + (ghost >> LEVEL))
            shift = ghost & (SIDE - 1)
            words[word] = signed(words[word]) & ~(1 << shift) | (bit & 1) << shift


@inlined
def _copy_row(source: Array, target: Array) -> None:
    old, new = source.flat, target.flat
    for index in range(source.size):
        new[index] = old[index]


@inlined
def _step_rows(grid: BitGrid, later: int, source: Array, target: Array, count: int) -> None:
    """Step `count` rows by one generation, from the row `source` onwards to the row `target` onwards.

    The source rows are `later` generations ahead of the grid's own generation.
    """
    is_odd = (grid.generation[0] + later) & 1
    call_kernel(
        grid.odd_kernel if is_odd else grid.even_kernel,
        source.ctypes.data,
        target.ctypes.data,
        count,
        source.strides[0],
        grid.edges.ctypes.data,
    )


@compiled
def run(grid: BitGrid, generations: int) -> None:
    """Advance the whole world, one generation after another."""
    margin = grid.margin
    for _ in range(generations):
        fill_ghosts(grid, signed(1))
        front = grid.front[0]
        _step_rows(
            grid,
            signed(0),
            grid.buffers[front, margin],
            grid.buffers[1 - front, margin],
            grid.height,
        )
        grid.front[0] = 1 - front
        grid.generation[0] += 1


@compiled
def run_bands(grid: BitGrid, start: int, stop: int, generations: int, scratch: Array) -> None:
    """Write the rows `start:stop`, as they are `generations` later, to the back buffer.

    A band of rows goes through all the generations in `scratch`, which stays in the cache. The band starts
    with one extra row on each side for each generation, because its result depends on those rows.
    """
    margin, height, band = grid.margin, grid.height, grid.band_height
    front, back = grid.buffers[grid.front[0]], grid.buffers[1 - grid.front[0]]
    for top in range(start, stop, band):
        for done in range(generations):
            extra = generations - 1 - done
            first, last = top - extra, min(top + band, stop) + extra
            if not grid.is_torus:
                first, last = max(first, 0), min(last, height)
            old, new = scratch[done & 1], scratch[~done & 1]
            scratch_row = margin + first - top
            source = old[scratch_row] if done else front[margin + first]
            _step_rows(
                grid,
                done,
                source,
                new[scratch_row] if extra else back[margin + first],
                last - first,
            )
            if extra and not grid.is_torus:
                new[scratch_row - 1] = 0
                new[scratch_row + last - first] = 0


@compiled
def run_on_thread(
    grid: BitGrid, generations: int, stride: int, scratch: Array, rounds: Rounds
) -> None:
    """Do one thread's part in advancing the world, `stride` generations in each round.

    The caller must first fill the ghosts. If there is a ghost table, every second round applies it.
    """
    height, tasks = grid.height, task_count(rounds)
    rounds_per_stride = 2 if len(grid.ghost_table) else 1
    number = round_after(rounds, signed(-1))
    while number >= 0:
        remaining = generations - number // rounds_per_stride * stride
        done = 0
        task = take_task(rounds, number)
        while task >= 0:
            top, bottom = height * task // tasks, height * (task + 1) // tasks
            if number % rounds_per_stride:
                # The first and the last task also fill the ghost rows above and below the world.
                _copy_ghosts_in_rows(grid, top - (task == 0), bottom + (task == tasks - 1))
            else:
                run_bands(grid, top, bottom, min(remaining, stride), scratch)
            done += 1
            task = take_task(rounds, number)
        if is_last(rounds, number, done):
            if not number % rounds_per_stride:
                grid.front[0] ^= 1
                grid.generation[0] += min(remaining, stride)
            if rounds_per_stride == 1:
                fill_ghosts(grid, stride)
            go_on(rounds, number, remaining > stride)
        number = round_after(rounds, number)


@inlined
def _copy_ghosts_in_rows(grid: BitGrid, top: int, bottom: int) -> None:
    """Apply the part of the ghost table whose ghosts lie in the rows `top:bottom`."""
    rows, margin = grid.buffers[grid.front[0]], grid.margin
    start = _count_ghosts_before(grid.ghost_table, (margin + top) * rows[0].size * SIDE)
    stop = _count_ghosts_before(grid.ghost_table, (margin + bottom) * rows[0].size * SIDE)
    _copy_ghosts(rows, grid.ghost_table[start:stop], grid.visible_planes)


@inlined
def _count_ghosts_before(ghost_table: Array, bit: int) -> int:
    """Return how many ghosts of a ghost table lie before a bit offset."""
    low, high = 0, len(ghost_table)
    while low < high:
        middle = (low + high) >> 1
        if ghost_table[middle, 0] < bit:
            low = middle + 1
        else:
            high = middle
    return low


@compiled
def count_alive(grid: BitGrid) -> int:
    """Return the population."""
    margin, inside = grid.margin, grid.inside.flat
    total = 0
    for row in range(margin, margin + grid.height):
        words = grid.buffers[grid.front[0], row, 0].flat
        for index in range(grid.inside.size):
            total += count_ones(words[index] & inside[index])
    return total


@compiled
def run_with_hashes(grid: BitGrid, hashes: Array, weights: Array) -> None:
    """Advance one generation for each entry of `hashes`, and store a hash of the cells in that entry."""
    margin, inside = grid.margin, grid.inside.flat
    for generation in range(len(hashes)):
        run(grid, signed(1))
        hashed = unsigned(0)
        for row in range(margin, margin + grid.height):
            for plane in range(grid.buffers.shape[2]):
                words = grid.buffers[grid.front[0], row, plane].flat
                total = unsigned(0)
                for index in range(len(weights)):
                    total += unsigned(words[index] & inside[index]) * unsigned(weights[index])
                hashed = (hashed ^ hashed >> unsigned(29) ^ total) * unsigned(GOLDEN_RATIO)
        hashes[generation] = signed(hashed >> unsigned(2))


@compiled
def run_with_populations(grid: BitGrid, populations: Array) -> None:
    """Advance one generation for each entry of `populations`, and store the population in that entry."""
    for generation in range(len(populations)):
        run(grid, signed(1))
        populations[generation] = count_alive(grid)


@compiled
def read_bands(rows: Array, first_column: int, bands: Array, square: Array) -> None:
    """Copy rows into the zeroed blocks `bands[band, column, plane, row]`.

    The first column of blocks to be read is `first_column`. `square` is 32 x 32 words of scratch space.
    """
    height, _, vectors, words = rows.shape
    _, columns, planes, _ = bands.shape
    for band in range(len(bands)):
        count = min(SIDE, height - band * SIDE)
        for plane in range(planes):
            for word in range(
                first_column // vectors, min((first_column + columns - 1) // vectors + 1, words)
            ):
                for start in range(0, vectors, SIDE):
                    square[:] = 0
                    any_bits = 0
                    for row in range(count):
                        line = rows[band * SIDE + row, plane]
                        for vector in range(min(SIDE, vectors - start)):
                            square[vector, row] = line[start + vector, word]
                            any_bits |= line[start + vector, word]
                    if not any_bits:
                        continue
                    transpose(square)
                    for strip in range(SIDE):
                        column, shift = divmod(
                            (word * SIDE + strip) * vectors + start - first_column * SIDE, SIDE
                        )
                        if 0 <= column < columns:
                            target = bands[band, column, plane]
                            for row in range(count):
                                target[row] |= square[strip, row] << np.uint32(shift)
                        if shift and 0 <= column + 1 < columns:
                            target = bands[band, column + 1, plane]
                            for row in range(count):
                                target[row] |= square[strip, row] >> np.uint32(SIDE - shift)


@compiled
def code_at(grid: BitGrid, x: int, y: int) -> int:
    """Return the code of the cell at (x, y)."""
    planes = grid.buffers[grid.front[0], grid.margin + y]
    strip = np.uint32(x) // np.uint32(planes.shape[1])
    vector = np.uint32(x) % np.uint32(planes.shape[1])
    return read_code(planes[:, vector], signed(strip) >> LEVEL, signed(strip) & (SIDE - 1))


@compiled
def codes_at(grid: BitGrid, top: int, points: Array, codes: Array) -> None:
    """Fill `codes` with the codes of the cells at `points`, whose y is counted from the row `top`."""
    for index in range(len(codes)):
        codes[index] = code_at(grid, points[index, 0], top + points[index, 1])


@compiled
def write_band(rows: Array, band: Array, erase: bool, square: Array) -> None:
    """Add a band of blocks, `[column, plane, row]`, to up to 32 rows, or erase the band's cells from them.

    `square` is 32 x 32 words of scratch space.
    """
    count, planes, vectors, words = rows.shape
    for plane in range(band.shape[1]):
        for word in range(words):
            for start in range(0, vectors, SIDE):
                any_bits = 0
                for strip in range(SIDE):
                    column, shift = divmod((word * SIDE + strip) * vectors + start, SIDE)
                    low, high = band[column, plane], band[column + 1, plane]
                    for row in range(SIDE):
                        square[strip, row] = (signed(low[row]) | signed(high[row]) << SIDE) >> shift
                        any_bits |= square[strip, row]
                if not any_bits:
                    continue
                transpose(square)
                for row in range(count):
                    for vector in range(min(SIDE, vectors - start)):
                        if erase:
                            for erased_plane in range(planes):
                                rows[row, erased_plane, start + vector, word] &= ~square[
                                    vector, row
                                ]
                        else:
                            rows[row, plane, start + vector, word] |= square[vector, row]
