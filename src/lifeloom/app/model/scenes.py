"""What the window asks to see, and what it is given."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from lifeloom.app.model.selection import Place
from lifeloom.cells import Box
from lifeloom.jit import Array
from lifeloom.model.pattern_data import About
from lifeloom.model.setting import Setting
from lifeloom.render.camera import Camera
from lifeloom.render.trails import Colouring


@dataclass(frozen=True, eq=False)
class Framing:
    """Where the user has put the camera, and how far the player may take it from there."""

    camera: Camera
    fit: Fraction | None = None
    """If it is first to be fitted to the pattern: with no more pixels a cell than this."""
    follow: bool = False


@dataclass(frozen=True)
class Appearance:
    """How cells are drawn."""

    colouring: Colouring = Colouring.STATE
    trails: bool = False
    grid: bool = True


@dataclass(frozen=True, eq=False)
class View:
    """How the world is being looked at."""

    framing: Framing
    appearance: Appearance = Appearance()
    pointer: Place = (0, 0)
    """Where to show the centre of what is in hand."""


@dataclass(frozen=True)
class Selected:
    """The figures of a selection."""

    box: Box
    population: int


@dataclass(frozen=True)
class Found:
    """The figures of a search."""

    name: str
    total: int


@dataclass(frozen=True, eq=False)
class Scene:
    """A picture of the world, and the figures that go with it."""

    view: View
    after_job: int
    """The number of the last job whose work it shows."""
    camera: Camera
    """The view's camera, wherever fitting and following have taken it."""
    pixels: Array
    palette: Setting
    """That whose colours the pixels have."""
    outlines: tuple[Box, ...]
    """Around the selection, or what is in hand. Joined edges cut that in parts."""
    is_blank: bool
    """Whether no cell is in view, and none is being drawn."""
    setting: Setting
    about: About
    revision: int
    opening: int
    """The revision that was opened. Those before it were another pattern's."""
    generation: int
    start: int
    """The design's generation."""
    first: int
    population: int
    populations: tuple[int, ...]
    selected: Selected | None
    held: Box | None
    """That of what is in hand."""
    found: Found | None
    path: Path | None
    modified: bool
    can_undo: bool
    can_redo: bool

    @property
    def name(self) -> str:
        """That of its file, or else of its pattern."""
        return (self.path.name if self.path else self.about.name) or "Untitled"

    @property
    def is_lifeless(self) -> bool:
        """Whether nothing is there, and nothing can come."""
        rule = self.setting.rule
        return not (self.population or rule.has_marks or rule.fills_empty_space)
