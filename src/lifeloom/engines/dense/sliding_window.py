"""The dense engine where a side is endless: a finite window that follows the cells.

The window has a margin of empty space along each endless side. It is stepped only as far as nothing can
cross that margin, and is then moved or enlarged if the cells have come close to its edge.
"""

from dataclasses import dataclass, replace

from lifeloom.cells import Blocks, Box, Sample, Viewport
from lifeloom.engines.base import Resources, TracingEngine
from lifeloom.engines.cycles import COMMON_PERIODS, RepeatSkipper
from lifeloom.engines.dense.transposed import dense_engine
from lifeloom.jit import Array
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.torus import Shift

_MARGIN, _MARGIN_SHARE = 96, 16  # at least so many cells, and one for so many of the pattern's
_ROUND = 24  # generations; a window with less slack than this is moved
_LONG_RUN = 2**16
_CELLS_A_STEP = 256  # that are stepped and counted for the work of one tile


@dataclass(frozen=True)
class _Window:
    box: Box
    engine: TracingEngine
    safe_until: int
    """The generation up to which its edges make no difference."""


class SlidingWindow(TracingEngine):
    """A tube, or a strip with dead edges."""

    def __init__(self, moment: PatternData, resources: Resources) -> None:
        self._setting, self._resources = moment.setting, resources
        self._repeats = RepeatSkipper(moment.setting, 2 * COMMON_PERIODS)
        self._window = self._around(moment.content.blocks(), moment.generation)

    @property
    def generation(self) -> int:
        return self._window.engine.generation

    @property
    def population(self) -> int:
        return self._window.engine.population

    @property
    def bounding_box(self) -> Box | None:
        box = self._window.engine.bounding_box
        return box and box.moved(*self._window.box[:2])

    @property
    def extent(self) -> Box | None:
        box = self._window.engine.extent
        return box and box.moved(*self._window.box[:2])

    def advance(self, generations: int) -> None:
        if generations > _LONG_RUN:
            self._repeats.advance(self, generations)
        else:
            self.run_slice(generations)

    def run_slice(self, generations: int) -> None:
        """Step for a few hundredths of a second, by at most this many generations."""
        safe = self._safe(generations)
        self._window.engine.advance(safe)

    def trace(self, generations: int) -> Array:
        safe = self._safe(generations)
        numbers = self._window.engine.populations(safe)
        self.work += len(numbers) * self._window.box.area / _CELLS_A_STEP
        return numbers

    def skip(self, generations: int, shift: Shift) -> None:
        """Add to the generation and move the cells, without stepping."""
        self._window = self._around(self.cells().moved(*shift), self.generation + generations)

    def _safe(self, generations: int) -> int:
        """As many of some generations as the window can make, once it is moved if need be."""
        window, now = self._window, self.generation
        if now >= window.safe_until:
            extent = self.extent
            slack = self._slack(window.box, extent)
            if slack and window.box.area <= 2 * self._box_for(extent).area:
                self._window = replace(window, safe_until=now + slack)
            else:
                self._window = self._around(self.cells(), now)
        return min(generations, self._window.safe_until - now)

    def _box_for(self, extent: Box | None) -> Box:
        box = extent or Box(0, 0, 1, 1)
        across, down = (_MARGIN + side // _MARGIN_SHARE for side in (box.width, box.height))
        roomy = Box.between(box.x - across, box.y - down, box.right + across, box.bottom + down)
        return self._setting.surface.frame(roomy) or roomy

    def _slack(self, window: Box, extent: Box | None) -> int:
        """A round number of generations in which no cell can leave a window."""
        surface = self._setting.surface
        box = extent or Box(window.x + _MARGIN, window.y + _MARGIN, 1, 1)
        gaps = [] if surface.width else [box.x - window.x, window.right - box.right]
        gaps += [] if surface.height else [box.y - window.y, window.bottom - box.bottom]
        return min(*gaps, _LONG_RUN // 2) // _ROUND * _ROUND

    def _around(self, cells: Blocks, generation: int) -> _Window:
        box = self._box_for(cells.extent)
        setting = replace(self._setting, surface=self._setting.surface.resized(box[2:]))
        inside = PatternData(cells.moved(-box.x, -box.y), setting, generation)
        engine = dense_engine(inside, self._resources, self._setting.phases)
        return _Window(box, engine, generation + self._slack(box, cells.extent))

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
        self._repeats.forget()
        if erase or not box or box.overlap(window.box) == box:
            self._window = replace(window, safe_until=self.generation)
            window.engine.write(
                blocks.blocks(window.box).moved(-window.box.x, -window.box.y), erase
            )
        else:
            self._setting.surface.resized(box.union(self.extent or box)[2:])  # refuses a vast one
            self._window = self._around(Blocks.union([blocks, self.cells()]), self.generation)

    def sample(self, viewport: Viewport) -> Sample:
        box = self._window.box
        sample = self._window.engine.sample(
            replace(viewport, x=viewport.x - box.x, y=viewport.y - box.y)
        )
        return replace(sample, viewport=viewport)
