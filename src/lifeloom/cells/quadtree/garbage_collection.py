"""The compiled garbage collector, which copies the squares that are still in use to new arrays."""

from lifeloom.cells.quadtree.nodes import INDEX, LEAF, LEAVES, NODES, RESULT, UNKNOWN, NodeArrays
from lifeloom.jit import Array, compiled, inlined, signed


@compiled
def copy_reachable(
    old: NodeArrays,
    new: NodeArrays,
    new_ids: Array,
    ids: Array,
    with_results: int,
    start: int,
    stop: int,
) -> int:
    """Do one slice of Cheney's copying garbage collection, and return the first node left to scan.

    The squares in `ids` are copied from `old` to `new`, and their ids are replaced in place. Then the
    new nodes from `start` to `stop` are scanned and the squares that they refer to are copied, so the
    copies serve as the queue of work. Only the new nodes before row `with_results` keep their results.

    `new_ids` remembers what has been copied. Nodes index it from the start, and leaves from the end.
    """
    for index in range(len(ids)):
        ids[index] = _copy(old, new, new_ids, signed(ids[index]))
    while start < min(stop, new.used[NODES]):
        node = new.nodes[start]
        if start >= with_results:
            node[RESULT] = UNKNOWN
        for field in range(RESULT + (node[RESULT] != UNKNOWN)):
            node[field] = _copy(old, new, new_ids, signed(node[field]))
        start += 1
    return start


@inlined
def _copy(old: NodeArrays, new: NodeArrays, new_ids: Array, square: int) -> int:
    """Return the id in `new` of a square of `old`, copying the square's row if this is its first use."""
    entry = len(new_ids) - (square & INDEX) if square & LEAF else square
    if square and not new_ids[entry]:
        if square & LEAF:
            for word in range(old.leaves.shape[1]):
                new.leaves[new.used[LEAVES], word] = old.leaves[square & INDEX, word]
        else:
            for field in range(RESULT + 1):
                new.nodes[new.used[NODES], field] = old.nodes[square, field]
        # The top bit of an id is `NODES` for a node and `LEAVES` for a leaf.
        new_ids[entry] = new.used[square >> 31] | square & LEAF
        new.used[square >> 31] += 1
    return signed(new_ids[entry])
