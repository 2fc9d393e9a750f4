"""Telling a file's format from its content."""

import re
from itertools import islice, pairwise

from lifeloom.errors import CustomLifeException
from lifeloom.formats import apgcodes, ascii_art, life106, plaintext
from lifeloom.formats.source_text import SourceText

Lines = list[tuple[int, str]]
"""Lines with their offsets."""

_TITLE_LINES = 100
"""How many lines of other text may stand above a pattern."""
_TITLE_LENGTH = 200
_PICTURE_ADVICE = "lifeloom reads no cells from pictures, so open a pattern file such as an RLE"
_FOREIGN = {
    rb"\x89PNG": f"a PNG picture; {_PICTURE_ADVICE}",
    rb"\xff\xd8\xff": f"a JPEG picture; {_PICTURE_ADVICE}",
    rb"GIF8[79]a": f"a GIF picture; {_PICTURE_ADVICE}",
    rb"RIFF....WEBP": f"a WebP picture; {_PICTURE_ADVICE}",
    rb"\0...ftyp": f"a video or a photo; {_PICTURE_ADVICE}",
    rb"%PDF-": "a PDF document; copy the pattern's text out of it",
    rb"PK\x03\x04": "a zip inside another archive; unpack that first",
    rb"BZh[1-9]1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar[\0 ]": (
        "an archive of a kind that lifeloom does not open; unpack it first"
    ),
}
"""What a file is, by its first bytes."""
_NPY_MAGIC = b"\x93NUMPY"
_MARKUP = re.compile(r"\s*+([<{])")
_HEADER = re.compile(r"(?i)^x\s*=|\b[xy] ?= ?\d{1,30}[,; ]{1,3}[xy] ?=|\brule ?=")
_RLE_ROWS = re.compile(r"[0-9bo$.xyzA-EO\s]*+(?:!|$)")
_MCELL = re.compile(r"(?im)^[ \t]*(#mcell)\b")
_DECLARATION = re.compile(r"(?i)#(life|p)\b")
_VERSION = re.compile(r"(?i)#life\s*1\.0([56])")
_SNAPSHOT = re.compile(r'<\?xml|<world|{\s*("|$)')
_SCRIPT = re.compile(r"(local )?\w+ ?= ?golly ?\(|(import|from) (golly|glife)\b")
_RLE_WORD = re.compile(r"(?i)(?=.*b)[boxyz]{2,20}")
_ORNAMENT = re.compile(r"(?i)x\W+y|=+|[,;]+|```\w*")
_RLE_SIGN = re.compile(r"^(?:[\do \t]*+[$b]|[ \t]*+[\do][\do \t]*+!|!$)", re.MULTILINE)
_DOTS_AND_ONES = re.compile(r"[.\s]*+1[.1\s]*+")
_BLOCK = re.compile(r"\n[ \t]*+#P[ \t]++[+-]?\d++[ \t]++[+-]?\d")
_HASHES = re.compile(r"^[-._ \t]*+#[-._# \t]*+$", re.MULTILINE)
_OTHER_CELLS = re.compile(r"^[-._ \t]*+[^-._ \t#!\n]|^[ \t]*+#(?i:life|p)\b", re.MULTILINE)
_NOT_A_STAR = re.compile(r"^[ \t*]*+([-.OoXx\d])", re.MULTILINE)


def detect(document: SourceText) -> tuple[str, int]:
    """The name of a document's format, and the offset at which its pattern starts."""
    if found := _by_opening(document):
        return found
    uncommented = ((offset, line) for offset, line in document.lines() if line[0] not in "#!")
    content = list(islice(uncommented, _TITLE_LINES))
    if found := _by_header(document, content):
        return found
    _refuse_doubtful_title(document, content)
    return _by_hashes(document) or _by_rows(document, *_first_row(document, content))


def _by_opening(document: SourceText) -> tuple[str, int] | None:
    if document.data.startswith(_NPY_MAGIC):
        return "npy", 0
    for signature, what in _FOREIGN.items():
        if re.match(signature, document.data, re.DOTALL):
            raise CustomLifeException(f"{document.name} is {what}")
    opening = document.opening
    if opening.lstrip().lower().startswith("<!doctype html"):
        raise CustomLifeException(
            f"{document.name} is a web page; download the pattern file that it links to"
        )
    if markup := _MARKUP.match(document.text):
        return ("xml" if markup[1] == "<" else "json"), markup.start(1)
    text = document.text.strip()
    if not text and document.lookup.embedded:
        raise CustomLifeException(
            f"{document.name} is a rule file, with no pattern above it; give it as the rule (--rule)"
        )
    if not text:
        raise CustomLifeException(f"{document.name} is empty")
    if "\0" in text:
        cause = "this is a NUL byte, so the file is binary data or damaged text, and not a pattern"
        raise document.error(document.text.index("\0"), cause)
    if mcell := _MCELL.search(opening):
        return "mcell", mcell.start(1)
    if apgcodes.APGCODE.fullmatch(text):
        return "apgcode", 0
    return None


