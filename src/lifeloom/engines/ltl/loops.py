"""The compiled loops that step a `ByteGrid`."""

from typing import NamedTuple

import numpy as np

from lifeloom.engines.ltl.grid import (
    BOTTOM,
    FAR,
    LEFT,
    RIGHT,
    TOP,
    Axis,
    ByteGrid,
    clear_box,
    count_and_hash,
    extend_box,
    find_or_add_tile,
    find_tile,
    first_segment,
    mark_changed,
    nonzero_span,
)
from lifeloom.engines.ltl.lookups import LOOKBACK
from lifeloom.jit import Array, compiled, inlined, signed
from lifeloom.jit.instructions import call_kernel

NO_ROOM = -1
"""`plan_generation` returns this value if the grid has no room for a tile that is needed."""
ROW_WORK = 128
"""Starting on a row takes about as long as stepping this many of its cells."""

_TRACKING_INTERVAL = 8
"""While all of a tile is active, its changes are tracked only once in this many generations.
Tracking adds four vector operations to thirty."""


class Segments(NamedTuple):
    """The parts of the present row that lie in different tiles. Each array has an entry for each part."""

    addresses: Array
    """The address of the segment's first cell."""
    offsets: Array
    """The offset in bytes of the segment's first entry in a row's tables."""
    lengths: Array


class ThreadBuffers(NamedTuple):
    """The addresses of a rule's kernels, and the memory in which one thread runs them."""

    tabulate: Array
    """The address of the kernel `tabulate` for each parity of the generation."""
    add_up: Array
    """The address of the kernel `add_up` for each parity of the generation."""
    step: Array
    """The addresses of the kernel `step`, as `[generation's parity, row's parity, tracks changes]`."""
    lanes: int
    """The number of cells that a kernel steps at once."""
    entry_bytes: int
    """The size in bytes of one entry in a table."""
    rows: Array
    """For each row that a sweep reads, the addresses of that row's tables and of its sums.
    The rows before a sweep's first row point to empty space, and the other rows go round a ring buffer."""
    columns: Array
    """The `step` kernel's two rows of bytes: the mask of the world, and the changes in each column."""
    segments: Segments
    memory: Array
    """The buffer that `rows` points into."""


@inlined
def _affected_span(axis: Axis, start: int, stop: int) -> tuple[int, int]:
    """Return the span of cells along an axis that the cells `start:stop` can affect in one generation."""
    start, stop = start - axis.reach, stop + axis.reach
    if axis.size and not axis.wraps:
        return max(start, 0), min(stop, axis.size)
    return (0, axis.size) if 0 < axis.size <= stop - start else (start, stop)


@compiled
def plan_generation(grid: ByteGrid) -> int:
    """Set the box that each tile must step, and return the total work in cells, or `NO_ROOM`."""
    tiles, parity = grid.tiles, grid.generation[0] & 1
    work = 0
    for tile in range(1, grid.tile_count[0]):
        clear_box(tiles.to_step[tile])
    for tile in range(1, grid.tile_count[0]):
        box = tiles.changed[tile, parity]
        if box[LEFT] == FAR:
            continue
        y, bottom = _affected_span(grid.down, box[TOP], box[BOTTOM])
        while y < bottom:
            top, row, height = first_segment(grid.down, y, bottom)
            x, right = _affected_span(grid.across, box[LEFT], box[RIGHT])
            while x < right:
                left, column, width = first_segment(grid.across, x, right)
                neighbour = find_or_add_tile(grid, left, top)
                if not neighbour:
                    return NO_ROOM
                at_x, at_y = left + column, top + row
                extend_box(tiles.to_step[neighbour], at_x, at_y, at_x + width, at_y + height)
                x += width
            y += height
    for box in tiles.to_step[1 : grid.tile_count[0]]:
        if box[LEFT] != FAR:
            rows = box[BOTTOM] - box[TOP] + 2 * grid.down.reach
            work += rows * (box[RIGHT] - box[LEFT] + 2 * grid.across.reach + ROW_WORK)
    return work


@inlined
def _find_segments(
    grid: ByteGrid, buffers: ThreadBuffers, left: int, right: int, top: int, row: int
) -> int:
    """Fill in the segments of `left:right` in one row of the tiles at `top`, and return their number."""
    cells, segments = grid.tiles.cells, buffers.segments
    parity = grid.generation[0] & 1
    x = left
    found = 0
    while x < right:
        corner, column, length = first_segment(grid.across, x, right)
        tile = 0 if corner == FAR or top == FAR else find_tile(grid, corner, top)
        segments.addresses[found] = signed(cells[tile, parity, row].ctypes.data) + column
        segments.offsets[found] = (x - left) * buffers.entry_bytes
        segments.lengths[found] = length
        x += length
        found += 1
    return found


