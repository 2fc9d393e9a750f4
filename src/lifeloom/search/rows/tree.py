"""The tree of paths, with a hash table that finds a node whose state was seen before.

A hash only says where to look. Two states count as equal after all their rows have been compared, so a
collision never loses a path. Forgetting a state only repeats work, and a path's own states are never
forgotten, so the search cannot go round a cycle. Only a state that lies on a known ship may be entered
again, because each way to reach it gives another ship.
"""

from typing import NamedTuple

import numpy as np

from lifeloom.jit import Array, compiled, inlined, signed, unsigned
from lifeloom.jit.hashing import GOLDEN_RATIO

ROOT = 0
"""The node of the path with no rows. It is its own parent, so empty rows come before every path."""
NODE_BYTES = 48
"""A node takes no more memory than this, with its slots and the copies that pruning makes."""


class Tree(NamedTuple):
    """The nodes, each of which adds a row to its parent's path. A parent comes before its children."""

    parents: Array
    rows: Array
    tags: Array
    """The part of the state that is not rows. See `child_tag`."""
    size: Array
    """The number of nodes in use, as the only item."""
    slots: Array
    """The hash table of nodes, with linear probing. A free slot holds the root."""


class StateShape(NamedTuple):
    """What a problem's states consist of. The first four fields are those of `Problem`."""

    state_rows: int
    period: int
    common_factor: int
    subperiod_offsets: Array
    ship_states: Array
    """The sorted `state_hashes` of the states that are never dropped."""


class Nodes(NamedTuple):
    """The nodes of a tree, without its hash table or spare capacity."""

    parents: Array
    rows: Array
    tags: Array


def root_only() -> Nodes:
    """Return the nodes of a search that has not started."""
    return Nodes(np.zeros(1, np.uint32), np.zeros(1, np.uint16), np.zeros(1, np.uint16))


def make_tree(nodes: Nodes, capacity: int) -> Tree:
    """Return a tree that holds some nodes, and has room for `capacity`. Its hash table is empty."""
    size = len(nodes.rows)
    tree = Tree(
        parents=np.zeros(capacity, np.uint32),
        rows=np.zeros(capacity, np.uint16),
        tags=np.zeros(capacity, np.uint16),
        size=np.array([size], np.int64),
        slots=np.zeros(1 << (2 * capacity - 1).bit_length(), np.uint32),
    )
    tree.parents[:size], tree.rows[:size], tree.tags[:size] = nodes
    return tree


def nodes_of(tree: Tree) -> Nodes:
    """Return all the nodes of a tree, without copying them."""
    size = tree.size[0]
    return Nodes(tree.parents[:size], tree.rows[:size], tree.tags[:size])


def pruned(tree: Tree, leaves: Array) -> tuple[Nodes, Array]:
    """Return the nodes on the paths to some leaves, and the leaves' new numbers among them."""
    is_kept = np.zeros(tree.size[0], np.bool_)
    is_kept[ROOT] = is_kept[leaves] = True
    _keep_ancestors(tree.parents, is_kept)
    numbers = np.cumsum(is_kept, dtype=np.uint32) - np.uint32(1)
    kept = np.flatnonzero(is_kept)
    return Nodes(numbers[tree.parents[kept]], tree.rows[kept], tree.tags[kept]), numbers[leaves]


@compiled
def _keep_ancestors(parents: Array, is_kept: Array) -> None:
    for node in range(len(is_kept) - 1, 0, -1):
        if is_kept[node]:
            is_kept[parents[node]] = True


@compiled
def read_rows(tree: Tree, node: int, rows: Array, count: int) -> None:
    """Write the last `count` rows of a node's path to the start of `rows`."""
    for index in range(count - 1, -1, -1):
        rows[index] = tree.rows[node]
        node = signed(tree.parents[node])


@compiled
def remember_states(tree: Tree, shape: StateShape, first: int, end: int) -> None:
    """Put the nodes from `first` up to `end` in the hash table."""
    for node in range(first, end):
        _remember_state(tree, shape, node)


