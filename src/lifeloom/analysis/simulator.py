"""Stepping copies of a pattern, to try a guess about it."""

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

_SHORT = 4096  # generations, in which HashLife could hardly gain
_WORK_TO_START, _WORK_A_BLOCK, _WORK_A_CALL = 10_000, 20, 2000  # with the Python around each


@dataclass
class Simulator:
    """Runs on the side. `poll` is called often, and may raise."""

    resources: Resources = field(default_factory=Resources)
    poll: Callable[[], object] = tuple
    work: float = 0
    """All that they have done, in steps of a tile."""

    def start(self, moment: PatternData) -> Tracer:
        """An engine that gives every generation at little cost."""
        self.work += _WORK_TO_START + _WORK_A_BLOCK * len(moment.content.blocks().keys)
        return engines.tracing(moment, self.resources)

    def start_for(self, moment: PatternData, generations: int) -> Stepper:
        """Return the stepper that is likely to be fastest over so many generations."""
        if generations > _SHORT and not moment.size:
            return engines.fastest(moment, self.resources)
        return self.start(moment)

    def step(self, engine: Stepper, generations: int) -> None:
        """Advance an engine."""
        target = engine.generation + generations
        while engine.generation < target:
            with self.charged(engine):
                engine.advance(target - engine.generation)

    @contextmanager
    def charged(self, engine: Stepper) -> Iterator[None]:
        """Count the work that an engine does meanwhile, and then poll."""
        before = engine.work
        yield
        self.work += _WORK_A_CALL + engine.work - before
        self.poll()

    def later(self, moment: PatternData, generations: int) -> PatternData:
        """A pattern, some generations on."""
        if not generations:
            return moment
        engine = self.start_for(moment, generations)
        self.step(engine, generations)
        return replace(moment, content=engine.cells().blocks(), generation=engine.generation)

    def cells_after(self, moment: PatternData, generations: int) -> Cells:
        """Return a pattern's cells some generations on, even if they are too many to list."""
        if not moment.content.extent:
            return moment.content
        engine = self.start_for(moment, generations)
        self.step(engine, generations)
        return engine.cells()

    def generations(self, moment: PatternData, count: int) -> Iterator[Blocks]:
        """The cells of each of a pattern's next generations."""
        if count:
            engine = self.start(moment)
            for _ in range(count):
                self.step(engine, 1)
                yield engine.cells().blocks()

    def populations(self, moment: PatternData, generations: int, most: float = math.inf) -> Array:
        """Those of a pattern's next generations, or of fewer if one passes `most`."""
        return self.populations_of(self.start(moment), generations, most)

    def populations_of(self, engine: Tracer, generations: int, most: float = math.inf) -> Array:
        """Advance a stepper, and return each generation's population. Stop if one passes `most`."""
        target, runs = engine.generation + generations, [np.zeros(0, np.int64)]
        while engine.generation < target and not any(runs[-1][-1:] > most):
            with self.charged(engine):
                runs.append(engine.populations(target - engine.generation))
        return np.concatenate(runs)

    def first_time(self, holds: Callable[[PatternData], bool], low: PatternData, high: int) -> int:
        """The first generation from `low` on at which something holds, as it does from `high` on.

        It is seldom much later than `low`, so the search starts there.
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
