import copy
import pickle
import random
from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import GLIDER, ages, box_of, drawn, live, scattered

from lifeloom import (
    CellCoordinateOutOfBoundariesException,
    CustomLifeException,
    NegativeCoordinateException,
    Viewport,
    World,
    load,
    loads,
)

SHAPES = [{"engine": "tiles"}, {"engine": "hashlife"}, {"size": (150, 90)}, {"size": (100, 2100)}]


@given(st.integers(1, 200), st.integers(1, 70), st.integers(0, 99))
def test_arrays_go_in_and_out(width, height, seed):
    array = np.random.default_rng(seed).random((height, width)) < 0.3
    world = World.from_array(array)
    assert world.size == (width, height)
    assert np.array_equal(world.to_array(), array)
    assert np.array_equal(world.cells(), np.argwhere(array)[:, ::-1])
    assert str(world) == "\n".join("".join("-*"[cell] for cell in row) for row in array.tolist())


@given(st.integers(1, 300), st.integers(1, 90), st.floats(0, 1))
def test_a_count_is_exact(width, height, share):
    count = round(width * height * share)
    assert World.random((width, height), count=count, seed=1).population == count


def test_a_count_of_zero_takes_no_memory_on_the_plane():
    assert World.random(10**5, count=0, size=None, memory=2**24).population == 0


@pytest.mark.parametrize(
    "fill", [{"density": 0.001}, {"density": 0.3}, {"density": 0.95}, {"count": 250_000}]
)
def test_random_cells_are_even_and_repeatable(fill):
    cells = World.random(1000, seed=2, **fill).to_array()
    expected = fill.get("density", 0.25) * 250_000
    for quarter in (cells[:500, :500], cells[500:, 500:], cells[::2, 1::2]):
        assert abs(quarter.sum() - expected) < 5 * expected**0.5
    assert np.array_equal(cells, World.random(1000, seed=2, **fill).to_array())


def test_a_pattern_is_centred_in_a_size_but_given_cells_are_not():
    assert load("glider", size=(10, 7)).bounding_box == (4, 2, 3, 3)
    assert live(World.from_cells(GLIDER, size=(10, 7))) == GLIDER
    assert World.random(4, density=1, size=(10, 8)).bounding_box == (3, 2, 4, 4)
    assert loads("x = 1, y = 1, rule = B3/S23:T4,4\no!", size=None).wrap is False


@pytest.mark.parametrize(
    "duplicate", [World.copy, copy.deepcopy, lambda world: pickle.loads(pickle.dumps(world))]
)
@pytest.mark.parametrize(
    "options", [{"max_age": 9}, {"size": 20, "wrap": True}, {"engine": "hashlife"}]
)
def test_copies_are_whole_and_independent(duplicate, options):
    world = load("acorn", **options)
    world.step(5)
    other, before = duplicate(world), ages(world)
    assert (ages(other), repr(other), other.about) == (before, repr(world), world.about)
    other.step(30)
    assert ages(world) == before
    world.step(30)
    assert ages(world) == ages(other)


def test_changing_the_maximum_age_keeps_the_ages_that_fit():
    world = load("block", max_age=50)
    world.step(20)
    assert [world.copy(max_age=bound).age(0, 0) for bound in (300, 8, None)] == [21, 8, 1]


def test_a_cell_that_is_killed_and_set_again_is_newborn():
    world = load("block", max_age=50)
    world.step(5)
    world[0, 0] = world[1, 0] = False
    world[0, 0] = world[1, 1] = True
    assert ages(world) == {(0, 0): 1, (0, 1): 6, (1, 1): 6}


@pytest.mark.parametrize("far", [10**12, -(2**62), 10**40])
def test_the_plane_takes_any_integers(far):
    world = World.from_cells(drawn("***"))
    for cell in drawn("***", far, far):
        world[cell] = True
    world.step(10**9 + 1)
    assert world.bounding_box == box_of(drawn("*/*/*", 1, -1) | drawn("*/*/*", far + 1, far - 1))
    assert (world.population, world[far + 1, far - 1], world[far, far]) == (6, True, False)
    assert World.from_cells(drawn("***", far, 3) | drawn("*", -far, 0)).population == 4


