"""Splitting an unbounded pattern into its objects.

Where the pattern is known to repeat, its pieces over a period are independent, and the `guide` tells
apart the objects in each. Otherwise its spaceships are taken out, and the rest is cut over a short window.
What does not repeat by itself is then one nameless object, with all that it touches in that time.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lifeloom import engines
from lifeloom.analysis.components.object_cache import FoundObject, Guide, guide_to
from lifeloom.analysis.cycles import Cycle, as_a_whole
from lifeloom.analysis.simulator import Simulator
from lifeloom.cells import Blocks
from lifeloom.cells.blocks import distinct_pairs
from lifeloom.cells.merging import EITHER
from lifeloom.engines.tiles.moving_boxes import DX, DY, LEFT, TOP
from lifeloom.engines.tiles.survey import FIRST, SHAPE, Survey, X, Y, independent_pieces, pieces_of
from lifeloom.errors import OutOfRoom
from lifeloom.jit import Array
from lifeloom.model.folding import folded, unfolded
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting

WINDOW = 64
"""The longest period that is found in the midst of other activity."""

_LONGEST_SHIP = 16  # the period of those that are taken out first
_SEEN_PAST_EDGES = 96  # in the rule's reach


class Finds(NamedTuple):
    """Some objects, and the places of their copies: an `(n, 2)` array of offsets."""

    members: tuple[FoundObject, ...]
    places: Array


def pieces_over(moment: PatternData, window: int, simulator: Simulator) -> Survey:
    """The parts of an unbounded pattern that cannot affect each other for a time; at 0, its *islands*."""
    if window and "tiles" in engines.able(moment.setting):
        return _checked(independent_pieces(moment, window + window % 2, simulator.resources))
    return pieces_within(moment, envelope_of(moment, window, simulator), simulator)


def envelope_of(
    moment: PatternData, window: int, simulator: Simulator, shift: tuple[int, int] = (0, 0)
) -> Blocks:
    """Wherever it has a cell in some generations, as seen from a point that meanwhile moves by `shift`."""
    envelope = moment.content.blocks().places()
    for time, later in enumerate(simulator.generations(moment, window), 1):
        dx, dy = (way * time // window for way in shift)
        envelope = envelope.combined(later.places().moved(-dx, -dy), EITHER)
    return envelope


def pieces_within(
    moment: PatternData, envelope: Blocks, simulator: Simulator, shift: tuple[int, int] = (0, 0)
) -> Survey:
    """The parts of an envelope that are out of each other's reach, with the pattern's cells in each."""
    cells, rule = moment.content.blocks(), moment.rule
    found = _checked(pieces_of(cells, widened(envelope, rule.reach - 1), 2, simulator.resources))
    found.pieces[:, DX : DY + 1] = shift
    if not rule.keeps_shift(
        1, 0
    ):  # each is worked out from its corner, so that must be as (0, 0) is
        odd = (found.pieces[:, LEFT] + found.pieces[:, TOP] + sum(cells.origin) % 2) % 2
        found.pieces[:, LEFT] -= odd
        found.pieces[:, SHAPE] ^= odd
    return found


def _checked(found: Survey | None) -> Survey:
    if not found:
        raise OutOfRoom("there is not enough memory to split the pattern; crop it first")
    return found


def widened(cells: Blocks, distance: int) -> Blocks:
    """Return some cells, and all places within a distance of them along x and y."""
    for way in ((1, 0), (0, 1)):
        done = 0
        while step := min(done + 1, distance - done):
            copies = [
                cells.moved(sign * step * way[0], sign * step * way[1]) for sign in (0, 1, -1)
            ]
            cells, done = Blocks.union(copies), done + step
    return cells


def by_shape(found: Survey) -> Iterator[tuple[Array, Array]]:
    """A piece of each shape, as an array of one row; and the corners of all that have it."""
    order = found.pieces[:, SHAPE].argsort(kind="stable")
    starts = np.unique(found.pieces[order, SHAPE], return_index=True)[1]
    for rows in np.split(order, starts[1:]) if len(order) else ():
        yield found.pieces[rows[:1]], found.pieces[rows, LEFT : TOP + 1]


def cells_of(found: Survey, piece: Array) -> Blocks:
    """Those of a piece, from its corner."""
    points = found.points_of(piece[0])
    return Blocks.from_points(points[:, [X, Y]] - piece[0, LEFT : TOP + 1], codes=points[:, FIRST])


def _guide(moment: PatternData) -> Guide:
    phases = moment.setting.phases
    turn = moment.generation % len(phases)
    return guide_to(phases[turn:] + phases[:turn])


def _placed(members: Iterable[FoundObject], origin: tuple[int, int]) -> tuple[FoundObject, ...]:
    return tuple(member.moved(*origin) for member in members)


def members_of(
    moment: PatternData, found: Survey, piece: Array, window: int
) -> tuple[FoundObject, ...]:
    """The objects in a piece, from its corner; none unless it repeats by itself on the plane."""
    known = _guide(moment).look_up(found, piece, window)
    return known.members if known else ()


def timed(alone: PatternData, period: int, simulator: Simulator) -> FoundObject:
    """Cells as one object without an apgcode. It has a period if they come back after this one."""
    if not (period and (cycle := as_a_whole(alone, period, 1, simulator))):
        return FoundObject(alone.content.blocks())
    cycle = cycle.shortest(simulator)
    return FoundObject(alone.content.blocks(), cycle.period, cycle.shift)


def _in_pieces(
    moment: PatternData, found: Survey, period: int, simulator: Simulator
) -> Iterator[Finds]:
    """The objects in pieces that were cut over a period; or, if that is 0, over at most the `WINDOW`."""
    for piece, places in by_shape(found):
        simulator.poll()
        members = members_of(moment, found, piece, period or WINDOW) or (
            timed(replace(moment, content=cells_of(found, piece)), period, simulator),
        )
        yield Finds(_placed(members, moment.content.blocks().origin), places)


def without_ships(
    moment: PatternData, simulator: Simulator, most_shapes: int | None = None
) -> tuple[Blocks, list[Finds]]:
    """Return the cells without the small spaceships that touch nothing, and those spaceships.

    With `most_shapes`, only that many of the commonest shapes are tried.
    """
    found, cells = pieces_over(moment, 0, simulator), moment.content.blocks()
    ships, points = [], [np.zeros((0, 2), np.int64)]
    shapes = list(by_shape(found))
    if most_shapes:
        shapes = sorted(shapes, key=lambda shape: -len(shape[1]))[:most_shapes]
    for piece, places in shapes:
        simulator.poll()
        known = _guide(moment).look_up(found, piece, _LONGEST_SHIP, roaming=True)
        if known and any(known.shift):
            ships.append(Finds(_placed(known.members, cells.origin), places))
            points.append((places[:, None] + known.phases[0][:, :2]).reshape(-1, 2))
    return cells.without(Blocks.from_points(np.concatenate(points), cells.origin)), ships


def left_alone(cycle: Cycle, simulator: Simulator) -> list[Finds]:
    """Return the objects that keep pace with a cycle, and that nothing touches in its period.

    The pattern as a whole need not repeat: the cycle may be that of a gun or a puffer within it.
    """
    moment, period, shift = cycle.moment, cycle.period, cycle.shift
    if any(shift):
        found = pieces_within(
            moment, envelope_of(moment, period, simulator, shift), simulator, shift
        )
    else:
        found = pieces_over(moment, period, simulator)
    # A piece that the guide does not know is too large to be worth stepping again.
    return [
        Finds(_placed(members, moment.content.blocks().origin), places)
        for piece, places in by_shape(found)
        if (members := members_of(moment, found, piece, max(period, WINDOW)))
        and all(member.velocity == cycle.velocity for member in members)
    ]


def in_motion(cycles: Iterable[Cycle], simulator: Simulator) -> Iterator[Finds]:
    """The objects of an unbounded pattern whose parts go through these cycles."""
    for cycle in cycles:
        moment, period, shift = cycle.moment, cycle.period, cycle.shift
        finds = list(_in_pieces(moment, pieces_over(moment, period, simulator), period, simulator))
        if any(shift) and not all(_keeps_up(one, cycle) for each in finds for one in each.members):
            # A spaceship's sparks and blocks may be left alone for a period, yet they go along with it.
            envelope = envelope_of(moment, period, simulator, shift)
            found = pieces_within(moment, envelope, simulator, shift)
            finds = list(_in_pieces(moment, found, period, simulator))
        yield from finds


def _keeps_up(member: FoundObject, cycle: Cycle) -> bool:
    laps = cycle.period // member.period if member.period else 0
    return tuple(way * laps for way in member.displacement) == cycle.shift


def amid_activity(
    moment: PatternData, simulator: Simulator, window: int = WINDOW
) -> Iterator[Finds]:
    """The objects of an unbounded pattern that is not known to repeat."""
    cells, ships = without_ships(moment, simulator)
    yield from ships
    rest = replace(moment, content=cells)
    yield from _in_pieces(rest, pieces_over(rest, window, simulator), 0, simulator)


def listed(finds: Iterable[Finds]) -> Iterator[FoundObject]:
    """Each object, in its place."""
    for members, places in finds:
        for x, y in places.tolist():
            yield from (member.moved(x, y) for member in members)


def counted(finds: Iterable[Finds]) -> Counter[str]:
    """How many there are of each label."""
    counts: Counter[str] = Counter()
    for members, places in finds:
        for member in members:
            counts[member.label] += len(places)
    return counts


def _sides(moment: PatternData) -> list[int]:
    return [side for side in moment.size or () if side]


def seen_on_plane(moment: PatternData, cells: Blocks) -> PatternData:
    """Cells of a pattern's surface as they lie on the plane, with all that is near across joined edges."""
    side, reach = max(_sides(moment)), moment.rule.reach
    seen = unfolded(cells, moment.surface, min(side + 2 * reach, _SEEN_PAST_EDGES * reach))
    return PatternData(seen.blocks(), Setting(moment.rule), moment.generation)


