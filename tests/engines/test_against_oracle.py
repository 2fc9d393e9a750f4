import random

import numpy as np
import pytest
from oracle import RULES, Oracle, ages, box_of, counting, live, mapped, scattered

from lifeloom import World


def some_rule(rng, finite):
    kind = rng.random()
    if kind < 0.15:  # lopsided, so that a mirrored or transposed kernel would show
        table = random.Random(rng.randrange(2))
        return mapped([0] + [int(table.random() < 0.3) for _ in range(511)])
    if kind < 0.3 and finite:
        return "B013/S238", counting({0, 1, 3}, {2, 3, 8})
    return ("B3/S23", RULES["B3/S23"]) if kind < 0.55 else rng.choice(list(RULES.items()))


def run_beside(world, oracle, rng, steps, area):
    for generations in steps:
        world.step(generations)
        oracle.step(generations)
        assert ages(world) == oracle.ages
        assert (world.population, world.bounding_box) == (len(oracle.ages), box_of(oracle.cells))
        for _ in range(rng.choice([0, 1, 12])):
            cell = area[0] + rng.randrange(area[2]), area[1] + rng.randrange(area[3])
            world[cell] = alive = rng.random() < 0.6
            oracle.ages.setdefault(cell, 1) if alive else oracle.ages.pop(cell, None)
    assert world.generation == sum(steps)


@pytest.mark.parametrize("seed", range(70))
def test_finite_worlds(seed):
    rng = random.Random(seed)
    long = rng.choice([1, 2, 3, 31, 33, 125, 126, 127, 128, 254, 255, 510, 511, 513, 700, 2100])
    size = (long, rng.choice([1, 2, 3, 5] if long > 200 else [1, 2, 7, 33]))[:: rng.choice([1, -1])]
    name, rule = some_rule(rng, finite=True)
    settings = {
        "size": size,
        "wrap": seed % 2 == 0,
        "max_age": rng.choice([None, None, 1, 2, 3, 8]),
    }
    cells = scattered(rng, *size)
    world = World.from_cells(cells, rule=name, **settings)
    run_beside(world, Oracle.of(cells, rule=rule, **settings), rng, [1, 0, 2, 6], (0, 0, *size))


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize("engine", ["tiles", "hashlife"])
def test_the_plane(engine, seed):
    rng = random.Random(seed)
    name, rule = some_rule(rng, finite=False)
    max_age = rng.choice([None, 1, 3, 8])
    area = (
        rng.choice([-20, 20, 2**40 - 9]),
        rng.choice([-40, -5, 25]),
        rng.randint(1, 40),
        rng.randint(1, 20),
    )
    cells = scattered(rng, *area[2:], 0.4, *area[:2])
    world = World.from_cells(cells, rule=name, max_age=max_age, engine=engine)
    steps = [rng.choice([1, 1, 2, 3, 7, 8]) for _ in range(5)]
    run_beside(world, Oracle.of(cells, rule=rule, max_age=max_age), rng, steps, area)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "options", [{"engine": "tiles", "memory": 60_000}, {"engine": "hashlife", "memory": 40_000}, {}]
)
def test_long_runs_with_edits_in_little_memory(options, seed):
    rng = random.Random(seed)
    cells = scattered(rng, 14, 14, 0.4, 25, -7)
    steps = [rng.choice([1, 2, 31, 64, 100]) for _ in range(6)]
    run_beside(World.from_cells(cells, **options), Oracle.of(cells), rng, steps, (20, -10, 24, 20))


def stepped_by_numpy(counters, generations, wrap, max_age):
    """Step an array of ages with NumPy, for worlds that are too large for the oracle."""
    for _ in range(generations):
        padded = np.pad(counters > 0, 1, "wrap" if wrap else "constant").astype(np.uint8)
        columns = padded[:-2] + padded[1:-1] + padded[2:]
        total = columns[:, :-2] + columns[:, 1:-1] + columns[:, 2:]
        counters = (counters + 1) * (
            ((total == 3) | (total == 4) & (counters > 0)) & (counters != max_age)
        )
    return counters


@pytest.mark.parametrize(
    ("size", "max_age"), [((2501, 1203), None), ((900, 1100), 6), ((70_000, 45), None)]
)
@pytest.mark.parametrize("wrap", [False, True])
def test_large_finite_worlds_on_any_number_of_threads(size, max_age, wrap):
    start = World.random(size, seed=1, wrap=wrap, max_age=max_age)
    expected = stepped_by_numpy(start.to_array().astype(np.uint8), 37, wrap, max_age or 255) > 0
    for threads in (1, 2, 5):
        world = start.copy(threads=threads)
        for generations in (35, 1, 1):
            world.step(generations)
        assert np.array_equal(world.to_array(), expected)


@pytest.mark.parametrize("max_age", [None, 6])
def test_a_large_soup_on_any_number_of_threads(max_age):
    start = World.random(2900, seed=2, size=None, max_age=max_age, engine="tiles")
    expected = stepped_by_numpy(
        np.pad(start.to_array(), 15).astype(np.uint8), 15, False, max_age or 255
    )
    for threads in (1, 2, 3):
        world = start.copy(threads=threads)
        world.step(15)
        assert np.array_equal(world.cells(), np.argwhere(expected)[:, ::-1] - 15)


def test_auto_gives_what_each_engine_gives_through_its_switches():
    worlds = [
        World.random(200, seed=4, size=None, engine=engine)
        for engine in ("auto", "tiles", "hashlife")
    ]
    for generations in [50_000, *[1] * 300, 3, 20_001, *[64] * 50]:
        for world in worlds:
            world.step(generations)
            world[generations % 200, 50] = True
    assert live(worlds[0]) == live(worlds[1]) == live(worlds[2])
