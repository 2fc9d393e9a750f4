"""What is found inside a `Pattern`: its objects, and the matches of a needle."""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, overload

from lifeloom.analysis.matching import AnyPattern, MatchIndex
from lifeloom.cells import Box, Cells
from lifeloom.cells.geometry import Symmetry
from lifeloom.text import format_number


@dataclass(frozen=True)
class Object(Generic[AnyPattern]):
    """A part of a pattern that neither affects the other parts nor is affected by them."""

    pattern: AnyPattern
    """The object's cells, where they are in the whole pattern."""
    name: str | None
    """The object's common name, such as `block`, if it has one."""
    apgcode: str | None
    period: int | None
    displacement: tuple[int, int]
    """How far the object moves in a period, as `(dx, dy)`."""


@dataclass(frozen=True)
class Match(Generic[AnyPattern]):
    """A copy of a needle in a searched pattern.

    Its cells are `needle.after(generations).turned(symmetry).shift(*offset)`.
    """

    box: Box
    """The bounding box of the match. If the match crosses a joined edge, the box reaches past it."""
    pattern: AnyPattern
    """The cells of the match, where they are in the searched pattern."""
    generations: int
    symmetry: Symmetry
    offset: tuple[int, int]


class Matches(Sequence[Match[AnyPattern]]):
    """The matches that `Pattern.find` found. Each `Match` is computed when it is asked for."""

    def __init__(self, index: MatchIndex, wrap: Callable[[Cells], AnyPattern]) -> None:
        """@private `wrap` makes a match's pattern of its cells, which may reach past a joined edge."""
        self._wrap = wrap
        self._index = index
        self.total = index.total
        """The number of matches, even past the 2^63 that `len` can give."""

    def __len__(self) -> int:
        return self.total

    def __bool__(self) -> bool:
        return self.total > 0

    @overload
    def __getitem__(self, index: int) -> Match[AnyPattern]: ...
    @overload
    def __getitem__(self, index: slice) -> list[Match[AnyPattern]]: ...
    def __getitem__(self, index: int | slice) -> Match[AnyPattern] | list[Match[AnyPattern]]:
        if isinstance(index, slice):
            return [self[each] for each in range(self.total)[index]]
        x, y, (generations, move, cells) = self._index.at(range(self.total)[index])
        box = (cells.extent or Box(0, 0, 0, 0)).moved(x, y)
        found = self._wrap(cells.moved(x, y))
        return Match(box, found, generations, move.symmetry, (x + move.dx, y + move.dy))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | Matches):
            return NotImplemented
        total = other.total if isinstance(other, Matches) else len(other)
        return self.total == total and all(map(operator.eq, self, other))

    def __reversed__(self) -> Iterator[Match[AnyPattern]]:
        return (self[index] for index in reversed(range(self.total)))

    def __repr__(self) -> str:
        return f"<{format_number(self.total)} {'match' if self.total == 1 else 'matches'}>"
