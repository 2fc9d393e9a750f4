"""The compiled loops that run many small patterns until they settle.

A pattern has settled when each of its components repeats, and no component or escaped ship will ever
meet another. Stepping and that test are compiled together, because a typical soup settles in well under
a millisecond, and calls from Python would take longer than that.

The usual test covers the periods that divide `CHECK_INTERVAL`. A pattern that never passes it may be
searched for a longer period, and then run again from its start to be tested with that one.
"""

from typing import NamedTuple

import numpy as np

from lifeloom.cells.components import (
    COMPONENT,
    COUNTS,
    POINT,
    TOUCHING,
    ComponentBuffer,
)
from lifeloom.cells.moving_boxes import first_meeting
from lifeloom.cells.packed_blocks import PackedBlocks
from lifeloom.engines.tiles.envelope import EnvelopeRecorder, step_and_split
from lifeloom.engines.tiles.escapees import (
    ESCAPE_STATE,
    MAX_ESCAPED_SHIPS,
    EscapedShips,
    check_ships,
    locate,
)
from lifeloom.engines.tiles.loops import (
    CHECK_INTERVAL,
    GRID_STATE,
    TileGrid,
    clear,
    code_at,
    count_alive,
    is_asleep,
    run,
    step_once,
    write,
)
from lifeloom.engines.tiles.ship_catalogue import (
    COMMON_PERIOD,
    PHASE,
    SHIP,
)
from lifeloom.jit import Array, compiled, inlined, signed
from lifeloom.jit.records import as_records, record_type

GAVE_UP = -1
"""This stands in place of a generation for a pattern that the `BatchStepper` could not settle."""

_POPULATION_INTERVAL = 5 * CHECK_INTERVAL
"""A pattern that is still awake is tested if its population is as it was this many generations before."""
_MAX_FAILED_TESTS = 12
"""A pattern is given up after this many such tests in a row, since it probably has a rare period."""
_MAX_WORK = 2**20
"""The tile steps after which a pattern is given up, and after which a call starts no further pattern."""
_MAX_WORK_PER_TILE = 2**18
"""A pattern is given up sooner, after this many tile steps for each tile that it starts with."""
_MAX_PERIOD_SEARCH_WORK = 2**17
"""The tile steps after which the search for a pattern's long period ends."""
_RETEST_GROWTH = 1.5
"""A failed test of a long period is next made after this many times as many generations."""

RESULT = record_type("settled_by", "period", "components_end", "ships_end")
"""A generation by which a pattern had settled, its period, and where its components and ships end."""


class Output(NamedTuple):
    """The arrays that `settle_all` fills."""

    results: Array
    """A `RESULT` record for each pattern."""
    buffer: ComponentBuffer
    ship_corners: Array
    ship_bitmaps: Array


class Limits(NamedTuple):
    """The largest population and period of a pattern that is not given up."""

    population: int
    period: int


class FinalStates(NamedTuple):
    """The repeating groups of cells that some patterns have become, each at its `settled_by`."""

    groups: Array
    """Each row is a group's x, y, period, dx, dy, and the index of its first phase."""
    group_bounds: Array
    """Pattern `n` has the groups from `group_bounds[n]` up to `group_bounds[n + 1]`."""
    cells: Array
    """Each row is the x, y and code of a cell of a phase, from the corner of its group."""
    phase_bounds: Array
    """Phase `n` has the cells from `phase_bounds[n]` up to `phase_bounds[n + 1]`."""


@inlined
def _load_pattern(grid: TileGrid, patterns: PackedBlocks, index: int) -> None:
    start, stop = patterns.bounds[index], patterns.bounds[index + 1]
    clear(grid)
    write(grid, patterns.keys[start:stop], patterns.planes[start:stop], False)


