"""The options that every search takes, and the clock that holds a search to them."""

import time
from collections.abc import Callable, Generator
from contextlib import closing
from numbers import Real
from typing import TypedDict

from lifeloom import limits
from lifeloom.api.pattern import Pattern
from lifeloom.checks import check_option_names, whole_number
from lifeloom.errors import CustomLifeException
from lifeloom.runtime.progress import do_nothing
from lifeloom.runtime.threads import thread_count
from lifeloom.search.errors import GaveUp
from lifeloom.search.status import SearchStatus
from lifeloom.text import format_number

Results = Generator[Pattern, None, None]
"""The patterns that a search finds. Closing or dropping the generator stops the search."""

REPORT_SECONDS = 0.1
"""The time between two calls of a search's `progress`."""


class SearchOptions(TypedDict, total=False):
    """The keyword options of every search."""

    timeout: float | None
    """The most seconds to search for, over all results. Time between results is not counted."""
    threads: int | None
    """The most cores to use; None for all usable cores."""
    seed: int | None
    """Another seed may give other results first. The set of all results stays the same."""
    progress: Callable[[SearchStatus], object] | None
    """A function that is called several times a second. It may raise, to cancel the search."""
    memory: int | None
    """The most bytes to use; None for half of the machine's."""


class Budget:
    """One search's checked options, and the time that the search has used."""

    def __init__(self, options: SearchOptions) -> None:
        check_option_names(options, SearchOptions)
        seed, memory = options.get("seed"), options.get("memory")
        self.threads = thread_count(options.get("threads"))
        self.seed = 0 if seed is None else whole_number(seed, "the seed")
        self.memory = (
            limits.default_memory() if memory is None else whole_number(memory, "memory", 1)
        )
        self.message = "starting"
        """How far the search has got, for `progress` and for `GaveUp`."""
        self._timeout = _checked_timeout(options.get("timeout"))
        progress = options.get("progress")
        if progress is not None and not callable(progress):
            raise CustomLifeException(f"progress must be a function, not {progress!r:.60}")
        self._progress = do_nothing if progress is None else progress
        self._started = 0.0
        self._next_report = 0.0

    def check_fits(self, size: int) -> None:
        """Refuse a search that needs `size` bytes from the start, if that is more than it may use."""
        if size > self.memory:
            raise GaveUp(
                f"this search needs about {format_number(size)} bytes of memory, and may use "
                f"{format_number(self.memory)}; make its bounds smaller, or raise `memory`"
            )

    def check_memory(self, used: int) -> None:
        """Give up if a running search, which now uses `used` bytes, has outgrown its memory."""
        if used > self.memory:
            raise GaveUp(
                f"gave up at the memory limit of {format_number(self.memory)} bytes ({self.message}); "
                "make the bounds smaller, or raise `memory`"
            )

    def poll(self) -> None:
        """Call `progress` if that is due, and give up if the time has run out."""
        seconds = time.monotonic() - self._started
        if seconds >= self._next_report:
            self._next_report = seconds + REPORT_SECONDS
            self._progress(SearchStatus(seconds, self.message))
        if self._timeout is not None and seconds >= self._timeout:
            raise GaveUp(
                f"gave up after {self._timeout:g} s ({self.message}); "
                "make the bounds smaller, or raise `timeout`"
            )

    def timed(self, results: Results) -> Results:
        """Yield a search's results, with the clock running only while the search does."""
        self._started = time.monotonic()
        with closing(results):
            self.poll()
            for result in results:
                paused = time.monotonic()
                yield result
                self._started += time.monotonic() - paused


def _checked_timeout(timeout: object) -> float | None:
    if timeout is None:
        return None
    if isinstance(timeout, bool) or not isinstance(timeout, Real) or not float(timeout) >= 0:
        raise CustomLifeException(f"the timeout must be 0 or more seconds, not {timeout!r:.60}")
    return float(timeout)
