"""The files in `released` were saved by version 0.1.0, and must open whole in every later one."""

import shutil
from pathlib import Path

import pytest
from oracle import LIFE, RULES, Oracle, ages, counting, drawn, normalised

from lifeloom import About, census, load

RELEASED = Path(__file__).parent / "released"
WORLDS = {
    "plane": ("B3/S23", LIFE, {}),
    "finite": ("B3/S23", LIFE, {"size": (21, 12)}),
    "torus": ("B36/S23", RULES["B36/S23"], {"size": (20, 13), "wrap": True}),
    "aging": ("B3/S23", LIFE, {"max_age": 5}),
    "b0": ("B013/S238", counting({0, 1, 3}, {2, 3, 8}), {"size": (9, 8)}),
}
FILES = [path for path in sorted(RELEASED.iterdir()) if path.stem in WORLDS]


def test_every_format_is_among_the_released_files():
    assert len({path.suffix for path in FILES}) == 8


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_a_pattern(path):
    name, rule, settings = WORLDS[path.stem]
    world, oracle = load(path), Oracle.of(drawn(".**/**/.*", 5, 4), rule=rule, **settings).step(7)
    assert (world.rule, world.size, world.wrap, world.max_age) == (
        name,
        oracle.size,
        oracle.wrap,
        oracle.max_age,
    )
    if path.suffix == ".cells":
        assert normalised(ages(world)) == normalised(oracle.cells)
    else:
        assert ages(world) == oracle.ages
    assert world.generation == (7 if path.suffix in (".rle", ".mc", ".xml", ".json") else 0)
    assert path.suffix in (".txt", ".l06") or world.about == About("R", "A. Author", ("one", "two"))


def test_a_checkpoint():
    shutil.copy(RELEASED / "checkpoint.json", "mine.json")
    assert census(100, "released", checkpoint="mine.json") == census(100, "released")
