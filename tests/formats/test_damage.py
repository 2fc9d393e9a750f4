"""A damaged file of any format either opens, or is refused with lifeloom's own error."""

import os
import random
import zipfile
from contextlib import suppress

import pytest
from rule_files import SEED, tint, zipped

from lifeloom import CustomLifeException, load, loads

FORMATS = ["rle", "mc", "lif", "l06", "cells", "txt", "xml", "json"]
SETTINGS = [
    {},
    {"rule": "B2-a/S12"},
    {"size": (75, 41)},
    {"size": (76, 40), "wrap": True},
    {"max_age": 5},
    {"size": (70, 45), "wrap": True, "max_age": 300},
]
SCRAPS = [
    *(b"9" * 25, b"\xff" * 4, b"\n", b"#P ", b"#R ", b" 0", b"\0", b"\xff", b"\xd9\xa3"),
    *b'- " :T [] null 1e999 $ ! { < @RULE #| / \\ pA PK\1\2 PK\6\6'.split(),
]

pytestmark = pytest.mark.filterwarnings("ignore")


def damaged(seeds):
    rng = random.Random(seeds[0])
    for _ in range(int(os.environ.get("LIFELOOM_FUZZ", 400))):
        data = bytearray(rng.choice(seeds))
        for _ in range(rng.randint(1, 3)):
            at, other = rng.randrange(len(data) + 1), rng.choice(seeds)
            insert = rng.choice(
                [b"", rng.randbytes(1), rng.choice(SCRAPS), other[rng.randrange(len(other)) :][:9]]
            )
            data[at : at + rng.choice([0, 1, len(insert), len(insert), 5, 9999])] = insert
        yield bytes(data)


def survivors(seeds):
    """Open damaged copies of some files, and produce the worlds of those that are not refused."""
    for data in damaged(seeds):
        with suppress(CustomLifeException):
            yield loads(data, memory=2**24)


@pytest.mark.parametrize("kind", FORMATS)
def test_two_state_files(kind):
    seeds, stepped = [], 0
    for world in (load(name, **options) for name in ("acorn", "pulsar") for options in SETTINGS):
        with suppress(CustomLifeException):
            seeds.append(world.dumps(kind).encode())
    for world in survivors(seeds):
        with suppress(CustomLifeException):
            world.step(2)
            stepped += 1
    assert stepped


@pytest.mark.parametrize("kind", ["rle", "mc", "xml", "json"])
def test_files_with_their_rule_can_be_saved_again(kind):
    text = "x = 3, y = 2, rule = Tint\nA.H$2B!\n" + tint(2)
    worlds = list(survivors([loads(text).dumps(kind).encode()]))
    assert worlds
    for world in worlds:
        assert loads(world.dumps(kind)) == world


def test_mcell():
    assert list(survivors([b"#MCell 4\n#RULE 345/2/60\n#BOARD 9x6\n#WRAP 1\n#L 2A.aB$\n#L 3C\n"]))


def test_zips():
    members = {"a/seed.rle": SEED, "Tint.rule": tint(2), "\u00e9.txt": "notes"}
    assert list(survivors([zipped(members), zipped(members, zipfile.ZIP_STORED)]))
