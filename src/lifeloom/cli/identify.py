"""`lifeloom identify`: say what patterns become."""

import json
from collections import deque
from dataclasses import asdict, dataclass
from textwrap import indent

from lifeloom.analysis.outcome.identify import Outcome, settle
from lifeloom.analysis.statistics import MEASURABLE, Statistics, statistics_of
from lifeloom.api.options import resources
from lifeloom.api.queries import as_pattern_data
from lifeloom.api.world import World
from lifeloom.cli.feedback import progress_bar
from lifeloom.cli.outputs import check_output
from lifeloom.cli.sources import WorldArguments, open_world
from lifeloom.cli.streams import report
from lifeloom.errors import CustomLifeException, SeveralPatterns
from lifeloom.library import name_of
from lifeloom.text import format_number, format_table, printable


@dataclass(frozen=True)
class Arguments(WorldArguments):
    """What to identify, and how far to look."""

    sources: list[str]
    generations: int | None
    json: bool
    objects: bool
    stats: bool


@dataclass(frozen=True)
class Report:
    """What was found of one source."""

    name: str
    outcome: Outcome
    objects: dict[str, int] | None
    statistics: Statistics | None


def main(arguments: Arguments) -> int:
    """Identify every source that can be read. One that cannot is reported, and makes the status 1."""
    check_output()
    found: list[Report] = []
    status = 0
    sources = deque[str | None](arguments.sources or (None,))
    while sources:
        name = printable((source := sources.popleft()) or "random")
        try:
            found.append(_report(name, open_world(arguments, source), arguments))
        except SeveralPatterns as choice:
            if source == "-":  # it cannot be read again
                raise
            sources.extendleft(reversed(choice.sources))
        except CustomLifeException as error:
            status = report(error if name in str(error) else f"{name}: {error}")
        except (KeyboardInterrupt, MemoryError):
            _show(found, arguments)
            raise
    _show(found, arguments)
    return status


def _report(name: str, world: World, arguments: Arguments) -> Report:
    with progress_bar(name) as progress:
        outcome, shown_by = settle(
            as_pattern_data(world), resources(world.options), arguments.generations, progress
        )
    measurable = arguments.stats and outcome.kind in MEASURABLE
    statistics = statistics_of(outcome, shown_by, resources(world.options)) if measurable else None
    return Report(name, outcome, outcome.objects if arguments.objects else None, statistics)


def _show(found: list[Report], arguments: Arguments) -> None:
    if arguments.json:
        print(json.dumps([_fields(each, arguments) for each in found], indent=2, default=str))
    elif found:
        heading = ("source", "kind", "period", "settled at", "details")
        print(format_table([heading, *map(_row, found)], right=(2, 3)))
    for each in () if arguments.json else found:
        if each.objects is not None:
            rows = [(f"  {n:,}", name_of(code) or "", code) for code, n in each.objects.items()]
            print(
                f"\nObjects of {each.name}:\n{format_table(rows, right=(0,)) if rows else '  none to count'}"
            )
        if arguments.stats:
            figures = str(each.statistics or "none: it is no still life, oscillator or spaceship")
            print(f"\nStatistics of {each.name}:\n{indent(figures, '  ')}")


def _fields(found: Report, arguments: Arguments) -> dict[str, object]:
    outcome, statistics = found.outcome, found.statistics
    fields = {
        "source": found.name,
        **asdict(outcome),
        "speed": outcome.speed,
        "emits": outcome.emits,
    }
    if arguments.objects:
        fields["objects"] = found.objects
    if arguments.stats:
        fields["statistics"] = statistics and vars(statistics)
    return fields


def _row(found: Report) -> tuple[str, ...]:
    outcome = found.outcome
    details, code = outcome.details, outcome.apgcode
    if code:
        details.append(code if len(code) <= 80 else "(long apgcode; see --json)")
    numbers = (
        "" if number is None else format_number(number)
        for number in (outcome.period, outcome.settled_at)
    )
    advice = f"; {outcome.advice}" if outcome.advice else ""
    return found.name, outcome.kind, *numbers, ", ".join(details) + advice
