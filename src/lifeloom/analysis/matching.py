"""Finding one pattern, the *needle*, in another pattern, and replacing each match with a third."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np

from lifeloom import limits
from lifeloom.analysis.outcome.result import REPEATING
from lifeloom.analysis.simulator import Simulator
from lifeloom.cells import Blocks, Box, Cells, Quadtree
from lifeloom.cells.algebra import Transform, as_blocks_if_small, combined, cropped, pasted
from lifeloom.cells.blocks import check_listable, distinct_pairs
from lifeloom.cells.blocks.bitmaps import LEVEL
from lifeloom.cells.blocks.merging import ONLY_LEFT, SHARED
from lifeloom.cells.blocks.shape_search import Shapes, find_shapes
from lifeloom.cells.geometry import IDENTITY, Symmetry
from lifeloom.cells.quadtree import rebuilding
from lifeloom.checks import whole_number
from lifeloom.engines import Resources
from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array
from lifeloom.model.folding import folded, unfolded
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.model.surface import DEAD_EDGES, Surface
from lifeloom.rules import BaseRule
from lifeloom.runtime.lazy import lazy

AnyPattern = TypeVar("AnyPattern")
"""The class in which a result gives users its cells. It is `Pattern`, which imports those results."""

ACTIVE_PHASES = 16
"""The generations of an active needle, one that does not repeat, that `phases=True` finds."""
MOST_PHASES = 10_000
"""The most generations of a needle that may be asked for by number."""
MOST_CELLS = 2**24
"""The most cells that a needle may have, in all its phases and orientations together."""

_LEAST_CELLS_PER_BYTE = 1 / 4
"""A tree with no more cells for each byte than this repeats little, so it is searched as blocks."""
_CORNER_PARITY = sum(Quadtree(level=LEVEL).box[:2]) % 2
"""The parity of x + y at the corners of a tree's squares, which matters to rules on triangles."""


class Variant(NamedTuple):
    """A needle after some generations, turned, and then moved so that its first cell is at (0, 0)."""

    generations: int
    move: Transform
    cells: Blocks


class MatchPosition(NamedTuple):
    """One match: the variant that matched, and the position of that variant's first cell."""

    x: int
    y: int
    variant: Variant


@dataclass(frozen=True)
class Needle:
    """All the distinct phases and orientations of a pattern that is searched for."""

    variants: tuple[Variant, ...]
    rule: BaseRule

    @lazy
    def shapes(self) -> Shapes:
        """The variants, packed for the compiled search."""
        return Shapes.of([each.cells for each in self.variants], self.rule.states > 2)

    @lazy
    def reach(self) -> int:
        """The greatest distance from a match's first cell to any cell that the match depends on."""
        return _reach([each.cells for each in self.variants])

    def matches_in(self, cells: Blocks) -> Array:
        """Return an `(n, 3)` array of matches: the first cell's offset from the origin, and the variant."""
        found = find_shapes(self.shapes, cells)
        if self.rule.is_invariant_under_shift(1, 0):
            return found
        # On triangles, the same cells one step to the side are upside down, and so do not match.
        moves = np.array([(each.move.dx + each.move.dy) % 2 for each in self.variants])
        x, y, variant = found.T
        return found.compress((x + y + moves[variant]) % 2 == sum(cells.origin) % 2, axis=0)


def _reach(shapes: Sequence[Blocks]) -> int:
    """Return a distance from (0, 0) that holds every cell of some shapes, and the cells that touch them."""
    boxes = filter(None, (shape.extent for shape in shapes))
    return 1 + max((max(-box.x, -box.y, box.right, box.bottom) for box in boxes), default=0)


def needle_of(
    pattern: PatternData, rule: BaseRule, orientations: bool, phases: bool | int
) -> Needle:
    """Return the needle for a pattern, under the rule of the pattern that will be searched.

    `phases` is a number of generations, or True for as many as suit the pattern.
    """
    if isinstance(phases, bool | np.bool_):
        count = None if phases else 1
    else:
        count = whole_number(phases, "phases", 1, MOST_PHASES)
    if not pattern.cells.population:
        raise CustomLifeException("the pattern to find has no live cells")
    pattern = pattern.in_setting(Setting(rule))
    return _needle(pattern, pattern.generation % len(pattern.setting.phases), orientations, count)


