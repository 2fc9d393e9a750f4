"""Sets of 3 x 3 neighbourhoods, from which the table of every two-state rule is built.

A neighbourhood is a number from 0 to 511 that reads the 3 x 3 square row by row, with north-west as
its highest bit. A set of neighbourhoods is a 512-bit integer, so `&` and `|` are intersection and
union. A rule's *table* is the set of neighbourhoods whose centre is alive in the next generation.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache, lru_cache
from itertools import compress, product

import numpy as np

from lifeloom.cells.geometry import Symmetry, is_square_symmetry
from lifeloom.jit import Array

COMPASS = ("NW", "N", "NE", "W", "C", "E", "SW", "S", "SE")
BIT = {name: 256 >> index for index, name in enumerate(COMPASS)}
"""The bit of a neighbourhood's number for the cell at each compass position."""
ALL_NEIGHBOURHOODS = 2**512 - 1
"""The set of all 512 neighbourhoods."""

OFFSETS = [(index % 3 - 1, index // 3 - 1) for index in range(9)]
"""The `(dx, dy)` from the centre of each position in `COMPASS`."""

MOORE = 511 - BIT["C"]
NEIGHBOURS_BY_SUFFIX = {
    "": MOORE,
    "V": BIT["N"] | BIT["E"] | BIT["S"] | BIT["W"],
    "H": MOORE - BIT["NE"] - BIT["SW"],
}
"""The bits of the cells that a rule counts, by its rulestring's suffix: Moore, von Neumann or hexagonal."""


def where(test: Callable[[int], object]) -> int:
    """Return the set of the neighbourhoods that pass a test."""
    return sum(1 << neighbourhood for neighbourhood in range(512) if test(neighbourhood))


@cache
def alive(position: str) -> int:
    """Return the set of the neighbourhoods whose cell at a compass position is alive."""
    return where(lambda neighbourhood: neighbourhood & BIT[position])


@cache
def with_count(count: int, counted: int = MOORE) -> int:
    """Return the set of the neighbourhoods in which exactly `count` of the `counted` cells are alive."""
    return sum(1 << each for each in _by_count(counted).get(count, ()))


@cache
def _by_count(counted: int) -> dict[int, list[int]]:
    groups: dict[int, list[int]] = {}
    for neighbourhood in range(512):
        groups.setdefault((neighbourhood & counted).bit_count(), []).append(neighbourhood)
    return groups


def as_flags(neighbourhoods: int) -> Array:
    """Return a set of neighbourhoods as 512 bytes, which are 1 for its members and otherwise 0."""
    packed = np.frombuffer(neighbourhoods.to_bytes(64, "little"), np.uint8)
    return np.unpackbits(packed, bitorder="little")


def from_flags(flags: Array) -> int:
    """Return the set of the neighbourhoods whose entries in an array of 512 flags are set."""
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def negated(neighbourhoods: int) -> int:
    """Return a set of neighbourhoods with every cell inverted, which reverses the order of the set's bits."""
    return int(f"{neighbourhoods:0512b}"[::-1], 2)


def transposed(neighbourhoods: int) -> int:
    """Return a set of neighbourhoods with x and y exchanged."""
    return from_flags(as_flags(neighbourhoods)[_moved({(x, y): (y, x) for x, y in OFFSETS})])


def _moved(images: Mapping[tuple[int, int], tuple[int, int]]) -> Array:
    """Return what each neighbourhood becomes if the cells at some offsets move, and the others die."""
    bits = dict(zip(OFFSETS, BIT.values(), strict=True))
    every = np.arange(512)
    moved = np.zeros_like(every)
    for offset, image in images.items():
        moved[every & bits[offset] != 0] |= bits[image]
    return moved


def cells_read(table: int) -> int:
    """Return the bits of the cells that can make a difference under a rule's table."""
    return sum(bit for position, bit in BIT.items() if (table ^ table << bit) & alive(position))


@lru_cache(maxsize=64)
def symmetries(table: int) -> tuple[Symmetry, ...]:
    """Return the rotations and reflections that leave a rule's table unchanged.

    There are up to 8 of them, or up to 12 for a hexagonal rule.
    """
    read = cells_read(table)
    relevant = tuple(compress(OFFSETS, (bit & read for bit in BIT.values())))
    flags = as_flags(table)
    candidates, images = _candidate_symmetries(relevant)
    return tuple(compress(candidates, (flags[images] == flags).all(axis=1).tolist()))


@lru_cache(maxsize=16)
def _candidate_symmetries(offsets: tuple[tuple[int, int], ...]) -> tuple[list[Symmetry], Array]:
    """Return the symmetries of some offsets, and what each neighbourhood becomes under each of them."""
    found = dict(symmetries_of_offsets(offsets))
    moved = [_moved(dict(zip(offsets, images, strict=True))) for images in found.values()]
    return list(found), np.stack(moved)


def symmetries_of_offsets(
    offsets: Collection[tuple[int, int]],
) -> Iterator[tuple[Symmetry, list[tuple[int, int]]]]:
    """Yield each rotation or reflection that permutes a set of offsets, with the image of each offset.

    Shears count too, as they rotate a hexagonal grid, unless the offsets all lie on one line.
    """
    spans_the_plane = any(x * v != y * u for x, y in offsets for u, v in offsets)
    for a, b, c, d in product((1, 0, -1), repeat=4):
        symmetry = (a, b), (c, d)
        if abs(a * d - b * c) == 1 and (spans_the_plane or is_square_symmetry(symmetry)):
            images = [(a * x + b * y, c * x + d * y) for x, y in offsets]
            if all(image in offsets for image in images):
                yield symmetry, images
