"""Benchmarks of loading and saving, relative to bgolly, to bare parsers, and to smaller files."""

import json
import math
from collections.abc import Iterator
from functools import partial
from xml.parsers import expat

from benchmarks import golly
from benchmarks.measure import SCRATCH, Result, beside, best
from lifeloom import World, load
from lifeloom.formats.registry import WRITABLE


def results() -> Iterator[Result]:
    """Yield each time for loading or saving, as a multiple of the time that it is compared with."""
    path = golly.soup(golly.REFERENCE_SIDE)
    world = load(path)
    theirs = golly.loading_time(path, "QuickLife")
    yield _time_ratio(
        "Loading the 4096² soup as RLE", best(lambda: load(path)), theirs, "bgolly", 0.5
    )
    both = best(
        lambda: golly.bgolly("-a", "QuickLife", "-m", 0, "-o", SCRATCH / "theirs.rle", path)
    )
    yield _time_ratio(
        "Saving it", best(lambda: world.save(SCRATCH / "ours.rle")), both - theirs, "bgolly", 0.5
    )

    soup, tree = SCRATCH / "soup.mc", SCRATCH / "tree.mc"
    world.save(soup)
    grown = load(golly.pattern("unlimited-novelty"))
    grown.step(2**23)
    grown.save(tree)
    for name, file in (("that soup", soup), ("unlimited-novelty at 2^23", tree)):
        workload = f"Loading {name} as macrocell ({file.stat().st_size / 2**20:.1f} MB)"
        yield _time_ratio(
            workload, best(partial(load, file)), golly.loading_time(file, "HashLife"), "bgolly", 0.5
        )

    for file_format in WRITABLE:
        file, times = SCRATCH / f"cells{file_format.extensions[0]}", []
        for cells in (10**5, 10**6):
            world = World.random(math.isqrt(3 * cells), count=cells, seed=1)
            times.append(
                (best(partial(world.save, file, cells_only=True)), best(partial(load, file)))
            )
        (small_save, small_load), (saving, loading) = times
        growth = max(saving / small_save, loading / small_load)
        detail = f"a million cells: save {saving:.3f} s, load {loading:.3f} s"
        yield Result(
            f"{file_format.title}: 10^6 cells against 10^5", growth, "x the time", 15, True, detail
        )
        if parse := {".xml": _expat, ".json": json.loads}.get(file.suffix):
            bare = best(partial(parse, file.read_bytes()))
            yield _time_ratio(
                f"{file_format.title}: loading a million cells", loading, bare, "its bare parser", 2
            )


def _expat(data: bytes) -> None:
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda name, attributes: None
    parser.Parse(data, True)


def _time_ratio(workload: str, ours: float, theirs: float, peer: str, target: float) -> Result:
    return Result(workload, ours / theirs, f"x {peer}", target, True, beside(ours, theirs))
