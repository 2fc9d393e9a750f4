"""The compiled loops that step a board."""

from typing import NamedTuple

import numpy as np

from lifeloom.engines.ltl.board import (
    BOTTOM,
    FAR,
    GENERATION,
    LEFT,
    RIGHT,
    TOP,
    USED,
    Axis,
    Board,
    count,
    empty,
    find,
    find_or_add,
    include,
    note_change,
    span_of,
    stretch,
)
from lifeloom.engines.ltl.taps import LOOKBACK
from lifeloom.jit import Array, compiled, inlined, signed
from lifeloom.jit.instructions import call_kernel

NO_ROOM = -1
ROW_WORK = 128
"""Starting on a row takes about as long as so many of its cells."""

_BETWEEN_NOTES = 8
"""Generations, while all of a tile is astir. Noting changes adds four vector operations to thirty."""

_TABULATE, _ADD_UP, _STEP = range(3)  # places in a turn's kernels
_INSIDE, _NOTES = range(2)  # places in `Sweeper.columns`
_SOURCE, _PLACE, _LENGTH = range(3)  # places in a piece


class Sweeper(NamedTuple):
    """A rule's kernels, and the memory in which one thread runs them."""

    kernels: Array
    """`[turn, kernel]` addresses."""
    lanes: int
    entry: int
    rows: Array
    """The kernels' list of rows. Those before a sweep's first are zeros; the rest go round a ring."""
    columns: Array
    pieces: Array
    """The parts of the present row that lie in different tiles."""
    memory: Array
    """What `rows` points into."""


@inlined
def _around(axis: Axis, start: int, stop: int) -> tuple[int, int]:
    """The span that a span can affect."""
    start, stop = start - axis.reach, stop + axis.reach
    if axis.size and not axis.wraps:
        return max(start, 0), min(stop, axis.size)
    return (0, axis.size) if 0 < axis.size <= stop - start else (start, stop)


@compiled
def plan(board: Board) -> int:
    """Set each tile's wanted box, and give the work that those are, in cells; or `NO_ROOM`."""
    tiles, turn, work = board.tiles, board.state[GENERATION] & 1, 0
    for tile in range(1, board.state[USED]):
        empty(tiles.wanted[tile])
    for tile in range(1, board.state[USED]):
        box = tiles.changed[tile, turn]
        if box[LEFT] == FAR:
            continue
        y, bottom = _around(board.down, box[TOP], box[BOTTOM])
        while y < bottom:
            top, row, height = stretch(board.down, y, bottom)
            x, right = _around(board.across, box[LEFT], box[RIGHT])
            while x < right:
                left, column, width = stretch(board.across, x, right)
                near = find_or_add(board, left, top)
                if not near:
                    return NO_ROOM
                at_x, at_y = left + column, top + row
                include(tiles.wanted[near], at_x, at_y, at_x + width, at_y + height)
                x += width
            y += height
    for box in tiles.wanted[1 : board.state[USED]]:
        if box[LEFT] != FAR:
            rows = box[BOTTOM] - box[TOP] + 2 * board.down.reach
            work += rows * (box[RIGHT] - box[LEFT] + 2 * board.across.reach + ROW_WORK)
    return work


@inlined
def _find_pieces(board: Board, sweeper: Sweeper, left: int, right: int, top: int, row: int) -> int:
    """List the pieces of a span of one row of the tiles at `top`, and give their number."""
    cells, turn, x, found = board.tiles.cells, board.state[GENERATION] & 1, left, 0
    while x < right:
        corner, column, length = stretch(board.across, x, right)
        tile = 0 if corner == FAR or top == FAR else find(board, corner, top)
        piece = sweeper.pieces[found]
        piece[_SOURCE] = signed(cells[tile, turn, row].ctypes.data) + column
        piece[_PLACE], piece[_LENGTH] = (x - left) * sweeper.entry, length
        x, found = x + length, found + 1
    return found


@inlined
def _is_whole(board: Board, tile: int) -> bool:
    """Whether all of a tile is to be stepped."""
    box, x, y = board.tiles.wanted[tile], board.tiles.corners[tile, 0], board.tiles.corners[tile, 1]
    width, height = stretch(board.across, x, FAR)[2], stretch(board.down, y, FAR)[2]
    return bool(box[RIGHT] - box[LEFT] == width and box[BOTTOM] - box[TOP] == height)


