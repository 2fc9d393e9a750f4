"""The shorter periods that a pattern must not have, if it is to have a given period."""

from math import gcd


def shorter_cycles(period: int, dx: int, dy: int) -> list[tuple[int, int, int]]:
    """Return each `(period, dx, dy)` that makes the given cycle when repeated a prime number of times.

    A pattern that completes the given cycle, and has any shorter period, also completes one of these.
    """
    repeats = _prime_factors(gcd(period, dx, dy))
    return [(period // each, dx // each, dy // each) for each in repeats]


def _prime_factors(number: int) -> list[int]:
    """Return the different primes that divide a number."""
    primes: list[int] = []
    for candidate in range(2, number + 1):
        if number % candidate == 0 and all(candidate % prime for prime in primes):
            primes.append(candidate)
    return primes
