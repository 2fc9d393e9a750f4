"""Objects, mechanisms, statistics, and the outcomes of many patterns."""

import pickle
import random
from collections import Counter
from dataclasses import asdict
from functools import reduce
from itertools import pairwise
from operator import or_

import pytest
from oracle import GLIDER, RULES, Oracle, live, normalised, scattered

import lifeloom
from lifeloom import CustomLifeException, Pattern

load = Pattern.load
R_ASH = {"block": 8, "glider": 6, "beehive": 4, "blinker": 4, "boat": 1, "loaf": 1, "ship": 1}


def names(pattern):
    return Counter(each.name for each in pattern.objects())


def test_the_objects_of_ash_are_all_of_it_and_each_repeats_alone():
    ash = load("r-pentomino").after(1103)
    objects = ash.objects()
    assert names(ash) == R_ASH
    assert reduce(or_, (each.pattern for each in objects)) == ash
    for each in objects:
        cells, (dx, dy) = live(each.pattern), each.displacement
        assert Oracle.of(cells).step(each.period).cells == {(x + dx, y + dy) for x, y in cells}
        assert load(each.apgcode).outcome().apgcode == each.apgcode
    assert load("r-pentomino").outcome().objects == Counter(each.apgcode for each in objects)


@pytest.mark.parametrize(
    "name",
    ["pulsar", "hwss", "pentadecathlon", "queen-bee-shuttle", "twin-bees-shuttle", "copperhead"],
)
def test_an_object_in_several_parts_is_one_in_every_phase(name):
    pattern = load(name)
    for phase in range(0, min(pattern.outcome().period, 15), 2):
        (only,) = pattern.after(phase).objects()
        assert (only.pattern, only.apgcode) == (pattern.after(phase), pattern.outcome().apgcode)


def test_objects_that_only_lie_close_are_told_apart():
    assert names(load("block") | load("block").shift(3, 0)) == {"block": 2}


def test_objects_amid_activity():
    gun = load("gosper-glider-gun")
    found = (gun.after(300) | load("pulsar").shift(-90, 0)).objects()
    assert Counter(each.name for each in found) == {"glider": 10, "pulsar": 1, None: 1}
    assert [(each.pattern, each.period) for each in found if not each.name] == [(gun, None)]
    glider = Pattern.from_cells(GLIDER)
    assert names(glider | glider.rotate(2).shift(12, 11)) == {"glider": 2}
    assert Pattern.from_cells([]).objects() == []


@pytest.mark.parametrize("suffix", ["P20,20", "T20,20", "K20*,20", "T20,0"])
def test_objects_on_other_surfaces(suffix):
    pattern = Pattern.from_cells(
        live(load("beehive") | load("blinker").shift(9, 9)), surface=suffix
    )
    pattern = pattern.shift(-1, -1) if suffix[0] != "P" else pattern
    assert names(pattern) == {"beehive": 1, "blinker": 1}
    assert reduce(or_, (each.pattern for each in pattern.objects())) == pattern
    assert pattern.outcome().objects == {"xp2_7": 1, "xs6_696": 1}


def test_objects_under_other_rules():
    assert names(load("r-pentomino", rule="LifeHistory").after(1103)) == R_ASH
    assert names(load("glider", max_age=9).after(3)) == {"glider": 1}
    ship = load("brians-brain-ship")
    first, second = (ship | ship.rotate().shift(40, 40)).objects()
    assert first.apgcode == second.apgcode == ship.outcome().apgcode
    assert first.displacement != second.displacement
    assert load(first.apgcode, rule=ship.rule).canonical() == ship.canonical()
    with pytest.raises(CustomLifeException, match="give its rule"):
        load(first.apgcode)


def test_an_outcome_keeps_its_objects_when_pickled_and_is_still_plain_data():
    outcome = load("pi-heptomino").outcome()
    assert pickle.loads(pickle.dumps(outcome)).objects == {"xs4_33": 6, "xp2_7": 5, "xs8_6996": 2}
    assert "objects" not in asdict(outcome)


@pytest.mark.parametrize(
    ("name", "mechanism", "period", "speed", "growth", "emits"),
    [
        ("gosper-glider-gun", "gun", 30, None, 5, {"xq4_153": 1}),
        ("b-52-bomber", "gun", 104, None, 10, {"xq4_153": 2}),
        ("double-barrelled-simkin-gun", "gun", 120, None, 10, {"xq4_153": 2}),
        ("p60-gun", "gun", 60, None, 5, {"xq4_153": 1}),
        ("space-rake", "rake", 20, "c/2 orthogonal", 5, {"xq4_153": 1}),
        ("block-laying-switch-engine", "puffer", 288, "c/12 diagonal", 32, {"xs4_33": 8}),
        ("max", "quadratic", 4, None, 0, {}),
    ],
)
def test_mechanisms(name, mechanism, period, speed, growth, emits):
    found = load(name).outcome()
    assert (found.kind, found.mechanism, found.period) == ("growing", mechanism, period)
    assert (found.speed, found.growth, found.emits) == (speed, growth, emits)
    assert mechanism in str(found)


