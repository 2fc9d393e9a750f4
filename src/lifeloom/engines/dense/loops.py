"""The compiled loops of the dense engine, over rows laid out as `kernel` describes.

A buffer is `[row, plane, vector, word]`, in uint32 words. Bit `k` of every vector of a row belongs
to the `k`th strip of that row: a run of as many consecutive cells as there are vectors.
"""

from typing import NamedTuple

import numpy as np

from lifeloom.cells.bitmaps import LEVEL, SIDE, read_code, transpose
from lifeloom.engines.rounds import Rounds, go_on, is_last, round_after, take_task, task_count
from lifeloom.jit import Array, compiled, inlined, signed, unsigned
from lifeloom.jit.instructions import call_kernel, count_ones

GENERATION, FRONT = 0, 1  # places in `Board.clock`
# Places in `Board.layout`. The kernels for an even and an odd count of the clock start at KERNEL.
# A kernel reads LAST_CELL, GHOST and WRAP from the address of the first.
HEIGHT, MARGIN, BAND, SEEN, LAST_CELL, GHOST, WRAP, KERNEL = range(8)

_STIR = unsigned(0x9E3779B97F4A7C15)


class Board(NamedTuple):
    """A finite world's arrays."""

    buffers: Array
    """Two buffers, each with `MARGIN` extra rows above and below: dead, or ghosts."""
    inside: Array
    """The bits of one plane of a row that are cells of the world."""
    layout: Array
    clock: Array
    joins: Array
    """For edges that are joined by a table: each ghost's bit in a buffer, in order, and the bit it copies."""


@compiled
def fill_ghosts(board: Board, count: int) -> None:
    """Copy cells to their ghosts. On a torus, that is `count` rows beyond each edge."""
    margin, height = board.layout[MARGIN], board.layout[HEIGHT]
    rows = board.buffers[board.clock[FRONT]]
    if len(board.joins):
        _join(rows, board.joins, board.layout[SEEN])
    if not board.layout[WRAP]:
        return
    for distance in range(count):
        _copy_row(rows[margin + height - 1 - distance], rows[margin - 1 - distance])
        _copy_row(rows[margin + distance], rows[margin + height + distance])


@inlined
def _join(rows: Array, joins: Array, planes: int) -> None:
    words, plane_words = rows.flat, rows[0, 0].size
    for plane in range(planes):
        for index in range(len(joins)):
            ghost, source = joins[index, 0], joins[index, 1]
            bits = signed(words[unsigned(plane * plane_words + (source >> LEVEL))])
            bit = bits >> (source & (SIDE - 1))
            word = unsigned(plane * plane_words + (ghost >> LEVEL))
            place = ghost & (SIDE - 1)
            words[word] = signed(words[word]) & ~(1 << place) | (bit & 1) << place


@inlined
def _copy_row(source: Array, target: Array) -> None:
    old, new = source.flat, target.flat
    for index in range(source.size):
        new[index] = old[index]


@inlined
def _step_rows(board: Board, later: int, source: Array, target: Array, count: int) -> None:
    """One generation, `later` than the clock's, from `count` rows that start at the row `source`."""
    edges = board.layout.ctypes.data + 8 * LAST_CELL
    call_kernel(
        board.layout[KERNEL + ((board.clock[GENERATION] + later) & 1)],
        source.ctypes.data,
        target.ctypes.data,
        count,
        source.strides[0],
        edges,
    )


@compiled
def run(board: Board, generations: int) -> None:
    """Advance a whole world, one generation after another."""
    margin, clock = board.layout[MARGIN], board.clock
    for _ in range(generations):
        fill_ghosts(board, signed(1))
        front = clock[FRONT]
        _step_rows(
            board,
            signed(0),
            board.buffers[front, margin],
            board.buffers[1 - front, margin],
            board.layout[HEIGHT],
        )
        clock[FRONT] = 1 - front
        clock[GENERATION] += 1


@compiled
def run_bands(board: Board, start: int, stop: int, generations: int, scratch: Array) -> None:
    """Write some rows of a later generation to the back buffer, reading only the front one.

    A band of rows goes through all the generations in `scratch`, which stays in the cache. It starts
    with one more row on each side for each generation, as those are what it depends on.
    """
    margin, height, band = board.layout[MARGIN], board.layout[HEIGHT], board.layout[BAND]
    front, back = board.buffers[board.clock[FRONT]], board.buffers[1 - board.clock[FRONT]]
    for top in range(start, stop, band):
        for done in range(generations):
            extra = generations - 1 - done
            first, last = top - extra, min(top + band, stop) + extra
            if not board.layout[WRAP]:
                first, last = max(first, 0), min(last, height)
            old, new, at = scratch[done & 1], scratch[~done & 1], margin + first - top
            source = old[at] if done else front[margin + first]
            _step_rows(
                board, done, source, new[at] if extra else back[margin + first], last - first
            )
            if extra and not board.layout[WRAP]:
                new[at - 1] = 0
                new[at + last - first] = 0


