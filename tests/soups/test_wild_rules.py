"""The census under a budget, under explosive rules, with replicators, and when it is interrupted."""

import hashlib
import json
from collections import Counter
from pathlib import Path

import pytest
from oracle import live

from lifeloom import CensusInterrupted, CustomLifeException, Pattern, World, census, load


def objects_of(soups):
    return sum((Counter(load(soup).outcome().objects) for soup in soups), Counter())


def test_the_soups_that_do_not_explode_are_counted():
    rule = "B34w/S2-a3"
    found = census(8, "a", rule=rule)
    soups = [f"soup:a:{number}@{rule}" for number in range(8)]
    large = [soup for soup in soups if Pattern.load(soup).after(1600).population > 20_000]
    assert found.unresolved == large
    assert 0 < found.exploded == len(large) < 8
    assert found.objects == objects_of(set(soups) - set(large))
    assert "Most soups" not in str(found)


def test_a_census_says_when_most_soups_explode(cli):
    with pytest.warns(UserWarning, match="Most soups of B2/S explode"):
        found = census(30, rule="B2/S", max_population=1000)
    assert (found.soups, len(found.unresolved), found.exploded) == (30, 30, 30)
    assert "and 5 more" in str(found)
    assert len(json.loads(found.to_json())["unresolved"]) == 30
    status, output, _ = cli("census", "--soups", 3, "--rule", "B2/S")
    assert status == 0
    assert "Most soups of B2/S explode: 3 of 3" in output


def test_max_generations_leaves_out_just_the_soups_that_settle_later(cli):
    soups = [f"soup:late:{number}" for number in range(60)]
    lifespans = {soup: load(soup).outcome().settled_at for soup in soups}
    limit = sorted(lifespans.values())[30]
    found = census(60, "late", max_generations=limit)
    assert found.unresolved == [soup for soup in soups if lifespans[soup] > limit]
    assert found.objects == objects_of(soup for soup in soups if lifespans[soup] <= limit)
    assert (found.exploded, max(found.longest_lived.values())) == (0, limit)
    assert cli("census", "--soups", 60, "--seed", "late", "-g", limit)[1] == f"{found}\n"


def test_max_population_gives_up_a_soup_that_stays_larger(cli):
    soups = {"acorn": load("acorn"), "pi": load("pi-heptomino")}  # They end with 633 and 55 cells.
    found = census(soups, max_population=400)
    assert (found.unresolved, found.exploded) == (["acorn"], 1)
    assert found.objects == soups["pi"].outcome().objects
    assert not census(soups, max_population=2000).unresolved
    assert "unresolved,,1,,acorn" in cli("census", "acorn", "--max-population", 400, "--csv")[1]


@pytest.mark.parametrize("budget", [{"max_generations": 0}, {"max_population": "many"}])
def test_a_bad_budget_is_refused(budget):
    with pytest.raises(CustomLifeException, match=next(iter(budget))):
        census(1, **budget)


@pytest.mark.parametrize("key", ["max_generations", "max_population"])
def test_a_checkpoint_keeps_to_its_budget(key):
    census(5, checkpoint="saved.json", **{key: 300})
    with pytest.raises(CustomLifeException, match=f"{key} 300, not"):
        census(30, checkpoint="saved.json")
    assert census(30, checkpoint="saved.json", **{key: 300}) == census(30, **{key: 300})


def test_a_checkpoint_of_version_2_has_the_default_budget_and_gains_its_replicator():
    Path("old.json").write_text(
        '{"format": "lifeloom census checkpoint", "version": 2, "seed": "a", "rule": "B36/S23", '
        '"symmetry": "C1", "soups": 25, "counts": {"xs4_33": 9}, "samples": {"xs4_33": 1}, '
        '"slowest": [], "unresolved": [24]}'
    )
    with pytest.raises(CustomLifeException, match="max_generations 100,000, not 500"):
        census(25, "a", rule="B36/S23", checkpoint="old.json", max_generations=500)
    found = census(25, "a", rule="B36/S23", checkpoint="old.json")
    assert (found.objects, found.unresolved) == ({"xs4_33": 9, "zz_REPLICATOR": 1}, [])


def test_ctrl_c_gives_the_counts_so_far():
    def interrupt(done):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(CensusInterrupted) as caught:
        census(10**9, "stop", progress=interrupt)
    so_far = caught.value.census
    assert so_far.objects
    assert so_far == census(so_far.soups, "stop")


def test_ctrl_c_prints_the_counts_so_far(cli, monkeypatch):
    def interrupt(done):
        if done:
            raise KeyboardInterrupt

    monkeypatch.setattr("lifeloom.cli.feedback.do_nothing", interrupt)
    status, output, errors = cli("census", "--soups", "1e9", "--json")
    soups = json.loads(output)["soups"]
    assert (status, output) == (130, census(soups).to_json() + "\n")
    assert f"interrupted after {soups} soups" in errors


