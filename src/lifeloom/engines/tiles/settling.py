"""Running many small patterns to their end in one compiled call."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from lifeloom.cells import Blocks
from lifeloom.cells.bitmaps import SIDE
from lifeloom.engines.tiles.escapees import FLYING, MOST_SHIPS, EscapedShips, check, locate
from lifeloom.engines.tiles.loops import (
    GENERATION,
    INTERVAL,
    STEPPED,
    Tiling,
    clear,
    code_at,
    count_alive,
    is_asleep,
    run,
    write,
)
from lifeloom.engines.tiles.moving_boxes import first_meeting
from lifeloom.engines.tiles.ships import AGE, BITMAPS, X, Y
from lifeloom.engines.tiles.survey import PIECES, POINTS, REPEATS, Survey, survey
from lifeloom.jit import Array, compiled, inlined, signed

# What is recorded of each pattern: a generation by which it had settled, and where its lists end.
SETTLED_BY, PIECES_END, SHIPS_END = range(3)
GAVE_UP = -1

LOOK = 5 * INTERVAL
"""A pattern that is still awake is surveyed if its population is as it was this much earlier."""
PATIENCE = 12
"""It is given up after this many such surveys in a row."""
MOST_WORK = 2**20
"""Tile steps for one pattern, and about as many for one call."""


class Starts(NamedTuple):
    """The blocks of some patterns, one pattern after another."""

    keys: Array
    planes: Array
    ends: Array
    """From 0: where each one's blocks start and stop."""

    @classmethod
    def of(cls, patterns: Sequence[Blocks], depth: int) -> Self:
        """Each has its origin at (0, 0)."""
        ends = np.cumsum([0, *(len(each.keys) for each in patterns)])
        planes = np.zeros((ends[-1], depth, SIDE), np.uint32)
        for each, start in zip(patterns, ends.tolist(), strict=False):
            planes[start : start + len(each.keys), : each.depth] = each.planes
        return cls(np.concatenate([each.keys for each in patterns]), planes, ends)

    def since(self, first: int) -> Self:
        """Without those before one."""
        return self._replace(ends=self.ends[first:])


class Cycles(NamedTuple):
    """What each of some patterns has come to."""

    parts: Array
    """Each is an x and y, a period, a shift in it, and the first of its phases."""
    parts_ends: Array
    cells: Array
    """Each is an x, y and code."""
    phases_ends: Array


@inlined
def _begin(tiling: Tiling, starts: Starts, index: int) -> None:
    first, last = starts.ends[index], starts.ends[index + 1]
    clear(tiling)
    write(tiling, starts.keys[first:last], starts.planes[first:last], False)


@compiled
def onsets(tiling: Tiling, starts: Starts, cycles: Cycles, times: Array) -> None:
    """Run settled patterns again, and change each one's time to the first since when it has been so."""
    for index in range(len(times)):
        _begin(tiling, starts, index)
        parts = cycles.parts[cycles.parts_ends[index] : cycles.parts_ends[index + 1]]
        settled_by = times[index]
        times[index] = min(settled_by, 0)
        for time in range(settled_by):
            if not _is_as_foretold(tiling, parts, cycles, time & 1, time - settled_by):
                times[index] = time + 1
            if not run(tiling, signed(1), signed(1), tiling.state[:0]):
                times[index] = GAVE_UP
                break


@inlined
def _is_as_foretold(tiling: Tiling, parts: Array, cycles: Cycles, parity: int, time: int) -> bool:
    population = 0
    for x, y, period, dx, dy, first in parts:
        laps, phase = divmod(time, period)
        left, top = x + laps * dx - parity, y + laps * dy - parity
        for cell in cycles.cells[
            cycles.phases_ends[first + phase] : cycles.phases_ends[first + phase + 1]
        ]:
            if code_at(tiling, left + cell[0], top + cell[1]) != cell[2]:
                return False
            population += 1
    return population == count_alive(tiling, parity)


@compiled
def settle_all(
    tiling: Tiling,
    starts: Starts,
    fleet: EscapedShips,
    found: Survey,
    escaped: Array,
    records: Array,
) -> int:
    """Settle patterns, adding their pieces, and the phases of their escaped ships. Gives how many."""
    found.used[:] = 0
    work = ship_count = 0
    for index in range(len(starts.ends) - 1):
        _begin(tiling, starts, index)
        fleet.state[FLYING] = 0
        pieces, points = found.used[PIECES], found.used[POINTS]
        settled_by = _settle(tiling, fleet, found)
        if settled_by == GAVE_UP:
            found.used[PIECES], found.used[POINTS], fleet.state[FLYING] = pieces, points, 0
        for ship in fleet.ships[: fleet.state[FLYING]]:
            phase, escaped[ship_count, X], escaped[ship_count, Y] = locate(fleet, ship, settled_by)
            for place in range(BITMAPS, escaped.shape[1]):
                escaped[ship_count, place] = fleet.catalogue.phases[phase, place]
            ship_count += 1
        record = records[index]
        record[SETTLED_BY] = settled_by
        record[PIECES_END] = found.used[PIECES]
        record[SHIPS_END] = ship_count
        work += tiling.state[STEPPED]
        if (
            work > MOST_WORK
            or 2 * found.used[POINTS] > len(found.points)
            or ship_count + MOST_SHIPS > len(escaped)
        ):
            return index + 1
    return len(starts.ends) - 1


@inlined
def _settle(tiling: Tiling, fleet: EscapedShips, found: Survey) -> int:
    """Gives a generation by which the pattern had settled, or `GAVE_UP`."""
    state, pieces, points = tiling.state, found.used[PIECES], found.used[POINTS]
    steady = last_population = 0
    was_asleep = False
    while state[STEPPED] < MOST_WORK and steady < PATIENCE:
        time, asleep = state[GENERATION], is_asleep(tiling)
        # Tiles that have slept since a survey are waiting for a ship.
        period, was_asleep = 2 if asleep and not was_asleep else 0, asleep
        if not asleep and not time % LOOK:
            population = count_alive(tiling, signed(0))
            steady = steady + 1 if population == last_population else 0
            period, last_population = INTERVAL if steady else 0, population
        if period:
            if not survey(tiling, period, signed(1), found):
                break
            if _is_final(
                found.pieces[pieces : found.used[PIECES]], fleet.ships[: fleet.state[FLYING]]
            ):
                return signed(time)
            found.used[PIECES], found.used[POINTS] = pieces, points
        rest = INTERVAL - period
        if run(tiling, rest, signed(MOST_WORK), state[:0]) < rest or not check(tiling, fleet):
            break
    return GAVE_UP


@inlined
def _is_final(pieces: Array, ships: Array) -> bool:
    """Whether every piece repeats, and nothing will meet."""
    for piece in pieces:
        if not piece[REPEATS]:
            return False
    alike = signed(1)
    among_ships, among_pieces = (
        first_meeting(ships, ships, alike),
        first_meeting(pieces, pieces, alike),
    )
    return (
        min(among_ships, among_pieces, first_meeting(ships, pieces, signed(AGE // INTERVAL)))
        == np.inf
    )
