"""Cells as a sparse list of 32 x 32 bitmaps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lifeloom import limits
from lifeloom.cells.bitmaps import (
    LEVEL,
    SIDE,
    count_squares,
    greatest_code,
    list_cells,
    recoded,
    witnessed_codes,
)
from lifeloom.cells.geometry import TRANSPOSE, Box, Sample, Symmetry, is_square
from lifeloom.cells.merging import (
    DIFFERENT,
    EITHER,
    ONLY_LEFT,
    ONLY_RIGHT,
    SCRATCH,
    measure,
    merge,
    squares_for,
    turn,
)
from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array
from lifeloom.runtime.lazy import lazy

_NEAR = 2**40  # origins this close can stand in for each other
_NO_ORDER = np.zeros(0, np.int64)
_REACH = 2 * limits.SPAN
_ADDRESSABLE = Box.between(-_REACH, -_REACH, _REACH, _REACH)
"""Every offset of a cell from its blocks' origin lies in this box, so sums of two fit in int64."""


def distinct_pairs(columns: Array, rows: Array) -> tuple[Array, Array]:
    """The distinct `(column, row)` pairs in reading order, and the place of each given pair there."""
    if not len(rows):
        return np.zeros((0, 2), np.int64), np.zeros(0, np.int64)
    left, top = int(columns.min()), int(rows.min())
    width, height = int(columns.max()) - left + 1, int(rows.max()) - top + 1
    if width * height <= 4 * len(rows) + 4096:  # close together: tick them off, with no sort
        places = (rows - top) * width + (columns - left)
        present = np.zeros(width * height, bool)
        present[places] = True
        down, across = np.divmod(present.nonzero()[0], width)
        return np.stack([across + left, down + top], axis=1), (present.cumsum() - 1)[places]
    order = np.lexsort((columns, rows))
    pairs = np.stack([columns[order], rows[order]], axis=1)
    fresh = np.concatenate([[True], (pairs[1:] != pairs[:-1]).any(axis=1)])
    places = np.empty_like(order)
    places[order] = fresh.cumsum() - 1
    return pairs[fresh], places


def grid_keys(box: Box) -> Array:
    """Every `(column, row)` of a box, in reading order."""
    rows, columns = np.divmod(np.arange(box.area), max(box.width, 1))
    return np.stack([columns + box.x, rows + box.y], axis=1)


