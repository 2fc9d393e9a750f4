"""An engine on its side, so that a tall, narrow world is stored as a wide, low one."""

from collections.abc import Sequence
from dataclasses import replace

from lifeloom.cells import Blocks, Box, Sample, Viewport
from lifeloom.engines.base import Resources, TracingEngine
from lifeloom.engines.dense.engine import Dense
from lifeloom.jit import Array
from lifeloom.jit.machine import HOST
from lifeloom.model.pattern_data import PatternData
from lifeloom.rules import Rule


def dense_engine(
    moment: PatternData, resources: Resources, phases: Sequence[Rule] = ()
) -> TracingEngine:
    """The dense engine, on its side if the world is too narrow to fill its vectors.

    A window on a larger world is stepped by the `phases` of that.
    """
    box, phases = moment.frame, phases or moment.setting.phases
    if box.width >= HOST.vector_bits or box.height <= 4 * HOST.vector_bits:
        return Dense(moment, resources, phases, mirrored=False)
    setting = replace(moment.setting, surface=moment.surface.transposed())
    turned = replace(moment, content=moment.content.blocks().transposed(), setting=setting)
    return Transposed(Dense(turned, resources, phases, mirrored=True))


class Transposed(TracingEngine):
    """The mirror image, in the line x = y, of another engine's world."""

    traces_hashes = True

    def __init__(self, turned: TracingEngine) -> None:
        self._turned = turned

    @property
    def generation(self) -> int:
        return self._turned.generation

    @property
    def population(self) -> int:
        return self._turned.population

    @property
    def bounding_box(self) -> Box | None:
        box = self._turned.bounding_box
        return box and _mirrored(box)

    @property
    def extent(self) -> Box | None:
        box = self._turned.extent
        return box and _mirrored(box)

    def advance(self, generations: int) -> None:
        self._turned.advance(generations)

    def trace(self, generations: int) -> Array:
        return self._turned.trace(generations)

    def populations(self, generations: int) -> Array:
        return self._turned.populations(generations)

    def cells(self) -> Blocks:
        return self._turned.cells().blocks().transposed()

    def blocks(self, region: Box) -> Blocks:
        return self._turned.blocks(_mirrored(region)).transposed()

    def code(self, x: int, y: int) -> int:
        return self._turned.code(y, x)

    def write(self, blocks: Blocks, erase: bool = False) -> None:
        self._turned.write(blocks.transposed(), erase)

    def sample(self, viewport: Viewport) -> Sample:
        turned = Viewport(viewport.y, viewport.x, viewport.height, viewport.width, viewport.level)
        sample = self._turned.sample(turned)
        return Sample(viewport, sample.counts.T.copy(), sample.codes.T.copy())


def _mirrored(box: Box) -> Box:
    return Box(box.y, box.x, box.height, box.width)
