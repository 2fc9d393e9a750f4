"""Asking about every unsaved design before a tab is closed."""

import operator
from collections.abc import Set
from functools import partial

from PySide6.QtWidgets import QMessageBox

from lifeloom.app.model.wording import short_name
from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views import designs, editing
from lifeloom.app.views.designs import DesignSummary
from lifeloom.app.views.dialogs import DISCARD, Button, ask_question, show_message
from lifeloom.app.views.saving import FollowUp, save
from lifeloom.app.views.world_tab import WorldTab

BRING_BACK, CHOOSE_ONE, DISCARD_ALL = "&Bring it back", "&Bring one back\u2026", "&Discard them all"
_CLOSING = "Closing"


def ask_before_closing(tab: WorldTab, then: FollowUp, discarded: Set[int] = frozenset()) -> None:
    """Call `then` once the user has saved or discarded every design of a tab.

    `discarded` holds the revisions that the user has already agreed to discard. Any long job in the
    tab is cancelled first.
    """

    def check(workspace: Workspace) -> FollowUp:
        workspace.check_file()
        unsaved = workspace.unsaved_revisions()
        if unsaved <= discarded:
            return go_on
        discard = partial(ask_before_closing, tab, then, unsaved)
        if not workspace.modified:
            return partial(ask_about_others, designs.other_unsaved_in(workspace), discard)
        is_edited = workspace.revision != workspace.opened_revision
        return partial(ask, is_edited, designs.other_unsaved_in(workspace), discard)

    def go_on() -> None:
        if tab.client.last_job == job:
            then()
        else:  # An edit may have been sent since the check, so check again.
            ask_before_closing(tab, then, discarded)

    def ask_about_others(others: list[DesignSummary], discard: FollowUp) -> None:
        tab.front_requested.emit()
        answers = (BRING_BACK, DISCARD) if len(others) == 1 else (CHOOSE_ONE, DISCARD_ALL)
        answer = ask_question(tab.window(), f"{designs.unsaved_sentence(others)}.", *answers)
        if answer == BRING_BACK:
            editing.bring_back(tab, others[0].revision)
        elif answer == CHOOSE_ONE:
            designs.choose_among(tab, others)
        elif answer:
            discard()

    def ask(is_edited: bool, others: list[DesignSummary], discard: FollowUp) -> None:
        tab.front_requested.emit()
        name = short_name(tab.scene.name) if tab.scene else "Untitled"
        if is_edited:
            question = f"Save your edits to {name} before closing?"
        else:
            question = f"\u201c{name}\u201d is not saved. Save it before closing?"
        if others:
            question += f"\n\n{designs.unsaved_sentence(others)} either. Discard loses all of them."
        choices = Button.Save | Button.Discard | Button.Cancel
        answer = show_message(tab.window(), question, QMessageBox.Icon.Question, choices)
        if answer == Button.Save:
            save(tab, partial(ask_before_closing, tab, then))
        elif answer == Button.Discard:
            discard()

    if _CLOSING not in tab.client.backlog().titles:
        tab.client.cancel_all()
        job = tab.client.do(_CLOSING, check, operator.call)
