"""Settling many small patterns at once on the plane, and naming the objects that each one leaves.

This is the fast path of the census, and serves for nearly every soup. It gives up on a pattern that has
a rare period or that grows large. The caller then passes that pattern to the general outcome detection.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lifeloom.analysis.components.object_cache import Constellation, object_cache_for
from lifeloom.cells.components import INTERACTING
from lifeloom.cells.packed_blocks import PackedBlocks
from lifeloom.engines import GAVE_UP, BatchStepper, SettledPatterns
from lifeloom.jit import Array
from lifeloom.rules import BaseRule, Circuit

MAX_BLOCKS = 64
"""A pattern with more blocks than this is not worth trying in a batch."""

_UNKNOWN = -1
"""This stands in place of a constellation's index for cells that do not repeat by themselves."""


def can_settle(rule: BaseRule) -> bool:
    """Return whether a `Settler` can take patterns under a rule."""
    return isinstance(rule, Circuit) and not (rule.has_marks or rule.fills_empty_space)


@dataclass(frozen=True)
class SettledBatch:
    """What some consecutive patterns have left, as copies of constellations."""

    first: int
    """The number of the first of these patterns among all that were given."""
    settled_by: Array
    """For each pattern, a generation by which it had settled, or `GAVE_UP`."""
    constellations: list[Constellation]
    owners: Array
    """For each copy, the index in `settled_by` of the pattern that left it."""
    constellation_indices: Array
    """For each copy, its index in `constellations`."""
    corners: Array
    """`(n, 2)`: the position of each copy."""

    def has_unusual_period(self) -> Array:
        """Return whether each pattern left an object whose period can make its `settled_by` far too late."""
        periods = np.array([each.period for each in self.constellations], np.int64)
        is_unusual = BatchStepper.USUAL_PERIOD % periods[self.constellation_indices] != 0
        return np.bincount(self.owners[is_unusual], minlength=len(self.settled_by)) > 0


class Settler:
    """Settles batches of patterns under one rule. Each thread needs its own."""

    def __init__(
        self, rule: BaseRule, max_population: int = 2**62, longest_period: int = 0
    ) -> None:
        """Beside the commonest periods, others are looked for up to `longest_period`."""
        self._cache = object_cache_for((rule,))
        self._stepper = BatchStepper(rule, max_population, longest_period)

    def settle(self, patterns: PackedBlocks) -> Iterator[SettledBatch]:
        """Yield what the patterns leave, in batches that each take a few hundredths of a second."""
        first = 0
        while first < patterns.pattern_count:
            batch = self._settle_some(patterns, first)
            first += len(batch.settled_by)
            yield batch

    def settling_times(self, patterns: PackedBlocks, batch: SettledBatch) -> Array:
        """Return the first generation from which each pattern was just what it left, or `GAVE_UP`."""
        used, indices = np.unique(batch.constellation_indices, return_inverse=True)
        constellations = [batch.constellations[index] for index in used.tolist()]
        return self._stepper.settling_times(
            patterns.starting_at(batch.first),
            batch.settled_by,
            [(each.phases, each.displacement) for each in constellations],
            batch.owners,
            indices,
            batch.corners,
        )

    def _settle_some(self, patterns: PackedBlocks, first: int) -> SettledBatch:
        settled = self._stepper.settle(patterns.starting_at(first))
        constellations: list[Constellation] = []
        kept, component_indices = self._identify_components(settled, constellations)
        ships = [
            _append(self._cache.look_up_ship(codes, BatchStepper.MAX_SHIP_PERIOD), constellations)
            for codes in settled.ship_shapes
        ]
        ship_indices = np.array(ships, np.int64)[settled.ship_shape_indices]
        indices = np.concatenate([component_indices[kept], ship_indices])
        owners = np.concatenate([settled.component_owners[kept], settled.ship_owners])
        corners = np.concatenate([settled.components.top_left[kept], settled.ship_corners])
        settled_by = settled.settled_by
        settled_by[owners[indices == _UNKNOWN]] = GAVE_UP
        valid = settled_by[owners] != GAVE_UP
        return SettledBatch(
            first, settled_by, constellations, owners[valid], indices[valid], corners[valid]
        )

    def _identify_components(
        self, settled: SettledPatterns, constellations: list[Constellation]
    ) -> tuple[Array, Array]:
        """Append the constellations that the settled patterns' components are to a list.

        Most components are known by their shape alone. Each of the others is looked up together with its
        neighbours, and the first of that cluster then stands for all of it. Return a mask of the
        components that stand for a constellation, and each component's index in the list.
        """
        components, owners = settled.components, settled.component_owners

        def look_up(members: list[int]) -> int:
            period = settled.periods.item(owners[members[0]])
            return _append(self._cache.look_up(components, members, period), constellations)

        _, firsts, shapes = np.unique(components.shape_hash, return_index=True, return_inverse=True)
        indices = np.array([look_up([first]) for first in firsts.tolist()], np.int64)[shapes]
        kept = np.ones(components.count, bool)
        for index in np.flatnonzero(indices == _UNKNOWN).tolist():
            if kept[index] and indices[index] == _UNKNOWN:
                start, stop = owners.searchsorted([owners[index], owners[index] + 1])
                boxes = components.top_left[start:stop], components.bottom_right[start:stop]
                members = (start + _cluster(*boxes, index - start)).tolist()
                kept[members[1:]] = False
                indices[members[0]] = look_up(members)
        return kept, indices


def _append(found: Constellation | None, constellations: list[Constellation]) -> int:
    """Append a constellation to a list and return its index, or return `_UNKNOWN` if there is none."""
    if not found:
        return _UNKNOWN
    constellations.append(found)
    return len(constellations) - 1


def _cluster(top_left: Array, bottom_right: Array, index: int) -> Array:
    """Return the indices of one box and of all that a chain of interacting boxes links to it."""
    reached = bottom_right + INTERACTING
    members, size = np.array([index]), 0
    while len(members) > size:
        size = len(members)
        near = (top_left[:, None] < reached[members]) & (reached[:, None] > top_left[members])
        members = near.all(axis=2).any(axis=1).nonzero()[0]
    return members
