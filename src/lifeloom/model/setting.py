"""A setting: the rule, surface and aging, which together decide how any cells evolve."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

from lifeloom.errors import CustomLifeException
from lifeloom.model.surface import DEAD_EDGES, PLANE, TORUS, Surface
from lifeloom.rules import LIFE, Aging, LifeLike, Rule


@dataclass(frozen=True)
class Setting:
    """A world's rule, surface and aging. `str(setting)` is Golly's spelling, which omits aging."""

    rule: Rule = LIFE
    surface: Surface = PLANE
    max_age: int | None = None

    def __post_init__(self) -> None:
        if self.max_age and not isinstance(self.rule, LifeLike):
            raise CustomLifeException(
                f"aging is for two-state rules on the 3 x 3 square, not for {self.rule}"
            )
        if self.max_age and self.hides_background:
            raise CustomLifeException(
                f"{self.rule} fills all empty space, which cannot age; give the world a size"
            )
        if not self.rule.joins_any_edges and (
            self.surface.shift or self.surface.kind not in (DEAD_EDGES, TORUS)
        ):
            raise CustomLifeException(
                f"{self.rule.spelling:.100} cannot run on a {self.surface.title}: Larger than Life "
                "has no twisted or shifted edges; use dead edges (P) or a plain torus (T)"
            )
        if self.hides_background:
            self.rule.on_a_background()  # This refuses a B0 rule that needs a finite world.

    @classmethod
    def parse(cls, text: str, find: Callable[[str], Rule] = Rule.parse) -> Self:
        """Return the setting for a text such as `B3/S23` or `LifeHistory:K40*,20`. `find` finds the
        rule.
        """
        rule, _, suffix = text.partition(":")
        return cls(find(rule.strip()), Surface.parse(suffix))

    def as_in_golly(self) -> Self:
        """Return the setting that Golly would use, with each side raised to the rule's least side."""
        if not (self.surface.size and (least := self.rule.least_side)):
            return self
        size = [max(side or 0, least) for side in self.surface.size]
        return replace(self, surface=self.surface.resized(size))

    @property
    def effective_rule(self) -> Rule:
        """The rule that the cells' codes belong to: `rule`, wrapped in `Aging` if aging is on."""
        if self.max_age and isinstance(self.rule, LifeLike):
            return Aging(self.rule, self.max_age)
        return self.rule

    @property
    def hides_background(self) -> bool:
        """Whether only cells that differ from the background are stored, as under B0 with an
        endless side.
        """
        return self.rule.fills_empty_space and not self.surface.box

    @property
    def phases(self) -> tuple[Rule, ...]:
        """The one or two rules that engines apply in turn, from an even generation."""
        return self.rule.on_a_background() if self.hides_background else (self.effective_rule,)

    def state_of(self, code: Any) -> Any:
        """Return the state that users see for a code, or for each code in an array. Ages are not
        states.
        """
        return code & 1 if self.max_age else self.rule.state_of(code)

    def age_of(self, code: Any) -> Any:
        """Return the age of a code, or of each in an array: 0 if dead, and without aging 1 if
        alive.
        """
        return (code >> 1) + (code & 1) if self.max_age else code & 1

    def __str__(self) -> str:
        return f"{self.rule}:{self.surface}".removesuffix(":")


class HidesSetting(Protocol):
    """A `World` or a `Pattern`, which keeps its setting out of the names that users see."""

    @property
    def _setting(self) -> Setting: ...


def setting_of(holder: HidesSetting) -> Setting:
    """Return the setting of a `World` or a `Pattern`."""
    return holder._setting
