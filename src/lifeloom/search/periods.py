"""The shorter periods that a pattern must not have, if it is to have a given period."""

from math import gcd

from lifeloom.analysis.periodicity import prime_factors


def shorter_cycles(period: int, dx: int, dy: int) -> list[tuple[int, int, int]]:
    """Return each `(period, dx, dy)` that makes the given cycle when repeated a prime number of times.

    A pattern that completes the given cycle, and has any shorter period, also completes one of these.
    """
    repeats = sorted(set(prime_factors(gcd(period, dx, dy))))
    return [(period // each, dx // each, dy // each) for each in repeats]
