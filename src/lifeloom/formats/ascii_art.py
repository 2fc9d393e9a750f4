"""Pictures as people type them with no format in mind: in `#`, or in 0 and 1. They are only read."""

import re
from itertools import islice

from lifeloom.formats import runs
from lifeloom.formats.source_text import SourceText, about_from_labels
from lifeloom.model.pattern_data import PatternData

HASH_ROW = re.compile(r"[-._# \t]++")
DIGIT_ROW = re.compile(r"[01]++|[01](?:(?:[ \t]*+[,;][ \t]*+|[ \t]++)[01]){2,}+[ \t]*+[,;]?")
"""Two columns of numbers are not a row, but a cell of Life 1.06."""

_LONE_DIGIT = re.compile(r"(?<![^\s,;])[01](?![^\s,;])")
_BANNER = re.compile(r"# ?[-#_]*")
_HASHES = runs.alphabet(
    "this picture has . (dead) and # (alive), so a comment below its first row must start with !",
    {runs.DEAD: ".-_", runs.LIVE: "#", runs.ROW: "\n", runs.COMMENT: "!"},
)
_DIGITS = runs.alphabet(
    "this picture has 0 (dead) and 1 (alive)",
    {runs.DEAD: "0", runs.LIVE: "1", runs.SPACE: ",;", runs.ROW_IF_ANY: "\n", runs.COMMENT: "#!"},
)


def read_hashes(document: SourceText, start: int) -> PatternData:
    """The picture in `#` whose first row is at `start`. As in plaintext, a blank line is a row."""
    first, *second = (line for _, line in islice(document.lines(start), 2))
    commented = any(line[0] == "#" for _, line in document.lines(0, start))
    if commented and _BANNER.fullmatch(first) and [len(first)] != [len(row) for row in second]:
        raise document.error(
            start, "this line could be a comment or cells; start the comments with ! instead"
        )
    runs.refuse_spaces_as_cells(
        document, document.text.rfind("\n", 0, start) + 1, dead="-._", live="#"
    )
    return _read(document, start, _HASHES)


def read_digits(document: SourceText, start: int) -> PatternData:
    """The picture in 0 and 1 whose first row is at `start`. A blank line is no row."""
    width = len(_LONE_DIGIT.findall(document.text, start, document.end_of_line(start)))
    for offset, line in document.lines(0, start):
        if len(_LONE_DIGIT.findall(line)) == width - 1 > 1:  # such as "NaN,1,0"
            raise document.error(
                offset, "this line could be a title or cells; correct or remove it"
            )
    for offset, line in document.lines(start):
        if line[0] not in "#!" and line.strip(",;") and not DIGIT_ROW.fullmatch(line):
            raise document.error(
                offset,
                f"expected a row such as '0 1 0', not {line!r:.40}",
            )
    return _read(document, start, _DIGITS)


def _read(document: SourceText, start: int, letters: runs.Alphabet) -> PatternData:
    rows = runs.Rows(document, letters)
    rows.scan(start)
    document.mention_ignored_rules()
    notes = [line[1:].strip() for _, line in document.lines(0, start) if line[0] in "#!"]
    return PatternData(rows.blocks(), about=about_from_labels(notes))
