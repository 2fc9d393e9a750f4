"""A set of cells stored as a sparse list of 32 x 32 bitmaps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lifeloom import limits
from lifeloom.cells.blocks.bitmaps import (
    LEVEL,
    SIDE,
    count_squares,
    greatest_code,
    list_cells,
    read_example_codes,
    recoded,
)
from lifeloom.cells.blocks.keys import distinct_pairs, grid_keys
from lifeloom.cells.blocks.merging import (
    DIFFERENT,
    EITHER,
    ONLY_LEFT,
    ONLY_RIGHT,
    SCRATCH_BLOCKS,
    bounding_edges,
    merge,
    transpose_buffer,
    turn,
)
from lifeloom.cells.geometry import TRANSPOSE, Box, Sample, Symmetry, is_square_symmetry
from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array
from lifeloom.runtime.lazy import lazy

_NEAR_ORIGINS = 2**40
"""Two sets whose origins are closer than this can use either origin without overflow."""
_NO_ORDER = np.zeros(0, np.int64)
_MAX_OFFSET = 2 * limits.SPAN
_ADDRESSABLE = Box.between(-_MAX_OFFSET, -_MAX_OFFSET, _MAX_OFFSET, _MAX_OFFSET)
"""Every offset of a cell from its blocks' origin lies in this box, so sums of two fit in int64."""


