"""Run-length encoding, the usual format of LifeWiki, Golly and the forums."""

import re
from collections.abc import Iterator

import numpy as np

from lifeloom.cells import Blocks, Box
from lifeloom.cells.bitmaps import SIDE, band_end
from lifeloom.cells.blocks import check_listable
from lifeloom.formats import letters, runs
from lifeloom.formats.placement import from_centred, to_centred
from lifeloom.formats.rle_header import Header
from lifeloom.formats.source_text import SourceText, about_from_tags, tags_of
from lifeloom.jit import Array, compiled, inlined, signed
from lifeloom.jit.instructions import lowest_bit
from lifeloom.limits import LIVE_RUN
from lifeloom.model.pattern_data import PatternData
from lifeloom.rules import Rule

LINE_LENGTH = 70

_STATE_ONE = re.compile(r"^[^#\n]*?A", re.MULTILINE)
_TWO_STATES = runs.alphabet(
    "RLE has counts, b (dead), o (alive), $ (end of row) and a final !; "
    "any other state needs a rule that has it",
    {**runs.RLE_SIGNS, runs.DEAD: "bB.", runs.LIVE: "oOAxyzXYZ"},
)


def read(document: SourceText, start: int) -> PatternData:
    """The pattern whose header, or else whose first row, is at `start`."""
    header = Header(document, start)
    width, height = header.sides["x"], header.sides["y"]
    with document.at(header.rule_at):
        setting = document.setting(header.rule)
    if setting.rule.states > 2 or _has_a_second_state(document.text, header.rows_at):
        cells, end, place = letters.read(
            document, document.characters, header.rows_at, setting.rule, letters.RLE_PREFIXES
        )
    else:
        rows = runs.Rows(document, _TWO_STATES)
        end, cells, place = rows.scan(header.rows_at), rows.blocks(), rows.place
    if end == len(document.text) and place != (width, height - 1):
        _refuse_unfinished(document, header, cells.extent)
    header.read_after(end, setting.rule)
    surface = setting.surface
    if header.position or not surface.size:
        cells = cells.moved(*header.position or header.offset)
    else:  # Golly centres the header's box; or the world itself, if that box will not do
        if not (0 < width <= (surface.width or width) and 0 < height <= (surface.height or height)):
            width, height = surface.width or 0, surface.height or 0
        cells = cells.moved(-(width // 2), -(height // 2))
    with document.at(start):
        return from_centred(
            PatternData(cells, setting, header.generation, about_from_tags(header.notes))
        )


def _has_a_second_state(text: str, start: int) -> bool:
    """`B` is a dead cell in capitals, unless `A` is used too."""
    end = text.find("!", start) % (len(text) + 1)
    return all(text.find(letter, start, end) >= 0 for letter in "AB") and bool(
        _STATE_ONE.search(text[start:end])
    )


def _refuse_unfinished(document: SourceText, header: Header, box: Box | None) -> None:
    """With no `!`, the live cells must reach the far sides of any box that the header gives."""
    if not box or box.right < header.sides["x"] or box.bottom < header.sides["y"]:
        cause = "the final '!' is missing, so the file was probably cut short"
    elif not any(header.sides.values()) and _is_picture(document.text[header.rows_at :]):
        cause = "these lines could be one row or several; end each row with $, and the last with !"
    else:
        return
    raise document.error(len(document.text.rstrip()), cause)


def _is_picture(rows: str) -> bool:
    return "$" not in rows and "\n" in rows.strip()


def write(moment: PatternData) -> Iterator[bytes]:
    """The pattern with its position, generation, rule and surface; and then any rule file."""
    check_listable(moment.content.population)
    blocks = to_centred(moment).content.blocks()
    box = blocks.extent or Box(0, 0, 0, 0)
    header = ""
    if box.x or box.y or moment.generation or moment.size:
        header = (
            f"#CXRLE Pos={box.x},{box.y}"
            + f" Gen={moment.generation}" * bool(moment.generation)
            + "\n"
        )
    size = f"x = {box.width}, y = {box.height}"
    yield f"{header}{tags_of(moment.about)}{size}, rule = {moment.setting}\n".encode()
    left, top = box.x - blocks.origin[0], box.y - blocks.origin[1]
    if box.area and moment.rule.states > 2:
        yield _lettered(blocks, moment.rule, left, top)
    elif box.area:
        # Each cell makes at most one character, and each word of a row two long counts and a "$".
        text = np.empty(int(np.count_nonzero(blocks.live)) * 100 + 100, np.uint8)
        yield text[: _write_rows(blocks.keys, blocks.planes, left, top, text)].tobytes()
    yield f"!\n{moment.rule.definition}".encode()


def _lettered(blocks: Blocks, rule: Rule, left: int, top: int) -> bytes:
    points, codes = blocks.coded_offsets()
    spellings = np.zeros((1 << rule.planes, 2), np.uint8)
    spellings[rule.codes] = [
        list(letters.of_state(state).ljust(2, b"\0")) for state in range(rule.states)
    ]
    # Each cell makes at most two letters and a dot, and each word of a row two long counts and a "$".
    text = np.empty(4 * len(points) + int(np.count_nonzero(blocks.occupied)) * 50 + 100, np.uint8)
    return text[: _write_letters(points, codes, spellings, left, top, text)].tobytes()


_DEAD, _LIVE, _ROW, _ZERO, _NEWLINE, _DOT = b"bo$0\n."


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


@compiled
def _write_letters(
    points: Array, codes: Array, spellings: Array, left: int, y: int, text: Array
) -> int:
    length = line_start = first = 0
    x = left
    while first < len(codes):
        if points[first, 1] > y:
            length, line_start = _put(text, length, line_start, points[first, 1] - y, _ROW)
            x, y = left, points[first, 1]
        if points[first, 0] > x:
            length, line_start = _put(text, length, line_start, points[first, 0] - x, _DOT)
        x, last, code = points[first, 0] + 1, first + 1, codes[first]
        stop = min(first + LIVE_RUN, len(codes))
        while last < stop and codes[last] == code and points[last, 0] == x and points[last, 1] == y:
            x, last = x + 1, last + 1
        length, line_start = _put(
            text, length, line_start, last - first, signed(spellings[code, 0])
        )
        text[length] = spellings[code, 1]
        length, first = length + (spellings[code, 1] != 0), last
    return length
