"""The base class of every family of rules. Users hold the wrapper in `lifeloom.rules.public`.

A cell is stored as a *code*, whose bits lie in planes. The lowest bit says whether the cell is
alive, so other modules can count and locate live cells without knowing what the other bits mean.
Empty space is 0, and a plain live cell is 1.
"""

import re
from abc import ABC, abstractmethod
from copy import copy
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple

import numpy as np

from lifeloom.cells.geometry import IDENTITY, Symmetry
from lifeloom.errors import CustomLifeException, UnknownRule
from lifeloom.jit import Array
from lifeloom.runtime.files import PathLike, as_path, atomic_write
from lifeloom.runtime.lazy import lazy

Colour = tuple[int, int, int]

MAX_STATES = 256

_FAMILIES: list[type["BaseRule"]] = []
_LONGEST_SPELLING = 2**21
"""The most characters in a spelling, which is enough for a weighted neighbourhood of range 500."""


class Appearance(NamedTuple):
    """The colours and state names from a rule file, with the text of a file that gives them."""

    colours: tuple[Colour, ...]
    state_names: tuple[str, ...]
    definition: str


class BaseRule(ABC):
    """How cells change, as engines and file formats need to know it. Each family is a subclass.

    `str(rule)` is the canonical spelling. Equal rules behave alike, so they may share a compiled
    kernel. Two rule files of one name are equal only if their content is.
    """

    named: ClassVar[dict[str, str]] = {}
    """The spellings of the family's well-known rules, by name."""
    heading: ClassVar[str] = "Other rules"
    """The heading of the family in a list of rules. Related families share one."""
    _appearance: Appearance | None = None

    def __init_subclass__(cls) -> None:
        if vars(cls).keys() & {"from_rulestring", "named"}:
            _FAMILIES.append(cls)

    @staticmethod
    def parse(text: str) -> "BaseRule":
        """Return the built-in rule that a text spells or names. `Lookup.find` also finds rule files."""
        return built_in_rule(text)

    @staticmethod
    def well_known() -> dict[str, str]:
        """Return the spelling of every family's named rules, by name."""
        return {name: text for family in _FAMILIES for name, text in family.named.items()}

    @staticmethod
    def families() -> dict[str, dict[str, str]]:
        """Return the named rules' spellings by heading and then by name. The longest lists come first."""
        lists: dict[str, dict[str, str]] = {}
        for family in sorted(_FAMILIES, key=lambda each: -len(each.named)):
            if family.named:
                lists.setdefault(family.heading, {}).update(family.named)
        return lists

    # What each family defines

    @classmethod
    def from_rulestring(cls, text: str) -> "BaseRule | None":
        """Return the rule that a text without spaces spells, or None if it is not of this family."""
        return None

    @property
    @abstractmethod
    def spelling(self) -> str:
        """The rule's canonical spelling."""

    @property
    @abstractmethod
    def states(self) -> int:
        """The number of states that a cell can have, counting state 0."""

    @property
    def definition(self) -> str:
        """The text of the rule file to save with a pattern, or empty if the spelling is enough."""
        return self._appearance.definition if self._appearance else ""

    @property
    def has_marks(self) -> bool:
        """Whether the even states are marks on dead cells. If not, every state but 0 is alive."""
        return False

    @property
    def walls(self) -> tuple[int, ...]:
        """The codes of the marks that can affect live cells."""
        return ()

    def unmarked(self, walled: bool) -> "BaseRule":
        """Return the rule that treats live cells alike but leaves no marks. If `walled`, it obeys `walls`."""
        return self

    @property
    def default_colours(self) -> tuple[Colour, ...]:
        """The default colour of each state from state 1, or `()` if live cells all look alike."""
        return ()

    @property
    def default_state_names(self) -> tuple[str, ...]:
        """The default name of each state from state 0. A state with no name has an empty text."""
        return ("dead", "alive", *[""] * (self.states - 2))

    @property
    def symmetries(self) -> tuple[Symmetry, ...]:
        """The rotations and reflections that are known to leave a pattern's behaviour as it is."""
        return (IDENTITY,)

    @property
    def apgcode_layers(self) -> tuple[int, ...]:
        """For each state, the layers of an apgcode that its cells are in, as the bits of a number."""
        return tuple(range(self.states))

    @property
    def reach(self) -> int:
        """How far, along x or y, a cell can affect another in one generation."""
        return 1

    def is_invariant_under_shift(self, dx: int, dy: int) -> bool:
        """Return whether a pattern behaves alike when moved by `(dx, dy)`. Every even move must."""
        return True

    @property
    def joins_any_edges(self) -> bool:
        """Whether the rule runs on every surface. If not, edges are dead or joined with no twist or shift."""
        return True

    @property
    def min_side(self) -> int:
        """The length to which Golly raises each side of a bounded grid, even an endless side."""
        return 0

    @property
    def fills_empty_space(self) -> bool:
        """Whether this is a B0 rule, under which a cell with no live neighbours is born."""
        return False

    def b0_phases(self) -> "tuple[BaseRule, ...]":
        """Return the rules that step the cells which differ from a B0 rule's background.

        The rules apply in turn, from an even generation. A family that has none raises an error.
        """
        raise CustomLifeException(f"{self} fills all empty space; give the world a size")

    # What is derived from those

    @property
    def colours(self) -> tuple[Colour, ...]:
        """The colour of each state from state 1, or `()` if live cells all look alike."""
        return self._appearance.colours if self._appearance else self.default_colours

    @property
    def state_names(self) -> tuple[str, ...]:
        """The name of each state from state 0. A state with no name has an empty text."""
        return self._appearance.state_names if self._appearance else self.default_state_names

    def with_appearance(self, appearance: Appearance) -> "BaseRule":
        """Return an equal rule whose states have the colours and names from a rule file."""
        rule = copy(self)
        vars(rule)["_appearance"] = appearance
        return rule

    @lazy
    def codes(self) -> Array:
        """The code of each state, as a uint32 array that is indexed by state."""
        states = np.arange(self.states, dtype=np.uint32)
        return states if self.has_marks else np.where(states, 2 * states - 1, 0).astype(np.uint32)

    def state_of(self, code: Any) -> Any:
        """Return the state of a code, or of each code in an array."""
        return code if self.has_marks else (code + 1) >> 1

    @property
    def planes(self) -> int:
        """The number of bits in a code."""
        return int(self.codes[-1]).bit_length()

    def check_state(self, state: int) -> None:
        """Refuse a state that this rule lacks."""
        if not 0 <= state < self.states:
            raise CustomLifeException(
                f"there is no state {state} in {self.spelling:.100}, "
                f"whose states go from 0 to {self.states - 1}"
            )

    def save(self, path: PathLike) -> None:
        """Write a rule file, for a rule that came from a rule file or from a function.

        Programs find a rule by its file's name, so the saved rule takes that name.
        """
        if not re.search("(?m)^@(TABLE|TREE)$", self.definition):
            raise CustomLifeException(f"{self.spelling:.100} is built in, and needs no rule file")
        if (file := as_path(path)).suffix.lower() != ".rule":
            raise CustomLifeException(f"a rule file's name must end in .rule, unlike {path}")
        heading = f"@RULE {checked_name(file.stem)}\n"
        with atomic_write(file) as stream:
            stream.write((heading + self.definition.partition("\n")[2]).encode(errors="replace"))

    @lazy
    def _identity(self) -> str:
        """A text that is the same for two rules only if they behave alike."""
        return self.spelling

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, BaseRule):
            return NotImplemented
        return self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __str__(self) -> str:
        return self.spelling

    def __repr__(self) -> str:
        return f"Rule.parse({self.spelling!r})"


