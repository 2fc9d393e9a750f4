"""The colours of a picture. A pixel is an index into them, as GIF, Qt and the terminal all allow."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array
from lifeloom.model.setting import Setting
from lifeloom.rules.rule import Colour, Rule

BACKGROUND, OUTSIDE, GRID, EDGE, ACCENT, BOLD_GRID, FIRST_TRAIL = range(7)
TRAIL_SHADES = 10
FIRST_LIVE = FIRST_TRAIL + TRAIL_SHADES
SHADES = 8
"""How many strengths of a colour show how full a square is, if there is room for so many."""
AGE_COLOURS = 30

_ROOM = 256 - FIRST_LIVE
_BRIGHTEST = 175  # on a light background
_DIMMEST = 60  # how far from a dark one
_FAINTEST = 0.52  # of the way from the background, so that a lone glider is seen
_BOLDNESS = 0.3  # of the way from a grid line's colour to an edge's
_FRESHEST_TRAIL = 28  # how far from the background in lightness, so that it is not taken for a cell


@dataclass(frozen=True)
class Theme:
    """A set of colours."""

    furniture: tuple[Colour, Colour, Colour, Colour, Colour]
    """Those of the indices before `BOLD_GRID`."""
    live: Colour
    ages: tuple[Colour, ...]
    """From young to old. Lightness falls all the way, so the scale reads without telling hues apart."""

    def age_colour(self, age: int, max_age: int) -> Colour:
        """The colour of a cell of some age, for a legend."""
        return self.colour_of(age, Setting(max_age=max_age))

    def colour_of(self, state: int, setting: Setting) -> Colour:
        """The colour of a cell in some state, or of some age."""
        faintest, shades = shading(setting)
        index = (
            int(faintest[setting.effective_rule.codes[state] % len(faintest)]) + shades - 1
            if state
            else BACKGROUND
        )
        red, green, blue = colours(self, setting)[index].tolist()
        return red, green, blue


THEMES = {
    "dark": Theme(
        ((14, 17, 23), (38, 42, 51), (35, 40, 50), (120, 132, 155), (255, 128, 96)),
        (226, 236, 246),
        ((255, 240, 110), (130, 214, 96), (42, 168, 150), (58, 118, 200), (112, 72, 196)),
    ),
    "light": Theme(
        ((253, 253, 251), (224, 226, 230), (226, 228, 231), (120, 128, 142), (226, 78, 40)),
        (24, 32, 48),
        ((226, 176, 10), (72, 170, 84), (28, 128, 134), (54, 78, 146), (62, 8, 88)),
    ),
    "ember": Theme(
        ((18, 11, 10), (44, 34, 32), (42, 29, 26), (150, 120, 108), (96, 200, 255)),
        (255, 226, 184),
        ((255, 248, 214), (255, 204, 84), (248, 136, 48), (212, 72, 52), (156, 40, 76)),
    ),
    "ocean": Theme(
        ((5, 18, 34), (24, 40, 60), (17, 39, 63), (100, 140, 175), (255, 170, 70)),
        (200, 240, 255),
        ((240, 255, 255), (140, 236, 230), (64, 190, 220), (48, 132, 214), (70, 84, 200)),
    ),
    "phosphor": Theme(
        ((4, 12, 6), (24, 36, 27), (15, 36, 21), (92, 146, 104), (255, 110, 190)),
        (120, 255, 140),
        ((232, 255, 214), (150, 250, 130), (70, 208, 100), (36, 160, 92), (24, 116, 84)),
    ),
    "paper": Theme(
        ((250, 243, 226), (226, 216, 194), (232, 222, 200), (146, 128, 100), (20, 120, 210)),
        (58, 40, 28),
        ((236, 140, 50), (208, 88, 48), (158, 56, 62), (104, 42, 70), (48, 28, 48)),
    ),
}


def theme_named(name: str) -> Theme:
    """One of `THEMES`."""
    if not isinstance(name, str) or name not in THEMES:
        raise CustomLifeException(f"unknown theme {name!r:.60}; use one of {', '.join(THEMES)}")
    return THEMES[name]


@lru_cache(maxsize=8)
def shading(setting: Setting) -> tuple[Array, int]:
    """For each code, the index of its colour's faintest shade; and how many shades a colour has."""
    law = setting.effective_rule
    hues, count = _hues(setting)
    shades = min(SHADES, _ROOM // count)
    faintest = np.full(1 << law.planes if law.states > 2 else 1, FIRST_LIVE, np.uint8)
    if law.states > 2:
        faintest[law.codes[1:]] += (shades * hues).astype(np.uint8)
    return faintest, shades


def _hues(setting: Setting) -> tuple[Array, int]:
    """Which colour each state from 1 has, and how many there are.

    The scale of ages is logarithmic, as most cells that change are young.
    """
    states = np.arange(1, setting.effective_rule.states)
    if setting.max_age:
        places = np.log(states) / np.log(max(setting.max_age, 2))
        return (places * (AGE_COLOURS - 1)).round().astype(int), AGE_COLOURS
    count = min(len(states), _ROOM)
    return (states - 1) * count // len(states), count


def colours(theme: Theme, setting: Setting) -> Array:
    """`(256, 3)` bytes: red, green and blue for each index."""
    return _colours(theme, setting, setting.rule.definition)


@lru_cache(maxsize=16)
def _colours(theme: Theme, setting: Setting, _definition: str) -> Array:
    """Rules from two files can be equal, and yet have other colours."""
    (hues, count), (_, shades) = _hues(setting), shading(setting)
    background = np.array(theme.furniture[BACKGROUND])
    full = np.tile(np.array(theme.live, float), (count, 1))
    if setting.max_age:
        places = np.linspace(0, len(theme.ages) - 1, AGE_COLOURS)
        for channel, stops in enumerate(np.transpose(theme.ages)):
            full[:, channel] = np.interp(places, range(len(stops)), stops)
    elif setting.rule.colours:
        full[hues[::-1]] = _legible(setting.rule, theme)[::-1]
    strengths = np.linspace(1, _FAINTEST, shades)[::-1]
    shaded = background + (full - background)[:, None] * strengths[:, None]
    grid, edge = np.array(theme.furniture)[[GRID, EDGE]]
    tint = theme.ages[-2] - background
    fading = np.linspace(0, 1, TRAIL_SHADES + 1)[1:, None] ** 1.5
    trails = background + fading * tint * _FRESHEST_TRAIL / abs(tint.mean())
    rows = [theme.furniture, grid + _BOLDNESS * (edge - grid), trails, shaded.reshape(-1, 3)]
    table = np.vstack(rows).round().astype(np.uint8)
    return np.pad(table, ((0, 256 - len(table)), (0, 0)))


def _legible(rule: Rule, theme: Theme) -> Array:
    """A rule's colours, which are chosen for a dark background, changed where they would not show."""
    usual, background = np.array(rule.colours, float), np.array(theme.furniture[BACKGROUND])
    if background.mean() < 128:
        lost = np.abs(usual - background).max(axis=1, keepdims=True) < _DIMMEST
        return np.where(lost, usual + _DIMMEST, usual)
    lightness = usual @ [[0.3], [0.59], [0.11]]
    darkened = usual * (_BRIGHTEST / lightness.clip(min=_BRIGHTEST))
    is_mark = (rule.codes[1:, None] & 1) == 0
    return np.asarray(np.where(is_mark, (darkened + background) / 2, darkened))


def legend_ages(max_age: int) -> list[int]:
    """A few ages that are evenly spaced on the scale."""
    return sorted({round(max_age ** (step / 4)) for step in range(5)})
