"""The building blocks of circuits: selectors, adders, counters and decoders.

They work on any value with the operators `& | ^ ~`, in which each bit is one cell. Such a value may be
a vector in a kernel that is being compiled, a Python integer that holds a small pattern, or a set of
neighbourhoods.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

Bits = Any
"""Any value with the operators `& | ^ ~` that holds one bit for each of many cells."""


def select(condition: Bits, if_set: Bits, if_clear: Bits) -> Bits:
    """Return `if_set` where `condition` is 1 and `if_clear` elsewhere: one instruction in NEON or AVX-512."""
    return (condition & if_set) | (~condition & if_clear)


def has_ternary_gates(bits: Bits) -> bool:
    """Return whether a value has `gate(function, second, third)`, which is one instruction.

    That method computes any Boolean function of three inputs, as AVX-512 can. Integers lack it.
    """
    return getattr(bits, "has_every_gate", False)


class RowSum(NamedTuple):
    """Three cells in a line and the two bits of their sum, which three neighbourhoods can share."""

    left: Bits
    centre: Bits
    right: Bits
    sides_differ: Bits
    ones: Bits
    twos: Bits


def full_adder(left: Bits, centre: Bits, right: Bits) -> RowSum:
    """Return three cells together with their sum, as computed by a full adder."""
    differ = left ^ right
    if has_ternary_gates(left):
        ones = left.gate(lambda a, b, c: a ^ b ^ c, centre, right)
        twos = left.gate(lambda a, b, c: select(a ^ c, b, a), centre, right)
        return RowSum(left, centre, right, differ, ones, twos)
    return RowSum(left, centre, right, differ, differ ^ centre, select(differ, centre, left))


def any_of(conditions: Iterable[Bits]) -> Bits:
    """Return the bitwise OR of one or more conditions."""
    return reduce(or_, conditions)


class Stencil(NamedTuple):
    """One bit of a cell and of each of its eight neighbours, as three rows or as three columns."""

    lines: Sequence[RowSum]
    by_columns: bool = False

    @property
    def centre(self) -> Bits:
        """The bit of the cell itself."""
        return self.lines[1].centre

    def at(self, dx: int, dy: int) -> Bits:
        """Return the bit of the cell at the offset `(dx, dy)` from the centre."""
        line, along = (dx, dy) if self.by_columns else (dy, dx)
        return self.lines[1 + line][1 + along]

    def any_of_offsets(self, offsets: Collection[tuple[int, int]]) -> Bits:
        """Return whether the bit is set at any of the `(dx, dy)` offsets."""
        # Each line is reduced by itself first, so that three stencils can share its result.
        axis = 0 if self.by_columns else 1
        lines = (
            [self.at(*offset) for offset in offsets if offset[axis] == line] for line in (-1, 0, 1)
        )
        return any_of(any_of(line) for line in lines if line)


def counter_equals(maximum: int, counter: Sequence[Bits], where: Bits) -> Bits:
    """Return the cells of `where` whose counter, lowest bit first, is at its `maximum`."""
    # The counter never passes its maximum, so only the bits that are set in that need testing.
    for index, bit in enumerate(counter):
        if maximum >> index & 1:
            where = where & bit
    return where


def incremented(counter: Sequence[Bits], where: Bits) -> list[Bits]:
    """Return the planes of a counter that is one higher in the cells of `where`, and zero elsewhere."""
    planes, carry = [], where
    for bit in counter:
        planes.append((bit & where) ^ carry)
        carry = carry & bit
    return planes


class StateDecoder:
    """A builder of circuits that test or change the state of cells, given their planes.

    `codes` has the code of each state. Subcircuits that recur are built only once.
    """

    def __init__(self, planes: Sequence[Bits], codes: Sequence[int]) -> None:
        self._planes, self._codes = planes, [int(code) for code in codes]
        self.never = planes[0] ^ planes[0]
        """The value that is 0 for every cell."""
        self._cache: dict[tuple[int, frozenset[int], frozenset[int]], Bits] = {}

    def is_any_of(self, *states: int) -> Bits:
        """Return whether each cell is in one of these states."""
        return self._bits_for({code: state in states for state, code in enumerate(self._codes)})

    def mapped(self, changes: Mapping[int, int], states: Iterable[int]) -> list[Bits]:
        """Return the planes of the cells after each state in `changes` has been replaced by its value.

        The result is valid only for the cells that are in one of `states`.
        """
        targets = {self._codes[state]: self._codes[changes.get(state, state)] for state in states}
        return [
            self._bits_for({code: bool(target >> plane & 1) for code, target in targets.items()})
            for plane in range(len(self._planes))
        ]

    def with_state(self, state: int, where: Bits, planes: Sequence[Bits]) -> list[Bits]:
        """Return a copy of `planes` in which the cells of `where` have the given state."""
        code = self._codes[state]
        return [
            bits | where if code >> plane & 1 else bits & ~where
            for plane, bits in enumerate(planes)
        ]

    def _bits_for(self, answers: Mapping[int, bool], plane: int = 0) -> Bits:
        """Return a value that is `answers[code]` for each cell, and arbitrary for any other code.

        The codes have been shifted right by `plane` bits. The circuit splits on one plane after another.
        """
        yes, no = (
            frozenset(code for code in answers if answers[code] is wanted)
            for wanted in (True, False)
        )
        if not (yes and no):
            return ~self.never if yes else self.never
        for index, bits in enumerate(self._planes[plane:]):
            if all(code >> index & 1 == answer for code, answer in answers.items()):
                return bits
        if (plane, yes, no) not in self._cache:
            low, high = (
                {code >> 1: answer for code, answer in answers.items() if code & 1 == bit}
                for bit in (0, 1)
            )
            if all(high.get(code, answer) == answer for code, answer in low.items()):
                result = self._bits_for(low | high, plane + 1)
            else:
                result = select(
                    self._planes[plane], *(self._bits_for(half, plane + 1) for half in (high, low))
                )
            self._cache[plane, yes, no] = result
        return self._cache[plane, yes, no]
