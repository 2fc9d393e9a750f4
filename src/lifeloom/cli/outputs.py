"""Protecting a long run: its output is checked first, and its world is saved if the run is cut short."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from lifeloom.api.world import World
from lifeloom.cli.streams import is_closed_pipe, print_notice
from lifeloom.errors import CustomLifeException
from lifeloom.runtime.files import as_path, check_writable, is_stream
from lifeloom.text import format_number

_FALLBACK_STEM = "lifeloom"  # A rescue file has this name if it cannot be named after the output.
_LONGEST_STEM = 50  # A rescue file takes at most this many characters of the output's name.


def check_output(path: str = "-") -> None:
    """Raise an error if the file at `path`, or standard output for `-`, cannot be written."""
    if path != "-":
        check_writable(path)
    elif sys.__stdout__ is None:
        raise CustomLifeException("standard output is closed")


@contextmanager
def rescuing(world: World, output: Callable[[], str]) -> Iterator[None]:
    """If the block fails or is interrupted, save the generation that the world reached to a rescue file.

    `output` returns the path that the result was meant for, beside which the file goes. If that path is
    empty, nothing is saved.
    """
    start = world.generation
    try:
        yield
    except BaseException as error:
        if world.generation > start and not is_closed_pipe(error) and (path := output()):
            print_notice(
                f"lifeloom: generation {format_number(world.generation)} {_rescue(world, path)}"
            )
        raise


def _rescue(world: World, output: str) -> str:
    """Save a world in the first folder and format that work, and return the end of a message about it."""
    # Macrocell is the smallest for an orderly world, and RLE for a random one. Neither holds ages.
    extensions = [".json", ".mc", ".rle"] if world.max_age else [".mc", ".rle"]
    for folder, stem in _rescue_locations(output):
        for extension in extensions:
            path = _unused_path(folder, stem, extension)
            loses_ages = bool(world.max_age) and extension != ".json"
            try:
                (world.copy(max_age=None) if loses_ages else world).save(path)
                return f"is saved as {path}" + (", without its aging" if loses_ages else "")
            except (CustomLifeException, MemoryError) as error:
                reason = str(error) or "out of memory"
    return f"could not be saved: {reason}"


def _rescue_locations(output: str) -> list[tuple[Path, str]]:
    """Return the (folder, file stem) pairs to try for a rescue file, best first.

    The last pair takes nothing from the output's name, which may be the reason that the save failed.
    """
    locations = []
    with suppress(OSError):
        if output != "-" and not is_stream(output):
            target = as_path(output)
            stem = Path(target.name.removesuffix(".gz")).stem[:_LONGEST_STEM]
            locations = [(target.parent, stem), (Path(), stem)]
    return list(dict.fromkeys([*locations, (Path(), _FALLBACK_STEM)]))


def _unused_path(folder: Path, stem: str, extension: str) -> Path:
    """Return the first path of the form `folder/stem.rescued-N.extension` that does not exist."""
    paths = (folder / f"{stem}.rescued-{number}{extension}" for number in count(1))
    return next(path for path in paths if not os.path.lexists(path))
