"""The internal pattern value: one generation of a world, with all that a file can say about it."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from lifeloom.cells import Blocks, Box, Cells, Sample, Viewport, algebra
from lifeloom.model.setting import Setting
from lifeloom.model.surface import Size, Surface
from lifeloom.rules import BaseRule
from lifeloom.text import printable


@dataclass(frozen=True)
class About:
    """The name, author and comments that a file gives for its pattern."""

    name: str = ""
    author: str = ""
    comments: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        """Keep only printable text, so that no field can leave its line in a file or control a terminal."""
        lines = (line for comment in self.comments for line in comment.splitlines() or [""])
        object.__setattr__(self, "name", printable(self.name).strip())
        object.__setattr__(self, "author", printable(self.author).strip())
        object.__setattr__(self, "comments", tuple(printable(line).rstrip() for line in lines))


@dataclass(frozen=True, eq=False)
class PatternData:
    """One generation of a world, as a value: what files hold, engines start from and `Pattern` wraps."""

    cells: Cells = field(default_factory=Blocks.empty)
    setting: Setting = field(default_factory=Setting)
    generation: int = 0
    about: About = About()

    @property
    def rule(self) -> BaseRule:
        """The rule, without any aging."""
        return self.setting.rule

    @property
    def surface(self) -> Surface:
        """The surface that the cells lie on."""
        return self.setting.surface

    @property
    def size(self) -> Size | None:
        """The surface's `(width, height)`, with None for an endless side; or None for the plane."""
        return self.setting.surface.size

    @property
    def wrap(self) -> bool:
        """Whether the surface is the plain torus."""
        return self.setting.surface.wrap

    @property
    def max_age(self) -> int | None:
        """The greatest age that a cell can have, or None without aging."""
        return self.setting.max_age

    @property
    def extent(self) -> Box | None:
        """The whole of each bounded side and, along an endless side, all cells, marks included."""
        return self.surface.box or self.surface.frame(self.cells.extent)

    @property
    def frame(self) -> Box:
        """The whole of each bounded side and, along an endless side, the bounding box.

        On the plane with no live cells, this is an empty box at (0, 0).
        """
        return self.surface.box or self.surface.frame(self.cells.bounding_box) or Box(0, 0, 0, 0)

    def sample(self, viewport: Viewport) -> Sample:
        """Return the number of cells in each square of a viewport."""
        sample = Sample.blank(viewport)
        self.cells.add_to(sample)
        return sample

    def moved(self, dx: int, dy: int) -> Self:
        """Return the pattern moved by `(dx, dy)`. Edges are ignored, so cells may leave the surface."""
        return replace(self, cells=algebra.moved(self.cells, dx, dy)) if dx or dy else self

    def in_setting(self, setting: Setting) -> Self:
        """Return these cells in another setting, recoded for its rule and aging.

        A rule of two states keeps the live cells, and keeps ages up to its own maximum. Any other
        rule keeps the number of each state, and refuses a state that it lacks.
        """
        old, new = self.setting.effective_rule, setting.effective_rule
        cells = self.cells
        same_coding = (old.has_marks, bool(self.max_age)) == (new.has_marks, bool(setting.max_age))
        if cells.depth > 1 and not (same_coding and old.states <= new.states):
            states = old.state_of(np.arange(1 << cells.depth))
            if self.max_age and setting.max_age:
                states = states.clip(max=setting.max_age)
            elif self.max_age or setting.rule.states == 2:
                states = np.arange(len(states)) & 1
            else:
                new.check_state(int(states[cells.greatest_code()]))
            cells = cells.recoded(new.codes[states.clip(max=new.states - 1)])
        return replace(self, cells=cells, setting=setting)

    def unmarked(self) -> Self:
        """Return the pattern with no marks but its walls, under a rule that leaves no new ones."""
        if not self.rule.has_marks:
            return self
        codes = np.arange(1 << self.cells.depth, dtype=np.uint32)
        cells = self.cells.recoded(np.where(np.isin(codes, self.rule.walls), codes, codes & 1))
        rule = self.rule.unmarked(walled=cells.greatest_code() > 1)
        return replace(self, cells=cells, setting=replace(self.setting, rule=rule))

    def __eq__(self, other: object) -> bool:
        """Return whether two patterns have the same setting and cells, whatever `generation` and `about`."""
        if not isinstance(other, PatternData):
            return NotImplemented
        return self.setting == other.setting and algebra.same_cells(self.cells, other.cells)

    def __hash__(self) -> int:
        return hash((self.setting, algebra.hash_live_cells(self.cells)))
