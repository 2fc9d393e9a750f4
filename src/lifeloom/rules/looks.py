"""How a rule's cells are drawn, besides their colours: their shape, and any icons for their states."""

from functools import lru_cache

from lifeloom.cells.tilings import Tiling
from lifeloom.rules.extended import ExtendedLifeLike
from lifeloom.rules.generations import Generations
from lifeloom.rules.jvn import JvN29
from lifeloom.rules.jvn.icons import ICONS
from lifeloom.rules.lifelike import LifeLike
from lifeloom.rules.ltl.family import LargerThanLifeRule, Notated
from lifeloom.rules.neighbourhoods import MOORE, NEIGHBOURS_BY_SUFFIX, cells_read
from lifeloom.rules.rule import BaseRule
from lifeloom.rules.tables.icons import Icons, read_icons
from lifeloom.rules.tables.sections import RuleFile
from lifeloom.rules.tables.table import Table

_HEXAGONAL_SHAPES = ("H", "A", "3")
"""The letters of Larger than Life's hexagon, asterisk and tripod."""


def tiling_of(rule: BaseRule) -> Tiling:
    """Return the shape of a rule's cells."""
    if isinstance(rule, LargerThanLifeRule) and rule.triangular:
        return Tiling.TRIANGLES
    return Tiling.HEXAGONS if _is_hexagonal(rule) else Tiling.SQUARES


def _is_hexagonal(rule: BaseRule) -> bool:
    if isinstance(rule, Notated):
        # A custom shape's digits are in lower case, so its only H is the letter of its grid.
        shape = rule.notation.shape.text
        return shape in _HEXAGONAL_SHAPES or "H" in shape
    if isinstance(rule, Generations | ExtendedLifeLike):
        return _is_hexagonal(rule.base)
    if isinstance(rule, LifeLike):
        return cells_read(rule.table) & MOORE == NEIGHBOURS_BY_SUFFIX["H"]
    return isinstance(rule, Table) and rule.is_hexagonal


def icons_of(rule: BaseRule) -> Icons | None:
    """Return the icons in a rule's file, or else its family's, or None. Triangles have no icons."""
    tiling = tiling_of(rule)
    if tiling is Tiling.TRIANGLES:
        return None
    own = _icons_in(rule.definition, rule.states, tiling) if rule.definition else None
    return own or (ICONS if isinstance(rule, JvN29) else None)


@lru_cache(maxsize=16)
def _icons_in(definition: str, states: int, tiling: Tiling) -> Icons | None:
    if "\n@ICONS" not in definition:  # This saves splitting a table of megabytes again.
        return None
    section = RuleFile.split(definition, "the rule").sections.get("@ICONS")
    return read_icons(section.text, states, tiling is Tiling.HEXAGONS) if section else None
