"""Two-state rules on the 3 x 3 square: Life, and any other choice of its 512 neighbourhoods."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from lifeloom.cells.geometry import Symmetry
from lifeloom.rules import neighbourhoods, spelling
from lifeloom.rules.circuit import Circuit
from lifeloom.rules.logic import Bits, Row, Square, add, has_every_gate, select
from lifeloom.rules.neighbourhoods import EVERYTHING
from lifeloom.rules.synthesis import synthesise


@dataclass(frozen=True, eq=False, repr=False)
class LifeLike(Circuit):
    """`table` is the set of neighbourhoods whose centre is alive in the next generation."""

    table: int

    named = spelling.NAMED
    heading = "Life-like"

    @classmethod
    def spelt(cls, text: str) -> "LifeLike | None":
        if (table := spelling.wolfram(text)) is not None:
            return cls(table)
        found = spelling.parse(text, plain=True)
        return cls(found.table) if found else None

    @property
    def spelling(self) -> str:
        return spelling.spell(self.table)

    @property
    def states(self) -> int:
        return 2

    @property
    def symmetries(self) -> tuple[Symmetry, ...]:
        return neighbourhoods.symmetries(self.table)

    @property
    def fills_empty_space(self) -> bool:
        return bool(self.table & 1)

    def on_a_background(self) -> "tuple[LifeLike, ...]":
        """Space is alive from the start if a full square survives. Otherwise it flashes."""
        from_negative = neighbourhoods.negated(self.table)
        if self.table >> 511:
            return (LifeLike(EVERYTHING ^ from_negative),)
        return LifeLike(EVERYTHING ^ self.table), LifeLike(from_negative)

    def shown(self, planes: Sequence[Bits]) -> list[Bits]:
        return [planes[0]]

    def next(self, around: Sequence[Square], planes: Sequence[Bits]) -> list[Bits]:
        return [self.lives(around[0])]

    def lives(self, square: Square) -> Bits:
        """Whether the centre of a square of live cells is alive in the next generation."""
        return _circuit(self.table, square.by_columns)(*square.lines)


LIFE = LifeLike(spelling.LIFE)


def _life(above: Row, middle: Row, below: Row) -> Bits:
    """Conway's rule in fewer operations than synthesis finds, of those that most processors have."""
    if has_every_gate(middle.centre):
        return _life_in_six(above, middle, below)
    outer_ones_differ = above.ones ^ below.ones
    carry = select(outer_ones_differ, middle.sides_differ, below.ones)
    other_twos = below.twos ^ (middle.twos & ~middle.sides_differ)
    odd_twos = above.twos ^ carry ^ other_twos
    crowded = select(other_twos, above.twos, below.twos)
    odd_or_alive = middle.centre | (middle.ones ^ outer_ones_differ)
    return odd_twos & odd_or_alive & ~crowded


def _life_in_six(above: Row, middle: Row, below: Row) -> Bits:
    """Conway's rule in six gates of any kind, besides the two that sum a row.

    The neighbours add up to two ones and three twos. If the ones are `willing` (their sum is 1, or 0
    around a live cell) it takes one two. If both are set around a live cell, it takes none.
    """
    five, alive = add(above.ones, middle.left, middle.right), middle.centre
    willing = below.ones.gate(lambda a, b, alive: (a ^ b) | (alive & ~a), five.ones, alive)
    # Whether the cell would be dead if the rows above and below brought no two.
    short = willing.gate(lambda w, alive, two: select(w, ~two, two | ~alive), alive, five.twos)
    not_one = short.gate(lambda short, a, b: ~(a | b) | (short & a & b), above.twos, below.twos)
    return not_one.gate(lambda n, w, short: select(n, ~short, w & short), willing, short)


@lru_cache(maxsize=64)
def _circuit(table: int, by_columns: bool) -> Callable[[Row, Row, Row], Bits]:
    if by_columns:
        return _circuit(neighbourhoods.transposed(table), False)
    return _life if table == LIFE.table else synthesise(table)
