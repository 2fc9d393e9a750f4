"""The search for rules in which a pattern is a spaceship or an oscillator."""

from itertools import islice, product

import pytest
from oracle import HEXAGONAL, MOORE, Oracle, counting, live

from lifeloom import CustomLifeException, Pattern, Rule, search
from lifeloom.search import budget

GLIDER = Pattern.load("glider")


class Enough(Exception):
    pass


@pytest.fixture(autouse=True)
def every_poll_reports(monkeypatch):
    """Make the number of rules that `sample` tries independent of the machine's speed."""
    monkeypatch.setattr(budget, "REPORT_SECONDS", 0)


def cycle(cells, rule, generations):
    """Return the period and the displacement with which the oracle brings some cells back, or None."""
    oracle = Oracle.of(cells, rule=rule)
    for period in range(1, generations + 1):
        if len(oracle.step().cells) == len(cells):
            dx, dy = (a - b for a, b in zip(min(oracle.cells), min(cells), strict=True))
            if oracle.cells == {(x + dx, y + dy) for x, y in cells}:
                return period, dx, dy
    return None


def stepping(rule):
    """Return a rule as a function for the oracle, which reads the rule off single steps."""
    known = {}

    def next_state(live):
        key = frozenset(live)
        if key not in known:
            known[key] = Pattern.from_cells(key, rule=rule).after(1)[0, 0]
        return known[key]

    return next_state


def sample(pattern, rules_to_try, **arguments):
    """Return the results among the first rules of a search."""
    results = []

    def progress(status):
        tried = status.message.split()[0].replace(",", "")
        if tried.isdigit() and int(tried) > rules_to_try:
            raise Enough

    with pytest.raises(Enough):
        results.extend(search.rules(pattern, progress=progress, threads=1, **arguments))
    return results


def test_each_result_has_a_new_cycle_which_its_comment_states():
    results = list(islice(search.rules(GLIDER.shift(5, -9), generations=8, seed=3), 4))
    cycles = [cycle(live(each), stepping(each.rule), 8) for each in results]
    assert len({(period, *sorted((abs(dx), abs(dy)))) for period, dx, dy in cycles}) == 4
    for result, (period, dx, dy) in zip(results, cycles, strict=True):
        assert live(result) == live(GLIDER.shift(5, -9))
        ship = f"A spaceship of period {period} and displacement ({dx}, {dy})"
        assert result.about.comments == (ship if dx or dy else f"An oscillator of period {period}",)
    for threads in (1, 3):
        again = search.rules(GLIDER.shift(5, -9), generations=8, seed=3, threads=threads)
        assert list(islice(again, 4)) == results
    assert next(search.rules(GLIDER, generations=8, seed=4)).rule != results[0].rule


@pytest.mark.parametrize(
    ("text", "between", "born", "neighbours"),
    [("3o!", ("B3/S", "B3/S012"), 3, MOORE), ("2o!", ("B2/SH", "B2/S012H"), 2, HEXAGONAL)],
)
def test_a_small_range_gives_all_its_periods_and_no_still_life(text, between, born, neighbours):
    pattern = Pattern.loads(text)
    required, allowed = (Rule.parse(each).transitions for each in between)
    results = sample(pattern, 10_000, between=between, generations=6)
    assert all(required <= each.rule.transitions <= allowed for each in results)
    found = [cycle(live(pattern), stepping(each.rule), 6)[0] for each in results]
    assert len(found) == len(set(found)) and 1 not in found
    # The totalistic rules of the range are a part of it that the oracle can go through alone.
    totalistic = [
        counting({born}, {count for count in range(3) if flags[count]}, neighbours)
        for flags in product((0, 1), repeat=3)
    ]
    cycles = [cycle(live(pattern), rule, 6) for rule in totalistic]
    assert set() < {each[0] for each in cycles if each} - {1} <= set(found)


def test_a_range_of_one_rule_and_the_bound_on_the_period():
    life = ("Life", "Life")
    far_glider = GLIDER.shift(2**70, -(2**70))
    assert sample(far_glider, 10_000, between=life, generations=4) == [far_glider]
    assert sample(GLIDER, 10_000, between=life, generations=3) == []
    assert sample(Pattern.load("block"), 10_000, between=life) == []
    assert (
        next(search.rules(Pattern.load("copperhead"), life))
        .about.comments[0]
        .startswith("A spaceship of period 10")
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("glider",), "must be a Pattern"),
        ((GLIDER - GLIDER,), "no live cells"),
        ((GLIDER.copy(size=9),), "unbounded plane"),
        ((GLIDER | GLIDER.shift(500, 0),), "past the limit of 200"),
        ((GLIDER, ("B36/S23", "B3/S23")), "no rules lie between"),
        ((GLIDER, ("B03/S23", "B036/S23")), "B0"),
        ((GLIDER, None, 0), "at least 1"),
    ],
)
def test_bad_arguments_are_refused_by_the_call(arguments, message):
    with pytest.raises(CustomLifeException, match=message):
        search.rules(*arguments)
