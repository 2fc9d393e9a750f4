"""The `Rule` that users hold. It wraps a family's rule, whose other members are for engines."""

import random
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from lifeloom.cells.geometry import Symmetry
from lifeloom.checks import whole_number
from lifeloom.errors import CustomLifeException, UnknownRule
from lifeloom.rules import isotropic, rulestrings
from lifeloom.rules import rule as base
from lifeloom.rules.lifelike import LifeLike
from lifeloom.rules.lookup import Lookup, is_written_as
from lifeloom.rules.neighbourhoods import ALL_NEIGHBOURHOODS
from lifeloom.rules.rule import Colour
from lifeloom.rules.tables.functions import Function, from_function
from lifeloom.runtime.files import PathLike


class Rule:
    """How cells change from one generation to the next, as an immutable value.

    `str(rule)` is the canonical spelling, and a rule hashes as that text. A rule equals any text
    that spells it or, if it came from a rule file, its name in any letter case.
    """

    __slots__ = ("_rule",)

    def __init__(self, rule: base.BaseRule) -> None:
        """@private"""
        if not isinstance(rule, base.BaseRule):
            raise CustomLifeException("make a Rule with Rule.parse(text) or Rule.from_function")
        self._rule = rule

    @classmethod
    def parse(cls, text: "str | Rule") -> "Rule":
        """Return the rule for a spelling such as `B36/S23` or `345/2/4`, or for a rule's name."""
        if not isinstance(text, str):
            return cls(unwrap_rule(text))
        spelling, colon, _ = text.partition(":")
        if colon and Lookup().knows(spelling):
            raise UnknownRule(
                f"{text!r:.100} names a surface too, which is no part of a Rule; "
                f"use {spelling!r:.100}, and give the surface to the world or the pattern"
            )
        return cls(Lookup().find(text))

    @classmethod
    def from_transitions(cls, names: Iterable[str]) -> "Rule":
        """Return the isotropic rule that has just these transitions. This is the inverse of `transitions`.

        A name without a letter, such as `B3`, stands for all the transitions of that count.
        """
        if isinstance(names, str) or not isinstance(names, Iterable):
            raise CustomLifeException(
                f"give a collection of transitions, such as {{'B3a', 'S2k'}}, not {names!r:.60}"
            )
        return cls(LifeLike(isotropic.table_of(names)))

    @classmethod
    def random(
        cls, between: "tuple[str | Rule, str | Rule] | None" = None, seed: int | str | None = None
    ) -> "Rule":
        """Return an isotropic rule that has every transition of `between[0]`, and only those of `between[1]`.

        All the rules in that range are equally likely. By default it is every rule of the square grid
        without B0, and a hexagonal range gives a hexagonal rule. The same `seed` gives the same rule.
        """
        if seed is not None and not isinstance(seed, str):
            seed = whole_number(seed, "seed", 0)
        return cls(LifeLike(isotropic.random_table(*rule_range(between), random.Random(seed))))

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
        return base.BaseRule.well_known()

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
    def transitions(self) -> frozenset[str]:
        """The births and survivals of an isotropic two-state rule, such as `B3a`, `S2k` and `S8`.

        A hexagonal rule's names end in H, as `B2oH` does. Any other rule raises an error.
        """
        table, grid = _isotropic_table(self._rule)
        return isotropic.names_in(table, grid)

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


def unwrap_rule(given: object) -> base.BaseRule:
    """Return the family's rule that a public `Rule` wraps. A family's rule is returned as it is."""
    if isinstance(given, Rule):
        return given._rule
    if isinstance(given, base.BaseRule):
        return given
    raise CustomLifeException(f"a rule must be text such as 'B3/S23', not {given!r:.60}")


def rule_range(between: object) -> tuple[int, int, str]:
    """Check a user's range of isotropic rules. Return the tables of its ends, and its grid's suffix."""
    if between is None:
        return 0, ALL_NEIGHBOURHOODS ^ isotropic.transitions()["B0"], ""
    if not isinstance(between, tuple | list) or len(between) != 2:
        raise CustomLifeException(
            f"between must be a pair of rules, such as ('B3/S23', 'B36/S238'), not {between!r:.60}"
        )
    ends = [unwrap_rule(Rule.parse(end)) for end in between]
    (low, _), (high, _) = map(_isotropic_table, ends)
    # A rule that ignores its neighbours is of either grid, so only its text can say which is meant.
    written = [rulestrings.parse("".join(end.split())) for end in between if isinstance(end, str)]
    grids = ["H"] if any(end and end.suffix == "H" for end in written) else isotropic.GRIDS
    if (grid := isotropic.grid_of(low, high, among=grids)) is None:
        raise CustomLifeException(
            f"only one of {between[0]} and {between[1]} is hexagonal, so no rules lie between them"
        )
    if extra := isotropic.names_in(low & ~high, grid):
        raise CustomLifeException(
            f"no rules lie between {ends[0]} and {ends[1]}, as only the first has {min(extra)}; "
            "the second must have every transition of the first"
        )
    return low, high, grid


def _isotropic_table(rule: base.BaseRule) -> tuple[int, str]:
    """Return the table of an isotropic two-state rule and its grid's suffix. Refuse any other rule."""
    if isinstance(rule, LifeLike) and (grid := isotropic.grid_of(rule.table)) is not None:
        return rule.table, grid
    raise CustomLifeException(
        f"{rule.spelling:.100} is not an isotropic two-state rule such as B3/S2-i34q, "
        "so it has no named transitions"
    )
