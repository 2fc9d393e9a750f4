"""The row-by-row search for spaceships: its CPU time on one core, and what a second thread gains."""

import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from benchmarks.measure import Result
from lifeloom.search import spaceships


class Search(NamedTuple):
    """A search of Life for its first ship. A target is half the seconds that qfind takes on a Cortex-A78."""

    period: int
    distance: int
    width: int
    symmetry: str
    exists: bool
    target: float | None = None

    def __str__(self) -> str:
        outcome = "the first ship" if self.exists else "a proof of none"
        symmetry = "asymmetric" if self.symmetry == "C1" else "mirrored"
        speed = f"{self.distance if self.distance > 1 else ''}c/{self.period}"
        return f"{speed}, width {self.width}, {symmetry}: {outcome}"

    def seconds(self, threads: int, clock: Callable[[], float]) -> float:
        """Run the search, check its outcome, and return the time that it took."""
        start = clock()
        ships = spaceships(
            self.period, (0, self.distance), self.width, symmetry=self.symmetry, threads=threads
        )
        assert (next(ships, None) is not None) == self.exists, self
        return clock() - start


SEARCHES = [
    Search(5, 2, 15, "D2|", True, 0.34),
    Search(5, 1, 15, "D2|", False, 2.01),
    Search(7, 1, 12, "D2|", False, 0.40),
    Search(10, 1, 10, "D2|", True, 4.8),
    Search(4, 1, 15, "D2|", True),
    Search(7, 2, 14, "D2|", False),
    Search(3, 1, 10, "C1", False),
]
LONG_SEARCH = Search(7, 1, 13, "D2|", False)
"""A proof does the same work on any number of threads, which a search for a first ship does not."""


def results() -> Iterator[Result]:
    """Yield the time of each search after its loops are compiled, and then two threads against one."""
    for search in SEARCHES:
        seconds = min(search.seconds(1, time.process_time) for _ in range(2))
        yield Result(str(search), seconds, "s", search.target, at_most=True)
    one, two = (LONG_SEARCH.seconds(threads, time.perf_counter) for threads in (1, 2))
    yield Result(
        f"{LONG_SEARCH}, two threads", one / two, "x one", 1.7, detail=f"{one:.3g} s on one"
    )


if __name__ == "__main__":
    for result in results():
        print(result, flush=True)
