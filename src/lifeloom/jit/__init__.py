"""Compiling lifeloom's inner loops to machine code, and calling them.

| Word | Its meaning in this package |
|---|---|
| loop | A Python function marked `@compiled`, which Numba compiles. It is the same for every rule. |
| kernel | A function of vector instructions that steps cells under one rule. llvmlite compiles it. |
| kind | The type of an argument, as plain data. |
| call | A loop's name and its arguments' kinds, as JSON. Each call is compiled separately. |
| worker | A child process that compiles calls. |

Start reading at the module `loop` for loops, and at `vectors` for kernels.

Loops allocate nothing: their callers pass them NumPy arrays. So their machine code does not need Numba in
order to run, and llvmlite alone loads it from the disk cache. Loops release the GIL and cannot see Ctrl-C,
so each call must do a bounded amount of work.
"""

import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from lifeloom.jit.decorators import Inlined
from lifeloom.jit.loading import load_or_compile
from lifeloom.jit.loop import Loop

Array = np.ndarray[tuple[Any, ...], np.dtype[Any]]
Function = TypeVar("Function", bound=Callable[..., Any])

CACHE_LINE = 64

# Numba turns a mix of signed and unsigned 64-bit integers into a float, so loops cast what they load.
signed = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint64)


def compiled(function: Function) -> Function:
    """Compile a function that Python calls, and keep its machine code on disk."""
    return cast(Function, Loop(function, load_or_compile))


def inlined(function: Function) -> Function:
    """Compile a function into the compiled functions that call it. Python cannot call it."""
    return cast(Function, Inlined(function))


def aligned_zeros(shape: tuple[int, ...], dtype: type[np.generic]) -> Array:
    """Return an array of zeros that starts on a cache line, so that no vector straddles two lines."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.zeros(size + CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % CACHE_LINE
    return raw[start : start + size].view(dtype).reshape(shape)
