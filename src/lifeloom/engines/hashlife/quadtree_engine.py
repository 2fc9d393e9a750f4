"""The base class of HashLife and StreamLife, which both hold the plane in a store of quadtree nodes."""

from dataclasses import replace
from typing import Protocol

from lifeloom.cells import Quadtree
from lifeloom.cells.quadtree.store import MAX_ENTRIES, NODE_BYTES
from lifeloom.engines.base import Engine, Resources


class _State(Protocol):
    """What the base class reads of a subclass's state."""

    @property
    def cells(self) -> Quadtree: ...

    @property
    def generation(self) -> int: ...


class QuadtreeEngine(Engine):
    """An engine that caches the futures of quadtree nodes, and collects garbage at the memory limit."""

    can_leap = True
    novelty = 0.0
    """The number of new leaves for each new node in the last slice of work. Small leaves are too few to
    tell anything, so with small leaves the new base cases are counted instead."""
    speedup = 1.0
    """The parts that all threads did in the last slice, as a multiple of those of the busiest thread."""
    _state: _State

    def __init__(self, resources: Resources) -> None:
        self._resources = replace(resources, memory=min(resources.cap, MAX_ENTRIES * NODE_BYTES))

    @property
    def tree(self) -> Quadtree:
        """The cells, as a tree that may share the engine's store."""
        return self._state.cells

    @property
    def generation(self) -> int:
        return self._state.generation

    def cells(self) -> Quadtree:
        return self.tree.detached()

    def _require_after_collection(self, size: int) -> None:
        """Raise `OutOfRoom` unless `size` bytes leave a tenth of the memory limit free.

        With less to spare, the engine would spend all its time collecting garbage.
        """
        self._resources.require(size * 10 // 9)
