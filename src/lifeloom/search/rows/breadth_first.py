"""The search's strategy: breadth first, with a depth-first round whenever the queue is full.

Breadth-first search finds short ships first, and drops the states that it has seen, which makes the
search end. But its queue grows exponentially. A depth-first round keeps only the entries whose paths can
reach a target depth, which each round moves further on. Those rounds need almost no memory, run on all
threads, and do nearly all the work.

The whole search is run for one column, then for two, and so on up to the problem's width. Each column
multiplies the work many times, so this adds little to a proof, and finds narrow ships far sooner.

Dropping a state loses the ships that share their rear with another, as the heavyweight spaceship does with
the lightweight. So if any ship was found, the search is repeated, and then keeps every path that enters a
state of a known ship. It ends only when a repeat has met no new such state, and so has lost no ship.
"""

import random
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from lifeloom.jit import Array
from lifeloom.search.budget import Budget
from lifeloom.search.rows.depth_first import deepen, find_next_rows
from lifeloom.search.rows.lookahead import make_layout, make_stack, stack_bytes
from lifeloom.search.rows.problem import Problem
from lifeloom.search.rows.queue import (
    Queue,
    Status,
    add_children,
    entry_bytes,
    make_queue,
    without_dead_entries,
)
from lifeloom.search.rows.slices import BatchLoop, cut_into_batches, run_slice
from lifeloom.search.rows.tables import TABLE_BYTES, fill_tables, make_tables
from lifeloom.search.rows.tree import (
    NODE_BYTES,
    Nodes,
    StateShape,
    make_tree,
    nodes_of,
    pruned,
    read_rows,
    remember_states,
    root_only,
    state_hashes,
)

WORK_PER_CALL = 200_000
"""One call of a compiled loop does this much work on one-word sets, which takes a few milliseconds."""
NODES_PER_SLICE = 2**17
"""One slice adds about this many nodes to the tree."""
SMALLEST_ONE_ROW_BATCH = 64
"""In a pass that adds one row, fewer entries than this are not worth a call or a thread."""

SMALLEST_FULL_QUEUE = 256
"""The queue never counts as full with fewer entries than this, if they fit in memory."""
LARGEST_QUEUE = 2**22
"""The queue never has more entries than this, so that copying it delays Ctrl-C by less than a second."""
QUEUE_GROWTH = 4
"""After a depth-first round, the queue may grow to this multiple of the entries that survived."""
LARGEST_UNPRUNED_TREE = 2**24
"""A tree with more nodes than this drops its dead paths before it grows."""
SHIP_BYTES = 300
"""A ship that has been found takes this much memory, besides its rows."""
STATE_BYTES = 100
"""The hash of a state that lies on a ship takes this much memory."""


@dataclass
class Snapshot:
    """All that is needed to start or resume a search. The defaults are those of a new search."""

    nodes: Nodes = field(default_factory=root_only)
    queue: Queue = field(default_factory=lambda: make_queue(1, 0))
    columns: int = 1
    """The number of columns that the paths of the queue may use."""
    depth: int = 0
    """The number of rows in each path of the queue."""
    target: int = 0
    """The depth that the latest depth-first round had to reach."""
    survivors: int = 0
    """The number of entries that the latest depth-first round left."""
    ships: list[Array] = field(default_factory=list)
    """The path of each ship that has been found."""
    longest: Array = field(default_factory=lambda: np.zeros(0, np.uint16))
    """The longest path that has been seen."""
    ship_states: Array = field(default_factory=lambda: np.zeros(0, np.uint64))
    """The hashes of the states on all the ships that have been found."""
    has_new_states: bool = False
    """Whether some of `ship_states` may have been dropped since the search last started afresh."""
    restart_depth: int = 0
    """The depth at which a repeat starts afresh if it `has_new_states`. It is 0 before the first repeat."""


def rows_per_round(problem: Problem) -> int:
    """Return how much further each depth-first round looks than the last.

    Long rounds cost less for each row, but do not notice a state that comes twice. That is common at
    periods up to 4, where rounds of three periods took twice as long as rounds of one.
    """
    return problem.period if problem.period <= 4 else 2 * problem.period


