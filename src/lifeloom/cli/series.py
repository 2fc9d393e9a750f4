"""Printing a world as it goes: its grid, or its figures as CSV or JSON."""

import json
from collections.abc import Callable

from lifeloom.api.world import World
from lifeloom.cli.feedback import summary
from lifeloom.cli.streams import tell

LARGEST_PRINTED = 200
_TOO_LARGE = "That is too large to print. Save it with -o FILE, or draw it with 'lifeloom render'."

Printer = Callable[[World], None]


def grids() -> Printer:
    """Prints each world that is small enough, a blank line from the last, and tells its summary."""
    printed = advised = False

    def show(world: World) -> None:
        nonlocal printed, advised
        small = max((world.frame or (0, 0, 0, 0))[2:]) <= LARGEST_PRINTED
        if small:
            text = str(world)
            print("\n" * printed + text, end="\n" if text else "", flush=True)
            printed = True
        tell(summary(world))
        if not (small or advised):
            tell(_TOO_LARGE)
            advised = True

    return show


def csv_rows() -> Printer:
    """Prints a header at once, and then a row for each world. With no live cells, x and y are empty."""
    print("generation,population,x,y,width,height")

    def show(world: World) -> None:
        box = world.bounding_box or ("", "", 0, 0)
        print(world.generation, world.population, *box, sep=",", flush=True)

    return show


def json_line(world: World) -> None:
    """Print a world's figures as an object."""
    figures = {
        "generation": world.generation,
        "population": world.population,
        "bounding_box": world.bounding_box,
        "rule": str(world.rule),
    }
    print(json.dumps(figures), flush=True)
