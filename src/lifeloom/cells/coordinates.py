"""Checking the coordinates that users give, however large, and making sets of cells from them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from lifeloom import limits
from lifeloom.cells import Blocks, Box, Cells, Quadtree
from lifeloom.checks import whole_number
from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array

_MAX_DIRECT_OFFSET = limits.SPAN // 2
"""Points that are all this close to (0, 0) fit in one `Blocks` whose origin is (0, 0)."""


def coordinate(value: Any, name: str) -> int:
    """Return a user's coordinate as an int, or raise an error that calls the coordinate `name`."""
    number = value if type(value) is int else whole_number(value, name)
    if number.bit_length() >= limits.GENERATION.bit_length():
        limits.check(abs(number), limits.GENERATION, f"as {name}", "stay closer to (0, 0)")
    return number


def clusters(pairs: Iterable[Any] | Array) -> list[Blocks]:
    """Return the live cells at `(x, y)` pairs as `Blocks`: several, if they are too far apart for one."""
    try:
        listed = pairs if isinstance(pairs, np.ndarray) else list(pairs)
        points = np.asarray(listed)
    except (TypeError, ValueError):
        points = np.zeros(1)  # This shape is refused below.
    if not points.size:
        return []
    if points.ndim != 2 or points.shape[1] != 2:
        raise CustomLifeException("cells must be (x, y) pairs, such as [(0, 0), (1, 0)]")
    if (
        points.dtype.kind in "iu"
        and -_MAX_DIRECT_OFFSET <= int(points.min()) <= int(points.max()) < _MAX_DIRECT_OFFSET
    ):
        return [Blocks.from_points(points.astype(np.int64, copy=False))]
    exact = [(coordinate(x, "x"), coordinate(y, "y")) for x, y in listed]
    left, top = map(min, zip(*exact, strict=True))
    regions = defaultdict(list)
    for x, y in exact:
        column, across = divmod(x - left, limits.SPAN)
        row, down = divmod(y - top, limits.SPAN)
        regions[left + column * limits.SPAN, top + row * limits.SPAN].append((across, down))
    return [Blocks.from_points(np.array(offsets), origin) for origin, offsets in regions.items()]


def cells_at(pairs: Iterable[Any] | Array) -> Cells:
    """Return the set of live cells at a user's `(x, y)` pairs."""
    parts = clusters(pairs)
    if len(parts) <= 1:
        return parts[0] if parts else Blocks.empty()
    tree = Quadtree()
    for part in parts:
        tree = tree.written(part)
    return tree.detached()


def checked_box(box: tuple[int, int, int, int], least: int = 0) -> Box:
    """Return a user's `(x, y, width, height)` as a `Box`. Both sides must be at least `least`."""
    if not (isinstance(box, tuple | list) and len(box) == 4):
        raise CustomLifeException(f"a region is (x, y, width, height), not {box!r:.60}")
    width, height = (
        whole_number(side, "a region's side", least, 4 * limits.GENERATION) for side in box[2:]
    )
    return Box(coordinate(box[0], "x"), coordinate(box[1], "y"), width, height)
