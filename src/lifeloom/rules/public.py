"""The `Rule` that users hold. It wraps a family's rule, whose other members are for engines."""

from collections.abc import Mapping, Sequence
from typing import Any

from lifeloom.cells.geometry import Symmetry
from lifeloom.errors import CustomLifeException
from lifeloom.rules import rule as base
from lifeloom.rules.lookup import Lookup, is_written_as
from lifeloom.rules.rule import Colour
from lifeloom.rules.tables.functions import Function, from_function
from lifeloom.rules.tables.table import Table
from lifeloom.runtime.files import PathLike


class Rule:
    """How cells change from one generation to the next, as an immutable value.

    `str(rule)` is the canonical spelling, and a rule hashes as that text. A rule equals any text
    that spells it or, if it came from a rule file, its name in any letter case.
    """

    __slots__ = ("_rule",)

    def __init__(self, rule: base.Rule) -> None:
        """@private"""
        if not isinstance(rule, base.Rule):
            raise CustomLifeException("make a Rule with Rule.parse(text) or Rule.from_function")
        self._rule = rule

    @classmethod
    def parse(cls, text: "str | Rule") -> "Rule":
        """Return the rule for a spelling such as `B36/S23` or `345/2/4`, or for a rule's name."""
        return cls(Lookup().find(text) if isinstance(text, str) else unwrap_rule(text))

    @classmethod
    def from_function(
        cls,
        function: Function,
        states: int | Sequence[str],
        neighbourhood: str = "Moore",
        *,
        any_order: bool = False,
        name: str | None = None,
        colours: Mapping[int, Colour | str] | None = None,
    ) -> "Rule":
        """Return the rule under which a cell's next state is `function(cell, neighbours)`.

        `states` is the number of states, or their names from state 0. `neighbours` is a tuple of
        states, clockwise from the north, that also has them as `.n`, `.ne`, `.e` and so on. If their
        positions make no difference, `any_order` gives them sorted, which takes far fewer calls.
        `name` is by default the function's. `colours` maps states to `(red, green, blue)` or `"#rrggbb"`.
        """
        return cls(from_function(function, states, neighbourhood, any_order, name, colours))

    @staticmethod
    def well_known() -> dict[str, str]:
        """Return the spelling of each built-in rule that has a name, by that name."""
        return base.Rule.well_known()

    @property
    def states(self) -> int:
        """The number of states that a cell can have, counting state 0."""
        return self._rule.states

    @property
    def state_names(self) -> tuple[str, ...]:
        """The name of each state from state 0. A state with no name has an empty text."""
        return self._rule.state_names

    @property
    def colours(self) -> tuple[Colour, ...]:
        """The `(red, green, blue)` of each state from state 1, or `()` if the theme chooses."""
        return self._rule.colours

    @property
    def symmetries(self) -> tuple[Symmetry, ...]:
        """The rotations and reflections that keep a pattern's behaviour, for `Pattern.turned`."""
        return self._rule.symmetries

    @property
    def matcher(self) -> object | None:
        """None, unless this is a rule table that is so large that its transitions are matched in turn."""
        return self._rule.matcher if isinstance(self._rule, Table) else None

    def save(self, path: PathLike) -> None:
        """Write a rule file, for a rule that came from a rule file or from a function.

        Programs find a rule by its file's name, so the saved rule takes that name.
        """
        self._rule.save(path)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str):
            return is_written_as(self._rule, other)
        if isinstance(other, Rule):
            # Equal values must hash alike, so the two notations of Larger than Life stay apart here.
            return self._rule == other._rule and str(self) == str(other)
        return NotImplemented

    def __hash__(self) -> int:
        return hash(self._rule.spelling)

    def __str__(self) -> str:
        return self._rule.spelling

    def __repr__(self) -> str:
        return repr(self._rule)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._rule,)


def unwrap_rule(given: object) -> base.Rule:
    """Return the family's rule that a public `Rule` wraps. A family's rule is returned as it is."""
    if isinstance(given, Rule):
        return given._rule
    if isinstance(given, base.Rule):
        return given
    raise CustomLifeException(f"a rule must be text such as 'B3/S23', not {given!r:.60}")
