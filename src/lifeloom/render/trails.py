"""Colouring by age or by activity, and trails. All three depend on the earlier frames of a run.

The rule plays no part. Each square of the viewport has a *measure* (its age or its activity) and a
*trail* (how recently it was alive), which are updated from one frame to the next. So the cost is the
same for any rule and any size of world, but only what was in view, in the generations that were drawn,
is known. A cell whose age is not known has the plain colour.
"""

from collections.abc import Sequence
from copy import copy
from enum import StrEnum
from functools import cache

import numpy as np

from lifeloom.cells import Box, Viewport
from lifeloom.jit import Array, compiled
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.render.drawable import DrawableWorld, setting_of_drawable
from lifeloom.render.palette import (
    BACKGROUND,
    FIRST_LIVE,
    FIRST_TRAIL,
    SHADES,
    TRAIL_SHADES,
    UNKNOWN_AGE,
    shading,
)

_OLDEST = 100
"""Older cells have the colour of this age."""
MEMORY = 128
"""After this many frames, ages, activity and trails no longer depend on how a run began."""
_AT_LEAST = 128  # This bit of an age says that the cell's birth was not seen, so it may be older.
_AGE_SETTING = Setting(max_age=_OLDEST)  # Ages and activity both use this setting's palette.
_TRAIL_FRAMES = 2 * TRAIL_SHADES  # A trail fades away over this many frames.
_DECAY_SHIFT = 4  # In each frame, activity falls by one part in 2 to this power.
_ACTIVITY_PER_CHANGE = 26  # A square that changes gains this much activity.
_MAX_ACTIVITY = 255


class Colouring(StrEnum):
    """What the colour of a live cell shows."""

    STATE = "state"
    AGE = "age"
    """The colour shows for how many generations the cell has been alive."""
    ACTIVITY = "activity"
    """The colour shows how often the cell has changed recently."""

    def effective_in(self, setting: Setting) -> "Colouring":
        """Return the colouring to use in a setting.

        A cell's true age or state is shown in preference to an estimate.
        """
        has_own = setting.max_age or (self == Colouring.AGE and setting.rule.states > 2)
        return Colouring.STATE if has_own else self


class FrameHistory:
    """The ages, activity and trails that are remembered from one frame of a run to the next."""

    def __init__(self, colouring: Colouring, trails: bool, start: int) -> None:
        """Start with no history. `start` is the generation at which every cell counts as newborn."""
        self.restart(colouring, trails, start)

    def restart(self, colouring: Colouring, trails: bool, start: int) -> None:
        """Drop the history, and go on with the arguments that a new history would take."""
        self._colouring, self._trails, self._start = colouring, trails, start
        self._history = np.zeros((3, 0, 0), np.uint8)
        """Three `[y, x]` layers: each square's last palette index, its measure and its trail."""
        self._viewport, self._generation = Viewport(0, 0, 0, 0), 0
        self._setting: Setting | None = None
        self._has_stepped = False
        self._forgotten: list[Box] = []

    def forget(self, boxes: Sequence[Box] | None = None) -> None:
        """Drop all trails, and the past of the cells in some boxes or else of all cells.

        This is for when the next frame does not follow from the last by running the rule.
        """
        if boxes is None:
            self._setting = None
        else:
            self._forgotten += boxes

    def copy_for(self, viewport: Viewport) -> "FrameHistory":
        """Return an independent history for a view that may have another zoom."""
        other, old = copy(self), self._viewport
        other._forgotten, other._history = self._forgotten.copy(), self._history.copy()
        seen = old.box.overlap(viewport.box).in_units(viewport.level)
        if viewport.level == old.level or not seen.area:
            return other
        for axis, start, first, count in (
            (1, old.y, seen.y, seen.height),
            (2, old.x, seen.x, seen.width),
        ):
            # A larger square takes the greatest values of its parts, and a smaller one those of its whole.
            corners = [((first + step) << viewport.level) - start for step in range(count + 1)]
            *parts, end = (max(corner, 0) >> old.level for corner in corners)
            history = other._history
            if viewport.level > old.level:
                in_view = history.take(range(min(end, history.shape[axis])), axis)
                other._history = np.maximum.reduceat(in_view, parts, axis)
            else:
                other._history = history.take(parts, axis)
        other._history = np.ascontiguousarray(other._history)
        x, y = seen.x << viewport.level, seen.y << viewport.level
        other._viewport = Viewport(x, y, seen.width, seen.height, viewport.level)
        return other

    def apply(
        self, squares: Array, viewport: Viewport, world: DrawableWorld | PatternData
    ) -> Setting:
        """Recolour the next frame's `squares` in place, and return the setting whose palette they use."""
        setting = setting_of_drawable(world)
        elapsed = world.generation - self._generation
        colouring, trails = self._colouring.effective_in(setting), self._trails
        is_first = setting != self._setting or viewport.level != self._viewport.level or elapsed < 0
        self._setting, self._generation = setting, world.generation
        if colouring == Colouring.STATE and not trails:
            self._forgotten.clear()
            return setting
        by_age = colouring == Colouring.AGE
        # The measure of a square that has not been in view.
        unseen = (1 if world.generation == self._start else _AT_LEAST + 1) if by_age else 0
        elapsed = 0 if is_first else min(elapsed, _OLDEST)
        if is_first or viewport != self._viewport:
            self._move_to(viewport, squares, unseen, is_first)
        while self._forgotten:
            self._forget_in(self._forgotten.pop(), squares, unseen)
        self._has_stepped = not is_first and (self._has_stepped or elapsed > 0)
        if colouring == Colouring.ACTIVITY and not self._has_stepped:
            colouring = Colouring.STATE
        last, measure, trail = (layer.reshape(-1) for layer in self._history)
        flat = squares.reshape(-1)
        if by_age:
            _grow_older(last, measure, elapsed)
        elif colouring == Colouring.ACTIVITY and elapsed:
            _update_activity(flat, last, measure)
        if trails:
            _fade_trails(last, trail, min(elapsed, 1))
        last[:] = flat
        if colouring != Colouring.STATE:
            _colour_by_measure(flat, measure, _measure_colours(by_age), _shades_of_indices(setting))
        if trails:
            _draw_trails(flat, trail)
        return setting if colouring == Colouring.STATE else _AGE_SETTING

    def _forget_in(self, box: Box, squares: Array, measure: int) -> None:
        """Drop all trails, and treat the squares of a box as new to the view."""
        view, (last, measures, trails) = self._viewport, self._history
        if (part := box.overlap(view.box).moved(-view.x, -view.y)).area:
            part = part.in_units(view.level)
            region = np.s_[part.y : part.bottom, part.x : part.right]
            last[region], measures[region] = squares[region], measure
        trails[:] = 0

    def _move_to(self, viewport: Viewport, squares: Array, measure: int, is_first: bool) -> None:
        """Move the history to a new viewport.

        Squares new to the view, or all in a run's first frame, get `measure`.
        """
        history = np.stack([squares, np.full_like(squares, measure), np.zeros_like(squares)])
        old, new = (each.box.in_units(viewport.level) for each in (self._viewport, viewport))
        if not is_first and (both := old.overlap(new)).area:
            target, source = both.moved(-new.x, -new.y), both.moved(-old.x, -old.y)
            history[:, target.y : target.bottom, target.x : target.right] = self._history[
                :, source.y : source.bottom, source.x : source.right
            ]
        self._history, self._viewport = history, viewport


