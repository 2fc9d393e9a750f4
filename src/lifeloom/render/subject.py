"""What can be pictured."""

from typing import Protocol, Self

from lifeloom.cells import Box, Sample, Viewport
from lifeloom.engines import Progress
from lifeloom.model.pattern_data import About, PatternData
from lifeloom.model.setting import HidesSetting, Setting, setting_of


class Subject(HidesSetting, Protocol):
    """All that pictures, animations and plots ask of a `World`."""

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


def setting_of_subject(subject: Subject | PatternData) -> Setting:
    """Return the setting of a world or of one generation's cells."""
    return subject.setting if isinstance(subject, PatternData) else setting_of(subject)
