"""B/S rules as data, so that running a new one compiles nothing.

A rule is encoded in 18 *rule bits*. Bit `n` says that a dead cell with `n` live neighbours is born, and
bit `9 + n` says that a live cell with `n` live neighbours survives.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from lifeloom.rules import LifeLike, Rule, public
from lifeloom.rules.logic import Bits, Square, add, select
from lifeloom.rules.neighbourhoods import alive, with_count

RULE_BIT_COUNT = 18
NO_RULE_BITS = -1
"""The value given in place of rule bits for any rule that is not a B/S rule."""
LIFE_RULE_BITS = 0b000001100_000001000

_BS_RULESTRING = re.compile(r"[Bb]([0-8]{0,9})/[Ss]([0-8]{0,9})")
_CASES = [with_count(count) & half for half in (~alive("C"), alive("C")) for count in range(9)]
"""For each rule bit, the set of neighbourhoods whose next state it decides."""


def rule_bits_of(rule: object) -> int:
    """Return the bits of a B/S rule, given as a rule or as text like `B3/S23`; otherwise `NO_RULE_BITS`."""
    # Matching the usual spelling here is 50 times as fast as parsing the rule.
    if isinstance(rule, str) and (match := _BS_RULESTRING.fullmatch(rule)):
        return _digit_mask(match[1]) | _digit_mask(match[2]) << 9
    if isinstance(rule, public.Rule):
        rule = public.unwrap_rule(rule)
    if not isinstance(rule, LifeLike):
        return NO_RULE_BITS
    rule_bits = sum(1 << bit for bit, case in enumerate(_CASES) if rule.table & case)
    return rule_bits if _table(rule_bits) == rule.table else NO_RULE_BITS


@lru_cache(maxsize=256)
def rule_from_bits(rule_bits: int) -> Rule:
    """Return the B/S rule that has these rule bits."""
    return LifeLike(_table(rule_bits))


def _table(rule_bits: int) -> int:
    """Return the transition table of a `LifeLike` rule with these rule bits."""
    return sum(case for bit, case in enumerate(_CASES) if rule_bits >> bit & 1)


@lru_cache(maxsize=1024)
def _digit_mask(digits: str) -> int:
    """Return a mask with one bit set for each neighbour count in a string of digits."""
    return sum(1 << int(digit) for digit in set(digits))


@dataclass(frozen=True, eq=False, repr=False)
class RuleFromWires(LifeLike):
    """A circuit that runs any B/S rule.

    It ignores `table`, and reads one wire for each of the rule bits.
    """

    rule_bits: Sequence[Bits] = ()

    def lives(self, square: Square) -> Bits:
        first, middle, last = square.lines
        ones = add(first.ones, middle.sides_differ, last.ones)
        twos = add(first.twos, middle.left & middle.right, last.twos)
        carry = ones.twos & twos.ones
        born, survives = self.rule_bits[:9], self.rule_bits[9:]
        *answers, if_eight = (
            select(square.centre, *pair) for pair in zip(survives, born, strict=True)
        )
        for digit in (ones.ones, ones.twos ^ twos.ones, twos.twos ^ carry):
            answers = [
                select(digit, *pair) for pair in zip(answers[1::2], answers[::2], strict=True)
            ]
        return select(twos.twos & carry, if_eight, answers[0])
