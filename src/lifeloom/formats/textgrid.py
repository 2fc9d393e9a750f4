"""The text grid: a finite world as rows of `-` and `*`, as `str(world)` gives it."""

import re
from collections.abc import Iterator

import numpy as np

from lifeloom import limits
from lifeloom.cells import Blocks
from lifeloom.formats.runs import refuse_spaces_as_cells
from lifeloom.formats.source_text import SourceText
from lifeloom.jit import Array
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.model.surface import finite

LETTERS = "-*"


def draw(cells: Array, letters: str = LETTERS) -> bytes:
    """A `[y, x]` bool array as lines of a dead and a live letter."""
    dead, live = letters.encode()
    text = np.full((cells.shape[0], cells.shape[1] + 1), ord("\n"), np.uint8)
    np.multiply(cells, np.uint8((live - dead) % 256), out=text[:, :-1])
    text[:, :-1] += dead
    return text.tobytes()


def file_rows(moment: PatternData, letters: str) -> bytes:
    """The rows of a pattern's frame, unless they are too many for a file."""
    box = moment.frame
    limits.check(
        box.area + box.height, limits.FILE_BYTES, "bytes in a file", "save it as .rle or .mc"
    )
    return draw(moment.content.blocks().to_array(box), letters)


def read(document: SourceText, start: int) -> PatternData:
    """The world whose first row is at `start`. Spaces, blank lines and comment lines are skipped."""
    document.require(2 * len(document.text))
    if document.text.find("-", start) < 0:
        refuse_spaces_as_cells(document, document.text.rfind("\n", 0, start) + 1)
    rows: list[str] = []
    for offset, line in document.lines(start):
        if line[0] in "#!":
            continue
        row = line.replace(" ", "").replace("\t", "")
        if row.strip(LETTERS) and (junk := re.search(r"[^-* \t]", line)):
            raise document.error(
                offset + junk.start(),
                f"unexpected {junk[0]!r}; a text grid has - (dead) and * (alive)",
            )
        if rows and len(row) != len(rows[0]):
            raise document.error(
                offset, f"this row has {len(row)} cells, but the first has {len(rows[0])}"
            )
        rows.append(row)
    document.mention_ignored_rules()
    letters = np.frombuffer("".join(rows).encode(), np.uint8)
    cells = letters.reshape(len(rows), -1) == ord(LETTERS[1])
    return PatternData(Blocks.from_array(cells), Setting(surface=finite(cells.shape[::-1])))


def write(moment: PatternData) -> Iterator[bytes]:
    """A finite world, or else the live cells' bounding box."""
    yield file_rows(moment, LETTERS) or b"-\n"
