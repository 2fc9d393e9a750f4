"""Gathering a file's cells a part at a time, so that they are never all listed at once."""

from lifeloom.cells import Blocks
from lifeloom.formats.source_text import SourceText

_MERGING_BYTES = 2.5
"""What a merge takes for each byte of its parts: those, the result, and the sorting of their keys."""


class BlocksBuilder:
    """The union of `Blocks` whose origin is (0, 0). A cell that comes twice has its last code."""

    def __init__(self, document: SourceText) -> None:
        self._document = document
        self._parts: list[Blocks] = []
        self._bytes = 0

    def add(self, part: Blocks, beside: int = 0) -> None:
        """Take more cells, while the reader holds `beside` bytes of its own."""
        self._parts.append(part)
        self._bytes += _size(part)
        self._document.require(beside + int(_MERGING_BYTES * self._bytes))
        if self._bytes > 4 * _size(self._parts[0]):  # parts may share most of their squares
            self.blocks()

    def blocks(self) -> Blocks:
        """All the cells so far."""
        if len(self._parts) > 1:
            with self._document.at(0):
                self._parts = [Blocks.union(self._parts)]
            self._bytes = _size(self._parts[0])
        return self._parts[0] if self._parts else Blocks.empty()


def _size(blocks: Blocks) -> int:
    return blocks.keys.nbytes + blocks.planes.nbytes
