"""One solver process, as seen from the process that searches."""

import importlib.util
import os
import pickle
import subprocess
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import numpy as np

from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array
from lifeloom.runtime import child_python
from lifeloom.search.errors import GaveUp
from lifeloom.search.sat.formula import Formula

_Requests = SimpleQueue[Iterable[object] | None]
_Replies = SimpleQueue[tuple[bool | None, Any] | GaveUp]


@dataclass(frozen=True)
class Satisfiable:
    """The answer that a formula has a solution under some assumptions."""

    values: Array
    """The value of each of the formula's original variables, by its number. Entry 0 is false."""


@dataclass(frozen=True)
class Unsatisfiable:
    """The answer that a formula has no solution under some assumptions."""

    core: list[int]
    """Some of the assumptions that are enough to rule out a solution. With none, the formula has none."""


def check_installed() -> None:
    """Refuse a search, saying what to install, if the SAT solver is missing."""
    if importlib.util.find_spec("pysat") is None:
        raise CustomLifeException(
            "this search needs a SAT solver; install it with: pip install python-sat "
            "(where that has no wheel, it needs a C++ compiler)"
        )


class SolverProcess:
    """A process that runs `worker` on a formula, and the thread that waits on its pipes.

    CaDiCaL's own seed hardly changes its search, but the order of the variables does. So the process
    gets the formula's first `original_variables` with their numbers rotated by `rotation`.
    """

    def __init__(
        self, formula: Formula, original_variables: int, rotation: int, options: dict[str, int]
    ) -> None:
        self._formula = formula
        self._original_variables = original_variables
        self._rotation = rotation
        self._batches_sent = 0
        self._unsent: list[object] = [options]
        self._requests: _Requests = SimpleQueue()
        self._replies: _Replies = SimpleQueue()
        process = subprocess.Popen(
            child_python.command("lifeloom.search.sat.worker", "pysat"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            # Windows cannot delete a process's current folder, so the solver's is the root.
            cwd=Path(__file__).anchor,
            env=child_python.environment(),
            # A session of its own keeps the terminal's Ctrl-C from reaching the solver.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self.pid = process.pid
        self.stop = weakref.finalize(self, _stop, process, self._requests, os.getpid())
        """Kill the process. That also happens when this object is dropped, and when Python exits."""
        pipes = process, self._requests, self._replies
        threading.Thread(target=_relay, args=pipes, name="lifeloom-solver", daemon=True).start()

    def ask(self, assumptions: list[int], conflicts: int) -> None:
        """Start solving under some assumptions, after sending the clauses that the process lacks."""
        batches = self._formula.batches(self._batches_sent)
        self._batches_sent += len(batches)
        rotated = self._rotated(np.array(assumptions, int), self._rotation).tolist()
        question = "solve", rotated, conflicts, self._original_variables
        self._requests.put(chain(self._unsent, self._additions(batches), [question]))
        self._unsent = []

    def answer(self, timeout: float) -> Satisfiable | Unsatisfiable | None:
        """Return the answer to the last question, or None if that takes more conflicts than it allowed.

        Raise `queue.Empty` if the process is still working after `timeout` seconds.
        """
        reply = self._replies.get(timeout=timeout)
        if isinstance(reply, GaveUp):
            raise reply
        satisfiable, detail = reply
        if satisfiable is None:
            return None
        if satisfiable:
            values = np.roll(np.frombuffer(detail, bool), -self._rotation)
            return Satisfiable(np.append(False, values))
        return Unsatisfiable(self._rotated(np.array(detail, int), -self._rotation).tolist())

    def _additions(self, batches: list[Array]) -> Iterator[object]:
        """Yield the request that adds each batch. They are made as they are sent, to save memory."""
        for batch in batches:
            yield "add", batch.shape[1], self._rotated(batch, self._rotation).tobytes()

    def _rotated(self, literals: Array, rotation: int) -> Array:
        variables = abs(literals)
        rotated = (variables - 1 + rotation) % self._original_variables + 1
        return np.where(
            variables <= self._original_variables, rotated * np.sign(literals), literals
        )


def _relay(process: subprocess.Popen[bytes], requests: _Requests, replies: _Replies) -> None:
    """Pass requests to a process and its replies back, until the request None or the process's end."""
    assert process.stdin and process.stdout and process.stderr
    with suppress(OSError), process:
        try:
            while messages := requests.get():
                for message in messages:
                    pickle.dump(message, process.stdin)
                process.stdin.flush()
                replies.put(pickle.load(process.stdout))
        except (OSError, EOFError, MemoryError, pickle.UnpicklingError):
            process.kill()
            printed = process.stderr.read().decode(errors="replace").strip()
            cause = printed.rpartition("\n")[2] or "it may have run out of memory"
            replies.put(GaveUp(f"gave up because the SAT solver's process ended: {cause}"))


def _stop(process: subprocess.Popen[bytes], requests: _Requests, owner: int) -> None:
    # A fork has a copy of the finalizer, but the process still works for the owner.
    if os.getpid() == owner:
        process.kill()
        requests.put(None)
        process.wait()
