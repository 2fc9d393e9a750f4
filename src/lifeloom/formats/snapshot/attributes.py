"""Converting between a pattern and the attributes of a snapshot's world and cells, for both XML and JSON.

The simplest snapshot is the Headway simulator's: a finite Life world with dead edges. Anything more goes
in optional attributes, which are written only when they are needed.
"""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from lifeloom import limits
from lifeloom.cells import Box
from lifeloom.checks import whole_number
from lifeloom.errors import CustomLifeException
from lifeloom.formats.parsing.cell_lists import cell_lines
from lifeloom.formats.snapshot.cell_table import (
    CellTable,
    Locator,
    integer_attribute,
    third_attribute,
)
from lifeloom.formats.source_text import SourceText, errors_located, parse_generation
from lifeloom.model.pattern_data import About, PatternData
from lifeloom.model.setting import Setting
from lifeloom.model.surface import DEAD_EDGES, TORUS, Surface
from lifeloom.rules import LIFE

_ATTRIBUTES = (
    "width",
    "height",
    "generations",
    "rule",
    "ruleFile",
    "surface",
    "wrap",
    "maxAge",
    "originX",
    "originY",
)
_CANONICAL_NAMES = {name.lower(): name for name in _ATTRIBUTES} | {"generation": "generations"}
"""The proper name of each attribute, by its name in lower case."""
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


def world_attributes(pattern: PatternData) -> dict[str, str]:
    """Return the attributes of the world in a pattern's snapshot."""
    box, surface = _snapshot_box(pattern), pattern.surface
    attributes: dict[str, object] = {
        "width": box.width or 1,
        "height": box.height or 1,
        "generations": pattern.generation,
    }
    if pattern.rule != LIFE or pattern.rule.definition:
        attributes["rule"] = pattern.rule
    if not surface.is_plain:
        attributes["surface"] = surface
    if surface.wrap:
        attributes["wrap"] = "true"
    if pattern.max_age:
        attributes["maxAge"] = pattern.max_age
    if not surface.box:
        attributes |= {"originX": box.x, "originY": box.y}
    if pattern.rule.definition:
        attributes["ruleFile"] = pattern.rule.definition
    return {name: str(value) for name, value in attributes.items()}


def format_cells(pattern: PatternData, field: str, separator: str, line: str) -> Iterator[bytes]:
    """Yield the text of a pattern's cells, with coordinates measured from the snapshot's corner.

    `field` is the template of one attribute, `separator` goes between attributes, and `line` is the
    template of a whole cell.
    """
    box, third = _snapshot_box(pattern), third_attribute(pattern.setting)
    fields = separator.join(field.format(name) for name in ("x", "y", third) if name)
    blocks = pattern.content.blocks().moved(-box.x, -box.y)
    return cell_lines(
        blocks, line.format(fields), pattern.setting.effective_rule.state_of if third else None
    )


def _snapshot_box(pattern: PatternData) -> Box:
    """Return the rectangle that a snapshot covers: the world's bounded sides, and else the cells' extent."""
    return pattern.surface.frame(pattern.content.extent) or Box(0, 0, 0, 0)


def build_pattern(
    source: SourceText, world: Mapping[str, Any], cells: CellTable, about: About, locate: Locator
) -> PatternData:
    """Check the attributes of a snapshot's world and cells, and return the pattern that they describe."""
    world = {
        _CANONICAL_NAMES.get(name.lower().replace("_", ""), name): value
        for name, value in world.items()
        if value is not None
    }
    with errors_located(partial(locate, None)):
        size = integer_attribute(world, "width"), integer_attribute(world, "height")
        unbounded = "originX" in world or "originY" in world
        origin = (
            (integer_attribute(world, "originX"), integer_attribute(world, "originY"))
            if unbounded
            else (0, 0)
        )
        if unbounded:
            for name, length in zip(("width", "height"), size, strict=True):
                whole_number(length, name, 1, limits.SPAN)
        max_age = None
        if "maxAge" in world:
            max_age = whole_number(integer_attribute(world, "maxAge"), "maxAge", 1, limits.MAX_AGE)
        wrap = _BOOLEANS.get(str(world.get("wrap", False)).strip().lower())
        if wrap is None:
            raise CustomLifeException(f"wrap must be true or false, not {world['wrap']!r:.40}")
        surface = (
            Surface.parse(world.get("surface", ""))
            if unbounded
            else _finite_surface(world, size, wrap)
        )
        if unbounded and (wrap or surface.box):
            raise CustomLifeException(
                "a world with an origin has an endless side, and so cannot wrap"
            )
        if "ruleFile" in world:
            source.embed_rule_file(str(world["ruleFile"]))
        named = source.parse_setting(str(world.get("rule", "")))
        setting = Setting(named.rule, named.surface if named.surface.size else surface, max_age)
        generation_number = parse_generation(str(world.get("generations", 0)))

    blocks = cells.blocks(size, setting, locate).moved(*origin)
    with errors_located(partial(locate, None)):
        setting.surface.check_holds(blocks.extent)
    return PatternData(blocks, setting, generation_number, about)


def _finite_surface(world: Mapping[str, Any], size: tuple[int, int], wrap: bool) -> Surface:
    """Return a finite world's surface. Refuse a `surface` attribute that contradicts the size or `wrap`."""
    surface = Surface.parse(world.get("surface", Surface(TORUS if wrap else DEAD_EDGES, *size)))
    if surface.size != size or (wrap and not surface.wrap):
        raise CustomLifeException(
            f"the surface {surface} does not agree with the width, height and wrap"
        )
    return surface


def about_fields(about: About) -> dict[str, object]:
    """Return a pattern's name, author and comments as JSON values, leaving out any that is empty."""
    fields = {"name": about.name, "author": about.author, "comments": list(about.comments)}
    return {name: value for name, value in fields.items() if value}


def about_from_fields(fields: Mapping[str, Any]) -> About:
    """Return the name, author and comments in a snapshot's JSON values."""
    name, author, comments = (fields.get(key) for key in ("name", "author", "comments"))
    lines = comments if isinstance(comments, list) else [comments]
    return About(
        "" if name is None else str(name),
        "" if author is None else str(author),
        tuple(str(line) for line in lines if line is not None),
    )
