"""Life 1.06: the x and y of one live cell on each line."""

import re
from collections.abc import Iterator

from lifeloom.cells.coordinates import cells_at
from lifeloom.formats.parsing.cell_lists import cell_lines, parse_short_integers
from lifeloom.formats.parsing.comments import about_from_labels
from lifeloom.formats.source_text import SourceText, parse_integer
from lifeloom.model.pattern_data import PatternData

PAIR = r"[+-]?[0-9]++[ \t,;]++[+-]?[0-9]++"
"""A regular expression for a cell's x and y."""

_GOOD_LINES = re.compile(rf"(?:[ \t]*+(?:{PAIR}[ \t]*+)?+(?:#.*+)?+(?:\n|\Z))*+")
_COMMENT = re.compile(r"#([DdCc]?) ?(.*)")
_DAMAGED_PAIR = re.compile(r"[^,;\t]*+[,;\t] *+[+-]?[0-9]++|[+-]?[0-9]++[,;\t][^,;\t]*+")
"""Matches a table's row of two fields of which one is a number, such as `NaN,3`."""
_SWAPPED_HEADINGS = re.compile(r"(?i)y\W++x|rows?\W++col(?:umn)?s?")
_BYTES_PER_CELL = 64


def read(source: SourceText, start: int) -> PatternData:
    """Read a Life 1.06 pattern whose first comment or cell is at `start`."""
    source.require_memory(2 * len(source.text) + _BYTES_PER_CELL * source.text.count("\n"))
    _check_title(source, start)
    text = source.text[start:]
    good = _GOOD_LINES.match(text)
    if good and good.end() < len(text):
        line = text[good.end() :].split("\n", 1)[0]
        raise source.error(
            start + good.end(), f"expected a cell's x and y, such as '3 -4', not {line!r:.40}"
        )
    source.warn_of_ignored_rules()
    about = about_from_labels([comment for tag, comment in _COMMENT.findall(text) if tag])
    text = _COMMENT.sub("", text).replace(",", " ").replace(";", " ")
    with source.errors_at(start):
        numbers = parse_short_integers(text)
        if numbers is not None:
            return PatternData(cells_at(numbers.reshape(-1, 2)), about=about)
        exact = [parse_integer(number, "a coordinate") for number in text.split()]
        return PatternData(cells_at(zip(exact[::2], exact[1::2], strict=True)), about=about)


def _check_title(source: SourceText, start: int) -> None:
    """Refuse a table whose line above `start` seems to be a damaged cell, or to put y before x."""
    above = list(source.lines(0, start))
    if not above or source.text.upper().startswith("#LIFE", start):
        return
    offset, line = above[-1]
    if _SWAPPED_HEADINGS.fullmatch(line):
        raise source.error(offset, "the columns must be x and then y; swap them")
    if _DAMAGED_PAIR.fullmatch(line):
        raise source.error(offset, "this line could be a title or a cell; correct or remove it")


def write(pattern: PatternData) -> Iterator[bytes]:
    """Yield a Life 1.06 file. The name and comments are left out, as the format does not define any."""
    yield b"#Life 1.06\n"
    yield from cell_lines(pattern.cells.to_blocks(), "%d %d\n")
