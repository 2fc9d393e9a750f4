"""The first screen: a garden of bundled patterns, which plays for ever until it is touched."""

from dataclasses import replace
from functools import reduce
from operator import or_

from lifeloom.api.pattern import Pattern, simplified
from lifeloom.api.queries import as_pattern_data
from lifeloom.formats.reading import read_bundled
from lifeloom.model.pattern_data import About, PatternData
from lifeloom.model.setting import Setting
from lifeloom.model.surface import TORUS, Surface

_SETTING = Setting(surface=Surface(TORUS, 139, 97))
_GUN, _RANGE = (8, 17), 22
_WARMED_UP = 120
"""Generations, by which the gliders have reached the eaters."""
_EATER_LANE = 14
"""An eater so far to the right of a Gosper gun's diagonal stops its gliders."""
_ABOUT = About(
    "A garden",
    comments=(
        "Four guns fire gliders into eaters. Oscillators turn between them, and spaceships fly "
        "round the world, whose edges are joined.",
        "",
        "One stray cell can bring it all down. Click near something and see. Home, twice, "
        "puts it back, and F1 explains the game.",
    ),
)


def garden() -> PatternData:
    """On a torus. The ships of a lane have one speed, so none catches another."""
    quarter = _together(
        _placed("gosper-glider-gun", *_GUN),
        _placed("eater", _GUN[0] + _EATER_LANE + _RANGE, _GUN[1] + _RANGE),
        _placed("kok-galaxy", 6, 33),
    )
    half = quarter | quarter.flip("x") | _placed("achims-p16", 63, 19)
    whole = _together(
        half,
        half.flip("y"),
        _placed("pulsar", 63, 42),
        *(_placed("pentadecathlon", x, 47) for x in (22, 107)),
        *(_placed(name, x, 4) for name, x in (("lwss", 10), ("mwss", 35), ("hwss", 60))),
        _placed("coe-ship", 95, 2),
        *(_placed("copperhead", x, 86, quarter_turns=-1) for x in (14, 84)),
        *(_placed("fireship", x, 85, quarter_turns=-1) for x in (44, 114)),
    )
    return replace(as_pattern_data(whole.after(_WARMED_UP)), generation=0, about=_ABOUT)


def _placed(name: str, x: int, y: int, quarter_turns: int = 0) -> Pattern:
    pattern = Pattern(simplified(read_bundled(name))).rotate(quarter_turns).normalized().shift(x, y)
    return Pattern(as_pattern_data(pattern).under(_SETTING))


def _together(*patterns: Pattern) -> Pattern:
    return reduce(or_, patterns)
