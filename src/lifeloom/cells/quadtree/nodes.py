"""The layout of a quadtree's nodes and leaves, and the compiled operations that intern them.

A square of side `2**level` is named by a 32-bit id, which does not say what the level is:

| Id | Square |
|---|---|
| 0 | Empty space, of any size |
| With the `LEAF` bit | A leaf of 16 x 16 cells, in `leaves[id & INDEX]` |
| Any other | A node, in `nodes[id]` |

A node is a row of five uint32:

| Column | Content |
|---|---|
| 0, 1, 2, 3 | The ids of the north-west, north-east, south-west and south-east children |
| `RESULT` | The id of HashLife's result for the node, or `UNKNOWN` or `CLAIMED` |

StreamLife has a store of its own, in which it keeps each node's lanes in the `RESULT` column.

A leaf is a row of `PLANE_WORDS` uint64 for each plane. A word holds four rows of 16 cells, with the
top row and the leftmost cell in the lowest bits.

Squares are *interned*: an open-addressed hash table gives each distinct square one id. A slot of the
table holds an id whose unused high bits carry a *tag*, which is more of the hash, so that a probe
seldom has to read the wrong node. Nothing here checks capacity: callers first call
`NodeStore.reserve`.

Several threads may add squares at once. Each thread takes its rows a chunk at a time, and claims a
slot by compare-and-swap. The rows that a thread leaves unused are all zeros.
"""

from typing import NamedTuple

import numpy as np

from lifeloom.jit import Array, aligned_zeros, compiled, inlined, signed, unsigned
from lifeloom.jit.hashing import GOLDEN_RATIO
from lifeloom.jit.instructions import atomic_add, atomic_load, compare_and_swap, prefetch

LEAF_LEVEL = 4
LEAF_SIDE = 1 << LEAF_LEVEL
PLANE_WORDS = 4
"""The number of 64-bit words in one plane of a leaf."""
SMALLEST_ROOT = LEAF_LEVEL + 2
"""The lowest level of a root. At this level the root's children are nodes, and not leaves."""
LEAF = 1 << 31
"""The bit that is set in the id of a leaf."""
INDEX = LEAF - 1
"""The bits of an id that give its row in `nodes` or `leaves`."""
RESULT = 4
"""The column of a node that holds HashLife's result, after the four children."""
UNKNOWN = 2**32 - 1
"""The result of a node that has not been stepped."""
CLAIMED = 2**32 - 2
"""The result of a node that is being stepped. No node is left so at the end of a compiled call."""

CHUNK = 128
"""The number of rows that a thread takes at a time."""

# `used[NODES]` and `used[LEAVES]` are the first unused rows. The `used` array of a thread goes on with
# the rows at which its two chunks end, and then with the address of the store's own `used` array.
NODES, LEAVES = 0, 1
_CHUNK_ENDS = 2
_SHARED_COUNTS = 4

_PREFETCH_DISTANCE = 16
"""While the hash table is rebuilt, slots are prefetched this many rows ahead."""


class NodeArrays(NamedTuple):
    """The arrays of a `NodeStore`. Row 0 of `nodes` and of `leaves` is all zeros."""

    nodes: Array
    """The four children and the result of each node, as an `(n, 5)` uint32 array."""
    leaves: Array
    """The bitmap of each leaf, as an `(n, PLANE_WORDS * depth)` uint64 array."""
    slots: Array
    """The hash table, as uint32. Its length is a power of two, and 0 is an empty slot."""
    used: Array
    """The index of the first unused row of `nodes` and of `leaves`, as int64."""

    def for_thread(self) -> "NodeArrays":
        """Return a view of the arrays for one of several threads that add squares at once.

        The thread must call `take_chunks` before it adds a square.
        """
        used = aligned_zeros((16,), np.int64)
        used[_SHARED_COUNTS] = self.used.ctypes.data
        return self._replace(used=used)


@inlined
def is_shared(tables: NodeArrays) -> bool:
    """Return whether the arrays are a view for one of several threads."""
    return len(tables.used) > _CHUNK_ENDS


@inlined
def _take_chunk(used: Array, table: int) -> None:
    """Reserve the next chunk of rows for a thread. `table` is `NODES` or `LEAVES`."""
    used[table] = atomic_add(used[_SHARED_COUNTS] + 8 * table, CHUNK)
    used[_CHUNK_ENDS + table] = used[table] + CHUNK


@inlined
def take_chunks(tables: NodeArrays) -> None:
    """Reserve a thread's first chunk of nodes and its first chunk of leaves."""
    _take_chunk(tables.used, NODES)
    _take_chunk(tables.used, LEAVES)


