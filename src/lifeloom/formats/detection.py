"""Detecting a file's format from its content.

The tests run from the most certain to the least: the first bytes, then a header line, and last the look
of the first row of cells. Text above the pattern, such as a forum post's words, is called a title.
"""

import re
from itertools import islice, pairwise

from lifeloom.errors import CustomLifeException
from lifeloom.formats import apgcodes, ascii_art, life106, plaintext
from lifeloom.formats.picture_signatures import picture_type
from lifeloom.formats.source_text import SourceText

Lines = list[tuple[int, str]]
"""A list of (offset, text) pairs, one for each line."""

_MAX_TITLE_LINES = 100
"""The most lines of other text that may stand above a pattern."""
_TITLE_LENGTH = 200
"""How many characters at the start of a line are examined for a header or for words."""
_PICTURE_ADVICE = "to read a black and white picture as cells, save it as a PNG"
_NOT_PATTERNS = {
    rb"II\*\0|MM\0\*": f"a TIFF picture; {_PICTURE_ADVICE}",
    rb"RIFF....WEBP": f"a WebP picture; {_PICTURE_ADVICE}",
    rb"\0...ftyp": f"a video or a photo; {_PICTURE_ADVICE}",
    rb"%PDF-": "a PDF document; copy the pattern's text out of it",
    rb"PK\x03\x04": "a zip inside another archive; unpack that first",
    rb"BZh[1-9]1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar[\0 ]": (
        "an archive of a kind that lifeloom does not open; unpack it first"
    ),
}
"""The first bytes of files that are not patterns, each with what to tell the user."""
_NPY_MAGIC = b"\x93NUMPY"
_MARKUP = re.compile(r"\s*+([<{])")
_HEADER = re.compile(r"(?i)^x\s*=|\b[xy] ?= ?\d{1,30}[,; ]{1,3}[xy] ?=|\brule ?=")
"""Matches the start of an RLE header, such as `x = 3` or `rule =`."""
_RLE_ROWS = re.compile(r"[0-9bo$.xyzA-EO\s]*+(?:!|$)")
"""Matches text that has only RLE's characters, up to a `!` or the end."""
_MCELL = re.compile(r"(?im)^[ \t]*(#mcell)\b")
_DECLARATION = re.compile(r"(?i)#(life|p)\b")
"""Matches the `#Life` or `#P` that declares a file to be Life 1.05 or 1.06."""
_VERSION = re.compile(r"(?i)#life\s*1\.0([56])")
_SNAPSHOT = re.compile(r'<\?xml|<world|{\s*("|$)')
_SCRIPT = re.compile(r"(local )?\w+ ?= ?golly ?\(|(import|from) (golly|glife)\b")
"""Matches a line by which a Lua or Python script imports Golly."""
_RLE_WORD = re.compile(r"(?i)(?=.*b)[boxyz]{2,20}")
"""Matches a word such as `Bob`, all of whose letters are also RLE."""
_DECORATION = re.compile(r"(?i)x\W+y|y\W+x|=+|[,;]+|```\w*")
"""Matches a line with neither words nor cells, such as `x,y`, `====` or a Markdown fence."""
_RLE_SIGN = re.compile(r"^(?:[\do \t]*+[$b]|[ \t]*+[\do][\do \t]*+!|!$)", re.MULTILINE)
"""Matches a line that can be RLE but not plaintext, as it has a `$`, a `b` or a final `!`."""
_DECIMAL = r"[+-]?\d++(?:\.\d++(?:[eE][+-]?\d++)?|[eE][+-]?\d++)"
_DECIMALS = re.compile(rf"{_DECIMAL}(?:[ \t,;]++{_DECIMAL})++")
"""Matches a row of numbers that are written as floats, as `np.savetxt` writes them by default."""
_SPREADSHEET_ERROR = re.compile(r"#(?<![^\n]#)(?:N/A|NAME\?|(?:DIV/0|NULL|NUM|REF|VALUE)!)[,;\t]")
"""Matches a spreadsheet's error at the start of a row, which would otherwise pass for a comment."""
_DOTS_AND_ONES = re.compile(r"[.\s]*+1[.1\s]*+")
_LIFE105_BLOCK = re.compile(r"\n[ \t]*+#P[ \t]++[+-]?\d++[ \t]++[+-]?\d")
_HASHES = re.compile(r"^[-._ \t]*+#[-._# \t]*+$", re.MULTILINE)
"""Matches a row of a picture in `#` that has a live cell."""
_OTHER_CELLS = re.compile(r"^[-._ \t]*+[^-._ \t#!\n]|^[ \t]*+#(?i:life|p)\b", re.MULTILINE)
"""Matches a line that cannot be part of a picture in `#`."""
_NOT_A_STAR = re.compile(r"^[ \t*]*+([-.OoXx\d])", re.MULTILINE)
"""Matches a row up to its first cell that is not a star."""


