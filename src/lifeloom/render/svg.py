"""Writing one generation as an SVG drawing, in the shapes and colours that a picture of pixels has.

Each run of equal cells in a row is one outline: a move to its first corner, and then relative steps.
Runs of one length share those steps, so no Python code runs for each cell. A path counts in whole units,
which a transform turns into pixels, so that neighbouring cells meet exactly at any magnification.
"""

from collections.abc import Iterable, Iterator
from xml.sax.saxutils import escape

import numpy as np

from lifeloom.cells import Box, Viewport
from lifeloom.cells.tilings import Tiling
from lifeloom.jit import Array
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.render.camera import Camera
from lifeloom.render.drawable import DrawableWorld, setting_of_drawable
from lifeloom.render.icons import CLEAR, icon_numbers, ink_index, inks, placement
from lifeloom.render.palette import BACKGROUND, EDGE, FIRST_LIVE, GRID, OUTSIDE
from lifeloom.rules.tables.icons import Icons
from lifeloom.runtime.files import PathLike, as_path

_MOST_SQUARES = 2**22
"""A view of up to this many cells is drawn cell by cell. A larger one is drawn in squares of cells."""
_LONGEST_PATH = 60_000
"""A new path starts after about this many characters, as some viewers cut a long one short."""
_MOVE_LENGTH = 10  # The move that starts an outline has about this many characters.
_UNITS = {Tiling.SQUARES: (1, 1), Tiling.HEXAGONS: (2, 6), Tiling.TRIANGLES: (2, 1)}
"""With this many units to a cell's width and to a row's height, all corners are at whole units."""
_UNITS_PER_PIXEL = 6
"""Grid lines need units that are square, or a transform would stretch their thickness."""
_ICONS_AT_ONCE = 2**14


def is_svg(path: PathLike) -> bool:
    """Return whether a file's name asks for an SVG."""
    return as_path(path).suffix.lower() == ".svg"


def svg_viewport(camera: Camera) -> Viewport:
    """Return the squares of an SVG. They may be smaller than a pixel, because a drawing can be enlarged."""
    box = camera.box
    return Viewport(*box) if box.area <= _MOST_SQUARES else camera.viewport


