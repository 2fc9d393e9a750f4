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
from lifeloom.formats.snapshot import attributes
from lifeloom.formats.snapshot.cell_table import CellTable
from lifeloom.formats.source_text import SourceText
from lifeloom.model.pattern_data import PatternData
from lifeloom.runtime.progress import do_nothing

_INSTRUCTION = "lifeloom"
_BYTES_AT_ONCE = 2**17


def read(source: SourceText, start: int) -> PatternData:
    """Read an XML snapshot."""
    world: dict[str, str] = {}
    cells: list[dict[str, str]] = []
    closed: list[str] = []
    about: dict[str, Any] = {}
    table = CellTable(source)

    def start_world(name: str, values: dict[str, str]) -> None:
        if name != "world":
            raise ValueError(f"unexpected element {name!r:.40}; a snapshot is a <world> of <cell>s")
        world.update(values)
        parser.StartElementHandler = start_cell

    def start_cell(name: str, values: dict[str, str]) -> None:
        if name != "cell" or len(cells) > len(closed):
            raise ValueError(
                f"unexpected element {name!r:.40}; the limit of nesting is a <world> of <cell>s"
            )
        cells.append(values)

    def read_instruction(target: str, data: str) -> None:
        with suppress(ValueError, TypeError, RecursionError):
            about.update(json.loads(data) if target == _INSTRUCTION else {})

    def flush_cells() -> None:
        """Move the cells whose elements have been closed into the table."""
        table.add(cells[: len(closed)])
        del cells[: len(closed)], closed[:]

    def locate(cell: int | None) -> str:
        """Return the location of a cell's element, or of the world's for None, by parsing the file again."""
        parser = _new_parser(source)
        locations = []
        indices = count(-1)  # The world comes before cell 0.

        def element(*_: object) -> None:
            if next(indices) == (-1 if cell is None else cell):
                locations.append(_location(source, parser))

        parser.StartElementHandler = element
        _parse(source, parser, do_nothing)
        return locations[0]

    parser = _new_parser(source)
    parser.StartElementHandler = start_world
    parser.ProcessingInstructionHandler = read_instruction
    parser.EndElementHandler = closed.append
    _parse(source, parser, flush_cells)
    return attributes.build_pattern(
        source, world, table, attributes.about_from_fields(about), locate
    )


def _new_parser(source: SourceText) -> expat.XMLParserType:
    """Return a parser for a file. It ignores the declared encoding of a UTF-16 or UTF-32 file.

    PowerShell's `>` turns a file into UTF-16, but leaves it declaring that it is UTF-8.
    """
    return expat.ParserCreate("UTF-8" if _is_wide(source) else None)


def _is_wide(source: SourceText) -> bool:
    """Return whether a file is in UTF-16 or UTF-32."""
    return not json.detect_encoding(source.data).startswith("utf-8")


def _xml_bytes(source: SourceText) -> bytes:
    """Return the bytes to give to the parser from `_new_parser`."""
    return source.text.encode() if _is_wide(source) else source.data


def _parse(
    source: SourceText, parser: expat.XMLParserType, after_chunk: Callable[[], None]
) -> None:
    """Feed a file to a parser in chunks, and call `after_chunk` after each."""

    def refuse_doctype(*_: object) -> None:
        raise ValueError("a DOCTYPE is not allowed, as it could define entities; remove it")

    parser.StartDoctypeDeclHandler = refuse_doctype
    # XML allows nothing before its declaration, but people leave blank lines there.
    data = _xml_bytes(source).lstrip()
    try:
        for start in range(0, len(data), _BYTES_AT_ONCE):
            stop = start + _BYTES_AT_ONCE
            parser.Parse(data[start:stop], stop >= len(data))
            after_chunk()
    except (expat.ExpatError, ValueError, LookupError) as error:
        cause = expat.ErrorString(error.code) if isinstance(error, expat.ExpatError) else error
        raise CustomLifeException(f"{_location(source, parser)}: bad XML: {cause}") from None


def _location(source: SourceText, parser: expat.XMLParserType) -> str:
    """Return the file name, line and column that a parser has reached."""
    blank = re.match(rb"\s*", _xml_bytes(source))
    line = parser.CurrentLineNumber + (blank[0].count(b"\n") if blank else 0)
    return f"{source.name}, line {line}, column {parser.CurrentColumnNumber + 1}"


def write(pattern: PatternData) -> Iterator[bytes]:
    """Yield an XML snapshot, which holds everything about a pattern."""
    values = attributes.world_attributes(pattern)
    yield b'<?xml version="1.0" encoding="UTF-8"?>\n'
    if fields := attributes.about_fields(pattern.about):
        data = (
            json.dumps(fields, ensure_ascii=False).replace(">", "\\u003e").replace("<", "\\u003c")
        )
        yield f"<?{_INSTRUCTION} {data}?>\n".encode()
    yield (
        "<world" + "".join(f" {name}={quoteattr(value)}" for name, value in values.items()) + ">\n"
    ).encode()
    yield from attributes.format_cells(pattern, '{}="%d"', " ", "  <cell {}/>\n")
    yield b"</world>\n"