def gradient(first: Colour, last: Colour, count: int) -> tuple[Colour, ...]:
    """Return `count` colours that run evenly from the first colour to the last."""
    steps = np.floor(np.linspace(first, last, count) + 0.5).astype(int)
    return tuple((red, green, blue) for red, green, blue in steps.tolist())


def checked_name(name: str) -> str:
    """Return a rule's name, if it can stand in a pattern's header and in a file's name."""
    if not (
        isinstance(name, str) and re.fullmatch(r"[^\s:=/\\]{1,200}", name) and name.isprintable()
    ):
        raise CustomLifeException(
            f"{name!r:.60} cannot name a rule; use up to 200 characters, with no spaces, colons, slashes or ="
        )
    return name


def normalised_name(name: str) -> str:
    """Return a name in lower case, without the spaces and punctuation that people type differently."""
    return re.sub(r"[\s_'\u2019\"-]", "", name.lower().replace("&", "and"))


@lru_cache(maxsize=1)
def _spellings_by_name(*families: type[BaseRule]) -> dict[str, str]:
    """Return the spelling of the named rules of some families, by their normalised names."""
    return {
        normalised_name(name): text for family in families for name, text in family.named.items()
    }


@lru_cache(maxsize=256)
def built_in_rule(text: str) -> BaseRule:
    """Return the built-in rule that a text spells or names. No file is read."""
    by_name = _spellings_by_name(*_FAMILIES)
    compact = "".join(by_name.get(normalised_name(text), text).split())
    families = _FAMILIES if len(compact) <= _LONGEST_SPELLING else []
    for family in families:
        try:
            if rule := family.from_rulestring(compact):
                return rule
        except CustomLifeException as error:
            raise CustomLifeException(f"bad rule {text!r:.100}: {error}") from None
    raise UnknownRule(
        f"unknown rule {text!r:.100}; write it like B3/S23, B2-a/S12, 345/2/4 or HighLife"
    )
