"""What the open pattern says of itself: flowing in the side panel, or as it was typed in a dialog."""

import re
from collections.abc import Sequence
from textwrap import dedent

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase, QTextCharFormat
from PySide6.QtWidgets import QPlainTextEdit, QVBoxLayout, QWidget

from lifeloom.app.views.dialogs import page
from lifeloom.app.views.widgets import button
from lifeloom.model.pattern_data import About

_MOST_LINES = 1000
_FULL_LINE = 50  # a shorter one was ended on purpose
_LONG = 300
_PROSE = re.compile(r"[^\W\d_]|[(\"']|\d+[ ,]")


class Notes(QWidget):
    """The name, author and comments. It hides when there are none."""

    def __init__(self) -> None:
        super().__init__()
        self.text, self.more = QPlainTextEdit(), button("Read in a window\u2026", self.read)
        self._about = About()
        self.text.setReadOnly(True)
        self.text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.text.setMinimumHeight(40)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(self.text)
        layout.addWidget(self.more)
        self.hide()

    def describe(self, about: About) -> None:
        """Show a pattern's words."""
        if about == self._about:
            return
        self._about = about
        comments = dedent("\n".join(about.comments[:_MOST_LINES]))
        body = "\n".join(_credits(about)[1:] + _flowing(comments.split("\n"))).strip()
        bold = QTextCharFormat()
        bold.setFontWeight(700)
        self.text.clear()
        cursor = self.text.textCursor()
        cursor.insertText(about.name + "\n" * bool(about.name and body), bold)
        cursor.insertText(body, QTextCharFormat())
        self.text.moveCursor(cursor.MoveOperation.Start)
        self.more.setVisible(len(body) > _LONG)
        self.setVisible(bool(about.name or body))

    def read(self) -> None:
        """Show all of them, in letters of one width, so that tables and diagrams line up."""
        lines = [*filter(None, _credits(self._about)), *self._about.comments]
        text = QPlainTextEdit("\n".join(lines) or "This pattern has no notes.")
        text.setReadOnly(True)
        text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        page(self.window(), "Notes", text)


def _credits(about: About) -> list[str]:
    return [about.name, *[f"By {about.author}"] * bool(about.author)]


def _flowing(lines: Sequence[str]) -> list[str]:
    """Lines that were broken only for length, joined into paragraphs."""
    paragraphs: list[str] = []
    for before, line in zip(["", *lines], lines, strict=False):
        if len(before) >= _FULL_LINE and " " in before and _PROSE.match(line):
            paragraphs[-1] += f" {line}"
        else:
            paragraphs.append(line)
    return paragraphs