@compiled
def settle_all(
    grid: TileGrid,
    patterns: PackedBlocks,
    escaped: EscapedShips,
    recorder: EnvelopeRecorder,
    output: Output,
    limits: Limits,
) -> int:
    """Settle patterns until the work or the output's room runs out, and return how many were done.

    The grid's `work` is left as the total for those patterns.
    """
    state = as_records(grid.state, GRID_STATE)[0]
    escape = as_records(escaped.state, ESCAPE_STATE)[0]
    ships, phases = as_records(escaped.ships, SHIP), as_records(escaped.catalogue.phases, PHASE)
    results = as_records(output.results, RESULT)
    counts = as_records(output.buffer.counts, COUNTS)[0]
    point_capacity = len(as_records(output.buffer.points, POINT))
    counts.components = counts.points = 0
    work = ship_count = 0
    for index in range(len(results)):
        settled_by, period = _settle_with_any_period(
            grid, patterns, index, escaped, recorder, output.buffer, limits
        )
        for ship in ships[: escape.ship_count]:
            phase, x, y = locate(ship, phases, settled_by)
            output.ship_corners[ship_count, 0], output.ship_corners[ship_count, 1] = x, y
            for plane in range(output.ship_bitmaps.shape[1]):
                output.ship_bitmaps[ship_count, plane] = escaped.catalogue.bitmaps[phase, plane]
            ship_count += 1
        result = results[index]
        result.settled_by, result.period = settled_by, period
        result.components_end = counts.components
        result.ships_end = ship_count
        work += state.work
        state.work = work
        if (
            work > _MAX_WORK
            or 2 * counts.points > point_capacity
            or ship_count + MAX_ESCAPED_SHIPS > len(output.ship_corners)
        ):
            return index + 1
    return len(results)


