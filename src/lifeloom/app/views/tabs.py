"""The window's tabs. Only the current tab plays."""

from collections.abc import Callable
from pathlib import Path
from typing import cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QTabBar, QTabWidget

from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views.preferences import Preferences
from lifeloom.app.views.widgets import icon_button, plain_tip
from lifeloom.app.views.world_tab import WorldTab
from lifeloom.text import printable

_LONGEST_TITLE = 28


class Tabs(QTabWidget):
    """The open worlds, each in a tab. There is at least one tab until the window closes."""

    changed = Signal()
    """Emitted when another tab becomes current, or when the current tab changes."""
    close_requested = Signal(object)
    """Emitted with a tab that the user has asked to close."""

    def __init__(self, preferences: Preferences, opengl: bool, drafts: Path | None) -> None:
        super().__init__()
        self._make_tab: Callable[[Workspace], WorldTab] = lambda workspace: WorldTab(
            workspace, preferences, opengl, drafts
        )
        self._behind_dialog = False
        self.setDocumentMode(True)
        self.setMovable(True)
        self.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.currentChanged.connect(self._switched)

    @property
    def all_tabs(self) -> list[WorldTab]:
        """All the tabs, from left to right."""
        return [
            each for each in map(self.widget, range(self.count())) if isinstance(each, WorldTab)
        ]

    @property
    def current(self) -> WorldTab:
        """The tab in front."""
        return cast(WorldTab, self.currentWidget())

    def add(self, workspace: Workspace) -> WorldTab:
        """Open a tab for a workspace, with the speed of the current tab, and bring it to the front."""
        tab = self._make_tab(workspace)
        if self.count():
            pace = self.current.client.pace
            tab.client.set_pace(speed=pace.speed, stop_when_settled=pace.stop_when_settled)
        tab.changed.connect(lambda: self._update_title(tab))
        tab.front_requested.connect(lambda: self.setCurrentWidget(tab))
        index = self.addTab(tab, "\u2026")
        close_button = icon_button("close", "Close the tab", lambda: self.close_requested.emit(tab))
        close_button.setParent(self.tabBar())
        self.tabBar().setTabButton(index, QTabBar.ButtonPosition.RightSide, close_button)
        self.setCurrentIndex(index)
        return tab

    def remove(self, tab: WorldTab) -> None:
        """Close a tab without asking."""
        tab.shut_down()
        self.removeTab(self.indexOf(tab))
        tab.deleteLater()

    def move_by(self, steps: int) -> None:
        """Switch to the tab `steps` to the right, wrapping round at the ends."""
        self.setCurrentIndex((self.currentIndex() + steps) % self.count())

    def suspend_unseen(self, behind_dialog: bool) -> None:
        """Suspend playing in every background tab and, if `behind_dialog`, in the current tab too."""
        self._behind_dialog = behind_dialog
        for tab in self.all_tabs:
            tab.client.set_suspended("unseen", behind_dialog or tab is not self.current)

    def _switched(self) -> None:
        if self.count():
            self.suspend_unseen(self._behind_dialog)
            self.current.setFocus()
            self.changed.emit()

    def _update_title(self, tab: WorldTab) -> None:
        """Update a tab's title and tooltip from its latest scene."""
        if scene := tab.scene:
            name = printable(scene.name)
            index = self.indexOf(tab)
            short = name if len(name) <= _LONGEST_TITLE else name[: _LONGEST_TITLE - 1] + "\u2026"
            title = short.replace("&", "&&")
            if scene.modified:
                title += "*"
            if title != self.tabText(index):
                self.setTabText(index, title)
                self.setTabToolTip(index, plain_tip(printable(str(scene.path or name))))
        if tab is self.currentWidget():
            self.changed.emit()
