"""Large counts, as people type them and as they like to read them."""

import re
from fractions import Fraction

from lifeloom import limits
from lifeloom.errors import CustomLifeException

_PLAIN = re.compile(r"[0-9]{1,1300}|[0-9]{1,3}(?:[,_ ][0-9]{3}){1,400}")
_SCIENTIFIC = re.compile(r"[0-9]{1,30}(?:\.[0-9]{1,30})?[eE]\+?[0-9]{1,4}")
_POWER = re.compile(r"([0-9]{1,30}) ?(?:\^|\*\*) ?([0-9]{1,9})(?: ?([+-]) ?([0-9]{1,30}))?")


def count(text: str) -> int:
    """The whole number, from 0, that `1000`, `1,000`, `1e12`, `2**60` or `2^20-1` stands for."""
    text, number = text.strip(), Fraction(-1)
    if _PLAIN.fullmatch(text):
        number = Fraction(re.sub(r"\D", "", text))
    elif _SCIENTIFIC.fullmatch(text):
        number = Fraction(text)
    elif power := _POWER.fullmatch(text):
        exponent = min(int(power[2]), limits.GENERATION.bit_length() + 1)  # already past the limit
        number = Fraction(int(power[1]) ** exponent + int((power[3] or "") + (power[4] or "0")))
    if number < 0 or number.denominator != 1:
        raise CustomLifeException(
            f"{text!r:.60} is not a count; write it like 1000, 1,000, 1e12 or 2**60"
        )
    if number > limits.GENERATION:
        raise CustomLifeException(
            f"{text:.60} is past the limit of 2^{limits.GENERATION.bit_length() - 1}"
        )
    return int(number)
