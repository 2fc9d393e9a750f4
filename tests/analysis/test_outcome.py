import math
import random

import numpy as np
import pytest
from oracle import (
    GLIDER,
    RULES,
    Automaton,
    Oracle,
    box_of,
    counting,
    drawn,
    generations,
    live,
    mapped,
    normalised,
    scattered,
    states,
    two_states,
)

from lifeloom import World, load, loads


def first_repeat(oracle, limit):
    """The first generation that comes again, perhaps moved; its period; and the move."""
    seen = {}
    for generation in range(limit):
        left, top = (0, 0) if oracle.size else (box_of(oracle.cells) or (0, 0))[:2]
        state = frozenset((x - left, y - top, age) for (x, y), age in oracle.ages.items())
        if state in seen:
            first, x, y = seen[state]
            return first, generation - first, (left - x, top - y)
        seen[state] = generation, left, top
        oracle.step()
    return None


def test_repeats_are_those_of_the_oracle():
    kinds = set()
    for seed in range(150):
        rng = random.Random(seed)
        size = rng.choice([None, None, (7, 6), (9, 9)])
        settings = {
            "size": size,
            "wrap": bool(size) and seed % 2 == 0,
            "max_age": rng.choice([None, None, 3, 9]),
        }
        name, cells = rng.choice(["B3/S23", "B3/S23", "B36/S23", "B2-a/S12"]), scattered(rng, 4, 4)
        expected = first_repeat(Oracle.of(cells, rule=RULES[name], **settings), 130)
        if expected:
            outcome = World.from_cells(cells, rule=name, **settings).outcome()
            assert (outcome.settled_at, outcome.period, outcome.displacement) == expected, seed
            kinds.add(outcome.kind)
    assert kinds == {"extinct", "stable", "oscillator", "spaceship"}


def test_on_a_torus_a_glider_is_an_oscillator():
    outcome = load("glider", size=(31, 20), wrap=True).outcome()
    assert (outcome.kind, outcome.period, outcome.settled_at, outcome.apgcode) == (
        "oscillator",
        4 * 31 * 20,
        0,
        None,
    )


def test_ages_are_part_of_the_state():
    outcome = load("block", max_age=700).outcome()
    assert (outcome.kind, outcome.settled_at) == ("extinct", 700)


def test_a_world_that_flashes_is_not_extinct():
    outcome = World(size=5, wrap=True, rule="B0/S").outcome()
    assert (outcome.kind, outcome.period) == ("oscillator", 2)


def test_a_glider_is_not_settled_while_it_will_hit_something():
    target = drawn("**/**", 1000, 1001)
    assert World.from_cells(GLIDER | target).outcome(3000).kind == "undecided"
    assert World.from_cells(GLIDER | target).outcome().settled_at > 3900
    missed = World.from_cells(GLIDER | drawn("**/**", 1000, 1050)).outcome()
    assert (missed.kind, missed.settled_at) == ("settled", 0)


def test_a_faster_ship_that_will_catch_another_is_not_settled():
    world = load("loafer")
    world.paste(World.from_cells((-x, y) for x, y in live(load("lightweight-spaceship"))), 500, 2)
    assert world.outcome(1000).kind == "undecided"


def test_a_gun_is_not_growing_if_an_eater_waits_for_it():
    world = load("gosper-glider-gun")
    world.paste(load("eater"), 36 + 300, 22 + 300)
    outcome = world.outcome()
    assert (outcome.kind, outcome.period) == ("oscillator", 30)


def test_budgets_are_named_and_the_world_is_unchanged():
    world = load("acorn")
    assert world.outcome(500).budget == "500 generations"
    assert (world.generation, world.population) == (0, 7)
    assert World.random(30, seed=1, size=None, rule="Seeds").outcome().budget == "1,000,000 cells"


def test_a_pattern_may_pass_the_limit_of_cells_in_its_first_generation():
    dots = np.mgrid[:2160:6, :2160:6].reshape(2, -1).T  # Each becomes nine cells.
    outcome = World.from_cells(dots, rule="B1/S0").outcome(1)
    assert (outcome.kind, outcome.budget) == ("undecided", "1,000,000 cells")


def test_a_budget_of_one_period_is_enough():
    assert load("pentadecathlon").outcome(15).period == 15


def test_settled_at_counts_as_the_world_does():
    world = load("diehard")
    world.step(100)
    assert world.outcome().settled_at == 130


@pytest.mark.parametrize(
    "code",
    [
        "xs4_33",
        "xp2_7",
        "xq4_153",
        "xs6_696",
        "xq4_6frc",
        "xp15_4r4z4r4",
        "xs12_g8o653z11",
        "xs8_33yzy133",
        "xp30_w33z8kqrqk8zzzw33",
    ],
)
def test_an_apgcode_is_the_same_from_any_phase_and_side(code):
    world = load(code)
    world.step(3)
    turned = World.from_cells((7 - y, x) for x, y in live(world))
    assert turned.outcome().apgcode == code


