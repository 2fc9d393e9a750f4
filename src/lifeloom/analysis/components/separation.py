"""Splitting an unbounded pattern into its objects.

If the pattern is known to repeat, its components over a period are independent, and the `object_cache`
tells apart the objects in each component. Otherwise its spaceships are taken out, and the rest is split
over a short window of generations. Cells that do not repeat by themselves are then one nameless object,
together with all that they touch in that window.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lifeloom import engines
from lifeloom.analysis.components.object_cache import FoundObject, ObjectCache, object_cache_for
from lifeloom.analysis.cycles import Cycle, find_cycle
from lifeloom.analysis.simulator import Simulator
from lifeloom.cells import Blocks
from lifeloom.cells.blocks import distinct_pairs
from lifeloom.cells.blocks.merging import EITHER
from lifeloom.cells.components import INTERACTING, Components, components_of
from lifeloom.errors import OutOfRoom
from lifeloom.jit import Array
from lifeloom.model.folding import folded, unfolded
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting

WINDOW = 64
"""The longest period of an object that is found in the midst of other activity."""

_MAX_SHIP_PERIOD = 16
"""Spaceships up to this period are taken out before the rest of a pattern is split."""
_UNFOLDED_MARGIN = 96
"""How far a world is continued across its joined edges, in units of the rule's reach."""


class ObjectCopies(NamedTuple):
    """A group of objects, and where the copies of that group are."""

    objects: tuple[FoundObject, ...]
    offsets: Array
    """`(n, 2)`: how far each copy is moved from the objects as given."""


def components_over(pattern: PatternData, window: int, simulator: Simulator) -> Components:
    """Return the components of an unbounded pattern that cannot affect each other for `window` steps.

    With a window of 0, they are the groups of cells that interact in the next step.
    """
    if window and engines.can_find_components(pattern.setting):
        even_window = window + window % 2
        return _require(engines.find_components(pattern, even_window, simulator.resources))
    return components_within(pattern, envelope_of(pattern, window, simulator), simulator)


