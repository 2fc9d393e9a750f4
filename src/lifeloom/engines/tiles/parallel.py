"""Stepping tiles on several threads.

Each generation is one round (see `engines.rounds`), whose tasks have about equally many awake tiles.
"""

from typing import NamedTuple

import numpy as np

from lifeloom.engines.rounds import Rounds, go_on, is_last, round_after, run_in_parallel, take_task
from lifeloom.engines.tiles.loops import (
    GRID_STATE,
    TileGrid,
    add_wanted,
    generation_work,
    step_tiles,
)
from lifeloom.engines.tiles.novelty import NoveltyCounter, sample_novelty
from lifeloom.jit import Array, aligned_zeros, compiled, inlined, signed
from lifeloom.jit.instructions import count_ones
from lifeloom.jit.records import as_records, python_view, record_type

_TASKS_PER_THREAD = 4
_MAX_WANTED_PER_WORD = 3 * 64
"""Each of the 64 tiles in a word of the awake set can want three neighbours."""
_PADDING_WORDS = 16
"""What different threads write is kept this far apart, so that they share no cache line."""

_TASK = record_type("first_word", "stepped", "wanted_count", size=8 * _PADDING_WORDS)
"""Where a task starts in the awake set, and how many tiles it has stepped and wants."""


class SharedRun(NamedTuple):
    """What the threads share during one call of `run_on_threads`."""

    tasks: Array
    """A `_TASK` record for each task, and one more that says where the last task stops."""
    woken: Array
    """`[thread, word]`: the set of tiles that each thread has woken."""
    last_generation: int
    max_work: int


def run_on_threads(
    grid: TileGrid, novelty: NoveltyCounter, generations: int, max_work: int, threads: int
) -> int:
    """Do what `loops.run` does, on several threads. The grid must have no escaped ships."""
    state = python_view(grid.state, GRID_STATE)
    first_generation: int = state.generation
    shared = SharedRun(
        tasks=aligned_zeros(((threads * _TASKS_PER_THREAD + 1) * _PADDING_WORDS,), np.int64),
        woken=aligned_zeros((threads, grid.awake.shape[1] + _PADDING_WORDS), np.int64),
        last_generation=int(first_generation + generations),
        max_work=state.work + max_work,
    )
    if _plan_generation(grid, shared):
        run_in_parallel(
            lambda rounds: _run_tasks(grid, novelty, shared, rounds), threads, _TASKS_PER_THREAD
        )
    return int(state.generation) - first_generation


@compiled
def _plan_generation(grid: TileGrid, shared: SharedRun) -> bool:
    """Divide the next generation's tiles among the tasks. Return False if the run must stop instead."""
    state, tasks = as_records(grid.state, GRID_STATE)[0], as_records(shared.tasks, _TASK)
    if state.generation == shared.last_generation or state.work > shared.max_work:
        return False
    if not add_wanted(grid):
        return False
    awake = grid.awake[state.generation & 1, : (state.tile_count + 63) >> 6]
    total = assigned = word = 0
    for bits in awake:
        total += count_ones(bits)
    for task in range(1, len(tasks) - 1):
        while assigned * (len(tasks) - 1) < total * task:
            assigned += count_ones(awake[word])
            word += 1
        tasks[task].first_word = word
    tasks[-1].first_word = len(awake)
    return True


@compiled
def _run_tasks(grid: TileGrid, novelty: NoveltyCounter, shared: SharedRun, rounds: Rounds) -> None:
    """Take and run tasks on one thread, round after round, until the run stops."""
    tasks, woken = as_records(shared.tasks, _TASK), shared.woken[rounds.me]
    round_number = round_after(rounds, signed(-1))
    while round_number >= 0:
        done = 0
        index = take_task(rounds, round_number)
        while index >= 0:
            task = tasks[index]
            start, stop = task.first_word, tasks[index + 1].first_word
            wanted = grid.wanted[_MAX_WANTED_PER_WORD * start :]
            task.stepped, task.wanted_count, _ = step_tiles(grid, start, stop, woken, wanted, False)
            done += 1
            index = take_task(rounds, round_number)
        if is_last(rounds, round_number, done):
            _finish_generation(grid, shared)
            sample_novelty(grid, novelty)
            go_on(rounds, round_number, _plan_generation(grid, shared))
        round_number = round_after(rounds, round_number)


@inlined
def _finish_generation(grid: TileGrid, shared: SharedRun) -> None:
    """Merge the tiles that the tasks woke and wanted into the grid, and count the generation."""
    state, tasks = as_records(grid.state, GRID_STATE)[0], as_records(shared.tasks, _TASK)
    wanted, words = grid.wanted, tasks[-1].first_word
    stepped = count = 0
    for task in tasks[:-1]:
        stepped += task.stepped
        start = _MAX_WANTED_PER_WORD * task.first_word
        for index in range(start, start + task.wanted_count):
            wanted[count, 0], wanted[count, 1] = wanted[index, 0], wanted[index, 1]
            count += 1
    state.awake_count, state.wanted_count = stepped, count
    state.work += generation_work(stepped, words)
    state.generation += 1
    awake = grid.awake[state.generation & 1]
    for woken in shared.woken:
        for word in range(words):
            awake[word] |= woken[word]
            woken[word] = 0
