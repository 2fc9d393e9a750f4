"""`lifeloom find`: list the places where one pattern stands alone in another."""

import json
from dataclasses import dataclass

from lifeloom.api.pattern import Match, Pattern, simplified
from lifeloom.cli.outputs import check_output
from lifeloom.cli.sources import WorldArguments, open_world, read_source
from lifeloom.cli.streams import tell
from lifeloom.text import format_number, format_table

_TURNS = {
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
class Arguments(WorldArguments):
    """What to look for, where, and how much to print."""

    needle: str
    source: str | None
    generations: int | None
    limit: int
    json: bool


def main(arguments: Arguments) -> None:
    """Find every phase and orientation."""
    check_output()
    if arguments.needle == arguments.source == "-":
        arguments.usage_error("only one of NEEDLE and SOURCE can be standard input")
    world = open_world(arguments, arguments.source)
    needle = simplified(
        read_source(arguments.needle, {"rule": world.rule, "rules": arguments.rules})
    )
    world.step(arguments.generations or 0)
    found = world.pattern().find(Pattern(needle), orientations=True, phases=True)
    shown = found[: arguments.limit]
    if arguments.json:
        print(json.dumps([_fields(match) for match in shown]))
    else:
        print(f"{format_number(found.total)} {'match' if found.total == 1 else 'matches'}")
        rows = [(*map(format_number, (*each.box, each.generations)), _turn(each)) for each in shown]
        if rows:
            heading = ("x", "y", "width", "height", "phase", "orientation")
            print(format_table([heading, *rows], right=(0, 1, 2, 3, 4)))
    if found.total > len(shown):
        tell(
            f"lifeloom: listed {len(shown):,} of {format_number(found.total)} matches; --limit lists more"
        )


def _turn(match: Match) -> str:
    return _TURNS.get(match.symmetry, str(match.symmetry))


def _fields(match: Match) -> dict[str, object]:
    return {"box": match.box, "generations": match.generations, "symmetry": match.symmetry}
