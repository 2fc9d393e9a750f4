"""A rule as a value: what every family of rules has in common.

A cell is stored as a *code*, whose bits lie in planes. The lowest says whether it is alive, so all but
the rule can count and place live cells without knowing what the other bits mean. Empty space is 0, and
a plain live cell is 1.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple

import numpy as np

from lifeloom.cells.geometry import Symmetry
from lifeloom.errors import CustomLifeException, UnknownRule
from lifeloom.jit import Array
from lifeloom.runtime.files import PathLike, as_path, replacing
from lifeloom.runtime.lazy import lazy

Colour = tuple[int, int, int]

MOST_STATES = 256

_FAMILIES: list[type["Rule"]] = []
_LONGEST_SPELLING = 2**21  # the weights of a neighbourhood of range 500


class Looks(NamedTuple):
    """How a rule file says that states look, with the content of a file that says so."""

    colours: tuple[Colour, ...]
    state_names: tuple[str, ...]
    definition: str


class Rule(ABC):
    """How cells change. `str(rule)` is its canonical spelling, and it equals any text that spells it."""

    named: ClassVar[dict[str, str]] = {}
    """The spellings of the family's well-known rules, by name."""
    heading: ClassVar[str] = "Other rules"
    """What a list of rules calls the family, and its close kin."""
    finder: ClassVar[Callable[[str], "Rule"]]
    """What `parse` asks. `lookup` sets it, as that needs the family which reads rule files."""
    from_function: ClassVar[Callable[..., "Rule"]]
    """The rule that a Python function describes. `tables.functions` sets it, for the same reason."""
    _looks: Looks | None = None

    def __init_subclass__(cls) -> None:
        if vars(cls).keys() & {"spelt", "named"}:
            _FAMILIES.append(cls)

    @staticmethod
    def parse(text: "str | Rule") -> "Rule":
        """The rule that a spelling such as `B36/S23`, `345/2/4` or `LifeHistory`, or a name, stands for."""
        if isinstance(text, Rule):
            return text
        if not isinstance(text, str):
            raise CustomLifeException(f"a rule must be text such as 'B3/S23', not {text!r:.60}")
        return Rule.finder(text)

    @staticmethod
    def well_known() -> dict[str, str]:
        """The spellings of every family's named rules."""
        return {name: text for family in _FAMILIES for name, text in family.named.items()}

    @staticmethod
    def families() -> dict[str, dict[str, str]]:
        """The same, under their families' headings. The longest lists come first."""
        lists: dict[str, dict[str, str]] = {}
        for family in sorted(_FAMILIES, key=lambda each: -len(each.named)):
            if family.named:
                lists.setdefault(family.heading, {}).update(family.named)
        return lists

    # What a family says

    @classmethod
    def spelt(cls, text: str) -> "Rule | None":
        """The rule that a text spells, if it is one of this family's. The text has no spaces."""
        return None

    @property
    @abstractmethod
    def spelling(self) -> str:
        """The one canonical spelling."""

    @property
    @abstractmethod
    def states(self) -> int:
        """How many states a cell can have, counting 0."""

    @property
    def definition(self) -> str:
        """The rule file that has to be saved with a pattern; empty if the spelling says it all."""
        return self._looks.definition if self._looks else ""

    @property
    def has_marks(self) -> bool:
        """Whether the even states are marks on dead cells. If not, every state but 0 is alive."""
        return False

    @property
    def walls(self) -> tuple[int, ...]:
        """The marks that can affect live cells."""
        return ()

    def unmarked(self, walled: bool) -> "Rule":
        """The rule that does the same to live cells, and to any `walls`, but leaves no marks."""
        return self

    @property
    def usual_colours(self) -> tuple[Colour, ...]:
        """The usual colour of each state from 1; none, if live cells all look alike."""
        return ()

    @property
    def usual_state_names(self) -> tuple[str, ...]:
        """The usual name of each state from 0; empty where it has none."""
        return ("dead", "alive", *[""] * (self.states - 2))

    @property
    def symmetries(self) -> tuple[Symmetry, ...]:
        """The ways to turn or mirror a pattern that are known to leave its behaviour as it is."""
        return (((1, 0), (0, 1)),)

    @property
    def layers(self) -> tuple[int, ...]:
        """For each state, the layers of an apgcode that its cells are in, as the bits of a number."""
        return tuple(range(self.states))

    @property
    def reach(self) -> int:
        """How far, along x or y, a cell can affect another in one generation."""
        return 1

    def keeps_shift(self, dx: int, dy: int) -> bool:
        """Whether a pattern that is moved so far behaves as it did. Any even move must be such."""
        return True

    @property
    def joins_any_edges(self) -> bool:
        """Whether it runs on every surface. If not, edges are dead or joined with no twist or shift."""
        return True

    @property
    def least_side(self) -> int:
        """Golly raises a bounded grid's sides to this, even one that would be endless."""
        return 0

    @property
    def fills_empty_space(self) -> bool:
        """Whether this is a B0 rule, under which a cell with no live neighbours is born."""
        return False

    def on_a_background(self) -> "tuple[Rule, ...]":
        """For a B0 rule: those that, in turn from an even generation, step what differs from space."""
        raise CustomLifeException(f"{self} fills all empty space; give the world a size")

    # What follows from that

    @property
    def colours(self) -> tuple[Colour, ...]:
        """The colour of each state from 1; none, if live cells all look alike."""
        return self._looks.colours if self._looks else self.usual_colours

    @property
    def state_names(self) -> tuple[str, ...]:
        """What each state is, from 0; empty where it has no name."""
        return self._looks.state_names if self._looks else self.usual_state_names

    def with_looks(self, looks: Looks) -> "Rule":
        """Return an equal rule whose states have the colours and names from a rule file."""
        rule = copy(self)
        vars(rule)["_looks"] = looks
        return rule

    @lazy
    def codes(self) -> Array:
        """The code of each state."""
        states = np.arange(self.states, dtype=np.uint32)
        return states if self.has_marks else np.where(states, 2 * states - 1, 0).astype(np.uint32)

    def state_of(self, code: Any) -> Any:
        """The state of a code, or of each in an array."""
        return code if self.has_marks else (code + 1) >> 1

    @property
    def planes(self) -> int:
        """How many bits a code has."""
        return int(self.codes[-1]).bit_length()

    def check_state(self, state: int) -> None:
        """Refuse a state that this rule lacks."""
        if not 0 <= state < self.states:
            raise CustomLifeException(
                f"there is no state {state} in {self.spelling:.100}, "
                f"whose states go from 0 to {self.states - 1}"
            )

    def save(self, path: PathLike) -> None:
        """Write a rule file, for a rule that came from one or from a function.

        Programs find a rule by its file's name, so the saved rule takes that name.
        """
        if not re.search("(?m)^@(TABLE|TREE)$", self.definition):
            raise CustomLifeException(f"{self.spelling:.100} is built in, and needs no rule file")
        if (file := as_path(path)).suffix.lower() != ".rule":
            raise CustomLifeException(f"a rule file's name must end in .rule, unlike {path}")
        heading = f"@RULE {checked_name(file.stem)}\n"
        with replacing(file) as stream:
            stream.write((heading + self.definition.partition("\n")[2]).encode(errors="replace"))

    @lazy
    def _identity(self) -> str:
        return self.spelling

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, str | Rule):
            return NotImplemented
        if isinstance(other, str) and other == self.spelling:
            return True
        try:
            return self._identity == Rule.parse(other)._identity
        except CustomLifeException:
            return False

    def __hash__(self) -> int:
        return hash(self._identity)

    def __str__(self) -> str:
        return self.spelling

    def __repr__(self) -> str:
        return f"Rule.parse({self.spelling!r})"


