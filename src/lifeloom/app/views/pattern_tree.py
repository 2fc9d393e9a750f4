"""The tree of the Patterns panel, and what the mouse and the keys do in it."""

from PySide6.QtCore import QEvent, QPointF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPixmap
from PySide6.QtWidgets import (
    QApplication,
    QTreeWidget,
    QTreeWidgetItem,
)

from lifeloom.app.model.collection import Item
from lifeloom.app.model.thumbnails import Thumbnail
from lifeloom.app.views.icons import untinted
from lifeloom.app.views.widgets import ENTER_KEYS, WrappingDelegate, has_shift, plain_tip

THUMBNAIL_SIDE = 40
GROUP_ICON_SIDE = 24
_BROWSING_MILLISECONDS = 120
"""An arrow key opens a pattern after this pause, so that a held key does not open all it passes."""


class PatternRow(QTreeWidgetItem):
    """A row of the tree, for one pattern or one group of patterns."""

    def __init__(self, item: Item) -> None:
        super().__init__(["\n".join(filter(None, [item.title, item.detail]))])
        self.item = item
        self.thumbnail: Thumbnail | None = None
        self.setToolTip(0, plain_tip(item.description or item.title))
        if item.is_group:
            self.setSizeHint(0, QSize(0, GROUP_ICON_SIDE + 4))
            self.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)

    def set_picture(self, pixmap: QPixmap) -> None:
        """Show a picture beside the row's text.

        A group's picture is not made an icon, as Qt would enlarge that to the size of a thumbnail.
        """
        picture = pixmap if self.item.is_group else untinted(pixmap)
        self.setData(0, Qt.ItemDataRole.DecorationRole, picture)


class PatternTree(QTreeWidget):
    """The tree of patterns, where a click or an arrow key opens a pattern, and a drag takes it to the world.

    `pattern_clicked` and `drag_started` send the pattern's source. `drag_moved` and `dropped` send
    the pointer's position on the screen. `finished` asks for the keyboard focus to go to the world.
    With Shift held, the arrow keys open nothing, and Enter places the pattern in the world.
    """

    pattern_clicked = Signal(object)
    drag_started = Signal(object)
    drag_moved = Signal(QPointF)
    dropped = Signal(QPointF)
    finished = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._pressed: tuple[Item, QPointF] | None = None
        self._dragging = False
        self.setHeaderHidden(True)
        self.setIndentation(12)
        self.setIconSize(QSize(THUMBNAIL_SIDE, THUMBNAIL_SIDE))
        self.setExpandsOnDoubleClick(False)
        self.setAccessibleName("Patterns")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        WrappingDelegate(self)
        self._browsing = QTimer(self)
        self._browsing.setSingleShot(True)
        self._browsing.setInterval(_BROWSING_MILLISECONDS)
        self._browsing.timeout.connect(self._open_current)
        self.setMinimumSize(150, 60)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)

    def pattern_rows(self) -> list[PatternRow]:
        """Return every row of a pattern or a group that has been added to the tree."""
        every = self.findItems("", Qt.MatchFlag.MatchContains | Qt.MatchFlag.MatchRecursive)
        return [each for each in every if isinstance(each, PatternRow)]

    def browse_from_top(self, opening: bool) -> None:
        """Take the keyboard focus, and go to the first row. If `opening`, open its pattern."""
        if first := self.topLevelItem(0):
            self.setFocus()
            self.setCurrentItem(first)
            if opening:
                self._browsing.start()

    def _open_current(self) -> None:
        self._browsing.stop()
        if isinstance(tree_row := self.currentItem(), PatternRow) and not tree_row.item.is_group:
            self.pattern_clicked.emit(tree_row.item.source)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentItem()
        if event.key() not in ENTER_KEYS:
            super().keyPressEvent(event)
            if self.currentItem() is not before and not has_shift(event):
                self._browsing.start()
        elif isinstance(before, PatternRow):
            if before.item.is_group:
                before.setExpanded(not before.isExpanded())
            elif has_shift(event):
                self._browsing.stop()
                self.drag_started.emit(before.item.source)
            else:
                self._open_current()
                self.finished.emit()

    def keyboardSearch(self, search: str) -> None:
        """Ignore letters, as most of them are the keys of commands."""

    def event(self, event: QEvent) -> bool:
        by_key = QContextMenuEvent.Reason.Keyboard
        if isinstance(event, QContextMenuEvent) and event.reason() == by_key:
            if current := self.currentItem():
                self.customContextMenuRequested.emit(self.visualItemRect(current).center())
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        tree_row = self.itemAt(event.position().toPoint())
        if event.button() != Qt.MouseButton.LeftButton or not isinstance(tree_row, PatternRow):
            return
        self._browsing.stop()
        self.setFocus()
        self.setCurrentItem(tree_row)
        if tree_row.item.is_group:
            tree_row.setExpanded(not tree_row.isExpanded())
        else:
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
