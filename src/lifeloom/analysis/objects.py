"""The objects of a pattern on any surface.

Where there are edges, the cells are run on the surface itself, and cut into pieces as they lie on the plane
that copies of the world cover. A piece that needs an edge, or goes right round the world, is one object.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lifeloom import limits
from lifeloom.analysis.components.object_cache import FoundObject
from lifeloom.analysis.components.separation import (
    WINDOW,
    Finds,
    amid_activity,
    by_shape,
    cells_of,
    counted,
    envelope_of,
    in_motion,
    listed,
    members_of,
    objects_cover,
    pieces_within,
    seen_on_plane,
    ships_within_edges,
    timed,
)
from lifeloom.analysis.cycles import Motion
from lifeloom.analysis.detection.detect import Search
from lifeloom.analysis.simulator import Simulator
from lifeloom.cells import Blocks, Box
from lifeloom.cells.merging import SHARED
from lifeloom.engines.tiles.moving_boxes import BOTTOM, LEFT, RIGHT, TOP
from lifeloom.engines.tiles.survey import START, STOP, Survey, X, Y
from lifeloom.jit import Array
from lifeloom.model.folding import folded
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.model.surface import DEAD_EDGES

LONGEST_SEARCH = 2**13
"""The generations in which a pattern is watched for a repeat."""

_MOST_WORK = 2**22  # generations times blocks
# What grows so many times over, from at least so many cells, explodes.
_MOST_SWELLING, _SMALL = 16, 256
_NOWHERE = Box(0, 0, 0, 0)


def objects_in(moment: PatternData, simulator: Simulator) -> list[FoundObject]:
    """Those of any pattern, without marks or ages, in reading order."""
    limits.check(moment.content.population, limits.SPLIT_CELLS, "cells to split", "crop it first")
    moment = moment.unmarked()
    moment = moment.under(Setting(moment.rule, moment.surface))
    moment = replace(moment, content=moment.content.blocks())
    if not moment.content.extent:
        return []
    members = (
        _within_edges(moment, simulator) if moment.size else listed(on_plane(moment, simulator))
    )
    return sorted(members, key=lambda member: (member.cells.extent or _NOWHERE)[1::-1])


def left_by(motion: Motion, simulator: Simulator) -> Counter[str]:
    """The objects of a motion, counted."""
    moment = motion.moment
    if moment.size or moment.max_age:
        return Counter(member.label for member in objects_in(moment, simulator))
    counts: Counter[str] = Counter()
    for cycle in motion.cycles:
        objects, cells = list(in_motion([cycle], simulator)), cycle.moment.content.blocks()
        if objects_cover(objects, cells):
            counts += counted(objects)
        else:  # all that has been checked is that these cells repeat together
            counts[FoundObject(cells, cycle.period, cycle.shift).label] += 1
    return counts


def _within_edges(moment: PatternData, simulator: Simulator) -> Iterator[FoundObject]:
    surface = moment.surface
    if surface.box and moment.rule.fills_empty_space:  # there is no empty space between objects
        motion = motion_of(moment, simulator)
        yield timed(moment, motion.period if motion else 0, simulator)
        return
    if motion := _clear_of_edges(moment, simulator):
        yield from listed(in_motion(motion.cycles, simulator))
        return
    motion = motion_of(moment, simulator)
    walled_in = surface.box and surface.kind == DEAD_EDGES
    if motion and (walled_in or motion.period <= WINDOW):  # so there are seldom spaceships
        members = list(_Cut(moment, motion, simulator).members())
        if walled_in or all(member.apgcode for member in members):
            yield from members
            return
    if ships := ships_within_edges(moment, simulator):
        flying = Blocks.union([ship.cells for ship in ships])
        rest = replace(moment, content=moment.content.blocks().without(flying))
        # If it repeats only with them, they are a part of something.
        if (without := motion_of(rest, simulator)) or not motion:
            yield from ships
            moment, motion = rest, without
    if moment.content.extent:
        yield from _Cut(moment, motion, simulator).members()


def _clear_of_edges(moment: PatternData, simulator: Simulator) -> Motion | None:
    """Its motion on the plane, if the edges make no difference to a period of that."""
    near = (moment.content.extent or _NOWHERE).grown(moment.rule.reach)
    if moment.surface.part_of(near) != near:
        return None
    if not (motion := motion_of(replace(moment, setting=Setting(moment.rule)), simulator)):
        return None
    later = simulator.later(moment, max(cycle.period for cycle in motion.cycles))
    return motion if motion.holds_at(later, simulator) else None


def motion_of(moment: PatternData, simulator: Simulator) -> Motion | None:
    """How a pattern repeats from this very generation on, if a short search shows that it does."""
    blocks = len(moment.content.blocks().keys)
    cap = min(max(_MOST_WORK // (blocks + 1), 2 * WINDOW), LONGEST_SEARCH)
    most_cells = _MOST_SWELLING * (moment.content.population + _SMALL)
    motion = Search(
        moment, simulator.resources, cap, lambda _: simulator.poll(), most_cells
    ).repeats()
    if not (motion and motion.holds_at(moment, simulator)):
        return None
    cycles = motion.shortest(simulator).cycles
    return Motion(
        moment, tuple(each.from_generation(moment.generation, simulator) for each in cycles)
    )


def on_plane(moment: PatternData, simulator: Simulator) -> Iterator[Finds]:
    """The objects of any unbounded pattern."""
    motion = motion_of(moment, simulator)
    return in_motion(motion.cycles, simulator) if motion else amid_activity(moment, simulator)


class _Cut:
    """The pieces of a pattern with edges: over the period of its motion, or else over the `WINDOW`."""

    def __init__(self, moment: PatternData, motion: Motion | None, simulator: Simulator) -> None:
        self._pattern, self._simulator, self._period, shift = moment, simulator, 0, (0, 0)
        if motion and motion.period <= LONGEST_SEARCH:
            self._period, shift = motion.period, motion.displacement or shift
        envelope = envelope_of(moment, self._period or WINDOW, simulator, shift)
        self._frame = moment.surface.frame(envelope.extent) or _NOWHERE
        self._seen = seen_on_plane(moment, moment.content.blocks())
        self._origin = self._seen.content.blocks().origin
        around = seen_on_plane(moment, envelope).content.blocks()
        self._found = pieces_within(self._seen, around, simulator, shift)

    def members(self) -> Iterator[FoundObject]:
        """All the objects."""
        found, inside, touching = self._found, *self._placing()
        x, y = self._origin
        for piece, places in by_shape(found._replace(pieces=found.pieces[inside])):
            self._simulator.poll()
            known = self._known(piece)
            for left, top in places.tolist():
                yield from [member.moved(x + left, y + top) for member in known] or [
                    self._as_one(cells_of(found, piece).moved(x + left, y + top))
                ]
        for envelope, pieces in self._joined(found.pieces[touching & ~inside]):
            yield from self._across(envelope, pieces)

    def _placing(self) -> tuple[Array, Array]:
        """For each piece, whether it crosses no joined edge; and whether its box touches the world."""
        low, high = (self._found.pieces[:, at] for at in ([LEFT, TOP], [RIGHT, BOTTOM]))
        frame = self._frame.moved(-self._origin[0], -self._origin[1])
        inside, touching = np.ones((2, len(low)), bool)
        for axis, side in enumerate(self._pattern.size or ()):
            if side and self._pattern.surface.kind != DEAD_EDGES:
                inside &= (low[:, axis] >= frame[axis]) & (high[:, axis] < frame[axis] + side)
                touching &= (high[:, axis] >= frame[axis]) & (low[:, axis] < frame[axis] + side)
        return inside, touching

    def _joined(self, pieces: Array) -> list[tuple[Blocks, list[Array]]]:
        """Pieces that cross edges, sorted into those that are copies or parts of the same one."""
        groups: list[tuple[Blocks, list[Array]]] = []
        for piece in pieces:
            self._simulator.poll()
            lying = _envelope(self._found, piece).moved(*self._origin)
            if lying.blocks(self._frame).extent:
                envelope, copies, others = self._folded(lying), [piece], []
                for group in groups:
                    if group[0].combined(envelope, SHARED).extent:
                        envelope, copies = Blocks.union([envelope, group[0]]), copies + group[1]
                    else:
                        others.append(group)
                groups = [*others, (envelope, copies)]
        return groups

    def _across(self, envelope: Blocks, copies: list[Array]) -> list[FoundObject]:
        """The objects within an envelope that crosses an edge. A copy that has all of it tells them."""
        for piece in copies:
            if piece[STOP] - piece[START] == envelope.population:
                x, y = piece[LEFT : TOP + 1].tolist()
                placed = [
                    each.moved(x, y).moved(*self._origin) for each in self._known(piece[None])
                ]
                if placed:
                    return [each._replace(cells=self._folded(each.cells)) for each in placed]
        return [self._as_one(self._pattern.content.blocks().combined(envelope, SHARED))]

    def _known(self, piece: Array) -> tuple[FoundObject, ...]:
        return members_of(self._seen, self._found, piece, self._period or WINDOW)

    def _as_one(self, cells: Blocks) -> FoundObject:
        return timed(replace(self._pattern, content=cells), self._period, self._simulator)

    def _folded(self, cells: Blocks) -> Blocks:
        return folded(cells, self._pattern.surface).blocks()


def _envelope(found: Survey, piece: Array) -> Blocks:
    return Blocks.from_points(found.points_of(piece)[:, [X, Y]])
