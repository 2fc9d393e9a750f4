"""Cutting a plane into independent pieces under a ranged rule, as `tiles.survey` does for a circuit.

The envelope is kept in whole squares, of a side that is at least twice the reach. No cell can see into
two squares that do not touch.
"""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from lifeloom.cells import Blocks
from lifeloom.cells.bitmaps import LEVEL
from lifeloom.cells.blocks import distinct_pairs
from lifeloom.engines.base import Resources
from lifeloom.engines.ltl.engine import LargerThanLife
from lifeloom.engines.tiles.survey import SHAPE, Survey
from lifeloom.jit import Array
from lifeloom.model.pattern_data import PatternData

Square = tuple[int, int]

_AT_REST = np.zeros(2, np.int64)


def coarse_pieces(
    moment: PatternData, period: int, resources: Resources, poll: Callable[[], object]
) -> Survey:
    """The pieces of an unbounded pattern over a period. Their points are first cells, and corners."""
    engine, reach = LargerThanLife(moment, resources), moment.rule.reach
    level, first = max((2 * reach - 1).bit_length(), LEVEL), engine.cells()
    envelope, last = set(_squares(first, level)), first
    for _ in range(period):
        engine.step(1)
        envelope.update(_squares(last := engine.cells(), level))
        poll()

    groups = _touching(envelope)
    owners = {square: piece for piece, squares in enumerate(groups) for square in squares}
    before, after = (_by_piece(each, owners, level, len(groups)) for each in (first, last))
    origin = moment.content.blocks().origin
    offset = np.subtract(first.origin, origin, dtype=object).astype(np.int64)
    pieces, points, stop = (
        np.zeros((len(groups), SHAPE + 1), np.int64),
        [np.zeros((0, 2), np.int64)],
        0,
    )
    for piece, squares, old, new in zip(pieces, groups, before, after, strict=True):
        shift = new[0, :2] - old[0, :2] if len(old) == len(new) else _AT_REST
        is_copy = np.array_equal(old + np.append(shift, 0), new)
        repeats = is_copy and moment.rule.keeps_shift(*shift.tolist())
        moved = shift if repeats else _AT_REST
        # Bodies are taken to meet at a reach of 1, so the rest of the reach is made part of them.
        starts = np.array(squares) << level
        corners = np.vstack([starts - (reach - 1), starts + ((1 << level) + reach - 2)])
        least, most = corners.min(axis=0) + offset, corners.max(axis=0) + offset
        points.append(np.vstack([old[:, :2], corners]) + offset)
        body = [*least - moved.clip(min=0), *most - moved.clip(max=0), *moved]
        piece[:-1] = *body, stop, (stop := stop + len(points[-1])), repeats
    return Survey.empty(0, 0, 1)._replace(pieces=pieces, points=np.concatenate(points))


def _squares(cells: Blocks, level: int) -> Iterator[Square]:
    return zip(*(cells.keys.T >> (level - LEVEL)).tolist(), strict=True)


def _touching(squares: set[Square]) -> list[list[Square]]:
    """Some squares, in groups that hang together by edges or corners."""
    left, groups = set(squares), []
    while left:
        groups.append(found := [left.pop()])
        for x, y in found:
            near = left.intersection(product((x - 1, x, x + 1), (y - 1, y, y + 1)))
            left -= near
            found += near
    return groups


def _by_piece(cells: Blocks, owners: dict[Square, int], level: int, count: int) -> list[Array]:
    """The offsets and codes of each piece's cells, in reading order."""
    points, codes = cells.coded_offsets()
    squares, places = distinct_pairs(*(points.T >> level))
    pieces = np.array([owners[x, y] for x, y in squares.tolist()], np.int64)[places]
    order = pieces.argsort(kind="stable")
    cells_in_order = np.column_stack([points, codes])[order]
    return np.split(cells_in_order, np.searchsorted(pieces[order], np.arange(count + 1)))[1:-1]
