"""A diagram as a few look-ups.

Runs of its levels are multiplied out into *stages*. Each is one table, whose index is the entry from the
stage before plus a *digit*: the states of the cells that the stage reads, side by side in 16 bits.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lifeloom.jit import Array
from lifeloom.rules.diagram import Diagram, Place

DIGIT_BITS = 16
_MOST_ENTRIES = 2**18
"""A stage takes in another level only while its table stays this small, and so mostly in the cache."""


class Stage(NamedTuple):
    """The first of `places` has the digit's lowest bits. The last stage's entries are codes."""

    places: tuple[Place, ...]
    table: Array


def state_bits(states: int) -> int:
    """How many a cell takes in a digit."""
    return (states - 1).bit_length()


def staged(diagram: Diagram, codes: Array) -> tuple[Stage, ...]:
    """The stages that together give a cell's next code."""
    bits = state_bits(diagram.states)
    found: list[Stage] = []
    for place, level in zip(diagram.places, diagram.levels, strict=True):
        rows = np.pad(level, ((0, 0), (0, 2**bits - diagram.states)))
        places, table = found[-1] if found else ((), rows)
        if place in places:
            states = (np.arange(table.size) >> bits * places.index(place)) % 2**bits
            found[-1] = Stage(places, rows[table, states])
        elif 0 < len(places) < DIGIT_BITS // bits and table.size << bits <= _MOST_ENTRIES:
            found[-1] = Stage((place, *places), rows[table].ravel())
        else:
            found.append(Stage((place,), rows.ravel()))
    tables: list[Array] = [
        table.astype(np.uint32) << bits * len(following.places)
        for (_, table), following in pairwise(found)
    ]
    tables.append(codes.astype(np.uint16)[found[-1].table])
    return tuple(Stage(stage.places, table) for stage, table in zip(found, tables, strict=True))
