"""The main window: it puts the views together and keeps them up with the tab in front."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QPointF, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow

from lifeloom.app.model import edits
from lifeloom.app.model.collection import Source
from lifeloom.app.model.opening import source_reader
from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views import closing, editing, icons
from lifeloom.app.views.commands import Commands, Targets
from lifeloom.app.views.document import Document
from lifeloom.app.views.findings import FindingsPanel
from lifeloom.app.views.library import Library
from lifeloom.app.views.opening import Opening
from lifeloom.app.views.preferences import Preferences
from lifeloom.app.views.readouts import Readouts
from lifeloom.app.views.states import StatePalette
from lifeloom.app.views.tabs import Tabs
from lifeloom.app.views.toolbars import MainBar, SelectionBar, ToolStrip
from lifeloom.app.views.widgets import icon_button, row
from lifeloom.text import printable

SMALLEST = QSize(640, 420)
_USUAL = QSize(1280, 800)
_PANEL_WIDTH = 250
_MOST_DROPPED = 20


class Window(QMainWindow):
    """Worlds in tabs. Their unsaved designs are kept in the folder `drafts`, if there is one."""

    def __init__(
        self, workspace: Workspace, opengl: bool = False, drafts: Path | None = None
    ) -> None:
        super().__init__()
        self._ready = False
        self.preferences = preferences = Preferences()
        self.tabs = tabs = Tabs(preferences, opengl, drafts)
        tabs.add(workspace)
        self.opening, self.library = Opening(tabs), Library(preferences)
        self.findings, self.states = FindingsPanel(tabs), StatePalette(preferences)
        self.commands = commands = Commands(
            Targets(self, tabs, preferences, self.opening, self.library, self.findings, self.states)
        )
        self.bar, self.tools = MainBar(commands, tabs), ToolStrip(commands)
        self.selection_bar, self.readouts = SelectionBar(commands, tabs), Readouts()
        self.tab_adder = icon_button("new tab", "New tab", self.opening.new_tab)
        self._lay_out()
        self._connect()
        self._ready = True
        self._follow_palette()
        if drafts:
            QTimer.singleShot(0, self, partial(self.opening.offer_drafts, drafts))

    @property
    def document(self) -> Document:
        """The tab in front."""
        return self.tabs.current

    def _lay_out(self) -> None:
        self.addToolBar(self.bar)
        self.setCentralWidget(row(self.tools, self.tabs, stretched=1, spacing=0))
        self.tabs.setCornerWidget(self.tab_adder)
        self.setStatusBar(self.readouts)
        self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, self.library)
        for panel in (self.states, self.findings):
            self.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, panel)
        self.resizeDocks([self.library], [_PANEL_WIDTH], Qt.Orientation.Horizontal)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setAcceptDrops(True)
        self.setWindowTitle("lifeloom")
        self.setWindowIcon(icons.icon("lifeloom", "#2aa896"))
        self.setMinimumSize(SMALLEST)
        self.resize(_USUAL.boundedTo(self.screen().availableSize() * 0.92))
        self.document.setFocus()

    def _connect(self) -> None:
        self.tabs.changed.connect(self._keep_up)
        self.tabs.closing.connect(self._close_tab)
        self.preferences.changed.connect(self._keep_up)
        self.findings.visibilityChanged.connect(self._make_room)
        self.states.visibilityChanged.connect(self._make_room)
        self.library.tree.chosen.connect(self.opening.open)
        self.library.opened_apart.connect(partial(self.opening.open, apart=True))
        self.library.sought.connect(self.findings.find_copies)
        self.library.tree.picked.connect(self._pick_up)
        self.library.tree.carried.connect(self._carry)
        self.library.tree.dropped.connect(self._drop)

    def _keep_up(self) -> None:
        if not self.tabs.count():
            return
        document, scene = self.document, self.document.scene
        for part in (self.commands, self.bar, self.selection_bar, self.findings):
            part.keep_up()
        self.readouts.show_pointer(document.canvas.cell_under_pointer, document.canvas.camera.scale)
        if not scene:
            return
        self.readouts.show_scene(scene)
        self.states.list_states(scene.setting)
        self.library.notes.describe(scene.about)
        name = printable(scene.name)[:100].replace("[*]", "[*][*]")
        self.setWindowTitle(f"{name}[*] \u2014 lifeloom")
        self.setWindowModified(scene.modified)

    def _make_room(self, appeared: bool) -> None:
        """Qt would give the findings their least size, in which they cannot be read."""
        if appeared and self.findings.isVisible():
            width = max(self.findings.width(), min(_PANEL_WIDTH, self.width() // 4))
            self.resizeDocks([self.findings], [width], Qt.Orientation.Horizontal)
            third = self.tabs.height() // 3
            self.resizeDocks(
                [self.states, self.findings], [third, 2 * third], Qt.Orientation.Vertical
            )

    def _follow_palette(self) -> None:
        for bar in (self.bar, self.tools, self.selection_bar):
            bar.restyle()
        icons.recolour(self)
        self.preferences.changed.emit()

    # Stamps, which are dragged out of the library

    def _pick_up(self, source: Source) -> None:
        self.document.setFocus()
        editing.pick_up(self.document, lambda _: source_reader(source))

    def _carry(self, position: QPointF) -> bool:
        canvas = self.document.canvas
        return canvas.carry(canvas.mapFromGlobal(position))

    def _drop(self, position: QPointF) -> None:
        if self._carry(position):
            self.document.canvas.put_down()
        else:
            self.document.remote.do("Pasting", edits.empty_hand)

    # Closing

    def _close_tab(self, document: Document) -> None:
        def remove() -> None:
            if self.tabs.count() == 1:
                self.opening.new_tab()
            self.tabs.remove(document)

        closing.when_safe(document, remove)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.tabs.count():
            event.ignore()
            self._close_all({})

    def _close_all(self, cleared: dict[Document, int]) -> None:
        """No tab is closed until the user has answered for all. `cleared` has the last job of each."""

        def go_on() -> None:
            self._close_all(cleared | {document: document.remote.last_job})

        for document in self.tabs.documents:
            if cleared.get(document) != document.remote.last_job:
                closing.when_safe(document, go_on)
                return
        self.shut()

    def shut(self) -> None:
        """Close without asking."""
        self.library.shut()
        for document in self.tabs.documents:
            self.tabs.remove(document)
        self.close()

    # Events

    def _hold_behind_dialog(self) -> None:
        self.tabs.hold(QApplication.activeModalWidget() is not None)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowBlocked:
            self.tabs.hold(True)
        elif event.type() == QEvent.Type.WindowUnblocked:
            # Not at once: what the dialog asked for must act on the generation that was behind it.
            QTimer.singleShot(0, self, self._hold_behind_dialog)
        return super().event(event)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and getattr(self, "_ready", False):
            self._follow_palette()
        super().changeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()[:1]):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        for index, url in enumerate(event.mimeData().urls()[:_MOST_DROPPED]):
            if (path := Path(url.toLocalFile())).is_dir() and url.isLocalFile():
                self.library.add_folder(path)
            elif url.isLocalFile():
                self.opening.open(path, apart=index > 0)
