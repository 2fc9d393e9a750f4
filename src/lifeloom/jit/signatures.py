"""The types of a loop's arguments, as plain data that JSON can hold. Such a type is called a *kind*.

| Kind | Argument |
|---|---|
| `"int64"` | A number |
| `"uint32 3d"` | A contiguous array that can be written |
| `"bool 1d strided fixed"` | An array that is not contiguous (`strided`) and is read-only (`fixed`) |
| `["module:Name", kind, ...]` | A tuple of that class, with items of those kinds |
"""

from collections.abc import Iterator
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

ArgumentType = str | list[Any]
"""The kind of one argument, in one of the forms above."""

CONTIGUOUS, WRITEABLE = 0x1, 0x400
"""These are the bits of a NumPy array's flags that compiled code depends on."""

_WORDS_FOR_UNSET_FLAGS = {CONTIGUOUS: "strided", WRITEABLE: "fixed"}
_PYTHON_NUMBERS = ((bool, "bool"), (int, "int64"), (float, "float64"))


class ArrayType(NamedTuple):
    """The properties of an array that a loop is compiled for."""

    dtype: str
    dimensions: int
    flags: int

    @classmethod
    def parse(cls, argument_type: str) -> "ArrayType | None":
        """Parse the kind of an array. Return None if the text is the kind of a number."""
        dtype, *words = argument_type.split()
        if not words:
            return None
        flags = sum(flag for flag, word in _WORDS_FOR_UNSET_FLAGS.items() if word not in words)
        return cls(dtype, int(words[0].removesuffix("d")), flags)

    def __str__(self) -> str:
        words = [word for flag, word in _WORDS_FOR_UNSET_FLAGS.items() if not self.flags & flag]
        return " ".join([self.dtype, f"{self.dimensions}d", *words])


def type_of(value: object) -> ArgumentType:
    """Return the kind of a number, an array of numbers, or a tuple of such things."""
    if isinstance(value, tuple):
        return [name_of(type(value)), *map(type_of, value)]
    if isinstance(value, np.ndarray | np.generic):
        dtype = value.dtype
        if dtype.kind not in "biuf" or not dtype.isnative:
            raise TypeError(f"compiled code cannot take data of type {dtype}")
        if isinstance(value, np.generic):
            return dtype.name
        return str(ArrayType(dtype.name, value.ndim, value.flags.num))
    for python_type, argument_type in _PYTHON_NUMBERS:
        if isinstance(value, python_type):
            return argument_type
    raise TypeError(f"compiled code cannot take a {type(value).__name__}")


def classes_of(value: object) -> Iterator[object]:
    """Yield a value's class, followed by an array's dtype or by the `classes_of` a tuple's items."""
    yield type(value)
    if isinstance(value, np.ndarray):
        yield value.dtype
    elif isinstance(value, tuple):
        for item in value:
            yield from classes_of(item)


def field_names_in(argument_type: ArgumentType) -> Iterator[tuple[str, ...]]:
    """Yield the field names of each tuple in a kind. A plain tuple has none."""
    if isinstance(argument_type, list):
        yield getattr(import_by_name(argument_type[0]), "_fields", ())
        for item in argument_type[1:]:
            yield from field_names_in(item)


def name_of(thing: Any) -> str:
    """Return the `module:name` by which another process can import a class or a function."""
    return f"{thing.__module__}:{thing.__qualname__}"


def import_by_name(name: str) -> Any:
    """Import and return the class or function that a `module:name` refers to."""
    module, _, attribute = name.partition(":")
    return getattr(import_module(module), attribute)
