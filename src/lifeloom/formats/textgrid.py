"""The text grid format: a finite world as rows of `-` and `*`, which is what `str(world)` returns."""

import re
from collections.abc import Iterator

import numpy as np

from lifeloom import limits
from lifeloom.cells import Blocks
from lifeloom.formats.parsing.row_scanner import refuse_spaces_as_cells
from lifeloom.formats.source_text import SourceText
from lifeloom.jit import Array
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.model.surface import finite

LETTERS = "-*"


def draw(cells: Array, letters: str = LETTERS) -> bytes:
    """Return a `[y, x]` array of bools as lines of text.

    `letters` is the dead letter and then the live one.
    """
    dead, live = letters.encode()
    text = np.full((cells.shape[0], cells.shape[1] + 1), ord("\n"), np.uint8)
    np.multiply(cells, np.uint8((live - dead) % 256), out=text[:, :-1])
    text[:, :-1] += dead
    return text.tobytes()


def file_rows(pattern: PatternData, letters: str) -> bytes:
    """Return a pattern's frame as lines of two `letters`. Refuse a frame that is too large for a file."""
    box = pattern.frame
    limits.check(
        box.area + box.height, limits.FILE_BYTES, "bytes in a file", "save it as .rle or .mc"
    )
    return draw(pattern.content.blocks().to_array(box), letters)


def read(source: SourceText, start: int) -> PatternData:
    """Read a text grid whose first row is at `start`. Spaces, blank lines and comment lines are skipped."""
    source.require_memory(2 * len(source.text))
    if source.text.find("-", start) < 0:
        refuse_spaces_as_cells(source, source.text.rfind("\n", 0, start) + 1)
    rows: list[str] = []
    for offset, line in source.lines(start):
        if line[0] in "#!":
            continue
        row = line.replace(" ", "").replace("\t", "")
        if row.strip(LETTERS) and (junk := re.search(r"[^-* \t]", line)):
            raise source.error(
                offset + junk.start(),
                f"unexpected {junk[0]!r}; a text grid has - (dead) and * (alive)",
            )
        if rows and len(row) != len(rows[0]):
            raise source.error(
                offset, f"this row has {len(row)} cells, but the first has {len(rows[0])}"
            )
        rows.append(row)
    source.warn_of_ignored_rules()
    letters = np.frombuffer("".join(rows).encode(), np.uint8)
    cells = letters.reshape(len(rows), -1) == ord(LETTERS[1])
    return PatternData(Blocks.from_array(cells), Setting(surface=finite(cells.shape[::-1])))


def write(pattern: PatternData) -> Iterator[bytes]:
    """Yield the text grid of a finite world, or else of the live cells' bounding box."""
    yield file_rows(pattern, LETTERS) or b"-\n"
