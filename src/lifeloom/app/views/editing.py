"""The commands of the Edit and Selection menus."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QGuiApplication

from lifeloom.app.model import edits, opening
from lifeloom.app.model.opening import Reader, ReaderNotice
from lifeloom.app.model.tools import Tool
from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views.rule_picker import RulePicker
from lifeloom.app.views.world_dialogs import FillDialog, WorldDialog
from lifeloom.app.views.world_tab import WorldTab
from lifeloom.cells import Box
from lifeloom.model.setting import setting_of

_DEFAULT_FILL_BOX = Box(-32, -32, 64, 64)
_COPYING = "Copying"


def undo(tab: WorldTab, redo: bool = False) -> None:
    """Pause, and undo the last edit or run. With `redo`, repeat the one that was last undone."""
    tab.play(False)
    tab.client.do("Redoing" if redo else "Undoing", partial(Workspace.undo, redo=redo))


def bring_back(tab: WorldTab, revision: int) -> None:
    """Pause, and return to a design that the tab has kept."""
    tab.play(False)
    tab.client.do("Bringing back a version", partial(Workspace.bring_back, revision=revision))


def copy(tab: WorldTab, cut: bool = False) -> None:
    """Put the selection on the clipboard. With `cut`, also clear it from the world."""

    def set_clipboard(text: str) -> None:
        if text:
            QGuiApplication.clipboard().setText(text)

    tab.client.do(_COPYING, partial(edits.copy, cut=cut), set_clipboard)


def paste(tab: WorldTab) -> None:
    """Start pasting the clipboard's pattern, or the result of a Copy that has not yet finished."""
    if _COPYING in tab.client.backlog().titles:
        start_paste(tab, lambda workspace: opening.clipboard_reader(workspace.copied))
    else:
        text = QGuiApplication.clipboard().text()
        start_paste(tab, lambda _: opening.clipboard_reader(text))


def start_paste(tab: WorldTab, reader_for: Callable[[Workspace], Reader]) -> None:
    """Read a pattern and attach it to the pointer. Offer its rule if that differs, or show any warning."""

    def read(workspace: Workspace) -> ReaderNotice | None:
        pattern, notice = opening.read(workspace, reader_for(workspace))
        edits.start_paste(workspace, pattern)
        rule = notice.rule if notice and notice.rule else pattern.rule
        warning = f"{notice.text}. " if notice and not notice.rule else ""
        if rule != setting_of(workspace.world).rule:
            return ReaderNotice(f"{warning}That pattern is meant for the rule {rule!s:.60}.", rule)
        return notice if warning else None

    def show(notice: ReaderNotice | None) -> None:
        # With the Select tool, the pasted pattern can be dragged afterwards.
        tab.preferences.set_tool_options(tool=Tool.SELECT)
        if notice:
            buttons = tab.rule_button(notice.rule)
            tab.show_notice_until_changed(
                notice.text, buttons, lambda scene: (scene.setting, bool(scene.outlines))
            )

    tab.canvas.move_paste_to_pointer()
    tab.client.do("Pasting", read, show)


def change_selection(tab: WorldTab, title: str, work: Callable[[Workspace], object]) -> None:
    """Run `work` on the pattern being pasted, or else pause and run it on the selection.

    If the world played on, the next change could not tell the selected cells from their neighbours.
    """
    if not (tab.scene and tab.scene.floating_box):
        tab.play(False)
    tab.client.do(title, work)


def escape(tab: WorldTab) -> None:
    """Cancel a long job if one is shown. Otherwise drop the paste, selection, highlights or cursor."""
    # The strip stays for a moment after its job has ended.
    if not tab.banner.busy.isHidden() and tab.client.backlog().titles:
        tab.client.cancel()
    elif tab.canvas.cursor_cell:
        tab.canvas.escape_with_cursor()
    else:
        tab.client.do("Deselecting", edits.dismiss)


def fill_at_random(tab: WorldTab) -> None:
    """Ask how to fill the selection, or else a finite world, or else a square in the view, and fill it."""
    middle = _DEFAULT_FILL_BOX.moved(*tab.canvas.middle)
    selected = tab.scene.selected if tab.scene else None
    box = edits.box_to_fill(selected.box if selected else None, middle, tab.setting.surface)
    dialog = FillDialog(tab.window(), box)
    if dialog.ask():
        density, count, seed = dialog.fill
        tab.client.do(
            "Filling",
            lambda workspace: edits.fill(workspace, box, density, count, seed),
            lambda _: tab.show_notice_until_changed(
                f"These random cells came from the seed {seed}.", {}, lambda scene: scene.revision
            ),
        )


def edit_world_settings(tab: WorldTab) -> None:
    """Ask for the world's size, edges, rule and aging, and apply them."""
    dialog = WorldDialog(tab.window(), tab.setting, tab.options, new=False)
    if dialog.ask():
        resized = dialog.setting.surface.size != tab.setting.surface.size
        tab.client.do(
            "Changing the world",
            partial(edits.reconfigure, setting=dialog.setting),
            lambda _: tab.canvas.fit() if resized else None,
        )


def pick_rule(tab: WorldTab) -> None:
    """Ask for the world's rule, and apply it."""
    dialog = RulePicker(tab.window(), tab.setting, tab.options)
    if dialog.ask():
        tab.client.do("Changing the rule", partial(edits.reconfigure, setting=dialog.setting))
