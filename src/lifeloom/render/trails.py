"""Colouring by age or by activity, and trails: what a picture remembers of the frames before it.

The rule knows nothing of this. Each square of the viewport has a *warmth* and a *trail*, which are
brought up to date from one frame to the next. So it costs the same for any rule and any size of world;
and it knows only what has been in view, in the generations that were drawn.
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
_SCALE = Setting(max_age=OLDEST)
_TRAIL_FRAMES = 2 * TRAIL_SHADES
_COOLING = 4  # each frame, activity loses one part in 2 to this power
_WARMING = 26
_HOTTEST = 255


class Colouring(StrEnum):
    """What the colour of a live cell tells."""

    STATE = "state"
    AGE = "age"
    """For how many generations it has been alive."""
    ACTIVITY = "activity"
    """How often its place has changed of late."""

    def under(self, setting: Setting) -> "Colouring":
        """The one that is used. Where cells have ages or states of their own, those say more."""
        has_own = setting.max_age or (self == Colouring.AGE and setting.rule.states > 2)
        return Colouring.STATE if has_own else self


class Trails:
    """The memory of one run of frames."""

    def __init__(self, colouring: Colouring, trails: bool, start: int) -> None:
        """`start` is the generation at which every cell is new."""
        self._colouring, self._trails, self._start = colouring, trails, start
        self._memory = np.zeros((3, 0, 0), np.uint8)
        """For each square: its last index, its warmth and its trail."""
        self._viewport, self._generation = Viewport(0, 0, 0, 0), 0
        self._setting: Setting | None = None

    def apply(self, squares: Array, viewport: Viewport, world: Subject | PatternData) -> Setting:
        """Recolour the squares of the next frame, and give the setting whose colours they then have."""
        setting, passed = setting_of_subject(world), world.generation - self._generation
        colouring, trails = self._colouring.under(setting), self._trails
        forgotten = (setting, viewport.level) != (self._setting, self._viewport.level) or passed < 0
        self._setting, self._generation = setting, world.generation
        if colouring == Colouring.STATE and not trails:
            return setting
        by_age = colouring == Colouring.AGE
        if forgotten or viewport != self._viewport:
            # What has not been watched is taken to be as old as the run, and at rest.
            age = min(world.generation - self._start + 1, OLDEST) if by_age else 0
            self._move_to(viewport, squares, age, forgotten)
        passed = 0 if forgotten else min(passed, OLDEST)
        last, warmth, trail = (layer.reshape(-1) for layer in self._memory)
        flat = squares.reshape(-1)
        if by_age:
            _grow_older(last, warmth, passed)
        elif colouring == Colouring.ACTIVITY and passed:
            _stir(flat, last, warmth)
        if trails:
            _fade(last, trail, min(passed, 1))
        last[:] = flat
        if colouring != Colouring.STATE:
            _tint(flat, warmth, _hues(by_age), _strengths(setting))
        if trails:
            _leave_trails(flat, trail)
        return setting if colouring == Colouring.STATE else _SCALE

    def _move_to(self, viewport: Viewport, squares: Array, warmth: int, forgotten: bool) -> None:
        memory = np.stack([squares, np.full_like(squares, warmth), np.zeros_like(squares)])
        old, new = (each.box.in_units(viewport.level) for each in (self._viewport, viewport))
        if not forgotten and (both := old.overlap(new)).area:
            target, source = both.moved(-new.x, -new.y), both.moved(-old.x, -old.y)
            memory[:, target.y : target.bottom, target.x : target.right] = self._memory[
                :, source.y : source.bottom, source.x : source.right
            ]
        self._memory, self._viewport = memory, viewport


@cache
def _hues(by_age: bool) -> Array:
    """For each warmth, the index of its colour's faintest shade. The busiest look the youngest."""
    warmths = np.arange(256)
    ages = warmths if by_age else OLDEST ** (1 - warmths / _HOTTEST)
    return np.asarray(
        shading(_SCALE)[0][_SCALE.effective_rule.codes[ages.clip(1, OLDEST).astype(int)]]
    )


def _strengths(setting: Setting) -> Array:
    """For each index of a setting's colours, which of `SHADES` it is."""
    shades = shading(setting)[1]
    return (((np.arange(256) - FIRST_LIVE) % shades + 1) * SHADES // shades - 1).astype(np.uint8)


# Every value below is cast back to a byte, and no loop branches. That lets them be vectorised, and
# makes them ten to twenty times as fast.


@compiled
def _grow_older(last: Array, ages: Array, passed: int) -> None:
    step, oldest = np.uint8(passed), np.uint8(OLDEST)
    for at in range(len(last)):
        older = min(np.uint8(ages[at] + step), oldest)
        ages[at] = older if last[at] else np.uint8(1)


@compiled
def _stir(squares: Array, last: Array, heats: Array) -> None:
    for at in range(len(squares)):
        heat = heats[at]
        cooler = np.uint8(heat - np.uint8(heat >> _COOLING) - (heat > 0))
        warmer = np.uint8(min(cooler, np.uint8(_HOTTEST - _WARMING)) + _WARMING)
        heats[at] = warmer if squares[at] != last[at] else cooler


@compiled
def _fade(last: Array, trails: Array, frames: int) -> None:
    """A cell that is rubbed out between generations leaves no trail."""
    fresh, fall = np.uint8(_TRAIL_FRAMES * frames), np.uint8(frames)
    for at in range(len(last)):
        fainter = np.uint8(max(trails[at], fall) - fall)
        trails[at] = fresh if last[at] else fainter


@compiled
def _tint(squares: Array, warmths: Array, hues: Array, strengths: Array) -> None:
    for at in range(len(squares)):
        index = squares[at]
        tinted = np.uint8(hues[warmths[at]] + strengths[index])
        squares[at] = tinted & np.uint8(-(index != BACKGROUND))


@compiled
def _leave_trails(squares: Array, trails: Array) -> None:
    for at in range(len(squares)):
        index, level = squares[at], np.uint8(np.uint8(trails[at] + 1) >> 1)
        shade = np.uint8(level + (FIRST_TRAIL - 1)) if level else level
        squares[at] = index if index != BACKGROUND else shade
