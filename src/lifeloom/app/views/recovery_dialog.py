"""The list of the work that a crash has left behind, from which the user recovers or discards it."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QListWidget,
    QListWidgetItem,
    QVBoxLayout,
    QWidget,
)

from lifeloom.app.model.drafts import Draft, draft_name
from lifeloom.app.model.thumbnails import Thumbnail, thumbnail_of
from lifeloom.app.model.wording import short_name, summary_of
from lifeloom.app.views.dialogs import DISCARD, screen_room
from lifeloom.app.views.icons import untinted
from lifeloom.app.views.painting import image_of
from lifeloom.app.views.recovery import DraftFolder, abandoned_folders
from lifeloom.app.views.widgets import plain_label
from lifeloom.errors import CustomLifeException
from lifeloom.render.palette import Theme
from lifeloom.text import counted

_PREVIEW_SIDE = 72
_WIDTH = 520
_HEIGHT_WITHOUT_LIST = 110


class DraftRow(QListWidgetItem):
    """A row of the list, for the drafts of one tab."""

    def __init__(self, folder: DraftFolder, written: float) -> None:
        self.folder, files = folder, folder.files()
        self.latest = files[-1]
        name = ""
        with suppress(CustomLifeException):  # The preview will say that the draft is damaged.
            name = short_name(draft_name(self.latest))
        when = time.strftime("%d %B %Y at %H:%M", time.localtime(written)).lstrip("0")
        if len(files) > 1:
            when += f", with {counted(len(files) - 1, 'other unsaved version')}"
        super().__init__(f"{name or 'Untitled'}\n{when}")
        blank = QPixmap(_PREVIEW_SIDE, _PREVIEW_SIDE)
        blank.fill(Qt.GlobalColor.transparent)
        self.setIcon(untinted(blank))
        self.preview: Thumbnail | None = None


class _Previewer(QObject):
    """Reads and draws drafts on a thread, as a large draft or a first compile takes seconds."""

    ready = Signal(int, str, object)
    """Emitted with a row's number, a line about its draft, and its thumbnail or None."""

    def draw(self, number: int, file: Path, side: float) -> None:
        try:
            pattern = Draft.read(file).design
            self.ready.emit(number, summary_of(pattern), thumbnail_of(pattern, side))
        except (CustomLifeException, MemoryError):
            self.ready.emit(number, "This copy cannot be read.", None)


class RecoveryDialog(QDialog):
    """Lists every crashed tab with a preview. What is neither recovered nor discarded is kept."""

    def __init__(self, parent: QWidget, rows: list[DraftRow], theme: Theme) -> None:
        super().__init__(parent)
        self.setWindowTitle("Recover unsaved work")
        self.rows, self._theme = rows, theme
        self.wanted: list[DraftFolder] = []
        self.drafts = QListWidget()
        self.drafts.setAccessibleName("Unsaved work")
        self.drafts.setIconSize(QSize(_PREVIEW_SIDE, _PREVIEW_SIDE))
        self.drafts.setSpacing(2)
        self.drafts.setWordWrap(True)
        self.drafts.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        for row in rows:
            self.drafts.addItem(row)
        self.drafts.setCurrentRow(0)
        self.drafts.itemDoubleClicked.connect(self._recover_selected)
        buttons = QDialogButtonBox()
        slots = {"Recover &all": self._recover_all} if len(rows) > 1 else {}
        slots |= {"&Recover": self._recover_selected, DISCARD: self._discard, "&Later": self.reject}
        for text, slot in slots.items():
            button = buttons.addButton(text, QDialogButtonBox.ButtonRole.ActionRole)
            button.clicked.connect(slot)
        layout = QVBoxLayout(self)
        layout.addWidget(plain_label("lifeloom stopped before this work was saved."))
        layout.addWidget(self.drafts)
        layout.addWidget(buttons)
        height = _HEIGHT_WITHOUT_LIST + len(rows) * (_PREVIEW_SIDE + 6)
        self.resize(QSize(_WIDTH, height).boundedTo(screen_room(parent)))

    def ask(self) -> None:
        """Show the dialog, and draw the previews while it is open."""
        previewer, reader = _Previewer(), ThreadPoolExecutor(1, "lifeloom-previews")
        previewer.ready.connect(self._show_preview, Qt.ConnectionType.QueuedConnection)
        side = _PREVIEW_SIDE * self.devicePixelRatioF()
        for number, row in enumerate(self.rows):
            reader.submit(previewer.draw, number, row.latest, side)
        self.exec()
        reader.shutdown(wait=False, cancel_futures=True)
        self.deleteLater()

    def _show_preview(self, number: int, summary: str, preview: Thumbnail | None) -> None:
        row = self.rows[number]
        row.setText(f"{row.text()}\n{summary}")
        row.preview = preview
        if preview:
            pixels, setting = preview
            pixmap = QPixmap.fromImage(image_of(pixels, self._theme, setting))
            pixmap.setDevicePixelRatio(self.devicePixelRatioF())
            row.setIcon(untinted(pixmap))

    def _listed(self) -> list[DraftRow]:
        return [row for row in self.rows if not row.isHidden()]

    def _recover_all(self) -> None:
        self.drafts.selectAll()
        self._recover_selected()

    def _recover_selected(self) -> None:
        self.wanted = [row.folder for row in self._listed() if row.isSelected()]
        if self.wanted:
            self.accept()

    def _discard(self) -> None:
        """Delete the selected drafts. Nothing is selected next, so a double click deletes no more."""
        for row in self._listed():
            if row.isSelected():
                row.folder.remove()
                row.setHidden(True)
        self.drafts.clearSelection()
        self.drafts.setFocus()
        if not self._listed():
            self.accept()


def ask_about_drafts(parent: QWidget, folder: Path, theme: Theme) -> list[DraftFolder]:
    """List the drafts that no running window owns, and return the folders to recover, locked."""
    rows = [DraftRow(*each) for each in abandoned_folders(folder)]
    if not rows:
        return []
    dialog = RecoveryDialog(parent, rows, theme)
    dialog.ask()
    for row in rows:
        if row.folder not in dialog.wanted:
            row.folder.lock.unlock()
    return dialog.wanted
