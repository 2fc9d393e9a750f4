"""The Edit menu's commands, which act on the selection or on cells that are being pasted."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication

from lifeloom.app.model import edits
from lifeloom.app.views.dialogs import FillDialog, WorldDialog
from lifeloom.cells import Box
from lifeloom.rules import Rule
from lifeloom.world import World

if TYPE_CHECKING:
    from lifeloom.app.views.window import Window

_USUAL_FILL = Box(-32, -32, 64, 64)


class Editing:
    """A window's edits."""

    def __init__(self, window: "Window") -> None:
        self._window, self._player, self._canvas = window, window.player, window.canvas

    def undo(self, redo: bool = False) -> None:
        """Pause, and take back the last edit or run; or do it again."""
        self._window.play(False)
        self._player.do("Undoing", lambda workspace: workspace.undo(redo))

    def copy(self, cut: bool = False) -> None:
        """Put the selection on the clipboard as RLE."""
        if box := self._canvas.selection:
            take = edits.cut if cut else edits.copy
            self._player.do(
                "Copying",
                lambda workspace: take(workspace, box),
                QGuiApplication.clipboard().setText,
            )

    def paste(self) -> None:
        """Pick up the pattern on the clipboard."""

        def picked_up(clipping: tuple[World, Rule]) -> None:
            cells, rule = clipping
            self._canvas.float_cells(cells)
            other = (
                "" if rule == self._window.setting.rule else f" The pattern is meant for {rule}."
            )
            self._window.banner.tell(
                f"Click to place it, or press Esc.{other}",
                while_true=lambda: bool(self._canvas.view.floating),
            )

        def read(_: None) -> None:
            text = QGuiApplication.clipboard().text()
            self._player.do("Pasting", lambda _: edits.clipping(text), picked_up)

        self._player.do("Pasting", lambda _: None, read)  # after any copy that is still under way

    def clear(self) -> None:
        """Kill the selection."""
        if box := self._canvas.selection:
            self._player.do("Clearing", lambda workspace: edits.clear(workspace, box))

    def select_all(self) -> None:
        """Select a finite world, or all live cells."""
        self._player.do("Selecting", lambda workspace: workspace.world.frame, self._canvas.select)

    def escape(self) -> None:
        """Cancel a job; or else drop what is being pasted; or else the selection."""
        if self._player.job:
            self._player.cancel()
        elif self._canvas.view.floating:
            self._canvas.float_cells(None)
        else:
            self._canvas.select(None)

    def turn(self, turn: edits.Turn) -> None:
        """Rotate or flip what is being pasted, or else the selection."""
        if floating := self._canvas.view.floating:
            self._canvas.float_cells(edits.turned_clipping(floating[0], turn))
        elif box := self._canvas.selection:
            self._player.do("Turning", lambda workspace: edits.turn_selection(workspace, box, turn))
            self._canvas.select(edits.turned_box(box, turn))

    def fill(self) -> None:
        """Ask how to fill the selection, or else a finite world, or else a square in mid-view."""
        camera, setting = self._canvas.camera, self._window.setting
        middle = _USUAL_FILL.moved(*camera.cell_at(camera.width // 2, camera.height // 2))
        box = self._canvas.selection or (setting.frame if setting.size else middle)
        dialog = FillDialog(self._window, box)
        if dialog.ask():
            self._player.do("Filling", lambda workspace: edits.fill(workspace, box, *dialog.fill))

    def configure(self) -> None:
        """Ask for the present world's size, edges, rule and aging."""
        size = self._window.setting.size
        dialog = WorldDialog(self._window, self._window.setting, new=False)
        if dialog.ask():
            reframe = self._window.reframe if dialog.options["size"] != size else lambda: None
            self._player.do(
                "Changing",
                lambda workspace: workspace.reconfigure(**dialog.options),
                lambda _: reframe(),
            )
