"""A decision diagram: any function from the states of a cell and its neighbours to a state.

It has a level for each cell that matters. A level is an array with a row for each node, and a column for
each state. An entry is a node of the next level or, in the last, the result. No two rows are alike and
they are sorted, so a function that reads each cell once, in a given order, has just one diagram.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lifeloom.cells.geometry import Symmetry
from lifeloom.jit import Array
from lifeloom.rules.neighbourhoods import rearrangements
from lifeloom.runtime.lazy import lazy

Place = tuple[int, int]

NW, N, NE, W, CENTRE, E, SW, S, SE = ((dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1))

_MOST_EXCHANGED = 2**22
"""The entries that exchanging two levels may take. Past that, their order stays."""


@dataclass(frozen=True, eq=False)
class Diagram:
    """The first level has one node. The last is always the centre's, and the first may be too."""

    places: tuple[Place, ...]
    levels: tuple[Array, ...]

    @classmethod
    def of(cls, places: Sequence[Place], levels: Sequence[Array], root: int = 0) -> Self:
        """From levels that may have nodes that are repeated or unused, and cells that do not matter."""
        reached, used = [], np.array([root])
        for level in levels:
            reached.append(used)
            used = np.unique(level[used])
        kept: list[tuple[Place, Array]] = []
        numbers = np.arange(levels[0].shape[1])
        for place, level, used in reversed(list(zip(places, levels, reached, strict=True))):
            rows, which = _distinct(numbers[level[used]])
            if kept and (rows == rows[:, :1]).all():
                which = rows[which, 0]
            else:
                kept.insert(0, (place, rows))
            numbers = np.zeros(len(level), int)
            numbers[used] = which
        return cls(tuple(place for place, _ in kept), tuple(rows for _, rows in kept))

    @property
    def states(self) -> int:
        """How many a cell can have."""
        return int(self.levels[0].shape[1])

    @property
    def nodes(self) -> int:
        """How many there are."""
        return sum(map(len, self.levels))

    @lazy
    def digest(self) -> str:
        """The same for two diagrams only if they are of the same function."""
        shapes = repr((self.places, [level.shape for level in self.levels])).encode()
        return hashlib.sha256(shapes + b"".join(map(np.ndarray.tobytes, self.levels))).hexdigest()

    @property
    def fills_empty_space(self) -> bool:
        """Whether a cell in empty space gets a state."""
        node = 0
        for level in self.levels:
            node = level[node, 0]
        return bool(node)

    @lazy
    def symmetries(self) -> tuple[Symmetry, ...]:
        """The turns and mirrorings that are proved to leave the function as it is."""
        return tuple(
            symmetry for symmetry, images in rearrangements(self.places) if self._is_same_at(images)
        )

    def centre_last(self) -> "Diagram | None":
        """The same function, reading the centre only once; unless that takes too much room."""
        if CENTRE not in self.places[:-1]:
            return self
        count = len(self.places)
        if not (levels := self._sorted([count - 1, *range(1, count - 1), count])):
            return None
        *upper, first, second = levels
        return Diagram.of(self.places[1:], [*upper, second[first, np.arange(self.states)]])

    def _is_same_at(self, images: Sequence[Place]) -> bool:
        """Whether it gives the same when its levels read other places. Sorting those shows it."""
        levels = self._sorted([*map(self.places.index, images[:-1]), len(images)])
        return bool(levels) and Diagram.of(self.places, levels).digest == self.digest

    def _sorted(self, ranks: list[int]) -> list[Array]:
        """The levels, exchanged into the order of their ranks; none, if that takes too much room."""
        levels = list(self.levels)
        while unsorted := [at for at in range(len(ranks) - 1) if ranks[at] > ranks[at + 1]]:
            at = unsorted[0]
            if levels[at].size * self.states > _MOST_EXCHANGED:
                return []
            pairs = levels[at + 1][levels[at]].swapaxes(1, 2)
            levels[at + 1], upper = _distinct(pairs.reshape(-1, self.states))
            levels[at] = upper.reshape(-1, self.states)
            ranks[at], ranks[at + 1] = ranks[at + 1], ranks[at]
        return levels


def _distinct(rows: Array) -> tuple[Array, Array]:
    """The different rows in order, and which of those each row is."""
    whole = np.ascontiguousarray(rows, ">u4").view(f"V{4 * rows.shape[1]}").ravel()
    _, first, which = np.unique(whole, return_index=True, return_inverse=True)
    return rows[first].astype(np.int32), which
