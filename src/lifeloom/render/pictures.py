"""Still pictures, and the options and framing that they share with animations."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypedDict, Unpack

from PIL import Image

from lifeloom import limits
from lifeloom.cells import Box, Viewport
from lifeloom.cells.coordinates import checked_box
from lifeloom.cells.tilings import Area
from lifeloom.checks import check_option_names, whole_number
from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.render.camera import Camera
from lifeloom.render.drawable import DrawableWorld, setting_of_drawable
from lifeloom.render.framing import occupied_area
from lifeloom.render.icons import icons_in_view
from lifeloom.render.own_colours import OwnColours, theme_with
from lifeloom.render.palette import Theme, colours
from lifeloom.render.pixels import cells_to_pixels, has_grid, paint_squares
from lifeloom.render.svg import Drawing, is_svg, svg_viewport
from lifeloom.render.trails import FrameHistory
from lifeloom.rules.looks import tiling_of
from lifeloom.runtime.files import PathLike, atomic_write

MAX_SIDE = 16384
"""The most pixels on a side of a picture."""
DEFAULT_SIDE = 640
"""The most pixels on a side of a picture whose size is not given."""
_LEAST_SIDE = 16  # A long, thin pattern that is zoomed out gets at least this many pixels across.
_CELLS_PER_MARGIN = 24  # The margin is one cell, and one more for each so many of the longer side.
_LARGEST_CELL = 24  # In a picture whose size is not given, a cell is at most this many pixels wide.


class PictureOptions(TypedDict, total=False):
    """The keyword options that set how a picture or an animation looks."""

    size: tuple[int, int] | int | None
    """The size in pixels: `(width, height)`, or one number for a square. By default it fits the region."""
    cell_size: int | None
    """The pixels from one cell to the next in its row. By default the region fills the picture."""
    region: tuple[int, int, int, int] | None
    """The cells to show, as `(x, y, width, height)`. By default, a finite world or all live cells."""
    theme: str | None
    """`"dark"` (the default), `"light"`, `"ember"`, `"ocean"`, `"phosphor"` or `"paper"`."""
    colours: OwnColours | None
    """Your own colours: a list from state 0, or a dict by state or by `"grid"`, `"young"` and `"old"`."""
    icons: bool
    """Whether large cells have their rule's icons, as they do by default."""
    grid: bool | None
    """Whether to draw grid lines. By default they appear when cells are large."""


