"""History and Super: two-state rules that leave marks where cells have been. Odd states are alive.

History has the first seven states of Super. State 6 is a wall, which kills the live cells next to it.
"""

from collections.abc import Sequence

from lifeloom.rules.extended import ExtendedLifeLike
from lifeloom.rules.logic import Bits, StateDecoder, Stencil, any_of, select
from lifeloom.rules.rule import BaseRule

WALL = 6

_LEGEND = (
    ("alive", 0x00FF00),
    ("once alive", 0x000080),
    ("marked, alive", 0xD8FFD8),
    ("marked, dead", 0xFF0000),
    ("alive from the start", 0xFFFF00),
    ("wall", 0x606060),
    ("second mark, alive", 0xFF69B4),
    ("second mark, dead", 0x800080),
    ("second trail, alive", 0x00BFFF),
    ("second trail, dead", 0x004080),
    ("third trail, alive", 0x40E0D0),
    ("third trail, dead", 0x008040),
    ("alive, no trail", 0xFFFFFF),
    ("label, vanishing", 0xFF6347),
    ("alive, no trail", 0xFA8072),
    ("label, until touched", 0xFFA500),
    ("alive, no trail", 0xDAA520),
    ("label, flashing", 0xF5DEB3),
    ("alive, no trail", 0x00FFFF),
    ("label, after a flash", 0xC0C0C0),
    ("alive, no trail", 0xC0FF80),
    ("label, before a flash", 0xFFB6C1),
    ("alive, no trail", 0x00FF7F),
    ("label, hidden", 0x202020),
    ("alive, no trail", 0xFF007F),
)


class History(ExtendedLifeLike):
    """A History rule, in which a cell's code is its state.

    The lowest bit says whether the cell is alive. For a dead cell, the two higher bits are 1 for a
    trail, 2 for a mark and 3 for a wall.
    """

    family_name = "History"
    named = {"LifeHistory": "LifeHistory"}

    @property
    def legend(self) -> tuple[tuple[str, int], ...]:
        return _LEGEND[:WALL]

    @property
    def has_marks(self) -> bool:
        return True

    @property
    def walls(self) -> tuple[int, ...]:
        return (WALL,)

    def unmarked(self, walled: bool) -> BaseRule:
        return _Walled(self.base, self.neighbourhood_suffix) if walled else self.base

    def visible_bits(self, planes: Sequence[Bits]) -> list[Bits]:
        """Return whether a cell is alive, and whether it is a wall."""
        return [planes[0], planes[1] & planes[2]]

    def next(self, around: Sequence[Stencil], planes: Sequence[Bits]) -> list[Bits]:
        alive, lives = around[0].centre, self._lives(around)
        _, low, high = planes
        if_dying = ~(low | high), low | high  # State 1 becomes 2, and 3 and 5 become 4.
        if_born = high, high ^ high  # State 4 becomes 3, and the other dead states become 1.
        changes = zip(if_dying, if_born, planes[1:], strict=True)
        return [
            lives,
            *(select(alive ^ lives, select(alive, *change), same) for *change, same in changes),
        ]

    def _lives(self, around: Sequence[Stencil]) -> Bits:
        """Return whether a cell is alive in the next generation. A wall (state 6) kills live neighbours."""
        live, wall = around[:2]
        return self.base.lives(live) & ~select(live.centre, self.any_neighbour(wall), wall.centre)


class _Walled(History):
    """A History rule that keeps only live cells and walls, and leaves no marks."""

    family_name = "History, without marks"

    def next(self, around: Sequence[Stencil], planes: Sequence[Bits]) -> list[Bits]:
        return [self._lives(around), around[1].centre, around[1].centre]


_STATES = range(1 + len(_LEGEND))
_LIVE, _DEAD = _STATES[1::2], _STATES[::2]
_DEATHS = {1: 2, 3: 4, 5: 4, 7: 8, 9: 10, 11: 12} | dict.fromkeys(_LIVE[6:], 0)
"""The state that each live state of Super becomes when the cell dies."""
_WIPED_BY_A_WALL = (7, 8, *_STATES[13:])
_LABEL_CHANGES = {
    (16, 14): (*_LIVE, 14),
    (24, 18): (*_LIVE, 14, 18),
    (18, 22): (22,),
    (20, 18): (18,),
    (22, 20): (20,),
}
"""For each `(old, new)` change of a label's state, the states of a neighbour that trigger the change."""


class Super(History):
    """A Super rule: History with more marks and trails, inherited live states, and reactive labels."""

    family_name = "Super"
    named = {"LifeSuper": "LifeSuper"}

    @property
    def legend(self) -> tuple[tuple[str, int], ...]:
        return _LEGEND

    def visible_bits(self, planes: Sequence[Bits]) -> list[Bits]:
        """Return the bits of a cell that its neighbours need.

        They say whether the cell is alive, is a wall, and is in each of five groups of parent states.
        Then come the ones and the zeros of a state that can be inherited, and the trigger of each
        label change.
        """
        cell = StateDecoder(planes, _STATES)
        parent_groups = [
            cell.is_any_of(*states) for states in ((1, 5), (3,), (7,), (9, 11), _LIVE[6:])
        ]
        heritable = parent_groups[3] | parent_groups[4]
        digits = [heritable & each for bits in planes[1:] for each in (bits, ~bits)]
        triggers = [cell.is_any_of(*states) for states in _LABEL_CHANGES.values()]
        return [planes[0], cell.is_any_of(WALL), *parent_groups, *digits, *triggers]

    def next(self, around: Sequence[Stencil], planes: Sequence[Bits]) -> list[Bits]:
        cell, alive, lives = StateDecoder(planes, _STATES), planes[0], self._lives(around)
        _, wall, *nearby = map(self.any_neighbour, around)
        parents, triggers = nearby[: -len(_LABEL_CHANGES)], nearby[-len(_LABEL_CHANGES) :]

        dead = cell.mapped({14: 0}, _DEAD)
        for (old, new), trigger in zip(_LABEL_CHANGES, triggers, strict=True):
            dead = cell.with_state(new, cell.is_any_of(old) & trigger, dead)
        born = self._newborn(cell, parents)
        for old in (4, 8):
            born = cell.with_state(old - 1, cell.is_any_of(old), born)
        kept = ~(wall & cell.is_any_of(*_WIPED_BY_A_WALL))
        alternatives = zip(planes, cell.mapped(_DEATHS, _LIVE), born, dead, strict=True)
        return [
            kept & select(alive, select(lives, same, dying), select(lives, newborn, still_dead))
            for same, dying, newborn, still_dead in alternatives
        ]

    @staticmethod
    def _newborn(cell: StateDecoder, parents: Sequence[Bits]) -> list[Bits]:
        """Return the planes of a newborn cell, given which groups of parent are among its neighbours.

        The cell inherits its parents' state if they all agree on an inheritable one. Otherwise it takes
        state 13 or state 1.
        """
        plain, three, seven, trailing, traceless, *digits = parents
        ones, zeros = digits[::2], digits[1::2]
        mixed = any_of(one & zero for one, zero in zip(ones, zeros, strict=True))
        inherits = ~(plain | mixed) & (trailing & ~three | traceless & ~seven)
        takes_13 = (seven | traceless) & ~(plain | three | trailing)
        planes = cell.with_state(13, takes_13, [cell.never] * 5)
        return [
            ~cell.never,
            *(select(inherits, *pair) for pair in zip(ones, planes[1:], strict=True)),
        ]
