"""XML snapshots. Names and comments go in a processing instruction, which schemas allow anywhere."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from typing import Any
from xml.parsers import expat
from xml.sax.saxutils import quoteattr

from lifeloom.errors import CustomLifeException
from lifeloom.formats import snapshot
from lifeloom.formats.cell_table import CellTable
from lifeloom.formats.source_text import SourceText
from lifeloom.model.pattern_data import PatternData

_INSTRUCTION = "lifeloom"
_BYTES_AT_ONCE = 2**17


def read(document: SourceText, start: int) -> PatternData:
    """The snapshot in a document."""
    world: dict[str, str] = {}
    cells: list[dict[str, str]] = []
    closed: list[str] = []
    about: dict[str, Any] = {}
    table = CellTable(document)

    def root(name: str, attributes: dict[str, str]) -> None:
        if name != "world":
            raise ValueError(f"unexpected element {name!r:.40}; a snapshot is a <world> of <cell>s")
        world.update(attributes)
        parser.StartElementHandler = cell

    def cell(name: str, attributes: dict[str, str]) -> None:
        if name != "cell" or len(cells) > len(closed):
            raise ValueError(
                f"unexpected element {name!r:.40}; the limit of nesting is a <world> of <cell>s"
            )
        cells.append(attributes)

    def instruction(target: str, data: str) -> None:
        with suppress(ValueError, TypeError, RecursionError):
            about.update(json.loads(data) if target == _INSTRUCTION else {})

    def tabulate() -> None:
        table.add(cells[: len(closed)])
        del cells[: len(closed)], closed[:]

    def locate(cell: int | None) -> str:
        """Parse again, this time noting where the element is."""
        parser, places, indices = _parser(document), [], count(-1)

        def element(*_: object) -> None:
            if next(indices) == (-1 if cell is None else cell):
                places.append(_place(document, parser))

        parser.StartElementHandler = element
        _parse(document, parser, lambda: None)
        return places[0]

    parser = _parser(document)
    parser.StartElementHandler, parser.ProcessingInstructionHandler = root, instruction
    parser.EndElementHandler = closed.append
    _parse(document, parser, tabulate)
    return snapshot.assemble(document, world, table, snapshot.about_from_fields(about), locate)


def _parser(document: SourceText) -> expat.XMLParserType:
    """PowerShell's `>` turns a file into UTF-16, and leaves it declaring that it is UTF-8."""
    return expat.ParserCreate("UTF-8" if _is_wide(document) else None)


def _is_wide(document: SourceText) -> bool:
    return not json.detect_encoding(document.data).startswith("utf-8")


def _content(document: SourceText) -> bytes:
    return document.text.encode() if _is_wide(document) else document.data


def _parse(
    document: SourceText, parser: expat.XMLParserType, after_piece: Callable[[], None]
) -> None:
    def refuse_doctype(*_: object) -> None:
        raise ValueError("a DOCTYPE is not allowed, as it could define entities; remove it")

    parser.StartDoctypeDeclHandler = refuse_doctype
    # XML allows nothing before its declaration, but people leave blank lines there.
    data = _content(document).lstrip()
    try:
        for start in range(0, len(data), _BYTES_AT_ONCE):
            stop = start + _BYTES_AT_ONCE
            parser.Parse(data[start:stop], stop >= len(data))
            after_piece()
    except (expat.ExpatError, ValueError, LookupError) as error:
        cause = expat.ErrorString(error.code) if isinstance(error, expat.ExpatError) else error
        raise CustomLifeException(f"{_place(document, parser)}: bad XML: {cause}") from None


def _place(document: SourceText, parser: expat.XMLParserType) -> str:
    blank = re.match(rb"\s*", _content(document))
    line = parser.CurrentLineNumber + (blank[0].count(b"\n") if blank else 0)
    return f"{document.name}, line {line}, column {parser.CurrentColumnNumber + 1}"


def write(moment: PatternData) -> Iterator[bytes]:
    """Everything about a pattern."""
    attributes = snapshot.attributes_of(moment)
    yield b'<?xml version="1.0" encoding="UTF-8"?>\n'
    if fields := snapshot.about_fields(moment.about):
        data = (
            json.dumps(fields, ensure_ascii=False).replace(">", "\\u003e").replace("<", "\\u003c")
        )
        yield f"<?{_INSTRUCTION} {data}?>\n".encode()
    yield (
        "<world"
        + "".join(f" {name}={quoteattr(value)}" for name, value in attributes.items())
        + ">\n"
    ).encode()
    yield from snapshot.cells_of(moment, '{}="%d"', " ", "  <cell {}/>\n")
    yield b"</world>\n"