def test_an_apgcode_spells_its_cells():
    assert normalised(live(load("xs6_w8ozy01z3"))) == normalised(
        drawn("///..**/...*/....*/////*/*")
    )


@pytest.mark.parametrize(("max_age", "budget"), [(100, 190), (60_000, 100_000)])
def test_a_death_after_a_longer_calm_is_seen(max_age, budget):
    outcome = load("block", max_age=max_age).outcome(budget)
    assert (outcome.kind, outcome.settled_at) == ("extinct", max_age)


def test_a_budget_of_less_than_two_long_periods_is_enough():
    assert load("glider", size=(31, 20), wrap=True).outcome(3000).period == 2480


def test_settling_on_the_last_generation_of_the_budget_counts():
    assert load("diehard").outcome(130).kind == "extinct"


def assembled(*parts, **options):
    """A world of `(source, x, y)`."""
    world = World(**options)
    for source, x, y in parts:
        world.paste(load(source) if isinstance(source, str) else source, x, y)
    return world


def population_at(world, generation):
    world = world.copy()
    world.step(generation)
    return world.population


def test_a_gun_that_a_slow_ship_will_wreck_is_not_growing():
    world = assembled(("gosper-glider-gun", 0, 0), ("loafer", 3000, 0))
    outcome, later = world.outcome(), world.copy()
    assert (outcome.kind, outcome.settled_at > 7 * 2900) == ("settled", True)
    later.step(outcome.settled_at)
    assert later.population == population_at(later, 10**9 * outcome.period)
    assert later.outcome().settled_at == outcome.settled_at


def test_a_gun_whose_eater_is_far_away_levels_off():
    world = assembled(("gosper-glider-gun", 0, 0), (loads("2o$obo$2bo$2b2o!"), 26014, 26000))
    outcome = world.outcome()
    assert (outcome.kind, outcome.period) == ("oscillator", 30)
    repeats = []
    for generation in (outcome.settled_at - 1, outcome.settled_at):
        world.step(generation - world.generation)
        later = world.copy()
        later.step(30)
        repeats.append(live(later) == live(world))
    assert repeats == [False, True]
    assert (
        assembled(("gosper-glider-gun", 0, 0), ("eater", 9036, 9022)).outcome(9000).kind
        == "undecided"
    )


def test_growth_goes_on_from_where_its_forecast_broke():
    world = assembled(("gosper-glider-gun", 0, 0), ("block", 5014, 5001))
    outcome = world.outcome()
    assert (outcome.kind, outcome.period, outcome.growth) == ("growing", 30, 5)
    gains = [
        population_at(world, generation + 30) - population_at(world, generation)
        for generation in (outcome.settled_at - 1, outcome.settled_at, 10**9)
    ]
    assert (gains[0] != 5, gains[1:], outcome.settled_at > 19_000) == (True, [5, 5], True)


def test_growth_whose_gain_depends_on_the_phase_has_its_mean():
    world = loads("b2o2$3o!", rule="B2ak3cin/S2kn3kq")
    outcome = world.outcome()
    gains = [population_at(world, n + 6) - population_at(world, n) for n in range(600, 606)]
    assert len(set(gains)) > 1
    assert (outcome.kind, outcome.period, outcome.growth) == ("growing", 6, sum(gains) / 6)


def test_a_square_that_swells_grows_ever_faster():
    outcome = load("block", rule="B12345678/S012345678").outcome()
    assert str(outcome) == "growing, period 1, quadratic, ever faster, from generation 0"


@pytest.mark.parametrize("distance", [30_000, 10**15])
def test_a_quiet_stretch_is_leapt_over(distance):
    near = Oracle.of(GLIDER | drawn("**/**", 10, 11))
    lifespan = next(generation for generation in range(1, 99) if not near.step().cells)
    outcome = World.from_cells(GLIDER | drawn("**/**", distance, distance + 1)).outcome()
    assert (outcome.kind, outcome.settled_at) == ("extinct", lifespan + 4 * (distance - 10))


def shuttle(gap):
    """A glider that goes to and fro between two pentadecathlons, in 60 + 120 * gap generations."""
    bumper = loads("2o3bo2bo3b2o$5o4b5o$2o3bo2bo3b2o!")
    far = 15 * gap
    return assembled((bumper, 0, 0), ("glider", 17, 2), (bumper, 25 + far, 4 + far))


GAPS = (0, 3, 5, 6, 8, 9, 11)
SHUTTLES = [(shuttle(gap), 300 * place + 30, 30) for place, gap in enumerate(GAPS)]


@pytest.mark.parametrize("options", [{}, {"size": (2200, 300)}])
def test_separate_oscillators_have_their_common_period(options):
    outcome = assembled(*SHUTTLES, **options).outcome()
    period = math.lcm(*(60 + 120 * gap for gap in GAPS))
    assert (outcome.kind, outcome.period, outcome.settled_at) == ("oscillator", period, 0)


