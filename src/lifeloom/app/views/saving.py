"""Saving a tab's world, with a question wherever the wrong thing might be written or replaced."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from lifeloom import limits
from lifeloom.app.model.disk import FileChanged, FileVersion
from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views import designs, editing, paths
from lifeloom.app.views.dialogs import ask_question
from lifeloom.app.views.world_tab import WorldTab
from lifeloom.formats import writing
from lifeloom.formats.registry import WRITABLE, Format
from lifeloom.text import format_number, printable

DESIGN, GENERATION = "The &design", "This &generation"
SAVE_AS, REPLACE = "Save &as\u2026", "&Replace"

FollowUp = Callable[[], object]
"""A function that a job returns, to be called on the window's thread when the job is done."""
Work = Callable[[Workspace], FollowUp]
"""A job that runs on the player's thread and returns its follow-up."""
Write = Callable[[Workspace, FileVersion | None], FollowUp]
"""A job that writes a file, given the changed version, if any, that the user agreed to replace."""


def save(tab: WorldTab, then: FollowUp | None = None) -> None:
    """Save the design to the file that it was last saved to, then call `then`.

    The first save asks for a file, so that a file that was only opened is not overwritten by
    surprise. A later save asks before it replaces the saved design with a different one, such as
    the design that a stray click in mid-run makes.
    """

    def save_again(workspace: Workspace) -> FollowUp:
        path, file_format, original = workspace.path, workspace.format, workspace.original
        if not (path and file_format and original):
            if then:
                return partial(_save_design_as, tab, then)
            return _design_or_generation(tab, workspace)
        write = _design_writer(tab, path, file_format, then)
        if workspace.has_left_saved_design:
            return partial(confirm, path, write, original.pattern.generation, workspace.start)
        return write(workspace)

    def confirm(path: Path, write: Work, saved: int, now: int) -> None:
        question = (
            f"You saved generation {format_number(saved)} in {printable(path.name)}. Your current "
            f"design is a different one, at generation {format_number(now)}. "
            "Do you want to replace the saved design?"
        )
        answer = ask_question(tab.window(), question, SAVE_AS, REPLACE)
        if answer == SAVE_AS:
            _save_design_as(tab, then)
        elif answer == REPLACE:
            _queue_save(tab, write)

    _with_chosen_design(tab, save_again)


def save_as(tab: WorldTab) -> None:
    """Ask for a file, and save the design or, if the user prefers, a copy of this generation."""
    _with_chosen_design(tab, partial(_design_or_generation, tab))


def confirming_overwrite(tab: WorldTab, write: Write, save_elsewhere: FollowUp) -> Work:
    """Wrap `write` in a job that asks the user first if the file has changed on disk."""

    def attempt(workspace: Workspace, agreed: FileVersion | None = None) -> FollowUp:
        try:
            return write(workspace, agreed)
        except FileChanged as change:
            return partial(ask, str(change), change.found)

    def ask(reason: str, found: FileVersion) -> None:
        tab.front_requested.emit()
        question = f"{reason}. If you replace the file, those changes are lost."
        answer = ask_question(tab.window(), question, SAVE_AS, REPLACE)
        if answer == SAVE_AS:
            save_elsewhere()
        elif answer == REPLACE:
            _queue_save(tab, partial(attempt, agreed=found))

    return attempt


def _with_chosen_design(tab: WorldTab, work: Work) -> None:
    """Queue a save. If an edit in mid-run followed an unsaved design, first ask which to save."""

    def check_for_earlier_design(workspace: Workspace) -> FollowUp:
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
        answer = ask_question(tab.window(), question, *answers)
        if answer == answers[0]:
            editing.bring_back(tab, revision)
        if answer:
            _queue_save(tab, work)

    _queue_save(tab, check_for_earlier_design)


def _design_or_generation(tab: WorldTab, workspace: Workspace) -> FollowUp:
    """Return the next step of Save as, which asks what to save if the world has been run."""

    def ask(start: int) -> None:
        question = (
            f"Your design, the world as it was opened or last edited, is generation {format_number(start)}. "
            "Do you want to save the design, or the generation that is showing?"
        )
        answer = ask_question(tab.window(), question, DESIGN, GENERATION)
        if answer == DESIGN:
            _save_design_as(tab)
        elif answer:
            _save_generation_as(tab)

    if workspace.world.generation > workspace.start:
        return partial(ask, workspace.start)
    return partial(_save_design_as, tab)


def _save_generation_as(tab: WorldTab) -> None:
    def write(workspace: Workspace, agreed: FileVersion | None) -> FollowUp:
        workspace.export(path, file_format, agreed=agreed)
        what = f"generation {format_number(workspace.world.generation)}"
        return partial(_announce_save, tab, f"Saved {what} in {printable(path.name)}.", path)

    if found := _ask_format(tab, "Save this generation"):
        path, file_format = found
        _queue_save(tab, confirming_overwrite(tab, write, partial(_save_generation_as, tab)))


def _save_design_as(tab: WorldTab, then: FollowUp | None = None) -> None:
    if found := _ask_format(tab, "Save as"):
        _queue_save(tab, _design_writer(tab, *found, then))


def _queue_save(tab: WorldTab, work: Work) -> None:
    """Queue a saving job, which closing the tab waits for and does not cancel."""
    tab.remote.do("Saving", work, lambda follow_up: follow_up(), vital=True)


def _design_writer(tab: WorldTab, path: Path, file_format: Format, then: FollowUp | None) -> Work:
    """Return a job that saves the design to `path`, then shows a notice and calls `then`."""

    def write(workspace: Workspace, agreed: FileVersion | None) -> FollowUp:
        workspace.save(path, file_format, agreed)
        notice = f"Saved the design, generation {format_number(workspace.start)}, in {printable(path.name)}."
        if others := designs.other_unsaved_in(workspace):
            notice += f" {designs.unsaved_sentence(others)}."
        return partial(_announce_save, tab, notice, path, then)

    return confirming_overwrite(tab, write, partial(_save_design_as, tab, then))


def _announce_save(tab: WorldTab, notice: str, path: Path, then: FollowUp | None = None) -> None:
    paths.remember(path)
    tab.banner.show_notice(notice, seconds=6)
    if then:
        then()


def _ask_format(tab: WorldTab, title: str) -> tuple[Path, Format] | None:
    """Ask for a file and its format, listing first the formats that can hold this world."""
    huge = tab.scene is not None and tab.scene.population > limits.LISTED_CELLS

    def sort_key(each: Format) -> tuple[bool, bool]:
        return bool(writing.lost(tab.setting, each)), huge and ".mc" not in each.extensions

    return paths.ask_format(tab, title, sorted(WRITABLE, key=sort_key))
