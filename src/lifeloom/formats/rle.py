"""Run-length encoding, the usual format of LifeWiki, Golly and the forums."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from lifeloom.cells import Box
from lifeloom.cells.bitmaps import SIDE, band_end
from lifeloom.cells.blocks import check_listable
from lifeloom.errors import CustomLifeException
from lifeloom.formats import runs
from lifeloom.formats.document import Document, about_from_tags, generation, integer, tags_of
from lifeloom.formats.surface import from_centred, is_history, to_centred
from lifeloom.limits import LIVE_RUN
from lifeloom.native import Array, compiled, inlined, signed
from lifeloom.native.instructions import lowest_bit
from lifeloom.pattern import Pattern
from lifeloom.rules.rule import parse_with_surface, spell_with_surface

LINE_LENGTH = 70

_FIELD = re.compile(r"[,;\s]*+(?:([xy])\s*=\s*([+-]?\d*)|rule[ \t]*=)", re.IGNORECASE)
_NEXT_FIELD = re.compile(r"[,;\s][xy]\s*=", re.IGNORECASE)
_SHARED = {runs.DIGIT: "0123456789", runs.ROW: "$", runs.STOP: "!", runs.COMMENT: "#"}
_TWO_STATES = runs.alphabet(
    "RLE has counts, b (dead), o (alive), $ (end of row) and a final !",
    {**_SHARED, runs.DEAD: "bB.", runs.LIVE: "oOAxyzXYZ"},
)
_HISTORY = runs.alphabet(
    "LifeHistory has . and A to E here; F is not supported, as it changes how a pattern evolves",
    {**_SHARED, runs.DEAD: "b.BD", runs.LIVE: "oACE"},
)


def read(document: Document, start: int) -> Pattern:
    """The pattern whose header, or else whose first row, is at `start`."""
    notes, position, number, rule_text, rule_at = [], None, 0, "Life", start
    for offset, line in document.lines(0, start):
        with document.at(offset):
            if line.upper().startswith("#CXRLE"):
                if found := re.search(r"pos\s*=\s*([^\s,]*)\s*,?\s*(\S*)", line, re.IGNORECASE):
                    position = integer(found[1], "the position"), integer(found[2], "the position")
                if found := re.search(r"gen\s*=\s*(\S*)", line, re.IGNORECASE):
                    number = generation(found[1])
            elif found := re.fullmatch(r"#[PR]\s+([+-]?\d+)\s+([+-]?\d+)", line):
                position = integer(found[1], "the position"), integer(found[2], "the position")
            elif found := re.fullmatch(r"#[rR]\s+([^\s/]*+/\S*+)", line):
                rule_text, rule_at = found[1], offset
            elif line.startswith("#"):
                notes.append(line)

    sides, body = {"x": 0, "y": 0}, start
    while field := _FIELD.match(document.text, body):  # in any order
        if not field[1]:
            rule_at = field.end()
            rule_text, body = _split_rule(document, rule_at)
        elif field[2].strip("+-"):
            with document.at(start):
                sides[field[1].lower()], body = integer(field[2], field[1]), field.end()
        else:
            raise document.error(start, "the header must read like 'x = 3, y = 3, rule = B3/S23'")
    body += document.text.startswith((",", ";"), body)
    declared = Box(0, 0, sides["x"], sides["y"])
    with document.at(rule_at):
        rule, size, wrap = parse_with_surface(rule_text)

    rows = runs.Rows(document, _HISTORY if is_history(rule_text) else _TWO_STATES)
    if rows.scan(body) == len(document.text):
        last = len(document.text.rstrip())
        raise document.error(last, "the final '!' is missing, so the file was probably cut short")
    cells = rows.blocks(position or (0, 0))
    if size and position is None and (box := cells.bounding_box):
        # Golly centres the declared box. If that is wrong, the cells themselves have to do.
        if (
            box.overlap(declared) == box
            and declared.width <= size[0]
            and declared.height <= size[1]
        ):
            box = declared
        cells = cells.moved(-box.x - box.width // 2, -box.y - box.height // 2)
    with document.at(start):
        return from_centred(Pattern(cells, rule, size, wrap, None, number, about_from_tags(notes)))


def _split_rule(document: Document, start: int) -> tuple[str, int]:
    """A header's rule, and where it ends. It may hold spaces, and pasted rows may follow it."""
    line = _NEXT_FIELD.split(document.text[start : document.end_of_line(start)], 1)[0]
    ends = [word.end() for word in islice(re.finditer(r"\S+", line), 12)]
    for end in reversed(ends):
        rule, rest = line[:end].strip().rstrip(",;"), line[end:]
        if re.match(r"\s*(?:$|#|[\dbo$.A-E]+(?:$|[\s!])|!)", rest, re.IGNORECASE):
            try:
                parse_with_surface(rule)
            except CustomLifeException:
                continue
            return rule, start + end
    return line.strip() or "Life", start + len(line)


