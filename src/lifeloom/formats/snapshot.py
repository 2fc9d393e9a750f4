"""What XML and JSON snapshots share: a world's attributes, and its cells.

A plain snapshot is Headway's: a finite Life world with dead edges. Anything else is said by optional
attributes, which are written only when they are needed.
"""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from lifeloom import limits
from lifeloom.cells import Box
from lifeloom.checks import whole_number
from lifeloom.errors import CustomLifeException
from lifeloom.formats.cell_table import CellTable, Locator, attribute, third_attribute
from lifeloom.formats.listing import cell_lines
from lifeloom.formats.source_text import SourceText, generation, located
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
_SPELLINGS = {name.lower(): name for name in _ATTRIBUTES} | {"generation": "generations"}
_TRUTH = {"true": True, "1": True, "false": False, "0": False}


def attributes_of(moment: PatternData) -> dict[str, str]:
    """Those of a pattern's world."""
    box, surface = _box(moment), moment.surface
    attributes: dict[str, object] = {
        "width": box.width or 1,
        "height": box.height or 1,
        "generations": moment.generation,
    }
    if moment.rule != LIFE or moment.rule.definition:
        attributes["rule"] = moment.rule
    if not surface.is_plain:
        attributes["surface"] = surface
    if surface.wrap:
        attributes["wrap"] = "true"
    if moment.max_age:
        attributes["maxAge"] = moment.max_age
    if not surface.box:
        attributes |= {"originX": box.x, "originY": box.y}
    if moment.rule.definition:
        attributes["ruleFile"] = moment.rule.definition
    return {name: str(value) for name, value in attributes.items()}


def cells_of(moment: PatternData, field: str, joint: str, line: str) -> Iterator[bytes]:
    """A pattern's cells from the snapshot's corner. Each is a `line`, of `field`s with a `joint` between."""
    box, third = _box(moment), third_attribute(moment.setting)
    fields = joint.join(field.format(name) for name in ("x", "y", third) if name)
    blocks = moment.content.blocks().moved(-box.x, -box.y)
    return cell_lines(
        blocks, line.format(fields), moment.setting.effective_rule.state_of if third else None
    )


def _box(moment: PatternData) -> Box:
    return moment.surface.frame(moment.content.extent) or Box(0, 0, 0, 0)


def assemble(
    document: SourceText, world: Mapping[str, Any], cells: CellTable, about: About, locate: Locator
) -> PatternData:
    """The pattern that a world's and its cells' attributes describe."""
    world = {
        _SPELLINGS.get(name.lower().replace("_", ""), name): value
        for name, value in world.items()
        if value is not None
    }
    with located(partial(locate, None)):
        size = attribute(world, "width"), attribute(world, "height")
        unbounded = "originX" in world or "originY" in world
        origin = (attribute(world, "originX"), attribute(world, "originY")) if unbounded else (0, 0)
        if unbounded:
            for name, length in zip(("width", "height"), size, strict=True):
                whole_number(length, name, 1, limits.SPAN)
        max_age = (
            whole_number(attribute(world, "maxAge"), "maxAge", 1, limits.MAX_AGE)
            if "maxAge" in world
            else None
        )
        wrap = _TRUTH.get(str(world.get("wrap", False)).strip().lower())
        if wrap is None:
            raise CustomLifeException(f"wrap must be true or false, not {world['wrap']!r:.40}")
        surface = (
            Surface.parse(world.get("surface", "")) if unbounded else _finite(world, size, wrap)
        )
        if unbounded and (wrap or surface.box):
            raise CustomLifeException(
                "a world with an origin has an endless side, and so cannot wrap"
            )
        if "ruleFile" in world:
            document.embed(str(world["ruleFile"]))
        rule = document.setting(str(world.get("rule", "")))
        setting = Setting(rule.rule, rule.surface if rule.surface.size else surface, max_age)
        number = generation(str(world.get("generations", 0)))

    blocks = cells.blocks(size, setting, locate).moved(*origin)
    with located(partial(locate, None)):
        setting.surface.check_holds(blocks.extent)
    return PatternData(blocks, setting, number, about)


def _finite(world: Mapping[str, Any], size: tuple[int, int], wrap: bool) -> Surface:
    surface = Surface.parse(world.get("surface", Surface(TORUS if wrap else DEAD_EDGES, *size)))
    if surface.size != size or (wrap and not surface.wrap):
        raise CustomLifeException(
            f"the surface {surface} does not agree with the width, height and wrap"
        )
    return surface


def about_fields(about: About) -> dict[str, object]:
    """The name, author and comments that there are, as JSON values."""
    fields = {"name": about.name, "author": about.author, "comments": list(about.comments)}
    return {name: value for name, value in fields.items() if value}


def about_from_fields(fields: Mapping[str, Any]) -> About:
    """The inverse of `about_fields`."""
    name, author, comments = (fields.get(key) for key in ("name", "author", "comments"))
    lines = comments if isinstance(comments, list) else [comments]
    return About(
        "" if name is None else str(name),
        "" if author is None else str(author),
        tuple(str(line) for line in lines if line is not None),
    )
