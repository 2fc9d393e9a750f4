"""Catagolue's names for patterns: apgcodes for objects, and numbered soups."""

import hashlib
import re
from collections.abc import Iterable

import numpy as np

from lifeloom.cells import Blocks
from lifeloom.errors import CustomLifeException
from lifeloom.native import Array
from lifeloom.pattern import About, Pattern
from lifeloom.rules import LIFE, Rule

APGCODE = re.compile(r"x[spq][0-9]+_[0-9a-z]+")
SOUP_ID = re.compile(r"soup:(.*):([0-9]{1,30})(?:@([^:]+))?", re.DOTALL)
SOUP_SIDE = 16

_STRIP = 5
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_TO_DIGITS = bytes.maketrans(bytes(range(2**_STRIP)), _DIGITS[: 2**_STRIP].encode())
_ZEROS = {2: "w", 3: "x"} | {4 + index: "y" + digit for index, digit in enumerate(_DIGITS)}
_ZERO_RUN = re.compile(f"0{{2,{max(_ZEROS)}}}")


def shortest_code(phases: Iterable[Array]) -> str:
    """The part of an apgcode after its `_`, from each phase's bounding box as a bool array."""
    codes = (
        _encode(turned[::down, ::across])
        for phase in phases
        for turned in (phase, phase.T)
        for down in (1, -1)
        for across in (1, -1)
    )
    return min(codes, key=lambda code: (len(code), code))


def _encode(cells: Array) -> str:
    strips = (
        np.packbits(cells[top : top + _STRIP], axis=0, bitorder="little")
        .tobytes()
        .rstrip(b"\0")
        .translate(_TO_DIGITS)
        for top in range(0, len(cells), _STRIP)
    )
    return _ZERO_RUN.sub(lambda run: _ZEROS[len(run[0])], b"z".join(strips).decode())


def from_apgcode(code: str) -> Pattern:
    """The object that an apgcode describes."""
    points, x, top = [], 0, 0
    gaps = {text: length for length, text in _ZEROS.items()}
    for symbol in re.findall(r"y.|.", code.partition("_")[2]):
        if symbol == "y":
            raise CustomLifeException(
                f"the apgcode {code:.60} is cut short: its last y needs a count"
            )
        if symbol == "z":
            x, top = 0, top + _STRIP
        elif symbol in gaps:
            x += gaps[symbol]
        else:
            points += [(x, top + row) for row in range(_STRIP) if _DIGITS.index(symbol) >> row & 1]
            x += 1
    return Pattern(Blocks.from_points(np.array(points, np.int64).reshape(-1, 2)), about=About(code))


def soup_bits(seed: str, numbers: range) -> Array:
    """Catagolue's soups as `[soup, y, x]` bools: each is the SHA-256 of the seed and its number."""
    prefix = seed.encode(errors="surrogateescape")
    digests = b"".join([hashlib.sha256(b"%b%d" % (prefix, number)).digest() for number in numbers])
    return (
        np.unpackbits(np.frombuffer(digests, np.uint8)).view(bool).reshape(-1, SOUP_SIDE, SOUP_SIDE)
    )


def soup(seed: str, number: int, rule: Rule) -> Pattern:
    """One of Catagolue's soups."""
    cells = Blocks.from_array(soup_bits(seed, range(number, number + 1))[0])
    return Pattern(cells, rule, about=About(soup_id(seed, number, rule)))


def soup_id(seed: str, number: int, rule: Rule) -> str:
    """The name by which a soup can be loaded."""
    return f"soup:{seed}:{number}" + (f"@{rule}" if rule != LIFE else "")
