"""The immutable messages that pass between the window's thread and a player's, and their mailbox."""

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from lifeloom.app.model.pacing import Pace
from lifeloom.app.model.scenes import Scene, View
from lifeloom.app.model.workspace import Workspace
from lifeloom.runtime.progress import do_nothing


@dataclass(frozen=True, eq=False)
class Job:
    """A command for the player to run on the workspace. Jobs are numbered from 1, and run in order."""

    number: int
    work: Callable[[Workspace], object]


@dataclass(frozen=True)
class Cancel:
    """A request to stop jobs when they next report progress. An edit reports none, so it still runs."""

    numbers: frozenset[int]


@dataclass(frozen=True)
class Close:
    """A request to end the player's thread."""


@dataclass(frozen=True)
class JobProgress:
    """A report of the fraction of a job that is done, from 0 to 1, and of the job's stage."""

    number: int
    done: float
    stage: str = ""


@dataclass(frozen=True)
class Compiling:
    """A report that the player is waiting for the compiler, which lasts until the next report."""


@dataclass(frozen=True)
class Finished:
    """A report that a job has ended. A job that failed or was cancelled has no result."""

    number: int
    result: object = None
    succeeded: bool = False


@dataclass(frozen=True)
class Failed:
    """A report that a job, a step or a drawing raised an error."""

    error: Exception


@dataclass(frozen=True)
class Stopped:
    """A report that playing has stopped by itself. The reason is empty if an error stopped it."""

    reason: str = ""


Request = Job | View | Pace | Cancel | Close
"""A message from the window to the player."""
Report = Scene | JobProgress | Compiling | Finished | Failed | Stopped
"""A message from the player to the window."""
Message = TypeVar("Message")


class Mailbox(Generic[Message]):
    """A thread-safe queue of messages.

    A new `View`, `Scene` or `JobProgress` replaces a waiting message of the same type, because only
    the latest is of use.
    """

    def __init__(self, notify: Callable[[], object] = do_nothing) -> None:
        """Make an empty mailbox. The sender's thread calls `notify` once for each message to take."""
        self._messages: deque[Message] = deque()
        self._condition = threading.Condition()
        self._notify = notify

    def post(self, message: Message) -> None:
        """Add a message to the end of the queue."""
        with self._condition:
            before = len(self._messages)
            if isinstance(message, View | Scene | JobProgress):
                self._messages = deque(m for m in self._messages if type(m) is not type(message))
            self._messages.append(message)
            grown = len(self._messages) > before
            self._condition.notify()
        if grown:
            self._notify()

    def take(self, timeout: float = 0) -> Message | None:
        """Remove and return the oldest message, or return None if none comes within `timeout` seconds."""
        with self._condition:
            if timeout > 0 and not self._messages:
                self._condition.wait(timeout)
            return self._messages.popleft() if self._messages else None
