"""Checks of the arguments that several searches take."""

from typing import Any

from lifeloom.api.grid import Grid
from lifeloom.api.pattern import Pattern
from lifeloom.api.world import World
from lifeloom.errors import CustomLifeException


def given_pattern(given: object, name: str) -> Pattern:
    """Return the pattern of a search's argument, which may be a `Pattern`, a `World` or a `Grid`."""
    if isinstance(given, Grid):
        given = given.world
    if isinstance(given, Pattern | World):
        return given.pattern()
    raise CustomLifeException(
        f"{name} must be a Pattern, a World or a Grid, not {given!r:.60}",
        for_programs="; Pattern.load opens one by name",
    )


def given_on_plane(given: object, name: str) -> Pattern:
    """Return the pattern of a search's argument, which must have live cells and an unbounded plane."""
    pattern = given_pattern(given, name)
    if not pattern.population:
        raise CustomLifeException(f"{name} has no live cells")
    if pattern.size:
        raise CustomLifeException(
            f"this search is on the unbounded plane, but {name} is on the surface {pattern.surface}",
            for_programs="; use pattern.copy(size=None)",
        )
    return pattern


def given_pair(given: Any, name: str, form: str) -> tuple[Any, Any]:
    """Return the two items of a search's argument, or refuse an argument that is not of that `form`."""
    try:
        first, second = given
    except (TypeError, ValueError):
        raise CustomLifeException(f"{name} must be {form}, not {given!r:.60}") from None
    return first, second
