"""Finding a period in a run's trace: a series with one number for each generation.

A period in the trace only says where to look. Nothing is reported until the cells have confirmed it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

import numpy as np

from lifeloom.jit import Array, compiled, inlined

TRACE_LENGTH = 2**18
"""The generations that a trace keeps. Any period up to half of this can be found."""

_LONGEST_SUMMED = 2**21  # Series with a longer common period than this are not added into one.
_LEAST_EVIDENCE = 12  # A period is proposed only after it has predicted this many numbers.
_MOST_DRIFT = 0.25  # A steady trace drifts by this share of its spread; a random walk by about 1.


@dataclass(frozen=True)
class PeriodicSeries:
    """A series whose numbers, taken a period apart, stay the same, rise evenly, or rise ever faster."""

    generation: int
    """The generation of the first number."""
    differences: Array
    """An `[order, phase]` array: one period of numbers, what each gains in a period, and what that gains."""

    @classmethod
    def through(cls, periods: Array, generation: int) -> Self:
        """Return the series that continues a `[period, phase]` array, which starts at a generation."""
        orders = range(len(periods))
        return cls(generation, np.array([np.diff(periods, order, axis=0)[0] for order in orders]))

    @property
    def period(self) -> int:
        """The series' period, in generations."""
        return int(self.differences.shape[1])

    def at(self, generation: int) -> int:
        """Return the series' number for any generation, however far."""
        periods, phase = divmod(generation - self.generation, self.period)
        return int(_extrapolate(self.differences[:, phase].tolist(), periods))

    def values(self, start: int, count: int) -> Array:
        """Return the series' numbers for `count` generations in a row, from `start` on."""
        periods, phase = divmod(start - self.generation, self.period)
        if len(self.differences) == 1:
            periods = 0  # It makes no difference to a constant series, and may not fit in 64 bits.
        further, phases = np.divmod(phase + np.arange(count), self.period)
        return np.asarray(_extrapolate(list(self.differences[:, phases]), periods + further))

    def shortest(self) -> Self:
        """Return this series with its least period."""
        period, order = self.period, len(self.differences)
        numbers = self.values(self.generation, (order + 1) * period)
        for factor in prime_factors(period):
            if not np.diff(numbers.reshape(-1, period // factor), order, axis=0).any():
                period //= factor
        return self.through(numbers[: order * period].reshape(order, -1), self.generation)


def _extrapolate(differences: list[Any], periods: Any) -> Any:
    """Apply Newton's forward difference formula, to numbers or to arrays."""
    number, gain, acceleration = [*differences, 0, 0][:3]
    return number + gain * periods + acceleration * (periods * (periods - 1) // 2)


@dataclass(frozen=True)
class Forecast:
    """A prediction of a trace, as a sum of periodic series: one for the pattern, or one for each part."""

    series: tuple[PeriodicSeries, ...]

    @property
    def period(self) -> int:
        """The common period of all the forecast's series."""
        return math.lcm(*(series.period for series in self.series))

    @property
    def longest_period(self) -> int:
        """The longest period of any one of the forecast's series."""
        return max(series.period for series in self.series)

    @property
    def degree(self) -> int:
        """The degree of growth: 0 if the numbers repeat, 1 if they change evenly, 2 if ever faster."""
        return max(len(series.differences) for series in self.series) - 1

    @property
    def gain(self) -> Fraction:
        """The mean rise of the numbers in one period, for a forecast of degree 1."""
        rates = (
            Fraction(int(series.differences[1:2].sum()), series.period**2) for series in self.series
        )
        return sum(rates, Fraction()) * self.period

    def at(self, generation: int) -> int:
        """Return the predicted number for any generation, however far."""
        return sum(series.at(generation) for series in self.series)

    def values(self, start: int, count: int) -> Array:
        """Return the predicted numbers for `count` generations in a row, from `start` on."""
        return np.asarray(sum(series.values(start, count) for series in self.series))

    def without(self, parts: Sequence[PeriodicSeries]) -> "Forecast":
        """Return the forecast that remains when some parts' populations are subtracted.

        Its period is the least one, unless the common period is too long to go through.
        """
        negated = (PeriodicSeries(series.generation, -series.differences) for series in parts)
        rest = Forecast(tuple(series.shortest() for series in (*self.series, *negated)))
        if rest.period > _LONGEST_SUMMED:
            return rest
        start, order = self.series[0].generation, self.degree + 1
        numbers = rest.values(start, order * rest.period).reshape(order, -1)
        return Forecast((PeriodicSeries.through(numbers, start).shortest(),))


class Trace:
    """The populations or hashes of a run's latest generations, up to the generation `now`."""

    def __init__(self, generation: int, number: int) -> None:
        self._numbers = np.array([number], np.int64)
        self.now = generation
        self._certain_from = generation  # Earlier numbers may be only a forecast's.

    @classmethod
    def of(cls, generation: int, numbers: Array) -> Self:
        """Return the trace of some numbers, of which the first belongs to `generation`."""
        trace = cls(generation, int(numbers[0]))
        trace.extend(numbers[1:])
        return trace

    @property
    def _first_generation(self) -> int:
        return self.now + 1 - len(self._numbers)

    def latest(self, count: int) -> Array:
        """Return the numbers of the latest `count` generations, or of all that the trace still has."""
        return self._numbers[-count:]

    def extend(self, numbers: Array) -> None:
        """Add the numbers of the next generations to the trace."""
        self._numbers = np.concatenate([self._numbers, numbers])[-TRACE_LENGTH:]
        self.now += len(numbers)

    def skip(self, generation: int, forecast: Forecast, proved: bool) -> None:
        """Extend the trace to a later generation with a forecast's numbers, which are certain if `proved`."""
        count = min(generation - self.now, TRACE_LENGTH)
        self.now = generation - count
        self.extend(forecast.values(self.now + 1, count))
        if not proved:
            self._certain_from = generation

    def forecast(self, most_degree: int, seen_twice: bool = True) -> tuple[Forecast, int] | None:
        """Return the forecast that fits the longest stretch at the trace's end, and that stretch's length.

        If `seen_twice`, the forecast must have predicted a whole period correctly.
        """
        numbers = self._numbers
        start, period, degree = len(numbers), 0, 0
        for tried in range(most_degree + 1):
            earlier, its_period = _longest_stretch(numbers, tried, start, seen_twice)
            if its_period:
                start, period, degree = earlier, its_period, tried
        if not period:
            return None
        periods = numbers[-(degree + 1) * period :].reshape(-1, period)
        series = PeriodicSeries.through(periods, self.now + 1 - periods.size)
        return Forecast((series,)), len(numbers) - start

    def last_miss(self, forecast: Forecast) -> int | None:
        """Return the last generation whose number is known to differ from a forecast's, if any."""
        predicted = forecast.values(self._first_generation, len(self._numbers))
        return self._last_certain(self._numbers != predicted)

    def generations_predicted(self, forecast: Forecast) -> int:
        """Return for how many of the latest generations a forecast is known to have been right."""
        miss = self.last_miss(forecast)
        return self.now - (self._certain_from if miss is None else miss)

    def last_change(self, period: int) -> int | None:
        """Return the last generation whose number is known to differ from the one a period later."""
        period = min(period, TRACE_LENGTH)
        differs = self._numbers[:-period] != self._numbers[period:]
        differs[:1] = False  # A trace of hashes starts with a population.
        return self._last_certain(differs)

    def _last_certain(self, chosen: Array) -> int | None:
        """Return the last generation at which a mask is true, unless its number was only forecast."""
        indices = np.flatnonzero(chosen)
        if not len(indices):
            return None
        generation = self._first_generation + int(indices[-1])
        return generation if generation >= self._certain_from else None

    def is_steady(self, generations: int) -> bool:
        """Return whether the latest numbers stay near a straight line, as sums of periodic series do."""
        quarter = min(generations, len(self._numbers)) // 4
        if not quarter:
            return False
        numbers = self.latest(4 * quarter)
        # `np.polyfit` would call OpenBLAS, which ends the process if memory is short.
        times = np.arange(len(numbers)) - (len(numbers) - 1) / 2
        slope = (times * numbers).sum() / (times * times).sum()
        residuals = numbers - numbers.mean() - slope * times
        drift = np.abs(residuals.reshape(4, -1).mean(axis=1)).max()
        return bool(drift <= _MOST_DRIFT * residuals.std())


@inlined
def _fits_polynomial(numbers: Array, index: int, period: int, degree: int) -> bool:
    """Return whether the numbers a period apart, from `index` on, fit a polynomial of a degree."""
    first, second = numbers[index], numbers[index + period]
    if degree == 0:
        return bool(first == second)
    third = numbers[index + 2 * period]
    if degree == 1:
        return bool(first + third == 2 * second)
    return bool(first + 3 * third == 3 * second + numbers[index + 3 * period])


@compiled
def _longest_stretch(numbers: Array, degree: int, start: int, seen_twice: bool) -> tuple[int, int]:
    """Return the earliest index before `start` from which some period fits, and the least such period.

    The period is 0 if there is none.
    """
    best = 0
    for period in range(1, len(numbers)):
        stop = len(numbers) - (degree + 1) * period
        index = min(start - 1, stop - max(period * seen_twice, _LEAST_EVIDENCE))
        if index < 0:
            break
        # The number that ended the best stretch so far ends most others, so it is tried first.
        fits = True
        for periods in range(degree + 2):
            suspect = start - 1 - periods * period
            fits &= not index <= suspect < stop or _fits_polynomial(
                numbers, suspect, period, degree
            )
        while fits and stop > 0 and _fits_polynomial(numbers, stop - 1, period, degree):
            stop -= 1
        if stop <= index:
            start, best = stop, period
    return start, best


def prime_factors(number: int) -> list[int]:
    """Return a number's prime factors in rising order, each as often as it divides the number."""
    factors, factor = [], 2
    while factor * factor <= number:
        if number % factor:
            factor += 1
        else:
            factors.append(factor)
            number //= factor
    return [*factors, number] if number > 1 else factors
