"""Taking lone spaceships off the tiles while nothing can reach them, and putting them back if it might.

Escaping gliders would otherwise be over half of the work on a soup or a methuselah. A ship in flight is
only a moving box. Nothing is guessed: at each check it *lands* if light from any cell on the tiles could
get to it before the next, or if it would meet another ship.

Launching may be in vain, so it gets only a small share of the work that stepping takes.
"""

from typing import NamedTuple, Self

import numpy as np

from lifeloom.cells.bitmaps import LEVEL, SIDE
from lifeloom.engines.tiles.kernel import ROW_PLACE
from lifeloom.engines.tiles.loops import (
    AWAKE,
    EAST,
    GENERATION,
    INTERVAL,
    NORTH,
    SOUTH,
    STEPPED,
    USED,
    WEST,
    Tiling,
    add_wanted,
    announce_edit,
    count_alive,
    find,
    find_or_add,
    is_asleep,
    run,
)
from lifeloom.engines.tiles.moving_boxes import BOTTOM, DX, DY, LEFT, RIGHT, TOP, meeting_time
from lifeloom.engines.tiles.novelty import NoveltyCounter, note
from lifeloom.engines.tiles.ships import (
    AGE,
    BITMAPS,
    KIND,
    PERIOD,
    PHASES,
    POPULATION,
    SHIFT_X,
    SHIFT_Y,
    SHIP_SIDE,
    TRIED,
    Catalogue,
    X,
    Y,
    is_narrow,
    occupied_columns,
    occupied_rows,
    recognise,
    row_of,
)
from lifeloom.jit import Array, compiled, inlined, signed
from lifeloom.jit.instructions import lowest_bit

MOST_SHIPS = 1024
"""Each that is launched is compared with all the others. Any more stay on the tiles."""
THRIFT, MOST_SAVED = 24, 4096
"""Launching gets one part in this many of the work, and can save up so many steps of a tile."""

# A ship is its kind, with the body where it was when a lap began; then the generation of that, and one
# before which it meets no other ship.
SINCE, MEETS = KIND, KIND + 1
# Places in `Fleet.state`: how many ships fly, and the work that launching may do, times `THRIFT`.
FLYING, CREDIT = range(2)

_NEVER = 2**62
# The work, in steps of a tile, of a look at a narrow tile, a launch and a step in trying a shape; and
# how many ships are compared or moved in one.
_LOOK, _LAUNCH, _TRY, _SHIPS_A_STEP = 1, 5, 3, 6


class EscapedShips(NamedTuple):
    """The ships that are off the tiles of one plane."""

    ships: Array
    state: Array
    catalogue: Catalogue

    @classmethod
    def empty(cls, planes: int) -> Self:
        """For a rule with this many planes."""
        return cls(
            np.empty((MOST_SHIPS, MEETS + 1), np.int64),
            np.array([0, THRIFT * MOST_SAVED]),
            Catalogue.empty(planes),
        )


@inlined
def locate(fleet: EscapedShips, ship: Array, generation: int) -> tuple[int, int, int]:
    """The place of a ship's phase in a generation, and the corner of that."""
    laps, time = divmod(generation - ship[SINCE], ship[PERIOD])
    phase = fleet.catalogue.phases[ship[PHASES] + time]
    x, y = ship[LEFT] + laps * ship[SHIFT_X], ship[TOP] + laps * ship[SHIFT_Y]
    return ship[PHASES] + time, x + phase[X], y + phase[Y]


@compiled
def count_flying(fleet: EscapedShips, generation: int) -> int:
    """The population of the ships."""
    total = 0
    for ship in fleet.ships[: fleet.state[FLYING]]:
        total += fleet.catalogue.phases[locate(fleet, ship, generation)[0], POPULATION]
    return total


@compiled
def list_flying(
    fleet: EscapedShips, generation: int, box: tuple[int, int, int, int], cells: Array
) -> int:
    """Fill in the x, y and code of the ships' cells from one corner up to another. Gives their number."""
    left, top, right, bottom = box
    count = 0
    for ship in fleet.ships[: fleet.state[FLYING]]:
        place, x, y = locate(fleet, ship, generation)
        phase = fleet.catalogue.phases[place]
        near = left - SHIP_SIDE < x < right and top - SHIP_SIDE < y < bottom
        bits = phase[BITMAPS] if near else 0
        while bits:
            bit, code = lowest_bit(bits), 0
            bits &= bits - 1
            for plane in range(len(phase) - BITMAPS):
                code |= (phase[BITMAPS + plane] >> bit & 1) << plane
            cell = cells[count]
            cell[0], cell[1], cell[2] = x + bit % SHIP_SIDE, y + bit // SHIP_SIDE, code
            count += left <= cell[0] < right and top <= cell[1] < bottom
    return count


