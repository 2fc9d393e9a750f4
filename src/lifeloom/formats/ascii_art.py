"""Reading pictures that people type with no format in mind: rows of `#`, or rows of 0 and 1."""

import re
from itertools import islice

from lifeloom.formats.parsing import row_scanner
from lifeloom.formats.parsing.comments import about_from_labels
from lifeloom.formats.source_text import SourceText
from lifeloom.model.pattern_data import PatternData

HASH_ROW = re.compile(r"[-._# \t]++")
DIGIT_ROW = re.compile(r"[01]++|[01](?:(?:[ \t]*+[,;][ \t]*+|[ \t]++)[01]){2,}+[ \t]*+[,;]?")
"""Matches a row of 0s and 1s. Two separated numbers do not match, as they are a cell of Life 1.06."""

_LONE_DIGIT = re.compile(r"(?<![^\s,;])[01](?![^\s,;])")
_BANNER = re.compile(r"# ?[-#_]*")
"""Matches a line that could be either a row of cells or a decorative comment."""
_HASHES = row_scanner.make_alphabet(
    "this picture has . (dead) and # (alive), so a comment below its first row must start with !",
    {
        row_scanner.DEAD: ".-_",
        row_scanner.LIVE: "#",
        row_scanner.ROW: "\n",
        row_scanner.COMMENT: "!",
    },
)
_DIGITS = row_scanner.make_alphabet(
    "this picture has 0 (dead) and 1 (alive)",
    {
        row_scanner.DEAD: "0",
        row_scanner.LIVE: "1",
        row_scanner.SPACE: ",;",
        row_scanner.ROW_IF_ANY: "\n",
        row_scanner.COMMENT: "#!",
    },
)


def read_hashes(source: SourceText, start: int) -> PatternData:
    """Read a picture in `#` whose first row is at `start`. As in plaintext, a blank line is a row."""
    first, *second = (line for _, line in islice(source.lines(start), 2))
    commented = any(line[0] == "#" for _, line in source.lines(0, start))
    as_long_as_next = bool(second) and len(second[0]) == len(first)
    if commented and _BANNER.fullmatch(first) and not as_long_as_next:
        raise source.error(
            start, "this line could be a comment or cells; start the comments with ! instead"
        )
    row_scanner.refuse_spaces_as_cells(
        source, source.text.rfind("\n", 0, start) + 1, dead="-._", live="#"
    )
    return _read_picture(source, start, _HASHES)


def read_digits(source: SourceText, start: int) -> PatternData:
    """Read a picture in 0 and 1 whose first row is at `start`. Blank lines are skipped."""
    width = len(_LONE_DIGIT.findall(source.text, start, source.end_of_line(start)))
    for offset, line in source.lines(0, start):
        digits = len(_LONE_DIGIT.findall(line))
        # Examples are "NaN,1,0" and "about 0,1,0".
        if digits == width - 1 > 1 or (digits == width > 1 and line[0] not in "#!"):
            raise source.error(offset, "this line could be a title or cells; correct or remove it")
    for offset, line in source.lines(start):
        if line[0] not in "#!" and line.strip(",;") and not DIGIT_ROW.fullmatch(line):
            raise source.error(
                offset,
                f"expected a row such as '0 1 0', not {line!r:.40}",
            )
    return _read_picture(source, start, _DIGITS)


def _read_picture(source: SourceText, start: int, alphabet: row_scanner.Alphabet) -> PatternData:
    scanner = row_scanner.RowScanner(source, alphabet)
    scanner.scan(start)
    source.warn_of_ignored_rules()
    comments = [line[1:].strip() for _, line in source.lines(0, start) if line[0] in "#!"]
    return PatternData(scanner.blocks(), about=about_from_labels(comments))
