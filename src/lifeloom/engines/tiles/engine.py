"""The engine for chaotic patterns on the unbounded plane: 32 x 32 tiles that sleep while nothing changes.

A tile keeps its last even and its last odd generation. A step overwrites the older of the two, and so
shows which cells differ from two generations ago. If nothing that a tile reads differs, its next
generation is already in its buffer, so the tile sleeps: still lifes and blinkers cost nothing. A change
wakes its own tile and, at a border, the neighbour, which is created if need be. When the arrays are full,
empty tiles are dropped and the rest are sorted into reading order, which keeps neighbours close in memory.

A lone spaceship would keep a tile awake for ever, so it is taken off the tiles (see `escapees`). Reading
cells leaves such ships off the tiles, and writing cells puts them back first.
"""

import numpy as np

from lifeloom import limits
from lifeloom.cells import Blocks, Box, Sample, Viewport
from lifeloom.cells.blocks.bitmaps import LEVEL, SIDE
from lifeloom.engines.base import Resources, TracingEngine, circuit_phases
from lifeloom.engines.codegen.rule_kernels import RuleKernels
from lifeloom.engines.tiles import escapees, loops
from lifeloom.engines.tiles.escapees import ESCAPE_STATE, TILES_PER_SHIP, EscapedShips
from lifeloom.engines.tiles.kernel import tile_kernels
from lifeloom.engines.tiles.loops import CHECK_INTERVAL, GRID_STATE, TileGrid
from lifeloom.engines.tiles.novelty import NOVELTY_COUNTS, NoveltyCounter
from lifeloom.engines.tiles.parallel import run_on_threads
from lifeloom.engines.tiles.ship_catalogue import SHIP_SIDE
from lifeloom.errors import OutOfRoom
from lifeloom.jit import Array
from lifeloom.jit.records import Record, python_view
from lifeloom.model.pattern_data import PatternData
from lifeloom.rules.circuit import relative_step_cost
from lifeloom.runtime.threads import signals_deferred, useful_threads

_WORK_PER_CALL = 2**19
"""The work, in steps of a tile under Life, that one compiled call does before Ctrl-C can be noticed."""
_WORK_BEFORE_ESCAPES = 1000
"""A run that does less work than this could not repay the setting up of `EscapedShips`."""
_TILES_PER_THREAD = 500
"""A thread is worth using if it gets this many tiles in each generation."""
_WORK_TO_WAKE_THREAD = 5000
"""A thread is worth waking if it gets this many tile steps in all."""
_GENERATIONS_FORESEEN = 256
"""In choosing kernels, the tiles that are awake are expected to stay so for this many generations."""

_BOOKKEEPING_BYTES = 96
"""The memory of a tile besides its cells."""
_USUAL_CAPACITY, _LEAST_CAPACITY = 1024, 64
"""A glider's empty trail soon fills a small grid, so the least capacity is only for when memory is short."""
_NO_POPULATIONS = np.zeros(0, np.int64)
_TILE_RANGE = Box.between(-limits.SPAN, -limits.SPAN, limits.SPAN, limits.SPAN)
"""The offsets from the origin at which cells can be written."""
_SHIP_RANGE = _TILE_RANGE.grown(limits.SPAN)
"""The offsets from the origin that escaped ships can reach."""


