"""Walking the tree of catalysts' placements, and giving each different result once."""

from collections.abc import Iterable, Iterator
from typing import Unpack

import numpy as np

from lifeloom.api.grid import Grid
from lifeloom.api.pattern import Pattern
from lifeloom.api.world import World
from lifeloom.checks import whole_number
from lifeloom.jit import Array
from lifeloom.jit.records import as_records
from lifeloom.runtime.threads import useful_threads
from lifeloom.search.arguments import given_on_plane
from lifeloom.search.budget import BYTES_PER_KEY, Budget, Results, SearchOptions
from lifeloom.search.catalysis.children import run_children
from lifeloom.search.catalysis.contacts import find_children
from lifeloom.search.catalysis.keys import hash_results, results_per_batch
from lifeloom.search.catalysis.problem import MOST_CATALYSTS, Catalyst, Problem
from lifeloom.search.catalysis.tables import CHILD, MOST_CELLS, NOBODY, OVERFLOW, Node
from lifeloom.search.errors import GaveUp, verify

MOST_GENERATIONS = 2_000
"""The most generations that a reaction may be run for."""

_NODES_PER_ROUND = 128
"""The threads share this many nodes at a time. It is fixed, so that the order of results is too."""
_BATCHES_PER_ROUND = 64
"""The threads verify this many batches of results at a time, so that the first results do not wait long."""
_BYTES_PER_NODE = 400
"""The memory that a node takes while it waits to be expanded."""
_HASH = np.dtype("V16")
"""A hash has 128 bits, so that two different results never have the same one in practice."""


def catalysts(
    active: Pattern | World | Grid,
    catalysts: Catalyst | Iterable[Catalyst],
    count: int = 1,
    generations: int = 100,
    *,
    recovery: int = 8,
    **options: Unpack[SearchOptions],
) -> Results:
    """Return an iterator of `active` with `count` still lifes, each of which is touched and recovers.

    The still lifes are any of `catalysts`, which are names or patterns, in any orientation. At the start,
    none is next to a live cell of `active` or of another catalyst.

    A catalyst is whole while its cells are alive and all the cells next to them are dead. It is touched when
    it first is not whole, or prevents a birth next to it; that is judged with only the catalysts that are
    touched before it in place. It recovers if it is whole after `generations` generations, and until then
    is never broken for more than `recovery` generations in a row.

    Results that differ only in catalysts that make no difference to the last generation count as one.
    The seed has no effect on this search.
    """
    active = given_on_plane(active, "the active pattern")
    whole_number(active.population, "the active pattern's population", most=MOST_CELLS)
    count = whole_number(count, "the number of catalysts", 1, MOST_CATALYSTS)
    generations = whole_number(generations, "the number of generations", 1, MOST_GENERATIONS)
    recovery = min(whole_number(recovery, "the recovery time", 0), generations)
    budget = Budget(options)
    problem = Problem(active, catalysts, count, generations)
    budget.check_fits(problem.workspace_bytes)
    return budget.timed(_search(problem, recovery, budget))


def _search(problem: Problem, recovery: int, budget: Budget) -> Results:
    with budget.paused():
        search = _Search(problem, recovery, budget)
    yield from search.results()


class _Search:
    """One search for catalysts, with its memory and its compiled loops."""

    def __init__(self, problem: Problem, recovery: int, budget: Budget) -> None:
        self._problem = problem
        self._budget = budget
        self._tables = problem.tables(recovery)
        self._contacts = problem.contacts()
        self._history = problem.history()
        self._symmetries = problem.symmetries()
        # Half of the memory is left for the nodes and the results.
        self._threads = useful_threads(
            budget.threads, budget.memory // (2 * problem.workspace_bytes)
        )
        self._workspaces = [problem.new_workspace() for _ in range(self._threads)]
        self._root = Node(np.zeros(0, np.int64), 0, 0, problem.generations, NOBODY)
        # These calls have nothing to do but compile the loops.
        self._expand(0, self._root._replace(ends_at=0))
        self._keys(0, np.zeros((0, problem.count), np.int64))

    def results(self) -> Results:
        """Yield the verified results, without duplicates."""
        budget, stack = self._budget, [self._root]
        seen: set[bytes] = set()
        memory = self._threads * self._problem.workspace_bytes
        while stack:
            budget.message = f"{len(seen):,} found, {len(stack):,} partial results waiting"
            budget.check_memory(memory + len(stack) * _BYTES_PER_NODE)
            nodes = [stack.pop() for _ in range(min(len(stack), _NODES_PER_ROUND))]
            expanded = budget.map(self._expand, nodes, self._threads)
            stack += reversed([child for children, _ in expanded for child in children])
            found = [placed for _, results in expanded for placed in results]
            for placed, keys in self._verified(found):
                new = []
                for index, key in enumerate(keys):
                    if key not in seen:
                        seen.add(key)
                        memory += len(key) + BYTES_PER_KEY
                        new.append(index)
                if new:
                    for result in self._problem.patterns_of(self._tables, placed[new]):
                        budget.poll()
                        yield result

    def _verified(self, results: list[Array]) -> Iterator[tuple[Array, list[bytes]]]:
        """Yield the placements and the keys of each batch of some results."""
        placed, size = np.array(results), results_per_batch(self._problem.count)
        batches = [placed[start : start + size] for start in range(0, len(placed), size)]
        for start in range(0, len(batches), _BATCHES_PER_ROUND):
            part = batches[start : start + _BATCHES_PER_ROUND]
            yield from zip(part, self._budget.map(self._keys, part, self._threads), strict=True)

    def _expand(self, thread: int, node: Node) -> tuple[list[Node], list[Array]]:
        """Run some children of a node. Return the nodes that are left to expand, and the results."""
        tables, workspace = self._tables, self._workspaces[thread]
        memory = workspace.node_memory
        listed, has_more = find_children(tables, self._contacts, self._history, memory, node)
        run, kept = run_children(tables, workspace, node, _checked(listed))
        has_more |= _checked(run) < listed
        rest = [node._replace(children_run=node.children_run + run)] if has_more else []
        if not kept:
            return rest, []
        records = as_records(memory.children, CHILD)[workspace.kept[:kept]]
        placed = np.empty((kept, len(node.placed) + 1), np.int64)
        placed[:, :-1], placed[:, -1] = node.placed, records["placement"]
        if len(node.placed) + 1 == tables.catalysts:
            return rest, list(placed)
        runs = records[["touched_at", "ends_at", "failing"]].tolist()
        children = [
            Node(each, node.first_touched_at or touched_at, touched_at, ends_at, failing)
            for each, (touched_at, ends_at, failing) in zip(placed, runs, strict=True)
        ]
        return children + rest, []

    def _keys(self, thread: int, results: Array) -> list[bytes]:
        """Verify some results, and return a key for each that is the same for those that count as one."""
        hashes = np.zeros((len(results), len(self._symmetries), 2), np.int64)
        batch = self._workspaces[thread].batch
        recovered = hash_results(self._tables, batch, results, self._symmetries, hashes)
        verify(_checked(recovered) == len(results))
        return [min(images) for images in hashes.view(_HASH)[:, :, 0].tolist()]


def _checked(count: int) -> int:
    """Return the count that a compiled loop gave, or give up if a reaction grew too large."""
    if count == OVERFLOW:
        raise GaveUp(f"gave up as a reaction grew past {MOST_CELLS:,} cells; try fewer generations")
    return count