@compiled
def run_together(
    board: Board, generations: int, stride: int, scratch: Array, rounds: Rounds
) -> None:
    """Be one of the threads that advance a world, a stride at a time. Ghosts must be filled.

    Where edges are joined by a table, every second round fills the ghosts.
    """
    height, tasks, beats = board.layout[HEIGHT], task_count(rounds), 1 + (len(board.joins) > 0)
    number = round_after(rounds, signed(-1))
    while number >= 0:
        left, done, task = generations - number // beats * stride, 0, take_task(rounds, number)
        while task >= 0:
            top, bottom = height * task // tasks, height * (task + 1) // tasks
            if number % beats:
                _join_rows(board, top - (task == 0), bottom + (task == tasks - 1))
            else:
                run_bands(board, top, bottom, min(left, stride), scratch)
            done, task = done + 1, take_task(rounds, number)
        if is_last(rounds, number, done):
            if not number % beats:
                board.clock[FRONT] ^= 1
                board.clock[GENERATION] += min(left, stride)
            if beats == 1:
                fill_ghosts(board, stride)
            go_on(rounds, number, left > stride)
        number = round_after(rounds, number)


@inlined
def _join_rows(board: Board, top: int, bottom: int) -> None:
    rows, margin = board.buffers[board.clock[FRONT]], board.layout[MARGIN]
    start = _joins_before(board.joins, (margin + top) * rows[0].size * SIDE)
    stop = _joins_before(board.joins, (margin + bottom) * rows[0].size * SIDE)
    _join(rows, board.joins[start:stop], board.layout[SEEN])


@inlined
def _joins_before(joins: Array, bit: int) -> int:
    low, high = 0, len(joins)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if joins[middle, 0] < bit else (low, middle)
    return low


@compiled
def count_alive(board: Board) -> int:
    """The population."""
    margin, inside = board.layout[MARGIN], board.inside.flat
    total = 0
    for row in range(margin, margin + board.layout[HEIGHT]):
        words = board.buffers[board.clock[FRONT], row, 0].flat
        for index in range(board.inside.size):
            total += count_ones(words[index] & inside[index])
    return total


@compiled
def run_traced(board: Board, hashes: Array, weights: Array) -> None:
    """Advance a generation for each entry of `hashes`, and put a hash of its cells there."""
    margin, inside = board.layout[MARGIN], board.inside.flat
    for generation in range(len(hashes)):
        run(board, signed(1))
        hashed = unsigned(0)
        for row in range(margin, margin + board.layout[HEIGHT]):
            for plane in range(board.buffers.shape[2]):
                words = board.buffers[board.clock[FRONT], row, plane].flat
                total = unsigned(0)
                for index in range(len(weights)):
                    total += unsigned(words[index] & inside[index]) * unsigned(weights[index])
                hashed = (hashed ^ hashed >> unsigned(29) ^ total) * _STIR
        hashes[generation] = signed(hashed >> unsigned(2))


@compiled
def run_counted(board: Board, populations: Array) -> None:
    """Advance a generation for each entry of `populations`, and fill it in."""
    for generation in range(len(populations)):
        run(board, signed(1))
        populations[generation] = count_alive(board)


@compiled
def read_bands(rows: Array, first_column: int, bands: Array, square: Array) -> None:
    """Turn rows into `bands[band, column, plane, row]` of zeroed blocks, from a column of blocks on."""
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
                    seen = 0
                    for row in range(count):
                        line = rows[band * SIDE + row, plane]
                        for vector in range(min(SIDE, vectors - start)):
                            square[vector, row] = line[start + vector, word]
                            seen |= line[start + vector, word]
                    if not seen:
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
def code_at(board: Board, x: int, y: int) -> int:
    """One cell's code."""
    planes = board.buffers[board.clock[FRONT], board.layout[MARGIN] + y]
    strip = np.uint32(x) // np.uint32(planes.shape[1])
    vector = np.uint32(x) % np.uint32(planes.shape[1])
    return read_code(planes[:, vector], signed(strip) >> LEVEL, signed(strip) & (SIDE - 1))


@compiled
def codes_at(board: Board, top: int, points: Array, codes: Array) -> None:
    """Fill in the codes of cells, whose y counts from a row."""
    for index in range(len(codes)):
        codes[index] = code_at(board, points[index, 0], top + points[index, 1])


@compiled
def write_band(rows: Array, band: Array, erase: bool, square: Array) -> None:
    """Add one band of blocks, `[column, plane, row]`, to up to 32 rows; or erase where it has cells."""
    count, planes, vectors, words = rows.shape
    for plane in range(band.shape[1]):
        for word in range(words):
            for start in range(0, vectors, SIDE):
                seen = 0
                for strip in range(SIDE):
                    column, shift = divmod((word * SIDE + strip) * vectors + start, SIDE)
                    low, high = band[column, plane], band[column + 1, plane]
                    for row in range(SIDE):
                        square[strip, row] = (signed(low[row]) | signed(high[row]) << SIDE) >> shift
                        seen |= square[strip, row]
                if not seen:
                    continue
                transpose(square)
                for row in range(count):
                    for vector in range(min(SIDE, vectors - start)):
                        if erase:
                            for each in range(planes):
                                rows[row, each, start + vector, word] &= ~square[vector, row]
                        else:
                            rows[row, plane, start + vector, word] |= square[vector, row]
