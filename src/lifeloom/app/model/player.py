"""The player: the background thread that owns a workspace, runs jobs, plays, and renders scenes.

Long work calls the workspace's `poll` many times a second. In that callback the player cancels the
work, interrupts playing for a waiting job, or renders a scene.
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
    JobProgress,
    Mailbox,
    Report,
    Request,
    Stopped,
)
from lifeloom.app.model.pacing import FRAME_RATE, Pace, SettlingForecast
from lifeloom.app.model.scene_renderer import SceneRenderer
from lifeloom.app.model.scenes import Scene, View
from lifeloom.app.model.workspace import Workspace
from lifeloom.errors import CustomLifeException
from lifeloom.jit.loop import COMPILE_LISTENERS
from lifeloom.runtime.progress import do_nothing

Watcher = Callable[[Workspace], object]
"""A function that the player calls with the workspace at regular times, as for writing drafts."""

DRAWING_SHARE = 0.08
"""The fraction of a long step's time that rendering may take, unless the view is moving."""
CHECK_SECONDS = 1.0
"""The time between checks of the design against the disk, whatever else is going on."""
_PROGRESS_SECONDS = 0.05
"""The shortest time between two reports of a job's progress."""
_MAX_CATCH_UP_FRAMES = 6
"""The most frames of delay that playing makes up for, by stepping sooner afterwards."""


class _Interrupted(Exception):
    """Raised from the progress callback to abandon long work."""


class Player:
    """The loop of a workspace's thread. It takes requests from one mailbox, and reports to another."""

    def __init__(
        self, workspace: Workspace, inbox: Mailbox[Request], outbox: Mailbox[Report], watch: Watcher
    ) -> None:
        """Take over a workspace. `watch` is called with it after jobs, and every `CHECK_SECONDS`."""
        self._workspace = workspace
        self._inbox, self._outbox = inbox, outbox
        self._watch = watch
        self._pace = self._pace_of_step = Pace()
        self._view: View | None = None
        self._scene: Scene | None = None
        self._job: Job | None = None
        self._jobs: deque[Job] = deque()
        self._cancelled: set[int] = set()
        self._forecast = SettlingForecast()
        self._renderer = SceneRenderer(workspace)
        self._closed = self._scene_outdated = False
        self._last_finished_job = 0
        # These are all times on the monotonic clock.
        self._step_due = self._scene_due = self._check_due = self._progress_due = 0.0
        self._drawn_at = 0.0
        workspace.poll = self._poll

    def serve(self) -> None:
        """Run jobs, play and render scenes until a `Close` request arrives."""

        def report_compiling() -> None:
            if threading.current_thread() is own_thread:
                self._outbox.post(Compiling())
                self._scene_outdated = True  # The window shows that report until the next comes.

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
                self._scene_outdated = True
            self._read_mail()
            if self._wants_scene() and (not self._jobs or self._frame_has_passed()):
                self._attempt(self._draw)
            self._attempt(self._check_workspace)
            if not (self._jobs or self._closed or self._scene_outdated):
                running = self._pace.running
                self._read_mail(self._step_due - time.monotonic() if running else CHECK_SECONDS)

    def _read_mail(self, timeout: float = 0) -> None:
        """Take all the waiting requests, after waiting up to `timeout` seconds for the first."""
        while request := self._inbox.take(timeout):
            timeout = 0
            match request:
                case Job():
                    self._jobs.append(request)
                case View():
                    self._view = request
                case Pace():
                    self._pace = request
                    self._step_due = 0.0
                    self._scene_outdated = True
                case Cancel():
                    self._cancelled |= request.numbers
                case Close():
                    self._closed = True

    def _run(self, job: Job) -> None:
        def work() -> None:
            self._outbox.post(Finished(job.number, job.work(self._workspace), succeeded=True))

        self._job = job
        self._workspace.stage = ""
        self._attempt(work, partial(self._outbox.post, Finished(job.number)))
        self._job = None
        self._last_finished_job = job.number
        self._scene_outdated = True
        if not self._workspace.drag:  # Checking now puts a finished edit in a draft at once.
            self._check_due = 0.0
        self._cancelled = {number for number in self._cancelled if number > job.number}

    def _attempt(
        self, action: Callable[[], None], otherwise: Callable[[], None] = do_nothing
    ) -> None:
        """Run `action`. If it is interrupted or fails, call `otherwise`, and report any error."""
        try:
            action()
        except _Interrupted:
            otherwise()
        except Exception as error:  # The thread must go on, so that the user can still save.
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
        """Play one step at the chosen speed, and set the time of the next step."""
        pace = self._pace_of_step = self._pace
        workspace, speed = self._workspace, pace.speed
        now = time.monotonic()
        next_step = (self._step_due or now) + 1 / speed.rate
        self._step_due = max(next_step, now - _MAX_CATCH_UP_FRAMES / FRAME_RATE)
        if not pace.stop_when_settled:
            workspace.advance(speed.generations)
            return
        workspace.advance(self._forecast.allowed_generations(workspace, speed.generations))
        if outcome := self._forecast.outcome_if_just_settled(workspace):
            self._stop(str(outcome))

    def _poll(self, done: float) -> None:
        """Keep the window responsive during long work, of which the fraction `done` is finished."""
        self._read_mail()
        if job := self._job:
            interrupted = job.number in self._cancelled
            if time.monotonic() > self._progress_due:
                self._progress_due = time.monotonic() + _PROGRESS_SECONDS
                self._outbox.post(JobProgress(job.number, done, self._workspace.stage))
        else:
            interrupted = bool(self._jobs) or self._pace != self._pace_of_step
        if interrupted or self._closed:
            raise _Interrupted
        self._check_workspace()
        has_run = self._scene and self._scene.generation != self._workspace.world.generation
        is_due = has_run and time.monotonic() > self._scene_due
        if self._frame_has_passed() and (self._view_moved() or is_due):
            self._draw()

    def _check_workspace(self) -> None:
        """If a check is due, call the watcher, and notice whether the design's file has changed."""
        if time.monotonic() >= self._check_due:
            self._check_due = time.monotonic() + CHECK_SECONDS
            self._watch(self._workspace)
            if self._scene and self._scene.modified != self._workspace.modified:
                self._scene_outdated = True

    def _wants_scene(self) -> bool:
        return self._scene_outdated or self._view_moved()

    def _view_moved(self) -> bool:
        return self._view is not None and not (self._scene and self._scene.view is self._view)

    def _frame_has_passed(self) -> bool:
        return time.monotonic() - self._drawn_at > 1 / FRAME_RATE

    def _draw(self) -> None:
        """Render a scene of the present view and post it. Stop playing if every cell has died."""
        view = self._view
        start = time.monotonic()
        self._scene_outdated = False
        if not view:
            return
        self._view = None  # If rendering fails, this view must not be tried again and again.
        moving = self._pace.running or self._job is not None
        scene = self._scene = self._renderer.render(view, self._last_finished_job, moving)
        self._view = view
        self._drawn_at = time.monotonic()
        self._scene_due = start + (self._drawn_at - start) / DRAWING_SHARE
        self._outbox.post(scene)
        if self._pace.running and not self._jobs and scene.is_lifeless:
            self._stop("no cell is alive, so playing has stopped")
