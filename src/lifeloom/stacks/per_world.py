"""Two ways to run a stack's worlds one at a time."""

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
from lifeloom.stacks.counting import LIFE_COUNTS
from lifeloom.stacks.runner import FURTHEST, Load, Runner
from lifeloom.stacks.stack import Group, Stack

_MOST_BYTES = 2**28
"""The cells of a world that is stepped in bytes, between two looks at Ctrl-C."""

# Nanoseconds
_A_CALL, _A_ROW_OF_BYTES, _A_BYTE = 1_000, 10, 0.18
_A_TRANSFER, _PACKING_A_CELL, _A_ROW, _A_VECTOR, _A_KERNEL = 200_000, 0.6, 6, 2, 30_000_000


class ByteRunner(Runner):
    """A B/S world with a byte for each cell. For a few generations, that beats packing it."""

    @staticmethod
    def cost(stack: Stack, group: Group, load: Load) -> float:
        if group.setting or stack.max_age or stack.engine != "auto" or stack.area > _MOST_BYTES:
            return math.inf
        step = _A_CALL + stack.height * _A_ROW_OF_BYTES + stack.area * _A_BYTE
        return len(group.worlds) * (_A_CALL + load.generations * step)

    def start(self, worlds: range | Array) -> None:
        self._cells = loops.as_bytes(self._stack.cells[worlds[0]])
        stays, born = divmod(self._group.counts_at(worlds[0]), 2**9)
        self._rule = np.array([born, stays], "<u2").view(np.uint8)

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
    """A `World`, which takes any rule, surface and size."""

    @staticmethod
    def cost(stack: Stack, group: Group, load: Load) -> float:
        transfer = _A_TRANSFER + stack.area * _PACKING_A_CELL
        step = stack.height * (_A_ROW + _A_VECTOR * stack.width / HOST.vector_bits)
        each = (1 + load.reads) * transfer + load.generations * step
        if not isinstance(group.counts, int):
            return len(group.worlds) * (each + _A_KERNEL)
        avoidable = not group.setting and group.counts != LIFE_COUNTS
        return len(group.worlds) * each + _A_KERNEL * avoidable

    def start(self, worlds: range | Array) -> None:
        self._world = self._stack.world(self._group, worlds[0], self._threads)

    def states(self) -> Array:
        return np.asarray(self._world)[None]

    def alive(self) -> Array:
        return self._world.to_array()[None]

    def step(self, generations: int, poll: Progress) -> None:
        told = 0.0

        def report(done: float) -> None:
            nonlocal told
            poll((done - told) * min(generations, FURTHEST))
            told = done

        self._world.step(generations, report)
        report(1)

    def count(self, populations: Array, worlds: slice | Array, poll: Progress) -> None:
        column = worlds.start if isinstance(worlds, slice) else worlds[0]
        count_world(self._world, populations[:, column], poll)


def count_world(world: World, populations: Array, poll: Progress) -> None:
    """Fill `populations[generation]` from a world's present generation on. It stays as it is."""
    check_listable(world.population)
    populations[0], done = world.population, 1
    engine = engines.tracing(as_pattern_data(world), resources(world.options))
    while done < len(populations):
        part = engine.populations(len(populations) - done)
        populations[done : done + len(part)] = part
        done += len(part)
        poll(len(part))
