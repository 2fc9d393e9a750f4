"""Single objects: their phases, their apgcodes, and telling apart those that only lie close.

An object is small, so it is held in one Python integer, a row after a row and a plane after a plane, and
the rule's circuit is applied to that directly.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Self

import numpy as np

from lifeloom import engines
from lifeloom.cells import Blocks, Box
from lifeloom.engines import Resources
from lifeloom.formats.apgcodes import ShortestCode
from lifeloom.jit import Array
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.rules import Circuit, Rule
from lifeloom.rules.logic import Row, Square, add
from lifeloom.runtime.lazy import lazy

LARGEST_SHEET = 2**22
"""An object gets no apgcode if it needs more cells than this, or 64 times as many over a period."""


@dataclass(frozen=True)
class Sheet:
    """A rectangle whose cell `(x, y)` is bit `y * width + x` of each plane. Cells keep off its edges."""

    phases: tuple[Rule, ...]
    """The rules that take turns, from the first step on."""
    box: Box

    @classmethod
    def around(cls, box: Box, phases: tuple[Rule, ...], margin: int, period: int) -> Self | None:
        """A sheet with a margin around a box; unless that is too large to go through a period on."""
        box = box.grown(margin)
        area = ShortestCode.area(box.width, box.height, phases[0].symmetries) * phases[0].planes
        return cls(phases, box) if area * max(period, 64) <= 64 * LARGEST_SHEET else None

    @lazy
    def _starts(self) -> range:
        """The first bit of each plane."""
        return range(0, self.phases[0].planes * self.box.area, self.box.area)

    @lazy
    def _plane(self) -> int:
        return (1 << self.box.area) - 1

    def draw(self, points: Array, codes: Array) -> int:
        """The cells at some `(x, y)`."""
        return int.from_bytes(self._bits(points, codes, len(self._starts)).tobytes(), "little")

    def _bits(self, points: Array, numbers: Array, planes: int) -> Array:
        bits = np.zeros((planes, self.box.area), bool)
        places = (points - self.box[:2]) @ (1, self.box.width)
        bits[:, places] = numbers >> np.arange(planes)[:, None] & 1
        return np.packbits(bits, bitorder="little")

    def points(self, cells: int) -> tuple[Array, Array]:
        """The inverse of `draw`, in reading order."""
        bits = np.unpackbits(self._packed(cells), count=self._starts.stop, bitorder="little")
        planes = bits.reshape(len(self._starts), -1)
        places = np.flatnonzero(planes.any(axis=0))
        y, x = np.divmod(places, self.box.width)
        codes = (1 << np.arange(len(planes))) @ planes[:, places]
        return np.stack([x + self.box.x, y + self.box.y], axis=1), codes

    def blocks(self, cells: int) -> Blocks:
        """The same, as blocks."""
        points, codes = self.points(cells)
        return Blocks.from_points(points, codes=codes)

    def _packed(self, cells: int) -> Array:
        return np.frombuffer(cells.to_bytes(self._starts.stop // 8 + 1, "little"), np.uint8)

    def places(self, cells: int) -> int:
        """Where there are cells, in the first plane."""
        if len(self._starts) == 1:
            return cells
        return reduce(or_, (cells >> start for start in self._starts)) & self._plane

    def in_every_plane(self, places: int) -> int:
        """A mask for the cells at some places."""
        return reduce(or_, (places << start for start in self._starts))

    def edge(self) -> int:
        """A mask for the cells that a step could take off the sheet."""
        reach, sides = self.phases[0].reach, np.ones((self.box.height, self.box.width), bool)
        sides[reach:-reach, reach:-reach] = False
        return self.in_every_plane(
            int.from_bytes(np.packbits(sides, bitorder="little").tobytes(), "little")
        )

    def step(self, cells: int, time: int) -> int:
        """The generation after that of some time."""
        rule, width = self.phases[time % len(self.phases)], self.box.width
        if not isinstance(rule, Circuit) or rule.is_stepped_by_cell:
            engine = engines.tracing(PatternData(self.blocks(cells), Setting(rule)), Resources())
            engine.step(1)
            return self.draw(*engine.cells().blocks().regridded(0, 0).coded_offsets())
        # The empty rows above a small part of a large object would take most of the time.
        skipped = max(_lowest(self.places(cells)) - 2 * width, 0)
        planes, around = [(cells >> start & self._plane) >> skipped for start in self._starts], []
        for shown in rule.shown(planes[: rule.seen]):
            middle = add(shown << 1, shown, shown >> 1)
            above = Row(*[bits << width for bits in middle])
            around.append(Square((above, middle, Row(*[bits >> width for bits in middle]))))
        following = 0
        for plane, start in zip(rule.next(around, planes), self._starts, strict=True):
            following |= (plane << skipped & self._plane) << start
        return following

    def grown(self, places: int, distance: int = 1) -> int:
        """Some places and those around them."""
        for _ in range(distance):
            places |= places << 1 | places >> 1
            places |= places << self.box.width | places >> self.box.width
        return places

    def cycle(self, cells: int, longest: int, forbidden: int = 0) -> Iterator[int]:
        """Cells and their generations, up to and including the first with their shape.

        It stops early after `longest` generations, or at one that dies or has a `forbidden` cell.
        """
        first = cells
        yield cells
        for time in range(longest):
            cells = self.step(cells, time)
            if cells & forbidden or not cells:
                return
            yield cells
            if self.shift(first, cells, time + 1):
                return

    def shift(self, first: int, last: int, time: int) -> tuple[int, int] | None:
        """How far cells have moved in some time, if they have come back."""
        start, end = _lowest(first), _lowest(last)
        if not time or time % len(self.phases) or first >> start != last >> end:
            return None
        (top, left), (y, x) = divmod(start, self.box.width), divmod(end, self.box.width)
        same_plane = top // self.box.height == y // self.box.height
        return (
            (x - left, y - top)
            if same_plane and self.phases[0].keeps_shift(x - left, y - top)
            else None
        )

    def name(self, cells: int, longest: int, forbidden: int = 0) -> "Cycled":
        """What cells are, if they repeat as `cycle` allows."""
        code = ShortestCode(self.box.width, self.box.height, self.phases[0])
        period, last = -1, cells
        for last in self.cycle(cells, longest, forbidden):
            period += 1
            if period:
                code.consider(self._layers(last, code.layers))
        if (shift := self.shift(cells, last, period)) is None:
            return Cycled(period)
        return Cycled(
            period, shift, f"x{size_of(period, shift, self.places(cells).bit_count())}_{code}"
        )

    def _layers(self, cells: int, count: int) -> Array:
        if count == 1:
            return self._packed(cells)
        rule, (points, codes) = self.phases[0], self.points(cells)
        return self._bits(points, np.take(rule.layers, rule.state_of(codes)), count)


@dataclass(frozen=True)
class Cycled:
    """How long some cells were followed; and, if they came back, their shift and apgcode."""

    period: int
    shift: tuple[int, int] | None = None
    apgcode: str | None = None


def size_of(period: int, shift: tuple[int, int], population: int) -> str:
    """What an apgcode's prefix says, such as `q4` for a spaceship or `s6` for a still life."""
    return f"q{period}" if any(shift) else f"p{period}" if period > 1 else f"s{population}"


