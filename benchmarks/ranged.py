"""Benchmarks of Larger than Life relative to bgolly, on one thread: full tori, then unbounded patterns."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks import golly
from benchmarks.measure import SCRATCH, Result, beside, seconds
from lifeloom import Rule, World, load
from lifeloom.rules.public import unwrap_rule

SIDE = 1024
SHAPES = {"M": "square", "C": "circle", "N": "diamond"}
TORI = [
    *((radius, "M", 128, 5) for radius in (4, 5, 10, 25, 50)),
    (8, "C", 32, 10),
    (8, "N", 16, 10),
]
"""Each item is a rule's range, its neighbourhood's shape, the generations, and the target."""
PATTERNS = {
    "Bosco": 4000,
    "BugCollection": 2000,
    "GunCollection": 1000,
    "SoldierBugs": 4000,
    "R100-alien-bug": 1000,
    "R500-alien-bug": 20,
}
"""The generations for each pattern. They are too few for lifeloom to look for a period and skip any."""


def results() -> Iterator[Result]:
    """Yield the speed of each workload relative to bgolly, and then the time to compile a rule."""
    for radius, shape, generations, target in TORI:
        world = World.random(
            SIDE, 0.35, seed=1, rule=_chaotic_rule(radius, shape), wrap=True, threads=1
        )
        _check_stays_chaotic(world)
        yield _against_bgolly(
            f"{SIDE}² torus, {SHAPES[shape]} of range {radius}", world, generations, target
        )
    bosco = partial(World.random, seed=1, rule="Bosco's Rule", threads=1)
    yield _against_bgolly(f"{SIDE}² torus, Bosco's Rule", bosco(SIDE, wrap=True), 256, 5)
    yield _against_bgolly(f"{SIDE}² soup of Bosco's Rule, unbounded", bosco(SIDE, size=None), 256)
    yield _against_bgolly("256² soup of Bosco's Rule, unbounded", bosco(256, size=None), 1000)
    for name, generations in PATTERNS.items():
        yield _against_bgolly(name, load(golly.pattern(name), threads=1), generations)
    first_use_times = {
        rule: seconds(partial(_first_use, rule))
        for rule in ("R9,C7,S40-90,B50-70", "R9,C2,S40-90,B50-70,NL", "R500,C2,S9-9999,B999,NC")
    }
    worst = max(first_use_times, key=lambda rule: first_use_times[rule])
    yield Result(
        f"First use of a rule, worst of {len(first_use_times)}",
        first_use_times[worst],
        "s",
        detail=worst,
    )


def _chaotic_rule(radius: int, shape: str) -> str:
    """Return a rule under which a soup never settles, so that neither program can skip any of the soup."""
    cells = unwrap_rule(Rule.parse(f"R{radius},C2,S,B,N{shape}")).weights.sum()
    counts = (int(cells * share) for share in (0.15, 0.4, 0.2, 0.35))
    return "R{},C0,M1,S{}..{},B{}..{},N{}".format(radius, *counts, shape)


def _check_stays_chaotic(world: World) -> None:
    """Exit unless a quarter of the cells still change, two generations apart, after 128 generations."""
    later = world.copy()
    later.step(128)
    before = later.to_array()
    later.step(2)
    if np.mean(before != later.to_array()) < 0.25:
        raise SystemExit(f"{world!r} has calmed down")


def _against_bgolly(
    title: str, world: World, generations: int, target: float | None = None
) -> Result:
    world.save(path := SCRATCH / f"{title}.rle")
    peer = golly.run(path, "Larger than Life", generations, world.generation)
    ours = golly.stepping_time(world, generations, peer)
    return Result(
        f"{title}, {generations:,} generations",
        peer.seconds / ours,
        "x bgolly",
        target,
        detail=beside(ours, peer.seconds),
    )


def _first_use(rule: str) -> None:
    World.random(40, seed=1, rule=rule).step()
