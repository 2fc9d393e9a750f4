"""From a source, as a user names it, to a pattern."""

import difflib
import gzip
import io
import os
import re
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import BinaryIO

from lifeloom import limits
from lifeloom.errors import CustomLifeException
from lifeloom.formats import apgcodes, leftovers, soups
from lifeloom.formats.detection import detect
from lifeloom.formats.registry import FORMATS
from lifeloom.formats.source_text import COPIES, NO_HINTS, Hints, SourceText, check_memory
from lifeloom.library import as_name, bundled, name_of
from lifeloom.model.pattern_data import PatternData
from lifeloom.rules.rule_paths import Folder, bundled_rules
from lifeloom.runtime import partly_read
from lifeloom.runtime.files import PathLike, as_path
from lifeloom.text import printable

_GZIP_MAGIC = b"\x1f\x8b"
_ZIP_MAGIC = (b"PK\3\4", b"PK\5\6")
_LONGEST_PATH = 4096
_RLE_TEXT = re.compile(r"(?m)^ *+x ?= ?\d++ ?, ?y ?=|^(?=.*[$!])[\dbo$.A-X ]++(?:!(?!\S)|\Z)")
"""A header or a line of rows, which no likely file name has."""
_USUAL_BYTES = 2**24
_BYTES_AT_ONCE = 2**20


def read_bundled(name: str, hints: Hints = NO_HINTS) -> PatternData:
    """The bundled pattern with this name, under our own rule, whatever files there are."""
    return read_bytes(bundled()[name].rle.encode(), name, hints.after(bundled_rules()))


def read(source: PathLike, hints: Hints = NO_HINTS) -> PatternData:
    """The pattern in a file; or, if there is no such file, of that bundled name, apgcode, soup id or RLE.

    A file is refused if reading it would take more bytes than the hints allow.
    """
    name, (file_name, member) = str(source), _split(source)
    try:
        with (path := as_path(file_name)).open("rb") as file:
            if path.is_file():
                _check_size(path.stat().st_size, file_name, hints.memory)
                hints = hints.after(Folder(path.parent))
            return read_stream(file, file_name, hints, member)
    except OSError as error:
        reason = error.strerror or error
        unreadable = isinstance(error, PermissionError)

    plain = as_name(name_of(name) or name)  # a switch engine's code does not spell its cells
    if not unreadable:
        if apgcodes.APGCODE.fullmatch(name):
            return apgcodes.read(name, hints)
        if plain in bundled():
            return read_bundled(plain, hints)
        if soup := soups.read(name, hints.find):
            return soup
        if isinstance(source, str) and _RLE_TEXT.search(source):
            return read_bytes(source.encode(errors="replace"), "the RLE text", hints)
    similar = difflib.get_close_matches(plain[:100], bundled(), 1)
    advice = (
        f"did you mean the bundled '{similar[0]}'?"
        if similar
        else "'lifeloom patterns' lists the bundled names"
    )
    raise CustomLifeException(f"cannot read {printable(name):.300}: {reason}; {advice}")


def is_file(source: PathLike) -> bool:
    """Whether a source names a file on disk, or a member of one."""
    return os.path.isfile(as_path(_split(source)[0]))  # noqa: PTH113


def _split(source: PathLike) -> tuple[str, str]:
    """A file's name, and that of the zip's member in `bundle.zip#member.rle`."""
    exists, name = os.path.lexists(as_path(source)), os.fspath(source)
    for mark in () if exists else re.finditer("#", name[:_LONGEST_PATH]):
        if os.path.isfile(as_path(name[: mark.start()])):  # noqa: PTH113 (Path's raises on a long name)
            return name[: mark.start()], name[mark.end() :]
    return name, ""


def read_stream(
    stream: BinaryIO, name: str, hints: Hints = NO_HINTS, member: str = ""
) -> PatternData:
    """The pattern in an open file."""
    with _out_of_memory(name), io.BytesIO() as content:
        while content.write(stream.read(_BYTES_AT_ONCE)) == _BYTES_AT_ONCE:
            _check_size(content.tell(), name, hints.memory)
        return read_bytes(content.getvalue(), name, hints, member)


def read_text(text: str | bytes, hints: Hints = NO_HINTS) -> PatternData:
    """The pattern in a file's content, as a user gives it."""
    if not isinstance(text, str | bytes | bytearray):
        raise CustomLifeException(
            f"loads takes text or bytes, not {text!r:.60}; for a file, use load"
        )
    data = text.encode(errors="replace") if isinstance(text, str) else bytes(text)
    return read_bytes(data, "the text", hints)


def read_bytes(data: bytes, name: str, hints: Hints = NO_HINTS, member: str = "") -> PatternData:
    """The pattern in a file's content, or in a `member` of a zip's. Errors call the file `name`.

    If reading passes over any cells or rule, it warns, and no file with this content can be saved over.
    """
    _check_size(len(data), name, hints.memory)
    with _out_of_memory(name):
        content = data
        if member or data.startswith(_ZIP_MAGIC):
            from lifeloom.formats.archive import Archive

            archive = Archive(data, name, member)
            content = archive.content(archive.member, partial(_check_size, memory=hints.memory))
            name, hints = archive.name_of(archive.member), hints.after(archive)
            if len(archive.files) > 1:
                partly_read.remember(data, "the other files in the zip")
        if content.startswith(_GZIP_MAGIC):
            content = _unzipped(content, name, hints.memory)
        document = SourceText(content, name, hints)
        moment = _pattern_in(document)
    if document.passed_over:
        partly_read.remember(data, " and ".join(document.passed_over))
    for warning in document.passed_over.values():
        warnings.warn(warning, stacklevel=2)
    return moment


def _pattern_in(document: SourceText) -> PatternData:
    found, start = detect(document)
    as_written: PatternData = FORMATS[found].read(document, start)
    moment = as_written
    # Only here is it known which rule files lie with the pattern.
    if (rule := document.hinted()) and rule.definition and not moment.max_age:
        moment = moment.under(replace(moment.setting, rule=rule))
    leftovers.mention_text_above(document, start, as_written.rule)
    leftovers.mention_rule_file(document, (as_written.rule, document.hinted() or moment.rule))
    return moment


def _unzipped(data: bytes, name: str, memory: int | None) -> bytes:
    try:
        with gzip.open(io.BytesIO(data)) as file:
            content = file.read(min(_USUAL_BYTES, memory or _USUAL_BYTES))
            size = len(content)
            while chunk := file.read(_BYTES_AT_ONCE):  # measure a large one before keeping it
                size += len(chunk)
                _check_size(size, name, memory)
        return content if size == len(content) else gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as error:
        raise CustomLifeException(f"{printable(name)} is a damaged gzip file: {error}") from None


def _check_size(size: int, name: str, memory: int | None) -> None:
    limits.check(
        size, limits.FILE_BYTES, f"bytes in {printable(name)}", "macrocell files are smaller"
    )
    check_memory(COPIES * size, memory, name)


@contextmanager
def _out_of_memory(name: str) -> Iterator[None]:
    """The system may have a lower limit than ours, as under `ulimit -v`."""
    try:
        yield
    except MemoryError:
        raise CustomLifeException(f"there is not enough memory to read {printable(name)}") from None
