"""Taking lone spaceships off the tiles while nothing can reach them, and putting them back if it might.

Escaping gliders would otherwise be over half of the work on a soup or a methuselah. An *escaped ship* is
only a moving box, and its cells are worked out when they are read. Nothing is guessed: each check puts a
ship back if a signal from any cell on the tiles could reach it before the next check, or if it would
meet another escaped ship.

The search for lone ships may find none, so it gets only a small share of the work that stepping takes.
"""

from typing import NamedTuple, Self

from lifeloom.cells.blocks.bitmaps import LEVEL, SIDE
from lifeloom.cells.moving_boxes import meeting_time
from lifeloom.engines.tiles.kernel import ROW_INDEX
from lifeloom.engines.tiles.loops import (
    CHECK_INTERVAL,
    GRID_STATE,
    TileGrid,
    add_wanted,
    count_alive,
    find_or_add_tile,
    find_tile,
    is_asleep,
    run,
    wake_after_edit,
)
from lifeloom.engines.tiles.novelty import NoveltyCounter, sample_novelty
from lifeloom.engines.tiles.ship_catalogue import (
    CATALOGUE_COUNTS,
    COMMON_PERIOD,
    NOT_A_SHIP,
    PHASE,
    SHIP,
    SHIP_SIDE,
    ShipCatalogue,
    bitmap_row,
    could_be_ship,
    occupied_columns,
    occupied_rows,
    recognise,
)
from lifeloom.jit import Array, compiled, inlined, signed
from lifeloom.jit.instructions import lowest_bit
from lifeloom.jit.records import Record, as_records, new_records, python_view, record_type

MAX_ESCAPED_SHIPS = 1024
"""Each ship that escapes is compared with all the others, so any more than this stay on the tiles."""
TILES_PER_SHIP = 4
"""A ship that is put back can lie across this many tiles."""

ESCAPE_STATE = record_type("ship_count", "search_credit")
"""How many ships have escaped, and the work that the search may still do, times `_SEARCH_SHARE`."""

_SEARCH_SHARE = 24
"""The search for lone ships gets one part in this many of the work."""
_MAX_SEARCH_CREDIT = 4096 * _SEARCH_SHARE
"""The search can save up no more credit than this."""
_RECOGNISE_WORK, _TAKE_OFF_WORK, _TRIAL_STEP_WORK = 1, 5, 3
"""The work, in steps of a tile, of examining a tile, of taking a ship off, and of a step of a new shape."""
_SHIPS_PER_WORK = 6
"""Comparing or moving this many ships takes as long as one step of a tile."""
_NEVER = 2**62


class EscapedShips(NamedTuple):
    """The spaceships that have been taken off the tiles of one grid."""

    ships: Array
    """`SHIP` records."""
    state: Array
    """One `ESCAPE_STATE` record."""
    catalogue: ShipCatalogue

    @classmethod
    def empty(cls, planes: int) -> Self:
        """Return an empty set of ships, for a rule with this many planes."""
        state = new_records(ESCAPE_STATE)
        python_view(state, ESCAPE_STATE).search_credit = _MAX_SEARCH_CREDIT
        return cls(new_records(SHIP, MAX_ESCAPED_SHIPS), state, ShipCatalogue.empty(planes))


@inlined
def locate(ship: Record, phases: Array, generation: int) -> tuple[int, int, int]:
    """Return the index of a ship's phase in a generation, and the x and y of that phase's corner."""
    periods, time = divmod(generation - ship.period_start, ship.period)
    index = ship.first_phase + time
    x = ship.left + periods * ship.period_dx + phases[index].x
    y = ship.top + periods * ship.period_dy + phases[index].y
    return index, x, y