def detect(source: SourceText) -> tuple[str, int]:
    """Return the name in `FORMATS` of a file's format, and the offset at which its pattern starts."""
    if found := _detect_from_start(source):
        return found
    uncommented = ((offset, line) for offset, line in source.lines() if line[0] not in "#!")
    lines = list(islice(uncommented, _MAX_TITLE_LINES))
    if found := _detect_from_header(source, lines):
        return found
    _refuse_ambiguous_title(source, lines)
    if error := _SPREADSHEET_ERROR.search(source.text):
        raise source.error(
            error.start(), "this is a spreadsheet's error; put a number in its place"
        )
    if found := _detect_hashes(source):
        return found
    return _detect_from_rows(source, *_first_row(source, lines))


def _detect_from_start(source: SourceText) -> tuple[str, int] | None:
    """Detect a format from the start of a file, and refuse a file that cannot be a pattern."""
    if source.data.startswith(_NPY_MAGIC):
        return "npy", 0
    if picture_type(source.data):
        return "picture", 0
    for signature, what in _NOT_PATTERNS.items():
        if re.match(signature, source.data, re.DOTALL):
            raise CustomLifeException(f"{source.name} is {what}")
    opening = source.opening
    if opening.lstrip().lower().startswith("<!doctype html"):
        raise CustomLifeException(
            f"{source.name} is a web page; download the pattern file that it links to"
        )
    if markup := _MARKUP.match(source.text):
        return ("xml" if markup[1] == "<" else "json"), markup.start(1)
    text = source.text.strip()
    if not text and source.lookup.embedded:
        raise CustomLifeException(
            f"{source.name} is a rule file, with no pattern above it",
            for_programs="; give it as the rule (--rule)",
        )
    if not text:
        raise CustomLifeException(f"{source.name} is empty")
    if "\0" in text:
        cause = "this is a NUL byte, so the file is binary data or damaged text, and not a pattern"
        raise source.error(source.text.index("\0"), cause)
    if mcell := _MCELL.search(opening):
        return "mcell", mcell.start(1)
    if apgcodes.APGCODE.fullmatch(text):
        return "apgcode", 0
    return None


def _detect_from_header(source: SourceText, lines: Lines) -> tuple[str, int] | None:
    """Detect macrocell or RLE from a header line, unless a whole RLE pattern comes before that line."""
    for offset, line in lines:
        if line.upper().startswith("[M2]"):
            return "mc", offset
        if _SCRIPT.match(line):  # A script may hold RLE, but only running it gives its cells.
            raise source.error(offset, "this is a Golly script; run it there and save the pattern")
        if _SNAPSHOT.match(line):
            raise source.error(offset, "a snapshot starts here; remove the text above it")
        header = _HEADER.search(line, 0, _TITLE_LENGTH)
        before = line[: header.start()] if header else line
        if "$" in before and "!" in before and _RLE_ROWS.match(before):
            break
        if header:
            return "rle", offset + header.start()
    return None


def _detect_hashes(source: SourceText) -> tuple[str, int] | None:
    """Detect a picture in `#`. A `#` starts a comment, unless no other character marks live cells."""
    for start, line in source.lines():
        if ascii_art.HASH_ROW.fullmatch(line):
            text = source.text
            if "#" in text and not _OTHER_CELLS.search(text, start) and _HASHES.search(text):
                return "hashes", start
            return None
        if _DECLARATION.match(line) or not (line[0] in "#!" or _is_title(line)):
            break
    return None


