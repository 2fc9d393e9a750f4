"""Saving a tab's world, with a question wherever the wrong thing might be written or replaced."""

import operator
from collections.abc import Callable
from functools import partial
from pathlib import Path

from lifeloom.api.queries import as_pattern_data
from lifeloom.app.model.disk import FileChanged, FileVersion
from lifeloom.app.model.saving import NeedsAnotherFile, format_to_save_over, formats_for
from lifeloom.app.model.wording import short_number, summary_of
from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views import designs, editing, paths
from lifeloom.app.views.banner import NoticeButtons
from lifeloom.app.views.dialogs import ask_question
from lifeloom.app.views.world_tab import WorldTab
from lifeloom.formats.registry import Format
from lifeloom.text import printable

SAVE_AS, REPLACE = "Save &as\u2026", "&Replace"

FollowUp = Callable[[], object]
"""A function that a job returns, to be called on the window's thread when the job is done."""
Work = Callable[[Workspace], FollowUp]
"""A job that runs on the player's thread and returns its follow-up."""
Write = Callable[[Workspace, FileVersion | None], FollowUp]
"""A job that writes a file, given the changed version, if any, that the user agreed to replace."""


def save(tab: WorldTab, then: FollowUp | None = None) -> None:
    """Save the design to the file that it was opened from or last saved to, then call `then`.

    This asks for another file if the world has none, or if saving over its file would lose anything.
    It also asks before it replaces the file's design with a different one, such as the design that
    a stray click in mid-run makes, or with an empty one.
    """

    def save_again(workspace: Workspace) -> FollowUp:
        path, original = workspace.path, workspace.original
        if not (path and original):
            return choose_file(workspace)
        stored, design = original.pattern, workspace.design()
        try:
            file_format = format_to_save_over(path, design, stored, workspace.format)
        except NeedsAnotherFile as refusal:
            return partial(explain, str(refusal), choose_file(workspace))
        write = _design_writer(tab, path, file_format, then)
        is_emptied = stored.cells.extent and not design.cells.extent
        if workspace.has_left_saved_design or is_emptied:
            return partial(confirm, path, write, summary_of(stored), summary_of(design))
        return write(workspace)

    def choose_file(workspace: Workspace) -> FollowUp:
        return (
            _design_saver(tab, workspace, then) if then else _design_or_generation(tab, workspace)
        )

    def explain(reason: str, ask_for_file: FollowUp) -> None:
        tab.banner.show_notice(f"{reason}, so this world needs a new file.")
        ask_for_file()

    def confirm(path: Path, write: Work, saved: str, now: str) -> None:
        question = (
            f"{printable(path.name)} holds another version of this world, with {saved}. "
            f"Do you want to replace it with the present version, which has {now}?"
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
            return partial(
                ask, earlier.revision, earlier.pattern.generation, workspace.design_generation
            )
        return work(workspace)

    def ask(revision: int, earlier: int, latest: int) -> None:
        question = (
            f"You ran the world from generation {short_number(earlier)}, and edited it at generation "
            f"{short_number(latest)}. Neither version is saved. Which do you want to save?"
        )
        answers = (
            f"Generation {short_number(earlier)}",
            f"Your edit at generation {short_number(latest)}",
        )
        answer = ask_question(tab.window(), question, *answers)
        if answer == answers[0]:
            editing.bring_back(tab, revision)
        if answer:
            _queue_save(tab, work)

    _queue_save(tab, check_for_earlier_design)


def _design_or_generation(tab: WorldTab, workspace: Workspace) -> FollowUp:
    """Return the next step of Save as, which asks what to save if the world has been run."""

    def ask(start: int, now: int) -> None:
        question = (
            f"The world has run from generation {short_number(start)} to {short_number(now)}. "
            "Do you want to save the pattern that it started from, or the generation that is showing?"
        )
        answers = "The &starting pattern", "This &generation"
        answer = ask_question(tab.window(), question, *answers)
        if answer == answers[0]:
            save_design()
        elif answer:
            _save_generation_as(tab)

    save_design = _design_saver(tab, workspace, None)
    if workspace.world.generation > workspace.design_generation:
        return partial(ask, workspace.design_generation, workspace.world.generation)
    return save_design


def _save_generation_as(tab: WorldTab) -> None:
    """Ask for a file, and save a copy of the generation that is showing."""

    def choose_formats(workspace: Workspace) -> FollowUp:
        return partial(ask, formats_for(as_pattern_data(workspace.world), workspace.path))

    def ask(formats: list[Format]) -> None:
        if found := paths.ask_format(tab, "Save this generation", formats):
            elsewhere = partial(ask, formats)
            _queue_save(tab, confirming_overwrite(tab, partial(write, *found), elsewhere))

    def write(
        path: Path, file_format: Format, workspace: Workspace, agreed: FileVersion | None
    ) -> FollowUp:
        workspace.export(path, file_format, agreed=agreed)
        what = f"generation {short_number(workspace.world.generation)}"
        return partial(_announce_save, tab, f"Saved {what} in {printable(path.name)}.", path)

    tab.play(False)  # Otherwise the world would run on between the questions.
    _queue_save(tab, choose_formats)


def _design_saver(tab: WorldTab, workspace: Workspace, then: FollowUp | None) -> FollowUp:
    """Return a follow-up that asks for a file in a format that can hold the design, and saves it."""

    def ask() -> None:
        if found := paths.ask_format(tab, "Save as", formats):
            _queue_save(tab, _design_writer(tab, *found, then))

    formats = formats_for(workspace.design(), workspace.path)
    return ask


def _save_design_as(tab: WorldTab, then: FollowUp | None) -> None:
    _queue_save(tab, partial(_design_saver, tab, then=then))


def _queue_save(tab: WorldTab, work: Work) -> None:
    """Queue a saving job, which closing the tab waits for and does not cancel."""
    tab.client.do("Saving", work, operator.call, vital=True)


def _design_writer(tab: WorldTab, path: Path, file_format: Format, then: FollowUp | None) -> Work:
    """Return a job that saves the design to `path`, then shows a notice and calls `then`."""

    def write(workspace: Workspace, agreed: FileVersion | None) -> FollowUp:
        workspace.save(path, file_format, agreed)
        notice, buttons = f"Saved {printable(path.name)}.", {}
        if workspace.world.generation > workspace.design_generation:
            generation = short_number(workspace.design_generation)
            notice = (
                f"Saved the starting pattern, generation {generation}, in {printable(path.name)}."
            )
            buttons["Save this generation too\u2026"] = partial(_save_generation_as, tab)
        if others := designs.other_unsaved_in(workspace):
            notice += f" {designs.unsaved_sentence(others)}."
        return partial(_announce_save, tab, notice, path, then, buttons)

    return confirming_overwrite(tab, write, partial(_save_design_as, tab, then))


def _announce_save(
    tab: WorldTab,
    notice: str,
    path: Path,
    then: FollowUp | None = None,
    buttons: NoticeButtons | None = None,
) -> None:
    paths.remember(path)
    tab.banner.show_notice(notice, buttons)
    if then:
        then()