@lru_cache(maxsize=16)
def _needle(
    pattern: PatternData, background_phase: int, orientations: bool, count: int | None
) -> Needle:
    """Build a needle. `background_phase` is an argument so that it is part of the cache's key."""
    pattern, rule = replace(pattern, generation=background_phase), pattern.rule
    symmetries = rule.symmetries if orientations else ()
    variants: dict[tuple[PatternData, bool], Variant] = {}
    total = 0
    for generations, cells in enumerate(_generations(pattern, count or _phase_count(pattern))):
        live = combined(cells, cells.alive(), SHARED).to_blocks()
        if not live.population:  # The needle has died.
            continue
        for symmetry in dict.fromkeys([IDENTITY, *symmetries]):
            total += live.population
            limits.check(total, MOST_CELLS, "cells to find", "look for a part of the pattern")
            variant = _variant(live, generations, symmetry)
            upright = rule.is_invariant_under_shift(variant.move.dx, variant.move.dy)
            variants.setdefault((PatternData(variant.cells), upright), variant)
    return Needle(tuple(variants.values()), rule)


def _phase_count(pattern: PatternData) -> int:
    """Return the period of an object or a gun, or `ACTIVE_PHASES` for any other pattern."""
    from lifeloom.analysis.outcome.identify import identify

    outcome = identify(pattern, Resources(), None, None)
    repeats = outcome.settled_at == pattern.generation and outcome.kind in REPEATING
    return (outcome.period or 1) if repeats or outcome.mechanism == "gun" else ACTIVE_PHASES


def _generations(pattern: PatternData, count: int) -> Iterator[Blocks]:
    """Yield a pattern's cells for `count` generations, starting with the present one."""
    yield pattern.cells.to_blocks()
    yield from Simulator().each_generation(pattern, count - 1)


def first_cell(cells: Cells) -> Box | None:
    """Return the box of the first cell in reading order, if there is one, without listing the others."""
    if not (box := cells.extent):
        return None
    top_row = cropped(cells, box._replace(height=1)).extent or box
    return top_row._replace(width=1)


def _variant(cells: Blocks, generations: int, symmetry: Symmetry) -> Variant:
    """Return cells as a variant: turned, and moved so that the first cell is at (0, 0)."""
    cells = cells.turned(symmetry)
    x, y = (int(a) + b for a, b in zip(cells.offsets()[0], cells.origin, strict=True))
    return Variant(generations, Transform(symmetry, -x, -y), cells.moved(-x, -y).with_origin(0, 0))


class MatchIndex:
    """An index of every match of a needle. In a tree, matches are counted and located on demand."""

    def __init__(self, pattern: PatternData, needle: Needle) -> None:
        self._needle = needle
        self._bottom_level = 0
        self._children: list[Array] = []
        cells = _searched(pattern)
        if isinstance(cells, Quadtree):
            self._in_tree(cells)
            return
        found, self._corner = _on_surface(cells, pattern.surface, needle)
        self._found = found
        self._counts = [np.array([len(found)])]
        self._starts = np.zeros(1, np.int64)

    def _in_tree(self, tree: Quadtree) -> None:
        """Search each distinct 2 x 2 of a tree's squares once, and total the counts up to the root."""
        self._bottom_level = level = max(self._needle.reach.bit_length() + 1, LEVEL)
        half = 1 << (level - 1)
        descent, blocks = rebuilding.distinct_2x2s(tree, -half, -half, level)
        found = self._needle.matches_in(blocks.moved(0, _CORNER_PARITY))
        found[:, :2] -= half
        # Each 2 x 2 of squares answers for the square at its centre.
        found = found[((found[:, 0] >> level) % 2 == 0) & (found[:, 1] >> level == 0)]
        rows = found[:, 0] >> (level + 1)
        found[:, 0] -= rows << (level + 1)
        counts = np.bincount(rows, minlength=len(descent.rows))
        self._found = found[rows.argsort(kind="stable")]
        self._starts = counts.cumsum() - counts
        self._children = descent.child_rows
        self._counts = [counts.astype(object) if tree.population >= 2**63 else counts]
        for children in reversed(descent.child_rows):
            self._counts.insert(0, self._counts[0][children].sum(axis=1))
        root = Quadtree(level=level + len(descent.child_rows)).box
        self._corner = root.x + half, root.y + half

    @property
    def total(self) -> int:
        """The number of matches."""
        return int(self._counts[0][0])

    def at(self, index: int) -> MatchPosition:
        """Return the match with an index from 0, by descending through the counts."""
        x, y = self._corner
        row = 0
        level = self._bottom_level + len(self._children)
        for children, counts in zip(self._children, self._counts[1:], strict=True):
            level -= 1
            quadrant = 0
            while index >= (count := int(counts[children[row, quadrant]])):
                index -= count
                quadrant += 1
            x, y = x + ((quadrant & 1) << level), y + ((quadrant >> 1) << level)
            row = children[row, quadrant]
        across, down, shape = self._found[self._starts[row] + index].tolist()
        return MatchPosition(x + across, y + down, self._needle.variants[shape])


