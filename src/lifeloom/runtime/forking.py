"""A world's lock, which a fork of the process cannot leave held.

A fork waits until each world is free, or between two slices of a step. The child then has every world at
a whole generation, and gets new locks, since the threads that held the old ones are not there.
"""

import os
import threading
from collections.abc import Callable
from weakref import WeakSet


class ForkSafeLock:
    """Holds the `lock` under which one world is used."""

    def __init__(self) -> None:
        self.lock, self.resting = threading.RLock(), False
        with _fork.gate:
            _fork.guards.add(self)

    def rest(self, done: float, progress: Callable[[float], object] | None = None) -> None:
        """Report progress between two slices of a step. A fork may happen meanwhile."""
        self.resting = True
        try:
            if progress:
                progress(done)
        finally:
            with _fork.gate:
                self.resting = False


class _Fork:
    def __init__(self) -> None:
        self.gate = threading.RLock()
        self.guards: WeakSet[ForkSafeLock] = WeakSet()
        self._held: list[ForkSafeLock] = []

    def before(self) -> None:
        self.gate.acquire()
        for guard in list(self.guards):
            while not guard.resting:
                if guard.lock.acquire(timeout=0.002):
                    self._held.append(guard)
                    break

    def in_parent(self) -> None:
        while self._held:
            self._held.pop().lock.release()
        self.gate.release()

    def in_child(self) -> None:
        self.gate, self._held = threading.RLock(), []
        for guard in self.guards:
            guard.lock, guard.resting = threading.RLock(), False


_fork = _Fork()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_fork.before, after_in_parent=_fork.in_parent, after_in_child=_fork.in_child
    )
