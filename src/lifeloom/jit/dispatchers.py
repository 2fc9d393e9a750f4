"""Numba's dispatchers for lifeloom's functions. This module uses only Numba's documented interface.

A dispatcher is what `numba.njit` returns. Importing this module also teaches Numba to compile calls to
`Inlined` functions, the `instructions` and `as_records`. Both `compiler` and `plain_numba` build on it.
"""

import warnings
from collections.abc import Callable
from functools import cache
from inspect import Parameter, Signature
from typing import Any

import numba
from numba import extending, types

from lifeloom.jit import instructions
from lifeloom.jit.decorators import Inlined
from lifeloom.jit.records import as_records

NUMBA_OPTIONS = {"nogil": True, "error_model": "numpy"}

# A function that reads only the first fields of a record is given several longer types of record.
# Numba then weighs reusing code that it has compiled, and warns that this is an experimental feature.
warnings.filterwarnings("ignore", "Record.*subtype", numba.NumbaExperimentalFeatureWarning)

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


def _type_as_records(context: Any) -> Callable[[Any, Any], Any]:
    def typer(storage: Any, dtype: Any) -> Any:
        if storage.ndim != 1 or storage.layout != "C" or storage.dtype != types.int64:
            return None
        return storage.copy(dtype=dtype.dtype)

    return typer


def _emit_as_records(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    storage = context.make_array(signature.args[0])(context, builder, arguments[0])
    records = context.make_array(signature.return_type)(context, builder)
    size = signature.return_type.dtype.size
    integer = storage.nitems.type
    records.data = builder.bitcast(storage.data, records.data.type)
    records.nitems = builder.udiv(storage.nitems, integer(size // 8))
    records.itemsize = integer(size)
    records.shape = builder.insert_value(storage.shape, records.nitems, 0)
    records.strides = builder.insert_value(storage.strides, records.itemsize, 0)
    # The result owns nothing, as the storage outlives the compiled call.
    return records._getvalue()


extending.type_callable(as_records)(_type_as_records)
extending.lower_builtin(as_records, types.Array, types.DType)(_emit_as_records)
extending.typeof_impl.register(Inlined)(lambda function, _: numba.typeof(dispatcher_of(function)))
for _value in vars(instructions).values():
    if isinstance(_value, instructions.Instruction):
        _register_instruction(_value)
