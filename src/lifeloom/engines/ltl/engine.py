"""The engine for Larger than Life rules on any of their surfaces. A cell is a byte, in large tiles.

A *sweep* steps a box of one tile. Each row that it reads adds a row to a ring buffer of running totals. The
sums of the row in the middle of the ring then follow from the sums of the row above, by a few look-ups in
those totals (see `lookups`).

A generation is written over the generation before last, and each tile records the box in which the two
differ. Out of range of those boxes, the next generation equals the previous generation, which is already in
its buffer. So empty space, still lifes and period 2 cost nothing, and a sweep that is cut short can be
repeated.
"""

from functools import cache
from itertools import count

import numpy as np

from lifeloom import limits
from lifeloom.cells import Blocks, Box, Sample, Viewport
from lifeloom.cells.blocks import distinct_pairs, grid_keys
from lifeloom.cells.blocks.bitmaps import LEVEL, SIDE
from lifeloom.engines.base import Resources, TracingEngine
from lifeloom.engines.ltl import grid, loops
from lifeloom.engines.ltl.grid import FAR, LEFT, Axis, ByteGrid, TileArrays
from lifeloom.engines.ltl.kernel import MAX_WIDTH, ltl_kernels
from lifeloom.engines.ltl.loops import NO_ROOM, ROW_WORK, ThreadBuffers
from lifeloom.engines.ltl.thread_buffers import buffer_bytes, new_buffers
from lifeloom.engines.repeat_skipping import COMMON_PERIODS, RepeatSkipper
from lifeloom.jit import Array, aligned_zeros
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.recurrence import shifted
from lifeloom.model.setting import Setting
from lifeloom.model.surface import TORUS
from lifeloom.model.torus import Shift
from lifeloom.rules import LargerThanLifeRule
from lifeloom.runtime.threads import run_tasks, signals_deferred

SLICE_WORK = 2**31
"""This much work, in cells times the cost of a cell, is done between two checks for Ctrl-C."""

_MIN_THREAD_WORK = 2**25
"""A thread is worth using only if it gets this much work in each generation."""
_LONG_RUN = 2**12
"""A run of more than this many generations checks whether the world repeats."""
_MAX_TRACE = 2**14
"""One call traces at most this many generations."""
_MIN_TILE_SIDE = 256
"""Along an endless side, a tile is at least this many cells long."""
_TILE_SIDE_IN_REACHES = 16
"""A tile's side is more than this many times the rule's range, as far as the kernels allow."""
_BOUNDED_TILE_WIDTH = 1024
"""In a world of finite width, tiles may be this wide whatever the rule's range."""
_SPARE_TILES = 8
"""New arrays have room for half as many tiles again as are needed, and for this many more."""
_EMPTY_BOX = FAR, FAR, -FAR, -FAR
_EVERYWHERE = Box.between(-FAR, -FAR, FAR, FAR)
_NO_NUMBERS = np.zeros((0, 2), np.int64)


