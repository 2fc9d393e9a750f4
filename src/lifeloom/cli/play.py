"""`lifeloom [SOURCE [aging]]`: play in the window or, if no window can open, in the terminal."""

import sys
import warnings
from dataclasses import dataclass, replace
from functools import cache

from lifeloom.api.options import hints_of
from lifeloom.api.world import World
from lifeloom.app.display import Probe
from lifeloom.cli.series import grid_printer
from lifeloom.cli.sources import WorldArguments, open_world, resource_options
from lifeloom.cli.streams import print_notice
from lifeloom.formats.reading import is_file
from lifeloom.runtime.files import as_path

DEFAULT_RANDOM_SIZE = (120, 72)
"""The width and height of the random world that is played when no source or size is given."""
HEADLESS_GENERATIONS = 100
"""The generations that are run when there is neither a display nor a terminal."""
_TERMINAL_FPS = 15
_RANDOM_WORLD_OPTIONS = (
    "random",
    "density",
    "count",
    "seed",
    "size",
    "wrap",
    "rule",
    "aging",
    "max_age",
)
"""With any of these options and no source, the window opens a random world, not its welcome pattern."""


@dataclass(frozen=True)
class PlayArguments(WorldArguments):
    """The arguments of `lifeloom` with no command: what to play, and how the window draws it."""

    source: str | None
    word: str | None
    """The word `aging`, if it follows the source."""
    renderer: str


def main(arguments: PlayArguments) -> None:
    """Open the window. With no display, play in the terminal; with no terminal either, print a result."""
    source, size = arguments.source, arguments.size
    if arguments.word:
        arguments = replace(arguments, aging=True)
    if source == "aging" and not as_path(source).exists():
        source, arguments = None, replace(arguments, aging=True)
    show_welcome = source is None and all(
        getattr(arguments, name) is None for name in _RANDOM_WORLD_OPTIONS
    )
    if source is None and arguments.random is None:
        arguments = replace(
            arguments, random=size if isinstance(size, tuple) else DEFAULT_RANDOM_SIZE
        )
    with Probe() as probe:
        display = probe.display
    if not display.problem:
        _play_in_window(arguments, source, show_welcome, display.uses_opengl(arguments.renderer))
        return
    world = open_world(arguments, source)
    if sys.stdout.isatty() and sys.stderr.isatty():
        from lifeloom.cli.watch import terminal_player

        print_notice(f"lifeloom: {display.problem}. Playing in the terminal instead.")
        with terminal_player(_TERMINAL_FPS, note=f"({display.problem})") as watch:
            while True:
                watch(world)
                world.step()
    else:
        print_notice(
            f"lifeloom: {display.problem}, and no terminal. "
            f"Running {HEADLESS_GENERATIONS} generations instead."
        )
        world.step(HEADLESS_GENERATIONS)
        grid_printer()(world)


def _play_in_window(
    arguments: PlayArguments, source: str | None, welcome: bool, opengl: bool
) -> None:
    """Open the window, on its welcome pattern if `welcome`, and otherwise on the world of the arguments.

    The window reads the world in the background, because it may be large or need a first compile.
    """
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
        read()  # Python aborts if it exits while another thread waits for standard input.
    path = as_path(source) if source and is_file(source) else None
    options = resource_options(arguments)
    hints_of(options)  # This refuses a bad option in the terminal, before the window opens.
    open_window(options, None if welcome else Arrival(read, path, random), opengl)
