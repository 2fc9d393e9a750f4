"""The engine for patterns whose streams of spaceships pass each other: Goucher's StreamLife.

Where two streams pass in opposite directions, HashLife meets each of their relative offsets as a new square.
StreamLife holds the cells in two *layers*, which are quadtrees in one store and have no cell in common. The
second layer has the ships that go backward (north, west, north-west or north-east), and the first has all
else. Wherever `lanes` proves that the layers of a square cannot touch, each is stepped alone, so its results
serve again at every offset. Elsewhere the result is cached for the pair of layers.

A new or edited cell starts in the first layer, and `base_case` moves ships to the second as they are stepped.
At the memory limit, garbage collection drops all cached results. The step under way keeps its progress, which
is on the call stack. StreamLife runs on one thread.
"""

from dataclasses import dataclass, field, replace

from lifeloom.cells import Blocks, Box, Quadtree, Sample, Viewport
from lifeloom.cells.blocks.merging import EITHER
from lifeloom.cells.quadtree.nodes import LEAVES
from lifeloom.cells.quadtree.rebuilding import combined
from lifeloom.cells.quadtree.store import NodeStore
from lifeloom.engines.base import Resources, circuit_phases
from lifeloom.engines.hashlife.kernel import leaf_kernel, square_kernel
from lifeloom.engines.hashlife.quadtree_engine import QuadtreeEngine
from lifeloom.engines.hashlife.recursion import ENTRIES_PER_NODE
from lifeloom.engines.hashlife.stack import ENTRIES_PER_LEVEL, CallStack, root_level_for
from lifeloom.engines.streamlife import loops
from lifeloom.engines.streamlife.base_case import BaseCase
from lifeloom.engines.streamlife.forecast import share_of_passing_ships
from lifeloom.engines.streamlife.lanes import LaneFinder, new_lane_store
from lifeloom.engines.streamlife.loops import Limits, Requests
from lifeloom.engines.streamlife.results import RESULT_BYTES, ResultTable
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.rules.circuit import relative_step_cost
from lifeloom.runtime.lazy import lazy

_SLICE_PARTS = 2**18
"""This many layers of parts are made between two checks for Ctrl-C."""
_SLICE_ENTRIES = 2**14
"""A slice adds up to about this many entries to the store, and as many results to the table."""
_ENTRIES_PER_LANES = 16
"""A slice may intern one new set of lanes for each of this many entries that it may add."""
_MAX_BATCH_PAIRS = 32
"""A call works on at most this many pairs at once."""
_BYTES_PER_BATCH_PAIR = 2**19
"""The memory limit must allow this many bytes for each pair of a batch."""

# These are the costs of a slice, a level of the root, a layer of a part, a new entry or result, a base case,
# and a new list of lanes, in tile steps.
_SLICE_WORK = 2000
_LEVEL_WORK = 40
_PART_WORK = 0.6
_ENTRY_WORK = 1.2
_BASE_CASE_WORK = 8
_LANES_WORK = 80

_NO_STACK = CallStack.empty(0, 2)
_NO_REQUESTS = Requests.for_step(_NO_STACK)


@dataclass(frozen=True)
class _State:
    """The fields that change together. They are replaced in one assignment, which Ctrl-C cannot split."""

    layers: tuple[Quadtree, ...]
    generation: int
    results: ResultTable = field(default_factory=ResultTable)
    lanes: NodeStore = field(default_factory=new_lane_store)
    step: int = 0
    """The length in generations of the step that `stack` is computing, or 0 if no step is under way."""
    stack: CallStack = _NO_STACK
    requests: Requests = _NO_REQUESTS

    @lazy
    def cells(self) -> Quadtree:
        """The cells of both layers, as one tree."""
        first, second = self.layers
        return combined(first, second, EITHER) if second.root else first

    @property
    def store(self) -> NodeStore:
        """The store of both layers."""
        return self.layers[0].store

    @property
    def bytes(self) -> int:
        """An upper bound on the memory that the state's nodes, results and lanes take."""
        return self.store.bytes + RESULT_BYTES * len(self.results) + self.lanes.bytes

    @property
    def entry_bytes(self) -> int:
        """The most bytes that one more entry takes, with one result and its share of lanes."""
        return self.store.leaf_bytes + RESULT_BYTES + self.lanes.leaf_bytes // _ENTRIES_PER_LANES

    def without_step(self) -> "_State":
        """Return this state with no step under way."""
        return _State(self.layers, self.generation, self.results, self.lanes)