def test_a_highlife_census_counts_its_replicators():
    found = census(1000, "a", rule="B36/S23")
    assert not found.unresolved
    assert found.objects["zz_REPLICATOR"] == 6
    assert found.samples["zz_REPLICATOR"] == "soup:a:24@B36/S23"


@pytest.mark.parametrize("shape", ["8x32", "4x64", "2x128", "1x256"])
def test_oblong_soups(shape):
    columns = int(shape.partition("x")[2])
    cells = set()
    for index, byte in enumerate(hashlib.sha256(b"long3").digest()):
        y, from_right = divmod(8 * index, columns)
        cells |= {(columns - 8 - from_right + bit, y) for bit in range(8) if byte >> bit & 1}
    assert live(load(f"soup:long:3/{shape}")) == cells
    found = census(4, "long", symmetry=shape)
    assert found.objects == objects_of(f"soup:long:{number}/{shape}" for number in range(4))
    assert census([World.from_cells(cells)]).objects.keys() <= found.objects.keys()


def test_g1_soups_are_the_plain_ones():
    assert load("soup:s:7/G1") == load("soup:s:7")
    assert census(9, symmetry="g1").objects == census(9).objects


@pytest.mark.parametrize(
    ("failing", "error"),
    [("lifeloom.soups.workers.count_batch", MemoryError), ("threading.Thread.start", RuntimeError)],
)
def test_a_lack_of_memory_is_a_clear_error_and_keeps_the_checkpoint(failing, error, monkeypatch):
    def fail(*_):
        raise error

    census(30, checkpoint="saved.json")
    with monkeypatch.context() as patch:
        patch.setattr(failing, fail)
        with pytest.raises(CustomLifeException, match=r"memory after 30 soups.*saved\.json"):
            census(60, checkpoint="saved.json")
    assert census(60, checkpoint="saved.json") == census(60)


def test_long_periods_and_ships_between_tiles_are_counted_in_batches(monkeypatch):
    rule = "B3/S2-i34q"
    found = {n: load(f"soup:sizes:{n}@{rule}").outcome() for n in range(30, 72)}
    soups = {str(n): load(f"soup:sizes:{n}@{rule}") for n in found}
    monkeypatch.setattr("lifeloom.soups.batches.count_one_soup", None)
    counted = census(soups)
    assert counted.objects == sum((Counter(each.objects) for each in found.values()), Counter())
    assert {"xp160_3v", "xq5_27"} <= counted.objects.keys()
    lifespans = sorted((each.settled_at for each in found.values()), reverse=True)
    assert list(counted.longest_lived.values()) == lifespans[:5]
    # One of these ships is always on the border between two tiles.
    ships = [load("xq5_27", rule=rule).pattern().rotate().shift(0, y) for y in range(32)]
    block = load("block", rule=rule).pattern().shift(-50, -50)
    assert census([ship | block for ship in ships]).objects == {"xq5_27": 32, "xs4_33": 32}


def test_a_long_period_does_not_hide_a_distant_collision():
    soup = Pattern.load("pentadecathlon") | Pattern.load("glider").shift(-600, -600)
    objects = soup.outcome().objects
    assert objects != {"xp15_4r4z4r4": 1, "xq4_153": 1}
    assert census(soup).objects == objects


@pytest.mark.parametrize("rule", ["B3/S", "B3/S13"])
def test_the_longest_lived_soups_are_found_when_all_settle_soon(rule):
    soups = [f"soup:a:{number}@{rule}" for number in range(300)]
    lifespans = [(soup, load(soup).outcome().settled_at) for soup in soups]
    lifespans.sort(key=lambda pair: -pair[1])
    assert list(census(300, seed="a", rule=rule).longest_lived.items()) == lifespans[:5]


def test_a_soup_that_settles_late_among_many_gliders_is_unresolved():
    soup = load("soup:released:15")
    assert soup.outcome().settled_at > 7000
    assert census([soup], max_generations=7000).unresolved == ["soups[0]"]


@pytest.mark.parametrize(("number", "apgcode"), [(858, "xp160_3v"), (1167, "xq5_27")])
def test_soups_with_unusual_periods_do_not_crowd_out_the_longest_lived(number, apgcode):
    soup = load(f"soup:z:{number}@B3/S2-i34q")
    outcome = soup.outcome()
    assert apgcode in outcome.objects
    assert list(census([soup] * 40).longest_lived.values()) == [outcome.settled_at] * 5
