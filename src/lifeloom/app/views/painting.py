"""Painting a scene, with the same code for a plain widget and for an OpenGL widget."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen, qRgb
from PySide6.QtWidgets import QWidget

from lifeloom.app.model.scenes import Scene
from lifeloom.cells import Box
from lifeloom.jit import Array
from lifeloom.model.setting import Setting
from lifeloom.render.camera import Camera
from lifeloom.render.palette import ACCENT, BACKGROUND, EDGE, Theme, colours

GETTING_READY = "Getting ready\u2026"
_EMPTY_WORLD_HINT = "Click to draw, or drag a pattern here from the Patterns panel."
_MARGIN = 10
_SELECTION_OPACITY = 36
"""The opacity of the tint over a selection, out of 255."""
_MAX_RESCALE = 64
"""A scene from an earlier camera is drawn only if the zoom has changed by less than this factor."""
_OVERHANG = 2**20
"""Coordinates are clipped this many pixels outside the picture, as Qt cannot draw with huge ones."""


def pane(opengl: bool, draw: Callable[[QPainter], None]) -> QWidget:
    """Return a widget that `draw` paints, through OpenGL if `opengl` is set."""
    base: type[QWidget] = QWidget
    if opengl:
        from PySide6.QtOpenGLWidgets import QOpenGLWidget as base

    class Pane(base):  # type: ignore[misc, valid-type]
        def paintEvent(self, event: QPaintEvent) -> None:
            with QPainter(self) as painter:
                draw(painter)

    widget: QWidget = Pane()
    widget.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
    widget.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    return widget


def image_of(pixels: Array, theme: Theme, setting: Setting) -> QImage:
    """Return an image that shares the memory of a (height, width) array of palette indices."""
    height, width = pixels.shape
    image = QImage(pixels.data, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable(_colour_table(colours(theme, setting).tobytes()))
    return image


@lru_cache(maxsize=16)
def _colour_table(table: bytes) -> list[int]:
    return [qRgb(*table[offset : offset + 3]) for offset in range(0, len(table), 3)]


def draw_scene(
    painter: QPainter, scene: Scene | None, camera: Camera, theme: Theme, circled_box: Box | None
) -> None:
    """Paint a scene as `camera` sees it, then the selection and any circle.

    The camera measures in device pixels. With no scene yet, paint a message instead.
    """
    ratio = painter.device().devicePixelRatioF()
    whole = QRectF(0, 0, (camera.width + 1) / ratio, (camera.height + 1) / ratio)
    if scene is None or scene.camera != camera:
        painter.fillRect(whole, QColor(*theme.interface[BACKGROUND]))
    if scene is None:
        painter.setPen(QColor(*theme.live))
        painter.drawText(whole, Qt.AlignmentFlag.AlignCenter, GETTING_READY)
        return
    camera = camera.tiled(scene.camera.tiling)
    painter.save()
    painter.scale(1 / ratio, 1 / ratio)
    if Fraction(1, _MAX_RESCALE) < camera.scale / scene.camera.scale < _MAX_RESCALE:
        # A scene from an earlier camera is moved to where it now belongs, so the view never waits.
        corners = (
            scene.camera.point_at(0, 0),
            scene.camera.point_at(scene.camera.width, scene.camera.height),
        )
        painter.drawImage(
            _rectangle(camera, *corners), image_of(scene.pixels, theme, scene.palette)
        )
    accent = QColor(*theme.interface[ACCENT])
    painter.setPen(QPen(accent, ratio))
    accent.setAlpha(_SELECTION_OPACITY)
    painter.setBrush(accent)
    for box in scene.outlines:
        painter.drawPolygon([QPointF(*corner) for corner in camera.outline(box)])
    if circled_box:
        left, top, right, bottom = camera.tiling.area_of(circled_box)
        area = _rectangle(camera, (left, top), (right, bottom))
        radius = math.hypot(area.width(), area.height()) / 2 + _MARGIN * ratio
        painter.drawEllipse(area.center(), radius, radius)
    painter.restore()
    if scene.is_blank and not (scene.population or scene.can_undo or scene.outlines):
        painter.setPen(QColor(*theme.interface[EDGE]))
        painter.drawText(
            whole, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, _EMPTY_WORLD_HINT
        )


Point = tuple[int | Fraction, int | Fraction]


def _rectangle(camera: Camera, first: Point, last: Point) -> QRectF:
    """Return the pixels between two points of the page, clipped `_OVERHANG` beyond the picture."""
    left, top, right, bottom = np.clip(
        np.array([*camera.pixel_of(*first), *camera.pixel_of(*last)], object),
        -_OVERHANG,
        max(camera.width, camera.height) + _OVERHANG,
    ).astype(float)
    return QRectF(QPointF(left, top), QPointF(right, bottom))
