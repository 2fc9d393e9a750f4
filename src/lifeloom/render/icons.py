"""Drawing the icons of a rule's states over large cells.

Each icon is first made into a *stamp* of the cells' size. A stamp's pixel is a number of shades to take
off the cell's own colour, or `CLEAR`, or the palette index of one of the icon's own colours.
"""

from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw

from lifeloom.cells import Viewport
from lifeloom.cells.tilings import Tiling
from lifeloom.jit import Array, compiled
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.render.camera import Camera
from lifeloom.render.drawable import DrawableWorld, setting_of_drawable
from lifeloom.render.layouts import layout_of, stamp_side, stamp_span
from lifeloom.render.palette import BACKGROUND, FIRST_LIVE, SHADES, icon_colours, index_of, shading
from lifeloom.rules.looks import icons_of
from lifeloom.rules.tables.icons import Icons, Polygon, is_grey

ICON_SCALE = 8
"""Icons appear from this many pixels per cell."""

CLEAR = SHADES
"""A stamp's pixel has this value where the background shows."""
_LEAST_COVER = 0.35  # A pixel that an icon covers less than this is clear.
_FINENESS = 4  # Icons are drawn this many times too large and then reduced, to smooth their edges.

Affine = tuple[float, float, float, float, float, float]
"""The `(a, b, c, d, e, f)` that take `(x, y)` to `(ax + by + c, dx + ey + f)`."""


def icons_in_view(setting: Setting, camera: Camera) -> Icons | None:
    """Return the icons of a setting's rule, if it has any and a camera's cells are large enough."""
    return icons_of(setting.rule) if camera.scale >= ICON_SCALE else None


def placement(icons: Icons, camera: Camera, lined: bool) -> Affine:
    """Return the map from an icon's unit square to pixels from the centre of its cell.

    A bitmap is made for Golly's square cells, so on hexagons it slants as the rows do, and its lines
    still point at the right neighbours.
    """
    width, height = float(camera.scale), float(camera.row_height)
    if camera.tiling is Tiling.HEXAGONS and icons.bitmaps:
        return width, -width / 2, -width / 4, 0, height, -height / 2
    # A grid line takes the first pixel of a cell.
    side = (width if camera.tiling is Tiling.SQUARES else 0.9 * width) - lined
    corner = (lined - side) / 2
    return side, 0, corner, 0, side, corner


def icon_numbers(world: DrawableWorld | PatternData, viewport: Viewport, count: int) -> Array:
    """Return, for each cell of a viewport, which of `count` icons its state has, as `[y, x]` uint8."""
    states = setting_of_drawable(world).state_of(world.sample(viewport).codes)
    return np.asarray(states.clip(1, count) - 1, np.uint8)


def draw_icons(
    pixels: Array,
    icons: Icons,
    world: DrawableWorld | PatternData,
    camera: Camera,
    palette: Setting,
    lined: bool,
) -> None:
    """Draw its icon in each live cell of `pixels`, which index the palette of the setting `palette`."""
    stamps = _stamps(
        icons, placement(icons, camera, lined), stamp_span(camera), stamp_side(camera), palette
    )
    numbers = icon_numbers(world, camera.viewport, len(stamps)).reshape(-1)
    layout = layout_of(camera)
    _stamp(numbers, stamps, layout.starts, layout.lines, layout.squares, layout.spots, pixels)


def state_pictures(setting: Setting, side: int) -> Array:
    """Return a square picture of a cell in each state, with any icon, as `[state, y, x]` palette indices."""
    states = range(setting.rule.states)
    pictures = np.empty((len(states), side, side), np.uint8)
    pictures[:] = np.reshape([index_of(state, setting) for state in states], (-1, 1, 1))
    if icons := icons_of(setting.rule):
        stamps = _stamps(icons, (side, 0, -side / 2, 0, side, -side / 2), side, side, setting)
        stamps = stamps.take(states[:-1], axis=0, mode="clip").reshape(-1, side, side)
        inked = np.where(stamps < CLEAR, pictures[1:] - stamps, stamps)
        pictures[1:] = np.where(stamps == CLEAR, BACKGROUND, inked)
    return pictures


