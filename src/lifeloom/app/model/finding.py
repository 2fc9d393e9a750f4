"""The copies of a pattern that were found in a world, to be highlighted."""

from dataclasses import dataclass, replace
from typing import Self

from lifeloom.api.pattern import Matches, Pattern
from lifeloom.cells import Blocks

KEPT_UP = 20_000
"""Up to this population, matches are found again whenever the world changes."""


@dataclass(frozen=True, eq=False)
class Highlights:
    """Every phase and orientation of a needle, in one generation of one revision."""

    name: str
    needle: Pattern
    stamp: tuple[int, int]
    """The revision and the generation."""
    matches: Matches
    cells: Pattern
    """Those of all the matches together."""

    @classmethod
    def of(cls, name: str, needle: Pattern, present: Pattern, revision: int) -> Self:
        """Search a pattern."""
        matches = present.find(needle, orientations=True, phases=True)
        nothing = replace(needle, content=Blocks.empty())
        rest = present.replace(needle, nothing, orientations=True, phases=True)
        return cls(name, needle, (revision, present.generation), matches, present - rest)
