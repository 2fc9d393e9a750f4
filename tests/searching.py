"""Random rules for the tests of searches, and the comparison of a search's results with brute force."""

from collections import Counter
from functools import cache

import numpy as np
from oracle import HEXAGONAL, MOORE, SQUARE, live, mapped, normalised

from lifeloom import Rule

IMAGES = {
    "=": lambda x, y, w, h: (x, y),
    "|": lambda x, y, w, h: (w - 1 - x, y),
    "-": lambda x, y, w, h: (x, h - 1 - y),
    "/": lambda x, y, w, h: (h - 1 - y, w - 1 - x),
    "\\": lambda x, y, w, h: (y, x),
    "2": lambda x, y, w, h: (w - 1 - x, h - 1 - y),
    "4": lambda x, y, w, h: (h - 1 - y, x),
    "3": lambda x, y, w, h: (y, w - 1 - x),
}
NEIGHBOURHOODS = [
    frozenset(cell for index, cell in enumerate(SQUARE) if number & 256 >> index)
    for number in range(512)
]


def tabulated(function):
    """Return the spelling and the table of a rule that is a function of the live cells around."""
    outputs = [int(bool(function(set(each)))) for each in NEIGHBOURHOODS]
    return mapped(outputs)[0], np.array(outputs, bool)


@cache
def classes(family):
    """Return, for each neighbourhood, what a rule of a family sees of it, as a sorted tuple of cells."""
    if family in ("totalistic", "hexagonal"):
        counted = HEXAGONAL if family == "hexagonal" else MOORE
        return [
            (*MOORE[: len(cells.intersection(counted))], *cells & {(0, 0)})
            for cells in NEIGHBOURHOODS
        ]
    names = {"isotropic": IMAGES, "mirrored": "=|", "asymmetric": "="}[family]
    return [
        min(tuple(sorted(IMAGES[name](*cell, 1, 1) for cell in cells)) for name in names)
        for cells in NEIGHBOURHOODS
    ]


def random_rule(rng, family, b0=False):
    """Return a random rule's spelling and table. Few cells are born of one or two, so patterns stay small."""
    outputs = {}
    for cells in classes(family):
        chance = 0.5 if (0, 0) in cells else {0: b0, 1: 0, 2: 0.3}.get(len(cells), 0.5)
        outputs.setdefault(cells, int(rng.random() < chance))
    table = [outputs[cells] for cells in classes(family)]
    return mapped(table)[0], np.array(table, bool)


FAMILIES = ["totalistic", "isotropic", "hexagonal", "mirrored", "asymmetric"]


@cache
def symmetries(rule):
    return Rule.parse(rule).symmetries


def shape(cells, rule):
    """Return what some cells share with their shifts, and with their images under a rule's symmetries."""
    return min(
        tuple(sorted(normalised({(a * x + b * y, c * x + d * y) for x, y in cells})))
        for (a, b), (c, d) in symmetries(rule)
    )


def cell_sets(results):
    return [frozenset(live(each)) for each in results]


def same_up_to(key, found, expected):
    """Check that the results are one of each class of the expected patterns, and return their number."""
    assert set(found) <= set(expected)
    assert Counter(map(key, found)) == Counter(set(map(key, expected)))
    return len(found)
