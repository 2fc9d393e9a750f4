"""The compiled operations that name and collect a quadtree's nodes.

A square is named by a 32-bit id. Id 0 is empty space of any size. An id with the `LEAF` bit is a row
of `leaves`: 16 x 16 cells in each plane, leftmost cell lowest. Any other is a row of `nodes`: four
children (north-west, north-east, south-west, south-east) and a slot for HashLife's result.

A hash table gives each distinct square one id. It is open-addressed, and a slot holds an id whose
unused high bits carry more of the hash, so that a probe seldom has to look at the wrong node.
Nothing here checks for room: callers reserve it first, with `NodeStore.reserve`.

Threads may add at once. Each takes its rows a chunk at a time, and claims a slot by compare-and-swap. Rows
that one leaves unused are all zeros.
"""

from typing import NamedTuple

import numpy as np

from lifeloom.jit import Array, aligned_zeros, compiled, inlined, signed, unsigned
from lifeloom.jit.instructions import atomic_add, atomic_load, compare_and_swap, prefetch

LEAF_LEVEL = 4
LEAF_SIDE = 1 << LEAF_LEVEL
PLANE_WORDS = 4
SMALLEST_ROOT = LEAF_LEVEL + 2
LEAF = 1 << 31
INDEX = LEAF - 1
RESULT = 4
UNKNOWN, CLAIMED = 2**32 - 1, 2**32 - 2
"""A result that is not known; and one that is being worked out, within one compiled call."""

CHUNK = 128

# Places in `Tables.used`. One thread's also has where its two chunks end, and the address of the store's.
NODES, LEAVES, _ENDS, _POOL = 0, 1, 2, 4
_ODD = np.array(
    [0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93, 0xFF51AFD7ED558CCD], np.uint64
)


class Tables(NamedTuple):
    """A store's arrays. Row 0 of `nodes` and of `leaves` is all zeros."""

    nodes: Array
    leaves: Array
    """`(n, 4 * depth)` uint64, each word being four rows of a plane."""
    slots: Array
    used: Array

    def for_a_thread(self) -> "Tables":
        """The same arrays, for one of several threads. It must `take_chunks` before it adds any."""
        used = aligned_zeros((16,), np.int64)
        used[_POOL] = self.used.ctypes.data
        return self._replace(used=used)


@inlined
def is_shared(tables: Tables) -> bool:
    """Whether these are one thread's among several."""
    return len(tables.used) > _ENDS


@inlined
def _take_chunk(used: Array, kind: int) -> None:
    used[kind] = atomic_add(used[_POOL] + 8 * kind, CHUNK)
    used[_ENDS + kind] = used[kind] + CHUNK


@inlined
def take_chunks(tables: Tables) -> None:
    """Give a thread its first rows."""
    _take_chunk(tables.used, NODES)
    _take_chunk(tables.used, LEAVES)


@inlined
def clear_unused(tables: Tables) -> None:
    """Wipe what a thread has written but not kept."""
    tables.nodes[tables.used[NODES]] = 0
    tables.leaves[tables.used[LEAVES]] = 0


@inlined
def entries(tables: Tables) -> int:
    """How many rows are in use, by all threads."""
    used = tables.used
    if is_shared(tables):
        return atomic_load(used[_POOL]) + atomic_load(used[_POOL] + 8)
    return signed(used[NODES] + used[LEAVES])


@inlined
def _fill_slot(tables: Tables, slot: int, entry: int) -> bool:
    """False if another thread has filled it first."""
    if is_shared(tables):
        return not compare_and_swap(signed(tables.slots.ctypes.data) + 4 * slot, 0, entry)
    tables.slots[unsigned(slot)] = entry
    return True


@inlined
def _keep_row(tables: Tables, kind: int) -> None:
    used = tables.used
    used[kind] += 1
    if is_shared(tables) and used[kind] == used[_ENDS + kind]:
        _take_chunk(used, kind)


@inlined
def _mix(a: int, b: int, c: int, d: int) -> int:
    mixed = (
        unsigned(a) * _ODD[0]
        + unsigned(b) * _ODD[1]
        + unsigned(c) * _ODD[2]
        + unsigned(d) * _ODD[3]
    )
    return signed(mixed >> unsigned(32))


@inlined
def _hash_leaf(words: Array) -> int:
    a, b, c, d = words[0], words[1], words[2], words[3]
    half = unsigned(31)
    for index in range(PLANE_WORDS, len(words)):
        a, b, c, d = b, c, d, (a ^ a >> half) * _ODD[0] + words[index]
    return _mix(a ^ a >> half, b ^ b >> half, c ^ c >> half, d ^ d >> half)


@inlined
def _differ(a: Array, b: Array) -> bool:
    """Whether two leaves do. Most have one plane, which takes no loop."""
    bits = (a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) | (a[3] ^ b[3])
    for index in range(PLANE_WORDS, len(a)):
        bits |= a[index] ^ b[index]
    return bool(bits)


@inlined
def _tag(slots: Array, hashed: int) -> int:
    return hashed & INDEX & ~(len(slots) - 1)


@inlined
def prefetch_slot(nodes: Array, node: int) -> None:
    """Start fetching a node, which may straddle two cache lines."""
    address = signed(nodes.ctypes.data) + signed(node) * nodes.strides[0]
    prefetch(address)
    prefetch(address + 4 * RESULT)


@inlined
def _expect_slot(slots: Array, hashed: int) -> None:
    prefetch(signed(slots.ctypes.data) + 4 * (signed(hashed) & (len(slots) - 1)))


