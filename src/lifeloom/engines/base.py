"""What every engine does."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lifeloom import limits
from lifeloom.cells import Blocks, Box, Cells, Sample, Viewport
from lifeloom.errors import OutOfRoom
from lifeloom.jit import Array
from lifeloom.rules import Circuit, Rule
from lifeloom.text import memory_shortfall

Progress = Callable[[float], object]
"""Is told, many times a second, what fraction of a job is done. It may raise, to cancel the job."""

_SURELY_AVAILABLE = 2**26


@dataclass(frozen=True)
class Resources:
    """How much of the machine an engine may use."""

    threads: int = 1
    memory: int | None = None
    """Bytes; None for the default share."""

    def allows(self, size: int) -> bool:
        """Whether this many bytes may be used."""
        return size <= (self.memory or _SURELY_AVAILABLE) or size <= self.cap

    @property
    def cap(self) -> int:
        """The most bytes that may be used."""
        return self.memory or limits.default_memory()

    def require(self, size: int) -> None:
        """Refuse to go on if this many bytes may not be used."""
        if not self.allows(size):
            raise OutOfRoom(
                f"the world {memory_shortfall(size, self.cap)}; "
                "use a smaller one, or raise the limit (--memory)"
            )


class Stepper(ABC):
    """Cells that can be stepped and read. Whatever interrupts it, it is left at a whole generation."""

    progress = 0.0
    """The part of the generations last asked for that is worked out but not yet taken."""
    work = 0.0
    """All that it has done where a side is endless, in steps of a tile under Life."""

    @property
    @abstractmethod
    def generation(self) -> int:
        """The generation that the cells are at."""

    @property
    @abstractmethod
    def population(self) -> int:
        """How many cells are alive."""

    @abstractmethod
    def advance(self, generations: int) -> None:
        """Work for a few hundredths of a second towards advancing this far, and no further."""

    @abstractmethod
    def cells(self) -> Cells:
        """All the cells, as a value that later steps do not change."""

    @abstractmethod
    def blocks(self, region: Box) -> Blocks:
        """The cells in a region."""

    def step(self, generations: int, progress: Progress | None = None) -> None:
        """Advance all the way."""
        target, left = self.generation + generations, generations
        while left:
            self.advance(left)
            left = target - self.generation
            if progress and left:
                progress(1 - left / generations * (1 - self.progress))


class Engine(Stepper):
    """A stepper whose cells can also be edited and drawn, as those of a `World` are."""

    @abstractmethod
    def code(self, x: int, y: int) -> int:
        """That of one cell."""

    @abstractmethod
    def write(self, blocks: Blocks, erase: bool = False) -> None:
        """Put cells in place of those that are there; or, if `erase`, leave nothing in their places."""

    @abstractmethod
    def sample(self, viewport: Viewport) -> Sample:
        """What is seen through a viewport."""

    @property
    def bounding_box(self) -> Box | None:
        """The smallest box that holds every live cell."""
        return self.cells().bounding_box

    @property
    def extent(self) -> Box | None:
        """The smallest box that holds every occupied cell."""
        return self.cells().extent

    def reaches(self, x: int, y: int) -> bool:
        """Whether `write` can surely take a cell."""
        return True


class Tracer(Stepper):
    """A stepper that passes through every generation, and can give a number for each."""

    traces_hashes = False
    """Whether the numbers of `trace` are hashes of the cells. Otherwise they are populations."""

    @abstractmethod
    def trace(self, generations: int) -> Array:
        """Advance by at least one and at most this many generations, and give their numbers.

        Generations that have the same cells have the same number.
        """

    def populations(self, generations: int) -> Array:
        """The same, with populations as the numbers."""
        return self.trace(generations)


class TracingEngine(Engine, Tracer):
    """An engine that passes through every generation."""


def circuits(phases: Sequence[Rule]) -> tuple[Circuit, ...]:
    """A setting's phases, for an engine that runs only circuits."""
    return tuple(phase for phase in phases if isinstance(phase, Circuit))
