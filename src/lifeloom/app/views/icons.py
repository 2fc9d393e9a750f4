"""The toolbar's icons, as strokes on a 24 x 24 square in the colour of the text."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

_STROKES = {
    "new": "M6 3h8l4 4v14H6zM12 11v6M9 14h6",
    "open": "M3 19V5h6l2 2h8v3M3 19l3-9h16l-3 9z",
    "save": "M4 4h13l3 3v13H4zM8 4v5h7V4M8 20v-6h8v6",
    "undo": "M8 5L4 9l4 4M4 9h10a5 5 0 0 1 0 10h-3",
    "redo": "M16 5l4 4-4 4M20 9H10a5 5 0 0 0 0 10h3",
    "reset": "M4 5v14M13 6l-6 6 6 6zM20 6l-6 6 6 6z",
    "back": "M7 5v14M18 6l-8 6 8 6z",
    "play": "M7 4l13 8-13 8z",
    "pause": "M6 5h4v14H6zM14 5h4v14h-4z",
    "next": "M17 5v14M6 6l8 6-8 6z",
    "draw": "M4 20l1-5L16 4l4 4L9 19zM14 6l4 4",
    "move": "M12 3v18M3 12h18M9 6l3-3 3 3M9 18l3 3 3-3M6 9l-3 3 3 3M18 9l3 3-3 3",
    "select": "M4 7V4h3M10 4h4M17 4h3v3M20 10v4M20 17v3h-3M14 20h-4M7 20H4v-3M4 14v-4",
    "fit": "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5M10 10h4v4h-4z",
    "follow": "M12 2v4M12 18v4M2 12h4M18 12h4M12 6a6 6 0 1 0 0 12a6 6 0 1 0 0-12M12 11.5v1",
    "random": "M4 4h16v16H4zM8 8h.5M15.5 8h.5M11.75 12h.5M8 16h.5M15.5 16h.5",
    "world": "M4 7h8M16 7h4M4 17h4M12 17h8M12 4h4v6h-4zM8 14h4v6H8z",
    "identify": "M10 3a7 7 0 1 0 0 14a7 7 0 1 0 0-14M15 15l6 6",
    "lifeloom": "M11 5h2v2h-2zM17 11h2v2h-2zM5 17h2v2H5zM11 17h2v2h-2zM17 17h2v2h-2z",
}


def icon(name: str, colour: QColor) -> QIcon:
    """An icon that is sharp at the usual sizes and pixel ratios."""
    width = 3.4 if name == "lifeloom" else 1.8
    style = f'fill="none" stroke="{colour.name()}" stroke-width="{width}" '
    style += 'stroke-linecap="round" stroke-linejoin="round"'
    renderer = QSvgRenderer(
        f'<svg viewBox="0 0 24 24"><path {style} d="{_STROKES[name]}"/></svg>'.encode()
    )
    result = QIcon()
    for side in (16, 24, 48, 72):
        for mode, opacity in ((QIcon.Mode.Normal, 1.0), (QIcon.Mode.Disabled, 0.3)):
            pixmap = QPixmap(side, side)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                painter.setOpacity(opacity)
                renderer.render(painter)
            result.addPixmap(pixmap, mode)
    return result
