"""Still pictures, and the framing that animations share."""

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
USUAL_SIDE = 640
_LARGEST_CELL = 24


class Style(TypedDict, total=False):
    """How a picture or an animation looks."""

    size: tuple[int, int] | int | None
    """Pixels: `(width, height)`, or one number for a square. By default it suits the region."""
    region: tuple[int, int, int, int] | None
    """The cells to show, as `(x, y, width, height)`. By default, a finite world or all live cells."""
    theme: str
    """`"dark"` (the default), `"light"`, `"ember"`, `"ocean"`, `"phosphor"` or `"paper"`."""
    grid: bool | None
    """Whether to draw grid lines. By default they appear when cells are large."""


@dataclass(frozen=True)
class Look:
    """A style that has been checked."""

    size: tuple[int, int] | None
    region: Box | None
    theme: Theme
    grid: bool | None

    @classmethod
    def of(cls, style: Style) -> "Look":
        """Check a style."""
        check_names(style, Style)
        size, region = style.get("size"), style.get("region")
        if size is not None:
            sides = size if isinstance(size, tuple | list) and len(size) == 2 else (size, size)
            width, height = (
                whole_number(side, "a picture's side", 1, LONGEST_SIDE) for side in sides
            )
            size = width, height
        box = None if region is None else checked_box(region, least=1)
        return cls(size, box, theme_named(style.get("theme", "dark")), style.get("grid"))

    def camera(self, world: Subject | PatternData, extent: Box | None) -> Camera:
        """The camera for the region, or else for the box that a world keeps to."""
        box = self.region or extent or Box(0, 0, 1, 1)
        box = box if self.region else setting_of_subject(world).surface.part_of(_with_margin(box))
        if self.size:
            return Camera(*self.size).fitted(box, closest=Fraction(LONGEST_SIDE))
        scale = Fraction(USUAL_SIDE, max(box.width, box.height))
        scale = Fraction(min(math.floor(scale), _LARGEST_CELL)) if scale >= 1 else scale
        width, height = (
            max(math.ceil(side * scale), 1 if scale >= 1 else 16)
            for side in (box.width, box.height)
        )
        return Camera(width, height).fitted(box)

    def image(
        self, world: Subject | PatternData, camera: Camera, glow: Trails | None = None
    ) -> Image.Image:
        """A world as a palette image."""
        squares = squares_of(world, camera.viewport)
        palette = glow.apply(squares, camera.viewport, world) if glow else setting_of_subject(world)
        image = Image.fromarray(
            enlarged(squares, camera, setting_of_subject(world).surface, self.grid)
        )
        image.putpalette(colours(self.theme, palette).tobytes())
        return image


def _with_margin(box: Box) -> Box:
    margin = max(box.width, box.height) // 24 + 1
    return Box.between(box.x - margin, box.y - margin, box.right + margin, box.bottom + margin)


def draw_picture(world: Subject | PatternData, **style: Unpack[Style]) -> Image.Image:
    """The present generation as a Pillow image, which shows in a notebook and has `save`."""
    look = Look.of(style)
    return look.image(world, look.camera(world, world.extent)).convert("RGB")


def save_picture(world: Subject | PatternData, path: PathLike, **style: Unpack[Style]) -> None:
    """Write a PNG, atomically."""
    image = draw_picture(world, **style)
    with replacing(path) as file:
        image.save(file, "PNG")


def thumbnail(world: Subject | PatternData) -> bytes:
    """A PNG for a notebook to show."""
    data = io.BytesIO()
    draw_picture(world).save(data, "PNG")
    return data.getvalue()
