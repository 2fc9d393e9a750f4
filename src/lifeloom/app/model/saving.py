"""Decides which file and format a world is saved in, and writes it without losing anything unseen."""

import gzip
import itertools
import os
import re
from collections.abc import Iterable
from pathlib import Path

from lifeloom import limits
from lifeloom.app.model.disk import FileChanged, FileVersion
from lifeloom.errors import CustomLifeException
from lifeloom.formats import plaintext, writing
from lifeloom.formats.detection import detect
from lifeloom.formats.registry import FORMATS, RULE, WRITABLE, Format, output_format
from lifeloom.formats.source_text import SourceText
from lifeloom.model.pattern_data import About, PatternData
from lifeloom.rules import rule_paths
from lifeloom.rules.lookup import Lookup
from lifeloom.rules.rule import BaseRule
from lifeloom.runtime import partly_read
from lifeloom.runtime.progress import Poll
from lifeloom.text import printable

_MACROCELL = FORMATS["mc"]
_WITHOUT_NOTES = ("life106", "txt", "npy")
"""The names of the formats that have no place for a pattern's name, author and comments."""
_MOST_CELLS_IN_RLE = 10**7
_WIDEST_RLE = 2**30
"""Macrocell is proposed for a pattern with more cells, or more cells across, than these."""
_SNAPSHOTS = ("xml", "json")
_UNREADABLE = "\ufffd"
"""Decoding puts this character in place of bytes that are not text."""
_LONGEST_STEM = 60
_COMMENT = re.compile(r"[#!].*")
_SETTINGS_LINE = re.compile(r"(?i)#(?:cxrle|life|rule|[gpr])\b")
"""Matches the start of a `#` line that gives a format, a rule, a position or a generation."""
_HEADER_FIELD = re.compile(r"\b(\w++)\s*+=(?!=)")
"""Matches the name of a field in an RLE header, but not a `MAP` rule, which may end in `==`."""


class NeedsAnotherFile(CustomLifeException):
    """A world cannot be saved over its own file. The message says why."""


def write_unless_changed(
    pattern: PatternData,
    path: Path,
    file_format: Format,
    cells_only: bool,
    known: FileVersion | None,
    poll: Poll,
) -> None:
    """Write a pattern, or raise `FileChanged` if `path` is the `known` file and has changed since."""

    def check() -> None:
        poll()
        if not found.seems_current():  # A large file takes seconds to write.
            raise FileChanged(FileVersion.of(path))

    found = FileVersion.of(path)
    if known and known.is_of(path) and found.status and found.digest != known.digest:
        raise FileChanged(found, certain=known.digest is not None)
    writing.write(pattern, path, file_format, cells_only, check)


def formats_for(pattern: PatternData, source: Path | None) -> list[Format]:
    """Return the formats that can hold a pattern which came from the file `source`, best first."""
    extent = pattern.cells.extent
    prefers_macrocell = (
        pattern.cells.population > _MOST_CELLS_IN_RLE
        or (extent is not None and max(extent.width, extent.height) > _WIDEST_RLE)
        or (source is not None and ".mc" in source.suffixes)
    )
    suitable = [each for each in WRITABLE if not writing.lost_features(pattern.setting, each)]
    return sorted(suitable, key=lambda each: not (prefers_macrocell and each is _MACROCELL))


def format_to_save_over(
    path: Path, pattern: PatternData, stored: PatternData, chosen: Format | None
) -> Format:
    """Return the format in which a pattern may replace its own file, or raise `NeedsAnotherFile`.

    `stored` is the pattern that the file holds. `chosen` is the format of the user's last save to that
    file, or None if it was only opened.
    """
    name = printable(path.name)
    file_format = chosen or _format_of_opened_file(path, stored)
    if stored.rule.definition != pattern.rule.definition and not _is_installed(stored.rule):
        raise NeedsAnotherFile(f"{name} may hold the only copy of the rule {stored.rule}")
    lost = writing.lost_features(pattern.setting, file_format)
    # The formats that hold a rule are also the ones that hold a generation. If the user has saved the
    # stored generation in another format, that was their choice.
    if pattern.generation not in (0, stored.generation) and RULE not in file_format.holds:
        lost.append("generation")
    if not chosen and pattern.about != About() and file_format.name in _WITHOUT_NOTES:
        lost.append("notes")
    if lost:
        raise NeedsAnotherFile(f"{name} cannot hold this world's {' and '.join(lost)}")
    return file_format


def _is_installed(rule: BaseRule) -> bool:
    """Return whether a rule can be had by its name alone, with no copy in a pattern's file."""
    try:
        return not rule.definition or Lookup().find(str(rule)).definition == rule.definition
    except CustomLifeException:
        return False


