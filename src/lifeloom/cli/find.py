"""`lifeloom find`: list the isolated copies of one pattern in another."""

import json
from dataclasses import dataclass

from lifeloom.api.pattern import Pattern, simplified
from lifeloom.api.results import Match
from lifeloom.cli.outputs import check_output
from lifeloom.cli.sources import WorldArguments, open_world, read_source
from lifeloom.cli.streams import print_notice
from lifeloom.text import format_number, format_table

_ORIENTATION_NAMES = {
    ((1, 0), (0, 1)): "as given",
    ((0, -1), (1, 0)): "turned clockwise",
    ((-1, 0), (0, -1)): "turned half round",
    ((0, 1), (-1, 0)): "turned anticlockwise",
    ((-1, 0), (0, 1)): "flipped in x",
    ((1, 0), (0, -1)): "flipped in y",
    ((0, 1), (1, 0)): "flipped about x = y",
    ((0, -1), (-1, 0)): "flipped about x = -y",
}


@dataclass(frozen=True)
class FindArguments(WorldArguments):
    """The arguments of `lifeloom find`: the pattern to look for, the world to search, and what to print."""

    needle: str
    source: str | None
    generations: int | None
    limit: int
    json: bool


def main(arguments: FindArguments) -> None:
    """Print every match of NEEDLE in SOURCE, in any phase and orientation."""
    check_output()
    if arguments.needle == arguments.source == "-":
        arguments.usage_error("only one of NEEDLE and SOURCE can be standard input")
    world = open_world(arguments, arguments.source)
    needle = simplified(
        read_source(arguments.needle, {"rule": world.rule, "rules": arguments.rules})
    )
    world.step(arguments.generations or 0)
    matches = world.pattern().find(Pattern(needle), orientations=True, phases=True)
    shown = matches[: arguments.limit]
    if arguments.json:
        print(json.dumps([_json_fields(match) for match in shown]))
    else:
        print(f"{format_number(matches.total)} {'match' if matches.total == 1 else 'matches'}")
        rows = [
            (*map(format_number, (*each.box, each.generations)), _orientation_name(each))
            for each in shown
        ]
        if rows:
            heading = ("x", "y", "width", "height", "phase", "orientation")
            print(format_table([heading, *rows], right=(0, 1, 2, 3, 4)))
    if matches.total > len(shown):
        print_notice(
            f"lifeloom: listed {len(shown):,} of {format_number(matches.total)} matches; "
            "raise --limit to list more"
        )


def _orientation_name(match: Match[Pattern]) -> str:
    return _ORIENTATION_NAMES.get(match.symmetry, str(match.symmetry))


def _json_fields(match: Match[Pattern]) -> dict[str, object]:
    return {"box": match.box, "generations": match.generations, "symmetry": match.symmetry}
