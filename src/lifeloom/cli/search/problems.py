"""What each search looks for: the library's call, and the words that state its bounds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from lifeloom import search
from lifeloom.api.options import Options
from lifeloom.api.pattern import Pattern, simplified
from lifeloom.cli.arguments.search import COMPLETION_MARGIN, PARENT_MARGIN
from lifeloom.cli.search.options import SearchArguments
from lifeloom.cli.sources import read_source, surface_and_rule_options
from lifeloom.errors import CustomLifeException
from lifeloom.rules import LifeLike
from lifeloom.rules.public import Rule, rule_range
from lifeloom.text import counted


@dataclass(frozen=True)
class Problem:
    """A search that is ready to start, and the words for what it finds or proves."""

    start: Callable[..., Iterator[Pattern]]
    """A function that takes the `search.SearchOptions` as keywords, and returns the results."""
    setting: Pattern
    """A pattern with the rule and the surface that the results will have."""
    noun: str
    """The word for one result, such as "oscillator"."""
    bounds: str
    """The words that follow the noun, such as "of period 3 in a box of 5 x 5"."""
    if_absent: str = ""
    """What it means that there is no result, or what to try next, as a sentence."""
    rules: str = ""
    """The words for the results' rules, if those differ from result to result."""


def problem_of(arguments: SearchArguments) -> Problem:
    """Return the problem that a command line states. This reads its SOURCE, if it has one."""
    problems = {
        "parent": _parent_problem,
        "still-life": _still_life_problem,
        "complete": _completion_problem,
        "oscillator": _oscillator_problem,
        "ship": _spaceship_problem,
        "catalyst": _catalyst_problem,
        "rule": _rule_problem,
    }
    return problems[arguments.search](arguments)


def _parent_problem(arguments: SearchArguments) -> Problem:
    target, generations = _given_pattern(arguments), arguments.generations
    margin = PARENT_MARGIN if arguments.margin is None else arguments.margin
    start = partial(
        search.predecessors,
        target,
        generations,
        margin,
        outside="any" if arguments.orphan else "dead",
        smallest=arguments.smallest,
    )
    if arguments.orphan:
        bounds = "matching the pattern inside its bounding box"
        if target.size:
            bounds += f" on the surface {target.surface}"
    else:
        bounds = _margin_bounds(target, margin)

    if not (arguments.orphan or target.surface.box):
        if_absent = "Try a larger --margin, or --orphan to test for a Garden of Eden."
    elif generations > 1:
        if_absent = "Only a search of one generation can show a Garden of Eden."
    elif target.size:
        if_absent = "The pattern is a Garden of Eden on that surface."
    else:
        if_absent = "The pattern is a Garden of Eden."

    if generations == 1:
        return Problem(start, target, "parent", bounds, if_absent)
    bounds = f"{generations:,} generations back {bounds}"
    return Problem(start, target, "predecessor", bounds, if_absent)


def _completion_problem(arguments: SearchArguments) -> Problem:
    alive = _given_pattern(arguments)
    if not alive:
        raise CustomLifeException("SOURCE has no live cells, so there is nothing to complete")
    margin = COMPLETION_MARGIN if arguments.margin is None else arguments.margin
    return Problem(
        partial(search.completions, alive, margin=margin, smallest=arguments.smallest),
        alive,
        "still life",
        f"containing the pattern {_margin_bounds(alive, margin)}",
    )


def _still_life_problem(arguments: SearchArguments) -> Problem:
    plane = _empty_plane(arguments)
    return Problem(
        partial(search.still_lifes, arguments.cells, rule=plane.rule),
        plane,
        "strict still life",
        f"of {counted(arguments.cells, 'cell')}",
    )


def _oscillator_problem(arguments: SearchArguments) -> Problem:
    plane, period, symmetry = _empty_plane(arguments), arguments.period, arguments.symmetry
    return Problem(
        partial(search.oscillators, period, arguments.box, symmetry, rule=plane.rule),
        plane,
        "oscillator",
        f"of period {period:,} {_box_bounds(*arguments.box)}{_symmetry_bounds(symmetry)}",
    )


