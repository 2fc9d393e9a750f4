"""The rules whose step is a Boolean circuit on the 3 x 3 square.

A circuit is ordinary `& | ^ ~` code over bit planes. Every engine gets its inner loop from it.
"""

from abc import abstractmethod
from collections.abc import Sequence
from functools import lru_cache

from lifeloom.rules.logic import Bits, Square, add
from lifeloom.rules.matcher import Matcher
from lifeloom.rules.rule import Rule
from lifeloom.rules.stages import Stage

_GATES_A_STAGE = 600  # that take as long as its look-ups
_GATES_TO_MATCH = 10_000  # that take as long as matching a few hundred transitions


class Circuit(Rule):
    """A rule that steps many cells at once, one in each bit."""

    @property
    def seen(self) -> int:
        """How many leading planes decide what a cell's neighbours see of it. The rest are private."""
        return self.planes

    @property
    def stages(self) -> tuple[Stage, ...]:
        """The same step as look-ups, if those are faster than the circuit. Such a rule has no marks."""
        return ()

    @property
    def matcher(self) -> Matcher | None:
        """The transitions to match, if the rule is a table too large for a circuit or for `stages`."""
        return None

    @property
    def is_stepped_by_cell(self) -> bool:
        """Whether kernels must use the `stages` or the `matcher`, in place of `shown` and `next`."""
        return bool(self.matcher or self.stages)

    @property
    def digest(self) -> str:
        """A text that only the same step has, by which its kernels are kept on disk.

        A family from outside this package has none, as the cache would miss a change to its code.
        """
        family = type(self)
        return f"{family.__name__} {self}" * family.__module__.startswith("lifeloom.rules.")

    @abstractmethod
    def shown(self, planes: Sequence[Bits]) -> list[Bits]:
        """What its neighbours see of a cell, from its `seen` planes."""

    @abstractmethod
    def next(self, around: Sequence[Square], planes: Sequence[Bits]) -> list[Bits]:
        """A cell's next planes, from its own and from a square of each thing that is `shown`."""


@lru_cache(maxsize=64)
def gates(circuit: Circuit) -> int:
    """Roughly how many operations a step of one vector takes. Life takes 25, counted so."""
    if circuit.matcher:
        return _GATES_TO_MATCH
    if circuit.stages:
        return _GATES_A_STAGE * len(circuit.stages)
    count = 0

    class Wire:
        def __invert__(self, _: object = None) -> "Wire":
            nonlocal count
            count += 1
            return self

        __and__ = __or__ = __xor__ = __invert__

    planes = [Wire()] * circuit.planes
    rows = [add(wire, wire, wire) for wire in circuit.shown(planes[: circuit.seen])]
    circuit.next([Square([row] * 3) for row in rows], planes)
    return count


def effort(circuit: Circuit) -> float:
    """Roughly how long a step of some cells takes, where that under Life is 1. Moving them is half."""
    return (circuit.planes + gates(circuit) / 25) / 2
