"""Isotropic rules: those that treat a neighbourhood as they treat its rotations and reflections.

A *transition*, such as `B3a`, is a set of neighbourhoods that are alike in that way. The square grid
has 102 transitions and the hexagonal grid has 26, and an isotropic rule's table is a union of some
of them. A grid is given by its rulestrings' *suffix*: none for the square grid, and `H` for the
hexagonal one.
"""

import random
from collections.abc import Iterable
from functools import cache

from lifeloom.errors import CustomLifeException
from lifeloom.rules.neighbourhoods import BIT, NEIGHBOURS_BY_SUFFIX, alive, with_count

GRIDS = ("", "H")
"""The suffix of each grid. A rule that is isotropic on both counts as a rule of the square grid."""

_CLOCKWISE = {
    "": ("N", "NE", "E", "SE", "S", "SW", "W", "NW"),
    "H": ("N", "E", "SE", "S", "W", "NW"),
}
_STEPS_IN_A_TURN = {"": 2, "H": 1}
"""How far along `_CLOCKWISE` a neighbour moves in the smallest rotation of each grid."""
_LETTERS = {
    "": {
        1: "c NE, e N",
        2: "a N NE, c NE SE, e N E, i N S, k N SE, n NE SW",
        3: "a N NE E, c NE SE SW, e N E S, i NE E SE, j N E SE, k N E SW, n N NE SE, q N NE SW, "
        "r N NE S, y N SE SW",
        4: "a N NE E SE, c NE SE SW NW, e N E S W, i N NE SE S, j N E S SW, k N E SE SW, "
        "n NE E SE SW, q N NE E SW, r N NE E S, t N SE S SW, w NE E S SW, y N NE SE SW, z N NE S SW",
    },
    "H": {2: "o N E, m N SE, p N S", 3: "o N E SE, m N E S, p N SE W"},
}
"""The letters of each count in canonical order, each with the live neighbours of one example.

Where more than half of the neighbours are alive, a letter says which of them are dead.
"""


@cache
def letters(count: int, suffix: str) -> dict[str, int]:
    """Return the set of neighbourhoods for each letter of a count, in canonical order.

    The result is empty if the count has only one arrangement, or if the suffix has no letters.
    """
    if suffix not in GRIDS:
        return {}
    ring, counted = _CLOCKWISE[suffix], NEIGHBOURS_BY_SUFFIX[suffix]
    ignored = [bits for bits in range(512) if not bits & counted]
    examples = _LETTERS[suffix].get(min(count, len(ring) - count))
    if not examples:
        return {}
    found = {}
    for entry in examples.split(", "):
        letter, *names = entry.split()
        images = {
            sum(BIT[ring[(mirror * ring.index(name) + turn) % len(ring)]] for name in names)
            for mirror in (1, -1)
            for turn in range(0, len(ring), _STEPS_IN_A_TURN[suffix])
        }
        if count > len(names):
            images = {counted - image for image in images}
        found[letter] = sum(1 << (image | rest) for image in images for rest in ignored)
    return found


@cache
def transitions(suffix: str = "") -> dict[str, int]:
    """Return the set of neighbourhoods for each transition of a grid, by name, in canonical order."""
    counted = NEIGHBOURS_BY_SUFFIX[suffix]
    return {
        f"{half}{count}{letter}{suffix}": shape & centre
        for half, centre in (("B", ~alive("C")), ("S", alive("C")))
        for count in range(counted.bit_count() + 1)
        for letter, shape in (letters(count, suffix) or {"": with_count(count, counted)}).items()
    }


def closure(neighbourhoods: int, suffix: str = "") -> int:
    """Return the union of the transitions of a grid that hold any of a set of neighbourhoods."""
    return sum(each for each in transitions(suffix).values() if each & neighbourhoods)


def grid_of(*tables: int, among: Iterable[str] = GRIDS) -> str | None:
    """Return the suffix of the first grid on which all the tables are isotropic, or else None."""
    for suffix in among:
        if all(closure(table, suffix) == table for table in tables):
            return suffix
    return None


def names_in(table: int, suffix: str) -> frozenset[str]:
    """Return the names of the transitions in a table that is isotropic on a grid."""
    return frozenset(name for name, each in transitions(suffix).items() if each & table)


def table_of(names: Iterable[str]) -> int:
    """Return the table that has just the named transitions, which must all be of one grid."""
    table, grids = 0, set()
    for name in names:
        known = _by_any_spelling().get(name.lower()) if isinstance(name, str) else None
        if known is None:
            raise CustomLifeException(
                f"there is no transition {name!r:.60}; "
                "write one like B3a or S8, or like B2oH on the hexagonal grid"
            )
        grids.add(known[0])
        table |= known[1]
    if len(grids) > 1:
        raise CustomLifeException(
            "hexagonal transitions, whose names end in H, cannot be mixed with the others"
        )
    return table


@cache
def _by_any_spelling() -> dict[str, tuple[str, int]]:
    """Return the grid and the neighbourhoods of each transition and whole count, by lower-case name."""
    known: dict[str, tuple[str, int]] = {}
    for suffix in GRIDS:
        for name, each in transitions(suffix).items():
            for spelling in {name.lower(), (name[:2] + suffix).lower()}:
                known[spelling] = suffix, each | known.get(spelling, (suffix, 0))[1]
    return known


def random_table(low: int, high: int, suffix: str, generator: random.Random) -> int:
    """Return a table with all the transitions of `low`, and each other one of `high` by an even chance."""
    choices = transitions(suffix).values()
    coins = generator.getrandbits(len(choices))
    chosen = sum(each for index, each in enumerate(choices) if coins >> index & 1)
    return low | (high & chosen)


def speed_components(dx: int, dy: int, hexagonal: bool) -> tuple[int, int]:
    """Return a displacement as steps along the two nearest axes of a grid, with the greater count first.

    No rotation or reflection of the grid changes them. The third axis of hexagons is the diagonal x = y.
    """
    least, most, *_ = sorted(map(abs, (dx, dy, dx - dy) if hexagonal else (dx, dy)))
    return most, least
