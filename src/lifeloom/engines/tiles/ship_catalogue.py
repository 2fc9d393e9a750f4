"""Recognising a small spaceship in a tile that holds nothing else.

Nothing is known of a rule beforehand. The first time that a small shape is seen alone, it is stepped on
a scratch tile. If it comes back displaced, it is added to the catalogue with all its phases.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from lifeloom.cells.blocks.bitmaps import SIDE
from lifeloom.cells.moving_boxes import MOVING_BOX_FIELDS
from lifeloom.engines.tiles.kernel import ROW_INDEX
from lifeloom.engines.tiles.loops import GRID_STATE, TileGrid
from lifeloom.jit import Array, aligned_zeros, inlined, signed, unsigned
from lifeloom.jit.hashing import GOLDEN_RATIO
from lifeloom.jit.instructions import call_kernel, count_ones, highest_bit, lowest_bit
from lifeloom.jit.records import Record, as_records, new_records, record_type

SHIP_SIDE = 8
"""Every phase of a ship must fit in a square of this side, so that each plane is one 64-bit word."""
MAX_SHIP_PERIOD = 32
"""An odd period counts double, because even and odd generations have their own kernels."""
COMMON_PERIOD = math.lcm(*range(2, MAX_SHIP_PERIOD + 1, 2))
"""The period of every ship's moving box. It is a multiple of each ship's, so `dx` and `dy` are whole."""

SHIP = record_type(
    *MOVING_BOX_FIELDS,  # The box holds the ship at all times.
    "period",
    "period_dx",  # This and the next are the displacement in the ship's own period.
    "period_dy",
    "first_phase",  # This is an index into the catalogue's phases.
    # The last two are set only when a ship is taken off the tiles.
    "period_start",  # In this generation the ship was in its first phase, and the box was as given.
    "safe_until",  # The ship meets no other escaped ship before this generation.
)
PHASE = record_type("x", "y", "population")
"""One phase of a ship. The corner of its bitmap is at `(x, y)` from the corner of the ship's box."""
CATALOGUE_COUNTS = record_type("ships", "phases", "trial_steps")
"""How many ships and phases a catalogue holds, and how many steps it has spent on trying shapes."""

NOT_A_SHIP = -1

_SHIP_CAPACITY, _PHASE_CAPACITY = 256, 2048
_FAILURE_SLOT_BITS = 10
_SCRATCH_OFFSET = (SIDE - SHIP_SIDE) // 2
"""A shape is tried in the middle of the scratch tile."""


class ShipCatalogue(NamedTuple):
    """The distinct ships that have been seen under one rule."""

    ships: Array
    """`SHIP` records, each with the corner of its first phase at (0, 0)."""
    phases: Array
    """`PHASE` records. The unused ones are scratch space for the shape that is being tried."""
    bitmaps: Array
    """`[phase, plane]`: the 8 x 8 cells of each phase, with a row in each byte."""
    failures: Array
    """A table of the hashes of shapes that turned out not to be ships."""
    scratch_tile: Array
    counts: Array
    """One `CATALOGUE_COUNTS` record."""

    @classmethod
    def empty(cls, planes: int) -> Self:
        """Return an empty catalogue for a rule with this many planes."""
        return cls(
            ships=new_records(SHIP, _SHIP_CAPACITY),
            phases=new_records(PHASE, _PHASE_CAPACITY),
            bitmaps=np.empty((_PHASE_CAPACITY, planes), np.int64),
            failures=np.zeros(1 << _FAILURE_SLOT_BITS, np.uint64),
            scratch_tile=aligned_zeros((2, planes, SIDE), np.uint32),
            counts=new_records(CATALOGUE_COUNTS),
        )


@inlined
def occupied_columns(planes: Array) -> int:
    """Return a bit for each column in which one buffer of a tile has a cell."""
    columns = np.uint32(0)
    for plane in range(len(planes)):
        for row in range(SIDE):
            columns = np.uint32(columns | planes[plane, row])
    return signed(columns)


@inlined
def occupied_rows(planes: Array, columns: int) -> int:
    """Return a bit for each row in which one buffer of a tile has a cell in the given columns."""
    rows = 0
    for plane in range(len(planes)):
        for row in range(SIDE):
            rows |= signed(planes[plane, ROW_INDEX[row]] & columns != 0) << row
    return rows


@inlined
def could_be_ship(lines: int) -> bool:
    """Return whether a mask of occupied columns or rows is not empty, and narrow enough for a ship."""
    return lines != 0 and not lines >> lowest_bit(lines) >> SHIP_SIDE


@inlined
def bitmap_row(bitmap: int, row: int) -> int:
    """Return one row of an 8 x 8 bitmap."""
    return signed(bitmap >> SHIP_SIDE * row & (1 << SHIP_SIDE) - 1)


@inlined
def _read_phase(planes: Array, phase: Record, bitmaps: Array) -> bool:
    """Copy all the cells of a tile's buffer into a phase, whose corner is then relative to the tile.

    Return False if the cells do not fit in a ship's square, or if any of them is not alive.
    """
    columns = occupied_columns(planes)
    rows = occupied_rows(planes, columns)
    if not (could_be_ship(columns) and could_be_ship(rows)):
        return False
    left, top = lowest_bit(columns), lowest_bit(rows)
    occupied = 0
    for plane in range(len(planes)):
        bitmap = 0
        for row in range(highest_bit(rows), top - 1, -1):
            bitmap = bitmap << SHIP_SIDE | signed(planes[plane, ROW_INDEX[row]]) >> left
        bitmaps[plane] = bitmap
        occupied |= bitmap
    phase.x, phase.y = left, top
    phase.population = count_ones(occupied)
    return bool(occupied == bitmaps[0])


