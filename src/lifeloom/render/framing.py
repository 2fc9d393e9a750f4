"""Finding the part of the page that a pattern takes up, in one generation or as it moves."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import accumulate

from lifeloom.cells import Box, Viewport
from lifeloom.cells.tilings import Area, Point, Tiling
from lifeloom.model.pattern_data import PatternData
from lifeloom.render.drawable import DrawableWorld, setting_of_drawable
from lifeloom.rules.looks import tiling_of

_MEASURED_SIDE = 256  # Hexagons are measured in at most about this many squares along each side.
_SMOOTHED_FRAMES = 16  # A following camera averages this many frames before and after each frame.


def occupied_area(world: DrawableWorld | PatternData, box: Box) -> Area:
    """Return the area of the page that a world's cells take up, given a box that holds them.

    A box of hexagons is a parallelogram, whose sharp corners are mostly empty, so the cells
    themselves are measured. A box that spans a bounded side stands for the world, and counts whole.
    """
    setting = setting_of_drawable(world)
    tiling = tiling_of(setting.rule)
    whole = tiling.area_of(box)
    if tiling is not Tiling.HEXAGONS or (
        setting.surface.size and setting.surface.frame(box) == box
    ):
        return whole
    level = (max(box.width, box.height) // _MEASURED_SIDE).bit_length()
    x, y, width, height = box.in_units(level)
    sample = world.sample(Viewport(x << level, y << level, width, height, level))
    rows, columns = ((sample.counts > 0) | (sample.codes > 0)).nonzero()
    if not len(rows):
        return whole
    side, across = 1 << level, 2 * columns - rows
    left, right = (
        tiling.area_of(Box((x + int(columns[at])) * side, (y + int(rows[at])) * side, side, side))
        for at in (across.argmin(), across.argmax())
    )
    return whole._replace(left=left.left, right=right.right)


def union_of(areas: Iterable[Area | None]) -> Area | None:
    """Return the smallest area that holds all the given areas, or None if none is given."""
    union = None
    for area in filter(None, areas):
        union = area.union(union or area)
    return union


def steady_shifts(areas: Sequence[Area | None]) -> list[Point]:
    """Return how far a camera has moved at each frame, to follow a pattern that takes up these areas.

    The pattern's centre is averaged over neighbouring frames, so that the view glides and never shakes.
    """
    known = next(filter(None, areas), None)
    if known is None:
        return [(Fraction(0), Fraction(0))] * len(areas)
    centres = []
    for area in areas:
        known = area or known  # The camera waits while there are no live cells.
        centres.append(known.centre)
    xs, ys = (_smoothed(values) for values in zip(*centres, strict=True))
    return [(x - xs[0], y - ys[0]) for x, y in zip(xs, ys, strict=True)]


def _smoothed(values: Sequence[Fraction]) -> list[Fraction]:
    """Return the moving average of some values. Values that rise steadily stay as they are."""
    reach = min(_SMOOTHED_FRAMES, len(values) - 1)
    before = [2 * values[0] - each for each in values[reach:0:-1]]
    after = [2 * values[-1] - each for each in values[-2 : -reach - 2 : -1]]
    sums = list(accumulate([*before, *values, *after], initial=Fraction(0)))
    count = 2 * reach + 1
    return [(sums[first + count] - sums[first]) / count for first in range(len(values))]
