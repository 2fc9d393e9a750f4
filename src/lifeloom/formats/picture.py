"""Reading a black and white picture as a pattern: each pixel is a cell, and dark pixels are alive.

`picture_files` decodes the file, and this module decides what the pixels mean. Pictures follow no
convention for cells. So a picture that is probably meant in another way, such as light on dark, is
refused, and a doubtful picture is read with a warning.
"""

import numpy as np
from PIL import Image, ImageOps

from lifeloom.errors import CustomLifeException
from lifeloom.formats import picture_files
from lifeloom.formats.source_text import SourceText, errors_located
from lifeloom.jit import Array
from lifeloom.model.arrays import blocks_of
from lifeloom.model.pattern_data import PatternData

_MIDDLE = 128
"""A pixel is dark if its brightness, from 0 to 255, is below this, and transparent if its alpha is."""
_TOLERANCE = 64
"""A pixel counts as black or white if its red, green and blue are all nearer than this to that colour."""
_MOST_GREY_SHARE = 0.5
"""A picture is refused if a greater share of its pixels than this is neither black nor white."""
_DARK_BORDER_SHARE = 0.9
"""A mostly dark picture has a dark background if at least this share of its outermost pixels is dark."""
_DOUBTFUL_DARK_SHARE = 2 / 3
"""A picture may have a dark background if a greater share of its pixels than this is dark."""
_ENLARGED_CELL = 3
"""A picture looks enlarged if it has no detail smaller than this many pixels. Blocks have details of 2."""
_THEME_BACKGROUNDS = {
    (14, 17, 23),
    (253, 253, 251),
    (18, 11, 10),
    (5, 18, 34),
    (4, 12, 6),
    (250, 243, 226),
}
"""The backgrounds of `render.palette.THEMES`, a layer above this one. A test checks that none is missing."""
_LEAST_BACKGROUND_SHARE = 0.01
"""A theme's background must cover this share of a picture, as a few pixels may match by chance."""


def read(source: SourceText, start: int) -> PatternData:
    """Read a picture as an unbounded world, with the top left pixel at (0, 0)."""
    with errors_located(lambda: source.name):
        image = picture_files.decode(source)
        _refuse_own_export(image)
        image = _without_transparency(image)
        grey_pixels = _count_grey_pixels(image)
        if grey_pixels > _MOST_GREY_SHARE * image.width * image.height:
            raise CustomLifeException(
                "most of this picture is grey or coloured, so it is not clear which cells are alive; "
                "make it black on white"
            )
        alive = _dark_pixels(image)
        _refuse_dark_background(alive)
    _warn_of_doubts(source, alive, grey_pixels)
    source.unread_without_warning.append("the picture as it was drawn")
    setting = source.parse_setting("")
    return PatternData(blocks_of(alive, setting.rule, "the picture"), setting)


def _refuse_own_export(image: Image.Image) -> None:
    """Refuse an RGBA image that lifeloom has drawn. Its scale is unknown, and it may be zoomed out."""
    least_pixels = _LEAST_BACKGROUND_SHARE * image.width * image.height
    # `getcolors` gives None past 256 colours, which is more than lifeloom draws with.
    colours = image.convert("RGB").getcolors() or []
    if any(count >= least_pixels and colour in _THEME_BACKGROUNDS for count, colour in colours):
        raise CustomLifeException(
            "this picture was drawn by lifeloom, in a theme and at a scale for viewing, so its pixels "
            "are not cells; open the pattern's own file, such as an RLE"
        )


def _without_transparency(image: Image.Image) -> Image.Image:
    """Return an RGBA image in RGB, as it looks on white.

    A light drawing on a transparent background would vanish on white, so it is made black.
    """
    alpha = image.getchannel("A")
    on_white = Image.new("RGB", image.size, "white")
    on_white.paste(image, mask=alpha)
    if np.asarray(alpha).min() < _MIDDLE <= np.asarray(on_white.convert("L")).min():
        return ImageOps.invert(alpha).convert("RGB")
    return on_white


def _count_grey_pixels(image: Image.Image) -> int:
    """Return how many pixels of an RGB image are grey or coloured, and so neither black nor white."""
    red, green, blue = map(np.asarray, image.split())
    black = np.maximum(np.maximum(red, green), blue) < _TOLERANCE
    white = np.minimum(np.minimum(red, green), blue) > 255 - _TOLERANCE
    return int(np.count_nonzero(~(black | white)))


def _dark_pixels(image: Image.Image) -> Array:
    """Return which pixels are dark, as a `[y, x]` array. Refuse a drawing that would vanish."""
    brightness = np.asarray(image.convert("L"))
    dark = brightness < _MIDDLE
    if brightness.min() != brightness.max() and (dark.all() or not dark.any()):
        raise CustomLifeException(
            f"this picture has too little contrast, as all of it is {'dark' if dark.all() else 'light'}; "
            "make it black on white"
        )
    return dark


def _refuse_dark_background(dark: Array) -> None:
    """Refuse a picture that is light on dark. `dark` is the `[y, x]` array of its dark pixels."""
    border = np.concatenate([dark[0], dark[-1], dark[:, 0], dark[:, -1]])
    if 0.5 < dark.mean() < 1 and border.mean() >= _DARK_BORDER_SHARE:
        raise CustomLifeException(
            "this picture is light on a dark background, but dark pixels are read as live cells; "
            "invert its colours or, if the dark pixels are the cells, give it a white margin"
        )


def _warn_of_doubts(source: SourceText, alive: Array, grey_pixels: int) -> None:
    """Record a warning for each way in which a picture may have been meant otherwise than it is read."""
    if grey_pixels:
        notice = (
            f"this picture has grey or coloured pixels ({grey_pixels:,} of {alive.size:,}); "
            "those darker than middle grey are read as live cells, and the others as dead"
        )
        source.pass_over(source.name, "shades and colours", notice)
    if _DOUBTFUL_DARK_SHARE < alive.mean() < 1:
        notice = (
            "most of this picture is dark, and dark pixels are read as live cells; "
            "if the light pixels are the cells, invert its colours"
        )
        source.pass_over(source.name, "the light pixels", notice)
    if _looks_enlarged(alive):
        notice = (
            "this picture looks enlarged, but each pixel is read as one cell; "
            "if its squares are the cells, shrink it to one pixel for each"
        )
        source.pass_over(source.name, "the scale", notice)


def _looks_enlarged(alive: Array) -> bool:
    """Return whether a `[y, x]` array is made of several large rectangles, with or without grid lines."""
    heights, widths = _repeats_of_live_rows(alive), _repeats_of_live_rows(alive.T)
    if len(heights) <= 1 and len(widths) <= 1:
        return False
    return bool(min(heights.min(), widths.min()) >= _ENLARGED_CELL)


def _repeats_of_live_rows(alive: Array) -> Array:
    """Return the length of each run of equal rows in a `[y, x]` array, except for runs of dead rows."""
    differs_from_above = (alive[1:] != alive[:-1]).any(axis=1)
    starts = np.flatnonzero(np.append(True, differs_from_above))
    lengths: Array = np.diff(starts, append=len(alive))
    return lengths[alive[starts].any(axis=1)]
