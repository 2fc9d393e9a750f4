"""Single objects: their phases, their apgcodes, and telling apart objects that merely lie close together.

An object is small, so its cells are held as the bits of one Python integer, row after row and plane after
plane. The rule's circuit is applied to that integer directly. A *mask* is such an integer with one plane.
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
from lifeloom.rules import BaseRule, Circuit
from lifeloom.rules.logic import RowSum, Stencil, full_adder
from lifeloom.runtime.lazy import lazy

_MAX_BITS, _MAX_BITS_PER_PERIOD = 2**22, 2**28
"""An object gets no apgcode if it needs more bits than this for one phase, or for all its phases."""
_FIRST_MARGIN = 8
"""The margin, in units of the rule's reach, with which `apgcode_of` first tries an object."""


@dataclass(frozen=True)
class Identification:
    """How long some cells were stepped and, if they came back, their displacement and apgcode."""

    period: int
    displacement: tuple[int, int] | None = None
    apgcode: str | None = None


@dataclass(frozen=True)
class Bitboard:
    """A rectangle whose cell `(x, y)` is bit `y * width + x` of each plane of an integer.

    The cells must keep off the rectangle's edges.
    """

    rules: tuple[BaseRule, ...]
    """The rules that take turns, from the first step on."""
    box: Box

    @classmethod
    def around(cls, box: Box, rules: tuple[BaseRule, ...], margin: int, period: int) -> Self | None:
        """Return a bitboard for a box and a margin, or None if it is too large to step for a period."""
        box = box.grown(margin)
        bits = ShortestCode.area(box.width, box.height, rules[0].symmetries) * rules[0].planes
        if bits > _MAX_BITS or bits * period > _MAX_BITS_PER_PERIOD:
            return None
        return cls(rules, box)

    @lazy
    def _plane_starts(self) -> range:
        """The index of the first bit of each plane."""
        return range(0, self.rules[0].planes * self.box.area, self.box.area)

    @lazy
    def _whole_plane(self) -> int:
        return (1 << self.box.area) - 1

    def from_points(self, points: Array, codes: Array) -> int:
        """Return the integer for cells with these codes at an `(n, 2)` array of points."""
        packed = self._pack_points(points, codes, len(self._plane_starts))
        return int.from_bytes(packed.tobytes(), "little")

    def _pack_points(self, points: Array, values: Array, planes: int) -> Array:
        """Return the bytes of some planes, which hold the bits of a value at each point."""
        bits = np.zeros((planes, self.box.area), bool)
        indices = (points - self.box[:2]) @ (1, self.box.width)
        bits[:, indices] = values >> np.arange(planes)[:, None] & 1
        return np.packbits(bits, bitorder="little")

    def to_points(self, cells: int) -> tuple[Array, Array]:
        """Return the `(x, y)` points and the codes of some cells, in reading order."""
        bits = np.unpackbits(self._bytes(cells), count=self._plane_starts.stop, bitorder="little")
        planes = bits.reshape(len(self._plane_starts), -1)
        indices = np.flatnonzero(planes.any(axis=0))
        y, x = np.divmod(indices, self.box.width)
        codes = (1 << np.arange(len(planes))) @ planes[:, indices]
        return np.stack([x + self.box.x, y + self.box.y], axis=1), codes

    def to_blocks(self, cells: int) -> Blocks:
        """Return some cells as `Blocks`."""
        points, codes = self.to_points(cells)
        return Blocks.from_points(points, codes=codes)

    def _bytes(self, cells: int) -> Array:
        return np.frombuffer(cells.to_bytes(self._plane_starts.stop // 8 + 1, "little"), np.uint8)

    def occupied(self, cells: int) -> int:
        """Return the mask of the cells that have a bit in any plane."""
        if len(self._plane_starts) == 1:
            return cells
        return reduce(or_, (cells >> start for start in self._plane_starts)) & self._whole_plane

    def in_every_plane(self, mask: int) -> int:
        """Return a mask repeated in every plane, so that it selects whole cells."""
        return reduce(or_, (mask << start for start in self._plane_starts))

    def edge(self) -> int:
        """Return, in every plane, the cells from which a step could reach outside the rectangle."""
        reach = self.rules[0].reach
        border = np.ones((self.box.height, self.box.width), bool)
        border[reach:-reach, reach:-reach] = False
        return self.in_every_plane(
            int.from_bytes(np.packbits(border, bitorder="little").tobytes(), "little")
        )

    def step(self, cells: int, generation: int) -> int:
        """Return the next generation of some cells. `generation` picks the rule whose turn it is."""
        rule, width = self.rules[generation % len(self.rules)], self.box.width
        if not isinstance(rule, Circuit) or rule.is_stepped_by_cell:
            engine = engines.start_tracer(
                PatternData(self.to_blocks(cells), Setting(rule)), Resources()
            )
            engine.step(1)
            return self.from_points(*engine.cells().to_blocks().with_origin(0, 0).coded_offsets())
        # The empty rows above a small part of a large object would take most of the time.
        skipped = max(_lowest_bit(self.occupied(cells)) - 2 * width, 0)
        planes = [(cells >> start & self._whole_plane) >> skipped for start in self._plane_starts]
        neighbourhoods = []
        for shown in rule.visible_bits(planes[: rule.visible_planes]):
            middle = full_adder(shown << 1, shown, shown >> 1)
            above = RowSum(*[bits << width for bits in middle])
            below = RowSum(*[bits >> width for bits in middle])
            neighbourhoods.append(Stencil((above, middle, below)))
        following = 0
        for plane, start in zip(rule.next(neighbourhoods, planes), self._plane_starts, strict=True):
            following |= (plane << skipped & self._whole_plane) << start
        return following

    def grown(self, mask: int, distance: int = 1) -> int:
        """Return a mask together with all the cells within a distance of it."""
        for _ in range(distance):
            mask |= mask << 1 | mask >> 1
            mask |= mask << self.box.width | mask >> self.box.width
        return mask

    def generations(self, cells: int, max_period: int, forbidden: int = 0) -> Iterator[int]:
        """Yield some cells and their next generations, up to and including the first with their shape.

        Stop early after `max_period` steps, or before a generation that is empty or has a `forbidden` bit.
        """
        first = cells
        yield cells
        for generation in range(max_period):
            cells = self.step(cells, generation)
            if cells & forbidden or not cells:
                return
            yield cells
            if self.displacement(first, cells, generation + 1):
                return

    def displacement(self, first: int, last: int, period: int) -> tuple[int, int] | None:
        """Return how far cells have moved in a period, or None if `last` is not a repeat of `first`."""
        start, end = _lowest_bit(first), _lowest_bit(last)
        if not period or period % len(self.rules) or first >> start != last >> end:
            return None
        (top, left), (y, x) = divmod(start, self.box.width), divmod(end, self.box.width)
        same_plane = top // self.box.height == y // self.box.height
        if same_plane and self.rules[0].is_invariant_under_shift(x - left, y - top):
            return x - left, y - top
        return None

    def identify(self, cells: int, max_period: int, forbidden: int = 0) -> Identification:
        """Step some cells as `generations` does, and return their period, displacement and apgcode."""
        code = ShortestCode(self.box.width, self.box.height, self.rules[0])
        period, last = -1, cells
        for last in self.generations(cells, max_period, forbidden):
            period += 1
            if period:
                code.consider(self._apgcode_layers(last, code.layers))
        displacement = self.displacement(cells, last, period)
        if displacement is None:
            return Identification(period)
        prefix = apgcode_prefix(period, displacement, self.occupied(cells).bit_count())
        return Identification(period, displacement, f"x{prefix}_{code}")

    def _apgcode_layers(self, cells: int, count: int) -> Array:
        """Return the bytes of the `count` layers in which an apgcode writes the states of some cells."""
        if count == 1:
            return self._bytes(cells)
        rule = self.rules[0]
        points, codes = self.to_points(cells)
        return self._pack_points(points, np.take(rule.apgcode_layers, rule.state_of(codes)), count)


def apgcode_prefix(period: int, displacement: tuple[int, int], population: int) -> str:
    """Return what follows an apgcode's `x`, such as `q4` for a spaceship or `s6` for a still life."""
    if any(displacement):
        return f"q{period}"
    return f"p{period}" if period > 1 else f"s{population}"


def _lowest_bit(cells: int) -> int:
    return (cells & -cells).bit_length() - 1


def apgcode_of(
    cells: Blocks, rule: BaseRule, period: int, displacement: tuple[int, int]
) -> str | None:
    """Return the apgcode of some cells, if they have this period and motion on the plane under the rule."""
    box = cells.extent
    if not box or rule.fills_empty_space:
        return None
    left = box.x if rule.is_invariant_under_shift(box.x, box.y) else box.x - 1
    cells, box = cells.with_origin(left, box.y), box.moved(-left, -box.y)
    margin = _FIRST_MARGIN * rule.reach + max(map(abs, displacement))
    while bitboard := Bitboard.around(box, (rule,), margin, period):
        bits = bitboard.from_points(*cells.coded_offsets())
        found = bitboard.identify(bits, period, bitboard.edge())
        # Otherwise the cells may have stopped at the edge, and they are tried with a wider margin.
        if found.displacement or found.period == period or margin > period * rule.reach:
            moves = any(found.displacement or ())
            return found.apgcode if found.period == period and moves == any(displacement) else None
        margin *= 4
    return None


def separate(bitboard: Bitboard, cycle: Sequence[int], displacement: tuple[int, int]) -> list[int]:
    """Split a cycle's first generation into as many objects as can be, such that none affects another."""
    # The first guess is the groups of touching cells. They are found on the integer, since converting
    # a few cells for `cells.components` would take far longer than this does.
    parts, remaining = [], bitboard.occupied(cycle[0])
    while remaining:
        mask, larger = 0, remaining & -remaining
        while larger != mask:
            mask, larger = larger, bitboard.grown(larger) & remaining
        parts.append(cycle[0] & bitboard.in_every_plane(mask))
        remaining ^= mask
    dx, dy = displacement
    # Parts that have been joined may, alone, do what they did not do separately, so this is repeated.
    count = 0
    while 1 < len(parts) != count:
        count = len(parts)
        parts = _join_dependent(bitboard, parts, cycle, dy * bitboard.box.width + dx)
    return parts


def _join_dependent(
    bitboard: Bitboard, parts: list[int], cycle: Sequence[int], bit_shift: int
) -> list[int]:
    """Join the parts that evolve differently alone than they do in a cycle, which moves by `bit_shift`."""
    states = parts
    for generation, expected in enumerate(cycle[1:]):
        following = [bitboard.step(state, generation) for state in states]
        while wrong := _mismatch(bitboard, following, expected):
            near = bitboard.in_every_plane(bitboard.grown(wrong & -wrong, bitboard.rules[0].reach))
            chosen = [bool(state & near) for state in states]
            parts, states = _merge(parts, chosen), _merge(states, chosen)
            following = [*_merge(following, chosen)[:-1], bitboard.step(states[-1], generation)]
        if len(parts) == 1:
            return parts
        states = following
        if expected in states:
            # The other parts have died, so this one follows the cycle from here on.
            states = [cycle[-1] if state else 0 for state in states]
            break
    # A spark belongs to the part that makes it again.
    for part, state in zip(parts, states, strict=True):
        moved_back = state >> bit_shift if bit_shift > 0 else state << -bit_shift
        if moved_back & ~part:
            return _merge(parts, [bool(other & (moved_back | part)) for other in parts])
    return parts


def _mismatch(bitboard: Bitboard, parts: list[int], expected: int) -> int:
    """Return the mask of the cells where the parts overlap, or together differ from what is expected."""
    union = overlap = 0
    for part in parts:
        overlap |= bitboard.occupied(union) & bitboard.occupied(part)
        union |= part
    return bitboard.occupied(union ^ expected) | overlap


def _merge(parts: list[int], chosen: list[bool]) -> list[int]:
    """Return the parts that are not chosen, followed by the union of the chosen parts."""
    pairs = list(zip(parts, chosen, strict=True))
    union = reduce(or_, (part for part, is_chosen in pairs if is_chosen))
    return [*(part for part, is_chosen in pairs if not is_chosen), union]
