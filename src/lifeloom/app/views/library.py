"""The Patterns panel: a tree to search, to open patterns from, and to drag them out of."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QPoint, QPointF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPixmap
from PySide6.QtWidgets import (
    QApplication,
    QFileDialog,
    QLineEdit,
    QMenu,
    QSplitter,
    QTreeWidget,
    QTreeWidgetItem,
)

from lifeloom.app.model import collection
from lifeloom.app.model.collection import Item
from lifeloom.app.model.wording import explained
from lifeloom.app.views.icons import icon, untinted
from lifeloom.app.views.notes import Notes
from lifeloom.app.views.painting import image_of
from lifeloom.app.views.preferences import Preferences, remember_paths, remembered_paths
from lifeloom.app.views.widgets import Panel, icon_button, plain_tip, row
from lifeloom.errors import CustomLifeException
from lifeloom.formats.reading import read_bundled
from lifeloom.jit import Array
from lifeloom.model.setting import Setting
from lifeloom.render.camera import Camera
from lifeloom.render.pixels import paint

Result = TypeVar("Result")

_THUMBNAIL_SIDE = 40
_GROUP_ICON_SIDE = 24
_MIN_THUMBNAIL_CELLS = 6
"""A thumbnail is at least this many cells across, so that tiny patterns do not fill it."""
_FOLDERS_KEY = "pattern folders"


class PatternRow(QTreeWidgetItem):
    """A row of the tree, for one pattern or one group of patterns."""

    def __init__(self, item: Item) -> None:
        super().__init__(["\n".join(filter(None, [item.title, item.detail]))])
        self.item = item
        self.thumbnail: tuple[Array, Setting] | None = None
        self.setToolTip(0, plain_tip(item.description or item.title))
        if item.is_group:
            self.setSizeHint(0, QSize(0, _GROUP_ICON_SIDE + 4))
            self.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
            self.setFlags(Qt.ItemFlag.ItemIsEnabled)

    def set_picture(self, pixmap: QPixmap) -> None:
        """Show a picture beside the row's text.

        A group's picture is not made an icon, as Qt would enlarge that to the size of a thumbnail.
        """
        picture = pixmap if self.item.is_group else untinted(pixmap)
        self.setData(0, Qt.ItemDataRole.DecorationRole, picture)


class PatternTree(QTreeWidget):
    """The tree of patterns, where a click opens a pattern and a drag takes it to the world.

    `pattern_clicked` and `drag_started` send the pattern's source. `drag_moved` and `dropped` send
    the pointer's position on the screen.
    """

    pattern_clicked = Signal(object)
    drag_started = Signal(object)
    drag_moved = Signal(QPointF)
    dropped = Signal(QPointF)

    def __init__(self) -> None:
        super().__init__()
        self._pressed: tuple[Item, QPointF] | None = None
        self._dragging = False
        self.setHeaderHidden(True)
        self.setIndentation(12)
        self.setIconSize(QSize(_THUMBNAIL_SIDE, _THUMBNAIL_SIDE))
        self.setExpandsOnDoubleClick(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumSize(150, 60)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)

    def pattern_rows(self) -> list[PatternRow]:
        """Return every row of a pattern or a group that has been added to the tree."""
        every = self.findItems("", Qt.MatchFlag.MatchContains | Qt.MatchFlag.MatchRecursive)
        return [each for each in every if isinstance(each, PatternRow)]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        tree_row = self.itemAt(event.position().toPoint())
        if event.button() != Qt.MouseButton.LeftButton or not isinstance(tree_row, PatternRow):
            return
        if tree_row.item.is_group:
            tree_row.setExpanded(not tree_row.isExpanded())
        else:
            self.setCurrentItem(tree_row)
            self._pressed = tree_row.item, event.position()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Ignore a double click, as its first click has already opened the row."""

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons():  # A dialog took the release of the button.
            self._end_drag()
        if self._pressed and not self._dragging:
            item, start = self._pressed
            if (event.position() - start).manhattanLength() >= QApplication.startDragDistance():
                self._dragging = True
                self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
                self.drag_started.emit(item.source)
        if self._dragging:
            self.drag_moved.emit(event.globalPosition())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        pressed, dragging = self._pressed, self._dragging
        self._end_drag()
        if dragging:
            self.dropped.emit(event.globalPosition())
        elif pressed:
            self.pattern_clicked.emit(pressed[0].source)

    def _end_drag(self) -> None:
        self._pressed, self._dragging = None, False
        self.viewport().unsetCursor()


