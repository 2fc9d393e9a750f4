"""RLE (run-length encoding), the usual format of LifeWiki, Golly and the forums."""

import re
from collections.abc import Iterator

import numpy as np

from lifeloom.cells import Blocks, Box
from lifeloom.cells.bitmaps import SIDE, band_end
from lifeloom.cells.blocks import check_listable
from lifeloom.formats.parsing import row_scanner, state_letters
from lifeloom.formats.parsing.centring import from_centred, to_centred
from lifeloom.formats.parsing.comments import about_from_tags, format_tags
from lifeloom.formats.rle_header import Header
from lifeloom.formats.source_text import SourceText
from lifeloom.jit import Array, compiled, inlined, signed
from lifeloom.jit.instructions import lowest_bit
from lifeloom.limits import LIVE_RUN
from lifeloom.model.pattern_data import PatternData
from lifeloom.rules import Rule

LINE_LENGTH = 70

_STATE_ONE = re.compile(r"^[^#\n]*?A", re.MULTILINE)
_TWO_STATES = row_scanner.make_alphabet(
    "RLE has counts, b (dead), o (alive), $ (end of row) and a final !; "
    "any other state needs a rule that has it",
    {**row_scanner.RLE_PUNCTUATION, row_scanner.DEAD: "bB.", row_scanner.LIVE: "oOAxyzXYZ"},
)


