"""An open world: one tab."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QMessageBox, QVBoxLayout, QWidget

from lifeloom.app.model import edits
from lifeloom.app.model.edits import DoesNotFit, Remedy
from lifeloom.app.model.opening import Remark
from lifeloom.app.model.remote import Remote
from lifeloom.app.model.scenes import Scene
from lifeloom.app.model.wording import explained, sentence
from lifeloom.app.model.workspace import TooManyDesigns, Workspace
from lifeloom.app.views.banner import Banner, Offers
from lifeloom.app.views.canvas import Canvas
from lifeloom.app.views.dialogs import choice, message
from lifeloom.app.views.preferences import Preferences
from lifeloom.app.views.recovery import DraftKeeper
from lifeloom.rules import Rule

_REMEDIES = {"&Enlarge the world": Remedy.ENLARGE, "C&rop the pattern": Remedy.CROP}
_MAKE_ROOM, _KEEP_ALL = "&Discard all but the first", "&Keep them all"
_REFRESH_MILLISECONDS = 100


class Document(QWidget):
    """A player, the canvas that shows its scenes, and the banner over that."""

    changed = Signal()
    """Its scene, its camera, its pace, or the cell under the pointer."""
    wanted = Signal()
    """It is to be in front, as the user is about to be asked about it."""
    _rung = Signal()
    _warned = Signal(str)

    def __init__(
        self, workspace: Workspace, preferences: Preferences, opengl: bool, drafts: Path | None
    ) -> None:
        """The workspace is from now on its player's. Its unsaved designs go in `drafts`, if given."""
        super().__init__()
        self.setting, self.options = workspace.opened.setting, workspace.options.copy()
        self.preferences, self._asking = preferences, False
        self._rung.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        self._warned.connect(self._warn, Qt.ConnectionType.QueuedConnection)
        self.keeper = DraftKeeper(drafts, self._warned.emit)
        self.remote = Remote(workspace, self, self._rung.emit, self.keeper.keep_up)
        self.canvas = Canvas(self.remote, preferences, opengl)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.canvas)
        self.banner = Banner(self, self.remote.cancel, self.canvas.fit)
        self.setFocusProxy(self.canvas)
        self.canvas.changed.connect(self.changed)
        self.canvas.fit()
        timer = QTimer(self)  # it also lets Python see Ctrl-C in the terminal
        timer.timeout.connect(self._refresh_banner)
        timer.start(_REFRESH_MILLISECONDS)

    @property
    def scene(self) -> Scene | None:
        """The latest."""
        return self.canvas.scene

    def play(self, playing: bool) -> None:
        """Play or pause."""
        self.remote.set_pace(playing=playing)
        self.changed.emit()

    def tell_until_changed(
        self, text: str, offers: Offers, about: Callable[[Scene], object]
    ) -> None:
        """Show a notice until something is no longer as the jobs that have been sent leave it."""
        job = self.remote.last_job
        first: list[object] = []

        def applies() -> bool:
            if not self.scene or self.scene.after_job < job:
                return True
            first[1:] = [about(self.scene)]
            return first[0] == about(self.scene)

        self.banner.tell(text, offers, while_true=applies)

    def remark(self, remark: Remark | None) -> None:
        """Pass on what a file's reader had to say."""
        if remark:
            self.tell_until_changed(
                remark.text, self.offer_of(remark.rule, restart=True), lambda scene: scene.setting
            )

    def offer_of(self, rule: Rule | None, restart: bool = False) -> Offers:
        """A button that makes a rule the world's: from now on, or from its design."""

        def use(workspace: Workspace) -> None:
            if restart:
                workspace.go_to(workspace.start)
            if rule:
                edits.use_rule(workspace, rule)

        return (
            {f"Use {rule!s:.40}": partial(self.remote.do, "Changing the rule", use)} if rule else {}
        )

    def shut(self) -> None:
        """End the player, and remove the draft."""
        self.remote.close()
        self.keeper.close()

    def _receive(self) -> None:
        self.remote.receive()

    def _warn(self, text: str) -> None:
        self.banner.tell(text)

    def _refresh_banner(self) -> None:
        scene = self.scene
        settled = scene is not None and scene.view.framing is self.canvas.view.framing
        is_lost = bool(scene and scene.is_blank and scene.population)
        is_lost = is_lost and (settled or not self.banner.lost.isHidden())
        self.banner.refresh(self.remote.backlog(), is_lost)

    # What the player tells

    def shown(self, scene: Scene) -> None:
        """Show the latest scene."""
        self.setting = scene.setting
        self.canvas.show_scene(scene)
        self.changed.emit()

    def failed(self, error: Exception) -> None:
        """Show an error, or offer the remedies for it. One that a held key repeats is shown once."""
        if self._asking:
            return
        self._asking, answer = True, None
        if isinstance(error, DoesNotFit):
            answer = choice(self.window(), f"{sentence(error)}.", *_REMEDIES)
        elif isinstance(error, TooManyDesigns):
            question = f"{sentence(error)}. To save one, choose it in File > Unsaved designs."
            answer = choice(self.window(), question, _MAKE_ROOM, escape=_KEEP_ALL, wary=True)
        else:
            message(self.window(), explained(error), QMessageBox.Icon.Warning)
        self._asking = False
        if answer and isinstance(error, DoesNotFit):
            retry = partial(error.retry, remedy=_REMEDIES[answer])
            self.remote.do("Changing", retry, lambda _: self.canvas.fit())
        elif answer == _MAKE_ROOM:
            self.remote.do("Discarding", Workspace.give_up_all_but_first)

    def stopped(self, reason: str) -> None:
        """Say why playing stopped."""
        self.changed.emit()
        if reason:
            self.banner.tell(f"{sentence(reason)}.", seconds=10)
