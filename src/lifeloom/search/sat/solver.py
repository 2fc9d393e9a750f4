"""Solving a formula in other processes, which race each other with different seeds.

The processes work in rounds of a fixed number of conflicts, and the first process in order that has an
answer at the end of a round gives it. So the results do not depend on the machine's load, and no process
works while the search is paused between results.
"""

import importlib.util
import os
import pickle
import subprocess
import threading
import time
import weakref
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, Self

from lifeloom.errors import CustomLifeException
from lifeloom.runtime import child_python
from lifeloom.runtime.threads import signals_deferred
from lifeloom.search.budget import REPORT_SECONDS, Budget
from lifeloom.search.errors import GaveUp
from lifeloom.search.sat.formula import Formula

_OPTIONS = {"inprocessing": 0, "stabilizeonly": 1, "phase": 0, "reluctant": 0, "rephase": 0}

_ROUND_CONFLICTS = 5000
"""The conflicts in a round, which take some tenths of a second."""
_MEMORY_SECONDS = 0.25
"""The time between two measurements of the processes' memory."""
_GROWTH = 3
"""Processes race only as far as memory allows each to grow to this many times its first size."""


@dataclass(frozen=True)
class Answer:
    """What the solver found out about a formula under some assumptions."""

    satisfiable: bool
    values: bytes = b""
    """If the formula is satisfiable, 0 or 1 for each of the wanted variables, from variable 1 on."""
    core: list[int] = field(default_factory=list)
    """If the formula is unsatisfiable, some of the assumptions that are enough to make it so."""


def check_installed() -> None:
    """Refuse a search, saying what to install, if the SAT solver is missing."""
    if importlib.util.find_spec("pysat") is None:
        raise CustomLifeException(
            "this search needs a SAT solver; install it with: pip install python-sat "
            "(where that has no wheel, it needs a C++ compiler)"
        )


class Solver:
    """Answers questions on a formula that may grow between them. Use it in a `with` statement."""

    def __init__(self, formula: Formula, budget: Budget) -> None:
        self.stage = ""
        """What the search has achieved so far, as the start of its progress message."""
        self._formula = formula
        self._budget = budget
        self._processes: list[_SolverProcess] = []
        self._rounds = 0
        self._next_measurement = time.monotonic() + _MEMORY_SECONDS

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # A second Ctrl-C must not keep a process from being stopped.
        with signals_deferred():
            for process in self._processes:
                process.stop()

    def solve(self, wanted: int, assumptions: Sequence[int] = (), conflicts: int | None = None) -> Answer | None:
        """Return the answer under some assumptions, with the values of variables 1 to `wanted`."""
        self._start_processes(1)
        # Most questions are easy, so one process has the first round to itself.
        racing = self._processes[:1]
        while True:
            self._budget.message = f"{self.stage}{self._rounds * _ROUND_CONFLICTS:,} conflicts"
            for process in racing:
                process.ask(self._formula, ("solve", list(assumptions), conflicts or _ROUND_CONFLICTS, wanted))
            for satisfiable, detail in [self._reply(process) for process in racing]:
                if satisfiable:
                    return Answer(True, values=detail)
                if satisfiable is not None:
                    return Answer(False, core=detail)
            if conflicts:
                return None
            self._rounds += len(racing)
            if len(self._processes) == 1 < self._budget.threads:
                room = self._budget.memory // (_GROWTH * self._memory())
                self._start_processes(min(self._budget.threads, room))
            racing = self._processes

    def _start_processes(self, count: int) -> None:
        """Start processes until there are `count` of them."""
        while len(self._processes) < count:
            self._budget.poll()
            seed = (self._budget.seed * 1024 + len(self._processes)) % 10**9
            with signals_deferred():
                self._processes.append(_SolverProcess(seed))

    def _reply(self, process: "_SolverProcess") -> tuple[bool | None, Any]:
        """Wait for a process's reply, while reporting progress and watching the time and the memory."""
        while True:
            self._budget.poll()
            if time.monotonic() >= self._next_measurement:
                self._budget.check_memory(self._memory())
                self._next_measurement = time.monotonic() + _MEMORY_SECONDS
            with suppress(Empty):
                return process.reply(REPORT_SECONDS / 2)

    def _memory(self) -> int:
        """Return the bytes that the processes use, which is at least 1."""
        import psutil  # Importing psutil takes as long as an easy search.

        used = 1
        for process in self._processes:
            with suppress(psutil.Error):
                used += psutil.Process(process.pid).memory_info().rss
        return used


class _SolverProcess:
    """One process that runs `worker`, and the thread that waits on its pipes."""

    def __init__(self, seed: int) -> None:
        self._process = subprocess.Popen(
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
        self.pid = self._process.pid
        self._seed = seed
        self._unsent: list[object] = [_OPTIONS | {"seed": seed}]
        self._batches_sent = 0
        self._requests: SimpleQueue[list[object] | None] = SimpleQueue()
        self._replies: SimpleQueue[tuple[bool | None, Any] | GaveUp] = SimpleQueue()
        self.stop = weakref.finalize(self, _stop, self._process, self._requests, os.getpid())
        """Kill the process. That also happens when this object is dropped, and when Python exits."""
        threading.Thread(
            target=_relay,
            args=(self._process, self._requests, self._replies),
            name="lifeloom-solver",
            daemon=True,
        ).start()

    def ask(self, formula: Formula, question: object) -> None:
        """Send the formula's clauses that the process lacks, and then a question."""
        batches = formula.batches(self._batches_sent)
        self._batches_sent += len(batches)
        additions = [("add", *batch, self._seed) for batch in batches]
        self._requests.put([*self._unsent, *additions, question])
        self._unsent = []

    def reply(self, timeout: float) -> tuple[bool | None, Any]:
        """Return the reply to the last question, or raise `queue.Empty` after `timeout` seconds."""
        reply = self._replies.get(timeout=timeout)
        if isinstance(reply, GaveUp):
            raise reply
        return reply


def _relay(
    process: subprocess.Popen[bytes],
    requests: SimpleQueue[list[object] | None],
    replies: SimpleQueue[tuple[bool | None, Any] | GaveUp],
) -> None:
    """Pass requests to a process and its replies back, until the request None or the process's end."""
    assert process.stdin and process.stdout and process.stderr
    with suppress(OSError), process:
        try:
            while messages := requests.get():
                for message in messages:
                    pickle.dump(message, process.stdin)
                process.stdin.flush()
                replies.put(pickle.load(process.stdout))
        except (OSError, EOFError, pickle.UnpicklingError):
            process.kill()
            printed = process.stderr.read().decode(errors="replace").strip()
            cause = printed.rpartition("\n")[2] or "it may have run out of memory"
            replies.put(GaveUp(f"gave up because the SAT solver's process ended: {cause}"))


def _stop(
    process: subprocess.Popen[bytes], requests: SimpleQueue[list[object] | None], owner: int
) -> None:
    # A fork has a copy of this object, but the process still works for the owner.
    if os.getpid() == owner:
        process.kill()
        requests.put(None)
        process.wait()