@inlined
def clear_unused(tables: NodeArrays) -> None:
    """Zero the node and the leaf that a thread may have written without interning them."""
    tables.nodes[tables.used[NODES]] = 0
    tables.leaves[tables.used[LEAVES]] = 0


@inlined
def rows_in_use(tables: NodeArrays) -> int:
    """Return the number of rows of nodes and leaves that all threads have taken."""
    used = tables.used
    if is_shared(tables):
        return atomic_load(used[_SHARED_COUNTS]) + atomic_load(used[_SHARED_COUNTS] + 8)
    return signed(used[NODES] + used[LEAVES])


@inlined
def _fill_slot(tables: NodeArrays, slot: int, entry: int) -> bool:
    """Write an empty slot of the hash table. Return False if another thread filled the slot first."""
    if is_shared(tables):
        return not compare_and_swap(signed(tables.slots.ctypes.data) + 4 * slot, 0, entry)
    tables.slots[unsigned(slot)] = entry
    return True


@inlined
def _commit_row(tables: NodeArrays, table: int) -> None:
    """Count the first unused row of the nodes or leaves as used, and take a new chunk if one is needed."""
    used = tables.used
    used[table] += 1
    if is_shared(tables) and used[table] == used[_CHUNK_ENDS + table]:
        _take_chunk(used, table)


@inlined
def _mix(hashed: int, word: int) -> int:
    """Return the 64-bit hash of some words, given the last word and the hash of those before it."""
    return unsigned(((hashed ^ hashed >> unsigned(32)) + word) * GOLDEN_RATIO)


@inlined
def _hash_four(nw: int, ne: int, sw: int, se: int) -> int:
    """Return the 32-bit hash of a node's children. It is 0 for four empty children."""
    half = unsigned(32)
    north, south = unsigned(nw) | unsigned(ne) << half, unsigned(sw) | unsigned(se) << half
    return signed(_mix(unsigned(north * GOLDEN_RATIO), south) >> half)


@inlined
def _hash_leaf(words: Array) -> int:
    """Return the 32-bit hash of a leaf. It is 0 for an empty leaf."""
    hashed = unsigned(0)
    for word in words:
        hashed = _mix(hashed, word)
    return signed(_mix(hashed, unsigned(0)) >> unsigned(32))


@inlined
def _leaves_differ(a: Array, b: Array) -> bool:
    """Return whether two leaves differ.

    Most leaves have one plane, which is compared without a loop.
    """
    bits = (a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) | (a[3] ^ b[3])
    for index in range(PLANE_WORDS, len(a)):
        bits |= a[index] ^ b[index]
    return bool(bits)


@inlined
def _tag(slots: Array, hashed: int) -> int:
    """Return the bits of a hash that a slot stores above the index of its row."""
    return hashed & INDEX & ~(len(slots) - 1)


@inlined
def prefetch_node(nodes: Array, node: int) -> None:
    """Start fetching a node into the processor's cache. A node may straddle two cache lines."""
    address = signed(nodes.ctypes.data) + signed(node) * nodes.strides[0]
    prefetch(address)
    prefetch(address + 4 * RESULT)


@inlined
def _prefetch_hash_slot(slots: Array, hashed: int) -> None:
    prefetch(signed(slots.ctypes.data) + 4 * (signed(hashed) & (len(slots) - 1)))


@inlined
def _has_children(node: Array, nw: int, ne: int, sw: int, se: int) -> bool:
    return not (node[0] ^ nw) | (node[1] ^ ne) | (node[2] ^ sw) | (node[3] ^ se)


@inlined
def _probe(slots: Array, slot: int, tag: int) -> tuple[int, int]:
    """Return the first slot from `slot` on that is empty or has this tag, and the row that it names."""
    mask = len(slots) - 1
    while True:
        entry = signed(slots[unsigned(slot & mask)])
        if (entry == 0) | (entry & ~mask == tag):
            return slot & mask, entry & mask
        slot += 1


@inlined
def _likely_node(slots: Array, hashed: int) -> int:
    """Return the node that has a hash's tag in one of that hash's first two slots, or else 0.

    There is no branch on what the slots hold, so the processor can wait for many slots at once.
    """
    mask, tag = len(slots) - 1, _tag(slots, hashed)
    first = signed(slots[unsigned(hashed & mask)]) ^ tag
    second = signed(slots[unsigned(hashed + 1 & mask)]) ^ tag
    node = min(first, second)
    return node & -signed(node <= mask)


