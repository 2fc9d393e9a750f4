"""Two runners that take a stack's worlds one at a time: as bytes, or as a `World`."""

import math

import numpy as np

from lifeloom import engines
from lifeloom.api.options import resources
from lifeloom.api.queries import as_pattern_data
from lifeloom.api.world import World
from lifeloom.cells.blocks import check_listable
from lifeloom.engines import Progress
from lifeloom.jit import Array
from lifeloom.jit.machine import HOST
from lifeloom.stacks import loops
from lifeloom.stacks.rule_bits import LIFE_RULE_BITS
from lifeloom.stacks.runner import MAX_COSTED_GENERATIONS, Load, Runner
from lifeloom.stacks.stack import Group, Stack

_MAX_BYTE_CELLS = 2**28
"""The most cells of a world that is stepped as bytes. Ctrl-C is only noticed between two generations."""

# The estimated costs of a `ByteRunner`, in nanoseconds.
_CALL_NS = 1_000
_BYTE_ROW_NS = 10
_BYTE_NS = 0.18

# The estimated costs of a `WorldRunner`, in nanoseconds. A transfer copies cells into or out of a world.
_TRANSFER_NS = 200_000
_PACK_CELL_NS = 0.6
_ROW_NS = 6
_VECTOR_NS = 2
_COMPILE_NS = 30_000_000


class ByteRunner(Runner):
    """A runner of one B/S world with a byte for each cell.

    For a few generations, that beats packing bits.
    """

    @staticmethod
    def cost(stack: Stack, group: Group, workload: Load) -> float:
        if group.setting or stack.max_age or stack.engine != "auto" or stack.area > _MAX_BYTE_CELLS:
            return math.inf
        step = _CALL_NS + stack.height * _BYTE_ROW_NS + stack.area * _BYTE_NS
        return len(group.worlds) * (_CALL_NS + workload.generations * step)

    def start(self, worlds: range | Array) -> None:
        self._cells = loops.as_bytes(self._stack.cells[worlds[0]])
        survives, born = divmod(self._group.rule_bits_of_world(worlds[0]), 2**9)
        self._rule = np.array([born, survives], "<u2").view(np.uint8)

    def states(self) -> Array:
        return self.alive() if self._stack.cells.dtype == bool else self._cells[None]

    def alive(self) -> Array:
        return self._cells[None].view(bool)

    def step(self, generations: int, poll: Progress) -> None:
        sums = np.empty(self._stack.width + 2, np.uint8)
        for _ in range(generations):
            cells, self._cells = self._cells, np.empty_like(self._cells)
            loops.step_bytes(cells, self._rule, self._stack.wrap, self._cells, sums)
            poll(1)

    def count(self, populations: Array, worlds: slice | Array, poll: Progress) -> None:
        for generation in range(len(populations)):
            self.step(min(generation, 1), poll)
            populations[generation, worlds] = np.count_nonzero(self._cells)


class WorldRunner(Runner):
    """A runner that uses a `World`, and so takes any rule, surface and size."""

    @staticmethod
    def cost(stack: Stack, group: Group, workload: Load) -> float:
        transfer = _TRANSFER_NS + stack.area * _PACK_CELL_NS
        step = stack.height * (_ROW_NS + _VECTOR_NS * stack.width / HOST.vector_bits)
        each = (1 + workload.reads) * transfer + workload.generations * step
        if not isinstance(group.rule_bits, int):
            return len(group.worlds) * (each + _COMPILE_NS)
        cost = len(group.worlds) * each
        if not group.setting and group.rule_bits != LIFE_RULE_BITS:
            cost += _COMPILE_NS  # The other runners can run this rule without compiling a kernel.
        return cost

    def start(self, worlds: range | Array) -> None:
        self._world = self._stack.world(self._group, worlds[0], self._threads)

    def states(self) -> Array:
        return np.asarray(self._world)[None]

    def alive(self) -> Array:
        return self._world.to_array()[None]

    def step(self, generations: int, poll: Progress) -> None:
        reported = 0.0

        def report(done: float) -> None:
            nonlocal reported
            poll((done - reported) * min(generations, MAX_COSTED_GENERATIONS))
            reported = done

        self._world.step(generations, report)
        report(1)

    def count(self, populations: Array, worlds: slice | Array, poll: Progress) -> None:
        column = worlds.start if isinstance(worlds, slice) else worlds[0]
        fill_populations(self._world, populations[:, column], poll)


def fill_populations(world: World, populations: Array, poll: Progress) -> None:
    """Fill `populations[generation]` from a world's present generation on, without changing the world."""
    check_listable(world.population)
    populations[0] = world.population
    done = 1
    engine = engines.tracing(as_pattern_data(world), resources(world.options))
    while done < len(populations):
        part = engine.populations(len(populations) - done)
        populations[done : done + len(part)] = part
        done += len(part)
        poll(len(part))
