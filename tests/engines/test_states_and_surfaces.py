import random
from collections import defaultdict

import numpy as np
import pytest
from families import FAMILIES, LOPSIDED, SURFACES
from oracle import Automaton, box_of, live, states

from lifeloom import Viewport, World, load, loads
from lifeloom.rules.public import unwrap_rule

ENGINES = ["tiles", "hashlife", "auto"]


def short(value):
    return str(value)[:22]


def some_state(rng, rule):
    return rng.choice(
        [0, 0, 0, 1, 1, rng.randrange(rule.states), rule.states - 1 - rng.randrange(2)]
    )


def seeded(rule, suffix, rng, area, **options):
    world = World(rule=f"{rule}:{suffix}", **options)
    oracle = Automaton({}, FAMILIES[rule], suffix)
    edit(world, oracle, rng, area, area[2] * area[3])
    return world, oracle


def edit(world, oracle, rng, area, count):
    for _ in range(count):
        cell = area[0] + rng.randrange(area[2]), area[1] + rng.randrange(area[3])
        world[cell] = oracle.states[cell] = some_state(rng, world.rule)
    oracle.states = {cell: state for cell, state in oracle.states.items() if state}


def run_beside(world, oracle, rng, area, steps):
    for count in steps:
        world.step(count)
        assert states(world) == oracle.step(count).states
        alive = {
            cell
            for cell, state in oracle.states.items()
            if state % 2 or not unwrap_rule(world.rule).has_marks
        }
        assert (live(world), world.population, world.bounding_box) == (
            alive,
            len(alive),
            box_of(alive),
        )
        assert all(world.state(*cell) == state for cell, state in list(oracle.states.items())[:9])
        edit(world, oracle, rng, area, rng.choice([0, 1, 9]))


@pytest.mark.parametrize("suffix", SURFACES)
@pytest.mark.parametrize("rule", FAMILIES, ids=short)
def test_every_family_on_every_surface(rule, suffix):
    rng, area = random.Random(rule + suffix), (0, 0, 8, 6)
    run_beside(*seeded(rule, suffix, rng, area), rng, area, [1, 2, 3])


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("rule", FAMILIES, ids=short)
def test_every_family_on_the_plane(rule, engine):
    rng = random.Random(rule + engine)
    area = rng.choice([-5, 27, 2**40]), rng.choice([-6, 25]), 11, 9
    run_beside(*seeded(rule, "", rng, area, engine=engine), rng, area, [1, 3, 2, 9])


@pytest.mark.parametrize(
    "suffix", ["K3*,2100", "K3,2100*+1", "T2100+9,3", "T4,2100-70", "C2,2100", "S135"]
)
def test_joined_edges_of_narrow_and_wide_worlds(suffix):
    world, rng = World(rule=f"Life:{suffix}"), random.Random(suffix)
    area = tuple(world.frame)
    run_beside(*seeded(f"{LOPSIDED}/4", suffix, rng, area), rng, area, [3])


@pytest.mark.parametrize("suffix", ["K1500*,1100", "S1300", "T1500+7,1100"])
def test_joined_edges_on_any_number_of_threads(suffix):
    start = World.random(seed=1, rule=f"345/2/6:{suffix}")
    worlds = [start.copy(threads=threads) for threads in (1, 3)]
    worlds[1].step(21)
    for _ in range(21):
        worlds[0].step()
    assert worlds[0] == worlds[1] != start


@pytest.mark.parametrize("rule", ["345/2/6", "LifeHistory", "LifeSuper", "B0235/S14", "B013/S238"])
def test_the_engines_agree_on_a_long_run_in_odd_steps(rule):
    start = seeded(rule, "", random.Random(1), (0, 0, 12, 12))[0]
    worlds = [start.copy(engine=engine) for engine in ENGINES]
    worlds.append(start.copy(engine="hashlife", memory=2**21))
    for world in worlds:
        for count in (1, 127, 64, 3):
            world.step(count)
    assert worlds[0] == worlds[1] == worlds[2] == worlds[3]
    tube = start.copy(surface="T0,600")
    tube.step(195)
    assert np.array_equal(tube.crop(tube.bounding_box), worlds[0])


