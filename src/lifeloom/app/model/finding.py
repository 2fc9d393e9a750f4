"""The copies of a pattern that were found in a world, to be highlighted."""

from dataclasses import dataclass, replace
from typing import Self

from lifeloom.api.pattern import Matches, Pattern
from lifeloom.api.queries import as_pattern_data
from lifeloom.cells import Blocks
from lifeloom.model.pattern_data import PatternData

KEPT_UP = 20_000
"""Up to this population, matches are found again whenever the world changes."""


@dataclass(frozen=True, eq=False)
class Highlights:
    """Every phase and orientation of a needle, in one generation of one revision."""

    name: str
    needle: PatternData
    stamp: tuple[int, int]
    """The revision and the generation."""
    matches: Matches
    cells: PatternData
    """Those of all the matches together."""

    @classmethod
    def of(cls, name: str, needle: PatternData, present: PatternData, revision: int) -> Self:
        """Search a pattern."""
        searched, wanted = Pattern(present), Pattern(needle)
        matches = searched.find(wanted, orientations=True, phases=True)
        nothing = Pattern(replace(needle, content=Blocks.empty()))
        rest = searched.replace(wanted, nothing, orientations=True, phases=True)
        cells = as_pattern_data(searched - rest)
        return cls(name, needle, (revision, present.generation), matches, cells)
