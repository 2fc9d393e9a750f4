"""Colouring by age or by activity, and trails. All three depend on the earlier frames of a run.

The rule plays no part. Each square of the viewport has a *measure* (its age or its activity) and a
*trail* (how recently it was alive), which are updated from one frame to the next. So the cost is the
same for any rule and any size of world, but only what was in view, in the generations that were drawn,
is known.
"""

from enum import StrEnum
from functools import cache

import numpy as np

from lifeloom.cells import Viewport
from lifeloom.jit import Array, compiled
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.render.palette import (
    BACKGROUND,
    FIRST_LIVE,
    FIRST_TRAIL,
    SHADES,
    TRAIL_SHADES,
    shading,
)
from lifeloom.render.subject import Subject, setting_of_subject

OLDEST = 100
"""Older cells have the colour of this age."""
_AGE_SETTING = Setting(max_age=OLDEST)  # Ages and activity both use this setting's palette.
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

    def under(self, setting: Setting) -> "Colouring":
        """Return the colouring to use in a setting.

        A cell's true age or state is shown in preference to an estimate.
        """
        has_own = setting.max_age or (self == Colouring.AGE and setting.rule.states > 2)
        return Colouring.STATE if has_own else self


class Trails:
    """The ages, activity and trails that are remembered from one frame of a run to the next."""

    def __init__(self, colouring: Colouring, trails: bool, start: int) -> None:
        """Start with no history. `start` is the generation at which every cell counts as newborn."""
        self._colouring, self._trails, self._start = colouring, trails, start
        self._history = np.zeros((3, 0, 0), np.uint8)
        """Three `[y, x]` layers: each square's last palette index, its measure and its trail."""
        self._viewport, self._generation = Viewport(0, 0, 0, 0), 0
        self._setting: Setting | None = None

    def apply(self, squares: Array, viewport: Viewport, world: Subject | PatternData) -> Setting:
        """Recolour the next frame's `squares` in place, and return the setting whose palette they use."""
        setting = setting_of_subject(world)
        elapsed = world.generation - self._generation
        colouring, trails = self._colouring.under(setting), self._trails
        restart = (setting, viewport.level) != (self._setting, self._viewport.level) or elapsed < 0
        self._setting, self._generation = setting, world.generation
        if colouring == Colouring.STATE and not trails:
            return setting
        by_age = colouring == Colouring.AGE
        if restart or viewport != self._viewport:
            # A square that has not been in view is taken to be as old as the run, and inactive.
            age = min(world.generation - self._start + 1, OLDEST) if by_age else 0
            self._move_to(viewport, squares, age, restart)
        elapsed = 0 if restart else min(elapsed, OLDEST)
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

    def _move_to(self, viewport: Viewport, squares: Array, measure: int, restart: bool) -> None:
        """Move the history to a new viewport.

        Squares new to the view, or all if `restart`, get `measure`.
        """
        history = np.stack([squares, np.full_like(squares, measure), np.zeros_like(squares)])
        old, new = (each.box.in_units(viewport.level) for each in (self._viewport, viewport))
        if not restart and (both := old.overlap(new)).area:
            target, source = both.moved(-new.x, -new.y), both.moved(-old.x, -old.y)
            history[:, target.y : target.bottom, target.x : target.right] = self._history[
                :, source.y : source.bottom, source.x : source.right
            ]
        self._history, self._viewport = history, viewport


@cache
def _measure_colours(by_age: bool) -> Array:
    """Return the palette index of the faintest shade for each measure. High activity looks like youth."""
    measures = np.arange(256)
    ages = measures if by_age else OLDEST ** (1 - measures / _MAX_ACTIVITY)
    return np.asarray(
        shading(_AGE_SETTING)[0][
            _AGE_SETTING.effective_rule.codes[ages.clip(1, OLDEST).astype(int)]
        ]
    )


def _shades_of_indices(setting: Setting) -> Array:
    """Return the shade, from 0 to `SHADES` - 1, of each index in a setting's palette."""
    shades = shading(setting)[1]
    return (((np.arange(256) - FIRST_LIVE) % shades + 1) * SHADES // shades - 1).astype(np.uint8)


# Every value below is cast back to a byte, and no loop branches. That lets them be vectorised, and
# makes them ten to twenty times as fast.


@compiled
def _grow_older(last: Array, ages: Array, elapsed: int) -> None:
    """Add `elapsed` generations to the age of each square that was alive, and reset the others to 1."""
    step, oldest = np.uint8(elapsed), np.uint8(OLDEST)
    for square in range(len(last)):
        older = min(np.uint8(ages[square] + step), oldest)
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
