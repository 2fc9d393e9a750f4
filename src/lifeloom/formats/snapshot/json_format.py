"""JSON snapshots. Numbers are written as strings, because Headway reads nothing else."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from lifeloom.errors import CustomLifeException
from lifeloom.formats.parsing import passed_over
from lifeloom.formats.snapshot import attributes
from lifeloom.formats.snapshot.cell_table import CellTable
from lifeloom.formats.source_text import SourceText
from lifeloom.model.pattern_data import PatternData

_CELLS_AT_ONCE = 2**12
_BYTES_PER_OBJECT = 400
_CELL_PLACEHOLDER = object()
"""The placeholder in the parsed JSON for a cell that has been moved into the `CellTable`."""


def read(source: SourceText, start: int) -> PatternData:
    """Read a JSON snapshot."""
    try:
        return _read(source, start)
    except RecursionError:  # This comes from parsing a value, or from quoting it in a message.
        raise source.error(start, "the JSON is nested past the limit of its parser") from None


def _read(source: SourceText, start: int) -> PatternData:
    table, batch = CellTable(source), []

    def take_cell(fields: dict[str, Any]) -> object:
        """Move a JSON object that looks like a cell into the table once it is parsed, to save memory."""
        if "x" not in fields:
            return fields
        batch.append(fields)
        if len(batch) == _CELLS_AT_ONCE:
            table.add(batch)
            batch.clear()
        return _CELL_PLACEHOLDER

    content = _parse(source, start, object_hook=take_cell)
    world, cells = _world_in(content)
    table.add(batch)
    if not (cells is not None and table.count == len(cells) == cells.count(_CELL_PLACEHOLDER)):
        # Something else has an x, or a cell has none; so the cells must be found by position.
        source.require_memory(_BYTES_PER_OBJECT * table.count)
        lists = _CellLists()
        world, cells = _world_in(_parse(source, start, object_pairs_hook=lists.record))
        if unread := [name for name, each in lists.found if each is not cells]:
            notice = f"the cells in a list called {unread[0]!r:.40} are not read; a snapshot has one list"
            source.pass_over(source.name, "more cells", notice)
        table = CellTable(source)
        table.add(cells or [])
    if cells is None:
        raise source.error(
            start, 'a snapshot is {"world": {"width": ..., "height": ..., "cells": [...]}}'
        )
    if "cells" not in world:
        for name, value in world.items():
            if isinstance(value, list | dict) and name != "comments":
                raise source.error(
                    start, f'the list of live cells must be called "cells", not {name!r:.40}'
                )

    def locate(cell: int | None) -> str:
        if cell is None:
            return source.location(start)
        braces = re.compile(r"\{").finditer(source.text, source.text.find('"cells"'))
        return source.location(next((brace.start() for brace in islice(braces, cell, None)), start))

    pattern = attributes.build_pattern(
        source, world, table, attributes.about_from_fields(world), locate
    )
    if isinstance(outer_rule := content.get("rule"), str):
        reason = 'it belongs inside "world"'
        passed_over.warn_of_other_rules(source, [(start, outer_rule)], pattern.rule, reason)
    return pattern


class _CellLists:
    """Collects every list of cells in a file, even a list that a later key of the same name replaces."""

    def __init__(self) -> None:
        self.found: list[tuple[str, list[Any]]] = []

    def record(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        """Return the dict of a JSON object's (key, value) pairs, and record any list of cells among them."""
        for name, value in pairs:
            first = value[0] if isinstance(value, list) and value else None
            if isinstance(first, dict) and "x" in first and "y" in first:
                self.found.append((name, value))
        return dict(pairs)


def _parse(source: SourceText, start: int, **hooks: Any) -> Any:
    """Parse the file as JSON, and return its value. The `hooks` are passed to `json.loads`."""
    try:
        return json.loads(source.data, **hooks)
    except json.JSONDecodeError as error:
        raise CustomLifeException(
            f"{source.name}, line {error.lineno}, column {error.colno}: bad JSON: {error.msg}"
        ) from None
    except ValueError as error:
        raise source.error(start, f"bad JSON: {error}") from None


def _world_in(content: Any) -> tuple[dict[str, Any], list[Any] | None]:
    """Return the world's attributes, and its list of cells if the content has the shape of a snapshot."""
    world = content.get("world") if isinstance(content, dict) else None
    if not isinstance(world, dict):
        return {}, None
    cells = world.get("cells") or []  # Headway writes an empty list as "".
    return world, cells if isinstance(cells, list) else None


def write(pattern: PatternData) -> Iterator[bytes]:
    """Yield a JSON snapshot, which holds everything about a pattern."""
    fields = {**attributes.world_attributes(pattern), **attributes.about_fields(pattern.about)}
    lines = "".join(f'  "{name}": {json.dumps(value)},\n' for name, value in fields.items())
    yield f'{{"world": {{\n{lines}  "cells": ['.encode()
    for index, chunk in enumerate(
        attributes.format_cells(pattern, '"{}": "%d"', ", ", ",\n    {{{}}}")
    ):
        yield chunk if index else chunk[1:]  # The first cell has no comma before it.
    yield b"\n  ]\n}}\n"
