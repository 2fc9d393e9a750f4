"""The thread that owns a workspace: it runs jobs in order, plays, and makes scenes.

Long work calls back many times a second, which is when it is cancelled, gives way to a job, or stops
for a scene.
"""

import threading
import time
import traceback
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from lifeloom.app.model.messages import (
    Cancel,
    Close,
    Compiling,
    Failed,
    Finished,
    Job,
    Mailbox,
    Progress,
    Report,
    Request,
    Stopped,
)
from lifeloom.app.model.pacing import FRAME_RATE, Pace, SettlingForecast
from lifeloom.app.model.projector import Projector
from lifeloom.app.model.scenes import Scene, View
from lifeloom.app.model.workspace import Workspace
from lifeloom.errors import CustomLifeException
from lifeloom.jit.loop import COMPILE_LISTENERS

Watcher = Callable[[Workspace], object]

DRAWING_SHARE = 0.08
"""The part of the time that scenes may take from a long step, unless the view is moving."""
CHECK_SECONDS = 1.0
"""How often the design is checked against the disk, whatever else is going on."""
_PROGRESS_SECONDS = 0.05
_FRAMES_MADE_UP = 6  # time that was lost longer ago than this is not hurried after


class _Interrupted(Exception):
    """Unwinds long work."""


class Player:
    """Takes requests from one mailbox, and posts reports to another."""

    def __init__(
        self, workspace: Workspace, inbox: Mailbox[Request], outbox: Mailbox[Report], watch: Watcher
    ) -> None:
        """`watch` is shown the workspace at each check."""
        self._workspace, self._inbox, self._outbox, self._watch = workspace, inbox, outbox, watch
        self._pace = self._stepping_at = Pace()
        self._view: View | None = None
        self._scene: Scene | None = None
        self._job: Job | None = None
        self._jobs: deque[Job] = deque()
        self._cancelled: set[int] = set()
        self._forecast, self._projector = SettlingForecast(), Projector(workspace)
        self._closed = self._stale = False
        self._finished = 0
        self._step_due = self._scene_due = self._check_due = self._progress_due = self._drawn = 0.0
        workspace.poll = self._poll

    def serve(self) -> None:
        """Work until told to close."""

        def report_compiling() -> None:
            if threading.current_thread() is own_thread:
                self._outbox.post(Compiling())

        own_thread = threading.current_thread()
        COMPILE_LISTENERS.append(report_compiling)
        self._serve()
        COMPILE_LISTENERS.remove(report_compiling)

    def _serve(self) -> None:
        while not self._closed:
            if self._jobs:
                self._run(self._jobs.popleft())
            elif self._pace.running and time.monotonic() >= self._step_due:
                self._attempt(self._play)
                self._stale = True
            self._read_mail()
            if self._wants_scene() and (not self._jobs or self._scene_is_late()):
                self._attempt(self._draw)
            self._attempt(self._check)
            if not (self._jobs or self._closed or self._stale):
                running = self._pace.running
                self._read_mail(self._step_due - time.monotonic() if running else CHECK_SECONDS)

    def _read_mail(self, patience: float = 0) -> None:
        while request := self._inbox.take(patience):
            patience = 0
            match request:
                case Job():
                    self._jobs.append(request)
                case View():
                    self._view = request
                case Pace():
                    self._pace, self._step_due, self._stale = request, 0.0, True
                case Cancel():
                    self._cancelled |= request.numbers
                case Close():
                    self._closed = True

    def _run(self, job: Job) -> None:
        def work() -> None:
            self._outbox.post(Finished(job.number, job.work(self._workspace), succeeded=True))

        self._job = job
        self._attempt(work, partial(self._outbox.post, Finished(job.number)))
        self._job, self._finished, self._stale = None, job.number, True
        if not self._workspace.drag:  # so that a finished edit is in a draft at once
            self._check_due = 0.0
        self._cancelled = {number for number in self._cancelled if number > job.number}

    def _attempt(
        self, action: Callable[[], None], otherwise: Callable[[], None] = lambda: None
    ) -> None:
        try:
            action()
        except _Interrupted:
            otherwise()
        except Exception as error:  # the thread must go on, so that the user can still save
            if not isinstance(error, CustomLifeException | MemoryError):
                traceback.print_exc()
            otherwise()
            if not self._job:
                self._stop()
            self._outbox.post(Failed(error.with_traceback(None)))

    def _stop(self, reason: str = "") -> None:
        self._pace = replace(self._pace, playing=False)
        self._outbox.post(Stopped(reason))

    def _play(self) -> None:
        pace = self._stepping_at = self._pace
        now, workspace, speed = time.monotonic(), self._workspace, pace.speed
        beat = (self._step_due or now) + 1 / speed.rate
        self._step_due = max(beat, now - _FRAMES_MADE_UP / FRAME_RATE)
        if not pace.stop_when_settled:
            workspace.advance(speed.generations)
            return
        workspace.advance(self._forecast.allowed(workspace, speed.generations))
        if outcome := self._forecast.arrival(workspace):
            self._stop(str(outcome))

    def _poll(self, done: float) -> None:
        self._read_mail()
        if job := self._job:
            interrupted = job.number in self._cancelled
            if time.monotonic() > self._progress_due:
                self._progress_due = time.monotonic() + _PROGRESS_SECONDS
                self._outbox.post(Progress(job.number, done))
        else:
            interrupted = bool(self._jobs) or self._pace != self._stepping_at
        if interrupted or self._closed:
            raise _Interrupted
        self._check()
        has_run = self._scene and self._scene.generation != self._workspace.world.generation
        is_due = has_run and time.monotonic() > self._scene_due
        if self._scene_is_late() and (self._view_moved() or is_due):
            self._draw()

    def _check(self) -> None:
        if time.monotonic() >= self._check_due:
            self._check_due = time.monotonic() + CHECK_SECONDS
            self._watch(self._workspace)
            if self._scene and self._scene.modified != self._workspace.modified:
                self._stale = True

    def _wants_scene(self) -> bool:
        return self._stale or self._view_moved()

    def _view_moved(self) -> bool:
        return self._view is not None and not (self._scene and self._scene.view is self._view)

    def _scene_is_late(self) -> bool:
        return time.monotonic() - self._drawn > 1 / FRAME_RATE

    def _draw(self) -> None:
        view, start, self._stale = self._view, time.monotonic(), False
        if not view:
            return
        self._view = None  # if it fails, the same is not tried again and again
        moving = self._pace.running or self._job is not None
        scene = self._scene = self._projector.scene(view, self._finished, moving)
        self._view, self._drawn = view, time.monotonic()
        self._scene_due = start + (self._drawn - start) / DRAWING_SHARE
        self._outbox.post(scene)
        if self._pace.running and not self._jobs and scene.is_lifeless:
            self._stop("no cell is alive, so playing has stopped")
