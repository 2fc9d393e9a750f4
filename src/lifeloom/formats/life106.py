"""Life 1.06: the x and y of one live cell on each line."""

import re
from collections.abc import Iterator

from lifeloom.cells.coordinates import cells_at
from lifeloom.formats.listing import cell_lines, plain_integers
from lifeloom.formats.source_text import SourceText, about_from_labels, integer
from lifeloom.model.pattern_data import PatternData

PAIR = r"[+-]?[0-9]++[ \t,;]++[+-]?[0-9]++"

_GOOD_LINES = re.compile(rf"(?:[ \t]*+(?:{PAIR}[ \t]*+)?+(?:#.*+)?+(?:\n|\Z))*+")
_COMMENT = re.compile(r"#([DdCc]?) ?(.*)")
_BYTES_A_CELL = 64


def read(document: SourceText, start: int) -> PatternData:
    """The pattern whose first comment or cell is at `start`."""
    document.require(2 * len(document.text) + _BYTES_A_CELL * document.text.count("\n"))
    text = document.text[start:]
    good = _GOOD_LINES.match(text)
    if good and good.end() < len(text):
        line = text[good.end() :].split("\n", 1)[0]
        raise document.error(
            start + good.end(), f"expected a cell's x and y, such as '3 -4', not {line!r:.40}"
        )
    document.mention_ignored_rules()
    about = about_from_labels([note for tag, note in _COMMENT.findall(text) if tag])
    text = _COMMENT.sub("", text).replace(",", " ").replace(";", " ")
    with document.at(start):
        numbers = plain_integers(text)
        if numbers is not None:
            return PatternData(cells_at(numbers.reshape(-1, 2)), about=about)
        exact = [integer(number, "a coordinate") for number in text.split()]
        return PatternData(cells_at(zip(exact[::2], exact[1::2], strict=True)), about=about)


def write(moment: PatternData) -> Iterator[bytes]:
    """The cells in their places. The format has no room for comments."""
    yield b"#Life 1.06\n"
    yield from cell_lines(moment.content.blocks(), "%d %d\n")
