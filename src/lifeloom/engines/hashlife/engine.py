"""The engine for regular patterns and distant generations: Gosper's HashLife.

The plane is a quadtree in which each distinct square is one node, and each node caches its own future (see
`recursion`). A pattern that repeats itself in space or time is then computed only once. A step leaves the
tree unchanged until the new root is complete. At the memory limit, garbage collection drops every node that
neither the root nor the call stack leads to, in the middle of a step if need be.

Under a rule of two phases, all cached results start from an even generation. So a step from an odd
generation begins with a single generation.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lifeloom.cells import Blocks, Box, Quadtree, Sample, Viewport
from lifeloom.cells.quadtree.nodes import CHUNK
from lifeloom.cells.quadtree.store import KeptResults
from lifeloom.engines.base import Resources, circuit_phases
from lifeloom.engines.hashlife import loops
from lifeloom.engines.hashlife.kernel import leaf_kernel
from lifeloom.engines.hashlife.leaf_size import NormalLeaves, SmallLeaves
from lifeloom.engines.hashlife.parallel import Backoff, Mailboxes
from lifeloom.engines.hashlife.quadtree_engine import QuadtreeEngine
from lifeloom.engines.hashlife.recursion import ENTRIES_PER_NODE, FULL_BASE_STEP
from lifeloom.engines.hashlife.stack import ENTRIES_PER_LEVEL, CallStack, root_level_for
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.rules.circuit import Circuit, count_gates, relative_step_cost
from lifeloom.runtime.lazy import lazy
from lifeloom.runtime.threads import run_tasks, signals_deferred, useful_threads

SLICE_PARTS = 2**17
"""One thread does this many parts (see `recursion`) between two checks for Ctrl-C."""
MAX_BATCH_SIZE = 64
"""A call works on at most this many nodes at once."""
MAX_NORMAL_LEAF_GATES = 250
"""A rule that has several planes and more gates than this gets small leaves."""

_SHARED_SLICE_PARTS = 4 * SLICE_PARTS
"""Each thread does up to this many parts in a slice that threads share."""
_MIN_PARTS_TO_SHARE = SLICE_PARTS // 16
"""A slice is shared only if the slice before it did more than this many parts."""
_SLICE_ENTRIES = 2**13
"""One thread adds about this many entries to the store in a slice."""
_BYTES_PER_THREAD = 2**22
"""The memory limit must allow this many bytes for each thread that is used."""
_BYTES_PER_BATCH_NODE = 2**18
"""The memory limit must allow this many bytes for each node of a batch."""

# These are the costs of a slice, a level of the root, a part, a new entry and a base case, in tile steps.
_SLICE_WORK = 1200
_LEVEL_WORK = 20
_PART_WORK = 0.3
_ENTRY_WORK = 1.2
_BASE_CASE_WORK = 3.5

_NO_STACK = CallStack.empty(0, 1)
(_NO_SHARING,) = Mailboxes.for_threads(1, 0)


@dataclass(frozen=True)
class _State:
    """The fields that change together. They are replaced in one assignment, which Ctrl-C cannot split."""

    tree: Quadtree
    """The working tree, on which the compiled loops run. `leaf_size` converts it to and from the cells."""
    leaf_size: NormalLeaves
    generation: int
    step: int = 0
    """The length in generations of the step that `stack` is computing, or 0 if no step is under way."""
    stack: CallStack = _NO_STACK

    @lazy
    def cells(self) -> Quadtree:
        """The cells of the world, as a tree with normal leaves."""
        return self.leaf_size.to_cells(self.tree)

    @property
    def bytes(self) -> int:
        """An upper bound on the memory that the state's stores take."""
        return self.tree.store.bytes + self.leaf_size.bytes

    def without_step(self) -> "_State":
        """Return this state with no step under way."""
        return _State(self.tree, self.leaf_size, self.generation)


