"""Sets of whole numbers, such as the sums at which a cell is born."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

Span = tuple[int, int]
"""The first and the last of some consecutive numbers."""


@dataclass(frozen=True)
class Counts:
    """`spans` are in order, and no two touch."""

    spans: tuple[Span, ...]

    @classmethod
    def of(cls, spans: Iterable[Span]) -> Self:
        """The numbers in any of some spans, which may overlap or be empty."""
        merged: list[Span] = []
        for first, last in sorted(span for span in spans if span[0] <= span[1]):
            if merged and first <= merged[-1][1] + 1:
                merged[-1] = merged[-1][0], max(merged[-1][1], last)
            else:
                merged.append((first, last))
        return cls(tuple(merged))

    def __contains__(self, number: int) -> bool:
        return any(first <= number <= last for first, last in self.spans)

    def plus(self, number: int) -> Self:
        """Each with a number added."""
        return self.of((first + number, last + number) for first, last in self.spans)

    def taken_from(self, number: int) -> Self:
        """Each subtracted from a number."""
        return self.of((number - last, number - first) for first, last in self.spans)

    def within(self, least: int, most: int) -> Self:
        """Those between two numbers."""
        return self.of((max(first, least), min(last, most)) for first, last in self.spans)

    def others(self, least: int, most: int) -> Self:
        """All the rest between two numbers."""
        spans = self.within(least, most).spans
        firsts, lasts = (last + 1 for _, last in spans), (first - 1 for first, _ in spans)
        return self.of(zip((least, *firsts), (*lasts, most), strict=True))

    def __str__(self) -> str:
        return ",".join(f"{a}-{b}" if a < b else f"{a}" for a, b in self.spans)