@inlined
def _is_whole(grid: ByteGrid, tile: int) -> bool:
    """Return whether all of a tile is to be stepped."""
    box, x, y = grid.tiles.to_step[tile], grid.tiles.corners[tile, 0], grid.tiles.corners[tile, 1]
    width, height = first_segment(grid.across, x, FAR)[2], first_segment(grid.down, y, FAR)[2]
    return bool(box[RIGHT] - box[LEFT] == width and box[BOTTOM] - box[TOP] == height)


@compiled
def sweep(grid: ByteGrid, buffers: ThreadBuffers, tile: int, start: int, stop: int) -> bool:
    """Read the rows `start:stop` around a tile's box to step, and step the rows whose sums are then known.

    The rows are numbered from 0, and must be read in order. Return whether the last row has been read.
    """
    tiles, parity, reach = grid.tiles, grid.generation[0] & 1, grid.down.reach
    box, corner, pitch = tiles.to_step[tile], tiles.corners[tile], grid.across.tile
    if box[LEFT] == FAR:
        return True
    # Whole vectors are stepped, from an even column so that triangles are the right way up.
    width = (box[RIGHT] - (box[LEFT] & ~1) + buffers.lanes - 1) & -buffers.lanes
    left = min(box[LEFT] & ~1, corner[0] + pitch - width)
    right = min(left + width, grid.across.size or FAR)
    margin = grid.across.reach + 1
    inside, changes = buffers.columns[0, :width], buffers.columns[1, :width]
    inside[:], changes[:] = 1, 0
    inside[right - left :] = 0

    tabulate = buffers.tabulate[parity]
    add_up = buffers.add_up[parity]
    steps = buffers.step[parity]
    rows, segments = buffers.rows, buffers.segments
    source = signed(tiles.cells[tile, parity].ctypes.data) + left - corner[0]
    target = signed(tiles.cells[tile, 1 - parity].ctypes.data) + left - corner[0]
    first, last = box[TOP] - reach, box[BOTTOM] + reach
    first_changed, last_changed = FAR, -FAR
    if grid.down.size and not grid.down.wraps:
        first = max(first, 0)
    tracking = grid.generation[0] % _TRACKING_INTERVAL == 0 or not _is_whole(grid, tile)
    if not tracking:
        mark_changed(tiles, tile, 1 - parity, (box[LEFT], box[TOP], box[RIGHT], box[BOTTOM]))
    y, end = first + start, first + min(stop, last - first)
    while y < end:
        top, row, height = first_segment(grid.down, y, end)
        found = _find_segments(grid, buffers, left - margin, right + margin, top, row)
        for down in range(height):
            index = y - first + 2 * reach + LOOKBACK
            tables, tables_above = rows[index, 0], rows[index - 1, 0]
            row_address = rows[index].ctypes.data
            for segment in range(found):
                states = segments.addresses[segment] + down * pitch
                offset, length = segments.offsets[segment], segments.lengths[segment]
                call_kernel(tabulate, states, tables + offset, tables_above + offset, 0, length)
            # Row `y` completes the neighbourhoods of the row `middle`.
            middle = y - reach
            y += 1
            at = (middle - corner[1]) * pitch
            step = steps[middle & 1, signed(tracking)]
            if middle < box[TOP]:
                call_kernel(add_up, row_address, 0, 0, 0, width)
            elif call_kernel(
                step, row_address, source + at, target + at, inside.ctypes.data, width
            ):
                first_changed, last_changed = min(first_changed, middle), middle
    if first_changed != FAR:
        x, past = nonzero_span(changes.view(np.uint64))
        mark_changed(
            tiles, tile, 1 - parity, (left + x, first_changed, left + past, last_changed + 1)
        )
    return bool(end == last)


@compiled
def commit(grid: ByteGrid) -> None:
    """Make the generation that the sweeps have written the present generation."""
    for tile in range(1, grid.tile_count[0]):
        clear_box(grid.tiles.changed[tile, grid.generation[0] & 1])
    grid.generation[0] += 1


@compiled
def run(
    grid: ByteGrid,
    buffers: ThreadBuffers,
    generations: int,
    budget: int,
    max_work: int,
    numbers: Array,
) -> int:
    """Advance by up to `generations` within a `budget` of work, and return the last `plan_generation`.

    The run stops before any generation that takes more than `max_work`. If `numbers` has rows, each row
    receives the population and the hash of one generation.
    """
    work = 0
    for generation in range(generations):
        work = plan_generation(grid)
        if budget < 0 or not 0 <= work <= max_work:
            break
        for tile in range(1, grid.tile_count[0]):
            if grid.tiles.to_step[tile, LEFT] != FAR:
                sweep(grid, buffers, tile, signed(0), signed(FAR))
        commit(grid)
        if len(numbers):
            parity = grid.generation[0] & 1
            numbers[generation, 0], numbers[generation, 1] = count_and_hash(grid, parity)
        budget -= work + ROW_WORK * grid.tile_count[0]
    return work
