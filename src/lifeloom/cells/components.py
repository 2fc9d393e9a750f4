"""The connected components of a set of cells, and the flood fill that finds them.

What is split is an *envelope*: every cell that a pattern occupies at some time during a period. Two cells
of the envelope are connected if they are within some `distance` of each other along both x and y. At a
distance of 2, no cell has neighbours in two components, so the components evolve independently during
the period. A distance of 1 gives smaller components, whose shapes recur more often.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from lifeloom.cells.bitmaps import LEVEL, SIDE, read_code
from lifeloom.cells.blocks import Blocks, distinct_pairs
from lifeloom.cells.moving_boxes import MOVING_BOX_FIELDS
from lifeloom.cells.square_index import fill_slots, find_square
from lifeloom.jit import Array, compiled, inlined, signed, unsigned
from lifeloom.jit.hashing import GOLDEN_RATIO
from lifeloom.jit.instructions import lowest_bit
from lifeloom.jit.records import Record, as_records, field_pairs, new_records, record_type

TOUCHING, INTERACTING = 1, 2
"""The distances within which two cells are neighbours, and within which they share a neighbour."""

COMPONENT = record_type(*MOVING_BOX_FIELDS, "start", "repeats", "shape_hash")
"""One component as compiled code writes it. `Components` explains the fields."""
POINT = record_type("x", "y", "code", "last_code", "square")
"""One cell of an envelope, with its codes at the start and the end of the period."""
COUNTS = record_type("components", "points")
"""How many components and points a `ComponentBuffer` holds."""

BYTES_PER_POINT = POINT.itemsize + COMPONENT.itemsize
"""The memory of a `ComponentBuffer` for each point, since each point may be a component."""


@dataclass(frozen=True, eq=False)
class Components:
    """The components of an envelope. All coordinates are offsets from the origin of the cells."""

    top_left: Array
    """`(n, 2)`: the corner of each component's box. If the box moves steadily by the `displacement`,
    it holds the component at all times."""
    bottom_right: Array
    """`(n, 2)`: the first column and the first row past each box."""
    displacement: Array
    """`(n, 2)`: how far each component moves in the period."""
    repeats: Array
    """`(n,)` bool: whether each component has its first cells again, displaced, after the period."""
    shape_hash: Array
    """`(n,)`: a hash of each component's envelope and cells, which does not depend on its position."""
    bounds: Array
    """`(n + 1,)`: component `i` has the `points` from `bounds[i]` up to `bounds[i + 1]`."""
    points: Array
    """`(m, 2)`: the x and y of each cell of the envelope."""
    codes: Array
    """`(m,)`: the code of the cell at each point at the start of the period, which may be 0."""

    @property
    def count(self) -> int:
        """The number of components."""
        return len(self.top_left)

    def sizes(self) -> Array:
        """Return the number of points in each component."""
        return np.diff(self.bounds)

    def points_of(self, index: int) -> Array:
        """Return the `(x, y)` points of one component's envelope."""
        return self.points[self.bounds[index] : self.bounds[index + 1]]

    def codes_of(self, index: int) -> Array:
        """Return the codes at the points of one component."""
        return self.codes[self.bounds[index] : self.bounds[index + 1]]

    def indices_at(self, points: Array) -> Array:
        """Return the index of the component that has each of some `(x, y)` points of the envelope."""
        distinct, numbers = distinct_pairs(*np.concatenate([self.points, points]).T)
        owners = np.zeros(len(distinct), np.int64)
        owners[numbers[: len(self.points)]] = np.arange(self.count).repeat(self.sizes())
        return owners[numbers[len(self.points) :]]

    def cells_of(self, index: int) -> Blocks:
        """Return the cells of one component, with the top left corner of its box at (0, 0)."""
        offsets = self.points_of(index) - self.top_left[index]
        return Blocks.from_points(offsets, codes=self.codes_of(index))


