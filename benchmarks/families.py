"""Benchmarks of rules with many states, and of surfaces with joined edges, on one thread."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import golly
from benchmarks.golly import stepping_time
from benchmarks.measure import SCRATCH, Result, beside, seconds
from lifeloom import World, load

SIDE, GENERATIONS = 1024, 256
SOUPS = {"/2/3": "M1,S0..0,B2..2", "345/2/4": "M0,S3..5,B2..2", "345/34/6": "M0,S3..5,B3..4"}
"""Generations rules, each with its counts in Larger than Life's notation, in which bgolly is fastest."""
LONG_RUNS = [
    ("gosper-glider-gun", "LifeHistory", 400),
    ("breeder", "LifeHistory", 20),
    ("c2-Cordership-rake", "LifeHistory", 24),
    ("brians-brain-rake", None, 400),
    ("star-wars-gun", None, 400),
]
"""The pattern, the rule to run it under, and the power of two of the generations, for each long run."""
NEW_RULES = ("2356/358/7", "B357/S238History", "B36/S245Super", "B37/S238Investigator", "B0136/S12")


def results() -> Iterator[Result]:
    """Yield the speed of each workload, relative to bgolly or to plain Life."""
    for rule, counts in SOUPS.items():
        yield _soup(rule, counts, wrap=True)
    for rule, counts in SOUPS.items():
        yield _soup(rule, counts, wrap=False)
    for title, size in (("a torus", 4096), ("the plane", None)):
        life, history = (
            stepping_time(
                World.random(4096, seed=1, size=size, wrap=bool(size), rule=rule, threads=1), 256
            )
            for rule in ("Life", "LifeHistory")
        )
        yield Result(
            f"4096² LifeHistory soup on {title}",
            life / history,
            "x Life's rate",
            0.33,
            detail=beside(history, life),
        )
    torus, *others = (
        stepping_time(World.random(seed=1, surface=surface, threads=1), 256)
        for surface in ("T4096", "K4096", "S4096")
    )
    for title, ours in zip(("Klein bottle", "sphere"), others, strict=True):
        yield Result(
            f"4096² soup on a {title}",
            torus / ours,
            "x the torus's rate",
            0.8,
            detail=beside(ours, torus),
        )
    for name, rule, power in LONG_RUNS:
        yield _long_run(name, rule, power)
    for options in ({}, {"size": None}, {"size": None, "engine": "hashlife"}):
        World.random(40, seed=1, rule="/2/3", **options).step(3)
    first_use_times = {
        f"{rule} on {engine}": seconds(partial(_first_use, rule, engine))
        for rule in NEW_RULES
        for engine in ("dense", "tiles", "hashlife")
    }
    worst = max(first_use_times, key=lambda name: first_use_times[name])
    yield Result(
        f"First use of a rule, worst of {len(first_use_times)}",
        first_use_times[worst],
        "s",
        0.5,
        True,
        worst,
    )


def _soup(rule: str, counts: str, wrap: bool) -> Result:
    world = World.random(
        SIDE, 0.3, seed=1, rule=rule, size=SIDE if wrap else None, wrap=wrap, threads=1
    )
    path, ltl_rule = (
        SCRATCH / f"{rule.replace('/', '_')}-{wrap}.rle",
        f"R1,C{world.rule.states},{counts},NM",
    )
    path.write_text(world.dumps().replace(f"= {rule}", f"= {ltl_rule}"))
    peer = golly.run(path, "Larger than Life", GENERATIONS, world.generation)
    ours = stepping_time(world, GENERATIONS, peer)
    title = f"{SIDE}² soup of {rule}, {'torus' if wrap else 'unbounded'}"
    return Result(
        title,
        peer.seconds / ours,
        "x bgolly",
        50 if wrap else 25,
        detail=beside(ours, peer.seconds),
    )


def _long_run(name: str, rule: str | None, power: int) -> Result:
    source: Path | str = next(golly.PATTERNS.rglob(f"{name}.*"), name)
    world = load(source, threads=1) if rule is None else load(source, rule=rule, threads=1)
    world.save(path := SCRATCH / f"{name}-states.rle")
    peer = golly.run(path, "RuleLoader" if rule else "Generations", 2**power)
    ours = stepping_time(world, 2**power, peer)
    return Result(
        f"{name} under {world.rule}, 2^{power}",
        peer.seconds / ours,
        "x bgolly",
        2,
        detail=beside(ours, peer.seconds),
    )


def _first_use(rule: str, engine: str) -> None:
    World.random(40, seed=1, rule=rule, size=40 if engine == "dense" else None, engine=engine).step(
        3
    )
