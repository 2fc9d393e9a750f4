"""From a source, as a user names it, to a pattern."""

import difflib
import gzip
import io
import zlib
from pathlib import Path
from typing import BinaryIO

from lifeloom import limits
from lifeloom.errors import CustomLifeException, printable
from lifeloom.files import PathLike, as_path
from lifeloom.formats import apgcodes, soups
from lifeloom.formats.detection import detect
from lifeloom.formats.document import Document
from lifeloom.pattern import Pattern
from lifeloom.rules import Rule

BUNDLED = Path(__file__).parents[1] / "patterns"

_KINDS = ("Still life", "Oscillator", "Spaceship", "Methuselah", "Gun", "Growth")
_GZIP_MAGIC = b"\x1f\x8b"
_USUAL_BYTES = 2**24


def bundled() -> dict[str, Path]:
    """The files of the bundled patterns, by name."""
    return {path.stem: path for path in sorted(BUNDLED.iterdir())}


def catalogue() -> dict[str, Pattern]:
    """The bundled patterns by name, like with like."""
    patterns = {name: read_bytes(path.read_bytes(), name) for name, path in bundled().items()}
    return dict(
        sorted(
            patterns.items(),
            key=lambda entry: _KINDS.index(entry[1].about.comments[0].partition(":")[0]),
        )
    )


def read(source: PathLike) -> Pattern:
    """The pattern in a file; or, if there is no such file, with that bundled name, apgcode or soup id."""
    path, name = as_path(source), str(source)
    try:
        with path.open("rb") as file:
            if path.is_file():
                _check_size(path.stat().st_size, name)
            return read_stream(file, name)
    except OSError as error:
        reason = error.strerror or error
        unreadable = isinstance(error, PermissionError)

    plain = "-".join(name.lower().replace("_", " ").split())
    if not unreadable:
        if plain in bundled():
            return read_bytes(bundled()[plain].read_bytes(), name)
        if apgcodes.APGCODE.fullmatch(name):
            return apgcodes.read(name)
        if found := soups.SOUP_ID.fullmatch(name):
            return soups.soup(found[1], int(found[2]), Rule.parse(found[3] or "Life"))
    similar = difflib.get_close_matches(plain[:100], bundled(), 1)
    advice = (
        f"did you mean the bundled '{similar[0]}'?"
        if similar
        else "'lifeloom patterns' lists the bundled names"
    )
    raise CustomLifeException(f"cannot read {printable(name):.300}: {reason}; {advice}")


def read_stream(stream: BinaryIO, name: str) -> Pattern:
    """The pattern in an open file."""
    return read_bytes(stream.read(limits.FILE_BYTES + 1), name)


def read_bytes(data: bytes, name: str) -> Pattern:
    """The pattern in a file's content, which may be gzipped. Errors call it `name`."""
    _check_size(len(data), name)
    document = Document(_unzipped(data, name) if data.startswith(_GZIP_MAGIC) else data, name)
    reader, start = detect(document)
    return reader(document, start)


def _unzipped(data: bytes, name: str) -> bytes:
    try:
        with gzip.open(io.BytesIO(data)) as file:
            content = file.read(_USUAL_BYTES)
            size = len(content)
            while chunk := file.read(2**20):  # measure a large one before keeping it
                size += len(chunk)
                _check_size(size, name)
        return content if size == len(content) else gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as error:
        raise CustomLifeException(f"{printable(name)} is a damaged gzip file: {error}") from None


def _check_size(size: int, name: str) -> None:
    limits.check(
        size, limits.FILE_BYTES, f"bytes in {printable(name)}", "macrocell files are smaller"
    )
