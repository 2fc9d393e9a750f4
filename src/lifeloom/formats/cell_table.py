"""A snapshot's cells as columns of numbers, which take a small part of the room of their attributes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from lifeloom.cells import Blocks
from lifeloom.checks import whole_number
from lifeloom.errors import CustomLifeException
from lifeloom.formats.blocks_builder import BlocksBuilder
from lifeloom.formats.listing import plain_integers
from lifeloom.formats.source_text import SourceText, integer, located
from lifeloom.jit import Array
from lifeloom.model.setting import Setting
from lifeloom.model.surface import check_inside

Locator = Callable[[int | None], str]
"""Gives the place in its file of the cell with an index, or of the world for None."""

_BYTES_A_CELL = 24


@dataclass(frozen=True)
class _Fault:
    cell: int
    error: CustomLifeException


class CellTable:
    """Cells that come in batches. A fault waits for the world's attributes, which may come last."""

    def __init__(self, document: SourceText) -> None:
        self._document = document
        self._batches: list[tuple[int, dict[str, Array | _Fault]]] = []
        self.count = 0

    def add(self, cells: Sequence[Mapping[str, Any]]) -> None:
        """Take the attributes of the next cells."""
        if not cells:
            return
        columns = {name: _column(cells, name) for name in ("x", "y")}
        if not isinstance(columns["x"], _Fault) and max(map(len, cells)) > len(columns):
            for name in {"age", "state"} & set().union(*cells):
                columns[name] = _column(cells, name, default=1)
        self._batches.append((self.count, columns))
        self.count += len(cells)
        self._document.require(_BYTES_A_CELL * self.count)

    def blocks(self, size: tuple[int, int], setting: Setting, locate: Locator) -> Blocks:
        """The cells, which must lie within a size and suit a setting."""
        pile = BlocksBuilder(self._document)
        for first, columns in self._batches:
            part = _checked(columns, size, setting, first, locate)
            pile.add(part, beside=_BYTES_A_CELL * self.count)
        return pile.blocks()


def third_attribute(setting: Setting) -> str:
    """What each cell has beside its x and y, if anything."""
    return "age" if setting.max_age else "state" if setting.rule.states > 2 else ""


def attribute(attributes: Any, name: str, default: int | None = None) -> int:
    """The whole number that a world or a cell has under a name."""
    value = attributes.get(name) if isinstance(attributes, Mapping) else None
    if value is None and default is None:
        raise CustomLifeException(f"the attribute '{name}' is missing")
    return integer(str(default if value is None else value), name)


def _column(
    cells: Sequence[Mapping[str, Any]], name: str, default: int | None = None
) -> Array | _Fault:
    """One attribute of every cell. They are read all at once, and one by one only to find a fault."""
    try:
        if default is None:
            values = list(map(itemgetter(name), cells))
        else:
            values = [cell.get(name, str(default)) for cell in cells]
        text = " ".join(values if isinstance(values[0], str) else map(str, values))
        numbers = plain_integers(text)
        if numbers is not None and len(numbers) == len(cells) == text.count(" ") + 1:
            return numbers
    except (KeyError, TypeError):
        pass
    exact: list[int] = []
    try:
        for cell in cells:
            exact.append(attribute(cell, name, default))
    except CustomLifeException as error:
        return _Fault(len(exact), error.with_traceback(None))
    return np.array(exact, np.int64 if max(map(abs, exact)) < 2**63 else object)


def _checked(
    columns: dict[str, Array | _Fault],
    size: tuple[int, int],
    setting: Setting,
    first: int,
    locate: Locator,
) -> Blocks:
    """The batch that starts at the cell with the index `first`."""

    def numbers(name: str) -> Array:
        if isinstance(column := columns[name], _Fault):
            with located(partial(locate, first + column.cell)):
                raise column.error
        return column

    x, y = numbers("x"), numbers("y")
    for index in ((x < 0) | (x >= size[0]) | (y < 0) | (y >= size[1])).nonzero()[0][:1].tolist():
        with located(partial(locate, first + index)):
            check_inside(int(x[index]), int(y[index]), size, f"{size[0]} x {size[1]} world")
    points = np.stack([x, y], axis=1).astype(np.int64, copy=False)
    third, law = third_attribute(setting) or "state", setting.effective_rule
    if third not in columns:
        return Blocks.from_points(points)
    states, least = numbers(third), int(third == "age")
    for index in ((states < least) | (states >= law.states)).nonzero()[0][:1].tolist():
        with located(partial(locate, first + index)):
            if setting.max_age:
                whole_number(states[index], "a cell's age", 1, setting.max_age)
            law.check_state(states[index])
    codes = law.codes[states]
    blocks = Blocks.from_points(points, codes=codes)
    if np.bitwise_count(blocks.occupied).sum() < len(codes):  # the bits of two codes would mix
        last = len(points) - 1 - np.unique(points[::-1], axis=0, return_index=True)[1]
        blocks = Blocks.from_points(points[last], codes=codes[last])
    return blocks
