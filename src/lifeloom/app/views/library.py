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

_THUMBNAIL, _SMALL = 40, 24
_FEWEST_CELLS = 6  # across a thumbnail
_FOLDERS = "pattern folders"


class Branch(QTreeWidgetItem):
    """An item's row."""

    def __init__(self, item: Item) -> None:
        super().__init__(["\n".join(filter(None, [item.title, item.detail]))])
        self.item = item
        self.thumbnail: tuple[Array, Setting] | None = None
        self.setToolTip(0, plain_tip(item.description or item.title))
        if item.is_group:
            self.setSizeHint(0, QSize(0, _SMALL + 4))
            self.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
            self.setFlags(Qt.ItemFlag.ItemIsEnabled)

    def wear(self, pixmap: QPixmap) -> None:
        """Show a picture. A group's is no icon, as that would be enlarged to a pattern's size."""
        picture = pixmap if self.item.is_group else untinted(pixmap)
        self.setData(0, Qt.ItemDataRole.DecorationRole, picture)


class PatternTree(QTreeWidget):
    """A click chooses a pattern, and a drag carries it. Positions are on the screen."""

    chosen = Signal(object)
    picked = Signal(object)
    carried = Signal(QPointF)
    dropped = Signal(QPointF)

    def __init__(self) -> None:
        super().__init__()
        self._pressed: tuple[Item, QPointF] | None = None
        self._carrying = False
        self.setHeaderHidden(True)
        self.setIndentation(12)
        self.setIconSize(QSize(_THUMBNAIL, _THUMBNAIL))
        self.setExpandsOnDoubleClick(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumSize(150, 60)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)

    def branches(self) -> list[Branch]:
        """All that are listed."""
        every = self.findItems("", Qt.MatchFlag.MatchContains | Qt.MatchFlag.MatchRecursive)
        return [each for each in every if isinstance(each, Branch)]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        branch = self.itemAt(event.position().toPoint())
        if event.button() != Qt.MouseButton.LeftButton or not isinstance(branch, Branch):
            return
        if branch.item.is_group:
            branch.setExpanded(not branch.isExpanded())
        else:
            self.setCurrentItem(branch)
            self._pressed = branch.item, event.position()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Its first click has done all that there is to do."""

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons():  # a dialog has taken the release
            self._end_drag()
        if self._pressed and not self._carrying:
            item, start = self._pressed
            if (event.position() - start).manhattanLength() >= QApplication.startDragDistance():
                self._carrying = True
                self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
                self.picked.emit(item.source)
        if self._carrying:
            self.carried.emit(event.globalPosition())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        pressed, carrying = self._pressed, self._carrying
        self._end_drag()
        if carrying:
            self.dropped.emit(event.globalPosition())
        elif pressed:
            self.chosen.emit(pressed[0].source)

    def _end_drag(self) -> None:
        self._pressed, self._carrying = None, False
        self.viewport().unsetCursor()


class Library(Panel):
    """A thread of its own reads folders and draws thumbnails, so neither waits for a world."""

    opened_apart = Signal(object)
    sought = Signal(str, str)
    _delivered = Signal(object)

    def __init__(self, preferences: Preferences) -> None:
        self.search, self.tree, self.notes = QLineEdit(), PatternTree(), Notes()
        self.adder = icon_button("add folder", "Add a folder of patterns", self.ask_for_folder)
        splitter = QSplitter(Qt.Orientation.Vertical)
        super().__init__("Patterns", row(self.search, self.adder), splitter)
        for stretch, widget in ((3, self.tree), (1, self.notes)):
            splitter.addWidget(widget)
            splitter.setStretchFactor(splitter.count() - 1, stretch)
        splitter.setChildrenCollapsible(False)
        self._preferences, self._theme = preferences, preferences.theme
        self._reader = ThreadPoolExecutor(1, "lifeloom-library")
        self._listing = 0
        self._delivered.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        self.search.setPlaceholderText("Search")
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(self._list)
        self.search.returnPressed.connect(self._choose_first)
        self.tree.itemExpanded.connect(self._expand)
        self.tree.customContextMenuRequested.connect(self._offer_menu)
        preferences.changed.connect(self._follow_theme)
        self._list()

    def start_search(self) -> None:
        """Show the panel, and go to its search field."""
        self.show()
        self.search.setFocus()
        self.search.selectAll()

    def ask_for_folder(self) -> None:
        """Ask for a folder to add."""
        if name := QFileDialog.getExistingDirectory(self.window(), "Add a folder of patterns"):
            self.add_folder(Path(name))

    def add_folder(self, folder: Path) -> None:
        """List a folder from now on."""
        self._keep_folders([*remembered_paths(_FOLDERS), folder])
        self.show()
        for branch in self.tree.branches():
            if branch.item.source == folder.absolute():
                branch.setExpanded(True)
                self.tree.scrollToItem(branch)

    def shut(self) -> None:
        """End the thread."""
        self._listing += 1
        self._reader.shutdown(wait=False, cancel_futures=True)

    def _keep_folders(self, folders: list[Path]) -> None:
        remember_paths(_FOLDERS, folders)
        self.search.clear()
        self._list()

    def _later(self, work: Callable[[], Result], then: Callable[[Result], object]) -> None:
        """Both are dropped if the tree has been listed anew."""

        def hand_over(result: Result) -> None:
            if listing == self._listing:
                then(result)

        def run() -> None:
            if listing == self._listing:
                self._delivered.emit(partial(hand_over, work()))

        listing = self._listing
        self._reader.submit(run)

    def _receive(self, call: Callable[[], object]) -> None:
        call()

    def _list(self) -> None:
        self._listing += 1
        self.tree.clear()
        text, root = self.search.text().strip(), self.tree.invisibleRootItem()
        groups = collection.groups(remembered_paths(_FOLDERS))
        self.tree.setRootIsDecorated(not text)
        if text:
            self._add(root, collection.bundled_matching(text))
            self._later(partial(collection.files_matching, text, groups), partial(self._fill, root))
        else:
            self._add(root, groups)

    def _expand(self, branch: QTreeWidgetItem) -> None:
        def inside(group: Item) -> list[Item] | str:
            try:
                return collection.inside(group)
            except (OSError, CustomLifeException) as error:
                return explained(getattr(error, "strerror", None) or error)

        if not isinstance(branch, Branch):
            return
        if isinstance(branch.item.source, Path):  # anew each time, as files come and go
            self._later(partial(inside, branch.item), partial(self._refill, branch))
        elif not branch.childCount():
            self._add(branch, collection.inside(branch.item))

    def _refill(self, parent: QTreeWidgetItem, items: list[Item] | str) -> None:
        parent.takeChildren()
        self._fill(parent, items)

    def _fill(self, parent: QTreeWidgetItem, items: list[Item] | str) -> None:
        self._add(parent, [] if isinstance(items, str) else items)
        if not parent.childCount():
            remark = QTreeWidgetItem(parent, [items if isinstance(items, str) else "No patterns"])
            remark.setDisabled(True)

    def _add(self, parent: QTreeWidgetItem, items: Sequence[Item]) -> None:
        branches, ratio = [Branch(item) for item in items], self.devicePixelRatioF()
        parent.addChildren(list(branches))
        for branch in branches:
            if name := branch.item.pictured:
                self._picture(branch, None)
                side = _side_for(branch.item) * ratio
                self._later(partial(_thumbnail, name, side), partial(self._picture, branch))
            elif branch.item.is_group:
                self._picture_folder(branch)

    def _picture_folder(self, branch: Branch) -> None:
        branch.wear(icon("open").pixmap(QSize(_SMALL, _SMALL), self.devicePixelRatioF()))

    def _picture(self, branch: Branch, thumbnail: tuple[Array, Setting] | None) -> None:
        branch.thumbnail, ratio = thumbnail, self.devicePixelRatioF()
        if thumbnail:
            pixmap = QPixmap.fromImage(image_of(thumbnail[0], self._theme, thumbnail[1]))
        else:
            side = round(_side_for(branch.item) * ratio)
            (pixmap := QPixmap(side, side)).fill(Qt.GlobalColor.transparent)
        pixmap.setDevicePixelRatio(ratio)
        branch.wear(pixmap)

    def _follow_theme(self) -> None:
        last, self._theme = self._theme, self._preferences.theme
        for branch in self.tree.branches():
            if branch.thumbnail and last is not self._theme:
                self._picture(branch, branch.thumbnail)
            elif branch.item.is_group and not branch.item.pictured:
                self._picture_folder(branch)

    def _choose_first(self) -> None:
        if self.search.text().strip() and (listed := self.tree.branches()):
            self.tree.chosen.emit(listed[0].item.source)

    def _offer_menu(self, position: QPoint) -> None:
        if not isinstance(branch := self.tree.itemAt(position), Branch):
            return
        item, folders = branch.item, remembered_paths(_FOLDERS)
        offers: dict[str, Callable[[], object]] = {}
        if not item.is_group:
            offers["Open in a new &tab"] = partial(self.opened_apart.emit, item.source)
            offers["&Place in this world"] = partial(self.tree.picked.emit, item.source)
            offers["&Find in this world"] = partial(self.sought.emit, str(item.source), item.title)
        elif item.source in folders:
            others = [each for each in folders if each != item.source]
            offers["&Remove from the list"] = partial(self._keep_folders, others)
        if offers:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            for text, slot in offers.items():
                menu.addAction(text).triggered.connect(lambda _=False, slot=slot: slot())
            menu.popup(self.tree.viewport().mapToGlobal(position))


def _side_for(item: Item) -> int:
    return _SMALL if item.is_group else _THUMBNAIL


def _thumbnail(name: str, side: float) -> tuple[Array, Setting]:
    pattern, camera = read_bundled(name), Camera(round(side), round(side))
    camera = camera.fitted(pattern.frame, 0.06, Fraction(round(side / _FEWEST_CELLS)))
    return paint(pattern, camera), pattern.setting
