"""The peer: `bgolly` and its patterns, from Debian's `golly` package."""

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
    """One of Golly's patterns; or, for `soup-N`, a half-full N x N soup."""
    return soup(int(name[5:])) if name.startswith("soup-") else next(PATTERNS.rglob(f"{name}.*"))


@cache
def soup(side: int, rule: str = "B3/S23") -> Path:
    """An RLE file of a half-full square on the unbounded plane."""
    path = SCRATCH / f"soup-{side}-{rule.replace('/', '')}.rle"
    World.random(side, seed=1, size=None, rule=rule).save(path)
    return path


def bgolly(*arguments: object) -> tuple[str, int]:
    """What bgolly prints, and the most memory that it was seen to hold."""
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
    """The time of a run of no generations."""
    return best(lambda: bgolly("-a", algorithm, "-m", 0, path))


@cache
def run(path: Path, algorithm: str, generations: int, start: int | None = None) -> Run:
    """Step a pattern in one go, and take the loading off the time."""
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
    """Y: QuickLife on the reference soup."""
    return run(soup(REFERENCE_SIDE), "QuickLife", REFERENCE_GENERATIONS)


def stepping_time(
    world: World, generations: int, peer: Run | None = None, repeats: int = 3
) -> float:
    """Our least time to step copies of a world, whose population must come out as the peer's."""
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
    """Our least time to put a world on an engine, and make some calls of `step`."""

    def run() -> None:
        copy = world.copy(engine=engine)
        for _ in range(count):
            copy.step(size)

    return best(run, 2)


def _occupied(world: World) -> int:
    """bgolly's population counts marks too, as does any rule of as many states that has none."""
    return (
        world.copy(rule=f"//{world.rule.states}").population
        if unwrap_rule(world.rule).has_marks
        else world.population
    )
