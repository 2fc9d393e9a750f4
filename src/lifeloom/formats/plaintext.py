"""Plaintext (`.cells`): `!` comments, then rows of `.` and `O`. A blank line is a row.

As in Life 1.05, a number repeats the cell after it. dbLife files are the same, but for a line that
gives their position.
"""

import re
from collections.abc import Iterator

from lifeloom.formats import runs
from lifeloom.formats.source_text import SourceText, about_from_labels, labels_of
from lifeloom.formats.textgrid import file_rows
from lifeloom.model.pattern_data import PatternData

_ALPHABET = runs.alphabet(
    "plaintext rows have . (dead), O (alive) and counts, and comments are lines that start with !",
    {
        runs.DEAD: ".",
        runs.LIVE: "O*oXx",
        runs.DIGIT: "0123456789",
        runs.ROW: "\n",
        runs.COMMENT: "!#",
    },
)
_COMMENT = re.compile(r"^[ \t]*! ?(.*)", re.MULTILINE)
_MOVE = re.compile(r"(-?[0-9]{1,17})?([hjkl])")
_DIRECTIONS = {"h": (-1, 0), "j": (0, 1), "k": (0, -1), "l": (1, 0)}
POSITION = re.compile(rf"(?:{_MOVE.pattern})*@!?", re.IGNORECASE)
"""dbLife's way from (0, 0) to the corner of the rows, in the keys of vi: `4k2h@!` is 4 up and 2 left."""


def read(document: SourceText, start: int) -> PatternData:
    """The pattern whose first comment or row is at `start`."""
    corner, start = _position(document, start)
    runs.refuse_spaces_as_cells(document, document.text.rfind("\n", 0, start) + 1)
    rows = runs.Rows(document, _ALPHABET)
    rows.scan(start)
    last_comment = document.end_of_line(document.text.rfind("!") + 1)
    document.mention_ignored_rules()
    about = about_from_labels(_COMMENT.findall(document.text, 0, last_comment))
    return PatternData(rows.blocks(corner), about=about)


def _position(document: SourceText, start: int) -> tuple[tuple[int, int], int]:
    """Return the corner that a position line above the rows gives, and the offset to read rows from."""
    uncommented = (each for each in document.lines(start) if each[1][0] not in "!#")
    offset, line = next(uncommented, (start, ""))
    if not POSITION.fullmatch(line):
        return (0, 0), start
    x = y = 0
    for count, key in _MOVE.findall(line.lower()):
        dx, dy = _DIRECTIONS[key]
        x, y = x + dx * int(count or 1), y + dy * int(count or 1)
    return (x, y), document.end_of_line(offset) + 1


def write(moment: PatternData) -> Iterator[bytes]:
    """The live cells' bounding box."""
    rows = file_rows(moment, ".O")
    # Something must say what format this is, even with no name and no cells.
    yield labels_of(moment.about, "!").encode() or b"!Name:\n"
    yield rows
