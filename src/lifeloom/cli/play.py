"""`lifeloom [SOURCE [aging]]`: play in the window or, failing that, in the terminal."""

import sys
import warnings
from dataclasses import dataclass, replace
from functools import cache

from lifeloom.api.options import hints_of
from lifeloom.api.world import World
from lifeloom.app.display import Probe
from lifeloom.cli.series import grids
from lifeloom.cli.sources import WorldArguments, machine_options, open_world
from lifeloom.cli.streams import tell
from lifeloom.formats.reading import is_file
from lifeloom.runtime.files import as_path

FIRST_WORLD = (120, 72)
UNWATCHED_GENERATIONS = 100
_DESIGNING = ("random", "density", "count", "seed", "size", "wrap", "rule", "aging", "max_age")
"""With any of these and no source, it is a random world that is wanted, and not the garden."""


@dataclass(frozen=True)
class Arguments(WorldArguments):
    """What to play, and how the window draws it."""

    source: str | None
    word: str | None
    """The word `aging`, if it follows the source."""
    renderer: str


def main(arguments: Arguments) -> None:
    """Play."""
    source, size = arguments.source, arguments.size
    if arguments.word:
        arguments = replace(arguments, aging=True)
    if source == "aging" and not as_path(source).exists():
        source, arguments = None, replace(arguments, aging=True)
    is_bare = source is None and all(getattr(arguments, name) is None for name in _DESIGNING)
    if source is None and arguments.random is None:
        arguments = replace(arguments, random=size if isinstance(size, tuple) else FIRST_WORLD)
    with Probe() as probe:
        display = probe.display
    if not display.problem:
        _play_in_window(arguments, source, is_bare, display.uses_opengl(arguments.renderer))
        return
    world = open_world(arguments, source)
    if sys.stdout.isatty() and sys.stderr.isatty():
        from lifeloom.cli.watch import screen

        tell(f"lifeloom: {display.problem}. Playing in the terminal instead.")
        with screen(15, note=f"({display.problem})") as watch:
            while True:
                watch(world)
                world.step()
    else:
        tell(
            f"lifeloom: {display.problem}, and no terminal. "
            f"Running {UNWATCHED_GENERATIONS} generations instead."
        )
        world.step(UNWATCHED_GENERATIONS)
        grids()(world)


def _play_in_window(arguments: Arguments, source: str | None, welcome: bool, opengl: bool) -> None:
    """The window does not wait for its world, which may be large or need a first compile."""
    from lifeloom.app.model.opening import Arrival, Remark
    from lifeloom.app.model.seeds import about_random_world, new_seed
    from lifeloom.app.views.application import open_window

    random = None
    if source is None and arguments.random:
        seed = new_seed() if arguments.seed is None else arguments.seed
        random = about_random_world(arguments.random, arguments.density, arguments.count, seed)
        arguments = replace(arguments, seed=seed)

    @cache
    def read() -> tuple[World, Remark | None]:
        with warnings.catch_warnings(record=True) as caught:
            world = open_world(arguments, source)
        for each in caught:
            warnings.showwarning(each.message, each.category, each.filename, each.lineno)
        return world, None if arguments.rule else Remark.first_of(caught)

    if source == "-":
        read()  # Python aborts if it ends while another thread waits for standard input
    path = as_path(source) if source and is_file(source) else None
    hints_of(options := machine_options(arguments))  # a bad one is refused in the terminal
    open_window(options, None if welcome else Arrival(read, path, random), opengl)
