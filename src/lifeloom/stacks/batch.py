"""A batch: as many worlds as a vector has bits, stepped together."""

import math

import numpy as np

from lifeloom.engines import Progress
from lifeloom.jit import Array, aligned_zeros
from lifeloom.jit.machine import LoadedKernels
from lifeloom.rules import Circuit
from lifeloom.runtime.lazy import lazy
from lifeloom.stacks import loops
from lifeloom.stacks.counting import COUNT_BITS, LIFE_COUNTS
from lifeloom.stacks.kernel import GROUP, compare_kernel, count_kernel, step_kernel
from lifeloom.stacks.loops import BYTES, WORLDS
from lifeloom.stacks.runner import Load, Runner
from lifeloom.stacks.stack import Group, Stack, index

MOST_VECTORS = 2**22 // BYTES
"""In all the planes of a batch. Larger worlds are faster one by one, in bands that fit the cache."""
NEVER = -1

_SLICE_VECTORS = 2**22
_WORTH_A_KERNEL = 2**32  # cell updates, in which a rule's own circuit earns back its compiling
_LONGEST_RUN = 2**22  # generations; a `World` notices that it repeats, and skips the rest
_A_BATCH, _PACKING_A_VECTOR, _A_VECTOR = 60_000, WORLDS // 6, 2  # nanoseconds
_ROWS_COUNTED = 512  # the generations whose populations are held at a time
_SOURCE = 1  # in a call of the kernel


def can_batch(stack: Stack, group: Group) -> bool:
    """Whether batches can run a group."""
    setting = group.setting
    if setting and not (
        isinstance(setting.effective_rule, Circuit) and setting.surface == stack.surface
    ):
        return False
    return stack.engine == "auto" and stack.area * _planes(stack, group) <= MOST_VECTORS


def _planes(stack: Stack, group: Group) -> int:
    if group.setting:
        return group.setting.effective_rule.planes
    return (2 * (stack.max_age or 1) - 1).bit_length()


