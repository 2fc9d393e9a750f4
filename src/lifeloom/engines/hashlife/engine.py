"""The engine for regular patterns and distant generations: Gosper's HashLife.

The plane is a quadtree in which each distinct square exists once, and remembers its own future
(`loops`). A pattern that repeats itself in space or time is then worked out only once. A step
leaves the tree as it is until the new root is complete. At the memory cap, all that the root and the
stack do not lead to is dropped, in the middle of a step if need be.

Under a rule of two phases, all that is remembered starts from an even generation. So a step from an odd
one begins with a single generation.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lifeloom.cells import Blocks, Box, Quadtree, Sample, Viewport
from lifeloom.cells.nodes import CHUNK
from lifeloom.cells.store import MOST_ENTRIES, NODE_BYTES, Results
from lifeloom.engines.base import Engine, Resources, circuits
from lifeloom.engines.hashlife import loops
from lifeloom.engines.hashlife.kernel import leaf_kernel
from lifeloom.engines.hashlife.leaf_size import FineGrain, Grain
from lifeloom.engines.hashlife.loops import (
    BATCH,
    BIT,
    ENTRIES_PER_SQUARE,
    HANDED_DOWN,
    MARKER,
    PARTIAL,
    SCANNED,
    SECOND_HALF,
    CallStack,
)
from lifeloom.engines.hashlife.parallel import Crew, Turnout
from lifeloom.model.pattern_data import PatternData
from lifeloom.rules.circuit import Circuit, effort, gates
from lifeloom.runtime.lazy import lazy
from lifeloom.runtime.threads import run_tasks, signals_deferred, useful_threads

SLICE_PARTS = 2**17
"""How much of a step is done between looks at Ctrl-C."""
_SLICE_ENTRIES = 2**13
"""About how many it adds."""
LARGEST_BATCH = 32
MOST_COARSE_GATES = 250
"""A rule of several planes that costs more gets the fine grain."""

# The work of each, in steps of a tile: a call, a level of its root, a part, a new entry, a base case.
_CALL, _LEVEL, _PART, _ENTRY, _BASE_CASE = 1200, 20, 0.3, 1.2, 3.5

_NO_STACK = CallStack.empty(0, 1)
(_ALONE,) = Crew.of(1, 0)
_SHARED_SLICE_PARTS = 4 * SLICE_PARTS
_BYTES_A_THREAD = 2**22


@dataclass(frozen=True)
class _State:
    """All that changes together, so that one assignment changes it."""

    tree: Quadtree
    """The loops' own, in the terms of `grain`."""
    grain: Grain
    generation: int
    step: int = 0
    """The generations that `stack` is on its way to."""
    stack: CallStack = _NO_STACK

    @lazy
    def cells(self) -> Quadtree:
        """The world's."""
        return self.grain.outer(self.tree)

    @property
    def bytes(self) -> int:
        """A bound on the memory that it takes."""
        return self.tree.store.bytes + self.grain.bytes

    def at_rest(self) -> "_State":
        """The same, with no step under way."""
        return _State(self.tree, self.grain, self.generation)