def read(source: SourceText, start: int) -> PatternData:
    """Read an RLE pattern whose header, or else whose first row, is at `start`."""
    header = Header(source, start)
    width, height = header.sides["x"], header.sides["y"]
    with source.errors_at(header.rule_at):
        setting = source.parse_setting(header.rule)
    if setting.rule.states > 2 or _uses_state_two(source.text, header.rows_at):
        cells, end, next_cell = state_letters.read(
            source, source.characters, header.rows_at, setting.rule, state_letters.RLE_PREFIXES
        )
    else:
        scanner = row_scanner.RowScanner(source, _TWO_STATES)
        end = scanner.scan(header.rows_at)
        cells, next_cell = scanner.blocks(), scanner.next_cell
    if end == len(source.text) and next_cell != (width, height - 1):
        _refuse_unfinished(source, header, cells.extent)
    header.read_after(end, setting.rule)
    surface = setting.surface
    if header.position or not surface.size:
        cells = cells.moved(*(header.position or header.offset))
    else:
        # Golly centres the header's box. If that is empty or too large, the cells start at the corner.
        if not (0 < width <= (surface.width or width) and 0 < height <= (surface.height or height)):
            width, height = surface.width or 0, surface.height or 0
        cells = cells.moved(-(width // 2), -(height // 2))
    with source.errors_at(start):
        return from_centred(
            PatternData(cells, setting, header.generation, about_from_tags(header.comments))
        )


def _uses_state_two(text: str, start: int) -> bool:
    """Return whether the rows use `B` for state 2. Unless `A` is used too, `B` is a dead cell in capitals."""
    end = text.find("!", start)
    if end < 0:
        end = len(text)
    if text.find("A", start, end) < 0 or text.find("B", start, end) < 0:
        return False
    return bool(_STATE_ONE.search(text[start:end]))


def _refuse_unfinished(source: SourceText, header: Header, box: Box | None) -> None:
    """Refuse rows with no final `!`, unless the live cells reach the far sides of the header's box."""
    if not box or box.right < header.sides["x"] or box.bottom < header.sides["y"]:
        cause = "the final '!' is missing, so the file was probably cut short"
    elif not any(header.sides.values()) and _is_picture(source.text[header.rows_at :]):
        cause = "these lines could be one row or several; end each row with $, and the last with !"
    else:
        return
    raise source.error(len(source.text.rstrip()), cause)


def _is_picture(rows: str) -> bool:
    """Return whether the rows are several lines with no `$`, so that each line may be meant as a row."""
    return "$" not in rows and "\n" in rows.strip()


def write(pattern: PatternData) -> Iterator[bytes]:
    """Yield an RLE file with the position, generation, rule and surface, followed by any rule file."""
    check_listable(pattern.content.population)
    blocks = to_centred(pattern).content.blocks()
    box = blocks.extent or Box(0, 0, 0, 0)
    header = ""
    if box.x or box.y or pattern.generation or pattern.size:
        generation = f" Gen={pattern.generation}" if pattern.generation else ""
        header = f"#CXRLE Pos={box.x},{box.y}{generation}\n"
    size = f"x = {box.width}, y = {box.height}"
    yield f"{header}{format_tags(pattern.about)}{size}, rule = {pattern.setting}\n".encode()
    left, top = box.x - blocks.origin[0], box.y - blocks.origin[1]
    if box.area and pattern.rule.states > 2:
        yield _multi_state_rows(blocks, pattern.rule, left, top)
    elif box.area:
        # Each cell makes at most one character, and each word of a row two long counts and a "$".
        text = np.empty(int(np.count_nonzero(blocks.live)) * 100 + 100, np.uint8)
        yield text[: _write_rows(blocks.keys, blocks.planes, left, top, text)].tobytes()
    yield f"!\n{pattern.rule.definition}".encode()


def _multi_state_rows(blocks: Blocks, rule: Rule, left: int, top: int) -> bytes:
    """Return the rows of a pattern with more than two states. (`left`, `top`) is the rows' corner."""
    points, codes = blocks.coded_offsets()
    letters = np.zeros((1 << rule.planes, 2), np.uint8)
    letters[rule.codes] = [
        list(state_letters.letters_of_state(state).ljust(2, b"\0")) for state in range(rule.states)
    ]
    # Each cell makes at most two letters and a dot, and each word of a row two long counts and a "$".
    text = np.empty(4 * len(points) + int(np.count_nonzero(blocks.occupied)) * 50 + 100, np.uint8)
    return text[: _write_letters(points, codes, letters, left, top, text)].tobytes()


_DEAD, _LIVE, _ROW, _ZERO, _NEWLINE, _DOT = b"bo$0\n."


@inlined
def _append(text: Array, length: int, line_start: int, count: int, letter: int) -> tuple[int, int]:
    """Append a letter and its count to `text[:length]`, starting a new line if the present one is full.

    Return the new length, and the offset at which the last line starts.
    """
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
        for digit in range(digits - 1, -1, -1):
            text[length + digit], count = _ZERO + count % 10, count // 10
    text[length + digits] = letter
    return length + digits + 1, line_start


@compiled
def _write_rows(keys: Array, planes: Array, left: int, top: int, text: Array) -> int:
    """Write the rows of two-state blocks into `text`, and return the length."""
    length = line_start = start = 0
    y = top
    while start < len(keys):
        stop = band_end(keys, start)
        for row in range(SIDE):
            # The row has been written up to x = `written`. The run of live cells from `first` up to
            # `last` has not, because it may continue in the next block.
            written = first = last = left
            for block in range(start, stop):
                word, x = signed(planes[block, 0, row]), keys[block, 0] * SIDE
                if word and keys[block, 1] * SIDE + row > y:
                    length, line_start = _append(
                        text, length, line_start, keys[block, 1] * SIDE + row - y, _ROW
                    )
                    y = keys[block, 1] * SIDE + row
                edges = word ^ word << 1
                while edges:
                    rising = x + lowest_bit(edges)
                    edges &= edges - 1
                    if rising != last or last - first > LIVE_RUN - SIDE:
                        length, line_start = _append_runs(
                            text, length, line_start, first - written, last - first
                        )
                        written, first = last, rising
                    last = x + lowest_bit(edges)
                    edges &= edges - 1
            length, line_start = _append_runs(
                text, length, line_start, first - written, last - first
            )
        start = stop
    return length


@inlined
def _append_runs(
    text: Array, length: int, line_start: int, dead: int, live: int
) -> tuple[int, int]:
    """Append a run of `dead` dead cells and then one of `live` live cells. Return as `_append` does."""
    if dead:
        length, line_start = _append(text, length, line_start, dead, _DEAD)
    if live:
        length, line_start = _append(text, length, line_start, live, _LIVE)
    return length, line_start


@compiled
def _write_letters(
    points: Array, codes: Array, letters: Array, left: int, y: int, text: Array
) -> int:
    """Write the rows of multi-state cells into `text`, and return the length.

    `points` and `codes` list the cells row by row, and `letters[code]` is the two bytes for a code.
    """
    length = line_start = first = 0
    x = left
    while first < len(codes):
        if points[first, 1] > y:
            length, line_start = _append(text, length, line_start, points[first, 1] - y, _ROW)
            x, y = left, points[first, 1]
        if points[first, 0] > x:
            length, line_start = _append(text, length, line_start, points[first, 0] - x, _DOT)
        code = codes[first]
        x, last = points[first, 0] + 1, first + 1
        stop = min(first + LIVE_RUN, len(codes))
        while last < stop and codes[last] == code and points[last, 0] == x and points[last, 1] == y:
            x, last = x + 1, last + 1
        length, line_start = _append(
            text, length, line_start, last - first, signed(letters[code, 0])
        )
        text[length] = letters[code, 1]
        length += letters[code, 1] != 0  # A state without a prefix has only one letter.
        first = last
    return length
