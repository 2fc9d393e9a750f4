"""Writing a file so that a failure leaves the old one whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from lifeloom.errors import CustomLifeException

PathLike = str | os.PathLike[str]


def as_path(path: PathLike) -> Path:
    """A user's path, with `~` expanded."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise CustomLifeException(f"a file name must be a string or a path, not {path!r:.60}")
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's version raises on "~name.rle")


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` only once it is complete and on disk."""
    target = Path(os.path.realpath(as_path(path)))  # write through a link, not over it
    draft = target.parent / f".lifeloom-{secrets.token_hex(6)}.tmp"
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise CustomLifeException(f"cannot write {path}: it is read-only or not a plain file")
        file = draft.open("xb")
        try:
            with file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise CustomLifeException(f"cannot write {path}: {error.strerror or error}") from None
