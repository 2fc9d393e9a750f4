"""The small widgets that the panels, bars and dialogs are made of."""

import html
import re
from collections.abc import Callable

from PySide6.QtCore import QLocale, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QInputEvent
from PySide6.QtWidgets import (
    QDockWidget,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolButton,
    QTreeView,
    QVBoxLayout,
    QWidget,
)

from lifeloom.app.views.icons import set_themed_icon

ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_TEXT_MARGIN = 6
_ROW_GAP = 4
_LONG_WORD = re.compile(r"\w{14,}")
_ZERO_WIDTH_SPACE = "\u200b"


def has_shift(event: QInputEvent) -> bool:
    """Return whether Shift was held during a key or mouse event."""
    return bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)


def plain_label(text: str = "", wrapped: bool = False) -> QLabel:
    """Return a label that never reads its text as HTML."""
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(wrapped)
    return label


def plain_tip(text: str) -> str:
    """Return a tooltip that shows up to 1,000 characters of a text literally, with wrapped lines."""
    return f"<p>{html.escape(text[:1000])}</p>" if text else ""


def button(text: str, slot: Callable[[], object]) -> QPushButton:
    """Return a push button that calls `slot`, and that a click leaves without the keyboard focus."""
    widget = QPushButton(text)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setAutoDefault(True)  # Enter then presses it, as Space is taken for Play.
    widget.clicked.connect(lambda: slot())
    return widget


def icon_button(name: str, tip: str, slot: Callable[[], object]) -> QToolButton:
    """Return a small, flat button with the named icon, which never takes the keyboard focus."""
    widget = QToolButton()
    set_themed_icon(widget, name)
    widget.setAutoRaise(True)
    widget.setIconSize(QSize(16, 16))
    widget.setToolTip(tip)
    widget.setAccessibleName(tip)
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    widget.clicked.connect(lambda: slot())
    return widget


def row(*widgets: QWidget, margin: int = 0, spacing: int = 4, stretched: int = 0) -> QWidget:
    """Return a widget that holds `widgets` side by side.

    The one at index `stretched` takes spare width.
    """
    holder = QWidget()
    layout = QHBoxLayout(holder)
    layout.setContentsMargins(margin, 0, 0, 0)
    layout.setSpacing(spacing)
    for widget in widgets:
        layout.addWidget(widget, widget is widgets[stretched])
    return holder


class WrappingDelegate(QStyledItemDelegate):
    """Makes each row of a tree as tall as its wrapped text, which Qt would otherwise cut off."""

    def __init__(self, tree: QTreeView) -> None:
        """Become the delegate of a tree."""
        super().__init__(tree)
        self._tree = tree
        tree.setWordWrap(True)
        tree.setItemDelegate(self)
        tree.setVerticalScrollMode(QTreeView.ScrollMode.ScrollPerPixel)
        tree.header().sectionResized.connect(lambda *_: tree.scheduleDelayedItemsLayout())

    def displayText(self, value: object, locale: QLocale | QLocale.Language) -> str:
        """Return a row's text, which may then wrap anywhere in a long word, such as an apgcode."""
        text = super().displayText(value, locale)
        return _LONG_WORD.sub(lambda word: _ZERO_WIDTH_SPACE.join(word[0]), text)

    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        tree, narrowed = self._tree, QStyleOptionViewItem(option)
        is_last_column = index.column() == tree.header().count() - 1  # It takes the spare width.
        if not is_last_column or index.data(Qt.ItemDataRole.SizeHintRole):
            return super().sizeHint(option, index)
        width = tree.columnWidth(index.column())
        if index.column() == 0:
            depth, parent = int(tree.rootIsDecorated()), index.parent()
            while parent.isValid():
                depth, parent = depth + 1, parent.parent()
            width -= depth * tree.indentation()
        narrowed.rect = QRect(0, 0, max(width - _TEXT_MARGIN, 1), 1)  # type: ignore[attr-defined]
        return super().sizeHint(narrowed, index) + QSize(0, _ROW_GAP)


class Panel(QDockWidget):
    """A column beside the world, with a title and a button that closes it."""

    def __init__(self, title: str, *widgets: QWidget) -> None:
        super().__init__(title)
        self.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetClosable)
        close_button = icon_button("close", "Close the panel", self.close)
        self.setTitleBarWidget(row(QLabel(f"<b>{title}</b>"), close_button, margin=6))
        self.setWidget(body := QWidget())
        layout = QVBoxLayout(body)
        layout.setContentsMargins(4, 2, 4, 4)
        layout.setSpacing(4)
        for widget in widgets:
            layout.addWidget(widget)