@inlined
def _has_children(node: Array, nw: int, ne: int, sw: int, se: int) -> bool:
    return not (node[0] ^ nw) | (node[1] ^ ne) | (node[2] ^ sw) | (node[3] ^ se)


@inlined
def _probe(slots: Array, slot: int, tag: int) -> tuple[int, int]:
    """The first slot from this one that is empty or has this tag, and the index in it."""
    mask = len(slots) - 1
    while True:
        entry = signed(slots[unsigned(slot & mask)])
        if (entry == 0) | (entry & ~mask == tag):
            return slot & mask, entry & mask
        slot += 1


@inlined
def join(tables: Tables, nw: int, ne: int, sw: int, se: int) -> int:
    """The id of the square with these four children."""
    if not nw | ne | sw | se:
        return 0
    nodes, slots = tables.nodes, tables.slots
    hashed = _mix(nw, ne, sw, se)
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
            _keep_row(tables, NODES)
            return node


@inlined
def keep_leaf(tables: Tables) -> int:
    """The id of the bitmap that the caller has written to the first unused row of `leaves`."""
    leaves, slots = tables.leaves, tables.slots
    fresh = tables.used[LEAVES]
    new = leaves[unsigned(fresh)]
    if not (new[0] | new[1] | new[2] | new[3] or _differ(new, leaves[0])):
        return 0
    hashed = _hash_leaf(new)
    tag = _tag(slots, hashed) | LEAF
    slot = hashed
    while True:
        slot, leaf = _probe(slots, slot, tag)
        if leaf:
            if not _differ(leaves[leaf], new):
                return leaf | LEAF
            slot += 1
        elif _fill_slot(tables, slot, tag | fresh):
            _keep_row(tables, LEAVES)
            return signed(fresh | LEAF)


@compiled
def join_all(tables: Tables, children: Array, ids: Array) -> None:
    """Fill `ids` with those of the first rows of an `(n, 4)` array of children.

    It asks for all the slots, then for all the nodes that those name, so that the waits overlap.
    """
    nodes, slots = tables.nodes, tables.slots
    for index in range(len(ids)):
        four = children[index]
        ids[index] = _mix(four[0], four[1], four[2], four[3])
        _expect_slot(slots, ids[index])
    for index in range(len(ids)):
        hashed = signed(ids[index])
        ids[index] = _probe(slots, hashed, _tag(slots, hashed))[1]
        prefetch_slot(nodes, ids[index])
    for index in range(len(ids)):
        four = children[index]
        nw, ne, sw, se = signed(four[0]), signed(four[1]), signed(four[2]), signed(four[3])
        if not _has_children(nodes[ids[index]], nw, ne, sw, se):
            ids[index] = join(tables, nw, ne, sw, se)


@compiled
def keep_leaves(tables: Tables, bitmaps: Array, ids: Array) -> None:
    """Fill `ids` with those of an array of bitmaps."""
    for index in range(len(ids)):
        for word in range(bitmaps.shape[1]):
            tables.leaves[tables.used[LEAVES], word] = bitmaps[index, word]
        ids[index] = keep_leaf(tables)


@inlined
def _hash_entry(tables: Tables, kind: int, index: int) -> int:
    if kind == LEAVES:
        return _hash_leaf(tables.leaves[index])
    children = tables.nodes[index]
    return _mix(children[0], children[1], children[2], children[3])


@compiled
def index_entries(tables: Tables, kind: int, start: int, stop: int) -> None:
    """Enter a range of the nodes, or of the leaves, in a new hash table."""
    slots = tables.slots
    mask = len(slots) - 1
    for index in range(start, stop):
        _expect_slot(slots, _hash_entry(tables, kind, min(index + 16, stop - 1)))
        slot = hashed = _hash_entry(tables, kind, index)
        if hashed or _is_used(tables, kind, index):
            while slots[slot & mask] or not _fill_slot(
                tables, slot & mask, _tag(slots, hashed) | kind * LEAF | index
            ):
                slot += 1


@inlined
def _is_used(tables: Tables, kind: int, index: int) -> bool:
    """All zeros hash to 0, as does little else."""
    if kind == LEAVES:
        return _differ(tables.leaves[index], tables.leaves[0])
    return not _has_children(tables.nodes[index], 0, 0, 0, 0)


@compiled
def copy_reachable(
    old: Tables, new: Tables, moved: Array, ids: Array, with_results: int, start: int, stop: int
) -> int:
    """Cheney's copying collection, a slice at a time: the copies are their own list of work.

    Copies the squares in `ids`, renaming them there, then what the new nodes from `start` to `stop`
    refer to. `moved` remembers the new ids, leaves from its end. Only new nodes before `with_results`
    keep their results. Returns the first node left to scan.
    """
    for index in range(len(ids)):
        ids[index] = _copy(old, new, moved, signed(ids[index]))
    while start < min(stop, new.used[NODES]):
        node = new.nodes[start]
        if start >= with_results:
            node[RESULT] = UNKNOWN
        for field in range(RESULT + (node[RESULT] != UNKNOWN)):
            node[field] = _copy(old, new, moved, signed(node[field]))
        start += 1
    return start


@inlined
def _copy(old: Tables, new: Tables, moved: Array, square: int) -> int:
    place = len(moved) - (square & INDEX) if square & LEAF else square
    if square and not moved[place]:
        if square & LEAF:
            for word in range(old.leaves.shape[1]):
                new.leaves[new.used[LEAVES], word] = old.leaves[square & INDEX, word]
        else:
            for field in range(RESULT + 1):
                new.nodes[new.used[NODES], field] = old.nodes[square, field]
        moved[place] = new.used[square >> 31] | square & LEAF
        new.used[square >> 31] += 1
    return signed(moved[place])
