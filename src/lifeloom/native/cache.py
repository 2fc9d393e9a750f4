"""The disk cache of machine code, and of what is made from large rules.

An entry is named by all that went into it, so machines and versions can share a folder. It carries a
checksum, and is simply made again if it is unusable. A folder that cannot be written is no error.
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
from lifeloom.files import replacing

Value = TypeVar("Value")

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_WORTH_KEEPING = 0.03  # seconds of work
_MOST_REMEMBERED = 300  # values, of which the oldest make way
_LARGEST = 2**24  # bytes


def folder() -> Path:
    """Where the cache is."""
    if chosen := os.environ.get("LIFELOOM_CACHE"):
        return Path(chosen).absolute()
    import platformdirs

    return platformdirs.user_cache_path("lifeloom", appauthor=False)


def digest(key: object) -> str:
    """A name for a key, whose `repr` must say all about it."""
    return hashlib.sha256(repr(key).encode()).hexdigest()[:32]


@cache
def toolchain(*packages: str) -> str:
    """A digest of Python, NumPy and LLVM, and of the source of some of lifeloom's packages."""
    root, sources = Path(__file__).parents[1], hashlib.sha256()
    for path in sorted(path for each in packages for path in (root / each).rglob("*.py")):
        sources.update(path.read_bytes())
    return digest(
        (sys.version, object.__basicsize__, np.__version__, llvmlite.__version__, sources.digest())
    )


# These are read now, as an upgrade may replace the files of a program that is running.
COMPILERS, _RULES = toolchain("native"), toolchain("rules", "engines")


def read(entry: str) -> Any:
    """An entry's value; None, if it is missing or damaged."""
    try:
        content = (folder() / entry).read_bytes()
    except OSError:
        return None
    checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    return pickle.loads(payload) if _checksum(entry, payload) == checksum else None


def write(entry: str, value: object) -> None:
    """Keep a value, if it can be kept."""
    if len(payload := pickle.dumps(value)) <= _LARGEST:
        with suppress(OSError, CustomLifeException), replacing(_prepared(entry)) as file:
            file.write(_checksum(entry, payload) + payload)


def claim(entry: str) -> Path | None:
    """A new, empty entry. Of all the processes that ask for it, only one gets it."""
    with suppress(OSError):
        (path := _prepared(entry)).touch(exist_ok=False)
        return path
    return None


def remembered(key: object, make: Callable[[], Value], however_quick: bool = False) -> Value:
    """A value that depends only on a key and on lifeloom's code, from disk if it is slow to make."""
    entry = f"rules/{digest((COMPILERS, _RULES, key))}"
    if (kept := read(entry)) is not None:
        return cast(Value, kept[0])
    start, value = time.thread_time(), make()
    if however_quick or time.thread_time() - start > _WORTH_KEEPING:
        write(entry, [value])
        with suppress(OSError):
            entries = sorted((folder() / "rules").iterdir(), key=os.path.getmtime)
            for old in entries[:-_MOST_REMEMBERED]:
                old.unlink()
    return value


def _checksum(entry: str, payload: bytes) -> bytes:
    """With the name in it, so that a whole entry in another's place is found out too."""
    return hashlib.sha256(entry.encode() + payload).digest()


def _prepared(entry: str) -> Path:
    path = folder() / entry
    for each in (folder(), path.parent):
        each.mkdir(parents=True, exist_ok=True, mode=0o700)
    return path
