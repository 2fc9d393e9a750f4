"""Sets of 3 x 3 neighbourhoods, from which the table of every two-state rule is built.

A neighbourhood is a number from 0 to 511 that reads the 3 x 3 square row by row, with north-west as
its highest bit. A set of neighbourhoods is a 512-bit integer, so `&` and `|` are intersection and
union. A rule's *table* is the set of neighbourhoods whose centre is alive in the next generation.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, lru_cache
from itertools import product

from lifeloom.cells.geometry import Symmetry

COMPASS = ("NW", "N", "NE", "W", "C", "E", "SW", "S", "SE")
BIT = {name: 256 >> index for index, name in enumerate(COMPASS)}
"""The bit of a neighbourhood's number for the cell at each compass position."""
EVERYTHING = 2**512 - 1
"""The set of all 512 neighbourhoods."""

PLACES = [(index % 3 - 1, index // 3 - 1) for index in range(9)]
"""The `(dx, dy)` from the centre of each position in `COMPASS`."""

MOORE = 511 - BIT["C"]
NEIGHBOURS_BY_SUFFIX = {
    "": MOORE,
    "V": BIT["N"] | BIT["E"] | BIT["S"] | BIT["W"],
    "H": MOORE - BIT["NE"] - BIT["SW"],
}
"""The bits of the cells that a rule counts, by its rulestring's suffix: Moore, von Neumann or
hexagonal.
"""

_CLOCKWISE = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
_LETTERS = {
    1: "c NE, e N",
    2: "c NE SE, e N E, k N SE, a N NE, i N S, n NE SW",
    3: "c NE SE SW, e N E S, k N E SW, a N NE E, i NE E SE, n N NE SE, y N SE SW, q N NE SW, "
    "j N E SE, r N NE S",
    4: "c NE SE SW NW, e N E S W, k N E SE SW, a N NE E SE, i N NE SE S, n NE E SE SW, "
    "y N NE SE SW, q N NE E SW, j N E S SW, r N NE E S, t N SE S SW, w NE E S SW, z N NE S SW",
}
"""The letters of Hensel notation for each count, each with the live neighbours of one example.

The letters for the counts from 5 to 7 are the complements of those for 3 to 1.
"""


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


@cache
def isotropic_letters(count: int) -> dict[str, int]:
    """Return the set of neighbourhoods for each Hensel letter of a count, in alphabetical order."""
    letters = {}
    for entry in filter(None, _LETTERS.get(min(count, 8 - count), "").split(", ")):
        letter, *names = entry.split()
        positions = [_CLOCKWISE.index(name) for name in names]
        images = {
            sum(BIT[_CLOCKWISE[(mirror * position + turn) % 8]] for position in positions)
            for mirror in (1, -1)
            for turn in (0, 2, 4, 6)
        }
        if count > 4:
            images = {MOORE - image for image in images}
        letters[letter] = sum(1 << image | 1 << (image | BIT["C"]) for image in images)
    return dict(sorted(letters.items()))


def isotropic(neighbourhoods: Iterable[int]) -> int:
    """Return the set that holds the given neighbourhoods in all their rotations and reflections."""
    given = sum(1 << each for each in neighbourhoods)
    shapes = [shape for n in range(9) for shape in isotropic_letters(n).values() or [with_count(n)]]
    classes = (shape & centre for shape in shapes for centre in (alive("C"), ~alive("C")))
    return sum(each for each in classes if each & given)


def negated(neighbourhoods: int) -> int:
    """Return a set of neighbourhoods with every cell inverted, which reverses the order of the set's
    bits.
    """
    return int(f"{neighbourhoods:0512b}"[::-1], 2)


def transposed(neighbourhoods: int) -> int:
    """Return a set of neighbourhoods with x and y exchanged."""

    def mirrored(neighbourhood: int) -> int:
        return sum((neighbourhood >> bit & 1) << (bit % 3 * 3 + bit // 3) for bit in range(9))

    return where(lambda neighbourhood: neighbourhoods >> mirrored(neighbourhood) & 1)


@lru_cache(maxsize=64)
def symmetries(table: int) -> tuple[Symmetry, ...]:
    """Return the rotations and reflections that leave a rule's table unchanged.

    There are up to 8 of them, or up to 12 for a hexagonal rule.
    """
    relevant = {
        offset: bit
        for offset, bit in zip(PLACES, BIT.values(), strict=True)
        if any((table >> each ^ table >> (each ^ bit)) & 1 for each in range(512))
    }

    def preserves_table(images: list[tuple[int, int]]) -> bool:
        moved = [
            (bit, relevant[image]) for bit, image in zip(relevant.values(), images, strict=True)
        ]
        return table == where(
            lambda each: table >> sum(image for bit, image in moved if each & bit) & 1
        )

    return tuple(
        symmetry for symmetry, images in symmetries_of_offsets(relevant) if preserves_table(images)
    )


def symmetries_of_offsets(
    offsets: Collection[tuple[int, int]],
) -> Iterator[tuple[Symmetry, list[tuple[int, int]]]]:
    """Yield each rotation or reflection that permutes a set of offsets, with the image of each offset.
    Shears count too, as they rotate a hexagonal grid, unless the offsets all lie on one line.
    """
    spans_the_plane = any(x * v != y * u for x, y in offsets for u, v in offsets)
    for a, b, c, d in product((1, 0, -1), repeat=4):
        if abs(a * d - b * c) == 1 and (spans_the_plane or not (a * b or c * d)):
            images = [(a * x + b * y, c * x + d * y) for x, y in offsets]
            if all(image in offsets for image in images):
                yield ((a, b), (c, d)), images
