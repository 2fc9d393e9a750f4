"""What an outcome says is true, whatever else lies far away, and on any finite surface."""

import math
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from oracle import GLIDER, live

import lifeloom
from lifeloom import Pattern, World
from lifeloom.analysis import cycles
from lifeloom.analysis.detection import repeat_watch
from lifeloom.analysis.outcome import growth

load = Pattern.load
GROWERS = (
    "gosper-glider-gun",
    "simkin-glider-gun",
    "period-22-glider-gun",
    "blinker-puffer",
    "pufferfish",
    "space-rake",
    "backrake-1",
    "block-laying-switch-engine",
)
CORDERSHIP = (
    "xq96_y8573w8aegvzys33zwg8gyvoozsvv0338gy2442cia049uo239e4z"
    "037e8x1z08464ogzy011zy3oozyf51guozyd2451032"
)
BYSTANDERS = (
    *("block", "pulsar", "pentadecathlon", "queen-bee-shuttle", "pi-heptomino"),
    *("glider", "lwss", "loafer", "copperhead", CORDERSHIP),
)


def said_of(outcome):
    fields = "kind", "mechanism", "period", "displacement", "growth", "emits"
    return [getattr(outcome, field) for field in fields]


def never_meet(a, b):
    return all((a | b).after(n) == a.after(n) | b.after(n) for n in (1000, 2**22 + 1))


@pytest.mark.parametrize("name", GROWERS)
def test_parts_that_never_meet_do_not_change_what_is_said_of_each_other(name):
    rng, grower, compared = random.Random(name), load(name), 0
    alone = grower.outcome()
    for other in rng.sample(BYSTANDERS, 6):
        x, y = (rng.choice([-1, 1]) * rng.randint(300, 3000) for _ in "xy")
        bystander = load(other).after(rng.randint(0, 9)).rotate(rng.randrange(4)).shift(x, y)
        if never_meet(grower, bystander):
            both = (grower | bystander).outcome()
            assert said_of(both) == said_of(alone), other
            assert both.objects == Counter(alone.objects) + Counter(bystander.outcome().objects)
            compared += 1
    assert compared >= 4


@pytest.mark.parametrize("name", ["space-rake", "blinker-puffer"])
@pytest.mark.parametrize("lead", [40, 700])
def test_a_spaceship_that_flies_ahead_of_a_puffer_is_an_object(name, lead):
    puffer = load(name)
    alone = puffer.outcome()
    dx, dy = np.sign(alone.displacement).tolist()
    ship = next(
        each
        for each in map(load("lwss").rotate, range(4))
        if each.outcome().displacement == (2 * dx, 2 * dy)
    )
    both = (puffer | ship.normalized().shift(lead * dx, lead * dy)).outcome()
    assert said_of(both) == said_of(alone)
    assert both.objects == alone.objects | {"xq4_6frc": 1}


def test_a_row_of_blocks_at_a_puffer_s_own_spacing_is_not_its_debris():
    puffer = load("pufferfish")
    dx, dy = puffer.outcome().displacement
    for n in range(5):
        puffer |= load("block").shift(400 + n * dx, 400 + n * dy)
    assert puffer.outcome().objects["xs4_33"] == 5


def test_a_spaceship_that_outruns_a_spacefiller_changes_nothing():
    filler = load("max")
    ship = next(
        each for each in map(load("lwss").rotate, range(4)) if each.outcome().displacement[0] < 0
    )
    both = (filler | ship.shift(-900, 0)).outcome()
    assert said_of(both) == said_of(filler.outcome())
    assert both.objects == {"other": 1, "xq4_6frc": 1}


def test_an_old_gun_is_the_same_gun():
    gun = load("gosper-glider-gun")
    new, old = gun.outcome(), gun.after(300_007).outcome()
    assert (said_of(old), old.objects) == (said_of(new), new.objects)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda found: replace(found, period=found.period // 2),
        lambda found: replace(found, rate=found.rate * 2),
        lambda found: replace(
            found, active_regions=(found.active_regions[0]._replace(displacement=(3, 0)),)
        ),
    ],
    ids=["period", "gain", "displacement"],
)
def test_a_wrong_guess_at_a_mechanism_is_never_reported(mistake, monkeypatch):
    guess = growth.guess_mechanism
    monkeypatch.setattr(growth, "guess_mechanism", lambda *given: mistake(guess(*given)))
    assert said_of(load("space-rake").outcome()) == ["growing", "other", 20, (0, 0), 5, {}]


