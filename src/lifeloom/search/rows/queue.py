"""The queue of the breadth-first search: the paths of one depth that may still become ships.

Each entry has a cursor, which is a list of rows that continue its path. Every continuation that sorts
before the cursor has been searched to its end. A depth-first search can therefore stop at any row and
resume later, and no round of it repeats the work of the round before.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from lifeloom.jit import Array, compiled, signed, unsigned
from lifeloom.jit.instructions import lowest_bit
from lifeloom.search.rows.tree import StateShape, Tree, add_child


class Status(IntEnum):
    """Where an entry stands in the current pass over the queue."""

    WAITING = 0
    DONE = 1
    """The pass has finished with the entry, which may still become a ship."""
    SHIP = 2
    """The entry's path and cursor make a whole ship, which has yet to be collected."""
    DEAD = 3


class Queue(NamedTuple):
    """The entries. Each array has an item for each of them."""

    nodes: Array
    """The entry's node in the tree."""
    cursors: Array
    """The rows of the cursor, and room for more. The shape is (entries, longest cursor)."""
    cursor_lengths: Array
    statuses: Array


def entry_bytes(words: int, longest_cursor: int) -> int:
    """Return the most memory that an entry takes, with its set of next rows and the indices to it."""
    return 2 * longest_cursor + 9 * words + 48


def make_queue(entries: int, longest_cursor: int) -> Queue:
    """Return a queue of waiting entries, each with the root as its node and an empty cursor."""
    return Queue(
        nodes=np.zeros(entries, np.uint32),
        cursors=np.zeros((entries, longest_cursor), np.uint16),
        cursor_lengths=np.zeros(entries, np.uint32),
        statuses=np.full(entries, Status.WAITING, np.uint8),
    )


def without_dead_entries(queue: Queue) -> Queue:
    """Return a copy of a queue that lacks its dead entries."""
    is_alive = queue.statuses != Status.DEAD
    return Queue(*(column[is_alive] for column in queue))


@compiled
def add_children(
    tree: Tree,
    shape: StateShape,
    depth: int,
    queue: Queue,
    next_rows: Array,
    entries: Array,
    children: Queue,
    count: int,
) -> int:
    """Extend the paths of some entries by each row in their sets `next_rows`, and skip states seen before.

    The new entries go after the first `count` of `children`. Return the new count.
    """
    for entry in entries:
        cursor_length = signed(queue.cursor_lengths[entry])
        for word in range(next_rows.shape[1]):
            rows = next_rows[entry, word]
            while rows:
                row = word << 6 | lowest_bit(rows)
                rows &= rows - unsigned(1)
                node = add_child(tree, shape, signed(queue.nodes[entry]), depth, row)
                if node < 0:
                    continue
                children.nodes[count] = node
                if cursor_length > 0 and queue.cursors[entry, 0] == row:
                    children.cursor_lengths[count] = cursor_length - 1
                    for index in range(1, cursor_length):
                        children.cursors[count, index - 1] = queue.cursors[entry, index]
                count += 1
    return count
