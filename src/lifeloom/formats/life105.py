"""Life 1.05: blocks of `.` and `*`, always under Conway's rule. A number repeats the cell after it."""

import re
from collections.abc import Iterator

import numpy as np

from lifeloom.cells.bitmaps import SIDE
from lifeloom.cells.blocks import check_listable
from lifeloom.errors import CustomLifeException
from lifeloom.formats.parsing import row_scanner
from lifeloom.formats.parsing.comments import about_from_labels, format_labels
from lifeloom.formats.source_text import SourceText, parse_integer
from lifeloom.model.pattern_data import PatternData

_ALPHABET = row_scanner.make_alphabet(
    "Life 1.05 rows have . (dead), * (alive) and counts",
    {
        row_scanner.DEAD: ".",
        row_scanner.LIVE: "*OoXx",
        row_scanner.DIGIT: "0123456789",
        row_scanner.ROW_IF_ANY: "\n",
        row_scanner.STOP: "#",
    },
)
_CORNER = re.compile(r"#[Pp](?:\s*([+-]?[0-9]{1,17})[\s,]+([+-]?[0-9]{1,17}))?\s*")
_SPACED_CORNER = re.compile(r"#\s++[Pp][\s\d+-]++")
"""Matches a `#P` line that has a space after the `#`."""
_INCLUSION = re.compile(r"#I\s++\S++(?:\s++[+-]?\d++)*+")
"""Matches Xlife's `#I` line, which includes another pattern."""
_BLOCKS_AT_ONCE = 4096


def read(source: SourceText, start: int) -> PatternData:
    """Read a Life 1.05 pattern whose first `#` line or row is at `start`."""
    row_scanner.refuse_spaces_as_cells(source, start)
    scanner = row_scanner.RowScanner(source, _ALPHABET)
    text = source.text
    comments = []
    origin = None  # Cells are scanned relative to the corner of the first block.
    x = y = 0
    offset = start
    while offset < len(text):
        if text[offset] != "#":
            if origin is None:
                origin = x, y
            row_scanner.check_distance(x - origin[0], y - origin[1])
            rows_start = offset
            offset = scanner.scan(offset, x - origin[0], y - origin[1])
            if not text.startswith(("#P", "#p"), offset):  # The block may go on after a comment.
                y += sum(1 for line in text[rows_start:offset].split("\n") if line.strip())
            continue
        end = source.end_of_line(offset)
        line = text[offset:end].rstrip()
        if _SPACED_CORNER.fullmatch(line):
            line = "#" + line[1:].lstrip()
        tag = line[1:2].upper()
        if text[offset - 1 : offset] in (".", "*") and not line.strip("#.*"):
            raise source.error(offset, f"unexpected '#'; {_ALPHABET.hint}")
        if tag == "P":
            x, y = _parse_corner(source, offset, line)
        elif _INCLUSION.fullmatch(line):
            source.pass_over_cells(offset, "lifeloom does not follow Xlife's #I to other patterns")
        elif tag in ("D", "C"):
            comments.append(line[2:].removeprefix(" "))
        offset = end + 1
        while text[offset : offset + 1].isspace():
            offset += 1
    source.warn_of_ignored_rules()
    return PatternData(scanner.blocks(origin or (0, 0)), about=about_from_labels(comments))


def _parse_corner(source: SourceText, offset: int, line: str) -> tuple[int, int]:
    """Return the (x, y) of a block's top left corner, from the `#P` line at `offset`."""
    if usual := _CORNER.fullmatch(line):
        return int(usual[1] or 0), int(usual[2] or 0)
    with source.errors_at(offset):
        numbers = line[2:].split()
        if len(numbers) != 2:
            raise CustomLifeException("a block must start like '#P -1 4'")
        return parse_integer(numbers[0], "a block's x"), parse_integer(numbers[1], "a block's y")


def write(pattern: PatternData) -> Iterator[bytes]:
    """Yield a Life 1.05 file, with a `#P` block for each occupied 32 x 32 square.

    The rows have no counts, which other programs cannot read.
    """
    check_listable(pattern.content.population)
    blocks = pattern.content.blocks()
    yield f"#Life 1.05\n{format_labels(pattern.about, '#D ')}#N\n".encode()
    for start in range(0, len(blocks.keys), _BLOCKS_AT_ONCE):
        rows = blocks.planes[start : start + _BLOCKS_AT_ONCE, 0]
        occupied_columns = np.bitwise_or.reduce(rows, axis=1)
        lefts = np.bitwise_count((occupied_columns - 1) & ~occupied_columns)
        tops = (rows != 0).argmax(axis=1)
        bottoms = SIDE - (rows[:, ::-1] != 0).argmax(axis=1)
        kept = (np.arange(SIDE) >= tops[:, None]) & (np.arange(SIDE) < bottoms[:, None])
        words = (rows >> lefts[:, None])[kept]
        lines = [f"{word:b}"[::-1] for word in words.tolist()]
        keys = blocks.keys[start : start + _BLOCKS_AT_ONCE]
        corners = keys * SIDE + np.stack([lefts, tops], axis=1)
        ends = (bottoms - tops).cumsum().tolist()
        yield "".join(
            f"#P {blocks.origin[0] + x} {blocks.origin[1] + y}\n"
            + "\n".join(lines[first:last]).replace("0", ".").replace("1", "*")
            + "\n"
            for (x, y), first, last in zip(corners.tolist(), [0, *ends], ends, strict=False)
        ).encode()
