"""The objects of a pattern on any surface.

A world with edges is stepped on its own surface. It is then split into components as it lies on the plane,
which copies of the world cover. A component that needs an edge, or that goes right round the world, counts
as one object.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lifeloom import limits
from lifeloom.analysis.components.object_cache import FoundObject
from lifeloom.analysis.components.separation import (
    WINDOW,
    ObjectCopies,
    as_one_object,
    by_shape,
    components_within,
    count_labels,
    each_object,
    envelope_of,
    objects_amid_activity,
    objects_cover,
    objects_of_component,
    objects_of_cycles,
    ships_within_edges,
    unfolded_on_plane,
)
from lifeloom.analysis.cycles import Cycle, Motion
from lifeloom.analysis.detection.detect import Detector
from lifeloom.analysis.detection.findings import Replication
from lifeloom.analysis.simulator import Simulator
from lifeloom.cells import Blocks, Box
from lifeloom.cells.blocks.merging import SHARED
from lifeloom.jit import Array
from lifeloom.model.folding import folded
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.model.surface import DEAD_EDGES

REPLICATOR_LABEL = "zz_REPLICATOR"
"""Catagolue's name for a replicator with all its copies."""

_MAX_GENERATIONS = 2**13
"""A pattern is watched for a repeat for at most this many generations."""
_MAX_WORK = 2**22
"""A large pattern is watched for fewer: this bounds the generations times its blocks."""
_MAX_GROWTH_FACTOR, _SMALL_POPULATION = 16, 256
"""A pattern is taken to explode if it grows to this many times its population plus a small one."""
_LONG_FLIGHT = 1680
"""A spaceship that flies this long is taken to be no part of an oscillator. Common periods divide it."""
_EMPTY_BOX = Box(0, 0, 0, 0)


def objects_in(pattern: PatternData, simulator: Simulator) -> list[FoundObject]:
    """Return the objects of any pattern in reading order, leaving out its marks and ages."""
    limits.check(pattern.cells.population, limits.SPLIT_CELLS, "cells to split", "crop it first")
    pattern = pattern.unmarked()
    pattern = pattern.in_setting(Setting(pattern.rule, pattern.surface))
    pattern = replace(pattern, cells=pattern.cells.to_blocks())
    if not pattern.cells.extent:
        return []
    if pattern.size:
        return sorted(_objects_within_edges(pattern, simulator), key=_reading_order)
    return sorted(each_object(objects_on_plane(pattern, simulator)), key=_reading_order)


def _reading_order(found: FoundObject) -> tuple[int, int]:
    box = found.cells.extent or _EMPTY_BOX
    return box.y, box.x


def count_objects_of_motion(motion: Motion, simulator: Simulator) -> Counter[str]:
    """Return how many objects with each label a repeating pattern has."""
    pattern = motion.start
    if pattern.size or pattern.max_age:
        return Counter(each.label for each in objects_in(pattern, simulator))
    return _count_objects_of_cycles(motion.cycles, simulator)


def count_objects_of_replication(found: Replication, simulator: Simulator) -> Counter[str]:
    """Count a replicator, with all that it makes or stirs, as one object beside those it never touches."""
    return _count_objects_of_cycles(found.bystanders, simulator) + Counter([REPLICATOR_LABEL])


def _count_objects_of_cycles(cycles: tuple[Cycle, ...], simulator: Simulator) -> Counter[str]:
    counts: Counter[str] = Counter()
    for cycle in cycles:
        objects, cells = list(objects_of_cycles([cycle], simulator)), cycle.start.cells.to_blocks()
        if objects_cover(objects, cells):
            counts += count_labels(objects)
        else:  # All that has been checked is that these cells repeat together.
            counts[FoundObject(cells, cycle.period, cycle.shift).label] += 1
    return counts


def objects_on_plane(pattern: PatternData, simulator: Simulator) -> Iterator[ObjectCopies]:
    """Return the objects of any unbounded pattern."""
    motion = _motion_from_now(pattern, simulator)
    if motion:
        return objects_of_cycles(motion.cycles, simulator)
    return objects_amid_activity(pattern, simulator)


