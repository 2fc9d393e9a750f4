"""Looking for one pattern, the *needle*, in another; and swapping it for a third."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lifeloom import limits
from lifeloom.analysis.outcome.identify import Kind, identify
from lifeloom.analysis.simulator import Simulator
from lifeloom.cells import Blocks, Cells, Quadtree, rebuilding
from lifeloom.cells.algebra import Move, combined, pasted, simplest
from lifeloom.cells.bitmaps import LEVEL
from lifeloom.cells.blocks import check_listable, distinct_pairs
from lifeloom.cells.geometry import IDENTITY, Symmetry
from lifeloom.cells.matching import Shapes, places_of
from lifeloom.cells.merging import ONLY_LEFT, SHARED
from lifeloom.engines import Resources
from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array
from lifeloom.model.folding import folded, unfolded
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.model.surface import DEAD_EDGES, Surface
from lifeloom.rules import Rule
from lifeloom.runtime.lazy import lazy

MOST_CELLS = 2**24
"""Those of a needle, in all its phases and orientations together."""

_SHARING = 1 / 4  # a tree with no more cells for each byte than this has little that repeats
_SKEW = sum(Quadtree(level=LEVEL).box[:2]) % 2  # of the corners of a tree's squares


class Variant(NamedTuple):
    """A needle after some generations, turned, and then moved so that its first cell is at (0, 0)."""

    generations: int
    move: Move
    cells: Blocks


class Place(NamedTuple):
    """Where a variant's first cell lies."""

    x: int
    y: int
    variant: Variant


@dataclass(frozen=True)
class Needle:
    """All the distinct variants of a pattern."""

    variants: tuple[Variant, ...]
    rule: Rule

    @lazy
    def shapes(self) -> Shapes:
        """For the compiled search."""
        return Shapes.of([each.cells for each in self.variants], self.rule.states > 2)

    @lazy
    def reach(self) -> int:
        """How far from its first cell a match depends on others."""
        return _reach([each.cells for each in self.variants])

    def places_in(self, cells: Blocks) -> Array:
        """For each match, its first cell's offset from the origin, and the number of its variant."""
        found = places_of(self.shapes, cells)
        if self.rule.keeps_shift(1, 0):
            return found
        # The same cells, a step to the side, are other shapes.
        moves = np.array([(each.move.dx + each.move.dy) % 2 for each in self.variants])
        x, y, variant = found.T
        return found.compress((x + y + moves[variant]) % 2 == sum(cells.origin) % 2, axis=0)


def _reach(shapes: Sequence[Blocks]) -> int:
    boxes = filter(None, (shape.extent for shape in shapes))
    return 1 + max((max(-box.x, -box.y, box.right, box.bottom) for box in boxes), default=0)


def needle_of(moment: PatternData, rule: Rule, orientations: bool, phases: bool) -> Needle:
    """A pattern under the rule of the one that it will be looked for in."""
    if not moment.content.population:
        raise CustomLifeException("the pattern to find has no live cells")
    moment = moment.under(Setting(rule))
    return _needle(moment, moment.generation % len(moment.setting.phases), orientations, phases)


@lru_cache(maxsize=16)
def _needle(moment: PatternData, beat: int, orientations: bool, phases: bool) -> Needle:
    moment, rule = replace(moment, generation=beat), moment.rule
    symmetries = rule.symmetries if orientations else ()
    variants: dict[tuple[PatternData, bool], Variant] = {}
    total = 0
    for generations, cells in enumerate(_generations(moment, _period(moment) if phases else 1)):
        live = combined(cells, cells.alive(), SHARED).blocks()
        for symmetry in dict.fromkeys([IDENTITY, *symmetries]):
            total += live.population
            limits.check(total, MOST_CELLS, "cells to find", "look for a part of the pattern")
            variant = _variant(live, generations, symmetry)
            upright = rule.keeps_shift(variant.move.dx, variant.move.dy)
            variants.setdefault((PatternData(variant.cells), upright), variant)
    return Needle(tuple(variants.values()), rule)


def _period(moment: PatternData) -> int:
    """That of an object or a gun. Anything else has just the one phase."""
    outcome = identify(moment, Resources(), None, None)
    repeats = outcome.settled_at == moment.generation and outcome.kind != Kind.GROWING
    return (outcome.period or 1) if repeats or outcome.mechanism == "gun" else 1


def _generations(moment: PatternData, count: int) -> Iterator[Blocks]:
    yield moment.content.blocks()
    yield from Simulator().generations(moment, count - 1)


def _variant(cells: Blocks, generations: int, symmetry: Symmetry) -> Variant:
    cells = cells.turned(symmetry)
    x, y = (int(a) + b for a, b in zip(cells.offsets()[0], cells.origin, strict=True))
    return Variant(generations, Move(symmetry, -x, -y), cells.moved(-x, -y).regridded(0, 0))


