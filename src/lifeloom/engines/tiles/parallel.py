"""Stepping tiles on several threads. Each generation is a round, in which tasks have equally many tiles."""

from typing import NamedTuple

import numpy as np

from lifeloom.engines.rounds import Rounds, go_on, is_last, round_after, run_in_parallel, take_task
from lifeloom.engines.tiles.loops import (
    AWAKE,
    GENERATION,
    STEPPED,
    USED,
    WANTED,
    Tiling,
    add_wanted,
    sweep,
)
from lifeloom.engines.tiles.novelty import NoveltyCounter, note
from lifeloom.jit import Array, aligned_zeros, compiled, inlined, signed
from lifeloom.jit.instructions import count_ones

_TASKS_EACH = 4
_MOST_WANTED = 3 * 64  # by the tiles of one word of the awake set
_WORDS_APART = 16
_START, _TILES, _WANTS = range(3)


class Tasks(NamedTuple):
    """What the threads of a slice work on."""

    rows: Array
    """For each task and one more: its first word of the awake set, its tiles, and those that it wants."""
    woken: Array
    """For each thread, the tiles that it has woken."""
    goal: Array
    """The generation to stop at, and the number of tiles stepped."""


def run_together(
    tiling: Tiling, sightings: NoveltyCounter, generations: int, work: int, threads: int
) -> int:
    """As `loops.run` does, with no ships in flight."""
    before, words = tiling.state.item(GENERATION), tiling.awake.shape[1]
    tasks = Tasks(
        aligned_zeros((threads * _TASKS_EACH + 1, _WORDS_APART), np.int64),
        aligned_zeros((threads, words + _WORDS_APART), np.int64),
        np.array([before + generations, tiling.state[STEPPED] + work]),
    )
    if _prepare(tiling, tasks):
        run_in_parallel(
            lambda rounds: _take_part(tiling, sightings, tasks, rounds), threads, _TASKS_EACH
        )
    return int(tiling.state.item(GENERATION) - before)


@compiled
def _prepare(tiling: Tiling, tasks: Tasks) -> bool:
    """Share out the next generation, if there is to be one."""
    state, rows = tiling.state, tasks.rows
    if (
        state[GENERATION] == tasks.goal[0]
        or state[STEPPED] > tasks.goal[1]
        or not add_wanted(tiling)
    ):
        return False
    awake = tiling.awake[state[GENERATION] & 1, : (state[USED] + 63) >> 6]
    total = seen = word = 0
    for bits in awake:
        total += count_ones(bits)
    for task in range(1, len(rows) - 1):
        while seen * (len(rows) - 1) < total * task:
            seen += count_ones(awake[word])
            word += 1
        rows[task, _START] = word
    rows[-1, _START] = len(awake)
    return True


@compiled
def _take_part(tiling: Tiling, sightings: NoveltyCounter, tasks: Tasks, rounds: Rounds) -> None:
    rows, number = tasks.rows, round_after(rounds, signed(-1))
    while number >= 0:
        done, task = 0, take_task(rounds, number)
        while task >= 0:
            start, stop = rows[task, _START], rows[task + 1, _START]
            wanted = tiling.wanted[_MOST_WANTED * start :]
            stepped, count, _ = sweep(tiling, start, stop, tasks.woken[rounds.me], wanted, False)
            rows[task, _TILES], rows[task, _WANTS] = stepped, count
            done, task = done + 1, take_task(rounds, number)
        if is_last(rounds, number, done):
            _commit(tiling, tasks)
            note(tiling, sightings)
            go_on(rounds, number, _prepare(tiling, tasks))
        number = round_after(rounds, number)


@inlined
def _commit(tiling: Tiling, tasks: Tasks) -> None:
    state, wanted, words = tiling.state, tiling.wanted, tasks.rows[-1, _START]
    stepped = count = 0
    for row in tasks.rows[:-1]:
        stepped += row[_TILES]
        for index in range(_MOST_WANTED * row[_START], _MOST_WANTED * row[_START] + row[_WANTS]):
            wanted[count, 0], wanted[count, 1] = wanted[index, 0], wanted[index, 1]
            count += 1
    state[AWAKE], state[WANTED] = stepped, count
    state[STEPPED] += 1 + stepped + (words >> 4)
    state[GENERATION] += 1
    awake = tiling.awake[state[GENERATION] & 1]
    for woken in tasks.woken:
        for word in range(words):
            awake[word] |= woken[word]
            woken[word] = 0
