"""Small square pictures of patterns, for the lists of the library and of drafts."""

from fractions import Fraction

from lifeloom.cells import Box
from lifeloom.jit import Array
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.render.camera import Camera
from lifeloom.render.framing import occupied_area
from lifeloom.render.pixels import paint
from lifeloom.rules.looks import tiling_of

Thumbnail = tuple[Array, Setting]
"""A picture as palette indices, and the setting whose palette they refer to."""

_MARGIN = 0.06
"""The margin around the pattern, as a fraction of the thumbnail."""
_MIN_CELLS = 6
"""A thumbnail is at least this many cells across, so that tiny patterns do not fill it."""


def thumbnail_of(pattern: PatternData, side: float) -> Thumbnail:
    """Return a picture of a whole pattern that is `side` pixels wide and high."""
    frame = pattern.frame if pattern.frame.area else Box(0, 0, 1, 1)
    camera = Camera(round(side), round(side), tiling=tiling_of(pattern.rule))
    camera = camera.fitted(
        occupied_area(pattern, frame), _MARGIN, Fraction(round(side / _MIN_CELLS))
    )
    return paint(pattern, camera), pattern.setting
