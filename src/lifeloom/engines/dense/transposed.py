"""A wrapper that exchanges x and y, so that a tall, narrow world can be stored as a wide, low world."""

from lifeloom.cells import Blocks, Box, Sample, Viewport
from lifeloom.engines.base import TracingEngine
from lifeloom.jit import Array


class Transposed(TracingEngine):
    """An engine whose world is another engine's world, reflected in the line x = y."""

    traces_hashes = True

    def __init__(self, inner: TracingEngine) -> None:
        self._inner = inner

    @property
    def generation(self) -> int:
        return self._inner.generation

    @property
    def population(self) -> int:
        return self._inner.population

    @property
    def bounding_box(self) -> Box | None:
        box = self._inner.bounding_box
        return _transposed_box(box) if box else None

    @property
    def extent(self) -> Box | None:
        box = self._inner.extent
        return _transposed_box(box) if box else None

    def advance(self, generations: int) -> None:
        self._inner.advance(generations)

    def trace(self, generations: int) -> Array:
        return self._inner.trace(generations)

    def populations(self, generations: int) -> Array:
        return self._inner.populations(generations)

    def cells(self) -> Blocks:
        return self._inner.cells().blocks().transposed()

    def blocks(self, region: Box) -> Blocks:
        return self._inner.blocks(_transposed_box(region)).transposed()

    def code(self, x: int, y: int) -> int:
        return self._inner.code(y, x)

    def write(self, blocks: Blocks, erase: bool = False) -> None:
        self._inner.write(blocks.transposed(), erase)

    def sample(self, viewport: Viewport) -> Sample:
        inner_viewport = Viewport(
            viewport.y, viewport.x, viewport.height, viewport.width, viewport.level
        )
        sample = self._inner.sample(inner_viewport)
        return Sample(viewport, sample.counts.T.copy(), sample.codes.T.copy())


def _transposed_box(box: Box) -> Box:
    return Box(box.y, box.x, box.height, box.width)
