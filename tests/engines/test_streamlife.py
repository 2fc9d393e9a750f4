"""StreamLife gives HashLife's cells, steps passing streams apart, and is chosen where that pays."""

import random
from functools import cache
from itertools import product

import pytest
from oracle import GLIDER, RULES, Oracle, live

from lifeloom import CustomLifeException, World, load
from lifeloom.engines.auto import stream_policy
from lifeloom.engines.auto.stream_policy import StreamModel, streamlife_pays
from lifeloom.engines.streamlife import engine

SHIPS = ["glider", "lwss", "mwss", "hwss"]
TURNS = [(swap, sx, sy) for swap in (False, True) for sx in (1, -1) for sy in (1, -1)]


@cache
def ship(name):
    """Return the four phases of a ship, and the shift that it makes in four generations."""
    phases = [Oracle.of(live(load(name))).step(age).cells for age in range(5)]
    (x0, y0), (x1, y1) = min(phases[0]), min(phases[4])
    return phases[:4], (x1 - x0, y1 - y0)


def turned(cells, turn):
    swap, sx, sy = turn
    return {(sx * y, sy * x) if swap else (sx * x, sy * y) for x, y in cells}


def stream(rng, name, count, lane=0, start=0, spread=20):
    """Return irregularly spaced ships on one lane, which are about to pass the origin."""
    phases, (dx, dy) = ship(name)
    across, cells, behind = (0, lane) if dx else (lane, 0), set(), start
    for _ in range(count):
        behind += rng.randrange(12, 12 + spread)
        at = across[0] - behind * dx, across[1] - behind * dy
        cells |= {(x + at[0], y + at[1]) for x, y in rng.choice(phases)}
    return cells


def opposed(rng, name, lanes, count=8, start=0, spread=20):
    """Return streams on some lanes, of which every other one goes the opposite way."""
    cells = set()
    for index, lane in enumerate(lanes):
        sign = -1 if index % 2 else 1
        one = stream(rng, name, count, sign * lane, start, spread)
        cells |= turned(one, (False, sign, sign))
    return cells


def placed(rng, cells, turn):
    dx, dy = rng.randrange(-200, 200), rng.randrange(-200, 200)
    return {(x + dx, y + dy) for x, y in turned(cells, turn)}


def check(cells, steps, memory=None, **options):
    """Compare StreamLife with HashLife after each of some steps, and return StreamLife's world."""
    ours = World.from_cells(cells, engine="streamlife", memory=memory, **options)
    theirs = World.from_cells(cells, engine="hashlife", threads=1, **options)
    for step in steps:
        ours.step(step)
        theirs.step(step)
        assert (ours.population, ours.bounding_box) == (theirs.population, theirs.bounding_box)
        assert live(ours) == live(theirs)
    return ours


@pytest.mark.parametrize("name", SHIPS)
def test_opposite_streams_on_every_lane_from_a_collision_to_a_clear_miss(name):
    rng, apart, collided = random.Random(name), set(), set()
    for lane in range(-16, 17):
        for turn in rng.sample(TURNS, 2):
            cells = placed(rng, opposed(rng, name, [0, lane], count=3, start=100), turn)
            world = check(cells, [rng.randrange(8, 64), rng.randrange(1200, 1500)])
            if world._engine.width_apart:
                apart.add(turn)
            if world.population > 2 * len(cells) or world.population < len(cells) / 2:
                collided.add(lane)
    assert apart == set(TURNS)
    assert collided


@pytest.mark.parametrize(
    ("rule", "cells", "turn"),
    [
        # Under B2n, gliders touch as soon as they hold opposite corners of one neighbourhood.
        ("B2n3/S23", GLIDER, TURNS[0]),
        ("B2n3/S23", GLIDER, TURNS[2]),
        # This hexagonal rule is the same only after a half turn, and has a ship of three cells.
        (
            "MAPESIRuzPuiGYRIhG7M+6IZgDuZkTuiIiIAO5mRO6IiIhEIndEIohmmUQid0QiiGaZiIjdAAAAiFWIiN0AAACIVQ",
            {(0, 0), (1, 0), (1, 1)},
            TURNS[0],
        ),
    ],
    ids=["diagonal", "other diagonal", "hexagonal"],
)
def test_ships_that_only_just_touch_or_miss_under_other_rules(rule, cells, turn):
    alone = World.from_cells(cells, rule=rule)
    alone.step(400)
    dx, dy = (later - first for later, first in zip(min(live(alone)), min(cells), strict=True))
    coming = {(x - dx, y - dy) for x, y in cells}
    went_apart = False
    for lane, delay in product(range(-12, 13), range(4)):
        other = World.from_cells({(lane - x, -y) for x, y in coming}, rule=rule)
        other.step(delay)
        world = check(turned(coming | live(other), turn), [40, 473], rule=rule)
        went_apart |= world._engine.width_apart > 0
    assert went_apart