class StreamLife(QuadtreeEngine):
    """The engine that holds the unbounded plane as two quadtrees, for ships that go opposite ways."""

    _state: _State
    width_apart = 0
    """The total width of the squares whose layers have been stepped apart, in units of 32 cells."""

    @classmethod
    def can_run(cls, setting: Setting) -> bool:
        """Return whether the surface is the plane, and the rule has two states, no B0 and no aging."""
        if not super().can_run(setting) or setting.hides_background:
            return False
        return setting.effective_rule.planes == 1

    @classmethod
    def has_small_leaves(cls, setting: Setting) -> bool:
        """Return False, since the leaves have 16 x 16 cells under every rule."""
        return False

    @classmethod
    def share_saved(cls, store: NodeStore, rows: range, setting: Setting) -> float:
        """Return about what fraction of some rows of HashLife's nodes StreamLife would not need."""
        return share_of_passing_ships(store.arrays, rows, *circuit_phases(setting.phases))

    def __init__(self, pattern: PatternData, resources: Resources) -> None:
        super().__init__(resources)
        (rule,) = circuit_phases(pattern.setting.phases)
        tree = Quadtree.of(pattern.cells)
        self._state = _State((tree, replace(tree, root=0)), pattern.generation)
        self._resources.require(self._state.bytes)
        self._kernels = leaf_kernel(1, rule).compiled(), square_kernel(rule)
        self._base = BaseCase.of(*self._kernels)
        self.effort = relative_step_cost(rule)
        self._batch_size = 2 * max(min(_MAX_BATCH_PAIRS, resources.cap // _BYTES_PER_BATCH_PAIR), 1)
        self.progress_at_collections: list[float] = []
        """The fraction of the present step that was done at each garbage collection in that step."""

    @property
    def population(self) -> int:
        return sum(layer.population for layer in self._state.layers)

    @property
    def bounding_box(self) -> Box | None:
        first, second = (layer.bounding_box for layer in self._state.layers)
        return first.union(second) if first and second else first or second

    @property
    def extent(self) -> Box | None:
        return self.bounding_box

    def advance(self, generations: int) -> None:
        state = self._state
        if state.step != generations:
            state = self._begin_step(generations)

        # A slice can overshoot its limits by this margin: a return, the call that follows, and one proof.
        margin = 2 * ENTRIES_PER_NODE * self._batch_size
        state = self._with_room(state, 2 * margin)
        store, results = state.store, state.results
        used_before, results_before = store.arrays.used.copy(), len(results)
        entries, lists_before = sum(used_before.tolist()), state.lanes.arrays.used.item(LEAVES)
        allowed = (self._resources.cap - state.bytes) // state.entry_bytes
        room = max(min(_SLICE_ENTRIES, allowed // 2, entries), 2 * margin)
        store.reserve(room)
        results.reserve(room)
        finder = LaneFinder.of(state.lanes, room // _ENTRIES_PER_LANES, self._base.stepper)
        limits = Limits(_SLICE_PARTS, entries + room - margin, results_before + room - margin)

        # Should Ctrl-C come just as the last slice ends, the stack must not be run again.
        self._state = state.without_step()
        stack, requests = state.stack, state.requests
        finished, parts, base_cases, width_apart = loops.run_slice(
            store.arrays, results.arrays, stack, requests, finder, self._base, limits
        )
        new_nodes, new_leaves = (store.arrays.used - used_before).tolist()
        self.novelty = new_leaves / (new_nodes + 1)
        self.width_apart += width_apart
        self.work += (
            _SLICE_WORK
            + _PART_WORK * parts
            + _ENTRY_WORK * (new_nodes + new_leaves + len(results) - results_before)
            + _BASE_CASE_WORK * self.effort * base_cases
            + _LANES_WORK * (state.lanes.arrays.used.item(LEAVES) - lists_before)
        )
        if finished:
            roots = stack.parts[-1, :2].tolist()
            layers = tuple(Quadtree(store, root, stack.root_level - 1) for root in roots)
            state = _State(layers, state.generation + generations, results, state.lanes)
        self._state = state
        self.progress = state.stack.fraction_done(state.step, state.requests.counts)

    def _begin_step(self, generations: int) -> _State:
        """Return the state with a call stack that is set up for a new step."""
        level = max(root_level_for(layer, generations) for layer in self._state.layers)
        state = self._with_room(self._state.without_step(), 2 * ENTRIES_PER_LEVEL * level)
        stack = CallStack.for_step(state.layers, level, generations, 0, self._batch_size)
        self.work += _LEVEL_WORK * level
        self.progress, self.progress_at_collections = 0, []
        return replace(state, step=generations, stack=stack, requests=Requests.for_step(stack))

    def _with_room(self, state: _State, entries: int) -> _State:
        """Return the state with room for `entries` more entries, after collecting garbage if need be."""
        needed = entries * state.entry_bytes
        if state.bytes + needed > self._resources.cap:
            self.progress_at_collections.append(self.progress)
            stack, layers = state.stack.collected(state.layers, "none")
            fresh = _State(tuple(layers), state.generation)
            self._state = state = replace(
                fresh, step=state.step, stack=stack, requests=state.requests
            )
            self._require_after_collection(state.bytes + needed)
        state.store.reserve(entries)
        return state

    def blocks(self, region: Box) -> Blocks:
        first, second = (layer.to_blocks(region) for layer in self._state.layers)
        return first.combined(second, EITHER)

    def code(self, x: int, y: int) -> int:
        return max(layer.code(x, y) for layer in self._state.layers)

    def write(self, blocks: Blocks, erase: bool = False) -> None:
        state = self._with_room(self._state.without_step(), len(blocks.keys))
        first, second = state.layers
        layers = first.written(blocks, erase), second.written(blocks, erase=True)
        self._state = replace(state, layers=layers)

    def sample(self, viewport: Viewport) -> Sample:
        sample = Sample.blank(viewport)
        for layer in self._state.layers:
            layer.add_to(sample)
        return sample
