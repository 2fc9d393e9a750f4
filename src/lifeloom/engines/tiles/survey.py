"""Cutting a plane that has settled into pieces.

The *envelope* is every cell that is occupied at some time during one period. A piece is a part of the
envelope in which each cell is within `reach` of another. With a reach of 2 no two pieces have a cell
between them that sees both, so they are independent. A reach of 1 gives smaller, commoner pieces.
"""

from typing import NamedTuple, Self

import numpy as np

from lifeloom.cells import Blocks
from lifeloom.cells.bitmaps import LEVEL, SIDE, read_code
from lifeloom.engines import Resources
from lifeloom.engines.tiles.engine import Tiles
from lifeloom.engines.tiles.kernel import ROW_PLACE
from lifeloom.engines.tiles.loops import USED, Tiling, find, find_or_add, run, write
from lifeloom.engines.tiles.moving_boxes import BODY, BOTTOM, DX, DY, LEFT, RIGHT, TOP
from lifeloom.jit import Array, compiled, inlined, signed, unsigned
from lifeloom.jit.instructions import lowest_bit
from lifeloom.model.pattern_data import PatternData

# A piece is the body around its envelope, and then: its points; whether it repeats; a hash of its shape.
START, STOP, REPEATS, SHAPE = range(BODY, BODY + 4)
# A point is a cell of the envelope, with its codes at first and a period later.
X, Y, FIRST, LAST, TILE = range(5)
PIECES, POINTS = 0, 1  # places in `Survey.used`

# A tile's notes: the envelope, and then the planes of the first generation.
_EVEN, _ODD, _FIRST = range(3)
_POINT_BYTES = 120
_STIR = unsigned(0x9E3779B97F4A7C15)


class Survey(NamedTuple):
    """Pieces and their points, added to by `survey`."""

    pieces: Array
    points: Array
    used: Array
    notes: Array
    """Scratch bitmaps for each tile."""

    @classmethod
    def empty(cls, points: int, tiles: int, planes: int) -> Self:
        """Room for this many points, on a plane with room for this many tiles."""
        notes = np.zeros((tiles, _FIRST + planes, SIDE), np.uint32)
        return cls(
            np.empty((points, 10), np.int64),
            np.empty((points, TILE + 1), np.int64),
            np.zeros(2, np.int64),
            notes,
        )

    def trimmed(self) -> Self:
        """Without the room that is unused."""
        pieces, points = self.used
        return self._replace(pieces=self.pieces[:pieces], points=self.points[:points])

    def points_of(self, piece: Array) -> Array:
        """The points of one row of `pieces`."""
        return self.points[piece[START] : piece[STOP]]


