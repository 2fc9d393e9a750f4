"""Saving a pattern, in a format that loses nothing that it needs to evolve."""

import gzip
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace

from lifeloom import limits
from lifeloom.errors import CustomLifeException
from lifeloom.files import PathLike, as_path, replacing
from lifeloom.formats import (
    life105,
    life106,
    macrocell,
    plaintext,
    rle,
    snapshot_json,
    snapshot_xml,
    textgrid,
)
from lifeloom.pattern import Pattern
from lifeloom.rules import LIFE

RULE, SIZE, WRAP, AGING, PLANE = "rule", "size", "wrap", "aging", "unbounded plane"


@dataclass(frozen=True)
class Format:
    """A format that can be written, and what of a world it can say."""

    title: str
    extensions: tuple[str, ...]
    write: Callable[[Pattern], Iterator[bytes]]
    holds: frozenset[str]

    def loses(self, pattern: Pattern) -> list[str]:
        """What would be different when the pattern is opened again."""
        needs = {
            RULE: pattern.rule != LIFE,
            SIZE: pattern.size,
            WRAP: pattern.wrap,
            AGING: pattern.max_age,
            PLANE: not pattern.size,
        }
        return [need for need, needed in needs.items() if needed and need not in self.holds]


_GOLLY = frozenset({RULE, SIZE, WRAP, PLANE})
FORMATS = (
    Format("RLE", (".rle",), rle.write, _GOLLY),
    Format("Macrocell", (".mc",), macrocell.write, _GOLLY),
    Format("Life 1.05", (".lif", ".life"), life105.write, frozenset({PLANE})),
    Format("Life 1.06", (".l06",), life106.write, frozenset({PLANE})),
    Format("Plaintext", (".cells",), plaintext.write, frozenset({PLANE})),
    Format("Text grid", (".txt",), textgrid.write, frozenset({SIZE})),
    Format("XML snapshot", (".xml",), snapshot_xml.write, _GOLLY | {AGING}),
    Format("JSON snapshot", (".json",), snapshot_json.write, _GOLLY | {AGING}),
)


def format_of(path: PathLike, name: str | None = None) -> Format:
    """The format with a name, such as `rle` or `Life 1.06`; or else that of a file's extension."""
    file_name = (
        as_path(path).name.lower().removesuffix(".gz") if name is None else f".{name}".lower()
    )
    for candidate in FORMATS:
        if file_name.endswith(candidate.extensions) or _squeezed(file_name) == _squeezed(
            candidate.title
        ):
            return candidate
    known = ", ".join(candidate.extensions[0] for candidate in FORMATS)
    if file_name.endswith((".png", ".gif", ".mp4")):
        known += ", or 'lifeloom render' for a picture"
    raise CustomLifeException(
        f"cannot tell a format from {str(name or path)!r:.200}; use one of {known}"
    )


def _squeezed(title: str) -> str:
    return title.lower().replace(" ", "").replace(".", "")


def fitted(pattern: Pattern, chosen: Format, cells_only: bool) -> Pattern:
    """What is to be written of a pattern. Refuses one that would open as another world."""
    if cells_only:
        keeps_rule = RULE in chosen.holds and not pattern.rule.fills_empty_space
        return replace(
            pattern, rule=pattern.rule if keeps_rule else LIFE, size=None, wrap=False, max_age=None
        )
    if lost := chosen.loses(pattern):
        able = ", ".join(other.extensions[0] for other in FORMATS if not other.loses(pattern))
        raise CustomLifeException(
            f"{chosen.title} cannot hold this world's {' and '.join(lost)}; save it as one of {able}, "
            "or export just the live cells (--cells-only, cells_only=True, or File > Export)"
        )
    return pattern


def encode(pattern: Pattern, chosen: Format, cells_only: bool = False) -> Iterator[bytes]:
    """A file's content, piece by piece. One that would be too large to open is refused."""
    size = 0
    for piece in chosen.write(fitted(pattern, chosen, cells_only)):
        size += len(piece)
        limits.check(
            size, limits.FILE_BYTES, "bytes in a file", "macrocell (.mc) files are the smallest"
        )
        yield piece


def write(
    pattern: Pattern,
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
        for piece in encode(pattern, chosen, cells_only):
            poll()
            out.write(piece)