def test_a_puffer_has_its_own_period_and_not_that_of_its_debris():
    found = load("puffer-2").outcome()
    assert (found.mechanism, found.period, found.speed) == ("puffer", 140, "c/2 orthogonal")


def test_what_is_emitted_makes_up_the_growth():
    found = load("glider-producing-switch-engine").outcome()
    sizes = {code: load(code).statistics().populations for code in found.emits}
    assert sum(count * sum(sizes[code]) / 2 for code, count in found.emits.items()) == found.growth


def test_two_mechanisms_together_are_neither():
    rake, gun = load("space-rake"), load("gosper-glider-gun")
    dx, dy = rake.outcome().displacement
    ahead = rake.shift(30 * dx, 30 * dy)
    for pattern in (ahead | ahead.rotate(2), ahead | gun.rotate(2).shift(-900, -900)):
        found = pattern.outcome()
        assert (found.kind, found.mechanism) == ("growing", "other")


def test_a_switch_engine_and_its_trail_are_one_object():
    engine = load("block-laying-switch-engine")
    objects = (engine | load("pulsar").shift(500, -500)).outcome().objects
    assert objects["yl144_1_16_afb5f3db909e60548f086e22ee3353ac"] == 1
    assert objects[load("pulsar").outcome().apgcode] == 1
    assert sum(objects.values()) < 30
    objects = load("glider-producing-switch-engine").outcome().objects
    assert objects["yl384_1_59_7aeb1999980c43b4945fb7fcdb023326"] == 1


@pytest.mark.parametrize(
    ("name", "mod"),
    [("block", 1), ("blinker", 1), ("pulsar", 3), ("pentadecathlon", 15), ("lwss", 2)],
)
def test_statistics(name, mod):
    found = load(name).statistics()
    oracle = Oracle.of(live(load(name)))
    phases = [oracle.cells] + [oracle.step().cells for _ in range(found.period)]
    changes = [a ^ b for a, b in pairwise(phases)]
    stator = set.intersection(*phases) if phases[0] == phases[-1] else set()
    assert (found.heat, found.mod) == (sum(map(len, changes)) / found.period, mod)
    assert (found.stator, found.rotor) == (len(stator), len(set.union(*phases) - stator))
    assert found.volatility == found.rotor / (found.rotor + found.stator)
    assert found.populations == (min(map(len, phases)), max(map(len, phases)))
    for rule in (found.min_rule, found.max_rule):
        assert live(load(name, rule=rule).after(found.period)) == phases[-1]


def test_the_range_of_rules():
    found = load("glider").statistics()
    assert (found.min_rule, found.max_rule) == ("B3aijn/S2ae3jnr", "B2ikn34-r5-n678/S0234-k5678")
    assert load("glider", size=9, wrap=True).statistics().min_rule == found.min_rule
    assert load("brians-brain-ship").statistics().min_rule is None
    with pytest.raises(CustomLifeException, match="this pattern is settled"):
        load("r-pentomino").statistics()


@pytest.mark.parametrize("rule", ["B3/S23", "B2/S34H", "23/3/4"])
def test_many_outcomes_are_those_of_each(rule):
    rng = random.Random(rule)
    patterns = [
        Pattern.from_cells(scattered(rng, 6, 5), rule=rule)
        .shift(rng.randint(-40, 40), 29)
        .after(n % 3)
        for n in range(40)
    ]
    patterns += [
        load("pentadecathlon"),
        load("gosper-glider-gun"),
        load("glider", size=8, wrap=True),
    ]
    together, singly = lifeloom.outcomes(patterns), [each.outcome() for each in patterns]
    assert together == singly
    assert [each.objects for each in together] == [each.objects for each in singly]
    assert len({each.kind for each in together}) >= 3


def test_many_outcomes_against_the_oracle():
    rng = random.Random(7)
    soups = [scattered(rng, 4, 4) for _ in range(60)]
    found = lifeloom.outcomes(map(Pattern.from_cells, soups), 40)
    assert {each.kind for each in found} >= {"extinct", "stable", "oscillator", "chaotic"}
    for cells, outcome in zip(soups, found, strict=True):
        if outcome.kind in ("extinct", "stable", "oscillator", "spaceship"):
            oracle = Oracle.of(cells, rule=RULES["B3/S23"])
            shapes = [normalised(cells)] + [normalised(oracle.step().cells) for _ in range(50)]
            first = next(n for n in range(41) if shapes[n] == shapes[n + outcome.period])
            assert outcome.settled_at == first


