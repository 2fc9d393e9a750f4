"""The rule and the surface of a search, as tables, and the numbering of neighbourhoods."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lifeloom.api.pattern import Pattern
from lifeloom.cells import Box
from lifeloom.cells.geometry import Symmetry
from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array
from lifeloom.model.surface import DEAD_EDGES, Surface
from lifeloom.rules import LifeLike
from lifeloom.rules.public import Rule, unwrap_rule

OFFSETS = [(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]
"""The cells of a neighbourhood, row by row."""
BITS = 256 >> np.arange(9)
"""What each of those cells, if it is alive, adds to the number of the neighbourhood."""
CENTRE = 4
"""The index of a neighbourhood's own cell in `OFFSETS` and `BITS`."""
ALIVE = int(BITS[CENTRE])
"""The bit of a neighbourhood that says that its own cell is alive."""
NEIGHBOURS = [(dx, dy, bit) for (dx, dy), bit in zip(OFFSETS, BITS.tolist(), strict=True)]
"""Each of the `OFFSETS` with its bit, as plain numbers."""
DEAD = -1
"""Stands in for the index of a cell that is always dead, such as one past a dead edge."""


@dataclass(frozen=True, eq=False)
class Space:
    """A two-state rule on the 3 x 3 square, and the surface that it runs on."""

    rule: Rule
    surface: Surface
    table: Array
    """For each of the 512 neighbourhoods, whether its centre is alive in the next generation."""
    symmetries: tuple[Symmetry, ...]
    """The turns and reflections that leave the rule as it is."""

    @classmethod
    def of(cls, pattern: Pattern) -> Self:
        """Return the space that a pattern lives in, or refuse a space that cannot be searched."""
        if pattern.max_age:
            raise CustomLifeException(
                "a search cannot use aging",
                for_programs="; turn it off with pattern.copy(max_age=None)",
                for_window="; turn it off first",
            )
        table = _table_of(pattern.rule)
        if table[0] and not pattern.surface.box:
            raise CustomLifeException(
                f"{pattern.rule!s:.100} has B0, so it fills all empty space; under such a rule, only "
                "predecessors and completions in a finite world can be searched for"
            )
        return cls(pattern.rule, pattern.surface, table, tuple(pattern.rule.symmetries))

    @classmethod
    def plane(cls, rule: str | Rule) -> Self:
        """Return the unbounded plane under a rule."""
        empty = Pattern.from_cells([], rule=rule)
        if empty.surface.size:
            raise CustomLifeException(
                f"this search is on the unbounded plane; leave :{empty.surface} out of the rule"
            )
        return cls.of(empty)

    def pattern(self, cells: Array) -> Pattern:
        """Return the pattern of some `(x, y)` rows in this space."""
        return Pattern.from_cells(cells, rule=self.rule, surface=self.surface)

    def grown(self, box: Box, margin: int) -> Box:
        """Return a box with a margin along each endless side, and the whole of each bounded side."""
        return self.surface.frame(box.grown(margin)) or box

    def padded_indices(self, box: Box) -> Array:
        """Return the `[y, x]` array of the indices of a box's cells, with a border of one cell.

        The border holds the cells that lie across joined edges, and `DEAD` elsewhere. The box must
        cover the whole of each bounded side.
        """
        indices = np.arange(box.area, dtype=np.int32).reshape(box.height, box.width)
        padded = np.pad(indices, 1, constant_values=DEAD)
        if self.surface.kind == DEAD_EDGES:
            return padded
        if self.surface.box:
            ghosts, sources = self.surface.ghosts()
            padded[ghosts[:, 1] + 1, ghosts[:, 0] + 1] = indices[sources[:, 1], sources[:, 0]]
        elif self.surface.width:
            padded[1:-1, [0, -1]] = indices[:, [-1, 0]]
        else:
            padded[[0, -1], 1:-1] = indices[[-1, 0], :]
        return padded


def neighbourhoods_of(cells: Sequence[tuple[int, int]]) -> dict[tuple[int, int], int]:
    """Return the neighbourhood of each of some live cells, and then of each dead cell next to them."""
    neighbourhoods = {(cell[0], cell[1]): 0 for cell in cells}
    for x, y in cells:
        for dx, dy, bit in NEIGHBOURS:
            neighbourhoods[x - dx, y - dy] = neighbourhoods.get((x - dx, y - dy), 0) | bit
    return neighbourhoods


def is_stable(cells: Sequence[tuple[int, int]], table: Sequence[bool] | Array) -> bool:
    """Return whether some cells step to themselves under a rule's table."""
    return all(table[each] == bool(each & ALIVE) for each in neighbourhoods_of(cells).values())


def _table_of(rule: Rule) -> Array:
    """Return the next state of each of the 512 neighbourhoods, or refuse a rule that has no such table."""
    inner = unwrap_rule(rule)
    if isinstance(inner, LifeLike):
        return np.array([inner.table >> each & 1 for each in range(512)], bool)
    is_uniform = inner.is_invariant_under_shift(1, 0) and inner.is_invariant_under_shift(0, 1)
    if rule.states != 2 or inner.reach > 1 or not is_uniform:
        raise CustomLifeException(
            f"a search needs a two-state rule on the 3 x 3 square, which {rule!s:.100} is not"
        )
    # A rule from a file or a function has no such table, so all the neighbourhoods are stepped side by side.
    cells = [
        (3 * neighbourhood + 1 + dx, 1 + dy)
        for neighbourhood in range(512)
        for (dx, dy), bit in zip(OFFSETS, BITS, strict=True)
        if neighbourhood & bit
    ]
    stepped = Pattern.from_cells(cells, rule=rule, size=(3 * 512, 3)).after(1)
    return stepped.to_array()[1, 1::3].astype(bool)