@dataclass(frozen=True, eq=False)
class Blocks:
    """The occupied squares of a grid of 32 x 32 cells. Nobody changes the arrays."""

    keys: Array
    """`(n, 2)` int64: each block's column and row, in reading order."""
    planes: Array
    """`(n, depth, 32)` uint32: each block's rows, leftmost cell lowest. No block is empty."""
    origin: tuple[int, int] = (0, 0)
    """The top left cell of block (0, 0), which may be anywhere."""

    @classmethod
    def of(cls, keys: Array, planes: Array, origin: tuple[int, int] = (0, 0)) -> Self:
        """Blocks from distinct keys in reading order, some of which may be empty."""
        occupied = planes.max(axis=(1, 2), initial=0) != 0
        if not occupied.all():
            keys, planes = keys[occupied], planes[occupied]
        return cls(keys, np.ascontiguousarray(planes), origin)

    @classmethod
    def empty(cls) -> Self:
        """No cells."""
        return cls(np.zeros((0, 2), np.int64), np.zeros((0, 1, SIDE), np.uint32))

    @classmethod
    def from_words(
        cls, columns: Array, ys: Array, words: Array, origin: tuple[int, int] = (0, 0)
    ) -> Self:
        """The union of 32-cell pieces of rows. `words` is `(n, planes)`, in columns of blocks."""
        keys, blocks = distinct_pairs(columns, ys >> LEVEL)
        _check_count(len(keys))
        depth = words.shape[1]
        planes = np.zeros((len(keys), depth, SIDE), np.uint32)
        places = blocks * (depth * SIDE) + (ys & (SIDE - 1))
        for plane in range(depth):
            np.bitwise_or.at(planes.reshape(-1)[plane * SIDE :], places, words[:, plane])
        return cls.of(keys, planes, origin)

    @classmethod
    def from_points(
        cls, points: Array, origin: tuple[int, int] = (0, 0), codes: Array | None = None
    ) -> Self:
        """The cells at an `(n, 2)` array of offsets from `origin`, each of code 1 unless given."""
        x, y = points.T
        words = (np.uint32(1) << (x & (SIDE - 1)).astype(np.uint32))[:, None]
        if codes is not None and len(codes):
            places = np.arange(int(codes.max()).bit_length() or 1, dtype=np.uint32)
            words = words * (codes.astype(np.uint32)[:, None] >> places & 1)
        return cls.from_words(x >> LEVEL, y, words, origin)

    @classmethod
    def from_array(cls, array: Array) -> Self:
        """The cells of a `[y, x]` array of bools, or of codes."""
        grid = Box(0, 0, *array.shape[::-1]).in_units(LEVEL)
        depth = 1 if array.dtype == bool else int(array.max(initial=1)).bit_length()
        packed = np.zeros((depth, grid.height * SIDE, grid.width * SIDE // 8), np.uint8)
        for plane in range(depth):
            bits = array if array.dtype == bool else (array >> plane & 1).astype(bool)
            rows = np.packbits(bits, axis=1, bitorder="little")
            packed[plane, : rows.shape[0], : rows.shape[1]] = rows
        planes = packed.view(np.uint32).reshape(depth, grid.height, SIDE, grid.width)
        return cls.of(grid_keys(grid), planes.transpose(1, 3, 0, 2).reshape(-1, depth, SIDE))

    @classmethod
    def union(cls, parts: Sequence[Self]) -> Self:
        """The cells of one or more sets. Where several have a cell, the last holds."""
        if len(parts) == 1:
            return parts[0]
        half = len(parts) // 2
        return (
            cls.union(parts[half:])
            .combined(cls.union(parts[:half]), EITHER)
            .regridded(*parts[0].origin)
        )

    @classmethod
    def stacked(cls, parts: Sequence[Self]) -> Self:
        """The cells whose planes are those of some sets of one plane, which have one origin."""
        keys, places = distinct_pairs(*np.concatenate([part.keys for part in parts]).T)
        planes = np.zeros((len(keys), len(parts), SIDE), np.uint32)
        for plane, part in enumerate(parts):
            own, places = np.split(places, [len(part.keys)])
            planes[own, plane] = part.live
        return cls(keys, planes, parts[0].origin)

    @property
    def depth(self) -> int:
        """How many planes are stored."""
        return int(self.planes.shape[1])

    @property
    def live(self) -> Array:
        """`(n, 32)`: the rows of the live cells."""
        return np.ascontiguousarray(self.planes[:, 0])

    @lazy
    def occupied(self) -> Array:
        """`(n, 32)`: the rows of the cells that are not 0."""
        return self.live if self.depth == 1 else np.bitwise_or.reduce(self.planes, axis=1)

    @lazy
    def population(self) -> int:
        """How many cells are alive."""
        return int(np.bitwise_count(self.planes[:, 0].view(np.uint64)).sum())

    @lazy
    def bounding_box(self) -> Box | None:
        """The smallest box that holds every live cell."""
        return self.extent if self.depth == 1 else self._box(1)

    @lazy
    def extent(self) -> Box | None:
        """The smallest box that holds every occupied cell."""
        return self._box(self.depth)

    def _box(self, depth: int) -> Box | None:
        left, top, right, bottom = measure(self.keys, self.planes, depth)
        x, y = self.origin
        return Box(x + left, y + top, right - left, bottom - top) if left < right else None

    def greatest_code(self) -> int:
        """That of any cell."""
        return greatest_code(self.planes)

    def offsets(self) -> Array:
        """Each live cell's `(x, y)` from the origin, in reading order."""
        return self._listed(self.live, with_codes=False)[0]

    def coded_offsets(self) -> tuple[Array, Array]:
        """The same for each occupied cell; and their codes."""
        return self._listed(self.occupied, with_codes=True)

    def _listed(self, chosen: Array, with_codes: bool) -> tuple[Array, Array]:
        count = int(np.bitwise_count(chosen.view(np.uint64)).sum())
        check_listable(count)
        points, codes = np.empty((count, 2), np.int64), np.empty(count * with_codes, np.int64)
        list_cells(self.keys, chosen, self.planes, points, codes)
        return points, codes

    def placed(self, points: Array) -> Array:
        """Some of those offsets, changed in place to coordinates."""
        box = self.extent
        if box and not -(2**63) <= min(box.x, box.y) <= max(box.right, box.bottom) <= 2**63:
            raise CustomLifeException(
                "these cells lie past the limit of 64-bit coordinates; use to_array() and bounding_box"
            )
        if any(self.origin):  # which may not fit in int64, but sums that wrap come out right
            points += np.array([value % 2**64 for value in self.origin], np.uint64).view(np.int64)
        return points

    def to_array(self, box: Box, plane: int = 0) -> Array:
        """One plane of the cells of a box, by default the live ones, as a `[y, x]` bool array."""
        check_picturable(box)
        inside = self.blocks(box).regridded(box.x, box.y)
        grid = Box(0, 0, box.width, box.height).in_units(LEVEL)
        words = np.zeros((grid.height, SIDE, grid.width), np.uint32)
        if plane < inside.depth:
            words[inside.keys[:, 1], :, inside.keys[:, 0]] = inside.planes[:, plane]
        packed = words.reshape(grid.height * SIDE, grid.width)[: box.height].view(np.uint8)
        return np.unpackbits(packed, axis=1, count=box.width, bitorder="little").view(bool)

    def to_codes(self, box: Box) -> Array:
        """The codes of the cells of a box, as a `[y, x]` array."""
        codes: Array = self.to_array(box).astype(np.uint16 if self.depth < 16 else np.uint32)
        for plane in range(1, self.depth):
            codes |= self.to_array(box, plane).astype(codes.dtype) << plane
        return codes

    def moved(self, dx: int, dy: int) -> Self:
        """The same cells elsewhere."""
        return type(self)(self.keys, self.planes, (self.origin[0] + dx, self.origin[1] + dy))

    def blocks(self, region: Box | None = None) -> Self:
        """The cells inside a region; all of them if there is none."""
        if region is None:
            return self
        box = region.moved(-self.origin[0], -self.origin[1]).overlap(_ADDRESSABLE)
        if not box.area:
            return self.empty()
        x, y = self.keys.T * SIDE
        touched = (x > box.x - SIDE) & (x < box.right) & (y > box.y - SIDE) & (y < box.bottom)
        x, y, planes = x[touched], y[touched], self.planes[touched]
        on_edge = (x < box.x) | (x > box.right - SIDE) | (y < box.y) | (y > box.bottom - SIDE)
        cut = on_edge.nonzero()
        columns = (1 << (box.right - x[cut]).clip(0, SIDE)) - (1 << (box.x - x[cut]).clip(0, SIDE))
        rows = y[cut][:, None] + np.arange(SIDE)
        masks = columns[:, None] * ((rows >= box.y) & (rows < box.bottom))
        planes[cut] &= masks.astype(np.uint32)[:, None]
        return self.of(self.keys[touched], planes, self.origin)

    def regridded(self, x: int, y: int) -> Self:
        """The same cells on the grid whose origin is `(x, y)`, which must be within reach."""
        if not len(self.keys) or (x, y) == self.origin:
            return type(self)(self.keys, self.planes, (x, y))
        across, right = divmod(self.origin[0] - x, SIDE)
        down, below = divmod(self.origin[1] - y, SIDE)
        if not (right or below):
            return type(self)(self.keys + np.array([across, down]), self.planes, (x, y))
        return type(self)(self.keys[:0], self.planes[:0], (x, y))._merged(self, EITHER)

    def reaches(self, other: Self) -> bool:
        """Whether one grid can hold the cells of both."""
        if self._is_near(other) or not (self.extent and other.extent):
            return True
        box = self.extent.union(other.extent)
        return max(box.width, box.height) <= _REACH

    def _is_near(self, other: Self) -> bool:
        (x, y), (u, v) = self.origin, other.origin
        return abs(u - x) + abs(v - y) < _NEAR

    def combined(self, other: Self, keep: int) -> Self:
        """The cells of two sets that `keep` chooses, as in `merging`."""
        if not self._is_near(other):
            if not keep & ONLY_RIGHT:
                other = other.blocks(self.extent or Box(0, 0, 0, 0))
            boxes = [box for box in (self.extent, other.extent) if box] or [Box(0, 0, 0, 0)]
            x, y, *sides = boxes[0].union(boxes[-1])
            limits.check(max(sides), _REACH, "cells across", "use a macrocell file")
            return self.regridded(x, y)._merged(other.regridded(x, y), keep)
        result = self._merged(other, keep)
        _check_count(len(result.keys))
        return result

    def _merged(self, other: Self, keep: int) -> Self:
        dx, dy = other.origin[0] - self.origin[0], other.origin[1] - self.origin[1]
        most = len(self.keys) + (4 if (dx | dy) % SIDE else 1) * len(other.keys)
        depth = max(self.planes.shape[1], other.planes.shape[1])
        keys = np.empty((most, 2), np.int64)
        planes = np.empty((most + SCRATCH, depth, SIDE), np.uint32)
        count = merge(self.keys, self.planes, other.keys, other.planes, dx, dy, keep, keys, planes)
        return type(self)(keys[:count], planes[:count], self.origin)

    def turned(self, symmetry: Symmetry) -> Self:
        """The cells turned or mirrored about the cell (0, 0)."""
        (a, b), (c, d) = symmetry
        x, y = self.origin
        x, y = a * x + b * y, c * x + d * y
        if not is_square(symmetry):
            points, codes = self.coded_offsets()
            return self.from_points(points @ np.transpose(symmetry), (x, y), codes)
        flip_x, flip_y = a + b < 0, c + d < 0
        order = self.keys[:, 0].argsort(kind="stable") if b else _NO_ORDER
        keys, planes = np.empty_like(self.keys), np.empty_like(self.planes)
        turn(self.keys, self.planes, order, flip_x, flip_y, keys, planes, squares_for(planes))
        return type(self)(keys, planes, (x + flip_x, y + flip_y))

    def transposed(self) -> Self:
        """The cells mirrored in the line x = y."""
        return self.turned(TRANSPOSE)

    def recoded(self, table: Array) -> Self:
        """The same cells, each code replaced by its entry in a table."""
        return self.of(self.keys, recoded(self.planes, table), self.origin)

    def alive(self) -> Self:
        """Just the live cells, each as code 1."""
        return self.of(self.keys, self.planes[:, :1], self.origin) if self.depth > 1 else self

    def places(self) -> Self:
        """Each occupied cell, as code 1."""
        return (
            type(self)(self.keys, self.occupied[:, None], self.origin) if self.depth > 1 else self
        )

    def without(self, other: Self) -> Self:
        """These cells, but for those that the other set occupies."""
        return self.combined(other, ONLY_LEFT)

    def add_to(self, sample: Sample, codes_at: Callable[[Array], Array] | None = None) -> None:
        """Count these cells into a sample. If these are just the live plane of more, `codes_at`
        gives the codes at offsets from their origin.
        """
        viewport = sample.viewport
        seen = viewport.box.moved(-self.origin[0], -self.origin[1])
        reached = seen.overlap(_ADDRESSABLE)
        if not reached.area:
            return
        level = viewport.level
        if 1 << level >= limits.SPAN:  # too large for 64 bits, and so only a few are touched
            for column, row in grid_keys(reached.moved(-seen.x, -seen.y).in_units(level)).tolist():
                x, y = viewport.x + (column << level), viewport.y + (row << level)
                square = Box(x, y, 1 << level, 1 << level)
                sample.counts[row, column] += self.blocks(square).population
            return
        # Skip the squares that no block can reach, so that the corner's offset fits in int64.
        across, down = (reached.x - seen.x) >> level, (reached.y - seen.y) >> level
        left, top = seen.x + (across << level), seen.y + (down << level)
        counts = np.ascontiguousarray(sample.counts[down:, across:])
        room = min(counts.size, len(self.keys) * SIDE**2) if codes_at or self.depth > 1 else 0
        witnesses, layers = np.empty((room, 3), np.int64), [(self.live, counts)]
        if self.depth > 1 and (marks := self.occupied & ~self.live).any():
            layers.insert(0, (marks, np.zeros_like(counts)))  # a live cell shows over them
        for chosen, tally in layers:
            count = count_squares(self.keys, chosen, left, top, level, tally, witnesses)
            found = witnesses[:count]
            if room:
                squares = (found[:, 1] - top) >> level, (found[:, 0] - left) >> level
                sample.codes[down:, across:][squares] = (codes_at or self._codes_of)(found)
        if across:
            sample.counts[down:, across:] = counts

    def _codes_of(self, witnesses: Array) -> Array:
        codes = np.empty(len(witnesses), np.int64)
        witnessed_codes(self.planes, witnesses, codes)
        return codes

    def matches(self, other: Self) -> bool:
        """Whether both hold the same cells, in the same places and with the same codes."""
        if not self._is_near(other) and self.extent != other.extent:
            return False
        return not len(self.combined(other, DIFFERENT).keys)


def _check_count(blocks: int) -> None:
    limits.check(blocks, limits.BLOCKS, "occupied 32 x 32 squares", "use a macrocell file")


def check_listable(population: int) -> None:
    """Refuse to list more cells than `limits.LISTED_CELLS`."""
    advice = "work on a smaller region; all of it can be saved as macrocell (.mc)"
    limits.check(population, limits.LISTED_CELLS, "live cells to list", advice)


def check_picturable(box: Box) -> None:
    """Refuse an array or text of more cells than `limits.PICTURED_CELLS`."""
    advice = "render a picture of it, save it as .rle or .mc, or crop it first"
    limits.check(box.area, limits.PICTURED_CELLS, "cells in one grid", advice)
    limits.check(max(box.width, box.height), limits.PICTURED_CELLS, "cells along a grid", advice)
