"""What `Auto` needs from its two engines, beyond the methods of `Engine`."""

from typing import Protocol

from lifeloom.cells import Quadtree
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
    """An engine that steps every generation, tile by tile, and so suits chaotic patterns."""

    @property
    def count(self) -> int:
        """The number of tiles."""

    @property
    def sightings(self) -> tuple[int, int]:
        """The number of tiles sampled so far, and how many of those had not been seen before."""


class LeapingRole(Role, Protocol):
    """An engine that caches results in a quadtree, and so suits regular patterns."""

    novelty: float
    """The number of new leaves for each new node in the last slice of work."""

    @property
    def tree(self) -> Quadtree:
        """The cells, without the cost of a copy."""

    @classmethod
    def has_small_leaves(cls, setting: Setting) -> bool:
        """Return whether the engine's leaves are far smaller than tiles under a setting."""
