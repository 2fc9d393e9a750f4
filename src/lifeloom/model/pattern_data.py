"""A moment: one generation of a world, with all that a file can say about it."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from lifeloom.cells import Blocks, Box, Cells, algebra
from lifeloom.model.setting import Setting
from lifeloom.model.surface import Size, Surface
from lifeloom.rules import Rule
from lifeloom.text import printable


@dataclass(frozen=True)
class About:
    """What a file says of its pattern, in words."""

    name: str = ""
    author: str = ""
    comments: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        """Keep only printable text, so that none can leave its line in a file or drive a terminal."""
        lines = (line for comment in self.comments for line in comment.splitlines() or [""])
        object.__setattr__(self, "name", printable(self.name).strip())
        object.__setattr__(self, "author", printable(self.author).strip())
        object.__setattr__(self, "comments", tuple(printable(line).rstrip() for line in lines))


class HasSetting:
    """Something that has a setting."""

    setting: Setting
    """The rule, surface and aging."""

    @property
    def rule(self) -> Rule:
        """The rule; `str(pattern.rule)` is its canonical spelling."""
        return self.setting.rule

    @property
    def surface(self) -> Surface:
        """Where it ends, and how its edges are joined; `str(surface)` is Golly's suffix."""
        return self.setting.surface

    @property
    def size(self) -> Size | None:
        """`(width, height)`, with None for a tube's endless side; or None for the plane."""
        return self.surface.size

    @property
    def wrap(self) -> bool:
        """Whether the surface is the plain torus."""
        return self.surface.wrap

    @property
    def max_age(self) -> int | None:
        """The greatest age that a cell can have, or None without aging."""
        return self.setting.max_age


@dataclass(frozen=True, eq=False)
class PatternData(HasSetting):
    """One generation of a world, as a value: what files hold and what engines start from."""

    content: Cells = field(default_factory=Blocks.empty)
    setting: Setting = field(default_factory=Setting)
    generation: int = 0
    about: About = About()

    @property
    def frame(self) -> Box:
        """A finite world, or else the box around the live cells."""
        return self.surface.box or self.surface.frame(self.content.bounding_box) or Box(0, 0, 0, 0)

    def moved(self, dx: int, dy: int) -> Self:
        """The same cells elsewhere."""
        return replace(self, content=algebra.moved(self.content, dx, dy)) if dx or dy else self

    def under(self, setting: Setting) -> Self:
        """The same cells in another setting.

        A rule of two states keeps the live cells, and ages up to its own maximum. Any other keeps the
        number of each state, and refuses one that it lacks.
        """
        old, new, cells = self.setting.effective_rule, setting.effective_rule, self.content
        alike = (old.has_marks, bool(self.max_age)) == (new.has_marks, bool(setting.max_age))
        if cells.depth > 1 and not (alike and old.states <= new.states):
            states = old.state_of(np.arange(1 << cells.depth))
            if self.max_age and setting.max_age:
                states = states.clip(max=setting.max_age)
            elif self.max_age or setting.rule.states == 2:
                states = np.arange(len(states)) & 1
            else:
                new.check_state(int(states[cells.greatest_code()]))
            cells = cells.recoded(new.codes[states.clip(max=new.states - 1)])
        return replace(self, content=cells, setting=setting)

    def unmarked(self) -> Self:
        """Without the marks that cannot affect live cells, and under a rule that leaves none."""
        if not self.rule.has_marks:
            return self
        codes = np.arange(1 << self.content.depth, dtype=np.uint32)
        cells = self.content.recoded(np.where(np.isin(codes, self.rule.walls), codes, codes & 1))
        rule = self.rule.unmarked(walled=cells.greatest_code() > 1)
        return replace(self, content=cells, setting=replace(self.setting, rule=rule))

    def __eq__(self, other: object) -> bool:
        """Whether both have the same setting and cells, whatever their generations and words."""
        if not isinstance(other, PatternData):
            return NotImplemented
        return self.setting == other.setting and algebra.same_cells(self.content, other.content)

    def __hash__(self) -> int:
        return hash((self.setting, algebra.digest(self.content)))
