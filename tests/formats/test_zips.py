"""Zips of patterns and rules."""

import gzip
import json
import pickle
import struct
import tracemalloc
import zipfile
from pathlib import Path

import pytest
from rule_files import SEED, put, tint, tinted, zipped

from lifeloom import CustomLifeException, SeveralPatterns, load, loads

SEVERAL = {"ships/glider.rle": "bo$2bo$3o!", "a #1.rle": "3o!", "old\\Block.cells": "OO\nOO\n"}


def test_a_lone_pattern_opens_with_its_rule_and_nothing_is_unpacked():
    put("Tint.rule", tint(2))
    clutter = ["__MACOSX/seed.rle", "._seed.rle", "README.txt", "init.lua", "empty/"]
    members = {"seed.rle.gz": gzip.compress(SEED.encode()), "../rules/Tint.rule": tint(3)}
    data = zipped(dict.fromkeys(clutter, "") | members)
    assert tinted(load(put("lone.zip", data))) == tinted(loads(data)) == 3
    assert tinted(load(put("bare", zipped({"seed.txt": SEED})))) == 2
    assert sorted(path.name for path in Path().iterdir()) == ["Tint.rule", "bare", "lone.zip"]


def test_the_rule_in_a_patterns_own_folder_wins():
    members = {f"{state}/Tint.rule": tint(state) for state in (2, 3, 4)}
    put("versions.zip", zipped(members | {f"{state}/seed.rle": SEED for state in (2, 3, 4)}))
    assert [tinted(load(f"versions.zip#{state}/seed.rle")) for state in (2, 3, 4)] == [2, 3, 4]
    with pytest.raises(SeveralPatterns, match="has 3 patterns"):
        load("versions.zip#seed.rle")


def test_several_patterns_are_listed_and_each_opens():
    with pytest.raises(SeveralPatterns, match=r"all#\.zip#ships/glider\.rle") as caught:
        load(put("all#.zip", zipped(SEVERAL)))
    several = pickle.loads(pickle.dumps(caught.value))
    assert several.members == ["a #1.rle", "old/Block.cells", "ships/glider.rle"]
    assert [load(source).population for source in several.sources] == [3, 4, 5]
    assert load("all#.zip#block.cells").population == 4


def test_the_command_line_lists_and_identifies_them(cli):
    put("all.zip", zipped(SEVERAL | {"\x1b[2J\n.rle": "o!"}))
    status, _, listing = cli("run", "all.zip")
    assert (status, listing.splitlines()[1:3]) == (1, ["  all.zip# [2J .rle", "  all.zip#a #1.rle"])
    assert cli("run", "all.zip#a #1.rle")[:2] == (0, "*\n*\n*\n")
    found = json.loads(cli("identify", "all.zip", "--json")[1])
    assert [each["kind"] for each in found[1:]] == ["oscillator", "stable", "spaceship"]


def patched(data, offset, layout, value):
    """Return a zip in which a field of the last entry in the directory has been changed."""
    data = bytearray(data)
    struct.pack_into(layout, data, data.rindex(b"PK\1\2") + offset, value)
    return bytes(data)


ONE = zipped({"one.rle": "3o!"})


@pytest.mark.parametrize(
    ("data", "member", "message"),
    [
        (zipped(SEVERAL), "#gun.rle", "has no 'gun.rle'; it has 'a #1.rle'"),
        (zipped({"make.lua": ""}), "", "runs no scripts; it has 'make.lua'"),
        (zipped({}), "", "it has nothing"),
        (zipped({"one.rle": "2o$q!"}), "", r"it\.zip#one\.rle, line 1"),
        (zipped({"a.rle": SEED}), "", r"'Tint\.rule' in it\.zip, "),
        (zipped({"a.rle": SEED, "Tint.rule": "@RULE Tint"}), "", r"it\.zip#Tint\.rule, line 1"),
        (zipped({"in.zip": ONE}), "#in.zip", "unpack"),
        (zipped({"one.rle": "3o!"}, zipfile.ZIP_BZIP2), "", "unusual way"),
        (ONE[:-30], "", "damaged zip"),
        (patched(ONE, 8, "<H", 1), "", "encrypted"),
        (patched(ONE, 24, "<L", 2**29), "", "past the limit"),
        (patched(zipped({"a.rle": SEED, "Tint.rule": ""}), 24, "<L", 2**24), "", "smaller rule"),
        (ONE + b"PK\1\2" * 2**17, "", "files in it.zip is past the limit"),
    ],
    ids=range(13),
)
def test_errors_give_their_cause(data, member, message):
    put("it.zip", data)
    with pytest.raises(CustomLifeException, match=message):
        load(f"it.zip{member}")


def test_a_member_that_understates_its_size_is_not_expanded():
    data = patched(zipped({"big.rle": b" " * 2**25}), 24, "<L", 100)
    loads(ONE)
    tracemalloc.start()
    try:
        with pytest.raises(CustomLifeException, match="damaged zip"):
            loads(data)
        assert tracemalloc.get_traced_memory()[1] < 2**21
    finally:
        tracemalloc.stop()
