"""The window's page of help."""

from collections.abc import Mapping
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QTextBrowser, QWidget

from lifeloom import __version__
from lifeloom.app.views.dialogs import show_page

_PAGE = """
<h3>The Game of Life</h3>
<p>Each cell of a grid is alive or dead, and has eight neighbours. In each <i>generation</i>, a dead cell
with exactly 3 live neighbours is <b>born</b>, a live cell with 2 or 3 <b>survives</b>, and all others
die. This one rule gives patterns that stay still, oscillate, travel, and build other patterns.</p>
<p>The rule is written <b>B3/S23</b>: the numbers of neighbours for <b>B</b>irth, then for <b>S</b>urvival.
Other numbers give other rules, such as B36/S23, called HighLife. The Rule button lists well-known ones.</p>
<h3>The mouse</h3>
<p>Click or drag to draw. Drag with the right button to move the view, and turn the wheel to zoom.
In the Patterns panel, click a pattern to open it, or <b>drag it into the world</b> to build with it.</p>
<h3>The keys</h3>
<table width="100%" cellspacing="2">{keys}</table>
<p>The arrow keys move the view, a selection or a paste, and browse the Patterns panel. After <b>K</b> they
move a cursor, and <b>Enter</b> clicks there. The menus show the other keys. This is lifeloom {version}.</p>
"""
_NATIVE = QKeySequence.SequenceFormat.NativeText
_KEYS = (
    ("Play or pause", "play"),
    ("Draw, line, rectangle", "draw", "line", "rectangle"),
    ("Next, previous generation", "next", "back"),
    ("Select; move the view", "select", "move"),
    ("Back to the last edit or the start", "reset"),
    ("Rotate, flip", "clockwise", "flip across", "flip down"),
    ("Slower, faster", "slower", "faster"),
    ("Copy, paste", "copy", "paste"),
    ("Zoom in, zoom out, fit", "zoom in", "zoom out", "fit"),
    ("Undo", "undo"),
    ("Search for a predecessor", "predecessor"),
    ("Stabilise the selection", "stabilise"),
    ("Next step at this speed", "next step"),
    ("Draw with the keyboard", "cursor"),
    ("Clear the world", "clear world"),
    ("Next panel or button", "next control"),
    ("Identify the pattern", "identify"),
    ("Cancel or deselect", "escape"),
)


def show_help(parent: QWidget, actions: Mapping[str, QAction]) -> None:
    """Show a page that explains Life, its rule notation, the mouse and the main keys."""

    def table_cells(meaning: str, *names: str) -> str:
        keys = (actions[name].shortcut() for name in names)
        text = ", ".join(f"<b>{escape(key.toString(_NATIVE))}</b>" for key in keys)
        return f"<td>{text}</td><td>{meaning}</td>"

    pairs = zip(_KEYS[::2], _KEYS[1::2], strict=True)
    rows = "".join(f"<tr>{table_cells(*left)}{table_cells(*right)}</tr>" for left, right in pairs)
    text = QTextBrowser()
    text.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)  # The text wraps.
    text.document().setDocumentMargin(12)
    text.setHtml(_PAGE.format(keys=rows, version=__version__))
    show_page(parent, "Help", text)
