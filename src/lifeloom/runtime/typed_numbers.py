"""Parsing the large counts that people type, such as `1,000`, `1e12` or `2**60`."""

import re
from fractions import Fraction

from lifeloom import limits
from lifeloom.errors import CustomLifeException

_PLAIN = re.compile(r"[0-9]{1,1300}|[0-9]{1,3}(?:[,_ ][0-9]{3}){1,400}")
_SCIENTIFIC = re.compile(r"[0-9]{1,30}(?:\.[0-9]{1,30})?[eE]\+?[0-9]{1,4}")
_POWER = re.compile(r"([0-9]{1,30}) ?(?:\^|\*\*) ?([0-9]{1,9})(?: ?([+-]) ?([0-9]{1,30}))?")


def count(text: str) -> int:
    """Return the whole number, 0 or more, in a text such as `1000`, `1,000`, `1e12`, `2**60` or `2^20-1`."""
    text = text.strip()
    number = None
    if _PLAIN.fullmatch(text):
        number = Fraction(re.sub(r"\D", "", text))
    elif _SCIENTIFIC.fullmatch(text):
        number = Fraction(text)
    elif power := _POWER.fullmatch(text):
        # Any larger exponent is also past the limit, and would only take longer to compute.
        exponent = min(int(power[2]), limits.GENERATION.bit_length() + 1)
        number = Fraction(int(power[1]) ** exponent + int((power[3] or "") + (power[4] or "0")))
    if number is None or number < 0 or number.denominator != 1:
        raise CustomLifeException(
            f"{text!r:.60} is not a count; write it like 1000, 1,000, 1e12 or 2**60"
        )
    if number > limits.GENERATION:
        raise CustomLifeException(
            f"{text:.60} is past the limit of 2^{limits.GENERATION.bit_length() - 1}"
        )
    return int(number)
