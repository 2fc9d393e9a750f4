"""`Diagram`: a decision diagram for any function from a cell's neighbourhood to its next state.

A diagram has a level for each cell that matters. A level is an array with a row for each node and a
column for each state. An entry is a node of the next level or, in the last level, the result. The rows
are distinct and sorted, so a function that reads each cell once, in a given order, has only one
diagram.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lifeloom.cells.geometry import Symmetry
from lifeloom.jit import Array
from lifeloom.rules.neighbourhoods import symmetries_of_offsets
from lifeloom.runtime.lazy import lazy

Offset = tuple[int, int]
"""The `(dx, dy)` of a cell from the centre of a neighbourhood."""

NW, N, NE, W, CENTRE, E, SW, S, SE = ((dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1))

_MAX_SWAP_ENTRIES = 2**22
"""Two adjacent levels are swapped only if that needs no more than this many entries."""


@dataclass(frozen=True, eq=False)
class Diagram:
    """A reduced decision diagram, whose `levels` each read the state of the cell at one offset.

    The first level has one node. The last level always reads the centre, and the first level may read
    it too.
    """

    offsets: tuple[Offset, ...]
    levels: tuple[Array, ...]

    @classmethod
    def of(cls, offsets: Sequence[Offset], levels: Sequence[Array], root: int = 0) -> Self:
        """Return the reduced diagram of levels that read the cells at `offsets`, from the node `root`.

        Repeated nodes, unused nodes and the levels of cells that make no difference are removed.
        """
        reached, used = [], np.array([root])
        for level in levels:
            reached.append(used)
            used = np.unique(level[used])
        kept: list[tuple[Offset, Array]] = []
        new_numbers = np.arange(levels[0].shape[1])
        for offset, level, used in reversed(list(zip(offsets, levels, reached, strict=True))):
            rows, indices = _distinct_rows(new_numbers[level[used]])
            if kept and (rows == rows[:, :1]).all():
                indices = rows[indices, 0]
            else:
                kept.insert(0, (offset, rows))
            new_numbers = np.zeros(len(level), int)
            new_numbers[used] = indices
        return cls(tuple(offset for offset, _ in kept), tuple(rows for _, rows in kept))

    @property
    def states(self) -> int:
        """The number of states that a cell can have."""
        return int(self.levels[0].shape[1])

    @property
    def node_count(self) -> int:
        """The number of nodes in all the levels."""
        return sum(map(len, self.levels))

    @lazy
    def digest(self) -> str:
        """A hash that two diagrams share only if they compute the same function."""
        shapes = repr((self.offsets, [level.shape for level in self.levels])).encode()
        return hashlib.sha256(shapes + b"".join(map(np.ndarray.tobytes, self.levels))).hexdigest()

    @property
    def fills_empty_space(self) -> bool:
        """Whether an empty cell with only empty neighbours becomes occupied."""
        node = 0
        for level in self.levels:
            node = level[node, 0]
        return bool(node)

    @lazy
    def symmetries(self) -> tuple[Symmetry, ...]:
        """The rotations and reflections that are proved to leave the function unchanged."""
        return tuple(
            symmetry
            for symmetry, images in symmetries_of_offsets(self.offsets)
            if self._is_unchanged_by(images)
        )

    def centre_last(self) -> "Diagram | None":
        """Return an equal diagram that reads the centre only at the end, or None if that is too large."""
        if CENTRE not in self.offsets[:-1]:
            return self
        count = len(self.offsets)
        if not (levels := self._reordered([count - 1, *range(1, count - 1), count])):
            return None
        *upper, first, second = levels
        return Diagram.of(self.offsets[1:], [*upper, second[first, np.arange(self.states)]])

    def _is_unchanged_by(self, images: Sequence[Offset]) -> bool:
        """Return whether the function is proved to stay the same when the levels read `images` instead."""
        levels = self._reordered([*map(self.offsets.index, images[:-1]), len(images)])
        return bool(levels) and Diagram.of(self.offsets, levels).digest == self.digest

    def _reordered(self, ranks: list[int]) -> list[Array]:
        """Return the levels swapped into the order of their `ranks`, or no levels if a swap is too large."""
        levels = list(self.levels)
        while unsorted := [
            index for index in range(len(ranks) - 1) if ranks[index] > ranks[index + 1]
        ]:
            index = unsorted[0]
            if levels[index].size * self.states > _MAX_SWAP_ENTRIES:
                return []
            pairs = levels[index + 1][levels[index]].swapaxes(1, 2)
            levels[index + 1], upper = _distinct_rows(pairs.reshape(-1, self.states))
            levels[index] = upper.reshape(-1, self.states)
            ranks[index], ranks[index + 1] = ranks[index + 1], ranks[index]
        return levels


def _distinct_rows(rows: Array) -> tuple[Array, Array]:
    """Return the distinct rows of an array in sorted order, and the index among them of each given row."""
    as_bytes = np.ascontiguousarray(rows, ">u4").view(f"V{4 * rows.shape[1]}").ravel()
    _, first, indices = np.unique(as_bytes, return_index=True, return_inverse=True)
    return rows[first].astype(np.int32), indices
