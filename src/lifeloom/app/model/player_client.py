"""The window's side of a player: it sends requests and handles reports. Only closing ever waits."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeVar

from lifeloom.app.model.messages import (
    Cancel,
    Close,
    Compiling,
    Failed,
    Finished,
    Job,
    JobProgress,
    Mailbox,
    Report,
    Request,
    Stopped,
)
from lifeloom.app.model.pacing import Pace
from lifeloom.app.model.player import Player, Watcher
from lifeloom.app.model.scenes import Scene, View
from lifeloom.app.model.workspace import Workspace
from lifeloom.runtime.progress import do_nothing

Result = TypeVar("Result")


class PlayerListener(Protocol):
    """The callbacks through which a `PlayerClient` passes on the player's reports."""

    def shown(self, scene: Scene) -> None:
        """Show a new scene."""

    def failed(self, error: Exception) -> None:
        """Show the error of a job that could not be done."""

    def stopped(self, reason: str) -> None:
        """Tell the user that playing has stopped by itself, and why, if a reason is given."""


@dataclass(frozen=True)
class Backlog:
    """The jobs that the player has yet to finish, for the window's progress strip."""

    titles: tuple[str, ...]
    """The title of the running job, followed by the titles of the waiting jobs."""
    done: float
    """The fraction of the running job that is done."""
    seconds: float
    """How long the running job has been at the front of the queue."""
    compiling_seconds: float
    """The seconds for which the player has been waiting for the compiler, or 0 if it is not."""
    stage: str = ""
    """A phrase on what the running job is doing now, or an empty string."""


@dataclass(frozen=True)
class _PendingJob:
    """What the client remembers of a job until the player reports that the job has ended."""

    title: str
    then: Callable[[Any], object] | None
    vital: bool
    is_search: bool


class PlayerClient:
    """Starts a `Player` on its own thread, and talks to the player from the window's thread."""

    def __init__(
        self,
        workspace: Workspace,
        listener: PlayerListener,
        notify: Callable[[], object],
        watch: Watcher = do_nothing,
    ) -> None:
        """Start the player. Its thread calls `notify` to ask the window's thread to call `receive`."""
        self.pace = Pace()
        self.last_job = 0
        """The number of the latest job that was sent."""
        self._listener = listener
        self._closed = False
        self._pending: dict[int, _PendingJob] = {}
        self._progress = JobProgress(0, 0)
        self._started = time.monotonic()
        self._compiling_since = 0.0
        self._requests: Mailbox[Request] = Mailbox()
        self._reports: Mailbox[Report] = Mailbox(notify)
        player = Player(workspace, self._requests, self._reports, watch)
        self._thread = threading.Thread(target=player.serve, name="lifeloom-player", daemon=True)
        self._thread.start()

    def do(
        self,
        title: str,
        work: Callable[[Workspace], Result],
        then: Callable[[Result], object] | None = None,
        vital: bool = False,
        is_search: bool = False,
    ) -> int:
        """Queue a job, and return its number. If it succeeds, `then` gets its result on this thread.

        `cancel_all` leaves a `vital` job, such as a save, running. A job that `is_search` is
        also cancelled along with any search ahead of it.
        """
        if not self._pending:
            self._started = time.monotonic()
        self.last_job += 1
        self._pending[self.last_job] = _PendingJob(title, then, vital, is_search)
        self._requests.post(Job(self.last_job, work))
        return self.last_job

    def set_view(self, view: View) -> None:
        """Tell the player which view to render from now on."""
        self._requests.post(view)

    def set_pace(self, **changes: Any) -> None:
        """Change fields of the `Pace`, such as `playing` or `speed`, and tell the player."""
        if changes.get("playing") and not self.pace.playing:
            self.do("Starting", Workspace.begin_run)
        if (pace := replace(self.pace, **changes)) != self.pace:
            self.pace = pace
            self._requests.post(pace)

    def set_suspended(self, reason: str, suspended: bool) -> None:
        """Suspend playing for a reason, or withdraw that reason. Playing resumes when none is left."""
        reasons = self.pace.suspended_by
        self.set_pace(suspended_by=reasons | {reason} if suspended else reasons - {reason})

    def cancel(self, number: int | None = None) -> None:
        """Cancel the job with a number, or by default the running job."""
        number = number or next(iter(self._pending), 0)
        if number in self._pending and self._pending[number].is_search:
            self.cancel_searches()
        else:
            self._requests.post(Cancel(frozenset([number])))

    def cancel_searches(self) -> None:
        """Cancel every unfinished search, as repeated presses of a key may have queued many."""
        numbers = (number for number, job in self._pending.items() if job.is_search)
        self._requests.post(Cancel(frozenset(numbers)))

    def cancel_all(self) -> None:
        """Cancel every unfinished job that is not vital."""
        numbers = (number for number, job in self._pending.items() if not job.vital)
        self._requests.post(Cancel(frozenset(numbers)))

    def backlog(self) -> Backlog:
        """Return the unfinished jobs, and the progress of the running job."""
        now, progress = time.monotonic(), self._progress
        return Backlog(
            tuple(job.title for job in self._pending.values()),
            progress.done if progress.number in self._pending else 0,
            now - self._started if self._pending else 0,
            now - self._compiling_since if self._compiling_since else 0,
            progress.stage if progress.number in self._pending else "",
        )

    def receive(self) -> None:
        """Take the player's next report, and pass it to the listener or to the job's callback."""
        report = None if self._closed else self._reports.take()
        now = time.monotonic()
        if not isinstance(report, Compiling):
            self._compiling_since = 0.0
        elif not self._compiling_since:
            self._compiling_since = now
        match report:
            case Scene():
                self._listener.shown(report)
            case JobProgress():
                self._progress = report
            case Finished():
                then = self._pending.pop(report.number).then
                self._started = now
                if then and report.succeeded:
                    then(report.result)
            case Failed():
                self._listener.failed(report.error)
            case Stopped():
                self.set_pace(playing=False)
                self._listener.stopped(report.reason)

    def close(self) -> None:
        """End the player's thread and wait for it. Reports that are still waiting are ignored."""
        self._closed = True
        self._requests.post(Close())
        self._thread.join()