@pytest.mark.parametrize("seed", range(12))
def test_streams_that_cross_in_all_directions_among_still_lifes(seed):
    rng, cells = random.Random(seed), set()
    for _ in range(3):
        lanes = [rng.randrange(-150, 150) for _ in range(rng.randrange(2, 5))]
        cells |= placed(rng, opposed(rng, rng.choice(SHIPS), lanes, start=150), rng.choice(TURNS))
    cells |= placed(rng, {(0, 0), (0, 1), (1, 0), (1, 1)}, TURNS[0])
    world = check(cells, [rng.randrange(1, 700) for _ in range(4)])
    assert world._engine.width_apart


def test_more_interleaved_streams_than_a_list_of_lanes_can_hold():
    rng = random.Random(1)
    lanes = [24 * index for index in range(40)]
    lanes[21] = lanes[20] + 2
    assert check(opposed(rng, "glider", lanes, count=2, start=500), [64, 3001])._engine.width_apart


@pytest.mark.parametrize("rule", RULES)
def test_a_soup_under_any_two_state_rule_equals_the_oracle(rule):
    world = World.random(20, seed=2, size=None, rule=rule, engine="streamlife")
    oracle = Oracle.of(live(world), rule=RULES[rule])
    for step in (1, 7, 37):
        world.step(step)
        oracle = oracle.step(step)
        assert live(world) == oracle.cells


@pytest.mark.parametrize("rule", ["B3/S23", "B36/S23", "B38/S238"])
def test_a_soup_runs_to_its_ash(rule):
    check(live(World.random(64, seed=5, size=None)), [1000, 2**12 - 3], rule=rule)


@pytest.mark.parametrize("options", [{"rule": "B0/S2"}, {"rule": "/2/3"}, {"max_age": 9}])
def test_other_rules_are_refused(options):
    with pytest.raises(CustomLifeException, match="the streamlife engine cannot run"):
        World.from_cells(GLIDER, engine="streamlife", **options)


@pytest.mark.parametrize("generations", [2**30 - 1, 10**18 + 7, 3**100])
def test_any_count_of_generations(generations):
    cells = opposed(random.Random(2), "glider", [0, 20])
    ours, theirs = (World.from_cells(cells, engine=name) for name in ("streamlife", "hashlife"))
    ours.step(generations)
    theirs.step(generations)
    assert ours.dumps("mc") == theirs.dumps("mc")


@pytest.mark.parametrize("lanes", [[0, 3], [0, 30], [0, 65, 130, 195]])
def test_collecting_in_the_middle_of_a_step_changes_nothing(lanes, monkeypatch):
    tables, new_table = [], engine.ResultTable.__init__
    monkeypatch.setattr(engine.ResultTable, "__init__", lambda it: tables.append(new_table(it)))
    check(opposed(random.Random(3), "glider", lanes, count=12), [999, 512], memory=300_000)
    assert len(tables) > 5


def test_running_out_of_room_is_an_error_at_a_whole_generation():
    start = World.random(20, seed=1, size=None, rule="B2/S")
    world = start.copy(engine="streamlife", memory=100_000)
    world.step(10)
    with pytest.raises(CustomLifeException, match="memory limit"):
        world.step(10**6)
    start.step(world.generation)
    assert live(world) == live(start)


def test_cells_of_both_layers_can_be_read_and_edited():
    cells = opposed(random.Random(4), "glider", [0, 20])
    worlds = [World.from_cells(cells, engine=name) for name in ("streamlife", "tiles")]
    for world in worlds:
        world.step(200)
        now = sorted(live(world))
        assert all(world[cell] for cell in now)
        for cell in now[::7]:
            world[cell] = False
        for cell in now[1::7]:
            world[cell] = True
        assert world.population == len(now) - len(now[::7])
        world.step(300)
    ours, theirs = worlds
    assert live(ours) == live(theirs)
    assert live(ours.crop((-90, -90, 150, 150))) == live(theirs.crop((-90, -90, 150, 150)))