@cache
def _measure_colours(by_age: bool) -> Array:
    """Return the palette index of the faintest shade for each measure. High activity looks like youth."""
    measures = np.arange(256)
    ages = measures if by_age else _OLDEST ** (1 - measures / _MAX_ACTIVITY)
    codes = _AGE_SETTING.effective_rule.codes[ages.clip(1, _OLDEST).astype(int)]
    indices = np.array(shading(_AGE_SETTING)[0][codes])
    if by_age:
        indices[_AT_LEAST:] = UNKNOWN_AGE
    return indices


def _shades_of_indices(setting: Setting) -> Array:
    """Return the shade, from 0 to `SHADES` - 1, of each index in a setting's palette."""
    shades = shading(setting)[1]
    return (((np.arange(256) - FIRST_LIVE) % shades + 1) * SHADES // shades - 1).astype(np.uint8)


# Every value below is cast back to a byte, and no loop branches. That lets them be vectorised, and
# makes them ten to twenty times as fast.


@compiled
def _grow_older(last: Array, ages: Array, elapsed: int) -> None:
    """Add `elapsed` generations to the age of each square that was alive, and reset the others to 1."""
    step, oldest = np.uint8(elapsed), np.uint8(_OLDEST)
    for square in range(len(last)):
        doubt = np.uint8(ages[square] & _AT_LEAST)
        seen = np.uint8(np.uint8(ages[square] ^ doubt) + step)
        older = np.uint8(seen | doubt) if seen < oldest else oldest
        ages[square] = older if last[square] else np.uint8(1)


@compiled
def _update_activity(squares: Array, last: Array, activities: Array) -> None:
    """Decay the activity of every square, and raise it where the square changed since the last frame."""
    for square in range(len(squares)):
        activity = activities[square]
        decayed = np.uint8(activity - np.uint8(activity >> _DECAY_SHIFT) - (activity > 0))
        raised = np.uint8(
            min(decayed, np.uint8(_MAX_ACTIVITY - _ACTIVITY_PER_CHANGE)) + _ACTIVITY_PER_CHANGE
        )
        activities[square] = raised if squares[square] != last[square] else decayed


@compiled
def _fade_trails(last: Array, trails: Array, frames: int) -> None:
    """Fade each trail by `frames` (0 or 1), and renew it where the square was alive in the last frame.

    With `frames` of 0 nothing is renewed, so a cell that is erased between generations leaves no trail.
    """
    fresh, fall = np.uint8(_TRAIL_FRAMES * frames), np.uint8(frames)
    for square in range(len(last)):
        fainter = np.uint8(max(trails[square], fall) - fall)
        trails[square] = fresh if last[square] else fainter


@compiled
def _colour_by_measure(squares: Array, measures: Array, hues: Array, strengths: Array) -> None:
    """Give each live square the colour of its measure, keeping its shade."""
    for square in range(len(squares)):
        index = squares[square]
        tinted = np.uint8(hues[measures[square]] + strengths[index])
        squares[square] = tinted & np.uint8(-(index != BACKGROUND))


@compiled
def _draw_trails(squares: Array, trails: Array) -> None:
    """Give each empty square the shade of its trail."""
    for square in range(len(squares)):
        index, level = squares[square], np.uint8(np.uint8(trails[square] + 1) >> 1)
        shade = np.uint8(level + (FIRST_TRAIL - 1)) if level else level
        squares[square] = index if index != BACKGROUND else shade
