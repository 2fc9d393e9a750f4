"""A set of cells stored as a quadtree, in which each distinct square is stored once."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Self

import numpy as np

from lifeloom import limits
from lifeloom.cells.blocks import Blocks, distinct_pairs
from lifeloom.cells.blocks.bitmaps import LEVEL, SIDE, greatest_code, recoded
from lifeloom.cells.geometry import Box, Sample
from lifeloom.cells.quadtree.nodes import (
    INDEX,
    LEAF_LEVEL,
    LEAF_SIDE,
    LEAVES,
    NODES,
    PLANE_WORDS,
    SMALLEST_ROOT,
)
from lifeloom.cells.quadtree.store import NodeStore, split_into_leaves
from lifeloom.cells.quadtree.traversal import (
    SATURATED,
    count_cells,
    descend,
    read_example_codes,
    resized,
    smallest_level,
)
from lifeloom.jit import Array
from lifeloom.runtime.lazy import lazy

CENTRE_Y = 1
"""The y at which a root's southern half starts. Macrocell files use 1, so they never need shifting."""

_TOO_LARGE_ADVICE = "work on a smaller region; all of it can be saved as macrocell (.mc)"
QUADRANTS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])
"""The `(column, row)` of each of a node's four children."""


@dataclass(frozen=True, eq=False)
class Quadtree:
    """An immutable set of cells, stored as a square of side `2**level` that is centred on the origin.

    `root` is the square's id in `store`. Most methods that return a new tree add its nodes to the same
    store.
    """

    store: NodeStore = field(default_factory=NodeStore)
    root: int = 0
    level: int = SMALLEST_ROOT

    @classmethod
    def of(cls, cells: "Blocks | Quadtree", depth: int = 1) -> "Quadtree":
        """Return the cells as a tree with at least `depth` planes, in a store of its own."""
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
        """The number of bit planes that are stored."""
        return self.store.depth

    @property
    def box(self) -> Box:
        """The box that the root covers."""
        half = 1 << (self.level - 1)
        return Box(-half, CENTRE_Y - half, 2 * half, 2 * half)

    @lazy
    def population(self) -> int:
        """The number of live cells, which is exact however large it is."""
        total = 0
        # A square whose count is saturated is replaced by its children, one level at a time.
        occurrences = {self.root: 1}
        while occurrences:
            below: dict[int, int] = {}
            counts = self._populations(np.array(list(occurrences))).tolist()
            for (square, times), count in zip(occurrences.items(), counts, strict=True):
                if count < SATURATED:
                    total += count * times
                else:
                    for child in self.store.arrays.nodes[square, :4].tolist():
                        below[child] = below.get(child, 0) + times
            occurrences = below
        return total

    @lazy
    def bounding_box(self) -> Box | None:
        """The smallest box that holds every live cell, or None if there are no live cells."""
        if self.depth == 1:
            # Every occupied cell is live, so there is no need to count any.
            return self._box_of_cells(live=False) if self.root else None
        return self._box_of_cells(live=True) if self.population else None

    @lazy
    def extent(self) -> Box | None:
        """The smallest box that holds every occupied cell, or None if the tree is empty."""
        if self.depth == 1:
            return self.bounding_box
        return self._box_of_cells(live=False) if self.root else None

    def greatest_code(self) -> int:
        """Return the greatest code of any cell, or 0 if the tree is empty."""
        return greatest_code(self.detached()._leaf_words())

    def code(self, x: int, y: int) -> int:
        """Return the code of the cell at `(x, y)`."""
        half = 1 << (self.level - 1)
        x, y = x + half, y + half - CENTRE_Y
        if x >> self.level or y >> self.level:
            return 0
        square, tables = self.root, self.store.arrays
        for level in range(self.level - 1, LEAF_LEVEL - 1, -1):
            square = tables.nodes.item(square, (x >> level & 1) + 2 * (y >> level & 1))
        word, bit = divmod(y % LEAF_SIDE * LEAF_SIDE + x % LEAF_SIDE, 64)
        code = 0
        for plane in range(self.depth):
            bits = tables.leaves.item(square & INDEX, plane * PLANE_WORDS + word)
            code |= (bits >> bit & 1) << plane
        return code

    def to_blocks(self, region: Box | None = None) -> Blocks:
        """Return the cells inside `region`, or all the cells if it is None, as `Blocks`."""
        if not self.root:
            return Blocks.empty()
        if region is None:
            limits.check(self.population, limits.BLOCKS * SIDE**2, "live cells", _TOO_LARGE_ADVICE)
        box = region or self.extent or Box(0, 0, 0, 0)
        if max(box.width, box.height) > limits.SPAN and self.extent:
            box = box.overlap(self.extent)
        if not box.area:  # One side may still be too long for the check below.
            return Blocks.empty()
        limits.check(max(box.width, box.height), limits.SPAN, "cells across", _TOO_LARGE_ADVICE)
        squares, x, y = self._squares_in(box, LEVEL)
        square_ids, columns, rows = squares.T
        keys, indices = distinct_pairs(columns, rows)
        ids = np.empty(len(keys), np.int64)
        ids[indices] = square_ids
        return Blocks(keys, self.store.blocks_of(ids), (x, y)).to_blocks(region)

    def add_to(self, sample: Sample) -> None:
        """Add the cells to the counts and codes of a sample.

        If the sample's squares are leaves or larger, each node of that size is counted in the square
        that holds its centre.
        """
        viewport = sample.viewport
        if viewport.level < LEAF_LEVEL:
            self.to_blocks(viewport.box.overlap(self.box)).add_to(sample)
        elif viewport.level >= self.level:
            self.at_level(viewport.level + 1).add_to(sample)
        else:
            half = 1 << (viewport.level - 1)
            left = (viewport.x + half - 1) >> viewport.level << viewport.level
            top = (viewport.y - CENTRE_Y + half - 1) >> viewport.level << viewport.level
            box = viewport.box._replace(x=left, y=top + CENTRE_Y)
            ids, columns, rows = self._squares_in(box, viewport.level)[0].T
            sample.counts[rows, columns] += self._populations(ids)
            if self.depth > 1:
                tables, codes = self.store.arrays, np.empty(len(ids), np.int64)
                read_example_codes(
                    tables.nodes, tables.leaves, self.store.counts, ids.copy(), codes
                )
                sample.codes[rows, columns] = codes

    def at_level(self, level: int) -> Self:
        """Return the tree with a root of another level and the same centre.

        Cells outside it are lost.
        """
        if level == self.level:
            return self
        self.store.reserve(4 * max(level - self.level, 0) + 1)
        return replace(
            self, root=resized(self.store.arrays, self.root, level - self.level), level=level
        )

    def smallest_level(self) -> int:
        """Return the lowest level at which a root holds every cell."""
        return smallest_level(self.store.arrays.nodes, self.root, self.level)

    def detached(self) -> Self:
        """Return a copy of the tree in a new store that holds nothing else."""
        store, (root,) = self.store.collected(np.array([self.root]), "none")
        return replace(self, store=store, root=int(root))

    def levels(self) -> list[Array]:
        """Return an `(n, 4)` array of children for each level of nodes, from the lowest to the root.

        The tree must have come from `detached`, which sorts the nodes by level.
        """
        tables = self.store.arrays
        nodes, ends = tables.nodes[: tables.used[NODES], :4], [1, 2]
        for _ in range(self.level - LEAF_LEVEL - 1):
            # Each level's children are the rows that follow it.
            ends.append(int(nodes[ends[-2] : ends[-1]].max()) + 1)
        return [nodes[start:stop] for start, stop in pairwise(ends)][::-1]

    def recoded(self, table: Array) -> Self:
        """Return the cells with each code replaced by `table[code]`, in a new store."""
        return self._with_leaves(lambda words: recoded(words, table))

    def alive(self) -> Self:
        """Return only the live cells, each with code 1."""
        return self._with_leaves(lambda words: words[:, :1].copy()) if self.depth > 1 else self

    def _leaf_words(self) -> Array:
        """Return every leaf in the store, as a `[leaf, plane, word]` uint32 view."""
        tables = self.store.arrays
        return (
            tables.leaves[: tables.used[LEAVES]]
            .view(np.uint32)
            .reshape(-1, self.depth, 2 * PLANE_WORDS)
        )

    def _with_leaves(self, change: Callable[[Array], Array]) -> Self:
        """Return the tree, in a new store, after `change` has mapped its `[leaf, plane, word]` array."""
        tree = self.detached()
        words = change(tree._leaf_words())
        store = NodeStore(words.shape[1])
        if not tree.root:
            return replace(tree, store=store)
        ids, first = store.intern_leaves(words.reshape(len(words), -1).view(np.uint64))[1:], 1
        stop = int(tree.store.arrays.used[NODES])
        for children in tree.levels():
            # `ids` has the new ids of the level below, whose old rows start at `first`.
            indices = np.where(children, (children & INDEX).astype(np.int64) - first + 1, 0)
            ids = store.join(np.concatenate([np.zeros(1, np.uint32), ids])[indices])
            first = stop = stop - len(children)
        return replace(tree, store=store, root=int(ids[0]))

    def written(self, blocks: Blocks, erase: bool = False) -> Self:
        """Return the tree with the cells of `blocks` written over it, or cleared from it if `erase`."""
        box = blocks.extent
        if box is None:
            return self
        tree = self.at_level(max(self.level, level_holding(box)))
        keys, bitmaps, x, y = _cut_into_leaves(blocks, tree.box)

        # For each level from the leaves up, find each changed square's parent and its quadrant there.
        paths = []
        for _ in range(LEAF_LEVEL, tree.level):
            columns, rows = keys[:, 0] + (x & 1), keys[:, 1] + (y & 1)
            keys, parents = distinct_pairs(columns >> 1, rows >> 1)
            paths.append((parents, (columns & 1) + 2 * (rows & 1)))
            x, y = x >> 1, y >> 1

        # Follow those paths down from the root to the leaves that change.
        ids, children_by_level = np.array([tree.root]), []
        for path in reversed(paths):
            children_by_level.append(self.store.arrays.nodes[ids, :4].copy())
            ids = children_by_level[-1][path]
        leaves = self.store.arrays.leaves[ids & INDEX].reshape(-1, self.depth, PLANE_WORDS)
        leaves &= ~np.bitwise_or.reduce(bitmaps, axis=1)[:, None]
        if not erase:
            leaves[:, : blocks.depth] |= bitmaps
        ids = self.store.intern_leaves(leaves.reshape(len(leaves), -1))

        # Join the new squares on the way back up.
        for path in paths:
            children = children_by_level.pop()
            children[path] = ids
            ids = self.store.join(children)
        return replace(tree, root=int(ids[0]))

    def _populations(self, ids: Array) -> Array:
        """Return the population of each square in `ids`, up to `SATURATED`."""
        tables, counts = self.store.arrays, np.empty(len(ids), np.int64)
        path = np.empty(self.level, np.int64)
        count_cells(
            tables.nodes, tables.leaves, self.store.counts, ids.astype(np.int64), counts, path
        )
        return counts

    def _box_of_cells(self, live: bool) -> Box:
        """Return the bounding box of the occupied cells, or of the `live` cells. There must be some."""
        box = self.box
        return Box.between(
            box.x + self._margin((0, 2), (1, 3), live),
            box.y + self._margin((0, 1), (2, 3), live),
            box.right - self._margin((1, 3), (0, 2), live),
            box.bottom - self._margin((2, 3), (0, 1), live),
        )

    def _margin(self, outer: tuple[int, int], inner: tuple[int, int], live: bool) -> int:
        """Return the number of empty rows or columns along one side of the root.

        `outer` has the two quadrants on that side, and `inner` has the other two.
        """

        def nonempty(ids: Array) -> set[int]:
            return set((ids[self._populations(ids) > 0] if live else ids).tolist()) - {0}

        tables = self.store.arrays
        margin, squares = 0, {self.root}
        for level in range(self.level - 1, LEAF_LEVEL - 1, -1):
            children = tables.nodes[list(squares)]
            if not (squares := nonempty(children[:, outer].ravel())):
                squares = nonempty(children[:, inner].ravel())
                margin += 1 << level
        leaves = tables.leaves[[leaf & INDEX for leaf in squares], : PLANE_WORDS if live else None]
        merged = np.bitwise_or.reduce(leaves.reshape(-1, PLANE_WORDS))
        bits = np.unpackbits(merged.view(np.uint8), bitorder="little")
        cells = bits.reshape(LEAF_SIDE, LEAF_SIDE)
        lines = cells.max(axis=1 if outer[1] - outer[0] == 1 else 0)
        return margin + int((lines if outer < inner else lines[::-1]).argmax())

    def _squares_in(self, box: Box, level: int) -> tuple[Array, int, int]:
        """Return the occupied squares of one level that touch a box, and the box's corner on their grid.

        The squares are rows of `(id, column, row)`. The corner is the x and y of the top left cell of
        column 0, row 0.
        """
        root = self.box
        inside = box.moved(-root.x, -root.y)
        window = inside.in_units(self.level)
        visible = box.overlap(root).area > 0
        roots = [(self.root, -window.x, -window.y)] if visible else []
        squares = np.array(roots, np.int64).reshape(-1, 3)
        for below in range(self.level - 1, level - 1, -1):
            window = inside.in_units(below)
            children = np.empty((4 * len(squares), 3), np.int64)
            count = descend(
                self.store.arrays.nodes, squares, window.x & 1, window.y & 1, *window[2:], children
            )
            limits.check(count, limits.BLOCKS, "occupied squares", _TOO_LARGE_ADVICE)
            squares = children[:count]
        return squares, root.x + (window.x << level), root.y + (window.y << level)


def level_holding(box: Box) -> int:
    """Return the level of the smallest root that covers a box."""
    reach = max(-box.x, box.right, CENTRE_Y - box.y, box.bottom - CENTRE_Y)
    level = max((reach - 1).bit_length() + 1, SMALLEST_ROOT)
    limits.check(level, limits.TREE_DEPTH, "levels in a tree", "stay closer to (0, 0)")
    return level


def _cut_into_leaves(blocks: Blocks, root: Box) -> tuple[Array, Array, int, int]:
    """Cut blocks into the leaves of a root that covers the box `root`.

    Return the occupied leaves' keys and bitmaps, and the column and row in the root of the leaf with
    key (0, 0).
    """
    x, y = (blocks.origin[0] - root.x) >> LEAF_LEVEL, (blocks.origin[1] - root.y) >> LEAF_LEVEL
    blocks = blocks.with_origin(root.x + (x << LEAF_LEVEL), root.y + (y << LEAF_LEVEL))
    bitmaps = split_into_leaves(blocks.planes)
    keys = (2 * blocks.keys[:, None] + QUADRANTS).reshape(-1, 2)
    occupied = bitmaps.any(axis=(1, 2))
    return keys[occupied], bitmaps[occupied], x, y
