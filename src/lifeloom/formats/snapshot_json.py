"""JSON snapshots. Numbers are written as strings, which is all that Headway reads."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from lifeloom.errors import CustomLifeException
from lifeloom.formats import leftovers, snapshot
from lifeloom.formats.cell_table import CellTable
from lifeloom.formats.source_text import SourceText
from lifeloom.model.pattern_data import PatternData

_CELLS_AT_ONCE = 2**12
_BYTES_AN_OBJECT = 400
_TAKEN = object()
"""Stands in the parsed document for a cell that has gone into the table."""


def read(document: SourceText, start: int) -> PatternData:
    """The snapshot in a document."""
    try:
        return _read(document, start)
    except RecursionError:  # in parsing a value, or in showing it
        raise document.error(start, "the JSON is nested past the limit of its parser") from None


def _read(document: SourceText, start: int) -> PatternData:
    table, batch = CellTable(document), []

    def take(fields: dict[str, Any]) -> object:
        if "x" not in fields:
            return fields
        batch.append(fields)
        if len(batch) == _CELLS_AT_ONCE:
            table.add(batch)
            batch.clear()
        return _TAKEN

    content = _parse(document, start, object_hook=take)
    world, cells = _world_in(content)
    table.add(batch)
    if not (cells is not None and table.count == len(cells) == cells.count(_TAKEN)):
        # Something else has an x, or a cell has none; so only its place tells what is a cell.
        document.require(_BYTES_AN_OBJECT * table.count)
        lists = _CellLists()
        world, cells = _world_in(_parse(document, start, object_pairs_hook=lists.note))
        for name in [name for name, each in lists.found if each is not cells][:1]:
            notice = (
                f"the cells in a list called {name!r:.40} are not read; a snapshot has one list"
            )
            document.pass_over(document.name, "more cells", notice)
        table = CellTable(document)
        table.add(cells or [])
    if cells is None:
        raise document.error(
            start, 'a snapshot is {"world": {"width": ..., "height": ..., "cells": [...]}}'
        )
    if "cells" not in world and (
        others := [
            name for name in world if isinstance(world[name], list | dict) and name != "comments"
        ]
    ):
        raise document.error(
            start, f'the list of live cells must be called "cells", not {others[0]!r:.40}'
        )

    def locate(cell: int | None) -> str:
        if cell is None:
            return document.place(start)
        braces = re.compile(r"\{").finditer(document.text, document.text.find('"cells"'))
        return document.place(next((brace.start() for brace in islice(braces, cell, None)), start))

    moment = snapshot.assemble(document, world, table, snapshot.about_from_fields(world), locate)
    if isinstance(outer_rule := content.get("rule"), str):
        reason = 'it belongs inside "world"'
        leftovers.mention_other_rules(document, [(start, outer_rule)], moment.rule, reason)
    return moment


class _CellLists:
    """Finds every list of cells in a document, even one that a later key of the same name replaces."""

    def __init__(self) -> None:
        self.found: list[tuple[str, list[Any]]] = []

    def note(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        """Return the object that some keys and values make, and note any lists of cells among them."""
        for name, value in pairs:
            first = value[0] if isinstance(value, list) and value else None
            if isinstance(first, dict) and "x" in first and "y" in first:
                self.found.append((name, value))
        return dict(pairs)


def _parse(document: SourceText, start: int, **hooks: Any) -> Any:
    """Return the document's value. The `hooks` are those of `json.loads`."""
    try:
        return json.loads(document.data, **hooks)
    except json.JSONDecodeError as error:
        raise CustomLifeException(
            f"{document.name}, line {error.lineno}, column {error.colno}: bad JSON: {error.msg}"
        ) from None
    except ValueError as error:
        raise document.error(start, f"bad JSON: {error}") from None


def _world_in(content: Any) -> tuple[dict[str, Any], list[Any] | None]:
    """Return the world's attributes, and its list of cells if the content has the shape of a snapshot."""
    world = content.get("world") if isinstance(content, dict) else None
    if not isinstance(world, dict):
        return {}, None
    cells = world.get("cells") or []  # Headway writes an empty list as ""
    return world, cells if isinstance(cells, list) else None


def write(moment: PatternData) -> Iterator[bytes]:
    """Everything about a pattern."""
    fields = {**snapshot.attributes_of(moment), **snapshot.about_fields(moment.about)}
    lines = "".join(f'  "{name}": {json.dumps(value)},\n' for name, value in fields.items())
    yield f'{{"world": {{\n{lines}  "cells": ['.encode()
    for index, chunk in enumerate(snapshot.cells_of(moment, '"{}": "%d"', ", ", ",\n    {{{}}}")):
        yield chunk if index else chunk[1:]
    yield b"\n  ]\n}}\n"
