"""Checks of the numbers and option names that users pass in."""

import operator
from collections.abc import Iterable
from typing import Any

from lifeloom.errors import CustomLifeException
from lifeloom.text import format_number, format_number_above


def whole_number(value: Any, name: str, least: int | None = None, most: int | None = None) -> int:
    """Check that the argument `name` is an integer from `least` to `most`, and return it as an `int`.

    Floats and bools are refused, as they are usually mistakes.
    """
    if isinstance(value, bool) or not hasattr(value, "__index__") or getattr(value, "ndim", None):
        raise CustomLifeException(f"{name} must be a whole number (an int), not {value!r:.60}")
    number = operator.index(value)
    if least is not None and number < least:
        raise CustomLifeException(f"{name} must be at least {least:,}, not {format_number(number)}")
    if most is not None and number > most:
        raise CustomLifeException(
            f"{name} is {format_number_above(number, most)}, past the limit of {format_number(most)}"
        )
    return number


def generation_count(value: Any, name: str, least: int = 0, most: int | None = None) -> int:
    """Check and return a count as `whole_number` does, but also accept a whole float such as `1e3`.

    A float above 2^53 is refused, as it may not be exactly the number that was meant.
    """
    if type(value) is int and value >= least and most is None:
        return value
    if isinstance(value, float) and value.is_integer():
        if abs(value) > 2**53:
            raise CustomLifeException(
                f"{name} is {value}, too large to be exact as a float; write it like 10**20"
            )
        value = int(value)
    return whole_number(value, name, least, most)


def check_names(given: Iterable[str], known: type) -> None:
    """Refuse any keyword in `given` that is not a key of `known`, a `TypedDict` of options."""
    for name in given:
        if name not in known.__annotations__:
            raise CustomLifeException(
                f"unknown option {name!r}; there are {', '.join(known.__annotations__)}"
            )
