"""Reading a pattern for the window, and deciding where it opens."""

import threading
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, replace
from pathlib import Path

from lifeloom.api.options import hints_of
from lifeloom.api.queries import as_pattern_data
from lifeloom.api.world import World
from lifeloom.app.model.disk import FileVersion
from lifeloom.app.model.wording import explained
from lifeloom.app.model.workspace import Workspace
from lifeloom.errors import IgnoredRule
from lifeloom.formats import reading
from lifeloom.formats.source_text import Hints
from lifeloom.model.pattern_data import About, PatternData
from lifeloom.rules import Rule

Reader = Callable[[Hints], PatternData]
_POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Remark:
    """What a file's reader had to say; and the rule that the file names, if it was not applied."""

    text: str
    rule: Rule | None = None

    @classmethod
    def first_of(cls, caught: Sequence[warnings.WarningMessage]) -> "Remark | None":
        """That of some warnings."""
        for message in (each.message for each in caught):
            if isinstance(message, IgnoredRule) and isinstance(rule := message.rule, Rule):
                return cls(f"The pattern names the rule {rule}, but its format runs as Life.", rule)
            if isinstance(message, UserWarning):
                return cls(explained(message))
        return None


@dataclass(frozen=True)
class Opened:
    """A pattern has been opened."""

    remark: Remark | None
    is_empty: bool
    elsewhere: Workspace | None
    """A new workspace, which no thread has yet, if the old one was to be kept."""


def source_reader(source: str | Path) -> Reader:
    """That of a file, or of a bundled pattern by name."""
    if isinstance(source, Path):
        return lambda hints: reading.read(source, hints)
    return lambda hints: reading.read_bundled(source, hints)


def clipboard_reader(text: str) -> Reader:
    """That of pasted text."""
    return lambda hints: reading.read_bytes(text.encode(errors="replace"), "the clipboard", hints)


def read(workspace: Workspace, reader: Reader) -> tuple[PatternData, Remark | None]:
    """A pattern, and any remark on it."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        pattern = reader(hints_of(workspace.options))
    return pattern, Remark.first_of(caught or [])


def open_in(
    workspace: Workspace,
    reader: Reader,
    path: Path | None,
    apart: bool = False,
    unsaved: bool = False,
) -> Opened:
    """Read a pattern and open it. An `unsaved` one, such as a random world, is nowhere else."""
    file = _before_reading(path)
    pattern, remark = read(workspace, reader)
    return open_with(workspace, lambda target: target.open(pattern, file, unsaved), remark, apart)


def open_with(
    workspace: Workspace,
    start: Callable[[Workspace], None],
    remark: Remark | None,
    apart: bool = False,
) -> Opened:
    """Have `start` open a pattern in a workspace; or in a new one, if `apart` or that holds work."""
    if apart or workspace.is_precious:
        other = Workspace(PatternData(), options=workspace.options)
        start(other)  # so that a failure is this job's
        workspace.poll(1)
        return Opened(remark, other.opened.content.extent is None, other)
    start(workspace)
    return Opened(remark, workspace.opened.content.extent is None, None)


def _before_reading(path: Path | None) -> FileVersion | None:
    """Return a file's version. Taken after reading, it would hide a change that came meanwhile."""
    return FileVersion.of(path) if path else None


class Arrival:
    """The world that lifeloom was started with, which a thread reads while the window opens."""

    def __init__(
        self,
        read: Callable[[], tuple[World, Remark | None]],
        path: Path | None,
        random: About | None = None,
    ) -> None:
        """If the world is a random one, `random` has the words that give its seed."""

        def work() -> None:
            try:
                file = _before_reading(path)
                world, remark = read()
                pattern = replace(as_pattern_data(world), about=random or world.about)
                self._result.set_result((pattern, file, remark))
            except BaseException as error:  # a usage error is a SystemExit
                self._result.set_exception(error)

        self.path, self._is_random = path, random is not None
        self._result: Future[tuple[PatternData, FileVersion | None, Remark | None]] = Future()
        threading.Thread(target=work, name="lifeloom-reader", daemon=True).start()

    def check(self, patience: float = 0) -> None:
        """Raise the reader's error, if there is one within some seconds."""
        if wait([self._result], patience).done:
            self._result.result()

    def open_in(self, workspace: Workspace) -> Opened | None:
        """Wait for the world, and open it; or give None if it could not be read."""
        while not wait([self._result], _POLL_SECONDS).done:
            workspace.poll(0)
        if self._result.exception():
            return None
        pattern, file, remark = self._result.result()
        return open_with(
            workspace, lambda target: target.open(pattern, file, self._is_random), remark
        )
