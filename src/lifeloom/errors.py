"""The exceptions that lifeloom raises, and the checks that most calls start with."""

import importlib
import operator
import re
from types import ModuleType
from typing import Any

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\xa0\u200b\u2028-\u202e\ud800-\udfff\ufffe\uffff]")


class CustomLifeException(Exception):
    """Any error of lifeloom's. The message says what is wrong, where, and what to do."""


class NegativeCoordinateException(CustomLifeException):
    """A cell, a grid or a finite world was given a negative coordinate."""


class CellCoordinateOutOfBoundariesException(CustomLifeException):
    """A cell lies past the right or bottom edge, or a pattern does not fit its world."""


def whole_number(value: Any, name: str, least: int | None = None, most: int | None = None) -> int:
    """`value` as a Python integer. Floats and bools are refused: they are usually mistakes."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or getattr(value, "ndim", None):
        raise CustomLifeException(f"{name} must be a whole number (an int), not {value!r:.60}")
    number = operator.index(value)
    if least is not None and number < least:
        raise CustomLifeException(f"{name} must be at least {least:,}, not {brief(number)}")
    if most is not None and number > most:
        raise CustomLifeException(f"{name} is {brief(number)}, past the limit of {brief(most)}")
    return number


def brief(number: int) -> str:
    """A number for people to read: in full if it is short, else as a power of two."""
    if abs(number) < 10**24:
        return f"{number:,}"
    power = abs(number).bit_length() - 1
    return f"{'' if number.bit_count() == 1 else 'about '}{'-' * (number < 0)}2^{power}"


def printable(text: str) -> str:
    """Text with a space for each control character and line break."""
    return _UNPRINTABLE.sub(" ", text)


def check_inside(x: int, y: int, size: tuple[int, int]) -> None:
    """Refuse a cell that is not in a finite world of this size."""
    width, height = size
    if 0 <= x < width and 0 <= y < height:
        return
    negative = x < 0 or y < 0
    error = NegativeCoordinateException if negative else CellCoordinateOutOfBoundariesException
    raise error(
        f"cell ({brief(x)}, {brief(y)}) is outside the {width} x {height} world, "
        f"which runs from (0, 0) to ({width - 1}, {height - 1})"
    )


def import_extra(module: str, extra: str) -> ModuleType:
    """An optional dependency, or an error that says how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise CustomLifeException(
            f"this needs the '{extra}' extra ({error}); "
            f'in a clone of lifeloom, run: pip install ".[{extra}]"'
        ) from None