@compiled
def escaped_population(escaped: EscapedShips, generation: int) -> int:
    """Return the number of live cells in the escaped ships in a generation."""
    count = as_records(escaped.state, ESCAPE_STATE)[0].ship_count
    phases = as_records(escaped.catalogue.phases, PHASE)
    total = 0
    for ship in as_records(escaped.ships, SHIP)[:count]:
        index, _, _ = locate(ship, phases, generation)
        total += phases[index].population
    return total


@compiled
def list_escaped_cells(
    escaped: EscapedShips, generation: int, box: tuple[int, int, int, int], cells: Array
) -> int:
    """Fill `cells` with an `(x, y, code)` row for each cell of a ship in a box, and return their number.

    The box is given by its left, top, right and bottom.
    """
    left, top, right, bottom = box
    ship_count = as_records(escaped.state, ESCAPE_STATE)[0].ship_count
    phases = as_records(escaped.catalogue.phases, PHASE)
    count = 0
    for ship in as_records(escaped.ships, SHIP)[:ship_count]:
        index, ship_x, ship_y = locate(ship, phases, generation)
        if not (left - SHIP_SIDE < ship_x < right and top - SHIP_SIDE < ship_y < bottom):
            continue
        bitmaps = escaped.catalogue.bitmaps[index]
        bits = bitmaps[0]
        while bits:
            bit = lowest_bit(bits)
            bits &= bits - 1
            x, y = ship_x + bit % SHIP_SIDE, ship_y + bit // SHIP_SIDE
            if left <= x < right and top <= y < bottom:
                code = 0
                for plane in range(len(bitmaps)):
                    code |= (bitmaps[plane] >> bit & 1) << plane
                cells[count, 0], cells[count, 1], cells[count, 2] = x, y, code
                count += 1
    return count


@compiled
def run_with_escapees(
    grid: TileGrid,
    escaped: EscapedShips,
    novelty: NoveltyCounter,
    generations: int,
    max_work: int,
    populations: Array,
) -> int:
    """Advance as `loops.run` does while letting ships escape, and return the generations made.

    If `populations` is not empty, it gets each generation's population, with the escaped ships.
    """
    state = as_records(grid.state, GRID_STATE)[0]
    tracing = len(populations) > 0
    work_limit = state.work + max_work
    done = 0
    latest = previous = 0  # These are the populations of the tiles in the last two generations.
    if tracing:
        latest = count_alive(grid, state.generation & 1)
        previous = count_alive(grid, ~state.generation & 1)
    while done < generations and state.work <= work_limit:
        now = state.generation
        if not now % CHECK_INTERVAL:
            total = latest + escaped_population(escaped, now) if tracing else 0
            if not check_ships(grid, escaped):
                break
            latest = total - escaped_population(escaped, now) if tracing else 0
        asked = min(generations - done, CHECK_INTERVAL - now % CHECK_INTERVAL)
        counts = populations[done : done + asked]
        if not tracing and not asked & 1 and is_asleep(grid):
            made = asked
            state.awake_count = 0
            state.generation += asked
            state.work += 1 + (state.tile_count >> 10)
        else:
            made = run(grid, asked, work_limit - state.work, counts)
        if tracing:
            for index in range(made):
                latest, previous = previous + counts[index], latest
                counts[index] = latest
            _add_ship_populations(escaped, now + 1, counts[:made])
        if made:
            sample_novelty(grid, novelty)
        done += made
        if made < asked:
            break
    return done


@inlined
def _add_ship_populations(escaped: EscapedShips, first_generation: int, populations: Array) -> None:
    """Add the escaped ships' cells to the populations of consecutive generations."""
    count = as_records(escaped.state, ESCAPE_STATE)[0].ship_count
    phases = as_records(escaped.catalogue.phases, PHASE)
    for ship in as_records(escaped.ships, SHIP)[:count]:
        period, own_phases = ship.period, phases[ship.first_phase :]
        time = (first_generation - ship.period_start) % period
        for index in range(len(populations)):
            populations[index] += own_phases[time].population
            time = time + 1 if time + 1 < period else 0


