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
from lifeloom.analysis.detection.detect import GivenUp, Search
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
from lifeloom.text import format_number

Counts = Callable[[], dict[str, int]]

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
    """The population rises to a rhythm, which still holds far beyond anything in the pattern meeting."""
    UNDECIDED = "undecided"
    """Nothing was confirmed within the budget, and there is no evidence of chaos."""
    CHAOTIC = "chaotic"
    """At the end of the budget it is still irregular, and its cells are still being replaced."""

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True)
class Outcome:
    """What a world becomes."""

    kind: Kind
    period: int | None = None
    """The least period. For `settled`, that of all the objects; for `growing`, the mechanism's."""
    displacement: tuple[int, int] = (0, 0)
    """How far a spaceship, a puffer or a rake moves in a period."""
    settled_at: int | None = None
    """The first generation of the final behaviour, counted as `World.generation` is."""
    apgcode: str | None = None
    """Catagolue's name for a still life, oscillator or spaceship."""
    growth: float = 0
    """The mean gain of a growing pattern in a period; 0 if it grows ever faster."""
    budget: str | None = None
    """What a chaotic or undecided pattern used up, such as `100,000 generations`."""
    surface: str = ""
    """That of the world, as Golly's suffix. Its edges may be what decided the outcome."""

    mechanism: Growth | None = None
    """What makes it grow: a `gun`, `puffer` or `rake`; or it is `quadratic`, or `other`."""
    advice: str | None = None
    """For a chaotic or undecided pattern, how to lift the limit that was reached."""

    @lazy
    def objects(self) -> dict[str, int]:
        """How many of each apgcode are left, escaping ships included. Counted when first asked for."""
        return self.__dict__.get("_objects", dict)()  # type: ignore[no-any-return]

    @lazy
    def emits(self) -> dict[str, int]:
        """The same for what a gun, puffer or rake adds in each period."""
        return self.__dict__.get("_emits", dict)()  # type: ignore[no-any-return]

    def starting(self, settled_at: int | None, objects: Counts, emits: Counts = dict) -> Self:
        """@private The same outcome from some generation, with the means to count its objects."""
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
        fraction = f"{cells if cells > 1 else ''}c" + f"/{generations}" * (generations > 1)
        return f"{fraction} {'diagonal' if least else 'orthogonal'}"

    @property
    def details(self) -> list[str]:
        """In words: a spaceship's speed, growth, the budget that was used up, a finite world's size."""
        growth = (
            f"{round(self.growth, 2):,} more cells each period" if self.growth else "ever faster"
        )
        lack = "nothing was confirmed" if self.kind == Kind.UNDECIDED else "nothing repeated"
        surface = Surface.parse(self.surface)
        place = "in a {} with dead edges" if surface.kind == DEAD_EDGES else "on a {}"
        details = (
            self.mechanism not in (None, "other") and self.mechanism,
            self.speed,
            self.emits and f"emitting {in_words(self.emits)}",
            self.kind == Kind.GROWING and growth,
            self.budget and f"{lack} within the budget of {self.budget}",
            self.surface and place.format(surface.title),
        )
        return [detail for detail in details if detail]

    def __str__(self) -> str:
        parts = [str(self.kind)]
        if self.period and self.kind not in (Kind.EXTINCT, Kind.STABLE):
            parts.append(f"period {format_number(self.period)}")
        parts += self.details
        if self.settled_at is not None:
            parts.append(f"from generation {format_number(self.settled_at)}")
        advice = f"; {self.advice}" if self.advice else ""
        short = self.apgcode and len(self.apgcode) <= 60
        return ", ".join(parts) + (f" ({self.apgcode})" if short else "") + advice


