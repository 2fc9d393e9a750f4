"""Ships that are off the tiles must be just where they would have been on them."""

import random

import numpy as np
import pytest
from oracle import Oracle, ages, box_of, drawn, live, scattered

from lifeloom import Viewport, World
from lifeloom.api.queries import as_pattern_data
from lifeloom.engines import Resources, tracing

GLIDER, LIGHTWEIGHT = drawn(".*./..*/***"), drawn("*..*./....*/*...*/.****")
SETTINGS = [
    {},
    {"max_age": 40},
    {"rule": "B368/S245"},  # with a ship of period 7
    {"rule": "B2-a/S12"},
    {"rule": "/2/3"},  # at the speed of light
    {"rule": "B3/S23Investigator"},
    {"rule": "B017/S01"},  # two rules in turn
]


def anywhere(rng, cells, span):
    """Cells in any place and orientation."""
    x, y, (across, down) = rng.randrange(span), rng.randrange(span), rng.choices([1, -1], k=2)
    turned = {cell[::-1] for cell in cells} if rng.random() < 0.5 else cells
    return {(x + across * u, y + down * v) for u, v in turned}


def traffic(rng, span, count):
    """Ships on their way to each other and to some blocks."""
    things = rng.choices([GLIDER, LIGHTWEIGHT, drawn("**/**")], [4, 2, 1], k=count)
    return set().union(*(anywhere(rng, thing, span) for thing in things))


def same(world, other, rng):
    box = other.extent
    assert (world.population, world.bounding_box) == (other.population, other.bounding_box)
    assert world.pattern() == other.pattern()
    if box:
        for x, y, state in rng.choices(other.states().tolist(), k=8):
            assert (world.state(x, y), world.state(x + 1, y)) == (state, other.state(x + 1, y))
            part = x - rng.randrange(9), y - rng.randrange(9), 9, 9
            assert np.array_equal(world.to_array(part), other.to_array(part))
        for view in (Viewport(x - 20, y - 20, 40, 40, 0), Viewport(-1024, -1023, 256, 256, 4)):
            ours, theirs = world.sample(view), other.sample(view)
            assert np.array_equal(ours.counts, theirs.counts)
            assert view.level or np.array_equal(ours.codes, theirs.codes)


def test_ships_that_meet_each_other_and_a_block_equal_the_oracle():
    cells = GLIDER | {(200 - x, 201 - y) for x, y in GLIDER}  # head on
    cells |= {(x, y + 300) for x, y in LIGHTWEIGHT} | drawn("**/**", 250, 301)
    world, oracle, flying = World.from_cells(cells, engine="tiles"), Oracle.of(cells), []
    for _ in range(12):
        world.step(49)
        oracle.step(49)
        assert (live(world), world.bounding_box) == (oracle.cells, box_of(oracle.cells))
        flying.append(world._engine.escaped_count)
    assert max(flying) == 3 > flying[-1]


@pytest.mark.parametrize("seed", range(8))
def test_reads_and_edits_amid_traffic_in_little_memory(seed):
    rng, flown = random.Random(seed), 0
    options = {"max_age": 40} if seed % 2 else {"memory": 120_000}
    world = World.from_cells(traffic(rng, 400, 25), engine="tiles", **options)
    other = world.copy(engine="hashlife", memory=2**28)
    for _ in range(12):
        generations = rng.choice([1, 24, 47, 120])
        world.step(generations)
        other.step(generations)
        flown = max(flown, world._engine.escaped_count)
        same(world, other, rng)
        x, y = rng.choice(other.cells().tolist())
        for each in (world, other) if rng.random() < 0.3 else ():
            each[x, y], each[x + 2, y + 1] = False, True
    assert ages(world) == ages(other) if seed % 2 else world == other
    assert flown > 2


@pytest.mark.parametrize("options", SETTINGS, ids=str)
def test_any_rule_learns_its_own_ships(options):
    rng = random.Random(1)
    side = 4 if options.get("rule") == "/2/3" else 5
    seeds = [scattered(rng, side, side, 0.4, 150 * (n % 14), 150 * (n // 14)) for n in range(196)]
    world = World.from_cells(set().union(*seeds), engine="tiles", threads=1, **options)
    other, flown = world.copy(engine="hashlife"), 0
    for generations in (49, 50, 121):
        world.step(generations)
        other.step(generations)
        flown = max(flown, world._engine.escaped_count)
        same(world, other, rng)
    assert flown


@pytest.mark.parametrize("seed", range(3))
def test_a_trace_counts_ships_in_flight(seed):
    rng = random.Random(seed)
    world = World.from_cells(traffic(rng, 300, 20), engine="hashlife")
    engine, flown = tracing(as_pattern_data(world), Resources()), 0
    while engine.generation < 400:
        for population in engine.trace(rng.choice([1, 23, 24, 100])).tolist():
            world.step()
            assert population == world.population
        flown = max(flown, engine.escaped_count)
    assert flown


def test_escaped_ships_cost_next_to_nothing():
    world = World.from_cells(drawn(".**/**./.*."), engine="tiles")  # the R-pentomino
    world.step(2000)
    before = world._engine.work
    world.step(24_000)
    assert (world.population, world._engine.escaped_count) == (116, 6)
    assert world._engine.work - before < 6000