def independent_pieces(
    moment: PatternData, period: int, resources: Resources, most_points: int = 2**62
) -> Survey | None:
    """The pieces, at a reach of 2, of an unbounded pattern over an even period; if not too large."""
    blocks: Blocks = moment.content.blocks()
    room = min(4 * blocks.population + 256 + len(blocks.keys) * period, most_points)
    while room <= most_points and resources.allows(room * _POINT_BYTES):
        tiling = Tiles(moment, resources).with_room(room // 64)
        found = Survey.empty(room, len(tiling.keys), tiling.bitmaps.shape[2])
        if survey(tiling, period, 2, found):
            return found.trimmed()
        room *= 4
    return None


def pieces_of(cells: Blocks, envelope: Blocks, reach: int, resources: Resources) -> Survey | None:
    """The same for cells under any rule, whose envelope is given. No piece is said to move."""
    envelope = envelope.regridded(*cells.origin)
    room, depth = envelope.population + (2 * reach + 1) ** 2, cells.depth
    if not resources.allows(room * _POINT_BYTES):
        return None
    layers = [Blocks(cells.keys, cells.planes[:, plane, None]) for plane in range(depth)]
    both = Blocks.stacked([*layers, envelope])
    tiling = Tiling.empty(max(64, 1 << len(both.keys).bit_length()), depth + 1, [0, 0])
    write(tiling, both.keys, both.planes, False)
    found = Survey.empty(room, len(tiling.keys), depth + 1)
    survey(tiling, 0, reach, found)
    found = found.trimmed()
    found.points[:, FIRST] ^= 1 << depth
    return found


@compiled
def survey(tiling: Tiling, period: int, reach: int, found: Survey) -> bool:
    """Step a plane from an even generation by an even period, and add its pieces. False: no room."""
    notes = found.notes
    complete = _note_envelope(tiling, period, notes)
    for tile in range(1, tiling.state[USED]):
        for place in range(SIDE):
            while complete and notes[tile, _EVEN, ROW_PLACE[place]]:
                complete = _add_piece(tiling, tile, place, reach, found)
    notes[: tiling.state[USED]] = 0
    return complete


@inlined
def _note_envelope(tiling: Tiling, period: int, notes: Array) -> bool:
    for generation in range(period + 1):
        parity = generation & 1
        for tile in range(1, tiling.state[USED]):
            # After the first two, a tile that sleeps has nothing new.
            if generation > 1 and not tiling.awake[parity, tile >> 6] >> (tile & 63) & 1:
                continue
            planes, noted = tiling.bitmaps[tile, parity], notes[tile, parity]
            for plane in range(len(planes)):
                for place in range(SIDE):
                    noted[place] |= planes[plane, place]
                for place in range(0 if generation else SIDE):
                    notes[tile, _FIRST + plane, place] = planes[plane, place]
        if generation < period and not run(tiling, signed(1), signed(1), tiling.state[:0]):
            return False
    for tile in range(1, tiling.state[USED]):  # odd generations lie one cell right and down
        for row in range(SIDE):
            moved = signed(notes[tile, _ODD, ROW_PLACE[row]]) << 1
            for across in range(2 if moved >> SIDE else 1 if moved else 0):
                target, down = tile, (row + 1) >> LEVEL
                if across or down:
                    if tiling.state[USED] == len(notes):
                        return False
                    target = find_or_add(
                        tiling, tiling.keys[tile, 0] + across, tiling.keys[tile, 1] + down
                    )
                notes[target, _EVEN, ROW_PLACE[row + 1 & SIDE - 1]] |= moved >> across * SIDE
    return True


@inlined
def _take(tiling: Tiling, tile: int, y: int, columns: int, found: Survey) -> None:
    """Move these columns of a row of the envelope from a tile's notes to the points."""
    place = signed(ROW_PLACE[y & SIDE - 1])
    notes = found.notes[tile]
    taken = signed(notes[_EVEN, place]) & columns
    notes[_EVEN, place] ^= taken
    while taken:
        column = lowest_bit(taken)
        taken &= taken - 1
        point = found.points[found.used[POINTS]]
        point[X], point[Y], point[TILE] = tiling.keys[tile, 0] * SIDE + column, y, tile
        point[FIRST] = read_code(notes[_FIRST:], place, column)
        point[LAST] = read_code(tiling.bitmaps[tile, 0], place, column)
        found.used[POINTS] += 1


@inlined
def _add_piece(tiling: Tiling, tile: int, row: int, reach: int, found: Survey) -> bool:
    """Flood from the first noted cell of a row. The new points are their own list of work."""
    points, used, span = found.points, found.used, 2 * reach + 1
    start = index = used[POINTS]
    if start == len(points):
        return False
    noted = signed(found.notes[tile, _EVEN, ROW_PLACE[row]])
    _take(tiling, tile, tiling.keys[tile, 1] * SIDE + row, noted & -noted, found)
    while index < used[POINTS]:
        if used[POINTS] + span * span > len(points):
            return False
        x, y, home = points[index, X], points[index, Y], points[index, TILE]
        columns = (1 << span) - 1 << (x - reach & SIDE - 1)
        for line in range(y - reach, y + reach + 1):
            for half in range(2 if columns >> SIDE else 1):
                across, down = ((x - reach) >> LEVEL) + half, line >> LEVEL
                near = (
                    home
                    if across == x >> LEVEL and down == y >> LEVEL
                    else find(tiling, across, down)
                )
                _take(tiling, near, line, columns >> half * SIDE, found)
        index += 1
    piece = found.pieces[used[PIECES]]
    used[PIECES] += 1
    piece[START], piece[STOP] = start, index
    _describe(tiling, points[start:index], piece)
    return True


@inlined
def _describe(tiling: Tiling, points: Array, piece: Array) -> None:
    left = right = points[0, X]
    top = bottom = points[0, Y]
    before = after = shift_x = shift_y = 0
    for point in points:
        left, right = min(left, point[X]), max(right, point[X])
        top, bottom = min(top, point[Y]), max(bottom, point[Y])
        first, last = signed(point[FIRST] != 0), signed(point[LAST] != 0)
        before, after = before + first, after + last
        shift_x += (last - first) * (point[X] - points[0, X])
        shift_y += (last - first) * (point[Y] - points[0, Y])
    repeats, shape = before == after, unsigned(0)
    dx, dy = (shift_x // before, shift_y // before) if repeats and shift_x | shift_y else (0, 0)
    for point in points:
        mixed = unsigned((point[X] - left << 32) + point[Y] - top + 1) * _STIR
        mixed = (
            (mixed ^ mixed >> unsigned(32)) + unsigned((point[FIRST] << 32) + point[LAST])
        ) * _STIR
        mixed = (mixed ^ mixed >> unsigned(32)) * _STIR
        shape += mixed ^ mixed >> unsigned(29)
        if not dx | dy:
            repeats &= point[FIRST] == point[LAST]
        elif point[FIRST]:
            x, y = point[X] + dx, point[Y] + dy
            planes = tiling.bitmaps[find(tiling, x >> LEVEL, y >> LEVEL), 0]
            repeats &= (
                read_code(planes, signed(ROW_PLACE[y & SIDE - 1]), x & SIDE - 1) == point[FIRST]
            )
    # Stretched back by one period, a box that moves steadily always holds its piece.
    piece[LEFT], piece[TOP] = left - max(dx, 0), top - max(dy, 0)
    piece[RIGHT], piece[BOTTOM] = right - min(dx, 0), bottom - min(dy, 0)
    piece[DX], piece[DY], piece[REPEATS], piece[SHAPE] = dx, dy, repeats, signed(shape)
