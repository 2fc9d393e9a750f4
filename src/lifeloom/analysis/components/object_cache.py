"""Which objects a component is made of. Each shape is worked out once, and then looked up by its hash."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lifeloom.analysis.components.bitboard import Bitboard, Identification, apgcode_prefix, separate
from lifeloom.cells import Blocks, Box
from lifeloom.cells.blocks import grid_keys
from lifeloom.cells.components import Components
from lifeloom.jit import Array
from lifeloom.library import name_of
from lifeloom.rules import BaseRule
from lifeloom.runtime.lazy import lazy

OTHER = "other"
"""The label under which cells that do not repeat by themselves are counted."""

_MAX_CACHED_SHAPES = 2**16
_MAX_BITS_OF_CACHED_PHASE = 2**12
_MARGIN, _MARGIN_TO_MOVE = 3, 12
"""The room around a component, in units of the rule's reach: usually, and if it `may_move`."""
_MAX_AREA_TO_MOVE = 2**16
"""A component with a larger bounding box is not stepped to see whether it moves."""


class FoundObject(NamedTuple):
    """One object of a pattern. The period is None if its cells were not seen to repeat."""

    cells: Blocks
    period: int | None = None
    displacement: tuple[int, int] = (0, 0)
    apgcode: str | None = None

    @property
    def name(self) -> str | None:
        """The object's common name, if it has one."""
        return name_of(self.apgcode) if self.apgcode else None

    @property
    def velocity(self) -> tuple[Fraction, Fraction]:
        """The object's speed along x and y, in cells per generation."""
        dx, dy = self.displacement
        return Fraction(dx, self.period or 1), Fraction(dy, self.period or 1)

    @property
    def label(self) -> str:
        """The text that the object is counted under. Catagolue's `ov_` means too large for an apgcode."""
        if self.apgcode:
            return self.apgcode
        if not self.period:
            return OTHER
        return f"ov_{apgcode_prefix(self.period, self.displacement, self.cells.population)}"

    def moved(self, dx: int, dy: int) -> "FoundObject":
        """Return a copy of the object that is moved by `(dx, dy)`."""
        return FoundObject(self.cells.moved(dx, dy), self.period, self.displacement, self.apgcode)


@dataclass(frozen=True, eq=False)
class Constellation:
    """Objects that lie close together and repeat as a group. Cell (0, 0) is their component's corner."""

    parts: tuple[tuple[int, Identification], ...]
    """The cells of each object on the bitboard, and what it is."""
    period: int
    displacement: tuple[int, int]
    bitboard: Bitboard
    cells: int

    @lazy
    def objects(self) -> tuple[FoundObject, ...]:
        """The objects of the constellation."""
        return tuple(
            FoundObject(
                self.bitboard.to_blocks(part),
                found.period,
                found.displacement or (0, 0),
                found.apgcode,
            )
            for part, found in self.parts
        )

    @lazy
    def labels(self) -> list[str]:
        """The label of each object."""
        # Building `objects` would add a fifth to the time that a census spends on naming.
        return [found.apgcode or self.objects[n].label for n, (_, found) in enumerate(self.parts)]

    @lazy
    def phases(self) -> list[Array]:
        """For each generation of the period, an array with an `(x, y, code)` row for each cell."""
        cycle = list(self.bitboard.generations(self.cells, self.period))[:-1]
        return [np.column_stack(self.bitboard.to_points(cells)) for cells in cycle]


class _Oscillator(NamedTuple):
    """An oscillator that has been stepped through its period on a bitboard."""

    phases: list[int]
    identification: Identification

    def cycle_from(self, cells: int) -> list[int]:
        """Return the generations from one of the phases up to and including its return."""
        index = self.phases.index(cells)
        return self.phases[index:] + self.phases[: index + 1]


