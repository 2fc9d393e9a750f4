"""Filling a rectangle with random cells, from a seed."""

import numpy as np

from lifeloom import limits
from lifeloom.cells.bitmaps import LEVEL, SIDE
from lifeloom.cells.blocks import Blocks, grid_keys
from lifeloom.cells.geometry import Box
from lifeloom.jit import Array

_SPARSE_DENSITY = 1 / 256
"""Below this density it is cheaper to pick the live cells than to decide every cell."""
_DENSITY_BITS = 24
"""A density is rounded to this many binary digits."""
_BLOCKS_AT_ONCE = 4096
"""The number of blocks that are filled at a time. Changing it changes the cells that a seed gives."""


def random_cells(
    width: int, height: int, density: float, count: int | None, seed: int | None
) -> Blocks:
    """Return a rectangle of random cells whose top left cell is (0, 0).

    Exactly `count` cells are alive. If `count` is None, each cell is alive with probability `density`.
    """
    rng = np.random.default_rng(seed)
    area = width * height
    if count is not None:
        density = count / area
    grid = Box(0, 0, width, height).in_units(LEVEL)
    limits.check(
        min(grid.area, int(area * density)),
        limits.BLOCKS,
        "occupied 32 x 32 squares",
        "use a smaller soup",
    )
    if density < _SPARSE_DENSITY:
        indices = rng.choice(
            area, rng.binomial(area, density) if count is None else count, replace=False
        )
        return Blocks.from_points(np.stack([indices % width, indices // width], axis=1))

    rows = np.empty((grid.area, SIDE), np.uint32)
    for start in range(0, grid.area, _BLOCKS_AT_ONCE):
        _fill(rows[start : start + _BLOCKS_AT_ONCE], density, rng)
    _clear_outside(rows, width, height)
    if count is not None:
        surplus = int(np.bitwise_count(rows).sum()) - count
        flippable = rows if surplus > 0 else _clear_outside(~rows, width, height)
        _flip_at_random(rows, flippable, abs(surplus), rng)
    return Blocks.of(grid_keys(grid), rows[:, None])


def _fill(words: Array, density: float, rng: "np.random.Generator") -> None:
    """Set each bit of `words` with probability `density`.

    OR with a random bit takes a probability p to (1 + p) / 2, and AND takes it to p / 2. So the
    density is built one binary digit at a time, starting with its last digit.
    """
    rounded = round(density * 2**_DENSITY_BITS) / 2**_DENSITY_BITS
    numerator, denominator = rounded.as_integer_ratio()
    pairs = words.view(np.uint64)
    pairs[:] = 2**64 - 1 if numerator == denominator else 0
    for digit in range(denominator.bit_length() - 1):
        combine = np.bitwise_or if numerator >> digit & 1 else np.bitwise_and
        combine(pairs, rng.bit_generator.random_raw(pairs.shape), out=pairs)


def _clear_outside(rows: Array, width: int, height: int) -> Array:
    """Clear, in place, the cells of a full grid of blocks that lie outside the rectangle.

    Return `rows`.
    """
    grid = rows.reshape(-(-height // SIDE), -1, SIDE)
    grid[:, -1] &= 2 ** ((width - 1) % SIDE + 1) - 1
    grid[-1, :, (height - 1) % SIDE + 1 :] = 0
    return rows


def _flip_at_random(rows: Array, flippable: Array, count: int, rng: "np.random.Generator") -> None:
    """Flip `count` of the cells that are set in `flippable`, all equally likely."""
    per_block = np.bitwise_count(flippable).sum(axis=1, dtype=np.int64)
    ends = per_block.cumsum()
    ranks = rng.choice(int(ends[-1]), count, replace=False)
    blocks = np.searchsorted(ends, ranks, side="right")
    bits = np.unpackbits(flippable[blocks].view(np.uint8), axis=1, bitorder="little")
    ranks -= ends[blocks] - per_block[blocks]
    bit_indices = (bits.cumsum(axis=1, dtype=np.int16) > ranks[:, None]).argmax(axis=1)
    flips = (1 << (bit_indices & (SIDE - 1))).astype(np.uint32)
    np.bitwise_xor.at(rows, (blocks, bit_indices >> LEVEL), flips)
