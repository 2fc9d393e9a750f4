"""One tab of the window, which holds one open world."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QMessageBox, QVBoxLayout, QWidget

from lifeloom.app.model import edits
from lifeloom.app.model.edits import DoesNotFit, Remedy
from lifeloom.app.model.opening import ReaderNotice
from lifeloom.app.model.player_client import PlayerClient
from lifeloom.app.model.scenes import Scene
from lifeloom.app.model.undo import TooManyDesigns
from lifeloom.app.model.wording import capitalised, error_text
from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views.banner import Banner, NoticeButtons
from lifeloom.app.views.dialogs import ask_question, show_message
from lifeloom.app.views.keyboard_canvas import KeyboardCanvas
from lifeloom.app.views.preferences import Preferences
from lifeloom.app.views.recovery import DraftKeeper
from lifeloom.rules import BaseRule

_REMEDIES = {"&Enlarge the world": Remedy.ENLARGE, "C&rop the pattern": Remedy.CROP}
_DISCARD_MOST, _KEEP_ALL = "&Discard all but the first", "&Keep them all"
_CURSOR_HINT = (
    "Arrow keys move the cursor, and Enter draws. "
    "For a line, a rectangle or a selection, press Enter at each end."
)
_REFRESH_MILLISECONDS = 100


class WorldTab(QWidget):
    """One tab: a world's player, the canvas that draws its scenes, and the banner over it."""

    changed = Signal()
    """Emitted when the scene, the camera, the pace or the cell under the pointer changes."""
    front_requested = Signal()
    """Emitted to bring the tab to the front, before the user is asked a question about it."""
    _report_arrived = Signal()
    _draft_failed = Signal(str)

    def __init__(
        self, workspace: Workspace, preferences: Preferences, opengl: bool, drafts: Path | None
    ) -> None:
        """Start a player, whose thread owns `workspace` from now on.

        If `drafts` is given, unsaved designs are copied to that folder in case of a crash.
        """
        super().__init__()
        self.setting = workspace.opened_pattern.setting
        self.options = workspace.options.copy()
        self.preferences = preferences
        self._asking = False
        self._report_arrived.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        self._draft_failed.connect(self._warn, Qt.ConnectionType.QueuedConnection)
        self.draft_keeper = DraftKeeper(drafts, self._draft_failed.emit)
        self.client = PlayerClient(
            workspace, self, self._report_arrived.emit, self.draft_keeper.update_drafts
        )
        self.canvas = KeyboardCanvas(self.client, preferences, opengl)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.canvas)
        self.banner = Banner(self, self.client.cancel, self.canvas.fit)
        self.setFocusProxy(self.canvas)
        self.canvas.changed.connect(self.changed)
        self.canvas.cursor_shown.connect(lambda: self.banner.show_notice(_CURSOR_HINT))
        self.canvas.fit()
        timer = QTimer(self)  # Each tick also lets Python notice Ctrl-C in the terminal.
        timer.timeout.connect(self._refresh_banner)
        timer.start(_REFRESH_MILLISECONDS)

    @property
    def scene(self) -> Scene | None:
        """The latest scene from the player, or None before the first has arrived."""
        return self.canvas.scene

    def play(self, playing: bool) -> None:
        """Start or pause playing."""
        self.client.set_pace(playing=playing)
        self.changed.emit()

    def show_notice_until_changed(
        self,
        text: str,
        buttons: NoticeButtons,
        watched: Callable[[Scene], object],
        after_job: int | None = None,
    ) -> None:
        """Show a notice until the value of `watched(scene)` changes.

        Changes made by the jobs up to `after_job`, by default all that have been sent, do not count.
        """
        job = self.client.last_job if after_job is None else after_job
        initial: list[object] = []  # This stays empty until those jobs are done.

        def applies() -> bool:
            if not self.scene or self.scene.after_job < job:
                return True
            value = watched(self.scene)
            if not initial:
                initial.append(value)
            return value == initial[0]

        self.banner.show_notice(text, buttons, while_true=applies)

    def show_reader_notice(self, notice: ReaderNotice | None) -> None:
        """Show the warning, if any, that reading a file produced, and offer the rule that it names."""
        if notice:
            self.show_notice_until_changed(
                notice.text,
                self.rule_button(notice.rule, restart=True),
                lambda scene: scene.setting,
            )

    def rule_button(self, rule: BaseRule | None, restart: bool = False) -> NoticeButtons:
        """Return a notice's button that switches the world to `rule`, or no button for None.

        With `restart`, the world first goes back to its design.
        """

        def use(workspace: Workspace) -> None:
            if restart:
                workspace.go_to(workspace.design_generation)
            if rule:
                edits.use_rule(workspace, rule)

        if not rule:
            return {}
        return {f"Use {rule!s:.40}": partial(self.client.do, "Changing the rule", use)}

    def shut_down(self) -> None:
        """End the player's thread, and remove the tab's drafts."""
        self.client.close()
        self.draft_keeper.close()

    def _receive(self) -> None:
        """Handle the player's next report. Qt runs a widget's method on the window's thread."""
        self.client.receive()

    def _warn(self, text: str) -> None:
        self.banner.show_notice(text)

    def _refresh_banner(self) -> None:
        scene = self.scene
        is_out_of_view = bool(scene and scene.is_blank and scene.population)
        is_outdated = scene is None or scene.view.framing is not self.canvas.view.framing
        if is_outdated and self.banner.out_of_view.isHidden():
            is_out_of_view = False  # The scene for the new camera may yet show cells.
        self.banner.refresh(self.client.backlog(), is_out_of_view)

    # Reports from the player, which `PlayerClient` calls on the window's thread

    def shown(self, scene: Scene) -> None:
        """Show the latest scene."""
        self.setting = scene.setting
        self.canvas.show_scene(scene)
        self.changed.emit()

    def failed(self, error: Exception) -> None:
        """Show an error, or offer ways to resolve it.

        Errors that arrive while the dialog is open, as from a key that is held down, are dropped.
        """
        if self._asking:
            return
        self._asking = True
        answer = None
        if isinstance(error, DoesNotFit):
            answer = ask_question(self.window(), f"{capitalised(error)}.", *_REMEDIES)
        elif isinstance(error, TooManyDesigns):
            question = f"{capitalised(error)}. To save one, choose it in File > Unsaved versions."
            answer = ask_question(
                self.window(), question, _DISCARD_MOST, escape=_KEEP_ALL, escape_by_default=True
            )
        else:
            show_message(self.window(), error_text(error), QMessageBox.Icon.Warning)
        self._asking = False
        if answer and isinstance(error, DoesNotFit):
            retry = partial(error.retry, remedy=_REMEDIES[answer])
            self.client.do("Changing the world", retry, lambda _: self.canvas.fit())
        elif answer == _DISCARD_MOST:
            self.client.do("Discarding", Workspace.discard_all_but_first)

    def stopped(self, reason: str) -> None:
        """Show why the player stopped playing by itself."""
        self.changed.emit()
        if reason:
            self.banner.show_notice(f"{capitalised(reason)}.", seconds=10)
