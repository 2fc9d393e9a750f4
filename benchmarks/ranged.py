"""Larger than Life beside bgolly, on one thread: full tori, then sparse and unbounded patterns."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks import golly
from benchmarks.measure import SCRATCH, Result, beside, seconds
from lifeloom import Rule, World, load
from lifeloom.rules.public import unwrap_rule

SIDE = 1024
SHAPES = {"M": "square", "C": "circle", "N": "diamond"}
TORI = [*((reach, "M", 128, 5) for reach in (4, 5, 10, 25, 50)), (8, "C", 32, 10), (8, "N", 16, 10)]
"""Range, shape, generations and target."""
PATTERNS = {
    "Bosco": 4000,
    "BugCollection": 2000,
    "GunCollection": 1000,
    "SoldierBugs": 4000,
    "R100-alien-bug": 1000,
    "R500-alien-bug": 20,
}
"""Too few generations for a repeat to be looked for, so that every one is stepped."""


def results() -> Iterator[Result]:
    """Each workload beside bgolly; then the time to compile a rule."""
    for reach, shape, generations, target in TORI:
        world = World.random(SIDE, 0.35, seed=1, rule=_boiling(reach, shape), wrap=True, threads=1)
        _check_boils(world)
        yield _race(f"{SIDE}² torus, {SHAPES[shape]} of range {reach}", world, generations, target)
    bosco = partial(World.random, seed=1, rule="Bosco's Rule", threads=1)
    yield _race(f"{SIDE}² torus, Bosco's Rule", bosco(SIDE, wrap=True), 256, 5)
    yield _race(f"{SIDE}² soup of Bosco's Rule, unbounded", bosco(SIDE, size=None), 256)
    yield _race("256² soup of Bosco's Rule, unbounded", bosco(256, size=None), 1000)
    for name, generations in PATTERNS.items():
        yield _race(name, load(golly.pattern(name), threads=1), generations)
    firsts = {
        rule: seconds(partial(_first_use, rule))
        for rule in ("R9,C7,S40-90,B50-70", "R9,C2,S40-90,B50-70,NL", "R500,C2,S9-9999,B999,NC")
    }
    worst = max(firsts, key=lambda rule: firsts[rule])
    yield Result(f"First use of a rule, worst of {len(firsts)}", firsts[worst], "s", detail=worst)


def _boiling(reach: int, shape: str) -> str:
    """A rule under which a soup never calms down, so that neither program can skip any of it."""
    cells = unwrap_rule(Rule.parse(f"R{reach},C2,S,B,N{shape}")).weights.sum()
    counts = (int(cells * share) for share in (0.15, 0.4, 0.2, 0.35))
    return "R{},C0,M1,S{}..{},B{}..{},N{}".format(reach, *counts, shape)


def _check_boils(world: World) -> None:
    later = world.copy()
    later.step(128)
    before = later.to_array()
    later.step(2)
    if np.mean(before != later.to_array()) < 0.25:
        raise SystemExit(f"{world!r} has calmed down")


def _race(title: str, world: World, generations: int, target: float | None = None) -> Result:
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
