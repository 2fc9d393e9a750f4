"""Keeping drafts of the unsaved designs, and offering those that a crash has left behind.

Each document's drafts have a folder of their own, locked for as long as the document is open.
"""

import secrets
import shutil
import time
from collections.abc import Callable, Sequence, Set
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile
from PySide6.QtWidgets import QWidget

from lifeloom.app.model.drafts import Draft, file_of, files_in, name_in
from lifeloom.app.model.wording import counted, explained
from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views.dialogs import DISCARD, choice
from lifeloom.errors import CustomLifeException
from lifeloom.text import printable

RECOVER = "&Recover"
RETRY_SECONDS = 10.0
"""How long after a failure the drafts are written again."""


class Slot:
    """The folder for one tab's drafts."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.lock = QLockFile(f"{folder}.lock")
        self.lock.setStaleLockTime(0)  # a lock is stale when its process is gone, and never by age

    def files(self) -> list[Path]:
        """Return the files of the drafts, oldest first."""
        return files_in(self._folder)

    def fill(self, new: Sequence[Draft], revisions: Set[int]) -> None:
        """Add new drafts, and only then remove those that are not of these revisions."""
        self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self.lock.isLocked():
            self.lock.tryLock(0)
        self._folder.mkdir(exist_ok=True)
        for draft in new:
            draft.write(file_of(self._folder, draft.revision))
        for file in set(self.files()) - {file_of(self._folder, each) for each in revisions}:
            file.unlink()

    def empty(self) -> None:
        """Remove the folder and its lock."""
        shutil.rmtree(self._folder, ignore_errors=True)
        self.lock.unlock()


class DraftKeeper:
    """A document's drafts. A thread of its own writes them, so playing does not wait for the disk."""

    def __init__(self, folder: Path | None, warn: Callable[[str], object]) -> None:
        """With no folder it keeps nothing. `warn` is called on the writer's thread."""
        self._slot = Slot(folder / f"draft-{secrets.token_hex(6)}") if folder else None
        self._writer, self._warn = ThreadPoolExecutor(1, "lifeloom-drafts"), warn
        self._writing: Future[None] | None = None
        self._recovered_from: list[Slot] = []
        self._retry_at = 0.0
        self.written: Set[int] = set()
        """The revisions whose drafts are on disk."""

    def keep_up(self, workspace: Workspace) -> None:
        """Bring the drafts up to date, or remove them if all is saved. For the player's thread."""
        is_busy = self._writing is not None and not self._writing.done()
        if not self._slot or is_busy or time.monotonic() < self._retry_at:
            return
        unsaved = workspace.unsaved_revisions()
        if unsaved == self.written and not self._recovered_from:
            return
        missing, designs = unsaved - self.written, workspace.other_unsaved()
        if workspace.revision in missing:
            designs.append(workspace.present_design())
        new = [Draft.of(each, workspace.file) for each in designs if each.revision in missing]
        replaced = list(self._recovered_from)
        self._writing = self._writer.submit(self._write, self._slot, new, unsaved, replaced)

    def take_over(self, slot: Slot) -> None:
        """Remove the drafts that this document was recovered from, once it has written its own."""
        self._recovered_from.append(slot)

    def close(self) -> None:
        """Remove the drafts: the designs have been saved, or given up."""
        self._writer.shutdown()
        for slot in filter(None, [self._slot, *self._recovered_from]):
            slot.empty()

    def _write(self, slot: Slot, new: list[Draft], unsaved: Set[int], replaced: list[Slot]) -> None:
        try:
            if unsaved:
                slot.fill(new, unsaved)
            else:
                slot.empty()
        except (OSError, MemoryError, CustomLifeException) as error:
            self.written, self._retry_at = self.written & unsaved, time.monotonic() + RETRY_SECONDS
            cause = printable(explained(error))
            self._warn(f"Save often: no copy can be kept in case of a crash. {cause}")
            return
        for old in replaced:
            old.empty()
            self._recovered_from.remove(old)
        self.written = unsaved


def wanted_drafts(parent: QWidget, folder: Path) -> list[Slot]:
    """Ask about each draft whose window is gone, latest first; and give those to recover, locked."""
    wanted = []
    for written, place in _drafts(folder):
        slot = Slot(place)
        if not slot.lock.tryLock(0):
            continue
        answer = _ask(parent, slot, written) if slot.files() else DISCARD
        if answer == RECOVER:
            wanted.append(slot)
        elif answer == DISCARD:
            slot.empty()
        else:
            slot.lock.unlock()
    return wanted


def _drafts(folder: Path) -> list[tuple[float, Path]]:
    found = []
    for place in folder.glob("draft-*/"):
        with suppress(OSError):  # its window has just removed it
            found.append((place.stat().st_mtime, place))
    return sorted(found, reverse=True)


def _ask(parent: QWidget, slot: Slot, written: float) -> str | None:
    name, files = "Untitled", slot.files()
    with suppress(CustomLifeException):  # an attempt to recover it will say what is wrong
        name = printable(name_in(files[-1]))[:100] or name
    when = time.strftime("%d %B %Y at %H:%M", time.localtime(written)).lstrip("0")
    question = f"lifeloom stopped before this design was saved:\n\n{name}, from {when}"
    if len(files) > 1:
        others = counted(len(files) - 1, "other unsaved design")
        question += f"\n\nIts tab also had {others}, which your answer applies to as well."
    return choice(parent, question, RECOVER, DISCARD, escape="&Later")
