"""A batch: as many worlds as a SIMD vector has bits, stepped together."""

import math
from collections import Counter
from functools import lru_cache

import numpy as np

from lifeloom.engines import Progress
from lifeloom.jit import Array, aligned_zeros
from lifeloom.jit.machine import LoadedKernels
from lifeloom.rules import Circuit
from lifeloom.runtime.lazy import lazy
from lifeloom.stacks import loops
from lifeloom.stacks.kernel import CHUNK, compare_kernel, count_kernel, step_kernel
from lifeloom.stacks.loops import BATCH_WORLDS, VECTOR_BYTES
from lifeloom.stacks.rule_bits import Encoding, cases, next_states
from lifeloom.stacks.runner import Runner, Workload
from lifeloom.stacks.stack import Group, Stack, as_index

MAX_VECTORS = 2**22 // VECTOR_BYTES
"""The most vectors in a batch's planes. Larger worlds are faster singly, in bands that fit the cache."""
NEVER = -1
"""What `Batch.steps_until_equal` gives for a world that did not become equal."""

_SLICE_VECTORS = 2**22  # About this many vectors are stepped between two progress reports.
# A B/S rule's own kernel pays off from this many cell updates, and a slower encoding's that much sooner.
_UPDATES_WORTH_COMPILING = 2**32
_LONGEST_RUN = 2**22  # Longer runs go to a `World`, which notices a repeat and skips the rest.
_ROWS_COUNTED = 512  # The populations of at most this many generations are buffered.

# These estimated costs are in nanoseconds.
_BATCH_NS = 60_000
_PACK_VECTOR_NS = BATCH_WORLDS // 6
_STEP_VECTOR_NS = 2


def can_batch(stack: Stack, group: Group) -> bool:
    """Return whether some of an array's worlds can be stepped together, one in each bit of a vector."""
    setting = group.setting
    if setting and not (
        isinstance(setting.effective_rule, Circuit) and setting.surface == stack.surface
    ):
        return False
    return stack.engine == "auto" and stack.area * _planes(stack, group) <= MAX_VECTORS


def _planes(stack: Stack, group: Group) -> int:
    """Return the number of bit planes that a cell of the group needs, including any for its age."""
    if group.setting:
        return group.setting.effective_rule.planes
    return (2 * (stack.max_age or 1) - 1).bit_length()


@lru_cache(maxsize=64)
def _updates_asked(encoding: Encoding, rule_bits: int) -> Counter[int | None]:
    """Return a rule's running total of cell updates by `max_age`, so that many short calls add up."""
    return Counter()


