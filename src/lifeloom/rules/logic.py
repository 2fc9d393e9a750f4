"""The pieces that every circuit is made of.

They work on anything with `& | ^ ~`, each bit being one cell: a vector that is being compiled, a
Python integer that holds a small pattern, or a set of neighbourhoods.
"""

from typing import Any, NamedTuple

Bits = Any


def select(condition: Bits, if_set: Bits, if_clear: Bits) -> Bits:
    """Bit by bit, one of two values. NEON and AVX-512 do this in one instruction."""
    return (condition & if_set) | (~condition & if_clear)


class Row(NamedTuple):
    """Three cells in a line and their sum, which three neighbourhoods can share."""

    left: Bits
    centre: Bits
    right: Bits
    sides_differ: Bits
    ones: Bits
    twos: Bits


def add(left: Bits, centre: Bits, right: Bits) -> Row:
    """A full adder."""
    differ = left ^ right
    return Row(left, centre, right, differ, differ ^ centre, select(differ, centre, left))
