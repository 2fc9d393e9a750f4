"""Painting what a camera sees, as an array of palette indices.

Each square of the camera's viewport gets an index. The squares are then enlarged to pixels, and grid
lines and the world's edges are drawn over them.
"""

import math

import numpy as np

from lifeloom.cells import Box, Viewport
from lifeloom.jit import Array, compiled
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.surface import Surface
from lifeloom.render.camera import Camera
from lifeloom.render.palette import BACKGROUND, BOLD_GRID, EDGE, GRID, OUTSIDE, shading
from lifeloom.render.subject import Subject, setting_of_subject

GRID_SCALE = 6
"""By default, grid lines appear from this many pixels per cell."""
_FORCED_GRID_SCALE = 3  # Grid lines that are asked for appear from this many pixels per cell.
BOLD_EVERY = 10
"""Bold grid lines are this many cells apart."""
_NEAR_LEVEL = 4  # Up to this level, a square's shade depends on its own density alone.
_FULL_DENSITY = 0.45  # Up to `_NEAR_LEVEL`, a square of this density gets the strongest shade.


def paint(world: Subject | PatternData, camera: Camera, grid: bool | None = None) -> Array:
    """Return a camera's view of a world as `[y, x]` uint8 palette indices.

    Grid lines are drawn if `grid` is true or, if it is None, when cells are large.
    """
    return enlarged(
        squares_of(world, camera.viewport), camera, setting_of_subject(world).surface, grid
    )


def squares_of(world: Subject | PatternData, viewport: Viewport) -> Array:
    """Return the palette index of each square of a viewport, as a `[y, x]` uint8 array."""
    sample = world.sample(viewport)
    squares = np.empty(sample.counts.shape, np.uint8)
    if viewport.level > _NEAR_LEVEL:
        # Zoomed far out, even the fullest square is nearly empty, so it gets the strongest shade.
        fullest = float(sample.counts.max())
    else:
        fullest = _FULL_DENSITY * 4**viewport.level
    weight = 1 / max(fullest, 1)
    _shade(
        sample.counts,
        sample.codes,
        np.float32(weight),
        *shading(setting_of_subject(world)),
        squares,
    )
    return squares


def enlarged(
    squares: Array, camera: Camera, surface: Surface, grid: bool | None, bold: bool = False
) -> Array:
    """Return the `[y, x]` pixels for the squares of a camera's viewport, with grid lines and edges.

    If `bold` is true, every tenth grid line is bold.
    """
    viewport = camera.viewport
    left, top = camera.pixel_of(viewport.x, viewport.y)
    side = float(camera.scale * (1 << viewport.level))
    columns, rows = (
        ((np.arange(pixels) + 0.5 - float(start)) / side).astype(np.uint32).clip(max=count - 1)
        for pixels, start, count in (
            (camera.width, left, viewport.width),
            (camera.height, top, viewport.height),
        )
    )
    pixels = np.empty((camera.height, camera.width), np.uint8)
    _enlarge(squares, columns, rows, pixels)
    if camera.scale >= (GRID_SCALE if grid is None else _FORCED_GRID_SCALE) and grid is not False:
        across, down = (1 + np.diff(cells).nonzero()[0] for cells in (columns, rows))
        pixels[:, across] = pixels[down] = GRID
        if bold:
            across = across[columns[across] % BOLD_EVERY == -viewport.x % BOLD_EVERY]
            down = down[rows[down] % BOLD_EVERY == -viewport.y % BOLD_EVERY]
            pixels[:, across] = pixels[down] = BOLD_GRID
    if surface.size:
        view = viewport.box
        around = Box.between(
            view.x - view.width,
            view.y - view.height,
            view.right + view.width,
            view.bottom + view.height,
        )
        squares_inside = (surface.frame(around) or around).in_units(viewport.level)
        _draw_edges(pixels, camera, Box(*(each << viewport.level for each in squares_inside)))
    return pixels


def _draw_edges(pixels: Array, camera: Camera, box: Box) -> None:
    """Draw the edges of a world's box into `pixels`, and shade what lies outside it."""
    corners = camera.pixel_of(box.x, box.y), camera.pixel_of(box.right, box.bottom)
    (left, top), (right, bottom) = (
        [(math.ceil(2 * value - 1) + 1) >> 1 for value in corner] for corner in corners
    )
    for colour, gap in ((EDGE, 0), (OUTSIDE, 1)):
        pixels[: max(top - gap, 0)] = pixels[max(bottom + gap, 0) :] = colour
        pixels[:, : max(left - gap, 0)] = pixels[:, max(right + gap, 0) :] = colour


@compiled
def _shade(
    counts: Array, codes: Array, weight: np.float32, faintest: Array, shades: int, squares: Array
) -> None:
    """Fill `squares` with palette indices: the colour from `codes`, and the shade from `counts * weight`."""
    plain, steps = faintest[0], np.float32(shades - 0.5)
    for y in range(len(counts)):
        line, filled, coded = squares[y], counts[y], codes[y]
        for x in range(len(line)):
            strength = np.sqrt(min(filled[x] * weight, np.float32(1))) * steps
            line[x] = np.uint8(np.int32(strength) + plain if filled[x] > 0 else BACKGROUND)
        if len(faintest) > 1:
            for x in range(len(line)):
                # A mark has a code but no live cell, and gets its strongest shade. This avoids a branch.
                is_mark = (coded[x] != 0) & (line[x] == BACKGROUND)
                line[x] += faintest[coded[x]] - plain + is_mark * (plain + shades - 1 - BACKGROUND)


@compiled
def _enlarge(squares: Array, columns: Array, rows: Array, pixels: Array) -> None:
    """Set each `pixels[y, x]` to `squares[rows[y], columns[x]]`."""
    for y in range(len(rows)):
        line, source = pixels[y], squares[rows[y]]
        if y and rows[y] == rows[y - 1]:
            above = pixels[y - 1]
            for x in range(len(line)):
                line[x] = above[x]
        else:
            for x in range(len(line)):
                line[x] = source[columns[x]]
