"""The interfaces that engines implement, and the abilities that an engine declares."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from lifeloom import limits
from lifeloom.cells import Blocks, Box, Cells, Sample, Viewport
from lifeloom.errors import OutOfRoom
from lifeloom.jit import Array
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.rules import BaseRule, Circuit
from lifeloom.text import memory_shortfall

Progress = Callable[[float], object]
"""A callback that is told, many times a second, what fraction of a job is done. It may raise an exception
to cancel the job."""

_SURELY_AVAILABLE = 2**26
"""This many bytes are allowed by default without asking the system how much memory it has."""


@dataclass(frozen=True)
class Resources:
    """The threads and the memory that an engine may use."""

    threads: int = 1
    memory: int | None = None
    """The memory limit in bytes, or None for the default share of the machine's memory."""

    def allows(self, size: int) -> bool:
        """Return whether `size` bytes are within the memory limit."""
        return size <= (self.memory or _SURELY_AVAILABLE) or size <= self.cap

    @property
    def cap(self) -> int:
        """The memory limit, in bytes."""
        return self.memory or limits.default_memory()

    def require(self, size: int) -> None:
        """Raise `OutOfRoom` if `size` bytes are past the memory limit."""
        if not self.allows(size):
            raise OutOfRoom(
                f"the world {memory_shortfall(size, self.cap)}; use a smaller one",
                for_programs=", or raise the limit (--memory)",
            )


class Stepper(ABC):
    """Cells that can be stepped and read. An interruption always leaves them at a whole generation."""

    progress = 0.0
    """The fraction of the last `advance` request that is computed but does not yet show in the cells."""
    work = 0.0
    """The work done so far, in steps of one tile under Life. It stays 0 in an engine that counts none."""

    @property
    @abstractmethod
    def generation(self) -> int:
        """The generation that the cells are at."""

    @property
    @abstractmethod
    def population(self) -> int:
        """The number of live cells."""

    @abstractmethod
    def advance(self, generations: int) -> None:
        """Do one slice of work, a few hundredths of a second, towards advancing by `generations`.

        The cells may advance by fewer generations, or by none, but never by more.
        """

    @abstractmethod
    def cells(self) -> Cells:
        """Return all the cells, as a value that later steps do not change."""

    @abstractmethod
    def blocks(self, region: Box) -> Blocks:
        """Return the cells in a region."""

    def step(self, generations: int, progress: Progress | None = None) -> None:
        """Advance by exactly `generations`, and report progress between slices of work."""
        target = self.generation + generations
        remaining = generations
        while remaining:
            self.advance(remaining)
            remaining = target - self.generation
            if progress and remaining:
                progress(1 - remaining / generations * (1 - self.progress))


class Engine(Stepper):
    """A stepper whose cells can also be edited and drawn, as those of a `World` are.

    An engine's class declares its abilities in `can_run`, `can_leap` and `can_trace`. The module `registry`
    lists the classes, and chooses among them by those declarations.
    """

    can_leap: ClassVar[bool] = False
    """Whether the engine can reach a distant generation without stepping every generation before it."""
    can_trace: ClassVar[bool] = False
    """Whether the engine is also a `Tracer`."""

    @classmethod
    def can_run(cls, setting: Setting) -> bool:
        """Return whether the engine can run a rule on a surface.

        Unless an engine declares otherwise, it runs any `Circuit` on the unbounded plane.
        """
        return not setting.surface.size and isinstance(setting.rule, Circuit)

    @classmethod
    def create(cls, pattern: PatternData, resources: Resources) -> "Engine":
        """Return a new engine that holds a pattern. By default, pass the arguments to the constructor."""
        constructor: Callable[..., Engine] = cls
        return constructor(pattern, resources)

    @abstractmethod
    def code(self, x: int, y: int) -> int:
        """Return the code of the cell at (x, y), which has one bit for each plane."""

    @abstractmethod
    def write(self, blocks: Blocks, erase: bool = False) -> None:
        """Overwrite cells with the occupied cells of `blocks`. If `erase` is set, clear those cells."""

    @abstractmethod
    def sample(self, viewport: Viewport) -> Sample:
        """Return the cells that are visible in a viewport, at the viewport's scale."""

    @property
    def bounding_box(self) -> Box | None:
        """The smallest box that holds every live cell."""
        return self.cells().bounding_box

    @property
    def extent(self) -> Box | None:
        """The smallest box that holds every occupied cell."""
        return self.cells().extent

    def reaches(self, x: int, y: int) -> bool:
        """Return whether (x, y) is near enough to the cells that `write` is sure to accept it."""
        return True


class Tracer(Stepper):
    """A stepper that passes through every generation, and can return a number for each of them."""

    traces_hashes = False
    """Whether the numbers of `trace` are hashes of the cells. Otherwise they are populations."""

    @abstractmethod
    def trace(self, generations: int) -> Array:
        """Advance by between 1 and `generations`, and return a hash or population for each generation.

        Generations that have the same cells have the same number.
        """

    def populations(self, generations: int) -> Array:
        """Advance by between 1 and `generations`, and return the population of each generation."""
        return self.trace(generations)


class TracingEngine(Engine, Tracer):
    """An engine that passes through every generation."""

    can_trace = True


def circuit_phases(phases: Sequence[BaseRule]) -> tuple[Circuit, ...]:
    """Return a setting's phases with the type `Circuit`, for an engine that runs only circuits."""
    return tuple(phase for phase in phases if isinstance(phase, Circuit))