def write(pattern: Pattern) -> Iterator[bytes]:
    """The pattern with its position, generation, rule and finite size."""
    check_listable(pattern.cells.population)
    blocks = to_centred(pattern).cells.blocks()
    box = blocks.bounding_box or Box(0, 0, 0, 0)
    header = ""
    if box.x or box.y or pattern.generation or pattern.size:
        header = (
            f"#CXRLE Pos={box.x},{box.y}"
            + f" Gen={pattern.generation}" * bool(pattern.generation)
            + "\n"
        )
    rule = spell_with_surface(pattern.rule, pattern.size, pattern.wrap)
    yield f"{header}{tags_of(pattern.about)}x = {box.width}, y = {box.height}, rule = {rule}\n".encode()
    if blocks.bounding_box:
        left, top = box.x - blocks.origin[0], box.y - blocks.origin[1]
        # Each cell makes at most one character, and each word of a row two long counts and a "$".
        text = np.empty(int(np.count_nonzero(blocks.planes[:, 0])) * 100 + 100, np.uint8)
        yield text[: _write_rows(blocks.keys, blocks.planes, left, top, text)].tobytes()
    yield b"!\n"


_DEAD, _LIVE, _ROW, _ZERO, _NEWLINE = b"bo$0\n"


@inlined
def _put(text: Array, length: int, line_start: int, count: int, letter: int) -> tuple[int, int]:
    """Append a counted letter. Gives the new length, and where the last line starts."""
    digits = signed(count > 1)
    if count > 9:
        rest = count // 10
        while rest:
            digits, rest = digits + 1, rest // 10
    if length + digits + 1 - line_start >= LINE_LENGTH:
        text[length] = _NEWLINE
        length = line_start = length + 1
    text[length] = _ZERO + count
    if count > 9:
        for place in range(digits - 1, -1, -1):
            text[length + place], count = _ZERO + count % 10, count // 10
    text[length + digits] = letter
    return length + digits + 1, line_start


@compiled
def _write_rows(keys: Array, planes: Array, left: int, top: int, text: Array) -> int:
    length = line_start = start = 0
    y = top
    while start < len(keys):
        stop = band_end(keys, start)
        for row in range(SIDE):
            written = first = last = (
                left  # the run of live cells from `first` is still open at `last`
            )
            for block in range(start, stop):
                word, x = signed(planes[block, 0, row]), keys[block, 0] * SIDE
                if word and keys[block, 1] * SIDE + row > y:
                    length, line_start = _put(
                        text, length, line_start, keys[block, 1] * SIDE + row - y, _ROW
                    )
                    y = keys[block, 1] * SIDE + row
                edges = word ^ word << 1
                while edges:
                    rising = x + lowest_bit(edges)
                    edges &= edges - 1
                    if rising != last or last - first > LIVE_RUN - SIDE:
                        length, line_start = _put_run(
                            text, length, line_start, first - written, last - first
                        )
                        written, first = last, rising
                    last = x + lowest_bit(edges)
                    edges &= edges - 1
            length, line_start = _put_run(text, length, line_start, first - written, last - first)
        start = stop
    return length


@inlined
def _put_run(text: Array, length: int, line_start: int, dead: int, live: int) -> tuple[int, int]:
    if dead:
        length, line_start = _put(text, length, line_start, dead, _DEAD)
    if live:
        length, line_start = _put(text, length, line_start, live, _LIVE)
    return length, line_start
