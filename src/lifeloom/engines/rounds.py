"""Synchronising threads between generations, without leaving compiled code.

A slice of work is a series of *rounds*, and a round is a set of tasks. A thread first does its own share of
the tasks, whose data it is likely to have in its cache, and then any tasks that other threads have not
begun. The thread that finishes the last task prepares the next round. So threads wait for tasks and never
for each other. A thread that the system has put to sleep delays only the task that it has begun, and a
thread that has waited too long can simply leave.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lifeloom.jit import Array, aligned_zeros, inlined, signed
from lifeloom.jit.instructions import atomic_add, atomic_exchange, atomic_load, compare_and_swap
from lifeloom.runtime.threads import run_tasks, signals_deferred

_MAX_SPINS = 2**20
"""A thread checks this many times for the next round, which takes about a millisecond, before it leaves."""
_COUNTER_SPACING = 32
"""Counters lie this many words apart, so that no two share a cache line or a prefetched pair of lines."""
_SLICE_ENDED = -1


class Rounds(NamedTuple):
    """One thread's view of the shared counters of a slice. Each counter is the first word of its row."""

    current_round: Array
    """The number of the round that is open, or `_SLICE_ENDED`."""
    tasks_done: Array
    """The number of tasks that are finished, in all rounds so far."""
    tasks_taken: Array
    """For each thread, how many tasks of that thread's share have been begun, in all rounds so far."""
    tasks_each: int
    """The size of each thread's share of a round. Thread 0 has the first tasks, thread 1 the next."""
    thread: int
    """The index of the thread that has this view."""


def run_in_parallel(work: Callable[[Rounds], object], threads: int, tasks_each: int) -> None:
    """Call `work` once on each thread, with that thread's view of the rounds of one slice."""
    rows = aligned_zeros((2 + threads, _COUNTER_SPACING), np.int32)
    counters = rows[0], rows[1], rows[2:]
    with signals_deferred():
        run_tasks(
            lambda _, thread: work(Rounds(*counters, tasks_each, thread)), range(threads), threads
        )


@inlined
def _address(counter: Array) -> int:
    return signed(counter.ctypes.data)


@inlined
def task_count(rounds: Rounds) -> int:
    """Return the number of tasks in a round."""
    return len(rounds.tasks_taken) * rounds.tasks_each


@inlined
def wait_for_round(rounds: Rounds, number: int) -> int:
    """Wait for a round later than `number`, and return its number, or -1 if the thread is to leave."""
    for _ in range(_MAX_SPINS):
        current = atomic_load(_address(rounds.current_round))
        if current > number or current == _SLICE_ENDED:
            return current
    return _SLICE_ENDED


@inlined
def take_task(rounds: Rounds, number: int) -> int:
    """Claim a task of round `number` that no thread has begun. Return its index, or -1 if there is none."""
    threads = len(rounds.tasks_taken)
    for offset in range(threads):
        owner = (rounds.thread + offset) % threads
        counter = _address(rounds.tasks_taken[owner])
        taken = atomic_load(counter)
        while taken < (number + 1) * rounds.tasks_each:
            found = compare_and_swap(counter, taken, taken + 1)
            if found == taken:
                return (owner - number) * rounds.tasks_each + taken
            taken = found
    return -1


@inlined
def finish_tasks(rounds: Rounds, number: int, tasks: int) -> bool:
    """Report that `tasks` more tasks are done, and return whether that completes round `number`.

    If the round is complete, the caller must prepare the next round and open it.
    """
    wanted = (number + 1) * task_count(rounds)
    return tasks > 0 and atomic_add(_address(rounds.tasks_done), tasks) + tasks == wanted


@inlined
def open_next_round(rounds: Rounds, number: int, more: bool) -> None:
    """Open the round after `number` if there is `more` to do. Otherwise end the slice."""
    atomic_exchange(_address(rounds.current_round), number + 1 if more else _SLICE_ENDED)
