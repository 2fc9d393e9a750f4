"""Compiled functions for the tests of `native`. A worker has to be able to import them."""

from typing import NamedTuple

import numpy as np

from lifeloom.jit import compiled, inlined

STEP = 3


class Span(NamedTuple):
    numbers: np.ndarray
    ends: tuple[int, int]


@compiled
def echo(value):
    return value


@inlined
def _stepped(number):
    return number + STEP


@compiled
def at(numbers, index=0):
    return _stepped(numbers[index])


@compiled
def weighed(numbers):
    total = 0
    for row in range(numbers.shape[0]):
        for column in range(numbers.shape[1]):
            total += numbers[row, column] * (10 * row + column)
    return total, numbers.size


@compiled
def fill(span, value):
    span.numbers[span.ends[0] : span.ends[1]] = value


@compiled
def allocated(size):
    return np.ones(size).sum()
