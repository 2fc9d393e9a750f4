"""Benchmarks, on one thread, of methuselahs, of `auto` on short runs, and of symmetric soups."""

import statistics
import time
from collections.abc import Iterator
from functools import partial
from unittest import mock

from benchmarks import golly
from benchmarks.golly import stepping_time, time_in_steps
from benchmarks.measure import Result, beside, seconds
from lifeloom import census, load
from lifeloom.engines.tiles import settling

METHUSELAHS = [
    ("acorn", 5206),
    ("rabbits", 17_331),
    ("blom", 23_314),
    ("justyna", 26_458),
    ("iwona", 28_786),
    ("lidka-predecessor", 30_000),
    ("natural-LWSS", 10_000),
    ("ark1", 30_000),
    ("ark2", 30_000),
    ("soup-256", 20_000),
]
CHOICES = [
    ("breeder", 64, 150),
    ("breeder", 10_000, 1),
    ("period-52-glider-gun", 10_000, 1),
    ("period-52-glider-gun", 100, 100),
    ("puffer-train", 10_000, 1),
    ("puffer-train", 100, 100),
    ("lidka-predecessor", 30_000, 1),
    ("iwona", 1000, 30),
    ("soup-256", 20_000, 1),
    ("twinprimes", 64, 100),
    ("DRH-oscillators", 3000, 1),
    ("Turing-Machine-3-state", 16, 300),
]
"""Each item is a pattern, the generations in one call of `step`, and the number of calls."""
SYMMETRIES, SOUPS = ("C1", "C2_4", "D2_+1", "D4_+1", "D8_1"), 20_000


def results() -> Iterator[Result]:
    """Yield the results for methuselahs, for the choice of engine, and for a census of each symmetry."""
    for name, generations in METHUSELAHS:
        path = golly.pattern(name)
        peer = golly.run(path, "QuickLife", generations)
        ours = stepping_time(load(path, threads=1), generations, peer)
        title = f"{name}, {generations:,} generations"
        yield Result(
            title, peer.seconds / ours, "x QuickLife", 4, detail=beside(ours, peer.seconds)
        )
    ratios = []
    for name, size, count in CHOICES:
        world = load(golly.pattern(name), threads=1)
        auto, *forced = (
            time_in_steps(world, engine, size, count) for engine in ("auto", "tiles", "hashlife")
        )
        ratios.append(auto / min(forced))
        title = f"`auto`: {name}, {count:,} x {size:,} generations"
        yield Result(title, ratios[-1], "x the better engine", 1.3, True, beside(auto, min(forced)))
    yield Result("Their geometric mean", statistics.geometric_mean(ratios), "x", 1.3, True)
    for symmetry in SYMMETRIES:
        yield _symmetric(symmetry)


def _symmetric(symmetry: str) -> Result:
    """Return the share of a census's time that goes on stepping.

    Symmetries differ in the work that their soups take, so soups a second would not be comparable.
    """
    census(3000, "warm", 1, symmetry=symmetry)
    stepping, settle_all = 0.0, settling.settle_all

    def timed(*arguments: object) -> int:
        nonlocal stepping
        start = time.perf_counter()
        done = settle_all(*arguments)
        stepping += time.perf_counter() - start
        return done

    with mock.patch.object(settling, "settle_all", timed):
        total = seconds(partial(census, SOUPS, "symmetric", 1, symmetry=symmetry))
    detail = f"{SOUPS / total:,.0f} a second"
    return Result(
        f"Census of {symmetry}", 100 * stepping / total, "% in stepping", 85, detail=detail
    )
