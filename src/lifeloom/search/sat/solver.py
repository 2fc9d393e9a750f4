"""Solving a formula in other processes, which race each other.

The processes work in rounds of a set number of conflicts, and the first process in order that has an
answer at the end of a round gives it. So the results do not depend on the machine's load, and no process
works while the search is paused between results.
"""

import random
import time
from contextlib import suppress
from queue import Empty
from typing import Self

from lifeloom.runtime.threads import signals_deferred
from lifeloom.search.budget import REPORT_SECONDS, Budget
from lifeloom.search.sat.encoding import SEED_TURNS
from lifeloom.search.sat.formula import Formula
from lifeloom.search.sat.process import Satisfiable, SolverProcess, Strategy, Unsatisfiable

_OPTIONS = {"inprocessing": 0, "stabilizeonly": 1, "phase": 0, "rephase": 0, "reluctant": 0}
"""CaDiCaL's options. It tries cells dead first, keeps the values that it has found, and never
restarts. Resetting the values, or restarting, makes a parent of a large soup several times slower to find."""
_OTHER_OPTIONS = {"phase": 0}
"""The options of every second process in a race: nearly CaDiCaL's own, which suit some small problems."""

_ROUND_CONFLICTS = 5000
"""The conflicts in a round. They take some tenths of a second."""
_MEMORY_SECONDS = 0.25
"""The time between two measurements of the processes' memory."""
_GROWTH = 3
"""Processes race only as far as memory allows each to grow to this many times its first size."""


class Solver:
    """Answers questions on a formula that may grow between them. Use it in a `with` statement."""

    def __init__(self, formula: Formula, budget: Budget) -> None:
        self.stage = ""
        """What the search has achieved so far, as the start of its progress message."""
        self._formula = formula
        self._original_variables = formula.variable_count
        self._budget = budget
        self._random = random.Random(budget.seed)
        self._processes: list[SolverProcess] = []
        self._conflicts = 0
        self._next_measurement = time.monotonic() + _MEMORY_SECONDS

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # A second Ctrl-C must not keep a process from being stopped.
        with signals_deferred():
            for process in self._processes:
                process.stop()

    def solve(self, assumptions: list[int]) -> Satisfiable | Unsatisfiable:
        """Return whether the formula has a solution in which some literals are true."""
        # Most questions are easy, so one process has the first round to itself.
        answer = self.solve_briefly(assumptions, _ROUND_CONFLICTS)
        while answer is None:
            if len(self._processes) == 1 and self._budget.threads > 1:
                room = self._budget.memory // (_GROWTH * self._memory())
                self._start_processes(min(self._budget.threads, room))
            answer = self._race(self._processes, assumptions, _ROUND_CONFLICTS)
        return answer

    def solve_briefly(
        self, assumptions: list[int], conflicts: int
    ) -> Satisfiable | Unsatisfiable | None:
        """Return what `solve` would, or None if that takes one process more than some conflicts."""
        self._start_processes(1)
        return self._race(self._processes[:1], assumptions, conflicts)

    def _start_processes(self, count: int) -> None:
        """Start processes until there are `count` of them."""
        while len(self._processes) < count:
            self._budget.poll()
            strategy = self._strategy(len(self._processes))
            with signals_deferred():
                process = SolverProcess(self._formula, self._original_variables, strategy)
                self._processes.append(process)

    def _strategy(self, index: int) -> Strategy:
        """Return the strategy of the process that has an index in the race."""
        is_second = index % 2 == 1
        # The formula's own order of variables is about twice as fast as a typical rotation of it.
        keeps_order = index < 2 and self._budget.seed in range(len(SEED_TURNS))
        rotation = 0 if keeps_order else self._random.randrange(self._original_variables)
        # Only large formulas have a guess, and CaDiCaL's own options are slow on those.
        options = _OTHER_OPTIONS if is_second and not self._formula.guessed_true else _OPTIONS
        return Strategy(options, rotation, follows_guess=not is_second)

    def _race(
        self, processes: list[SolverProcess], assumptions: list[int], conflicts: int
    ) -> Satisfiable | Unsatisfiable | None:
        """Run some processes for one round, and return the first one's answer that there is."""
        self._budget.message = f"{self.stage}{self._conflicts:,} conflicts"
        for process in processes:
            process.ask(assumptions, conflicts)
        answers = [self._answer(process) for process in processes]
        self._conflicts += conflicts * sum(answer is None for answer in answers)
        return next(filter(None, answers), None)

    def _answer(self, process: SolverProcess) -> Satisfiable | Unsatisfiable | None:
        """Wait for a process's answer, while reporting progress and watching the time and the memory."""
        while True:
            self._budget.poll()
            if time.monotonic() >= self._next_measurement:
                self._budget.check_memory(self._memory())
                self._next_measurement = time.monotonic() + _MEMORY_SECONDS
            with suppress(Empty):
                return process.answer(REPORT_SECONDS / 2)

    def _memory(self) -> int:
        """Return the bytes that the processes use, which is at least 1."""
        import psutil  # Importing psutil takes as long as an easy search.

        used = 1
        for process in self._processes:
            with suppress(psutil.Error):
                used += psutil.Process(process.pid).memory_info().rss
        return used
