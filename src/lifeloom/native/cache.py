"""The disk cache of compiled functions.

Numba's own cache misses edits to the other files that a function uses, runs whatever a damaged file
holds, and fails when no folder is writable. This one takes its place in the dispatcher: an entry is
named by all that went into it, carries a checksum, and is simply compiled again if it is unusable.
"""

import hashlib
import inspect
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core import config, serialize
from numba.core.compiler import CompileResult

from lifeloom.errors import CustomLifeException
from lifeloom.files import replacing

_CHECKSUM_BYTES = hashlib.sha256().digest_size


class MachineCodeCache:
    """What a Numba dispatcher asks of its cache, for one function."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        chosen = os.environ.get("LIFELOOM_CACHE")
        self.cache_path = Path(chosen) if chosen else platformdirs.user_cache_path("lifeloom")

    def load_overload(self, signature: Any, context: Any) -> Any:
        """The function's machine code for these argument types, or None."""
        try:
            entry = self._path(signature, context).read_bytes()
        except OSError:
            return None
        checksum, payload = entry[:_CHECKSUM_BYTES], entry[_CHECKSUM_BYTES:]
        if hashlib.sha256(payload).digest() != checksum:
            return None
        return CompileResult._rebuild(context, *pickle.loads(payload))

    def save_overload(self, signature: Any, result: Any) -> None:
        """Keep new machine code, if the cache folder can be written."""
        payload = serialize.dumps(result._reduce())
        with suppress(OSError, CustomLifeException):
            self.cache_path.mkdir(parents=True, exist_ok=True, mode=0o700)
            with replacing(self._path(signature, result.target_context)) as file:
                file.write(hashlib.sha256(payload).digest() + payload)

    def _path(self, signature: Any, context: Any) -> Path:
        toolchain = (sys.version, numba.__version__, np.__version__, config.BOUNDSCHECK)
        options = [_source_digest(str(path)) for path in sorted(Path(__file__).parent.glob("*.py"))]
        machine = context.codegen().magic_tuple()
        key = repr((toolchain, options, machine, signature, list(_ingredients(self._function))))
        digest = hashlib.sha256(key.encode()).hexdigest()[:24]
        return self.cache_path / f"{self._function.__name__.strip('_')}-{digest}"


def _ingredients(function: Callable[..., Any]) -> Iterator[object]:
    """The source file of a function and the constants that it names, then those of its callees."""
    yield _source_digest(inspect.getfile(function))
    for name in function.__code__.co_names:
        value = function.__globals__.get(name)
        if isinstance(value, int | float | tuple | np.generic):
            yield value
        elif isinstance(value, np.ndarray):
            yield value.tobytes()
        elif callee := getattr(value, "py_func", None):
            yield from _ingredients(callee)


@cache
def _source_digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()
