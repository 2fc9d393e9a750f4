"""Finding what a pattern becomes: detect its behaviour, have that checked, and describe it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from lifeloom.analysis.components.bitboard import apgcode_of
from lifeloom.analysis.cycles import Motion
from lifeloom.analysis.detection.detect import Detector
from lifeloom.analysis.detection.findings import GivenUp, Replication
from lifeloom.analysis.detection.replicators import least_period
from lifeloom.analysis.objects import count_objects_of_motion, count_objects_of_replication
from lifeloom.analysis.outcome.checker import repeat_holds
from lifeloom.analysis.outcome.growth import count_objects, explain_growth
from lifeloom.analysis.outcome.result import Kind, Outcome
from lifeloom.analysis.simulator import Simulator
from lifeloom.cells.tilings import Tiling
from lifeloom.checks import generation_count
from lifeloom.engines import Progress, Resources
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.rules import BaseRule
from lifeloom.rules.looks import tiling_of
from lifeloom.runtime.progress import Poll, do_nothing
from lifeloom.text import format_number

_REFUTED = "its later cells differ from what it seemed to do, so step the world and ask again"


def checked_max_generations(max_generations: int | None) -> int | None:
    """Return a user's `max_generations` as an integer or None, and refuse any other value."""
    if max_generations is None:
        return None
    return generation_count(max_generations, "max_generations", 1)


def identify(
    pattern: PatternData,
    resources: Resources,
    max_generations: int | None,
    progress: Progress | None,
) -> Outcome:
    """Return what a pattern becomes within `max_generations`, or else within the default budget."""
    return identify_with_motion(pattern, resources, max_generations, progress)[0]


def identify_with_motion(
    pattern: PatternData,
    resources: Resources,
    max_generations: int | None,
    progress: Progress | None,
    poll: Poll = do_nothing,
) -> tuple[Outcome, Motion | None]:
    """Return what a pattern becomes and, if it repeats, its motion.

    `poll` is called later, while the outcome's objects are counted.
    """
    start = _unmarked(pattern, resources)
    detector = Detector(start, resources, checked_max_generations(max_generations), progress)
    found, surface, counting = detector.run(), str(pattern.surface), Simulator(resources, poll)
    if isinstance(found, GivenUp):
        return unfinished_outcome(found, detector.shows_chaos(found), surface), None
    if isinstance(found, Replication):
        period = least_period(found.replicator, detector.simulator)
        outcome = Outcome(Kind.GROWING, period, mechanism="replicator")
        objects = partial(_ranked, count_objects_of_replication, found, counting)
        return outcome.with_objects(None, objects), None
    if isinstance(found, Motion):
        motion = found.shortest(detector.simulator)
        if repeat_holds(motion, detector.present(), detector.simulator):
            onset = detector.onset(motion)
            if (
                pattern.size
            ):  # Some phases may cross or touch an edge, so it matters which is named.
                motion = replace(motion, start=motion.at(onset, detector.simulator))
            objects = partial(_ranked, count_objects_of_motion, motion, counting)
            return _outcome_of_motion(motion).with_objects(onset, objects), motion
    elif claim := explain_growth(start, found, detector.simulator):
        growth = int(claim.gain) if claim.gain.denominator == 1 else float(claim.gain)
        outcome = Outcome(
            Kind.GROWING,
            claim.period,
            claim.displacement,
            growth=growth,
            mechanism=claim.mechanism,
            hexagonal=_moves_on_hexagons(claim.displacement, start.rule),
        )
        objects = partial(_ranked, count_objects, claim, found.present, counting)
        emits = commonest_first(Counter({each.label: count for each, count in claim.emits}))
        return outcome.with_objects(detector.onset(found), objects, emits.copy), None
    stepped = f"{format_number(detector.present().generation - start.generation)} generations"
    return unfinished_outcome(GivenUp(stepped, _REFUTED), False, surface), None


def unfinished_outcome(given_up: GivenUp, is_chaotic: bool, surface: str) -> Outcome:
    """Return the outcome of a run that found nothing."""
    kind = Kind.CHAOTIC if is_chaotic else Kind.UNDECIDED
    return Outcome(kind, budget=given_up.budget, surface=surface, advice=given_up.advice)


def _ranked(count: Callable[..., Counter[str]], *arguments: object) -> dict[str, int]:
    return commonest_first(count(*arguments))


def commonest_first(counts: Counter[str]) -> dict[str, int]:
    """Return counts of objects as a dict with the commonest first."""
    return dict(sorted(counts.items(), key=lambda entry: (-entry[1], entry[0])))


def _unmarked(pattern: PatternData, resources: Resources) -> PatternData:
    """Return a pattern without its History marks, so that a glider with a trail is still a spaceship."""
    bare = pattern.unmarked()
    if not bare.rule.has_marks:
        return bare
    # Beside a wall some other marks do count, but only for one generation.
    simulator = Simulator(resources)
    following = simulator.after(pattern, 1).unmarked()
    return bare if simulator.after(bare, 1) == following else following


def _outcome_of_motion(motion: Motion) -> Outcome:
    pattern, period, displacement = motion.start, motion.period, motion.displacement
    cells = pattern.in_setting(Setting(pattern.rule, pattern.surface)).cells.to_blocks()
    code = None if displacement is None else apgcode_of(cells, pattern.rule, period, displacement)
    return periodic_outcome(
        pattern.rule, period, displacement, bool(cells.population), code, str(pattern.surface)
    )


def _moves_on_hexagons(displacement: tuple[int, int], rule: BaseRule) -> bool:
    return any(displacement) and tiling_of(rule) is Tiling.HEXAGONS


def periodic_outcome(
    rule: BaseRule,
    period: int,
    displacement: tuple[int, int] | None,
    alive: bool,
    apgcode: str | None,
    surface: str = "",
) -> Outcome:
    """Return the outcome of a pattern that repeats. `displacement` is None if its parts go different ways."""
    if displacement is None:
        return Outcome(Kind.SETTLED, period, surface=surface)
    if any(displacement):
        kind = Kind.SPACESHIP
    elif period > 1:
        kind = Kind.OSCILLATOR
    else:
        kind = Kind.STABLE if alive else Kind.EXTINCT
    hexagonal = _moves_on_hexagons(displacement, rule)
    return Outcome(
        kind, period, displacement, apgcode=apgcode, surface=surface, hexagonal=hexagonal
    )
