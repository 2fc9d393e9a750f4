"""Finding a pattern's components under a rule of long range, from an envelope of whole squares.

The side of a square is at least twice the rule's reach, so no cell has neighbours in two squares that do
not touch.

An exact envelope, as `separation` makes, is about as fast for most patterns, but a spaceship of long range
sweeps a huge area. For one of range 100 over 2048 generations, the exact envelope had six million cells,
which need 700 MB, and took twice as long as these squares.
"""

from collections.abc import Iterator

import numpy as np

from lifeloom import engines
from lifeloom.cells import Blocks
from lifeloom.cells.blocks.bitmaps import LEVEL
from lifeloom.cells.components import TOUCHING, Components, components_of
from lifeloom.engines import Resources
from lifeloom.jit import Array
from lifeloom.model.pattern_data import PatternData
from lifeloom.runtime.progress import Poll


def coarse_components(
    pattern: PatternData, period: int, resources: Resources, poll: Poll
) -> Components | None:
    """Return the components of an unbounded pattern over a period, or None if memory is short.

    A component's points are its first cells and the corners of its squares. It has no shape hash.
    """
    engine, reach = engines.start_tracer(pattern, resources), pattern.rule.reach
    level = max((2 * reach - 1).bit_length(), LEVEL)
    first = last = engine.cells().to_blocks()
    envelope = set(_occupied_squares(first, level))
    for _ in range(period):
        engine.step(1)
        last = engine.cells().to_blocks()
        envelope.update(_occupied_squares(last, level))
        poll()

    # The flood fill takes each square as one cell.
    squares = Blocks.from_points(np.array(list(envelope), np.int64).reshape(-1, 2))
    groups = components_of(squares, squares, TOUCHING, resources.allows)
    if groups is None:
        return None
    before, after = (_cells_by_group(cells, groups, level) for cells in (first, last))
    displacement = np.zeros((groups.count, 2), np.int64)
    repeats = np.zeros(groups.count, bool)
    # Moving boxes are taken to meet at a reach of 1, so the rest of the reach is made part of them.
    margin, side = reach - 1, 1 << level
    rows = [np.zeros((0, 3), np.int64)]
    for index, (old, new) in enumerate(zip(before, after, strict=True)):
        if len(old) == len(new):
            dx, dy, _ = (new[0] - old[0]).tolist()
            is_same_shape = np.array_equal(old + np.array([dx, dy, 0]), new)
            if is_same_shape and pattern.rule.is_invariant_under_shift(dx, dy):
                repeats[index] = True
                displacement[index] = dx, dy
        starts = groups.points_of(index) * side
        corners = np.vstack([starts - margin, starts + (side - 1 + margin)])
        rows.append(np.vstack([old, np.pad(corners, [(0, 0), (0, 1)])]))
    points = np.concatenate(rows)
    left, top = pattern.cells.to_blocks().origin
    offset = np.array(first.moved(-left, -top).origin)
    return Components(
        top_left=groups.top_left * side - margin + offset - displacement.clip(min=0),
        bottom_right=groups.bottom_right * side + margin + offset - displacement.clip(max=0),
        displacement=displacement,
        repeats=repeats,
        shape_hash=np.zeros(groups.count, np.int64),
        bounds=np.cumsum([len(each) for each in rows]),
        points=points[:, :2] + offset,
        codes=points[:, 2],
    )


def _occupied_squares(cells: Blocks, level: int) -> Iterator[tuple[int, int]]:
    """Return the column and row of the square of side `2**level` that each block lies in."""
    return zip(*(cells.keys.T >> (level - LEVEL)).tolist(), strict=True)


def _cells_by_group(cells: Blocks, groups: Components, level: int) -> list[Array]:
    """Return the `(x, y, code)` rows of the cells in each group of squares, in reading order."""
    points, codes = cells.coded_offsets()
    owners = groups.indices_at(points >> level)
    order = owners.argsort(kind="stable")
    bounds = np.searchsorted(owners[order], np.arange(groups.count + 1))
    return np.split(np.column_stack([points, codes])[order], bounds)[1:-1]