def test_a_spaceship_is_one_object_with_the_blocks_and_sparks_that_it_leaves_for_a_while():
    cordership = load(
        "xq96_y8573w8aegvzys33zwg8gyvoozsvv0338gy2442cia049uo239e4z037e8x1z08464ogzy011zy3oozyf51guozyd2451032"
    )
    code = cordership.outcome().apgcode
    for phase in (0, 14, 66):
        ship = cordership.after(phase)
        (only,) = ship.objects()
        assert (only.pattern, only.period, only.apgcode) == (ship, 96, code)
    assert (cordership | cordership.shift(300, -300)).outcome().objects == {code: 2}
    assert [each.apgcode for each in cordership.copy(size=150).objects()] == [code]


@pytest.mark.parametrize(
    "suffix", ["P14,14", "T14,14", "T14+3,14", "K14*,14", "S14", "T5,4", "T3,3"]
)
def test_the_objects_of_a_finite_world_s_ash_each_repeat_alone_there(suffix):
    rng, periods = random.Random(suffix), []
    for _ in range(20):
        soup = Pattern.from_cells([], surface=suffix)
        ash = Pattern.from_cells(scattered(rng, *soup.size), surface=suffix).after(2000)
        objects = ash.objects()
        assert sorted(cell for each in objects for cell in live(each.pattern)) == sorted(live(ash))
        for each in objects:
            assert each.pattern.after(each.period) == each.pattern.shift(*each.displacement)
            periods.append(each.period)
    assert periods


def test_what_needs_a_dead_edge_does_not_take_its_neighbours_with_it():
    half = Pattern.from_cells([(4, 0), (5, 0), (6, 0), (3, 1), (6, 1), (4, 2), (5, 2)], size=20)
    assert half.after(1) == half
    assert half.copy(size=None).after(1) != half.copy(size=None)
    world = half | load("block").shift(9, 0)
    assert [(each.name, each.period) for each in world.objects()] == [(None, 1), ("block", 1)]
    assert world.outcome().objects == {"ov_s7": 1, "xs4_33": 1}


def test_what_goes_right_round_a_torus_is_one_object():
    stripes = [(x, y) for x in range(300) for y in (0, 2)]
    (only,) = Pattern.from_cells(stripes, size=(300, 4), wrap=True).objects()
    assert (only.pattern.population, only.period, only.apgcode) == (600, 1, None)


def test_a_gun_and_its_eater_are_one_oscillator_beside_a_ship_that_goes_round_a_torus():
    oscillator = (load("gosper-glider-gun") | load("eater").shift(36, 22)).after(120)
    both = (oscillator | load("lwss").shift(0, 50)).copy(size=(139, 97), wrap=True)
    outcome = both.outcome()
    assert outcome.period > 8192
    assert outcome.objects == {oscillator.outcome().apgcode: 1, "xq4_6frc": 1}


def test_objects_across_the_corner_of_a_torus():
    eaten = load("gosper-glider-gun") | Pattern.loads("2o$obo$2bo$2b2o!").shift(54, 40)
    for alone in (eaten.after(300), load("pulsar"), load("bug"), load("loafer")):
        across = alone.copy(size=70, wrap=True).shift(35, 35)
        (only,) = across.objects()
        assert (only.pattern, only.apgcode) == (across, alone.outcome().apgcode)


@pytest.mark.parametrize("shift", [(0, 0), (1, 1), (-7, 3), (32, 0)])
def test_objects_on_triangles_are_taken_the_way_up_that_they_are(shift):
    cells = [(5, 0), (3, 1), (5, 1), (6, 1), (5, 2), (6, 2)]
    spinner = Pattern.from_cells(cells, rule="R1,C2,S3-4,B4-5,NL").shift(*shift)
    for phase in range(6):
        pattern = spinner.after(phase)
        assert pattern.outcome().apgcode == "xp6_1532"
        found = (pattern | pattern.shift(41, 0)).objects()
        assert (pattern, 6) in [(each.pattern, each.period) for each in found]
        for each in found:
            assert (each.pattern.after(6) == each.pattern) == bool(each.period)


def test_an_eater_that_only_a_gun_s_gliders_touch_is_a_part_of_the_gun():
    gun = load("gosper-glider-gun")
    eaten = (gun | Pattern.loads("2o$obo$2bo$2b2o!").shift(54, 40)).after(300)
    objects = (gun.shift(0, 200) | eaten | load("pulsar").shift(-90, 0)).outcome().objects
    expected = [*gun.outcome().objects, eaten.outcome().apgcode, load("pulsar").outcome().apgcode]
    assert objects == dict.fromkeys(expected, 1)


@pytest.mark.parametrize("name", ["pulsar", "pentadecathlon", "b-heptomino"])
def test_copies_of_an_object_amid_activity_are_each_in_their_own_place(name):
    copies = (load(name).shift(161 * n, 67 * n) for n in range(32))
    pattern = reduce(or_, copies, load("r-pentomino").shift(-200, 0))
    assert reduce(or_, (each.pattern for each in pattern.objects())) == pattern


def test_under_b0_an_image_on_the_other_background_is_no_mod():
    flashing = Pattern.from_cells([(0, 0), (1, 1)], rule="B017/S1")
    found = flashing.statistics()
    assert (found.period, found.mod) == (4, 2)