@cache
def _hash_weights() -> Array:
    return np.random.default_rng(0).integers(2**32, size=MAX_WIDTH // 4, dtype=np.uint32) | 1


class LargerThanLife(TracingEngine):
    """A world under a `LargerThanLifeRule`. The grid's cell (0, 0) is the world's cell `_origin`."""

    @classmethod
    def can_run(cls, setting: Setting) -> bool:
        return isinstance(setting.rule, LargerThanLifeRule)

    def __init__(self, pattern: PatternData, resources: Resources) -> None:
        rules = [rule for rule in pattern.setting.phases if isinstance(rule, LargerThanLifeRule)]
        self._first_generation = pattern.generation
        self._setting, self._surface = pattern.setting, pattern.surface
        self._resources = resources
        self._kernels_by_parity = [
            ltl_kernels(rules[(self._first_generation + parity) % len(rules)]) for parity in (0, 1)
        ]
        # The phases differ only in how sums become states, so either gives the layout and the cost.
        self._kernels = self._kernels_by_parity[0]
        self._cost = self._kernels.cost
        self._planes = pattern.rule.planes
        self.traces_hashes = bool(self._surface.box)
        self._skipper = RepeatSkipper(pattern.setting, 4 * COMMON_PERIODS)
        self._thread_buffers: dict[int, ThreadBuffers] = {}

        across, down = self._axes()
        self._tile_size = np.array([across.tile, down.tile])
        self._origin = 0, 0
        self._grid = ByteGrid(
            across,
            down,
            _blank_tiles(1, across, down),
            slots=np.zeros(1, np.int64),
            generation=np.zeros(1, np.int64),
            tile_count=np.ones(1, np.int64),
            hash_weights=_hash_weights(),
        )
        if pattern.rule.fills_empty_space and self._surface.box:
            self._mark_all_changed(self._surface.box)
        self.write(pattern.cells.to_blocks())

    def _axes(self) -> tuple[Axis, Axis]:
        """Choose the size of the tiles, and return the x and y axes.

        Small tiles fit a sparse pattern closely, but large tiles have fewer surrounding cells to be read.
        """
        rule, surface = self._kernels.rule, self._surface
        side = min(
            max(1 << (_TILE_SIDE_IN_REACHES * rule.reach).bit_length(), _MIN_TILE_SIDE), MAX_WIDTH
        )

        def axis(size: int | None, max_side: int, unit: int, neighbourhood_side: int) -> Axis:
            parts = -(-(size or max_side) // max_side)
            tile = -(-(size or max_side) // (parts * unit)) * unit
            return Axis(size or 0, int(surface.kind == TORUS), tile, neighbourhood_side // 2)

        widest = max(side, _BOUNDED_TILE_WIDTH) if surface.width else side
        return (
            axis(surface.width, widest, self._kernels.lanes, rule.weights.shape[1]),
            axis(surface.height, side, SIDE, rule.weights.shape[0]),
        )

    def _buffers_of(self, thread: int) -> ThreadBuffers:
        if thread not in self._thread_buffers:
            self._thread_buffers[thread] = new_buffers(self._kernels_by_parity, self._grid)
        return self._thread_buffers[thread]

    # Memory

    def _make_room(self, more: int) -> None:
        """Drop the tiles that are empty and unchanging, and leave room for at least `more` new tiles."""
        old, used = self._grid, int(self._grid.tile_count[0])
        for parity in (0, 1):
            grid.count_and_hash(old, parity)
        busy = (old.tiles.populations[:used] > 0) | (old.tiles.changed[:used, :, LEFT] != FAR)
        kept = busy.any(axis=1).nonzero()[0]
        max_tiles = self._size_in_tiles(self._surface.box).area + 1 if self._surface.box else FAR
        needed = min(1 + len(kept) + more, max_tiles)
        self._resources.require(self._bytes_for(needed))
        capacity = min(needed * 3 // 2 + _SPARE_TILES, max_tiles)
        while not self._resources.allows(self._bytes_for(capacity)):
            capacity = (capacity + needed) // 2
        tiles = _blank_tiles(capacity, old.across, old.down)
        for index, tile in enumerate(kept.tolist(), 1):
            for new, array in zip(tiles, old.tiles, strict=True):
                new[index] = array[tile]
        slots = np.zeros(2 << capacity.bit_length(), np.int64)
        new_grid = old._replace(tiles=tiles, slots=slots, tile_count=np.ones(1, np.int64))
        grid.add_tiles(new_grid, old.tiles.corners[kept])
        self._grid = new_grid

    def _bytes_for(self, tiles: int, threads: int = 1) -> int:
        return tiles * 2 * int(self._tile_size.prod()) + threads * buffer_bytes(self._kernels)

    def _add_tiles(self, points: Array) -> None:
        """Add any missing tiles that hold these points, which are in the grid's coordinates."""
        corners = distinct_pairs(*(points // self._tile_size).T)[0] * self._tile_size
        if not grid.add_tiles(self._grid, corners):
            self._make_room(len(corners))
            grid.add_tiles(self._grid, corners)

    def _size_in_tiles(self, world: Box) -> Box:
        """Return the size of a finite world in tiles, as a box at (0, 0)."""
        return Box(0, 0, *(-(-np.array(world[2:]) // self._tile_size)).tolist())

    def _mark_all_changed(self, world: Box) -> None:
        """Mark all of a finite world as changed, because under B0 empty space does not stay empty."""
        in_tiles, sides = self._size_in_tiles(world), self._tile_size
        self._make_room(in_tiles.area)
        corners = grid_keys(in_tiles) * sides
        grid.add_tiles(self._grid, corners)
        boxes = np.hstack([corners, np.minimum(corners + sides, world[2:])])
        self._grid.tiles.changed[1 : 1 + in_tiles.area] = boxes[:, None]

    # Stepping

    @property
    def generation(self) -> int:
        return self._first_generation + int(self._grid.generation.item())

    def advance(self, generations: int) -> None:
        if generations > _LONG_RUN:
            self._skipper.advance(self, generations)
        else:
            self.run_slice(generations)

    def run_slice(self, generations: int) -> None:
        """Step for a few hundredths of a second, by at most `generations`, and skip nothing."""
        self._run(generations, _NO_NUMBERS)

    def skip(self, generations: int, shift: Shift) -> None:
        """Add to the generation and move the cells by `shift`, without stepping."""
        with signals_deferred():
            if not self._surface.box:
                self._origin = self._origin[0] + shift[0], self._origin[1] + shift[1]
            elif any(shift):
                cells = self.cells()
                self.write(cells, erase=True)
                self.write(shifted(cells, shift, self._setting))
            self._first_generation += generations

    def _run(self, generations: int, numbers: Array) -> int:
        """Advance by between 1 and `generations`, and return by how many. See `loops.run` for `numbers`."""
        before = self.generation
        budget = SLICE_WORK // self._cost
        # A generation that takes more work than this is stepped from Python, where threads can share it.
        max_work = budget if self._resources.threads == 1 else 2 * _MIN_THREAD_WORK // self._cost
        more = 1
        while self.generation == before:
            work = loops.run(
                self._grid, self._buffers_of(0), generations, budget, max_work, numbers
            )
            if self.generation > before:
                break
            if work == NO_ROOM:
                self._make_room(more)
                more = 1 + len(self._grid.tiles.cells) - int(self._grid.tile_count[0])
            else:
                self._step_in_slices(work, budget)
                if len(numbers) and self.generation > before:
                    numbers[0] = self._count_and_hash()
        return self.generation - before

    def _step_in_slices(self, work: int, budget: int) -> None:
        """Step one large generation in parts, so that threads can share it and Ctrl-C is seen within it."""
        tiles, across = self._grid.tiles, self._grid.across
        to_step = (tiles.to_step[:, LEFT] != FAR).nonzero()[0].tolist()
        useful_threads = max(work * self._cost // _MIN_THREAD_WORK, 1)
        threads = min(self._resources.threads, len(to_step), useful_threads)
        capacity = len(tiles.cells)
        while threads > 1 and not self._resources.allows(self._bytes_for(capacity, threads)):
            threads -= 1
        rows = max(budget // (across.tile + 2 * across.reach + ROW_WORK), 1)

        def sweep(thread: int, tile: int) -> None:
            for start in count(0, rows):
                buffers = self._buffers_of(thread)
                if interrupted or loops.sweep(self._grid, buffers, tile, start, start + rows):
                    return

        with signals_deferred() as interrupted:
            run_tasks(sweep, to_step, threads)
            if not interrupted:
                loops.commit(self._grid)

    def trace(self, generations: int) -> Array:
        return self._populations_and_hashes(generations)[:, 1 if self._surface.box else 0]

    def populations(self, generations: int) -> Array:
        return self._populations_and_hashes(generations)[:, 0]

    def _populations_and_hashes(self, generations: int) -> Array:
        """Advance by between 1 and `generations`, and return a (population, hash) row for each."""
        numbers = np.empty((min(generations, _MAX_TRACE), 2), np.int64)
        return numbers[: self._run(len(numbers), numbers)]

    # Cells

    def _count_and_hash(self) -> tuple[int, int]:
        return grid.count_and_hash(self._grid, self._grid.generation.item() & 1)

    @property
    def population(self) -> int:
        return self._count_and_hash()[0]

    def _tile_bounds(self) -> Array:
        """Return the bounding box of each tile's live cells, for the tiles that have any."""
        self._count_and_hash()
        tiles, parity = self._grid.tiles, self._grid.generation[0] & 1
        return np.asarray(tiles.bounds[tiles.populations[:, parity] > 0, parity])

    @property
    def bounding_box(self) -> Box | None:
        if not len(boxes := self._tile_bounds()):
            return None
        edges = [*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist()]
        return Box.between(*edges).moved(*self._origin)

    @property
    def extent(self) -> Box | None:
        return self.bounding_box

    def cells(self) -> Blocks:
        return self._read(self._tile_bounds())

    def blocks(self, region: Box) -> Blocks:
        box = region.moved(-self._origin[0], -self._origin[1]).overlap(_EVERYWHERE)
        if not box.area:
            return Blocks.empty()
        boxes = self._tile_bounds().clip((box.x, box.y) * 2, (box.right, box.bottom) * 2)
        return self._read(boxes[(boxes[:, :2] < boxes[:, 2:]).all(axis=1)]).to_blocks(region)

    def _read(self, boxes: Array) -> Blocks:
        """Return the blocks that overlap any of the `[left, top, right, bottom]` boxes."""
        corners = boxes[:, :2] >> LEVEL
        widths, heights = (-(-boxes[:, 2:] >> LEVEL) - corners).T
        areas = widths * heights
        owners = np.arange(len(boxes)).repeat(areas)
        indices = np.arange(len(owners)) - (areas.cumsum() - areas)[owners]
        rows, columns = np.divmod(indices, widths[owners])
        keys, _ = distinct_pairs(corners[owners, 0] + columns, corners[owners, 1] + rows)
        planes = np.empty((len(keys), self._planes, SIDE), np.uint32)
        grid.read_blocks(self._grid, keys, planes)
        return Blocks.of(keys, planes, self._origin)

    def code(self, x: int, y: int) -> int:
        x, y = x - self._origin[0], y - self._origin[1]
        state = grid.state_at(self._grid, x, y) if max(abs(x), abs(y)) < FAR else 0
        return int(self._kernels.rule.codes[state])

    def reaches(self, x: int, y: int) -> bool:
        return max(abs(x - self._origin[0]), abs(y - self._origin[1])) < limits.SPAN // 4

    def write(self, blocks: Blocks, erase: bool = False) -> None:
        if erase or self._surface.box:
            region = self.extent if erase else self._surface.box
            blocks = blocks.to_blocks(region or Box(0, 0, 0, 0))
        if not (box := blocks.extent):
            return
        self._skipper.forget()
        if not self._surface.box:
            self._prepare_origin(box)
        blocks = blocks.with_origin(*self._origin)
        self._add_tiles(blocks.keys * SIDE)
        grid.write_blocks(self._grid, blocks.keys, blocks.planes, erase)

    def _prepare_origin(self, box: Box) -> None:
        """Refuse a box that is too far from the cells. If there are no cells, centre a tile on the box."""
        if extent := self.extent:
            span = max(extent.union(box).union(Box(*self._origin, 1, 1))[2:])
            limits.check(span, limits.SPAN, "cells across", "keep the cells closer together")
            return
        across, down = self._grid.across, self._grid.down
        # The origin is even, so that triangles stay the right way up.
        x, y = (
            0 if axis.size else (start + (side - axis.tile) // 2) & ~1
            for axis, start, side in ((across, box.x, box.width), (down, box.y, box.height))
        )
        self._origin = x, y

    def sample(self, viewport: Viewport) -> Sample:
        sample = Sample.blank(viewport)
        self.blocks(viewport.box).add_to(sample)
        return sample


def _blank_tiles(capacity: int, across: Axis, down: Axis) -> TileArrays:
    """Return the arrays for `capacity` empty tiles."""
    # Two spare rows follow the cells, because a kernel reads to the end of a vector.
    cells = aligned_zeros((2 * capacity * down.tile + 2, across.tile), np.uint8)[:-2]
    changed, bounds = np.full((2, capacity, 2, 4), _EMPTY_BOX)
    corners, populations, hashes = np.zeros((3, capacity, 2), np.int64)
    cells = cells.reshape(capacity, 2, down.tile, across.tile)
    to_step = np.full((capacity, 4), _EMPTY_BOX)
    return TileArrays(cells, corners, changed, bounds, populations, hashes, to_step)
