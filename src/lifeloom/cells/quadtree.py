"""Cells as a quadtree in which each distinct square is stored once."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Self

import numpy as np

from lifeloom import limits
from lifeloom.cells.bitmaps import LEVEL, SIDE, greatest_code, recoded
from lifeloom.cells.blocks import Blocks, distinct_pairs
from lifeloom.cells.geometry import Box, Sample
from lifeloom.cells.nodes import (
    INDEX,
    LEAF_LEVEL,
    LEAF_SIDE,
    LEAVES,
    NODES,
    PLANE_WORDS,
    SMALLEST_ROOT,
)
from lifeloom.cells.store import NodeStore, leaves_of
from lifeloom.cells.walks import SATURATED, count_cells, descend, resized, snug_level, witness_codes
from lifeloom.jit import Array
from lifeloom.runtime.lazy import lazy

CENTRE_Y = 1
"""A root's south-east child starts at (0, 1), as in macrocell files, so those never need shifting."""

_TOO_LARGE = "work on a smaller region; all of it can be saved as macrocell (.mc)"
QUADRANTS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])


@dataclass(frozen=True, eq=False)
class Quadtree:
    """A square of side `2**level`. Methods that give a new tree add its nodes to the same store."""

    store: NodeStore = field(default_factory=NodeStore)
    root: int = 0
    level: int = SMALLEST_ROOT

    @classmethod
    def of(cls, cells: "Blocks | Quadtree", depth: int = 1) -> "Quadtree":
        """Cells as a tree of at least some depth, in a store of its own."""
        depth = max(depth, cells.depth)
        if isinstance(cells, Blocks):
            return cls(NodeStore(depth)).written(cells)
        if depth == cells.depth:
            return cells.detached()
        return cells._with_leaves(
            lambda words: np.pad(words, ((0, 0), (0, depth - cells.depth), (0, 0)))
        )

    @property
    def depth(self) -> int:
        """How many planes are stored."""
        return self.store.depth

    @property
    def box(self) -> Box:
        """The cells that the root covers."""
        half = 1 << (self.level - 1)
        return Box(-half, CENTRE_Y - half, 2 * half, 2 * half)

    @lazy
    def population(self) -> int:
        """How many cells are alive."""
        total, times = 0, {self.root: 1}  # how often each square of the present level occurs
        while times:
            below: dict[int, int] = {}
            for square, count in zip(
                times, self._counts(np.array(list(times))).tolist(), strict=True
            ):
                if count < SATURATED:
                    total += count * times[square]
                else:
                    for child in self.store.tables.nodes[square, :4].tolist():
                        below[child] = below.get(child, 0) + times[square]
            times = below
        return total

    @lazy
    def bounding_box(self) -> Box | None:
        """The smallest box that holds every live cell."""
        if not (self.root if self.depth == 1 else self.population):
            return None
        return self._box(live=self.depth > 1)

    @lazy
    def extent(self) -> Box | None:
        """The smallest box that holds every occupied cell."""
        if self.depth == 1:
            return self.bounding_box
        return self._box(live=False) if self.root else None

    def greatest_code(self) -> int:
        """That of any cell."""
        return greatest_code(self.detached()._leaf_words())

    def code(self, x: int, y: int) -> int:
        """That of one cell."""
        half = 1 << (self.level - 1)
        x, y = x + half, y + half - CENTRE_Y
        if x >> self.level or y >> self.level:
            return 0
        square, tables = self.root, self.store.tables
        for level in range(self.level - 1, LEAF_LEVEL - 1, -1):
            square = tables.nodes.item(square, (x >> level & 1) + 2 * (y >> level & 1))
        word, bit = divmod(y % LEAF_SIDE * LEAF_SIDE + x % LEAF_SIDE, 64)
        code = 0
        for plane in range(self.depth):
            bits = tables.leaves.item(square & INDEX, plane * PLANE_WORDS + word)
            code |= (bits >> bit & 1) << plane
        return code

    def blocks(self, region: Box | None = None) -> Blocks:
        """The cells inside a region, or all of them, as blocks."""
        if not self.root:
            return Blocks.empty()
        if region is None:
            limits.check(self.population, limits.BLOCKS * SIDE**2, "live cells", _TOO_LARGE)
        box = region or self.extent or Box(0, 0, 0, 0)
        if max(box.width, box.height) > limits.SPAN and self.extent:
            box = box.overlap(self.extent)
        if not box.area:  # its other side may still be of any length
            return Blocks.empty()
        limits.check(max(box.width, box.height), limits.SPAN, "cells across", _TOO_LARGE)
        squares, x, y = self._squares(box, LEVEL)
        keys, places = distinct_pairs(squares[:, 1], squares[:, 2])
        ids = np.empty(len(keys), np.int64)
        ids[places] = squares[:, 0]
        return Blocks(keys, self.store.blocks_of(ids), (x, y)).blocks(region)

    def add_to(self, sample: Sample) -> None:
        """Count these cells into a sample. From level 4 up, each node goes where its centre is."""
        viewport = sample.viewport
        if viewport.level < LEAF_LEVEL:
            self.blocks(viewport.box.overlap(self.box)).add_to(sample)
        elif viewport.level >= self.level:
            self.at_level(viewport.level + 1).add_to(sample)
        else:
            half = 1 << (viewport.level - 1)
            left = (viewport.x + half - 1) >> viewport.level << viewport.level
            top = (viewport.y - CENTRE_Y + half - 1) >> viewport.level << viewport.level
            box = viewport.box._replace(x=left, y=top + CENTRE_Y)
            ids, columns, rows = self._squares(box, viewport.level)[0].T
            sample.counts[rows, columns] += self._counts(ids)
            if self.depth > 1:
                tables, codes = self.store.tables, np.empty(len(ids), np.int64)
                witness_codes(tables.nodes, tables.leaves, self.store.counts, ids.copy(), codes)
                sample.codes[rows, columns] = codes

    def at_level(self, level: int) -> Self:
        """The tree about the same centre with a root of another level. Cells outside it are lost."""
        if level == self.level:
            return self
        self.store.reserve(4 * max(level - self.level, 0) + 1)
        return replace(
            self, root=resized(self.store.tables, self.root, level - self.level), level=level
        )

    def snug_level(self) -> int:
        """The least level of a root that holds every cell."""
        return snug_level(self.store.tables.nodes, self.root, self.level)

    def detached(self) -> Self:
        """The same cells in a store of their own, which holds nothing else."""
        store, (root,) = self.store.collected(np.array([self.root]), "none")
        return replace(self, store=store, root=int(root))

    def levels(self) -> list[Array]:
        """A detached tree's nodes, as their children, from those over the leaves up to the root."""
        tables = self.store.tables
        nodes, ends = tables.nodes[: tables.used[NODES], :4], [1, 2]
        for _ in range(self.level - LEAF_LEVEL - 1):
            # Each level's children are the rows that follow it.
            ends.append(int(nodes[ends[-2] : ends[-1]].max()) + 1)
        return [nodes[start:stop] for start, stop in pairwise(ends)][::-1]

    def recoded(self, table: Array) -> Self:
        """The same cells, each code replaced by its entry in a table."""
        return self._with_leaves(lambda words: recoded(words, table))

    def alive(self) -> Self:
        """Just the live cells, each as code 1."""
        return self._with_leaves(lambda words: words[:, :1].copy()) if self.depth > 1 else self

    def _leaf_words(self) -> Array:
        tables = self.store.tables
        return (
            tables.leaves[: tables.used[LEAVES]]
            .view(np.uint32)
            .reshape(-1, self.depth, 2 * PLANE_WORDS)
        )

    def _with_leaves(self, change: Callable[[Array], Array]) -> Self:
        """The tree whose leaves, as `[leaf, plane, word]`, are changed; in a new store."""
        tree = self.detached()
        words = change(tree._leaf_words())
        store = NodeStore(words.shape[1])
        if not tree.root:
            return replace(tree, store=store)
        ids, first = store.keep_leaves(words.reshape(len(words), -1).view(np.uint64))[1:], 1
        stop = int(tree.store.tables.used[NODES])
        for children in tree.levels():
            # `ids` are the new ones of the level below, from its `first`.
            places = np.where(children, (children & INDEX).astype(np.int64) - first + 1, 0)
            ids = store.join(np.concatenate([np.zeros(1, np.uint32), ids])[places])
            first = stop = stop - len(children)
        return replace(tree, store=store, root=int(ids[0]))

    def written(self, blocks: Blocks, erase: bool = False) -> Self:
        """The tree with the cells of `blocks` in place of its own; or, if `erase`, with none there."""
        box = blocks.extent
        if box is None:
            return self
        tree = self.at_level(max(self.level, level_holding(box)))
        keys, bitmaps, x, y = _leaves_of(blocks, tree.box)

        paths = []  # for each level from the leaves up, each square's parent and its quadrant there
        for _ in range(LEAF_LEVEL, tree.level):
            columns, rows = keys[:, 0] + (x & 1), keys[:, 1] + (y & 1)
            keys, parents = distinct_pairs(columns >> 1, rows >> 1)
            paths.append((parents, (columns & 1) + 2 * (rows & 1)))
            x, y = x >> 1, y >> 1

        ids, families = np.array([tree.root]), []
        for path in reversed(paths):
            families.append(self.store.tables.nodes[ids, :4].copy())
            ids = families[-1][path]
        leaves = self.store.tables.leaves[ids & INDEX].reshape(-1, self.depth, PLANE_WORDS)
        leaves &= ~np.bitwise_or.reduce(bitmaps, axis=1)[:, None]
        if not erase:
            leaves[:, : blocks.depth] |= bitmaps
        ids = self.store.keep_leaves(leaves.reshape(len(leaves), -1))
        for path in paths:
            children = families.pop()
            children[path] = ids
            ids = self.store.join(children)
        return replace(tree, root=int(ids[0]))

    def _counts(self, ids: Array) -> Array:
        tables, counts = self.store.tables, np.empty(len(ids), np.int64)
        path = np.empty(self.level, np.int64)
        count_cells(
            tables.nodes, tables.leaves, self.store.counts, ids.astype(np.int64), counts, path
        )
        return counts

    def _box(self, live: bool) -> Box:
        """The box of the occupied cells, or of just the `live` ones. There must be some."""
        box = self.box
        return Box.between(
            box.x + self._margin((0, 2), (1, 3), live),
            box.y + self._margin((0, 1), (2, 3), live),
            box.right - self._margin((1, 3), (0, 2), live),
            box.bottom - self._margin((2, 3), (0, 1), live),
        )

    def _margin(self, outer: tuple[int, int], inner: tuple[int, int], live: bool) -> int:
        """How many empty lines lie along the side of the root where the `outer` quadrants are."""

        def filled(ids: Array) -> set[int]:
            return set((ids[self._counts(ids) > 0] if live else ids).tolist()) - {0}

        tables = self.store.tables
        margin, squares = 0, {self.root}
        for level in range(self.level - 1, LEAF_LEVEL - 1, -1):
            children = tables.nodes[list(squares)]
            if not (squares := filled(children[:, outer].ravel())):
                squares = filled(children[:, inner].ravel())
                margin += 1 << level
        leaves = tables.leaves[[leaf & INDEX for leaf in squares], : PLANE_WORDS if live else None]
        merged = np.bitwise_or.reduce(leaves.reshape(-1, PLANE_WORDS))
        bits = np.unpackbits(merged.view(np.uint8), bitorder="little")
        cells = bits.reshape(LEAF_SIDE, LEAF_SIDE)
        lines = cells.max(axis=1 if outer[1] - outer[0] == 1 else 0)
        return margin + int((lines if outer < inner else lines[::-1]).argmax())

    def _squares(self, box: Box, level: int) -> tuple[Array, int, int]:
        """The `(id, column, row)` of a level's occupied squares in a box, and where (0, 0) starts."""
        root = self.box
        inside = box.moved(-root.x, -root.y)
        window = inside.in_units(self.level)
        visible = box.overlap(root).area > 0
        roots = [(self.root, -window.x, -window.y)] if visible else []
        squares = np.array(roots, np.int64).reshape(-1, 3)
        for below in range(self.level - 1, level - 1, -1):
            window = inside.in_units(below)
            children = np.empty((4 * len(squares), 3), np.int64)
            found = descend(
                self.store.tables.nodes, squares, window.x & 1, window.y & 1, *window[2:], children
            )
            limits.check(found, limits.BLOCKS, "occupied squares", _TOO_LARGE)
            squares = children[:found]
        return squares, root.x + (window.x << level), root.y + (window.y << level)


def level_holding(box: Box) -> int:
    """That of the smallest root that covers a box."""
    reach = max(-box.x, box.right, CENTRE_Y - box.y, box.bottom - CENTRE_Y)
    level = max((reach - 1).bit_length() + 1, SMALLEST_ROOT)
    limits.check(level, limits.TREE_DEPTH, "levels in a tree", "stay closer to (0, 0)")
    return level


def _leaves_of(blocks: Blocks, root: Box) -> tuple[Array, Array, int, int]:
    """Blocks cut into leaves: their keys and bitmaps, and the leaf of the root that key (0, 0) is."""
    x, y = (blocks.origin[0] - root.x) >> LEAF_LEVEL, (blocks.origin[1] - root.y) >> LEAF_LEVEL
    blocks = blocks.regridded(root.x + (x << LEAF_LEVEL), root.y + (y << LEAF_LEVEL))
    bitmaps = leaves_of(blocks.planes)
    keys = (2 * blocks.keys[:, None] + QUADRANTS).reshape(-1, 2)
    occupied = bitmaps.any(axis=(1, 2))
    return keys[occupied], bitmaps[occupied], x, y
