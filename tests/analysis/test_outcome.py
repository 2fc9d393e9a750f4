import random

import pytest
from oracle import GLIDER, RULES, Oracle, box_of, drawn, live, normalised, scattered

from lifeloom import World, load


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
    assert World.from_cells(GLIDER | target).outcome(3000).kind == "chaotic"
    assert World.from_cells(GLIDER | target).outcome().settled_at > 3900
    missed = World.from_cells(GLIDER | drawn("**/**", 1000, 1050)).outcome()
    assert (missed.kind, missed.settled_at) == ("settled", 0)


def test_a_faster_ship_that_will_catch_another_is_not_settled():
    world = load("loafer")
    world.paste(World.from_cells((-x, y) for x, y in live(load("lightweight-spaceship"))), 500, 2)
    assert world.outcome(1000).kind == "chaotic"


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
