"""Knowing a small spaceship when a tile holds nothing else.

Nothing is known of a rule beforehand. The first time that a small shape is seen alone, it is stepped on
a scratch tile. If it comes back elsewhere it is a *kind* of ship, and its phases are kept.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from lifeloom.cells.bitmaps import SIDE
from lifeloom.engines.tiles.kernel import ROW_PLACE
from lifeloom.engines.tiles.loops import KERNEL, Tiling
from lifeloom.engines.tiles.moving_boxes import BODY, BOTTOM, DX, LEFT, RIGHT, TOP
from lifeloom.jit import Array, aligned_zeros, inlined, signed, unsigned
from lifeloom.jit.instructions import call_kernel, count_ones, highest_bit, lowest_bit

SHIP_SIDE = 8
LONGEST_PERIOD = 32
"""Of a ship. An odd period counts double, as even and odd generations have their own kernels."""
AGE = math.lcm(*range(2, LONGEST_PERIOD + 1, 2))
"""The period of every ship's body, so that all velocities are whole."""

# A kind is a body that holds it at all times, from its first phase's corner. Then come its period, how
# far it moves in that, and where its phases start.
PERIOD, SHIFT_X, SHIFT_Y, PHASES = range(BODY, BODY + 4)
KIND = BODY + 4
# A phase is its corner, from that of the body; its population; and an 8 x 8 bitmap for each plane.
X, Y, POPULATION, BITMAPS = range(4)
# Places in `Catalogue.counts`: the kinds, the phases, and the steps made in trying shapes.
KINDS, KEPT, TRIED = range(3)

_MOST_KINDS, _MOST_PHASES, _FAILURE_BITS = 256, 2048, 10
_MIDDLE = (SIDE - SHIP_SIDE) // 2
_STIR = unsigned(0x9E3779B97F4A7C15)


class Catalogue(NamedTuple):
    """The kinds of ship that have been seen under one rule."""

    kinds: Array
    phases: Array
    """Those after the last that is kept are scratch space."""
    failures: Array
    """The hashes of some shapes that are no ships."""
    scratch: Array
    """A tile."""
    counts: Array

    @classmethod
    def empty(cls, planes: int) -> Self:
        """For a rule with this many planes."""
        return cls(
            np.empty((_MOST_KINDS, KIND), np.int64),
            np.empty((_MOST_PHASES, BITMAPS + planes), np.int64),
            np.zeros(1 << _FAILURE_BITS, np.uint64),
            aligned_zeros((2, planes, SIDE), np.uint32),
            np.zeros(3, np.int64),
        )


@inlined
def occupied_columns(planes: Array) -> int:
    """A bit for each column in which one buffer of a tile has a cell."""
    columns = np.uint32(0)
    for plane in range(len(planes)):
        for place in range(SIDE):
            columns = np.uint32(columns | planes[plane, place])
    return signed(columns)


@inlined
def occupied_rows(planes: Array, columns: int) -> int:
    """A bit for each row in which it has a cell in some columns."""
    rows = 0
    for plane in range(len(planes)):
        for row in range(SIDE):
            rows |= signed(planes[plane, ROW_PLACE[row]] & columns != 0) << row
    return rows


@inlined
def is_narrow(lines: int) -> bool:
    """Whether a ship could span these columns or rows."""
    return lines != 0 and not lines >> lowest_bit(lines) >> SHIP_SIDE


@inlined
def _cut_out(planes: Array, phase: Array) -> bool:
    """Make a phase of all that a buffer holds, placed from its corner; if that is small, with no marks."""
    columns = occupied_columns(planes)
    rows = occupied_rows(planes, columns)
    if not (is_narrow(columns) and is_narrow(rows)):
        return False
    phase[X], phase[Y], occupied = lowest_bit(columns), lowest_bit(rows), 0
    for plane in range(len(planes)):
        bitmap = 0
        for row in range(highest_bit(rows), lowest_bit(rows) - 1, -1):
            bitmap = bitmap << SHIP_SIDE | signed(planes[plane, ROW_PLACE[row]]) >> phase[X]
        phase[BITMAPS + plane] = bitmap
        occupied |= bitmap
    phase[POPULATION] = count_ones(occupied)
    return bool(occupied == phase[BITMAPS])


@inlined
def row_of(phase: Array, plane: int, row: int) -> int:
    """One row of one of a phase's bitmaps."""
    return signed(phase[BITMAPS + plane] >> SHIP_SIDE * row & (1 << SHIP_SIDE) - 1)


