"""Reading and writing cells as lists of numbers, for the formats that give each cell's coordinates."""

from collections.abc import Callable, Iterator

import numpy as np

from lifeloom import limits
from lifeloom.cells import Blocks
from lifeloom.jit import Array

_CELLS_AT_ONCE = 2**16
_SHAPES = bytes.maketrans(b"123456789+\t\n", b"000000000-  ")
"""Maps every digit to 0, either sign to -, and white space to a space, so that syntax is quick to check."""


def parse_short_integers(text: str) -> Array | None:
    """Quickly parse the integers between the spaces of a text, into an int64 array.

    Return None if any is malformed or has 18 digits or more. The caller must then parse them one by one.
    """
    shapes = text.encode("ascii", errors="replace").translate(_SHAPES)
    signs_lead = shapes.count(b"-") == shapes.count(b" -0") + shapes.startswith(b"-0")
    if shapes.translate(None, b"0- ") or b"0" * 18 in shapes or not signs_lead:
        return None
    return np.fromstring(text, np.int64, sep=" ") if b"0" in shapes else np.zeros(0, np.int64)


def cell_lines(
    blocks: Blocks, template: str, third: Callable[[Array], Array] | None = None
) -> Iterator[bytes]:
    """Yield, in chunks, a copy of the `%d` template for each cell, filled in with the cell's x and y.

    If `third` is given, it maps the cells' codes to a third number for the template, such as their
    states.
    """
    shortest_line = template % ((0, 0, 0) if third else (0, 0))
    least_bytes = blocks.population * len(shortest_line)
    limits.check(least_bytes, limits.FILE_BYTES, "bytes in a file", "save it as .rle or .mc")
    points, codes = blocks.coded_offsets() if third else (blocks.offsets(), np.zeros(0))
    dtype = np.int64 if max(map(abs, blocks.origin)) < limits.SPAN else object
    for start in range(0, len(points), _CELLS_AT_ONCE):
        part = slice(start, start + _CELLS_AT_ONCE)
        table = points[part] + np.array(blocks.origin, dtype)
        if third:
            table = np.column_stack([table, third(codes[part])])
        yield (template * len(table) % tuple(table.ravel().tolist())).encode()