@dataclass(frozen=True)
class PictureSpec:
    """The options of a picture, checked and with their defaults filled in."""

    size: tuple[int, int] | None
    region: Box | Area | None
    theme: Theme
    grid: bool | None
    cell_size: int | None = None
    icons: bool = True
    preview_size: tuple[int, int] | None = None
    """If set, images are drawn small enough to fit this size, and show about the same cells."""

    @classmethod
    def from_options(cls, options: PictureOptions) -> "PictureSpec":
        """Return the specification that the options describe, or raise an error if an option is invalid."""
        check_option_names(options, PictureOptions)
        size, region = options.get("size"), options.get("region")
        if size is not None:
            sides = size if isinstance(size, tuple | list) and len(size) == 2 else (size, size)
            width, height = (whole_number(side, "a picture's side", 1, MAX_SIDE) for side in sides)
            size = width, height
        if (cell_size := options.get("cell_size")) is not None:
            cell_size = whole_number(cell_size, "a cell's size in pixels", 1, MAX_SIDE)
        box = None if region is None else checked_box(region, least=1)
        theme = theme_with(options.get("theme"), options.get("colours"))
        return cls(
            size, box, theme, options.get("grid"), cell_size, bool(options.get("icons", True))
        )

    def check_suits(self, setting: Setting) -> None:
        """Refuse a colour for a state that a setting's rule lacks."""
        for state, _ in self.theme.states:
            setting.rule.check_state(state)

    def camera(self, setting: Setting, occupied: Area | None, moves: bool = False) -> Camera:
        """Return a camera on the chosen region or, if there is none, on an `occupied` area with a margin.

        The margin stops at the world's edges, unless the camera `moves`.
        """
        self.check_suits(setting)
        tiling = tiling_of(setting.rule)
        if self.region:
            area = tiling.area_of(self.region) if isinstance(self.region, Box) else self.region
        else:
            area = occupied or tiling.area_of(Box(0, 0, 1, 1))
            area = area.grown(max(area.width, area.height) // _CELLS_PER_MARGIN + 1)
            if setting.surface.size and not moves:
                area = area.overlap(tiling.area_of(setting.surface.part_of(tiling.box_over(area))))
        camera = Camera(*(self.size or (1, 1)), *area.centre, tiling=tiling)
        if self.cell_size:
            camera = replace(camera, scale=Fraction(self.cell_size))
            return camera if self.size else _sized_for(area, camera)
        if self.size:
            return camera.fitted(area, closest=Fraction(MAX_SIDE))
        scale = DEFAULT_SIDE / max(area.width, area.height * tiling.row_height)
        if scale < 1:
            camera = _sized_for(area, replace(camera, scale=scale))
            width, height = (max(side, _LEAST_SIDE) for side in (camera.width, camera.height))
            return replace(camera, width=width, height=height).fitted(area)
        square = replace(camera, width=DEFAULT_SIDE, height=DEFAULT_SIDE)
        whole = math.floor(square.fitted(area, closest=Fraction(_LARGEST_CELL)).scale)
        return _sized_for(area, replace(camera, scale=Fraction(whole)))

    def camera_on(self, world: DrawableWorld | PatternData) -> Camera:
        """Return the camera for a still picture of a world."""
        extent = None if self.region else world.extent
        occupied = occupied_area(world, extent) if extent else None
        return self.camera(setting_of_drawable(world), occupied)

    def for_drawing(self, camera: Camera) -> Camera:
        """Return a camera as it is or, for a preview, one that shows the same in fewer pixels."""
        most_width, most_height = self.preview_size or (camera.width, camera.height)
        shrink = min(Fraction(most_width, camera.width), Fraction(most_height, camera.height))
        if shrink >= 1:
            return camera
        width, height = (max(round(side * shrink), 1) for side in (camera.width, camera.height))
        return replace(camera, width=width, height=height).fitted(camera.area)

    def image(
        self,
        world: DrawableWorld | PatternData,
        camera: Camera,
        history: FrameHistory | None = None,
    ) -> Image.Image:
        """Return a world as a palette image.

        `history` colours it from the earlier frames of an animation.
        """
        squares, palette = _coloured_squares(world, camera.viewport, history)
        pixels = cells_to_pixels(squares, world, camera, palette, self.grid, with_icons=self.icons)
        image = Image.fromarray(pixels)
        image.putpalette(colours(self.theme, palette).tobytes())
        return image

    def still(
        self, world: DrawableWorld | PatternData, history: FrameHistory | None = None
    ) -> Image.Image:
        """Return the present generation as an RGB image, with any ages and trails that a history has."""
        return self._still(world, self.camera_on(world), history)

    def _still(
        self, world: DrawableWorld | PatternData, camera: Camera, history: FrameHistory | None
    ) -> Image.Image:
        camera = self.for_drawing(camera)
        history = history and history.copy_for(camera.viewport)
        return self.image(world, camera, history).convert("RGB")

    def save(
        self,
        world: DrawableWorld | PatternData,
        path: PathLike,
        history: FrameHistory | None = None,
    ) -> None:
        """Write what `still` shows, atomically: as an SVG if that is the path's extension, or as a PNG."""
        camera = self.camera_on(world)
        with explaining_memory_errors(camera), atomic_write(path) as file:
            if is_svg(path):
                file.writelines(text.encode() for text in self._svg(world, camera, history))
            else:
                self._still(world, camera, history).save(file, "PNG")

    def _svg(
        self, world: DrawableWorld | PatternData, camera: Camera, history: FrameHistory | None
    ) -> Iterator[str]:
        """Return the text of an SVG of a camera's view, in parts."""
        viewport = svg_viewport(camera)
        history = history and history.copy_for(viewport)
        squares, palette = _coloured_squares(world, viewport, history)
        icons = icons_in_view(setting_of_drawable(world), camera) if self.icons else None
        drawing = Drawing(world, camera, colours(self.theme, palette))
        return drawing.lines(squares, palette, has_grid(camera, self.grid), icons)


@contextmanager
def explaining_memory_errors(camera: Camera) -> Iterator[None]:
    """Turn a `MemoryError` in a block that draws or encodes a camera's view into a message."""
    try:
        yield
    except MemoryError:
        raise CustomLifeException(
            f"there is not enough memory to draw and encode {camera.width:,} x {camera.height:,} "
            "pixels; choose a smaller picture or a smaller region",
            for_programs=" (--pixels, --cell-size, --region)",
        ) from None


def _sized_for(area: Area, camera: Camera) -> Camera:
    """Return a camera with just enough pixels to show an area at its scale."""
    width, height = math.ceil(area.width * camera.scale), math.ceil(area.height * camera.row_height)
    advice = "use smaller cells or a smaller region"
    limits.check(max(width, height), MAX_SIDE, "pixels on a picture's side", advice)
    return replace(camera, width=width, height=height)


def _coloured_squares(
    world: DrawableWorld | PatternData, viewport: Viewport, history: FrameHistory | None
) -> tuple[Array, Setting]:
    """Return the palette indices of a viewport's squares, and the setting whose palette they are in."""
    squares = paint_squares(world, viewport)
    if history:
        return squares, history.apply(squares, viewport, world)
    return squares, setting_of_drawable(world)


def draw_picture(
    world: DrawableWorld | PatternData, **options: Unpack[PictureOptions]
) -> Image.Image:
    """Return the present generation as an RGB Pillow image."""
    return PictureSpec.from_options(options).still(world)


def save_picture(
    world: DrawableWorld | PatternData, path: PathLike, **options: Unpack[PictureOptions]
) -> None:
    """Write the present generation atomically, as an SVG if that is the path's extension, or as a PNG."""
    PictureSpec.from_options(options).save(world, path)


def thumbnail(world: DrawableWorld | PatternData) -> bytes:
    """Return the bytes of a PNG of the present generation, for a notebook to show."""
    data = io.BytesIO()
    draw_picture(world).save(data, "PNG")
    return data.getvalue()
