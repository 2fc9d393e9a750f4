"""JSON snapshots. Numbers are written as strings, which is all that Headway reads."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from lifeloom.errors import CustomLifeException
from lifeloom.formats import snapshot
from lifeloom.formats.document import Document
from lifeloom.formats.listing import cell_lines
from lifeloom.pattern import Pattern


def read(document: Document, start: int) -> Pattern:
    """The snapshot in a document."""
    try:
        return _read(document, start)
    except RecursionError:  # in parsing a value, or in showing it
        raise document.error(start, "the JSON is nested past the limit of its parser") from None


def _read(document: Document, start: int) -> Pattern:
    try:
        content = json.loads(document.data)
    except json.JSONDecodeError as error:
        raise CustomLifeException(
            f"{document.name}, line {error.lineno}, column {error.colno}: bad JSON: {error.msg}"
        ) from None
    except ValueError as error:
        raise document.error(start, f"bad JSON: {error}") from None
    world = content.get("world") if isinstance(content, dict) else None
    # Headway writes an empty list as "".
    cells = (world.get("cells") or []) if isinstance(world, dict) else None
    if not (isinstance(world, dict) and isinstance(cells, list)):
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

    return snapshot.assemble(world, cells, snapshot.about_from_fields(world), locate)


def write(pattern: Pattern) -> Iterator[bytes]:
    """Everything about a pattern."""
    attributes, blocks = snapshot.split(pattern)
    fields = {**attributes, **snapshot.about_fields(pattern.about)}
    lines = "".join(f'  "{name}": {json.dumps(value)},\n' for name, value in fields.items())
    yield f'{{"world": {{\n{lines}  "cells": ['.encode()
    aging = pattern.max_age is not None
    template = ',\n    {"x": "%d", "y": "%d"' + ', "age": "%d"' * aging + "}"
    for index, chunk in enumerate(cell_lines(blocks, template, aging)):
        yield chunk if index else chunk[1:]
    yield b"\n  ]\n}}\n"
