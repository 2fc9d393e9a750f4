"""Benchmarks of what threads gain, what synchronising them costs, and of having more threads than cores."""

import statistics
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from benchmarks import golly
from benchmarks.hashlife import TARGETED, peak_memory
from benchmarks.measure import Result, best
from lifeloom import World, load
from lifeloom.engines.rounds import Rounds, go_on, is_last, round_after, run_in_parallel, take_task
from lifeloom.jit import Array, compiled, signed

ROUND_COUNT = 50_000
"""How many times the threads wait for each other, in the benchmark of that cost."""


def results() -> Iterator[Result]:
    """Yield the gain of two threads over one, with the gain that it implies for 16."""
    alone, paired = (
        best(
            partial(run_in_parallel, partial(_run_rounds, np.ones((count, 32), np.int64)), count, 1)
        )
        for count in (1, 2)
    )
    yield Result("A meeting of two threads", (paired - alone) / ROUND_COUNT * 1e6, "µs")
    workloads = {
        "A 4096² torus": (World.random(4096, seed=1, wrap=True), 1024),
        "A 1024² torus": (World.random(1024, seed=1, wrap=True), 8192),
        "A 2048² Klein bottle": (World.random(2048, seed=1, surface="K2048*,2048"), 2048),
        "A 4096² soup on tiles": (World.random(4096, seed=1, size=None, engine="tiles"), 1024),
        "A 1024² soup on tiles": (World.random(1024, seed=1, size=None, engine="tiles"), 2048),
        "twinprimes on HashLife": (load(golly.pattern("twinprimes"), engine="hashlife"), 2**18),
    }
    oversubscribed, busy = {}, {}
    for name, (world, generations) in workloads.items():
        one, two, many = (
            golly.stepping_time(world.copy(threads=count), generations) for count in (1, 2, 32)
        )
        yield Result(
            f"{name}, two threads", one / two, "x one", detail=_estimate_for_16_cores(one / two)
        )
        alone, with_all = (
            best(partial(_step_two_worlds, world, generations, n), 2) for n in (1, 2)
        )
        oversubscribed[name], busy[name] = many / two, with_all / alone
    for title, ratios in [
        ("32 threads against 2", oversubscribed),
        ("Two worlds at once, on two threads each against one", busy),
    ]:
        worst = max(ratios, key=lambda name: ratios[name])
        yield Result(f"{title}, worst", ratios[worst], "x the time", 1.2, True, worst)

    gains, memory = [], []
    for name, power in TARGETED[1:]:
        path = golly.pattern(name)
        one, two = (golly.stepping_time(load(path, threads=n), 2**power, repeats=2) for n in (1, 2))
        gains.append(one / two)
        memory.append(peak_memory(path, 2**power, 2) / peak_memory(path, 2**power, 1))
    mean = statistics.geometric_mean(gains)
    detail = f"{min(gains):.2f} to {max(gains):.2f}; {_estimate_for_16_cores(mean)}"
    yield Result(f"HashLife, two threads, mean of {len(gains)}", mean, "x one", 1.6, detail=detail)
    yield Result("Its peak memory, worst", max(memory), "x one thread's", 1.2, True)


def _estimate_for_16_cores(gain: float) -> str:
    """Estimate the gain on 16 cores by Amdahl's law, from the gain of two threads over one."""
    serial = max(2 / gain - 1, 0)
    return f"{serial:.0%} serial, so about {1 / (serial + (1 - serial) / 16):.1f} x on 16 cores"


def _step_two_worlds(world: World, generations: int, threads: int) -> None:
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: world.copy(threads=threads).step(generations), range(2)))


@compiled
def _run_rounds(sums: Array, rounds: Rounds) -> None:
    """Run `ROUND_COUNT` rounds of tasks.

    Each task takes a few microseconds, or one thread would do them all.
    """
    number = round_after(rounds, signed(-1))
    while number >= 0:
        done = 0
        while take_task(rounds, number) >= 0:
            for _ in range(2000):
                sums[rounds.me, 0] = (sums[rounds.me, 0] ^ sums[rounds.me, 0] >> 7) * 77
            done += 1
        if is_last(rounds, number, done):
            go_on(rounds, number, number < ROUND_COUNT)
        number = round_after(rounds, number)
