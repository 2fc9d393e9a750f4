"""Saving a pattern, in a format that loses nothing that it needs to evolve."""

import gzip
from collections.abc import Callable, Iterator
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


def lost(setting: Setting, chosen: Format) -> list[str]:
    """What would be different when a world is saved in a format, and opened again."""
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
    return [need for need, needed in needs.items() if needed and need not in chosen.holds]


def fitted_to_format(moment: PatternData, chosen: Format, cells_only: bool) -> PatternData:
    """What is to be written of a pattern. Refuses one that would open as another world."""
    if cells_only and chosen.is_array:
        return moment
    if cells_only:
        needs_its_edges = moment.rule.fills_empty_space and moment.surface.box
        return moment.under(
            Setting(moment.rule if RULE in chosen.holds and not needs_its_edges else LIFE)
        )
    if missing := lost(moment.setting, chosen):
        able = ", ".join(
            other.extensions[0] for other in WRITABLE if not lost(moment.setting, other)
        )
        raise CustomLifeException(
            f"{chosen.title} cannot hold this world's {' and '.join(missing)}; save it as one of {able}, "
            "or export just the live cells (--cells-only, cells_only=True, or File > Export)"
        )
    return moment


def encode(moment: PatternData, chosen: Format, cells_only: bool = False) -> Iterator[bytes]:
    """A file's content, piece by piece. One that would be too large to open is refused."""
    size = 0
    for piece in chosen.write(fitted_to_format(moment, chosen, cells_only)):
        size += len(piece)
        limits.check(
            size, limits.FILE_BYTES, "bytes in a file", "macrocell (.mc) files are the smallest"
        )
        yield piece


def text(moment: PatternData, chosen: Format, cells_only: bool) -> str:
    """A file's content, unless it is binary."""
    if chosen.is_array:
        raise CustomLifeException(f"a {chosen.title} is not text; use save, or np.asarray")
    return b"".join(encode(moment, chosen, cells_only)).decode()


def write(
    moment: PatternData,
    path: PathLike,
    chosen: Format,
    cells_only: bool = False,
    poll: Callable[[], object] = lambda: None,
) -> None:
    """Save a pattern atomically; gzipped, if the name ends in `.gz`. `poll` may raise, to cancel."""
    zipped = as_path(path).suffix.lower() == ".gz"
    with (
        replacing(path) as file,
        gzip.GzipFile("", "wb", 6, file, mtime=0) if zipped else nullcontext(file) as out,
    ):
        for piece in encode(moment, chosen, cells_only):
            poll()
            out.write(piece)