class Library(Panel):
    """The Patterns panel: a search field, the tree of patterns and the open pattern's notes.

    The panel has its own thread to read folders and draw thumbnails, so that neither waits for a
    running world.
    """

    new_tab_requested = Signal(object)
    find_requested = Signal(str, str)
    _delivered = Signal(object)

    def __init__(self, preferences: Preferences) -> None:
        self.search = QLineEdit()
        self.tree = PatternTree()
        self.notes = Notes()
        self.add_folder_button = icon_button(
            "add folder", "Add a folder of patterns", self.ask_for_folder
        )
        splitter = QSplitter(Qt.Orientation.Vertical)
        super().__init__("Patterns", row(self.search, self.add_folder_button), splitter)
        for stretch, widget in ((3, self.tree), (1, self.notes)):
            splitter.addWidget(widget)
            splitter.setStretchFactor(splitter.count() - 1, stretch)
        splitter.setChildrenCollapsible(False)
        self._preferences, self._theme = preferences, preferences.theme
        self._reader = ThreadPoolExecutor(1, "lifeloom-library")
        self._tree_version = 0
        self._delivered.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        self.search.setPlaceholderText("Search")
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(self._rebuild)
        self.search.returnPressed.connect(self._choose_first)
        self.tree.itemExpanded.connect(self._expand)
        self.tree.customContextMenuRequested.connect(self._show_context_menu)
        preferences.changed.connect(self._apply_theme)
        self._rebuild()

    def start_search(self) -> None:
        """Show the panel, and focus its search field."""
        self.show()
        self.search.setFocus()
        self.search.selectAll()

    def ask_for_folder(self) -> None:
        """Ask for a folder of patterns, and add it to the tree."""
        if name := QFileDialog.getExistingDirectory(self.window(), "Add a folder of patterns"):
            self.add_folder(Path(name))

    def add_folder(self, folder: Path) -> None:
        """Add a folder to the tree, expand it, and remember it for later starts."""
        self._set_folders([*remembered_paths(_FOLDERS_KEY), folder])
        self.show()
        for tree_row in self.tree.pattern_rows():
            if tree_row.item.source == folder.absolute():
                tree_row.setExpanded(True)
                self.tree.scrollToItem(tree_row)

    def shut_down(self) -> None:
        """Stop the panel's thread, and drop the work that is queued for it."""
        self._tree_version += 1
        self._reader.shutdown(wait=False, cancel_futures=True)

    def _set_folders(self, folders: list[Path]) -> None:
        remember_paths(_FOLDERS_KEY, folders)
        self.search.clear()
        self._rebuild()

    def _run_in_background(
        self, work: Callable[[], Result], then: Callable[[Result], object]
    ) -> None:
        """Run `work` on the panel's thread, then pass its result to `then` on the window's thread.

        Both are skipped if the tree has been rebuilt in the meantime.
        """

        def hand_over(result: Result) -> None:
            if version == self._tree_version:
                then(result)

        def run() -> None:
            if version == self._tree_version:
                self._delivered.emit(partial(hand_over, work()))

        version = self._tree_version
        self._reader.submit(run)

    def _receive(self, call: Callable[[], object]) -> None:
        call()

    def _rebuild(self) -> None:
        """Rebuild the tree, with the matches of the search text or else with the top-level groups."""
        self._tree_version += 1
        self.tree.clear()
        text = self.search.text().strip()
        root = self.tree.invisibleRootItem()
        groups = collection.groups(remembered_paths(_FOLDERS_KEY))
        self.tree.setRootIsDecorated(not text)
        if text:
            self._add(root, collection.bundled_matching(text))
            self._run_in_background(
                partial(collection.files_matching, text, groups), partial(self._fill, root)
            )
        else:
            self._add(root, groups)

    def _expand(self, tree_row: QTreeWidgetItem) -> None:
        def inside(group: Item) -> list[Item] | str:
            try:
                return collection.inside(group)
            except (OSError, CustomLifeException) as error:
                if isinstance(error, OSError) and error.strerror:
                    return explained(error.strerror)
                return explained(error)

        if not isinstance(tree_row, PatternRow):
            return
        if isinstance(tree_row.item.source, Path):  # Files come and go, so read the folder again.
            self._run_in_background(partial(inside, tree_row.item), partial(self._refill, tree_row))
        elif not tree_row.childCount():
            self._add(tree_row, collection.inside(tree_row.item))

    def _refill(self, parent: QTreeWidgetItem, items: list[Item] | str) -> None:
        parent.takeChildren()
        self._fill(parent, items)

    def _fill(self, parent: QTreeWidgetItem, items: list[Item] | str) -> None:
        """Add rows under `parent`. If `items` is the text of an error, or empty, say so instead."""
        self._add(parent, [] if isinstance(items, str) else items)
        if not parent.childCount():
            remark = QTreeWidgetItem(parent, [items if isinstance(items, str) else "No patterns"])
            remark.setDisabled(True)

    def _add(self, parent: QTreeWidgetItem, items: Sequence[Item]) -> None:
        pattern_rows = [PatternRow(item) for item in items]
        ratio = self.devicePixelRatioF()
        parent.addChildren(list(pattern_rows))
        for tree_row in pattern_rows:
            if name := tree_row.item.pictured:
                self._show_thumbnail(tree_row, None)
                side = _side_for(tree_row.item) * ratio
                self._run_in_background(
                    partial(_thumbnail, name, side), partial(self._show_thumbnail, tree_row)
                )
            elif tree_row.item.is_group:
                self._show_folder_icon(tree_row)

    def _show_folder_icon(self, tree_row: PatternRow) -> None:
        tree_row.set_picture(
            icon("open").pixmap(QSize(_GROUP_ICON_SIDE, _GROUP_ICON_SIDE), self.devicePixelRatioF())
        )

    def _show_thumbnail(
        self, tree_row: PatternRow, thumbnail: tuple[Array, Setting] | None
    ) -> None:
        """Show a thumbnail in the theme's colours, or for None a blank of the same size."""
        tree_row.thumbnail = thumbnail
        ratio = self.devicePixelRatioF()
        if thumbnail:
            pixels, setting = thumbnail
            pixmap = QPixmap.fromImage(image_of(pixels, self._theme, setting))
        else:
            side = round(_side_for(tree_row.item) * ratio)
            pixmap = QPixmap(side, side)
            pixmap.fill(Qt.GlobalColor.transparent)
        pixmap.setDevicePixelRatio(ratio)
        tree_row.set_picture(pixmap)

    def _apply_theme(self) -> None:
        last, self._theme = self._theme, self._preferences.theme
        for tree_row in self.tree.pattern_rows():
            if tree_row.thumbnail and last is not self._theme:
                self._show_thumbnail(tree_row, tree_row.thumbnail)
            elif tree_row.item.is_group and not tree_row.item.pictured:
                self._show_folder_icon(tree_row)

    def _choose_first(self) -> None:
        if self.search.text().strip() and (listed := self.tree.pattern_rows()):
            self.tree.pattern_clicked.emit(listed[0].item.source)

    def _show_context_menu(self, position: QPoint) -> None:
        if not isinstance(tree_row := self.tree.itemAt(position), PatternRow):
            return
        item = tree_row.item
        folders = remembered_paths(_FOLDERS_KEY)
        buttons: dict[str, Callable[[], object]] = {}
        if not item.is_group:
            buttons["Open in a new &tab"] = partial(self.new_tab_requested.emit, item.source)
            buttons["&Place in this world"] = partial(self.tree.drag_started.emit, item.source)
            buttons["&Find in this world"] = partial(
                self.find_requested.emit, str(item.source), item.title
            )
        elif item.source in folders:
            others = [each for each in folders if each != item.source]
            buttons["&Remove from the list"] = partial(self._set_folders, others)
        if buttons:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            for text, slot in buttons.items():
                menu.addAction(text).triggered.connect(lambda _=False, slot=slot: slot())
            menu.popup(self.tree.viewport().mapToGlobal(position))


def _side_for(item: Item) -> int:
    """Return the width of a row's picture, in logical pixels."""
    return _GROUP_ICON_SIDE if item.is_group else _THUMBNAIL_SIDE


def _thumbnail(name: str, side: float) -> tuple[Array, Setting]:
    """Return the palette indices of a bundled pattern's thumbnail, and the pattern's setting."""
    pattern = read_bundled(name)
    camera = Camera(round(side), round(side))
    camera = camera.fitted(pattern.frame, 0.06, Fraction(round(side / _MIN_THUMBNAIL_CELLS)))
    return paint(pattern, camera), pattern.setting