def in_words(objects: dict[str, int]) -> str:
    """Such as `3 x block and 1 x xs14_69bqic`, or just the commonest."""
    words = [f"{count:,} x {name_of(code) or code:.60}" for code, count in objects.items()]
    words = words if len(words) <= 4 else [*words[:3], f"{len(words) - 3} more kinds"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def checked_cap(max_generations: int | None) -> int | None:
    """A cap as a user gives it."""
    return (
        None if max_generations is None else generation_count(max_generations, "max_generations", 1)
    )


def identify(
    moment: PatternData, resources: Resources, cap: int | None, progress: Progress | None
) -> Outcome:
    """What a pattern becomes, within `cap` generations or else within the usual budget of work."""
    return settle(moment, resources, cap, progress)[0]


def settle(
    moment: PatternData,
    resources: Resources,
    cap: int | None,
    progress: Progress | None,
    poll: Callable[[], object] = tuple,
) -> tuple[Outcome, Motion | None]:
    """The same, with what shows it. `poll` is called while its objects are counted, and may raise."""
    start = _unmarked(moment, resources)
    search = Search(start, resources, checked_cap(cap), progress)
    found, surface, aside = search.run(), str(moment.surface), Simulator(resources, poll)
    if isinstance(found, GivenUp):
        return unfinished(found, search.shows_chaos(found), surface), None
    if isinstance(found, Motion):
        motion = found.shortest(search.simulator)
        if repeat_holds(motion, search.present(), search.simulator):
            onset = search.onset(motion)
            if moment.size:  # some phases may cross or touch an edge, so it matters which is named
                motion = replace(motion, moment=motion.at(onset, search.simulator))
            outcome = replace(_of_motion(motion), surface=surface)
            return outcome.starting(onset, partial(_ranked, left_by, motion, aside)), motion
    elif claim := explain_growth(start, found, search.simulator):
        growth = int(claim.gain) if claim.gain.denominator == 1 else float(claim.gain)
        outcome = Outcome(
            Kind.GROWING, claim.period, claim.displacement, growth=growth, mechanism=claim.mechanism
        )
        objects = partial(_ranked, count_objects, claim, found.present, aside)
        emits = ranked(Counter({member.label: count for member, count in claim.emits}))
        return outcome.starting(search.onset(found.forecast), objects, emits.copy), None
    stepped = f"{format_number(search.present().generation - start.generation)} generations"
    return unfinished(GivenUp(stepped, _REFUTED), False, surface), None


def unfinished(given_up: GivenUp, is_chaotic: bool, surface: str) -> Outcome:
    """Return the outcome of a search that found nothing."""
    kind = Kind.CHAOTIC if is_chaotic else Kind.UNDECIDED
    return Outcome(kind, budget=given_up.budget, surface=surface, advice=given_up.advice)


def _ranked(count: Callable[..., Counter[str]], *arguments: object) -> dict[str, int]:
    return ranked(count(*arguments))


def ranked(counts: Counter[str]) -> dict[str, int]:
    """With the commonest first."""
    return dict(sorted(counts.items(), key=lambda entry: (-entry[1], entry[0])))


def _unmarked(moment: PatternData, resources: Resources) -> PatternData:
    """An outcome is that of the live cells, so a glider that leaves a trail is still a spaceship."""
    bare = moment.unmarked()
    if not bare.rule.has_marks:
        return bare
    # Beside a wall some other marks do count, but only for one generation.
    simulator = Simulator(resources)
    following = simulator.later(moment, 1).unmarked()
    return bare if simulator.later(bare, 1) == following else following


def _of_motion(motion: Motion) -> Outcome:
    moment, period, displacement = motion.moment, motion.period, motion.displacement
    cells = moment.under(Setting(moment.rule, moment.surface)).content.blocks()
    code = displacement and apgcode_of(cells, moment.rule, period, displacement)
    return of_repeat(period, displacement, bool(cells.population), code)


def of_repeat(
    period: int, displacement: tuple[int, int] | None, alive: bool, apgcode: str | None
) -> Outcome:
    """The outcome of what repeats. There is no displacement if its parts go different ways."""
    if displacement is None:
        return Outcome(Kind.SETTLED, period)
    if period == 1 and not alive:
        return Outcome(Kind.EXTINCT, period)
    kind = Kind.SPACESHIP if any(displacement) else Kind.OSCILLATOR if period > 1 else Kind.STABLE
    return Outcome(kind, period, displacement, apgcode=apgcode)
