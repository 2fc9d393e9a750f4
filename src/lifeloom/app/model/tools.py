"""The mouse tools, and the lines and rectangles that they draw."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from lifeloom import limits
from lifeloom.app.model.selection import BoxedPattern, PasteMode, Position, without_aging
from lifeloom.cells import Blocks, Box, algebra
from lifeloom.cells.blocks.merging import ONLY_LEFT
from lifeloom.cells.tilings import Tiling
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.rules.looks import tiling_of

LONGEST_SIDE = 2**14
"""The longest side of a drawn shape, in cells. No screen has this many pixels across."""
_SAMPLES_PER_TRIANGLE = 8
"""The points of a line that are tested for each triangle of its length, so that it has no gap."""


class Tool(Enum):
    """What the left mouse button does. `MOVE` pans the view."""

    DRAW = auto()
    LINE = auto()
    RECTANGLE = auto()
    SELECT = auto()
    MOVE = auto()

    @property
    def draws(self) -> bool:
        """Whether the tool sets the states of cells."""
        return self not in (Tool.SELECT, Tool.MOVE)


@dataclass(frozen=True)
class ToolOptions:
    """The chosen tool, the cell state that it draws, and the paste mode."""

    tool: Tool = Tool.DRAW
    state: int = 1
    mode: PasteMode = PasteMode.OR


@dataclass(frozen=True)
class Drag:
    """A drag with the left mouse button, from the cell `start` to the cell `end` so far."""

    options: ToolOptions
    start: Position
    end: Position
    revision: int
    """The workspace's revision when the drag began."""
    moving: BoxedPattern | None = None
    """The selected cells that are being dragged, if the drag began inside the selection."""
    shift: bool = False
    """Whether Shift is held: a line keeps to the grid's main directions, and a rectangle is filled."""

    @property
    def box(self) -> Box:
        """The smallest box that holds both the start and the end of the drag."""
        return Box(*self.start, 1, 1).union(Box(*self.end, 1, 1))

    @property
    def offset(self) -> Position:
        """The (dx, dy) from the start of the drag to its end."""
        return self.end[0] - self.start[0], self.end[1] - self.start[1]

    def shape(self, setting: Setting) -> PatternData:
        """Return the drag's line or rectangle as a pattern, cropped to the world.

        An erasing drag, whose state is 0, gives cells of state 1 so that the shape is not empty.
        """
        box = self.box
        limits.check(max(box.width, box.height), LONGEST_SIDE, "cells across", "zoom in to draw")
        if self.options.tool == Tool.RECTANGLE:
            cells = _solid(box)
            if not self.shift and min(box.width, box.height) > 2:
                cells = algebra.combined(cells, _solid(box.grown(-1)), ONLY_LEFT)
        else:
            tiling, offset = tiling_of(setting.rule), self.offset
            if self.shift and self.options.tool == Tool.LINE:
                offset = (
                    _snapped_on_hexagons(offset) if tiling is Tiling.HEXAGONS else _snapped(offset)
                )
            cells = _line(self.start, offset, tiling)
        cells = cells.recoded(np.array([0, setting.rule.codes[self.options.state or 1]]))
        inside = setting.surface.part_of(cells.extent or box)
        return PatternData(algebra.cropped(cells, inside), without_aging(setting))


def _solid(box: Box) -> algebra.Cells:
    return Blocks.from_array(np.ones((box.height, box.width), bool)).moved(box.x, box.y)


def _line(start: Position, offset: Position, tiling: Tiling) -> Blocks:
    """Return an unbroken straight line of cells from `start` to `start + offset`."""
    steps = max(*map(abs, offset), 1)
    if tiling is Tiling.SQUARES:
        points = (2 * np.arange(steps + 1)[:, None] * offset + steps) // (2 * steps)
        return Blocks.from_points(points, start)
    dx, dy = offset
    # A line has one hexagon for each step between neighbours, and every triangle that it crosses.
    steps = max(steps, abs(dx - dy)) if tiling is Tiling.HEXAGONS else _SAMPLES_PER_TRIANGLE * steps
    x, y = start[0] % 2, start[1] % 2
    ends = np.array([tiling.centre(x, y), tiling.centre(x + dx, y + dy)], float)
    points = np.stack(tiling.cells_at(*np.linspace(ends[0], ends[1], steps + 1).T), axis=1)
    return Blocks.from_points(np.unique(points, axis=0), (start[0] - x, start[1] - y))


def _snapped_on_hexagons(offset: Position) -> Position:
    """Return an offset snapped to the nearest of the six directions in which hexagons touch."""
    dx, dy = offset
    choices = (dx - dy // 2, 0), (0, dy - dx // 2), ((dx + dy) // 2,) * 2
    x, y = max(choices, key=lambda choice: max(map(abs, choice)))
    return x, y


def _snapped(offset: Position) -> Position:
    """Return an offset snapped to the nearest horizontal, vertical or diagonal direction."""
    length = max(map(abs, offset))

    def snap(distance: int) -> int:
        if 2 * abs(distance) < length:
            return 0
        return length if distance > 0 else -length

    return snap(offset[0]), snap(offset[1])
