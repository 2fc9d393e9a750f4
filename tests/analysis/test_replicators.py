"""What `outcome()` says of replicators, and of patterns that only hold one for a while."""

import pytest
from oracle import Oracle, counting, live, normalised

from lifeloom import Pattern, Rule

HIGHLIFE = "B36/S23"
REPLICATOR = Pattern.load("highlife-replicator")


def summary(pattern):
    outcome = pattern.outcome()
    return outcome.kind, outcome.mechanism, outcome.period


@pytest.mark.parametrize("age", [0, 5, 1000])
def test_the_highlife_replicator_at_any_age(age):
    assert summary(REPLICATOR.after(age)) == ("growing", "replicator", 12)
    assert str(REPLICATOR.outcome()) == "growing, period 12, replicator"


@pytest.mark.parametrize(
    ("cells", "born", "stays", "copies"),
    [("o!", "1", "", 4), ("3o$o2bo$2b2o!", "1357", "1357", 8), ("2o$o!", "1357", "02468", 9)],
)
def test_replicators_that_spread_over_the_plane(cells, born, stays, copies):
    pattern = Pattern.load(cells, rule=f"B{born}/S{stays}")
    kind, mechanism, period = summary(pattern)
    assert (kind, mechanism) == ("growing", "replicator")
    rule = counting(set(map(int, born)), set(map(int, stays)))
    later = Oracle.of(live(pattern), rule=rule).step(4 * period).cells
    assert len(later) == copies * pattern.population
    left, top = min(x for x, _ in later), min(y for _, y in later)
    corner = {(x, y) for x, y in later if x - left < 4 and y - top < 4}
    assert normalised(corner) == normalised(live(pattern))


@pytest.mark.parametrize(
    ("cells", "rule"), [("2o!", "B2a/S"), ("o!", "R2,C2,S1,3,5,7,B1,3,5,7,N+")]
)
def test_replicators_of_other_families(cells, rule):
    assert summary(Pattern.load(cells, rule=rule)) == ("growing", "replicator", 1)


def test_parts_that_a_replicator_never_meets_are_counted():
    block, glider = (Pattern.load(name, rule=HIGHLIFE) for name in ("block", "glider"))
    outcome = (REPLICATOR | block.shift(700, 0) | glider.shift(0, 300)).outcome()
    assert outcome.objects == {"zz_REPLICATOR": 1, "xs4_33": 1, "xq4_153": 1}


@pytest.mark.parametrize("number", [24, 895, 924, 986])
def test_a_replicator_that_comes_out_of_a_soup_keeps_spreading(number):
    soup = Pattern.load(f"soup:a:{number}@{HIGHLIFE}")
    assert summary(soup) == ("growing", "replicator", 12)
    assert soup.after(12_000).population > 3 * soup.after(500).population


def test_a_replicator_that_is_kept_in_check_is_not_growing():
    assert summary(Pattern.load("bomber")) == ("spaceship", None, 48)
    assert Pattern.load("highlife-replicator", size=64, wrap=True).outcome().kind != "growing"


def test_a_replicator_is_not_reported_while_something_lies_in_its_way():
    block = Pattern.load("block", rule=HIGHLIFE)
    fenced = REPLICATOR | block.shift(900, 900) | block.shift(-900, -900)
    assert fenced.outcome(4000).kind == "undecided"  # The copies reach the blocks after 5,000.


def test_ash_that_a_row_has_made_and_passes_by_is_counted():
    start = REPLICATOR | Pattern.load("blinker", rule=HIGHLIFE).shift(61, 64)
    objects = start.outcome().objects
    assert objects.pop("zz_REPLICATOR") == 1
    assert objects
    later = start.after(2**14)
    for code, count in objects.items():
        assert len(later.find(Pattern.load(code, rule=HIGHLIFE), orientations=True)) == count


COPY, PARENT, WALL, ERASER, SLOW_SHIP, STATES = 1, 2, 3, 4, 5, 21


def with_an_eraser(cell, near):
    """A row of copies spreads at c/2. A ship at c/16 turns a wall into an eraser, which goes east at c."""
    west, east = near
    ship_arrives = west == STATES - 1
    if west == ERASER or (cell == WALL and ship_arrives):
        return ERASER
    if cell >= SLOW_SHIP:
        return (cell + 1) % STATES
    if cell in (COPY, WALL, ERASER):
        return {COPY: PARENT, WALL: WALL, ERASER: 0}[cell]
    if ship_arrives:
        return SLOW_SHIP
    return COPY if (west == PARENT) != (east == PARENT) else 0


def test_a_free_end_that_something_will_overtake_from_behind_is_not_growing():
    rule = Rule.from_function(with_an_eraser, STATES, "oneDimensional")
    row = Pattern.load("C2.A!", rule=rule)
    assert summary(row) == ("growing", "replicator", 2)
    doomed = row | Pattern.load("E!", rule=rule).shift(-140, 0)
    assert doomed.after(10_000).population == 1
    assert summary(doomed) == ("spaceship", None, 1)