@inlined
def check_ships(grid: TileGrid, escaped: EscapedShips) -> bool:
    """Take lone ships off the tiles, and put unsafe ones back. Return False if the grid is full."""
    state = as_records(grid.state, GRID_STATE)[0]
    escape = as_records(escaped.state, ESCAPE_STATE)[0]
    ships, now = as_records(escaped.ships, SHIP), state.generation
    if not add_wanted(grid):
        return False
    for ship in ships[: escape.ship_count]:
        periods = (now - ship.period_start) // ship.period
        ship.period_start += periods * ship.period
        _move_box(ship, periods * ship.period_dx, periods * ship.period_dy)
    credit = escape.search_credit + CHECK_INTERVAL * (state.awake_count + escape.ship_count)
    work = _take_off_lone_ships(grid, escaped) if credit > 0 else 0
    escape.search_credit = min(credit - _SEARCH_SHARE * work, _MAX_SEARCH_CREDIT)
    state.work += work + escape.ship_count // _SHIPS_PER_WORK
    # Colliding ships go back first, because their collision may reach other ships. A ship that goes back
    # only because the tiles can reach it passes on no signal faster than the tiles' own.
    for colliding in (True, False):
        for index in range(escape.ship_count - 1, -1, -1):
            if colliding:
                unsafe = ships[index].safe_until <= now + CHECK_INTERVAL
            else:
                unsafe = _is_in_reach(grid, ships[index])
            if unsafe and not _put_back(grid, escaped, index):
                return False
    return True


@inlined
def _move_box(ship: Record, dx: int, dy: int) -> None:
    ship.left, ship.right = ship.left + dx, ship.right + dx
    ship.top, ship.bottom = ship.top + dy, ship.bottom + dy


@inlined
def _take_off_lone_ships(grid: TileGrid, escaped: EscapedShips) -> int:
    """Take off every ship that is alone in an awake tile, and return the work that this took."""
    state = as_records(grid.state, GRID_STATE)[0]
    escape = as_records(escaped.state, ESCAPE_STATE)[0]
    counts = as_records(escaped.catalogue.counts, CATALOGUE_COUNTS)[0]
    earlier_trial_steps = counts.trial_steps
    work = 0
    for word in range((state.tile_count + 63) >> 6):
        bits = grid.awake[0, word]
        while bits and escape.ship_count < MAX_ESCAPED_SHIPS:
            tile = 64 * word + lowest_bit(bits)
            bits &= bits - 1
            columns = occupied_columns(grid.bitmaps[tile, 0])
            if could_be_ship(columns):
                entry, x, y = recognise(grid, tile, escaped.catalogue)
                work += _RECOGNISE_WORK
                if entry != NOT_A_SHIP:
                    left, top = grid.keys[tile, 0] * SIDE + x, grid.keys[tile, 1] * SIDE + y
                    _add_ship(escaped, entry, left, top, state.generation)
                    for plane in range(grid.bitmaps.shape[2]):
                        for row in range(SIDE):
                            grid.bitmaps[tile, 0, plane, row] = 0
                    wake_after_edit(grid, tile, columns, columns if y < 2 else 0)
                    work += _TAKE_OFF_WORK + escape.ship_count // _SHIPS_PER_WORK
    return signed(work + _TRIAL_STEP_WORK * (counts.trial_steps - earlier_trial_steps))


@inlined
def _add_ship(escaped: EscapedShips, entry: int, x: int, y: int, now: int) -> None:
    """Add a copy of a catalogue's ship at `(x, y)`, and work out when it may meet the other ships."""
    ships, escape = as_records(escaped.ships, SHIP), as_records(escaped.state, ESCAPE_STATE)[0]
    ships[escape.ship_count] = as_records(escaped.catalogue.ships, SHIP)[entry]
    ship = ships[escape.ship_count]
    _move_box(ship, x, y)
    ship.period_start = now
    ship.safe_until = _NEVER
    for other in ships[: escape.ship_count]:
        wait = COMMON_PERIOD * meeting_time(ship, other, signed(1))
        if wait < _NEVER:
            ship.safe_until = min(ship.safe_until, now + signed(wait))
            other.safe_until = min(other.safe_until, now + signed(wait))
    escape.ship_count += 1


