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
    """How a command that saves a world is to write it."""

    format: str | None
    cells_only: bool


@dataclass(frozen=True)
class Arguments(WorldArguments, SavingArguments):
    """What to convert, and to which file."""

    source: str | None
    output: str


def main(arguments: Arguments) -> None:
    """Convert."""
    chosen_format(arguments.output, arguments)
    check_output(arguments.output)
    save(open_world(arguments, arguments.source), arguments.output, arguments)


def chosen_format(path: str, arguments: SavingArguments) -> Format:
    """The format of an output. Standard output gets RLE, unless another is named."""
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