def _motion_from_now(pattern: PatternData, simulator: Simulator) -> Motion | None:
    """Return how a pattern repeats from its present generation on, if a short run shows that it does."""
    blocks = len(pattern.cells.to_blocks().keys)
    generations = min(max(_MAX_WORK // (blocks + 1), 2 * WINDOW), _MAX_GENERATIONS)
    max_population = _MAX_GROWTH_FACTOR * (pattern.cells.population + _SMALL_POPULATION)
    motion = Detector(
        pattern, simulator.resources, generations, lambda _: simulator.poll(), max_population
    ).find_repeat()
    if not (motion and motion.holds_at(pattern, simulator)):
        return None
    cycles = motion.shortest(simulator).cycles
    return Motion(
        pattern, tuple(cycle.from_generation(pattern.generation, simulator) for cycle in cycles)
    )


def _objects_within_edges(pattern: PatternData, simulator: Simulator) -> Iterator[FoundObject]:
    """Yield the objects of a pattern on a surface that has edges."""
    surface = pattern.surface
    if surface.box and pattern.rule.fills_empty_space:  # No empty space lies between objects.
        motion = _motion_from_now(pattern, simulator)
        yield as_one_object(pattern, motion.period if motion else 0, simulator)
        return
    if motion := _motion_clear_of_edges(pattern, simulator):
        yield from each_object(objects_of_cycles(motion.cycles, simulator))
        return
    motion = _motion_from_now(pattern, simulator)
    has_dead_edges = surface.box and surface.kind == DEAD_EDGES
    # A world that repeats within dead edges, or that repeats so soon, seldom has spaceships.
    if motion and (has_dead_edges or motion.period <= WINDOW):
        objects = list(_UnfoldedWorld(pattern, motion, simulator).objects())
        if has_dead_edges or all(each.apgcode for each in objects):
            yield from objects
            return
    if ships := ships_within_edges(pattern, simulator):
        rest = _without(pattern, ships)
        rest_motion = _motion_from_now(rest, simulator)
        if not (rest_motion or motion):
            # The gliders on their way from a gun to an eater are part of one oscillator with them.
            lasting = _lasting_ships(pattern, ships, simulator)
            if 0 < len(lasting) < len(ships):
                fuller_rest = _without(pattern, lasting)
                if rest_motion := _motion_from_now(fuller_rest, simulator):
                    ships, rest = lasting, fuller_rest
        # If the pattern repeats only with the spaceships in it, they are part of a larger object.
        if rest_motion or not motion:
            yield from ships
            pattern, motion = rest, rest_motion
    if pattern.cells.extent:
        yield from _UnfoldedWorld(pattern, motion, simulator).objects()


def _without(pattern: PatternData, objects: list[FoundObject]) -> PatternData:
    cells = Blocks.union([each.cells for each in objects])
    return replace(pattern, cells=pattern.cells.to_blocks().without(cells))


def _lasting_ships(
    pattern: PatternData, ships: list[FoundObject], simulator: Simulator
) -> list[FoundObject]:
    """Return those of a world's spaceships that are still on their way after `_LONG_FLIGHT` generations.

    A spaceship whose period does not divide that number is returned without a test.
    """
    later = simulator.after(pattern, _LONG_FLIGHT).cells.to_blocks()
    lasting = []
    for ship in ships:
        periods, remainder = divmod(_LONG_FLIGHT, ship.period or 1)
        moved = ship.cells.moved(*(periods * distance for distance in ship.displacement))
        if remainder or not folded(moved, pattern.surface).to_blocks().without(later).extent:
            lasting.append(ship)
    return lasting


def _motion_clear_of_edges(pattern: PatternData, simulator: Simulator) -> Motion | None:
    """Return a pattern's motion on the plane, if its edges make no difference during one period."""
    near = (pattern.cells.extent or _EMPTY_BOX).grown(pattern.rule.reach)
    if pattern.surface.part_of(near) != near:
        return None
    motion = _motion_from_now(replace(pattern, setting=Setting(pattern.rule)), simulator)
    if not motion:
        return None
    later = simulator.after(pattern, max(cycle.period for cycle in motion.cycles))
    return motion if motion.holds_at(later, simulator) else None


class _UnfoldedWorld:
    """A world with edges, unfolded onto the plane and split into components there.

    The components are those over the period of the world's motion, or else over the `WINDOW`.
    """

    def __init__(self, pattern: PatternData, motion: Motion | None, simulator: Simulator) -> None:
        self._pattern, self._simulator = pattern, simulator
        self._period = 0
        displacement = (0, 0)
        if motion and motion.period <= _MAX_GENERATIONS:
            self._period = motion.period
            displacement = motion.displacement or displacement
        envelope = envelope_of(pattern, self._period or WINDOW, simulator, displacement)
        self._frame = pattern.surface.frame(envelope.extent) or _EMPTY_BOX
        self._unfolded = unfolded_on_plane(pattern, pattern.cells.to_blocks())
        self._origin = self._unfolded.cells.to_blocks().origin
        envelope = unfolded_on_plane(pattern, envelope).cells.to_blocks()
        self._components = components_within(self._unfolded, envelope, simulator, displacement)

    def objects(self) -> Iterator[FoundObject]:
        """Yield each object of the world once."""
        inside, overlapping = self._inside_and_overlapping()
        x, y = self._origin
        for index, corners in by_shape(self._components, inside):
            self._simulator.poll()
            objects = self._objects_of(index)
            for left, top in corners.tolist():
                if objects:
                    yield from (each.moved(x + left, y + top) for each in objects)
                else:
                    cells = self._components.cells_of(index)
                    yield self._as_one_object(cells.moved(x + left, y + top))
        for envelope, copies in self._group_copies(np.flatnonzero(overlapping & ~inside).tolist()):
            yield from self._objects_across_edge(envelope, copies)

    def _inside_and_overlapping(self) -> tuple[Array, Array]:
        """Return whether each component crosses no joined edge, and whether its box overlaps the world."""
        frame = self._frame.moved(-self._origin[0], -self._origin[1])
        inside, overlapping = np.ones((2, self._components.count), bool)
        for axis, side in enumerate(self._pattern.size or ()):
            if side and self._pattern.surface.kind != DEAD_EDGES:
                start = self._components.top_left[:, axis]
                stop = self._components.bottom_right[:, axis]
                inside &= (start >= frame[axis]) & (stop <= frame[axis] + side)
                overlapping &= (stop > frame[axis]) & (start < frame[axis] + side)
        return inside, overlapping

    def _group_copies(self, indices: list[int]) -> list[tuple[Blocks, list[int]]]:
        """Group the components that are copies or parts of each other across the world's edges.

        Return each group's envelope, folded into the world, and the indices of its components.
        """
        groups: list[tuple[Blocks, list[int]]] = []
        for index in indices:
            self._simulator.poll()
            unfolded = Blocks.from_points(self._components.points_of(index), self._origin)
            if not unfolded.to_blocks(self._frame).extent:
                continue
            envelope, copies = self._folded(unfolded), [index]
            separate = []
            for other_envelope, other_copies in groups:
                if other_envelope.combined(envelope, SHARED).extent:
                    envelope = Blocks.union([envelope, other_envelope])
                    copies += other_copies
                else:
                    separate.append((other_envelope, other_copies))
            groups = [*separate, (envelope, copies)]
        return groups

    def _objects_across_edge(self, envelope: Blocks, copies: list[int]) -> list[FoundObject]:
        """Return the objects in an envelope that crosses an edge, from a copy that has all its cells."""
        for index in copies:
            is_whole = len(self._components.points_of(index)) == envelope.population
            if is_whole and (objects := self._objects_of(index)):
                x, y = self._components.top_left[index].tolist()
                placed = (each.moved(x, y).moved(*self._origin) for each in objects)
                return [each._replace(cells=self._folded(each.cells)) for each in placed]
        return [self._as_one_object(self._pattern.cells.to_blocks().combined(envelope, SHARED))]

    def _objects_of(self, index: int) -> tuple[FoundObject, ...]:
        return objects_of_component(self._unfolded, self._components, index, self._period or WINDOW)

    def _as_one_object(self, cells: Blocks) -> FoundObject:
        return as_one_object(replace(self._pattern, cells=cells), self._period, self._simulator)

    def _folded(self, cells: Blocks) -> Blocks:
        return folded(cells, self._pattern.surface).to_blocks()
