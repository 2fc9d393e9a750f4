"""What the pointer can do, and the shapes that it draws."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from lifeloom import limits
from lifeloom.app.model.selection import Mode, Piece, Place, ageless
from lifeloom.cells import Blocks, Box, algebra
from lifeloom.cells.merging import ONLY_LEFT
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting

LONGEST_SIDE = 2**14
"""Of a shape, in cells: more than any screen has pixels."""


class Tool(Enum):
    """What the left button does."""

    DRAW = auto()
    LINE = auto()
    RECTANGLE = auto()
    SELECT = auto()
    MOVE = auto()

    @property
    def draws(self) -> bool:
        """Whether it gives cells a state."""
        return self not in (Tool.SELECT, Tool.MOVE)


@dataclass(frozen=True)
class Kit:
    """The tool, the state that it draws, and the way to paste."""

    tool: Tool = Tool.DRAW
    state: int = 1
    mode: Mode = Mode.OR


@dataclass(frozen=True)
class Drag:
    """The left button, held down."""

    kit: Kit
    start: Place
    end: Place
    revision: int
    """The workspace's, when it began."""
    carried: Piece | None = None
    """The selection, if it began in that."""
    shift: bool = False
    """Whether Shift is held: a line keeps to eight directions, and a rectangle is filled."""

    @property
    def box(self) -> Box:
        """That from its start to its end."""
        return Box(*self.start, 1, 1).union(Box(*self.end, 1, 1))

    @property
    def offset(self) -> Place:
        """How far it has gone."""
        return self.end[0] - self.start[0], self.end[1] - self.start[1]

    def shape(self, setting: Setting) -> PatternData:
        """Its line or rectangle, as far as that is in the world. State 0 is drawn as 1."""
        box = self.box
        limits.check(max(box.width, box.height), LONGEST_SIDE, "cells across", "zoom in to draw")
        if self.kit.tool == Tool.RECTANGLE:
            cells = _solid(box)
            if not self.shift and min(box.width, box.height) > 2:
                cells = algebra.combined(cells, _solid(box.grown(-1)), ONLY_LEFT)
        else:
            snapped = self.shift and self.kit.tool == Tool.LINE
            cells = _line(self.start, _snapped(self.offset) if snapped else self.offset)
        cells = cells.recoded(np.array([0, setting.rule.codes[self.kit.state or 1]]))
        inside = setting.surface.part_of(cells.extent or box)
        return PatternData(algebra.cropped(cells, inside), ageless(setting))


def _solid(box: Box) -> algebra.Cells:
    return Blocks.from_array(np.ones((box.height, box.width), bool)).moved(box.x, box.y)


def _line(start: Place, offset: Place) -> Blocks:
    steps = max(*map(abs, offset), 1)
    points = (2 * np.arange(steps + 1)[:, None] * offset + steps) // (2 * steps)
    return Blocks.from_points(points, start)


def _snapped(offset: Place) -> Place:
    """The nearest of the directions in which gliders and spaceships fly."""
    length = max(map(abs, offset))
    dx, dy = (0 if 2 * abs(each) < length else length * (1 if each > 0 else -1) for each in offset)
    return dx, dy
