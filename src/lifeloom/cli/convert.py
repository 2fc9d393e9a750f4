"""`lifeloom convert`: save a pattern in another format."""

import sys
from dataclasses import dataclass

from lifeloom.api.queries import as_pattern_data
from lifeloom.api.world import World
from lifeloom.cli.outputs import check_output
from lifeloom.cli.sources import WorldArguments, open_world
from lifeloom.formats import writing
from lifeloom.formats.registry import Format, format_of


@dataclass(frozen=True)
class SavingArguments:
    """The arguments that say how a command saves a world."""

    format: str | None
    cells_only: bool


@dataclass(frozen=True)
class ConvertArguments(WorldArguments, SavingArguments):
    """The arguments of `lifeloom convert`: the pattern to convert, and the file to write."""

    source: str | None
    output: str


def main(arguments: ConvertArguments) -> None:
    """Check that the output can be written, then read the source and save it there."""
    chosen_format(arguments.output, arguments)
    check_output(arguments.output)
    save(open_world(arguments, arguments.source), arguments.output, arguments)


def chosen_format(path: str, arguments: SavingArguments) -> Format:
    """Return the format in which to write `path`. Standard output gets RLE unless `--format` is given."""
    return format_of(path, arguments.format or ("rle" if path == "-" else None))


def save(world: World, path: str, arguments: SavingArguments) -> None:
    """Write a world to a file, or to standard output for `-`."""
    if path == "-":
        sys.stdout.buffer.writelines(
            writing.encode(
                as_pattern_data(world), chosen_format(path, arguments), arguments.cells_only
            )
        )
    else:
        world.save(path, arguments.cells_only, format=arguments.format)
