"""A table's transitions as arrays, for compiled code that finds the first one to match a cell.

This steps the tables whose decision diagram would be too large. The transitions are listed in *rows*,
in their own order, once for each group of centre states that they allow. A *block* is 64 rows, and a
*mask* has one bit for each row of a block, so a few masks rule out most of a block at once.
A *position* is an entry's place in its transition: 0 for the centre, and then the neighbours from 1.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lifeloom.cells.geometry import Symmetry
from lifeloom.jit import Array
from lifeloom.rules.diagram import Place
from lifeloom.rules.rule import MOST_STATES

BLOCK_ROWS = 64
COPIED = MOST_STATES
"""A result of `COPIED + position` is the state of the cell at that position."""
UNLISTED = MOST_STATES
"""The rank of a state that a variable does not list."""
COUNT_BITS = 3
"""The bits of a counter of neighbours. A carry out of the last means that enough were found."""


class TieBreak(NamedTuple):
    """A bound variable whose rank helps to choose among several ways to match one transition."""

    variable: int
    position: int


class Demand(NamedTuple):
    """Under `permute`, a request for neighbours that all have the same one of a variable's states."""

    variable: int
    neighbours: int
    """How many it takes. A demand for none ends a row's list."""
    equals_centre: int = 0
    breaks_ties: int = 0
    """Whether the state's rank can change the result. Such demands come first, the weightiest first."""
    gives_result: int = 0


@dataclass(frozen=True, eq=False)
class Matcher:
    """The arrays that a table has under any symmetry."""

    places: tuple[Place, ...]
    """The cell at each position, before any symmetry is applied."""
    symmetries: tuple[Symmetry, ...]
    """The turns and mirrorings that follow from the table's `symmetries:` line."""
    digest: str
    """A text that only a table with the same transitions has."""
    empty_result: int
    """The next state of a cell in empty space."""
    blocks: Array
    """For each state of the centre, its first block and the one after its last."""
    masks: Array
    """By block, state and position, the rows that allow that state there."""
    results: Array
    """The result of each row: a state, or `COPIED` plus a position."""
    ranks: Array
    """By variable and state, the state's index in the variable's list, or `UNLISTED`."""

    @property
    def states(self) -> int:
        """How many states a cell can have."""
        return len(self.blocks)

    @property
    def fills_empty_space(self) -> bool:
        """Whether a cell in empty space gets a state."""
        return self.empty_result != 0


@dataclass(frozen=True, eq=False)
class OrderedMatcher(Matcher):
    """The arrays of a table whose symmetry lays a transition on the neighbours in a few ways."""

    images: tuple[tuple[Place, ...], ...]
    """For each of those ways, the cell at each position."""
    pairs: tuple[tuple[int, int], ...]
    """The pairs of positions that share a bound variable in some transition."""
    equal_pairs: Array
    """By block and pair, the rows that need the same state at both positions."""
    tie_breaks: Array
    """For each row, the fields of its `TieBreak`s, the weightiest first."""


@dataclass(frozen=True, eq=False)
class PermutedMatcher(Matcher):
    """The arrays of a table whose neighbours may come in any order."""

    counters: Array
    """By block, bit and neighbour's position, the mask of the rows whose counter starts with that bit set.

    The counter gains one for each neighbour whose state that position allows.
    """
    demands: Array
    """For each row, the fields of the `Demand`s that different neighbours must meet."""


def masks_of(flags: Array) -> Array:
    """Pack an array whose first axis is the rows into masks, whose first axis is the blocks."""
    blocks = -(-len(flags) // BLOCK_ROWS)
    padded = np.zeros((blocks * BLOCK_ROWS, *flags.shape[1:]), bool)
    padded[: len(flags)] = flags
    by_block = np.moveaxis(padded.reshape(blocks, BLOCK_ROWS, *flags.shape[1:]), 1, -1)
    packed = np.ascontiguousarray(np.packbits(by_block, axis=-1, bitorder="little"))
    return np.ascontiguousarray(packed.view("<u8")[..., 0], np.uint64)


def column_groups(flags: Array) -> Array:
    """Return a number for each column of an array of truth values, which equal columns share."""
    numbers: dict[bytes, int] = {}
    columns = np.packbits(flags, axis=0).T
    return np.array([numbers.setdefault(column.tobytes(), len(numbers)) for column in columns])
