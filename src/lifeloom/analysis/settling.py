"""Running many soups to their end in one compiled call.

This is the quick way, which settles nearly all soups. It gives up on a soup that has an unknown
spaceship or a rare period, or that is very large; the outcome search then takes that one.
"""

import numpy as np

from lifeloom.analysis.pieces import DX, DY, PIECES, POINTS, REPEATS, Survey, survey, will_meet
from lifeloom.analysis.ships import INTERVAL, check, fly
from lifeloom.cells.bitmaps import SIDE
from lifeloom.engines.tiling import AWAKE, USED, Tiling, clear, count_alive, is_asleep, run, write
from lifeloom.native import Array, compiled, inlined, signed, unsigned

# What is recorded of each soup: a generation by which it had settled, and where its lists end.
SETTLED_BY, PIECES_END, SHIPS_END = range(3)
GAVE_UP = -1

LONG_PERIOD = 5 * INTERVAL
"""What is still awake is compared with itself this much earlier, which catches the usual periods."""
PATIENCE = 6
"""A population that stays the same for this many long periods, while cells move, is a ship's."""
MOST_WORK = 2**20
"""Tile steps for one soup, and about as many for one call."""

_STIR = np.uint64(0x9E3779B97F4A7C15)


@compiled
def settle_soups(
    tiling: Tiling, soups: Array, known: Array, found: Survey, escaped: Array, records: Array
) -> int:
    """Settle soups, each one block, adding their pieces and escaped ships. Gives how many it did."""
    found.used[:] = 0
    work = ship_count = 0
    for index in range(len(soups)):
        clear(tiling)
        write(tiling, tiling.keys[:1], soups[index : index + 1], True)  # tile 0's key is (0, 0)
        settled_by, count, spent = _settle(tiling, known, found, escaped[ship_count:])
        ship_count, work = ship_count + count, work + spent
        record = records[index]
        record[SETTLED_BY], record[PIECES_END], record[SHIPS_END] = (
            settled_by,
            found.used[PIECES],
            ship_count,
        )
        if (
            work > MOST_WORK
            or 2 * found.used[POINTS] > len(found.points)
            or 2 * ship_count > len(escaped)
        ):
            return index + 1
    return len(soups)


@inlined
def _settle(tiling: Tiling, known: Array, found: Survey, flying: Array) -> tuple[int, int, int]:
    """Gives a generation by which the soup had settled, its flying ships, and the work done."""
    pieces, points = found.used[PIECES], found.used[POINTS]
    time = count = work = steady = last_population = last_hash = 0
    while work < MOST_WORK and steady < PATIENCE:
        if run(tiling, signed(INTERVAL), signed(MOST_WORK), tiling.state[:0]) < INTERVAL:
            break
        time += INTERVAL
        work += INTERVAL * (1 + tiling.state[AWAKE])
        fly(flying[:count])
        count = check(tiling, known, flying, count)
        if count < 0:
            break
        period = 2 if is_asleep(tiling) else 0
        if not period and not time % LONG_PERIOD:
            hashed, population = _hash(tiling), count_alive(tiling, signed(0))
            period = LONG_PERIOD if hashed == last_hash else 0
            steady = steady + 1 if population == last_population and not period else 0
            last_hash, last_population = hashed, population
        if period and not will_meet(flying[:count], flying[:count]):
            # If all repeats, then this leaves the tiles as they were, and no time has passed.
            if not (
                survey(tiling, period, signed(1), found)
                and _all_stay(found.pieces[pieces : found.used[PIECES]])
            ):
                break
            if not will_meet(flying[:count], found.pieces[pieces : found.used[PIECES]]):
                return time, count, work
            found.used[PIECES], found.used[POINTS] = pieces, points
    found.used[PIECES], found.used[POINTS] = pieces, points
    return GAVE_UP, 0, work


@inlined
def _all_stay(pieces: Array) -> bool:
    stay = True
    for piece in pieces:
        stay &= piece[REPEATS] != 0 and not piece[DX] | piece[DY]
    return stay


@inlined
def _hash(tiling: Tiling) -> int:
    hashed = unsigned(0)
    for tile in range(1, tiling.state[USED]):
        total = unsigned(0)
        for place in range(SIDE):
            total += unsigned(tiling.cells[tile, 0, 0, place]) * unsigned(2 * place * place + 1)
        total = total * _STIR
        hashed += (total ^ total >> unsigned(31)) * unsigned(2 * tile + 1)
    return signed(hashed)
