"""The `View` that the window asks the player for, and the `Scene` that the player sends back."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from lifeloom.app.model.selection import Position
from lifeloom.cells import Box
from lifeloom.jit import Array
from lifeloom.model.pattern_data import About
from lifeloom.model.setting import Setting
from lifeloom.render.camera import Camera
from lifeloom.render.trails import Colouring, FrameHistory


@dataclass(frozen=True, eq=False)
class Framing:
    """The camera as the user set it, and whether the player is to fit or follow the pattern."""

    camera: Camera
    fit: Fraction | None = None
    """If set, the camera is first fitted to the pattern, with at most this many pixels a cell."""
    follow: bool = False
    """Whether the camera keeps the pattern in view as generations pass."""


@dataclass(frozen=True)
class Appearance:
    """How cells are drawn."""

    colouring: Colouring = Colouring.STATE
    trails: bool = False
    grid: bool = True


@dataclass(frozen=True, eq=False)
class View:
    """What the window wants to see: the camera, the appearance of cells, and the pointer."""

    framing: Framing
    appearance: Appearance = Appearance()
    pointer: Position = (0, 0)
    """The cell at which to show the centre of the floating pattern during a paste."""


@dataclass(frozen=True)
class SelectionSummary:
    """The box of the selection, and the number of live cells that are selected."""

    box: Box
    population: int


@dataclass(frozen=True)
class MatchSummary:
    """The name of the pattern that Find searched for, and the number of matches."""

    name: str
    total: int


@dataclass(frozen=True, eq=False)
class Scene:
    """One rendered frame of the world, with everything else that the window shows about the world."""

    view: View
    after_job: int
    """The number of the last job whose result the scene shows."""
    camera: Camera
    """The view's camera, wherever fitting and following have taken it."""
    pixels: Array
    """The picture, as a (height, width) array of indices into the palette."""
    palette: Setting
    """The setting whose colours `pixels` refers to. Colouring by age or trails may change it."""
    history: FrameHistory
    """The tab's ages and trails, for exports. They go on changing, so only a job may use them."""
    outlines: tuple[Box, ...]
    """The outline of the selection or the floating pattern, in parts if it crosses joined edges."""
    is_blank: bool
    """Whether no cell is in view, and none is being drawn."""
    setting: Setting
    about: About
    revision: int
    opened_revision: int
    """The revision that was opened. Lower revisions belong to a pattern that the tab had before."""
    generation: int
    design_generation: int
    """The generation of the design, from which the present run started."""
    first_generation: int
    """The earliest generation that the world can go back to."""
    population: int
    populations: tuple[int, ...]
    """The populations of the latest scenes, oldest first, for the plot."""
    selected: SelectionSummary | None
    floating_box: Box | None
    """The box of the floating pattern, centred on (0, 0), if a paste is in progress."""
    found: MatchSummary | None
    path: Path | None
    modified: bool
    can_undo: bool
    can_redo: bool

    @property
    def name(self) -> str:
        """The name for the tab: the name of the file, or else of the pattern, or else "Untitled"."""
        return (self.path.name if self.path else self.about.name) or "Untitled"

    @property
    def is_lifeless(self) -> bool:
        """Whether the world is empty, and its rule will keep it empty."""
        rule = self.setting.rule
        return not (self.population or rule.has_marks or rule.fills_empty_space)
