"""The Patterns panel: a tree to search, to open patterns from, and to drag them out of."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import (
    QFileDialog,
    QLineEdit,
    QMenu,
    QSplitter,
    QTreeWidgetItem,
)

from lifeloom.app.model import collection
from lifeloom.app.model.collection import Item
from lifeloom.app.model.thumbnails import Thumbnail, thumbnail_of
from lifeloom.app.model.wording import error_text
from lifeloom.app.views.icons import icon
from lifeloom.app.views.notes import Notes
from lifeloom.app.views.painting import image_of
from lifeloom.app.views.pattern_tree import (
    GROUP_ICON_SIDE,
    THUMBNAIL_SIDE,
    PatternRow,
    PatternTree,
)
from lifeloom.app.views.preferences import Preferences, remember_paths, remembered_paths
from lifeloom.app.views.widgets import ENTER_KEYS, Panel, has_shift, icon_button, row
from lifeloom.errors import CustomLifeException
from lifeloom.formats.reading import read_bundled

Result = TypeVar("Result")

_NOTES_SHARE = 0.4
_FOLDERS_KEY = "pattern folders"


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
        self._splitter = splitter = QSplitter(Qt.Orientation.Vertical)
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
        self.search.installEventFilter(self)
        self.tree.itemExpanded.connect(self._expand)
        self.tree.customContextMenuRequested.connect(self._show_context_menu)
        self.notes.changed.connect(self._fit_notes)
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

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_notes()

    def _fit_notes(self) -> None:
        """Give the notes the height that they need, up to a share of the panel."""
        whole = self._splitter.height()
        height = self.notes.fit(self._splitter.width(), round(whole * _NOTES_SHARE))
        self._splitter.setSizes([whole - height, height])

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
        groups = collection.top_groups(remembered_paths(_FOLDERS_KEY))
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
                return collection.items_in(group)
            except (OSError, CustomLifeException) as error:
                if isinstance(error, OSError) and error.strerror:
                    return error_text(error.strerror)
                return error_text(error)

        if not isinstance(tree_row, PatternRow):
            return
        if isinstance(tree_row.item.source, Path):  # Files come and go, so read the folder again.
            self._run_in_background(partial(inside, tree_row.item), partial(self._refill, tree_row))
        elif not tree_row.childCount():
            self._add(tree_row, collection.items_in(tree_row.item))

    def _refill(self, parent: QTreeWidgetItem, items: list[Item] | str) -> None:
        parent.takeChildren()
        self._fill(parent, items)

    def _fill(self, parent: QTreeWidgetItem, items: list[Item] | str) -> None:
        """Add rows under `parent`. If `items` is the text of an error, or empty, say so instead."""
        self._add(parent, [] if isinstance(items, str) else items)
        if not parent.childCount():
            message_row = QTreeWidgetItem(
                parent, [items if isinstance(items, str) else "No patterns"]
            )
            message_row.setFlags(Qt.ItemFlag.ItemIsEnabled)

    def _add(self, parent: QTreeWidgetItem, items: Sequence[Item]) -> None:
        pattern_rows = [PatternRow(item) for item in items]
        ratio = self.devicePixelRatioF()
        parent.addChildren(list(pattern_rows))
        for tree_row in pattern_rows:
            if name := tree_row.item.thumbnail_pattern:
                self._show_thumbnail(tree_row, None)
                side = _side_for(tree_row.item) * ratio
                self._run_in_background(
                    partial(_thumbnail, name, side), partial(self._show_thumbnail, tree_row)
                )
            elif tree_row.item.is_group:
                self._show_folder_icon(tree_row)

    def _show_folder_icon(self, tree_row: PatternRow) -> None:
        tree_row.set_picture(
            icon("open").pixmap(QSize(GROUP_ICON_SIDE, GROUP_ICON_SIDE), self.devicePixelRatioF())
        )

    def _show_thumbnail(self, tree_row: PatternRow, thumbnail: Thumbnail | None) -> None:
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
            elif tree_row.item.is_group and not tree_row.item.thumbnail_pattern:
                self._show_folder_icon(tree_row)

    def _choose_first(self, placing: bool) -> None:
        if self.search.text().strip() and (listed := self.tree.pattern_rows()):
            signal = self.tree.drag_started if placing else self.tree.pattern_clicked
            signal.emit(listed[0].item.source)
            self.tree.finished.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """In the search field, let Down lead into the tree, and Enter choose the first match."""
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        if event.key() == Qt.Key.Key_Down:
            self.tree.browse_from_top(opening=not has_shift(event))
        elif event.key() in ENTER_KEYS:
            self._choose_first(placing=has_shift(event))
        else:
            return False
        return True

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
    return GROUP_ICON_SIDE if item.is_group else THUMBNAIL_SIDE


def _thumbnail(name: str, side: float) -> Thumbnail:
    """Return the thumbnail of a bundled pattern."""
    return thumbnail_of(read_bundled(name), side)
