"""The program of a worker, which is a child process that compiles loops for its parent.

Each line of its input is a `Request` in JSON. For each one it writes a pickled `Reply` to its output.
"""

import ctypes
import gc
import json
import os
import pickle
import sys
from functools import cache
from typing import Any

from llvmlite.binding import ExecutionEngine

from lifeloom.jit import cache as disk_cache
from lifeloom.jit.loading import cache_entry
from lifeloom.jit.protocol import READY, CannotCompile, Reply, Request
from lifeloom.jit.signatures import import_by_name
from lifeloom.runtime import child_python


def serve() -> None:
    """Reply to requests until the input ends."""
    with os.fdopen(os.dup(1), "wb") as replies:
        # Anything else that is printed goes to the error output, where it cannot corrupt a reply.
        os.dup2(2, 1)
        replies.write(READY)
        replies.flush()
        for line in sys.stdin:
            pickle.dump(_reply_to(Request(*json.loads(line))), replies)
            replies.flush()


def _reply_to(request: Request) -> Reply:
    try:
        child_python.allow_imports(request.package_folders)
        loop_name, _ = json.loads(request.call)
        entry = cache_entry(import_by_name(loop_name), request.call)
        return Reply(entry, disk_cache.read(entry) or _compiler().machine_code(request.call))
    except CannotCompile as error:
        return Reply(error=str(error))
    except Exception as error:
        return Reply(error=f"{error!r:.300}")


@cache
def _compiler() -> Any:
    """Import the `compiler` module, after patching Numba and llvmlite to skip work that is not needed."""
    # Numba keeps all that it makes, so garbage collection would free nothing and take a tenth of the time.
    gc.disable()
    # Numba imports these slow packages if it can, for features that loops do not use.
    sys.modules.update(dict.fromkeys(["scipy", "yaml", "coverage"]))  # type: ignore[arg-type]
    # Numba would make machine code for each function, again for each of its callers, and then set a
    # variable inside that code. Only its LLVM IR is wanted, so it gets a dummy variable instead.
    dummy = ctypes.c_void_p()
    ExecutionEngine.finalize_object = lambda engine: None
    ExecutionEngine.get_global_value_address = lambda engine, name: ctypes.addressof(dummy)

    from lifeloom.jit import compiler

    return compiler


if __name__ == "__main__":
    serve()
