"""The recent generations of a run, one number each, and the rhythm that they fall into.

A rhythm is only a hint of where to look. Nothing is reported until the cells have borne it out.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from lifeloom.jit import Array, compiled, inlined

REMEMBERED = 2**18
"""Generations. Any period up to half of this can be found."""
LEAST_EVIDENCE = 12
"""A rhythm has foretold at least this many numbers."""

_STEADY = 0.25  # of the spread about a trend; a random walk strays about as far as it spreads


@dataclass(frozen=True)
class Rhythm:
    """Numbers that, taken a period apart, stay the same, rise evenly, or rise ever faster."""

    generation: int
    """That of the first number."""
    differences: Array
    """`[order, phase]`: a period of numbers, what each gains in a period, and what that gains."""

    @classmethod
    def through(cls, periods: Array, generation: int) -> "Rhythm":
        """Return the rhythm that continues a `[period, phase]` array, which starts at a generation."""
        orders = range(len(periods))
        return cls(generation, np.array([np.diff(periods, order, axis=0)[0] for order in orders]))

    @property
    def period(self) -> int:
        """In generations."""
        return int(self.differences.shape[1])

    def at(self, generation: int) -> int:
        """The number for any generation, however far."""
        laps, phase = divmod(generation - self.generation, self.period)
        return int(_newton(self.differences[:, phase].tolist(), laps))

    def run(self, start: int, count: int) -> Array:
        """The numbers for some generations in a row."""
        laps, phase = divmod(start - self.generation, self.period)
        more_laps, phases = np.divmod(phase + np.arange(count), self.period)
        laps = laps if len(self.differences) > 1 else 0  # then it may be past 64 bits
        return np.asarray(_newton(list(self.differences[:, phases]), laps + more_laps))


def _newton(differences: list[Any], laps: Any) -> Any:
    number, gain, acceleration = [*differences, 0, 0][:3]
    return number + gain * laps + acceleration * (laps * (laps - 1) // 2)


@dataclass(frozen=True)
class Forecast:
    """The sum of some rhythms: one for a whole pattern, or one for each of its parts."""

    rhythms: tuple[Rhythm, ...]

    @property
    def period(self) -> int:
        """That of all the rhythms together."""
        return math.lcm(*(rhythm.period for rhythm in self.rhythms))

    @property
    def longest_period(self) -> int:
        """That of the slowest rhythm."""
        return max(rhythm.period for rhythm in self.rhythms)

    @property
    def degree(self) -> int:
        """0 if the numbers repeat, 1 if they change evenly, and 2 if ever faster."""
        return max(len(rhythm.differences) for rhythm in self.rhythms) - 1

    @property
    def gain(self) -> Fraction:
        """The mean rise in a period, if the degree is 1."""
        rates = (
            Fraction(int(each.differences[1:2].sum()), each.period**2) for each in self.rhythms
        )
        return sum(rates, Fraction()) * self.period

    def at(self, generation: int) -> int:
        """The number for any generation, however far."""
        return sum(rhythm.at(generation) for rhythm in self.rhythms)

    def run(self, start: int, count: int) -> Array:
        """The numbers for some generations in a row."""
        return np.asarray(sum(rhythm.run(start, count) for rhythm in self.rhythms))

    def without(self, parts: Sequence[Rhythm]) -> "Forecast":
        """Return the forecast for what remains when some parts are taken away, with its least period."""
        if not parts:
            return self
        negated = (Rhythm(each.generation, -each.differences) for each in parts)
        rest = Forecast((*self.rhythms, *negated))
        if rest.period > REMEMBERED:
            return rest
        period, order, start = rest.period, self.degree + 1, self.rhythms[0].generation
        numbers = rest.run(start, (order + 1) * period)
        for factor in prime_factors(period):
            if not np.diff(numbers.reshape(-1, period // factor), order, axis=0).any():
                period //= factor
        return Forecast((Rhythm.through(numbers[: order * period].reshape(order, -1), start),))


class Trace:
    """The numbers that an engine's `trace` has given, up to the generation `now`."""

    def __init__(self, generation: int, number: int) -> None:
        self._numbers = np.array([number], np.int64)
        self.now = generation
        self._seen_from = generation  # earlier numbers may be only a forecast's

    @classmethod
    def of(cls, generation: int, numbers: Array) -> "Trace":
        """Return the trace of some numbers, of which the first is that of `generation`."""
        trace = cls(generation, int(numbers[0]))
        trace.extend(numbers[1:])
        return trace

    @property
    def _first(self) -> int:
        return self.now + 1 - len(self._numbers)

    def extend(self, numbers: Array) -> None:
        """Add the next generations."""
        self._numbers = np.concatenate([self._numbers, numbers])[-REMEMBERED:]
        self.now += len(numbers)

    def skip(self, generation: int, forecast: Forecast, proved: bool) -> None:
        """Go on to a later generation, taking a forecast's word for those between."""
        count = min(generation - self.now, REMEMBERED)
        self.now = generation - count
        self.extend(forecast.run(self.now + 1, count))
        if not proved:
            self._seen_from = generation

    def forecast(self, most_degree: int, seen_twice: bool = True) -> tuple[Forecast, int] | None:
        """The rhythm that explains the longest recent stretch, and that stretch's length.

        If `seen_twice`, it must have foretold a whole period.
        """
        numbers, start, period, degree = self._numbers, len(self._numbers), 0, 0
        for tried in range(most_degree + 1):
            earlier, its_period = _longest_stretch(numbers, tried, start, seen_twice)
            if its_period:
                start, period, degree = earlier, its_period, tried
        if not period:
            return None
        laps = numbers[-(degree + 1) * period :].reshape(-1, period)
        rhythm = Rhythm.through(laps, self.now + 1 - laps.size)
        return Forecast((rhythm,)), len(numbers) - start

    def last_miss(self, forecast: Forecast) -> int | None:
        """The last generation whose number was seen to differ from a forecast's."""
        return self._last_seen(self._numbers != forecast.run(self._first, len(self._numbers)))

    def borne_out(self, forecast: Forecast) -> int:
        """For how many of the latest generations a forecast has been seen to be right."""
        miss = self.last_miss(forecast)
        return self.now - (self._seen_from if miss is None else miss)

    def last_change(self, period: int) -> int | None:
        """The last generation whose number was seen to differ from that of a period later."""
        period = min(period, REMEMBERED)
        differ = self._numbers[:-period] != self._numbers[period:]
        differ[:1] = False  # a finite world's first number is no hash
        return self._last_seen(differ)

    def _last_seen(self, marked: Array) -> int | None:
        last = [self._first + place for place in marked.nonzero()[0][-1:].tolist()]
        return last[0] if last and last[0] >= self._seen_from else None

    def is_steady(self, generations: int) -> bool:
        """Whether the latest numbers keep close to a straight line, as a sum of rhythms would."""
        numbers = self._numbers[-(min(generations, len(self._numbers)) // 4 * 4) :]
        times = np.arange(len(numbers))
        rest = numbers - np.polyval(np.polyfit(times, numbers, 1), times)
        return bool(np.abs(rest.reshape(4, -1).mean(axis=1)).max() <= _STEADY * rest.std())


@inlined
def _follows(numbers: Array, index: int, period: int, degree: int) -> bool:
    """Whether the numbers a period apart from `index` on fit a polynomial of that degree."""
    first, second = numbers[index], numbers[index + period]
    if degree == 0:
        return bool(first == second)
    third = numbers[index + 2 * period]
    if degree == 1:
        return bool(first + third == 2 * second)
    return bool(first + 3 * third == 3 * second + numbers[index + 3 * period])


@compiled
def _longest_stretch(numbers: Array, degree: int, start: int, seen_twice: bool) -> tuple[int, int]:
    """The earliest index before `start` from which some period holds, and the least such period."""
    best = 0
    for period in range(1, len(numbers)):
        stop = len(numbers) - (degree + 1) * period
        index = min(start - 1, stop - max(period * seen_twice, LEAST_EVIDENCE))
        if index < 0:
            break
        # What ended the best stretch so far ends most others, so it is tried first.
        holds = True
        for laps in range(degree + 2):
            doubt = start - 1 - laps * period
            holds &= not index <= doubt < stop or _follows(numbers, doubt, period, degree)
        while holds and stop > 0 and _follows(numbers, stop - 1, period, degree):
            stop -= 1
        if stop <= index:
            start, best = stop, period
    return start, best


def prime_factors(number: int) -> list[int]:
    """In rising order, each as often as it divides the number."""
    factors, factor = [], 2
    while factor * factor <= number:
        if number % factor:
            factor += 1
        else:
            factors.append(factor)
            number //= factor
    return [*factors, number] if number > 1 else factors
