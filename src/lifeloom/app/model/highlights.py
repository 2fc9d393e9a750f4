"""The result of the Find command: the copies of a pattern in a world, which the canvas highlights."""

from dataclasses import dataclass, replace
from typing import Self

from lifeloom.api.pattern import Pattern
from lifeloom.api.queries import as_pattern_data
from lifeloom.api.results import Matches
from lifeloom.cells import Blocks
from lifeloom.model.pattern_data import PatternData

MAX_TRACKED_POPULATION = 20_000
"""Up to this population, matches are found again whenever the world changes."""


@dataclass(frozen=True, eq=False)
class Highlights:
    """The matches of a `target` pattern, in any phase and orientation, in one state of a world."""

    name: str
    target: PatternData
    found_at: tuple[int, int]
    """The workspace's revision and the world's generation at the time of the search."""
    matches: Matches[Pattern]
    cells: PatternData
    """The cells of all the matches, as one pattern."""

    @classmethod
    def of(cls, name: str, target: PatternData, pattern: PatternData, revision: int) -> Self:
        """Search `pattern`, the world's cells at a revision, for the copies of `target`."""
        searched, wanted = Pattern(pattern), Pattern(target)
        matches = searched.find(wanted, orientations=True, phases=True)
        nothing = Pattern(replace(target, cells=Blocks.empty()))
        rest = searched.replace(wanted, nothing, orientations=True, phases=True)
        cells = as_pattern_data(searched - rest)
        return cls(name, target, (revision, pattern.generation), matches, cells)
