"""Larger than Life and HROT rules, compared with the oracle's plain sums."""

import zlib

import numpy as np
import pytest
from oracle import SHAPES, Summed, live, states, weights_of

from lifeloom import CustomLifeException, Viewport, World, load, loads
from lifeloom.engines.ltl import engine

BOSCO = Summed(weights_of("M", 5), range(33, 58), range(34, 46))
BOILING = "R3,C0,M0,S7..19,B10..17,NM", Summed(weights_of("M", 3), range(7, 20), range(10, 18))


def soup(seed, width, height, count=2):
    rng = np.random.default_rng(zlib.crc32(str(seed).encode()))
    return rng.choice([0, 0, 1, 1, count - 1, count // 2], (height, width))


def lively(oracle, cells, radius, shape):
    """Give an oracle the counts at which about half of the given cells live, and return the rule's text."""
    sums = [oracle.sums(cells, wrap) for wrap in (False, True)]
    low, middle, high, top = np.quantile(sums, [0.2, 0.5, 0.8, 0.9]).astype(int)
    low, middle, high, top = (max(each, 1) for each in (low, middle, high, top))
    oracle.stays, oracle.born = [*range(low, middle + 1), top], range(middle, high + 1)
    return f"R{radius},C{oracle.states},S{low}-{middle},{top},B{middle}-{high},N{shape}"


def check_finite(rule, oracle, cells, steps=(1, 2), **options):
    for wrap in (False, True):
        world, expected = World.from_array(cells, rule=rule, wrap=wrap, **options), cells
        for count in steps:
            world.step(count)
            expected = oracle.step(expected, count, wrap)
            assert np.array_equal(world, expected)
            assert world.population == np.count_nonzero(expected)
        assert oracle.step(cells, 1, wrap).any()


def as_states(cells, left=0, top=0):
    return {(left + x, top + y): cells[y, x] for y, x in np.argwhere(cells).tolist()}


@pytest.mark.parametrize(
    ("shape", "radius", "count"),
    [
        *((shape, 2 + index % 4, 2 + index % 3) for index, shape in enumerate([*SHAPES, "L", "G"])),
        ("M", 12, 256),
        ("C", 24, 2),
        ("G", 17, 2),
        ("N", 1, 2),
        ("3", 1, 5),
        ("L", 1, 2),
    ],
)
def test_every_shape_in_finite_worlds_and_on_the_plane(shape, radius, count):
    cells = soup(shape, 45, 38, count)
    oracle = Summed(weights_of(shape, radius), (), (), count, triangular=shape == "L")
    check_finite(rule := lively(oracle, cells, radius, shape), oracle, cells)

    world, margin, corner = World(rule=rule), 4 * radius, (-(2**70) - 1, 7)
    world.paste(World.from_array(cells, rule=rule), *corner)
    world.step(2)
    left, top = (each - margin for each in corner)
    near = World(rule=rule)
    near.paste(world, -left, -top)
    assert states(near) == as_states(oracle.step(np.pad(cells, margin), 2))


@pytest.mark.parametrize(
    ("radius", "digits", "worth", "triangular"),
    [(2, 0, (), False), (2, 1, (), True), (5, 2, (), False), (1, 1, (0, 2, 15, 1), False)],
)
def test_chosen_and_weighted_neighbourhoods(radius, digits, worth, triangular):
    rng, span = np.random.default_rng(radius), range(-radius, radius + 1)
    places = [(x, y) for y in span for x in span if digits or x or y]
    numbers, sign = rng.integers(16**digits * 5 // 8 or 2, size=len(places)), 16**digits // 2 or 2
    weights = dict(zip(places, np.where(numbers < sign, numbers, sign - numbers), strict=True))
    if digits:
        shape = "W" + "".join(f"{number:0{digits}x}" for number in numbers)
    else:
        shape = "@" + np.packbits(numbers).tobytes().hex()
    shape += "L" * triangular + ("," + "".join(f"{each:x}" for each in worth)) * bool(worth)
    oracle = Summed(weights, (), (), len(worth) or 2, worth, triangular)
    cells = soup(shape, 50, 31, oracle.states)
    check_finite(lively(oracle, cells, radius, shape), oracle, cells)


def test_long_lists_of_counts():
    stays, born = range(1, 600, 3), range(150, 400, 2)
    rule = f"R4,C2,S{','.join(map(str, stays))},B{','.join(map(str, born))},NG"
    check_finite(rule, Summed(weights_of("G", 4), stays, born), soup(1, 40, 40))


@pytest.mark.parametrize("size", [(5, 1), (2, 5), (4, 600), (1027, 9), (1100, 300)])
def test_worlds_smaller_than_a_neighbourhood_or_larger_than_a_tile(size):
    rule, oracle = "R3,C2,S0-29,B10-17", Summed(weights_of("M", 3), range(30), range(10, 18))
    cells = soup(size, *size) & soup(0, *size)
    cells[0, 0] = 1
    check_finite(rule, oracle, cells, [1, 1] if cells.size > 10**5 else [1, 19])


def test_the_greatest_range():
    """A lone cell gives birth to all that see it."""
    for shape, count in (("M", 1001**2), ("N", 2 * 500 * 501 + 1), ("+", 2001)):
        world = World.from_cells([(0, 0)], rule=f"R500,C2,S0,B1,N{shape}")
        world.step()
        assert (world.population, world.bounding_box) == (count, (-500, -500, 1001, 1001))


@pytest.mark.parametrize("suffix", ["P90,70", "T90,70", "T0,70", "P90,0", ""])
def test_edits_wake_what_has_come_to_rest(suffix):
    rule = "R2,C0,M1,S13..25,B13..25,NM"
    oracle, rng = Summed(weights_of("M", 2), range(12, 25), range(13, 26)), np.random.default_rng(1)
    cells = np.zeros((70, 90), int)
    cells[20:50, 20:70] = rng.random((30, 50)) < 0.6
    world = World.from_cells(list(as_states(cells)), rule=rule, surface=suffix)
    for count in (60, 1, 2, 3, 1, 20, 2, 2):
        world.step(count)
        cells = oracle.step(cells, count)
        assert states(world) == as_states(cells) != {}
        for x, y in rng.integers((20, 20), (70, 50), (6, 2)).tolist():
            world[x, y] = cells[y, x] = 1 - cells[y, x]
            assert world.population == cells.sum()
        world.clear((count + 20, 30, 4, 5))
        cells[30:35, count + 20 : count + 24] = 0


@pytest.mark.parametrize("stays", [range(2, 9), range(12, 25)])
def test_births_in_empty_space(stays):
    rule = f"R2,C2,S{stays[0]}-{stays[-1]},B0-1,7-10"
    oracle = Summed(weights_of("M", 2), stays, [0, 1, 7, 8, 9, 10])
    check_finite(rule, oracle, np.pad(soup(1, 9, 9), [(3, 300), (3, 40)]), [1, 2, 3])

    cells, full = np.pad(soup(1, 9, 9), 20), 24 in stays
    world, truth = World.from_cells(list(as_states(cells)), rule=rule), cells ^ full
    for generation in range(1, 6):
        world = loads(world.dumps())
        world.step()
        truth = oracle.step(truth, wrap=True)
        assert states(world) == as_states(truth ^ (full or generation % 2))


def test_a_soup_on_the_plane_spreads_over_tiles():
    rule, oracle = BOILING
    cells = np.pad(soup(1, 250, 20) & soup(2, 250, 20), 60)
    world = World.from_cells(list(as_states(cells)), rule=rule)
    world.step(20)
    expected = oracle.step(cells, 20)
    assert states(world) == as_states(expected)
    counts = world.sample(Viewport(0, 0, 92, 35, 2)).counts
    assert np.array_equal(counts, expected[:, :368].reshape(35, 4, 92, 4).sum(axis=(1, 3)))


def test_threads_and_slices_change_nothing(monkeypatch):
    start = World.random((1100, 700), 0.3, seed=1, rule=BOILING[0], wrap=True, threads=1)
    worlds = [start.copy(threads=threads) for threads in (1, 3)]
    start.step(9)
    monkeypatch.setattr(engine, "SLICE_WORK", 2**20)
    monkeypatch.setattr(engine, "_MIN_THREAD_WORK", 2**16)
    for world in worlds:
        world.step(9)
    assert start == worlds[0] == worlds[1]


def test_ctrl_c_within_a_generation_leaves_a_whole_one(monkeypatch, ctrl_c_after):
    start = World.random(600, 0.3, seed=1, rule=BOILING[0], threads=1)
    start.step(2)
    world = start.copy()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt), ctrl_c_after(500):
        patch.setattr(engine, "SLICE_WORK", 2**10)
        world.step(3)
    assert world.generation == start.generation
    world.step(3)
    start.step(world.generation - start.generation)
    assert world == start


def two_bugs(dx, dy, **options):
    """Return a world with a spaceship at (dx, dy) that flies north, and its reflection in the origin."""
    cells = np.add(load("bug").cells(), (dx, dy))
    return World.from_cells(np.vstack([cells, -cells]), rule="Bosco", **options)


def test_memory_is_for_the_cells_and_not_the_space_between():
    world, cells = two_bugs(0, -40, memory=2**22), live(load("bug"))
    world.step(6 * 5000)
    far = 40 + 5 * 5000
    assert live(world) == {(x, y - far) for x, y in cells} | {(-x, far - y) for x, y in cells}
    with pytest.raises(CustomLifeException, match="past the limit"):
        world[2**62, 0] = True


def test_running_out_of_memory_keeps_the_last_generation():
    world = World.random(30, 0.3, seed=1, rule=BOILING[0], size=None, memory=2**21)
    start = world.copy(memory=None)
    with pytest.raises(CustomLifeException, match="memory limit"):
        world.step(3000)
    start.step(world.generation)
    assert world == start


@pytest.mark.parametrize("suffix", ["", "T40,0", "T40,50"])
def test_a_bug_goes_any_distance(suffix):
    world = load("bug", surface=suffix)
    start = world.bounding_box
    world.step(6 * 10**30)
    assert world.bounding_box == start.moved(0, 0 if suffix == "T40,50" else -5 * 10**30)


def test_the_bundled_patterns_follow_the_oracle():
    for name, period, rise in (("bosco", 166, 0), ("bug", 6, 5)):
        cells = np.pad(load(name).to_array(), 32).astype(int)
        assert np.array_equal(BOSCO.step(cells, period), np.roll(cells, -rise, axis=0))


def test_outcomes_of_parts():
    world = two_bugs(0, -40)
    world.paste(load("bosco"), 200, 0)
    outcome = world.outcome()
    assert (outcome.kind, outcome.period, outcome.settled_at) == ("settled", 498, 0)
    assert load("bug", size=40, wrap=True).outcome().period == 48


def test_a_cell_that_is_slow_to_die_has_not_settled():
    rule = "R5,C200,S0-120,B"
    world = World.from_cells([(0, 0)], rule=rule)
    world[500, 0] = 2
    outcome = world.outcome()
    assert (outcome.kind, outcome.settled_at) == ("stable", 198)


def test_growth_that_no_leap_can_confirm_is_undecided():
    """A line whose ends each give birth to one more cell."""
    outcome = World.from_cells([(0, 0), (1, 0)], rule="R2,C2,S0-4,B2,N@003c00").outcome()
    assert outcome.kind == "undecided"
    assert outcome.budget != "100,000 generations"


def test_a_distant_meeting_is_foreseen():
    """The two pass with three empty columns between them, which is within the range."""
    world = two_bugs(2, 9000)
    outcome, apart = world.outcome(), two_bugs(6, 9000).outcome()
    assert (outcome.settled_at > 10_000, apart.kind, apart.settled_at) == (True, "settled", 0)
