"""Numba's dispatchers for lifeloom's functions. This module uses only Numba's documented interface.

A dispatcher is what `numba.njit` returns. Importing this module also teaches Numba to compile calls to
`Inlined` functions and to the `instructions`. Both `compiler` and `plain_numba` build on it.
"""

from collections.abc import Callable
from functools import cache
from inspect import Parameter, Signature
from typing import Any

import numba
from numba import extending, types

from lifeloom.jit import instructions
from lifeloom.jit.decorators import Inlined

NUMBA_OPTIONS = {"nogil": True, "error_model": "numpy"}

make_dispatcher: Callable[[Callable[..., Any]], Any] = numba.njit(**NUMBA_OPTIONS)
"""This makes a new dispatcher for a Python function. In a worker, `compiler` replaces it."""


@cache
def dispatcher_of(function: Inlined) -> Any:
    """Return the one dispatcher that this process has for a `@compiled` or `@inlined` function."""
    return make_dispatcher(function.function)


def _register_instruction(instruction: instructions.Instruction) -> None:
    """Tell Numba the types that an instruction takes and returns, and how to emit its code."""
    signature = types.int64(*[types.int64] * instruction.arity)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return instruction.emit(builder, *arguments)

    def typer(*argument_types: Any) -> Any:
        return signature

    # Numba reads the number of arguments from the typer's own signature.
    typer.__signature__ = Signature(  # type: ignore[attr-defined]
        [Parameter(f"word{n}", Parameter.POSITIONAL_OR_KEYWORD) for n in range(instruction.arity)]
    )
    extending.type_callable(instruction)(lambda context: typer)
    extending.lower_builtin(instruction, *signature.args)(emit)


extending.typeof_impl.register(Inlined)(lambda function, _: numba.typeof(dispatcher_of(function)))
for _value in vars(instructions).values():
    if isinstance(_value, instructions.Instruction):
        _register_instruction(_value)
