"""Isotropic rules as values, on the square and hexagonal grids."""

import itertools
import random
import re

import oracle
import pytest
from oracle import Automaton, Oracle, live, states

from lifeloom import CustomLifeException, Pattern, Rule, World, outcomes

RING = oracle.RINGS["hexagonal"]
HEXAGONAL = [
    f"{half}{count}{letter}H"
    for half in "BS"
    for count in range(7)
    for letter in ("omp" if 2 <= count <= 4 else [""])
]


def hexagonal_name(cells):
    """Name a transition by the gaps, round the ring, between the neighbours that are in the minority."""
    on = [index for index, place in enumerate(RING) if place in cells]
    few = on if len(on) <= 3 else [index for index in range(6) if index not in on]
    gaps = sorted((b - a) % 6 for a, b in zip(few, few[1:] + few[:1], strict=True))
    letter = {"15": "o", "24": "m", "33": "p", "114": "o", "123": "m", "222": "p"}
    return f"{'BS'[(0, 0) in cells]}{len(on)}{letter.get(''.join(map(str, gaps)), '')}H"


def hexagonal_rule(names):
    return lambda cells: hexagonal_name(cells) in names


def soup(seed):
    rng = random.Random(seed)
    return {cell for cell in itertools.product(range(9), repeat=2) if rng.random() < 0.5}


@pytest.mark.parametrize("name", HEXAGONAL)
def test_each_hexagonal_transition_has_the_right_neighbourhoods(name):
    outputs = [
        int(hexagonal_name({oracle.SQUARE[bit] for bit in range(9) if index & 256 >> bit}) == name)
        for index in range(512)
    ]
    rule = Rule.parse(oracle.mapped(outputs)[0])
    text = f"{name[:-1]}/SH" if name[0] == "B" else f"B/{name}"
    assert (str(rule), rule.transitions) == (text, {name})
    assert rule == Rule.parse(text) == Rule.from_transitions([name])


def test_a_hexagonal_rule_runs_and_is_saved(tmp_path):
    names = {"B2oH", "S2mH", *(f"S{count}{letter}H" for count in "34" for letter in "omp")}
    world = World.from_cells(soup(1), rule="b2o/s2m34h", size=12, wrap=True)
    world.step(5)
    expected = Oracle.of(soup(1), rule=hexagonal_rule(names), size=(12, 12), wrap=True).step(5)
    assert live(world) == expected.cells != set()
    assert (world.rule.transitions, len(world.rule.symmetries)) == (names, 12)
    for extension in ("rle", "mc", "json", "xml"):
        world.save(path := tmp_path / f"hexagonal.{extension}")
        assert Pattern.load(path) == world.pattern()
    assert "rule = B2o/S2m34H:T12,12" in (tmp_path / "hexagonal.rle").read_text()


@pytest.mark.parametrize(
    ("text", "family"),
    [
        ("2m/2o3p/4H", lambda rule: oracle.generations(rule, 4)),
        ("B2o3p/S2mHHistory", lambda rule: oracle.marking(rule, oracle.HEXAGONAL)),
    ],
)
def test_other_families_take_hexagonal_letters(text, family):
    world = World.from_cells(soup(2), rule=text, size=12, wrap=True)
    world.step(3)
    step = family(hexagonal_rule({"B2oH", "B3pH", "S2mH"}))
    expected = Automaton(dict.fromkeys(soup(2), 1), step, "T12,12")
    for _ in range(3):
        expected.step()
    assert states(world) == expected.states != {}
    assert str(world.rule) == text


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        ("B2omp/S3-p4-omH", "B2/S3om4pH"),
        ("2m34/2oH", "B2o/S2m34H"),
        ("B2o/S2m34/C3H", "2m34/2o/3H"),
        ("g3b2os2m34h", "2m34/2o/3H"),
    ],
)
def test_hexagonal_spellings(text, canonical):
    assert str(Rule.parse(text)) == canonical


