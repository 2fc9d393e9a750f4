"""B/S rules as data, so that running a new one compiles nothing.

A rule's *counts* are 18 bits. Bit `n` says that a dead cell with `n` live neighbours is born, and bit
`9 + n` that a live one survives.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from lifeloom.rules import LifeLike, Rule, public
from lifeloom.rules.logic import Bits, Square, add, select
from lifeloom.rules.neighbourhoods import alive, with_count

COUNT_BITS = 18
NOT_COUNTING = -1
LIFE_COUNTS = 0b000001100_000001000

_PLAIN = re.compile(r"[Bb]([0-8]{0,9})/[Ss]([0-8]{0,9})")
_CASES = [with_count(count) & half for half in (~alive("C"), alive("C")) for count in range(9)]
"""The neighbourhoods that each bit decides."""


def counts_of(rule: object) -> int:
    """The counts of a B/S rule or of its plainest spelling; for anything else, `NOT_COUNTING`."""
    if isinstance(rule, str) and (plain := _PLAIN.fullmatch(rule)):  # 50 times as fast as parsing
        return _listed(plain[1]) | _listed(plain[2]) << 9
    if isinstance(rule, public.Rule):
        rule = public.unwrap_rule(rule)
    if not isinstance(rule, LifeLike):
        return NOT_COUNTING
    counts = sum(1 << bit for bit, case in enumerate(_CASES) if rule.table & case)
    return counts if _table(counts) == rule.table else NOT_COUNTING


@lru_cache(maxsize=256)
def rule_of(counts: int) -> Rule:
    """The inverse of `counts_of`."""
    return LifeLike(_table(counts))


def _table(counts: int) -> int:
    return sum(case for bit, case in enumerate(_CASES) if counts >> bit & 1)


@lru_cache(maxsize=1024)
def _listed(digits: str) -> int:
    return sum(1 << int(digit) for digit in set(digits))


@dataclass(frozen=True, eq=False, repr=False)
class EachItsOwn(LifeLike):
    """The circuit of any B/S rule. It reads the rule from `counts`, a wire for each bit, not from `table`."""

    counts: Sequence[Bits] = ()

    def lives(self, square: Square) -> Bits:
        first, middle, last = square.lines
        ones = add(first.ones, middle.sides_differ, last.ones)
        twos = add(first.twos, middle.left & middle.right, last.twos)
        carry = ones.twos & twos.ones
        born, stays = self.counts[:9], self.counts[9:]
        *answers, if_eight = (
            select(square.centre, *pair) for pair in zip(stays, born, strict=True)
        )
        for digit in (ones.ones, ones.twos ^ twos.ones, twos.twos ^ carry):
            answers = [
                select(digit, *pair) for pair in zip(answers[1::2], answers[::2], strict=True)
            ]
        return select(twos.twos & carry, if_eight, answers[0])