def least_memory(problem: Problem) -> int:
    """Return the bytes without which a search cannot get under way."""
    levels, entries = 2 * rows_per_round(problem), 4 * problem.row_count
    per_entry = 2 * entry_bytes(problem.words, levels) + 4 * NODE_BYTES
    return TABLE_BYTES + stack_bytes(problem, levels) + entries * per_entry


class RowSearch:
    """A search in progress. `Snapshot` describes the attributes that the two classes share."""

    def __init__(self, problem: Problem, start: Snapshot, budget: Budget) -> None:
        self.problem = problem
        self.longest = start.longest
        self.ships: list[Array] = []
        self._identities: set[bytes] = set()
        self._ship_bytes = 0
        self._budget = budget
        self._random = random.Random(budget.seed)
        self._ship_states = set(start.ship_states.tolist())
        self.has_new_states, self.restart_depth = start.has_new_states, start.restart_depth
        for path in start.ships:
            self._add_ship(path)
        self._one_row_layouts = [make_layout(problem, depth, 1) for depth in range(problem.period)]
        self._tables = make_tables(problem)
        self._start_from(start)

    def _start_from(self, start: Snapshot) -> None:
        """Take a snapshot's paths and width."""
        self.columns, self.depth, self.target = start.columns, start.depth, start.target
        self.queue, self.survivors = start.queue, start.survivors
        self._tree = make_tree(start.nodes, len(start.nodes.rows))
        problem, kept = self.problem, self._ship_states if self.restart_depth else ()
        self._shape = StateShape(
            problem.state_rows,
            problem.period,
            problem.common_factor,
            problem.subperiod_offsets,
            np.array(sorted(kept), np.uint64),
        )
        fill_tables(self._tables, problem, self.columns)

    def compile_loops(self) -> None:
        """Call each compiled loop with nothing to do, so that no slice has to wait for the compiler."""
        layout, stack = self._one_row_layouts[0], make_stack(self.problem, 1)
        tree, queue, no_entries = self._tree, self.queue, np.zeros(0, np.int64)
        next_rows = np.zeros((0, self.problem.words), np.uint64)
        find_next_rows(self._tables, layout, tree, queue, next_rows, stack, no_entries, 0)
        deepen(self._tables, layout, tree, queue, stack, no_entries, 0)
        add_children(tree, self._shape, 0, queue, next_rows, no_entries, queue, 0)
        remember_states(tree, self._shape, 0, 0)
        read_rows(tree, 0, stack.rows, 0)
        pruned(tree, queue.nodes)

    def snapshot(self) -> Snapshot:
        """Return the search's state between two slices.

        Nodes that the queue does not lead to are left out. They include the children of a half-built
        depth, whose states must not count as seen when that depth is built again.
        """
        queue = without_dead_entries(self.queue)
        nodes, leaves = pruned(self._tree, queue.nodes)
        queue = queue._replace(nodes=leaves)
        return Snapshot(
            nodes,
            queue,
            self.columns,
            self.depth,
            self.target,
            self.survivors,
            self.ships,
            self.longest,
            np.array(list(self._ship_states), np.uint64),
            self.has_new_states,
            self.restart_depth,
        )

    def slices(self) -> Iterator[None]:
        """Search to the end, and yield after each fraction of a second. Raise `GaveUp` if memory runs out."""
        yield from self._empty_the_queue()
        while self.columns < self.problem.columns:
            self._start_from(Snapshot(columns=self.columns + 1))
            yield from self._empty_the_queue()
        while self.has_new_states:
            # A repeat can give ships without end. Starting afresh, ever later, lets every ship have its turn.
            self.restart_depth += self.problem.state_rows + min(map(len, self.ships))
            self.has_new_states = False
            self._start_from(Snapshot(columns=self.columns))
            yield from self._empty_the_queue()

    def _empty_the_queue(self) -> Iterator[None]:
        """Search until no path is left within the present columns, or until a repeat must start afresh."""
        if self.target > self.depth:
            yield from self._depth_first_round(self.target, may_stop_early=False)
        is_target_reached, has_advanced = True, False
        while len(self.queue.nodes):
            if self.has_new_states and 0 < self.restart_depth < self.depth:
                return
            next_rows = yield from self._find_next_rows()
            count = int(np.bitwise_count(next_rows).sum())
            full_size = max(SMALLEST_FULL_QUEUE, QUEUE_GROWTH * self.survivors)
            if (count <= full_size or not has_advanced) and (yield from self._make_room(count)):
                yield from self._advance(next_rows, count)
                has_advanced = True
                continue
            target = self.target
            if is_target_reached or target <= self.depth:
                target = max(target, self.depth) + rows_per_round(self.problem)
            is_target_reached = yield from self._depth_first_round(target, has_advanced)
            self.survivors = len(self.queue.nodes)
            has_advanced = False

    def _find_next_rows(self) -> Generator[None, None, Array]:
        """Return the set of rows that can follow each entry's path, with the shape (entries, words)."""
        count = len(self.queue.nodes)
        next_rows = np.zeros((count, self.problem.words), np.uint64)
        self.queue.statuses[:] = Status.WAITING
        layout = self._one_row_layouts[self.depth % self.problem.period]
        loop = partial(find_next_rows, self._tables, layout, self._tree, self.queue, next_rows)
        yield from self._run_pass(loop, 1, SMALLEST_ONE_ROW_BATCH, may_stop_early=False)
        if self.depth == 0:
            next_rows &= self.problem.first_rows(self.columns)
        return next_rows

    def _advance(self, next_rows: Array, count: int) -> Iterator[None]:
        """Replace the queue by its children, of which there are at most `count`."""
        children = make_queue(count, max(0, self.target - self.depth - 1))
        entries = np.flatnonzero(next_rows.any(axis=1))
        size = 0
        for batch in np.array_split(entries, 1 + count // NODES_PER_SLICE):
            size = add_children(
                self._tree, self._shape, self.depth, self.queue, next_rows, batch, children, size
            )
            yield
        self.queue = Queue(*(column[:size] for column in children))
        self.depth += 1

    def _depth_first_round(self, target: int, may_stop_early: bool) -> Generator[None, None, bool]:
        """Drop the entries whose paths cannot reach the depth `target`. Return whether that is complete.

        A few entries often hold much of the work. The round may stop early when too few are left for the
        threads, so that breadth-first steps can split those entries before the round is resumed.
        """
        levels = target - self.depth
        self._budget.check_memory(self._memory(len(self.queue.nodes), levels, len(self._tree.rows)))
        queue = without_dead_entries(self.queue)
        cursors = np.pad(queue.cursors, ((0, 0), (0, levels - queue.cursors.shape[1])))
        # An entry's cursor is of full length already only if the round is being resumed.
        queue.statuses[:] = np.where(queue.cursor_lengths < levels, Status.WAITING, Status.DONE)
        self.queue, self.target = queue._replace(cursors=cursors), target
        del queue
        layout = make_layout(self.problem, self.depth, levels)
        loop = partial(deepen, self._tables, layout, self._tree, self.queue)
        is_complete = yield from self._run_pass(loop, levels, 1, may_stop_early)
        self.queue = without_dead_entries(self.queue)
        return is_complete

    def _run_pass(
        self, loop: BatchLoop, levels: int, smallest_batch: int, may_stop_early: bool
    ) -> Generator[None, None, bool]:
        """Run a loop on the waiting entries, and collect their ships. Return whether all are finished."""
        statuses = self.queue.statuses
        needed = self._memory(len(statuses), self.queue.cursors.shape[1], len(self._tree.rows))
        spare_stacks = max(0, (self._budget.memory - needed) // stack_bytes(self.problem, levels))
        threads = min(self._budget.threads, 1 + len(statuses) // smallest_batch, 1 + spare_stacks)
        stacks = [make_stack(self.problem, levels) for _ in range(threads)]
        while len(waiting := np.flatnonzero(statuses == Status.WAITING)):
            if self._budget.seed != 0:
                waiting = np.roll(waiting, self._random.randrange(len(waiting)))
            batches = cut_into_batches(waiting, threads, smallest_batch)
            run_slice(loop, stacks, batches, WORK_PER_CALL // self.problem.words)
            self._note_longest_path()
            lacks_work = 0 < np.count_nonzero(statuses == Status.WAITING) < threads
            yield
            for entry in np.flatnonzero(statuses == Status.SHIP):
                self._collect_ship(int(entry))
                yield
            if may_stop_early and lacks_work:
                return False
        return True

    def _path_of(self, entry: int) -> Array:
        """Return the rows of an entry's path, followed by those of its cursor."""
        path = np.empty(self.depth + int(self.queue.cursor_lengths[entry]), np.uint16)
        read_rows(self._tree, int(self.queue.nodes[entry]), path, self.depth)
        path[self.depth :] = self.queue.cursors[entry, : len(path) - self.depth]
        return path

    def _note_longest_path(self) -> None:
        lengths = np.where(self.queue.statuses == Status.DONE, self.queue.cursor_lengths + 1, 0)
        entry = int(lengths.argmax())
        if lengths[entry] and self.depth + int(lengths[entry]) - 1 > len(self.longest):
            self.longest = self._path_of(entry)

    def _collect_ship(self, entry: int) -> None:
        """Keep the ship that an entry has reached, and move the entry's cursor past it."""
        self._add_ship(self._path_of(entry))
        length = self.queue.cursor_lengths[entry]
        if length:
            self.queue.cursors[entry, length - 1] += 1
        self.queue.statuses[entry] = Status.WAITING if length else Status.DEAD

    def _add_ship(self, path: Array) -> None:
        identity = self.problem.identity_of(path)
        if identity is None:
            return
        known = len(self._ship_states)
        self._ship_states.update(state_hashes(path, self.problem.state_rows).tolist())
        self.has_new_states |= len(self._ship_states) > known
        if identity not in self._identities:
            self._identities.add(identity)
            self.ships.append(path)
            self._ship_bytes += SHIP_BYTES + 2 * path.nbytes

    def _memory(self, entries: int, longest_cursor: int, tree_capacity: int) -> int:
        """Return the bytes that the search takes with one stack, a tree, and two queues of these sizes."""
        queues = 2 * entries * entry_bytes(self.problem.words, longest_cursor)
        stack = stack_bytes(self.problem, longest_cursor + 1)
        ships = self._ship_bytes + STATE_BYTES * len(self._ship_states)
        return TABLE_BYTES + stack + queues + tree_capacity * NODE_BYTES + ships

    def _make_room(self, count: int) -> Generator[None, None, bool]:
        """Make room for `count` children, and return whether there is enough memory for them.

        There must also be enough for a depth-first round on them, or the search could not go on.
        """
        entries = max(count, len(self.queue.nodes))
        longest_cursor = max(0, self.target - self.depth) + rows_per_round(self.problem)
        affordable = (self._budget.memory - self._memory(entries, longest_cursor, 0)) // NODE_BYTES
        if count > LARGEST_QUEUE or affordable < count:
            return False
        nodes, leaves = nodes_of(self._tree), self.queue.nodes
        if len(nodes.rows) + count <= len(self._tree.rows) <= affordable:
            return True
        # Dead paths are kept while they are cheap to keep, so that their states are not searched again.
        if len(nodes.rows) + count > min(affordable // 2, LARGEST_UNPRUNED_TREE):
            nodes, leaves = pruned(self._tree, leaves)
        needed = len(nodes.rows) + count
        if needed > affordable:
            return False
        self._tree = make_tree(nodes, min(2 * needed, affordable))
        self.queue = self.queue._replace(nodes=leaves)
        yield from self._remember_states()
        return True

    def _remember_states(self) -> Iterator[None]:
        """Fill the hash table of a new tree."""
        size = int(self._tree.size[0])
        for first in range(0, size, NODES_PER_SLICE):
            remember_states(self._tree, self._shape, first, min(first + NODES_PER_SLICE, size))
            yield
