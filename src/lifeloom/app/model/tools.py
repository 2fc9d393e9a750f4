"""The mouse tools, and the lines and rectangles that they draw."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from lifeloom import limits
from lifeloom.app.model.selection import BoxedPattern, PasteMode, Position, without_aging
from lifeloom.cells import Blocks, Box, algebra
from lifeloom.cells.blocks.merging import ONLY_LEFT
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting

LONGEST_SIDE = 2**14
"""The longest side of a drawn shape, in cells. No screen has this many pixels across."""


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
    """Whether Shift is held: a line keeps to eight directions, and a rectangle is filled."""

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
            snapped = self.shift and self.options.tool == Tool.LINE
            cells = _line(self.start, _snapped(self.offset) if snapped else self.offset)
        cells = cells.recoded(np.array([0, setting.rule.codes[self.options.state or 1]]))
        inside = setting.surface.part_of(cells.extent or box)
        return PatternData(algebra.cropped(cells, inside), without_aging(setting))


def _solid(box: Box) -> algebra.Cells:
    return Blocks.from_array(np.ones((box.height, box.width), bool)).moved(box.x, box.y)


def _line(start: Position, offset: Position) -> Blocks:
    """Return an unbroken straight line of cells from `start` to `start + offset`."""
    steps = max(*map(abs, offset), 1)
    points = (2 * np.arange(steps + 1)[:, None] * offset + steps) // (2 * steps)
    return Blocks.from_points(points, start)


def _snapped(offset: Position) -> Position:
    """Return an offset snapped to the nearest horizontal, vertical or diagonal direction."""
    length = max(map(abs, offset))

    def snap(distance: int) -> int:
        if 2 * abs(distance) < length:
            return 0
        return length if distance > 0 else -length

    return snap(offset[0]), snap(offset[1])
