"""The versions of Python, NumPy, Numba and llvmlite that are tested, and the check on any others.

Lifeloom installs with later versions than it was tested with. One of those could make wrong machine code
without raising an error, so it must pass the `known_answers` before it compiles anything else.
"""

import sys
from functools import cache

import llvmlite
import numba
import numpy as np

from lifeloom.jit import cache as disk_cache
from lifeloom.jit.decorators import Specializer
from lifeloom.jit.machine import BOUNDS_CHECKED, HOST

TESTED = {"Python": "3.11", "NumPy": "2.4", "Numba": "0.68.1", "llvmlite": "0.50.0"}
"""All of `.ci/run` passes with these versions.

Python and NumPy keep the layout of their objects within a minor version. Numba and llvmlite promise
nothing about their internals, so their versions are exact.
"""

ADVICE = (
    f"to use the tested versions, run this under Python {TESTED['Python']}: pip install "
    f'"numpy=={TESTED["NumPy"]}.*" numba=={TESTED["Numba"]} llvmlite=={TESTED["llvmlite"]}'
)


@cache
def find_problem(specialize: Specializer) -> str | None:
    """Return why a way of compiling cannot be trusted with the installed versions, or None if it can.

    A pass is recorded in the disk cache, so that later processes need not repeat the check.
    """
    untested = [
        f"{name} {version}" for name, version in _installed().items() if version != TESTED[name]
    ]
    if not untested:
        return None
    key = disk_cache.COMPILER_DIGEST, HOST, BOUNDS_CHECKED, untested, specialize.__module__
    entry = f"checked-{disk_cache.digest(key)}"
    if disk_cache.read(entry):
        return None
    from lifeloom.jit import known_answers

    try:
        known_answers.check(specialize)
    except Exception as error:  # Code that could not be checked cannot be trusted either.
        return f"code compiled with {', '.join(untested)} failed lifeloom's check ({error!s:.150})"
    disk_cache.write(entry, True)
    return None


def _installed() -> dict[str, str]:
    # The flags mark a free-threaded or debugging build of Python.
    python = f"{sys.version_info.major}.{sys.version_info.minor}{getattr(sys, 'abiflags', '')}"
    return {
        "Python": python,
        "NumPy": ".".join(np.__version__.split(".")[:2]),
        "Numba": numba.__version__,
        "llvmlite": llvmlite.__version__,
    }
