"""Themes and palettes. A pixel is an index into a palette of 256 colours, as GIF and Qt both allow.

A palette starts with the interface's colours, then the shades of a trail, and then the colours of live
cells. Each live colour has several shades, from faint to strong, which show how full a zoomed-out
square is.
"""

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
"""The shades of each live colour. A rule with many states gets fewer, to fit the palette."""
AGE_COLOURS = 30
"""The number of colours on the scale of ages."""

_LIVE_ENTRIES = 256 - FIRST_LIVE  # The palette has this many entries for live cells.
_BRIGHTEST = 175  # On a light background, a rule's colours are darkened to this lightness.
_DIMMEST = 60  # A rule's colour is brightened if it is closer than this to a dark background.
_FAINTEST = (
    0.52  # The faintest shade has this share of full strength, so that a lone glider is seen.
)
_BOLDNESS = (
    0.3  # A bold grid line's colour is this share of the way from a grid line's to an edge's.
)
_FRESHEST_TRAIL = (
    28  # A new trail is this far from the background in lightness, far less than a cell.
)


@dataclass(frozen=True)
class Theme:
    """The colours from which a palette is made, each as red, green and blue from 0 to 255."""

    furniture: tuple[Colour, Colour, Colour, Colour, Colour]
    """The colours of `BACKGROUND`, `OUTSIDE`, `GRID`, `EDGE` and `ACCENT`, in that order."""
    live: Colour
    ages: tuple[Colour, ...]
    """The scale of ages, from young to old. It darkens all the way, so it suits colour-blind users."""

    def age_colour(self, age: int, max_age: int) -> Colour:
        """Return the colour of a cell of the given age, for a legend."""
        return self.colour_of(age, Setting(max_age=max_age))

    def colour_of(self, state: int, setting: Setting) -> Colour:
        """Return the colour of a cell in the given state. With aging, the state is the cell's age."""
        faintest, shades = shading(setting)
        index = BACKGROUND
        if state:
            code = setting.effective_rule.codes[state]
            index = int(faintest[code % len(faintest)]) + shades - 1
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
    """Return the theme with this name, or raise an error that lists the names."""
    if not isinstance(name, str) or name not in THEMES:
        raise CustomLifeException(f"unknown theme {name!r:.60}; use one of {', '.join(THEMES)}")
    return THEMES[name]


@lru_cache(maxsize=8)
def shading(setting: Setting) -> tuple[Array, int]:
    """Return the palette index of the faintest shade for each cell code, and the shades per colour."""
    rule = setting.effective_rule
    hues, count = _colour_numbers(setting)
    shades = min(SHADES, _LIVE_ENTRIES // count)
    faintest = np.full(1 << rule.planes if rule.states > 2 else 1, FIRST_LIVE, np.uint8)
    if rule.states > 2:
        faintest[rule.codes[1:]] += (shades * hues).astype(np.uint8)
    return faintest, shades


def _colour_numbers(setting: Setting) -> tuple[Array, int]:
    """Return the number of the colour of each state from 1 up, and how many colours there are.

    The scale of ages is logarithmic, because most cells that change are young.
    """
    states = np.arange(1, setting.effective_rule.states)
    if setting.max_age:
        positions = np.log(states) / np.log(max(setting.max_age, 2))
        return (positions * (AGE_COLOURS - 1)).round().astype(int), AGE_COLOURS
    count = min(len(states), _LIVE_ENTRIES)
    return (states - 1) * count // len(states), count


def colours(theme: Theme, setting: Setting) -> Array:
    """Return the palette for a theme and a setting: red, green and blue as a `(256, 3)` array of bytes."""
    return _build_palette(theme, setting, setting.rule.definition)


@lru_cache(maxsize=16)
def _build_palette(theme: Theme, setting: Setting, _definition: str) -> Array:
    """Build a palette.

    `_definition` is only a cache key: two rule files can be equal but differ in colours.
    """
    (hues, count), (_, shades) = _colour_numbers(setting), shading(setting)
    background = np.array(theme.furniture[BACKGROUND])
    full = np.tile(np.array(theme.live, float), (count, 1))
    if setting.max_age:
        positions = np.linspace(0, len(theme.ages) - 1, AGE_COLOURS)
        for channel, anchors in enumerate(np.transpose(theme.ages)):
            full[:, channel] = np.interp(positions, range(len(anchors)), anchors)
    elif setting.rule.colours:
        full[hues[::-1]] = _legible_colours(setting.rule, theme)[::-1]
    strengths = np.linspace(1, _FAINTEST, shades)[::-1]
    shaded = background + (full - background)[:, None] * strengths[:, None]
    grid, edge = np.array(theme.furniture)[[GRID, EDGE]]
    tint = theme.ages[-2] - background
    fading = np.linspace(0, 1, TRAIL_SHADES + 1)[1:, None] ** 1.5
    trails = background + fading * tint * _FRESHEST_TRAIL / abs(tint.mean())
    rows = [theme.furniture, grid + _BOLDNESS * (edge - grid), trails, shaded.reshape(-1, 3)]
    table = np.vstack(rows).round().astype(np.uint8)
    return np.pad(table, ((0, 256 - len(table)), (0, 0)))


def _legible_colours(rule: Rule, theme: Theme) -> Array:
    """Return a rule's colours, which are meant for a dark background, adjusted to show on a theme's."""
    original, background = np.array(rule.colours, float), np.array(theme.furniture[BACKGROUND])
    if background.mean() < 128:
        too_dark = np.abs(original - background).max(axis=1, keepdims=True) < _DIMMEST
        return np.where(too_dark, original + _DIMMEST, original)
    lightness = original @ [[0.3], [0.59], [0.11]]
    darkened = original * (_BRIGHTEST / lightness.clip(min=_BRIGHTEST))
    is_mark = (rule.codes[1:, None] & 1) == 0
    return np.asarray(np.where(is_mark, (darkened + background) / 2, darkened))


def legend_ages(max_age: int) -> list[int]:
    """Return up to five ages that are evenly spaced on the colour scale."""
    return sorted({round(max_age ** (step / 4)) for step in range(5)})
