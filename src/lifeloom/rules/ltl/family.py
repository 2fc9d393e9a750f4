"""Larger than Life rules, in which a cell's next state depends on a weighted sum of the cells around it.

Cells that do not survive pass through dying states, as in Generations. At range 1, most such rules are
also Life-like or Generations rules. They are then stepped as those are, but keep this family's
rulestring.
"""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from lifeloom.cells.geometry import Symmetry
from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array
from lifeloom.rules.generations import Generations, dying_layers
from lifeloom.rules.lifelike import LifeLike
from lifeloom.rules.ltl.counts import Counts, Span
from lifeloom.rules.ltl.notation import Notation, parse
from lifeloom.rules.neighbourhoods import BIT, COMPASS, where
from lifeloom.rules.rule import BaseRule, Colour, gradient
from lifeloom.runtime.lazy import lazy

NAMED = {
    "Bosco's Rule": "R5,C0,M1,S34..58,B34..45,NM",
    "Bugsmovie": "R10,C0,M1,S123..212,B123..170,NM",
    "Globe": "R8,C0,M0,S163..223,B74..252,NM",
    "Majority": "R4,C0,M1,S41..81,B41..81,NM",
    "Majorly": "R7,C0,M1,S113..225,B113..225,NM",
    "ModernArt": "R10,C255,M1,S2..3,B3..3,NM",
    "Waffle": "R7,C0,M1,S100..200,B75..170,NM",
}
_ALSO_BOSCO = ("bosco", "boscos", "bugs")


class Notated(BaseRule):
    """The properties that every rule written in Larger than Life's notation has."""

    notation: Notation

    @property
    def spelling(self) -> str:
        return str(self.notation)

    @property
    def default_colours(self) -> tuple[Colour, ...]:
        return gradient((255, 255, 0), (255, 0, 0), self.states - 1) if self.states > 2 else ()

    @property
    def default_state_names(self) -> tuple[str, ...]:
        return ("dead", "alive", *["dying"] * (self.states - 2))

    @property
    def apgcode_layers(self) -> tuple[int, ...]:
        return dying_layers(self.states)

    @property
    def joins_any_edges(self) -> bool:
        return False

    @property
    def min_side(self) -> int:
        return 2 * self.reach

    @lazy
    def _identity(self) -> str:
        return str(self.notation.as_hrot())


@dataclass(frozen=True, eq=False, repr=False)
class _NotatedLifeLike(Notated, LifeLike):
    """A two-state rule of range 1 that was written in Larger than Life's notation."""

    notation: Notation


@dataclass(frozen=True, eq=False, repr=False)
class _NotatedGenerations(Notated, Generations):
    """A Generations rule of range 1 that was written in Larger than Life's notation."""

    notation: Notation


