"""Getting a loop's machine code: from the disk cache, or else a worker process, or else plain Numba."""

import ctypes
import json
import warnings
from typing import Any

from lifeloom.native import cache
from lifeloom.native.kinds import classes_of, field_names_in, kind_of, name_of
from lifeloom.native.loop import CALLS_MET, COMPILING, WHEN_COMPILING
from lifeloom.native.machine import BOUNDS_CHECKED, HOST, PLAIN_NUMBA, Kernels, MachineCode
from lifeloom.native.marks import Inlined, Specialization

_METH_O = 8
"""This is CPython's flag for a built-in function that takes exactly one argument."""


def describe_call(loop: Inlined, arguments: tuple[Any, ...]) -> str:
    """Return the JSON of a loop's name and its arguments' types. This package calls that text a *call*."""
    return json.dumps([name_of(loop), kind_of(arguments)])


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
    CALLS_MET.append(call)
    entry = cache_entry(loop, call)
    if not PLAIN_NUMBA and (code := cache.read(entry)):
        return load_builtin(code, arguments)
    for listener in WHEN_COMPILING:
        listener()
    # The imports below are slow, and a process that finds all its code in the cache needs neither.
    warning = None
    if not PLAIN_NUMBA:
        from lifeloom.native import workers
        from lifeloom.native.protocol import CannotCompile

        try:
            return load_builtin(workers.machine_code(call, entry, COMPILING), arguments)
        except CannotCompile as error:
            warning = f"compiled code cannot be kept for next time: {error}"
    from lifeloom.native import plain_numba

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
    loaded = Kernels(code)
    method = _PyMethodDef(b"loop", loaded.addresses[0], _METH_O, None)
    # The module `builtin` describes this tuple. Its last two items are there only to be kept alive.
    constants = (NotImplemented, IndexError, *classes_of(arguments), loaded, method)
    builtin: Specialization = _new_builtin(method, constants, None)
    return builtin
