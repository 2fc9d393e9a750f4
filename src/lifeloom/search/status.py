"""What a search tells its `progress` callback."""

from dataclasses import dataclass

from lifeloom.api.pattern import Pattern


@dataclass(frozen=True)
class SearchStatus:
    """How far a search has got."""

    seconds: float
    """The time that the search has run for."""
    message: str
    """A short plain phrase on how far the search has got."""
    partial: Pattern | None = None
    """The best partial result so far, if the search has one."""
