"""Holding a snapshot's cells as arrays of numbers, which are far smaller than a dict for each cell."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from lifeloom.cells import Blocks
from lifeloom.checks import whole_number
from lifeloom.errors import CustomLifeException
from lifeloom.formats.parsing.blocks_builder import BlocksBuilder
from lifeloom.formats.parsing.cell_lists import parse_short_integers
from lifeloom.formats.source_text import SourceText, errors_located, parse_integer
from lifeloom.jit import Array
from lifeloom.model.setting import Setting
from lifeloom.model.surface import check_inside

Locator = Callable[[int | None], str]
"""A function that returns the location in the file of the cell with an index, or of the world for None."""

_BYTES_PER_CELL = 24


@dataclass(frozen=True)
class _CellError:
    """An error in the attribute of a cell. `cell` is the cell's index within its batch."""

    cell: int
    error: CustomLifeException


class CellTable:
    """The cells of a snapshot, which the parser adds in batches.

    Errors are only raised by `blocks`, because the world's attributes decide which of a cell's attributes
    matter, and they may come last in the file.
    """

    def __init__(self, source: SourceText) -> None:
        self._source = source
        self._batches: list[tuple[int, dict[str, Array | _CellError]]] = []
        self.count = 0

    def add(self, cells: Sequence[Mapping[str, Any]]) -> None:
        """Append a batch of cells, each given as a mapping of its attributes."""
        if not cells:
            return
        columns = {name: _parse_column(cells, name) for name in ("x", "y")}
        if not isinstance(columns["x"], _CellError) and max(map(len, cells)) > len(columns):
            for name in {"age", "state"} & set().union(*cells):
                columns[name] = _parse_column(cells, name, default=1)
        self._batches.append((self.count, columns))
        self.count += len(cells)
        self._source.require_memory(_BYTES_PER_CELL * self.count)

    def blocks(self, size: tuple[int, int], setting: Setting, locate: Locator) -> Blocks:
        """Return all the cells. Refuse any that is outside `size` or has a state that `setting` lacks."""
        builder = BlocksBuilder(self._source)
        for first, columns in self._batches:
            part = _batch_to_blocks(columns, size, setting, first, locate)
            builder.add(part, reader_bytes=_BYTES_PER_CELL * self.count)
        return builder.blocks()


def third_attribute(setting: Setting) -> str:
    """Return the attribute that each cell has besides x and y: "age", "state", or "" for none."""
    if setting.max_age:
        return "age"
    return "state" if setting.rule.states > 2 else ""


def integer_attribute(attributes: Any, name: str, default: int | None = None) -> int:
    """Return the whole number that a world or a cell has as the attribute `name`."""
    value = attributes.get(name) if isinstance(attributes, Mapping) else None
    if value is None and default is None:
        raise CustomLifeException(f"the attribute '{name}' is missing")
    return parse_integer(str(default if value is None else value), name)


def _parse_column(
    cells: Sequence[Mapping[str, Any]], name: str, default: int | None = None
) -> Array | _CellError:
    """Return one attribute of every cell as an array, or else the first error in that attribute.

    All the values are parsed in one call. They are parsed one by one only if that fails.
    """
    try:
        if default is None:
            values = list(map(itemgetter(name), cells))
        else:
            values = [cell.get(name, str(default)) for cell in cells]
        text = " ".join(values if isinstance(values[0], str) else map(str, values))
        numbers = parse_short_integers(text)
        if numbers is not None and len(numbers) == len(cells) == text.count(" ") + 1:
            return numbers
    except (KeyError, TypeError):
        pass
    exact: list[int] = []
    try:
        for cell in cells:
            exact.append(integer_attribute(cell, name, default))
    except CustomLifeException as error:
        return _CellError(len(exact), error.with_traceback(None))
    return np.array(exact, np.int64 if max(map(abs, exact)) < 2**63 else object)


def _batch_to_blocks(
    columns: dict[str, Array | _CellError],
    size: tuple[int, int],
    setting: Setting,
    first: int,
    locate: Locator,
) -> Blocks:
    """Check a batch of cells and return them. `first` is the index in the file of the batch's first cell."""

    def numbers(name: str) -> Array:
        if isinstance(column := columns[name], _CellError):
            with errors_located(partial(locate, first + column.cell)):
                raise column.error
        return column

    x, y = numbers("x"), numbers("y")
    outside = (x < 0) | (x >= size[0]) | (y < 0) | (y >= size[1])
    if outside.any():
        index = int(outside.argmax())
        with errors_located(partial(locate, first + index)):
            check_inside(int(x[index]), int(y[index]), size, f"{size[0]} x {size[1]} world")
    points = np.stack([x, y], axis=1).astype(np.int64, copy=False)
    third = third_attribute(setting) or "state"
    rule = setting.effective_rule
    if third not in columns:
        return Blocks.from_points(points)
    states = numbers(third)
    least = 1 if third == "age" else 0
    invalid = (states < least) | (states >= rule.states)
    if invalid.any():
        index = int(invalid.argmax())
        with errors_located(partial(locate, first + index)):
            if setting.max_age:
                whole_number(states[index], "a cell's age", 1, setting.max_age)
            rule.check_state(states[index])
    codes = rule.codes[states]
    blocks = Blocks.from_points(points, codes=codes)
    if np.bitwise_count(blocks.occupied).sum() < len(codes):
        # A cell is listed twice. Keep its last code, or else the bits of both codes would mix.
        last = len(points) - 1 - np.unique(points[::-1], axis=0, return_index=True)[1]
        blocks = Blocks.from_points(points[last], codes=codes[last])
    return blocks
