"""Converting coordinates on a bounded surface. Golly centres a bounded side on 0; lifeloom starts it at 0."""

from lifeloom.errors import CellCoordinateOutOfBoundariesException
from lifeloom.model.pattern_data import PatternData


def from_centred(pattern: PatternData) -> PatternData:
    """Move a pattern from Golly's coordinates to lifeloom's.

    Refuse it if it then lies outside its surface.
    """
    surface = pattern.surface
    dx, dy = (surface.width or 0) // 2, (surface.height or 0) // 2
    if surface.size and (box := pattern.content.extent):
        surface.check_fits(box)
        if surface.part_of(box.moved(dx, dy)) != box.moved(dx, dy):
            raise CellCoordinateOutOfBoundariesException(
                f"at its position the pattern does not fit its {surface.title}; "
                "correct the position or the size"
            )
    return pattern.moved(dx, dy)


def to_centred(pattern: PatternData) -> PatternData:
    """Move a pattern from lifeloom's coordinates to Golly's."""
    surface = pattern.surface
    return pattern.moved(-((surface.width or 0) // 2), -((surface.height or 0) // 2))
