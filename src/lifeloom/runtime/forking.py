"""A lock for each world, which is never left held in a forked child process.

A long step runs in slices. A fork waits until each world is either unused or between two slices. The
child then has every world at a whole generation. It gets new locks, because the threads that held the old
ones do not exist in the child.
"""

import os
import threading
from collections.abc import Callable
from weakref import WeakSet

_POLL_SECONDS = 0.002
"""How long a fork waits for a lock before it checks again whether the world is between two slices."""


class ForkSafeLock:
    """Holds the `lock` that guards one world. A forked child replaces `lock`, so do not keep a copy of it."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.between_slices = False
        """Whether the lock's holder is between two slices of a step, where it is safe to fork."""
        with _handlers.fork_lock:
            _handlers.world_locks.add(self)

    def rest(self, done: float, progress: Callable[[float], object] | None = None) -> None:
        """Report the fraction `done` between two slices of a step, and let a waiting fork go ahead."""
        self.between_slices = True
        try:
            if progress:
                progress(done)
        finally:
            with _handlers.fork_lock:
                self.between_slices = False


class _ForkHandlers:
    """The handlers that run before and after each fork, and the set of all the worlds' locks."""

    def __init__(self) -> None:
        self.fork_lock = threading.RLock()
        """A lock that is held throughout a fork, so that no world is created and no step resumes."""
        self.world_locks: WeakSet[ForkSafeLock] = WeakSet()
        self._held: list[ForkSafeLock] = []

    def before(self) -> None:
        """Wait until every world is unused or between two slices, and hold the locks of the unused ones."""
        self.fork_lock.acquire()
        for world_lock in list(self.world_locks):
            while not world_lock.between_slices:
                if world_lock.lock.acquire(timeout=_POLL_SECONDS):
                    self._held.append(world_lock)
                    break

    def in_parent(self) -> None:
        """Release the locks that `before` took."""
        while self._held:
            self._held.pop().lock.release()
        self.fork_lock.release()

    def in_child(self) -> None:
        """Replace every lock with a new one that no thread holds."""
        self.fork_lock = threading.RLock()
        self._held = []
        for world_lock in self.world_locks:
            world_lock.lock = threading.RLock()
            world_lock.between_slices = False


_handlers = _ForkHandlers()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_handlers.before,
        after_in_parent=_handlers.in_parent,
        after_in_child=_handlers.in_child,
    )