class HashLife(QuadtreeEngine):
    """The engine that holds the unbounded plane as a quadtree, and can leap to distant generations."""

    _state: _State

    @classmethod
    def has_small_leaves(cls, setting: Setting) -> bool:
        """Return whether a rule is so costly to step that HashLife uses small leaves, of 4 x 4 cells."""
        return _needs_small_leaves(circuit_phases(setting.phases)[0])

    def __init__(self, pattern: PatternData, resources: Resources) -> None:
        super().__init__(resources)
        self._phases = phases = circuit_phases(pattern.setting.phases)
        tree = Quadtree.of(pattern.cells, phases[0].planes)
        self._resources.require(tree.store.bytes)
        leaf_size = SmallLeaves(tree.store) if _needs_small_leaves(phases[0]) else NormalLeaves()
        self._kernel = leaf_kernel(leaf_size.scale, *phases)
        self.effort = relative_step_cost(phases[0])
        self._base_case_effort = self.effort / leaf_size.scale**3
        self._parts_per_base_case = max(round(self._base_case_effort) - 1, 0)
        self._batch_size = max(min(MAX_BATCH_SIZE, resources.cap // _BYTES_PER_BATCH_NODE), 1)
        self._is_worth_sharing = False  # This is true after a busy slice that left more to do.
        self._backoff = Backoff()
        self._state = _State(leaf_size.to_working_tree(tree), leaf_size, pattern.generation)
        self._resources.require(self._state.bytes)

    @property
    def population(self) -> int:
        return self.tree.population

    @property
    def bounding_box(self) -> Box | None:
        return self.tree.bounding_box

    @property
    def extent(self) -> Box | None:
        return self.tree.extent

    def advance(self, generations: int) -> None:
        state, kernel = self._state, self._kernel
        phase = state.generation % len(self._phases)
        if phase:
            generations = 1
            kernel = leaf_kernel(state.leaf_size.scale, self._phases[phase])
        threads = 1
        if state.step != generations:
            state = self._begin_step(generations, phase)
        elif self._is_worth_sharing and self._backoff.should_share():
            threads = useful_threads(
                self._resources.threads, self._resources.cap / _BYTES_PER_THREAD
            )

        # A slice can overshoot its limit on entries by this margin.
        margin = ENTRIES_PER_NODE * self._batch_size
        if threads > 1:
            margin = threads * (margin + 4 * CHUNK)
        state = self._with_room(state, margin, threads)
        store = state.tree.store
        allowed = (self._resources.cap - state.bytes) // store.leaf_bytes
        used_before = store.arrays.used.copy()
        entries = sum(used_before.tolist())
        # A nearly full table of leaves would cut every slice short, even if only nodes were being added.
        store.reserve(min(threads * _SLICE_ENTRIES, allowed // 4, entries), threads)
        max_entries = entries + min(store.spare_capacity, allowed) - margin

        # Should Ctrl-C come just as the last slice ends, the stack must not be run again.
        self._state = state.without_step()
        finished, parts, base_cases = zip(
            *self._run_slice(state, kernel.addresses[0], max_entries, threads), strict=True
        )
        kernel.charge(sum(base_cases) * FULL_BASE_STEP // state.leaf_size.scale**3)
        self._record_work(parts, sum(base_cases), *(store.arrays.used - used_before).tolist())
        self._is_worth_sharing = not finished[0] and sum(parts) > _MIN_PARTS_TO_SHARE
        if finished[0]:
            tree = Quadtree(store, int(state.stack.parts[-1, 0]), state.stack.root_level - 1)
            state = _State(tree, state.leaf_size, state.generation + generations)
        self._state = state
        step = state.step * state.leaf_size.scale
        self.progress = state.stack.fraction_done(step, state.stack.frames.part_count)

    def _run_slice(
        self, state: _State, kernel: int, max_entries: int, threads: int
    ) -> list[tuple[bool, int, int]]:
        """Run one slice of the step, and return what `loops.run_slice` returned on each thread."""
        tables, stack = state.tree.store.arrays, state.stack
        if threads == 1:
            limits = max_entries, SLICE_PARTS, self._parts_per_base_case
            return [loops.run_slice(tables, stack, _NO_SHARING, kernel, *limits)]
        stacks = [stack, *(stack.for_another_thread() for _ in range(1, threads))]
        mailboxes = Mailboxes.for_threads(threads, self._batch_size)
        results = [(False, 0, 0)] * threads

        def work(_: int, thread: int) -> None:
            own = tables.for_thread(), stacks[thread], mailboxes[thread]
            results[thread] = loops.run_slice(
                *own, kernel, max_entries, _SHARED_SLICE_PARTS, self._parts_per_base_case
            )

        with signals_deferred():
            run_tasks(work, range(threads), threads)
        self._backoff.record([parts for _, parts, _ in results])
        return results

    def _record_work(
        self, parts: Sequence[int], base_cases: int, new_nodes: int, new_leaves: int
    ) -> None:
        """Update the measures of work after a slice. Parallel work counts as the busiest thread's share."""
        new_at_bottom = new_leaves if self._state.leaf_size.scale == 1 else base_cases
        self.novelty = new_at_bottom / (new_nodes + 1)
        work = (
            _PART_WORK * sum(parts)
            + _ENTRY_WORK * (new_nodes + new_leaves)
            + _BASE_CASE_WORK * self._base_case_effort * base_cases
        )
        self.speedup = (sum(parts) + 1) / (max(parts) + 1)
        self.work += _SLICE_WORK + work / self.speedup

    def _begin_step(self, generations: int, phase: int) -> _State:
        """Return the state with a call stack that is set up for a new step."""
        step = generations * self._state.leaf_size.scale
        level = root_level_for(self._state.tree, step)
        state = self._with_room(self._state.without_step(), ENTRIES_PER_LEVEL * level)
        tree = state.tree
        stack = CallStack.for_step([tree], level, step, phase, self._batch_size)
        self.work += _LEVEL_WORK * level
        return _State(tree, state.leaf_size, state.generation, generations, stack)

    def _with_room(self, state: _State, entries: int, threads: int = 1) -> _State:
        """Return the state with room for `entries` more entries, after collecting garbage if need be."""
        cap, needed = self._resources.cap, entries * state.tree.store.leaf_bytes
        if state.bytes + needed > cap:
            self._state = state = _collect_garbage(state, "all")
            if state.bytes + needed > cap // 2:
                self._state = state = _collect_garbage(state, "of roots")
            self._require_after_collection(state.bytes + needed)
        state.tree.store.reserve(entries, threads)
        return state

    def blocks(self, region: Box) -> Blocks:
        return self.tree.to_blocks(region)

    def code(self, x: int, y: int) -> int:
        return self.tree.code(x, y)

    def write(self, blocks: Blocks, erase: bool = False) -> None:
        entries = len(blocks.keys) * self._state.leaf_size.scale**2
        state = self._with_room(self._state.without_step(), entries)
        cells = state.cells.written(blocks, erase)
        self._state = replace(state, tree=state.leaf_size.to_working_tree(cells))

    def sample(self, viewport: Viewport) -> Sample:
        sample = Sample.blank(viewport)
        self.tree.add_to(sample)
        return sample


def _needs_small_leaves(circuit: Circuit) -> bool:
    return circuit.planes > 1 and count_gates(circuit) > MAX_NORMAL_LEAF_GATES


def _collect_garbage(state: _State, results: KeptResults) -> _State:
    """Return a state whose new store has only the nodes that the root and the stack lead to."""
    stack, (tree,) = state.stack.collected([state.tree], results)
    return replace(state, tree=tree, leaf_size=state.leaf_size.moved_to(tree.store), stack=stack)
