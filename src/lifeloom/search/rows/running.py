"""Running a row search: its results, its checkpoints, and its reports to the budget."""

from collections.abc import Iterator

from lifeloom.api.pattern import Pattern
from lifeloom.errors import CustomLifeException
from lifeloom.runtime.files import PathLike, check_writable
from lifeloom.runtime.threads import signals_deferred
from lifeloom.search.budget import Budget, Results
from lifeloom.search.errors import verify
from lifeloom.search.rows import checkpoints
from lifeloom.search.rows.breadth_first import RowSearch, Snapshot, least_memory
from lifeloom.search.rows.problem import Problem, checked_problem
from lifeloom.search.space import Space

SAVE_SECONDS = 5.0
"""A checkpoint is written this often, if writing it is quick."""
SAVE_SHARE = 0.02
"""Writing checkpoints takes no more than this share of the time."""


def search_by_rows(
    period: int,
    displacement: tuple[int, int],
    width: int,
    symmetry: str,
    space: Space,
    budget: Budget,
    checkpoint: PathLike | None,
) -> Results:
    """Check the bounds and the checkpoint of a search for ships of any length, and return its iterator."""
    problem = checked_problem(period, displacement, width, symmetry, space)
    if not problem.is_too_fast:
        budget.check_fits(least_memory(problem))
    start = Snapshot()
    if checkpoint is not None:
        start = checkpoints.restore(checkpoint, problem)
        check_writable(checkpoint)
    return budget.timed(_search(problem, start, budget, checkpoint))


def _search(
    problem: Problem, start: Snapshot, budget: Budget, checkpoint: PathLike | None
) -> Results:
    if problem.is_too_fast:
        return
    with budget.paused():
        search = RowSearch(problem, start, budget)
        search.compile_loops()
    yield from _Run(search, budget, checkpoint).results()


class _Run:
    """One run of a search, from its start or from its checkpoint."""

    def __init__(self, search: RowSearch, budget: Budget, checkpoint: PathLike | None) -> None:
        self._search = search
        self._budget = budget
        self._checkpoint = checkpoint
        self._next_save = SAVE_SECONDS
        self._ships_given = 0

    def results(self) -> Iterator[Pattern]:
        """Yield the verified ships, and save the search when it ends, gives up or is interrupted."""
        slices = self._search.slices()
        try:
            yield from self._new_ships()
            while _run_one_slice(slices):
                # Many callers take the first ship and never come back.
                has_first_ship = self._ships_given == 0 and len(self._search.ships) > 0
                if has_first_ship or self._budget.seconds >= self._next_save:
                    yield from self._save_or_give_ships()
                yield from self._new_ships()
                self._budget.message = self._message()
                self._budget.poll(self._partial)
        except GeneratorExit:
            # A dropped iterator may be closed much later, when a newer run has written the checkpoint.
            raise
        except BaseException:
            self._save()
            raise
        self._save()
        self._budget.message = self._message()
        self._budget.report(self._partial)

    def _new_ships(self) -> Iterator[Pattern]:
        """Yield the ships that the search holds and has not yet given."""
        problem = self._search.problem
        for path in self._search.ships[self._ships_given :]:
            ship = problem.pattern_of(path)
            verify(problem.is_solved_by(ship))
            self._ships_given += 1
            yield ship

    def _save_or_give_ships(self) -> Iterator[Pattern]:
        """Write the checkpoint. If that fails, yield the new ships before the error, as no file has them."""
        try:
            self._save()
        except CustomLifeException:
            yield from self._new_ships()
            raise

    def _save(self) -> None:
        """Write the checkpoint, if there is one, and decide when to write it next."""
        before = self._budget.seconds
        if self._checkpoint is not None:
            with signals_deferred():
                checkpoints.save(self._checkpoint, self._search.problem, self._search.snapshot())
        after = self._budget.seconds
        self._next_save = after + max(SAVE_SECONDS, (after - before) / SAVE_SHARE)

    def _message(self) -> str:
        """Return a phrase on how far the search has got."""
        search = self._search
        rows = len(search.longest[:: search.problem.period])
        width = search.problem.width_of(search.columns)
        return f"at width {width}, the longest partial result has a height of {rows:,}"

    def _partial(self) -> Pattern | None:
        """Return the longest front of a ship that the search has seen, if there is one."""
        if len(self._search.longest) == 0:
            return None
        return self._search.problem.pattern_of(self._search.longest)


def _run_one_slice(slices: Iterator[None]) -> bool:
    """Run a search for one slice of time, and return False if the search has ended."""
    # A signal in the middle of a slice would leave a state that cannot be saved.
    with signals_deferred():
        try:
            next(slices)
        except StopIteration:
            return False
    return True
