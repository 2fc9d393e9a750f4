"""Collecting a file's cells a part at a time, so that all their coordinates are never in memory at once."""

from lifeloom.cells import Blocks
from lifeloom.formats.source_text import SourceText

_MERGE_OVERHEAD = 2.5
"""A merge's peak memory for each byte of its parts: the parts, the result, and the sorting of keys."""
_MERGE_RATIO = 4
"""The parts are merged whenever together they are this many times the size of the first part."""


class BlocksBuilder:
    """Builds the union of `Blocks` whose origin is (0, 0). A cell that is added twice keeps its last code."""

    def __init__(self, source: SourceText) -> None:
        self._source = source
        self._parts: list[Blocks] = []
        self._bytes = 0

    def add(self, part: Blocks, reader_bytes: int = 0) -> None:
        """Add some cells, and check the memory limit. `reader_bytes` is what the caller's buffers take."""
        self._parts.append(part)
        self._bytes += _size_in_bytes(part)
        self._source.require_memory(reader_bytes + int(_MERGE_OVERHEAD * self._bytes))
        # Parts may share most of their blocks, so merging them now and then saves memory.
        if self._bytes > _MERGE_RATIO * _size_in_bytes(self._parts[0]):
            self.blocks()

    def blocks(self) -> Blocks:
        """Merge the parts, and return all the cells that have been added so far."""
        if len(self._parts) > 1:
            with self._source.errors_at(0):
                self._parts = [Blocks.union(self._parts)]
            self._bytes = _size_in_bytes(self._parts[0])
        return self._parts[0] if self._parts else Blocks.empty()


def _size_in_bytes(blocks: Blocks) -> int:
    return blocks.keys.nbytes + blocks.planes.nbytes