def test_transitions_are_named_as_rulestrings_name_them():
    everything = Rule.parse("B012345678/S012345678").transitions
    assert len(everything) == 102
    assert Rule.parse("B2-aceik8/S01").transitions == {"B2n", "B8", "S0", "S1c", "S1e"}
    assert Rule.parse("B4/SV").transitions == {"B4e", "B5c", "B6c", "B6n", "B7c", "B8"}
    for name in everything:
        assert Rule.from_transitions({name}) == Rule.parse(name)
    assert Rule.from_transitions(iter(["b3", "S2", "S3", "S3a"])) == "Life"
    assert Rule.from_transitions([]) == "B/S"


def test_random_rules_fill_their_range():
    rules = [Rule.random(seed=seed) for seed in range(60)]
    assert len(set(rules)) == 60 and Rule.random(seed=7) == rules[7]
    assert len(frozenset().union(*(rule.transitions for rule in rules))) == 101
    for rule in rules:
        assert "B0" not in rule.transitions
        assert Rule.from_transitions(rule.transitions) == Rule.parse(str(rule)) == rule
    between = "Life", Rule.parse("B38/S234q")
    drawn = {str(Rule.random(between, seed=f"a{seed}")) for seed in range(60)}
    assert drawn == {"B3/S23", "B38/S23", "B3/S234q", "B38/S234q"}
    assert Rule.random() != Rule.random()


@pytest.mark.parametrize(("lowest", "slash"), [("0", "/"), ("1", "/"), ("0", " / ")])
def test_a_hexagonal_range_gives_hexagonal_rules(lowest, slash):
    between = f"B{slash}SH", f"B{lowest}123456{slash}S0123456H"
    names = set().union(*(Rule.random(between, seed).transitions for seed in range(30)))
    assert names == set(HEXAGONAL[int(lowest) :])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Rule.parse("B2o/S2m34"), "ends in H"),
        (lambda: Rule.parse("B2a/SH"), "letters for 2 are omp"),
        (lambda: Rule.parse("B1o/SH"), "no neighbourhood 1oH"),
        (lambda: Rule.parse("W30").transitions, "not an isotropic two-state rule"),
        (lambda: Rule.parse("Star Wars").transitions, "not an isotropic two-state rule"),
        (lambda: Rule.from_transitions("B3a"), "collection"),
        (lambda: Rule.from_transitions(["B3z"]), "no transition 'B3z'"),
        (lambda: Rule.from_transitions([3]), "no transition 3"),
        (lambda: Rule.from_transitions(["B3a", "S2oH"]), "cannot be mixed"),
        (lambda: Rule.random("B3/S23"), "pair of rules"),
        (lambda: Rule.random(("B36/S23", "Life")), "only the first has B6a"),
        (lambda: Rule.random(("B2o/SH", "B2345678/S")), "only one of"),
        (lambda: Rule.random(seed=0.5), "seed must be"),
    ],
)
def test_refusals_name_their_cause(call, cause):
    with pytest.raises(CustomLifeException, match=re.escape(cause)):
        call()


def test_a_rule_with_a_surface_is_refused_for_its_surface():
    with pytest.raises(CustomLifeException, match=r"names a surface too.*use 'tlife'"):
        Rule.parse("tlife:T10,10")


@pytest.mark.parametrize(
    ("rule", "speed"),
    [("B2op3o4m5/S12mp3p45H", "c/16 diagonal"), ("B2op3p4m6/S12m3om4omH", "c/10 orthogonal")],
)
def test_a_speed_on_hexagons_is_the_same_in_each_of_their_six_directions(rule, speed):
    cells, ships = Pattern.load("r-pentomino").cells().tolist(), []
    for _ in range(6):
        cells = [(x - y, x) for x, y in cells]
        ships.append(Pattern.from_cells(cells, rule=rule))
    assert len({ship.outcome().displacement for ship in ships}) == 6
    assert {ship.outcome().speed for ship in ships} == {speed}
    assert {each.speed for each in outcomes(ships * 20)} == {speed}
