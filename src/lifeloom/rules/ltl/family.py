"""The ranged rules: a cell's fate hangs on one weighted sum of the cells around it.

Cells that do not survive age as in Generations. At range 1 most such rules *are* Life-like or
Generations rules, and become one that keeps this family's spelling.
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
from lifeloom.rules.rule import Colour, Rule, gradient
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


class _Notated(Rule):
    """What follows from being written in this family's notation."""

    notation: Notation

    @property
    def spelling(self) -> str:
        return str(self.notation)

    @property
    def usual_colours(self) -> tuple[Colour, ...]:
        return gradient((255, 255, 0), (255, 0, 0), self.states - 1) if self.states > 2 else ()

    @property
    def usual_state_names(self) -> tuple[str, ...]:
        return ("dead", "alive", *["dying"] * (self.states - 2))

    @property
    def layers(self) -> tuple[int, ...]:
        return dying_layers(self.states)

    @property
    def joins_any_edges(self) -> bool:
        return False

    @property
    def least_side(self) -> int:
        return 2 * self.reach

    @lazy
    def _identity(self) -> str:
        return str(self.notation.as_lists())


@dataclass(frozen=True, eq=False, repr=False)
class _NotatedLifeLike(_Notated, LifeLike):
    notation: Notation


@dataclass(frozen=True, eq=False, repr=False)
class _NotatedGenerations(_Notated, Generations):
    notation: Notation


@dataclass(frozen=True, eq=False, repr=False)
class LargerThanLifeRule(_Notated):
    """A cell's *sum* is that of each of the `weights` times the `worth` of the state under it.

    State 0 becomes 1 if its sum is in `birth`, and 1 stays if its sum is in `survival`.
    """

    notation: Notation
    reads_negative: bool = False
    writes_negative: bool = False
    """A phase of a B0 rule takes, or gives, every cell flipped."""

    named = NAMED
    heading = "Larger than Life"

    @classmethod
    def spelt(cls, text: str) -> Rule | None:
        if not (notation := parse(NAMED["Bosco's Rule"] if text.lower() in _ALSO_BOSCO else text)):
            return None
        rule = cls(notation)
        if rule.fills_empty_space and rule.states > 2:
            raise CustomLifeException(
                "a rule that fills empty space, as by B0, must have two states"
            )
        if rule.reach > 1 or rule.triangular or any(rule.worth[2:]):
            return rule
        base = LifeLike(where(rule._lives))
        if rule.states == 2:
            return _NotatedLifeLike(base.table, notation)
        return _NotatedGenerations(base, rule.states, notation)

    def _lives(self, neighbourhood: int) -> bool:
        cells = [bool(neighbourhood & BIT[name]) for name in COMPASS]
        total = int(self.weights.ravel() @ cells) * self.worth[1]
        return total in (self.survival if neighbourhood & BIT["C"] else self.birth)

    @property
    def states(self) -> int:
        return self.notation.states

    @property
    def weights(self) -> Array:
        """`[y, x]`, about the cell itself."""
        return self.notation.shape.weights

    @property
    def triangular(self) -> bool:
        """Whether cells whose x + y is odd use the weights upside down."""
        return self.notation.shape.triangular

    @lazy
    def worth(self) -> tuple[int, ...]:
        """That of each state, beyond state 0's. So empty space adds nothing to a sum."""
        written = self.notation.shape.state_weights or (0, 1, *[0] * (self.states - 2))
        return tuple(each - written[0] for each in written)

    def bounds(self, weights: Array) -> Span:
        """The least and the greatest sum that cells can have under some weights."""
        gains, losses = int(weights.clip(min=0).sum()), int(weights.clip(max=0).sum())
        least, most = min(self.worth), max(self.worth)
        return gains * least + losses * most, gains * most + losses * least

    @property
    def birth(self) -> Counts:
        """The sums at which state 0 becomes 1."""
        return self._fates[0]

    @property
    def survival(self) -> Counts:
        """The sums at which state 1 stays."""
        return self._fates[1]

    @lazy
    def _fates(self) -> list[Counts]:
        notation, shape = self.notation, self.notation.shape
        empty = int(self.weights.sum()) * (shape.state_weights or (0,))[0]
        # A sum takes in the centre whatever the notation says, as a hole would cost time.
        fates = [
            notation.birth.plus(-empty),
            notation.survival.plus(shape.centre - notation.own_count - empty),
        ]
        if self.reads_negative:
            fates = [each.taken_from(self._full) for each in reversed(fates)]
        select = Counts.others if self.writes_negative else Counts.within
        return [select(each, *self.bounds(self.weights)) for each in fates]

    @property
    def _full(self) -> int:
        """The sum where every cell is alive."""
        return int(self.weights.sum()) * self.worth[1]

    @property
    def reach(self) -> int:
        return int(max(self.weights.shape)) // 2

    def keeps_shift(self, dx: int, dy: int) -> bool:
        return not (self.triangular and (dx + dy) % 2)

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
        """Whether it is one of those that step a B0 rule on its background."""
        return self.reads_negative or self.writes_negative

    @property
    def fills_empty_space(self) -> bool:
        return 0 in self.birth

    def on_a_background(self) -> "tuple[LargerThanLifeRule, ...]":
        """Space is alive from the start if it survives when full. Otherwise it flashes."""
        if self._full in self.survival:
            return (replace(self, reads_negative=True, writes_negative=True),)
        return replace(self, writes_negative=True), replace(self, reads_negative=True)

    @lazy
    def _identity(self) -> str:
        phase = " from the negative" * self.reads_negative + " negated" * self.writes_negative
        return f"{self.notation.as_lists()}{phase}"
