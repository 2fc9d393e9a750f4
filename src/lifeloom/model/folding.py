"""Cells across a surface's joined edges.

Joining edges is the same as covering the plane with copies of the world, some of them turned or mirrored.
Cells are *folded* from that plane onto the world, and *unfolded* onto it.
"""

from collections.abc import Iterator
from functools import reduce

from lifeloom.cells import Blocks, Box, Cells
from lifeloom.cells.algebra import Move, combined, cropped
from lifeloom.cells.geometry import IDENTITY, QUARTER_TURNS, Symmetry
from lifeloom.cells.merging import EITHER
from lifeloom.model.surface import CROSS_SURFACE, DEAD_EDGES, KLEIN_BOTTLE, SPHERE, TORUS, Surface


def pieces(cells: Cells, surface: Surface) -> list[Cells]:
    """What lies on each copy of the world, brought onto the world. Any past a dead edge are refused."""
    box = cells.extent
    if not box or surface.part_of(box) == box:
        return [cells]
    if surface.kind == DEAD_EDGES:
        surface.check_holds(box)
    frame = surface.frame(box) or box
    return [move.undone().of(cropped(cells, move.of_box(frame))) for move in copies(surface, box)]


def folded(cells: Cells, surface: Surface) -> Cells:
    """All those pieces together."""
    return _union(pieces(cells, surface))


def unfolded(cells: Cells, surface: Surface, margin: int) -> Cells:
    """A world's cells, and those that are seen within a margin past its joined edges."""
    frame = surface.frame(cells.extent)
    return seen(cells, surface, frame.grown(margin)) if frame else cells


def seen(cells: Cells, surface: Surface, box: Box) -> Cells:
    """A world's cells as they are seen in a box that reaches past joined edges; or else as they are."""
    if surface.kind == DEAD_EDGES:
        return cells
    return _union(
        [move.of(cropped(cells, move.undone().of_box(box))) for move in copies(surface, box)]
    )


def boxes(box: Box, surface: Surface) -> list[Box]:
    """The parts of a world that a box covers."""
    if surface.kind == DEAD_EDGES:
        parts = [box]
    else:
        parts = [move.undone().of_box(box) for move in copies(surface, box)]
    return [part for part in map(surface.part_of, parts) if part.area]


def _union(parts: list[Cells]) -> Cells:
    return reduce(lambda a, b: combined(a, b, EITHER), parts or [Blocks.empty()])


def copies(surface: Surface, box: Box) -> Iterator[Move]:
    """The moves that take the world to each of its copies that a box touches."""
    if surface.axis:
        for move in copies(surface.transposed(), Box(box.y, box.x, box.height, box.width)):
            (a, b), (c, d) = move.symmetry
            yield Move(((d, c), (b, a)), move.dy, move.dx)
        return
    width, height = surface.width or 0, surface.height or 0
    for row in _touched(box.y, box.height, height):
        left = -surface.shift * (row if surface.kind == TORUS else row % 2)
        for column in _touched(box.x - left, box.width, width):
            symmetry = _turn_of(surface.kind, column % 2, row % 2)
            corner = left + column * width, row * height
            yield Move.placing(Box(0, 0, width or 1, height or 1), symmetry, *corner)


def _touched(start: int, length: int, side: int) -> range:
    return range(start // side, (start + length - 1) // side + 1) if side else range(1)


def _turn_of(kind: str, odd_column: int, odd_row: int) -> Symmetry:
    if kind == SPHERE:
        return QUARTER_TURNS[((0, 1), (3, 2))[odd_row][odd_column]]
    if kind in (KLEIN_BOTTLE, CROSS_SURFACE):
        return (1 - 2 * odd_row, 0), (0, 1 - 2 * (odd_column and kind == CROSS_SURFACE))
    return IDENTITY
