"""The area that shows the world. It moves the camera, and sends other gestures to the model."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QVBoxLayout, QWidget

from lifeloom.app.model import edits, gestures
from lifeloom.app.model.player_client import PlayerClient
from lifeloom.app.model.scenes import Framing, Scene, View
from lifeloom.app.model.selection import Position
from lifeloom.app.model.tools import Tool
from lifeloom.app.views.painting import draw_scene, pane
from lifeloom.app.views.preferences import Preferences
from lifeloom.app.views.widgets import ENTER_KEYS, has_shift
from lifeloom.cells import Box
from lifeloom.render.camera import Camera

ZOOM_STEP = 1.25
"""The zoom factor for one notch of the mouse wheel."""
LONG_NUDGE = 10
"""How many cells Shift and an arrow key move the selection."""
_MAX_FITTED_SCALE = 24
"""Fitting a small pattern zooms in no further than this many pixels per cell."""
_LEGIBLE_SCALE = 8
"""The pixels per cell at which single cells are easy to see."""
_WHEEL_NOTCH = 120
"""Qt reports one notch of the wheel as this many eighths of a degree."""
ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class Canvas(QWidget):
    """The widget that draws a player's scenes and takes the mouse and the arrow keys."""

    changed = Signal()
    """Emitted when the camera or the cell under the pointer changes."""

    def __init__(self, client: PlayerClient, preferences: Preferences, opengl: bool) -> None:
        super().__init__()
        self.view = View(Framing(Camera(1, 1)), preferences.appearance)
        self.scene: Scene | None = None
        self.pane = pane(opengl, self._draw)
        self._client, self._preferences = client, preferences
        self._pointer: QPointF | None = None
        self._panned_from: QPointF | None = None
        self._dragged_to: Position | None = None
        self._circled_box: Box | None = None
        self._wheel_angle = 0
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.pane)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(240, 160)
        preferences.changed.connect(self._apply_preferences)

    @property
    def camera(self) -> Camera:
        """The current camera, including any move that the player made to fit or follow the pattern."""
        scene, framing = self.scene, self.view.framing
        return scene.camera if scene and scene.view.framing is framing else framing.camera

    @property
    def cell_under_pointer(self) -> Position | None:
        """The cell under the mouse pointer, or None if the pointer is outside the canvas."""
        if self._pointer is None:
            return None
        return self.camera.cell_at(*map(math.floor, self._device_pixel(self._pointer)))

    @property
    def middle(self) -> Position:
        """The cell in the middle of the view."""
        return self.camera.cell_at(self.camera.width // 2, self.camera.height // 2)

    def show_scene(self, scene: Scene) -> None:
        """Draw a new scene."""
        self.scene = scene
        self.pane.update()
        self._update_cursor()
        if scene.floating_box:
            self.move_paste_to_pointer()

    # The camera

    def fit(self) -> None:
        """Zoom to show all of a finite world, or else all live cells, and keep following them."""
        max_scale = Fraction(round(_MAX_FITTED_SCALE * self.devicePixelRatioF()))
        self._set_framing(Framing(self.camera, max_scale, follow=True))

    def follow(self, on: bool) -> None:
        """Start or stop moving the camera to keep the pattern in view."""
        if on and self.scene and self.scene.is_blank and self.scene.population:
            self.fit()
        else:
            self._set_framing(Framing(self.camera, follow=on))

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        """Zoom by `factor` about a position in the widget, or about the middle."""
        self._set_camera(
            self.camera.zoomed(factor, None if about is None else self._device_pixel(about))
        )

    def show_box(self, box: Box) -> None:
        """Centre a box, zoom in enough to see its cells, and circle it until the camera moves."""
        max_scale = max(
            self.camera.scale, Fraction(round(_LEGIBLE_SCALE * self.devicePixelRatioF()))
        )
        self._set_camera(self.camera.fitted(box, 0.1, max_scale))
        self._circled_box = box

    def _set_camera(self, camera: Camera) -> None:
        """Use a camera that the user chose, and stop fitting and following."""
        self._set_framing(Framing(camera))

    def _set_framing(self, framing: Framing) -> None:
        self._circled_box = None
        self._update_view(framing=framing)

    def _update_view(self, **changes: Any) -> None:
        """Change fields of the view, and ask the player for a scene that matches it."""
        self.view = replace(self.view, **changes)
        self._client.set_view(self.view)
        self.pane.update()
        self.changed.emit()

    def _apply_preferences(self) -> None:
        self._update_view(appearance=self._preferences.appearance)
        self._update_cursor()

    def _resize_camera(self) -> None:
        size = self._device_pixel(QPointF(self.width(), self.height()))
        width, height = (max(math.ceil(side), 1) for side in size)
        if (width, height) != (self.camera.width, self.camera.height):
            camera = replace(self.camera, width=width, height=height)
            self._update_view(framing=replace(self.view.framing, camera=camera))

    def _device_pixel(self, position: QPointF) -> tuple[float, float]:
        """Convert a position in the widget to device pixels."""
        return position.x() * self.devicePixelRatioF(), position.y() * self.devicePixelRatioF()

    def _draw(self, painter: QPainter) -> None:
        draw_scene(painter, self.scene, self.camera, self._preferences.theme, self._circled_box)

    # Pasting and dragging

    def move_paste_to_pointer(self) -> None:
        """Move the pattern being pasted to the pointer, or else to the middle of the view."""
        cell = self.cell_under_pointer or self.middle
        if cell != self.view.pointer:
            self._update_view(pointer=cell)

    def follow_drag(self, position: QPointF) -> bool:
        """Follow a drag that began in another widget, and return whether it is over the canvas."""
        over = self.rect().contains(position.toPoint())
        self._pointer = position
        self.move_paste_to_pointer()
        return over

    def finish_paste(self) -> None:
        """Put the pattern being pasted into the world, at the pointer or else in the middle."""
        self._stop_fitting()
        cell = self.cell_under_pointer or self.middle
        mode = self._preferences.tool_options.mode
        self._client.do("Pasting", partial(edits.finish_paste, position=cell, mode=mode))

    def _stop_fitting(self) -> None:
        """Stop fitting an unbounded world once the user edits it, so that resizing keeps the zoom."""
        scene, framing = self.scene, self.view.framing
        if not (framing.fit and scene and scene.view.framing is framing):
            return
        if not scene.setting.surface.box:
            self._update_view(framing=Framing(self.camera, follow=True))

    def _end_drag(self) -> None:
        self._panned_from = None
        if self._dragged_to:
            self._dragged_to = None
            self._client.do(job_title(self._tool()), gestures.release)
            self._client.set_suspended("pointer", False)

    def _update_cursor(self) -> None:
        tool, cell = self._tool(), self.cell_under_pointer
        outlines = self.scene.outlines if self.scene and not self.scene.floating_box else ()
        if tool == Tool.SELECT:
            inside = cell and any(box.overlap(Box(*cell, 1, 1)).area for box in outlines)
            shape = Qt.CursorShape.SizeAllCursor if inside else Qt.CursorShape.CrossCursor
        else:
            shape = Qt.CursorShape.ArrowCursor if tool.draws else Qt.CursorShape.OpenHandCursor
        if shape != self.cursor().shape():
            self.setCursor(shape)

    def _tool(self) -> Tool:
        """Return the tool in effect. Drawing tools move the view if cells are smaller than a pixel."""
        tool = self._preferences.tool_options.tool
        return Tool.MOVE if tool.draws and self.camera.viewport.level else tool

    # Events

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self._resize_camera()
        elif event.type() in (QEvent.Type.WindowBlocked, QEvent.Type.Hide):
            # The canvas will not be told when the mouse button is released.
            self._end_drag()
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resize_camera()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        shift = has_shift(event)
        if key in ARROWS and self.scene and self.scene.selected and not self.scene.floating_box:
            dx, dy = (sign * (LONG_NUDGE if shift else 1) for sign in ARROWS[key])
            self._client.set_pace(playing=False)
            self._client.do("Moving", partial(edits.move, dx=dx, dy=dy))
            self.changed.emit()
        elif key in ARROWS:
            stride = min(self.camera.width, self.camera.height) // (2 if shift else 10)
            self._set_camera(self.camera.panned(*(stride * sign for sign in ARROWS[key])))
        elif key in ENTER_KEYS:
            self.finish_paste()
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        # A touchpad sends many small fractions of a notch, so add them up.
        self._wheel_angle += event.angleDelta().y()
        if notches := int(self._wheel_angle / _WHEEL_NOTCH):
            self._wheel_angle -= _WHEEL_NOTCH * notches
            self.zoom(ZOOM_STEP**notches, event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        tool_options = self._preferences.tool_options
        if event.button() != Qt.MouseButton.LeftButton or self._tool() == Tool.MOVE:
            self._panned_from = event.position()
            return
        self._stop_fitting()
        self._dragged_to = cell = self.cell_under_pointer or self.middle
        self._client.set_suspended("pointer", True)
        self._client.do(
            job_title(tool_options.tool),
            partial(gestures.press, options=tool_options, position=cell),
        )
        self.changed.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        before = self._pointer or event.position()
        self._pointer = event.position()
        if self._panned_from is not None:
            self._set_camera(self.camera.panned(*self._device_pixel(before - self._pointer)))
        elif self._dragged_to and (cell := self.cell_under_pointer) and cell != self._dragged_to:
            self._dragged_to = cell
            shift = has_shift(event)
            self._client.do(
                job_title(self._tool()), partial(gestures.drag, position=cell, shift=shift)
            )
        elif self.scene and self.scene.floating_box:
            self.move_paste_to_pointer()
        self._update_cursor()
        self.changed.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            self._panned_from = None
            return
        if self._panned_from is not None and self.scene and self.scene.floating_box:
            distance = (event.position() - self._panned_from).manhattanLength()
            if distance < QApplication.startDragDistance():
                self.finish_paste()
        self._end_drag()

    def leaveEvent(self, event: QEvent) -> None:
        if self._panned_from is None and self._dragged_to is None:
            self._pointer = None
            self.changed.emit()


def job_title(tool: Tool) -> str:
    """Return the title of the job that a drag with this tool sends."""
    return "Drawing" if tool.draws else "Selecting"
