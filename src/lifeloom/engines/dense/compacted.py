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
from lifeloom.engines.dense.transposed import dense_engine
from lifeloom.jit import Array
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.surface import DEAD_EDGES, TORUS, Surface

_MARGIN = 2 * SIDE
"""The empty cells that are kept on every side of an occupied block."""
_SAFE_GENERATIONS = _MARGIN - 4
_LEAST_SAVING, _LEAST_FIRST_SAVING = (
    1.5,
    4,
)  # the whole world's area, divided by the compacted one's
_CROWDED_GENERATIONS = 4096  # before a crowded world is looked at again
_CROSSING_GENERATIONS = 48  # before a world with cells near a twisted edge is looked at again
_LEAST_GAP = 8  # cells, between a twisted edge and the nearest cell


@dataclass(frozen=True)
class _Layout:
    """The columns and the rows of blocks that are kept, each in rising order."""

    columns: Array
    rows: Array
    world: Box

    @classmethod
    def around(cls, moment: PatternData) -> "_Layout":
        keys, world = moment.content.blocks().regridded(0, 0).keys, moment.frame
        columns = _lines_near(keys[:, 0], world.width, moment.wrap)
        return cls(columns, _lines_near(keys[:, 1], world.height, moment.wrap), world)

    @property
    def size(self) -> tuple[int, int]:
        """The compacted world's width and height. Only its last column and row can be partial."""
        width = len(self.columns) * SIDE - -self.world.width % SIDE
        return width, len(self.rows) * SIDE - -self.world.height % SIDE

    @property
    def saving(self) -> float:
        width, height = self.size
        return self.world.area / (width * height)

    def compacted(self, cells: Blocks) -> Blocks:
        cells = cells.regridded(0, 0)
        columns, rows = cells.keys.T
        keys = np.column_stack([self.columns.searchsorted(columns), self.rows.searchsorted(rows)])
        return Blocks(keys, cells.planes)

    def expanded(self, cells: Blocks) -> Blocks:
        cells = cells.regridded(0, 0)
        columns, rows = cells.keys.T
        return Blocks(np.column_stack([self.columns[columns], self.rows[rows]]), cells.planes)


def _lines_near(occupied: Array, side: int, wrap: bool) -> Array:
    """Return the rows or columns of blocks within the margin of the occupied ones, and the last."""
    offsets = np.append(np.arange(-_MARGIN, _MARGIN + SIDE, SIDE), _MARGIN + SIDE - 1)
    cells = (np.unique(occupied)[:, None] * SIDE + offsets).ravel()
    cells = cells % side if wrap else cells.clip(0, side - 1)
    return np.unique(np.append(cells, side - 1) // SIDE)


def is_worth_compacting(moment: PatternData) -> bool:
    """Return whether most of a finite world can be left out while it is stepped."""
    if (
        moment.rule.fills_empty_space
        or moment.frame.area < _LEAST_FIRST_SAVING * (2 * _MARGIN) ** 2
    ):
        return False
    return _Layout.around(moment).saving >= _LEAST_FIRST_SAVING


def _safe_generations(moment: PatternData) -> int:
    """Return the generations in which no cell can pass its margin, or reach a twisted edge."""
    box, world = moment.content.extent, moment.frame
    if moment.wrap or moment.surface.kind == DEAD_EDGES or not box:
        return _SAFE_GENERATIONS
    return min(_SAFE_GENERATIONS, box.x, box.y, world.right - box.right, world.bottom - box.bottom)


class Compacted(Tracer):
    """A finite world, with its empty rows and columns left out."""

    def __init__(self, moment: PatternData, resources: Resources) -> None:
        self._setting, self._resources = moment.setting, resources
        self._start_from(moment)

    def _start_from(self, moment: PatternData) -> None:
        layout, safe = _Layout.around(moment), _safe_generations(moment)
        self._layout = layout if layout.saving >= _LEAST_SAVING and safe >= _LEAST_GAP else None
        if self._layout:
            surface = Surface(TORUS if moment.wrap else DEAD_EDGES, *layout.size)
            cells = layout.compacted(moment.content.blocks())
            moment = PatternData(cells, replace(self._setting, surface=surface), moment.generation)
        else:
            safe = _CROWDED_GENERATIONS if layout.saving < _LEAST_SAVING else _CROSSING_GENERATIONS
        self._engine = dense_engine(moment, self._resources)
        self._safe_until = moment.generation + safe

    def _safe_part_of(self, generations: int) -> int:
        """Return how many of some generations can be stepped, after compacting again if need be."""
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
        safe = self._safe_part_of(generations)
        self._engine.advance(safe)

    def trace(self, generations: int) -> Array:
        safe = self._safe_part_of(generations)
        return self._engine.populations(safe)

    def cells(self) -> Blocks:
        cells = self._engine.cells().blocks()
        return self._layout.expanded(cells) if self._layout else cells

    def blocks(self, region: Box) -> Blocks:
        return self.cells().blocks(region)
