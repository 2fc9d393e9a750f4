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


@dataclass(frozen=True)
class Strategy:
    """What makes one solver process search differently from another."""

    options: dict[str, int]
    """CaDiCaL's options."""
    rotation: int
    """How far the variables' numbers are rotated. That changes the search, as CaDiCaL's seed hardly does."""
    follows_guess: bool
    """Whether the formula's `guessed_true` variables are negated, so that they are tried true first."""


def check_installed() -> None:
    """Refuse a search, saying what to install, if the SAT solver is missing."""
    if importlib.util.find_spec("pysat") is None:
        raise CustomLifeException(
            "this search needs a SAT solver; install it with: pip install python-sat "
            "(where that has no wheel, it needs a C++ compiler)"
        )


class SolverProcess:
    """A process that runs `worker` on a formula, and the thread that waits on its pipes.

    The process gets the formula's first `original_variables` renumbered, and perhaps negated, as the
    `Strategy` asks. Its answers are translated back.
    """

    def __init__(self, formula: Formula, original_variables: int, strategy: Strategy) -> None:
        self._formula = formula
        self._original_variables = original_variables
        variables = np.arange(1, original_variables + 1, dtype=np.int32)
        self._to_solver = np.append(np.int32(0), np.roll(variables, -strategy.rotation))
        """The solver's literal for each original variable."""
        if strategy.follows_guess:
            self._to_solver[formula.guessed_true] *= -1
        self._from_solver = np.zeros_like(self._to_solver)
        self._from_solver[abs(self._to_solver[1:])] = variables * np.sign(self._to_solver[1:])
        self._batches_sent = 0
        self._unsent: list[object] = [strategy.options]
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
        try:
            threading.Thread(target=_relay, args=pipes, name="lifeloom-solver", daemon=True).start()
        except RuntimeError as error:
            self.stop()
            raise GaveUp(f"gave up, perhaps for lack of memory: {error}") from None

    def ask(self, assumptions: list[int], conflicts: int) -> None:
        """Start solving under some assumptions, after sending the clauses that the process lacks."""
        batches = self._formula.batches(self._batches_sent)
        self._batches_sent += len(batches)
        assumptions = _translated(np.array(assumptions, int), self._to_solver).tolist()
        question = "solve", assumptions, conflicts, self._original_variables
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
            values = np.append(False, np.frombuffer(detail, bool))
            return Satisfiable(values[abs(self._to_solver)] ^ (self._to_solver < 0))
        return Unsatisfiable(_translated(np.array(detail, int), self._from_solver).tolist())

    def _additions(self, batches: list[Array]) -> Iterator[object]:
        """Yield the request that adds each batch. They are made as they are sent, to save memory."""
        for batch in batches:
            yield "add", batch.shape[1], _translated(batch, self._to_solver).tobytes()


def _translated(literals: Array, table: Array) -> Array:
    """Return some literals with each variable that is an index of `table` replaced by its literal there."""
    variables: Array = abs(literals)
    replaced = table.take(variables, mode="clip") * np.sign(literals)
    return np.where(variables < len(table), replaced, literals)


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
