"""The disk cache, which holds machine code and the slow results of reading large rules.

An entry's name is a digest of all that its value depends on, so machines and versions can share one
folder. An entry carries a checksum, and a damaged one is made again. If the folder cannot be written,
nothing is kept and no error is raised.
"""

import hashlib
import os
import pickle
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite
import numpy as np

from lifeloom.errors import CustomLifeException
from lifeloom.runtime.files import atomic_write

Value = TypeVar("Value")

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_SECONDS_WORTH_KEEPING = 0.03
"""By default, `cached_on_disk` does not keep a value that took less time than this to make."""
_MOST_REMEMBERED_VALUES = 300
"""Past this number of values, `cached_on_disk` deletes the oldest."""
_MOST_ENTRY_BYTES = 2**24


def folder() -> Path:
    """Return the cache's folder, which may not exist yet."""
    if chosen := os.environ.get("LIFELOOM_CACHE"):
        return Path(chosen).absolute()
    import platformdirs

    return platformdirs.user_cache_path("lifeloom", appauthor=False)


def digest(key: object) -> str:
    """Return a hash of a key in hexadecimal. Keys that differ must differ in their `repr`."""
    return hashlib.sha256(repr(key).encode()).hexdigest()[:32]


@cache
def code_digest(*packages: str) -> str:
    """Return a digest of the versions of Python, NumPy and llvmlite, and of some subpackages' source."""
    root, sources = Path(__file__).parents[1], hashlib.sha256()
    for path in sorted(path for each in packages for path in (root / each).rglob("*.py")):
        sources.update(path.read_bytes())
    return digest(
        (sys.version, object.__basicsize__, np.__version__, llvmlite.__version__, sources.digest())
    )


# The source is read on import, because an upgrade may replace it while this program is running.
COMPILER_DIGEST, _RULES_DIGEST = code_digest("jit"), code_digest("rules", "engines")


def read(entry: str) -> Any:
    """Return an entry's value, or None if the entry is missing or damaged."""
    try:
        content = (folder() / entry).read_bytes()
    except OSError:
        return None
    checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    return pickle.loads(payload) if _checksum(entry, payload) == checksum else None


def write(entry: str, value: object) -> None:
    """Store a value as an entry. Do nothing if it is too large, or if the folder cannot be written."""
    if len(payload := pickle.dumps(value)) <= _MOST_ENTRY_BYTES:
        with suppress(OSError, CustomLifeException), atomic_write(_path_to_write(entry)) as file:
            file.write(_checksum(entry, payload) + payload)


def claim(entry: str) -> Path | None:
    """Create an empty entry and return its path. Only the first process to try gets it; others get None."""
    with suppress(OSError):
        (path := _path_to_write(entry)).touch(exist_ok=False)
        return path
    return None


def cached_on_disk(key: object, make: Callable[[], Value], always_store: bool = False) -> Value:
    """Return `make()`, from the cache if it is there. It must depend only on `key` and on lifeloom's code.

    A new value is stored if it was slow to make, or if `always_store` is set.
    """
    entry = f"rules/{digest((COMPILER_DIGEST, _RULES_DIGEST, key))}"
    if (kept := read(entry)) is not None:
        return cast(Value, kept[0])
    start, value = time.thread_time(), make()
    if always_store or time.thread_time() - start > _SECONDS_WORTH_KEEPING:
        write(entry, [value])
        with suppress(OSError):
            entries = sorted((folder() / "rules").iterdir(), key=os.path.getmtime)
            for old in entries[:-_MOST_REMEMBERED_VALUES]:
                old.unlink()
    return value


def _checksum(entry: str, payload: bytes) -> bytes:
    """Return an entry's checksum. It covers the name, to detect a file that was copied over another."""
    return hashlib.sha256(entry.encode() + payload).digest()


def _path_to_write(entry: str) -> Path:
    """Return an entry's path, after making its folders, which only this user may read."""
    path = folder() / entry
    for each in (folder(), path.parent):
        each.mkdir(parents=True, exist_ok=True, mode=0o700)
    return path
