"""Sharing a job among threads, which report one progress and all stop when one of them fails."""

import threading
from collections.abc import Callable, Iterable
from typing import TypeVar

from lifeloom.engines import Progress
from lifeloom.runtime.threads import run_tasks

Task = TypeVar("Task")


class _Stopped(Exception):
    """Raised in a thread to stop it, after another thread has failed or been interrupted."""


class SharedProgress:
    """The progress of a job of `total` units of work. Only the thread that made this calls `progress`."""

    def __init__(self, total: float, progress: Progress | None) -> None:
        self._total = total or 1
        self._done = 0.0
        self._progress = progress
        self._caller = threading.get_ident()
        self._stopped = False
        self._lock = threading.Lock()

    def poll(self, work: float) -> None:
        """Add `work` units to the work done.

        If another thread has failed, this raises to stop the caller.
        """
        if self._stopped:
            raise _Stopped
        with self._lock:  # Without the GIL, two threads that add at once would lose one addition.
            self._done += work
        if self._progress and threading.get_ident() == self._caller:
            self._progress(min(self._done / self._total, 1))

    def share(
        self, work: Callable[[int, Task], object], tasks: Iterable[Task], threads: int
    ) -> None:
        """Call `work(thread, task)` for every task, on up to `threads` threads that are numbered from 0."""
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
        except BaseException:  # Ctrl-C may arrive while this thread is only waiting.
            self._stopped = True
            raise
        self.poll(0)