class ComponentBuffer(NamedTuple):
    """The storage to which `add_components` appends `COMPONENT` and `POINT` records."""

    components: Array
    points: Array
    counts: Array

    @classmethod
    def empty(cls, capacity: int) -> Self:
        """Return a buffer with room for `capacity` points."""
        return cls(
            new_records(COMPONENT, capacity), new_records(POINT, capacity), new_records(COUNTS)
        )

    def contents(self) -> Components:
        """Return a copy of the components that the buffer holds."""
        counts = as_records(self.counts, COUNTS)[0]
        components = as_records(self.components, COMPONENT)[: counts["components"]]
        points = as_records(self.points, POINT)[: counts["points"]]
        return Components(
            top_left=field_pairs(components, "left", "top"),
            bottom_right=field_pairs(components, "right", "bottom"),
            displacement=field_pairs(components, "dx", "dy"),
            repeats=components["repeats"] != 0,
            shape_hash=components["shape_hash"].copy(),
            bounds=np.append(components["start"], len(points)),
            points=field_pairs(points, "x", "y"),
            codes=points["code"].copy(),
        )


class Envelope(NamedTuple):
    """The input of the flood fill, as 32 x 32 squares that a `square_index` table finds."""

    slots: Array
    keys: Array
    cells: Array
    """`[square, row]`: the cells of the envelope. The flood fill clears each cell that it visits."""
    first: Array
    """`[square, plane, row]`: the pattern at the start of the period."""
    last: Array
    """`[square, plane, row]`: the pattern at the end of the period."""
    row_index: Array
    """For each row of a square from the top, its index in the bitmaps above."""


def components_of(
    cells: Blocks, envelope: Blocks, distance: int, allows: Callable[[int], bool]
) -> Components | None:
    """Split a given envelope of some cells into components, which are all reported as standing still.

    Return None if `allows` refuses the number of bytes that this would take.
    """
    envelope = envelope.regridded(*cells.origin)
    capacity = envelope.population + (2 * distance + 1) ** 2
    if not allows(capacity * BYTES_PER_POINT):
        return None
    # Stacking the envelope on the cells, as one more plane, gives both the same squares.
    layers = [Blocks(cells.keys, cells.planes[:, plane, None]) for plane in range(cells.depth)]
    both = Blocks.stacked([*layers, envelope])
    keys = np.concatenate([np.zeros((1, 2), np.int64), both.keys])
    planes = np.concatenate([np.zeros((1, both.depth, SIDE), np.uint32), both.planes])
    slots = np.zeros(2 << len(keys).bit_length(), np.uint32)
    fill_slots(slots, keys)
    occupied = np.bitwise_or.reduce(planes, axis=1)
    squares = Envelope(slots, keys, occupied, planes, planes, np.arange(SIDE, dtype=np.uint8))
    buffer = ComponentBuffer.empty(capacity)
    add_components(squares, len(keys), distance, buffer)
    components = buffer.contents()
    components.codes[:] ^= 1 << cells.depth
    return components


@compiled
def add_components(
    envelope: Envelope, square_count: int, distance: int, buffer: ComponentBuffer
) -> bool:
    """Append the components of an envelope to a buffer. Return False if the buffer is too small."""
    components, points = as_records(buffer.components, COMPONENT), as_records(buffer.points, POINT)
    counts = as_records(buffer.counts, COUNTS)[0]
    for square in range(1, square_count):
        for row in range(SIDE):
            while envelope.cells[square, envelope.row_index[row]]:
                start = counts.points
                stop = _flood_fill(envelope, square, row, distance, points, start)
                if stop < 0:
                    return False
                component = components[counts.components]
                component.start = start
                _describe(envelope, points[start:stop], component)
                counts.components += 1
                counts.points = stop
    return True


