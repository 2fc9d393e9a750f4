"""The recent generations of a run, one number each, and the rhythm that they fall into.

A rhythm is only a hint of where to look. Nothing is reported to repeat until the cells have.
"""

from dataclasses import dataclass

import numpy as np

from lifeloom.native import Array, compiled

REMEMBERED = 2**18
"""Generations. Any period up to half of this can be found."""


@dataclass(frozen=True)
class Rhythm:
    """From `onset` to the present, the number has risen by `rise` in every `period`."""

    period: int
    rise: int
    onset: int


class History:
    """The numbers that an engine's `trace` has given. Time counts from the start of the run."""

    def __init__(self, first: int) -> None:
        self._numbers = np.array([first], np.int64)
        self._last: Rhythm | None = None
        self.now = 0

    def extend(self, numbers: Array) -> None:
        """Add the next generations."""
        self._numbers = np.concatenate([self._numbers, numbers])[-REMEMBERED:]
        self.now += len(numbers)

    def rhythm(self, seen_twice: bool = True) -> Rhythm:
        """The period that explains the longest recent stretch; one that holds it twice, if asked."""
        changes = np.diff(self._numbers)[::-1].copy()
        borders = np.zeros(len(changes), np.int32)
        _find_borders(changes, borders)
        if seen_twice:
            borders[2 * borders <= np.arange(len(borders))] = 0
        length = int(borders.argmax()) + 1 if borders.any() else len(changes)
        period = length - int(borders[length - 1])
        onset = self.now - length
        if length == len(changes) and self._last and self._last.period == period:
            onset = min(onset, self._last.onset)  # it may go back further than is remembered
        self._last = Rhythm(period, int(self._numbers[-1] - self._numbers[-1 - period]), onset)
        return self._last

    def earliest_repeat(self, period: int) -> int:
        """A time before which the cells cannot have begun to repeat with this period."""
        numbers = self._numbers
        misses = (numbers[1:-period] != numbers[1 + period :]).nonzero()[0]
        return self.now - len(numbers) + 3 + int(misses[-1]) if len(misses) else 0


@compiled
def _find_borders(values: Array, borders: Array) -> None:
    """For each prefix, the length of the longest shorter prefix that it ends with (Knuth-Morris-Pratt)."""
    length = 0
    for index in range(1, len(values)):
        while length and values[index] != values[length]:
            length = borders[length - 1]
        length += values[index] == values[length]
        borders[index] = length
