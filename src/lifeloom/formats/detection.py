"""Telling a file's format from its content."""

import re
from collections.abc import Callable
from itertools import islice

from lifeloom.errors import CustomLifeException
from lifeloom.formats import (
    life105,
    life106,
    macrocell,
    plaintext,
    rle,
    snapshot_json,
    snapshot_xml,
    textgrid,
)
from lifeloom.formats.document import Document
from lifeloom.pattern import Pattern

Reader = Callable[[Document, int], Pattern]

_TITLE_LINES = 100
"""How many lines of other text may stand above a pattern."""
_MARKUP = re.compile(r"[\s\0\ufffd]*+([<{])")
_HEADER = re.compile(r"(?i:x)\s*=")
_RLE_ROWS = re.compile(r"[0-9bo$.xyzA-EO\s]*+(?:!|$)")
_DECLARATION = re.compile(r"(?i)#(life|p)\b")
_WORD = re.compile(r"[^\W\d_]{2}")
_CELL_LETTERS = str.maketrans("", "", "boOxX")


def detect(document: Document) -> tuple[Reader, int]:
    """The reader for a document, and the offset at which its pattern starts."""
    if not document.text.strip():
        raise CustomLifeException(f"{document.name} is empty")
    if markup := _MARKUP.match(document.text):
        return (snapshot_xml.read if markup[1] == "<" else snapshot_json.read), markup.start(1)
    if "\0" in document.text:
        raise CustomLifeException(f"{document.name} is binary or UTF-16; save it as UTF-8 text")

    content = list(
        islice(((at, line) for at, line in document.lines() if line[0] not in "#!"), _TITLE_LINES)
    )
    for offset, line in content:  # a header settles it, whatever stands above
        if line.upper().startswith("[M2]"):
            return macrocell.read, offset
        if line.startswith(("<?xml", "<world")) or re.match(r'{\s*("|$)', line):
            raise document.error(offset, "a snapshot starts here; remove the text above it")
        if _HEADER.match(line):
            return rle.read, offset
        if "$" in line and "!" in line and _RLE_ROWS.match(line):
            break

    start, comments = None, []
    for offset, line in document.lines():
        if line[0] in "#!":
            start = offset if start is None else start
            comments.append(line)
        elif (
            _is_title(line)
            and not any(_DECLARATION.match(comment) for comment in comments)
            and offset < content[-1][0]
        ):
            start, comments = None, []
        elif _is_title(line) and not comments:
            raise document.error(
                content[0][0], "this is not a Life pattern in any format that lifeloom reads"
            )
        else:
            return _by_rows(document, line, offset, offset if start is None else start, comments)
    return _by_rows(document, "", len(document.text), start or 0, comments)


def _is_title(line: str) -> bool:
    """Whether a line is words, and so not a row with a slip in it."""
    letters = re.sub(r"[\W\d_]", "", line[:200])
    wordy = _WORD.search(line[:200]) and len(letters.translate(_CELL_LETTERS)) > 1
    return bool(wordy and "$" not in line and not _RLE_ROWS.match(line)) or letters.lower() == "xy"


def _by_rows(
    document: Document, row: str, rows_at: int, start: int, comments: list[str]
) -> tuple[Reader, int]:
    """The format of a file with no header, from its first row and the comments above that."""
    text, marks = document.text, {line[:2].upper() if line[0] == "#" else "!" for line in comments}
    declared = re.search(r"(?im)^[ \t]*#life[ \t]*1\.0([56])", text[:rows_at])
    if re.fullmatch(life106.PAIR + r"\s*(#.*)?", row) or (declared and declared[1] == "6"):
        return life106.read, start
    if not declared and (re.search(r"[$b]|o\d*!", row) or re.fullmatch(r"o*[1-9]\d*o[\do]*", row)):
        return rle.read, rows_at
    if declared or "#P" in marks or re.search(r"\d[.*]", row):
        return life105.read, start
    if not row and "!" not in marks:
        raise CustomLifeException(
            f"{document.name} has only comments and no pattern; it may be cut short"
        )
    if re.match(r"[+-]?\d", row):
        return life106.read, start
    if dead := re.compile(r"^[ \t*]*+([-.OoXx])", re.MULTILINE).search(
        text, text.rfind("\n", 0, rows_at) + 1
    ):
        is_grid = dead[1] == "-"
    else:  # only stars, which both formats have
        is_grid = bool(row) and "!" not in marks and ".cells" not in document.name.lower()
    if is_grid:
        return textgrid.read, rows_at
    return (life105.read if marks & {"#D", "#N", "#R"} else plaintext.read), start
