"""What `Pattern`, `World`, `Grid` and `Rule` show to users, and how they agree with each other."""

import os
import pickle
import re
from pathlib import Path

import numpy as np
import pytest

from lifeloom import CustomLifeException, Grid, Pattern, Rule, World, census, load

MANUAL = "\n".join(
    (Path(__file__).parents[1] / "docs" / name).read_text(encoding="utf-8")
    for name in ("python.md", "patterns.md", "rules.md")
)
BOSCO = "R5,C0,M1,S34..58,B34..45,NM"


@pytest.mark.parametrize(
    "make",
    [
        World,
        lambda: Pattern.load("glider"),
        lambda: Grid(3),
        lambda: Rule.parse("Life"),
        lambda: load("glider", rule="WireWorld").rule,
        lambda: Pattern.load("blinker").statistics().min_rule,
        lambda: census([Pattern.load("block")]).rule,
    ],
)
def test_every_public_name_is_in_the_manual(make):
    code = " ".join(re.findall(r"(?s)```.*?```|`[^`]+`", MANUAL))
    names = {name for name in dir(make()) if not name.startswith("_")}
    assert names and names - set(re.findall(r"\w+", code)) == set()


@pytest.mark.parametrize("text", ["Life", "345/2/4", "LifeHistory", "wireworld", BOSCO])
def test_a_rule_hashes_as_its_canonical_text(text):
    rule = Rule.parse(text)
    assert {str(rule): 1}[rule] == 1 and rule == text
    assert pickle.loads(pickle.dumps(rule)) == rule


def test_comparing_a_rule_with_text_never_touches_the_disk(monkeypatch):
    life, wires = Rule.parse("Life"), Rule.parse("WireWorld")
    with monkeypatch.context() as patch:
        for name in ("scandir", "listdir", "stat"):
            patch.setattr(os, name, None)
        answers = [wires == "WIREWORLD", life == "23/3", life == "WireWorld", wires == "Nothing"]
    assert answers == [True, True, False, False]


def test_two_rule_files_of_one_name_stay_apart():
    keep = Rule.from_function(lambda cell, _: cell, 2, "vonNeumann", name="Twin")
    kill = Rule.from_function(lambda cell, _: 0, 2, "vonNeumann", name="Twin")
    assert keep != kill and len({keep, kill}) == 2
    results = [Pattern.from_cells([(0, 0)], rule=rule).after(1) for rule in (keep, kill)]
    assert [each.population for each in results] == [1, 0]


@pytest.mark.parametrize(
    "options",
    [{}, {"size": 20, "wrap": True, "max_age": 9}, {"size": (None, 20)}, {"rule": "LifeHistory"}],
)
def test_a_world_and_its_pattern_agree(options):
    world = load("glider", **options)
    world.step(4)
    pattern = world.pattern()
    properties = [name for name in dir(Pattern) if isinstance(getattr(Pattern, name), property)]
    assert {"frame", "extent", "generation"} <= set(properties)
    for box in [(0, 0, 11, 11), (17, 17, 1, 1)]:
        cropped = world.crop(box)
        assert cropped.pattern() == pattern.crop(box) and cropped.generation == 4
        for name in properties:
            assert getattr(world, name) == getattr(pattern, name)
            assert getattr(cropped, name) == getattr(pattern.crop(box), name)


def test_a_grid_takes_a_rule_a_density_and_a_pattern():
    assert [Grid(6, density=each).population for each in (0, 1)] == [0, 36]
    seeds = Grid(4, [(1, 1), (2, 1)], rule="B2/S")
    seeds.step()
    assert str(seeds) == "-**-\n----\n-**-\n----"
    blinker = Pattern.loads("3o!", rule="HighLife").shift(-40, 7)
    assert str(Grid(3, blinker)) == "---\n***\n---"
    assert np.asarray(Grid(blinker)).tolist() == [[True] * 3]
    assert Grid(blinker).world.rule == "HighLife"
    assert Grid(blinker.copy(size=5, wrap=True)).world.wrap


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Grid(3, [(0, 0)], density=0.5), "not both"),
        (lambda: Grid(Pattern.from_cells([])), "no size"),
        (lambda: Grid(2, Pattern.load("glider")), "does not fit"),
    ],
)
def test_a_grid_refuses_what_it_cannot_hold(make, cause):
    with pytest.raises(CustomLifeException, match=cause):
        make()


def test_advice_for_programs_stays_out_of_the_window():
    error = CustomLifeException("too big", for_programs=" (--memory)", for_window=" (Preferences)")
    error = pickle.loads(pickle.dumps(error.with_prefix("a.rle: ")))
    assert str(error) == "a.rle: too big (--memory)"
    assert error.window_message() == "a.rle: too big (Preferences)"