@inlined
def _is_in_reach(grid: TileGrid, ship: Record) -> bool:
    """Return whether a cell on the tiles could affect a ship before the next check."""
    # A signal spreads by at most one cell a generation, and cells interact at a distance of two.
    reach = CHECK_INTERVAL + 2
    dx, dy = CHECK_INTERVAL * ship.dx // COMMON_PERIOD, CHECK_INTERVAL * ship.dy // COMMON_PERIOD
    left, right = ship.left + dx - reach, ship.right + dx + reach
    top, bottom = ship.top + dy - reach, ship.bottom + dy + reach
    state = as_records(grid.state, GRID_STATE)[0]
    for down in range(max(top >> LEVEL, state.top), min(-(-bottom >> LEVEL), state.bottom)):
        for across in range(max(left >> LEVEL, state.left), min(-(-right >> LEVEL), state.right)):
            tile = find_tile(grid, across, down)
            if tile:
                planes = grid.bitmaps[tile, 0]
                columns = occupied_columns(planes) & _range_mask(left, right, across)
                if columns and occupied_rows(planes, columns) & _range_mask(top, bottom, down):
                    return True
    return False


@inlined
def _range_mask(start: int, stop: int, key: int) -> int:
    """Return a bit for each column or row of the tile at `key` that is from `start` up to `stop`."""
    return (1 << min(stop - key * SIDE, SIDE)) - (1 << max(start - key * SIDE, 0))


@inlined
def _put_back(grid: TileGrid, escaped: EscapedShips, index: int) -> bool:
    """Put a ship back on the tiles, and give its index to the last ship. Return False if there is no room."""
    state = as_records(grid.state, GRID_STATE)[0]
    escape = as_records(escaped.state, ESCAPE_STATE)[0]
    if not add_wanted(grid) or state.tile_count + TILES_PER_SHIP > len(grid.keys):
        return False
    ships = as_records(escaped.ships, SHIP)
    phase, x, y = locate(
        ships[index], as_records(escaped.catalogue.phases, PHASE), state.generation
    )
    bitmaps, parity = escaped.catalogue.bitmaps[phase], state.generation & 1
    x, y = x - parity, y - parity
    for row in range(SHIP_SIDE):
        tile_row = y + row & SIDE - 1
        at_border = tile_row >= SIDE - 2 if parity else tile_row < 2
        for half in range(2):
            columns = _cells_in_tile(bitmap_row(bitmaps[0], row), x, half)
            if columns:
                tile = find_or_add_tile(grid, (x >> LEVEL) + half, y + row >> LEVEL)
                for plane in range(len(bitmaps)):
                    cells = _cells_in_tile(bitmap_row(bitmaps[plane], row), x, half)
                    grid.bitmaps[tile, parity, plane, ROW_INDEX[tile_row]] |= cells
                wake_after_edit(grid, tile, columns, columns if at_border else 0)
    escape.ship_count -= 1
    ships[index] = ships[escape.ship_count]
    return True


@inlined
def _cells_in_tile(cells: int, x: int, half: int) -> int:
    """Return the part of a row of cells, which starts at `x`, in its left (0) or right (1) tile."""
    return cells << (x & SIDE - 1) >> half * SIDE & (1 << SIDE) - 1


@compiled
def put_all_back(grid: TileGrid, escaped: EscapedShips) -> bool:
    """Put every escaped ship back on the tiles. Return False if the grid fills up first."""
    escape = as_records(escaped.state, ESCAPE_STATE)[0]
    while escape.ship_count:
        if not _put_back(grid, escaped, escape.ship_count - 1):
            return False
    return True