def _by_header(document: SourceText, content: Lines) -> tuple[str, int] | None:
    """A header settles it, whatever stands before it, unless that is a whole RLE pattern."""
    for offset, line in content:
        if line.upper().startswith("[M2]"):
            return "mc", offset
        if _SCRIPT.match(line):  # it may hold RLE, but sets its rule and cells by running
            raise document.error(
                offset, "this is a Golly script; run it there and save the pattern"
            )
        if _SNAPSHOT.match(line):
            raise document.error(offset, "a snapshot starts here; remove the text above it")
        header = _HEADER.search(line, 0, _TITLE_LENGTH)
        before = line[: header.start()] if header else line
        if "$" in before and "!" in before and _RLE_ROWS.match(before):
            break
        if header:
            return "rle", offset + header.start()
    return None


def _by_hashes(document: SourceText) -> tuple[str, int] | None:
    """`#` starts a comment, unless it is the only sign of a live cell."""
    for start, line in document.lines():
        if ascii_art.HASH_ROW.fullmatch(line):
            text = document.text
            alone = "#" in text and not _OTHER_CELLS.search(text, start) and _HASHES.search(text)
            return ("hashes", start) if alone else None
        if _DECLARATION.match(line) or not (line[0] in "#!" or _is_title(line)):
            break
    return None


def _first_row(document: SourceText, content: Lines) -> tuple[Lines, int, str]:
    """The comments between any title and the first row of cells; and that row's offset and text."""
    comments: Lines = []
    declared = False  # after "#Life" or "#P", words are a fault and no title
    for offset, line in document.lines():
        if line[0] in "#!":
            comments.append((offset, line))
            declared |= bool(_DECLARATION.match(line))
        elif declared or not _is_title(line):
            return comments, offset, line
        elif offset < content[-1][0]:
            comments = []
        else:
            cause = "this is not a Life pattern in any format that lifeloom reads"
            raise document.error(content[0][0], cause)
    return comments, len(document.text), ""


def _refuse_doubtful_title(document: SourceText, content: Lines) -> None:
    """A word such as `Bob` is also RLE, and a title's underline is also a row."""
    for (offset, line), (after, following) in pairwise(content):
        above_a_gap = document.text.count("\n", offset, after) > 1
        if _RLE_WORD.fullmatch(line) and re.search(r"[$!]|^[\dbo]++$", following):
            doubt = "a title or cells"
        elif offset > content[0][0] and above_a_gap and re.fullmatch(r"\*{3,}|-{3,}", line):
            doubt = "an underline or cells"
        elif _is_title(line):
            continue
        else:
            return
        raise document.error(offset, f"this line could be {doubt}; if it is not cells, remove it")


def _is_title(line: str) -> bool:
    """Whether a line is words, and so not a row with a slip in it."""
    if _RLE_WORD.fullmatch(line) or _ORNAMENT.fullmatch(line):
        return True
    start = line[:_TITLE_LENGTH]
    other_letters = re.sub(r"[\W\d_boOxX]", "", start)
    wordy = len(other_letters) > 1 and re.search(r"[^\W\d_]{2}", start)
    return bool(wordy) and "$" not in line and not _RLE_ROWS.match(line)


def _is_rle(document: SourceText, offset: int, row: str) -> bool:
    """A first row such as `3o` is also plaintext, so then the rest has to tell."""
    if re.fullmatch(r"o*+[1-9]\d*+o[\do]*+", row):
        return bool(_RLE_SIGN.search(document.text, offset))
    return bool(re.search(r"[$b]|o\d*+!", row))


def _by_rows(document: SourceText, comments: Lines, offset: int, row: str) -> tuple[str, int]:
    """The format of a file with no header, from its first row and the comments above that."""
    start = comments[0][0] if comments else offset
    marks = {line[:2].upper() if line[0] == "#" else "!" for _, line in comments}
    if plaintext.POSITION.fullmatch(row):
        return "cells", start
    versions = {found[1] for _, line in comments if (found := _VERSION.match(line))}
    if "6" in versions or re.fullmatch(life106.PAIR + r"\s*(#.*)?", row):
        return "life106", start
    expects_letters = row.endswith("!") or document.setting("").rule.states > 2
    many_states = expects_letters and re.search(r"[A-NP-W]", row)
    if not versions and (many_states or _is_rle(document, offset, row)):
        return "rle", offset
    if versions or "#P" in marks or ("#" in document.text and _BLOCK.search(document.text)):
        return "life105", start
    if not row and "!" not in marks:
        raise CustomLifeException(f"{document.name} has only comments, and may be cut short")
    if ascii_art.DIGIT_ROW.fullmatch(row):
        return "digits", offset
    if _DOTS_AND_ONES.fullmatch(document.text, offset):  # as counts, these would all be dead
        raise document.error(offset, "1 is a count among dots; write dead cells as 0, or live as O")
    plain = "!" in marks or ".cells" in document.name.lower()  # for stars, which all three have
    if re.search(r"\d[.*]", row) and not plain and "O" not in row:
        return "life105", start
    if re.match(r"[+-]?\d++(?![.*OoXx])", row):
        return "life106", start
    telling = _NOT_A_STAR.search(document.text, document.text.rfind("\n", 0, offset) + 1)
    if telling[1] == "-" if telling else not plain:
        return "txt", offset
    return ("life105" if marks & {"#D", "#N", "#R"} else "cells"), start