@pytest.mark.parametrize("suffix", ["T0,9", "T9,0"])
def test_a_tube_follows_its_cells_any_distance(suffix):
    world = load("glider", surface=suffix)
    x, y, _, _ = world.bounding_box
    world.step(36 * 10**15)
    assert world.bounding_box == (
        (x + 9 * 10**15, y) if suffix == "T0,9" else (x, y + 9 * 10**15)
    ) + (3, 3)
    assert sorted(world.to_array().shape) == [3, 9]


def test_a_tube_takes_cells_far_from_its_others():
    world = loads("3o!", surface="P0,9")
    for x in (-5000, 5000):
        world.paste(loads("3o!"), x, 2)
    world[99_000, 4] = True
    world.step(1001)
    assert live(world) == {
        (x, y + dy) for x, y in [(1, 4), (-4999, 2), (5001, 2)] for dy in (-1, 0, 1)
    }


def test_aging_leaps():
    world = load("glider", max_age=9)
    near = world.copy()
    near.step(40)
    world.step(40 + 4 * 10**18)
    assert [world.age(x + 10**18, y + 10**18) for x, y in sorted(live(near))] == [
        near.age(*cell) for cell in sorted(live(near))
    ]


def test_a_vast_trail_is_no_part_of_the_population():
    world = load("glider", rule="LifeHistory")
    world.step(2**62)
    assert (world.population, world.bounding_box) == (5, (2**60, 2**60, 3, 3))
    assert (world.extent, world.state(2**50, 2**50)) == ((0, 0, 2**60 + 3, 2**60 + 3), 2)
    assert loads(world.dumps("mc")) == world
    plain = world.copy(rule="Life")
    assert (plain.extent, states(plain) == dict.fromkeys(live(world), 1)) == (
        world.bounding_box,
        True,
    )


@pytest.mark.parametrize(
    "options", [{"engine": "tiles"}, {"engine": "hashlife"}, {"size": 90}, {"size": (None, 90)}]
)
@pytest.mark.parametrize("level", [0, 2, 4])
@pytest.mark.parametrize("rule", ["345/2/6", "LifeHistory"])
def test_a_sample_shows_a_state_of_each_square_and_prefers_a_live_one(rule, level, options):
    world = seeded(rule, "", random.Random(1), (0, 0, 40, 40))[0].copy(**options)
    world.step(20 if rule == "LifeHistory" else 5)
    present = defaultdict(set)
    for (x, y), state in states(world).items():
        present[(y + 47) >> level, (x + 48) >> level].add(state)
    sample = world.sample(Viewport(-48, -47, 160, 160, level))
    shown = unwrap_rule(world.rule).state_of(sample.codes)
    assert {tuple(square) for square in np.argwhere(shown).tolist()} == present.keys()
    assert all(shown[square] in there for square, there in present.items())
    assert np.array_equal(sample.codes & 1, sample.counts > 0)


def test_arrays_of_states_go_in_and_out():
    array = np.random.default_rng(1).integers(256, size=(37, 70), dtype=np.uint8)
    world = World.from_array(array, rule="23/3/256")
    assert (np.asarray(world).dtype, np.asarray(load("glider")).dtype) == (np.uint8, bool)
    assert np.array_equal(world, array)
    assert np.array_equal(world.to_array(), array > 0)


def test_states_are_cropped_pasted_and_cleared():
    world = loads("x = 0, y = 0, rule = LifeHistory\nABCD$BAFE!")
    assert states(world.crop((1, 0, 2, 2))) == {(1, 0): 2, (2, 0): 3, (1, 1): 1, (2, 1): 6}
    world.paste(loads("x = 0, y = 0, rule = LifeHistory\nDE2.B!"))
    world.clear((0, 1, 9, 1))
    assert states(world) == {(0, 0): 1, (1, 0): 5, (2, 0): 3, (3, 0): 4, (4, 0): 2}
    plain = World()
    plain.paste(world)
    assert states(plain) == dict.fromkeys([(0, 0), (1, 0), (2, 0)], 1)
