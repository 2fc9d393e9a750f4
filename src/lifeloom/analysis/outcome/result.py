"""The `Outcome` that users get: what a pattern becomes, and how that is put into words."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from typing import Self

from lifeloom.analysis.outcome.mechanisms import MechanismName
from lifeloom.library import name_of
from lifeloom.model.surface import DEAD_EDGES, Surface
from lifeloom.rules.isotropic import speed_components
from lifeloom.runtime.lazy import lazy
from lifeloom.text import format_number

Counts = Callable[[], dict[str, int]]
"""A function that counts some objects by their apgcodes."""

_LONGEST_SHOWN_CODE = 60


class Kind(StrEnum):
    """The kinds of outcome. Each equals its name in lower case."""

    EXTINCT = "extinct"
    """All cells die."""
    STABLE = "stable"
    """Nothing changes any more."""
    OSCILLATOR = "oscillator"
    """It repeats in place."""
    SPACESHIP = "spaceship"
    """It repeats, displaced."""
    SETTLED = "settled"
    """Still lifes and oscillators, with spaceships that leave and will never meet anything."""
    GROWING = "growing"
    """The population still rises long after everything has collided, or a replicator keeps spreading."""
    UNDECIDED = "undecided"
    """Nothing was confirmed within the budget, and there is no evidence of chaos."""
    CHAOTIC = "chaotic"
    """At the end of the budget it is still irregular, and its cells are still being replaced."""

    def __repr__(self) -> str:
        return repr(self.value)


REPEATING = Kind.EXTINCT, Kind.STABLE, Kind.OSCILLATOR, Kind.SPACESHIP, Kind.SETTLED
"""The kinds of outcome in which every part of the pattern repeats from `settled_at` on."""


@dataclass(frozen=True)
class Outcome:
    """What a pattern becomes when it is run for ever."""

    kind: Kind
    period: int | None = None
    """The least period: for `settled` that of all the objects, and for `growing` the mechanism's."""
    displacement: tuple[int, int] = (0, 0)
    """How far a spaceship, a puffer or a rake moves in a period."""
    settled_at: int | None = None
    """The first generation of the final behaviour, counted as `World.generation` is."""
    apgcode: str | None = None
    """Catagolue's name for a still life, oscillator or spaceship."""
    growth: float = 0
    """The mean number of cells that a growing pattern gains in a period; 0 if the gain is not steady."""
    budget: str | None = None
    """The limit that a chaotic or undecided pattern reached, such as `100,000 generations`."""
    surface: str = ""
    """The world's surface, as Golly's suffix. Its edges may be what decided the outcome."""
    mechanism: MechanismName | None = None
    """What makes a growing pattern grow: `gun`, `puffer`, `rake`, `quadratic`, `replicator` or `other`."""
    advice: str | None = None
    """For a chaotic or undecided pattern, how to lift the limit that was reached."""
    hexagonal: bool = False
    """Whether it moves on hexagons, so that its `speed` is along their three axes."""

    @lazy
    def objects(self) -> dict[str, int]:
        """The number of objects of each apgcode that are left, escaping spaceships included.

        They are counted when this is first read.
        """
        return self.__dict__.get("_objects", dict)()  # type: ignore[no-any-return]

    @lazy
    def emits(self) -> dict[str, int]:
        """The number of objects of each apgcode that a gun, puffer or rake adds in each period."""
        return self.__dict__.get("_emits", dict)()  # type: ignore[no-any-return]

    def with_objects(self, settled_at: int | None, objects: Counts, emits: Counts = dict) -> Self:
        """@private Return a copy with its `settled_at`, and with functions that count its objects.

        The functions are not fields, so that an outcome compares and converts as plain data.
        """
        outcome = object.__new__(type(self))
        outcome.__dict__.update(vars(self), settled_at=settled_at, _objects=objects, _emits=emits)
        return outcome

    @property
    def speed(self) -> str | None:
        """A spaceship's speed as Life's users write it, such as `c/4 diagonal`."""
        most, least = speed_components(*self.displacement, self.hexagonal)
        if not (most and self.period):
            return None
        if least not in (0, most):
            return f"({most},{least})c/{self.period} oblique"
        cells, generations = Fraction(most, self.period).as_integer_ratio()
        numerator = "c" if cells == 1 else f"{cells}c"
        fraction = numerator if generations == 1 else f"{numerator}/{generations}"
        return f"{fraction} {'diagonal' if least else 'orthogonal'}"

    @property
    def details(self) -> list[str]:
        """Phrases for the outcome's mechanism, speed, output, growth, limit and surface, if it has them."""
        details: list[str] = []
        if self.mechanism and self.mechanism != "other":
            details.append(self.mechanism)
        if self.speed:
            details.append(self.speed)
        if self.emits:
            details.append(f"emitting {describe_objects(self.emits)}")
        if self.growth:
            details.append(f"{round(self.growth, 2):,} more cells each period")
        elif self.mechanism == "quadratic":
            details.append("ever faster")
        if self.budget:
            lack = "nothing was confirmed" if self.kind == Kind.UNDECIDED else "nothing repeated"
            details.append(f"{lack} within the budget of {self.budget}")
        if self.surface:
            surface = Surface.parse(self.surface)
            if surface.kind == DEAD_EDGES:
                details.append(f"in a {surface.title} with dead edges")
            else:
                details.append(f"on a {surface.title}")
        return details

    def __str__(self) -> str:
        phrases = [str(self.kind)]
        if self.period and self.kind not in (Kind.EXTINCT, Kind.STABLE):
            phrases.append(f"period {format_number(self.period)}")
        phrases += self.details
        if self.settled_at is not None:
            phrases.append(f"from generation {format_number(self.settled_at)}")
        text = ", ".join(phrases)
        if self.apgcode and len(self.apgcode) <= _LONGEST_SHOWN_CODE:
            text += f" ({self.apgcode})"
        return f"{text}; {self.advice}" if self.advice else text


def describe_objects(objects: dict[str, int]) -> str:
    """Describe counts of objects, as in `3 x block and 1 x xs14_69bqic`. Rarer kinds are only counted."""
    words = [
        f"{count:,} x {(name_of(code) or code)[:_LONGEST_SHOWN_CODE]}"
        for code, count in objects.items()
    ]
    if len(words) > 4:
        words = [*words[:3], f"{len(words) - 3} more kinds"]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} and {words[-1]}"