def gradient(first: Colour, last: Colour, count: int) -> tuple[Colour, ...]:
    """Colours that run evenly from one to another."""
    steps = np.floor(np.linspace(first, last, count) + 0.5).astype(int)
    return tuple((red, green, blue) for red, green, blue in steps.tolist())


def checked_name(name: str) -> str:
    """A name that can stand in a pattern's header and in a file's name."""
    if not (
        isinstance(name, str) and re.fullmatch(r"[^\s:=/\\]{1,200}", name) and name.isprintable()
    ):
        raise CustomLifeException(
            f"{name!r:.60} cannot name a rule; use up to 200 characters, with no spaces, colons, slashes or ="
        )
    return name


def squeezed(name: str) -> str:
    """A name without all that differs as people type it."""
    return re.sub(r"[\s_'\u2019\"-]", "", name.lower().replace("&", "and"))


@lru_cache(maxsize=256)
def built_in(text: str) -> Rule:
    """The rule that some family spells by a text."""
    by_name = {squeezed(name): spelling for name, spelling in Rule.well_known().items()}
    tight = "".join(by_name.get(squeezed(text), text).split())
    for family in _FAMILIES if len(tight) <= _LONGEST_SPELLING else ():
        try:
            if rule := family.spelt(tight):
                return rule
        except CustomLifeException as error:
            raise CustomLifeException(f"bad rule {text!r:.100}: {error}") from None
    raise UnknownRule(
        f"unknown rule {text!r:.100}; write it like B3/S23, B2-a/S12, 345/2/4 or HighLife"
    )