@compiled
def run_with_escapees(
    tiling: Tiling,
    fleet: EscapedShips,
    sightings: NoveltyCounter,
    generations: int,
    work: int,
    populations: Array,
) -> int:
    """As `run`, with ships in flight. If `populations` is not empty, it gets each generation's."""
    state, tracing = tiling.state, len(populations) > 0
    done, most = 0, state[STEPPED] + work
    latest = previous = 0  # the populations of the tiles' two buffers
    if tracing:
        latest = count_alive(tiling, state[GENERATION] & 1)
        previous = count_alive(tiling, ~state[GENERATION] & 1)
    while done < generations and state[STEPPED] <= most:
        now = state[GENERATION]
        if not now % INTERVAL:
            total = latest + count_flying(fleet, now) if tracing else 0
            if not check(tiling, fleet):
                break
            latest = total - count_flying(fleet, now) if tracing else 0
        part = min(generations - done, INTERVAL - now % INTERVAL)
        numbers = populations[done : done + part]
        if not tracing and not part & 1 and is_asleep(tiling):
            made, state[AWAKE] = part, 0
            state[GENERATION] += part
            state[STEPPED] += 1 + (state[USED] >> 10)
        else:
            made = run(tiling, part, most - state[STEPPED], numbers)
        if tracing:
            for index in range(made):
                latest, previous = previous + numbers[index], latest
                numbers[index] = latest
            _add_populations(fleet, now + 1, numbers[:made])
        if made:
            note(tiling, sightings)
        done += made
        if made < part:
            break
    return done


@inlined
def _add_populations(fleet: EscapedShips, first: int, populations: Array) -> None:
    for ship in fleet.ships[: fleet.state[FLYING]]:
        time, phases = (first - ship[SINCE]) % ship[PERIOD], fleet.catalogue.phases[ship[PHASES] :]
        for index in range(len(populations)):
            populations[index] += phases[time, POPULATION]
            time = time + 1 if time + 1 < ship[PERIOD] else 0


@inlined
def check(tiling: Tiling, fleet: EscapedShips) -> bool:
    """Launch the lone ships, and land those that are not safe. False: no room."""
    state, now = tiling.state, tiling.state[GENERATION]
    if not add_wanted(tiling):
        return False
    for ship in fleet.ships[: fleet.state[FLYING]]:
        laps = (now - ship[SINCE]) // ship[PERIOD]
        ship[SINCE] += laps * ship[PERIOD]
        for axis in range(2):
            ship[LEFT + axis] += laps * ship[SHIFT_X + axis]
            ship[RIGHT + axis] += laps * ship[SHIFT_X + axis]
    credit = fleet.state[CREDIT] + INTERVAL * (state[AWAKE] + fleet.state[FLYING])
    work = _launch_all(tiling, fleet) if credit > 0 else 0
    fleet.state[CREDIT] = min(credit - THRIFT * work, THRIFT * MOST_SAVED)
    state[STEPPED] += work + fleet.state[FLYING] // _SHIPS_A_STEP
    # Ships that meet go first, as what comes of that may reach others. One that lands only because it
    # is in reach of the tiles can pass on nothing faster than the light that it fled.
    for colliding in (True, False):
        for index in range(fleet.state[FLYING] - 1, -1, -1):
            ship = fleet.ships[index]
            unsafe = ship[MEETS] <= now + INTERVAL if colliding else _is_in_reach(tiling, ship)
            if unsafe and not _land(tiling, fleet, index):
                return False
    return True


@inlined
def _launch_all(tiling: Tiling, fleet: EscapedShips) -> int:
    """Gives the work that it did."""
    work = -_TRY * fleet.catalogue.counts[TRIED]
    for word in range((tiling.state[USED] + 63) >> 6):
        bits = tiling.awake[0, word]
        while bits and fleet.state[FLYING] < MOST_SHIPS:
            tile = 64 * word + lowest_bit(bits)
            bits &= bits - 1
            columns = occupied_columns(tiling.bitmaps[tile, 0])
            if is_narrow(columns):
                kind, x, y = recognise(tiling, tile, fleet.catalogue)
                work += _LOOK
                if kind >= 0:
                    _launch(tiling, fleet, tile, kind, x, y)
                    announce_edit(tiling, tile, columns, columns * (y < 2))
                    work += _LAUNCH + fleet.state[FLYING] // _SHIPS_A_STEP
    return signed(work + _TRY * fleet.catalogue.counts[TRIED])


