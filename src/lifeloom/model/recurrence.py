"""Deciding whether a pattern has come back, in its place or moved. Every repeat is confirmed here."""

from lifeloom.cells import Blocks
from lifeloom.model.folding import folded
from lifeloom.model.setting import Setting
from lifeloom.model.torus import Shift, is_torus, likely_shift


def shift_between(earlier: Blocks, later: Blocks, setting: Setting) -> Shift | None:
    """Return the move that turns one generation's cells into another's, or None if there is none.

    Only a move that leaves the pattern's behaviour unchanged counts: along an endless side, or
    around a torus.
    """
    surface, rule = setting.surface, setting.rule
    if earlier.population != later.population:
        return None
    if surface.box:
        if earlier.same_cells(later):
            return 0, 0
        # Under a rule on triangles, cells that cross an odd side are turned upside down.
        if not (is_torus(surface) and rule.is_invariant_under_shift(1, 0)):
            return None
        shift = likely_shift(earlier, later, surface)
    else:
        old, new = surface.frame(earlier.extent), surface.frame(later.extent)
        if not (old and new):
            return (0, 0) if old == new else None
        shift = new.x - old.x, new.y - old.y
        if old.moved(*shift) != new or not rule.is_invariant_under_shift(*shift):
            return None
    return shift if shifted(earlier, shift, setting).same_cells(later) else None


def shifted(cells: Blocks, shift: Shift, setting: Setting) -> Blocks:
    """Return cells moved by a shift. On a torus, those that leave one edge enter at the other."""
    cells = cells.moved(*shift)
    if any(shift) and is_torus(setting.surface):
        return folded(cells, setting.surface).to_blocks()
    return cells