@inlined
def add_child(tree: Tree, shape: StateShape, parent: int, depth: int, row: int) -> int:
    """Add a row to a path of `depth` rows. Return the new node, or -1 if its state was seen before."""
    node = signed(tree.size[0])
    tree.parents[node] = parent
    tree.rows[node] = row
    tree.tags[node] = child_tag(tree, shape, parent, depth, row)
    if not _remember_state(tree, shape, node):
        return -1
    tree.size[0] += 1
    return node


@inlined
def child_tag(tree: Tree, shape: StateShape, parent: int, depth: int, row: int) -> int:
    """Return the tag of the node that adds a row to a path of `depth` rows.

    Tags are 0 unless the period and the distance have a common factor. Then the order of the rows depends
    on the depth modulo the period, which is the low byte. The high byte has a bit for each shorter period
    that the path has ruled out, so that no ship of the full period is dropped for one of a shorter period.
    """
    if shape.common_factor == 1:
        return 0
    ruled_out = signed(tree.tags[parent]) >> 8
    for index, offset in enumerate(shape.subperiod_offsets):
        if depth % shape.common_factor >= offset:
            node = parent
            for _ in range(offset - 1):
                node = signed(tree.parents[node])
            if tree.rows[node] != row:
                ruled_out |= 1 << index
    return ruled_out << 8 | depth % shape.period


@inlined
def _remember_state(tree: Tree, shape: StateShape, node: int) -> bool:
    """Put a node in the hash table, unless its state is there. Return whether the node is to be kept.

    The empty state is the end of a ship, so such a node is always kept.
    """
    hashed, any_cells, ancestor = unsigned(tree.tags[node]), 0, node
    for _ in range(shape.state_rows):
        any_cells |= signed(tree.rows[ancestor])
        hashed = (hashed + unsigned(tree.rows[ancestor])) * unsigned(GOLDEN_RATIO)
        ancestor = signed(tree.parents[ancestor])
    if any_cells == 0:
        return True
    last_slot = len(tree.slots) - 1
    slot = signed(hashed >> unsigned(32)) & last_slot
    while tree.slots[slot] != ROOT:
        if _have_equal_states(tree, shape, node, signed(tree.slots[slot])):
            return _is_on_a_ship(tree, shape, node)
        slot = (slot + 1) & last_slot
    tree.slots[slot] = node
    return True


def state_hashes(path: Array, state_rows: int) -> Array:
    """Return a hash of the rows of each state that a path goes through."""
    rows = np.concatenate([np.zeros(state_rows, np.uint64), path.astype(np.uint64)])
    hashes = np.zeros(len(path), np.uint64)
    for back in range(state_rows):
        hashes = (hashes + rows[state_rows - back : len(rows) - back]) * GOLDEN_RATIO
    return hashes


@inlined
def _is_on_a_ship(tree: Tree, shape: StateShape, node: int) -> bool:
    """Return whether the hash of a node's state is one of the `ship_states`."""
    known = shape.ship_states
    if len(known) == 0:
        return False
    hashed = unsigned(0)
    for _ in range(shape.state_rows):
        hashed = (hashed + unsigned(tree.rows[node])) * unsigned(GOLDEN_RATIO)
        node = signed(tree.parents[node])
    low, high = 0, len(known) - 1
    while low < high:
        middle = (low + high) // 2
        if known[middle] < hashed:
            low = middle + 1
        else:
            high = middle
    return bool(known[low] == hashed)


@inlined
def _have_equal_states(tree: Tree, shape: StateShape, node: int, other: int) -> bool:
    if tree.tags[node] != tree.tags[other]:
        return False
    for _ in range(shape.state_rows):
        if tree.rows[node] != tree.rows[other]:
            return False
        node, other = signed(tree.parents[node]), signed(tree.parents[other])
    return True
