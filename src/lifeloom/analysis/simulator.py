"""Stepping copies of patterns for analysis, while counting the work that this takes."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np

from lifeloom import engines
from lifeloom.cells import Blocks, Cells
from lifeloom.engines import Resources, Stepper, Tracer
from lifeloom.jit import Array
from lifeloom.model.pattern_data import PatternData
from lifeloom.runtime.progress import Poll, do_nothing

_SHORT_RUN = 4096  # In no more generations than this, HashLife could hardly gain.

# The cost of the Python around an engine, in steps of a tile.
_WORK_TO_START = 10_000
_WORK_TO_LOAD_A_BLOCK = 20
_WORK_OF_A_CALL = 2000


@dataclass
class Simulator:
    """Steps copies of patterns, adds up the work that they take, and calls `poll` between slices."""

    resources: Resources = field(default_factory=Resources)
    poll: Poll = do_nothing
    work: float = 0
    """All the work done so far, in steps of a tile under Life."""

    def start(self, pattern: PatternData) -> Tracer:
        """Return an engine for a pattern that gives every generation at little cost."""
        self.work += _WORK_TO_START + _WORK_TO_LOAD_A_BLOCK * len(pattern.content.blocks().keys)
        return engines.tracing(pattern, self.resources)

    def step(self, engine: Stepper, generations: int) -> None:
        """Advance an engine by some generations."""
        target = engine.generation + generations
        while engine.generation < target:
            with self.charged(engine):
                engine.advance(target - engine.generation)

    @contextmanager
    def charged(self, engine: Stepper) -> Iterator[None]:
        """Count the work that an engine does within a `with` block, and then call `poll`."""
        before = engine.work
        yield
        self.work += _WORK_OF_A_CALL + engine.work - before
        self.poll()

    def later(self, pattern: PatternData, generations: int) -> PatternData:
        """Return a pattern some generations later, with its cells as blocks."""
        if not generations:
            return pattern
        cells = self._stepped(pattern, generations).cells().blocks()
        return replace(pattern, content=cells, generation=pattern.generation + generations)

    def cells_after(self, pattern: PatternData, generations: int) -> Cells:
        """Return a pattern's cells some generations later, even if they are too many to list."""
        if not pattern.content.extent:
            return pattern.content
        return self._stepped(pattern, generations).cells()

    def _stepped(self, pattern: PatternData, generations: int) -> Stepper:
        engine: Stepper
        if generations > _SHORT_RUN and not pattern.size:
            engine = engines.fastest(pattern, self.resources)
        else:
            engine = self.start(pattern)
        self.step(engine, generations)
        return engine

    def generations(self, pattern: PatternData, count: int) -> Iterator[Blocks]:
        """Yield the cells of each of a pattern's next `count` generations."""
        if count:
            engine = self.start(pattern)
            for _ in range(count):
                self.step(engine, 1)
                yield engine.cells().blocks()

    def populations(self, pattern: PatternData, generations: int, most: float = math.inf) -> Array:
        """Return the populations of a pattern's next generations. Stop early if one passes `most`."""
        return self.populations_of(self.start(pattern), generations, most)

    def populations_of(self, engine: Tracer, generations: int, most: float = math.inf) -> Array:
        """Advance an engine, and return each generation's population. Stop early if one passes `most`."""
        target, slices = engine.generation + generations, [np.zeros(0, np.int64)]
        while engine.generation < target:
            with self.charged(engine):
                slices.append(engine.populations(target - engine.generation))
            if slices[-1][-1] > most:
                break
        return np.concatenate(slices)

    def first_generation(
        self, holds: Callable[[PatternData], bool], low: PatternData, high: int
    ) -> int:
        """Return the first generation of a pattern, from `low` on, at which a condition holds.

        The condition must hold at generation `high`, and for ever once it does. The answer is seldom
        much later than `low`, so the search starts there with short strides.
        """
        if holds(low):
            return low.generation
        stride = 1
        while high - low.generation > 1:
            probe = self.later(low, min(stride, (high - low.generation) // 2))
            if holds(probe):
                high = probe.generation
            else:
                low, stride = probe, 4 * stride
        return high
