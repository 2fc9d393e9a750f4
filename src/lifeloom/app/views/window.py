"""The main window, which lays out the other views and keeps them in step with the current tab."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QPointF, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QVBoxLayout, QWidget

from lifeloom.app.model import edits
from lifeloom.app.model.collection import Source
from lifeloom.app.model.opening import source_reader
from lifeloom.app.model.wording import short_name
from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views import closing, editing, icons
from lifeloom.app.views.commands import Commands, CommandTargets
from lifeloom.app.views.findings import FindingsPanel
from lifeloom.app.views.legend import Legend
from lifeloom.app.views.library import Library
from lifeloom.app.views.opening import Opener
from lifeloom.app.views.preferences import Preferences
from lifeloom.app.views.states import StatePalette
from lifeloom.app.views.status_bar import StatusBar
from lifeloom.app.views.tabs import Tabs
from lifeloom.app.views.toolbars import MainBar, SelectionBar, ToolStrip
from lifeloom.app.views.widgets import icon_button, row
from lifeloom.app.views.world_tab import WorldTab

MINIMUM_SIZE = QSize(640, 380)
_DEFAULT_SIZE = QSize(1280, 800)
_PANEL_WIDTH = 250
_MAX_DROPPED_FILES = 20


class Window(QMainWindow):
    """The main window, with a world in each tab.

    If `drafts` is given, unsaved designs are copied to that folder in case of a crash.
    """

    _ready = False
    """Whether the views exist yet. Qt sends events while the window is still being built."""

    def __init__(
        self, workspace: Workspace, opengl: bool = False, drafts: Path | None = None
    ) -> None:
        super().__init__()
        self.preferences = preferences = Preferences()
        self.tabs = tabs = Tabs(preferences, opengl, drafts)
        tabs.add(workspace)
        self.opener = Opener(tabs)
        self.library = Library(preferences)
        self.findings = FindingsPanel(tabs)
        self.states = StatePalette(preferences)
        self.legend = Legend()
        self.commands = commands = Commands(
            CommandTargets(
                self, tabs, preferences, self.opener, self.library, self.findings, self.states
            )
        )
        self.bar = MainBar(commands, tabs)
        self.tools = ToolStrip(commands)
        self.selection_bar = SelectionBar(commands, tabs)
        self.status_bar = StatusBar()
        self.new_tab_button = icon_button("new tab", "New tab", self.opener.new_tab)
        self._lay_out()
        self._connect()
        self._ready = True
        self._apply_palette()
        if drafts:
            QTimer.singleShot(0, self, partial(self.opener.offer_drafts, drafts))

    @property
    def current_tab(self) -> WorldTab:
        """The tab in front, which commands act on."""
        return self.tabs.current

    def _lay_out(self) -> None:
        self.addToolBar(self.bar)
        world = QWidget()
        column = QVBoxLayout(world)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for widget in (self.tabs, self.legend, self.states):
            column.addWidget(widget, widget is self.tabs)
        self.setCentralWidget(row(self.tools, world, stretched=1, spacing=0))
        self.tabs.setCornerWidget(self.new_tab_button)
        self.setStatusBar(self.status_bar)
        self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, self.library)
        self.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.findings)
        self.resizeDocks([self.library], [_PANEL_WIDTH], Qt.Orientation.Horizontal)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setAcceptDrops(True)
        self.setWindowTitle("lifeloom")
        self.setWindowIcon(icons.icon("lifeloom", "#2aa896"))
        self.setMinimumSize(MINIMUM_SIZE)
        self.resize(_DEFAULT_SIZE.boundedTo(self.screen().availableSize() * 0.92))
        self.current_tab.setFocus()

    def _connect(self) -> None:
        self.tabs.changed.connect(self._refresh)
        self.tabs.close_requested.connect(self._close_tab)
        self.preferences.changed.connect(self._refresh)
        self.findings.visibilityChanged.connect(self._enlarge_findings)
        self.library.tree.pattern_clicked.connect(partial(self.opener.open, keep_focus=True))
        self.library.tree.finished.connect(lambda: self.current_tab.setFocus())
        self.library.new_tab_requested.connect(partial(self.opener.open, in_new_tab=True))
        self.library.find_requested.connect(self.findings.find_copies)
        self.library.tree.drag_started.connect(self._start_paste)
        self.library.tree.drag_moved.connect(self._follow_drag)
        self.library.tree.dropped.connect(self._drop)

    def _refresh(self) -> None:
        """Update the menus, bars, panels and title from the current tab."""
        if not self.tabs.count():
            return
        tab = self.current_tab
        scene = tab.scene
        for view in (self.commands, self.bar, self.selection_bar, self.findings):
            view.refresh()
        self.status_bar.show_pointer(tab.canvas.cell_under_pointer, tab.canvas.camera.scale)
        if not scene:
            return
        self.status_bar.show_scene(scene)
        self.legend.explain(scene, self.preferences.theme)
        self.states.list_states(scene.setting)
        self.library.notes.describe(scene.about)
        name = short_name(scene.name).replace("[*]", "[*][*]")
        self.setWindowTitle(f"{name}[*] \u2014 lifeloom")
        self.setWindowModified(scene.modified)

    def _enlarge_findings(self, appeared: bool) -> None:
        """Enlarge the Identify panel when it appears, as Qt would make it too small to read."""
        if appeared and self.findings.isVisible():
            width = max(self.findings.width(), min(_PANEL_WIDTH, self.width() // 4))
            self.resizeDocks([self.findings], [width], Qt.Orientation.Horizontal)

    def _apply_palette(self) -> None:
        for bar in (self.bar, self.tools, self.selection_bar):
            bar.restyle()
        icons.recolour(self)
        self.preferences.changed.emit()

    # Dragging a pattern from the library into the world

    def _start_paste(self, source: Source) -> None:
        self.current_tab.setFocus()
        editing.start_paste(self.current_tab, lambda _: source_reader(source))

    def _follow_drag(self, position: QPointF) -> bool:
        canvas = self.current_tab.canvas
        return canvas.follow_drag(canvas.mapFromGlobal(position))

    def _drop(self, position: QPointF) -> None:
        if self._follow_drag(position):
            self.current_tab.canvas.finish_paste()
        else:
            self.current_tab.client.do("Pasting", edits.cancel_paste)

    # Closing

    def _close_tab(self, tab: WorldTab) -> None:
        def remove() -> None:
            if self.tabs.count() == 1:
                self.opener.new_tab()
            self.tabs.remove(tab)

        closing.ask_before_closing(tab, remove)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.tabs.count():
            event.ignore()
            self._close_all({})

    def _close_all(self, cleared: dict[WorldTab, int]) -> None:
        """Ask about each tab's unsaved designs, and close no tab until all are answered for.

        `cleared` holds the number of each tab's last job when the user answered for that tab. A tab
        that has had a job since then is checked again.
        """

        def go_on() -> None:
            self._close_all(cleared | {tab: tab.client.last_job})

        for tab in self.tabs.all_tabs:
            if cleared.get(tab) != tab.client.last_job:
                closing.ask_before_closing(tab, go_on)
                return
        self.shut_down()

    def shut_down(self) -> None:
        """Close every tab and the window, without asking about unsaved designs."""
        self.library.shut_down()
        for tab in self.tabs.all_tabs:
            self.tabs.remove(tab)
        self.close()

    # Events

    def _suspend_if_behind_dialog(self) -> None:
        self.tabs.suspend_unseen(QApplication.activeModalWidget() is not None)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowBlocked:
            self.tabs.suspend_unseen(True)
        elif event.type() == QEvent.Type.WindowUnblocked:
            # Resume later, so that the dialog's command acts on the generation that was showing.
            QTimer.singleShot(0, self, self._suspend_if_behind_dialog)
        return super().event(event)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self._ready:
            self._apply_palette()
        super().changeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()[:1]):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        for index, url in enumerate(event.mimeData().urls()[:_MAX_DROPPED_FILES]):
            if not url.isLocalFile():
                continue
            path = Path(url.toLocalFile())
            if path.is_dir():
                self.library.add_folder(path)
            else:
                self.opener.open(path, in_new_tab=index > 0)