@dataclass(frozen=True, eq=False)
class Blocks:
    """An immutable set of cells, stored as the occupied 32 x 32 squares of a grid, called blocks.

    The arrays may be shared between sets, and must never be changed.
    """

    keys: Array
    """The column and row of each block, in reading order, as an `(n, 2)` int64 array."""
    planes: Array
    """The cells of each block, as an `(n, depth, 32)` uint32 array with one word for each row.

    The leftmost cell is the lowest bit. No block is empty.
    """
    origin: tuple[int, int] = (0, 0)
    """The coordinates of the top left cell of block (0, 0), which may be any integers."""

    @classmethod
    def of(cls, keys: Array, planes: Array, origin: tuple[int, int] = (0, 0)) -> Self:
        """Return the set with these blocks, leaving out empty ones.

        Keys are distinct and in reading order.
        """
        occupied = planes.max(axis=(1, 2), initial=0) != 0
        if not occupied.all():
            keys, planes = keys[occupied], planes[occupied]
        return cls(keys, np.ascontiguousarray(planes), origin)

    @classmethod
    def empty(cls) -> Self:
        """Return a set with no cells."""
        return cls(np.zeros((0, 2), np.int64), np.zeros((0, 1, SIDE), np.uint32))

    @classmethod
    def from_words(
        cls, columns: Array, ys: Array, words: Array, origin: tuple[int, int] = (0, 0)
    ) -> Self:
        """Return the union of horizontal runs of 32 cells, given as an `(n, depth)` array of words.

        Run `i` lies in the column of blocks `columns[i]`, and `ys[i]` cells below the origin.
        """
        keys, blocks = distinct_pairs(columns, ys >> LEVEL)
        _check_count(len(keys))
        depth = words.shape[1]
        planes = np.zeros((len(keys), depth, SIDE), np.uint32)
        indices = blocks * (depth * SIDE) + (ys & (SIDE - 1))
        for plane in range(depth):
            np.bitwise_or.at(planes.reshape(-1)[plane * SIDE :], indices, words[:, plane])
        return cls.of(keys, planes, origin)

    @classmethod
    def from_points(
        cls, points: Array, origin: tuple[int, int] = (0, 0), codes: Array | None = None
    ) -> Self:
        """Return the cells at an `(n, 2)` array of offsets from `origin`.

        Their codes are 1 by default.
        """
        x, y = points.T
        words = (np.uint32(1) << (x & (SIDE - 1)).astype(np.uint32))[:, None]
        if codes is not None and len(codes):
            shifts = np.arange(int(codes.max()).bit_length() or 1, dtype=np.uint32)
            words = words * (codes.astype(np.uint32)[:, None] >> shifts & 1)
        return cls.from_words(x >> LEVEL, y, words, origin)

    @classmethod
    def from_array(cls, array: Array) -> Self:
        """Return the cells of a `[y, x]` array of bools or codes, with its top left cell at (0, 0)."""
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
        """Return the union of one or more sets.

        Where several have a cell, the last set gives its code.
        """
        if len(parts) == 1:
            return parts[0]
        half = len(parts) // 2
        return (
            cls.union(parts[half:])
            .combined(cls.union(parts[:half]), EITHER)
            .with_origin(*parts[0].origin)
        )

    @classmethod
    def stacked(cls, parts: Sequence[Self]) -> Self:
        """Return the set whose planes are the live cells of `parts`, which must all have one origin."""
        keys, indices = distinct_pairs(*np.concatenate([part.keys for part in parts]).T)
        planes = np.zeros((len(keys), len(parts), SIDE), np.uint32)
        for plane, part in enumerate(parts):
            own, indices = np.split(indices, [len(part.keys)])
            planes[own, plane] = part.live
        return cls(keys, planes, parts[0].origin)

    @property
    def depth(self) -> int:
        """The number of bit planes that are stored."""
        return int(self.planes.shape[1])

    @property
    def live(self) -> Array:
        """The bitmap of each block's live cells, as an `(n, 32)` uint32 array."""
        return np.ascontiguousarray(self.planes[:, 0])

    @lazy
    def occupied(self) -> Array:
        """The bitmap of each block's cells whose code is not 0, as an `(n, 32)` uint32 array."""
        return self.live if self.depth == 1 else np.bitwise_or.reduce(self.planes, axis=1)

    @lazy
    def population(self) -> int:
        """The number of live cells."""
        return int(np.bitwise_count(self.planes[:, 0].view(np.uint64)).sum())

    @lazy
    def bounding_box(self) -> Box | None:
        """The smallest box that holds every live cell, or None if there are no live cells."""
        return self.extent if self.depth == 1 else self._box_of_planes(1)

    @lazy
    def extent(self) -> Box | None:
        """The smallest box that holds every occupied cell, or None if the set is empty."""
        return self._box_of_planes(self.depth)

    def _box_of_planes(self, depth: int) -> Box | None:
        left, top, right, bottom = bounding_edges(self.keys, self.planes, depth)
        x, y = self.origin
        return Box(x + left, y + top, right - left, bottom - top) if left < right else None

    def greatest_code(self) -> int:
        """Return the greatest code of any cell, or 0 if the set is empty."""
        return greatest_code(self.planes)

    def offsets(self) -> Array:
        """Return each live cell's `(x, y)` offset from the origin, in reading order, as `(n, 2)` int64."""
        return self._listed(self.live, with_codes=False)[0]

    def coded_offsets(self) -> tuple[Array, Array]:
        """Return the occupied cells' `(x, y)` offsets from the origin, in reading order, and their codes."""
        return self._listed(self.occupied, with_codes=True)

    def _listed(self, chosen: Array, with_codes: bool) -> tuple[Array, Array]:
        count = int(np.bitwise_count(chosen.view(np.uint64)).sum())
        check_listable(count)
        points = np.empty((count, 2), np.int64)
        codes = np.empty(count if with_codes else 0, np.int64)
        list_cells(self.keys, chosen, self.planes, points, codes)
        return points, codes

    def to_coordinates(self, points: Array) -> Array:
        """Convert an `(n, 2)` array of offsets from the origin to coordinates, in place, and return it."""
        box = self.extent
        if box and not -(2**63) <= min(box.x, box.y) <= max(box.right, box.bottom) <= 2**63:
            raise CustomLifeException(
                "these cells lie past the limit of 64-bit coordinates; use to_array() and bounding_box"
            )
        if any(self.origin):
            # The origin itself may not fit in int64, but sums that wrap around come out right.
            points += np.array([value % 2**64 for value in self.origin], np.uint64).view(np.int64)
        return points

    def to_array(self, box: Box, plane: int = 0) -> Array:
        """Return one plane of the cells in a box as a `[y, x]` bool array.

        Plane 0 has the live cells.
        """
        check_grid_size(box)
        inside = self.to_blocks(box).with_origin(box.x, box.y)
        grid = Box(0, 0, box.width, box.height).in_units(LEVEL)
        words = np.zeros((grid.height, SIDE, grid.width), np.uint32)
        if plane < inside.depth:
            words[inside.keys[:, 1], :, inside.keys[:, 0]] = inside.planes[:, plane]
        packed = words.reshape(grid.height * SIDE, grid.width)[: box.height].view(np.uint8)
        return np.unpackbits(packed, axis=1, count=box.width, bitorder="little").view(bool)

    def to_codes(self, box: Box) -> Array:
        """Return the codes of the cells in a box, as a `[y, x]` array."""
        codes: Array = self.to_array(box).astype(np.uint16 if self.depth < 16 else np.uint32)
        for plane in range(1, self.depth):
            codes |= self.to_array(box, plane).astype(codes.dtype) << plane
        return codes

    def moved(self, dx: int, dy: int) -> Self:
        """Return the cells shifted by `(dx, dy)`. Only the origin changes, so nothing is copied."""
        return type(self)(self.keys, self.planes, (self.origin[0] + dx, self.origin[1] + dy))

    def to_blocks(self, region: Box | None = None) -> Self:
        """Return the cells inside `region`, or all the cells if it is None, as `Quadtree` also does."""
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

    def with_origin(self, x: int, y: int) -> Self:
        """Return the same cells, at the same coordinates, on a grid of blocks with the origin `(x, y)`.

        Every cell must lie within `2 * limits.SPAN` of the new origin.
        """
        if not len(self.keys) or (x, y) == self.origin:
            return type(self)(self.keys, self.planes, (x, y))
        across, right = divmod(self.origin[0] - x, SIDE)
        down, below = divmod(self.origin[1] - y, SIDE)
        if not (right or below):
            return type(self)(self.keys + np.array([across, down]), self.planes, (x, y))
        return type(self)(self.keys[:0], self.planes[:0], (x, y))._merged(self, EITHER)

    def can_combine_with(self, other: Self) -> bool:
        """Return whether two sets are close enough together for one `Blocks` to hold them both."""
        if self._is_near(other) or not (self.extent and other.extent):
            return True
        box = self.extent.union(other.extent)
        return max(box.width, box.height) <= _MAX_OFFSET

    def _is_near(self, other: Self) -> bool:
        (x, y), (u, v) = self.origin, other.origin
        return abs(u - x) + abs(v - y) < _NEAR_ORIGINS

    def combined(self, other: Self, operation: int) -> Self:
        """Return the cells of this set, on the left, and `other`, on the right, that `operation` keeps.

        The operation is a sum of the flags in `merging`, such as `EITHER` for the union.
        """
        if not self._is_near(other):
            if not operation & ONLY_RIGHT:
                other = other.to_blocks(self.extent or Box(0, 0, 0, 0))
            boxes = [box for box in (self.extent, other.extent) if box] or [Box(0, 0, 0, 0)]
            x, y, *sides = boxes[0].union(boxes[-1])
            limits.check(max(sides), _MAX_OFFSET, "cells across", "use a macrocell file")
            return self.with_origin(x, y)._merged(other.with_origin(x, y), operation)
        result = self._merged(other, operation)
        _check_count(len(result.keys))
        return result

    def _merged(self, other: Self, operation: int) -> Self:
        """Return the result of an operation on two sets whose origins are near, on this set's grid."""
        dx, dy = other.origin[0] - self.origin[0], other.origin[1] - self.origin[1]
        # A block that is not aligned with this grid overlaps up to four of its blocks.
        capacity = len(self.keys) + (4 if (dx | dy) % SIDE else 1) * len(other.keys)
        depth = max(self.planes.shape[1], other.planes.shape[1])
        keys = np.empty((capacity, 2), np.int64)
        planes = np.empty((capacity + SCRATCH_BLOCKS, depth, SIDE), np.uint32)
        count = merge(
            self.keys, self.planes, other.keys, other.planes, dx, dy, operation, keys, planes
        )
        return type(self)(keys[:count], planes[:count], self.origin)

    def turned(self, symmetry: Symmetry) -> Self:
        """Return the cells rotated or reflected about the cell (0, 0)."""
        (a, b), (c, d) = symmetry
        x, y = self.origin
        x, y = a * x + b * y, c * x + d * y
        if not is_square_symmetry(symmetry):
            points, codes = self.coded_offsets()
            return self.from_points(points @ np.transpose(symmetry), (x, y), codes)
        flip_x, flip_y = a + b < 0, c + d < 0
        order = self.keys[:, 0].argsort(kind="stable") if b else _NO_ORDER
        keys, planes = np.empty_like(self.keys), np.empty_like(self.planes)
        turn(self.keys, self.planes, order, flip_x, flip_y, keys, planes, transpose_buffer(planes))
        return type(self)(keys, planes, (x + flip_x, y + flip_y))

    def transposed(self) -> Self:
        """Return the cells reflected in the line x = y."""
        return self.turned(TRANSPOSE)

    def recoded(self, table: Array) -> Self:
        """Return the cells with each code replaced by `table[code]`."""
        return self.of(self.keys, recoded(self.planes, table), self.origin)

    def alive(self) -> Self:
        """Return only the live cells, each with code 1."""
        return self.of(self.keys, self.planes[:, :1], self.origin) if self.depth > 1 else self

    def occupancy(self) -> Self:
        """Return a set with a live cell of code 1 wherever this set has an occupied cell."""
        if self.depth == 1:
            return self
        return type(self)(self.keys, self.occupied[:, None], self.origin)

    def without(self, other: Self) -> Self:
        """Return the cells of this set at the positions that `other` does not occupy."""
        return self.combined(other, ONLY_LEFT)

    def add_to(self, sample: Sample, codes_at: Callable[[Array], Array] | None = None) -> None:
        """Add the cells to the counts and codes of a sample.

        If this set is only the live plane of cells that are stored elsewhere, pass `codes_at`. It
        takes an array whose rows start with `(x, y)` offsets from the origin, and returns the code of
        each cell.
        """
        viewport = sample.viewport
        view = viewport.box.moved(-self.origin[0], -self.origin[1])
        addressable = view.overlap(_ADDRESSABLE)
        if not addressable.area:
            return
        level = viewport.level
        if 1 << level >= limits.SPAN:
            # Such squares are too large for the compiled loop, but the cells touch only a few of them.
            for column, row in grid_keys(
                addressable.moved(-view.x, -view.y).in_units(level)
            ).tolist():
                x, y = viewport.x + (column << level), viewport.y + (row << level)
                square = Box(x, y, 1 << level, 1 << level)
                sample.counts[row, column] += self.to_blocks(square).population
            return
        # Skip the squares that no block can reach, so that the corner's offset fits in int64.
        across, down = (addressable.x - view.x) >> level, (addressable.y - view.y) >> level
        left, top = view.x + (across << level), view.y + (down << level)
        counts = np.ascontiguousarray(sample.counts[down:, across:])
        capacity = min(counts.size, len(self.keys) * SIDE**2) if codes_at or self.depth > 1 else 0
        examples = np.empty((capacity, 3), np.int64)
        layers = [(self.live, counts)]
        if self.depth > 1 and (marks := self.occupied & ~self.live).any():
            # Marks go first, so that a live cell in the same square replaces their code.
            layers.insert(0, (marks, np.zeros_like(counts)))
        for chosen, tally in layers:
            count = count_squares(self.keys, chosen, left, top, level, tally, examples)
            listed = examples[:count]
            if capacity:
                xs, ys, _ = listed.T
                squares = (ys - top) >> level, (xs - left) >> level
                sample.codes[down:, across:][squares] = (codes_at or self._codes_of)(listed)
        if across:  # The slice was not contiguous, so `counts` is a copy.
            sample.counts[down:, across:] = counts

    def _codes_of(self, examples: Array) -> Array:
        codes = np.empty(len(examples), np.int64)
        read_example_codes(self.planes, examples, codes)
        return codes

    def same_cells(self, other: Self) -> bool:
        """Return whether two sets have the same code at every position."""
        if not self._is_near(other) and self.extent != other.extent:
            return False
        return not len(self.combined(other, DIFFERENT).keys)


def _check_count(blocks: int) -> None:
    limits.check(blocks, limits.BLOCKS, "occupied 32 x 32 squares", "use a macrocell file")


def check_listable(population: int) -> None:
    """Refuse to list more cells than `limits.LISTED_CELLS`."""
    advice = "work on a smaller region; all of it can be saved as macrocell (.mc)"
    limits.check(population, limits.LISTED_CELLS, "live cells to list", advice)


def check_grid_size(box: Box) -> None:
    """Refuse an array or text of more cells than `limits.PICTURED_CELLS`."""
    advice = "render a picture of it, save it as .rle or .mc, or crop it first"
    limits.check(box.area, limits.PICTURED_CELLS, "cells in one grid", advice)
    limits.check(max(box.width, box.height), limits.PICTURED_CELLS, "cells along a grid", advice)
