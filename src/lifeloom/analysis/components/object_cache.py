"""A field guide to one rule: which objects a shape is. Each is worked out once, then known by a hash."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lifeloom.analysis.components.bitboard import Cycled, Sheet, separate, size_of
from lifeloom.cells import Blocks, Box
from lifeloom.cells.blocks import grid_keys
from lifeloom.engines.tiles.moving_boxes import DX, DY, LEFT, TOP
from lifeloom.engines.tiles.ships import LONGEST_PERIOD, SHIP_SIDE
from lifeloom.engines.tiles.survey import FIRST, SHAPE, Survey, X, Y
from lifeloom.jit import Array
from lifeloom.library import name_of
from lifeloom.rules import Rule
from lifeloom.runtime.lazy import lazy

OTHER = "other"
"""What is counted for cells that do not repeat by themselves."""

_REMEMBERED_SHAPES = 2**16
_ROAMING = 12  # how far an island may stray from its cells, in the rule's reach
_LARGEST_ISLAND = 2**16  # cells of its box


class FoundObject(NamedTuple):
    """One object."""

    cells: Blocks
    period: int | None = None
    displacement: tuple[int, int] = (0, 0)
    apgcode: str | None = None

    @property
    def name(self) -> str | None:
        """Its common name."""
        return name_of(self.apgcode) if self.apgcode else None

    @property
    def velocity(self) -> tuple[Fraction, Fraction]:
        """Its speed along x and y, in cells per generation."""
        dx, dy = self.displacement
        return Fraction(dx, self.period or 1), Fraction(dy, self.period or 1)

    @property
    def label(self) -> str:
        """What it is counted as. Catagolue's `ov_` stands for an object too large to spell."""
        if self.apgcode or not self.period:
            return self.apgcode or OTHER
        return f"ov_{size_of(self.period, self.displacement, self.cells.population)}"

    def moved(self, dx: int, dy: int) -> "FoundObject":
        """The same object elsewhere."""
        return FoundObject(self.cells.moved(dx, dy), *self[1:])


@dataclass(frozen=True, eq=False)
class Constellation:
    """Objects that lie close, and together repeat on a sheet. Cells are placed from the shape's corner."""

    parts: tuple[tuple[int, Cycled], ...]
    period: int
    shift: tuple[int, int]
    sheet: Sheet
    cells: int

    @lazy
    def members(self) -> tuple[FoundObject, ...]:
        """The objects."""
        return tuple(
            FoundObject(self.sheet.blocks(part), found.period, found.shift or (0, 0), found.apgcode)
            for part, found in self.parts
        )

    @lazy
    def labels(self) -> list[str]:
        """Those of the members, whose cells a census would spend a fifth of its naming on."""
        return [found.apgcode or self.members[n].label for n, (_, found) in enumerate(self.parts)]

    @lazy
    def phases(self) -> list[Array]:
        """For each generation of its period, the x, y and code of each cell."""
        cycle = list(self.sheet.cycle(self.cells, self.period))[:-1]
        return [np.column_stack(self.sheet.points(cells)) for cells in cycle]


def _constellation(sheet: Sheet, cells: int, longest: int, forbidden: int) -> Constellation | None:
    cycle = list(sheet.cycle(cells, longest, forbidden)) if cells else [0]
    period = len(cycle) - 1
    if not (cells and (shift := sheet.shift(cells, cycle[-1], period))):
        return None
    parts = []
    for part in separate(sheet, cycle, shift):
        found = sheet.name(part, period)
        if found.shift is None:
            return None
        parts.append((part, found if len(sheet.phases) == 1 else replace(found, apgcode=None)))
    return Constellation(tuple(parts), period, shift, sheet, cells)


class Guide:
    """Threads share it; at worst two work out the same thing."""

    def __init__(self, phases: tuple[Rule, ...]) -> None:
        self._phases = phases
        self._shapes: dict[object, Constellation | None] = {}

    def look_up(
        self, found: Survey, pieces: Array, longest: int, roaming: bool = False
    ) -> Constellation | None:
        """What some pieces are, if they repeat by themselves within so many generations.

        They must keep to their envelope unless they move, or are `roaming`.
        """
        key: object = pieces.item(0, SHAPE)
        if len(pieces) > 1:
            offsets = pieces[:, LEFT : TOP + 1] - pieces[0, LEFT : TOP + 1]
            key = pieces[:, SHAPE].tobytes(), offsets.tobytes()
        key = key, longest, roaming
        try:
            return self._shapes[key]
        except KeyError:
            if len(self._shapes) > _REMEMBERED_SHAPES:
                self._shapes = {}
            shape = self._shapes[key] = self._work_out(found, pieces, longest, roaming)
            return shape

    def _work_out(
        self, found: Survey, pieces: Array, longest: int, roaming: bool
    ) -> Constellation | None:
        points = np.concatenate([found.points_of(piece) for piece in pieces])
        places, reach = points[:, [X, Y]] - pieces[0, LEFT : TOP + 1], self._phases[0].reach
        box = Box.between(*places.min(axis=0).tolist(), *(places.max(axis=0) + 1).tolist())
        travel = max(map(abs, pieces[0, DX : DY + 1].tolist()))
        margin = (_ROAMING if roaming else 3) * reach + travel
        sheet = Sheet.around(box, self._phases, margin, longest)
        if not sheet or (roaming and box.area > _LARGEST_ISLAND):
            return None
        envelope = sheet.draw(places, np.full(len(places), -1))
        forbidden = sheet.edge() if travel or roaming else ~envelope
        return _constellation(sheet, sheet.draw(places, points[:, FIRST]), longest, forbidden)

    def ship(self, bitmaps: Array) -> Constellation | None:
        """What a ship in flight is, from the bitmaps of its phase."""
        if (key := bitmaps.tobytes()) in (shapes := self._shapes):
            return shapes[key]
        box = Box(0, 0, SHIP_SIDE, SHIP_SIDE)
        sheet = Sheet.around(box, self._phases, LONGEST_PERIOD + 2, LONGEST_PERIOD)
        codes = (1 << np.arange(len(bitmaps))) @ (bitmaps[:, None] >> np.arange(box.area) & 1)
        assert sheet
        shapes[key] = _constellation(sheet, sheet.draw(grid_keys(box), codes), LONGEST_PERIOD, 0)
        return shapes[key]


@lru_cache(maxsize=8)
def guide_to(phases: tuple[Rule, ...]) -> Guide:
    """The guide to the rules that take turns, from the next step on."""
    return Guide(phases)
