"""What XML and JSON snapshots share: a world's attributes, and its cells.

A plain snapshot is Headway's: a finite Life world with dead edges. Anything else is said by optional
attributes, which are written only when they are needed.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from lifeloom import limits
from lifeloom.cells import Blocks
from lifeloom.errors import CustomLifeException, check_inside, whole_number
from lifeloom.formats.document import generation, integer, located
from lifeloom.formats.listing import plain_integers
from lifeloom.native import Array
from lifeloom.pattern import About, Pattern, checked_size
from lifeloom.rules import LIFE, Rule

Locator = Callable[[int | None], str]
"""Gives the place in its file of the cell with an index, or of the world for None."""

_ATTRIBUTES = ("width", "height", "generations", "rule", "wrap", "maxAge", "originX", "originY")
_SPELLINGS = {name.lower(): name for name in _ATTRIBUTES} | {"generation": "generations"}
_TRUTH = {"true": True, "1": True, "false": False, "0": False}


def split(pattern: Pattern) -> tuple[dict[str, str], Blocks]:
    """A pattern's attributes, and its cells measured from the snapshot's corner."""
    box = pattern.frame
    attributes: dict[str, object] = {
        "width": box.width or 1,
        "height": box.height or 1,
        "generations": pattern.generation,
    }
    if pattern.rule != LIFE:
        attributes["rule"] = pattern.rule
    if pattern.wrap:
        attributes["wrap"] = "true"
    if pattern.max_age:
        attributes["maxAge"] = pattern.max_age
    if not pattern.size:
        attributes |= {"originX": box.x, "originY": box.y}
    return {name: str(value) for name, value in attributes.items()}, pattern.cells.blocks().moved(
        -box.x, -box.y
    )


def assemble(
    world: Mapping[str, Any], cells: Sequence[Mapping[str, Any]], about: About, locate: Locator
) -> Pattern:
    """The pattern that a world's and its cells' attributes describe."""
    world = {
        _SPELLINGS.get(name.lower().replace("_", ""), name): value for name, value in world.items()
    }
    with located(partial(locate, None)):
        size = _number(world, "width"), _number(world, "height")
        unbounded = "originX" in world or "originY" in world
        origin = (_number(world, "originX"), _number(world, "originY")) if unbounded else (0, 0)
        if unbounded:
            for name, length in zip(("width", "height"), size, strict=True):
                whole_number(length, name, 1, limits.SPAN)
        else:
            checked_size(size)
        max_age = (
            whole_number(_number(world, "maxAge"), "maxAge", 1, limits.MAX_AGE)
            if "maxAge" in world
            else None
        )
        wrap = _TRUTH.get(str(world.get("wrap", False)).strip().lower())
        if wrap is None:
            raise CustomLifeException(f"wrap must be true or false, not {world['wrap']!r:.40}")
        rule = Rule.parse(world.get("rule", LIFE))
        number = generation(str(world.get("generations", 0)))

    x, y = _column(cells, "x", locate), _column(cells, "y", locate)
    for index in ((x < 0) | (x >= size[0]) | (y < 0) | (y >= size[1])).nonzero()[0][:1].tolist():
        with located(partial(locate, index)):
            check_inside(int(x[index]), int(y[index]), size)
    points, ages = np.stack([x, y], axis=1).astype(np.int64, copy=False), None
    if max_age:
        ages = _column(cells, "age", locate, default=1)
        for index in ((ages < 1) | (ages > max_age)).nonzero()[0][:1].tolist():
            with located(partial(locate, index)):
                whole_number(ages[index], "a cell's age", 1, max_age)
    blocks = Blocks.from_points(points, origin, ages)
    if ages is not None and blocks.population < len(ages):  # the bits of two ages would mix
        last = len(points) - 1 - np.unique(points[::-1], axis=0, return_index=True)[1]
        blocks = Blocks.from_points(points[last], origin, ages[last])
    return Pattern(blocks, rule, None if unbounded else size, wrap, max_age, number, about)


def _number(attributes: Any, name: str, default: int | None = None) -> int:
    value = attributes.get(name, default) if isinstance(attributes, Mapping) else None
    if value is None:
        raise CustomLifeException(f"the attribute '{name}' is missing")
    return integer(str(value), name)


def _column(
    cells: Sequence[Mapping[str, Any]], name: str, locate: Locator, default: int | None = None
) -> Array:
    """One attribute of every cell. They are read all at once, and one by one only to find a fault."""
    try:
        values = list(map(itemgetter(name), cells))
        text = " ".join(values if not values or isinstance(values[0], str) else map(str, values))
        numbers = plain_integers(text)
        if numbers is not None and len(numbers) == len(cells) == text.count(" ") + 1:
            return numbers
    except (KeyError, TypeError):
        pass
    exact: list[int] = []
    try:
        for cell in cells:
            exact.append(_number(cell, name, default))
    except CustomLifeException:
        with located(partial(locate, len(exact))):
            raise
    return np.array(exact, np.int64 if max(map(abs, exact), default=0) < 2**63 else object)


def about_fields(about: About) -> dict[str, object]:
    """The name, author and comments that there are, as JSON values."""
    fields = {"name": about.name, "author": about.author, "comments": list(about.comments)}
    return {name: value for name, value in fields.items() if value}


def about_from_fields(fields: Mapping[str, Any]) -> About:
    """The inverse of `about_fields`."""
    comments = fields.get("comments", [])
    lines = comments if isinstance(comments, list) else [comments]
    return About(str(fields.get("name", "")), str(fields.get("author", "")), tuple(map(str, lines)))
