"""Sharing one step of HashLife among threads, without leaving compiled code.

Each thread has a call stack of its own, and all threads add to one store. A thread that has nothing to do
says so in its *mailbox*, and the next thread to notice puts a batch of nodes there. A node that some thread
is working on is marked `CLAIMED`. Another thread that needs its result waits, and meanwhile takes batches of
lower levels. Those batches can only wait for still lower levels, so two threads never wait for each other.

A node's result is the same whichever thread computes it, so races cost at most some repeated work. A thread
that has waited too long leaves the slice. When a slice ends, only the first thread's stack is kept.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from lifeloom.jit import Array, aligned_zeros, inlined, signed
from lifeloom.jit.instructions import atomic_exchange, atomic_load, compare_and_swap

_BUSY, _FILLING, _FULL = 0, -1, -2
"""These are the states of a mailbox whose thread is not idle."""

_MAX_SPINS = 2**18
"""An idle thread checks its mailbox this many times, for about half a millisecond, before it gives up."""
_MIN_HELP = 0.2
"""Sharing a slice is worthwhile if the other threads do more than this fraction of the first's work."""
_MAX_BACKOFF = 15
"""Sharing is tried again after at most this many slices on one thread."""
_MAILBOX_SPACING = 32
"""Mailboxes are a multiple of this many words apart, so no two share a cache line or a prefetched pair."""


class Mailboxes(NamedTuple):
    """One thread's view of the mailboxes of all the threads in a slice. Arrays are indexed by thread."""

    states: Array
    """The level at which an idle thread waits, or else `_BUSY`, `_FILLING` or `_FULL`."""
    levels: Array
    """The level of the batch that has been delivered."""
    counts: Array
    """The number of nodes in the batch."""
    is_partial: Array
    """1 if the batch needs partial results, and 0 if it needs full results."""
    batches: Array
    """The nodes of the batch, as `[thread, index]`."""
    stop: Array
    """The first word is set when the slice is to end."""
    threads: int
    thread: int
    """The index of the thread that has this view."""

    @classmethod
    def for_threads(cls, threads: int, batch_size: int) -> list[Self]:
        """Return each thread's view of a new set of empty mailboxes."""
        # The fields are columns of one array, so that each thread's fields share a cache line. The extra
        # row holds `stop`. It also keeps one thread's columns strided, so the loops are compiled only once.
        scalar_fields = 4
        words = -(-(scalar_fields + batch_size) // _MAILBOX_SPACING) * _MAILBOX_SPACING
        rows = aligned_zeros((threads + 1, words), np.int32)
        states, levels, counts, is_partial = rows.T[:scalar_fields]
        batches, stop = rows[:, scalar_fields:], rows[threads]
        return [
            cls(states, levels, counts, is_partial, batches, stop, threads, thread)
            for thread in range(threads)
        ]


class Backoff:
    """The decision whether to share a slice. Sharing pauses ever longer while the other threads do little."""

    def __init__(self) -> None:
        self._pause = self._slices_to_wait = 0

    def should_share(self) -> bool:
        """Count one slice, and return whether that slice is to be shared."""
        self._slices_to_wait -= 1
        return self._slices_to_wait < 0

    def record(self, parts: Sequence[int]) -> None:
        """Set the next pause from the number of parts that each thread did in a shared slice."""
        helped = sum(parts[1:]) > _MIN_HELP * parts[0]
        self._pause = 0 if helped else min(2 * self._pause + 1, _MAX_BACKOFF)
        self._slices_to_wait = self._pause


@inlined
def _state_address(mailboxes: Mailboxes, thread: int) -> int:
    return signed(mailboxes.states.ctypes.data) + thread * mailboxes.states.strides[0]


@inlined
def is_stopped(mailboxes: Mailboxes) -> bool:
    """Return whether some thread has ended the slice."""
    return atomic_load(signed(mailboxes.stop.ctypes.data)) != 0


@inlined
def end_slice(mailboxes: Mailboxes) -> None:
    """End the slice for all threads."""
    atomic_exchange(signed(mailboxes.stop.ctypes.data), 1)


@inlined
def waiting_level(mailboxes: Mailboxes, thread: int) -> int:
    """Return the level below which an idle thread accepts batches. For a busy thread it is at most 0."""
    return signed(mailboxes.states[thread])


@inlined
def try_reserve(mailboxes: Mailboxes, thread: int, level: int) -> bool:
    """Try to reserve the mailbox of a thread that was seen waiting at a level. `deliver` must follow."""
    return compare_and_swap(_state_address(mailboxes, thread), level, _FILLING) == level


@inlined
def deliver(mailboxes: Mailboxes, thread: int, level: int, count: int, partial: int) -> None:
    """Hand a thread the `count` nodes that have been put in its reserved mailbox. There may be none."""
    mailboxes.levels[thread] = level
    mailboxes.counts[thread] = count
    mailboxes.is_partial[thread] = partial
    atomic_exchange(_state_address(mailboxes, thread), _FULL)


@inlined
def wait_for_batch(mailboxes: Mailboxes, level: int, watched: int, value: int) -> int:
    """Wait for a batch below `level`, for as long as the word at the address `watched` equals `value`.

    Return the number of nodes that were delivered, which may be 0, or -1 if the wait timed out.
    """
    state = _state_address(mailboxes, mailboxes.thread)
    atomic_exchange(state, level)
    spins = 0
    while spins < _MAX_SPINS and atomic_load(state) == level:
        if atomic_load(watched) != value or is_stopped(mailboxes):
            break
        spins += 1
    if compare_and_swap(state, level, _BUSY) == level:
        return -1 if spins == _MAX_SPINS else 0
    # Another thread has reserved the mailbox, and is about to deliver.
    while atomic_load(state) != _FULL:
        pass
    atomic_exchange(state, _BUSY)
    return signed(mailboxes.counts[mailboxes.thread])
