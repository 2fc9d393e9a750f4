"""Compiling a loop with plain `numba.njit`, in the process that calls it.

This is the fallback for `compiler`, and `LIFELOOM_PLAIN_NUMBA=1` chooses it for every loop. It patches
nothing, and leaves the unpacking of arguments to Numba. Its machine code is not kept on disk, so each
process compiles the loops again.
"""

from typing import Any

import numba

from lifeloom.errors import CustomLifeException
from lifeloom.jit import versions
from lifeloom.jit.decorators import Inlined, Specialization
from lifeloom.jit.dispatchers import dispatcher_of
from lifeloom.jit.machine import LLVM_LOCK


def specialize(loop: Inlined, arguments: tuple[Any, ...]) -> Specialization:
    """Compile a loop for some arguments. The result takes any others too, by compiling again.

    If the loop does not compile, Numba's own error is raised. If an untested version of Numba gives
    wrong results even in this way, nothing is left to fall back on, and that is an error too.
    """
    if numba.config.DISABLE_JIT:
        raise CustomLifeException(
            "lifeloom has to compile with Numba in this process, but Numba's DISABLE_JIT setting "
            "forbids that; unset NUMBA_DISABLE_JIT"
        )
    if problem := versions.find_problem(_compile):
        raise CustomLifeException(problem, for_programs=f"; {versions.ADVICE}")
    return _compile(loop, arguments)


def _compile(loop: Inlined, arguments: tuple[Any, ...]) -> Specialization:
    with LLVM_LOCK:
        dispatcher = dispatcher_of(loop)
        dispatcher.compile(tuple(map(numba.typeof, arguments)))
    return lambda arguments: dispatcher(*arguments)
