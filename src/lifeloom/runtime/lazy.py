"""The `lazy` decorator, for a property that is computed only once.

`functools.cached_property` holds one lock for a whole class on Python 3.11. Threads then wait for each
other's unrelated values, and a child that is forked meanwhile waits for ever.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class lazy(Generic[Value]):
    """Makes a method into a property that is computed on first use, and then stored on the instance."""

    def __init__(self, method: Callable[[Any], Value]) -> None:
        self._method, self.__doc__ = method, method.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self._method.__name__] = self._method(instance)
        return value
