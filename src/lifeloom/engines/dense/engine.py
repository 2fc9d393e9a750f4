"""The engine for finite worlds, in which every cell is a bit and every cell is stepped.

Two buffers take turns, so a cell costs two bits in each plane. A world that fits the cache is stepped one
generation at a time. A larger world is cut into *bands* of rows, and each band is stepped several
generations (a *stride*) at once. That keeps the work in the cache, and lets threads take bands without
synchronising after every generation.

*Ghost* cells, just outside the world, are copies of the cells across an edge. Edges that are neither dead
nor those of a plain torus have their ghosts filled from a table, after every generation.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np

from lifeloom.cells import Blocks, Box, Sample, Viewport
from lifeloom.cells.blocks import grid_keys
from lifeloom.cells.blocks.bitmaps import LEVEL, SIDE
from lifeloom.engines.base import Resources, TracingEngine, circuit_phases
from lifeloom.engines.dense import loops
from lifeloom.engines.dense.kernel import dense_kernel
from lifeloom.engines.dense.loops import BitGrid
from lifeloom.engines.dense.transposed import Transposed
from lifeloom.engines.repeat_skipping import COMMON_PERIODS, RepeatSkipper
from lifeloom.engines.rounds import run_in_parallel
from lifeloom.jit import Array, aligned_zeros
from lifeloom.jit.machine import HOST
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.recurrence import shifted
from lifeloom.model.setting import Setting
from lifeloom.model.surface import DEAD_EDGES, Surface
from lifeloom.model.torus import Shift
from lifeloom.rules import BaseRule, Circuit
from lifeloom.runtime.lazy import lazy
from lifeloom.runtime.threads import run_tasks, signals_deferred, useful_threads

BAND_BYTES = 2**18
"""The size of a band of rows. Two bands fit the level 2 cache of any recent processor."""
MAX_BAND_GENERATIONS = 16
"""A band is stepped at most this many generations at once. More would waste work on the rows around it."""
SLICE_BYTES = 2**26
"""This many bytes of rows are stepped between two checks for Ctrl-C."""
LONG_RUN_GENERATIONS, LONG_RUN_BYTES = 2**16, 2**32
"""A run that exceeds both of these sizes checks whether the world repeats."""

_MIN_ROUND_BYTES = 2**16
"""A thread is worth using only if it steps at least this many bytes in each round."""
_MIN_THREAD_BYTES = 2**20
"""A thread is worth waking only if it steps at least this many bytes in all."""
_ROWS_PER_GENERATION = 16
"""A band needs this many rows for each generation that it is stepped at once."""
_MAX_TASKS_EACH = 4
"""A thread's share of a round is split into at most this many tasks."""
_BYTES_PER_GHOST = 160
"""Building the ghost table takes this much memory for each ghost cell."""
_COMPARISONS_PER_SLICE = 8
"""A long run compares the world with a checkpoint this many times in each slice."""


def dense_engine(
    pattern: PatternData, resources: Resources, phases: Sequence[BaseRule] = ()
) -> TracingEngine:
    """Return a dense engine for a finite world, transposed if its rows are too short to fill a vector.

    If the world is a window on a larger world, pass the larger world's `phases`.
    """
    box = pattern.frame
    phases = phases or pattern.setting.phases
    if box.width >= HOST.vector_bits or box.height <= 4 * HOST.vector_bits:
        return Dense(pattern, resources, phases, mirrored=False)
    setting = replace(pattern.setting, surface=pattern.surface.transposed())
    transposed = replace(pattern, cells=pattern.cells.to_blocks().transposed(), setting=setting)
    return Transposed(Dense(transposed, resources, phases, mirrored=True))


