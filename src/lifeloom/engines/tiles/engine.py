"""The engine for chaos on the unbounded plane: 32 x 32 tiles that sleep.

A tile keeps its last even and its last odd generation. Stepping overwrites the older, and shows what
differs from two generations ago. Where nothing that a tile reads differs, its next generation is
already in its buffer, so it sleeps: still lifes and blinkers cost nothing. A change wakes its own tile
and, at a border, the neighbour, which is created if need be. When the arrays are full, empty tiles are
dropped and the rest are put back in reading order, which keeps neighbours close in memory.

A lone spaceship would keep a tile awake for ever, so it is taken off the tiles (`flights`). Reading
leaves such ships in flight, and writing lands them first.
"""

import numpy as np

from lifeloom import limits
from lifeloom.cells import Blocks, Box, Sample, Viewport
from lifeloom.cells.bitmaps import LEVEL, SIDE
from lifeloom.engines.base import Resources, TracingEngine, circuits
from lifeloom.engines.tiles import escapees, loops
from lifeloom.engines.tiles.escapees import FLYING, EscapedShips
from lifeloom.engines.tiles.kernel import tile_kernels
from lifeloom.engines.tiles.loops import AWAKE, GENERATION, INTERVAL, STEPPED, USED, WANTED, Tiling
from lifeloom.engines.tiles.novelty import NoveltyCounter
from lifeloom.engines.tiles.parallel import run_together
from lifeloom.engines.tiles.ships import SHIP_SIDE
from lifeloom.errors import OutOfRoom
from lifeloom.jit import Array
from lifeloom.jit.machine import LoadedKernels
from lifeloom.model.pattern_data import PatternData
from lifeloom.rules.circuit import effort
from lifeloom.runtime.threads import signals_deferred, useful_threads

SLICE_TILES = 2**19
"""The tiles that are stepped between looks at Ctrl-C; fewer, for a circuit that takes more effort."""
WORK_BEFORE_FLIGHTS = 1000
"""A run that is shorter could not repay the setting up of a fleet."""
TILES_PER_THREAD, TILES_TO_WAKE = 500, 5000
"""A thread is worth using for this many tiles in each generation; and waking, for this many in all."""

_BOOKKEEPING_BYTES = 96
_ROOMY = 1024  # tiles; with fewer, a glider's empty trail soon fills them
_NO_TRACE = np.zeros(0, np.int64)
_REACH = Box.between(-limits.SPAN, -limits.SPAN, limits.SPAN, limits.SPAN)
_SKY = _REACH.grown(limits.SPAN)


