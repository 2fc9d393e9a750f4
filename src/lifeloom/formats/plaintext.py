"""Plaintext (`.cells`): `!` comments, then rows of `.` and `O`. A blank line is a row.

As in Life 1.05, a number repeats the cell after it. A dbLife file is plaintext with an extra line that
gives the position of the rows.
"""

import re
from collections.abc import Iterator

from lifeloom.formats.parsing import row_scanner
from lifeloom.formats.parsing.comments import about_from_labels, format_labels
from lifeloom.formats.source_text import SourceText
from lifeloom.formats.textgrid import file_rows
from lifeloom.model.pattern_data import PatternData

_ALPHABET = row_scanner.make_alphabet(
    "plaintext rows have . (dead), O (alive) and counts, and comments are lines that start with !",
    {
        row_scanner.DEAD: ".",
        row_scanner.LIVE: "O*oXx",
        row_scanner.DIGIT: "0123456789",
        row_scanner.ROW: "\n",
        row_scanner.COMMENT: "!#",
    },
)
_COMMENT = re.compile(r"^[ \t]*! ?(.*)", re.MULTILINE)
_MOVE = re.compile(r"(-?[0-9]{1,17})?([hjkl])")
_DIRECTIONS = {"h": (-1, 0), "j": (0, 1), "k": (0, -1), "l": (1, 0)}
POSITION = re.compile(rf"(?:{_MOVE.pattern})*@!?", re.IGNORECASE)
"""Matches dbLife's moves from (0, 0) to the rows' corner, in vi's keys: `4k2h@!` is 4 up and 2 left."""


def read(source: SourceText, start: int) -> PatternData:
    """Read a plaintext pattern whose first comment or row is at `start`."""
    corner, start = _position(source, start)
    row_scanner.refuse_spaces_as_cells(source, source.text.rfind("\n", 0, start) + 1)
    scanner = row_scanner.RowScanner(source, _ALPHABET)
    scanner.scan(start)
    last_comment = source.end_of_line(source.text.rfind("!") + 1)
    source.warn_of_ignored_rules()
    about = about_from_labels(_COMMENT.findall(source.text, 0, last_comment))
    return PatternData(scanner.blocks(corner), about=about)


def _position(source: SourceText, start: int) -> tuple[tuple[int, int], int]:
    """Return the corner that a position line above the rows gives, and the offset to read rows from."""
    uncommented = (each for each in source.lines(start) if each[1][0] not in "!#")
    offset, line = next(uncommented, (start, ""))
    if not POSITION.fullmatch(line):
        return (0, 0), start
    x = y = 0
    for count, key in _MOVE.findall(line.lower()):
        dx, dy = _DIRECTIONS[key]
        x, y = x + dx * int(count or 1), y + dy * int(count or 1)
    return (x, y), source.end_of_line(offset) + 1


def write(pattern: PatternData) -> Iterator[bytes]:
    """Yield a plaintext file of the live cells' bounding box."""
    rows = file_rows(pattern, ".O")
    # Reading drops one space after a "!", so a comment that starts with a space needs another.
    comments = re.sub(r"(?m)^! ", "!  ", format_labels(pattern.about, "!"))
    # A "!" line identifies the format, so there is one even if the pattern has no name.
    yield comments.encode() if comments else b"!Name:\n"
    yield rows
