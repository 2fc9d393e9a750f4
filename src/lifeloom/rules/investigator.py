"""Investigator rules, which add fixed cells that kill, cause births, or count as live neighbours."""

from collections.abc import Sequence

from lifeloom.rules.extended import ExtendedLifeLike
from lifeloom.rules.logic import Bits, Square, StateDecoder, select

_LEGEND = (
    ("alive", 0x00EC5B),
    ("on; kills", 0x00C0FF),
    ("off; kills", 0xFE0000),
    ("on", 0xFEFE00),
    ("off", 0x4B4B4B),
    ("on and off; kills", 0xEF2929),
    ("off and on; kills", 0xA40000),
    ("on; gives birth", 0xD3D7CF),
    ("off; gives birth", 0x888A85),
    ("on and off", 0xFCAF3E),
    ("off and on", 0xCE5C00),
    ("on and off; gives birth", 0x8AE234),
    ("off and on; gives birth", 0x4E9A06),
    ("off; kills, gives birth", 0xAD7FA8),
    ("on; needs a live cell", 0x729FCF),
    ("on; needs one; kills", 0x204A87),
    ("on to the dead", 0xFF00FF),
    ("on to the living", 0x75507B),
    ("on to the dead, in turn", 0xE9B96E),
    ("on to the living, in turn", 0x8F5902),
)
_ON = (1, 2, 4, 6, 8, 10, 12, 15, 16)
_VISIBLE_SETS = (
    (*_ON, 18, 20),  # A live cell counts these as alive.
    (*_ON, 17, 19),  # A dead cell counts these as alive.
    (2, 3, 6, 7, 14, 16),  # These kill their neighbours.
    (8, 9, 12, 13, 14),  # These give birth to their neighbours.
    (15, 16),  # These allow a birth only next to state 1.
    (1,),
)
"""The sets of states that a cell's neighbours can tell apart, with one visible bit for each set."""
_SWAPS = {a: b for pair in ((6, 7), (10, 11), (12, 13), (19, 20)) for a, b in (pair, pair[::-1])}
"""The next state of each state that alternates with another."""


class Investigator(ExtendedLifeLike):
    """An Investigator rule, in which the cells in states from 2 up ignore their neighbours."""

    family_name = "Investigator"
    named = {"LifeInvestigator": "LifeInvestigator"}

    @property
    def legend(self) -> tuple[tuple[str, int], ...]:
        return _LEGEND

    def shown(self, planes: Sequence[Bits]) -> list[Bits]:
        cell = StateDecoder(planes, self.codes.tolist())
        return [cell.is_any_of(*states) for states in _VISIBLE_SETS]

    def next(self, around: Sequence[Square], planes: Sequence[Bits]) -> list[Bits]:
        killed, spawned, hindered, helped = map(self.any_neighbour, around[2:])
        survives = self.base.lives(around[0]) & ~killed
        born = spawned | self.base.lives(around[1]) & (helped | ~hindered)
        _, *rest = StateDecoder(planes, self.codes.tolist()).mapped(_SWAPS, range(self.states))
        return [select(planes[0], survives | ~around[-1].centre, born), *rest]
