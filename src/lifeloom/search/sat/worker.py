"""The program of a solver process. It imports little, as its start counts in every search's time.

CaDiCaL holds the GIL and cannot be interrupted, so it runs in a process that can be killed. The process
reads pickled requests from its standard input, and ends when that is closed:

- first, a dict of CaDiCaL's options;
- `("add", length, literals)`, clauses of one length as bytes of 32-bit integers, which has no reply;
- `("solve", assumptions, conflicts, wanted)`, whose reply is `(True, values)` with a byte for each variable
  from 1 to `wanted`, `(False, core)`, or `(None, None)` if the answer takes more conflicts.
"""

import os
import pickle
import sys

from pysat.solvers import Cadical195


def _die_with_parent() -> None:
    """Have Linux end this process as soon as its parent ends, even in the middle of solving.

    The parent holds the other end of standard error, and does not read it while this process lives. So
    the only event on that pipe is its closing, and SIGIO, which reports the event, is fatal. On other
    systems, this process ends when it next tries to reply.
    """
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(sys.stderr, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(sys.stderr, fcntl.F_SETFL, os.O_ASYNC)


def _serve() -> None:
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    solver = Cadical195()
    solver.configure(pickle.load(requests))
    while True:
        match pickle.load(requests):
            case "add", length, packed:
                literals = iter(memoryview(packed).cast("i").tolist())
                for clause in zip(*[literals] * length, strict=True):
                    solver.add_clause(clause)
            case "solve", assumptions, conflicts, wanted:
                solver.conf_budget(conflicts)
                satisfiable = solver.solve_limited(assumptions)
                detail: object = None
                if satisfiable:
                    # The model stops at the last variable that is in a clause. The rest are free.
                    values = bytes(literal > 0 for literal in solver.get_model()[:wanted])
                    detail = values.ljust(wanted, b"\0")
                elif satisfiable is not None:
                    detail = solver.get_core() or []
                pickle.dump((satisfiable, detail), replies)
                replies.flush()


if __name__ == "__main__":
    _die_with_parent()
    try:
        _serve()
    except (EOFError, BrokenPipeError):
        os._exit(0)
