"""Still pictures, and the options and framing that they share with animations."""

import io
import math
from dataclasses import dataclass
from fractions import Fraction
from typing import TypedDict, Unpack

from PIL import Image

from lifeloom.cells import Box
from lifeloom.cells.coordinates import checked_box
from lifeloom.checks import check_names, whole_number
from lifeloom.model.pattern_data import PatternData
from lifeloom.render.camera import Camera
from lifeloom.render.palette import Theme, colours, theme_named
from lifeloom.render.pixels import enlarged, squares_of
from lifeloom.render.subject import Subject, setting_of_subject
from lifeloom.render.trails import Trails
from lifeloom.runtime.files import PathLike, replacing

LONGEST_SIDE = 16384
"""The most pixels on a side of a picture."""
DEFAULT_SIDE = 640
"""The most pixels on a side of a picture whose size is not given."""
_LARGEST_CELL = 24  # In a picture whose size is not given, a cell is at most this many pixels wide.


class Style(TypedDict, total=False):
    """The keyword options that set how a picture or an animation looks."""

    size: tuple[int, int] | int | None
    """The size in pixels: `(width, height)`, or one number for a square. By default it fits the region."""
    region: tuple[int, int, int, int] | None
    """The cells to show, as `(x, y, width, height)`. By default, a finite world or all live cells."""
    theme: str
    """`"dark"` (the default), `"light"`, `"ember"`, `"ocean"`, `"phosphor"` or `"paper"`."""
    grid: bool | None
    """Whether to draw grid lines. By default they appear when cells are large."""


@dataclass(frozen=True)
class Look:
    """The options of a picture, checked and with their defaults filled in."""

    size: tuple[int, int] | None
    region: Box | None
    theme: Theme
    grid: bool | None

    @classmethod
    def of(cls, options: Style) -> "Look":
        """Return the specification that the options describe, or raise an error if an option is invalid."""
        check_names(options, Style)
        size, region = options.get("size"), options.get("region")
        if size is not None:
            sides = size if isinstance(size, tuple | list) and len(size) == 2 else (size, size)
            width, height = (
                whole_number(side, "a picture's side", 1, LONGEST_SIDE) for side in sides
            )
            size = width, height
        box = None if region is None else checked_box(region, least=1)
        return cls(size, box, theme_named(options.get("theme", "dark")), options.get("grid"))

    def camera(self, world: Subject | PatternData, extent: Box | None) -> Camera:
        """Return a camera on the chosen region or, if there is none, on `extent` with a margin."""
        if self.region:
            box = self.region
        else:
            box = setting_of_subject(world).surface.part_of(_with_margin(extent or Box(0, 0, 1, 1)))
        if self.size:
            return Camera(*self.size).fitted(box, closest=Fraction(LONGEST_SIDE))
        scale = Fraction(DEFAULT_SIDE, max(box.width, box.height))
        if scale >= 1:
            scale = Fraction(min(math.floor(scale), _LARGEST_CELL))
        width, height = (
            max(math.ceil(side * scale), 1 if scale >= 1 else 16)
            for side in (box.width, box.height)
        )
        return Camera(width, height).fitted(box)

    def image(
        self, world: Subject | PatternData, camera: Camera, history: Trails | None = None
    ) -> Image.Image:
        """Return a world as a palette image.

        `history` colours it from the earlier frames of an animation.
        """
        squares = squares_of(world, camera.viewport)
        palette_setting = (
            history.apply(squares, camera.viewport, world) if history else setting_of_subject(world)
        )
        image = Image.fromarray(
            enlarged(squares, camera, setting_of_subject(world).surface, self.grid)
        )
        image.putpalette(colours(self.theme, palette_setting).tobytes())
        return image


def _with_margin(box: Box) -> Box:
    margin = max(box.width, box.height) // 24 + 1
    return Box.between(box.x - margin, box.y - margin, box.right + margin, box.bottom + margin)


def draw_picture(world: Subject | PatternData, **options: Unpack[Style]) -> Image.Image:
    """Return the present generation as an RGB Pillow image."""
    spec = Look.of(options)
    return spec.image(world, spec.camera(world, world.extent)).convert("RGB")


def save_picture(world: Subject | PatternData, path: PathLike, **options: Unpack[Style]) -> None:
    """Write the present generation to a PNG file, atomically."""
    image = draw_picture(world, **options)
    with replacing(path) as file:
        image.save(file, "PNG")


def thumbnail(world: Subject | PatternData) -> bytes:
    """Return the bytes of a PNG of the present generation, for a notebook to show."""
    data = io.BytesIO()
    draw_picture(world).save(data, "PNG")
    return data.getvalue()