class Batch(Runner):
    """Worlds in the bits of vectors. Cells go in and out as `codes[world, cell]`."""

    capacity = WORLDS

    @staticmethod
    def cost(stack: Stack, group: Group, load: Load) -> float:
        if load.generations > _LONGEST_RUN or not can_batch(stack, group):
            return math.inf
        vector = (1 + load.reads) * _PACKING_A_VECTOR + load.generations * _A_VECTOR
        return _A_BATCH + -(-len(group.worlds) // WORLDS) * stack.area * vector

    def __init__(self, stack: Stack, group: Group, load: Load, threads: int = 1) -> None:
        super().__init__(stack, group, load, threads)
        self.planes, self._size = _planes(stack, group), 0
        self._slice = _SLICE_VECTORS // (stack.area * self.planes)
        self._grouped = -(-stack.area // GROUP) * GROUP
        # The empty row between planes also fills out their last groups.
        margin = max(stack.width, GROUP)
        self._stride = -(-(stack.area + margin) // GROUP) * GROUP
        whole = aligned_zeros((margin + 2 * self.planes * self._stride, BYTES), np.uint8)
        buffers = whole[margin:].reshape(2, self.planes, self._stride, BYTES)
        self._buffers = {buffer.ctypes.data: buffer for buffer in buffers}
        self._lines = np.empty((BYTES, max(stack.area, COUNT_BITS)), np.uint8)
        self._counts = np.zeros((COUNT_BITS, BYTES), np.uint8)
        self._shape = BYTES * np.array([stack.width, stack.area, self._stride], np.int64)
        self._circuit = self._own_circuit(load.generations)
        self._kernel = step_kernel(self._circuit, None if self._circuit else stack.max_age)
        addresses = self._shape.ctypes.data, self._counts.ctypes.data
        self._call = np.array(
            [self._kernel.addresses[0], *self._buffers, *addresses, -stack.wrap], np.int64
        )

    def _own_circuit(self, generations: int) -> Circuit | None:
        """The group's, unless it is to run on the kernel that takes any B/S rule as data."""
        stack, group = self._stack, self._group
        much = len(group.worlds) * stack.area * generations >= _WORTH_A_KERNEL
        alike = isinstance(group.counts, int)
        if not (group.setting or (alike and (much or group.counts == LIFE_COUNTS))):
            return None
        law = stack.setting(group, 0).effective_rule
        assert isinstance(law, Circuit)
        return law

    # Two threads may each make a kernel, and the cache keeps only one, so a batch holds on to its own.

    @lazy
    def _counter(self) -> LoadedKernels:
        return count_kernel()

    @lazy
    def _comparer(self) -> LoadedKernels:
        return compare_kernel()

    @property
    def _present(self) -> Array:
        """The `[plane, cell, byte]` of the buffer that the kernel wrote last."""
        return self._buffers[self._call.item(_SOURCE)]

    def start(self, worlds: range | Array) -> None:
        cells = loops.as_bytes(self._stack.cells[index(worlds)]).reshape(len(worlds), -1)
        if self._group.setting and self._group.states > 2:
            self.load(worlds, self._group.setting.rule.codes[cells], self.planes)
        else:
            self.load(worlds, cells, 1)

    def load(self, worlds: range | Array, codes: Array, planes: int) -> None:
        """Take some of the stack's worlds, with codes of so many planes."""
        self._size, buffer = len(worlds), self._present
        codes = loops.plain(codes)
        for plane in range(planes):
            loops.pack(codes, plane, buffer[plane], self._lines)
        if planes < self.planes:
            buffer[planes:] = 0
        if not self._circuit:
            counts = self._group.counts
            each = np.full(self._size, counts) if isinstance(counts, int) else counts[index(worlds)]
            bits = ((each[:, None] >> np.arange(COUNT_BITS)) & 1).astype(np.uint8)
            loops.pack(bits, 0, self._counts, self._lines)

    def codes(self, planes: int) -> Array:
        """The first planes of the present cells."""
        codes = np.empty((self._size, self._stack.area), np.uint8 if planes <= 8 else np.uint32)
        for plane in range(planes):
            loops.unpack(self._present[plane], plane, codes, self._lines)
        return codes

    def states(self) -> Array:
        if self._group.setting and self._group.states > 2:
            table = self._group.setting.rule.state_of(np.arange(1 << self.planes))
            cells: Array = table.astype(np.uint8).take(self.codes(self.planes))
            return cells.reshape(self._size, self._stack.height, self._stack.width)
        return self.alive() if self._stack.cells.dtype == bool else self.alive().view(np.uint8)

    def put(self, result: Array, worlds: slice | Array) -> None:
        if result.itemsize > 1 or self._group.states > 2 or not isinstance(worlds, slice):
            super().put(result, worlds)
        else:  # with no copy, which would be a fifth of the time of a single step
            cells = result[worlds].reshape(self._size, -1).view(np.uint8)
            loops.unpack(self._present[0], 0, cells, self._lines)

    def alive(self) -> Array:
        return self.codes(1).view(bool).reshape(self._size, self._stack.height, self._stack.width)

    def step(self, generations: int, poll: Progress) -> None:
        for done in range(0, generations, self._slice):
            loops.run(self._call, part := min(generations - done, self._slice))
            poll(part)

    def count(self, populations: Array, worlds: slice | Array, poll: Progress) -> None:
        kernel, totals = self._counter.addresses[0], np.empty(WORLDS, np.uint16)
        part = np.empty((min(len(populations), self._slice, _ROWS_COUNTED), self._size), np.int64)
        for done in range(0, len(populations), len(part)):
            part = part[: len(populations) - done]
            loops.run_counted(self._call, int(not done), kernel, self._grouped, totals, part)
            populations[done : done + len(part), worlds] = part
            poll(len(part) - (not done))

    def meet(self, other: "Batch", both: bool, most: int, poll: Progress) -> Array:
        """The generations after which each world first equals the other batch's; or else `NEVER`.

        If `both` step, that may be 0. They stop once all have met, or after `most` generations.
        """
        times, marks = np.full(self._size, NEVER, np.int64), np.zeros((2, BYTES), np.uint8)
        loops.pack(np.ones((self._size, 1), np.uint8), 0, marks, self._lines)
        kernel, size = self._comparer.addresses[0], BYTES * self.planes * self._stride
        for start in range(0, most + 1, self._slice):
            stop = min(start + self._slice, most + 1)
            awaited = loops.run_to_meet(
                self._call, other._call, both, kernel, size, start, stop, marks, times
            )
            poll(stop - start)
            if not awaited:
                break
        return times
