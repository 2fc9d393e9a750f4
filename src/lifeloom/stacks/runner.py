"""The interface of a runner: one way of stepping the worlds of a stack."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

from lifeloom.engines import Progress
from lifeloom.jit import Array
from lifeloom.stacks.stack import Group, Stack

MAX_COSTED_GENERATIONS = 2**64
"""A longer run counts as this many generations in costs and progress, which are floats."""


class Load(NamedTuple):
    """The work asked of each world: the generations to step, and how many times its cells are read out."""

    generations: int
    reads: int


class Runner(ABC):
    """A way of stepping a group's worlds, up to `capacity` of them at a time.

    Methods that step call `poll` with the number of generations done since its last call.
    """

    capacity: ClassVar[int] = 1
    """The most worlds that the runner holds at a time."""

    def __init__(self, stack: Stack, group: Group, workload: Load, threads: int = 1) -> None:
        self._stack, self._group, self._threads = stack, group, threads

    @staticmethod
    @abstractmethod
    def cost(stack: Stack, group: Group, workload: Load) -> float:
        """Return roughly how many nanoseconds a whole group would take, or infinity if it cannot be run.

        Only the ratios between runners matter, and results never depend on them.
        """

    @abstractmethod
    def start(self, worlds: range | Array) -> None:
        """Load the starting cells of the stack's worlds with these indices."""

    @abstractmethod
    def states(self) -> Array:
        """Return the present states as `[world, y, x]`. Later steps do not change the array."""

    def write_states(self, result: Array, worlds: slice | Array) -> None:
        """Write the present states to `result[worlds]`."""
        result[worlds] = self.states()

    @abstractmethod
    def alive(self) -> Array:
        """Return which cells are alive now, as `[world, y, x]` bools.

        Later steps do not change the array.
        """

    @abstractmethod
    def step(self, generations: int, poll: Progress) -> None:
        """Step the loaded worlds by `generations`."""

    @abstractmethod
    def count(self, populations: Array, worlds: slice | Array, poll: Progress) -> None:
        """Fill `populations[generation, worlds]` from the present generation on, stepping the worlds."""