@dataclass(frozen=True, eq=False, repr=False)
class LargerThanLifeRule(Notated):
    """A rule that is decided by each cell's *sum*: its `weights` times the values of the states there.

    State 0 becomes 1 if its sum is in `birth`, and state 1 stays if its sum is in `survival`.
    """

    notation: Notation
    reads_inverted: bool = False
    """Whether the rule is a phase of a B0 rule that takes its cells with dead and alive exchanged."""
    writes_inverted: bool = False
    """Whether the rule is a phase of a B0 rule that gives its cells with dead and alive exchanged."""

    named = NAMED
    heading = "Larger than Life"

    @classmethod
    def from_rulestring(cls, text: str) -> BaseRule | None:
        if text.lower() in _ALSO_BOSCO:
            text = NAMED["Bosco's Rule"]
        if not (notation := parse(text)):
            return None
        rule = cls(notation)
        if rule.fills_empty_space and rule.states > 2:
            raise CustomLifeException(
                "a rule that fills empty space, as by B0, must have two states"
            )
        if rule.reach > 1 or rule.triangular or any(rule.state_values[2:]):
            return rule
        base = LifeLike(where(rule._lives))
        if rule.states == 2:
            return _NotatedLifeLike(base.table, notation)
        return _NotatedGenerations(base, rule.states, notation)

    def _lives(self, neighbourhood: int) -> bool:
        """Return whether the centre of a 3 x 3 neighbourhood is alive next, under a rule of range 1."""
        cells = [bool(neighbourhood & BIT[name]) for name in COMPASS]
        total = int(self.weights.ravel() @ cells) * self.state_values[1]
        return total in (self.survival if neighbourhood & BIT["C"] else self.birth)

    @property
    def states(self) -> int:
        return self.notation.states

    @property
    def weights(self) -> Array:
        """The weight of each cell of the neighbourhood, as a `[y, x]` array centred on the cell itself."""
        return self.notation.shape.weights

    @property
    def triangular(self) -> bool:
        """Whether cells whose x + y is odd use the weights upside down."""
        return self.notation.shape.triangular

    @lazy
    def state_values(self) -> tuple[int, ...]:
        """The value of each state in a sum, less that of state 0, so that empty space adds nothing."""
        written = self.notation.shape.state_weights or (0, 1, *[0] * (self.states - 2))
        return tuple(each - written[0] for each in written)

    def sum_bounds(self, weights: Array) -> Span:
        """Return the least and the greatest sum that cells can have under an array of weights."""
        gains, losses = int(weights.clip(min=0).sum()), int(weights.clip(max=0).sum())
        least, most = min(self.state_values), max(self.state_values)
        return gains * least + losses * most, gains * most + losses * least

    @property
    def birth(self) -> Counts:
        """The sums at which state 0 becomes 1."""
        return self._birth_and_survival[0]

    @property
    def survival(self) -> Counts:
        """The sums at which a cell in state 1 stays in state 1."""
        return self._birth_and_survival[1]

    @lazy
    def _birth_and_survival(self) -> list[Counts]:
        """The sums for birth and for survival, converted from the counts that the rulestring lists."""
        notation, shape = self.notation, self.notation.shape
        empty = int(self.weights.sum()) * shape.state_weights[0] if shape.state_weights else 0
        # A sum includes the centre whatever the notation says, because leaving it out would cost time.
        sums = [
            notation.birth.plus(-empty),
            notation.survival.plus(shape.centre - notation.own_weight - empty),
        ]
        if self.reads_inverted:
            sums = [each.subtracted_from(self._full_sum) for each in reversed(sums)]
        select = Counts.complement if self.writes_inverted else Counts.within
        return [select(each, *self.sum_bounds(self.weights)) for each in sums]

    @property
    def _full_sum(self) -> int:
        """The sum of a neighbourhood in which every cell is alive."""
        return int(self.weights.sum()) * self.state_values[1]

    @property
    def reach(self) -> int:
        return int(max(self.weights.shape)) // 2

    def is_invariant_under_shift(self, dx: int, dy: int) -> bool:
        return not self.triangular or (dx + dy) % 2 == 0

    @lazy
    def symmetries(self) -> tuple[Symmetry, ...]:
        found: list[Symmetry] = []
        for across, down in product((1, -1), repeat=2):
            mirrored = self.weights[::down, ::across]
            if np.array_equal(mirrored, self.weights):
                found.append(((across, 0), (0, down)))
            if np.array_equal(mirrored.T, self.weights) and not self.triangular:
                found.append(((0, down), (across, 0)))
        return tuple(found)

    @property
    def is_phase(self) -> bool:
        """Whether the rule is one of the phases that `b0_phases` gives for a B0 rule."""
        return self.reads_inverted or self.writes_inverted

    @property
    def fills_empty_space(self) -> bool:
        return 0 in self.birth

    def b0_phases(self) -> "tuple[LargerThanLifeRule, ...]":
        """Return the rules that step a B0 rule's differences from its background, in turn.

        If a cell in a full neighbourhood survives, the background is alive from the start and one rule
        is enough. Otherwise the background alternates between dead and alive.
        """
        if self._full_sum in self.survival:
            return (replace(self, reads_inverted=True, writes_inverted=True),)
        return replace(self, writes_inverted=True), replace(self, reads_inverted=True)

    @lazy
    def _identity(self) -> str:
        identity = str(self.notation.as_hrot())
        if self.reads_inverted:
            identity += " from the negative"
        if self.writes_inverted:
            identity += " negated"
        return identity
