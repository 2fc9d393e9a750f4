"""The neighbourhoods that may follow the `N` of a Larger than Life rulestring, as arrays of weights."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array

_MAX_RANGE = 500

_LETTERS: dict[str, Callable[[Array, Array, int], Array]] = {
    "M": lambda x, y, r: abs(x) <= r,
    "N": lambda x, y, r: abs(x) + abs(y) <= r,
    "C": lambda x, y, r: x * x + y * y <= r * r + r,
    "2": lambda x, y, r: x * x + y * y <= r * r,
    "B": lambda x, y, r: (x + y) % 2 == 1,
    "D": lambda x, y, r: (x + y) % 2 == 0,
    "+": lambda x, y, r: x * y == 0,
    "X": lambda x, y, r: abs(x) == abs(y),
    "*": lambda x, y, r: (x * y == 0) | (abs(x) == abs(y)),
    "#": lambda x, y, r: (abs(x) == 1) | (abs(y) == 1),
    "H": lambda x, y, r: abs(x - y) <= r,
    "A": lambda x, y, r: (x * y == 0) | (x == y),
    "3": lambda x, y, r: (x * y == 0) & (x + y <= 0) | (x == y) & (x > 0),
    "L": lambda x, y, r: abs(x) <= np.where(y < 0, 2 * r + 1 + y, 2 * r - y),
    "G": lambda x, y, r: (r + 1 - abs(x)) * (r + 1 - abs(y)),
}
"""For each named neighbourhood, the weight of the cell at `(x, y)` when the range is `r`."""
_SMALLER_MAX_RANGES = {"L": 250, "G": 50}
_CUSTOM = re.compile(r"([@W])([0-9A-F]*+)([HL]?)(?:,([0-9A-F]++)([HL]?))?")
"""A custom neighbourhood: `@` or `W`, hexadecimal digits, and optional digits that weight the states.

The letter of a hexagonal or triangular grid may follow either group of digits.
"""


@dataclass(frozen=True, eq=False)
class Shape:
    """A neighbourhood of weighted cells, with the `text` that follows `N` in its canonical rulestring."""

    text: str
    weights: Array
    """The weight of each cell, as a `[y, x]` int32 array centred on the cell itself."""
    triangular: bool = False
    """Whether cells whose x + y is odd use the weights upside down."""
    state_weights: tuple[int, ...] = ()
    """The value of each state in a sum. If it is empty, state 1 has the value 1 and the others 0."""

    @property
    def centre(self) -> int:
        """The weight of the cell itself."""
        return int(self.weights.item(self.weights.size // 2))

    @property
    def weighs_centre(self) -> bool:
        """Whether the weight of the centre counts even under a rule that leaves the cell itself out."""
        return self.text[0] in "GW"


def parse(text: str, radius: int, states: int) -> Shape:
    """Return the neighbourhood for an upper-case text, such as `M` or `W121202121`."""
    most = _SMALLER_MAX_RANGES.get(text, _MAX_RANGE)
    if not 1 <= radius <= most:
        for_what = f" for the neighbourhood {text}" if text in _SMALLER_MAX_RANGES else ""
        raise CustomLifeException(f"the range goes from 1 to {most}{for_what}")
    if text in _LETTERS:
        across = 2 * radius if text == "L" else radius
        y, x = np.mgrid[-radius : radius + 1, -across : across + 1]
        return Shape(text, _LETTERS[text](x, y, radius).astype(np.int32), text == "L")
    match = _CUSTOM.fullmatch(text)
    prefix, digits, grid, by_state, late_grid = match.groups("") if match else [""] * 5
    if not match or (by_state and prefix == "@") or (grid and late_grid):
        raise CustomLifeException(
            f"there is no neighbourhood {text!r:.30}; after N comes one of {' '.join(_LETTERS)}, "
            "or @ or W with hexadecimal digits"
        )
    if by_state and len(by_state) != states:
        raise CustomLifeException(f"each of the {states} states needs one digit for its weight")
    grid = grid or late_grid
    side = 2 * radius + 1
    parse_digits = _parse_bitmap if prefix == "@" else _parse_weights
    weights = parse_digits(digits, side * side)
    return Shape(
        f"{prefix}{digits.lower()}{grid},{by_state.lower()}".removesuffix(","),
        weights.astype(np.int32).reshape(side, side),
        grid == "L",
        tuple(int(digit, 16) for digit in by_state),
    )


def _parse_bitmap(digits: str, cells: int) -> Array:
    """Return the weights after `@`, whose digits have one bit for each cell except the centre."""
    if len(digits) != cells // 4:
        raise CustomLifeException(
            f"at this range @ needs {cells // 4:,} digits, not {len(digits):,}"
        )
    return np.insert(np.unpackbits(np.frombuffer(bytes.fromhex(digits), np.uint8)), cells // 2, 0)


def _parse_weights(digits: str, cells: int) -> Array:
    """Return the weights after `W`, which has one or two digits for each cell.

    The top bit is the sign.
    """
    if len(digits) not in (cells, 2 * cells):
        raise CustomLifeException(
            f"at this range W needs {cells:,} or {2 * cells:,} digits, not {len(digits):,}"
        )
    pairs, sign = (digits, 0x80) if len(digits) > cells else ("0" + "0".join(digits), 0x8)
    numbers = np.frombuffer(bytes.fromhex(pairs), np.uint8).astype(np.int32)
    return np.where(numbers & sign, sign - numbers, numbers)
