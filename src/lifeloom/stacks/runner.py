"""What every way of running a stack's worlds can do."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

from lifeloom.engines import Progress
from lifeloom.jit import Array
from lifeloom.stacks.stack import Group, Stack

FURTHEST = 2**64
"""More generations count as this many in costs and progress, which are floats."""


class Load(NamedTuple):
    """What a call asks of each world: to go so far, and to give its cells so many times."""

    generations: int
    reads: int


class Runner(ABC):
    """Room for some of a group's worlds at a time. Methods tell `poll` how many generations they step."""

    capacity: ClassVar[int] = 1
    """The most worlds at a time."""

    def __init__(self, stack: Stack, group: Group, load: Load, threads: int = 1) -> None:
        self._stack, self._group, self._threads = stack, group, threads

    @staticmethod
    @abstractmethod
    def cost(stack: Stack, group: Group, load: Load) -> float:
        """Roughly the nanoseconds for a whole group; infinite if it cannot be run this way.

        Only the ratios matter, and results never depend on them.
        """

    @abstractmethod
    def start(self, worlds: range | Array) -> None:
        """Take some of the stack's worlds, as they are at first."""

    @abstractmethod
    def states(self) -> Array:
        """The present `[world, y, x]`. Later steps leave it as it is."""

    def put(self, result: Array, worlds: slice | Array) -> None:
        """Write those to `result[worlds]`."""
        result[worlds] = self.states()

    @abstractmethod
    def alive(self) -> Array:
        """The same for which cells are alive, as bools."""

    @abstractmethod
    def step(self, generations: int, poll: Progress) -> None:
        """Advance."""

    @abstractmethod
    def count(self, populations: Array, worlds: slice | Array, poll: Progress) -> None:
        """Fill `populations[generation, worlds]`, from the present generation on."""
