"""The queries that a `World` and a `Pattern` both answer about their cells."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

import numpy as np

from lifeloom.cells import Blocks, Box
from lifeloom.cells.blocks import check_grid_size, check_listable
from lifeloom.cells.coordinates import checked_box, coordinate
from lifeloom.errors import CustomLifeException
from lifeloom.formats import writing
from lifeloom.formats.registry import asks_for_png, output_format
from lifeloom.formats.textgrid import format_rows
from lifeloom.jit import Array
from lifeloom.model.arrays import array_of
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.model.surface import Size, Surface
from lifeloom.rules.public import Rule
from lifeloom.runtime.files import PathLike
from lifeloom.text import format_number

if TYPE_CHECKING:
    from lifeloom.render.drawable import DrawableWorld

Region = tuple[int, int, int, int]
"""A box as users give it: `(x, y, width, height)`."""


class CellSource(ABC):
    """A `World`, a `Pattern` or a `Grid`: anything that users may give where cells are wanted."""

    __slots__ = ()

    @abstractmethod
    def _pattern_data(self) -> PatternData:
        """Return the present generation as the internal value."""


def as_pattern_data(given: object) -> PatternData:
    """Return the present generation of a world, a pattern or a grid, as the internal value."""
    if not isinstance(given, CellSource):
        raise CustomLifeException(
            f"expected a Pattern or a World, not {given!r:.60}; Pattern.load opens one by name"
        )
    return given._pattern_data()


class CellQueries(CellSource):
    """The cells of one generation. Coordinates are `(x, y)`, with y down. Arrays are indexed `[y, x]`."""

    __slots__ = ()

    @property
    @abstractmethod
    def _setting(self) -> Setting:
        """The rule, surface and aging."""

    @property
    def rule(self) -> Rule:
        """The rule. `str(rule)` is its canonical spelling."""
        return Rule(self._setting.rule)

    @property
    def surface(self) -> Surface:
        """Where the cells end, and how the edges are joined. `str(surface)` is Golly's suffix."""
        return self._setting.surface

    @property
    def size(self) -> Size | None:
        """The surface's `(width, height)`, with None for an endless side; or None for the plane."""
        return self._setting.surface.size

    @property
    def wrap(self) -> bool:
        """Whether the surface is the plain torus."""
        return self._setting.surface.wrap

    @property
    def max_age(self) -> int | None:
        """The greatest age that a cell can have, or None without aging."""
        return self._setting.max_age

    @property
    @abstractmethod
    def generation(self) -> int:
        """The number of generations that have passed."""

    @property
    def frame(self) -> Box | None:
        """The whole of each bounded side and, along an endless side, the bounding box.

        The frame is None on the plane if no cell is alive.
        """
        return self.surface.box or self.surface.frame(self.bounding_box)

    @property
    @abstractmethod
    def extent(self) -> Box | None:
        """The `frame`, enlarged to hold any marks on dead cells."""

    @property
    @abstractmethod
    def population(self) -> int:
        """The number of live cells."""

    @property
    @abstractmethod
    def bounding_box(self) -> Box | None:
        """The `(x, y, width, height)` of the live cells, or None if there are none."""

    @abstractmethod
    def _blocks(self, box: Box | None) -> tuple[Box, Blocks]:
        """Return a box, which is the frame if None is given, and the cells in that box."""

    @abstractmethod
    def _code(self, x: int, y: int) -> int:
        """Return the code of a cell that lies on the surface."""

    def __getitem__(self, cell: tuple[int, int]) -> bool:
        """Return whether the cell at `[x, y]` is alive."""
        return bool(self._code(*self._checked(cell)) & 1)

    def state(self, x: int, y: int) -> int:
        """Return a cell's state, from 0 to `rule.states - 1`."""
        return int(self._setting.state_of(self._code(*self._checked((x, y)))))

    def age(self, x: int, y: int) -> int:
        """Return a cell's age from 1, or 0 if the cell is dead. Without aging every live cell is 1."""
        return int(self._setting.age_of(self._code(*self._checked((x, y)))))

    def cells(self) -> Array:
        """Return an `(n, 2)` int64 array of the live cells' x and y, in reading order."""
        check_listable(self.population)
        blocks = self._pattern_data().cells.alive().to_blocks()
        return blocks.to_coordinates(blocks.offsets())

    def states(self) -> Array:
        """Return an `(n, 3)` int64 array of x, y and state for each cell that is not 0, in reading order."""
        check_listable(self.population)
        blocks = self._pattern_data().cells.to_blocks()
        points, codes = blocks.coded_offsets()
        return np.column_stack([blocks.to_coordinates(points), self._setting.state_of(codes)])

    def to_array(self, box: Region | None = None) -> Array:
        """Return a `[y, x]` bool array of which cells in a box are alive. The default box is `frame`."""
        frame, blocks = self._blocks(_checked_region(box))
        return blocks.to_array(frame)

    def ages(self, box: Region | None = None) -> Array:
        """Return a `[y, x]` uint16 array of the ages in a box. The default box is `frame`."""
        frame, blocks = self._blocks(_checked_region(box))
        return np.asarray(self._setting.age_of(blocks.to_codes(frame)), np.uint16)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        """Return the `frame` as a `[y, x]` array: bools under a two-state rule, or else uint8 states."""
        if copy is False:
            raise ValueError("the cells are packed, so an array of them is always a copy")
        frame, blocks = self._blocks(None)
        return np.asarray(array_of(blocks, frame, self._setting.rule), dtype)

    def save(self, path: PathLike, cells_only: bool = False, *, format: str | None = None) -> None:
        """Write a file atomically, in the format of its extension unless one is named.

        A format that cannot hold the rule, states, surface or aging is refused, unless `cells_only`.
        A `.png` is a picture.
        """
        if asks_for_png(path, format):
            from lifeloom.render.pictures import save_picture

            save_picture(self._pattern_data(), path)
        else:
            writing.write(self._pattern_data(), path, output_format(path, format), cells_only)

    def show(self) -> None:
        """Draw the cells: as a picture in a notebook, or else in the terminal."""
        from lifeloom.render.terminal import show

        show(self._drawable(), self)

    def _repr_png_(self) -> bytes:
        from lifeloom.render.pictures import thumbnail

        return thumbnail(self._drawable())

    @abstractmethod
    def _drawable(self) -> "DrawableWorld | PatternData":
        """Return what the renderer draws. A world is sampled in its engine, which copies no cells."""

    def dumps(self, format: str = "rle", cells_only: bool = False) -> str:
        """Return the text that `save` would write in a format."""
        return writing.encode_as_text(self._pattern_data(), output_format("", format), cells_only)

    def __str__(self) -> str:
        """Return the `frame` as lines of text, with `*` for alive and `-` for dead."""
        return format_rows(self.to_array())[:-1].decode()

    def _summary(self) -> str:
        """Return the surface, rule, generation and population in words, for `repr`."""
        shape = self.surface.title.removesuffix(" world").removesuffix(" plane")
        aging = f", max age {self.max_age}" if self.max_age else ""
        figures = f"generation {format_number(self.generation)}, population {format_number(self.population)}"
        return f"{shape}, {self.rule}{aging}, {figures}"

    __iter__ = None  # Without this, Python would iterate by trying self[0], self[1] and so on.

    def _checked(self, cell: tuple[int, int]) -> tuple[int, int]:
        """Return a cell's `(x, y)` as ints. A cell that is not on the surface is refused."""
        if not (isinstance(cell, tuple) and len(cell) == 2):
            raise CustomLifeException(f"a cell is named by [x, y], not {cell!r:.60}")
        x, y = coordinate(cell[0], "x"), coordinate(cell[1], "y")
        if self.size:
            self.surface.check_inside(x, y)
        return x, y


def _checked_region(box: Region | None) -> Box | None:
    """Return a user's box as a `Box`, or None for None. A box too large for an array is refused."""
    if box is None:
        return None
    checked = checked_box(box)
    check_grid_size(checked)
    return checked
