"""Moving cells across a surface's joined edges.

Joining edges is the same as covering the plane with copies of the world, as `Surface.copies` gives
them. Cells are *folded* from that plane onto the world, and *unfolded* from the world onto that
plane.
"""

from functools import reduce

from lifeloom.cells import Blocks, Box, Cells
from lifeloom.cells.algebra import combined, cropped
from lifeloom.cells.merging import EITHER
from lifeloom.model.surface import DEAD_EDGES, Surface


def folded_parts(cells: Cells, surface: Surface) -> list[Cells]:
    """Return the cells that lie on each copy of the world, moved onto the world itself.

    Cells past a dead edge are refused.
    """
    box = cells.extent
    if not box or surface.part_of(box) == box:
        return [cells]
    if surface.kind == DEAD_EDGES:
        surface.check_holds(box)
    frame = surface.frame(box) or box
    return [move.undone().of(cropped(cells, move.of_box(frame))) for move in surface.copies(box)]


def folded(cells: Cells, surface: Surface) -> Cells:
    """Return cells with those that lie past a joined edge moved onto the world."""
    return _union(folded_parts(cells, surface))


def unfolded(cells: Cells, surface: Surface, margin: int) -> Cells:
    """Return a world's cells, with the copies of them that lie within a margin past its joined
    edges.
    """
    frame = surface.frame(cells.extent)
    return seen(cells, surface, frame.grown(margin)) if frame else cells


def seen(cells: Cells, surface: Surface, box: Box) -> Cells:
    """Return a world's cells as they appear in a box that may reach past joined edges.

    With dead edges, all the cells are returned as they are.
    """
    if surface.kind == DEAD_EDGES:
        return cells
    return _union(
        [move.of(cropped(cells, move.undone().of_box(box))) for move in surface.copies(box)]
    )


def boxes(box: Box, surface: Surface) -> list[Box]:
    """Return the parts of a world that a box covers, following any joined edges."""
    if surface.kind == DEAD_EDGES:
        parts = [box]
    else:
        parts = [move.undone().of_box(box) for move in surface.copies(box)]
    return [part for part in map(surface.part_of, parts) if part.area]


def _union(parts: list[Cells]) -> Cells:
    return reduce(lambda a, b: combined(a, b, EITHER), parts or [Blocks.empty()])
