"""The growing, collectable home of quadtree nodes.

Nodes are only ever added. Growing and collecting build new arrays and then switch to them in one
step, so a tree that still looks at the old arrays stays right, and Ctrl-C can come at any moment.
"""

import mmap
from typing import Literal, Self

import numpy as np

from lifeloom.cells.nodes import (
    INDEX,
    LEAF_SIDE,
    LEAVES,
    NODES,
    PLANE_WORDS,
    RESULT,
    Tables,
    copy_reachable,
    index_entries,
    join_all,
    keep_leaves,
)
from lifeloom.jit import Array, aligned_zeros
from lifeloom.runtime.threads import run_tasks

# The most that an entry costs: itself twice while it is being copied, its count, and its slots.
NODE_BYTES, _LEAF_BYTES, _PLANE_BYTES = 64, 16, 64
MOST_ENTRIES = 2**30

Results = Literal["none", "of roots", "all"]
"""Which of HashLife's results a collection keeps."""

_SLICE, _LEAST_SHARE = 2**19, 2**14
_LEAST_ROWS, _FEW_SLOTS = 2**10, 2**16
"""Growing takes as long as adding hundreds of entries, so a small store grows by more."""
_NO_IDS = np.zeros(0, np.uint32)


class NodeStore:
    """Each distinct square, once."""

    def __init__(self, depth: int = 1, tables: Tables | None = None) -> None:
        self.depth, self.tables = depth, tables or _allocate(2, 2, depth)
        self.leaf_bytes = _LEAF_BYTES + depth * _PLANE_BYTES
        self._counts = np.zeros(0, np.int64)

    @property
    def bytes(self) -> int:
        """A bound on the memory that the present entries can take."""
        nodes, leaves = self.tables.used.tolist()
        return int(nodes * NODE_BYTES + leaves * self.leaf_bytes)

    @property
    def room(self) -> int:
        """How many nodes or leaves can be added, in any mix, before the store must grow."""
        tables = self.tables
        nodes, leaves = tables.used.tolist()
        slots = len(tables.slots) // 2 - nodes - leaves
        return int(min(len(tables.nodes) - nodes, len(tables.leaves) - leaves - 1, slots))

    @property
    def counts(self) -> Array:
        """Where `count_cells` remembers the populations of nodes."""
        if len(self._counts) != len(self.tables.nodes):
            # Few are ever asked for. Unlike a large array, a map takes memory in small pages.
            pages = mmap.mmap(-1, 8 * len(self.tables.nodes), access=mmap.ACCESS_COPY)
            self._counts = np.frombuffer(pages, np.int64)
        return self._counts

    def reserve(self, count: int, threads: int = 1) -> None:
        """Make room for `count` more entries."""
        if self.room >= count:
            return
        nodes, leaves = self.tables.used.tolist()
        needed = 2 * (nodes + leaves + count)
        if needed > len(self.tables.slots):  # free them before anything is copied
            self.tables = self.tables._replace(slots=_NO_IDS)
        self.tables = self.tables._replace(
            nodes=_grown(self.tables.nodes, nodes, count),
            leaves=_grown(self.tables.leaves, leaves, count + 1),
        )
        if not len(self.tables.slots):
            slots = max(needed, min(4 * needed, _FEW_SLOTS), 2 * _LEAST_ROWS)
            tables = self.tables._replace(slots=np.zeros(1 << slots.bit_length(), np.uint32))
            size = min(max((nodes + leaves) // (4 * threads), _LEAST_SHARE), _SLICE)
            parts = [
                (kind, start, min(start + size, used))
                for kind, used in ((NODES, nodes), (LEAVES, leaves))
                for start in range(1, used, size)
            ]
            threads = min(threads, nodes // size or 1)
            own = tables.for_a_thread() if threads > 1 else tables
            run_tasks(lambda _, part: index_entries(own, *part), parts, threads)
            self.tables = tables

    def join(self, children: Array) -> Array:
        """The ids of the squares with an `(n, 4)` uint32 array of children."""
        self.reserve(len(children))
        ids = np.empty(len(children), np.uint32)
        join_all(self.tables, children, ids)
        return ids

    def keep_leaves(self, bitmaps: Array) -> Array:
        """The ids of an `(n, 4 * depth)` uint64 array of leaves."""
        self.reserve(len(bitmaps))
        ids = np.empty(len(bitmaps), np.uint32)
        keep_leaves(self.tables, bitmaps, ids)
        return ids

    def keep_blocks(self, planes: Array) -> Array:
        """The ids of the squares that the planes of some `Blocks` are."""
        leaves = self.keep_leaves(leaves_of(planes).reshape(-1, self.depth * PLANE_WORDS))
        return self.join(leaves.reshape(-1, 4))

    def blocks_of(self, ids: Array) -> Array:
        """The inverse of `keep_blocks`."""
        tables = self.tables
        leaves = tables.leaves.take(tables.nodes[ids, :4] & INDEX, axis=0).view(np.uint16)
        halves = leaves.reshape(-1, 2, 2, self.depth, LEAF_SIDE)
        rows = halves[:, :, 1].astype(np.uint32) << LEAF_SIDE | halves[:, :, 0]
        return np.ascontiguousarray(rows.swapaxes(1, 2)).reshape(-1, self.depth, 2 * LEAF_SIDE)

    def collected(self, ids: Array, results: Results) -> tuple[Self, Array]:
        """A new store with only what `ids` lead to, and their ids there.

        From one root and with no results, its nodes are in order of falling level.
        """
        nodes, leaves = self.tables.used.tolist()
        new, moved = _allocate(nodes, leaves, self.depth), np.zeros(nodes + leaves, np.uint32)
        ids = ids.astype(np.uint32)
        scanned = copy_reachable(self.tables, new, moved, ids, 0, 1, 1)
        with_results = {"none": 0, "of roots": int(new.used[NODES]), "all": nodes}[results]
        while scanned < new.used[NODES]:
            stop = scanned + _SLICE // 8
            scanned = copy_reachable(self.tables, new, moved, _NO_IDS, with_results, scanned, stop)
        if 2 * new.used.sum() < nodes + leaves:
            new = new._replace(
                nodes=new.nodes[: new.used[NODES]].copy(),
                leaves=new.leaves[: new.used[LEAVES]].copy(),
            )
        return type(self)(self.depth, new), ids


def leaves_of(planes: Array) -> Array:
    """The planes of some `Blocks`, each cut in four: `[leaf, plane, word]`."""
    depth = planes.shape[1]
    halves = planes.view(np.uint16).reshape(-1, depth, 2, LEAF_SIDE, 2).transpose(0, 2, 4, 1, 3)
    return np.ascontiguousarray(halves).view(np.uint64).reshape(-1, depth, PLANE_WORDS)


def _allocate(nodes: int, leaves: int, depth: int) -> Tables:
    """Tables with no slots, so that the first `reserve` builds them."""
    return Tables(
        np.zeros((nodes, RESULT + 1), np.uint32),
        aligned_zeros((leaves, PLANE_WORDS * depth), np.uint64),
        np.zeros(0, np.uint32),
        np.ones(2, np.int64),
    )


def _grown(array: Array, used: int, count: int) -> Array:
    """`array`, or a copy with room for `count` more rows. Rows take memory only once written."""
    if used + count <= len(array):
        return array
    rows = max((8 if used < 2**23 else 2) * used, used + 2 * count, _LEAST_ROWS)
    larger = aligned_zeros((rows, array.shape[1]), array.dtype.type)
    for start in range(0, used, _SLICE):
        stop = min(start + _SLICE, used)
        larger[start:stop] = array[start:stop]
    return larger
