"""The canvas with a cursor that the keyboard moves, to draw, select and paste without a mouse."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from lifeloom.app.model import cursor
from lifeloom.app.model.scenes import Framing
from lifeloom.app.model.selection import Position, centre_of
from lifeloom.app.model.tools import Tool
from lifeloom.app.views.canvas import ARROWS, LONG_NUDGE, Canvas, job_title
from lifeloom.app.views.widgets import ENTER_KEYS, has_shift
from lifeloom.cells import Box
from lifeloom.model.surface import Surface
from lifeloom.render.palette import ACCENT

_DRAWING_SCALE = 16
"""The logical pixels per cell of a blank sheet."""
_SMALLEST_DRAWING_SCALE = 6
"""A blank finite world is shown whole if that leaves it this many logical pixels per cell."""
_SMALLEST_RADIUS = 6
_EDGE_MARGIN = 24
"""The view moves to keep the cursor this many logical pixels from its edges."""


class KeyboardCanvas(Canvas):
    """A canvas on which, while the cursor shows, the cursor takes the place of the mouse pointer."""

    cursor_shown = Signal()
    """Emitted when the user asks for the cursor."""
    cursor_cell: Position | None = None
    """The cell that the cursor is on, or None while there is no cursor."""
    _is_only_for_paste = False
    """Whether an arrow key brought up the cursor to move a paste, so that it ends with the paste."""

    @property
    def cell_under_pointer(self) -> Position | None:
        """The cell of the keyboard cursor, or else the cell under the mouse pointer, or else None."""
        return self.cursor_cell or super().cell_under_pointer

    def show_cursor(self, on: bool) -> None:
        """Show the cursor, at the pointer or else in the middle of the view, or hide it."""
        self._is_only_for_paste = False
        if on:
            self.setFocus()
            self._put_cursor(self.cell_under_pointer or self.middle)
            self.cursor_shown.emit()
        elif self.cursor_cell:
            self.cursor_cell = None
            self._client.do("Deselecting", cursor.cancel)
            self.pane.update()
            self.changed.emit()

    def escape_with_cursor(self) -> None:
        """End the drag, the paste or the selection or, if there is none, hide the cursor."""
        self._client.do(
            "Deselecting", cursor.escape, lambda idle: self.show_cursor(False) if idle else None
        )
        if self._is_only_for_paste:
            self.show_cursor(False)

    def show_blank_sheet(self, surface: Surface) -> None:
        """Show the middle of an empty world, with cells that are large enough to draw on."""
        box, scale = surface.box, _SMALLEST_DRAWING_SCALE
        if box and box.width * scale <= self.width() and box.height * scale <= self.height():
            self.fit()
            return
        middle = Box((surface.width or 0) // 2, (surface.height or 0) // 2, 1, 1)
        closest = Fraction(round(_DRAWING_SCALE * self.devicePixelRatioF()))
        camera = replace(self.camera.fitted(middle), scale=closest)
        self._set_framing(Framing(camera, follow=True))

    def show_box(self, box: Box) -> None:
        """Centre and circle a box, and bring any cursor to it."""
        super().show_box(box)
        if self.cursor_cell:
            self._put_cursor(centre_of(box))

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        """Zoom by `factor` about a position in the widget, or else the cursor, or else the middle."""
        super().zoom(factor, self._cursor_position() if about is None else about)

    def _centre_of_cell(self, cell: Position) -> tuple[Fraction, Fraction]:
        """Return the device pixel at the centre of a cell."""
        return self.camera.pixel_of(*self.camera.tiling.centre(*cell))

    def _cursor_position(self) -> QPointF | None:
        """Return the cursor's position in the widget, or None if it is hidden or out of view."""
        if self.cursor_cell:
            across, down = self._centre_of_cell(self.cursor_cell)
            if 0 <= across <= self.camera.width and 0 <= down <= self.camera.height:
                ratio = self.devicePixelRatioF()
                return QPointF(across / ratio, down / ratio)
        return None

    def _put_cursor(self, cell: Position) -> None:
        """Move the cursor to the nearest cell of the world, and take any drag or paste along."""
        size = (self.scene and self.scene.setting.surface.size) or (None, None)
        x, y = (
            min(max(each, 0), side - 1) if side else each
            for each, side in zip(cell, size, strict=True)
        )
        self.cursor_cell = x, y
        options = self._preferences.tool_options
        self._client.do("Moving", partial(cursor.move, options=options, cell=(x, y)))
        self._scroll_to((x, y))
        self.move_paste_to_pointer()
        self.pane.update()
        self.changed.emit()

    def _scroll_to(self, cell: Position) -> None:
        """Move the view as little as keeps a cell clear of its edges."""
        camera, margin = self.camera, Fraction(_EDGE_MARGIN * self.devicePixelRatioF())
        across, down = (
            float(pixel - min(max(pixel, margin), side - margin))
            for pixel, side in zip(
                self._centre_of_cell(cell), (camera.width, camera.height), strict=True
            )
        )
        if across or down:
            self._set_camera(camera.panned(across, down))

    def _draw(self, painter: QPainter) -> None:
        super()._draw(painter)
        if (position := self._cursor_position()) is not None:
            # A ring suits cells of every shape, and leaves the cell's own colour in sight.
            radius = max(
                0.8 * float(self.camera.scale) / self.devicePixelRatioF(), _SMALLEST_RADIUS
            )
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(QPen(QColor(*self._preferences.theme.interface[ACCENT]), 2))
            painter.drawEllipse(position, radius, radius)

    # Events

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        shift = has_shift(event)
        is_enter = key in ENTER_KEYS
        is_pasting = bool(self.scene and self.scene.floating_box)
        if key in ARROWS and (self.cursor_cell or is_pasting):
            self._move_cursor(ARROWS[key], LONG_NUDGE if shift else 1)
        elif is_enter and self.cursor_cell:
            if not event.isAutoRepeat():
                self._press_enter(self.cursor_cell, shift, is_pasting)
        else:
            super().keyPressEvent(event)

    def _move_cursor(self, direction: Position, steps: int) -> None:
        """Move the cursor by a number of cells or, if cells are smaller than that, of pixels."""
        if not self.cursor_cell:
            self._is_only_for_paste = True
            self.cursor_cell = self.cell_under_pointer
        is_in_view = self._cursor_position() is not None
        x, y = self.cursor_cell if self.cursor_cell and is_in_view else self.middle
        cells = steps * math.ceil(1 / self.camera.scale)
        self._put_cursor((x + cells * direction[0], y + cells * direction[1]))

    def _press_enter(self, cell: Position, shift: bool, is_pasting: bool) -> None:
        options = self._preferences.tool_options
        is_too_small = options.tool.draws and self._tool() == Tool.MOVE and not is_pasting
        if is_too_small or self._cursor_position() is None:
            self.show_box(Box(*cell, 1, 1))  # An edit here could not be seen.
            return
        self._stop_fitting()
        self._client.do(
            job_title(options.tool), partial(cursor.enter, options=options, cell=cell, shift=shift)
        )
        if self._is_only_for_paste:
            self.show_cursor(False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.show_cursor(False)
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._is_only_for_paste:
            self.show_cursor(False)
        super().mouseMoveEvent(event)

    def follow_drag(self, position: QPointF) -> bool:
        """Hide the cursor, follow a drag from another widget, and return whether it is over the canvas."""
        self.show_cursor(False)
        return super().follow_drag(position)
