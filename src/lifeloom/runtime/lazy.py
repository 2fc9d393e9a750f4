"""A property that is worked out once.

`functools.cached_property` holds one lock for a whole class on Python 3.11. Threads then wait for each
other's unrelated values, and a child that is forked meanwhile waits for ever.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class lazy(Generic[Value]):
    """Keeps a method's first result in the object, in the method's place."""

    def __init__(self, method: Callable[[Any], Value]) -> None:
        self._method, self.__doc__ = method, method.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self._method.__name__] = self._method(instance)
        return value
