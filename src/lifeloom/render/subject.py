"""What can be pictured."""

from dataclasses import dataclass
from typing import Protocol, Self, cast

from lifeloom import engines
from lifeloom.api.options import resources
from lifeloom.cells import Box, Sample, Viewport
from lifeloom.engines import Progress
from lifeloom.errors import CustomLifeException
from lifeloom.model.pattern_data import About, PatternData
from lifeloom.model.setting import Setting


class Subject(Protocol):
    """All that pictures, animations and plots ask of a `World`."""

    setting: Setting
    about: About

    @property
    def generation(self) -> int: ...
    @property
    def population(self) -> int: ...
    @property
    def extent(self) -> Box | None: ...
    def sample(self, viewport: Viewport) -> Sample: ...
    def step(self, n: int = 1, progress: Progress | None = None) -> None: ...
    def copy(self) -> Self: ...


class Holder(Protocol):
    """What has such a world, as a `Grid` does."""

    @property
    def world(self) -> Subject: ...


Picturable = Subject | PatternData | Holder


@dataclass
class _Run:
    """A pattern, made able to step."""

    setting: Setting
    about: About
    _engine: engines.Engine

    @classmethod
    def of(cls, pattern: PatternData) -> Self:
        return cls(pattern.setting, pattern.about, engines.start(pattern, "auto", resources({})))

    @property
    def generation(self) -> int:
        return self._engine.generation

    @property
    def population(self) -> int:
        return self._engine.population

    @property
    def extent(self) -> Box | None:
        return self.setting.surface.box or self.setting.surface.frame(self._engine.extent)

    def sample(self, viewport: Viewport) -> Sample:
        return self._engine.sample(viewport)

    def step(self, n: int = 1, progress: Progress | None = None) -> None:
        self._engine.step(n, progress)

    def copy(self) -> Self:
        return self.of(PatternData(self._engine.cells(), self.setting, self.generation, self.about))


def subject_of(given: object) -> Subject:
    """What is pictured of a world, a pattern or a grid."""
    given = getattr(given, "world", given)
    if isinstance(given, PatternData):
        return _Run.of(given)
    if not hasattr(given, "sample"):
        raise CustomLifeException(
            f"expected a World, a Pattern or a Grid (for an array, World.from_array), not {given!r:.60}"
        )
    return cast(Subject, given)