def ships_within_edges(moment: PatternData, simulator: Simulator) -> list[FoundObject]:
    """The spaceships that touch nothing, each once."""
    cells, surface = moment.content.blocks(), moment.surface
    frame = surface.frame(cells.extent)
    window = min(min(_sides(moment)) // 2, WINDOW)  # in which none runs into its own wake
    ships = (
        each._replace(cells=folded(each.cells, surface).blocks())
        for each in listed(amid_activity(seen_on_plane(moment, cells), simulator, window))
        if any(each.displacement) and each.cells.blocks(frame).extent
    )
    return list({PatternData(each.cells): each for each in ships}.values())


def cells_in(finds: Iterable[Finds], origin: tuple[int, int]) -> Blocks:
    """Return the cells of all the copies of some objects, which lie within reach of an origin."""
    points, codes = [np.zeros((0, 2), np.int64)], [np.zeros(0, np.int64)]
    for members, places in finds:
        for member in members:
            offsets, own_codes = member.cells.regridded(*origin).coded_offsets()
            points.append((places[:, None] + offsets).reshape(-1, 2))
            codes.append(np.tile(own_codes, len(places)))
    return Blocks.from_points(np.concatenate(points), origin, np.concatenate(codes))


def split_by(finds: Iterable[Finds], cells: Blocks) -> tuple[list[Finds], list[Finds]]:
    """Return the objects that share a place with some cells, and those that do not."""
    touching: list[Finds] = []
    apart: list[Finds] = []
    singles = [Finds((member,), places) for members, places in finds for member in members]
    shapes = [each.members[0].cells.regridded(*cells.origin).coded_offsets()[0] for each in singles]
    points = [
        (each.places[:, None] + shape).reshape(-1, 2)
        for each, shape in zip(singles, shapes, strict=True)
    ]
    given = cells.coded_offsets()[0]
    distinct, indices = distinct_pairs(*np.concatenate([given, *points]).T)
    is_given = np.zeros(len(distinct), bool)
    is_given[indices[: len(given)]] = True
    start = len(given)
    for each, own in zip(singles, points, strict=True):
        shared = is_given[indices[start : start + len(own)]].reshape(len(each.places), -1)
        start += len(own)
        for chosen, result in ((shared.any(axis=1), touching), (~shared.any(axis=1), apart)):
            if chosen.any():
                result.append(each._replace(places=each.places[chosen]))
    return touching, apart


def objects_cover(objects: list[Finds], cells: Blocks) -> bool:
    """Return whether some objects have exactly these cells, with no cell in two of them."""
    count = sum(
        member.cells.population * len(places) for members, places in objects for member in members
    )
    return count == cells.population and cells_in(objects, cells.origin).matches(cells)
