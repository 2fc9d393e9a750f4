"""The neighbourhoods that may follow a rule's `N`, as weights."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array

MOST_RANGE = 500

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
_LESSER_RANGES = {"L": 250, "G": 50}
_DRAWN = re.compile(r"([@W])([0-9A-F]*+)([HL]?)(?:,([0-9A-F]++)([HL]?))?")


@dataclass(frozen=True, eq=False)
class Shape:
    """A neighbourhood."""

    text: str
    weights: Array
    """`[y, x]` int32, about the cell itself."""
    triangular: bool = False
    """Whether cells whose x + y is odd use the weights upside down."""
    state_weights: tuple[int, ...] = ()
    """What each state is worth. If there are none, state 1 is worth 1 and the others nothing."""

    @property
    def centre(self) -> int:
        """The weight of the cell itself."""
        return int(self.weights.item(self.weights.size // 2))

    @property
    def weighs_centre(self) -> bool:
        """Whether that weight counts even if the rule leaves the cell itself out."""
        return self.text[0] in "GW"


def parse(text: str, radius: int, states: int) -> Shape:
    """The neighbourhood that a text in capitals, such as `M` or `W121202121`, stands for."""
    most = _LESSER_RANGES.get(text, MOST_RANGE)
    if not 1 <= radius <= most:
        for_what = f" for the neighbourhood {text}" * (text in _LESSER_RANGES)
        raise CustomLifeException(f"the range goes from 1 to {most}{for_what}")
    if text in _LETTERS:
        across = 2 * radius if text == "L" else radius
        y, x = np.mgrid[-radius : radius + 1, -across : across + 1]
        return Shape(text, _LETTERS[text](x, y, radius).astype(np.int32), text == "L")
    if (
        not (found := _DRAWN.fullmatch(text))
        or (found[4] and found[1] == "@")
        or all(found.group(3, 5))
    ):
        raise CustomLifeException(
            f"there is no neighbourhood {text!r:.30}; after N comes one of {' '.join(_LETTERS)}, "
            "or @ or W with hexadecimal digits"
        )
    kind, digits, grid, by_state, late_grid = found.groups("")
    if by_state and len(by_state) != states:
        raise CustomLifeException(f"each of the {states} states needs one digit for its weight")
    side, grid = 2 * radius + 1, grid or late_grid
    weights = (_chosen if kind == "@" else _weighted)(digits, side * side)
    return Shape(
        f"{kind}{digits.lower()}{grid},{by_state.lower()}".removesuffix(","),
        weights.astype(np.int32).reshape(side, side),
        grid == "L",
        tuple(int(digit, 16) for digit in by_state),
    )


def _chosen(digits: str, cells: int) -> Array:
    if len(digits) != cells // 4:
        raise CustomLifeException(
            f"at this range @ needs {cells // 4:,} digits, not {len(digits):,}"
        )
    return np.insert(np.unpackbits(np.frombuffer(bytes.fromhex(digits), np.uint8)), cells // 2, 0)


def _weighted(digits: str, cells: int) -> Array:
    if len(digits) not in (cells, 2 * cells):
        raise CustomLifeException(
            f"at this range W needs {cells:,} or {2 * cells:,} digits, not {len(digits):,}"
        )
    pairs, sign = (digits, 0x80) if len(digits) > cells else ("0" + "0".join(digits), 0x8)
    numbers = np.frombuffer(bytes.fromhex(pairs), np.uint8).astype(np.int32)
    return np.where(numbers & sign, sign - numbers, numbers)
