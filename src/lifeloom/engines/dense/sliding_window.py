"""The dense engine for a surface with an endless side, through a finite window that follows the cells.

The window has a margin of empty space along each endless side. It is stepped only for as long as nothing
can cross that margin, and is then moved or enlarged if the cells have come close to its edge.
"""

from dataclasses import dataclass, replace

from lifeloom.cells import Blocks, Box, Sample, Viewport
from lifeloom.engines.base import Resources, TracingEngine
from lifeloom.engines.cycles import COMMON_PERIODS, RepeatSkipper
from lifeloom.engines.dense.engine import dense_engine
from lifeloom.jit import Array
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.model.torus import Shift
from lifeloom.rules import Circuit

_MARGIN = 96
"""A new window has at least this many empty cells beyond the pattern on each endless side."""
_SIDE_PER_EXTRA_MARGIN = 16
"""The margin is one cell wider for every this many cells of the pattern's side."""
_GENERATION_UNIT = 24
"""A window is used for a multiple of this many generations, and is moved if fewer are safe."""
_LONG_RUN = 2**16
"""A run of more than this many generations checks whether the world repeats."""
_CELLS_PER_WORK = 256
"""Stepping and counting this many cells takes as much work as one step of a tile."""


@dataclass(frozen=True)
class _Window:
    """A finite part of the surface, and the dense engine that steps it."""

    box: Box
    engine: TracingEngine
    safe_until: int
    """The last generation up to which the window's edges cannot affect the cells."""


class SlidingWindow(TracingEngine):
    """The engine for a tube, or for an endless strip with dead edges."""

    @classmethod
    def can_run(cls, setting: Setting) -> bool:
        surface = setting.surface
        return bool(surface.size) and not surface.box and isinstance(setting.rule, Circuit)

    def __init__(self, pattern: PatternData, resources: Resources) -> None:
        self._setting, self._resources = pattern.setting, resources
        self._skipper = RepeatSkipper(pattern.setting, 2 * COMMON_PERIODS)
        self._window = self._window_around(pattern.content.blocks(), pattern.generation)

    @property
    def generation(self) -> int:
        return self._window.engine.generation

    @property
    def population(self) -> int:
        return self._window.engine.population

    @property
    def bounding_box(self) -> Box | None:
        box = self._window.engine.bounding_box
        return box.moved(*self._window.box[:2]) if box else None

    @property
    def extent(self) -> Box | None:
        box = self._window.engine.extent
        return box.moved(*self._window.box[:2]) if box else None

    def advance(self, generations: int) -> None:
        if generations > _LONG_RUN:
            self._skipper.advance(self, generations)
        else:
            self.run_slice(generations)

    def run_slice(self, generations: int) -> None:
        """Step for a few hundredths of a second, by at most `generations`, and skip nothing."""
        safe = self._prepare_to_step(generations)
        self._window.engine.advance(safe)

    def trace(self, generations: int) -> Array:
        safe = self._prepare_to_step(generations)
        numbers = self._window.engine.populations(safe)
        self.work += len(numbers) * self._window.box.area / _CELLS_PER_WORK
        return numbers

    def skip(self, generations: int, shift: Shift) -> None:
        """Add to the generation and move the cells by `shift`, without stepping."""
        self._window = self._window_around(
            self.cells().moved(*shift), self.generation + generations
        )

    def _prepare_to_step(self, generations: int) -> int:
        """Return how many of `generations` can be stepped now, after moving the window if that is due."""
        window, now = self._window, self.generation
        if now >= window.safe_until:
            extent = self.extent
            safe = self._safe_generations(window.box, extent)
            if safe and window.box.area <= 2 * self._box_for(extent).area:
                self._window = replace(window, safe_until=now + safe)
            else:
                self._window = self._window_around(self.cells(), now)
        return min(generations, self._window.safe_until - now)

    def _box_for(self, extent: Box | None) -> Box:
        """Return the box of a new window for cells with the bounding box `extent`."""
        box = extent or Box(0, 0, 1, 1)
        across, down = (
            _MARGIN + side // _SIDE_PER_EXTRA_MARGIN for side in (box.width, box.height)
        )
        padded = Box.between(box.x - across, box.y - down, box.right + across, box.bottom + down)
        return self._setting.surface.frame(padded) or padded

    def _safe_generations(self, window: Box, extent: Box | None) -> int:
        """Return a multiple of `_GENERATION_UNIT` generations in which no cell can leave a window."""
        surface = self._setting.surface
        box = extent or Box(window.x + _MARGIN, window.y + _MARGIN, 1, 1)
        gaps = [] if surface.width else [box.x - window.x, window.right - box.right]
        gaps += [] if surface.height else [box.y - window.y, window.bottom - box.bottom]
        return min(*gaps, _LONG_RUN // 2) // _GENERATION_UNIT * _GENERATION_UNIT

    def _window_around(self, cells: Blocks, generation: int) -> _Window:
        """Return a new window that holds the given cells."""
        box = self._box_for(cells.extent)
        setting = replace(self._setting, surface=self._setting.surface.resized(box[2:]))
        inside = PatternData(cells.moved(-box.x, -box.y), setting, generation)
        engine = dense_engine(inside, self._resources, self._setting.phases)
        return _Window(box, engine, generation + self._safe_generations(box, cells.extent))

    def cells(self) -> Blocks:
        return self._window.engine.cells().blocks().moved(*self._window.box[:2])

    def blocks(self, region: Box) -> Blocks:
        x, y = self._window.box[:2]
        return self._window.engine.blocks(region.moved(-x, -y)).moved(x, y)

    def code(self, x: int, y: int) -> int:
        box = self._window.box
        inside = box.x <= x < box.right and box.y <= y < box.bottom
        return self._window.engine.code(x - box.x, y - box.y) if inside else 0

    def reaches(self, x: int, y: int) -> bool:
        return self._box_for(self._window.box).overlap(Box(x, y, 1, 1)).area > 0

    def write(self, blocks: Blocks, erase: bool = False) -> None:
        window, box = self._window, blocks.extent
        self._skipper.forget()
        if erase or not box or box.overlap(window.box) == box:
            self._window = replace(window, safe_until=self.generation)
            window.engine.write(
                blocks.blocks(window.box).moved(-window.box.x, -window.box.y), erase
            )
        else:
            # Resizing raises an error if the window would be too large, before any memory is used.
            self._setting.surface.resized(box.union(self.extent or box)[2:])
            self._window = self._window_around(
                Blocks.union([blocks, self.cells()]), self.generation
            )

    def sample(self, viewport: Viewport) -> Sample:
        box = self._window.box
        sample = self._window.engine.sample(
            replace(viewport, x=viewport.x - box.x, y=viewport.y - box.y)
        )
        return replace(sample, viewport=viewport)
