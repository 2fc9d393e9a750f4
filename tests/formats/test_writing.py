"""A saved file reopens as the same world, suits other programs, and never damages the old file."""

import json
import os
import random
import subprocess
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from oracle import ages, live, normalised, scattered

import lifeloom
from lifeloom import About, CustomLifeException, World, load, loads

SCHEMAS = Path(lifeloom.__file__).parent / "schemas"
EXAMPLES = Path(__file__).parents[2] / "examples"
WORLDS = {
    "plane": ({}, "rle mc lif l06 cells xml json"),
    "rule": ({"rule": "B2-a/S12"}, "rle mc xml json"),
    "finite": ({"size": (75, 41)}, "rle mc txt xml json"),
    "torus": ({"size": (76, 40), "wrap": True}, "rle mc xml json"),
    "aging": ({"max_age": 5}, "xml json"),
    "aging torus": ({"size": (70, 45), "wrap": True, "max_age": 300}, "xml json"),
}
FORMATS = ["rle", "mc", "lif", "l06", "cells", "txt", "xml", "json"]


def some_world(kind, seed):
    rng, options = random.Random(seed), WORLDS[kind][0]
    corner = (0, 0) if "size" in options else (rng.choice([0, -33, 10**15]), rng.randint(-99, 99))
    cells = scattered(
        rng, rng.randint(0, 70), rng.randint(1, 40), rng.choice([0.02, 0.4, 1]), *corner
    )
    world = World.from_cells(cells, **options)
    world.step(seed % 4)
    return world


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("extension", FORMATS)
@pytest.mark.parametrize("kind", WORLDS)
def test_a_save_reopens_as_the_same_world_or_is_refused(kind, extension):
    for seed in range(12):
        world, path = some_world(kind, seed), Path(f"{seed}.{extension}" + ".gz" * (seed % 2))
        if extension not in WORLDS[kind][1].split():
            with pytest.raises(CustomLifeException, match=r"\.xml, \.json.*--cells-only"):
                world.save(path)
            assert not path.exists()
            world.save(path, cells_only=True)
            assert normalised(live(load(path))) == normalised(live(world))
            continue
        world.save(path)
        other = load(path)
        assert (other.rule, other.size, other.wrap, other.max_age) == (
            world.rule,
            world.size,
            world.wrap,
            world.max_age,
        )
        assert (
            normalised(live(other)) == normalised(live(world))
            if extension == "cells"
            else ages(other) == ages(world)
        )
        assert other.generation == (
            world.generation if extension in ("rle", "mc", "xml", "json") else 0
        )


@pytest.mark.parametrize("extension", ["rle", "mc", "lif", "l06", "xml", "json"])
def test_cells_far_apart_and_far_away(extension):
    world = World.from_cells([(10**30, -5), (10**30 + 10**15, 10**12)])
    other = loads(world.dumps(extension))
    assert (other.population, other.bounding_box, other[10**30, -5]) == (
        2,
        world.bounding_box,
        True,
    )


HOSTILE = st.text(
    st.sampled_from("ab \n\r\x1b\x85\u2028#!$o*<>&\"'?-\\é") | st.characters(), max_size=20
)


@pytest.mark.parametrize("extension", ["rle", "mc", "lif", "cells", "xml", "json"])
@given(name=HOSTILE, author=HOSTILE, comment=HOSTILE)
def test_names_and_comments_survive_and_stay_in_their_lines(extension, name, author, comment):
    world = load("glider")
    world.about = About(f"N{name}?>", author, ("First", f"C{comment}\nx = 1, y = 1\no!"))
    text = world.dumps(extension)
    other = loads(text)
    assert (other.about, live(other)) == (world.about, live(world))
    assert "\x1b" not in text


@pytest.mark.parametrize("extension", ["rle", "mc", "lif", "cells", "xml", "json"])
def test_an_indented_comment_keeps_its_indentation(extension):
    world = load("glider")
    world.about = About(comments=(" one", "none", "   three"))
    assert loads(world.dumps(extension)).about.comments == (" one", "none", "   three")


def test_rle_is_written_as_others_write_it():
    assert load("xq4_153").dumps().endswith("x = 3, y = 3, rule = B3/S23\n3o$2bo$bo!\n")
    assert max(map(len, World.random(300, seed=1).dumps().splitlines())) <= 70


def test_a_run_longer_than_can_be_read_is_written_in_parts():
    world = World.random((2**24 + 40, 1), density=1)
    assert loads(world.dumps()).population == 2**24 + 40


