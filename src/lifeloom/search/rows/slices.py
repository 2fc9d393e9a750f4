"""Sharing a pass over the queue between threads, in slices of time between which Ctrl-C is seen."""

import time
from collections.abc import Callable, Iterator

from lifeloom.jit import Array
from lifeloom.runtime.threads import run_tasks
from lifeloom.search.rows.lookahead import Stack

SLICE_SECONDS = 0.05
"""The threads return after about this long, so that the caller can attend to other things."""
IDLE_SECONDS = 0.01
"""A slice also ends this long after a thread has run out of work, so that the rest can be shared again."""
BATCHES_PER_THREAD = 16
"""A thread's share of the entries that are left would make this many batches of the next batch's size."""
LARGEST_BATCH = 256
"""A batch has no more entries than this."""

BatchLoop = Callable[[Stack, Array, int], bool]
"""A loop of `depth_first`, which still needs its stack, its batch, and the work that it may do."""


def cut_into_batches(entries: Array, threads: int, smallest: int) -> Iterator[Array]:
    """Cut some entries into batches, which get smaller towards the end so that threads finish together."""
    start = 0
    while start < len(entries):
        size = LARGEST_BATCH
        if threads > 1:
            share = (len(entries) - start) // (BATCHES_PER_THREAD * threads)
            size = min(max(smallest, share), LARGEST_BATCH)
        yield entries[start : start + size]
        start += size


def run_slice(
    loop: BatchLoop, stacks: list[Stack], batches: Iterator[Array], work_per_call: int
) -> None:
    """Run a loop on batches of entries, on a thread for each stack, for one slice of time."""
    deadline = time.monotonic() + SLICE_SECONDS

    def until_deadline() -> Iterator[Array]:
        nonlocal deadline
        for batch in batches:
            yield batch
            if time.monotonic() > deadline:
                return
        deadline = min(deadline, time.monotonic() + IDLE_SECONDS)

    def work(thread: int, batch: Array) -> None:
        while not loop(stacks[thread], batch, work_per_call) and time.monotonic() < deadline:
            pass

    run_tasks(work, until_deadline(), len(stacks))
