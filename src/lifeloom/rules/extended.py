"""The base class of History, Super and Investigator rules, which add states to a two-state rule."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from lifeloom.cells.geometry import Symmetry
from lifeloom.errors import CustomLifeException
from lifeloom.rules import rulestrings
from lifeloom.rules.circuit import Circuit
from lifeloom.rules.lifelike import LIFE, LifeLike
from lifeloom.rules.logic import Bits, Square
from lifeloom.rules.neighbourhoods import BIT, NEIGHBOURS_BY_SUFFIX, PLACES, symmetries, with_count
from lifeloom.rules.rule import Colour, Rule


@dataclass(frozen=True, eq=False, repr=False)
class ExtendedLifeLike(Circuit):
    """A rule with extra states, whose two-state `base` decides birth and survival."""

    base: LifeLike
    neighbourhood_suffix: str = ""
    """The suffix of the base's rulestring, which says which cells the extra states affect."""

    family_name: ClassVar[str] = ""
    """The word that follows the base's rulestring, such as `History`."""
    heading = "Life with marks"

    @property
    @abstractmethod
    def legend(self) -> tuple[tuple[str, int], ...]:
        """The name and the colour, as 0xRRGGBB, of each state from 1."""

    @classmethod
    def spelt(cls, text: str) -> Self | None:
        """Return the rule for a rulestring that ends in this family's name, or else None."""
        if not (cls.family_name and text.lower().endswith(cls.family_name.lower())):
            return None
        base = text[: -len(cls.family_name)]
        if not (parsed := rulestrings.parse(base) or rulestrings.parse(base.removesuffix("/"))):
            return None
        rule = cls(LifeLike(parsed.table), parsed.suffix)
        if rule.fills_empty_space and len(rule.base.on_a_background()) > 1:
            raise CustomLifeException(
                f"with B0, {cls.family_name} needs a rule in which a full square survives"
            )
        return rule

    @property
    def spelling(self) -> str:
        if self.base == LIFE and not self.neighbourhood_suffix:
            return "Life" + self.family_name
        base = rulestrings.format_with_suffix(self.base.table, self.neighbourhood_suffix)
        return base + self.family_name

    @property
    def states(self) -> int:
        return 1 + len(self.legend)

    @property
    def usual_colours(self) -> tuple[Colour, ...]:
        return tuple((colour >> 16, colour >> 8 & 255, colour & 255) for _, colour in self.legend)

    @property
    def usual_state_names(self) -> tuple[str, ...]:
        return ("dead", *(name for name, _ in self.legend))

    @property
    def symmetries(self) -> tuple[Symmetry, ...]:
        of_neighbours = symmetries(with_count(1, NEIGHBOURS_BY_SUFFIX[self.neighbourhood_suffix]))
        return tuple(each for each in self.base.symmetries if each in of_neighbours)

    @property
    def fills_empty_space(self) -> bool:
        return self.base.fills_empty_space

    def on_a_background(self) -> tuple[Rule, ...]:
        return tuple(replace(self, base=base) for base in self.base.on_a_background())

    def any_neighbour(self, square: Square) -> Bits:
        """Return whether a bit is set in any neighbour or in the cell itself, which costs less to
        include.
        """
        counted = NEIGHBOURS_BY_SUFFIX[self.neighbourhood_suffix] | BIT["C"]
        return square.any_of_offsets(
            [offset for offset, bit in zip(PLACES, BIT.values(), strict=True) if bit & counted]
        )
