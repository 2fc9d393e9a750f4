"""What `Auto` needs from its engines, beyond the methods of `Engine`."""

from typing import Protocol

from lifeloom.cells import Quadtree
from lifeloom.cells.quadtree.store import NodeStore
from lifeloom.engines.base import Resources
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting


class Role(Protocol):
    """An engine that measures its own work."""

    work: float
    """The work done so far. The unit is one step of one tile under Life."""
    effort: float
    """The work of stepping one tile under the engine's rule."""

    def __init__(self, pattern: PatternData, resources: Resources) -> None: ...

    @classmethod
    def can_run(cls, setting: Setting) -> bool:
        """Return whether the engine can run a rule on a surface."""


class SteppingRole(Role, Protocol):
    """The interface that `Auto` needs from its engine for chaotic patterns, which is the tile engine."""

    @property
    def tile_count(self) -> int:
        """The number of tiles."""

    @property
    def novelty_counts(self) -> tuple[int, int]:
        """The number of tiles sampled so far, and how many of those had not been seen before."""


class LeapingRole(Role, Protocol):
    """The interface that `Auto` needs from its engine for regular patterns, which is HashLife."""

    novelty: float
    """The number of new leaves for each new node in the last slice of work."""
    speedup: float
    """How many times as much work all threads did in the last slice as the busiest thread did."""

    @property
    def tree(self) -> Quadtree:
        """The cells, without the cost of a copy."""

    @classmethod
    def has_small_leaves(cls, setting: Setting) -> bool:
        """Return whether the engine's leaves are far smaller than tiles under a setting."""


class StreamingRole(LeapingRole, Protocol):
    """The interface that `Auto` needs from its engine for streams of ships, which is StreamLife."""

    width_apart: int
    """The total width, in units of 32 cells, of the squares in which ships have been stepped apart."""
    progress_at_collections: list[float]
    """The fraction of the present step that was done at each garbage collection in that step."""

    @classmethod
    def share_saved(cls, store: NodeStore, rows: range, setting: Setting) -> float:
        """Return about what fraction of some rows of the leaping engine's nodes it would not need."""