@inlined
def _same_shape(a: Array, b: Array) -> bool:
    different = 0
    for place in range(BITMAPS, len(a)):
        different |= a[place] ^ b[place]
    return not different


@inlined
def recognise(tiling: Tiling, tile: int, catalogue: Catalogue) -> tuple[int, int, int]:
    """The kind of ship that is all that a tile holds in an even generation, or -1; and where it is."""
    kinds, phases, counts = catalogue.kinds, catalogue.phases, catalogue.counts
    seen = phases[counts[KEPT]]
    if not _cut_out(tiling.bitmaps[tile, 0], seen):
        return -1, 0, 0
    x, y, mixed = seen[X], seen[Y], unsigned(0)
    for bitmap in seen[BITMAPS:]:
        mixed = (mixed ^ mixed >> unsigned(32) ^ unsigned(bitmap)) * _STIR
    slot = mixed >> unsigned(64 - _FAILURE_BITS)
    if catalogue.failures[slot] == mixed:
        return -1, 0, 0
    for kind in range(counts[KINDS]):
        if _same_shape(seen, phases[kinds[kind, PHASES]]):
            return kind, x, y
    # What lies along a side of the tile is seldom all of an object.
    inside = 0 < x < SIDE - 3 and 0 < y < SIDE - 3
    if inside and counts[KINDS] < len(kinds) and counts[KEPT] + LONGEST_PERIOD < len(phases):
        if _learn(tiling, catalogue):
            return counts[KINDS] - 1, x, y
        catalogue.failures[slot] = mixed
    return -1, 0, 0


@inlined
def _learn(tiling: Tiling, catalogue: Catalogue) -> bool:
    """Step the first of the scratch phases, and keep them if it is a ship."""
    phases = catalogue.phases[catalogue.counts[KEPT] :]
    old, new = catalogue.scratch[0], catalogue.scratch[1]
    nothing = tiling.bitmaps.ctypes.data
    phases[0, X] = phases[0, Y] = 0
    for time in range(1, LONGEST_PERIOD + 1):
        before, after, parity = phases[time - 1], phases[time], ~time & 1
        for plane in range(len(old)):
            for row in range(SHIP_SIDE):
                old[plane, ROW_PLACE[_MIDDLE + row]] = row_of(before, plane, row) << _MIDDLE
        kernel = tiling.state[KERNEL + parity]
        call_kernel(kernel, new.ctypes.data, old.ctypes.data, nothing, nothing, nothing)
        catalogue.counts[TRIED] += 1
        if not _cut_out(new, after):
            return False
        for axis in (X, Y):
            after[axis] += before[axis] - _MIDDLE + 1 - 2 * parity
        if parity and _same_shape(after, phases[0]):
            if not after[X] | after[Y]:
                return False
            _keep(catalogue, phases[: time + 1])
            return True
    return False


@inlined
def _keep(catalogue: Catalogue, phases: Array) -> None:
    """Add the kind that goes through these phases, of which the last is the first again."""
    counts, period = catalogue.counts, len(phases) - 1
    kind = catalogue.kinds[counts[KINDS]]
    kind[LEFT] = kind[TOP] = kind[RIGHT] = kind[BOTTOM] = 0
    for phase in phases[:period]:
        columns = 0
        for row in range(SHIP_SIDE):
            columns |= row_of(phase, signed(0), row)
        kind[LEFT], kind[TOP] = min(kind[LEFT], phase[X]), min(kind[TOP], phase[Y])
        kind[RIGHT] = max(kind[RIGHT], phase[X] + highest_bit(columns))
        kind[BOTTOM] = max(kind[BOTTOM], phase[Y] + highest_bit(phase[BITMAPS]) // SHIP_SIDE)
    for axis in range(2):
        shift = phases[period, X + axis]
        # The body is moved once a lap, but is taken to move steadily; so it may be a lap out either way.
        kind[LEFT + axis] -= abs(shift)
        kind[RIGHT + axis] += abs(shift)
        kind[DX + axis], kind[SHIFT_X + axis] = shift * (AGE // period), shift
        for phase in phases:
            phase[X + axis] -= kind[LEFT + axis]
    kind[PERIOD], kind[PHASES] = period, counts[KEPT]
    counts[KINDS] += 1
    counts[KEPT] += period
