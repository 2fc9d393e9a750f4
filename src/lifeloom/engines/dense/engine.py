"""The engine for finite worlds: every cell is a bit, and every cell is stepped.

Two buffers take turns, so a cell costs two bits in each plane. A world that fits the cache is stepped
a generation at a time. A larger one goes several generations a band of rows at a time, which keeps
the work in the cache and lets threads take bands without meeting between generations. Edges that
are neither dead nor a plain torus are joined by a table of ghosts, after every generation.
"""

from collections.abc import Sequence
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np

from lifeloom.cells import Blocks, Box, Sample, Viewport
from lifeloom.cells.bitmaps import LEVEL, SIDE
from lifeloom.cells.blocks import grid_keys
from lifeloom.engines.base import Resources, TracingEngine, circuits
from lifeloom.engines.cycles import COMMON_PERIODS, RepeatSkipper
from lifeloom.engines.dense import loops
from lifeloom.engines.dense.kernel import dense_kernel
from lifeloom.engines.dense.loops import FRONT, GENERATION, Board
from lifeloom.engines.rounds import run_in_parallel
from lifeloom.jit import Array, aligned_zeros
from lifeloom.jit.machine import HOST
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.recurrence import shifted
from lifeloom.model.surface import DEAD_EDGES, Surface
from lifeloom.model.torus import Shift
from lifeloom.rules import Rule
from lifeloom.runtime.lazy import lazy
from lifeloom.runtime.threads import run_tasks, signals_deferred, useful_threads

BAND_BYTES = 2**18
"""Two bands of this size fit the level 2 cache of any recent processor."""
MOST_GENERATIONS = 16
"""How far a band goes at once. More would spend too much on the rows around it."""
SLICE_BYTES = 2**26
"""The bytes of rows that are stepped between looks at Ctrl-C."""
LONG_RUN, LONG_RUN_BYTES = 2**16, 2**32
"""A run of this many generations, and of this much work, looks out for the world repeating."""

_ROUND_BYTES, _BYTES_TO_WAKE = 2**16, 2**20  # a thread's least work between meetings, and in all
_ROWS_A_GENERATION = 16  # in a band, for each generation that it goes at once
_MOST_TASKS = 4  # for a thread, in a round
_BYTES_A_GHOST = 160  # while their table is worked out
_COMPARISONS_A_SLICE = 8  # while it looks out for the world repeating


