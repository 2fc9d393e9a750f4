"""Bounded sides as Golly places them: about 0, where ours start at 0."""

from lifeloom.errors import CellCoordinateOutOfBoundariesException
from lifeloom.model.pattern_data import PatternData


def from_centred(moment: PatternData) -> PatternData:
    """A pattern read in Golly's coordinates, in ours."""
    surface = moment.surface
    dx, dy = (surface.width or 0) // 2, (surface.height or 0) // 2
    if surface.size and (box := moment.content.extent):
        surface.check_fits(box)
        if surface.part_of(box.moved(dx, dy)) != box.moved(dx, dy):
            raise CellCoordinateOutOfBoundariesException(
                f"at its position the pattern does not fit its {surface.title}; "
                "correct the position or the size"
            )
    return moment.moved(dx, dy)


def to_centred(moment: PatternData) -> PatternData:
    """The inverse of `from_centred`."""
    surface = moment.surface
    return moment.moved(-((surface.width or 0) // 2), -((surface.height or 0) // 2))
