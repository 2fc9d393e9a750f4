"""Stepping a large finite world that has few cells, at the cost of those cells.

Rows and columns that nothing can reach for some generations are left out, and the smaller world that
remains is stepped by the dense engine. It is then expanded, and compacted again around the new cells.
"""

from dataclasses import dataclass, replace

import numpy as np

from lifeloom.cells import Blocks, Box
from lifeloom.cells.bitmaps import SIDE
from lifeloom.engines.dense.transposed import dense_engine
from lifeloom.engines.engine import Resources, Tracer
from lifeloom.moment import Moment
from lifeloom.native import Array
from lifeloom.surface import DEAD_EDGES

_MARGIN = 4 * SIDE
"""The empty cells that are kept on every side of an occupied block."""
_SAFE_GENERATIONS = _MARGIN - 8
_LEAST_SAVING = 4  # the whole world's area, divided by the compacted world's
_UNCOMPACTED_GENERATIONS = 4096  # before a crowded world is looked at again


@dataclass(frozen=True)
class _Layout:
    """The columns and the rows of blocks that are kept, each in rising order."""

    columns: Array
    rows: Array
    world: Box

    @classmethod
    def around(cls, moment: Moment) -> "_Layout":
        keys, world = moment.content.blocks().regridded(0, 0).keys, moment.frame
        columns = _lines_near(keys[:, 0], world.width, moment.wrap)
        return cls(columns, _lines_near(keys[:, 1], world.height, moment.wrap), world)

    @property
    def size(self) -> tuple[int, int]:
        """The compacted world's width and height. Only its last column and row can be partial."""
        width = len(self.columns) * SIDE - -self.world.width % SIDE
        return width, len(self.rows) * SIDE - -self.world.height % SIDE

    @property
    def is_worthwhile(self) -> bool:
        width, height = self.size
        return _LEAST_SAVING * width * height <= self.world.area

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


def is_worth_compacting(moment: Moment) -> bool:
    """Return whether most of a finite world can be left out while it is stepped."""
    surface = moment.surface
    if moment.rule.fills_empty_space or not (surface.wrap or surface.kind == DEAD_EDGES):
        return False
    return moment.frame.area > _LEAST_SAVING * _MARGIN**2 and _Layout.around(moment).is_worthwhile


class Compacted(Tracer):
    """A world with dead edges, or a plain torus, with its empty rows and columns left out."""

    def __init__(self, moment: Moment, resources: Resources) -> None:
        self._setting, self._resources = moment.setting, resources
        self._start_from(moment)

    def _start_from(self, moment: Moment) -> None:
        layout = _Layout.around(moment)
        self._layout = layout if layout.is_worthwhile else None
        if self._layout:
            setting = replace(self._setting, surface=moment.surface.resized(layout.size))
            moment = Moment(layout.compacted(moment.content.blocks()), setting, moment.generation)
        self._engine = dense_engine(moment, self._resources)
        safe = _SAFE_GENERATIONS if self._layout else _UNCOMPACTED_GENERATIONS
        self._safe_until = moment.generation + safe

    def _safe_part_of(self, generations: int) -> int:
        """Return how many of some generations can be stepped, after compacting again if need be."""
        if self.generation == self._safe_until:
            self._start_from(Moment(self.cells(), self._setting, self.generation))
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