def test_they_may_stand_beside_a_gun_or_a_glider():
    assert assembled(*SHUTTLES, ("glider", 0, 900)).outcome().kind == "settled"
    outcome = assembled(*SHUTTLES[1:3], ("gosper-glider-gun", 0, 900)).outcome()
    assert (outcome.kind, outcome.settled_at) == ("growing", 0)
    assert outcome.growth * 30 == outcome.period * 5


def test_a_long_period_is_found_across_its_quiet_stretches():
    outcome = shuttle(500).outcome()
    assert (outcome.kind, outcome.period, outcome.settled_at) == ("oscillator", 60_060, 0)
    assert shuttle(10**6).outcome().kind == "undecided"


def test_an_outcome_names_a_finite_world():
    assert "stable, in a 3 x 3 world" in str(loads(str(load("glider"))).outcome())
    assert "on a 9 x 8 torus" in str(load("glider", size=(9, 8), wrap=True).outcome())


def lopsided(seed):
    """A rule with no symmetry, or with only a half turn."""
    rng = random.Random(seed)
    outputs = [
        int(index.bit_count() == 3 or (index.bit_count() == 4 and index & 16 > 0))
        for index in range(512)
    ]
    for index in rng.sample([index for index in range(512) if 3 <= index.bit_count() <= 4], 25):
        outputs[index] ^= 1
        if seed % 2:
            outputs[int(f"{index:09b}"[::-1], 2)] = outputs[index]
    return mapped(outputs)[0]


@pytest.mark.parametrize("rule", ["B2/S34H", lopsided(3), lopsided(2)], ids=["hex", "half", "none"])
def test_an_apgcode_names_its_own_object_under_any_rule(rule):
    named = 0
    for seed in range(150):
        outcome = World.random(4, seed=seed, size=None, rule=rule).outcome(200)
        if outcome.apgcode:
            again = load(outcome.apgcode, rule=rule).outcome(200)
            assert (again.period, again.settled_at, again.apgcode) == (
                outcome.period,
                0,
                outcome.apgcode,
            )
            named += 1
    assert named > 20


def test_a_hexagonal_object_has_one_apgcode_in_all_twelve_orientations():
    cells, outcomes = live(loads("b2obo$ob2o!")), set()
    for _ in range(6):
        cells = {(x - y, x) for x, y in cells}
        for image in (cells, {(y, x) for x, y in cells}):
            outcome = World.from_cells(image, rule="B2/S34H").outcome()
            outcomes.add((outcome.period, outcome.apgcode))
    ((period, code),) = outcomes
    assert period == load(code, rule="B2/S34H").outcome().period == 4


@pytest.mark.parametrize("suffix", ["", "T7,6", "K7*,6", "S6", "T0,6", "P5,0"])
@pytest.mark.parametrize("rule", ["345/2/4", "/2/3", "B0126/S0147"])
def test_repeats_of_states_on_any_surface_are_those_of_the_oracle(rule, suffix):
    function = {
        "345/2/4": generations(counting({2}, {3, 4, 5}), 4),
        "/2/3": generations(RULES["B2/S"], 3),
        "B0126/S0147": two_states(counting({0, 1, 2, 6}, {0, 1, 4, 7})),
    }[rule]
    compared = 0
    for seed in range(12):
        world = World.from_cells(scattered(random.Random(seed), 3, 3), rule=f"{rule}:{suffix}")
        outcome = world.outcome(200)
        if (
            outcome.kind not in ("extinct", "stable", "oscillator", "spaceship")
            or outcome.settled_at > 40
        ):
            continue
        oracle, (dx, dy) = Automaton(states(world), function, suffix), outcome.displacement
        run = [
            oracle.states,
            *(oracle.step().states for _ in range(outcome.settled_at + outcome.period + 1)),
        ]
        repeats = [
            {(x + dx, y + dy): state for (x, y), state in then.items()} == later
            for then, later in zip(run, run[outcome.period :], strict=False)
        ]
        assert repeats[-2:] == [True, True], seed
        assert not (outcome.settled_at and repeats[-3]), seed
        compared += 1
    assert compared


@pytest.mark.parametrize("rule", ["LifeHistory", "LifeSuper"])
def test_marks_make_no_difference_to_an_outcome_but_walls_do(rule):
    for name in ("glider", "diehard", "gosper-glider-gun"):
        assert load(name, rule=rule).outcome() == load(name).outcome()
    world = load("glider", rule=rule)
    for x in range(40, 60):
        world[x, 50] = 6
    outcome = world.outcome()
    world.step(outcome.settled_at - 1)
    before = live(world)
    world.step()
    assert (outcome.kind, outcome.period, before != live(world)) == ("extinct", 1, True)