def inks(bitmaps: Array, palette: Setting) -> Array:
    """Return bitmaps, whose last axis is red, green and blue, as the pixels of stamps."""
    own = icon_colours(palette)
    if is_grey(bitmaps):
        return _inks_of_cover(bitmaps[..., 0] / 255, palette)
    if not len(own):  # The cells are coloured by age or activity.
        return _inks_of_cover(bitmaps.max(axis=-1) > 0, palette)
    distinct, indices = np.unique(bitmaps.reshape(-1, 3), axis=0, return_inverse=True)
    nearest = ((distinct[:, None].astype(int) - own) ** 2).sum(axis=2).argmin(axis=1)
    table = np.where(distinct.any(axis=1), 256 - len(own) + nearest, CLEAR).astype(np.uint8)
    return np.asarray(table[indices].reshape(bitmaps.shape[:-1]))


def _inks_of_cover(cover: Array, palette: Setting) -> Array:
    """Return the pixels of stamps in the cells' own colour, given how far each is covered, from 0 to 1."""
    fainter = ((1 - cover) * 2).clip(max=1) * (shading(palette)[1] - 1)
    return np.where(cover < _LEAST_COVER, CLEAR, fainter.round()).astype(np.uint8)


def ink_index(ink: int, index: int) -> int:
    """Return the palette index that a stamp's inked pixel gives in a cell of colour `index`."""
    return index - ink if ink < CLEAR else ink


@lru_cache(maxsize=4)
def _stamps(icons: Icons, place: Affine, span: int, side: int, palette: Setting) -> Array:
    """Return an `[icon, spot]` array of stamps, each of `side` x `side` spots that cover `span` pixels."""
    if icons.shapes:
        cover = [_cover(polygons, place, span, side) for polygons in icons.shapes]
        return _inks_of_cover(np.stack(cover), palette).reshape(len(cover), -1)
    a, b, c, _, e, f = place
    fitting = [each for each in icons.bitmaps if each.shape[1] <= a]
    bitmaps = fitting[-1] if fitting else icons.bitmaps[0]
    size, looks = bitmaps.shape[1], 1 if fitting else _FINENESS
    offsets = ((np.arange(side * looks) + 0.5) / (side * looks) - 0.5) * span
    y = np.broadcast_to((offsets[:, None] - f) / e, (len(offsets), len(offsets)))
    x = (offsets - b * y - c) / a
    rows, columns = (np.floor(each * size).astype(int).clip(0, size - 1) for each in (y, x))
    seen = inks(bitmaps, palette)[:, rows, columns].reshape(-1, side, looks, side, looks)
    seen = seen.swapaxes(2, 3).reshape(len(bitmaps), side * side, -1)
    # A bitmap that must shrink keeps its thin lines: a spot is clear only if most of its parts are.
    is_inked = seen != CLEAR
    first = np.take_along_axis(seen, is_inked.argmax(axis=2)[..., None], 2)[..., 0]
    return np.where(is_inked.mean(axis=2) >= 1 / _FINENESS, first, CLEAR).astype(np.uint8)


def _cover(polygons: tuple[Polygon, ...], place: Affine, span: int, side: int) -> Array:
    """Return how far some polygons cover each spot of a stamp, from 0 to 1."""
    a, _, c, _, e, f = place
    image = Image.new("L", (side * _FINENESS, side * _FINENESS))
    zoom = side * _FINENESS / span
    for polygon in polygons:
        corners = [(a * x + c + span / 2, e * y + f + span / 2) for x, y in polygon]
        # Pillow counts from the centre of a pixel.
        ImageDraw.Draw(image).polygon([(x * zoom - 0.5, y * zoom - 0.5) for x, y in corners], 255)
    cover: Array = np.asarray(image.reduce(_FINENESS)) / 255
    return cover


@compiled
def _stamp(
    numbers: Array,
    stamps: Array,
    starts: Array,
    lines: Array,
    shown: Array,
    spots: Array,
    pixels: Array,
) -> None:
    """Apply to each pixel of a live cell the pixel of its stamp. The arrays are those of a `Layout`."""
    for y in range(len(pixels)):
        line, start, offsets, in_cell = pixels[y], starts[y], shown[lines[y]], spots[lines[y]]
        for x in range(len(line)):
            if line[x] >= FIRST_LIVE:
                ink = stamps[numbers[np.uint32(start + offsets[x])], in_cell[x]]
                if ink < CLEAR:
                    line[x] -= ink
                else:
                    line[x] = BACKGROUND if ink == CLEAR else ink
