"""Large files are read correctly, and within the memory limit."""

import gzip
import io
import json
import re
import tracemalloc
from pathlib import Path

import pytest
from oracle import drawn, live

from lifeloom import CustomLifeException, World, loads
from lifeloom.api.queries import as_pattern_data
from lifeloom.formats import reading
from lifeloom.formats.source_text import Hints

MB = 2**20


def peak_of(action):
    """Return the most bytes that a call has reserved at once, whether or not it wrote to them."""
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def snapshot(extension, cells, **world):
    if extension == "json":
        return json.dumps({"world": {"cells": cells, **world}}).replace("{", "\n{")

    def attributes(fields):
        return " ".join(f'{name}="{value}"' for name, value in fields.items())

    lines = "".join(f"<cell {attributes(cell)}></cell>\n" for cell in cells)
    return f"\n\n<world {attributes(world)}>\n{lines}</world>"


@pytest.mark.parametrize(("extension", "side"), [("rle", 3000), ("json", 500), ("xml", 500)])
def test_reading_takes_a_few_times_the_size_of_the_file(extension, side):
    world, path = World.random(side, seed=1), Path(f"soup.{extension}")
    world.save(path)
    assert reading.read(path).content.matches(as_pattern_data(world).content.blocks())
    assert peak_of(lambda: reading.read(path)) < 5 * path.stat().st_size


@pytest.mark.parametrize("extension", ["rle", "mc", "lif", "l06", "cells", "txt", "xml", "json"])
def test_a_file_that_needs_more_than_the_memory_given_is_refused(extension):
    world = World.random(300, seed=1)
    data = world.dumps(extension, cells_only=True).encode()
    Path("soup").write_bytes(data)
    for read in (
        lambda memory: reading.read("soup", Hints(memory)),
        lambda memory: reading.read_bytes(gzip.compress(data), "soup", Hints(memory)),
        lambda memory: reading.read_stream(io.BytesIO(data), "soup", Hints(memory)),
    ):
        assert read(16 * MB).content.population == world.population
        with pytest.raises(CustomLifeException, match=r"reading soup needs.*--memory"):
            read(len(data))


@pytest.mark.parametrize(
    "data",
    [b"16000000o$" * 16 + b"!", b"o99b" * 10**6 + b"!", gzip.compress(b"b" * 10**8)],
    ids=["long runs", "scattered cells", "gzip"],
)
def test_a_small_file_that_expands_is_refused_within_the_memory_given(data):
    def read():
        with pytest.raises(CustomLifeException, match="memory limit"):
            reading.read_bytes(data, "it", Hints(40 * MB))

    loads("o!")
    assert peak_of(read) < 40 * MB


@pytest.mark.skipif(not Path("/proc/self/statm").exists(), reason="needs Linux's address limit")
def test_a_small_address_space_opens_a_small_file_and_refuses_a_large_one(python):
    Path("small.rle").write_text("3o!")
    Path("large.rle").write_text("16000000o$" * 16 + "!")
    printed = python(
        "import lifeloom, psutil, resource\n"
        "from lifeloom.formats import reading\n"
        "reading.read('glider')\n"
        "resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 2**25, -1))\n"
        "print(reading.read('small.rle').content.population)\n"
        "try: reading.read('large.rle')\n"
        "except lifeloom.CustomLifeException as error: print(error)"
    )
    assert re.fullmatch(r"3\nthere is not enough memory to read large.rle", printed)


@pytest.mark.parametrize("shift", range(0, 20, 2))
def test_counts_and_comments_are_whole_wherever_they_fall_in_a_long_file(shift):
    text = "o" + " " * (2**16 - 20 + shift) + "12b10o$\n#C 3o$!\n2$o!"
    assert live(loads(text)) == drawn("*" + "." * 12 + "*" * 10 + "///*")


def test_long_runs_among_short_ones():
    world = loads("ob$" * 10**5 + "9000000o$" + "bo$" * 10**5 + "!")
    assert (world.population, world.bounding_box) == (9_200_000, (0, 0, 9_000_000, 200_001))
    assert (world[0, 99_999], world[0, 100_001], world[1, 100_001]) == (True, False, True)


@pytest.mark.parametrize("extension", ["xml", "json"])
def test_a_cell_listed_twice_in_a_long_snapshot_has_its_last_age(extension):
    row = [{"x": x, "y": 0, "age": 7} for x in range(20_000)]
    cells = [*row, {"x": 0, "y": 0, "age": 2}, {"x": 1, "y": 0}]
    world = loads(snapshot(extension, cells, width=20_000, height=1, maxAge=9))
    assert (world.population, [world.age(x, 0) for x in range(3)]) == (20_000, [2, 1, 7])


@pytest.mark.parametrize("extension", ["xml", "json"])
@pytest.mark.parametrize(
    ("cell", "cause"),
    [({"x": 0, "y": "a"}, "y must"), ({"x": 0, "y": 1}, "outside"), ({"y": 0}, "'x' is missing")],
)
def test_an_error_late_in_a_long_snapshot_gives_its_location(extension, cell, cause):
    cells = [{"x": x, "y": 0} for x in range(20_000)]
    with pytest.raises(CustomLifeException, match=f"line 20004,.*{cause}"):
        loads(snapshot(extension, [*cells, cell], width=20_000, height=1))


def test_only_the_list_of_cells_holds_cells():
    text = snapshot("json", [{"x": 1, "y": 1}], width=3, height=3, camera={"x": 2, "y": 2})
    assert live(loads(text)) == {(1, 1)}