def test_a_puffer_whose_front_repeats_sooner_than_its_debris_has_the_longer_period(monkeypatch):
    guess, expected = growth.guess_mechanism, said_of(load("blinker-puffer").outcome())

    def too_short(*given):
        found = guess(*given)
        (front,) = found.active_regions
        half = front._replace(displacement=(front.displacement[0] // 2, front.displacement[1] // 2))
        return replace(found, period=found.period // 2, active_regions=(half,))

    monkeypatch.setattr(growth, "guess_mechanism", too_short)
    assert said_of(load("blinker-puffer").outcome()) == expected


def test_a_wrong_guess_at_a_repeat_is_undecided(monkeypatch):
    monkeypatch.setattr(
        repeat_watch, "find_cycle", lambda start, *_: cycles.Cycle(start, 7, (0, 0))
    )
    assert load("pentadecathlon").outcome().kind == "undecided"


@pytest.mark.parametrize(
    ("name", "size", "period"),
    [
        ("glider", (300, 199), 4 * 300 * 199),
        ("glider", (1920, 1080), 4 * math.lcm(1920, 1080)),
        ("glider", (30_011, 20_011), 4 * 30_011 * 20_011),
        ("loafer", (40_001, 64), 7 * 40_001),
        (CORDERSHIP, (301, 211), 96 * 301 * 211),
    ],
    ids=["small", "screen", "vast", "loafer", "cordership"],
)
def test_a_spaceship_on_a_torus_has_the_period_of_its_whole_lap(name, size, period):
    outcome = load(name, size=size, wrap=True).outcome()
    assert (outcome.kind, outcome.period, outcome.settled_at) == ("oscillator", period, 0)
    assert outcome.objects == {load(name).outcome().apgcode: 1}


@pytest.mark.parametrize("suffix", ["K500*,400", "S500"])
def test_a_spaceship_on_a_large_twisted_surface_has_the_period_of_its_lap(suffix):
    start = Pattern.from_cells(GLIDER, surface=suffix).shift(100, 30)
    period = start.outcome().period
    assert start.after(period) == start
    assert all(start.after(period // n) != start for n in prime_factors(period))


def test_evenly_spaced_gliders_take_each_other_s_places():
    glider = Pattern.from_cells(GLIDER, size=(2000, 2000), wrap=True)
    assert (glider | glider.shift(1000, 1000)).outcome().period == 4000


def prime_factors(number):
    return [n for n in range(2, 2000) if number % n == 0 and all(n % m for m in range(2, n))]


@pytest.mark.parametrize(
    "suffix", ["T90,60", "T70+5,48", "T64,50-7", "P700,650", "T700,650", "T40,1500", "P90,2000"]
)
def test_sparse_finite_worlds_do_as_is_said(suffix):
    rng, periods = random.Random(suffix), set()
    for _ in range(5):
        pattern = Pattern.from_cells([], surface=suffix)
        width, height = pattern.size
        for name in rng.sample(["glider", "glider", "lwss", "block", "blinker"], rng.randint(1, 3)):
            part = load(name).rotate(rng.randrange(4)).normalized()
            pattern |= part.shift(rng.randrange(width - 5), rng.randrange(height - 5))
        outcome = pattern.outcome()
        assert outcome.kind in ("extinct", "stable", "oscillator"), pattern.dumps()
        start, period = pattern.after(outcome.settled_at), outcome.period
        assert start.after(period) == start
        assert all(start.after(period // n) != start for n in prime_factors(period))
        if outcome.settled_at:
            before = pattern.after(outcome.settled_at - 1)
            assert before.after(period) != before
        periods.add(period)
    assert len(periods) > 1


def test_a_glider_on_a_large_torus_hits_a_block_many_laps_later():
    size, laps = (1000, 1001), 30
    near = Pattern.from_cells(GLIDER) | load("block").shift(50, 51)
    ending = near.outcome()
    assert ending.kind == "extinct"
    # Each lap of 1,000 cells leaves the glider one row higher.
    far = Pattern.from_cells(GLIDER, size=size, wrap=True).shift(0, laps) | load("block").shift(
        50, 51
    )
    outcome = far.outcome()
    assert outcome.settled_at > 4000 * (laps - 8)
    before = far.after(outcome.settled_at - 1)
    assert before.after(outcome.period) != before
    assert before.after(1 + outcome.period) == before.after(1)


def test_a_small_pattern_in_a_vast_world_does_as_on_the_plane_until_its_glider_reaches_the_edge():
    outcome = load("herschel", size=20_000).outcome()
    assert (outcome.kind, 39_000 < outcome.settled_at < 41_000) == ("stable", True)


@pytest.mark.parametrize("rule", ["Life", "R1,C0,M0,S2..3,B3..3,NM"])
@pytest.mark.parametrize("size", [(100, 101), (1009, 1013)])
def test_a_long_run_on_a_torus_skips_whole_laps(size, rule):
    world = World.from_cells(GLIDER, size=size, wrap=True, rule=rule)
    world.step(10**15)
    moves = 10**15 // 4
    assert live(world) == {((x + moves) % size[0], (y + moves) % size[1]) for x, y in GLIDER}


@pytest.mark.parametrize("suffix", ["T100,100", "K37*,41", "T101+3,53"])
def test_a_long_run_skips_any_period(suffix):
    start = Pattern.from_cells(GLIDER, surface=suffix)
    if suffix == "T100,100":  # with an obstacle, no move of the whole world brings it back
        start |= load("pentadecathlon").shift(60, 10) | load("pulsar").shift(10, 50)
    world, outcome = World(start), start.outcome()
    world.step(10**15 + 1)
    assert (outcome.settled_at, outcome.period > 1000) == (0, True)
    assert world.pattern() == start.after((10**15 + 1) % outcome.period)


def test_chaotic_needs_evidence():
    assert load("acorn").outcome(500).kind == "chaotic"
    assert World.random(64, seed=1, wrap=True, rule="Seeds").outcome(500).kind == "chaotic"
    assert World.random(16, seed=1, size=None, rule="B3/S012345678").outcome(600).kind == "chaotic"
    orderly = [
        load("simkin-glider-gun").outcome(20),
        load(CORDERSHIP).outcome(50),
        load("diehard").outcome(100),
        load("glider", surface="K301*,199").outcome(2000),
    ]
    assert {each.kind for each in orderly} == {"undecided"}


def test_an_unfinished_outcome_names_its_limit_and_how_to_lift_it():
    text = str(load("diehard").outcome(100))
    assert "100 generations" in text and "max_generations" in text


def test_a_stack_needs_the_same_evidence():
    cells = np.random.default_rng(3).random((24, 20, 20)) < 0.4
    together = lifeloom.outcomes(cells, 60, wrap=True, rule="B36/S235")
    together += lifeloom.outcomes(cells, 60, wrap=True)
    singly = [
        World.from_array(each, wrap=True, rule=rule).outcome(60)
        for rule in ("B36/S235", "Life")
        for each in cells
    ]
    assert together == singly
    assert {"chaotic", "undecided"} <= {each.kind for each in together}


def test_a_gun_with_an_eater_has_an_oscillator_s_statistics():
    gun = load("gosper-glider-gun")
    assert (gun | Pattern.loads("2o$obo$2bo$2b2o!").shift(54, 40)).statistics().mod == 30


@pytest.mark.parametrize("name", ["blinker-puffer", "space-rake"])
def test_a_gun_and_a_far_puffer_keep_their_own_objects_and_output(name):
    gun, puffer = load("gosper-glider-gun"), load(name).shift(-1000, -300)
    assert never_meet(gun, puffer)
    both, parts = (gun | puffer).outcome(), [gun.outcome(), puffer.outcome()]
    assert (both.mechanism, both.period) == ("other", math.lcm(*(each.period for each in parts)))
    assert both.objects == Counter(parts[0].objects) + Counter(parts[1].objects)
    emitted = Counter()
    for each in parts:
        emitted.update({code: n * both.period // each.period for code, n in each.emits.items()})
    assert both.emits == emitted


def test_a_puffer_of_long_period_is_not_chaotic_under_a_short_budget():
    assert load("noahs-ark").outcome(3000).kind == "undecided"
