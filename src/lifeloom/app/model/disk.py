"""Detects that a file has changed on disk since the window read or wrote it."""

import hashlib
import stat
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from lifeloom import limits
from lifeloom.errors import CustomLifeException
from lifeloom.text import printable

_OUTDATED = (-1, -1)
"""A (time, size) status that no real file has, so that it never matches the disk."""


@dataclass(frozen=True)
class FileVersion:
    """A fingerprint of a file's content at one time."""

    path: Path
    status: tuple[int, int] | None
    """The file's modification time and size, or None if there was no file."""
    digest: str | None
    """A hash of the file's bytes: an empty string if there was no file, and None if it is unknown."""

    @classmethod
    def of(cls, path: Path) -> Self:
        """Return the version that is on disk now. This reads the whole file."""
        status = _status(path)
        if status is None:
            return cls(path, None, "")
        _, size = status
        if size <= limits.FILE_BYTES:
            with suppress(OSError), path.open("rb") as file:
                return cls(path, status, hashlib.file_digest(file, "sha256").hexdigest())
        return cls(path, status, str(status))  # The file is too large or cannot be read.

    def seems_current(self) -> bool:
        """Return whether the file still has this version's time and size. No bytes are read."""
        return _status(self.path) == self.status

    def rechecked(self) -> Self:
        """Hash the file again, and return this version with `seems_current` true only if it matches."""
        found = self.of(self.path)
        return found if found.digest == self.digest else replace(self, status=_OUTDATED)

    def is_of(self, path: Path) -> bool:
        """Return whether a path leads to this version's file, by whatever name or link."""
        try:
            return self.path.samefile(path)
        except OSError:
            return False


class FileChanged(CustomLifeException):
    """A write was refused, because it would replace content that the user has not seen."""

    def __init__(self, found: FileVersion, certain: bool = True) -> None:
        super().__init__(
            f"{printable(found.path.name)} {'has' if certain else 'may have'} changed on disk "
            "since you opened or saved it here"
        )
        self.found = found
        """The version on disk, which the user may agree to replace."""


def _status(path: Path) -> tuple[int, int] | None:
    """Return the modification time and size of a regular file, or None for anything else."""
    with suppress(OSError):
        status = path.stat()
        if stat.S_ISREG(status.st_mode):  # Hashing a pipe would take its bytes from the reader.
            return status.st_mtime_ns, status.st_size
    return None