class Dense(TracingEngine):
    """A finite world that is stepped by `phases`. If `mirrored`, the pattern has x and y exchanged."""

    traces_hashes = True

    @classmethod
    def can_run(cls, setting: Setting) -> bool:
        return bool(setting.surface.box) and isinstance(setting.rule, Circuit)

    @classmethod
    def create(cls, pattern: PatternData, resources: Resources) -> TracingEngine:
        return dense_engine(pattern, resources)

    def __init__(
        self, pattern: PatternData, resources: Resources, phases: Sequence[BaseRule], mirrored: bool
    ) -> None:
        box, surface, circuit = pattern.frame, pattern.surface, circuit_phases(phases)[0]
        self._box, self._setting = box, pattern.setting
        self._first_generation = pattern.generation
        self._threads = resources.threads
        self._has_marks = circuit.has_marks
        self._planes = circuit.planes
        needs_ghost_table = surface.kind != DEAD_EDGES and not surface.wrap

        # Each row has room for two ghost cells.
        self._vectors = -(-(box.width + 2) // HOST.vector_bits)
        self._row_shape = circuit.planes, self._vectors, HOST.vector_bits // SIDE
        self._row_bytes = circuit.planes * self._vectors * HOST.vector_bits // 8
        self._bytes = box.height * self._row_bytes
        self._band_height = max(BAND_BYTES // self._row_bytes, SIDE)
        # The margin has one row for each generation that a band is stepped at once.
        band_generations = min(self._band_height, box.height) // _ROWS_PER_GENERATION
        self._margin = max(min(MAX_BAND_GENERATIONS, band_generations), 1)
        if needs_ghost_table:
            self._margin = 1
        self._slice_generations = _round_down(SLICE_BYTES // self._bytes, COMMON_PERIODS)
        interval = _round_down(self._slice_generations // _COMPARISONS_PER_SLICE, COMMON_PERIODS)
        self._skipper = RepeatSkipper(pattern.setting, interval)

        # Reading or writing takes up to two bands of blocks, which is most of the memory of a low world.
        needed = 2 * (box.height + 2 * self._margin + SIDE) * self._row_bytes
        if needs_ghost_table:
            needed += _BYTES_PER_GHOST * 2 * (box.width + box.height)
        resources.require(needed)

        # The grid has only the kernels' addresses, so this list keeps their code loaded.
        turns = circuit_phases(phases)
        self._kernels = [
            dense_kernel(turns[(self._first_generation + parity) % len(turns)], mirrored)
            for parity in (0, 1)
        ]
        even, odd = self._kernels
        self._reads_table = even.reads_table or odd.reads_table
        ghost_table = np.zeros((0, 2), np.int64)
        if needs_ghost_table:
            ghost_table = self._build_ghost_table(surface)
        self._grid = BitGrid(
            buffers=aligned_zeros((2, box.height + 2 * self._margin, *self._row_shape), np.uint32),
            front=np.zeros(1, np.int64),
            generation=np.zeros(1, np.int64),
            inside=self._build_inside_mask(),
            ghost_table=ghost_table,
            edges=np.array(
                [self._bit_offset(box.width - 1), self._bit_offset(box.width), surface.wrap],
                np.int64,
            ),
            height=int(box.height),
            margin=int(self._margin),
            band_height=int(self._band_height),
            visible_planes=int(circuit.visible_planes),
            is_torus=bool(surface.wrap),
            even_kernel=even.addresses[0],
            odd_kernel=odd.addresses[0],
        )
        self._scratch: dict[int, Array] = {}
        self._write(pattern.cells.to_blocks(), erase=False, add=True)

    @property
    def generation(self) -> int:
        return self._first_generation + int(self._grid.generation.item())

    @property
    def population(self) -> int:
        return loops.count_alive(self._grid)

    def advance(self, generations: int) -> None:
        if (
            generations * self._bytes > LONG_RUN_BYTES
            and generations > LONG_RUN_GENERATIONS
            and self._bytes < SLICE_BYTES
        ):
            self._skipper.advance(self, generations)
        else:
            self.run_slice(generations)

    def run_slice(self, generations: int) -> None:
        """Step for a few hundredths of a second, by at most `generations`, and skip nothing."""
        if self._reads_table:
            self._choose_kernels(generations)
        stride = min(generations, self._margin)
        work = self._bytes * min(generations, SLICE_BYTES)
        threads = useful_threads(
            self._threads,
            self._bytes * stride / _MIN_ROUND_BYTES,
            work / _MIN_THREAD_BYTES,
            self._box.height,
        )
        if threads == 1 and self._bytes <= (SLICE_BYTES if generations == 1 else BAND_BYTES):
            loops.run(self._grid, min(generations, self._slice_generations))
        elif self._bytes * stride > threads * SLICE_BYTES:
            self._advance_in_parts(stride, threads)
        else:
            self._advance_in_rounds(generations, threads)

    def _choose_kernels(self, generations: int) -> None:
        """Count the work of the next generations, and take the rule's own kernels once it has any."""
        even, odd = self._kernels
        tiles = -(-self._bytes // (self._planes * SIDE * SIDE // 8))
        for kernels in {even, odd}:
            kernels.charge(generations * tiles)
        if not (even.reads_table or odd.reads_table):
            self._grid = self._grid._replace(
                even_kernel=even.addresses[0], odd_kernel=odd.addresses[0]
            )
            self._reads_table = False

    def skip(self, generations: int, shift: Shift) -> None:
        """Add to the generation and move the cells by `shift`, without stepping."""
        cells = self.cells()
        moved = shifted(cells, shift, self._setting)
        with signals_deferred():
            if any(shift):
                self.write(cells, erase=True)
                self.write(moved)
            self._first_generation += generations

    def _scratch_of(self, thread: int) -> Array:
        """Return the two small buffers in which a thread steps a band."""
        if thread not in self._scratch:
            shape = 2, min(self._band_height, self._box.height) + 2 * self._margin, *self._row_shape
            self._scratch[thread] = aligned_zeros(shape, np.uint32)
        return self._scratch[thread]

    def _advance_in_rounds(self, generations: int, threads: int) -> None:
        """Do one slice of work band by band, with the threads synchronised after each stride."""
        grid = self._grid
        rows = self._box.height // threads
        stride = min(self._margin, max(rows // _ROWS_PER_GENERATION, 1))
        max_generations = threads * SLICE_BYTES // self._bytes
        # A slice ends on a multiple of the common periods if it can, and else on a whole stride.
        unit = COMMON_PERIODS if max_generations >= COMMON_PERIODS else stride
        generations = min(generations, _round_down(max_generations, unit))
        scratch = [self._scratch_of(thread) for thread in range(threads)]
        loops.fill_ghosts(grid, stride)
        run_in_parallel(
            lambda rounds: loops.run_on_thread(
                grid, generations, stride, scratch[rounds.thread], rounds
            ),
            threads,
            min(max(rows // self._band_height, 1), _MAX_TASKS_EACH),
        )

    def _advance_in_parts(self, generations: int, threads: int) -> None:
        """Step one stride of a world so large that Ctrl-C must be checked within the stride."""
        height = self._box.height
        rows = max(SLICE_BYTES // (self._row_bytes * generations), 1)

        def work(thread: int, top: int) -> None:
            bottom = min(top + rows, height)
            loops.run_bands(self._grid, top, bottom, generations, self._scratch_of(thread))

        with signals_deferred() as interrupted:
            loops.fill_ghosts(self._grid, generations)
            run_tasks(work, takewhile(lambda _: not interrupted, range(0, height, rows)), threads)
            if not interrupted:
                self._grid.front[0] ^= 1
                self._grid.generation[0] += generations

    def trace(self, generations: int) -> Array:
        hashes = self._prepare_trace(generations)
        loops.run_with_hashes(self._grid, hashes, self._hash_weights)
        return hashes

    def populations(self, generations: int) -> Array:
        populations = self._prepare_trace(generations)
        loops.run_with_populations(self._grid, populations)
        return populations

    def _prepare_trace(self, generations: int) -> Array:
        """Choose the kernels for one slice of a trace, and return an array for that slice's numbers."""
        numbers = np.empty(min(generations, max(SLICE_BYTES // self._bytes, 1)), np.int64)
        if self._reads_table:
            self._choose_kernels(len(numbers))
        return numbers

    def cells(self) -> Blocks:
        return self.blocks(self._box)

    def blocks(self, region: Box) -> Blocks:
        region = region.overlap(self._box)
        return self._read(region, self._planes) if region.area else Blocks.empty()

    @property
    def bounding_box(self) -> Box | None:
        return self._box_of(self._rows[:, :1])

    @property
    def extent(self) -> Box | None:
        return self._box_of(self._rows if self._has_marks else self._rows[:, :1])

    def _box_of(self, planes: Array) -> Box | None:
        """Return the bounding box of the bits that are set in `planes[row, plane, vector, word]`."""
        inside = self._grid.inside
        strip_bits = (np.bitwise_or.reduce(planes, axis=(0, 1)) & inside).view(np.uint8)
        columns = np.unpackbits(strip_bits, axis=1, bitorder="little").T.ravel().nonzero()[0]
        if not len(columns):
            return None
        rows = np.concatenate(
            [
                (planes[top : top + self._band_height] & inside).any(axis=(1, 2, 3))
                for top in range(0, len(planes), self._band_height)
            ]
        ).nonzero()[0]
        return Box.between(int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1)

    def code(self, x: int, y: int) -> int:
        return loops.code_at(self._grid, x, y)

    def write(self, blocks: Blocks, erase: bool = False) -> None:
        # Adding only sets bits, so a cell with several planes must be erased first.
        self._write(blocks, erase=erase or self._planes > 1, add=not erase)

    def _write(self, blocks: Blocks, erase: bool, add: bool) -> None:
        blocks = blocks.with_origin(0, 0)
        self._skipper.forget()
        with signals_deferred():
            if erase:
                self._write_bands(blocks.keys, blocks.occupied[:, None], erase=True)
            if add:
                self._write_bands(blocks.keys, blocks.planes[:, : self._planes], erase=False)
            if self._grid.is_torus:
                self._copy_column(0, self._box.width)
                self._copy_column(self._box.width - 1, -1)

    def _write_bands(self, keys: Array, planes: Array, erase: bool) -> None:
        """Add or erase the blocks at `keys`, one band of 32 rows at a time."""
        square = np.empty((SIDE, SIDE), np.uint32)
        band = np.empty((self._vectors * self._row_shape[2] + 2, *planes.shape[1:]), np.uint32)
        tops, starts = np.unique(keys[:, 1] * SIDE, return_index=True)
        for top, start, stop in zip(tops, starts, [*starts[1:], None], strict=False):
            band[:] = 0
            band[keys[start:stop, 0]] = planes[start:stop]
            loops.write_band(self._rows[top : top + SIDE], band, erase, square)

    def sample(self, viewport: Viewport) -> Sample:
        sample, region = Sample.blank(viewport), viewport.box.overlap(self._box)
        if not region.area:
            return sample
        # This many rows of the first plane fill the cache.
        rows = 1 << (self._band_height * self._planes).bit_length()
        tops = range(region.y - (region.y - viewport.y) % rows, region.bottom, rows)

        def add(_: int, top: int) -> None:
            # Most rules need only the first plane, and the codes of the few cells that are drawn.
            planes = self._planes if self._has_marks else 1
            part = self._read(region.overlap(Box(0, top, self._box.width, rows)), planes)
            if part.depth < self._planes:
                part.add_to(sample, partial(self._codes_at, part.origin[1]))
            else:
                part.add_to(sample, None)

        # If a pixel is taller than a part, two threads could add to the same pixel at once.
        shared = 1 << viewport.level > rows
        run_tasks(add, tops, 1 if shared else min(self._threads, len(tops)))
        return sample

    def _codes_at(self, top: int, points: Array) -> Array:
        codes = np.empty(len(points), np.int64)
        loops.codes_at(self._grid, top, points, codes)
        return codes

    def _read(self, region: Box, planes: int) -> Blocks:
        """Return the first `planes` planes of a region that lies inside the world."""
        block_box = region._replace(y=0).in_units(LEVEL)
        bands = np.zeros((block_box.height, block_box.width, planes, SIDE), np.uint32)
        loops.read_bands(
            self._rows[region.y : region.bottom],
            block_box.x,
            bands,
            np.empty((SIDE, SIDE), np.uint32),
        )
        bands[:, 0] &= 2**SIDE - 2 ** (region.x % SIDE)
        bands[:, -1] &= 2 ** ((region.right - 1) % SIDE + 1) - 1
        return Blocks.of(
            grid_keys(block_box), bands.reshape(block_box.area, -1, SIDE), (0, region.y)
        )

    @property
    def _rows(self) -> Array:
        """The present generation as `[row, plane, vector, word]`, without the margins."""
        return self._grid.buffers[self._grid.front[0], self._margin : -self._margin]

    @lazy
    def _hash_weights(self) -> Array:
        """A random odd multiplier for each word in one plane of a row, for hashing."""
        rng = np.random.default_rng(0)
        return rng.integers(2**32, size=self._grid.inside.size, dtype=np.uint32) | 1

    def _bit_offset(self, x: Any) -> Any:
        """Return the bit offset in a row of column `x`, or of an array of them. -1 is the last bit."""
        strip, vector = divmod(x % (self._vectors * HOST.vector_bits), self._vectors)
        return vector * HOST.vector_bits + strip

    def _build_ghost_table(self, surface: Surface) -> Array:
        """Return the `BitGrid.ghost_table` of a surface."""
        bits = [
            8 * self._row_bytes * (self._margin + y) + self._bit_offset(x)
            for x, y in map(np.transpose, surface.ghosts())
        ]
        ghost_table: Array = np.stack(bits, axis=1)[bits[0].argsort()]
        return ghost_table

    def _build_inside_mask(self) -> Array:
        """Return the mask of the bits in one plane of a row that are cells of the world."""
        whole_strips, rest = divmod(self._box.width, self._vectors)
        inside = np.empty(self._row_shape[1:], np.uint32)
        for part, count in ((inside[:rest], whole_strips + 1), (inside[rest:], whole_strips)):
            bits = np.arange(HOST.vector_bits) < count
            part[:] = np.packbits(bits, bitorder="little").view(np.uint32)
        return inside

    def _copy_column(self, source: int, ghost: int) -> None:
        """Copy the column `source` to the column `ghost`, in the planes that neighbours can see."""
        rows = self._rows.reshape(self._box.height, self._planes, -1)
        words = rows[:, : self._grid.visible_planes]
        (from_word, from_bit), (to_word, to_bit) = (
            divmod(self._bit_offset(x), SIDE) for x in (source, ghost)
        )
        differ = (words[..., from_word] >> from_bit ^ words[..., to_word] >> to_bit) & 1
        words[..., to_word] ^= differ << to_bit


def _round_down(generations: int, unit: int) -> int:
    """Return the greatest multiple of `unit` that is at most `generations`, but at least one unit."""
    return max(generations // unit, 1) * unit
