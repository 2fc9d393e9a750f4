"""Getting a loop's machine code: from the disk cache, or else a worker process, or else plain Numba."""

import ctypes
import json
import warnings
from typing import Any

from lifeloom.jit import cache
from lifeloom.jit.decorators import Inlined, Specialization
from lifeloom.jit.loop import CALLS_SEEN, COMPILE_LISTENERS, COMPILING_MESSAGE
from lifeloom.jit.machine import BOUNDS_CHECKED, HOST, PLAIN_NUMBA, LoadedKernels, MachineCode
from lifeloom.jit.signatures import classes_of, field_names_in, name_of, type_of

_METH_O = 8
"""This is CPython's flag for a built-in function that takes exactly one argument."""


def describe_call(loop: Inlined, arguments: tuple[Any, ...]) -> str:
    """Return the JSON of a loop's name and its arguments' types. This package calls that text a *call*."""
    return json.dumps([name_of(loop), type_of(arguments)])


def cache_entry(loop: Inlined, call: str) -> str:
    """Return the name of the cache entry for a call. It changes with all that the machine code depends on."""
    machine = HOST.triple, HOST.processor, HOST.features, BOUNDS_CHECKED
    _, argument_kinds = json.loads(call)
    field_names = list(field_names_in(argument_kinds))
    key = cache.COMPILER_DIGEST, machine, call, field_names, loop.fingerprint()
    return f"{loop.function.__name__.strip('_')}-{cache.digest(key)}"


def load_or_compile(loop: Inlined, arguments: tuple[Any, ...]) -> Specialization:
    """Return a loop's specialization for some arguments, from the first source that can give one."""
    call = describe_call(loop, arguments)
    CALLS_SEEN.append(call)
    entry = cache_entry(loop, call)
    if not PLAIN_NUMBA and (code := cache.read(entry)):
        return load_builtin(code, arguments)
    for listener in COMPILE_LISTENERS:
        listener()
    # The imports below are slow, and a process that finds all its code in the cache needs neither.
    warning = None
    if not PLAIN_NUMBA:
        from lifeloom.jit import worker_pool
        from lifeloom.jit.protocol import CannotCompile

        try:
            return load_builtin(worker_pool.machine_code(call, entry, COMPILING_MESSAGE), arguments)
        except CannotCompile as error:
            warning = f"compiled code cannot be kept for next time: {error}"
    from lifeloom.jit import plain_numba

    specialization = plain_numba.specialize(loop, arguments)
    if warning:
        warnings.warn(warning, RuntimeWarning, stacklevel=1)
    return specialization


class _PyMethodDef(ctypes.Structure):
    """CPython's description of a built-in function."""

    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


_new_builtin = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.POINTER(_PyMethodDef), ctypes.py_object, ctypes.c_void_p
)(("PyCFunction_NewEx", ctypes.pythonapi))


def load_builtin(code: MachineCode, arguments: tuple[Any, ...]) -> Specialization:
    """Load a loop's machine code as a built-in function, for arguments of the same classes as these."""
    loaded = LoadedKernels(code)
    method = _PyMethodDef(b"loop", loaded.addresses[0], _METH_O, None)
    # The module `entry_point` describes this tuple. Its last two items are there only to be kept alive.
    constants = (NotImplemented, IndexError, *classes_of(arguments), loaded, method)
    builtin: Specialization = _new_builtin(method, constants, None)
    return builtin
