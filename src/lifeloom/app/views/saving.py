"""Saving a document, with a question wherever that might write or replace the wrong thing."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from lifeloom import limits
from lifeloom.app.model.disk import FileChanged, FileVersion
from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views import designs, editing, paths
from lifeloom.app.views.dialogs import choice
from lifeloom.app.views.document import Document
from lifeloom.formats import writing
from lifeloom.formats.registry import WRITABLE, Format
from lifeloom.text import format_number, printable

DESIGN, GENERATION = "The &design", "This &generation"
SAVE_AS, REPLACE = "Save &as\u2026", "&Replace"

Sequel = Callable[[], object]
"""What is to follow a job, on the window's thread."""
Work = Callable[[Workspace], Sequel]
Write = Callable[[Workspace, FileVersion | None], Sequel]
"""Work that writes a file. It is told which changed version the user has agreed to replace."""


def save(document: Document, then: Sequel | None = None) -> None:
    """Save the design to the file that it was last saved to.

    Until there is one it asks, so that a file that was only opened is not overwritten by surprise.
    It also asks if the design is not the saved one edited, as after a stray click in mid-run.
    """

    def again(workspace: Workspace) -> Sequel:
        path, chosen, original = workspace.path, workspace.format, workspace.original
        if not (path and chosen and original):
            if then:
                return partial(_save_design_as, document, then)
            return _design_or_generation(document, workspace)
        write = _design_writer(document, path, chosen, then)
        if workspace.has_left_saved_design:
            return partial(confirm, path, write, original.pattern.generation, workspace.start)
        return write(workspace)

    def confirm(path: Path, write: Work, saved: int, now: int) -> None:
        question = (
            f"You saved generation {format_number(saved)} in {printable(path.name)}, and the design is now "
            f"another one, at generation {format_number(now)}. Replace the one that you saved?"
        )
        answer = choice(document.window(), question, SAVE_AS, REPLACE)
        if answer == SAVE_AS:
            _save_design_as(document, then)
        elif answer == REPLACE:
            _saving(document, write)

    _with_chosen_design(document, again)


def save_as(document: Document) -> None:
    """Save the design in another file; or, if the user prefers, a copy of a later generation."""
    _with_chosen_design(document, partial(_design_or_generation, document))


def careful(document: Document, write: Write, save_elsewhere: Sequel) -> Work:
    """Return work that writes a file, but asks first if the file has changed on disk."""

    def attempt(workspace: Workspace, agreed: FileVersion | None = None) -> Sequel:
        try:
            return write(workspace, agreed)
        except FileChanged as change:
            return partial(ask, str(change), change.found)

    def ask(reason: str, found: FileVersion) -> None:
        document.wanted.emit()
        question = f"{reason}. If you replace the file, those changes are lost."
        answer = choice(document.window(), question, SAVE_AS, REPLACE)
        if answer == SAVE_AS:
            save_elsewhere()
        elif answer == REPLACE:
            _saving(document, partial(attempt, agreed=found))

    return attempt


def _with_chosen_design(document: Document, work: Work) -> None:
    """Queue a save. If an edit in mid-run has followed an unsaved design, first ask which is meant."""

    def look(workspace: Workspace) -> Sequel:
        if earlier := workspace.unsaved_origin():
            return partial(ask, earlier.revision, earlier.pattern.generation, workspace.start)
        return work(workspace)

    def ask(revision: int, earlier: int, latest: int) -> None:
        question = (
            f"Your design at generation {format_number(earlier)} is not saved, and you have since edited "
            f"generation {format_number(latest)}. Which do you want to save?"
        )
        answers = (
            f"Generation {format_number(earlier)}",
            f"Your edit at generation {format_number(latest)}",
        )
        answer = choice(document.window(), question, *answers)
        if answer == answers[0]:
            editing.bring_back(document, revision)
        if answer:
            _saving(document, work)

    _saving(document, look)


def _design_or_generation(document: Document, workspace: Workspace) -> Sequel:
    def ask(start: int) -> None:
        question = (
            f"The world has run on from its design, which is generation {format_number(start)}. "
            "Which do you want to save?"
        )
        answer = choice(document.window(), question, DESIGN, GENERATION)
        if answer == DESIGN:
            _save_design_as(document)
        elif answer:
            _save_generation_as(document)

    if workspace.world.generation > workspace.start:
        return partial(ask, workspace.start)
    return partial(_save_design_as, document)


def _save_generation_as(document: Document) -> None:
    def write(workspace: Workspace, agreed: FileVersion | None) -> Sequel:
        workspace.export(path, chosen, agreed=agreed)
        what = f"generation {format_number(workspace.world.generation)}"
        return partial(_saved, document, f"Saved {what} in {printable(path.name)}.", path)

    if found := _ask_format(document, "Save this generation"):
        path, chosen = found
        _saving(document, careful(document, write, partial(_save_generation_as, document)))


def _save_design_as(document: Document, then: Sequel | None = None) -> None:
    if found := _ask_format(document, "Save as"):
        _saving(document, _design_writer(document, *found, then))


def _saving(document: Document, work: Work) -> None:
    """Queue work that closing waits for."""
    document.remote.do("Saving", work, lambda sequel: sequel(), vital=True)


def _design_writer(document: Document, path: Path, chosen: Format, then: Sequel | None) -> Work:
    def write(workspace: Workspace, agreed: FileVersion | None) -> Sequel:
        workspace.save(path, chosen, agreed)
        notice = f"Saved the design, generation {format_number(workspace.start)}, in {printable(path.name)}."
        if others := designs.others_in(workspace):
            notice += f" {designs.not_saved(others)}."
        return partial(_saved, document, notice, path, then)

    return careful(document, write, partial(_save_design_as, document, then))


def _saved(document: Document, notice: str, path: Path, then: Sequel | None = None) -> None:
    paths.remember(path)
    document.banner.tell(notice, seconds=6)
    if then:
        then()


def _ask_format(document: Document, title: str) -> tuple[Path, Format] | None:
    """Those that can hold this world come first."""
    huge = document.scene is not None and document.scene.population > limits.LISTED_CELLS

    def unfitness(each: Format) -> tuple[bool, bool]:
        return bool(writing.lost(document.setting, each)), huge and ".mc" not in each.extensions

    return paths.ask_format(document, title, sorted(WRITABLE, key=unfitness))
