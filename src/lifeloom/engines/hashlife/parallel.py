"""How threads share one step of HashLife, without leaving compiled code.

Each has a stack of its own, and all add to one store. A thread that has nothing to do says so on its
*desk*, and the next to pass by puts a batch of squares there. A square that some thread is working on is
`CLAIMED`, and one that needs it waits, and meanwhile takes batches of lower levels. Those can only wait for
still lower ones, so no two ever wait for each other.

A square's result is the same whoever makes it, so races cost at most some repeated work. No thread waits
long, either. Then the slice ends for it, and all that the first thread's stack does not hold is dropped.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from lifeloom.jit import Array, aligned_zeros, inlined, signed
from lifeloom.jit.instructions import atomic_exchange, atomic_load, compare_and_swap

# The fields of a desk. Its state is one of those below, or the level that an idle thread waits at.
STATE, LEVEL, COUNT, IS_PARTIAL, MAIL = range(5)
WORKING, FILLING, FULL = 0, -1, -2

PATIENCE = 2**18
"""How many times an idle thread looks before it gives up: for about half a millisecond."""

_LEAST_HELP, _LONGEST_REST = 0.2, 15  # of the first thread's work; slices
_WORDS_APART = 32  # so that no two desks share a cache line, or the pair that is fetched with one


class Crew(NamedTuple):
    """The threads of a slice, as one of them sees it."""

    desks: Array
    stop: Array
    """Its first word is set when the slice is to end."""
    me: int

    @classmethod
    def of(cls, threads: int, batch: int) -> list[Self]:
        """That of each thread. All but the first start idle, at any level."""
        words = -(-(MAIL + batch) // _WORDS_APART) * _WORDS_APART
        rows = aligned_zeros((threads + 1, words), np.int32)
        return [cls(rows[1:], rows[0], thread) for thread in range(threads)]


class Turnout:
    """Whether to call on helpers. Those that did little, for want of work or of cores, get a growing rest."""

    def __init__(self) -> None:
        self._rest = self._resting = 0

    def is_due(self) -> bool:
        """Whether the next slice is to be shared."""
        self._resting -= 1
        return self._resting < 0

    def note(self, parts: Sequence[int]) -> None:
        """Take account of what each thread has done in a slice."""
        helped = sum(parts[1:]) > _LEAST_HELP * parts[0]
        self._rest = self._resting = 0 if helped else min(2 * self._rest + 1, _LONGEST_REST)


@inlined
def _address(words: Array) -> int:
    return signed(words.ctypes.data)


@inlined
def is_stopped(crew: Crew) -> bool:
    """Whether the slice is to end."""
    return atomic_load(_address(crew.stop)) != 0


@inlined
def end_slice(crew: Crew) -> None:
    """End the slice for all."""
    atomic_exchange(_address(crew.stop), 1)


@inlined
def waiting_level(crew: Crew, thread: int) -> int:
    """That of an idle thread, which takes any lower batch; not above 0 for a busy one."""
    return signed(crew.desks[thread, STATE])


@inlined
def book(crew: Crew, thread: int, level: int) -> bool:
    """Try to get the right to fill the desk of a thread that was seen waiting at a level."""
    return compare_and_swap(_address(crew.desks[thread]), level, FILLING) == level


@inlined
def deliver(crew: Crew, thread: int, level: int, count: int, partial: int) -> None:
    """Hand a booked thread the squares that have been put in its mail. There may be none."""
    desk = crew.desks[thread]
    desk[LEVEL], desk[COUNT], desk[IS_PARTIAL] = level, count, partial
    atomic_exchange(_address(desk), FULL)


@inlined
def idle(crew: Crew, level: int, watched: int, value: int) -> int:
    """Wait at a level while the word at an address has some value.

    Gives the number of squares that have come to this thread's desk; or -1 if its patience has run out.
    """
    desk = crew.desks[crew.me]
    atomic_exchange(_address(desk), level)
    looks = 0
    while looks < PATIENCE and atomic_load(_address(desk)) == level:
        if atomic_load(watched) != value or is_stopped(crew):
            break
        looks += 1
    if compare_and_swap(_address(desk), level, WORKING) == level:
        return -1 if looks == PATIENCE else 0
    while atomic_load(_address(desk)) != FULL:
        pass
    atomic_exchange(_address(desk), WORKING)
    return signed(desk[COUNT])
