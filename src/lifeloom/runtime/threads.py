"""Sharing work between threads. Compiled code releases the GIL, so the threads run in parallel."""

import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from itertools import islice
from typing import TypeVar

from lifeloom import limits
from lifeloom.checks import whole_number

Task = TypeVar("Task")

STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
"""These signals come from Ctrl-C, from `kill`, and from closing the terminal."""


def thread_count(threads: int | None) -> int:
    """Check a user's `threads` option and return it. None means one thread for each usable core."""
    if threads is not None:
        return whole_number(threads, "threads", 1, limits.THREADS)
    return cores()


def cores() -> int:
    """Return how many cores this process may use. No more threads than that may busy-wait together."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(count or 1, limits.most_threads())


def useful_threads(threads: int, *bounds: float) -> int:
    """Return how many threads to use: at least 1, and at most `threads`, the cores, and each of `bounds`."""
    wanted = int(min(threads, *bounds))
    return min(wanted, cores()) if wanted > 1 else 1


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(limits.THREADS, "lifeloom")


if hasattr(os, "register_at_fork"):
    # A forked child has none of its parent's threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)


@contextmanager
def signals_deferred() -> Iterator[list[int]]:
    """Delay the `STOP_SIGNALS` until the block ends. The block gets a list of those that have arrived."""
    arrived: list[int] = []
    in_main_thread = threading.current_thread() is threading.main_thread()
    handlers: dict[int, Callable[..., object]] = {
        number: handler
        for number in STOP_SIGNALS
        if in_main_thread and callable(handler := signal.getsignal(number))
    }
    for number in handlers:
        signal.signal(number, lambda number, frame: arrived.append(number))
    try:
        yield arrived
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for number in arrived:
            handlers[number](number, None)


def run_tasks(work: Callable[[int, Task], object], tasks: Iterable[Task], threads: int) -> None:
    """Call `work(thread, task)` once for each task, on `threads` threads. The calling thread is number 0.

    Work that changes a world must run inside `signals_deferred`.
    """
    if threads <= 1:
        for task in tasks:
            work(0, task)
        return
    # Without the GIL, even a range's iterator gives the same item to two threads that ask at once.
    remaining, lock = iter(tasks), threading.Lock()

    def take_tasks(thread: int) -> None:
        while True:
            with lock:
                try:
                    task = next(remaining)
                except StopIteration:
                    return
            work(thread, task)

    # Only the caller can report progress and see Ctrl-C, so the others must not take every task.
    first_tasks = list(islice(remaining, 1))
    futures = [_pool().submit(take_tasks, thread) for thread in range(1, threads)]
    try:
        for task in first_tasks:
            work(0, task)
        take_tasks(0)
    finally:
        wait(futures)
    for future in futures:
        future.result()
