"""Two-state rules as data, so that running a new one compiles nothing.

An *encoding* divides the 512 neighbourhoods into *cases*, and holds the rules that treat all the
neighbourhoods of each case alike. One kernel runs every rule of an encoding, with an input for each case,
and takes longer the more cases there are.

A rule is passed around as its *rule bits*. For a B/S rule, bit `n` says that a dead cell with `n` live
neighbours is born, and bit `9 + n` that a live one survives. For any other rule they are its table.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from enum import IntEnum
from functools import cache, lru_cache

import numpy as np

from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array
from lifeloom.rules import LifeLike, isotropic, public, rulestrings
from lifeloom.rules.neighbourhoods import alive, with_count

LIFE_RULE_BITS = 0b000001100_000001000
"""The rule bits of Conway's Life in the encoding of B/S rules."""

_BS_RULE_BYTES, _TABLE_BYTES = 3, 64  # These hold 18 rule bits and 512.
_BS_RULESTRING = re.compile(r"[Bb]([0-8]{0,9})/[Ss]([0-8]{0,9})")


class Encoding(IntEnum):
    """The encodings, from the fastest to the most general. Each value is the `step_cost`."""

    BS = 1
    """There is a case for each count of live neighbours, around a dead cell and around a live one."""
    HEXAGONAL = 3
    """There is a case for each of the 26 transitions of the hexagonal grid."""
    ISOTROPIC = 5
    """There is a case for each of the 102 transitions of the square grid."""
    MAP = 16
    """There is a case for each neighbourhood."""

    @property
    def step_cost(self) -> int:
        """About how many times as long a step takes as it does for B/S rules."""
        return self.value


Encoded = tuple[Encoding, int]
"""A rule, as an encoding and its rule bits in that encoding."""


@cache
def cases(encoding: Encoding) -> list[int]:
    """Return the set of neighbourhoods in each case of an encoding."""
    if encoding is Encoding.BS:
        return [with_count(n) & half for half in (~alive("C"), alive("C")) for n in range(9)]
    if encoding is Encoding.MAP:
        return [1 << neighbourhood for neighbourhood in range(512)]
    return list(isotropic.transitions("H" if encoding is Encoding.HEXAGONAL else "").values())


def encoded(rule: object) -> Encoded | None:
    """Return a two-state rule on the 3 x 3 square in the fastest encoding that can hold it.

    Return None for any other rule, and for text that is not a plain rulestring such as `B3/S2-i34q`.
    """
    if isinstance(rule, str):
        # Matching the usual spelling here is many times as fast as parsing the rule.
        if match := _BS_RULESTRING.fullmatch(rule):
            return Encoding.BS, _digit_mask(match[1]) | _digit_mask(match[2]) << 9
        # A rule file may stand in for a name, but no file's name has a slash.
        with suppress(CustomLifeException):
            if "/" in rule and (parsed := rulestrings.parse(rule, plain=True)):
                is_map = rule.upper().startswith("MAP")
                return _encoded_table(parsed.table, None if is_map else parsed.suffix)
        return None
    if isinstance(rule, public.Rule):
        rule = public.unwrap_rule(rule)
    return _encoded_table(rule.table) if isinstance(rule, LifeLike) else None


@lru_cache(maxsize=1024)
def _digit_mask(digits: str) -> int:
    """Return a mask with one bit set for each neighbour count in a string of digits."""
    return sum(1 << int(digit) for digit in set(digits))


@lru_cache(maxsize=256)
def _encoded_table(table: int, suffix: str | None = None) -> Encoded:
    """Encode a table. If it was written in B/S notation, the `suffix` saves a test for isotropy."""
    rule_bits = 0
    for bit, case in enumerate(cases(Encoding.BS)):
        if table & case == case:
            rule_bits |= 1 << bit
        elif table & case:
            break
    else:
        return Encoding.BS, rule_bits
    if suffix is None and (suffix := isotropic.grid_of(table)) is None:
        return Encoding.MAP, table
    return Encoding.HEXAGONAL if suffix == "H" else Encoding.ISOTROPIC, table


@lru_cache(maxsize=256)
def decoded(encoding: Encoding, rule_bits: int) -> LifeLike:
    """Return the rule that has these rule bits in an encoding."""
    if encoding is not Encoding.BS:
        return LifeLike(rule_bits)
    return LifeLike(sum(case for bit, case in enumerate(cases(encoding)) if rule_bits >> bit & 1))


def next_states(encoding: Encoding, rule_bits: Sequence[int]) -> Array:
    """Return the next state in each case of an encoding for some rules, as `[rule, case]` bytes."""
    size = _BS_RULE_BYTES if encoding is Encoding.BS else _TABLE_BYTES
    packed = b"".join([bits.to_bytes(size, "little") for bits in rule_bits])
    flags = np.unpackbits(np.frombuffer(packed, np.uint8), bitorder="little")
    return flags.reshape(-1, 8 * size).take(_bit_positions(encoding), axis=1)


@cache
def _bit_positions(encoding: Encoding) -> Array:
    """Return, for each case of an encoding, the position of a rule bit that gives its next state."""
    if encoding is Encoding.BS:
        return np.arange(len(cases(encoding)))
    return np.array([case.bit_length() - 1 for case in cases(encoding)])