def _lowest(cells: int) -> int:
    return (cells & -cells).bit_length() - 1


def apgcode_of(cells: Blocks, rule: Rule, period: int, displacement: tuple[int, int]) -> str | None:
    """The apgcode of cells, provided that they repeat like this on the plane under the rule alone."""
    if not (box := cells.extent) or rule.fills_empty_space:
        return None
    left = box.x if rule.keeps_shift(box.x, box.y) else box.x - 1
    cells, box = cells.regridded(left, box.y), box.moved(-left, -box.y)
    margin = 8 * rule.reach + max(map(abs, displacement))
    while sheet := Sheet.around(box, (rule,), margin, period):
        found = sheet.name(sheet.draw(*cells.coded_offsets()), period, sheet.edge())
        if found.shift or found.period == period or margin > period * rule.reach:
            same = found.period == period and any(found.shift or ()) == any(displacement)
            return found.apgcode if same else None
        margin *= 4
    return None


def separate(sheet: Sheet, whole: Sequence[int], shift: tuple[int, int]) -> list[int]:
    """The objects in cells that go through a cycle: as many as can be, such that none affects another."""
    parts, left = [], sheet.places(whole[0])
    while left:
        part, larger = 0, left & -left
        while larger != part:
            part, larger = larger, sheet.grown(larger) & left
        parts.append(whole[0] & sheet.in_every_plane(part))
        left ^= part
    count = 0
    while 1 < len(parts) != count:  # what is joined may, alone, do what its parts did not
        count = len(parts)
        parts = _joined(sheet, parts, whole, shift[1] * sheet.box.width + shift[0])
    return parts


def _joined(sheet: Sheet, parts: list[int], whole: Sequence[int], distance: int) -> list[int]:
    """The parts, with those joined that evolve differently alone than they do in the whole."""
    states = parts
    for time, expected in enumerate(whole[1:]):
        following = [sheet.step(state, time) for state in states]
        while wrong := _mismatch(sheet, following, expected):
            around = sheet.in_every_plane(sheet.grown(wrong & -wrong, sheet.phases[0].reach))
            bound = [bool(state & around) for state in states]
            parts, states = _merged(parts, bound), _merged(states, bound)
            following = [*_merged(following, bound)[:-1], sheet.step(states[-1], time)]
        if len(parts) == 1:
            return parts
        states = following
    for part, state in zip(parts, states, strict=True):  # a spark belongs to what makes it anew
        back = state >> distance if distance > 0 else state << -distance
        if back & ~part:
            return _merged(parts, [bool(other & (back | part)) for other in parts])
    return parts


def _mismatch(sheet: Sheet, states: list[int], expected: int) -> int:
    seen = twice = 0
    for state in states:
        seen, twice = seen | state, twice | sheet.places(seen) & sheet.places(state)
    return sheet.places(seen ^ expected) | twice


def _merged(parts: list[int], bound: list[bool]) -> list[int]:
    pairs = list(zip(parts, bound, strict=True))
    together = reduce(or_, (part for part, is_bound in pairs if is_bound))
    return [*(part for part, is_bound in pairs if not is_bound), together]