class Places:
    """Every match of a needle. In a tree they are counted, and each is worked out when asked for."""

    def __init__(self, moment: PatternData, needle: Needle) -> None:
        self._needle, self._bottom = needle, 0
        self._places: list[Array] = []
        cells = _searched(moment)
        if isinstance(cells, Quadtree):
            self._in_tree(cells)
            return
        found, self._corner = _on_surface(cells, moment.surface, needle)
        self._found, self._counts = found, [np.array([len(found)])]
        self._starts = np.zeros(1, np.int64)

    def _in_tree(self, tree: Quadtree) -> None:
        self._bottom = level = max(self._needle.reach.bit_length() + 1, LEVEL)
        half = 1 << (level - 1)
        descent, blocks = rebuilding.fours(tree, -half, -half, level)
        found = self._needle.places_in(blocks.moved(0, _SKEW))
        found[:, :2] -= half
        # Each 2 x 2 of squares answers for the square at its centre.
        found = found[((found[:, 0] >> level) % 2 == 0) & (found[:, 1] >> level == 0)]
        rows = found[:, 0] >> (level + 1)
        found[:, 0] -= rows << (level + 1)
        counts = np.bincount(rows, minlength=len(descent.rows))
        self._found, self._starts = found[rows.argsort(kind="stable")], counts.cumsum() - counts
        self._places = descent.places
        self._counts = [counts.astype(object) if tree.population >= 2**63 else counts]
        for places in reversed(descent.places):
            self._counts.insert(0, self._counts[0][places].sum(axis=1))
        root = Quadtree(level=level + len(descent.places)).box
        self._corner = root.x + half, root.y + half

    @property
    def total(self) -> int:
        """How many there are."""
        return int(self._counts[0][0])

    def at(self, index: int) -> Place:
        """One of them, from 0."""
        (x, y), row, level = self._corner, 0, self._bottom + len(self._places)
        for places, counts in zip(self._places, self._counts[1:], strict=True):
            quadrant, level = 0, level - 1
            while index >= (count := int(counts[places[row, quadrant]])):
                index, quadrant = index - count, quadrant + 1
            x, y = x + ((quadrant & 1) << level), y + ((quadrant >> 1) << level)
            row = places[row, quadrant]
        across, down, shape = self._found[self._starts[row] + index].tolist()
        return Place(x + across, y + down, self._needle.variants[shape])


def _searched(moment: PatternData) -> Cells:
    """The cells without their ages; as blocks, unless a tree saves much."""
    cells = simplest(moment.content.alive() if moment.max_age else moment.content)
    if isinstance(cells, Quadtree) and (box := cells.extent):
        sparse = cells.depth > 1 or max(box.width, box.height) > limits.SPAN
        if moment.size or not (sparse or cells.population > _SHARING * cells.store.bytes):
            return cells.blocks()
    return cells


def _on_surface(cells: Blocks, surface: Surface, needle: Needle) -> tuple[Array, tuple[int, int]]:
    """The matches, those across joined edges included; and the origin that they are placed from."""
    frame = surface.frame(cells.extent)
    if surface.kind == DEAD_EDGES or not frame:
        return needle.places_in(cells), cells.origin
    if needle.reach > 1 + max(frame.width, frame.height):
        return np.zeros((0, 3), np.int64), cells.origin
    around = unfolded(cells, surface, 2 * needle.reach).blocks().regridded(frame.x, frame.y)
    found = needle.places_in(around)
    x, y, _ = found.T
    inside = np.minimum.reduce([x, y, frame.width - 1 - x, frame.height - 1 - y])
    # What lies across an edge is seen more than once; and, across a twisted one, also mirrored.
    kept, seen = inside >= needle.reach, set()
    near = np.flatnonzero(~kept & (inside >= -needle.reach))
    for index in near[np.argsort(inside[near] < 0, kind="stable")].tolist():
        across, down, shape = found[index].tolist()
        shown = needle.variants[shape].cells.moved(frame.x + across, frame.y + down)
        if shown.blocks(frame).population:
            match = PatternData(folded(shown, surface))
            kept[index] = match not in seen and match.content.population == shown.population
            seen.add(match)
    return found[kept], around.origin


def replaced(moment: PatternData, needle: Needle, new: PatternData) -> Cells:
    """The cells with each match swapped for `new`, as that lies beside the needle."""
    new = new.under(Setting(needle.rule))
    later = list(_generations(new, 1 + max(each.generations for each in needle.variants)))
    olds = [each.cells for each in needle.variants]
    news = [
        each.move.of(later[each.generations]).blocks().regridded(0, 0) for each in needle.variants
    ]

    def swapped(cells: Blocks) -> Blocks:
        searched = cells.alive() if moment.max_age else cells
        found, origin = _on_surface(searched, moment.surface, needle)
        old, fresh = (
            folded(_stamped(found, shapes).moved(*origin), moment.surface)
            for shapes in (olds, news)
        )
        return pasted(combined(cells, old, ONLY_LEFT), fresh).blocks()

    if isinstance(_searched(moment), Quadtree) and isinstance(moment.content, Quadtree):
        return rebuilding.changed(
            moment.content,
            needle.reach + _reach(olds + news),
            lambda squares: swapped(squares.moved(0, _SKEW)).moved(0, -_SKEW),
        )
    return swapped(moment.content.blocks())


def _stamped(found: Array, shapes: Sequence[Blocks]) -> Blocks:
    """A copy of each match's shape at its place."""
    counts = np.bincount(found[:, 2], minlength=len(shapes)).tolist()
    check_listable(sum(n * shape.population for n, shape in zip(counts, shapes, strict=True)))
    stamps = [Blocks.empty()]
    for index in np.flatnonzero(counts).tolist():
        offsets, codes = shapes[index].coded_offsets()
        points = (found[found[:, 2] == index, None, :2] + offsets).reshape(-1, 2)
        codes = np.tile(codes, counts[index])
        if shapes[index].depth > 1:  # where copies overlap, a cell takes one code
            points, places = distinct_pairs(*points.T)
            codes, given = np.empty(len(points), np.int64), codes
            codes[places] = given
        stamps.append(Blocks.from_points(points, codes=codes))
    return Blocks.union(stamps)