def _format_of_opened_file(path: Path, stored: PatternData) -> Format:
    """Return the format of an opened file, if it is the user's and saving would keep all of it."""
    name = printable(path.name)
    if is_gollys(path):
        raise NeedsAnotherFile(f"{name} is one of Golly's files")
    try:
        file_format = output_format(path)
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            source = SourceText(file.read(limits.FILE_BYTES), name)
        found, start = detect(source)
    except (OSError, EOFError, CustomLifeException):  # The file may be a picture, or be in a zip.
        raise NeedsAnotherFile(f"{name} is not a file that lifeloom can write") from None
    if found != file_format.name:
        raise NeedsAnotherFile(f"{name} is not in the format that its name stands for")
    if not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
        raise NeedsAnotherFile(f"{name} is read-only")
    is_misread = _UNREADABLE in source.text and _UNREADABLE.encode() not in source.data
    if is_misread and not file_format.is_array:
        raise NeedsAnotherFile(f"{name} has text that is not in UTF-8, which saving would garble")
    if not _was_read_whole(path, source, start) or _has_unkept_words(source, file_format, stored):
        raise NeedsAnotherFile(f"{name} holds more than the pattern that was read from it")
    if fields := _unkept_fields(source, start, file_format):
        raise NeedsAnotherFile(f"{name} gives {fields} in a form that lifeloom does not write")
    return file_format


def _was_read_whole(path: Path, source: SourceText, start: int) -> bool:
    """Return whether nothing was skipped in a file, whose pattern begins at the offset `start`."""
    try:
        partly_read.check_replaceable(path)
    except OSError:
        return False
    # Text above the pattern that is not a comment, such as that of a forum post, is skipped.
    lines = map(str.strip, source.text[:start].split("\n"))
    return all(line[0] in "#!" for line in lines if line)


def _has_unkept_words(source: SourceText, file_format: Format, stored: PatternData) -> bool:
    """Return whether a file has words that are not in the pattern `stored`, so that saving would drop them.

    Readers ignore a snapshot's unknown fields and XML comments, the unknown sections of an appended
    rule, and comments that are not in their format's own style, such as a `#` line in plaintext.
    """
    if file_format.is_array:
        return False
    if file_format.name in _SNAPSHOTS:
        return not _words(source.text) <= _words(writing.encode_as_text(stored, file_format, False))
    definition, about = stored.rule.definition, stored.about
    if (appended := source.lookup.embedded) and not _words(appended.text) <= _words(definition):
        return True
    notes = " ".join(["name author", about.name, about.author, *about.comments, definition])
    kept = {"", *re.findall(r"\w+", notes.lower())}
    comments = (line for line in _COMMENT.findall(source.text) if not _SETTINGS_LINE.match(line))
    written = set(re.findall(r"\w+", " ".join(comments).lower()))
    # A word may begin with the letter of its line's tag, as in `#Cword`, or be only that letter.
    return any(word[1:] not in kept for word in written - kept)


def _words(text: str) -> set[str]:
    return {word[0].lower() for word in re.finditer(r"[^\W\d]+", text)}


def _unkept_fields(source: SourceText, start: int, file_format: Format) -> str:
    """Return the names of any unknown fields in an RLE header, or of a dbLife file's position."""
    if file_format.name == "rle":
        names = _HEADER_FIELD.findall(source.text, start, source.end_of_line(start))
        unknown = [repr(name) for name in names if name.lower() not in ("x", "y", "rule")]
        return f"{' and '.join(unknown):.80}"
    if file_format.name == "cells":
        first_row = next((line for _, line in source.lines(start) if line[0] not in "#!"), "")
        if plaintext.POSITION.fullmatch(first_row):
            return "the pattern's position"
    return ""


def is_gollys(path: Path) -> bool:
    """Return whether a file or folder is one of those that came with an installed Golly."""
    real = Path(os.path.realpath(path))
    for home in map(Path, map(os.path.realpath, rule_paths.golly_homes())):
        # A home that is not named after Golly, such as ~/bin, holds other things too.
        folders = [home] if "golly" in home.name.lower() else [home / "Patterns", home / "Rules"]
        if any(map(real.is_relative_to, folders)):
            return True
    return False


def proposed_path(
    source: Path | None, title: str, extension: str, recent: Iterable[Path] = ()
) -> Path:
    """Return an unused name in a folder of the user's, for a world with a file `source` or a `title`.

    The folder is that of the source, or else of a `recent` file, or else the working directory.
    """
    folders = [file.absolute().parent for file in filter(None, [source, *recent])]
    usable = (
        folder
        for folder in (*folders, Path.cwd())
        if os.path.isdir(folder) and os.access(folder, os.W_OK) and not is_gollys(folder)  # noqa: PTH112
    )
    folder = next(usable, None) or Path.home()
    if source:
        stem = Path(source.name.rpartition("#")[2].removesuffix(".gz")).stem
    else:
        stem = "-".join(re.findall(r"\w+", title.lower().replace("'", "")))
    stem = stem[:_LONGEST_STEM] or "pattern"
    stems = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    paths = (folder / f"{each}{extension}" for each in stems)
    return next(path for path in paths if not os.path.lexists(path))