class Drawing:
    """An SVG of a camera's view."""

    def __init__(self, world: DrawableWorld | PatternData, camera: Camera, table: Array) -> None:
        """Prepare to draw a world with the palette `table`, as `palette.colours` gives it."""
        self._world, self._camera, self._viewport = world, camera, svg_viewport(camera)
        self._colours = [f"#{bytes(row).hex()}" for row in table]
        size, corner = 1 << self._viewport.level, (self._viewport.x, self._viewport.y)
        self._square_size = np.array([camera.scale * size, camera.row_height * size], float)
        self._origin = np.array(camera.pixel_of(*camera.tiling.on_page(*corner)), float)
        """The position in pixels from which the viewport's squares are measured."""

    def lines(
        self, squares: Array, palette: Setting, lined: bool, icons: Icons | None
    ) -> Iterator[str]:
        """Yield the file's text. `squares` cover the `svg_viewport`, and index the palette of `palette`."""
        camera, about = self._camera, self._world.about
        surface = setting_of_drawable(self._world).surface
        size = f'width="{camera.width}" height="{camera.height}"'
        yield '<?xml version="1.0" encoding="UTF-8"?>\n'
        yield '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        yield f'{size} viewBox="0 0 {camera.width} {camera.height}">\n'
        if about.name:
            yield f"<title>{escape(about.name)}</title>\n"
        if description := "\n".join([about.author, *about.comments]).strip():
            yield f"<desc>{escape(description)}</desc>\n"
        yield f'<rect {size} fill="{self._colours[OUTSIDE if surface.size else BACKGROUND]}"/>\n'
        view = self._viewport.box
        if surface.size:
            around = view.grown(max(view.width, view.height))  # An endless side ends out of view.
            border = _polygon(camera.outline(surface.part_of(around)))
            yield f'<path fill="{self._colours[BACKGROUND]}" d="{border}"/>\n'
        if icons:
            yield from self._icons(icons, squares, palette)
            squares = np.where(squares < FIRST_LIVE, squares, BACKGROUND)
        yield from self._cells(squares)
        if lined and not self._viewport.level:
            yield from self._grid(surface.part_of(view).moved(-view.x, -view.y))
        if surface.size:
            yield f'<path fill="none" stroke="{self._colours[EDGE]}" d="{border}"/>\n'
        yield "</svg>\n"

    def _centres(self, x: Array, y: Array) -> Array:
        """Return the centre of each of the viewport's squares `(x, y)`, in squares from the origin."""
        return np.stack([x - float(self._camera.tiling.slant) * y + 0.5, y + 0.5], axis=1)

    def _cells(self, squares: Array) -> Iterator[str]:
        """Yield the cells of each colour together, so that no seam shows between neighbouring cells."""
        units = np.array(_UNITS[self._camera.tiling])
        for index, runs in _runs(squares, BACKGROUND):
            yield from self._outlines(f'fill="{self._colours[index]}"', runs, units)

    def _grid(self, box: Box) -> Iterator[str]:
        """Yield the grid lines of a box, as the outlines of its rows and its columns."""
        rows = [Box(box.x, y, box.width, 1) for y in range(box.y, box.bottom)]
        columns = [Box(x, box.y, 1, box.height) for x in range(box.x, box.right)]
        style = (
            f'fill="none" stroke="{self._colours[GRID]}" '
            f'stroke-width="{_UNITS_PER_PIXEL}" stroke-linejoin="round"'
        )
        if box.area:
            units = _UNITS_PER_PIXEL * self._square_size
            yield from self._outlines(style, np.array(rows + columns), units)

    def _outlines(self, style: str, boxes: Array, units: Array) -> Iterator[str]:
        """Yield path elements with some attributes, which between them outline boxes of the squares.

        `boxes` has a row of x, y, width and height for each. `units` has the number of a path's units
        in a square's width and in its height.
        """
        viewport = self._viewport
        tiling = Tiling.SQUARES if viewport.level else self._camera.tiling
        x, y, widths, heights = boxes.T
        # Boxes of one size have one shape, except that the first of some triangles may be either way up.
        parities = (x + y + (viewport.x + viewport.y) % 2) % 2 if tiling is Tiling.TRIANGLES else 0
        bounds = 2, viewport.width + 1, viewport.height + 1
        keys = np.ravel_multi_index((parities, widths, heights), bounds)
        shapes, shape_of_box = np.unique(keys, return_inverse=True)
        outlines = [
            np.array(tiling.outline(Box(parity, 0, width, height))) * units
            for parity, width, height in np.transpose(np.unravel_index(shapes, bounds)).tolist()
        ]
        first_corners = np.array([corners[0] for corners in outlines])[shape_of_box]
        steps = [_steps(corners) for corners in outlines]
        fields = np.empty((len(boxes), 3), object)
        fields[:, :2] = np.rint(self._centres(x, y) * units + first_corners).astype(int)
        fields[:, 2] = np.array(steps, object)[shape_of_box]

        (width, height), (left, top) = self._square_size / units, self._origin
        transform = f"matrix({width:.9g} 0 0 {height:.9g} {left:.9g} {top:.9g})"
        ends = np.array([_MOVE_LENGTH + len(each) for each in steps])[shape_of_box].cumsum()
        for part in np.split(fields, 1 + np.flatnonzero(np.diff(ends // _LONGEST_PATH))):
            yield f'<path {style} transform="{transform}" d="{_formatted("M%d %d%s", part)}"/>\n'

    def _icons(self, icons: Icons, squares: Array, palette: Setting) -> Iterator[str]:
        """Yield a definition of each icon in each colour that it appears in, and its use in each cell."""
        count = len(icons.shapes) or len(icons.bitmaps[-1])
        y, x = np.nonzero(squares >= FIRST_LIVE)
        numbers, indices = icon_numbers(self._world, self._viewport, count)[y, x], squares[y, x]
        is_used = np.zeros((count, len(self._colours)), bool)
        is_used[numbers, indices] = True
        a, b, c, d, e, f = placement(icons, self._camera, False)
        bitmaps = None if icons.shapes else inks(icons.bitmaps[-1], palette)
        yield "<defs>\n"
        for number, index in np.argwhere(is_used).tolist():
            yield f'<g id="icon-{number}-{index}" transform="matrix({a:g} {d:g} {b:g} {e:g} {c:g} {f:g})">'
            if bitmaps is None:
                for polygon in icons.shapes[number]:
                    yield f'<path fill="{self._colours[index]}" d="{_polygon(polygon)}"/>'
            else:
                yield from self._bitmap(bitmaps[number], index)
            yield "</g>\n"
        yield "</defs>\n"
        centres = (self._origin + self._centres(x, y) * self._square_size).round(3)
        uses = np.column_stack([numbers, indices, centres])
        for start in range(0, len(uses), _ICONS_AT_ONCE):
            template = '<use xlink:href="#icon-%d-%d" x="%.9g" y="%.9g"/>\n'
            yield _formatted(template, uses[start : start + _ICONS_AT_ONCE])

    def _bitmap(self, stamp: Array, index: int) -> Iterator[str]:
        """Yield the paths that fill a unit square with an icon's bitmap, in a cell of colour `index`."""
        yield f'<g transform="scale({1 / len(stamp):g})">'
        for ink, runs in _runs(stamp, CLEAR):
            path = "".join(f"M{x} {y}h{width}v1h-{width}z" for x, y, width, _ in runs.tolist())
            yield f'<path fill="{self._colours[ink_index(ink, index)]}" d="{path}"/>'
        yield "</g>"


def _runs(values: Array, blank: int) -> Iterator[tuple[int, Array]]:
    """Yield each value but `blank` of a `[y, x]` array, with the boxes of its runs along the rows."""
    starts_run = np.ones(values.shape, bool)
    starts_run[:, 1:] = values[:, 1:] != values[:, :-1]
    starts = np.flatnonzero(starts_run)
    lengths, of_runs = np.diff(starts, append=values.size), values.reshape(-1)[starts]
    for value in np.flatnonzero(np.bincount(of_runs)).tolist():
        if value != blank:
            chosen = of_runs == value
            y, x = np.divmod(starts[chosen], values.shape[1])
            yield value, np.stack([x, y, lengths[chosen], np.ones_like(x)], axis=1)


def _steps(corners: Array) -> str:
    """Return the path data that go on from the first of some corners through the rest, and close."""
    steps = np.diff(corners, axis=0).round().astype(int)
    return f"l{_formatted('%d %d ', steps).rstrip().replace(' -', '-')}z"


def _polygon(corners: Iterable[tuple[float, float]]) -> str:
    """Return the data of the closed path through some corners, or an empty text if there are none."""
    points = " ".join(f"{round(x, 3):.9g},{round(y, 3):.9g}" for x, y in corners)
    return f"M{points}z" if points else ""


def _formatted(template: str, rows: Array) -> str:
    """Return a copy of a `%` template for each row of an array, filled in with the row's values."""
    return template * len(rows) % tuple(rows.ravel().tolist())