def _spaceship_problem(arguments: SearchArguments) -> Problem:
    plane, width, height = _empty_plane(arguments), arguments.width, arguments.height
    period, (dx, dy) = arguments.speed
    if height is None and dx != 0:  # Only a ship that moves along y can be built row by row.
        height = width
    if height is not None and arguments.checkpoint is not None:
        arguments.usage_error(
            "a search in a box cannot be resumed; "
            "--checkpoint needs a ship that moves up or down, and no --height"
        )
    start = partial(
        search.spaceships,
        period,
        (dx, dy),
        width,
        height,
        arguments.symmetry,
        rule=plane.rule,
        checkpoint=arguments.checkpoint,
    )
    motion = f"of period {period:,} and displacement ({dx}, {dy})"
    symmetry = _symmetry_bounds(arguments.symmetry)
    if height is not None:
        return Problem(
            start, plane, "spaceship", f"{motion} {_box_bounds(width, height)}{symmetry}"
        )
    if arguments.symmetry == "C1":
        widths = f"a width of at most {width:,}"
    else:
        widths = f"an {'odd' if width % 2 else 'even'} width of at most {width:,}"
    return Problem(
        start,
        plane,
        "spaceship",
        f"{motion}, of any length and {widths}{symmetry}",
    )


def _catalyst_problem(arguments: SearchArguments) -> Problem:
    active, generations = _given_pattern(arguments), arguments.generations
    if active.size:
        raise CustomLifeException(
            f"this search is on the unbounded plane, but SOURCE is on the surface {active.surface}; "
            "add --size unbounded"
        )
    names = arguments.catalysts
    start = partial(
        search.catalysts, active, names, arguments.count, generations, recovery=arguments.recovery
    )
    bounds = (
        f"of {counted(arguments.count, 'catalyst')} ({', '.join(names)}) "
        f"lasting {counted(generations, 'generation')}, with a recovery time of at most "
        f"{arguments.recovery:,}"
    )
    if_absent = "Try other catalysts, fewer --generations, or a longer --recovery."
    return Problem(start, active, "placement", bounds, if_absent)


def _rule_problem(arguments: SearchArguments) -> Problem:
    pattern, generations = _given_pattern(arguments), arguments.generations
    between = None if arguments.between is None else (arguments.between[0], arguments.between[1])
    # The output's format has to hold the rules that may be found, and not the rule of SOURCE.
    _, highest, _ = rule_range(between)
    setting = Pattern.from_cells([], rule=Rule(LifeLike(highest)))
    return Problem(
        partial(search.rules, pattern, between, generations),
        setting,
        "rule",
        f"in which the pattern is a spaceship or an oscillator of period {generations:,} or less",
        rules="among the isotropic rules" + (" from {} to {}".format(*between) if between else ""),
    )


def _given_pattern(arguments: SearchArguments) -> Pattern:
    """Return the pattern of SOURCE or `--text`, on the surface and in the rule that the options give."""
    options: Options = {"rules": arguments.rules, "memory": arguments.memory}
    options |= surface_and_rule_options(arguments.size, arguments.wrap, arguments.rule)
    if arguments.no_aging:
        options["max_age"] = None
    if arguments.text is not None:
        if arguments.source is not None:
            arguments.usage_error("give a SOURCE or --text, not both")
        return Pattern.from_text(arguments.text, **options)
    if arguments.source is None:
        arguments.usage_error("give a SOURCE (try 'lifeloom patterns'), or --text")
    pattern = Pattern(simplified(read_source(arguments.source, options))).copy(**options)
    if pattern.max_age:
        raise CustomLifeException("SOURCE has aging, which a search cannot use; add --no-aging")
    return pattern


def _empty_plane(arguments: SearchArguments) -> Pattern:
    """Return the empty pattern in the rule that the options give, and refuse a rule with a surface."""
    rule = "B3/S23" if arguments.rule is None else arguments.rule
    plane = Pattern.from_cells([], rule=rule, rules=arguments.rules)
    if plane.size:
        raise CustomLifeException(
            f"this search is on the unbounded plane; leave :{plane.surface} out of the rule"
        )
    return plane


def _margin_bounds(pattern: Pattern, margin: int) -> str:
    """Return the words for where the results of a search around a pattern may lie."""
    if pattern.surface.box:
        return f"anywhere on the surface {pattern.surface}"
    bounds = f"within {counted(margin, 'cell')} of the pattern's bounding box"
    if pattern.size:
        bounds += f" along the unbounded side of the surface {pattern.surface}"
    return bounds


def _box_bounds(width: int, height: int) -> str:
    return f"in a box of {width:,} x {height:,}"


def _symmetry_bounds(symmetry: str) -> str:
    return "" if symmetry == "C1" else f" with symmetry {symmetry}"
