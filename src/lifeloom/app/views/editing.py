"""The commands of the Edit and Selection menus."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QGuiApplication

from lifeloom.app.model import edits, opening
from lifeloom.app.model.opening import Reader, Remark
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
    tab.remote.do("Undoing", partial(Workspace.undo, redo=redo))


def bring_back(tab: WorldTab, revision: int) -> None:
    """Pause, and return to a design that the tab has kept."""
    tab.play(False)
    tab.remote.do("Undoing", partial(Workspace.bring_back, revision=revision))


def copy(tab: WorldTab, cut: bool = False) -> None:
    """Put the selection on the clipboard. With `cut`, also clear it from the world."""

    def set_clipboard(text: str) -> None:
        if text:
            QGuiApplication.clipboard().setText(text)

    tab.remote.do(_COPYING, partial(edits.copy, cut=cut), set_clipboard)


def paste(tab: WorldTab) -> None:
    """Start pasting the clipboard's pattern, or the result of a Copy that has not yet finished."""
    if _COPYING in tab.remote.backlog().titles:
        start_paste(tab, lambda workspace: opening.clipboard_reader(workspace.copied))
    else:
        text = QGuiApplication.clipboard().text()
        start_paste(tab, lambda _: opening.clipboard_reader(text))


def start_paste(tab: WorldTab, reader_for: Callable[[Workspace], Reader]) -> None:
    """Read a pattern and attach it to the pointer. If it has another rule, offer that rule."""

    def read(workspace: Workspace) -> Remark | None:
        pattern, remark = opening.read(workspace, reader_for(workspace))
        edits.pick_up(workspace, pattern)
        rule = remark.rule if remark and remark.rule else pattern.rule
        if rule == setting_of(workspace.world).rule:
            return None
        return Remark(f"That pattern is meant for the rule {rule!s:.60}.", rule)

    def offer_rule(remark: Remark | None) -> None:
        # With the Select tool, the pasted pattern can be dragged afterwards.
        tab.preferences.set_tool_options(tool=Tool.SELECT)
        if remark:
            buttons = tab.rule_button(remark.rule)
            tab.show_notice_until_changed(
                remark.text, buttons, lambda scene: (scene.setting, bool(scene.outlines))
            )

    tab.canvas.move_paste_to_pointer()
    tab.remote.do("Pasting", read, offer_rule)


def change_selection(tab: WorldTab, title: str, work: Callable[[Workspace], object]) -> None:
    """Run `work` on the pattern being pasted, or else pause and run it on the selection.

    If the world played on, the next change could not tell the selected cells from their neighbours.
    """
    if not (tab.scene and tab.scene.held):
        tab.play(False)
    tab.remote.do(title, work)


def escape(tab: WorldTab) -> None:
    """Cancel a long job if one is shown, or else drop the paste, the selection or the highlights."""
    if tab.banner.busy.isHidden():
        tab.remote.do("Deselecting", edits.let_go)
    else:
        tab.remote.cancel()


def fill_at_random(tab: WorldTab) -> None:
    """Ask how to fill the selection, or else a finite world, or else a square in the view, and fill it."""
    middle = _DEFAULT_FILL_BOX.moved(*tab.canvas.middle)
    selected = tab.scene.selected if tab.scene else None
    box = edits.fillable(selected.box if selected else None, middle, tab.setting.surface)
    dialog = FillDialog(tab.window(), box)
    if dialog.ask():
        density, count, seed = dialog.fill
        tab.remote.do(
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
        tab.remote.do(
            "Changing the world",
            partial(edits.reconfigure, setting=dialog.setting),
            lambda _: tab.canvas.fit() if resized else None,
        )


def pick_rule(tab: WorldTab) -> None:
    """Ask for the world's rule, and apply it."""
    dialog = RulePicker(tab.window(), tab.setting, tab.options)
    if dialog.ask():
        tab.remote.do("Changing the rule", partial(edits.reconfigure, setting=dialog.setting))
