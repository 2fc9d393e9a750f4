"""`Counts`: a set of integers, such as the neighbour counts at which a cell is born."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

Span = tuple[int, int]
"""A range of consecutive integers, as its first and last. Both ends are included."""


@dataclass(frozen=True)
class Counts:
    """A set of integers, stored as `spans` that are in order and neither overlap nor touch."""

    spans: tuple[Span, ...]

    @classmethod
    def of(cls, spans: Iterable[Span]) -> Self:
        """Return the union of some spans, which may overlap or be empty."""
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
        """Return the set with `number` added to each member."""
        return self.of((first + number, last + number) for first, last in self.spans)

    def subtracted_from(self, number: int) -> Self:
        """Return the set of `number` minus each member."""
        return self.of((number - last, number - first) for first, last in self.spans)

    def within(self, least: int, most: int) -> Self:
        """Return the members from `least` to `most`, inclusive."""
        return self.of((max(first, least), min(last, most)) for first, last in self.spans)

    def complement(self, least: int, most: int) -> Self:
        """Return the integers from `least` to `most`, inclusive, that are not members."""
        spans = self.within(least, most).spans
        firsts, lasts = (last + 1 for _, last in spans), (first - 1 for first, _ in spans)
        return self.of(zip((least, *firsts), (*lasts, most), strict=True))

    def __str__(self) -> str:
        return ",".join(f"{a}-{b}" if a < b else f"{a}" for a, b in self.spans)