class HashLife(Engine):
    """The unbounded plane, as a quadtree."""

    novelty = 0.0
    """How many new leaves the last slice of work met for each new node. Fine leaves are too few to
    tell anything, so there it counts the new squares of four."""

    def __init__(self, moment: PatternData, resources: Resources) -> None:
        self._phases = phases = circuits(moment.setting.phases)
        tree = Quadtree.of(moment.content, phases[0].planes)
        self._resources = replace(resources, memory=min(resources.cap, MOST_ENTRIES * NODE_BYTES))
        self._resources.require(tree.store.bytes)
        grain = FineGrain(tree.store) if is_costly(phases[0]) else Grain()
        self._kernel, self.effort = leaf_kernel(grain.scale, *phases), effort(phases[0])
        self._base_effort = self.effort / grain.scale**3
        self._surcharge = max(round(self._base_effort) - 1, 0)
        self._batch = max(min(LARGEST_BATCH, resources.cap >> 18), 1)
        self._is_long = False  # whether the last slice was busy, and left more to do
        self._turnout = Turnout()
        self._state = _State(grain.inner(tree), grain, moment.generation)
        self._resources.require(self._state.bytes)

    @property
    def tree(self) -> Quadtree:
        """The cells, still in the engine's store."""
        return self._state.cells

    @property
    def generation(self) -> int:
        return self._state.generation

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
        state, kernel, threads = self._state, self._kernel, 1
        if phase := state.generation % len(self._phases):
            generations, kernel = 1, leaf_kernel(state.grain.scale, self._phases[phase])
        if state.step != generations:
            state = self._begun(generations, phase)
        elif self._is_long and self._turnout.is_due():
            threads = useful_threads(self._resources.threads, self._resources.cap / _BYTES_A_THREAD)
        margin = threads * (ENTRIES_PER_SQUARE * self._batch + 4 * CHUNK * (threads > 1))
        state = self._with_room(state, margin, threads)
        store = state.tree.store
        allowed, before = (
            (self._resources.cap - state.bytes) // store.leaf_bytes,
            store.tables.used.copy(),
        )
        # Nearly full leaves would cut every slice short, even if only nodes were being added.
        store.reserve(min(threads * _SLICE_ENTRIES, allowed // 4, int(before.sum())), threads)
        last = int(before.sum()) + min(store.room, allowed) - margin
        # Should Ctrl-C come just as the last slice ends, the stack must not be run again.
        self._state = state.at_rest()
        finished, parts, bases = zip(
            *self._slice(state, kernel.addresses[0], last, threads), strict=True
        )
        self._account(parts, sum(bases), *(store.tables.used - before).tolist())
        self._is_long = not finished[0] and sum(parts) > SLICE_PARTS // 16
        if finished[0]:
            tree = Quadtree(store, int(state.stack.parts[-1, 0]), len(state.stack.calls) - 3)
            state = _State(tree, state.grain, state.generation + generations)
        self._state = state
        self.progress = _fraction_done(state.stack, state.step * state.grain.scale)

    def _slice(
        self, state: _State, kernel: int, last: int, threads: int
    ) -> list[tuple[bool, int, int]]:
        """What `proceed` gives on each thread."""
        tables, stack = state.tree.store.tables, state.stack
        if threads == 1:
            return [
                loops.proceed(tables, stack, _ALONE, kernel, last, SLICE_PARTS, self._surcharge)
            ]
        stacks = [stack, *(stack.for_a_helper() for _ in range(1, threads))]
        crews, results = Crew.of(threads, self._batch), [(False, 0, 0)] * threads

        def work(_: int, thread: int) -> None:
            own = tables.for_a_thread(), stacks[thread], crews[thread]
            results[thread] = loops.proceed(
                *own, kernel, last, _SHARED_SLICE_PARTS, self._surcharge
            )

        with signals_deferred():
            run_tasks(work, range(threads), threads)
        self._turnout.note([parts for _, parts, _ in results])
        return results

    def _account(self, parts: Sequence[int], bases: int, nodes: int, leaves: int) -> None:
        """Add up a slice. What threads do side by side counts as the share of the busiest."""
        self.novelty = (leaves if self._state.grain.scale == 1 else bases) / (nodes + 1)
        work = (
            _PART * sum(parts) + _ENTRY * (nodes + leaves) + _BASE_CASE * self._base_effort * bases
        )
        self.work += _CALL + work * (max(parts) + 1) / (sum(parts) + 1)

    def _begun(self, generations: int, phase: int) -> _State:
        # The root's centre must hold all that the pattern can grow into.
        step = generations * self._state.grain.scale
        level = max(self._state.tree.snug_level(), step.bit_length() + 1) + 2
        state = self._with_room(self._state.at_rest(), 6 * level)
        tree = state.tree
        root, stack = tree.at_level(level).root, CallStack.empty(level, self._batch)
        digits = np.frombuffer(step.to_bytes(level // 8 + 1, "little"), np.uint8)
        loops.begin(tree.store.tables, stack, root, np.unpackbits(digits, bitorder="little"), phase)
        self.work += _LEVEL * level
        return replace(state, step=generations, stack=stack)

    def _with_room(self, state: _State, entries: int, threads: int = 1) -> _State:
        """The same state, collected if need be, in a store that has room for more entries."""
        cap, needed = self._resources.cap, entries * state.tree.store.leaf_bytes
        if state.bytes + needed > cap:
            self._state = state = _collected(state, "all")
            if state.bytes + needed > cap // 2:
                self._state = state = _collected(state, "of roots")
            # With less than a tenth to spare, collecting would be all that it did.
            self._resources.require((state.bytes + needed) * 10 // 9)
        state.tree.store.reserve(entries, threads)
        return state

    def cells(self) -> Quadtree:
        return self.tree.detached()

    def blocks(self, region: Box) -> Blocks:
        return self.tree.blocks(region)

    def code(self, x: int, y: int) -> int:
        return self.tree.code(x, y)

    def write(self, blocks: Blocks, erase: bool = False) -> None:
        entries = len(blocks.keys) * self._state.grain.scale**2
        state = self._with_room(self._state.at_rest(), entries)
        self._state = replace(state, tree=state.grain.inner(state.cells.written(blocks, erase)))

    def sample(self, viewport: Viewport) -> Sample:
        sample = Sample.blank(viewport)
        self.tree.add_to(sample)
        return sample


def is_costly(circuit: Circuit) -> bool:
    """Whether a rule gets the fine grain."""
    return circuit.planes > 1 and gates(circuit) > MOST_COARSE_GATES


def _collected(state: _State, results: Results) -> _State:
    """A state whose store has only what its root and its stack lead to."""
    stack = CallStack(*(array.copy() for array in state.stack))
    for level, call in enumerate(stack.calls.tolist()):  # drop what earlier batches left behind
        batch = call[BATCH] if level >= stack.level[0] else 0
        stack.memos[level, batch:] = stack.parts[
            level, batch * (4 if call[SECOND_HALF] else 9) :
        ] = 0
    root = np.array([state.tree.root], np.uint32)
    holders = [root, stack.calls[:, : MARKER + 1], stack.memos, stack.parts]
    store, ids = state.tree.store.collected(np.concatenate(holders, axis=None), results)
    for holder in holders:
        holder[:], ids = ids[: holder.size].reshape(holder.shape), ids[holder.size :]
    tree = Quadtree(store, int(root[0]), state.tree.level)
    return replace(state, tree=tree, grain=state.grain.moved_to(store), stack=stack)


def _fraction_done(stack: CallStack, step: int) -> float:
    """How much of a step is done, from how far each call is through its generations and parts."""
    done, weight = 0.0, 1.0
    for level in range(len(stack.calls) - 2, stack.level[0] - 1, -1):
        call = stack.calls[level].tolist()
        half = 1 << level - 3
        first = call[BIT] * half / (step % (2 * half) or 1) if call[PARTIAL] else 1 / 2
        if call[SECOND_HALF]:
            done, weight = done + weight * first, weight * (1 - first) / (4 * call[BATCH])
        else:
            weight *= first / (9 * call[BATCH])
        done += weight * call[HANDED_DOWN]
        weight *= call[SCANNED] - call[HANDED_DOWN]
        if weight < 1e-4:
            break
    return done
