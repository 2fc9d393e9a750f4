"""What a pattern becomes."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from functools import partial
from typing import Self

from lifeloom.analysis.components.bitboard import apgcode_of
from lifeloom.analysis.cycles import Motion
from lifeloom.analysis.detection.detect import Search
from lifeloom.analysis.detection.results import GivenUp
from lifeloom.analysis.objects import left_by
from lifeloom.analysis.outcome.checker import repeat_holds
from lifeloom.analysis.outcome.growth import count_objects, explain_growth
from lifeloom.analysis.outcome.mechanisms import Growth
from lifeloom.analysis.simulator import Simulator
from lifeloom.checks import generation_count
from lifeloom.engines import Progress, Resources
from lifeloom.library import name_of
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.model.surface import DEAD_EDGES, Surface
from lifeloom.runtime.lazy import lazy
from lifeloom.runtime.progress import Poll, do_nothing
from lifeloom.text import format_number

Counts = Callable[[], dict[str, int]]

_LONGEST_SHOWN_CODE = 60
_REFUTED = "its later cells differ from what it seemed to do, so step the world and ask again"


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
    """The population rises steadily, and still does long after everything in the pattern has collided."""
    UNDECIDED = "undecided"
    """Nothing was confirmed within the budget, and there is no evidence of chaos."""
    CHAOTIC = "chaotic"
    """At the end of the budget it is still irregular, and its cells are still being replaced."""

    def __repr__(self) -> str:
        return repr(self.value)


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
    """The mean number of cells that a growing pattern gains in a period; 0 if it grows ever faster."""
    budget: str | None = None
    """The limit that a chaotic or undecided pattern reached, such as `100,000 generations`."""
    surface: str = ""
    """The world's surface, as Golly's suffix. Its edges may be what decided the outcome."""
    mechanism: Growth | None = None
    """What makes a growing pattern grow: `gun`, `puffer`, `rake`, `quadratic` or `other`."""
    advice: str | None = None
    """For a chaotic or undecided pattern, how to lift the limit that was reached."""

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

    def starting(self, settled_at: int | None, objects: Counts, emits: Counts = dict) -> Self:
        """@private Return a copy with its `settled_at`, and with functions that count its objects.

        The functions are not fields, so that an outcome compares and converts as plain data.
        """
        outcome = object.__new__(type(self))
        outcome.__dict__.update(vars(self), settled_at=settled_at, _objects=objects, _emits=emits)
        return outcome

    @property
    def speed(self) -> str | None:
        """A spaceship's speed as Life's users write it, such as `c/4 diagonal`."""
        least, most = sorted(map(abs, self.displacement))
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
            details.append(f"emitting {in_words(self.emits)}")
        if self.growth:
            details.append(f"{round(self.growth, 2):,} more cells each period")
        elif self.kind == Kind.GROWING:
            details.append("ever faster")
        if self.budget:
            lack = "nothing was confirmed" if self.kind == Kind.UNDECIDED else "nothing repeated"
            details.append(f"{lack} within the budget of {self.budget}")
        if self.surface:
            surface = Surface.parse(self.surface)
            has_dead_edges = surface.kind == DEAD_EDGES
            details.append(
                f"in a {surface.title} with dead edges"
                if has_dead_edges
                else f"on a {surface.title}"
            )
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


def in_words(objects: dict[str, int]) -> str:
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


def checked_cap(max_generations: int | None) -> int | None:
    """Return a user's `max_generations` as an integer or None, and refuse any other value."""
    if max_generations is None:
        return None
    return generation_count(max_generations, "max_generations", 1)


def identify(
    pattern: PatternData, resources: Resources, cap: int | None, progress: Progress | None
) -> Outcome:
    """Return what a pattern becomes within `cap` generations, or else within the default budget."""
    return settle(pattern, resources, cap, progress)[0]


def settle(
    pattern: PatternData,
    resources: Resources,
    cap: int | None,
    progress: Progress | None,
    poll: Poll = do_nothing,
) -> tuple[Outcome, Motion | None]:
    """Return what a pattern becomes and, if it repeats, its motion.

    `poll` is called later, while the outcome's objects are counted.
    """
    start = _unmarked(pattern, resources)
    detector = Search(start, resources, checked_cap(cap), progress)
    found, surface, counting = detector.run(), str(pattern.surface), Simulator(resources, poll)
    if isinstance(found, GivenUp):
        return unfinished(found, detector.shows_chaos(found), surface), None
    if isinstance(found, Motion):
        motion = found.shortest(detector.simulator)
        if repeat_holds(motion, detector.present(), detector.simulator):
            onset = detector.onset(motion)
            if pattern.size:  # some phases may cross or touch an edge, so it matters which is named
                motion = replace(motion, moment=motion.at(onset, detector.simulator))
            outcome = replace(_of_motion(motion), surface=surface)
            return outcome.starting(onset, partial(_ranked, left_by, motion, counting)), motion
    elif claim := explain_growth(start, found, detector.simulator):
        growth = int(claim.gain) if claim.gain.denominator == 1 else float(claim.gain)
        outcome = Outcome(
            Kind.GROWING, claim.period, claim.displacement, growth=growth, mechanism=claim.mechanism
        )
        objects = partial(_ranked, count_objects, claim, found.present, counting)
        emits = ranked(Counter({member.label: count for member, count in claim.emits}))
        return outcome.starting(detector.onset(found), objects, emits.copy), None
    stepped = f"{format_number(detector.present().generation - start.generation)} generations"
    return unfinished(GivenUp(stepped, _REFUTED), False, surface), None


def unfinished(given_up: GivenUp, is_chaotic: bool, surface: str) -> Outcome:
    """Return the outcome of a run that found nothing."""
    kind = Kind.CHAOTIC if is_chaotic else Kind.UNDECIDED
    return Outcome(kind, budget=given_up.budget, surface=surface, advice=given_up.advice)


def _ranked(count: Callable[..., Counter[str]], *arguments: object) -> dict[str, int]:
    return ranked(count(*arguments))


def ranked(counts: Counter[str]) -> dict[str, int]:
    """Return counts of objects as a dict with the commonest first."""
    return dict(sorted(counts.items(), key=lambda entry: (-entry[1], entry[0])))


def _unmarked(pattern: PatternData, resources: Resources) -> PatternData:
    """Return a pattern without its History marks, so that a glider with a trail is still a spaceship."""
    bare = pattern.unmarked()
    if not bare.rule.has_marks:
        return bare
    # Beside a wall some other marks do count, but only for one generation.
    simulator = Simulator(resources)
    following = simulator.later(pattern, 1).unmarked()
    return bare if simulator.later(bare, 1) == following else following


def _of_motion(motion: Motion) -> Outcome:
    pattern, period, displacement = motion.moment, motion.period, motion.displacement
    cells = pattern.under(Setting(pattern.rule, pattern.surface)).content.blocks()
    code = displacement and apgcode_of(cells, pattern.rule, period, displacement)
    return of_repeat(period, displacement, bool(cells.population), code)


def of_repeat(
    period: int, displacement: tuple[int, int] | None, alive: bool, apgcode: str | None
) -> Outcome:
    """Return the outcome of a pattern that repeats. `displacement` is None if its parts go different ways."""
    if displacement is None:
        return Outcome(Kind.SETTLED, period)
    if period == 1 and not alive:
        return Outcome(Kind.EXTINCT, period)
    if any(displacement):
        return Outcome(Kind.SPACESHIP, period, displacement, apgcode=apgcode)
    kind = Kind.OSCILLATOR if period > 1 else Kind.STABLE
    return Outcome(kind, period, displacement, apgcode=apgcode)
