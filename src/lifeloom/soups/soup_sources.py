"""Where a census gets its soups: by number from a seed, or from the user."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lifeloom.analysis.components.batch_settle import MOST_BLOCKS
from lifeloom.cells import Blocks
from lifeloom.cells.bitmaps import SIDE
from lifeloom.engines.tiles.settling import Starts
from lifeloom.formats.soups import Soups
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.rules import Rule
from lifeloom.runtime.lazy import lazy


class Seeded(Soups):
    """Catagolue's soups."""

    def part(self, numbers: range) -> Self:
        """As much as a batch needs."""
        return self

    def starts(self, numbers: range) -> tuple[Starts, list[int]]:
        """Some soups, to be settled together; and the numbers of any that are left out, as too large."""
        bits = self.bits(numbers)
        margin = (SIDE - bits.shape[1]) // 2  # in the middle, it stays longer within one tile
        squares = np.zeros((len(numbers), SIDE, SIDE), bool)
        squares[:, margin : SIDE - margin, margin : SIDE - margin] = bits
        planes = np.packbits(squares, bitorder="little").view(np.uint32).reshape(-1, 1, SIDE)
        keys = np.zeros((len(numbers), 2), np.int64)
        return Starts(keys, planes, np.arange(len(numbers) + 1)), []


@dataclass(frozen=True)
class Given:
    """A user's own soups, from number `first` on."""

    cells: Sequence[Blocks]
    labels: Sequence[str]
    rule: Rule
    first: int = 0
    symmetry = ""

    @lazy
    def seed(self) -> str:
        """A digest of them all, by which a checkpoint knows them."""
        digest = hashlib.sha256()
        for each in self.cells:
            digest.update(b"%d:%b%b" % (len(each.keys), each.keys.tobytes(), each.planes.tobytes()))
        return f"given:{digest.hexdigest()[:16]}"

    def part(self, numbers: range) -> Self:
        """As much as a batch needs."""
        chosen = slice(numbers.start, numbers.stop)
        return replace(
            self, cells=self.cells[chosen], labels=self.labels[chosen], first=numbers.start
        )

    def starts(self, numbers: range) -> tuple[Starts, list[int]]:
        """Some soups, to be settled together; and the numbers of any that are left out, as too large."""
        cells = {number: self.cells[number - self.first] for number in numbers}
        large = [number for number, each in cells.items() if len(each.keys) > MOST_BLOCKS]
        cells |= dict.fromkeys(large, Blocks.empty())
        return Starts.of(list(cells.values()), self.rule.planes), large

    def soup(self, number: int) -> PatternData:
        """One of them."""
        return PatternData(self.cells[number - self.first], Setting(self.rule))

    def label(self, number: int) -> str:
        """What it is called in the results."""
        return self.labels[number - self.first]


SoupSource = Seeded | Given