class Tiles(TracingEngine):
    """The unbounded plane, as the tiles that have or had cells."""

    def __init__(self, moment: PatternData, resources: Resources) -> None:
        self._phases, blocks = circuits(moment.setting.phases), moment.content.blocks()
        self._resources, self._planes = resources, self._phases[0].planes
        self.effort = effort(self._phases[0])
        """The work of stepping one tile, where that under Life is 1."""
        self.work = 0.0
        """All that it has done, with what threads do side by side counted once."""
        self._sightings = NoveltyCounter.empty()
        self._start_from(blocks, moment.generation)

    def _start_from(self, blocks: Blocks, generation: int) -> None:
        even, odd = (self._phases[(generation + turn) % len(self._phases)] for turn in (0, 1))
        kernels = tile_kernels(even, odd)
        tiles = self._allocate(4 * len(blocks.keys) // 3, kernels)
        loops.write(tiles, blocks.keys, blocks.planes, False)
        self._start, self._origin = generation, blocks.origin
        self._tiling, self._kernels = tiles, kernels
        self._fleet: EscapedShips | None = None

    @property
    def generation(self) -> int:
        return self._start + self._age

    @property
    def population(self) -> int:
        alive = loops.count_alive(self._tiling, self._parity)
        return alive + escapees.count_flying(self._fleet, self._age) if self._fleet else alive

    @property
    def flying(self) -> int:
        """How many ships are off the tiles."""
        return int(self._fleet.state.item(FLYING)) if self._fleet else 0

    @property
    def count(self) -> int:
        """How many tiles there are."""
        return int(self._tiling.state.item(USED))

    @property
    def awake(self) -> int:
        """How many tiles the last generation stepped."""
        return int(self._tiling.state.item(AWAKE))

    @property
    def sightings(self) -> tuple[int, int]:
        """How many awake tiles have been looked at, now and then; and how many were new to it."""
        return self._sightings.counts.item(0), self._sightings.counts.item(1)

    def advance(self, generations: int) -> None:
        awake = self.awake
        load = awake * self.effort
        threads = useful_threads(
            self._resources.threads,
            load / TILES_PER_THREAD,
            load * min(generations, SLICE_TILES) / TILES_TO_WAKE,
        )
        if threads > 1:
            self._land_ships()
            self._advance_together(min(generations, SLICE_TILES), threads)
        elif generations > 2 and not (
            awake or self.flying or self._tiling.awake.any() or self._tiling.state[WANTED]
        ):
            self._start += generations & ~1
        else:
            # A short first run shows whether threads are worth it.
            self._run(min(generations, SLICE_TILES if awake or self.flying else 2), _NO_TRACE)

    def trace(self, generations: int) -> Array:
        populations = np.empty(generations, np.int64)
        while not (done := self._run(generations, populations)):
            pass
        return populations[:done]

    def _run(self, generations: int, populations: Array) -> int:
        tiling, work = self._tiling, int(SLICE_TILES / self.effort)
        tiling.state[STEPPED] = 0
        if not self._fleet and (self.work >= WORK_BEFORE_FLIGHTS or len(populations)):
            self._fleet = EscapedShips.empty(self._planes)
        # Between checks the plain loop does as well, and takes less time to call.
        if self._fleet and (
            len(populations) or not 0 < self._age % INTERVAL < INTERVAL - generations
        ):
            done = escapees.run_with_escapees(
                tiling, self._fleet, self._sightings, generations, work, populations
            )
        else:
            done = loops.run(
                tiling, generations, work if self._fleet else WORK_BEFORE_FLIGHTS, _NO_TRACE
            )
        stepped = tiling.state.item(STEPPED)
        self.work += stepped + (self.effort - 1) * max(stepped - done, 0)
        if not done:
            self._rebuild(0)
        return done

    def _advance_together(self, generations: int, threads: int) -> None:
        self._tiling.state[STEPPED] = 0
        done = run_together(
            self._tiling,
            self._sightings,
            generations,
            int(threads * SLICE_TILES / self.effort),
            threads,
        )
        self.work += self.effort * self._tiling.state.item(STEPPED) / threads + TILES_TO_WAKE
        if not done:
            self._rebuild(0)

    def with_room(self, extra: int) -> Tiling:
        """The arrays, for compiled code to step, with room for at least `extra` more tiles."""
        self._land_ships()
        if self.count + extra > len(self._tiling.keys):
            self._rebuild(extra)
        return self._tiling

    def _land_ships(self) -> None:
        while self._fleet and self.flying and not escapees.land_all(self._tiling, self._fleet):
            self._rebuild(4 * self.flying)

    def cells(self) -> Blocks:
        return self._with_ships(self._read(np.arange(1, self.count), self._planes), None)

    def blocks(self, region: Box) -> Blocks:
        return self._with_ships(self._touching(region, self._planes).blocks(region), region)

    def code(self, x: int, y: int) -> int:
        if self.flying and len(cells := self._flying_cells(Box(x, y, 1, 1))):
            return int(cells[0, 2])
        left, top = self._corner
        x, y = x - left, y - top
        return loops.code_at(self._tiling, x, y) if max(abs(x), abs(y)) < 2 * limits.SPAN else 0

    def _flying_cells(self, region: Box | None) -> Array:
        """The offset from the origin, and the code, of each cell of a ship in flight."""
        left, top = self._origin
        box = region.moved(-left, -top).overlap(_SKY) if region else _SKY
        cells, count = np.empty((self.flying * SHIP_SIDE**2, 3), np.int64), 0
        if self._fleet and self.flying and box.area:
            corners = box.x, box.y, box.right, box.bottom
            count = escapees.list_flying(self._fleet, self._age, corners, cells)
        return cells[:count]

    def _ships(self, region: Box | None) -> Blocks | None:
        if not (self.flying and len(cells := self._flying_cells(region))):
            return None
        return Blocks.from_points(cells[:, :2] - self._parity, self._corner, cells[:, 2])

    def _with_ships(self, blocks: Blocks, region: Box | None) -> Blocks:
        ships = self._ships(region)
        return Blocks.union([blocks, ships]) if ships else blocks

    def write(self, blocks: Blocks, erase: bool = False) -> None:
        self._land_ships()
        if erase:
            blocks = blocks.blocks(_REACH.moved(*self._corner))
        box = blocks.extent if blocks.origin != self._corner else None
        if box and not (self.reaches(box.x, box.y) and self.reaches(box.right - 1, box.bottom - 1)):
            self._move_origin(box)
        blocks = blocks.regridded(*self._corner)
        tiles = self._tiling
        count = min(len(blocks.keys), self.count) if erase else len(blocks.keys)
        full = not erase and self.count + count > len(tiles.keys)
        if full or tiles.state[WANTED] + 3 * count > len(tiles.wanted):
            self._rebuild(count)
        loops.write(self._tiling, blocks.keys, blocks.planes, erase)

    def reaches(self, x: int, y: int) -> bool:
        return max(abs(x - self._origin[0]), abs(y - self._origin[1])) <= limits.SPAN

    def _move_origin(self, wanted: Box) -> None:
        """Start again from an origin that has a box, and all the cells, within reach."""
        cells = self.cells()
        box = wanted.union(cells.extent or wanted)
        if max(box.width, box.height) > limits.SPAN:
            raise OutOfRoom(
                "those cells are past the limit of 2^60 from the rest, "
                "which only the hashlife engine can span"
            )
        with signals_deferred():
            self._start_from(cells.regridded(box.x, box.y), self.generation)

    def sample(self, viewport: Viewport) -> Sample:
        sample = Sample.blank(viewport)
        part = self._touching(viewport.box, self._planes if self._phases[0].has_marks else 1)
        part.add_to(sample, self._codes_at if part.depth < self._planes else None)
        if ships := self._ships(viewport.box):
            ships.add_to(sample)
        return sample

    def _codes_at(self, points: Array) -> Array:
        codes = np.empty(len(points), np.int64)
        loops.codes_at(self._tiling, points, codes)
        return codes

    @property
    def _age(self) -> int:
        """The generation by the count of the compiled code."""
        return int(self._tiling.state.item(GENERATION))

    @property
    def _parity(self) -> int:
        return self._age & 1

    @property
    def _corner(self) -> tuple[int, int]:
        """Where tile (0, 0) starts in this generation."""
        parity = self._parity
        return self._origin[0] + parity, self._origin[1] + parity

    def _touching(self, region: Box, depth: int) -> Blocks:
        left, top = self._corner
        grid = region.moved(-left, -top).in_units(LEVEL).overlap(_REACH)
        if not grid.area:
            return Blocks.empty()
        columns, rows = self._tiling.keys[1 : self.count].T
        inside = (
            (columns >= grid.x) & (columns < grid.right) & (rows >= grid.y) & (rows < grid.bottom)
        )
        return self._read(1 + inside.nonzero()[0], depth)

    def _read(self, tiles: Array, depth: int) -> Blocks:
        """The first `depth` planes of some tiles."""
        tiles = self._in_reading_order(tiles)
        planes = np.empty((len(tiles), depth, SIDE), np.uint32)
        loops.read(self._tiling, tiles, planes)
        return Blocks.of(self._tiling.keys[tiles], planes, self._corner)

    def _in_reading_order(self, tiles: Array) -> Array:
        return tiles[np.lexsort(self._tiling.keys[tiles].T)]

    def _allocate(self, count: int, kernels: LoadedKernels) -> Tiling:
        tile_bytes = 2 * self._planes * SIDE * 4 + _BOOKKEEPING_BYTES
        roomy = self._resources.allows(_ROOMY * tile_bytes)
        capacity = max(_ROOMY if roomy else 64, 1 << count.bit_length())
        self._resources.require(capacity * tile_bytes)
        return Tiling.empty(capacity, self._planes, kernels.addresses)

    def _rebuild(self, extra: int) -> None:
        """Drop the empty, sleeping tiles, and make room for the wanted ones and `extra` more."""
        old, wanted = self._tiling, int(self._tiling.state[WANTED])
        awake = np.unpackbits(old.awake.view(np.uint8), axis=1, bitorder="little")[:, : self.count]
        needed = old.bitmaps[: self.count].view(np.uint64).any(axis=(1, 2, 3)) | awake.any(axis=0)
        kept = self._in_reading_order(np.flatnonzero(needed))
        new = self._allocate(3 * (len(kept) + wanted + extra + 1) // 2, self._kernels)
        loops.link_all(new, old.keys[kept])
        np.take(old.bitmaps, kept, axis=0, out=new.bitmaps[1 : len(kept) + 1], mode="clip")
        bits = np.zeros((2, len(new.keys)), np.uint8)
        bits[:, 1 : len(kept) + 1] = awake[:, kept]
        new.awake[:] = np.packbits(bits, axis=1, bitorder="little").view(np.int64)
        new.wanted[:wanted] = old.wanted[:wanted]
        for place in (GENERATION, WANTED, AWAKE):
            new.state[place] = old.state[place]
        self._tiling = new