def _searched(pattern: PatternData) -> Cells:
    """Return a pattern's cells without their ages: as blocks, unless a tree saves much work."""
    cells = as_blocks_if_small(pattern.cells.alive() if pattern.max_age else pattern.cells)
    if isinstance(cells, Quadtree) and (box := cells.extent):
        sparse = cells.depth > 1 or max(box.width, box.height) > limits.SPAN
        if pattern.size or not (
            sparse or cells.population > _LEAST_CELLS_PER_BYTE * cells.store.bytes
        ):
            return cells.to_blocks()
    return cells


def _on_surface(cells: Blocks, surface: Surface, needle: Needle) -> tuple[Array, tuple[int, int]]:
    """Return the matches, those across joined edges included, and the origin of their offsets."""
    frame = surface.frame(cells.extent)
    if surface.kind == DEAD_EDGES or not frame:
        return needle.matches_in(cells), cells.origin
    if needle.reach > 1 + max(frame.width, frame.height):
        return np.zeros((0, 3), np.int64), cells.origin
    around = unfolded(cells, surface, 2 * needle.reach).to_blocks().with_origin(frame.x, frame.y)
    found = needle.matches_in(around)
    x, y, _ = found.T
    inside = np.minimum.reduce([x, y, frame.width - 1 - x, frame.height - 1 - y])
    # What lies across an edge is seen more than once; and, across a twisted one, also mirrored.
    kept = inside >= needle.reach
    seen = set()
    near = np.flatnonzero(~kept & (inside >= -needle.reach))
    for index in near[np.argsort(inside[near] < 0, kind="stable")].tolist():
        across, down, shape = found[index].tolist()
        shown = needle.variants[shape].cells.moved(frame.x + across, frame.y + down)
        if shown.to_blocks(frame).population:
            match = PatternData(folded(shown, surface))
            kept[index] = match not in seen and match.cells.population == shown.population
            seen.add(match)
    return found[kept], around.origin


def replaced(pattern: PatternData, needle: Needle, new: PatternData) -> Cells:
    """Return a pattern's cells with each match swapped for `new`, placed as it lies beside the needle."""
    new = new.in_setting(Setting(needle.rule))
    later = list(_generations(new, 1 + max(each.generations for each in needle.variants)))
    olds = [each.cells for each in needle.variants]
    news = [
        each.move.apply(later[each.generations]).to_blocks().with_origin(0, 0)
        for each in needle.variants
    ]

    def swapped(cells: Blocks) -> Blocks:
        searched = cells.alive() if pattern.max_age else cells
        found, origin = _on_surface(searched, pattern.surface, needle)
        old, fresh = (
            folded(_stamped(found, shapes).moved(*origin), pattern.surface)
            for shapes in (olds, news)
        )
        return pasted(combined(cells, old, ONLY_LEFT), fresh).to_blocks()

    if isinstance(_searched(pattern), Quadtree) and isinstance(pattern.cells, Quadtree):
        return rebuilding.apply_locally(
            pattern.cells,
            needle.reach + _reach(olds + news),
            lambda squares: swapped(squares.moved(0, _CORNER_PARITY)).moved(0, -_CORNER_PARITY),
        )
    return swapped(pattern.cells.to_blocks())


def _stamped(found: Array, shapes: Sequence[Blocks]) -> Blocks:
    """Return the union of a copy of each match's shape, at that match's position."""
    counts = np.bincount(found[:, 2], minlength=len(shapes)).tolist()
    check_listable(sum(n * shape.population for n, shape in zip(counts, shapes, strict=True)))
    stamps = [Blocks.empty()]
    for index in np.flatnonzero(counts).tolist():
        offsets, codes = shapes[index].coded_offsets()
        points = (found[found[:, 2] == index, None, :2] + offsets).reshape(-1, 2)
        codes = np.tile(codes, counts[index])
        if shapes[index].depth > 1:  # Where copies overlap, a cell must take just one code.
            points, indices = distinct_pairs(*points.T)
            codes, given = np.empty(len(points), np.int64), codes
            codes[indices] = given
        stamps.append(Blocks.from_points(points, codes=codes))
    return Blocks.union(stamps)
