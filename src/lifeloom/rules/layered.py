"""What History, Super and Investigator share: a two-state rule underneath, and a word after its name."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from lifeloom.cells.geometry import Symmetry
from lifeloom.errors import CustomLifeException
from lifeloom.rules import spelling
from lifeloom.rules.circuit import Circuit
from lifeloom.rules.lifelike import LIFE, LifeLike
from lifeloom.rules.logic import Bits, Square
from lifeloom.rules.neighbourhoods import BIT, COUNTED, PLACES, symmetries, with_count
from lifeloom.rules.rule import Colour, Rule


@dataclass(frozen=True, eq=False, repr=False)
class Layered(Circuit):
    """The `base` rule decides birth and survival, and its `neighbours` are those that are *beside* a cell."""

    base: LifeLike
    neighbours: str = ""
    """The final letter of the base's spelling."""

    word: ClassVar[str] = ""
    heading = "Life with marks"

    @property
    @abstractmethod
    def legend(self) -> tuple[tuple[str, int], ...]:
        """The name and the colour, as 0xRRGGBB, of each state from 1."""

    @classmethod
    def spelt(cls, text: str) -> Self | None:
        """The rule that a text spells, if it ends in this family's word."""
        if not (cls.word and text.lower().endswith(cls.word.lower())):
            return None
        base = text[: -len(cls.word)].removesuffix("/")
        if not (found := spelling.parse(text[: -len(cls.word)]) or spelling.parse(base)):
            return None
        rule = cls(LifeLike(found.table), found.suffix)
        if rule.fills_empty_space and len(rule.base.on_a_background()) > 1:
            raise CustomLifeException(
                f"with B0, {cls.word} needs a rule in which a full square survives"
            )
        return rule

    @property
    def spelling(self) -> str:
        plain = self.base == LIFE and not self.neighbours
        base = "Life" if plain else spelling.spell_for(self.base.table, self.neighbours)
        return base + self.word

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
        of_neighbours = symmetries(with_count(1, COUNTED[self.neighbours]))
        return tuple(each for each in self.base.symmetries if each in of_neighbours)

    @property
    def fills_empty_space(self) -> bool:
        return self.base.fills_empty_space

    def on_a_background(self) -> tuple[Rule, ...]:
        return tuple(replace(self, base=base) for base in self.base.on_a_background())

    def beside(self, square: Square) -> Bits:
        """Whether something is so of a neighbour. The cell itself is counted too, which costs less."""
        counted = COUNTED[self.neighbours] | BIT["C"]
        return square.anywhere(
            [place for place, bit in zip(PLACES, BIT.values(), strict=True) if bit & counted]
        )
