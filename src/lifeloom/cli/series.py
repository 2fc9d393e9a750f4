"""Printing the generations of a run: as grids, as rows of CSV, or as lines of JSON."""

import json
from collections.abc import Callable

from lifeloom.api.world import World
from lifeloom.cli.feedback import summary
from lifeloom.cli.streams import print_notice

LARGEST_PRINTED = 200
"""A grid is printed only if neither side is longer than this many cells."""
_TOO_LARGE = (
    "The grid is too large to print. Save it with -o FILE, or draw it with 'lifeloom render'."
)

Printer = Callable[[World], None]


def grid_printer() -> Printer:
    """Return a function that prints a world's grid, if it is small enough, and its summary.

    Grids are separated by blank lines, and summaries go to standard error.
    """
    printed = advised = False

    def show(world: World) -> None:
        nonlocal printed, advised
        frame = world.frame
        small = not frame or max(frame.width, frame.height) <= LARGEST_PRINTED
        if small:
            if printed:
                print()
            text = str(world)
            print(text, end="\n" if text else "", flush=True)
            printed = True
        print_notice(summary(world))
        if not (small or advised):
            print_notice(_TOO_LARGE)
            advised = True

    return show


def csv_printer() -> Printer:
    """Print a CSV header, and return a function that prints a world's row.

    With no live cells, x and y are empty.
    """
    print("generation,population,x,y,width,height")

    def show(world: World) -> None:
        box = world.bounding_box or ("", "", 0, 0)
        print(world.generation, world.population, *box, sep=",", flush=True)

    return show


def print_json_line(world: World) -> None:
    """Print a world's generation, population, bounding box and rule as one line of JSON."""
    fields = {
        "generation": world.generation,
        "population": world.population,
        "bounding_box": world.bounding_box,
        "rule": str(world.rule),
    }
    print(json.dumps(fields), flush=True)