class Tiles(TracingEngine):
    """The unbounded plane, held as the tiles that have or had cells."""

    def __init__(self, pattern: PatternData, resources: Resources) -> None:
        self._phases = circuit_phases(pattern.setting.phases)
        self._resources = resources
        self._planes = self._phases[0].planes
        self.effort = relative_step_cost(self._phases[0])
        """The work of stepping one tile under this rule, relative to Life."""
        self.work = 0.0
        """All the work done so far. What threads do side by side is counted once."""
        self._novelty = NoveltyCounter.empty()
        self._novelty_counts = python_view(self._novelty.counts, NOVELTY_COUNTS)
        self._start_from(pattern.cells.to_blocks(), pattern.generation)

    def _start_from(self, blocks: Blocks, generation: int) -> None:
        """Replace the grid with a new one that holds these cells and has their origin."""
        even, odd = (self._phases[(generation + turn) % len(self._phases)] for turn in (0, 1))
        kernels = tile_kernels(even, odd)
        reads_table = kernels.reads_table
        grid = self._allocate(4 * len(blocks.keys) // 3, kernels)
        loops.write(grid, blocks.keys, blocks.planes, False)
        state = python_view(grid.state, GRID_STATE)
        self._first_generation = generation
        self._origin = blocks.origin
        self._kernels, self._reads_table = kernels, reads_table
        self._grid, self._state = grid, state
        self._escaped: EscapedShips | None = None
        self._escape_state: Record = None

    @property
    def generation(self) -> int:
        return self._first_generation + self._grid_generation

    @property
    def population(self) -> int:
        alive = loops.count_alive(self._grid, self._parity)
        if self._escaped:
            alive += escapees.escaped_population(self._escaped, self._grid_generation)
        return alive

    @property
    def escaped_count(self) -> int:
        """The number of spaceships that are off the tiles."""
        return int(self._escape_state.ship_count) if self._escaped else 0

    @property
    def tile_count(self) -> int:
        """The number of tiles, including the empty tile 0."""
        return int(self._state.tile_count)

    @property
    def novelty_counts(self) -> tuple[int, int]:
        """How many awake tiles have been sampled, and how many of those had not been seen before."""
        return self._novelty_counts.sampled, self._novelty_counts.new

    def advance(self, generations: int) -> None:
        awake = self._state.awake_count
        load = awake * self.effort
        limited = min(generations, _WORK_PER_CALL)
        threads = useful_threads(
            self._resources.threads, load / _TILES_PER_THREAD, load * limited / _WORK_TO_WAKE_THREAD
        )
        if threads > 1:
            self._put_ships_back()
            self._run_on_threads(limited, threads)
        elif awake or self.escaped_count:
            self._run(limited, _NO_POPULATIONS)
        elif generations > 2 and not (self._grid.awake.any() or self._state.wanted_count):
            # Every tile is asleep, so an even number of generations changes nothing.
            self._first_generation += generations & ~1
        else:
            # A short first run shows whether threads are worth using.
            self._run(min(generations, 2), _NO_POPULATIONS)

    def trace(self, generations: int) -> Array:
        populations = np.empty(generations, np.int64)
        done = 0
        while not done:
            done = self._run(generations, populations)
        return populations[:done]

    def _run(self, generations: int, populations: Array) -> int:
        """Advance on this thread and return the generations made. If none were, enlarge the grid."""
        max_work, tracing = int(_WORK_PER_CALL / self.effort), len(populations) > 0
        if self._reads_table:
            self.choose_kernels(min(generations, _GENERATIONS_FORESEEN))
        self._state.work = 0
        if not self._escaped and (self.work >= _WORK_BEFORE_ESCAPES or tracing):
            escaped = EscapedShips.empty(self._planes)
            self._escape_state = python_view(escaped.state, ESCAPE_STATE)
            self._escaped = escaped
        if not self._escaped:
            done = loops.run(self._grid, generations, _WORK_BEFORE_ESCAPES, _NO_POPULATIONS)
        elif (
            not tracing
            and 0 < self._state.generation % CHECK_INTERVAL < CHECK_INTERVAL - generations
        ):
            # Between two checks the plain loop does as well, and takes less time to call.
            done = loops.run(self._grid, generations, max_work, _NO_POPULATIONS)
        else:
            done = escapees.run_with_escapees(
                self._grid, self._escaped, self._novelty, generations, max_work, populations
            )
        work = self._state.work
        self.work += work + (self.effort - 1) * max(work - done, 0)
        if self._reads_table:
            self._kernels.charge(work)
        if not done:
            self._rebuild(0)
        return done

    def _run_on_threads(self, generations: int, threads: int) -> None:
        self.choose_kernels(min(generations, _GENERATIONS_FORESEEN))
        self._state.work = 0
        max_work = int(threads * _WORK_PER_CALL / self.effort)
        done = run_on_threads(self._grid, self._novelty, generations, max_work, threads)
        self.work += self.effort * self._state.work / threads + _WORK_TO_WAKE_THREAD
        self._kernels.charge(self._state.work)
        if not done:
            self._rebuild(0)

    def choose_kernels(self, generations: int) -> None:
        """Give the grid the rule's own kernels, if they exist or the next generations pay for them."""
        self._kernels.charge(0, expected=generations * (self._state.awake_count or self.tile_count))
        reads_table = self._kernels.reads_table
        self._state.even_kernel, self._state.odd_kernel = self._kernels.addresses
        self._reads_table = reads_table

    def grid_with_room(self, extra: int) -> TileGrid:
        """Return the grid, with all the cells on it and room for at least `extra` more tiles.

        The grid can be stepped only while this engine lives, since the engine holds its kernels.
        """
        self._put_ships_back()
        if self.tile_count + extra > len(self._grid.keys):
            self._rebuild(extra)
        return self._grid

    def _put_ships_back(self) -> None:
        while self._escaped and self.escaped_count:
            if not escapees.put_all_back(self._grid, self._escaped):
                self._rebuild(TILES_PER_SHIP * self.escaped_count)

    def cells(self) -> Blocks:
        return self._with_ships(self._read(np.arange(1, self.tile_count), self._planes), None)

    def blocks(self, region: Box) -> Blocks:
        return self._with_ships(self._read_touching(region, self._planes).to_blocks(region), region)

    def code(self, x: int, y: int) -> int:
        if self.escaped_count and len(cells := self._list_ship_cells(Box(x, y, 1, 1))):
            return int(cells[0, 2])
        left, top = self._corner
        x, y = x - left, y - top
        return loops.code_at(self._grid, x, y) if max(abs(x), abs(y)) < 2 * limits.SPAN else 0

    def _list_ship_cells(self, region: Box | None) -> Array:
        """Return an `(x, y, code)` row, from the origin, for each cell of an escaped ship in a region."""
        left, top = self._origin
        box = region.moved(-left, -top).overlap(_SHIP_RANGE) if region else _SHIP_RANGE
        cells = np.empty((self.escaped_count * SHIP_SIDE**2, 3), np.int64)
        if not (self._escaped and box.area):
            return cells[:0]
        sides = box.x, box.y, box.right, box.bottom
        count = escapees.list_escaped_cells(self._escaped, self._grid_generation, sides, cells)
        return cells[:count]

    def _ship_blocks(self, region: Box | None) -> Blocks | None:
        """Return the cells of the escaped ships in a region, or None if there are no such cells."""
        if not (self.escaped_count and len(cells := self._list_ship_cells(region))):
            return None
        return Blocks.from_points(cells[:, :2] - self._parity, self._corner, cells[:, 2])

    def _with_ships(self, blocks: Blocks, region: Box | None) -> Blocks:
        ships = self._ship_blocks(region)
        return Blocks.union([blocks, ships]) if ships else blocks

    def write(self, blocks: Blocks, erase: bool = False) -> None:
        self._put_ships_back()
        if erase:
            blocks = blocks.to_blocks(_TILE_RANGE.moved(*self._corner))
        box = blocks.extent if blocks.origin != self._corner else None
        if box and not (self.reaches(box.x, box.y) and self.reaches(box.right - 1, box.bottom - 1)):
            self._move_origin(box)
        blocks = blocks.with_origin(*self._corner)
        count = min(len(blocks.keys), self.tile_count) if erase else len(blocks.keys)
        is_full = not erase and self.tile_count + count > len(self._grid.keys)
        if is_full or self._state.wanted_count + 3 * count > len(self._grid.wanted):
            self._rebuild(count)
        loops.write(self._grid, blocks.keys, blocks.planes, erase)

    def reaches(self, x: int, y: int) -> bool:
        return max(abs(x - self._origin[0]), abs(y - self._origin[1])) <= limits.SPAN

    def _move_origin(self, needed: Box) -> None:
        """Start again from an origin that has all the cells, and the `needed` box, within range."""
        cells = self.cells()
        box = needed.union(cells.extent or needed)
        if max(box.width, box.height) > limits.SPAN:
            raise OutOfRoom(
                "those cells are past the limit of 2^60 from the rest, "
                "which only the hashlife engine can span"
            )
        with signals_deferred():
            self._start_from(cells.with_origin(box.x, box.y), self.generation)

    def sample(self, viewport: Viewport) -> Sample:
        sample = Sample.blank(viewport)
        depth = self._planes if self._phases[0].has_marks else 1
        visible = self._read_touching(viewport.box, depth)
        visible.add_to(sample, self._codes_at if visible.depth < self._planes else None)
        if ships := self._ship_blocks(viewport.box):
            ships.add_to(sample)
        return sample

    def _codes_at(self, points: Array) -> Array:
        codes = np.empty(len(points), np.int64)
        loops.codes_at(self._grid, points, codes)
        return codes

    @property
    def _grid_generation(self) -> int:
        """The generation as the compiled loops count it, from `_first_generation`."""
        return int(self._state.generation)

    @property
    def _parity(self) -> int:
        return self._grid_generation & 1

    @property
    def _corner(self) -> tuple[int, int]:
        """The coordinates of the top left cell of tile (0, 0) in this generation."""
        parity = self._parity
        return self._origin[0] + parity, self._origin[1] + parity

    def _read_touching(self, region: Box, depth: int) -> Blocks:
        """Return the first `depth` planes of the tiles that overlap a region."""
        left, top = self._corner
        keys = region.moved(-left, -top).in_units(LEVEL).overlap(_TILE_RANGE)
        if not keys.area:
            return Blocks.empty()
        columns, rows = self._grid.keys[1 : self.tile_count].T
        inside = (
            (columns >= keys.x) & (columns < keys.right) & (rows >= keys.y) & (rows < keys.bottom)
        )
        return self._read(1 + inside.nonzero()[0], depth)

    def _read(self, tiles: Array, depth: int) -> Blocks:
        """Return the first `depth` planes of some tiles."""
        tiles = self._in_reading_order(tiles)
        planes = np.empty((len(tiles), depth, SIDE), np.uint32)
        loops.read(self._grid, tiles, planes)
        return Blocks.of(self._grid.keys[tiles], planes, self._corner)

    def _in_reading_order(self, tiles: Array) -> Array:
        return tiles[np.lexsort(self._grid.keys[tiles].T)]

    def _allocate(self, count: int, kernels: RuleKernels) -> TileGrid:
        """Return an empty grid with room for more than `count` tiles, if the memory limit allows."""
        tile_bytes = 2 * self._planes * SIDE * 4 + _BOOKKEEPING_BYTES
        has_memory = self._resources.allows(_USUAL_CAPACITY * tile_bytes)
        capacity = max(_USUAL_CAPACITY if has_memory else _LEAST_CAPACITY, 1 << count.bit_length())
        self._resources.require(capacity * tile_bytes)
        return TileGrid.empty(capacity, self._planes, kernels.addresses)

    def _rebuild(self, extra: int) -> None:
        """Drop the empty, sleeping tiles, and make room for the wanted tiles and `extra` more."""
        old, wanted = self._grid, self._state.wanted_count
        awake_bytes = old.awake.view(np.uint8)
        awake = np.unpackbits(awake_bytes, axis=1, count=self.tile_count, bitorder="little")
        has_cells = old.bitmaps[: self.tile_count].view(np.uint64).any(axis=(1, 2, 3))
        kept = self._in_reading_order(np.flatnonzero(has_cells | awake.any(axis=0)))
        new = self._allocate(3 * (len(kept) + wanted + extra + 1) // 2, self._kernels)
        loops.add_tiles(new, old.keys[kept])
        np.take(old.bitmaps, kept, axis=0, out=new.bitmaps[1 : len(kept) + 1], mode="clip")
        bits = np.zeros((2, len(new.keys)), np.uint8)
        bits[:, 1 : len(kept) + 1] = awake[:, kept]
        new.awake[:] = np.packbits(bits, axis=1, bitorder="little").view(np.int64)
        new.wanted[:wanted] = old.wanted[:wanted]
        state = python_view(new.state, GRID_STATE)
        state.generation = self._state.generation
        state.wanted_count = wanted
        state.awake_count = self._state.awake_count
        # No call comes between these two assignments, so Ctrl-C cannot either.
        self._grid, self._state = new, state