@compiled
def sweep(board: Board, sweeper: Sweeper, tile: int, start: int, stop: int) -> bool:
    """Read some of the rows around a tile's wanted box, and step those whose sums are then known.

    The rows are numbered from 0, and must be read in order. Gives whether that was all of them.
    """
    tiles, turn, reach = board.tiles, board.state[GENERATION] & 1, board.down.reach
    box, corner, pitch = tiles.wanted[tile], tiles.corners[tile], board.across.tile
    if box[LEFT] == FAR:
        return True
    # Whole vectors are stepped, from an even column so that triangles are the right way up.
    width = (box[RIGHT] - (box[LEFT] & ~1) + sweeper.lanes - 1) & -sweeper.lanes
    left = min(box[LEFT] & ~1, corner[0] + pitch - width)
    right, beside = min(left + width, board.across.size or FAR), board.across.reach + 1
    inside, notes = sweeper.columns[_INSIDE, :width], sweeper.columns[_NOTES, :width]
    inside[:], notes[:] = 1, 0
    inside[right - left :] = 0

    kernels, rows, pieces = sweeper.kernels[turn], sweeper.rows, sweeper.pieces
    source = signed(tiles.cells[tile, turn].ctypes.data) + left - corner[0]
    target = signed(tiles.cells[tile, 1 - turn].ctypes.data) + left - corner[0]
    first, last, first_changed, last_changed = box[TOP] - reach, box[BOTTOM] + reach, FAR, -FAR
    if board.down.size and not board.down.wraps:
        first = max(first, 0)
    noting = not (board.state[GENERATION] % _BETWEEN_NOTES and _is_whole(board, tile))
    if not noting:
        note_change(tiles, tile, 1 - turn, (box[LEFT], box[TOP], box[RIGHT], box[BOTTOM]))
    y, end = first + start, first + min(stop, last - first)
    while y < end:
        top, row, height = stretch(board.down, y, end)
        found = _find_pieces(board, sweeper, left - beside, right + beside, top, row)
        for down in range(height):
            index = y - first + 2 * reach + LOOKBACK
            here, above, entry = rows[index, 0], rows[index - 1, 0], rows[index].ctypes.data
            for piece in range(found):
                states, place = pieces[piece, _SOURCE] + down * pitch, pieces[piece, _PLACE]
                length = pieces[piece, _LENGTH]
                call_kernel(kernels[_TABULATE], states, here + place, above + place, 0, length)
            middle, y = y - reach, y + 1
            at, step = (middle - corner[1]) * pitch, kernels[_STEP + 2 * (middle & 1) + noting]
            if middle < box[TOP]:
                call_kernel(kernels[_ADD_UP], entry, 0, 0, 0, width)
            elif call_kernel(step, entry, source + at, target + at, inside.ctypes.data, width):
                first_changed, last_changed = min(first_changed, middle), middle
    if first_changed != FAR:
        x, past = span_of(notes.view(np.uint64))
        note_change(tiles, tile, 1 - turn, (left + x, first_changed, left + past, last_changed + 1))
    return bool(end == last)


@compiled
def commit(board: Board) -> None:
    """Take the generation that the sweeps have written."""
    for tile in range(1, board.state[USED]):
        empty(board.tiles.changed[tile, board.state[GENERATION] & 1])
    board.state[GENERATION] += 1


@compiled
def run(
    board: Board, sweeper: Sweeper, generations: int, budget: int, most: int, numbers: Array
) -> int:
    """Advance within a budget of work, but stop before a generation that takes more than `most`.

    Gives the last `plan`. Any `numbers` get each generation's population and hash.
    """
    work = 0
    for generation in range(generations):
        work = plan(board)
        if budget < 0 or not 0 <= work <= most:
            break
        for tile in range(1, board.state[USED]):
            sweep(board, sweeper, tile, signed(0), signed(FAR))
        commit(board)
        if len(numbers):
            turn = board.state[GENERATION] & 1
            numbers[generation, 0], numbers[generation, 1] = count(board, turn)
        budget -= work + ROW_WORK * board.state[USED]
    return work
