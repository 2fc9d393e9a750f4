"""A rule, with or without aging, as a Boolean circuit over bit planes.

Plane 0 says which cells are alive. Aging adds the bits of a counter, lowest first, that holds a live
cell's age minus one, and zero for a dead cell. Every engine gets its inner loop from here.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

from lifeloom.rules import neighbourhoods
from lifeloom.rules.logic import Bits, Row, select
from lifeloom.rules.rule import LIFE, Rule
from lifeloom.rules.synthesis import synthesise


@dataclass(frozen=True)
class Circuit:
    """All that decides a cell's next state."""

    rule: Rule
    max_age: int | None = None

    @property
    def planes(self) -> int:
        """How many bit planes hold a cell's state."""
        return 1 + ((self.max_age or 1) - 1).bit_length()

    def transposed(self) -> Self:
        """The circuit that does the same to a world with x and y exchanged."""
        return replace(self, rule=_transposed(self.rule))

    def __call__(
        self, above: Row, middle: Row, below: Row, counter: Sequence[Bits] = ()
    ) -> list[Bits]:
        """The next value of every plane, for the cells at the centre of `middle`."""
        alive = _next_state(self.rule)(above, middle, below)
        if self.max_age is None:
            return [alive]
        # The counter never passes its last value, so having that value's ones means having it.
        expiring = middle.centre
        for place, bit in enumerate(counter):
            if (self.max_age - 1) >> place & 1:
                expiring = expiring & bit
        alive = alive & ~expiring
        survives = carry = alive & middle.centre
        planes = [alive]
        for bit in counter:
            planes.append((bit & survives) ^ carry)
            carry = carry & bit
        return planes


def _life(above: Row, middle: Row, below: Row) -> Bits:
    """Conway's rule in nine three-input operations, fewer than synthesis finds."""
    outer_ones_differ = above.ones ^ below.ones
    carry = select(outer_ones_differ, middle.sides_differ, below.ones)
    other_twos = below.twos ^ (middle.twos & ~middle.sides_differ)
    odd_twos = above.twos ^ carry ^ other_twos
    crowded = select(other_twos, above.twos, below.twos)
    odd_or_alive = middle.centre | (middle.ones ^ outer_ones_differ)
    return odd_twos & odd_or_alive & ~crowded


@lru_cache(maxsize=64)
def _next_state(rule: Rule) -> Callable[[Row, Row, Row], Bits]:
    return _life if rule == LIFE else synthesise(rule.table)


@lru_cache(maxsize=64)
def _transposed(rule: Rule) -> Rule:
    return Rule(neighbourhoods.transposed(rule.table))