@inlined
def _settle_with_any_period(
    grid: TileGrid,
    patterns: PackedBlocks,
    index: int,
    escaped: EscapedShips,
    recorder: EnvelopeRecorder,
    buffer: ComponentBuffer,
    limits: Limits,
) -> tuple[int, int]:
    """Settle one pattern and append its components. Return their generation or `GAVE_UP`, and their period.

    The grid's `work` is left as the total of all the runs that this takes.
    """
    state = as_records(grid.state, GRID_STATE)[0]
    escape = as_records(escaped.state, ESCAPE_STATE)[0]
    counts = as_records(buffer.counts, COUNTS)[0]
    earlier_components, earlier_points = counts.components, counts.points
    period, test_at = signed(CHECK_INTERVAL), signed(0)
    settled_by, given_up_at, work = signed(GAVE_UP), signed(0), signed(0)
    while settled_by == GAVE_UP and period and test_at <= given_up_at:
        _load_pattern(grid, patterns, index)
        escape.ship_count = 0
        settled_by = _settle(grid, escaped, recorder, buffer, limits.population, test_at, period)
        if settled_by == GAVE_UP:
            counts.components, counts.points = earlier_components, earlier_points
            escape.ship_count = 0
            if not test_at:
                given_up_at = state.generation
                # A pattern that used up its work is far more often growing than repeating.
                is_small = state.work < _MAX_WORK_PER_TILE
                period = _long_period(grid, recorder, buffer, limits.period if is_small else 0)
            test_at = (signed(test_at * _RETEST_GROWTH) // CHECK_INTERVAL + 1) * CHECK_INTERVAL
        work += state.work
    state.work = work
    return settled_by, period


@inlined
def _long_period(
    grid: TileGrid, recorder: EnvelopeRecorder, buffer: ComponentBuffer, longest: int
) -> int:
    """Return a multiple of `CHECK_INTERVAL` after which each component on the tiles repeats, or 0."""
    state, counts = as_records(grid.state, GRID_STATE)[0], as_records(buffer.counts, COUNTS)[0]
    earlier_components, earlier_points = counts.components, counts.points
    max_work = state.work + _MAX_PERIOD_SEARCH_WORK
    for period in range(2 * CHECK_INTERVAL, longest + 1, CHECK_INTERVAL):
        if state.work > max_work or state.generation & 1:
            break
        is_complete = step_and_split(grid, period, signed(TOUCHING), recorder, buffer)
        found = as_records(buffer.components, COMPONENT)[earlier_components : counts.components]
        counts.components, counts.points = earlier_components, earlier_points
        if not is_complete:
            break
        if _all_repeat(found, period):
            return signed(period)
    return signed(0)


@inlined
def _settle(
    grid: TileGrid,
    escaped: EscapedShips,
    recorder: EnvelopeRecorder,
    buffer: ComponentBuffer,
    max_population: int,
    test_at: int,
    long_period: int,
) -> int:
    """Run a pattern until it settles and append its components. Return their generation, or `GAVE_UP`.

    Unless `test_at` is 0, the only test is in that generation, and is of the `long_period`.
    """
    state = as_records(grid.state, GRID_STATE)[0]
    escape = as_records(escaped.state, ESCAPE_STATE)[0]
    components = as_records(buffer.components, COMPONENT)
    counts = as_records(buffer.counts, COUNTS)[0]
    ships = as_records(escaped.ships, SHIP)
    earlier_components, earlier_points = counts.components, counts.points
    steady_count = last_population = 0
    was_asleep = False
    max_work = min(_MAX_WORK_PER_TILE * max(state.tile_count - 1, 1), _MAX_WORK)
    while state.work < max_work and steady_count < _MAX_FAILED_TESTS:
        generation, asleep = state.generation, is_asleep(grid)
        period = 0  # This becomes the period to test for, if a test is due.
        # Tiles that have slept since a failed test are waiting for a ship, so they are not tested again.
        if asleep and not was_asleep:
            period = 2
        was_asleep = asleep
        if not asleep and not generation % _POPULATION_INTERVAL:
            population = count_alive(grid, signed(0))
            if generation and population > max_population:
                break
            if population == last_population:
                steady_count += 1
                period = CHECK_INTERVAL
            else:
                steady_count = 0
            last_population = population
        if test_at:
            period = long_period if generation == test_at else 0
        if period:
            if not step_and_split(grid, period, signed(TOUCHING), recorder, buffer):
                break
            own_components = components[earlier_components : counts.components]
            if _is_final(own_components, ships[: escape.ship_count], long_period):
                return signed(generation)
            if test_at:  # No escaped ship was put back during the test, so the run cannot go on.
                break
            counts.components, counts.points = earlier_components, earlier_points
        rest = CHECK_INTERVAL - period
        if run(grid, rest, signed(_MAX_WORK), grid.state[:0]) < rest:
            break
        if not check_ships(grid, escaped):
            break
    return GAVE_UP


@inlined
def _all_repeat(components: Array, period: int) -> bool:
    """Return whether every component repeats, with a speed that can be compared with an escaped ship's."""
    for component in components:
        if not component.repeats or (component.dx | component.dy and COMMON_PERIOD % period):
            return False
    return True


@inlined
def _is_final(components: Array, ships: Array, period: int) -> bool:
    """Return whether every component repeats, and no component or escaped ship will meet another."""
    if not _all_repeat(components, period):
        return False
    among_ships = first_meeting(ships, ships, signed(1))
    among_components = first_meeting(components, components, signed(1))
    between = first_meeting(ships, components, signed(COMMON_PERIOD // period))
    return min(among_ships, among_components, between) == np.inf


@compiled
def find_settling_times(
    grid: TileGrid, patterns: PackedBlocks, final: FinalStates, times: Array
) -> None:
    """Lower each time by which a pattern had settled to the first generation of its final state."""
    for index in range(len(times)):
        _load_pattern(grid, patterns, index)
        groups = final.groups[final.group_bounds[index] : final.group_bounds[index + 1]]
        settled_by = times[index]
        if settled_by != GAVE_UP:
            times[index] = 0
        for time in range(settled_by):
            if not _matches_final_state(grid, groups, final, time & 1, time - settled_by):
                times[index] = time + 1
            if not step_once(grid):
                times[index] = GAVE_UP
                break


@inlined
def _matches_final_state(
    grid: TileGrid, groups: Array, final: FinalStates, parity: int, time: int
) -> bool:
    """Return whether the grid holds just some repeating groups, as they are at a `time` from their own."""
    population = 0
    for x, y, period, dx, dy, first_phase in groups:
        periods, phase = divmod(time, period)
        left, top = x + periods * dx - parity, y + periods * dy - parity
        start = final.phase_bounds[first_phase + phase]
        stop = final.phase_bounds[first_phase + phase + 1]
        for cell_x, cell_y, code in final.cells[start:stop]:
            if code_at(grid, left + cell_x, top + cell_y) != code:
                return False
            population += 1
    return population == count_alive(grid, parity)