class Batch(Runner):
    """A runner that holds one world in each bit of its vectors.

    Cells go in and out as `codes[world, cell]`.
    """

    capacity = BATCH_WORLDS

    @staticmethod
    def cost(stack: Stack, group: Group, workload: Workload) -> float:
        if workload.generations > _LONGEST_RUN or not can_batch(stack, group):
            return math.inf
        step = _STEP_VECTOR_NS * group.encoding.step_cost
        vector = (1 + workload.reads) * _PACK_VECTOR_NS + workload.generations * step
        return _BATCH_NS + -(-len(group.worlds) // BATCH_WORLDS) * stack.area * vector

    def __init__(self, stack: Stack, group: Group, workload: Workload, threads: int = 1) -> None:
        super().__init__(stack, group, workload, threads)
        self.planes = _planes(stack, group)
        self._world_count = 0
        self._generations_per_slice = _SLICE_VECTORS // (stack.area * self.planes)
        self._padded_area = -(-stack.area // CHUNK) * CHUNK
        # An empty margin lies between the planes. It is their dead edge, and pads their last chunks.
        margin = max(stack.width, CHUNK)
        self._plane_stride = -(-(stack.area + margin) // CHUNK) * CHUNK
        whole = aligned_zeros(
            (margin + 2 * self.planes * self._plane_stride, VECTOR_BYTES), np.uint8
        )
        buffers = whole[margin:].reshape(2, self.planes, self._plane_stride, VECTOR_BYTES)
        self._buffers = {buffer.ctypes.data: buffer for buffer in buffers}
        case_count = len(cases(group.encoding))
        self._scratch = np.empty((VECTOR_BYTES, max(stack.area, case_count)), np.uint8)
        self._rule_vectors = aligned_zeros((case_count, VECTOR_BYTES), np.uint8)
        self._shape = VECTOR_BYTES * np.array(
            [stack.width, stack.area, self._plane_stride], np.int64
        )
        self._circuit = self._own_circuit(workload.generations)
        self._kernel = (
            step_kernel(self._circuit)
            if self._circuit
            else step_kernel(group.encoding, stack.max_age)
        )
        source, target = self._buffers
        shape, rules = self._shape.ctypes.data, self._rule_vectors.ctypes.data
        wrap = -1 if stack.wrap else 0
        self._call = np.array(
            [self._kernel.addresses[0], source, target, shape, rules, wrap], np.int64
        )

    def _own_circuit(self, generations: int) -> Circuit | None:
        """Return the circuit to compile, or None to use the kernel that reads rules as data."""
        stack, group = self._stack, self._group
        if not (group.setting or group.is_life):
            if not isinstance(group.rule_bits, int):
                return None
            updates = _updates_asked(group.encoding, group.rule_bits)
            updates[stack.max_age] += len(group.worlds) * stack.area * generations
            if updates[stack.max_age] * group.encoding.step_cost < _UPDATES_WORTH_COMPILING:
                return None
        rule = stack.setting(group, 0).effective_rule
        assert isinstance(rule, Circuit)
        return rule

    # Two threads may each build a kernel, of which the cache keeps one, so a batch keeps its own alive.

    @lazy
    def _count_kernel(self) -> LoadedKernels:
        return count_kernel()

    @lazy
    def _compare_kernel(self) -> LoadedKernels:
        return compare_kernel()

    @property
    def _present(self) -> Array:
        """The buffer that holds the present generation, as `[plane, cell, byte]`."""
        return self._buffers[self._call.item(loops.SOURCE)]

    def start(self, worlds: range | Array) -> None:
        cells = loops.as_bytes(self._stack.cells[as_index(worlds)]).reshape(len(worlds), -1)
        if self._group.setting and self._group.states > 2:
            self.load(worlds, self._group.setting.rule.codes[cells], self.planes)
        else:
            self.load(worlds, cells, 1)

    def load(self, worlds: range | Array, codes: Array, planes: int) -> None:
        """Load `codes[world, cell]` as the cells of these worlds.

        Planes from number `planes` up are cleared.
        """
        self._world_count = len(worlds)
        buffer = self._present
        codes = loops.contiguous(codes)
        for plane in range(planes):
            loops.pack(codes, plane, buffer[plane], self._scratch)
        if planes < self.planes:
            buffer[planes:] = 0
        if not self._circuit:
            bits = next_states(self._group.encoding, self._group.rule_bits_of(worlds))
            loops.pack(bits, 0, self._rule_vectors, self._scratch)

    def codes(self, planes: int) -> Array:
        """Return the present cells as `codes[world, cell]`, with only their lowest `planes` bits."""
        codes = np.empty(
            (self._world_count, self._stack.area), np.uint8 if planes <= 8 else np.uint32
        )
        for plane in range(planes):
            loops.unpack(self._present[plane], plane, codes, self._scratch)
        return codes

    def states(self) -> Array:
        if self._group.setting and self._group.states > 2:
            table = self._group.setting.rule.state_of(np.arange(1 << self.planes))
            cells: Array = table.astype(np.uint8).take(self.codes(self.planes))
            return cells.reshape(self._world_count, self._stack.height, self._stack.width)
        return self.alive() if self._stack.cells.dtype == bool else self.alive().view(np.uint8)

    def write_states(self, result: Array, worlds: slice | Array) -> None:
        if result.itemsize > 1 or self._group.states > 2 or not isinstance(worlds, slice):
            super().write_states(result, worlds)
        else:  # Unpacking in place avoids a copy, which would be a fifth of the time of one step.
            cells = result[worlds].reshape(self._world_count, -1).view(np.uint8)
            loops.unpack(self._present[0], 0, cells, self._scratch)

    def alive(self) -> Array:
        cells = self.codes(1).view(bool)
        return cells.reshape(self._world_count, self._stack.height, self._stack.width)

    def step(self, generations: int, poll: Progress) -> None:
        for done in range(0, generations, self._generations_per_slice):
            part = min(generations - done, self._generations_per_slice)
            loops.step_batch(self._call, part)
            poll(part)

    def count(self, populations: Array, worlds: slice | Array, poll: Progress) -> None:
        kernel, totals = self._count_kernel.addresses[0], np.empty(BATCH_WORLDS, np.uint16)
        part = np.empty(
            (min(len(populations), self._generations_per_slice, _ROWS_COUNTED), self._world_count),
            np.int64,
        )
        for done in range(0, len(populations), len(part)):
            part = part[: len(populations) - done]
            loops.step_and_count(
                self._call, int(done == 0), kernel, self._padded_area, totals, part
            )
            populations[done : done + len(part), worlds] = part
            poll(len(part) - 1 if done == 0 else len(part))  # The first row took no step.

    def steps_until_equal(
        self, other: "Batch", step_both: bool, max_generations: int, poll: Progress
    ) -> Array:
        """Step until each world equals the same world of `other`, and return how many generations each took.

        If `step_both` is true, the other batch steps too, and the answer may be 0. A world that is not
        equal within `max_generations` gets `NEVER`.
        """
        times = np.full(self._world_count, NEVER, np.int64)
        masks = np.zeros((2, VECTOR_BYTES), np.uint8)
        loops.pack(np.ones((self._world_count, 1), np.uint8), 0, masks, self._scratch)
        kernel = self._compare_kernel.addresses[0]
        size = VECTOR_BYTES * self.planes * self._plane_stride
        for start in range(0, max_generations + 1, self._generations_per_slice):
            stop = min(start + self._generations_per_slice, max_generations + 1)
            any_pending = loops.step_until_equal(
                self._call, other._call, step_both, kernel, size, start, stop, masks, times
            )
            poll(stop - start)
            if not any_pending:
                break
        return times
