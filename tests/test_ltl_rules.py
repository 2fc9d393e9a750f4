"""How Larger than Life and HROT are spelt, and kept in files."""

import os
import random
import subprocess

import numpy as np
import pytest

from lifeloom import CustomLifeException, Rule, World, load, loads, picture
from lifeloom.rules import LIFE, BaseRule
from lifeloom.rules.bases import with_base

BOSCO = "R5,C0,M1,S34..58,B34..45,NM"
SPELLINGS = [
    *((text, BOSCO) for text in ["Bosco's Rule", "bosco", "Bugs", "5,34,45,34,58", BOSCO.lower()]),
    (" R5, C2, M1, S34..58, B34..45, NM ", BOSCO),
    ("r2,c0,s12,6-8,9,b7-8,nn", "R2,C2,S6-9,12,B7-8,NN"),
    ("R2,C256,S,B4-4,NM", "R2,C256,S,B4"),
    ("R2,C2,S2,B", "R2,C2,S2,B"),
    ("R2,C2,S2,B3,N@26A4ECH", "R2,C2,S2,B3,N@26a4ecH"),
    ("R1,C4,S4-8,B6,NW21122311B,0213", "R1,C4,S4-8,B6,NW21122311b,0213"),
    ("R1,C0,M0,S2..3,B3..3,NM", "R1,C0,M0,S2..3,B3..3,NM"),
]


@pytest.mark.parametrize(("text", "canonical"), SPELLINGS)
def test_spellings(text, canonical):
    assert str(Rule.parse(text)) == canonical


def test_a_rule_is_the_same_in_either_notation():
    assert Rule.parse(BOSCO) == "R5,C2,S33-57,B34-45"
    assert Rule.parse(BOSCO) != "R5,C2,S34-58,B34-45"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("R501,C2,S1,B1", "range goes from 1 to 500"),
        ("R0,C2,S1,B1", "range goes from 1 to 500"),
        ("R251,C2,S1,B1,NL", "1 to 250"),
        ("R51,C2,S1,B1,NG", "1 to 50"),
        ("R2,C257,S1,B1", "at most 256 states"),
        ("R2,C2,S25,B1", "from 0 to 24"),
        ("R2,C0,M1,S0..3,B1..2,NM", "no S0"),
        ("R2,C0,M2,S1..3,B1..2,NM", "M is 1"),
        ("R2,C2,S5-3,B1", "lower one first"),
        ("R2,C2,S3-,B1", "counts are written like"),
        ("R2,C3,S1,B0", "two states"),
        ("R2,C2,S1,B1,NQ", "no neighbourhood 'Q'"),
        ("R2,C2,S1,B1,N@fff", "needs 6 digits"),
        ("R1,C2,S1,B1,NW1111", "needs 9 or 18 digits"),
        ("R1,C3,S1,B1,NW111111111,01", "each of the 3 states"),
        ("5,34,45", "write Larger than Life like"),
        (f"{BOSCO}:K40*,40", "no twisted or shifted edges"),
        (f"{BOSCO}:T40+1,40", "no twisted or shifted edges"),
    ],
)
def test_bad_rules_name_their_cause(text, cause):
    with pytest.raises(CustomLifeException, match=cause):
        World(rule=text)


def test_damaged_spellings_are_refused_or_read_back_the_same():
    rng, read = random.Random(1), 0
    for _ in range(5 * int(os.environ.get("LIFELOOM_FUZZ", 400))):
        text = list(rng.choice(SPELLINGS)[rng.randrange(2)])
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text) + 1)
            text[at : at + rng.randrange(3)] = rng.choice(
                [*"0123,,-.RCMSBNWGLH@#*f\0\u0663\xdf", ""]
            )
        try:
            rule = Rule.parse("".join(text))
        except CustomLifeException:
            continue
        again, read = Rule.parse(str(rule)), read + 1
        assert (again, str(again)) == (rule, str(rule))
    assert read > 50


@pytest.mark.parametrize("format", ["rle", "mc", "json", "xml"])
@pytest.mark.parametrize("suffix", ["", "T21,15", "P21,15"])
@pytest.mark.parametrize("rule", [BOSCO, "R2,C200,S3-9,B4-6,N#", "R1,C2,S3-9,B4-6,NL"])
def test_files_keep_the_world(rule, suffix, format):
    world = World.random((3, 4), 0.8, seed=1, rule=rule, surface=suffix)
    world.step(2 * (rule != BOSCO))
    again = loads(world.dumps(format))
    assert again == world
    again.step(2), world.step(2)
    assert again == world


def test_golly_s_files_have_sides_of_at_least_twice_the_range():
    assert loads(f"x = 1, y = 1, rule = {BOSCO}:T3,0\no!").size == (10, 10)


@pytest.mark.parametrize("suffix", ["T0,15", "P9,40"])
def test_only_snapshots_keep_other_sides(suffix):
    world = World.random(4, seed=1, rule=BOSCO, surface=suffix)
    assert loads(world.dumps("json")) == loads(world.dumps("xml")) == world
    with pytest.raises(CustomLifeException, match=r"twice the range; save it as one of \.xml"):
        world.dumps("rle")


def test_bgolly_runs_what_we_save(program):
    world = World.random((61, 47), 0.4, seed=1, rule="R4,C5,M1,S9..30,B12..20,NC", wrap=True)
    world.save("start.rle")
    command = [program("bgolly"), "-a", "Larger than Life", "-m", "9", "-o", "end.rle", "start.rle"]
    subprocess.run(command, check=True, capture_output=True, timeout=60)
    world.step(9)
    assert world.population
    assert np.array_equal(load("end.rle"), world)


def test_states_are_pictured_from_yellow_to_red():
    image = picture(loads("x = 3, y = 1, rule = R2,C4,S1,B1\nABC!")).convert("RGB")
    assert {(255, 255, 0), (255, 128, 0), (255, 0, 0)} <= {each for _, each in image.getcolors()}


def test_a_rule_of_range_one_with_another_base_is_another_rule():
    """Kernels that read the base's table are shared by the rules for which this gives equal results."""
    notated = BaseRule.parse("R1,C3,S2-3,B3,6")
    assert with_base(notated, LIFE) == BaseRule.parse("23/3/3")
