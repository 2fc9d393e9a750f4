"""What a search tells its `progress` callback."""

from dataclasses import dataclass

from lifeloom import Pattern


@dataclass(frozen=True)
class SearchStatus:
    """How long a search has run, how far it has got, and its best partial result."""

    seconds: float
    message: str
    partial: Pattern | None = None