@inlined
def join(tables: NodeArrays, nw: int, ne: int, sw: int, se: int) -> int:
    """Return the id of the square with these four children, adding a node if the square is new."""
    if not nw | ne | sw | se:
        return 0
    nodes, slots = tables.nodes, tables.slots
    hashed = _hash_four(nw, ne, sw, se)
    tag = _tag(slots, hashed)
    slot = hashed
    while True:
        slot, node = _probe(slots, slot, tag)
        if node:
            if _has_children(nodes[node], nw, ne, sw, se):
                return node
            slot += 1
            continue
        node = signed(tables.used[NODES])
        new = nodes[unsigned(node)]
        new[0], new[1], new[2], new[3], new[RESULT] = nw, ne, sw, se, UNKNOWN
        if _fill_slot(tables, slot, tag | node):
            _commit_row(tables, NODES)
            return node


@inlined
def intern_leaf(tables: NodeArrays) -> int:
    """Return the id of the bitmap that the caller has written to the first unused row of `leaves`.

    The row is kept only if the bitmap is new.
    """
    leaves, slots = tables.leaves, tables.slots
    new_index = tables.used[LEAVES]
    new = leaves[unsigned(new_index)]
    if not (new[0] | new[1] | new[2] | new[3] or _leaves_differ(new, leaves[0])):
        return 0
    hashed = _hash_leaf(new)
    tag = _tag(slots, hashed) | LEAF
    slot = hashed
    while True:
        slot, leaf = _probe(slots, slot, tag)
        if leaf:
            if not _leaves_differ(leaves[leaf], new):
                return leaf | LEAF
            slot += 1
        elif _fill_slot(tables, slot, tag | new_index):
            _commit_row(tables, LEAVES)
            return signed(new_index | LEAF)


@compiled
def join_all(tables: NodeArrays, children: Array, ids: Array) -> None:
    """Fill `ids` with the ids of the squares whose children are the first rows of an `(n, 4)` array.

    All the slots are prefetched, and then all the nodes that they name, so that the waits for memory
    overlap.
    """
    nodes, slots = tables.nodes, tables.slots
    for index in range(len(ids)):
        quadrants = children[index]
        ids[index] = _hash_four(quadrants[0], quadrants[1], quadrants[2], quadrants[3])
        _prefetch_hash_slot(slots, ids[index])
    for index in range(len(ids)):
        hashed = signed(ids[index])
        ids[index] = _likely_node(slots, hashed)
        prefetch_node(nodes, ids[index])
    for index in range(len(ids)):
        quadrants = children[index]
        nw, ne, sw, se = (
            signed(quadrants[0]),
            signed(quadrants[1]),
            signed(quadrants[2]),
            signed(quadrants[3]),
        )
        if not _has_children(nodes[ids[index]], nw, ne, sw, se):
            ids[index] = join(tables, nw, ne, sw, se)


@compiled
def intern_leaves(tables: NodeArrays, bitmaps: Array, ids: Array) -> None:
    """Fill `ids` with the ids of the leaves in `bitmaps`, adding the leaves that are new."""
    for index in range(len(ids)):
        for word in range(bitmaps.shape[1]):
            tables.leaves[tables.used[LEAVES], word] = bitmaps[index, word]
        ids[index] = intern_leaf(tables)


@inlined
def _hash_entry(tables: NodeArrays, table: int, index: int) -> int:
    if table == LEAVES:
        return _hash_leaf(tables.leaves[index])
    children = tables.nodes[index]
    return _hash_four(children[0], children[1], children[2], children[3])


@compiled
def index_entries(tables: NodeArrays, table: int, start: int, stop: int) -> None:
    """Enter the rows from `start` to `stop` in a new hash table. `table` is `NODES` or `LEAVES`."""
    slots = tables.slots
    mask = len(slots) - 1
    for index in range(start, stop):
        _prefetch_hash_slot(
            slots, _hash_entry(tables, table, min(index + _PREFETCH_DISTANCE, stop - 1))
        )
        slot = hashed = _hash_entry(tables, table, index)
        if hashed or _is_used(tables, table, index):
            while slots[slot & mask] or not _fill_slot(
                tables, slot & mask, _tag(slots, hashed) | table * LEAF | index
            ):
                slot += 1


@inlined
def _is_used(tables: NodeArrays, table: int, index: int) -> bool:
    """Return whether a row is not all zeros. Only a row that hashes to 0 needs this check."""
    if table == LEAVES:
        return _leaves_differ(tables.leaves[index], tables.leaves[0])
    return not _has_children(tables.nodes[index], 0, 0, 0, 0)
