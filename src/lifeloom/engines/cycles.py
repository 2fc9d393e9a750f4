"""Skipping whole periods of a long run, once the world has been seen to repeat.

The cells of one generation are kept as a *checkpoint*, and compared with the present every `stride`
generations. The checkpoint is renewed ever less often, so any period is found in the end (Brent's
algorithm). That alone would need the least common multiple of the period and the stride. So a finite
world also keeps the hashes of one whole stride of generations: one of those is sure to match at a
comparison within a single period (baby steps and giant steps). The cells then confirm the match.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from lifeloom.cells import Blocks, Cells
from lifeloom.jit import Array
from lifeloom.model.recurrence import shift_between
from lifeloom.model.setting import Setting
from lifeloom.model.torus import Shift

COMMON_PERIODS = 120
"""Strides are multiples of this, so that the common periods are found at the first comparison."""

_FIRST_LIFETIME = 16
"""The first checkpoint is kept for this many strides."""
_LIFETIME_GROWTH = 4
"""Each checkpoint is kept this many times as long as the checkpoint before it."""
_NO_HASHES = np.zeros(0, np.int64)


class Skippable(Protocol):
    """The methods that `RepeatSkipper` needs from an engine."""

    @property
    def generation(self) -> int: ...

    @property
    def population(self) -> int: ...

    def cells(self) -> Cells: ...

    def trace(self, generations: int) -> Array: ...

    def run_slice(self, generations: int) -> None:
        """Step for a few hundredths of a second, by at most `generations`, and skip nothing."""

    def skip(self, generations: int, shift: Shift) -> None:
        """Add to the generation and move the cells by `shift`, without stepping."""


@dataclass
class _Checkpoint:
    """The cells of an earlier generation, with which the present cells are compared."""

    generation: int
    cells: Blocks
    stride: int
    """The generations between two comparisons with the present."""
    renew_at: int
    """The generation at which a new checkpoint replaces this checkpoint."""
    hashes_wanted: int = 0
    hashes: Array | None = None
    """The hashes of the generations that follow the checkpoint."""


class RepeatSkipper:
    """A driver that advances one engine through a long run, and skips periods if the cells repeat."""

    def __init__(self, setting: Setting, stride: int) -> None:
        self._setting, self._stride = setting, stride
        self._phase_count = len(setting.phases)
        self.forget()

    def forget(self) -> None:
        """Drop the checkpoint. An engine calls this method when its cells are edited."""
        self._checkpoint: _Checkpoint | None = None
        self._lifetime = _FIRST_LIFETIME * self._stride
        self._last_generation: int | None = None

    def advance(self, engine: Skippable, generations: int) -> None:
        """Do one slice of work towards advancing an engine by `generations`, and never go further."""
        if engine.generation != self._last_generation:
            # Something else has stepped the engine since the last call, so hashes are missing.
            self.forget()
        target = engine.generation + generations
        if not self._checkpoint or engine.generation >= self._checkpoint.renew_at:
            self._checkpoint = self._new_checkpoint(engine)
        self._advance_from(self._checkpoint, engine, target)
        self._last_generation = engine.generation

    def _new_checkpoint(self, engine: Skippable) -> _Checkpoint:
        now, lifetime = engine.generation, self._lifetime
        self._lifetime *= _LIFETIME_GROWTH
        hashes_wanted = self._stride if self._setting.surface.box else 0
        return _Checkpoint(
            now, engine.cells().blocks(), self._stride, now + lifetime, hashes_wanted
        )

    def _advance_from(self, checkpoint: _Checkpoint, engine: Skippable, target: int) -> None:
        """Do one slice of work: collect hashes, or else step towards the next comparison and make it."""
        elapsed, remaining = engine.generation - checkpoint.generation, target - engine.generation
        if elapsed < checkpoint.hashes_wanted:
            hashes = engine.trace(min(checkpoint.hashes_wanted - elapsed, remaining))
            earlier = _NO_HASHES if checkpoint.hashes is None else checkpoint.hashes
            checkpoint.hashes = np.concatenate([earlier, hashes])
            return
        until_comparison = checkpoint.stride - elapsed % checkpoint.stride
        if checkpoint.hashes is not None and until_comparison == 1:
            matches = np.flatnonzero(checkpoint.hashes == engine.trace(1)[0])
        else:
            matches = _NO_HASHES
            if checkpoint.hashes is not None:
                until_comparison -= 1  # The last generation is traced, to get its hash.
            engine.run_slice(min(until_comparison, remaining))
        now = engine.generation
        if (now - checkpoint.generation) % checkpoint.stride or now == checkpoint.generation:
            return
        if not self._skip_if_repeated(checkpoint, engine, target) and len(matches):
            # The hashes suggest a period, which a new checkpoint will confirm or refute.
            period = now - (checkpoint.generation + 1 + int(matches[-1]))
            self._checkpoint = _Checkpoint(now, engine.cells().blocks(), period, now + period)

    def _skip_if_repeated(self, checkpoint: _Checkpoint, engine: Skippable, target: int) -> bool:
        """Return whether the cells repeat the checkpoint's. If so, skip all whole periods up to `target`."""
        period = engine.generation - checkpoint.generation
        if period % self._phase_count or engine.population != checkpoint.cells.population:
            return False
        shift = shift_between(checkpoint.cells, engine.cells().blocks(), self._setting)
        if shift is None:
            return False
        self.forget()
        if periods := (target - engine.generation) // period:
            engine.skip(periods * period, (periods * shift[0], periods * shift[1]))
        return True
