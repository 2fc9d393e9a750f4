"""Life 1.05: blocks of `.` and `*`, always under Conway's rule. A number repeats the cell after it."""

import re
from collections.abc import Iterator

import numpy as np

from lifeloom.cells.bitmaps import SIDE
from lifeloom.cells.blocks import check_listable
from lifeloom.errors import CustomLifeException
from lifeloom.formats import runs
from lifeloom.formats.source_text import SourceText, about_from_labels, integer, labels_of
from lifeloom.model.pattern_data import PatternData

_ALPHABET = runs.alphabet(
    "Life 1.05 rows have . (dead), * (alive) and counts",
    {
        runs.DEAD: ".",
        runs.LIVE: "*OoXx",
        runs.DIGIT: "0123456789",
        runs.ROW_IF_ANY: "\n",
        runs.STOP: "#",
    },
)
_CORNER = re.compile(r"#[Pp](?:\s*([+-]?[0-9]{1,17})[\s,]+([+-]?[0-9]{1,17}))?\s*")
_SPACED_CORNER = re.compile(r"#\s++[Pp][\s\d+-]++")
_INCLUSION = re.compile(r"#I\s++\S++(?:\s++[+-]?\d++)*+")
_BLOCKS_AT_ONCE = 4096


def read(document: SourceText, start: int) -> PatternData:
    """The pattern whose first `#` line or row is at `start`."""
    runs.refuse_spaces_as_cells(document, start)
    rows, text = runs.Rows(document, _ALPHABET), document.text
    notes, origin, (x, y), offset = [], None, (0, 0), start
    while offset < len(text):
        if text[offset] != "#":
            origin = origin or (x, y)
            runs.check_reach(x - origin[0], y - origin[1])
            rows_start, offset = offset, rows.scan(offset, x - origin[0], y - origin[1])
            if not text.startswith(("#P", "#p"), offset):  # the block may go on after a comment
                y += sum(1 for line in text[rows_start:offset].split("\n") if line.strip())
            continue
        end = document.end_of_line(offset)
        line = text[offset:end].rstrip()
        line = "#" + line[1:].lstrip() if _SPACED_CORNER.fullmatch(line) else line
        tag = line[1:2].upper()
        if text[offset - 1 : offset] in (".", "*") and not line.strip("#.*"):
            raise document.error(offset, f"unexpected '#'; {_ALPHABET.hint}")
        if tag == "P":
            x, y = _corner(document, offset, line)
        elif _INCLUSION.fullmatch(line):
            document.pass_over_cells(
                offset, "lifeloom does not follow Xlife's #I to other patterns"
            )
        elif tag in ("D", "C"):
            notes.append(line[2:].removeprefix(" "))
        offset = end + 1
        while text[offset : offset + 1].isspace():
            offset += 1
    document.mention_ignored_rules()
    return PatternData(rows.blocks(origin or (0, 0)), about=about_from_labels(notes))


def _corner(document: SourceText, offset: int, line: str) -> tuple[int, int]:
    if usual := _CORNER.fullmatch(line):
        return int(usual[1] or 0), int(usual[2] or 0)
    with document.at(offset):
        numbers = line[2:].split()
        if len(numbers) != 2:
            raise CustomLifeException("a block must start like '#P -1 4'")
        return integer(numbers[0], "a block's x"), integer(numbers[1], "a block's y")


def write(moment: PatternData) -> Iterator[bytes]:
    """The cells in their places, in plain rows that other programs can read."""
    check_listable(moment.content.population)
    blocks = moment.content.blocks()
    yield f"#Life 1.05\n{labels_of(moment.about, '#D ')}#N\n".encode()
    for start in range(0, len(blocks.keys), _BLOCKS_AT_ONCE):
        rows = blocks.planes[start : start + _BLOCKS_AT_ONCE, 0]
        used = np.bitwise_or.reduce(rows, axis=1)
        lefts = np.bitwise_count((used - 1) & ~used)
        tops, bottoms = (rows != 0).argmax(axis=1), SIDE - (rows[:, ::-1] != 0).argmax(axis=1)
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
