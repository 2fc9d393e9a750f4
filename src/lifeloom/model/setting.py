"""A setting: the rule and the surface, which together decide how any cells evolve."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

from lifeloom.errors import CustomLifeException
from lifeloom.model.surface import DEAD_EDGES, PLANE, TORUS, Surface
from lifeloom.rules import LIFE, Aging, LifeLike, Rule


@dataclass(frozen=True)
class Setting:
    """All of a world but its cells. `str(setting)` is Golly's spelling, which has no room for aging."""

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
            self.rule.on_a_background()

    @classmethod
    def parse(cls, text: str, find: Callable[[str], Rule] = Rule.parse) -> Self:
        """The setting that a text such as `B3/S23` or `LifeHistory:K40*,20` spells."""
        rule, _, suffix = text.partition(":")
        return cls(find(rule.strip()), Surface.parse(suffix))

    def as_in_golly(self) -> Self:
        """What Golly takes its spelling to mean: with each side raised to the rule's least."""
        if not (self.surface.size and (least := self.rule.least_side)):
            return self
        size = [max(side or 0, least) for side in self.surface.size]
        return replace(self, surface=self.surface.resized(size))

    @property
    def effective_rule(self) -> Rule:
        """The rule with any aging: that whose codes the cells have."""
        return (
            Aging(self.rule, self.max_age)
            if self.max_age and isinstance(self.rule, LifeLike)
            else self.rule
        )

    @property
    def hides_background(self) -> bool:
        """Whether the cells are those that differ from the background, as under B0 with an endless side."""
        return self.rule.fills_empty_space and not self.surface.box

    @property
    def phases(self) -> tuple[Rule, ...]:
        """The one or two rules that engines apply in turn, from an even generation."""
        return self.rule.on_a_background() if self.hides_background else (self.effective_rule,)

    def state_of(self, code: Any) -> Any:
        """The state that a code is to users, or each in an array. Ages are not states."""
        return code & 1 if self.max_age else self.rule.state_of(code)

    def age_of(self, code: Any) -> Any:
        """The age of a code, or of each in an array: 0 if dead, and without aging 1 if alive."""
        return (code >> 1) + (code & 1) if self.max_age else code & 1

    def __str__(self) -> str:
        return f"{self.rule}:{self.surface}".removesuffix(":")
