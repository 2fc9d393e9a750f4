"""Catagolue's numbered soups, and the ids by which they are loaded."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lifeloom.cells import Blocks
from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array
from lifeloom.model.pattern_data import About, PatternData
from lifeloom.model.setting import Setting
from lifeloom.rules import LIFE, Rule

SOUP_SIDE = 16
ASYMMETRIC = "C1"
SYMMETRIES = {
    ASYMMETRIC: "",
    "C2_1": "xy",
    "C2_2": "xY",
    "C2_4": "XY",
    "C4_1": "tx xy",
    "C4_4": "tX XY",
    "D2_+1": "y",
    "D2_+2": "Y",
    "D2_x": "",
    "D4_+1": "y x",
    "D4_+2": "y X",
    "D4_+4": "Y X",
    "D4_x1": "xy",
    "D4_x4": "XY",
    "D8_1": "y x",
    "D8_4": "Y X",
}
"""Each word adds an image of all so far. `t` transposes, `x` takes x to -x, and `X` takes it to -1 - x."""

_SOUP_ID = re.compile(r"soup:(.*):([0-9]{1,30})(?:/([^@:]+))?(?:@([^:]+))?", re.DOTALL)


@dataclass(frozen=True)
class Soups:
    """Those of a seed. Each starts from the SHA-256 of the seed and its number, as 16 x 16 cells."""

    seed: str
    rule: Rule = LIFE
    symmetry: str = ASYMMETRIC

    def __post_init__(self) -> None:
        known = {name.lower(): name for name in SYMMETRIES}
        if not (name := known.get(str(self.symmetry).strip().lower())):
            raise CustomLifeException(
                f"unknown symmetry {self.symmetry!r:.60}; there are {', '.join(SYMMETRIES)}"
            )
        object.__setattr__(self, "symmetry", name)

    def bits(self, numbers: range) -> Array:
        """Soups as `[soup, y, x]` bools. Symmetric ones are 32 x 32, with the cell (0, 0) at [16, 16]."""
        prefix, name = self.seed.encode(errors="surrogateescape"), self.symmetry
        digests = b"".join(
            [hashlib.sha256(b"%b%d" % (prefix, number)).digest() for number in numbers]
        )
        bits = np.unpackbits(np.frombuffer(digests, np.uint8))
        first: Array = bits.view(bool).reshape(-1, SOUP_SIDE, SOUP_SIDE)
        if name == ASYMMETRIC:
            return first
        cells = first = np.pad(first, ((0, 0), (SOUP_SIDE, 0), (SOUP_SIDE, 0)))
        if name == "C2_2" and self.seed.startswith("l_"):
            cells = _image(first, "t")
        if name.startswith(("D2_x", "D4_x", "D8")):
            cells = np.triu(first) | _image(np.triu(first), "t")
        if name.startswith("D4_x"):
            cells |= _image(np.tril(first) | _image(np.tril(first), "t"), SYMMETRIES[name][0])
        for word in SYMMETRIES[name].split():
            cells = cells | _image(cells, word)
        return cells

    def soup(self, number: int) -> PatternData:
        """One of them."""
        bits = self.bits(range(number, number + 1))[0]
        cells = Blocks.from_array(bits).moved(SOUP_SIDE - len(bits), SOUP_SIDE - len(bits))
        return PatternData(cells, Setting(self.rule), about=About(self.label(number)))

    def label(self, number: int) -> str:
        """The id by which it can be loaded."""
        symmetry = f"/{self.symmetry}" * (self.symmetry != ASYMMETRIC)
        return f"soup:{self.seed}:{number}{symmetry}" + f"@{self.rule}" * (self.rule != LIFE)


def _image(cells: Array, word: str) -> Array:
    for letter in word:
        axis = -1 if letter in "xX" else -2
        cells = cells.swapaxes(-1, -2) if letter == "t" else np.flip(cells, axis)
        cells = np.roll(cells, 1, axis) if letter in "xy" else cells
    return cells


def read(name: str, find: Callable[[str], Rule] = Rule.parse) -> PatternData | None:
    """The soup with an id, if that is one."""
    if not (found := _SOUP_ID.fullmatch(name)):
        return None
    return Soups(found[1], find(found[4]) if found[4] else LIFE, found[3] or ASYMMETRIC).soup(
        int(found[2])
    )
