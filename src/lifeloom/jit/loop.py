"""A loop, which is a `@compiled` function, as its callers in Python see it.

A loop has one specialization for each combination of argument types that it has been called with. A
call tries them in turn, and gets another if none takes the arguments. The module `loading` supplies them.
"""

import inspect
from collections.abc import Callable
from typing import Any

from lifeloom.jit.decorators import Inlined, Specialization, Specializer
from lifeloom.jit.signatures import import_by_name, name_of

COMPILING_MESSAGE = "lifeloom: compiling for this machine (a few seconds, on a feature's first use)"

CALLS_SEEN: list[str] = []
"""This lists the calls that this process has needed machine code for, in order."""
COMPILE_LISTENERS: list[Callable[[], object]] = []
"""Each function in this list is called whenever a loop is about to wait for a compiler."""


class Loop(Inlined):
    """A compiled function that Python can call, as well as other compiled code.

    `specialize(loop, arguments)` is called whenever the arguments are of new types.
    """

    def __init__(self, function: Callable[..., Any], specialize: Specializer) -> None:
        super().__init__(function)
        self._specialize = specialize
        self._specializations: list[Specialization] = []

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if not keywords:
            for specialization in self._specializations:
                if (result := specialization(arguments)) is not NotImplemented:
                    return result
        if keywords or len(arguments) != self.function.__code__.co_argcount:
            bound = inspect.signature(self.function).bind(*arguments, **keywords)
            bound.apply_defaults()
            return self(*bound.args)
        specialization = self._specialize(self, arguments)
        self._specializations.append(specialization)
        return specialization(arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return import_by_name, (name_of(self),)
