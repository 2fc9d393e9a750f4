"""Checking users' paths, and saving files atomically, so that a failure leaves the old file whole."""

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

_MAX_LINKS = 40
"""How many symbolic links in a row are followed, which is also Linux's limit."""
_RETRY_SECONDS = (0.01, 0.03, 0.1, 0.3, 0.5, 1)
"""The pauses between attempts to replace a file that another program has open."""

_ON_WINDOWS = os.name == "nt"
_FORBIDDEN_ON_WINDOWS = re.compile(r'[<>:"|?*\x00-\x1f]')
_WINDOWS_DEVICE = re.compile(r"(?i)CON|CONIN\$|CONOUT\$|NUL|AUX|PRN|(COM|LPT)[1-9¹²³]")


def as_path(path: PathLike) -> Path:
    """Check a user's file name, and return it as a `Path` with `~` expanded."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise CustomLifeException(f"a file name must be a string or a path, not {path!r:.60}")
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's version raises on "~name.rle")


def is_stream(path: PathLike) -> bool:
    """Return whether a path names a device, a pipe, or a file that is already open, as /dev/stdout does."""
    target = as_path(path)
    if _is_windows_pipe(target):
        return True
    special = target.exists() and not (target.is_file() or target.is_dir())
    return special or _descriptor(target) is not None


def is_broken_pipe(error: BaseException) -> bool:
    """Return whether an error from writing to a pipe means that the pipe's reader has gone."""
    if _ON_WINDOWS and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None  # An error with a file name comes from opening.
    return isinstance(error, BrokenPipeError)


def check_writable(path: PathLike) -> None:
    """Refuse a path that `replacing` would refuse. Call this before long work whose result goes there."""
    if _is_windows_pipe(as_path(path)):
        return
    with _explaining_errors(path):
        _check_windows_name(as_path(path))
        if (descriptor := _descriptor(as_path(path))) is not None:
            os.write(descriptor, b"")
        elif is_stream(path):  # Opening and closing a pipe would end its reader's input.
            _check_permission(as_path(path))
        else:
            with _temporary_file(path):
                pass


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Open a binary file to write, which replaces `path` only once it is complete and on disk.

    A stream (see `is_stream`) cannot be replaced, and is written directly.
    """
    with _explaining_errors(path):
        if _is_windows_pipe(expanded := as_path(path)):
            with _windows_pipe(expanded) as pipe:
                yield pipe
            return
        _check_windows_name(expanded)
        if is_stream(expanded):
            descriptor = _descriptor(expanded)  # Opening the file again would lose its position.
            with (
                expanded.open("wb")
                if descriptor is None
                else os.fdopen(os.dup(descriptor), "wb") as file
            ):
                yield file
            return
        with _temporary_file(path) as (temporary, target):
            with temporary.open("wb") as file:
                if target.exists():
                    shutil.copymode(target, temporary)
                yield file
                file.flush()
                os.fsync(file.fileno())
            _replace_with_retries(temporary, target)


@contextmanager
def _explaining_errors(path: PathLike) -> Iterator[None]:
    """Turn an `OSError` in the block into a message that says why `path` cannot be written."""
    try:
        yield
    except OSError as error:
        raise CustomLifeException(f"cannot write {path}: {error.strerror or error}") from error


@contextmanager
def _temporary_file(path: PathLike) -> Iterator[tuple[Path, Path]]:
    """Check that `path` can be replaced, and create an empty temporary file beside it.

    Yield the temporary file's path and the real path of the target. The temporary file is removed when
    the block ends, unless it has been moved.
    """
    target = Path(os.path.realpath(as_path(path)))  # Replace a link's target, not the link.
    if not target.parent.is_dir():
        raise OSError(f"there is no folder {target.parent}")
    if target.is_dir():
        raise OSError("it is a folder")
    temporary = target.parent / _temporary_name(target.name)
    try:
        temporary.touch(exist_ok=False)
    except OSError as error:
        # The folder exists and the characters are allowed, so only the length can be at fault.
        if _ON_WINDOWS and error.errno in (errno.ENOENT, errno.EINVAL):
            raise OSError("its name or its whole path is too long") from error
        raise
    try:
        with suppress(FileNotFoundError):
            target.stat()  # Unlike `exists`, this raises if the name has too many bytes.
            _check_permission(target)
            partly_read.check_replaceable(target)
        yield temporary, target
    finally:
        temporary.unlink(missing_ok=True)


def _temporary_name(name: str) -> str:
    """Return a random file name that is at least as long as `name`, and has the same punctuation.

    Each file system has its own limits: a memory stick may refuse `?` even on Linux. A file system that
    would refuse `name` then refuses the temporary file too, before the work rather than after.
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
    """Return whether a path names a pipe on Windows.

    Only the name is examined, because asking the system about a pipe uses up its reader's connection.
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
    """Return the file descriptor that a path leads to, such as 1 for /dev/stdout, or else None."""
    for _ in range(_MAX_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            return int(path.name) if path.exists() else None
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


def _replace_with_retries(temporary: Path, target: Path) -> None:
    """Move a temporary file over its target, and retry for about two seconds if that is refused.

    Windows refuses while another program, such as a virus scanner, has either file open.
    """
    for pause in _RETRY_SECONDS:
        try:
            temporary.replace(target)
            return
        except PermissionError:
            time.sleep(pause)
    temporary.replace(target)
