"""Writing a file so that a failure leaves the old one whole."""

import errno
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from lifeloom import partly_read
from lifeloom.errors import CustomLifeException

PathLike = str | os.PathLike[str]

_MOST_LINKS = 40
_RETRY_SECONDS = (0.01, 0.03, 0.1, 0.3, 0.5, 1)


def as_path(path: PathLike) -> Path:
    """A user's path, with `~` expanded."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise CustomLifeException(f"a file name must be a string or a path, not {path!r:.60}")
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's version raises on "~name.rle")


def is_stream(path: PathLike) -> bool:
    """Whether a path names a device, a pipe, or a file that is already open, as /dev/stdout does."""
    target = as_path(path)
    special = target.exists() and not (target.is_file() or target.is_dir())
    return special or _descriptor(target) is not None


def check_writable(path: PathLike) -> None:
    """Refuse now, before any long work, a path that `replacing` would refuse."""
    with _explained(path):
        if (descriptor := _descriptor(as_path(path))) is not None:
            os.write(descriptor, b"")
        elif is_stream(path):  # opening and closing a pipe would send its reader away
            _check_permission(as_path(path))
        else:
            with _draft(path):
                pass


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` only once it is complete and on disk.

    A stream cannot be replaced, and is written in place.
    """
    with _explained(path):
        if is_stream(named := as_path(path)):
            descriptor = _descriptor(named)  # opened anew, it would lose its position
            with (
                named.open("wb")
                if descriptor is None
                else os.fdopen(os.dup(descriptor), "wb") as file
            ):
                yield file
            return
        with _draft(path) as (draft, target):
            with draft.open("wb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            _move(draft, target)


@contextmanager
def _explained(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CustomLifeException(f"cannot write {path}: {error.strerror or error}") from error


@contextmanager
def _draft(path: PathLike) -> Iterator[tuple[Path, Path]]:
    """A new empty file that lasts until the block ends, and the file that it is to replace."""
    target = Path(os.path.realpath(as_path(path)))  # write through a link, not over it
    if not target.parent.is_dir():
        raise OSError(f"there is no folder {target.parent}")
    if target.is_dir():
        raise OSError("it is a folder")
    if target.exists():
        _check_permission(target)
        partly_read.check_replaceable(target)
    draft = target.parent / f".lifeloom-{secrets.token_hex(6)}.tmp"
    draft.touch(exist_ok=False)
    try:
        yield draft, target
    finally:
        draft.unlink(missing_ok=True)


def _check_permission(path: Path) -> None:
    if not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only")


def _descriptor(path: Path) -> int | None:
    """The number of the open file that a path leads to: 1 for /dev/stdout."""
    for _ in range(_MOST_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            return int(path.name) if path.exists() else None
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


def _move(draft: Path, target: Path) -> None:
    """Windows refuses while a reader, such as a virus scanner, holds either file."""
    for pause in _RETRY_SECONDS:
        try:
            draft.replace(target)
            return
        except PermissionError:
            time.sleep(pause)
    draft.replace(target)