class ObjectCache:
    """The constellations of the shapes that have been seen under one rule.

    Threads share a cache without a lock. At worst, two of them work out the same shape.
    """

    def __init__(self, rules: tuple[BaseRule, ...]) -> None:
        self._rules = rules
        self._shapes: dict[object, Constellation | None] = {}
        # Each phase is a shape of its own, so a long period would otherwise be stepped once for each.
        self._oscillators: dict[tuple[Box, int], _Oscillator] = {}

    def look_up(
        self,
        components: Components,
        indices: Sequence[int],
        max_period: int,
        may_move: bool = False,
    ) -> Constellation | None:
        """Return what the components at some indices are together, if they repeat by themselves.

        Their cells must stay within their envelope, unless they have a displacement or `may_move`.
        """
        shape: object = components.shape_hash.item(indices[0])
        if len(indices) > 1:
            offsets = components.top_left[indices] - components.top_left[indices[0]]
            shape = components.shape_hash[indices].tobytes(), offsets.tobytes()
        key = shape, max_period, may_move, components.displacement[indices[0]].tobytes()
        try:
            return self._shapes[key]
        except KeyError:
            if len(self._shapes) > _MAX_CACHED_SHAPES:
                self._shapes = {}
            found = self._shapes[key] = self._work_out(components, indices, max_period, may_move)
            return found

    def _work_out(
        self, components: Components, indices: Sequence[int], max_period: int, may_move: bool
    ) -> Constellation | None:
        points = np.concatenate([components.points_of(index) for index in indices])
        points -= components.top_left[indices[0]]
        codes = np.concatenate([components.codes_of(index) for index in indices])
        box = Box.between(*points.min(axis=0).tolist(), *(points.max(axis=0) + 1).tolist())
        travel = max(map(abs, components.displacement[indices[0]].tolist()))
        margin = (_MARGIN_TO_MOVE if may_move else _MARGIN) * self._rules[0].reach + travel
        bitboard = Bitboard.around(box, self._rules, margin, max_period)
        if not bitboard or (may_move and box.area > _MAX_AREA_TO_MOVE):
            return None
        if travel or may_move:
            forbidden = bitboard.edge()
        else:
            forbidden = ~bitboard.from_points(points, np.full(len(points), -1))
        cells = bitboard.from_points(points, codes)
        return self._constellation(bitboard, cells, max_period, forbidden)

    def _constellation(
        self, bitboard: Bitboard, cells: int, max_period: int, forbidden: int
    ) -> Constellation | None:
        """Return the constellation that some cells are, if they repeat without setting a `forbidden` bit."""
        if not cells:
            return None
        if known := self._oscillators.get((bitboard.box, cells)):
            cycle = known.cycle_from(cells)
            if len(known.phases) > max_period or any(phase & forbidden for phase in cycle):
                return None
        else:
            cycle = list(bitboard.generations(cells, max_period, forbidden))
        period = len(cycle) - 1
        displacement = bitboard.displacement(cells, cycle[-1], period)
        if displacement is None:
            return None
        parts = []
        for part in separate(bitboard, cycle, displacement):
            is_whole = part == cells
            found = known.identification if known and is_whole else bitboard.identify(part, period)
            if found.displacement is None:
                return None
            if len(bitboard.rules) > 1:  # An apgcode is defined for a single rule only.
                found = replace(found, apgcode=None)
            elif is_whole and not (known or any(displacement)):
                self._remember(bitboard.box, _Oscillator(cycle[:-1], found))
            parts.append((part, found))
        return Constellation(tuple(parts), period, displacement, bitboard, cells)

    def _remember(self, box: Box, oscillator: _Oscillator) -> None:
        """Keep an oscillator under each of its phases, if it has several and they are small."""
        phases = oscillator.phases
        if len(phases) > 1 and max(phases).bit_length() <= _MAX_BITS_OF_CACHED_PHASE:
            if len(self._oscillators) > _MAX_CACHED_SHAPES:
                self._oscillators = {}
            self._oscillators.update({(box, phase): oscillator for phase in phases})

    def look_up_ship(self, codes: Array, max_period: int) -> Constellation | None:
        """Return what a small spaceship is, given the `[y, x]` codes of one of its phases."""
        shapes, key = self._shapes, codes.tobytes()
        if key not in shapes:
            box = Box(0, 0, *codes.shape[::-1])
            bitboard = Bitboard.around(box, self._rules, max_period + 2, max_period)
            assert bitboard
            cells = bitboard.from_points(grid_keys(box), codes.ravel())
            shapes[key] = self._constellation(bitboard, cells, max_period, 0)
        return shapes[key]


@lru_cache(maxsize=8)
def object_cache_for(rules: tuple[BaseRule, ...]) -> ObjectCache:
    """Return the shared cache for some rules that take turns, in the order of their next steps."""
    return ObjectCache(rules)
