"""Asking about everything that is unsaved, before a document is closed."""

from collections.abc import Set
from functools import partial

from PySide6.QtWidgets import QMessageBox

from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views import designs, editing
from lifeloom.app.views.designs import Summary
from lifeloom.app.views.dialogs import DISCARD, Button, choice, message
from lifeloom.app.views.document import Document
from lifeloom.app.views.saving import Sequel, save
from lifeloom.text import printable

BRING_BACK, CHOOSE_ONE, DISCARD_ALL = "&Bring it back", "&Bring one back\u2026", "&Discard them all"
_CLOSING = "Closing"


def when_safe(document: Document, then: Sequel, given_up: Set[int] = frozenset()) -> None:
    """Call `then` once every design is saved, or its revision `given_up`. A long job is cancelled."""

    def check(workspace: Workspace) -> Sequel:
        workspace.check_file()
        unsaved = workspace.unsaved_revisions()
        if unsaved <= given_up:
            return go_on
        discard = partial(when_safe, document, then, unsaved)
        if not workspace.modified:
            return partial(ask_about_others, designs.others_in(workspace), discard)
        is_edited = workspace.revision != workspace.opening
        return partial(ask, is_edited, designs.others_in(workspace), discard)

    def go_on() -> None:
        if document.remote.last_job == job:
            then()
        else:  # an edit may have come since the check
            when_safe(document, then, given_up)

    def ask_about_others(others: list[Summary], discard: Sequel) -> None:
        document.wanted.emit()
        answers = (BRING_BACK, DISCARD) if len(others) == 1 else (CHOOSE_ONE, DISCARD_ALL)
        answer = choice(document.window(), f"{designs.not_saved(others)}.", *answers)
        if answer == BRING_BACK:
            editing.bring_back(document, others[0].revision)
        elif answer == CHOOSE_ONE:
            designs.choose_among(document, others)
        elif answer:
            discard()

    def ask(is_edited: bool, others: list[Summary], discard: Sequel) -> None:
        document.wanted.emit()
        name = printable(document.scene.name)[:100] if document.scene else "Untitled"
        if is_edited:
            question = f"Save your edits to {name} first?"
        else:
            question = f"\u201c{name}\u201d is not saved. Save it first?"
        if others:
            question += f"\n\n{designs.not_saved(others)} either. If you discard, all are lost."
        choices = Button.Save | Button.Discard | Button.Cancel
        answer = message(document.window(), question, QMessageBox.Icon.Question, choices)
        if answer == Button.Save:
            save(document, partial(when_safe, document, then))
        elif answer == Button.Discard:
            discard()

    if _CLOSING not in document.remote.backlog().titles:
        document.remote.cancel_all()
        job = document.remote.do(_CLOSING, check, lambda sequel: sequel())
