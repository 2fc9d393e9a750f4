"""Cells as lists of numbers, for the formats that name each cell."""

from collections.abc import Callable, Iterator

import numpy as np

from lifeloom import limits
from lifeloom.cells import Blocks
from lifeloom.jit import Array

_CELLS_AT_ONCE = 2**16
_SHAPES = bytes.maketrans(b"123456789+\t\n", b"000000000-  ")


def plain_integers(text: str) -> Array | None:
    """The numbers between spaces in a text, quickly, if all are short and well-formed."""
    shapes = text.encode("ascii", errors="replace").translate(_SHAPES)
    signs_lead = shapes.count(b"-") == shapes.count(b" -0") + shapes.startswith(b"-0")
    if shapes.translate(None, b"0- ") or b"0" * 18 in shapes or not signs_lead:
        return None
    return np.fromstring(text, np.int64, sep=" ") if b"0" in shapes else np.zeros(0, np.int64)


def cell_lines(
    blocks: Blocks, template: str, third: Callable[[Array], Array] | None = None
) -> Iterator[bytes]:
    """A `%d` template filled in with each cell's x, y and any `third` number, which comes from its code."""
    advice = "save it as .rle or .mc"
    limits.check(
        blocks.population * len(template % ((0,) * (3 if third else 2))),
        limits.FILE_BYTES,
        "bytes in a file",
        advice,
    )
    points, codes = blocks.coded_offsets() if third else (blocks.offsets(), np.zeros(0))
    exact = np.int64 if max(map(abs, blocks.origin)) < limits.SPAN else object
    for start in range(0, len(points), _CELLS_AT_ONCE):
        part = slice(start, start + _CELLS_AT_ONCE)
        table = points[part] + np.array(blocks.origin, exact)
        if third:
            table = np.column_stack([table, third(codes[part])])
        yield (template * len(table) % tuple(table.ravel().tolist())).encode()
