"""Making sure that a long run is not for nothing: a check before it, and a rescue if it is cut short."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from lifeloom.api.world import World
from lifeloom.cli.streams import reader_has_gone, tell
from lifeloom.errors import CustomLifeException
from lifeloom.runtime.files import as_path, check_writable, is_stream
from lifeloom.text import format_number

_PLAIN_STEM = "lifeloom"
_LONGEST_STEM = 50


def check_output(path: str = "-") -> None:
    """Refuse a file, or standard output for `-`, that cannot be written."""
    if path != "-":
        check_writable(path)
    elif sys.__stdout__ is None:
        raise CustomLifeException("standard output is closed")


@contextmanager
def rescuing(world: World, output: Callable[[], str]) -> Iterator[None]:
    """If the block fails or is interrupted, save the generation reached beside its output, if any."""
    start = world.generation
    try:
        yield
    except BaseException as error:
        if world.generation > start and not reader_has_gone(error) and (path := output()):
            tell(f"lifeloom: generation {format_number(world.generation)} {_rescue(world, path)}")
        raise


def _rescue(world: World, output: str) -> str:
    """Save a world however it can be saved, and say how that went."""
    # Macrocell is the smallest for an orderly world, and RLE for a random one. Neither holds ages.
    ways = [(".json", True)] * bool(world.max_age) + [(".mc", False), (".rle", False)]
    for folder, stem in _rescue_places(output):
        for extension, with_ages in ways:
            path, loses_ages = _unused(folder, stem, extension), world.max_age and not with_ages
            try:
                (world.copy(max_age=None) if loses_ages else world).save(path)
                return f"is saved as {path}" + (", without its aging" if loses_ages else "")
            except (CustomLifeException, MemoryError) as error:
                reason = str(error) or "out of memory"
    return f"could not be saved: {reason}"


def _rescue_places(output: str) -> list[tuple[Path, str]]:
    """The folders and file stems to try for a rescue, best first.

    The last takes nothing from the output's name, which may be the reason that the save failed.
    """
    places = []
    with suppress(OSError):
        if output != "-" and not is_stream(output):
            target = as_path(output)
            stem = Path(target.name.removesuffix(".gz")).stem[:_LONGEST_STEM]
            places = [(target.parent, stem), (Path(), stem)]
    return list(dict.fromkeys([*places, (Path(), _PLAIN_STEM)]))


def _unused(folder: Path, stem: str, extension: str) -> Path:
    paths = (folder / f"{stem}.rescued-{number}{extension}" for number in count(1))
    return next(path for path in paths if not os.path.lexists(path))
