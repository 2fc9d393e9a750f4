"""Generations: a cell that does not survive takes some generations to die, and is no neighbour meanwhile.

The planes after the first are a counter, lowest bit first, of how long it has been dying.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from lifeloom.cells.geometry import Symmetry
from lifeloom.errors import CustomLifeException
from lifeloom.rules import spelling
from lifeloom.rules.circuit import Circuit
from lifeloom.rules.lifelike import LifeLike
from lifeloom.rules.logic import Bits, Square, counted_on, either, has_reached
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
    """Catagolue's: one of live cells, one of dying cells, and a count of the states that those have left."""
    return (0, 1, *(2 | left << 2 for left in reversed(range(states - 2))))


@dataclass(frozen=True, eq=False, repr=False)
class Generations(Circuit):
    """The `base` rule decides birth and survival. Only state 1 counts as a neighbour."""

    base: LifeLike
    count: int

    named = NAMED
    heading = "Generations"

    @classmethod
    def spelt(cls, text: str) -> Rule | None:
        for form in _FORMS if len(text) < spelling.LONGEST else ():
            if not (found := form.fullmatch(text)):
                continue
            if not (base := spelling.parse(found["base"].replace("_", "/") + found["suffix"])):
                continue
            if not 2 <= (count := int(found["states"])) <= MOST_STATES:
                raise CustomLifeException(f"a Generations rule has from 2 to {MOST_STATES} states")
            if count > 2 and base.table & 1:
                raise CustomLifeException("a Generations rule cannot have B0")
            return cls(LifeLike(base.table), count) if count > 2 else LifeLike(base.table)
        return None

    @property
    def spelling(self) -> str:
        base = spelling.plainest(self.base.table)
        if counted := re.fullmatch("B(.*)/S(.*?)([VH]?)", base):
            return f"{counted[2]}/{counted[1]}/{self.count}{counted[3]}"
        return f"{base}/{self.count}"

    @property
    def states(self) -> int:
        return self.count

    @property
    def usual_colours(self) -> tuple[Colour, ...]:
        return gradient((255, 0, 0), (255, 255, 0), self.count - 1)

    @property
    def usual_state_names(self) -> tuple[str, ...]:
        return ("dead", "alive", *["dying"] * (self.count - 2))

    @property
    def symmetries(self) -> tuple[Symmetry, ...]:
        return self.base.symmetries

    @property
    def layers(self) -> tuple[int, ...]:
        return dying_layers(self.count)

    def shown(self, planes: Sequence[Bits]) -> list[Bits]:
        return [planes[0] & ~either(planes[1:])]

    def next(self, around: Sequence[Square], planes: Sequence[Bits]) -> list[Bits]:
        occupied, counter = planes[0], planes[1:]
        firing = self.base.lives(around[0]) & (around[0].centre | ~occupied)
        dying = occupied & ~(firing | has_reached(self.count - 2, counter, occupied))
        return [firing | dying, *counted_on(counter, dying)]
