"""Running a row search for a user: its results, progress, timeout, checkpoints and Ctrl-C."""

import math
import time
from collections.abc import Callable, Generator, Iterator
from numbers import Real

from lifeloom import Pattern, Rule, limits
from lifeloom.checks import whole_number
from lifeloom.errors import CustomLifeException, OutOfRoom
from lifeloom.runtime.files import PathLike, check_writable
from lifeloom.runtime.threads import signals_deferred, thread_count
from lifeloom.search.errors import GaveUp
from lifeloom.search.rows import checkpoints
from lifeloom.search.rows.breadth_first import RowSearch, Snapshot, least_memory
from lifeloom.search.rows.problem import checked_problem
from lifeloom.search.status import SearchStatus

REPORT_SECONDS = 0.25
"""`progress` is called this often."""
SAVE_SECONDS = 5.0
"""A checkpoint is written this often, if writing it is quick."""
SAVE_SHARE = 0.02
"""Writing checkpoints takes no more than this share of the time."""


def spaceships(
    period: int,
    displacement: tuple[int, int],
    width: int,
    *,
    symmetry: str = "C1",
    rule: str | Rule = "Life",
    timeout: float | None = None,
    threads: int | None = None,
    seed: int | None = None,
    progress: Callable[[SearchStatus], object] | None = None,
    memory: int | None = None,
    checkpoint: PathLike | None = None,
) -> Generator[Pattern, None, None]:
    """Return a lazy iterator of the ships of any length that move by `(0, dy)` in `period` generations.

    No ship has a shorter period, and all its generations lie in columns 0 to `width - 1`. `symmetry` is
    `"C1"` or `"D2|"`. No ship comes twice, in another phase, position or reflection.

    An iterator that ends without a ship has proved that there is none. If it ends after some ships, any
    other ship has the same rear as one of them, from two rows that they share in each generation.

    `GaveUp` is raised after `timeout` seconds of searching, or if `memory` bytes are not enough.
    `progress` is called a few times a second, with the longest partial result. `seed` varies the order of
    the search. With `checkpoint`, the search is saved in that file, and resumes from it if it exists: it
    then starts with the ships that it had already found.
    """
    problem = checked_problem(period, displacement, width, symmetry, rule)
    threads = thread_count(threads)
    if seed is not None:
        seed = whole_number(seed, "seed", 0)
    if timeout is None:
        timeout = math.inf
    if isinstance(timeout, bool) or not isinstance(timeout, Real) or not timeout >= 0:
        raise CustomLifeException(f"timeout must be a number of seconds, not {timeout!r:.60}")
    if progress is not None and not callable(progress):
        raise CustomLifeException(f"progress must be a function, not {progress!r:.60}")
    memory = limits.default_memory() if memory is None else whole_number(memory, "memory", 1)
    if problem.is_too_fast:
        return iter(())
    if memory < (needed := least_memory(problem)):
        raise OutOfRoom(
            f"a search of this width and period needs at least {needed:,} bytes of memory, "
            f"and has {memory:,}; allow it more, or choose a smaller width"
        )
    start = Snapshot()
    if checkpoint is not None:
        start = checkpoints.restore(checkpoint, problem)
        check_writable(checkpoint)

    def results() -> Iterator[Pattern]:
        search = RowSearch(problem, start, threads, memory, seed)
        search.compile_loops()
        yield from _Run(search, timeout, progress, checkpoint).results()

    return results()


class _Run:
    """One run of a search, from its start or its checkpoint. Its clock stops while the caller has a ship."""

    def __init__(
        self,
        search: RowSearch,
        timeout: float,
        progress: Callable[[SearchStatus], object] | None,
        checkpoint: PathLike | None,
    ) -> None:
        self._search, self._timeout = search, timeout
        self._progress, self._checkpoint = progress, checkpoint
        self._start_time = time.monotonic()
        self._next_report, self._next_save = 0.0, SAVE_SECONDS
        self._ships_given = 0

    def results(self) -> Iterator[Pattern]:
        """Yield the verified ships, and save the search when it ends, gives up or is interrupted."""
        slices = self._search.slices()
        try:
            while True:
                yield from self._new_ships()
                # A signal in the middle of a slice would leave a state that cannot be saved.
                with signals_deferred():
                    try:
                        next(slices)
                    except StopIteration:
                        break
                self._between_slices()
        except GeneratorExit:
            # A dropped iterator may be closed much later, when a newer run has written the checkpoint.
            raise
        except BaseException:
            self._save()
            raise
        self._save()
        self._report()

    def _seconds(self) -> float:
        return time.monotonic() - self._start_time

    def _new_ships(self) -> Iterator[Pattern]:
        problem, ships = self._search.problem, self._search.ships
        while self._ships_given < len(ships):
            ship = problem.pattern_of(ships[self._ships_given])
            if not problem.is_solved_by(ship):
                raise CustomLifeException(
                    "the search found a pattern that is not the ship that was asked for; "
                    "this is a fault in lifeloom"
                )
            self._ships_given += 1
            seconds = self._seconds()
            yield ship
            self._start_time = time.monotonic() - seconds

    def _between_slices(self) -> None:
        seconds = self._seconds()
        if seconds >= self._next_save:
            self._save()
        if seconds >= self._next_report:
            self._report()
        if seconds >= self._timeout and self._ships_given == len(self._search.ships):
            self._report()
            raise GaveUp(f"the search ran out of time after {self._timeout:g} seconds")

    def _save(self) -> None:
        before = self._seconds()
        if self._checkpoint is not None:
            with signals_deferred():
                checkpoints.save(self._checkpoint, self._search.problem, self._search.snapshot())
        after = self._seconds()
        self._next_save = after + max(SAVE_SECONDS, (after - before) / SAVE_SHARE)

    def _report(self) -> None:
        self._next_report = self._seconds() + REPORT_SECONDS
        if self._progress is not None:
            search = self._search
            rows = -(-len(search.longest) // search.problem.period)
            width = search.problem.width_of(search.columns)
            message = f"at width {width}, the longest partial result has {rows:,} rows"
            partial = search.problem.pattern_of(search.longest) if rows else None
            self._progress(SearchStatus(self._seconds(), message, partial))