class Dense(TracingEngine):
    """A finite world, stepped by `phases`. If `mirrored`, it is given with x and y exchanged."""

    traces_hashes = True

    def __init__(
        self, moment: PatternData, resources: Resources, phases: Sequence[Rule], mirrored: bool
    ) -> None:
        self._box, surface = moment.frame, moment.surface
        self._start, self._threads, self._wrap = moment.generation, resources.threads, surface.wrap
        box, circuit = self._box, circuits(phases)[0]
        joined = surface.kind != DEAD_EDGES and not surface.wrap
        self._has_marks, self._seen = circuit.has_marks, circuit.seen
        self._vectors = -(-(box.width + 2) // HOST.vector_bits)  # with room for the two ghost cells
        self._row_shape = circuit.planes, self._vectors, HOST.vector_bits // SIDE
        self._row_bytes = circuit.planes * self._vectors * HOST.vector_bits // 8
        self._band = max(BAND_BYTES // self._row_bytes, SIDE)
        self._margin = max(
            min(MOST_GENERATIONS, min(self._band, box.height) // _ROWS_A_GENERATION), 1
        )
        self._margin = 1 if joined else self._margin
        self._bytes = box.height * self._row_bytes
        self._slice = max(SLICE_BYTES // self._bytes // COMMON_PERIODS, 1) * COMMON_PERIODS
        stride = max(self._slice // _COMPARISONS_A_SLICE // COMMON_PERIODS, 1) * COMMON_PERIODS
        self._setting, self._repeats = moment.setting, RepeatSkipper(moment.setting, stride)
        # The buffers; and a band of blocks or two, which is most of it in a very low world.
        ghost_bytes = joined * _BYTES_A_GHOST * 2 * (box.width + box.height)
        resources.require(
            2 * (box.height + 2 * self._margin + SIDE) * self._row_bytes + ghost_bytes
        )

        self._kernels = [dense_kernel(phase, mirrored) for phase in circuits(phases)]
        kernels = [
            self._kernels[(self._start + turn) % len(phases)].addresses[0] for turn in (0, 1)
        ]
        edges = self._bit(box.width - 1), self._bit(box.width), surface.wrap
        self._board = Board(
            aligned_zeros((2, box.height + 2 * self._margin, *self._row_shape), np.uint32),
            self._inside(),
            np.array(
                [box.height, self._margin, self._band, self._seen, *edges, *kernels], np.int64
            ),
            np.zeros(2, np.int64),
            self._joins(surface) if joined else np.zeros((0, 2), np.int64),
        )
        self._scratch: dict[int, Array] = {}
        self._write(moment.content.blocks(), erase=False, add=True)

    @property
    def generation(self) -> int:
        return self._start + int(self._board.clock.item(GENERATION))

    @property
    def population(self) -> int:
        return loops.count_alive(self._board)

    def advance(self, generations: int) -> None:
        if (
            generations * self._bytes > LONG_RUN_BYTES
            and generations > LONG_RUN
            and self._bytes < SLICE_BYTES
        ):
            self._repeats.advance(self, generations)
        else:
            self.run_slice(generations)

    def run_slice(self, generations: int) -> None:
        """Step for a few hundredths of a second, by at most this many generations."""
        stride, work = min(generations, self._margin), self._bytes * min(generations, SLICE_BYTES)
        threads = useful_threads(
            self._threads,
            self._bytes * stride / _ROUND_BYTES,
            work / _BYTES_TO_WAKE,
            self._box.height,
        )
        if threads == 1 and self._bytes <= (SLICE_BYTES if generations == 1 else BAND_BYTES):
            loops.run(self._board, min(generations, self._slice))
        elif self._bytes * stride > threads * SLICE_BYTES:
            self._advance_in_parts(stride, threads)
        else:
            self._advance_in_rounds(generations, threads)

    def skip(self, generations: int, shift: Shift) -> None:
        """Add to the generation and move the cells, without stepping."""
        cells = self.cells()
        moved = shifted(cells, shift, self._setting)
        with signals_deferred():
            if any(shift):
                self.write(cells, erase=True)
                self.write(moved)
            self._start += generations

    def _scratch_of(self, thread: int) -> Array:
        if thread not in self._scratch:
            shape = 2, min(self._band, self._box.height) + 2 * self._margin, *self._row_shape
            self._scratch[thread] = aligned_zeros(shape, np.uint32)
        return self._scratch[thread]

    def _advance_in_rounds(self, generations: int, threads: int) -> None:
        board, rows = self._board, self._box.height // threads
        stride = min(self._margin, rows // _ROWS_A_GENERATION or 1)
        most = threads * SLICE_BYTES // self._bytes
        generations = min(
            generations,
            most // COMMON_PERIODS * COMMON_PERIODS or most // stride * stride or stride,
        )
        scratch = [self._scratch_of(thread) for thread in range(threads)]
        loops.fill_ghosts(board, stride)
        run_in_parallel(
            lambda rounds: loops.run_together(
                board, generations, stride, scratch[rounds.me], rounds
            ),
            threads,
            min(rows // self._band or 1, _MOST_TASKS),
        )

    def _advance_in_parts(self, generations: int, threads: int) -> None:
        """One stride of a world so large that Ctrl-C must be seen within it."""
        height, rows = self._box.height, max(SLICE_BYTES // (self._row_bytes * generations), 1)

        def work(thread: int, top: int) -> None:
            bottom = min(top + rows, height)
            loops.run_bands(self._board, top, bottom, generations, self._scratch_of(thread))

        with signals_deferred() as interrupted:
            loops.fill_ghosts(self._board, generations)
            run_tasks(work, takewhile(lambda _: not interrupted, range(0, height, rows)), threads)
            if not interrupted:
                self._board.clock[FRONT] ^= 1
                self._board.clock[GENERATION] += generations

    def trace(self, generations: int) -> Array:
        hashes = np.empty(min(generations, SLICE_BYTES // self._bytes or 1), np.int64)
        loops.run_traced(self._board, hashes, self._weights)
        return hashes

    def populations(self, generations: int) -> Array:
        populations = np.empty(min(generations, SLICE_BYTES // self._bytes or 1), np.int64)
        loops.run_counted(self._board, populations)
        return populations

    def cells(self) -> Blocks:
        return self.blocks(self._box)

    def blocks(self, region: Box) -> Blocks:
        region = region.overlap(self._box)
        return self._read(region, self._row_shape[0]) if region.area else Blocks.empty()

    @property
    def bounding_box(self) -> Box | None:
        return self._box_of(self._rows[:, :1])

    @property
    def extent(self) -> Box | None:
        return self._box_of(self._rows if self._has_marks else self._rows[:, :1])

    def _box_of(self, planes: Array) -> Box | None:
        inside = self._board.inside
        strip_bits = (np.bitwise_or.reduce(planes, axis=(0, 1)) & inside).view(np.uint8)
        columns = np.unpackbits(strip_bits, axis=1, bitorder="little").T.ravel().nonzero()[0]
        if not len(columns):
            return None
        rows = np.concatenate(
            [
                (planes[top : top + self._band] & inside).any(axis=(1, 2, 3))
                for top in range(0, len(planes), self._band)
            ]
        ).nonzero()[0]
        return Box.between(int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1)

    def code(self, x: int, y: int) -> int:
        return loops.code_at(self._board, x, y)

    def write(self, blocks: Blocks, erase: bool = False) -> None:
        self._write(blocks, erase or self._row_shape[0] > 1, not erase)

    def _write(self, blocks: Blocks, erase: bool, add: bool) -> None:
        blocks = blocks.regridded(0, 0)
        self._repeats.forget()
        with signals_deferred():
            if erase:
                self._write_bands(blocks.keys, blocks.occupied[:, None], erase=True)
            if add:
                self._write_bands(blocks.keys, blocks.planes[:, : self._row_shape[0]], erase=False)
            if self._wrap:
                self._copy_column(0, self._box.width)
                self._copy_column(self._box.width - 1, -1)

    def _write_bands(self, keys: Array, planes: Array, erase: bool) -> None:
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
        rows = 1 << (self._band * self._row_shape[0]).bit_length()  # a cacheful of plane 0
        tops = range(region.y - (region.y - viewport.y) % rows, region.bottom, rows)

        def add(_: int, top: int) -> None:
            depth = self._row_shape[0]
            part = self._read(
                region.overlap(Box(0, top, self._box.width, rows)), depth if self._has_marks else 1
            )
            part.add_to(
                sample, partial(self._codes_at, part.origin[1]) if part.depth < depth else None
            )

        shared = 1 << viewport.level > rows  # then two parts may add to one square
        run_tasks(add, tops, 1 if shared else min(self._threads, len(tops)))
        return sample

    def _codes_at(self, top: int, points: Array) -> Array:
        codes = np.empty(len(points), np.int64)
        loops.codes_at(self._board, top, points, codes)
        return codes

    def _read(self, region: Box, planes: int) -> Blocks:
        grid = region._replace(y=0).in_units(LEVEL)
        bands = np.zeros((grid.height, grid.width, planes, SIDE), np.uint32)
        loops.read_bands(
            self._rows[region.y : region.bottom], grid.x, bands, np.empty((SIDE, SIDE), np.uint32)
        )
        bands[:, 0] &= 2**SIDE - 2 ** (region.x % SIDE)
        bands[:, -1] &= 2 ** ((region.right - 1) % SIDE + 1) - 1
        return Blocks.of(grid_keys(grid), bands.reshape(grid.area, -1, SIDE), (0, region.y))

    @property
    def _rows(self) -> Array:
        return self._board.buffers[self._board.clock[FRONT], self._margin : -self._margin]

    @lazy
    def _weights(self) -> Array:
        return (
            np.random.default_rng(0).integers(2**32, size=self._board.inside.size, dtype=np.uint32)
            | 1
        )

    def _bit(self, x: Any) -> Any:
        """A cell's offset, in bits, from the start of its row. The ghost at -1 is the row's last."""
        strip, vector = divmod(x % (self._vectors * HOST.vector_bits), self._vectors)
        return vector * HOST.vector_bits + strip

    def _joins(self, surface: Surface) -> Array:
        bits = [
            8 * self._row_bytes * (self._margin + y) + self._bit(x)
            for x, y in map(np.transpose, surface.ghosts())
        ]
        joins: Array = np.stack(bits, axis=1)[bits[0].argsort()]
        return joins

    def _inside(self) -> Array:
        whole_strips, rest = divmod(self._box.width, self._vectors)
        inside = np.empty(self._row_shape[1:], np.uint32)
        for part, count in ((inside[:rest], whole_strips + 1), (inside[rest:], whole_strips)):
            bits = np.arange(HOST.vector_bits) < count
            part[:] = np.packbits(bits, bitorder="little").view(np.uint32)
        return inside

    def _copy_column(self, source: int, ghost: int) -> None:
        words = self._rows.reshape(self._box.height, self._row_shape[0], -1)[:, : self._seen]
        (from_word, from_bit), (to_word, to_bit) = (
            divmod(self._bit(x), SIDE) for x in (source, ghost)
        )
        differ = (words[..., from_word] >> from_bit ^ words[..., to_word] >> to_bit) & 1
        words[..., to_word] ^= differ << to_bit