@inlined
def _same_bitmaps(a: Array, b: Array) -> bool:
    different = 0
    for plane in range(len(a)):
        different |= a[plane] ^ b[plane]
    return not different


@inlined
def recognise(grid: TileGrid, tile: int, catalogue: ShipCatalogue) -> tuple[int, int, int]:
    """Return the catalogue's index of the ship that is alone in a tile, and its x and y in the tile.

    The generation must be even. The index is `NOT_A_SHIP` if the tile holds anything else.
    """
    ships, phases = as_records(catalogue.ships, SHIP), as_records(catalogue.phases, PHASE)
    counts = as_records(catalogue.counts, CATALOGUE_COUNTS)[0]
    phase, bitmaps = phases[counts.phases], catalogue.bitmaps[counts.phases]
    if not _read_phase(grid.bitmaps[tile, 0], phase, bitmaps):
        return NOT_A_SHIP, 0, 0
    x, y = phase.x, phase.y
    mixed = unsigned(0)
    for bitmap in bitmaps:
        mixed = unsigned((mixed ^ mixed >> unsigned(32) ^ unsigned(bitmap)) * GOLDEN_RATIO)
    slot = mixed >> unsigned(64 - _FAILURE_SLOT_BITS)
    if catalogue.failures[slot] == mixed:
        return NOT_A_SHIP, 0, 0
    for index in range(counts.ships):
        if _same_bitmaps(bitmaps, catalogue.bitmaps[ships[index].first_phase]):
            return index, x, y
    # Cells that lie along a side of the tile are seldom a whole object, so they are not tried.
    is_inside = 0 < x < SIDE - 3 and 0 < y < SIDE - 3
    has_room = counts.ships < len(ships) and counts.phases + MAX_SHIP_PERIOD < len(phases)
    if is_inside and has_room:
        if _try_shape(grid, catalogue):
            return counts.ships - 1, x, y
        catalogue.failures[slot] = mixed
    return NOT_A_SHIP, 0, 0


@inlined
def _try_shape(grid: TileGrid, catalogue: ShipCatalogue) -> bool:
    """Step the shape in the first unused phase. If it is a ship, add it and return True."""
    state = as_records(grid.state, GRID_STATE)[0]
    counts = as_records(catalogue.counts, CATALOGUE_COUNTS)[0]
    phases = as_records(catalogue.phases, PHASE)[counts.phases :]
    bitmaps = catalogue.bitmaps[counts.phases :]
    source, target = catalogue.scratch_tile[0], catalogue.scratch_tile[1]
    empty_tile = grid.bitmaps.ctypes.data
    phases[0].x = phases[0].y = 0
    for time in range(1, MAX_SHIP_PERIOD + 1):
        before, after = phases[time - 1], phases[time]
        parity = (time - 1) & 1
        for plane in range(len(source)):
            for row in range(SHIP_SIDE):
                cells = bitmap_row(bitmaps[time - 1, plane], row)
                source[plane, ROW_INDEX[_SCRATCH_OFFSET + row]] = cells << _SCRATCH_OFFSET
        kernel = state.odd_kernel if parity else state.even_kernel
        call_kernel(
            kernel, target.ctypes.data, source.ctypes.data, empty_tile, empty_tile, empty_tile
        )
        counts.trial_steps += 1
        if not _read_phase(target, after, bitmaps[time]):
            return False
        stagger = 1 - 2 * parity
        after.x += before.x - _SCRATCH_OFFSET + stagger
        after.y += before.y - _SCRATCH_OFFSET + stagger
        if parity and _same_bitmaps(bitmaps[time], bitmaps[0]):
            if not after.x | after.y:
                return False
            ship = as_records(catalogue.ships, SHIP)[counts.ships]
            _describe_ship(ship, phases[: time + 1], bitmaps)
            ship.first_phase = counts.phases
            counts.ships += 1
            counts.phases += time
            return True
    return False


@inlined
def _describe_ship(ship: Record, phases: Array, bitmaps: Array) -> None:
    """Fill in a ship's box and motion, and make the corners of its phases relative to the box.

    The last of the `phases` is the first one again, displaced.
    """
    period = len(phases) - 1
    left = top = right = bottom = 0
    for index in range(period):
        phase, live = phases[index], bitmaps[index, 0]
        columns = 0
        for row in range(SHIP_SIDE):
            columns |= bitmap_row(live, row)
        left, top = min(left, phase.x), min(top, phase.y)
        right = max(right, phase.x + highest_bit(columns) + 1)
        bottom = max(bottom, phase.y + highest_bit(live) // SHIP_SIDE + 1)
    dx, dy = phases[period].x, phases[period].y
    # The box is moved once a period but is taken to move steadily, so it can be a period out either way.
    ship.left, ship.right = left - abs(dx), right + abs(dx)
    ship.top, ship.bottom = top - abs(dy), bottom + abs(dy)
    ship.dx, ship.dy = dx * (COMMON_PERIOD // period), dy * (COMMON_PERIOD // period)
    ship.period = period
    ship.period_dx, ship.period_dy = dx, dy
    for phase in phases:
        phase.x -= ship.left
        phase.y -= ship.top
