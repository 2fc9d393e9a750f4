"""Saving a pattern. A format is refused if it would lose anything that affects how the pattern evolves."""

import gzip
from collections.abc import Iterator
from contextlib import nullcontext

from lifeloom import limits
from lifeloom.errors import CustomLifeException
from lifeloom.formats.registry import (
    AGING,
    ANY_SIDE,
    EDGES,
    PLANE,
    RULE,
    SIZE,
    STATES,
    WRITABLE,
    Format,
)
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.model.surface import DEAD_EDGES
from lifeloom.rules import LIFE
from lifeloom.runtime.files import PathLike, as_path, replacing
from lifeloom.runtime.progress import Poll, do_nothing


def lost(setting: Setting, file_format: Format) -> list[str]:
    """Return the features of a setting, such as "rule" or "aging", that a format cannot hold."""
    surface = setting.surface
    needs = {
        RULE: setting.rule != LIFE,
        STATES: setting.rule.states > 2,
        SIZE: surface.size,
        EDGES: surface.size and not (surface.box and surface.kind == DEAD_EDGES),
        ANY_SIDE: setting.as_in_golly() != setting,
        AGING: setting.max_age,
        PLANE: not surface.size,
    }
    return [need for need, needed in needs.items() if needed and need not in file_format.holds]


def fitted_to_format(pattern: PatternData, file_format: Format, cells_only: bool) -> PatternData:
    """Return the pattern to write in a format. Refuse a pattern that would reopen as a different world.

    With `cells_only`, drop the features that the format cannot hold instead, and also the edges and the
    ages. An array format gets the pattern unchanged.
    """
    if cells_only and file_format.is_array:
        return pattern
    if cells_only:
        needs_its_edges = pattern.rule.fills_empty_space and pattern.surface.box
        return pattern.under(
            Setting(pattern.rule if RULE in file_format.holds and not needs_its_edges else LIFE)
        )
    if missing := lost(pattern.setting, file_format):
        suitable = ", ".join(
            other.extensions[0] for other in WRITABLE if not lost(pattern.setting, other)
        )
        raise CustomLifeException(
            f"{file_format.title} cannot hold this world's {' and '.join(missing)}; "
            f"save it as one of {suitable}, "
            "or export just the live cells",
            for_programs=" (--cells-only, cells_only=True, or File > Export)",
            for_window=" (File > Export)",
        )
    return pattern


def encode(pattern: PatternData, file_format: Format, cells_only: bool = False) -> Iterator[bytes]:
    """Yield the content of a pattern's file, in chunks.

    Refuse a file that would be too large to open again.
    """
    size = 0
    for chunk in file_format.write(fitted_to_format(pattern, file_format, cells_only)):
        size += len(chunk)
        limits.check(
            size, limits.FILE_BYTES, "bytes in a file", "macrocell (.mc) files are the smallest"
        )
        yield chunk


def text(pattern: PatternData, file_format: Format, cells_only: bool) -> str:
    """Return the content of a pattern's file as a string. Refuse a binary format."""
    if file_format.is_array:
        raise CustomLifeException(f"a {file_format.title} is not text; use save, or np.asarray")
    return b"".join(encode(pattern, file_format, cells_only)).decode()


def write(
    pattern: PatternData,
    path: PathLike,
    file_format: Format,
    cells_only: bool = False,
    poll: Poll = do_nothing,
) -> None:
    """Save a pattern atomically, gzipped if the file's name ends in `.gz`. `poll` may raise, to cancel."""
    zipped = as_path(path).suffix.lower() == ".gz"
    with (
        replacing(path) as file,
        gzip.GzipFile("", "wb", 6, file, mtime=0) if zipped else nullcontext(file) as out,
    ):
        for chunk in encode(pattern, file_format, cells_only):
            poll()
            out.write(chunk)
