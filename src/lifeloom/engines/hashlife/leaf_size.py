"""How finely HashLife cuts the plane.

Under a cheap rule, stepping 32 x 32 cells costs less than looking up their parts, and the loops work on
the cells' own `Quadtree`. Under a costly one it pays to remember two levels more, so they work on a *fine*
tree, whose leaves are 4 x 4 cells: a byte for each row of each plane. The loops never look inside a leaf.
To them a fine tree is a usual one that is two levels higher, and in which time goes four times as fast.

Cells are still read and written in their own tree. Each node's twin in the other is remembered, so
changing between the two takes time only for the squares that are new.
"""

from collections.abc import Callable
from typing import Self

import numpy as np

from lifeloom.cells import Quadtree
from lifeloom.cells.nodes import INDEX, LEAF_LEVEL, NODES, PLANE_WORDS, SMALLEST_ROOT
from lifeloom.cells.store import NodeStore
from lifeloom.jit import Array

_FINER = 2  # levels
_SIDE = 4
_PLANES_IN_ONE = 8 * PLANE_WORDS // _SIDE
"""How many planes of a fine leaf fit in one of a usual leaf."""


class Grain:
    """The usual leaves, with which the loops' tree is the cells' own."""

    scale = 1
    """How many of the loops' cells in a line, and of their generations, make one of the world's."""

    @property
    def bytes(self) -> int:
        """The memory that it takes beside the loops' store."""
        return 0

    def inner(self, cells: Quadtree) -> Quadtree:
        """The loops' tree of some cells: those that it began with, or any that came from `outer`."""
        return cells

    def outer(self, tree: Quadtree) -> Quadtree:
        """The cells in a tree of the loops."""
        return tree

    def moved_to(self, store: NodeStore) -> Self:
        """The grain for the loops' trees when they are in a new store."""
        return self


class FineGrain(Grain):
    """Leaves of 4 x 4 cells, in a store of their own."""

    scale = 1 << _FINER

    def __init__(self, own: NodeStore, fine: NodeStore | None = None) -> None:
        self._own, self._fine = own, fine or NodeStore(-(-own.depth // _PLANES_IN_ONE))
        self._inward, self._outward = _Twins(own, self._fine), _Twins(self._fine, own)

    @property
    def bytes(self) -> int:
        return self._own.bytes

    def inner(self, cells: Quadtree) -> Quadtree:
        root = self._inward.of(cells.root, cells.level - LEAF_LEVEL, self._split)
        return Quadtree(self._fine, root, cells.level + _FINER)

    def outer(self, tree: Quadtree) -> Quadtree:
        tree = tree.at_level(max(tree.level, SMALLEST_ROOT + _FINER))
        level = tree.level - _FINER
        return Quadtree(
            self._own, self._outward.of(tree.root, level - LEAF_LEVEL, self._merged), level
        )

    def moved_to(self, store: NodeStore) -> Self:
        return type(self)(NodeStore(self._own.depth), store)

    def _split(self, leaves: Array) -> Array:
        """The fine nodes that hold some usual leaves. Each axis of 2 is a bit of y or of x."""
        planes, count = self._own.depth, len(leaves)
        pairs = self._own.tables.leaves[leaves & INDEX].view(np.uint8)
        rows = np.stack([pairs % 2**_SIDE, pairs >> _SIDE], -1)
        fine = np.zeros((count, 2, 2, 2, 2, _PLANES_IN_ONE * self._fine.depth, _SIDE), np.uint8)
        fine[..., :planes, :] = rows.reshape(count, planes, 2, 2, _SIDE, 2, 2).transpose(
            0, 2, 5, 3, 6, 1, 4
        )
        ids = self._fine.keep_leaves(fine.reshape(count * 4**_FINER, -1).view(np.uint64))
        return self._fine.join(self._fine.join(ids.reshape(-1, 4)).reshape(-1, 4))

    def _merged(self, squares: Array) -> Array:
        """The inverse of `_split`."""
        tables, count = self._fine.tables, len(squares)
        fine = tables.leaves[tables.nodes[tables.nodes[squares, :4], :4] & INDEX].view(np.uint8)
        rows = fine.reshape(count, 2, 2, 2, 2, -1, _SIDE)[..., : self._own.depth, :]
        west, east = rows.transpose(4, 0, 5, 1, 3, 6, 2)
        pairs = np.ascontiguousarray(west | east << _SIDE)
        return self._own.keep_leaves(pairs.reshape(count, -1).view(np.uint64))


class _Twins:
    """For each node of one store, the same square in another; 0 while that is not known."""

    def __init__(self, source: NodeStore, target: NodeStore) -> None:
        self._source, self._target = source, target
        self._known = np.zeros(1, np.uint32)

    def of(self, root: int, levels: int, bottom: Callable[[Array], Array]) -> int:
        """A root's twin. `bottom` gives those of the squares that lie some levels below it."""
        tables = self._source.tables
        if (missing := int(tables.used[NODES]) - len(self._known)) > 0:
            self._known = np.pad(self._known, (0, missing + len(self._known) // 2))
        known, squares = self._known, np.array([root], np.uint32)
        path: list[Array] = []  # the nodes of each level that have no twin yet
        for _ in range(levels):
            if not len(new := np.unique(squares[(squares != 0) & (known[squares] == 0)])):
                break
            path.append(new)
            squares = tables.nodes[new, :4].ravel()
        for depth, new in reversed(list(enumerate(path, 1))):
            children = tables.nodes[new, :4]
            if depth == levels:
                distinct, which = np.unique(children.ravel(), return_inverse=True)
                known[new] = self._target.join(bottom(distinct)[which].reshape(-1, 4))
            else:
                known[new] = self._target.join(known[children])
        return int(known[root])
