"""A table's transitions as arrays, for compiled code that finds the first transition to match a cell.

This steps the tables whose decision diagram would be too large. The transitions are listed as *rows*,
in their own order, once for each group of centre states that they allow. A *block* is 64 rows, and a
*mask* has one bit for each row of a block, so a few masks rule out most of a block at once.

A *position* is the index of an entry in its transition: 0 for the centre, and from 1 for the
neighbours. A state's *rank* is its index in a variable's list. If a transition matches in several
ways, the way with the lowest ranks wins.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lifeloom.cells.geometry import Symmetry
from lifeloom.jit import Array
from lifeloom.rules.diagram import Offset
from lifeloom.rules.rule import MAX_STATES

BLOCK_ROWS = 64
COPIED = MAX_STATES
"""A result of `COPIED + position` is the state of the cell at that position."""
UNLISTED = MAX_STATES
"""The rank of a state that a variable does not list."""
COUNT_BITS = 3
"""The width of a counter of neighbours. A carry out of its top bit means that enough were found."""


class TieBreak(NamedTuple):
    """A bound variable whose rank helps to choose among several ways to match one transition."""

    variable: int
    position: int


class Demand(NamedTuple):
    """Under `permute`, a requirement for some neighbours that all have the same state of a variable."""

    variable: int
    neighbours: int
    """The number of neighbours that are needed. A demand for none ends a row's list."""
    equals_centre: int = 0
    """Whether the neighbours' state must be the centre's state."""
    breaks_ties: int = 0
    """Whether the state's rank can change the result.

    Such demands come first, most significant first.
    """
    gives_result: int = 0
    """Whether the neighbours' state is the result of the transition."""


@dataclass(frozen=True, eq=False)
class Matcher:
    """The arrays for matching a table's transitions that are needed under every symmetry."""

    offsets: tuple[Offset, ...]
    """The offset of the cell at each position, before any symmetry is applied."""
    symmetries: tuple[Symmetry, ...]
    """The rotations and reflections that follow from the table's `symmetries:` line."""
    digest: str
    """A hash that two tables share only if they have the same transitions."""
    empty_result: int
    """The next state of a cell in empty space."""
    blocks: Array
    """For each state of the centre, the first block of its rows and the block after the last."""
    masks: Array
    """The masks of the rows that allow a state at a position, indexed `[block, state, position]`."""
    results: Array
    """The result of each row: a state, or `COPIED` plus a position."""
    ranks: Array
    """The ranks, indexed `[variable, state]`.

    A state that the variable lacks has the rank `UNLISTED`.
    """

    @property
    def states(self) -> int:
        """The number of states that a cell can have."""
        return len(self.blocks)

    @property
    def fills_empty_space(self) -> bool:
        """Whether an empty cell with only empty neighbours becomes occupied."""
        return self.empty_result != 0


@dataclass(frozen=True, eq=False)
class OrderedMatcher(Matcher):
    """The matcher of a table whose symmetry gives each transition a few orientations."""

    images: tuple[tuple[Offset, ...], ...]
    """For each orientation, the offset of the cell at each position."""
    pairs: tuple[tuple[int, int], ...]
    """The pairs of positions that share a bound variable in some transition."""
    equal_pairs: Array
    """The masks of the rows that need one state at both positions of a pair, indexed `[block, pair]`."""
    tie_breaks: Array
    """For each row, the fields of its `TieBreak`s, most significant first."""


@dataclass(frozen=True, eq=False)
class PermutedMatcher(Matcher):
    """The matcher of a table with the symmetry `permute`, whose neighbours may come in any order."""

    counters: Array
    """The bits of each row's initial counters, as masks indexed `[block, bit, neighbour's position]`.

    A position's counter gains one for each neighbour whose state that position allows.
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
    """Return a group number for each column of a bool array. Equal columns get the same number."""
    numbers: dict[bytes, int] = {}
    columns = np.packbits(flags, axis=0).T
    return np.array([numbers.setdefault(column.tobytes(), len(numbers)) for column in columns])
