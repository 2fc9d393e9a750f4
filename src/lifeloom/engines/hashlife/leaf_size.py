"""The two sizes of leaf that HashLife can work with.

Under a cheap rule, stepping 32 x 32 cells costs less than looking up their parts, so the compiled loops
work on the cells' own `Quadtree`. Under a costly rule it pays to cache two more levels, so the loops work
on a separate *working tree* whose leaves are 4 x 4 cells, with a byte for each row of each plane. The loops
never look inside a leaf. To them such a tree is a normal tree that is two levels higher, and in which time
goes four times as fast.

Cells are still read and written in the normal tree. Each node's counterpart in the other tree is cached, so
converting between the two trees takes time only for the nodes that are new.
"""

from collections.abc import Callable
from typing import Self

import numpy as np

from lifeloom.cells import Quadtree
from lifeloom.cells.nodes import INDEX, LEAF_LEVEL, NODES, PLANE_WORDS, SMALLEST_ROOT
from lifeloom.cells.store import NodeStore
from lifeloom.jit import Array

_EXTRA_LEVELS = 2
"""Small leaves are this many levels below normal leaves."""
_SIDE = 4
"""A small leaf has this many cells along each side."""
_PLANES_PER_PLANE = 8 * PLANE_WORDS // _SIDE
"""This many planes of a small leaf fit in one plane of a normal leaf."""


class NormalLeaves:
    """Leaves of 16 x 16 cells, with which the working tree is the cells' own tree."""

    scale = 1
    """One cell's width, or one generation, of the world counts as this many in the working tree."""

    @property
    def bytes(self) -> int:
        """The memory that is used in addition to the working tree's store."""
        return 0

    def to_working_tree(self, cells: Quadtree) -> Quadtree:
        """Return the working tree for some cells, which must be in the store that `to_cells` uses."""
        return cells

    def to_cells(self, tree: Quadtree) -> Quadtree:
        """Return the cells of a working tree, as a normal tree."""
        return tree

    def moved_to(self, store: NodeStore) -> Self:
        """Return the converter to use after garbage collection has moved the working tree to `store`."""
        return self


class SmallLeaves(NormalLeaves):
    """Leaves of 4 x 4 cells, with which the working tree has a store of its own."""

    scale = 1 << _EXTRA_LEVELS

    def __init__(self, normal: NodeStore, small: NodeStore | None = None) -> None:
        self._normal = normal
        self._small = small or NodeStore(-(-normal.depth // _PLANES_PER_PLANE))
        self._to_small = _NodeMap(normal, self._small)
        self._to_normal = _NodeMap(self._small, normal)

    @property
    def bytes(self) -> int:
        return self._normal.bytes

    def to_working_tree(self, cells: Quadtree) -> Quadtree:
        root = self._to_small.convert(cells.root, cells.level - LEAF_LEVEL, self._split)
        return Quadtree(self._small, root, cells.level + _EXTRA_LEVELS)

    def to_cells(self, tree: Quadtree) -> Quadtree:
        tree = tree.at_level(max(tree.level, SMALLEST_ROOT + _EXTRA_LEVELS))
        level = tree.level - _EXTRA_LEVELS
        return Quadtree(
            self._normal, self._to_normal.convert(tree.root, level - LEAF_LEVEL, self._merge), level
        )

    def moved_to(self, store: NodeStore) -> Self:
        return type(self)(NodeStore(self._normal.depth), store)

    def _split(self, leaves: Array) -> Array:
        """Return the working nodes for normal leaves. Each array axis of size 2 is one bit of y or of x."""
        planes, count = self._normal.depth, len(leaves)
        pairs = self._normal.tables.leaves[leaves & INDEX].view(np.uint8)
        rows = np.stack([pairs % 2**_SIDE, pairs >> _SIDE], -1)
        small = np.zeros(
            (count, 2, 2, 2, 2, _PLANES_PER_PLANE * self._small.depth, _SIDE), np.uint8
        )
        small[..., :planes, :] = rows.reshape(count, planes, 2, 2, _SIDE, 2, 2).transpose(
            0, 2, 5, 3, 6, 1, 4
        )
        ids = self._small.keep_leaves(small.reshape(count * 4**_EXTRA_LEVELS, -1).view(np.uint64))
        return self._small.join(self._small.join(ids.reshape(-1, 4)).reshape(-1, 4))

    def _merge(self, squares: Array) -> Array:
        """Return the normal leaves for working nodes of 16 x 16 cells, which undoes `_split`."""
        tables, count = self._small.tables, len(squares)
        small = tables.leaves[tables.nodes[tables.nodes[squares, :4], :4] & INDEX].view(np.uint8)
        rows = small.reshape(count, 2, 2, 2, 2, -1, _SIDE)[..., : self._normal.depth, :]
        west, east = rows.transpose(4, 0, 5, 1, 3, 6, 2)
        pairs = np.ascontiguousarray(west | east << _SIDE)
        return self._normal.keep_leaves(pairs.reshape(count, -1).view(np.uint64))


class _NodeMap:
    """A cache from each node of one store to the node with the same cells in another store, or 0."""

    def __init__(self, source: NodeStore, target: NodeStore) -> None:
        self._source, self._target = source, target
        self._known = np.zeros(1, np.uint32)

    def convert(self, root: int, levels: int, convert_leaves: Callable[[Array], Array]) -> int:
        """Return a root's counterpart. `convert_leaves` converts the nodes that lie `levels` below it."""
        tables = self._source.tables
        if (missing := int(tables.used[NODES]) - len(self._known)) > 0:
            self._known = np.pad(self._known, (0, missing + len(self._known) // 2))
        known, squares = self._known, np.array([root], np.uint32)
        # For each level, the path has the nodes that have no counterpart yet.
        path: list[Array] = []
        for _ in range(levels):
            new = np.unique(squares[(squares != 0) & (known[squares] == 0)])
            if not len(new):
                break
            path.append(new)
            squares = tables.nodes[new, :4].ravel()
        for depth, new in reversed(list(enumerate(path, 1))):
            children = tables.nodes[new, :4]
            if depth == levels:
                distinct, which = np.unique(children.ravel(), return_inverse=True)
                known[new] = self._target.join(convert_leaves(distinct)[which].reshape(-1, 4))
            else:
                known[new] = self._target.join(known[children])
        return int(known[root])
