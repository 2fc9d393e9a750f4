"""The Edit menu's commands, which act on the selection or on what is in hand."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QGuiApplication

from lifeloom.app.model import edits, opening
from lifeloom.app.model.opening import Reader, Remark
from lifeloom.app.model.tools import Tool
from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views.document import Document
from lifeloom.app.views.rule_picker import RulePicker
from lifeloom.app.views.world_dialogs import FillDialog, WorldDialog
from lifeloom.cells import Box
from lifeloom.model.setting import setting_of

_USUAL_FILL = Box(-32, -32, 64, 64)
_COPYING = "Copying"


def undo(document: Document, redo: bool = False) -> None:
    """Pause, and take back the last edit or run; or do it again."""
    document.play(False)
    document.remote.do("Undoing", partial(Workspace.undo, redo=redo))


def bring_back(document: Document, revision: int) -> None:
    """Pause, and return to a design that the tab has kept."""
    document.play(False)
    document.remote.do("Undoing", partial(Workspace.bring_back, revision=revision))


def copy(document: Document, cut: bool = False) -> None:
    """Put the selection on the clipboard."""

    def hand_over(text: str) -> None:
        if text:
            QGuiApplication.clipboard().setText(text)

    document.remote.do(_COPYING, partial(edits.copy, cut=cut), hand_over)


def paste(document: Document) -> None:
    """Pick up the pattern on the clipboard, or that of a copy which is still under way."""
    if _COPYING in document.remote.backlog().titles:
        pick_up(document, lambda workspace: opening.clipboard_reader(workspace.copied))
    else:
        text = QGuiApplication.clipboard().text()
        pick_up(document, lambda _: opening.clipboard_reader(text))


def pick_up(document: Document, reader_for: Callable[[Workspace], Reader]) -> None:
    """Take a pattern in hand. If it is meant for another rule, offer that."""

    def take(workspace: Workspace) -> Remark | None:
        pattern, remark = opening.read(workspace, reader_for(workspace))
        edits.pick_up(workspace, pattern)
        rule = (remark and remark.rule) or pattern.rule
        if rule == setting_of(workspace.world).rule:
            return None
        return Remark(f"That pattern is meant for the rule {rule!s:.60}.", rule)

    def offer(remark: Remark | None) -> None:
        document.preferences.use(tool=Tool.SELECT)  # so that what is put down can be dragged
        if remark:
            offers = document.offer_of(remark.rule)
            document.tell_until_changed(
                remark.text, offers, lambda scene: (scene.setting, bool(scene.outlines))
            )

    document.canvas.aim()
    document.remote.do("Pasting", take, offer)


def change(document: Document, title: str, work: Callable[[Workspace], object]) -> None:
    """Change what is in hand; or else pause, and change the selection.

    In a playing world, the next change could not tell the selected cells from their neighbours.
    """
    if not (document.scene and document.scene.held):
        document.play(False)
    document.remote.do(title, work)


def escape(document: Document) -> None:
    """Cancel a long job; or else drop what is in hand, the selection, or what was found."""
    if document.banner.busy.isHidden():
        document.remote.do("Deselecting", edits.let_go)
    else:
        document.remote.cancel()


def fill(document: Document) -> None:
    """Ask how to fill the selection, or else a finite world, or else a square in mid-view."""
    middle = _USUAL_FILL.moved(*document.canvas.middle)
    selected = document.scene and document.scene.selected
    box = edits.fillable(selected.box if selected else None, middle, document.setting.surface)
    dialog = FillDialog(document.window(), box)
    if dialog.ask():
        density, count, seed = dialog.fill
        document.remote.do(
            "Filling",
            lambda space: edits.fill(space, box, density, count, seed),
            lambda _: document.tell_until_changed(
                f"These random cells have the seed {seed}.", {}, lambda scene: scene.revision
            ),
        )


def configure(document: Document) -> None:
    """Ask for the world's size, edges, rule and aging."""
    dialog = WorldDialog(document.window(), document.setting, document.options, new=False)
    if dialog.ask():
        resized = dialog.setting.surface.size != document.setting.surface.size
        document.remote.do(
            "Changing",
            partial(edits.reconfigure, setting=dialog.setting),
            lambda _: document.canvas.fit() if resized else None,
        )


def pick_rule(document: Document) -> None:
    """Ask for the world's rule."""
    dialog = RulePicker(document.window(), document.setting, document.options)
    if dialog.ask():
        document.remote.do("Changing the rule", partial(edits.reconfigure, setting=dialog.setting))
