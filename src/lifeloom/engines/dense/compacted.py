"""Stepping a large finite world that has few cells, at the cost of those cells.

Rows and columns that nothing can reach for some generations are left out, and the smaller world that
remains is stepped by the dense engine. It is then expanded, and compacted again around the new cells.
Twisted or shifted edges would no longer match, so such a world is stepped whole while a cell is near one.
"""

from dataclasses import dataclass, replace

import numpy as np

from lifeloom.cells import Blocks, Box
from lifeloom.cells.bitmaps import SIDE
from lifeloom.engines.base import Resources, Tracer
from lifeloom.engines.dense.engine import Dense, dense_engine
from lifeloom.jit import Array
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.surface import DEAD_EDGES, TORUS, Surface

_MARGIN = 2 * SIDE
"""This many empty cells are kept on every side of an occupied block."""
_SAFE_GENERATIONS = _MARGIN - 4
"""No cell can cross the margin in this many generations."""
_MIN_FIRST_SAVING = 4
"""Compacting starts only if it divides the area by at least this factor."""
_MIN_SAVING = 1.5
"""Compacting goes on while it divides the area by at least this factor."""
_CROWDED_GENERATIONS = 4096
"""A world that is too crowded to compact is stepped whole for this many generations."""
_CROSSING_GENERATIONS = 48
"""A world with cells near a twisted edge is stepped whole for this many generations."""
_MIN_GAP = 8
"""A world is compacted only if no cell is nearer than this to a twisted edge."""


@dataclass(frozen=True)
class _Layout:
    """The columns and the rows of blocks that are kept, each in rising order."""

    columns: Array
    rows: Array
    world: Box

    @classmethod
    def around(cls, pattern: PatternData) -> "_Layout":
        """Return the layout that keeps the margin around every occupied block of a pattern."""
        keys, world = pattern.content.blocks().regridded(0, 0).keys, pattern.frame
        columns = _lines_near(keys[:, 0], world.width, pattern.wrap)
        return cls(columns, _lines_near(keys[:, 1], world.height, pattern.wrap), world)

    @property
    def size(self) -> tuple[int, int]:
        """The compacted world's width and height. Only its last column and row can be partial."""
        width = len(self.columns) * SIDE - -self.world.width % SIDE
        return width, len(self.rows) * SIDE - -self.world.height % SIDE

    @property
    def saving(self) -> float:
        """The area of the whole world, divided by the area of the compacted world."""
        width, height = self.size
        return self.world.area / (width * height)

    def compacted(self, cells: Blocks) -> Blocks:
        """Return cells of the whole world at their positions in the compacted world."""
        cells = cells.regridded(0, 0)
        columns, rows = cells.keys.T
        keys = np.column_stack([self.columns.searchsorted(columns), self.rows.searchsorted(rows)])
        return Blocks(keys, cells.planes)

    def expanded(self, cells: Blocks) -> Blocks:
        """Return cells of the compacted world at their positions in the whole world."""
        cells = cells.regridded(0, 0)
        columns, rows = cells.keys.T
        return Blocks(np.column_stack([self.columns[columns], self.rows[rows]]), cells.planes)


def _lines_near(occupied: Array, side: int, wrap: bool) -> Array:
    """Return the rows (or columns) of blocks within the margin of an occupied row, and the last row."""
    offsets = np.append(np.arange(-_MARGIN, _MARGIN + SIDE, SIDE), _MARGIN + SIDE - 1)
    cells = (np.unique(occupied)[:, None] * SIDE + offsets).ravel()
    cells = cells % side if wrap else cells.clip(0, side - 1)
    return np.unique(np.append(cells, side - 1) // SIDE)


def is_worth_compacting(pattern: PatternData) -> bool:
    """Return whether a pattern is on a finite world of which most can be left out while it is stepped."""
    if not Dense.can_run(pattern.setting) or pattern.rule.fills_empty_space:
        return False
    if pattern.frame.area < _MIN_FIRST_SAVING * (2 * _MARGIN) ** 2:
        return False
    return _Layout.around(pattern).saving >= _MIN_FIRST_SAVING


def _safe_generations(pattern: PatternData) -> int:
    """Return the generations in which no cell can pass its margin, or reach a twisted edge."""
    box, world = pattern.content.extent, pattern.frame
    if pattern.wrap or pattern.surface.kind == DEAD_EDGES or not box:
        return _SAFE_GENERATIONS
    return min(_SAFE_GENERATIONS, box.x, box.y, world.right - box.right, world.bottom - box.bottom)


class Compacted(Tracer):
    """A tracer that steps a finite world with its empty rows and columns left out."""

    def __init__(self, pattern: PatternData, resources: Resources) -> None:
        self._setting, self._resources = pattern.setting, resources
        self._start_from(pattern)

    def _start_from(self, pattern: PatternData) -> None:
        """Put a pattern in a new dense engine, compacted if that is safe and worthwhile."""
        layout, safe = _Layout.around(pattern), _safe_generations(pattern)
        self._layout = layout if layout.saving >= _MIN_SAVING and safe >= _MIN_GAP else None
        if self._layout:
            surface = Surface(TORUS if pattern.wrap else DEAD_EDGES, *layout.size)
            cells = layout.compacted(pattern.content.blocks())
            pattern = PatternData(
                cells, replace(self._setting, surface=surface), pattern.generation
            )
        else:
            safe = _CROWDED_GENERATIONS if layout.saving < _MIN_SAVING else _CROSSING_GENERATIONS
        self._engine = dense_engine(pattern, self._resources)
        self._safe_until = pattern.generation + safe

    def _prepare_to_step(self, generations: int) -> int:
        """Return how many of `generations` can be stepped now, after compacting again if that is due."""
        if self.generation == self._safe_until:
            self._start_from(PatternData(self.cells(), self._setting, self.generation))
        return min(generations, self._safe_until - self.generation)

    @property
    def generation(self) -> int:
        return self._engine.generation

    @property
    def population(self) -> int:
        return self._engine.population

    def advance(self, generations: int) -> None:
        safe = self._prepare_to_step(generations)
        self._engine.advance(safe)

    def trace(self, generations: int) -> Array:
        safe = self._prepare_to_step(generations)
        return self._engine.populations(safe)

    def cells(self) -> Blocks:
        cells = self._engine.cells().blocks()
        return self._layout.expanded(cells) if self._layout else cells

    def blocks(self, region: Box) -> Blocks:
        return self.cells().blocks(region)
