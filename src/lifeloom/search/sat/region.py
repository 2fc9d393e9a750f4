"""The rectangle of cells that a SAT search decides."""

from collections.abc import Iterable

import numpy as np

from lifeloom.api.pattern import Pattern
from lifeloom.cells import Box
from lifeloom.cells.geometry import Symmetry, is_square_symmetry
from lifeloom.jit import Array
from lifeloom.search.space import BITS, DEAD, OFFSETS, Space
from lifeloom.search.symmetry import turned


class Region:
    """The box in which cells may be alive, inside a frame that holds every cell that they can affect.

    The frame is one cell larger than the box along each endless side. All arrays here are `[y, x]`
    arrays of the frame.
    """

    def __init__(self, space: Space, box: Box) -> None:
        self.space = space
        self.frame = space.grown(box, 1)
        self.shape = self.frame.height, self.frame.width
        self.inside = self.mask(box)
        """Whether each cell of the frame may be alive."""
        self._padded = space.padded_indices(self.frame)
        height, width = self.shape
        self.neighbours = np.stack(
            [self._padded[1 + dy :, 1 + dx :][:height, :width] for dx, dy in OFFSETS], axis=-1
        )
        """The flat indices of the nine cells in each cell's neighbourhood, with `DEAD` for none."""

    def mask(self, box: Box) -> Array:
        """Return whether each cell lies in a box, which must be part of the frame."""
        mask = np.zeros(self.shape, bool)
        box = box.moved(-self.frame.x, -self.frame.y)
        mask[box.y : box.bottom, box.x : box.right] = True
        return mask

    def cells_of(self, pattern: Pattern) -> Array:
        """Return whether each cell is alive in a pattern."""
        return pattern.to_array(self.frame).astype(bool)

    def pattern(self, cells: Array) -> Pattern:
        """Return the pattern that has an array's live cells."""
        return self.space.pattern(coordinates(cells)).shift(self.frame.x, self.frame.y)

    def step(self, cells: Array) -> Array:
        """Return the next generation of an array of cells."""
        # The appended cell is the one that the index DEAD, which is -1, picks.
        neighbourhoods: Array = np.append(cells, False)[self.neighbours] @ BITS
        return self.space.table[neighbourhoods]

    def influencing(self, mask: Array) -> Array:
        """Return whether each cell is in the neighbourhood of a cell of a mask."""
        reached = np.zeros(mask.size + 1, bool)
        reached[self.neighbours[mask]] = True
        return reached[:-1].reshape(self.shape)

    def symmetries(self, *fixed: Array) -> list[Symmetry]:
        """Return the turns and reflections of the frame that keep the rule, the edges and some arrays."""
        indices = self._padded[1:-1, 1:-1]

        def keeps_all(symmetry: Symmetry) -> bool:
            if not all(
                np.array_equal(turned(each, symmetry), each) for each in (self.inside, *fixed)
            ):
                return False
            # Edges are kept if turning and then padding gives the same as padding and then turning.
            padded = np.append(turned(indices, symmetry), DEAD)[self._padded]
            return np.array_equal(padded, turned(self._padded, symmetry))

        return [
            each for each in self.space.symmetries if is_square_symmetry(each) and keeps_all(each)
        ]


def coordinates(cells: Array) -> Array:
    """Return an `(x, y)` row for each live cell of a `[y, x]` array."""
    return np.argwhere(cells)[:, ::-1]


def least_image(cells: Array, symmetries: Iterable[Symmetry]) -> bytes:
    """Return a key that an array of cells shares with just its images under a group."""
    return min(np.packbits(turned(cells, symmetry)).tobytes() for symmetry in symmetries)