@pytest.mark.parametrize("options", SHAPES)
def test_regions(options):
    cells = scattered(random.Random(1), 100, 90)
    world = World.from_cells(cells, **options)
    inside = {(x, y) for x, y in cells if 7 <= x < 77 and 30 <= y < 65}
    assert live(world.crop((7, 30, 70, 35))) == inside
    world.clear((7, 30, 70, 35))
    world.paste(load("glider"), 31, 31)
    assert live(world) == cells - inside | drawn(".*./..*/***", 31, 31)


@pytest.mark.parametrize("options", SHAPES)
@pytest.mark.parametrize("level", [0, 1, 3, 4, 6, 70])
def test_a_sample_counts_the_cells_in_each_square(options, level):
    world = World.from_cells(scattered(random.Random(level), 100, 90), **options)
    world.step(3)
    left, top = -(1 << level), 1 - (1 << level)
    counts = Counter(((x - left) >> level, (y - top) >> level) for x, y in live(world))
    sample = world.sample(Viewport(left, top, 40, 30, level))
    assert sample.counts.tolist() == [[counts[x, y] for x in range(40)] for y in range(30)]


@pytest.mark.parametrize(
    ("error", "action"),
    [
        (NegativeCoordinateException, lambda world: world[-1, 0]),
        (NegativeCoordinateException, lambda world: world.paste(load("glider"), -1, 0)),
        (CellCoordinateOutOfBoundariesException, lambda world: world.__setitem__((0, 8), True)),
        (CellCoordinateOutOfBoundariesException, lambda world: world.paste(load("glider"), 6, 0)),
        (CellCoordinateOutOfBoundariesException, lambda world: world.copy(size=2)),
        (CellCoordinateOutOfBoundariesException, lambda _: load("pulsar", size=12)),
        *(
            (CustomLifeException, action)
            for action in [
                lambda world: world.step(-1),
                lambda world: world.step(1.5),
                lambda world: world.step(2**5000),
                lambda world: world[0],
                lambda world: world.__setitem__((0, 0), "yes"),
                lambda world: world.copy(max_age=0),
                lambda world: world.copy(max_age=65536),
                lambda world: world.copy(engine="hashlife"),
                lambda world: world.copy(engine="warp"),
                lambda world: world.copy(threads=0),
                lambda world: world.copy(colour="red"),
                lambda _: World(wrap=True),
                lambda _: World(size=(0, 3)),
                lambda _: World(size="10"),
                lambda _: World(size=(10**6, 10**6)),
                lambda _: World(size=20_000, memory=10**6),
                lambda _: World(max_age=5, rule="/2/3"),
                lambda _: World(max_age=5, rule="B0/S8"),
                lambda _: World(size=(None, 5), engine="tiles"),
                lambda world: world.__setitem__((0, 0), 2),
                lambda _: World.from_array([[0, 3]], rule="/2/3"),
                lambda _: World.from_array([[0, 0.5]], rule="/2/3"),
                lambda _: loads("x = 1, y = 1, rule = /2/5\nD!", rule="/2/4"),
                lambda _: World.random(5, density=1.5),
                lambda _: World.random(5, count=26),
                lambda _: World.random(5, 0.5, count=1),
                lambda _: World.from_array([1, 0]),
                lambda _: World.from_array([["*", "-"]]),
                lambda _: World.from_cells([(0.5, 1)]),
                lambda _: World.from_cells([(1, 2, 3)]),
                lambda _: load("no-such-pattern"),
                lambda _: load("."),
            ]
        ),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(error, action):
    world = World.from_cells(GLIDER, size=8)
    with pytest.raises(CustomLifeException) as raised:
        action(world)
    assert isinstance(raised.value, error)
    assert raised.type is error or error is CustomLifeException
    assert (live(world), world.generation) == (GLIDER, 0)


def test_cells_that_there_is_no_room_for_do_not_spoil_the_world():
    world = load("glider", engine="tiles", memory=2**20)
    for x in range(1, 5000):
        world[100 * x, 0] = True
    with pytest.raises(CustomLifeException, match="could not be added"):
        world.step()
    assert live(world) == GLIDER


@pytest.mark.parametrize("options", SHAPES)
def test_a_vast_region_of_nothing(options):
    world = World(**options)
    world.clear((0, 0, 2**70, 2**70))
    assert world.crop((-(2**70), 0, 2**80, 2**70)).population == 0


@pytest.mark.parametrize("size", [None, (150, 90), (100, 2100)])
@pytest.mark.parametrize("level", [0, 1, 3, 6])
def test_a_sample_has_the_age_of_a_cell_in_each_square(size, level):
    world = World.from_cells(scattered(random.Random(level), 100, 90), size=size, max_age=300)
    world.step(41)
    sample, present = world.sample(Viewport(-5, 3, 60, 50, level)), defaultdict(set)
    for (x, y), age in ages(world).items():
        present[(y - 3) >> level, (x + 5) >> level].add(age)
    occupied = [tuple(square) for square in np.argwhere(sample.counts).tolist()]
    assert occupied
    assert all(sample.ages[square] + 1 in present[square] for square in occupied)


@pytest.mark.parametrize("level", [2, 5, 12])
def test_a_large_world_is_sampled_in_parts(level):
    world, side = World.random((3000, 4096), seed=1, max_age=9, threads=3), 1 << level
    cells = np.pad(world.to_array(), ((7, 2 * 4096 - 4103), (0, 4096 - 3000)))
    expected = cells.reshape(8192 // side, side, 4096 // side, side).sum(axis=(1, 3))
    assert np.array_equal(
        world.sample(Viewport(0, -7, *expected.shape[::-1], level)).counts, expected
    )


@pytest.mark.parametrize("options", [*SHAPES, {"max_age": 9}])
def test_worlds_are_equal_if_their_cells_and_settings_are(options):
    world = load("acorn", **options)
    world.step(20)
    other = world.copy(engine="auto")
    assert world == other != world.copy(rule="HighLife")
    other[1, 1] = not other[1, 1]
    assert world != other


def test_equality_sees_ages_and_vast_trees_but_not_generations():
    block, guns = load("block", max_age=9), [load("gosper-glider-gun") for _ in range(3)]
    older, ageless = block.copy(), load("block")
    for world in (older, ageless):
        world.step()
    assert (older == block, ageless == load("block")) == (False, True)
    for gun in guns:
        gun.step(2**70)
    guns[2][20, -5], guns[2][0, 4] = True, False
    guns[1][21, -5], guns[1][0, 4] = True, False
    assert (guns[0] == guns[0].copy(), guns[1] == guns[2]) == (True, False)


def test_a_rule_equals_its_spellings():
    rule = World().rule
    assert (rule == "B3/S23", rule == "life", rule == "B36/S23", rule == "?") == (
        True,
        True,
        False,
        False,
    )
    assert rule in {"B3/S23"}


def test_tiles_move_to_wherever_their_cells_are():
    world, far = World(max_age=9, engine="tiles"), 2**61
    for cell in drawn("***", far, -far):
        world[cell] = True
    world.step(3)
    assert ages(world) == {(far + 1, -far - 1): 1, (far + 1, -far): 4, (far + 1, 1 - far): 1}
    with pytest.raises(CustomLifeException, match="limit"):
        world[0, 0] = True
    assert world.population == 3


@pytest.mark.parametrize("options", [{"size": 9}, {"engine": "tiles"}, {"engine": "hashlife"}])
def test_clearing_the_cells_of_a_pattern(options):
    world = World.from_cells(GLIDER, **options)
    world.clear(World.from_cells([(1, 0), (0, 0), (-5, 40)]).pattern())
    assert live(world) == GLIDER - {(1, 0)}
