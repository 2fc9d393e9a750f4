"""The engine for regular patterns and distant generations: Gosper's HashLife.

The plane is a quadtree in which each distinct square exists once, and remembers its own future
(`recursion`). A pattern that repeats itself in space or time is then worked out only once. A step
leaves the tree as it is until the new root is complete. At the memory cap, all that the root and the
stack do not lead to is dropped, in the middle of a step if need be.
"""

from dataclasses import dataclass, replace

import numpy as np

from lifeloom.cells import Blocks, Box, Quadtree, Sample, Viewport
from lifeloom.cells.store import LEAF_BYTES, MOST_ENTRIES, NODE_BYTES
from lifeloom.engines import recursion
from lifeloom.engines.engine import Engine, Resources
from lifeloom.engines.recursion import FIELDS, IDS, MOVES, POSITION, ROOM_FOR_A_TURN, THIRTEEN
from lifeloom.kernels.leaf import leaf_kernel
from lifeloom.native import Array
from lifeloom.pattern import Pattern
from lifeloom.rules.circuit import Circuit

SLICE_TURNS = 2**14
"""The stack frames that are visited between looks at Ctrl-C."""


@dataclass(frozen=True)
class _State:
    """All that changes together, so that one assignment changes it."""

    tree: Quadtree
    generation: int
    step: int = 0
    """The generations that `stack` is on its way to."""
    stack: Array | None = None


class HashLife(Engine):
    """The unbounded plane, as a quadtree."""

    def __init__(self, pattern: Pattern, resources: Resources) -> None:
        cells = pattern.cells
        tree = cells.detached() if isinstance(cells, Quadtree) else Quadtree().written(cells)
        self._resources = replace(resources, memory=min(resources.cap, MOST_ENTRIES * NODE_BYTES))
        self._resources.require(tree.store.bytes)
        self._kernel = leaf_kernel(Circuit(pattern.rule))
        self._state = _State(tree, pattern.generation)

    @property
    def tree(self) -> Quadtree:
        """The cells, still in the engine's store."""
        return self._state.tree

    @property
    def generation(self) -> int:
        return self._state.generation

    @property
    def population(self) -> int:
        return self.tree.population

    @property
    def bounding_box(self) -> Box | None:
        return self.tree.bounding_box

    def advance(self, generations: int) -> None:
        stack = self._state.stack
        if stack is None or self._state.step != generations:
            stack = self._begin(generations)
        room = self._make_room(ROOM_FOR_A_TURN)
        state = self._state
        stack = stack if state.stack is None else state.stack
        # Should Ctrl-C come just as the last slice ends, the stack must not be run again.
        self._state = _State(state.tree, state.generation)
        if recursion.proceed(
            state.tree.store.tables, stack, self._kernel.addresses[0], room, SLICE_TURNS
        ):
            tree = Quadtree(state.tree.store, int(stack[-1, THIRTEEN - 1]), len(stack) - 3)
            self._state, self.progress = _State(tree, state.generation + generations), 0.0
        else:
            self._state, self.progress = state, _fraction_done(stack)

    def _begin(self, generations: int) -> Array:
        # The root's centre must hold all that the pattern can grow into.
        level = max(self.tree.snug_level(), generations.bit_length() + 1) + 2
        self._state = _State(self.tree, self.generation)
        self._make_room(6 * level)
        root = self.tree.at_level(level).root
        self.tree.store.reserve(level + 1)
        stack = np.zeros((level + 2, FIELDS), np.uint32)
        digits = np.frombuffer(generations.to_bytes(level // 8 + 1, "little"), np.uint8)
        recursion.begin(
            self.tree.store.tables, stack, root, np.unpackbits(digits, bitorder="little")
        )
        self._state = replace(self._state, step=generations, stack=stack)
        return stack

    def _make_room(self, entries: int) -> int:
        """Make sure of room for some entries. Gives how many there is room for."""
        cap, needed = self._resources.cap, entries * LEAF_BYTES
        if self.tree.store.bytes + needed > cap:
            state = self._collected(keep_results=True)
            if state.tree.store.bytes + needed > cap // 2:
                self._state = state
                state = self._collected(keep_results=False)
            self._state = state
            # With less than a tenth to spare, collecting would be all that it did.
            self._resources.require((state.tree.store.bytes + needed) * 10 // 9)
        store = self.tree.store
        store.reserve(entries)
        return min(store.room, (cap - store.bytes) // LEAF_BYTES)

    def _collected(self, keep_results: bool) -> _State:
        state = self._state
        stack = np.zeros((0, FIELDS), np.uint32) if state.stack is None else state.stack.copy()
        if len(stack):
            stack[: stack[-1, MOVES], : THIRTEEN + 1] = (
                0  # the frames below the present one are stale
            )
        roots = np.append(stack[:, :IDS], state.tree.root)
        store, roots = state.tree.store.collected(roots, keep_results)
        stack[:, :IDS] = roots[:-1].reshape(-1, IDS)
        tree = Quadtree(store, int(roots[-1]), state.tree.level)
        return replace(state, tree=tree, stack=stack if len(stack) else None)

    def cells(self) -> Quadtree:
        return self.tree.detached()

    def blocks(self, region: Box) -> Blocks:
        return self.tree.blocks(region)

    def age(self, x: int, y: int) -> int:
        return int(self.tree.is_alive(x, y))

    def write(self, blocks: Blocks, alive: bool) -> None:
        self._state = _State(self.tree.written(blocks, alive), self.generation)

    def sample(self, viewport: Viewport) -> Sample:
        sample = Sample.blank(viewport)
        self.tree.add_to(sample)
        return sample


def _fraction_done(stack: Array) -> float:
    """A rough measure of progress: how many of the occupied squares of the top frames are done."""
    done, weight = 0.0, 1.0
    for frame in stack[-2 : max(int(stack[-1, MOVES]) - 1, len(stack) - 12, 0) : -1].tolist():
        position = frame[POSITION]
        if frame[recursion.PARTIAL] and not frame[recursion.BIT]:  # its first half is no work
            done, weight = done + weight * max(position - 9, 0) / 4, weight / 4
        else:
            done, weight = done + weight * position / THIRTEEN, weight / THIRTEEN
    return done
