"""The welcome screen: a garden of bundled patterns, which plays for ever unless it is disturbed."""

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
_GUN = (8, 17)
"""The position of the top left gun. The other three guns are its mirror images."""
_EATER_DISTANCE = 22
"""How far an eater lies from its gun, in cells along the diagonal."""
_WARM_UP_GENERATIONS = 120
"""The generations that the garden runs before it is shown, so that gliders reach the eaters."""
_EATER_LANE = 14
"""How many cells to the right of a Gosper gun's diagonal an eater must be to stop its gliders."""
_ABOUT = About(
    "A garden",
    comments=(
        "Four guns fire gliders into eaters. Oscillators pulse between them, and spaceships fly "
        "round the world, whose edges are joined.",
        "",
        "One stray cell can destroy it all: click near an object to see. Press Home twice to "
        "restore the garden, or press F1 to learn how the game works.",
    ),
)


def garden() -> PatternData:
    """Return the welcome pattern, on a torus. Spaceships in a row share a speed, so they never meet.

    Each oscillator has a mirror line, as one with four turning arms can look like a swastika.
    """
    quarter = _union(
        _placed("gosper-glider-gun", *_GUN),
        _placed("eater", _GUN[0] + _EATER_LANE + _EATER_DISTANCE, _GUN[1] + _EATER_DISTANCE),
        _placed("figure-eight", 7, 35),
    )
    half = quarter | quarter.flip("x") | _placed("star", 64, 20)
    whole = _union(
        half,
        half.flip("y"),
        _placed("pulsar", 63, 42),
        *(_placed("pentadecathlon", x, 47) for x in (22, 107)),
        *(_placed(name, x, 4) for name, x in (("lwss", 10), ("mwss", 35), ("hwss", 60))),
        _placed("coe-ship", 95, 2),
        *(_placed("copperhead", x, 86, quarter_turns=-1) for x in (14, 84)),
        *(_placed("fireship", x, 85, quarter_turns=-1) for x in (44, 114)),
    )
    return replace(as_pattern_data(whole.after(_WARM_UP_GENERATIONS)), generation=0, about=_ABOUT)


def _placed(name: str, x: int, y: int, quarter_turns: int = 0) -> Pattern:
    """Return a bundled pattern, rotated and with its top left corner at (x, y) of the garden."""
    pattern = Pattern(simplified(read_bundled(name))).rotate(quarter_turns).normalized().shift(x, y)
    return Pattern(as_pattern_data(pattern).in_setting(_SETTING))


def _union(*patterns: Pattern) -> Pattern:
    return reduce(or_, patterns)
