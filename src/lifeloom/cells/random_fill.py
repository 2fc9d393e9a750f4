"""Seeded random cells."""

import numpy as np

from lifeloom import limits
from lifeloom.cells.bitmaps import LEVEL, SIDE
from lifeloom.cells.blocks import Blocks, grid_keys
from lifeloom.cells.geometry import Box
from lifeloom.jit import Array

_SPARSE = 1 / 256
"""Below this density it is cheaper to pick the live cells than to decide every cell."""
_DENSITY_BITS = 24
_BLOCKS_AT_ONCE = 4096


def random_cells(
    width: int, height: int, density: float, count: int | None, seed: int | None
) -> Blocks:
    """A rectangle with exactly `count` live cells or, if that is None, each alive by `density`."""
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
    if density < _SPARSE:
        places = rng.choice(
            area, rng.binomial(area, density) if count is None else count, replace=False
        )
        return Blocks.from_points(np.stack([places % width, places // width], axis=1))

    rows = np.empty((grid.area, SIDE), np.uint32)
    for start in range(0, grid.area, _BLOCKS_AT_ONCE):
        _fill(rows[start : start + _BLOCKS_AT_ONCE], density, rng)
    _clear_outside(rows, width, height)
    if count is not None:
        surplus = int(np.bitwise_count(rows).sum()) - count
        flippable = rows if surplus > 0 else _clear_outside(~rows, width, height)
        _flip_some(rows, flippable, abs(surplus), rng)
    return Blocks.of(grid_keys(grid), rows[:, None])


def _fill(words: Array, density: float, rng: "np.random.Generator") -> None:
    """Each binary digit of the density, from the last, halves or doubles up with one fair coin."""
    rounded = round(density * 2**_DENSITY_BITS) / 2**_DENSITY_BITS
    numerator, denominator = rounded.as_integer_ratio()
    pairs = words.view(np.uint64)
    pairs[:] = 2**64 - 1 if numerator == denominator else 0
    for digit in range(denominator.bit_length() - 1):
        combine = np.bitwise_or if numerator >> digit & 1 else np.bitwise_and
        combine(pairs, rng.bit_generator.random_raw(pairs.shape), out=pairs)


def _clear_outside(rows: Array, width: int, height: int) -> Array:
    grid = rows.reshape(-(-height // SIDE), -1, SIDE)
    grid[:, -1] &= 2 ** ((width - 1) % SIDE + 1) - 1
    grid[-1, :, (height - 1) % SIDE + 1 :] = 0
    return rows


def _flip_some(rows: Array, flippable: Array, count: int, rng: "np.random.Generator") -> None:
    """Flip `count` of the cells that are set in `flippable`, all equally likely."""
    per_block = np.bitwise_count(flippable).sum(axis=1, dtype=np.int64)
    ends = per_block.cumsum()
    ranks = rng.choice(int(ends[-1]), count, replace=False)
    blocks = np.searchsorted(ends, ranks, side="right")
    bits = np.unpackbits(flippable[blocks].view(np.uint8), axis=1, bitorder="little")
    ranks -= ends[blocks] - per_block[blocks]
    places = (bits.cumsum(axis=1, dtype=np.int16) > ranks[:, None]).argmax(axis=1)
    flips = (1 << (places & (SIDE - 1))).astype(np.uint32)
    np.bitwise_xor.at(rows, (blocks, places >> LEVEL), flips)
