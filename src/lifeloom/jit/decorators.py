"""Marking a function for Numba to compile, without the slow import of Numba."""

import enum
from collections.abc import Callable, Iterator
from functools import update_wrapper
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from lifeloom.jit.signatures import name_of


class Inlined:
    """A Python function that is compiled into the compiled functions that call it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        update_wrapper(self, function)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        raise TypeError(f"only compiled code can call {self.function.__name__}")

    def fingerprint(self) -> list[object]:
        """Return all that Numba reads to compile this function, for use in a cache key.

        That is its bytecode, and the constants and functions that the bytecode refers to. Source files
        would not do, because one may have been replaced since it was imported.
        """
        return list(_fingerprint(self, (), set()))


Specialization = Callable[[tuple[Any, ...]], Any]
"""A loop, compiled for some types of argument. It takes a tuple, and gives `NotImplemented` for others."""
Specializer = Callable[[Inlined, tuple[Any, ...]], Specialization]
"""A function that compiles a loop for the types of some arguments."""


def _fingerprint(value: Any, names: tuple[str, ...], seen: set[object]) -> Iterator[object]:
    """Yield the parts of a value that compiled code depends on.

    `names` are the global and attribute names in the function that refers to the value. Of a module, only
    those attributes count. `seen` stops the recursion where functions or modules refer to each other.
    """
    if isinstance(value, Inlined):
        function = value.function
        yield name_of(function)
        if value not in seen:
            seen.add(value)
            names, scope = function.__code__.co_names, function.__globals__
            used = [scope[name] for name in names if name in scope]
            yield from _fingerprint((function.__code__, function.__defaults__, *used), names, seen)
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_varnames
        yield from _fingerprint(value.co_consts, names, seen)
    elif isinstance(value, ModuleType) and value.__name__ != "numpy" and value not in seen:
        seen.add(value)
        used = [vars(value)[name] for name in names if name in vars(value)]
        yield from _fingerprint(tuple(used), names, seen)
        seen.remove(value)
    elif isinstance(value, tuple):
        yield len(value), getattr(value, "_fields", None)
        for item in value:
            yield from _fingerprint(item, names, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    elif isinstance(value, enum.EnumType):
        yield list(value)
    elif isinstance(value, int | float | str | bytes | np.generic | np.dtype):
        yield value
    else:
        yield getattr(value, "__name__", None), getattr(value, "_fields", None)
