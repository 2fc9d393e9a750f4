"""Doing a job for every world of a stack: the choice of a runner for each group, and of threads."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike

from lifeloom import limits
from lifeloom.engines import Progress, Resources
from lifeloom.jit import Array
from lifeloom.stacks.batch import Batch
from lifeloom.stacks.per_world import ByteRunner, WorldRunner
from lifeloom.stacks.progress import SharedProgress
from lifeloom.stacks.runner import FURTHEST, Load, Runner
from lifeloom.stacks.stack import Group, Stack, index

Job = Callable[[Runner, slice | Array, Progress], None]
"""What to do with some worlds that have been started, given their index in the stack."""

_RUNNERS: tuple[type[Runner], ...] = (WorldRunner, Batch, ByteRunner)
_WORTH_A_THREAD = 50_000  # nanoseconds a task; threads would spend shorter ones waiting for the GIL
_MACHINE = Resources()


def result_array(shape: tuple[int, ...], dtype: DTypeLike, advice: str) -> Array:
    """Room for a result, unless it is past the memory limit."""
    size = math.prod(side or 1 for side in shape) * np.dtype(dtype).itemsize
    if not _MACHINE.allows(size):
        limits.check(size, _MACHINE.cap, "bytes in the result", advice)
    return np.empty(shape, dtype)


def run(stack: Stack, load: Load, job: Job, progress: Progress | None) -> None:
    """Do a job for every world."""
    if load.generations > FURTHEST:
        load = load._replace(generations=FURTHEST)
    team = SharedProgress(len(stack.cells) * load.generations, progress)
    for group in stack.groups:
        if len(group.worlds):
            _run_group(stack, group, load, job, team)


def _run_group(stack: Stack, group: Group, load: Load, job: Job, team: SharedProgress) -> None:
    costs = [kind.cost(stack, group, load) for kind in _RUNNERS]
    kind = _RUNNERS[costs.index(cost := min(costs))]
    starts = range(0, len(group.worlds), kind.capacity)
    threads = min(stack.threads, len(starts)) if cost > _WORTH_A_THREAD * len(starts) else 1
    runners: dict[int, Runner] = {}

    def work(thread: int, start: int) -> None:
        if thread not in runners:
            runners[thread] = kind(stack, group, load, stack.threads // threads)
        worlds = group.worlds[start : start + kind.capacity]
        runners[thread].start(worlds)
        job(runners[thread], index(worlds), lambda steps: team.poll(steps * len(worlds)))

    team.share(work, starts, threads)