@inlined
def _flood_fill(
    envelope: Envelope, square: int, row: int, distance: int, points: Array, count: int
) -> int:
    """Append the component of the first cell in a square's row to the `count` points that there are.

    The new points are also the queue of cells to visit. Return the new count, or -1 if there is no room.
    """
    if count == len(points):
        return -1
    visited, span = count, 2 * distance + 1
    cells = signed(envelope.cells[square, envelope.row_index[row]])
    first_y = envelope.keys[square, 1] * SIDE + row
    count = _take_cells(envelope, square, first_y, cells & -cells, points, count)
    while visited < count:
        if count + span * span > len(points):
            return -1
        point = points[visited]
        x, y, own_square = point.x, point.y, point.square
        # The mask of nearby columns may run on into the next square, in its upper half.
        columns = (1 << span) - 1 << (x - distance & SIDE - 1)
        for near_y in range(y - distance, y + distance + 1):
            for half in range(2 if columns >> SIDE else 1):
                across, down = ((x - distance) >> LEVEL) + half, near_y >> LEVEL
                if across == x >> LEVEL and down == y >> LEVEL:
                    near = own_square
                else:
                    near = find_square(envelope.slots, envelope.keys, across, down)
                count = _take_cells(envelope, near, near_y, columns >> half * SIDE, points, count)
        visited += 1
    return count


@inlined
def _take_cells(
    envelope: Envelope, square: int, y: int, columns: int, points: Array, count: int
) -> int:
    """Move the envelope's cells in some columns of one row to `points`, and return the new count."""
    row = signed(envelope.row_index[y & SIDE - 1])
    taken = signed(envelope.cells[square, row]) & columns
    envelope.cells[square, row] ^= taken
    while taken:
        column = lowest_bit(taken)
        taken &= taken - 1
        point = points[count]
        point.x, point.y = envelope.keys[square, 0] * SIDE + column, y
        point.square = square
        point.code = read_code(envelope.first[square], row, column)
        point.last_code = read_code(envelope.last[square], row, column)
        count += 1
    return count


@inlined
def _describe(envelope: Envelope, points: Array, component: Record) -> None:
    """Fill in a component's moving box, its hash, and whether it repeats, from its points."""
    left = last_x = first_x = points[0].x
    top = last_y = first_y = points[0].y
    population = last_population = moved_x = moved_y = 0
    for point in points:
        left, last_x = min(left, point.x), max(last_x, point.x)
        top, last_y = min(top, point.y), max(last_y, point.y)
        before, after = signed(point.code != 0), signed(point.last_code != 0)
        population += before
        last_population += after
        moved_x += (after - before) * (point.x - first_x)
        moved_y += (after - before) * (point.y - first_y)
    # If the component repeats at all, it is displaced as far as its centre of mass is.
    repeats = population == last_population
    dx = dy = 0
    if repeats and moved_x | moved_y:
        dx, dy = moved_x // population, moved_y // population
    shape_hash = unsigned(0)
    for point in points:
        shape_hash += _point_hash(point, left, top)
        if not dx | dy:
            repeats &= point.code == point.last_code
        elif point.code:
            x, y = point.x + dx, point.y + dy
            square = find_square(envelope.slots, envelope.keys, x >> LEVEL, y >> LEVEL)
            row = signed(envelope.row_index[y & SIDE - 1])
            repeats &= read_code(envelope.last[square], row, x & SIDE - 1) == point.code
    # A box that is stretched back by one period holds its component at all times as it moves.
    component.left, component.top = left - max(dx, 0), top - max(dy, 0)
    component.right, component.bottom = last_x + 1 - min(dx, 0), last_y + 1 - min(dy, 0)
    component.dx, component.dy = dx, dy
    component.repeats = repeats
    component.shape_hash = signed(shape_hash)


@inlined
def _point_hash(point: Record, left: int, top: int) -> int:
    """Return a hash of a point's codes and its offset from a corner. A shape's hash is a sum of these."""
    mixed = unsigned((point.x - left << 32) + point.y - top + 1) * GOLDEN_RATIO
    codes = unsigned((point.code << 32) + point.last_code)
    mixed = ((mixed ^ mixed >> unsigned(32)) + codes) * GOLDEN_RATIO
    mixed = (mixed ^ mixed >> unsigned(32)) * GOLDEN_RATIO
    return unsigned(mixed ^ mixed >> unsigned(29))
