"""What a `World` and a `Pattern` both tell of their cells."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from lifeloom.cells import Blocks, Box
from lifeloom.cells.blocks import check_listable, check_picturable
from lifeloom.cells.coordinates import checked_box, coordinate
from lifeloom.errors import CustomLifeException
from lifeloom.formats import writing
from lifeloom.formats.registry import format_of, is_picture
from lifeloom.formats.textgrid import draw
from lifeloom.jit import Array
from lifeloom.model.arrays import array_of
from lifeloom.model.pattern_data import HasSetting, PatternData
from lifeloom.runtime.files import PathLike
from lifeloom.text import format_number

Region = tuple[int, int, int, int]
"""`(x, y, width, height)`"""


class CellQueries(HasSetting, ABC):
    """Cells at one generation. Coordinates are `(x, y)`, with y down, and arrays are indexed `[y, x]`."""

    @abstractmethod
    def pattern(self) -> PatternData:
        """The cells, as a value."""

    @property
    @abstractmethod
    def population(self) -> int:
        """How many cells are alive."""

    @property
    @abstractmethod
    def bounding_box(self) -> Box | None:
        """`(x, y, width, height)` of the live cells, or None if there are none."""

    @abstractmethod
    def _blocks(self, box: Box | None) -> tuple[Box, Blocks]:
        """A box, by default the frame, and the cells in it."""

    @abstractmethod
    def _code(self, x: int, y: int) -> int:
        """That of a cell of the surface."""

    def __getitem__(self, cell: tuple[int, int]) -> bool:
        """Whether the cell at `[x, y]` is alive."""
        return bool(self._code(*self._checked(cell)) & 1)

    def state(self, x: int, y: int) -> int:
        """A cell's state, from 0 to `rule.states - 1`."""
        return int(self.setting.state_of(self._code(*self._checked((x, y)))))

    def age(self, x: int, y: int) -> int:
        """A cell's age, from 1; or 0 if it is dead. Without aging every live cell is 1."""
        return int(self.setting.age_of(self._code(*self._checked((x, y)))))

    def cells(self) -> Array:
        """An `(n, 2)` int64 array of the live cells' x and y, in reading order."""
        check_listable(self.population)
        blocks = self.pattern().content.alive().blocks()
        return blocks.placed(blocks.offsets())

    def states(self) -> Array:
        """An `(n, 3)` int64 array of x, y and state for every cell that is not 0, in reading order."""
        check_listable(self.population)
        blocks = self.pattern().content.blocks()
        points, codes = blocks.coded_offsets()
        return np.column_stack([blocks.placed(points), self.setting.state_of(codes)])

    def to_array(self, box: Region | None = None) -> Array:
        """The live cells of a box as bools: by default of a finite world, or else the bounding box."""
        frame, blocks = self._blocks(_picturable(box))
        return blocks.to_array(frame)

    def ages(self, box: Region | None = None) -> Array:
        """The same rectangle as uint16 ages, as `age` gives them."""
        frame, blocks = self._blocks(_picturable(box))
        return np.asarray(self.setting.age_of(blocks.to_codes(frame)), np.uint16)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        """The rectangle of `to_array`: bools under a two-state rule, else uint8 states."""
        if copy is False:
            raise ValueError("the cells are packed, so an array of them is always a copy")
        frame, blocks = self._blocks(None)
        return np.asarray(array_of(blocks, frame, self.rule), dtype)

    def save(self, path: PathLike, cells_only: bool = False, *, format: str | None = None) -> None:
        """Write a file atomically, in the format of its extension unless one is named.

        A format that cannot hold the rule, states, surface or aging is refused, unless `cells_only`.
        A `.png` is a picture.
        """
        if is_picture(path, format):
            from lifeloom.render.pictures import save_picture

            save_picture(self.pattern(), path)
        else:
            writing.write(self.pattern(), path, format_of(path, format), cells_only)

    def show(self) -> None:
        """Draw it: as a picture in a notebook, or else in the terminal."""
        from lifeloom.render.terminal import show

        show(self)

    def dumps(self, format: str = "rle", cells_only: bool = False) -> str:
        """What `save` would write, as text."""
        return writing.text(self.pattern(), format_of("", format), cells_only)

    def __str__(self) -> str:
        """The rectangle of `to_array`, in `*` and `-`."""
        return draw(self.to_array())[:-1].decode()

    def _summary(self, generation: int) -> str:
        shape = self.surface.title.removesuffix(" world").removesuffix(" plane")
        aging = f", max age {self.max_age}" if self.max_age else ""
        figures = (
            f"generation {format_number(generation)}, population {format_number(self.population)}"
        )
        return f"{shape}, {self.rule}{aging}, {figures}"

    __iter__ = None  # or Python would try self[0], self[1] and so on

    def _checked(self, cell: tuple[int, int]) -> tuple[int, int]:
        if not (isinstance(cell, tuple) and len(cell) == 2):
            raise CustomLifeException(f"a cell is named by [x, y], not {cell!r:.60}")
        x, y = coordinate(cell[0], "x"), coordinate(cell[1], "y")
        if self.size:
            self.surface.check_inside(x, y)
        return x, y


def _picturable(box: Region | None) -> Box | None:
    if box is None:
        return None
    check_picturable(checked := checked_box(box))
    return checked
