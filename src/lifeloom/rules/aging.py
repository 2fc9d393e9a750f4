"""Aging: a two-state rule under which a live cell dies when it would pass a maximum age.

The planes after the first are a counter, lowest bit first, that holds a live cell's age minus one.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from lifeloom.cells.geometry import Symmetry
from lifeloom.rules.circuit import Circuit
from lifeloom.rules.lifelike import LifeLike
from lifeloom.rules.logic import Bits, Square, counter_equals, incremented


@dataclass(frozen=True, eq=False, repr=False)
class Aging(Circuit):
    """A two-state `rule` with a `max_age`.

    A live cell's state is its age, but users never see this class.
    """

    rule: LifeLike
    max_age: int

    @property
    def spelling(self) -> str:
        return f"{self.rule} with aging to {self.max_age}"

    @property
    def states(self) -> int:
        return self.max_age + 1

    @property
    def symmetries(self) -> tuple[Symmetry, ...]:
        return self.rule.symmetries

    @property
    def fills_empty_space(self) -> bool:
        return self.rule.fills_empty_space

    @property
    def seen(self) -> int:
        return 1

    def shown(self, planes: Sequence[Bits]) -> list[Bits]:
        return [planes[0]]

    def next(self, around: Sequence[Square], planes: Sequence[Bits]) -> list[Bits]:
        was_alive, counter = around[0].centre, planes[1:]
        alive = self.rule.lives(around[0]) & ~counter_equals(self.max_age - 1, counter, was_alive)
        return [alive, *incremented(counter, alive & was_alive)]
