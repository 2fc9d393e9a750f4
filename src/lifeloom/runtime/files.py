"""Writing a file so that a failure leaves the old one whole."""

import errno
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

from lifeloom.errors import CustomLifeException
from lifeloom.runtime import partly_read

PathLike = str | os.PathLike[str]

_MOST_LINKS = 40
_RETRY_SECONDS = (0.01, 0.03, 0.1, 0.3, 0.5, 1)

_ON_WINDOWS = os.name == "nt"
_FORBIDDEN_ON_WINDOWS = re.compile(r'[<>:"|?*\x00-\x1f]')
_WINDOWS_DEVICE = re.compile(r"(?i)CON|CONIN\$|CONOUT\$|NUL|AUX|PRN|(COM|LPT)[1-9¹²³]")


def as_path(path: PathLike) -> Path:
    """A user's path, with `~` expanded."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise CustomLifeException(f"a file name must be a string or a path, not {path!r:.60}")
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's version raises on "~name.rle")


def is_stream(path: PathLike) -> bool:
    """Whether a path names a device, a pipe, or a file that is already open, as /dev/stdout does."""
    target = as_path(path)
    if _is_windows_pipe(target):
        return True
    special = target.exists() and not (target.is_file() or target.is_dir())
    return special or _descriptor(target) is not None


def is_broken_pipe(error: BaseException) -> bool:
    """Whether the error of a write to a pipe means that the pipe's reader has gone."""
    if _ON_WINDOWS and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None  # an error with a file name comes from opening, not writing
    return isinstance(error, BrokenPipeError)


def check_writable(path: PathLike) -> None:
    """Refuse now, before any long work, a path that `replacing` would refuse."""
    if _is_windows_pipe(as_path(path)):
        return
    with _explained(path):
        _check_windows_name(as_path(path))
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
        if _is_windows_pipe(named := as_path(path)):
            with _windows_pipe(named) as pipe:
                yield pipe
            return
        _check_windows_name(named)
        if is_stream(named):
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
    draft = target.parent / _draft_name(target.name)
    try:
        draft.touch(exist_ok=False)
    except OSError as error:
        # The folder exists and the characters are allowed, so only the length can be at fault.
        if _ON_WINDOWS and error.errno in (errno.ENOENT, errno.EINVAL):
            raise OSError("its name or its whole path is too long") from error
        raise
    try:
        with suppress(FileNotFoundError):
            target.stat()  # `exists` may hide that a name has too many bytes
            _check_permission(target)
            partly_read.check_replaceable(target)
        yield draft, target
    finally:
        draft.unlink(missing_ok=True)


def _draft_name(name: str) -> str:
    """A random file name that is as long as `name`, and has the same punctuation.

    Each file system has its own limits: a memory stick may refuse `?` even on Linux. One that refuses
    `name` refuses the draft too, and so does it before the work rather than after.
    """
    punctuation = "".join(sorted({each for each in name if not each.isalnum()}))
    start, end = f".lifeloom-{secrets.token_hex(6)}", f"{punctuation}.tmp"
    return start.ljust(len(name) - len(end), "0") + end


def _check_windows_name(path: Path) -> None:
    """On Windows, refuse a name that is forbidden, or under which the data would not be found again.

    Windows takes `ab:c.rle` for a hidden part of the file `ab`, and may take `nul.rle` for a device.
    """
    if not _ON_WINDOWS or path.name == "..":
        return
    if forbidden := _FORBIDDEN_ON_WINDOWS.search(path.name):
        raise OSError(f"on Windows a file name cannot contain {forbidden[0]!r}")
    if path.name.endswith((".", " ")):
        raise OSError("on Windows a file name cannot end with a dot or a space")
    device = _WINDOWS_DEVICE.fullmatch(path.name.partition(".")[0].rstrip(" "))
    if device and not (device[0] == path.name and is_stream(path)):
        raise OSError(f"on Windows the name {device[0].upper()} is reserved for a device")


def _is_windows_pipe(path: Path) -> bool:
    """Whether a path is that of a named pipe on Windows.

    Only the name can tell, because asking the system about a pipe uses up its reader's connection.
    """
    return _ON_WINDOWS and PureWindowsPath(str(path)).drive.lower() in (r"\\.\pipe", r"\\?\pipe")


@contextmanager
def _windows_pipe(path: Path) -> Iterator[BinaryIO]:
    """Open a named pipe on Windows, so that it raises `BrokenPipeError` as pipes do elsewhere."""
    try:
        with path.open("wb") as pipe:
            yield pipe
    except OSError as error:
        if is_broken_pipe(error):
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error
        raise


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
