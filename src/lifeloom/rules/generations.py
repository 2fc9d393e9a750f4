"""Generations rules, in which a cell that does not survive passes through some dying states.

A dying cell does not count as a neighbour. The planes after the first are a counter, lowest bit first,
of the generations for which it has been dying.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from lifeloom.cells.geometry import Symmetry
from lifeloom.errors import CustomLifeException
from lifeloom.rules import rulestrings
from lifeloom.rules.circuit import Circuit
from lifeloom.rules.lifelike import LifeLike
from lifeloom.rules.logic import Bits, Square, counter_equals, either, incremented
from lifeloom.rules.rule import MOST_STATES, Colour, Rule, gradient

NAMED = {
    "Brian's Brain": "/2/3",
    "Star Wars": "345/2/4",
    "Banners": "2367/3457/5",
    "Bloomerang": "234/34678/24",
    "Bombers": "345/24/25",
    "Brain 6": "6/246/3",
    "Caterpillars": "124567/378/4",
    "Faders": "2/2/25",
    "Fireworks": "2/13/21",
    "Frogs": "12/34/3",
    "Lava": "12345/45678/8",
    "Nova": "45678/2478/25",
    "Prairie on Fire": "345/34/6",
    "Spirals": "2/234/5",
    "Sticks": "3456/2/6",
    "Swirl": "23/34/8",
    "Transers": "345/26/5",
    "Worms": "3467/25/6",
}

_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        r"(?P<base>MAP.+)/(?P<states>\d+)(?P<suffix>)",
        r"g(?P<states>\d+)[/_]?(?P<base>[bs].*)(?P<suffix>)",
        r"(?P<base>b.*s.*|s.*b.*|.*[/_].*|[bs].*(?=/[cg]))[/_][cg]?(?P<states>\d+)(?P<suffix>[vh]?)",
    )
]


def dying_layers(states: int) -> tuple[int, ...]:
    """Return the apgcode layers of each state of a Generations rule, as Catagolue defines them.

    Layer 0 has the live cells and layer 1 the dying cells. The higher layers count the dying states
    that remain.
    """
    return (0, 1, *(2 | remaining << 2 for remaining in reversed(range(states - 2))))


@dataclass(frozen=True, eq=False, repr=False)
class Generations(Circuit):
    """A rule whose two-state `base` decides birth and survival. Only state 1 counts as a neighbour."""

    base: LifeLike
    state_count: int

    named = NAMED
    heading = "Generations"

    @classmethod
    def spelt(cls, text: str) -> Rule | None:
        if len(text) >= rulestrings.MAX_LENGTH:
            return None
        for form in _FORMS:
            if not (match := form.fullmatch(text)):
                continue
            if not (parsed := rulestrings.parse(match["base"].replace("_", "/") + match["suffix"])):
                continue
            base, states = LifeLike(parsed.table), int(match["states"])
            if not 2 <= states <= MOST_STATES:
                raise CustomLifeException(f"a Generations rule has from 2 to {MOST_STATES} states")
            if states == 2:
                return base
            if base.fills_empty_space:
                raise CustomLifeException("a Generations rule cannot have B0")
            return cls(base, states)
        return None

    @property
    def spelling(self) -> str:
        base = rulestrings.format_without_wolfram(self.base.table)
        if counted := re.fullmatch("B(.*)/S(.*?)([VH]?)", base):
            return f"{counted[2]}/{counted[1]}/{self.state_count}{counted[3]}"
        return f"{base}/{self.state_count}"

    @property
    def states(self) -> int:
        return self.state_count

    @property
    def usual_colours(self) -> tuple[Colour, ...]:
        return gradient((255, 0, 0), (255, 255, 0), self.state_count - 1)

    @property
    def usual_state_names(self) -> tuple[str, ...]:
        return ("dead", "alive", *["dying"] * (self.state_count - 2))

    @property
    def symmetries(self) -> tuple[Symmetry, ...]:
        return self.base.symmetries

    @property
    def layers(self) -> tuple[int, ...]:
        return dying_layers(self.state_count)

    def shown(self, planes: Sequence[Bits]) -> list[Bits]:
        return [planes[0] & ~either(planes[1:])]

    def next(self, around: Sequence[Square], planes: Sequence[Bits]) -> list[Bits]:
        occupied, counter = planes[0], planes[1:]
        firing = self.base.lives(around[0]) & (around[0].centre | ~occupied)
        dying = occupied & ~(firing | counter_equals(self.state_count - 2, counter, occupied))
        return [firing | dying, *incremented(counter, dying)]