def test_progress_rises_inside_a_step_and_can_cancel_it():
    start, told = World.random(800, seed=1, size=None), []

    def progress(done):
        told.append(done)
        if len(told) == 6:
            raise InterruptedError

    world = start.copy(engine="streamlife")
    with pytest.raises(InterruptedError):
        world.step(255, progress)
    assert told == sorted(told)
    assert 0 < told[-1] < 1
    world.step(255)
    start.step(255)
    assert live(world) == live(start)


def test_ctrl_c_at_any_moment_leaves_a_whole_generation(ctrl_c_after):
    cells = opposed(random.Random(5), "glider", [0, 4, 30, 60])
    expected = live(check(cells, [700]))
    for calls in range(1, 300, 13):
        world = World.from_cells(cells, engine="streamlife", memory=300_000)
        with pytest.raises(KeyboardInterrupt), ctrl_c_after(calls):
            world.step(700)
        world.step(700 - world.generation)
        assert live(world) == expected


def long_streams(lanes, **options):
    cells = opposed(random.Random(6), "glider", lanes, count=400, spread=40)
    return World.from_cells(cells, threads=1, **options)


@pytest.mark.parametrize("lanes", [[0, 14], [0, 64], [0, 65, 130, 195]])
def test_passing_streams_take_a_fraction_of_hashlifes_work(lanes):
    ours, theirs = (long_streams(lanes, engine=name) for name in ("streamlife", "hashlife"))
    ours.step(2**16)
    theirs.step(2**16)
    assert ours == theirs
    assert ours._engine.work < theirs._engine.work / 3


@pytest.mark.parametrize(("lanes", "chosen"), [([0, 20], "StreamLife"), ([0], "HashLife")])
def test_auto_chooses_streamlife_only_for_streams_that_pass(lanes, chosen, monkeypatch):
    monkeypatch.setattr(stream_policy, "MIN_REVIEW_WORK", 100_000)
    world, expected = long_streams(lanes), long_streams(lanes, engine="hashlife")
    world.step(2**17)
    expected.step(2**17)
    assert type(world._engine.engine).__name__ == chosen
    assert world._engine._streams.reviewed_at
    assert world == expected


def test_auto_returns_to_hashlife_once_the_streams_are_gone(monkeypatch):
    monkeypatch.setattr(stream_policy, "MIN_REVIEW_WORK", 100_000)
    world, seen, gun = long_streams([0, 20]), [], live(load("gosper-glider-gun"))
    world.step(2**17)
    for cell in live(world):
        world[cell] = False
    for cell in gun:
        world[cell] = True
    for _ in range(200):
        seen.append(type(world._engine.engine).__name__)
        world.step(30 * 10**5)
    assert (seen[0], seen[-1]) == ("StreamLife", "HashLife")
    assert world.population == len(gun) + 200 * 5 * 10**5


def test_auto_returns_to_hashlife_for_a_step_that_streamlife_lacks_the_memory_for(monkeypatch):
    monkeypatch.setattr(stream_policy, "MIN_REVIEW_WORK", 100_000)
    cells, seen = opposed(random.Random(6), "glider", [0, 20], count=150, spread=40), []

    def progress(_):
        seen.append(type(world._engine.engine).__name__)
        assert len(seen) < 3000, "the step takes too many slices"

    world = World.from_cells(cells, threads=1, memory=1_500_000)
    world.step(10**12, progress)
    assert "StreamLife" in seen
    assert seen[-1] == "HashLife"
    assert live(world) == live(check(cells, [10**12]))


def test_collecting_often_is_no_reason_to_leave_streamlife_while_the_step_advances():
    model, stalled = StreamModel(), [0.3] * 40
    assert not model.is_streamlife_thrashing([count / 200 for count in range(40)])
    assert not model.is_streamlife_thrashing(stalled[:5])
    assert model.is_streamlife_thrashing(stalled)
    assert not model.after_leaving_streamlife().is_streamlife_thrashing(stalled)


def test_a_move_must_pay_for_the_part_of_the_step_that_it_does_again():
    assert streamlife_pays(0.8, done=0.1, speedup=1)
    assert not streamlife_pays(0.8, done=0.9, speedup=1)
    assert not streamlife_pays(0.2, done=0, speedup=1)
    assert not streamlife_pays(0.7, done=0, speedup=8)


def test_reviews_grow_rarer():
    model, reviews = StreamModel(), 0
    for _ in range(10_000):
        model = model.after_work(10**6)
        if model.is_review_due:
            model, reviews = model.after_review(), reviews + 1
    assert 10 < reviews < 40
