"""How threads meet between generations, without leaving compiled code.

A slice of work is a series of *rounds*, each of some tasks. A thread does its own share of those, which it
is likely to have in its cache, and then any that others have not begun. Whichever finishes the last task
prepares the next round. So threads wait for tasks and never for each other: one that the system has put
to sleep holds up nothing but a task that it has begun, and one that tires of waiting can simply leave.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lifeloom.jit import Array, aligned_zeros, inlined, signed
from lifeloom.jit.instructions import atomic_add, atomic_exchange, atomic_load, compare_and_swap
from lifeloom.runtime.threads import run_tasks, signals_deferred

PATIENCE = 2**20
"""How many times a thread looks for the next round before it leaves: for about a millisecond."""

_WORDS_APART = (
    32  # so that no two counters share a cache line, or the pair that is fetched with one
)
_ROUND, _DONE, _TICKETS = range(3)  # rows of the counters; each thread has a row of tickets
_OVER = -1


class Rounds(NamedTuple):
    """The rounds of a slice, as one thread sees them."""

    counters: Array
    share: int
    """The tasks of one thread. They are numbered through the threads in turn."""
    me: int


def run_in_parallel(work: Callable[[Rounds], object], threads: int, tasks_each: int) -> None:
    """Let each of some threads go through the rounds of one slice."""
    counters = aligned_zeros((_TICKETS + threads, _WORDS_APART), np.int32)
    with signals_deferred():
        run_tasks(lambda _, me: work(Rounds(counters, tasks_each, me)), range(threads), threads)


@inlined
def _counter(rounds: Rounds, row: int) -> int:
    return signed(rounds.counters[row].ctypes.data)


@inlined
def task_count(rounds: Rounds) -> int:
    """How many tasks a round has."""
    return (len(rounds.counters) - _TICKETS) * rounds.share


@inlined
def round_after(rounds: Rounds, number: int) -> int:
    """Wait for a round later than one, and give its number; or a negative one, to leave."""
    for _ in range(PATIENCE):
        present = atomic_load(_counter(rounds, _ROUND))
        if present > number or present == _OVER:
            return present
    return _OVER


@inlined
def take_task(rounds: Rounds, number: int) -> int:
    """A task of a round that no thread has begun; or -1."""
    threads = len(rounds.counters) - _TICKETS
    for turn in range(threads):
        owner = (rounds.me + turn) % threads
        tickets = _counter(rounds, _TICKETS + owner)
        ticket = atomic_load(tickets)
        while ticket < (number + 1) * rounds.share:
            found = compare_and_swap(tickets, ticket, ticket + 1)
            if found == ticket:
                return (owner - number) * rounds.share + ticket
            ticket = found
    return -1


@inlined
def is_last(rounds: Rounds, number: int, tasks: int) -> bool:
    """Report some tasks as done. True if that ends the round: then `go_on` must follow."""
    wanted = (number + 1) * task_count(rounds)
    return tasks > 0 and atomic_add(_counter(rounds, _DONE), tasks) + tasks == wanted


@inlined
def go_on(rounds: Rounds, number: int, more: bool) -> None:
    """Open the round after one, or else end the slice."""
    atomic_exchange(_counter(rounds, _ROUND), number + 1 if more else _OVER)