@inlined
def _launch(tiling: Tiling, fleet: EscapedShips, tile: int, kind: int, x: int, y: int) -> None:
    ship, now = fleet.ships[fleet.state[FLYING]], tiling.state[GENERATION]
    for field in range(KIND):
        ship[field] = fleet.catalogue.kinds[kind, field]
    for corner in (LEFT, RIGHT):
        ship[corner] += tiling.keys[tile, 0] * SIDE + x
        ship[corner + 1] += tiling.keys[tile, 1] * SIDE + y
    ship[SINCE], ship[MEETS] = now, _NEVER
    for other in fleet.ships[: fleet.state[FLYING]]:
        wait = AGE * meeting_time(ship, other, signed(1))
        if wait < _NEVER:
            ship[MEETS] = min(ship[MEETS], now + signed(wait))
            other[MEETS] = min(other[MEETS], now + signed(wait))
    fleet.state[FLYING] += 1
    for plane in range(tiling.bitmaps.shape[2]):
        for place in range(SIDE):
            tiling.bitmaps[tile, 0, plane, place] = 0


@inlined
def _is_in_reach(tiling: Tiling, ship: Array) -> bool:
    """Whether a cell on the tiles could affect a ship before the next check."""
    # Cells spread one square a generation at most, and act at a distance of two.
    dx, dy, reach = INTERVAL * ship[DX] // AGE, INTERVAL * ship[DY] // AGE, INTERVAL + 2
    left, right = ship[LEFT] + dx - reach, ship[RIGHT] + dx + reach
    top, bottom = ship[TOP] + dy - reach, ship[BOTTOM] + dy + reach
    state = tiling.state
    for row in range(max(top >> LEVEL, state[NORTH]), min(bottom >> LEVEL, state[SOUTH]) + 1):
        for column in range(max(left >> LEVEL, state[WEST]), min(right >> LEVEL, state[EAST]) + 1):
            tile = find(tiling, column, row)
            if tile:
                planes = tiling.bitmaps[tile, 0]
                columns = occupied_columns(planes) & _between(left, right, column)
                if columns and occupied_rows(planes, columns) & _between(top, bottom, row):
                    return True
    return False


@inlined
def _between(first: int, last: int, key: int) -> int:
    """A bit for each of a tile's columns or rows that is from one to another."""
    return (1 << min(last + 1 - key * SIDE, SIDE)) - (1 << max(first - key * SIDE, 0))


@inlined
def _land(tiling: Tiling, fleet: EscapedShips, index: int) -> bool:
    """Put a ship back on the tiles, and the last in its place. False: no room."""
    state, ship = tiling.state, fleet.ships[index]
    if not add_wanted(tiling) or state[USED] + 4 > len(tiling.keys):
        return False
    place, x, y = locate(fleet, ship, state[GENERATION])
    phase, parity = fleet.catalogue.phases[place], state[GENERATION] & 1
    x, y = x - parity, y - parity
    for row in range(SHIP_SIDE):
        line = y + row & SIDE - 1
        at_border = line >= SIDE - 2 if parity else line < 2
        for half in range(2):
            columns = _part(row_of(phase, signed(0), row), x, half)
            if columns:
                tile = find_or_add(tiling, (x >> LEVEL) + half, y + row >> LEVEL)
                for plane in range(len(phase) - BITMAPS):
                    cells = _part(row_of(phase, plane, row), x, half)
                    tiling.bitmaps[tile, parity, plane, ROW_PLACE[line]] |= cells
                announce_edit(tiling, tile, columns, columns * at_border)
    fleet.state[FLYING] -= 1
    for field in range(len(ship)):
        ship[field] = fleet.ships[fleet.state[FLYING], field]
    return True


@inlined
def _part(cells: int, x: int, half: int) -> int:
    """Those of a row of cells from `x` on that lie in the first or second tile."""
    return cells << (x & SIDE - 1) >> half * SIDE & (1 << SIDE) - 1


@compiled
def land_all(tiling: Tiling, fleet: EscapedShips) -> bool:
    """Put every ship back on the tiles. False: no room for some."""
    while fleet.state[FLYING]:
        if not _land(tiling, fleet, fleet.state[FLYING] - 1):
            return False
    return True
