"""`NodeStore`, which owns the nodes of quadtrees, grows their arrays and collects their garbage.

Nodes are only ever added. Growing and collecting build new arrays and then switch to them in one step,
so a tree that still refers to the old arrays stays valid, and Ctrl-C is safe at any point.
"""

import mmap
from typing import Literal, Self

import numpy as np

from lifeloom.cells.quadtree.garbage_collection import copy_reachable
from lifeloom.cells.quadtree.nodes import (
    INDEX,
    LEAF_SIDE,
    LEAVES,
    NODES,
    PLANE_WORDS,
    RESULT,
    NodeArrays,
    index_entries,
    intern_leaves,
    join_all,
)
from lifeloom.cells.quadtree.pages import table_zeros
from lifeloom.jit import Array
from lifeloom.runtime.threads import run_tasks

# These are the most bytes that a node or leaf costs. They count its row twice, as it is while being
# copied, and include its cached population and its slots in the hash table.
NODE_BYTES = 64
_LEAF_BYTES = 16
_PLANE_BYTES = 64
MAX_ENTRIES = 2**30
"""The greatest number of nodes and leaves that a store can hold."""

KeptResults = Literal["none", "of roots", "all"]
"""Which of HashLife's results a garbage collection keeps."""

_SLICE = 2**19
"""The most rows that are copied or hashed in one call, so that Ctrl-C is seen soon."""
_MIN_ROWS_PER_TASK = 2**14
"""Hashing fewer rows than this is not worth a task on another thread."""
_MIN_ROWS = 2**10
"""The least capacity after growing, which takes as long as adding hundreds of nodes."""
_SMALL_HASH_TABLE = 2**16
"""Up to this many slots, the hash table is made four times as large as it needs to be."""
_LARGE_ARRAY_ROWS = 2**23
"""An array with this many rows grows twofold, and a smaller array grows eightfold."""
_NO_IDS = np.zeros(0, np.uint32)


