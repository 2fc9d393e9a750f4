"""Threads that share a long call, tell its progress, and all stop when one does."""

import threading
from collections.abc import Callable, Iterable
from typing import TypeVar

from lifeloom.engines import Progress
from lifeloom.runtime.threads import run_tasks

Task = TypeVar("Task")


class _Stopped(Exception):
    """Another thread has failed or been interrupted."""


class SharedProgress:
    """A job of `total` units of work. Only the thread that made it calls `progress`."""

    def __init__(self, total: float, progress: Progress | None) -> None:
        self._total, self._progress, self._done = total or 1, progress, 0.0
        self._caller, self._stopped = threading.get_ident(), False
        self._lock = threading.Lock()

    def poll(self, work: float) -> None:
        """Note some more work as done. This is where a thread is stopped."""
        if self._stopped:
            raise _Stopped
        with self._lock:  # Without the GIL, two threads that add at once would lose one addition.
            self._done += work
        if self._progress and threading.get_ident() == self._caller:
            self._progress(min(self._done / self._total, 1))

    def share(
        self, work: Callable[[int, Task], object], tasks: Iterable[Task], threads: int
    ) -> None:
        """Call `work(thread, task)` for every task."""
        if threads == 1:
            for task in tasks:
                work(0, task)
            return

        def guarded(thread: int, task: Task) -> None:
            try:
                if not self._stopped:
                    work(thread, task)
            except _Stopped:
                pass
            except BaseException:
                self._stopped = True
                raise

        try:
            run_tasks(guarded, tasks, threads)
        except BaseException:  # Ctrl-C may come while this thread only waits
            self._stopped = True
            raise
        self.poll(0)
