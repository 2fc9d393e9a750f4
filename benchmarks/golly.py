"""Running `bgolly`, which lifeloom is compared with, on the patterns of Debian's `golly` package."""

import re
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil

from benchmarks.measure import SCRATCH, best, seconds
from lifeloom import World, load
from lifeloom.rules.public import unwrap_rule

PATTERNS = Path("/usr/share/golly/Patterns")
RULES = PATTERNS.with_name("Rules")
REFERENCE_SIDE, REFERENCE_GENERATIONS = 4096, 1024


@dataclass(frozen=True)
class Run:
    """bgolly's time for stepping alone, its final population, and its peak resident bytes."""

    seconds: float
    population: int
    memory: int


def pattern(name: str) -> Path:
    """Return the path of one of Golly's patterns, or, for the name `soup-N`, of a half-full N x N soup."""
    return soup(int(name[5:])) if name.startswith("soup-") else next(PATTERNS.rglob(f"{name}.*"))


@cache
def soup(side: int, rule: str = "B3/S23") -> Path:
    """Write an RLE file of a half-full square on the unbounded plane, and return its path."""
    path = SCRATCH / f"soup-{side}-{rule.replace('/', '')}.rle"
    World.random(side, seed=1, size=None, rule=rule).save(path)
    return path


def bgolly(*arguments: object) -> tuple[str, int]:
    """Run bgolly. Return what it prints, and the most resident bytes that it was seen to use."""
    command, memory = ["bgolly", "-M", "4000", "-s", f"{RULES}/", *map(str, arguments)], 0
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        while True:
            try:
                return process.communicate(timeout=0.02)[0], memory
            except subprocess.TimeoutExpired:
                memory = max(memory, psutil.Process(process.pid).memory_info().rss)


@cache
def loading_time(path: Path, algorithm: str) -> float:
    """Return the seconds that bgolly takes to start and load a pattern, without stepping it."""
    return best(lambda: bgolly("-a", algorithm, "-m", 0, path))


@cache
def run(path: Path, algorithm: str, generations: int, start: int | None = None) -> Run:
    """Have bgolly step a pattern in one step. The time that is returned excludes loading."""
    last = (load(path).generation if start is None else start) + generations
    arguments = "-a", algorithm, "-m", last, "-i", generations, path
    outputs = []
    elapsed = seconds(lambda: outputs.append(bgolly(*arguments)))
    if elapsed < 3:
        elapsed = min(elapsed, best(lambda: bgolly(*arguments), 2))
    printed, memory = outputs[0]
    population = int(re.findall(r": ([\d,]+)$", printed, re.MULTILINE)[-1].replace(",", ""))
    return Run(elapsed - loading_time(path, algorithm), population, memory)


def reference() -> Run:
    """Return QuickLife's run of the 4096 x 4096 soup. Its time, called Y, is the unit of several targets."""
    return run(soup(REFERENCE_SIDE), "QuickLife", REFERENCE_GENERATIONS)


def stepping_time(
    world: World, generations: int, peer: Run | None = None, repeats: int = 3
) -> float:
    """Return lifeloom's best time to step a copy of a world. Exit if the population differs from `peer`'s."""
    times = []
    for _ in range(repeats):
        copy = world.copy()
        times.append(seconds(lambda: copy.step(generations)))  # noqa: B023 (called at once)
        if peer and _occupied(copy) != peer.population:
            raise SystemExit(
                f"{world!r} reached {copy.population} cells, but bgolly {peer.population}"
            )
    return min(times)


def time_in_steps(world: World, engine: str, size: int, count: int) -> float:
    """Return the best time to copy a world to an engine, and then call `step(size)` `count` times."""

    def run() -> None:
        copy = world.copy(engine=engine)
        for _ in range(count):
            copy.step(size)

    return best(run, 2)


def _occupied(world: World) -> int:
    """Return the population as bgolly counts it, which includes History's marks.

    A Generations rule with as many states has no marks, so it counts every occupied cell.
    """
    return (
        world.copy(rule=f"//{world.rule.states}").population
        if unwrap_rule(world.rule).has_marks
        else world.population
    )
