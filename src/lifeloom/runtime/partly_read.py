"""Remembering the files of which only a part was read, so that no save destroys the rest.

A file is known by its content, and not by its name. So it is protected however it was read (by name,
through a pipe or as text) and whatever is made of its pattern, and no longer once it has been changed.
"""

import zlib
from pathlib import Path

_BYTES_AT_ONCE = 2**20
_unread: dict[int, dict[int, str]] = {}
"""What was not read of each file, by the file's size and then by its checksum."""


def remember(content: bytes, unread: str) -> None:
    """Protect any file with this content. `unread` names what was passed over, such as "more cells"."""
    _unread.setdefault(len(content), {})[zlib.crc32(content)] = unread


def check_replaceable(path: Path) -> None:
    """Raise `OSError` if this process has read only a part of an existing file."""
    if not (same_size := _unread.get(path.stat().st_size)):
        return
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(_BYTES_AT_ONCE):
            checksum = zlib.crc32(chunk, checksum)
    if checksum in same_size:
        raise OSError(
            f"that would destroy what was not read from it ({same_size[checksum]}); "
            "save under another name"
        )
