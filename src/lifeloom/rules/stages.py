"""Turning a decision diagram into a short chain of table look-ups.

Consecutive levels of the diagram are multiplied out into *stages*. Each stage is one table. Its index
is the entry from the stage before plus a *digit*, which packs the states of the cells that the stage
reads side by side in at most 16 bits.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lifeloom.jit import Array
from lifeloom.rules.diagram import Diagram, Place

DIGIT_BITS = 16
_MAX_ENTRIES = 2**18
"""A stage absorbs another level only while its table stays this small, and so mostly in the cache."""


class Stage(NamedTuple):
    """One table look-up in the chain that gives a cell's next code."""

    places: tuple[Place, ...]
    """The offsets of the cells that the stage reads. The first cell is in the digit's lowest bits."""
    table: Array
    """The value to which the next stage adds its digit or, in the last stage, the cell's next code."""


def state_bits(states: int) -> int:
    """Return the number of bits that one cell takes in a digit, under a rule with this many states."""
    return (states - 1).bit_length()


def stages_of(diagram: Diagram, codes: Array) -> tuple[Stage, ...]:
    """Return the stages that give a cell's next code. `codes` has the code of each state."""
    bits = state_bits(diagram.states)
    stages: list[Stage] = []
    for offset, level in zip(diagram.places, diagram.levels, strict=True):
        rows = np.pad(level, ((0, 0), (0, 2**bits - diagram.states)))
        offsets, table = stages[-1] if stages else ((), rows)
        if offset in offsets:  # The stage already reads this cell, so its digit has the state.
            states = (np.arange(table.size) >> bits * offsets.index(offset)) % 2**bits
            stages[-1] = Stage(offsets, rows[table, states])
        elif 0 < len(offsets) < DIGIT_BITS // bits and table.size << bits <= _MAX_ENTRIES:
            stages[-1] = Stage((offset, *offsets), rows[table].ravel())
        else:
            stages.append(Stage((offset,), rows.ravel()))
    tables: list[Array] = [
        table.astype(np.uint32) << bits * len(following.places)
        for (_, table), following in pairwise(stages)
    ]
    tables.append(codes.astype(np.uint16)[stages[-1].table])
    return tuple(Stage(stage.places, table) for stage, table in zip(stages, tables, strict=True))