def _first_row(source: SourceText, lines: Lines) -> tuple[Lines, int, str]:
    """Return the comments between any title and the first row of cells, and that row's offset and text."""
    comments: Lines = []
    declared = False  # After "#Life" or "#P", a line of words is an error and not a title.
    for offset, line in source.lines():
        if line[0] in "#!":
            comments.append((offset, line))
            declared |= bool(_DECLARATION.match(line))
        elif declared or not _is_title(line):
            return comments, offset, line
        elif offset < lines[-1][0]:
            comments = []
        else:
            cause = "this is not a Life pattern in any format that lifeloom reads"
            raise source.error(lines[0][0], cause)
    return comments, len(source.text), ""


def _refuse_ambiguous_title(source: SourceText, lines: Lines) -> None:
    """Refuse a title that could also be cells: `Bob` is valid RLE, and an underline is a valid row."""
    for (offset, line), (after, following) in pairwise(lines):
        above_a_gap = source.text.count("\n", offset, after) > 1
        if _RLE_WORD.fullmatch(line) and re.search(r"[$!]|^[\dbo]++$", following):
            doubt = "a title or cells"
        elif offset > lines[0][0] and above_a_gap and re.fullmatch(r"\*{3,}|-{3,}", line):
            doubt = "an underline or cells"
        elif _is_title(line):
            continue
        else:
            return
        raise source.error(offset, f"this line could be {doubt}; if it is not cells, remove it")


def _is_title(line: str) -> bool:
    """Return whether a line is words, as opposed to a row of cells with a typing mistake in it."""
    if _RLE_WORD.fullmatch(line) or _DECORATION.fullmatch(line):
        return True
    start = line[:_TITLE_LENGTH]
    other_letters = re.sub(r"[\W\d_boOxX]", "", start)
    wordy = len(other_letters) > 1 and re.search(r"[^\W\d_]{2}", start)
    return bool(wordy) and "$" not in line and not _RLE_ROWS.match(line)


def _is_rle(source: SourceText, offset: int, row: str) -> bool:
    """Return whether rows with no header are RLE. `3o` is also plaintext, so then later rows decide."""
    if re.fullmatch(r"o*+[1-9]\d*+o[\do]*+", row):
        return bool(_RLE_SIGN.search(source.text, offset))
    return bool(re.search(r"[$b]|o\d*+!", row))


def _detect_from_rows(
    source: SourceText, comments: Lines, offset: int, row: str
) -> tuple[str, int]:
    """Detect the format of a file with no header, from its first row and the comments above that row."""
    start = comments[0][0] if comments else offset
    comment_tags = {line[:2].upper() if line[0] == "#" else "!" for _, line in comments}
    if plaintext.POSITION.fullmatch(row):
        return "cells", start
    if _DECIMALS.fullmatch(row):
        cause = "these numbers are written as decimals; save them as whole numbers, such as 0 and 1"
        raise source.error(offset, cause)
    versions = {found[1] for _, line in comments if (found := _VERSION.match(line))}
    if "6" in versions or re.fullmatch(life106.PAIR + r"\s*(#.*)?", row):
        return "life106", start
    expects_letters = row.endswith("!") or source.parse_setting("").rule.states > 2
    many_states = expects_letters and re.search(r"[A-NP-W]", row)
    if not versions and (many_states or _is_rle(source, offset, row)):
        return "rle", offset
    if (
        versions
        or "#P" in comment_tags
        or ("#" in source.text and _LIFE105_BLOCK.search(source.text))
    ):
        return "life105", start
    if not row and "!" not in comment_tags:
        raise CustomLifeException(f"{source.name} has only comments, and may be cut short")
    if ascii_art.DIGIT_ROW.fullmatch(row):
        return "digits", offset
    if _DOTS_AND_ONES.fullmatch(source.text, offset):  # Read as counts, no cell would be alive.
        raise source.error(offset, "1 is a count among dots; write dead cells as 0, or live as O")
    # Plaintext, Life 1.05 and text grids all use stars, so the comments or the name must decide.
    seems_plaintext = "!" in comment_tags or ".cells" in source.name.lower()
    if re.search(r"\d[.*]", row) and not seems_plaintext and "O" not in row:
        return "life105", start
    if re.match(r"[+-]?\d++(?![.*OoXx])", row):
        return "life106", start
    first_non_star = _NOT_A_STAR.search(source.text, source.text.rfind("\n", 0, offset) + 1)
    is_text_grid = first_non_star[1] == "-" if first_non_star else not seems_plaintext
    if is_text_grid:
        return "txt", offset
    return ("life105" if comment_tags & {"#D", "#N", "#R"} else "cells"), start