def envelope_of(
    pattern: PatternData, window: int, simulator: Simulator, displacement: tuple[int, int] = (0, 0)
) -> Blocks:
    """Return every cell that a pattern occupies during `window` generations.

    The cells are as seen from a point that moves by `displacement` in that time.
    """
    envelope = pattern.cells.to_blocks().occupancy()
    for time, later in enumerate(simulator.each_generation(pattern, window), 1):
        dx, dy = (distance * time // window for distance in displacement)
        envelope = envelope.combined(later.occupancy().moved(-dx, -dy), EITHER)
    return envelope


def components_within(
    pattern: PatternData,
    envelope: Blocks,
    simulator: Simulator,
    displacement: tuple[int, int] = (0, 0),
) -> Components:
    """Split a pattern's envelope, which moves by `displacement`, into parts out of each other's reach."""
    cells, rule = pattern.cells.to_blocks(), pattern.rule
    reached = widened(envelope, rule.reach - 1)
    components = _require(components_of(cells, reached, INTERACTING, simulator.resources.allows))
    components.displacement[:] = displacement
    if not rule.is_invariant_under_shift(1, 0):
        # The rule tells odd cells from even ones. A component is stepped with its corner at (0, 0), so
        # that corner must be an even cell.
        odd = (components.top_left.sum(axis=1) + sum(cells.origin) % 2) % 2
        components.top_left[:, 0] -= odd
        components.shape_hash[:] ^= odd
    return components


def _require(components: Components | None) -> Components:
    if components is None:
        raise OutOfRoom("there is not enough memory to split the pattern; crop it first")
    return components


def widened(cells: Blocks, distance: int) -> Blocks:
    """Return some cells together with every cell that is within a distance of them along x and y."""
    for dx, dy in ((1, 0), (0, 1)):
        done = 0
        while step := min(done + 1, distance - done):
            copies = [cells.moved(sign * step * dx, sign * step * dy) for sign in (0, 1, -1)]
            cells = Blocks.union(copies)
            done += step
    return cells


def by_shape(components: Components, chosen: Array | None = None) -> Iterator[tuple[int, Array]]:
    """Yield, for each distinct shape, the index of one component and the corners of all with that shape.

    `chosen` is a mask of the components to consider, which by default are all of them.
    """
    indices = np.arange(components.count) if chosen is None else np.flatnonzero(chosen)
    if not len(indices):
        return
    indices = indices[components.shape_hash[indices].argsort(kind="stable")]
    _, starts = np.unique(components.shape_hash[indices], return_index=True)
    for alike in np.split(indices, starts[1:]):
        yield alike.item(0), components.top_left[alike]


def _object_cache(pattern: PatternData) -> ObjectCache:
    rules = pattern.setting.phases
    turn = pattern.generation % len(rules)
    return object_cache_for(rules[turn:] + rules[:turn])


def _copies(objects: Iterable[FoundObject], pattern: PatternData, corners: Array) -> ObjectCopies:
    """Return the copies of a component's objects at some corners, which are from the pattern's origin."""
    origin = pattern.cells.to_blocks().origin
    return ObjectCopies(tuple(each.moved(*origin) for each in objects), corners)


def objects_of_component(
    pattern: PatternData, components: Components, index: int, max_period: int
) -> tuple[FoundObject, ...]:
    """Return the still lifes, oscillators and spaceships that make up one connected component.

    Their cells are relative to the component's top left corner. The result is empty unless the
    component repeats by itself on the plane.
    """
    constellation = _object_cache(pattern).look_up(components, [index], max_period)
    return constellation.objects if constellation else ()


def as_one_object(pattern: PatternData, period: int, simulator: Simulator) -> FoundObject:
    """Return a whole pattern as one object with no apgcode. It has a period if it repeats after this one."""
    cycle = find_cycle(pattern, period, 1, simulator) if period else None
    if not cycle:
        return FoundObject(pattern.cells.to_blocks())
    cycle = cycle.shortest(simulator)
    return FoundObject(pattern.cells.to_blocks(), cycle.period, cycle.shift)


def _objects_of_components(
    pattern: PatternData, components: Components, period: int, simulator: Simulator
) -> Iterator[ObjectCopies]:
    """Yield the objects of components that were found over a period or, if that is 0, over a window."""
    for index, corners in by_shape(components):
        simulator.poll()
        objects = objects_of_component(pattern, components, index, period or WINDOW)
        if not objects:
            alone = replace(pattern, cells=components.cells_of(index))
            objects = (as_one_object(alone, period, simulator),)
        yield _copies(objects, pattern, corners)


def without_ships(
    pattern: PatternData, simulator: Simulator, most_shapes: int | None = None
) -> tuple[Blocks, list[ObjectCopies]]:
    """Return a pattern's cells without the small spaceships that touch nothing, and those spaceships.

    With `most_shapes`, only that many of the commonest shapes are tried.
    """
    components, cells = components_over(pattern, 0, simulator), pattern.cells.to_blocks()
    shapes = list(by_shape(components))
    if most_shapes:
        shapes = sorted(shapes, key=lambda shape: -len(shape[1]))[:most_shapes]
    ships = []
    points = [np.zeros((0, 2), np.int64)]
    for index, corners in shapes:
        simulator.poll()
        found = _object_cache(pattern).look_up(components, [index], _MAX_SHIP_PERIOD, may_move=True)
        if found and any(found.displacement):
            ships.append(_copies(found.objects, pattern, corners))
            points.append((corners[:, None] + found.phases[0][:, :2]).reshape(-1, 2))
    return cells.without(Blocks.from_points(np.concatenate(points), cells.origin)), ships


def untouched_objects(cycle: Cycle, simulator: Simulator) -> list[ObjectCopies]:
    """Return the objects that have a cycle's velocity, and that nothing touches during its period.

    The pattern as a whole need not repeat: the cycle may be that of a gun or a puffer within it.
    """
    pattern = cycle.start
    if any(cycle.shift):
        components = _components_moving_with(cycle, simulator)
    else:
        components = components_over(pattern, cycle.period, simulator)
    untouched = []
    for index, corners in by_shape(components):
        # A component that the cache cannot identify is too large to be worth stepping again.
        objects = objects_of_component(pattern, components, index, max(cycle.period, WINDOW))
        if objects and all(each.velocity == cycle.velocity for each in objects):
            untouched.append(_copies(objects, pattern, corners))
    return untouched


def _components_moving_with(cycle: Cycle, simulator: Simulator) -> Components:
    """Return the components of a cycle's envelope, as seen from a point that moves with the cycle."""
    envelope = envelope_of(cycle.start, cycle.period, simulator, cycle.shift)
    return components_within(cycle.start, envelope, simulator, cycle.shift)


def objects_of_cycles(cycles: Iterable[Cycle], simulator: Simulator) -> Iterator[ObjectCopies]:
    """Yield the objects of an unbounded pattern whose parts go through these cycles."""
    for cycle in cycles:
        pattern, period = cycle.start, cycle.period
        components = components_over(pattern, period, simulator)
        groups = list(_objects_of_components(pattern, components, period, simulator))
        objects = (each for group in groups for each in group.objects)
        if any(cycle.shift) and not all(_moves_with(each, cycle) for each in objects):
            # A spaceship's sparks and blocks may be untouched for a period, and yet be part of it.
            components = _components_moving_with(cycle, simulator)
            groups = list(_objects_of_components(pattern, components, period, simulator))
        yield from groups


def _moves_with(found: FoundObject, cycle: Cycle) -> bool:
    """Return whether an object moves by a cycle's displacement in the cycle's period."""
    periods = cycle.period // found.period if found.period else 0
    dx, dy = found.displacement
    return (dx * periods, dy * periods) == cycle.shift


def objects_amid_activity(
    pattern: PatternData, simulator: Simulator, window: int = WINDOW
) -> Iterator[ObjectCopies]:
    """Yield the objects of an unbounded pattern that is not known to repeat."""
    cells, ships = without_ships(pattern, simulator)
    yield from ships
    rest = replace(pattern, cells=cells)
    yield from _objects_of_components(rest, components_over(rest, window, simulator), 0, simulator)


def each_object(groups: Iterable[ObjectCopies]) -> Iterator[FoundObject]:
    """Yield every copy of every object, at its own position."""
    for objects, offsets in groups:
        for x, y in offsets.tolist():
            yield from (each.moved(x, y) for each in objects)


def count_labels(groups: Iterable[ObjectCopies]) -> Counter[str]:
    """Return how many copies of objects there are with each label."""
    counts: Counter[str] = Counter()
    for objects, offsets in groups:
        for each in objects:
            counts[each.label] += len(offsets)
    return counts


def _finite_sides(pattern: PatternData) -> list[int]:
    return [side for side in pattern.size or () if side]


def unfolded_on_plane(pattern: PatternData, cells: Blocks) -> PatternData:
    """Return cells of a pattern's surface on the plane, with copies of those near across joined edges."""
    side, reach = max(_finite_sides(pattern)), pattern.rule.reach
    copies = unfolded(cells, pattern.surface, min(side + 2 * reach, _UNFOLDED_MARGIN * reach))
    return PatternData(copies.to_blocks(), Setting(pattern.rule), pattern.generation)


def ships_within_edges(pattern: PatternData, simulator: Simulator) -> list[FoundObject]:
    """Return the spaceships that touch nothing in a world with edges, each one once."""
    cells, surface = pattern.cells.to_blocks(), pattern.surface
    frame = surface.frame(cells.extent)
    # In this many generations no spaceship can go round the world into its own trail.
    window = min(min(_finite_sides(pattern)) // 2, WINDOW)
    ships = (
        each._replace(cells=folded(each.cells, surface).to_blocks())
        for each in each_object(
            objects_amid_activity(unfolded_on_plane(pattern, cells), simulator, window)
        )
        if any(each.displacement) and each.cells.to_blocks(frame).extent
    )
    return list({PatternData(each.cells): each for each in ships}.values())


def _points_of_copies(
    found: FoundObject, offsets: Array, origin: tuple[int, int]
) -> tuple[Array, Array]:
    """Return the points of all the copies of an object from an origin, and the codes of one copy."""
    points, codes = found.cells.with_origin(*origin).coded_offsets()
    return (offsets[:, None] + points).reshape(-1, 2), codes


def cells_of_objects(groups: Iterable[ObjectCopies], origin: tuple[int, int]) -> Blocks:
    """Return the cells of all the copies of some objects, which lie within reach of an origin."""
    points, codes = [np.zeros((0, 2), np.int64)], [np.zeros(0, np.int64)]
    for objects, offsets in groups:
        for each in objects:
            own_points, own_codes = _points_of_copies(each, offsets, origin)
            points.append(own_points)
            codes.append(np.tile(own_codes, len(offsets)))
    return Blocks.from_points(np.concatenate(points), origin, np.concatenate(codes))


def is_among(points: Array, others: Array) -> Array:
    """Return whether each of an `(n, 2)` array of points is one of some other points."""
    distinct, indices = distinct_pairs(*np.concatenate([points, others]).T)
    is_other = np.zeros(len(distinct), bool)
    is_other[indices[len(points) :]] = True
    return is_other[indices[: len(points)]]


def partition_by_overlap(
    groups: Iterable[ObjectCopies], cells: Blocks
) -> tuple[list[ObjectCopies], list[ObjectCopies]]:
    """Return the copies of objects that overlap some cells, and the copies that do not."""
    singles = [(each, offsets) for objects, offsets in groups for each in objects]
    points = [_points_of_copies(each, offsets, cells.origin)[0] for each, offsets in singles]
    is_given = is_among(
        np.concatenate([np.zeros((0, 2), np.int64), *points]), cells.coded_offsets()[0]
    )
    overlapping, apart = [], []
    start = 0
    for (each, offsets), own in zip(singles, points, strict=True):
        overlaps = is_given[start : start + len(own)].reshape(len(offsets), -1).any(axis=1)
        start += len(own)
        if overlaps.any():
            overlapping.append(ObjectCopies((each,), offsets[overlaps]))
        if not overlaps.all():
            apart.append(ObjectCopies((each,), offsets[~overlaps]))
    return overlapping, apart


def objects_cover(groups: list[ObjectCopies], cells: Blocks) -> bool:
    """Return whether some objects have exactly these cells, with no cell in two objects."""
    count = sum(
        each.cells.population * len(offsets) for objects, offsets in groups for each in objects
    )
    return count == cells.population and cells_of_objects(groups, cells.origin).same_cells(cells)
