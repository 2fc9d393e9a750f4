"""The engine for ranged rules, on any of their surfaces: a cell is a byte, in large tiles.

A *sweep* steps a box. Each row that it reads adds a row to a ring of running totals, and the sums of the
row in the middle of the ring then follow from those of the row above by a few `taps`.

A generation is written over the one before last, and each tile notes the box in which the two differ.
Out of reach of those boxes the next generation is like the last, which is already in its place. So
empty space, still lifes and period 2 cost nothing; and sweeps that are cut short can be made again.
"""

from functools import cache
from itertools import count

import numpy as np

from lifeloom import limits
from lifeloom.cells import Blocks, Box, Sample, Viewport
from lifeloom.cells.bitmaps import LEVEL, SIDE
from lifeloom.cells.blocks import distinct_pairs, grid_keys
from lifeloom.engines.base import Resources, TracingEngine
from lifeloom.engines.cycles import COMMON_PERIODS, RepeatSkipper
from lifeloom.engines.ltl import board, loops
from lifeloom.engines.ltl.board import FAR, GENERATION, USED, Axis, Board, Patches
from lifeloom.engines.ltl.kernel import WIDEST, program
from lifeloom.engines.ltl.loops import NO_ROOM, ROW_WORK, Sweeper
from lifeloom.engines.ltl.sweepers import sweeper_bytes, sweeper_for
from lifeloom.jit import Array, aligned_zeros
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.recurrence import shifted
from lifeloom.model.surface import TORUS
from lifeloom.model.torus import Shift
from lifeloom.rules import LargerThanLifeRule
from lifeloom.runtime.threads import run_tasks, signals_deferred

SLICE_WORK = 2**31
"""Cells times their cost, that are stepped between looks at Ctrl-C."""

_WORTH_A_THREAD = 2**25  # of the same work
_LONG_RUN = 2**12  # generations; a longer run looks out for the world repeating
_TRACED_AT_ONCE = 2**14
_LEAST_TILE, _TILE_IN_REACHES, _BOUNDED_WIDTH = 256, 16, 1024
_SPARE_TILES = 8
_NOWHERE = FAR, FAR, -FAR, -FAR
_EVERYWHERE = Box.between(-FAR, -FAR, FAR, FAR)
_NO_NUMBERS = np.zeros((0, 2), np.int64)