def test_a_plain_snapshot_has_nothing_that_headway_does_not_know():
    world = World.from_cells([(2, 1)], size=(4, 3))
    assert json.loads(world.dumps("json")) == {
        "world": {"width": "4", "height": "3", "generations": "0", "cells": [{"x": "2", "y": "1"}]}
    }
    world.about = About("Dot")
    root = etree.fromstring(world.dumps("xml").encode())
    assert [(element.tag, dict(element.attrib)) for element in root.iter()] == [
        ("world", {"width": "4", "height": "3", "generations": "0"}),
        ("cell", {"x": "2", "y": "1"}),
    ]


def test_examples_and_fresh_saves_follow_the_schemas(program):
    for kind in WORLDS:
        for extension in ("xml", "json"):
            some_world(kind, 1).save(f"{kind}.{extension}")
    far = load("glider")
    far.step(2**100)
    far.save("far.xml")
    xml, documents = (
        [*EXAMPLES.glob(pattern), *Path().glob(pattern)] for pattern in ("*.xml", "*.json")
    )
    assert min(len(xml), len(documents)) > len(WORLDS)
    subprocess.run(
        [program("xmllint"), "--noout", "--schema", SCHEMAS / "snapshot.xsd", *xml],
        check=True,
        timeout=60,
    )
    for path in documents:
        jsonschema.validate(
            json.loads(path.read_text()), json.loads((SCHEMAS / "snapshot.schema.json").read_text())
        )


def test_the_examples_open():
    assert (
        live(load(EXAMPLES / "pulsar.xml"))
        == live(load(EXAMPLES / "pulsar.json"))
        == live(load("pulsar", size=21))
    )
    assert load(EXAMPLES / "far-glider.json").bounding_box == (25 * 10**10, 25 * 10**10, 3, 3)
    torus = load("r-pentomino", size=(24, 16), wrap=True, max_age=20)
    torus.step(30)
    assert ages(load(EXAMPLES / "aging-torus.xml")) == ages(torus)


@pytest.mark.parametrize("extension", ["rle", "mc"])
@pytest.mark.parametrize("kind", ["plane", "rule", "finite", "torus"])
def test_golly_reads_our_files_and_agrees(program, kind, extension):
    rng, options = random.Random(kind), WORLDS[kind][0]
    world = World.from_cells(
        scattered(rng, 30, 20, 0.4, *((40, 0) if "size" in options else (-70, 11))), **options
    )
    world.save(f"ours.{extension}")
    command = [
        program("bgolly"),
        "-a",
        "HashLife",
        "-m",
        "60",
        "-i",
        "1",
        "-o",
        "theirs.mc",
        f"ours.{extension}",
    ]
    subprocess.run(command, check=True, capture_output=True, timeout=60)
    world.step(60)
    theirs = load("theirs.mc")
    assert (live(theirs), theirs.size, theirs.wrap, theirs.generation) == (
        live(world),
        world.size,
        world.wrap,
        60,
    )


@pytest.mark.posix
@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("kept.rle", "lifeloom.World.random(300, seed=1)"),
        ("kept.npy", "lifeloom.World.random(300, seed=1)"),
        ("kept.png", "lifeloom.World.random(300, seed=1).pattern()"),
        ("kept.mc", "lifeloom.load('wireworld-clock')"),
        ("kept.rule", "lifeloom.Rule.parse('WireWorld')"),
    ],
)
def test_a_full_disk_leaves_the_old_file_whole(python, name, saved):
    printed = python(
        "import lifeloom, resource\n"
        f"saved = {saved}; saved.save({name!r}); open({name!r}, 'w').write('3o!')\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n"
        f"try: saved.save({name!r})\n"
        "except lifeloom.CustomLifeException as error: print(error)"
    )
    assert printed.startswith(f"cannot write {name}")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [(name, "3o!")]


@pytest.mark.posix
def test_a_pipe_is_written_in_place():
    os.mkfifo("pipe.rle")
    with os.fdopen(os.open("pipe.rle", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        load("glider").save("pipe.rle")
        assert (reader.read(), Path("pipe.rle").is_fifo()) == (load("glider").dumps(), True)


def test_a_save_waits_for_a_reader_to_let_go(monkeypatch):
    refusals, replace = [PermissionError(13, "in use")] * 2, Path.replace

    def as_on_windows(draft, target):
        if refusals:
            raise refusals.pop()
        return replace(draft, target)

    glider = load("glider")
    glider.dumps()
    monkeypatch.setattr(Path, "replace", as_on_windows)
    glider.save("held.rle")
    assert (refusals, load("held.rle").population) == ([], 5)


@pytest.mark.posix
def test_a_save_keeps_links_and_permissions():
    target, link = Path("target.rle"), Path("link.rle")
    target.touch(0o600)
    link.symlink_to(target)
    load("glider").save(link)
    assert (link.is_symlink(), target.stat().st_mode & 0o777, load(target).population) == (
        True,
        0o600,
        5,
    )
