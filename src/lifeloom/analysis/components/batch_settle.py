"""Settling many small patterns at once, on the plane, and naming what each leaves.

This is the quick way, which serves for nearly all. It gives up on a pattern that has a rare period, or
that grows large; the outcome search can then take that one.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lifeloom.analysis.components.object_cache import Constellation, Guide, guide_to
from lifeloom.engines.base import circuits
from lifeloom.engines.tiles import ships
from lifeloom.engines.tiles.escapees import EscapedShips
from lifeloom.engines.tiles.kernel import tile_kernels
from lifeloom.engines.tiles.loops import INTERVAL, Tiling
from lifeloom.engines.tiles.moving_boxes import BOTTOM, LEFT, RIGHT, TOP
from lifeloom.engines.tiles.settling import (
    GAVE_UP,
    PIECES_END,
    SETTLED_BY,
    SHIPS_END,
    Cycles,
    Starts,
    onsets,
    settle_all,
)
from lifeloom.engines.tiles.survey import SHAPE, Survey
from lifeloom.jit import Array
from lifeloom.rules import Circuit, Rule

MOST_BLOCKS = 64
"""In a pattern that is worth trying."""

OWNER, KIND, X, Y = range(4)
"""A find's pattern, its place among the `constellations`, and its corner."""

_TILES, _POINTS, _SHIPS = 1024, 2**17, 2**12


def can_settle(rule: Rule) -> bool:
    """Whether this way is open to a rule."""
    return isinstance(rule, Circuit) and not (rule.has_marks or rule.fills_empty_space)


@dataclass(frozen=True)
class Ashes:
    """What some patterns in a row have left."""

    first: int
    """The number of the first, which is owner 0."""
    times: Array
    """For each, a generation by which it had settled; or `GAVE_UP`."""
    finds: Array
    constellations: list[Constellation]


class Settler:
    """Room to settle patterns in, for one thread."""

    def __init__(self, rule: Rule) -> None:
        self._guide, self._kernels = guide_to((rule,)), tile_kernels(*circuits((rule, rule)))
        self._tiling = Tiling.empty(_TILES, rule.planes, self._kernels.addresses)
        self._found = Survey.empty(_POINTS, _TILES, rule.planes)
        self._escaped = np.empty((_SHIPS, ships.BITMAPS + rule.planes), np.int64)
        self._fleet = EscapedShips.empty(rule.planes)

    def settle(self, starts: Starts) -> Iterator[Ashes]:
        """Each part takes a few hundredths of a second."""
        first, records = 0, np.empty((len(starts.ends) - 1, 3), np.int64)
        while first < len(records):
            done = settle_all(
                self._tiling, starts.since(first), self._fleet, self._found, self._escaped, records
            )
            times = records[:done, SETTLED_BY].copy()
            kinds: list[Constellation] = []
            finds = _named(self._guide, self._found, _owners(records[:done, PIECES_END]), kinds)
            owners = _owners(records[:done, SHIPS_END])
            flown = _named_ships(self._guide, self._escaped, owners, kinds)
            finds = np.concatenate([finds, flown])
            times[finds[finds[:, KIND] < 0, OWNER]] = GAVE_UP
            yield Ashes(first, times, finds[times[finds[:, OWNER]] != GAVE_UP], kinds)
            first += done

    def onsets(self, starts: Starts, ashes: Ashes) -> Array:
        """The first generation from which each pattern was just what it left; or `GAVE_UP`."""
        finds = ashes.finds[ashes.finds[:, OWNER].argsort(kind="stable")]
        used, kinds = np.unique(finds[:, KIND], return_inverse=True)
        each = [ashes.constellations[kind] for kind in used.tolist()]
        phases = [phase for constellation in each for phase in constellation.phases]
        motions = np.array([(one.period, *one.shift) for one in each], np.int64).reshape(-1, 3)
        first_phases = motions[:, 0].cumsum() - motions[:, 0]
        cycles = Cycles(
            np.column_stack([finds[:, [X, Y]], motions[kinds], first_phases[kinds]]),
            finds[:, OWNER].searchsorted(np.arange(len(ashes.times) + 1)),
            np.concatenate([np.zeros((0, 3), np.int64), *phases]),
            np.cumsum([0, *map(len, phases)]),
        )
        times = ashes.times.copy()
        onsets(self._tiling, starts.since(ashes.first), cycles, times)
        return times


def _owners(ends: Array) -> Array:
    """For each entry of a list, its pattern; from where each pattern's entries end."""
    return np.arange(len(ends)).repeat(np.diff(ends, prepend=0))


def _place(known: Constellation | None, constellations: list[Constellation]) -> int:
    """Add a constellation to a list, and give its place there; -1 for none."""
    if not known:
        return -1
    constellations.append(known)
    return len(constellations) - 1


def _named_ships(
    guide: Guide, escaped: Array, owners: Array, constellations: list[Constellation]
) -> Array:
    """The finds that ships in flight are."""
    phases = escaped[: len(owners)]
    bitmaps = np.ascontiguousarray(phases[:, ships.BITMAPS :])
    whole = bitmaps.view(f"V{bitmaps.itemsize * bitmaps.shape[1]}")[:, 0]
    _, firsts, shapes = np.unique(whole, return_index=True, return_inverse=True)
    kinds = np.array(
        [_place(guide.ship(each), constellations) for each in bitmaps[firsts]], np.int64
    )
    return np.stack([owners, kinds[shapes], phases[:, ships.X], phases[:, ships.Y]], axis=1)


def _named(
    guide: Guide, found: Survey, owners: Array, constellations: list[Constellation]
) -> Array:
    """Most pieces are known by their shape alone, and the others with their neighbours; or are kind -1."""
    pieces = found.pieces[: len(owners)]

    def kind_of(members: Array) -> int:
        return _place(guide.look_up(found, members, INTERVAL), constellations)

    _, firsts, shapes = np.unique(pieces[:, SHAPE], return_index=True, return_inverse=True)
    kinds = np.array([kind_of(pieces[at : at + 1]) for at in firsts.tolist()], np.int64)[shapes]
    left = np.ones(len(pieces), bool)
    for index in np.flatnonzero(kinds < 0).tolist():
        if left[index] and kinds[index] < 0:
            start, stop = owners.searchsorted([owners[index], owners[index] + 1])
            members = start + _cluster(pieces[start:stop], index - start)
            left[members[1:]], kinds[members[0]] = False, kind_of(pieces[members])
    return np.stack([owners, kinds, pieces[:, LEFT], pieces[:, TOP]], axis=1)[left]


def _cluster(pieces: Array, index: int) -> Array:
    """A piece and all that are linked to it by boxes within two cells of each other."""
    low, high = pieces[:, LEFT : TOP + 1], pieces[:, RIGHT : BOTTOM + 1]
    members, size = np.array([index]), 0
    while len(members) > size:
        near = (low[:, None] <= high[members] + 2) & (high[:, None] >= low[members] - 2)
        members, size = near.all(axis=2).any(axis=1).nonzero()[0], len(members)
    return members