@cache
def _hash_weights() -> Array:
    return np.random.default_rng(0).integers(2**32, size=WIDEST // 4, dtype=np.uint32) | 1


class LargerThanLife(TracingEngine):
    """A world under a `LargerThanLifeRule` rule. The board's cell (0, 0) is the world's `_origin`."""

    def __init__(self, moment: PatternData, resources: Resources) -> None:
        rules = [rule for rule in moment.setting.phases if isinstance(rule, LargerThanLifeRule)]
        self._start, self._surface, self._resources = moment.generation, moment.surface, resources
        self._programs = [program(rules[(self._start + turn) % len(rules)]) for turn in (0, 1)]
        self._code = self._programs[0]  # phases differ only in what they decide
        self._cost, self._depth = self._code.cost, moment.rule.planes
        self._setting, self.traces_hashes = moment.setting, bool(self._surface.box)
        self._repeats = RepeatSkipper(moment.setting, 4 * COMMON_PERIODS)
        self._sweepers: dict[int, Sweeper] = {}

        across, down = self._axes()
        self._sides, self._origin = np.array([across.tile, down.tile]), (0, 0)
        tiles, slots = _blank_tiles(1, across, down), np.zeros(1, np.int64)
        self._board = Board(across, down, tiles, slots, np.array([0, 1]), _hash_weights())
        if moment.rule.fills_empty_space and self._surface.box:
            self._stir(self._surface.box)
        self.write(moment.content.blocks())

    def _axes(self) -> tuple[Axis, Axis]:
        """Small tiles fit a sparse pattern closely. Large ones have less around them to be read."""
        rule, surface = self._code.rule, self._surface
        side = min(max(1 << (_TILE_IN_REACHES * rule.reach).bit_length(), _LEAST_TILE), WIDEST)

        def axis(size: int | None, most: int, unit: int, weights: int) -> Axis:
            parts = -(-(size or most) // most)
            tile = -(-(size or most) // (parts * unit)) * unit
            return Axis(size or 0, int(surface.kind == TORUS), tile, weights // 2)

        widest = max(side, _BOUNDED_WIDTH) if surface.width else side
        return (
            axis(surface.width, widest, self._code.lanes, rule.weights.shape[1]),
            axis(surface.height, side, SIDE, rule.weights.shape[0]),
        )

    def _sweeper(self, thread: int) -> Sweeper:
        if thread not in self._sweepers:
            self._sweepers[thread] = sweeper_for(self._programs, self._board)
        return self._sweepers[thread]

    # Room

    def _make_room(self, more: int) -> None:
        """Drop the tiles that are empty and at rest, and leave room for at least so many others."""
        old, used = self._board, int(self._board.state[USED])
        for turn in (0, 1):
            board.count(old, turn)
        busy = (old.tiles.populations[:used] > 0) | (old.tiles.changed[:used, :, 0] != FAR)
        kept = busy.any(axis=1).nonzero()[0]
        most = self._grid(self._surface.box).area + 1 if self._surface.box else FAR
        needed = min(1 + len(kept) + more, most)
        self._resources.require(self._bytes_for(needed))
        room = min(needed * 3 // 2 + _SPARE_TILES, most)
        while not self._resources.allows(self._bytes_for(room)):
            room = (room + needed) // 2
        tiles = _blank_tiles(room, old.across, old.down)
        for place, tile in enumerate(kept.tolist(), 1):
            for new, array in zip(tiles, old.tiles, strict=True):
                new[place] = array[tile]
        slots = np.zeros(2 << room.bit_length(), np.int64)
        made = old._replace(tiles=tiles, slots=slots, state=np.array([old.state[GENERATION], 1]))
        board.add_tiles(made, old.tiles.corners[kept])
        self._board = made

    def _bytes_for(self, tiles: int, threads: int = 1) -> int:
        return tiles * 2 * int(self._sides.prod()) + threads * sweeper_bytes(self._code)

    def _add_tiles(self, points: Array) -> None:
        """Make sure of those that hold some cells of the board."""
        corners = distinct_pairs(*(points // self._sides).T)[0] * self._sides
        if not board.add_tiles(self._board, corners):
            self._make_room(len(corners))
            board.add_tiles(self._board, corners)

    def _grid(self, world: Box) -> Box:
        """A finite world, counted in tiles."""
        return Box(0, 0, *(-(-np.array(world[2:]) // self._sides)).tolist())

    def _stir(self, world: Box) -> None:
        """Have all of a finite world stepped, as under B0 empty space is not at rest."""
        grid, sides = self._grid(world), self._sides
        self._make_room(grid.area)
        board.add_tiles(self._board, corners := grid_keys(grid) * sides)
        boxes = np.hstack([corners, np.minimum(corners + sides, world[2:])])
        self._board.tiles.changed[1 : 1 + grid.area] = boxes[:, None]

    # Stepping

    @property
    def generation(self) -> int:
        return self._start + int(self._board.state.item(GENERATION))

    def advance(self, generations: int) -> None:
        if generations > _LONG_RUN:
            self._repeats.advance(self, generations)
        else:
            self.run_slice(generations)

    def run_slice(self, generations: int) -> None:
        """Step for a few hundredths of a second, by at most this many generations."""
        self._run(generations, _NO_NUMBERS)

    def skip(self, generations: int, shift: Shift) -> None:
        """Add to the generation and move the cells, without stepping."""
        with signals_deferred():
            if not self._surface.box:
                self._origin = self._origin[0] + shift[0], self._origin[1] + shift[1]
            elif any(shift):
                self.write(cells := self.cells(), erase=True)
                self.write(shifted(cells, shift, self._setting))
            self._start += generations

    def _run(self, generations: int, numbers: Array) -> int:
        """Advance by at least one and at most so many generations, and give how many."""
        before, threads, budget = self.generation, self._resources.threads, SLICE_WORK // self._cost
        most = budget if threads == 1 else 2 * _WORTH_A_THREAD // self._cost
        more = 1
        while self.generation == before:
            work = loops.run(self._board, self._sweeper(0), generations, budget, most, numbers)
            if self.generation > before:
                break
            if work == NO_ROOM:
                self._make_room(more)
                more = 1 + len(self._board.tiles.cells) - int(self._board.state[USED])
            else:
                self._step_in_slices(work, budget)
                if len(numbers) and self.generation > before:
                    numbers[0] = self._count()
        return self.generation - before

    def _step_in_slices(self, work: int, budget: int) -> None:
        """Make a planned generation that is worth sharing, or too long to go without a look at Ctrl-C."""
        tiles, across = self._board.tiles, self._board.across
        wanted = (tiles.wanted[:, 0] != FAR).nonzero()[0].tolist()
        worth = work * self._cost // _WORTH_A_THREAD or 1
        threads, room = min(self._resources.threads, len(wanted), worth), len(tiles.cells)
        while threads > 1 and not self._resources.allows(self._bytes_for(room, threads)):
            threads -= 1
        rows = budget // (across.tile + 2 * across.reach + ROW_WORK) or 1

        def sweep(thread: int, tile: int) -> None:
            for start in count(0, rows):
                sweeper = self._sweeper(thread)
                if interrupted or loops.sweep(self._board, sweeper, tile, start, start + rows):
                    return

        with signals_deferred() as interrupted:
            run_tasks(sweep, wanted, threads)
            if not interrupted:
                loops.commit(self._board)

    def trace(self, generations: int) -> Array:
        return self._numbers(generations)[:, 1 if self._surface.box else 0]

    def populations(self, generations: int) -> Array:
        return self._numbers(generations)[:, 0]

    def _numbers(self, generations: int) -> Array:
        numbers = np.empty((min(generations, _TRACED_AT_ONCE), 2), np.int64)
        return numbers[: self._run(len(numbers), numbers)]

    # Cells

    def _count(self) -> tuple[int, int]:
        return board.count(self._board, self._board.state.item(GENERATION) & 1)

    @property
    def population(self) -> int:
        return self._count()[0]

    def _boxes(self) -> Array:
        """Those around the live cells of each tile that has any."""
        self._count()
        tiles, turn = self._board.tiles, self._board.state[GENERATION] & 1
        return np.asarray(tiles.bounds[tiles.populations[:, turn] > 0, turn])

    @property
    def bounding_box(self) -> Box | None:
        if not len(boxes := self._boxes()):
            return None
        edges = [*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist()]
        return Box.between(*edges).moved(*self._origin)

    @property
    def extent(self) -> Box | None:
        return self.bounding_box

    def cells(self) -> Blocks:
        return self._read(self._boxes())

    def blocks(self, region: Box) -> Blocks:
        box = region.moved(-self._origin[0], -self._origin[1]).overlap(_EVERYWHERE)
        if not box.area:
            return Blocks.empty()
        boxes = self._boxes().clip((box.x, box.y) * 2, (box.right, box.bottom) * 2)
        return self._read(boxes[(boxes[:, :2] < boxes[:, 2:]).all(axis=1)]).blocks(region)

    def _read(self, boxes: Array) -> Blocks:
        """The blocks that some boxes touch."""
        corners = boxes[:, :2] >> LEVEL
        widths, heights = (-(-boxes[:, 2:] >> LEVEL) - corners).T
        areas = widths * heights
        owners = np.arange(len(boxes)).repeat(areas)
        places = np.arange(len(owners)) - (areas.cumsum() - areas)[owners]
        rows, columns = np.divmod(places, widths[owners])
        keys, _ = distinct_pairs(corners[owners, 0] + columns, corners[owners, 1] + rows)
        planes = np.empty((len(keys), self._depth, SIDE), np.uint32)
        board.read_blocks(self._board, keys, planes)
        return Blocks.of(keys, planes, self._origin)

    def code(self, x: int, y: int) -> int:
        x, y = x - self._origin[0], y - self._origin[1]
        state = board.state_at(self._board, x, y) if max(abs(x), abs(y)) < FAR else 0
        return int(self._code.rule.codes[state])

    def reaches(self, x: int, y: int) -> bool:
        return max(abs(x - self._origin[0]), abs(y - self._origin[1])) < limits.SPAN // 4

    def write(self, blocks: Blocks, erase: bool = False) -> None:
        if erase or self._surface.box:
            blocks = blocks.blocks((self.extent if erase else self._surface.box) or Box(0, 0, 0, 0))
        if not (box := blocks.extent):
            return
        self._repeats.forget()
        if not self._surface.box:
            self._come_near(box)
        blocks = blocks.regridded(*self._origin)
        self._add_tiles(blocks.keys * SIDE)
        board.write_blocks(self._board, blocks.keys, blocks.planes, erase)

    def _come_near(self, box: Box) -> None:
        """Let the board reach a box; and if it is empty, start with that in the middle of a tile."""
        if extent := self.extent:
            span = max(extent.union(box).union(Box(*self._origin, 1, 1))[2:])
            limits.check(span, limits.SPAN, "cells across", "keep the cells closer together")
            return
        across, down = self._board[:2]
        x, y = (
            0 if axis.size else (start + (side - axis.tile) // 2) & ~1  # as triangles need
            for axis, start, side in ((across, box.x, box.width), (down, box.y, box.height))
        )
        self._origin = x, y

    def sample(self, viewport: Viewport) -> Sample:
        sample = Sample.blank(viewport)
        self.blocks(viewport.box).add_to(sample)
        return sample


def _blank_tiles(room: int, across: Axis, down: Axis) -> Patches:
    """The cells have spare rows at their end, as a kernel reads to the end of a vector."""
    cells = aligned_zeros((2 * room * down.tile + 2, across.tile), np.uint8)[:-2]
    changed, bounds = np.full((2, room, 2, 4), _NOWHERE)
    corners, populations, hashes = np.zeros((3, room, 2), np.int64)
    cells, wanted = cells.reshape(room, 2, down.tile, across.tile), np.full((room, 4), _NOWHERE)
    return Patches(cells, corners, changed, bounds, populations, hashes, wanted)
