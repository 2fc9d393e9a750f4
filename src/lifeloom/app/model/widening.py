"""Running a search in wider and wider bounds, until it finds a pattern that suits the world.

Narrow margins come first, because compact predecessors tend to have predecessors of their own. A
narrow margin can also be far harder than a wide margin, so no bounds get all the time: the search
goes round them, with a longer attempt in each round.
"""

import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice

from lifeloom import search
from lifeloom.api.pattern import Pattern
from lifeloom.app.model.workspace import Workspace
from lifeloom.text import counted

_FIRST_ATTEMPT_SECONDS = 1
_AREA_PER_SECOND = 2500
"""A first attempt gets a further second for each area of this many cells."""
_ATTEMPT_GROWTH = 3
"""The factor by which the attempts grow longer from one round to the next."""
_MAX_CANDIDATES = 60
"""The most results that an attempt looks through for a result that suits the world."""


@dataclass(frozen=True)
class Bounds:
    """The cells that one attempt may use."""

    target: Pattern
    """The cells to search around, either on the world's surface or alone on the plane."""
    margin: int
    area: int
    """The number of cells within the bounds."""
    is_conclusive: bool
    """Whether a search that has no results proves that the real world has none in these bounds."""

    def __str__(self) -> str:
        if self.target.surface.box:
            return "anywhere in this world"
        if not self.margin:
            return "within the bounding box"
        return f"within {counted(self.margin, 'cell')} of the bounding box"


class Failure(Enum):
    """The reason why a search has no result."""

    ABSENT = auto()
    """It is proved that there is no result within the bounds."""
    OBSTRUCTED = auto()
    """Other cells or the world's edges were in the way, so nothing is proved."""
    OUT_OF_TIME = auto()
    OUT_OF_MEMORY = auto()
    """Memory ran out, or the solver's process ended, which usually has the same cause."""


Results = Generator[Pattern, None, None]
"""The patterns that a search of the library finds. Closing the generator ends the solver's process."""
Finder = Callable[[Bounds, bool, search.SearchOptions], Results]
"""A function that starts a search within some bounds, with the smallest results first if asked."""


class WideningSearch:
    """One command's attempts, which share a time limit and report to the workspace."""

    def __init__(self, workspace: Workspace, time_limit: float) -> None:
        """Start the clock. `time_limit` is in seconds."""
        self._workspace = workspace
        self._time_limit = time_limit
        self._started = time.monotonic()

    @property
    def seconds_left(self) -> float:
        """The time until the search must give up."""
        return max(0.0, self._started + self._time_limit - time.monotonic())

    def first(
        self, find: Finder, all_bounds: Sequence[Bounds], suits: Callable[[Pattern], bool]
    ) -> tuple[Pattern | Failure, Bounds]:
        """Return the first result that `suits`, or the reason for having none, with its bounds.

        `all_bounds` must go from the narrowest to the widest.
        """
        widest = all_bounds[-1]
        undecided = list(all_bounds)
        at_widest = Failure.OUT_OF_TIME
        round_number = 0
        while True:
            for bounds in undecided.copy():
                seconds = _FIRST_ATTEMPT_SECONDS + bounds.area / _AREA_PER_SECOND
                seconds *= _ATTEMPT_GROWTH**round_number
                if len(undecided) == 1:
                    seconds = self.seconds_left
                result = self.attempt(find, bounds, suits, seconds, seed=round_number)
                if isinstance(result, Pattern):
                    return result, bounds
                if bounds is widest:
                    at_widest = result
                if result is not Failure.OUT_OF_TIME:
                    undecided.remove(bounds)
                if at_widest is Failure.ABSENT or not undecided or not self.seconds_left:
                    return at_widest, widest
            round_number += 1

    def attempt(
        self,
        find: Finder,
        bounds: Bounds,
        suits: Callable[[Pattern], bool],
        seconds: float,
        smallest: bool = False,
        seed: int = 0,
    ) -> Pattern | Failure:
        """Search within some bounds for up to `seconds`, and return the first result that `suits`."""
        self._workspace.stage = "trying for fewer cells" if smallest else str(bounds)
        self.report_progress()
        seconds = min(seconds, self.seconds_left)
        deadline = time.monotonic() + seconds
        options: search.SearchOptions = {
            "timeout": seconds,
            "seed": seed,
            "progress": lambda _: self.report_progress(),
        }
        failure = Failure.ABSENT if bounds.is_conclusive else Failure.OBSTRUCTED
        try:
            with closing(find(bounds, smallest, options)) as results:
                for result in islice(results, _MAX_CANDIDATES):
                    if suits(result):
                        return result
                    failure = Failure.OBSTRUCTED
                    self.report_progress()
        except search.GaveUp:
            return Failure.OUT_OF_TIME if time.monotonic() >= deadline else Failure.OUT_OF_MEMORY
        return failure

    def report_progress(self) -> None:
        """Report the fraction of the time limit that is used. This raises if the user has cancelled."""
        self._workspace.poll(1 - self.seconds_left / self._time_limit)