class NodeStore:
    """A store of quadtree nodes and leaves with `depth` planes, which holds each distinct square once."""

    def __init__(self, depth: int = 1, tables: NodeArrays | None = None) -> None:
        self.depth = depth
        self.arrays = tables or _allocate(2, 2, depth)
        self.leaf_bytes = _LEAF_BYTES + depth * _PLANE_BYTES
        self._counts = np.zeros(0, np.int64)

    @property
    def bytes(self) -> int:
        """An upper bound on the bytes of memory that the present nodes and leaves can take."""
        nodes, leaves = self.arrays.used.tolist()
        return int(nodes * NODE_BYTES + leaves * self.leaf_bytes)

    @property
    def spare_capacity(self) -> int:
        """The number of nodes or leaves that can be added, in any mix, before the store must grow."""
        tables = self.arrays
        nodes, leaves = tables.used.tolist()
        slots = len(tables.slots) // 2 - nodes - leaves
        return int(min(len(tables.nodes) - nodes, len(tables.leaves) - leaves - 1, slots))

    @property
    def counts(self) -> Array:
        """The array in which `count_cells` caches the population of each node."""
        if len(self._counts) != len(self.arrays.nodes):
            # Few populations are ever needed, and unlike a large array a map takes memory in small pages.
            pages = mmap.mmap(-1, 8 * len(self.arrays.nodes), access=mmap.ACCESS_COPY)
            self._counts = np.frombuffer(pages, np.int64)
        return self._counts

    def reserve(self, count: int, threads: int = 1) -> None:
        """Make room for `count` more nodes or leaves, rebuilding the hash table on up to `threads`."""
        if self.spare_capacity >= count:
            return
        nodes, leaves = self.arrays.used.tolist()
        needed = 2 * (nodes + leaves + count)
        if needed > len(self.arrays.slots):  # Free the old hash table before copying anything.
            self.arrays = self.arrays._replace(slots=_NO_IDS)
        self.arrays = self.arrays._replace(
            nodes=_grown(self.arrays.nodes, nodes, count),
            leaves=_grown(self.arrays.leaves, leaves, count + 1),
        )
        if not len(self.arrays.slots):
            slots = max(needed, min(4 * needed, _SMALL_HASH_TABLE), 2 * _MIN_ROWS)
            tables = self.arrays._replace(
                slots=table_zeros((1 << slots.bit_length(),), np.uint32, whole=True)
            )
            size = min(max((nodes + leaves) // (4 * threads), _MIN_ROWS_PER_TASK), _SLICE)
            parts = [
                (table, start, min(start + size, used))
                for table, used in ((NODES, nodes), (LEAVES, leaves))
                for start in range(1, used, size)
            ]
            threads = min(threads, nodes // size or 1)
            own = tables.for_thread() if threads > 1 else tables
            run_tasks(lambda _, part: index_entries(own, *part), parts, threads)
            self.arrays = tables

    def join(self, children: Array) -> Array:
        """Return the ids of the squares whose children are the rows of an `(n, 4)` uint32 array."""
        self.reserve(len(children))
        ids = np.empty(len(children), np.uint32)
        join_all(self.arrays, children, ids)
        return ids

    def intern_leaves(self, bitmaps: Array) -> Array:
        """Return the ids of the leaves in an `(n, 4 * depth)` uint64 array, adding those that are new."""
        self.reserve(len(bitmaps))
        ids = np.empty(len(bitmaps), np.uint32)
        intern_leaves(self.arrays, bitmaps, ids)
        return ids

    def intern_blocks(self, planes: Array) -> Array:
        """Return the ids of the 32 x 32 squares in the `planes` of a `Blocks`, adding those that are new."""
        leaves = self.intern_leaves(split_into_leaves(planes).reshape(-1, self.depth * PLANE_WORDS))
        return self.join(leaves.reshape(-1, 4))

    def blocks_of(self, ids: Array) -> Array:
        """Return the cells of 32 x 32 squares as an `(n, depth, 32)` array, like `Blocks.planes`."""
        tables = self.arrays
        leaves = tables.leaves.take(tables.nodes[ids, :4] & INDEX, axis=0).view(np.uint16)
        halves = leaves.reshape(-1, 2, 2, self.depth, LEAF_SIDE)
        rows = halves[:, :, 1].astype(np.uint32) << LEAF_SIDE | halves[:, :, 0]
        return np.ascontiguousarray(rows.swapaxes(1, 2)).reshape(-1, self.depth, 2 * LEAF_SIDE)

    def collected(self, ids: Array, results: KeptResults) -> tuple[Self, Array]:
        """Return a new store with only the squares that `ids` lead to, and the new value of each id.

        With one root and no results, the new store's nodes are in order of falling level.
        """
        nodes, leaves = self.arrays.used.tolist()
        new, new_ids = _allocate(nodes, leaves, self.depth), np.zeros(nodes + leaves, np.uint32)
        ids = ids.astype(np.uint32)
        scanned = copy_reachable(self.arrays, new, new_ids, ids, 0, 1, 1)
        with_results = {"none": 0, "of roots": int(new.used[NODES]), "all": nodes}[results]
        while scanned < new.used[NODES]:
            stop = scanned + _SLICE // 8
            scanned = copy_reachable(
                self.arrays, new, new_ids, _NO_IDS, with_results, scanned, stop
            )
        if 2 * new.used.sum() < nodes + leaves:
            new = new._replace(
                nodes=new.nodes[: new.used[NODES]].copy(),
                leaves=new.leaves[: new.used[LEAVES]].copy(),
            )
        return type(self)(self.depth, new), ids


def split_into_leaves(planes: Array) -> Array:
    """Cut each block of `Blocks.planes` into four leaves, and return a `[leaf, plane, word]` array."""
    depth = planes.shape[1]
    halves = planes.view(np.uint16).reshape(-1, depth, 2, LEAF_SIDE, 2).transpose(0, 2, 4, 1, 3)
    return np.ascontiguousarray(halves).view(np.uint64).reshape(-1, depth, PLANE_WORDS)


def _allocate(nodes: int, leaves: int, depth: int) -> NodeArrays:
    """Return empty arrays with these capacities and no hash table, which the first `reserve` builds."""
    return NodeArrays(
        table_zeros((nodes, RESULT + 1), np.uint32),
        table_zeros((leaves, PLANE_WORDS * depth), np.uint64),
        np.zeros(0, np.uint32),
        np.ones(2, np.int64),
    )


def _grown(array: Array, used: int, count: int) -> Array:
    """Return `array`, or a larger copy if it lacks room for `count` more rows.

    A row takes memory only once it is written.
    """
    if used + count <= len(array):
        return array
    rows = max((8 if used < _LARGE_ARRAY_ROWS else 2) * used, used + 2 * count, _MIN_ROWS)
    larger = table_zeros((rows, array.shape[1]), array.dtype.type)
    for start in range(0, used, _SLICE):
        stop = min(start + _SLICE, used)
        larger[start:stop] = array[start:stop]
    return larger
