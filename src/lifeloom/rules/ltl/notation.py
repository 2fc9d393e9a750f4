"""Parsing and formatting the rulestrings of Larger than Life and HROT rules."""

import re
from dataclasses import dataclass

from lifeloom.errors import CustomLifeException
from lifeloom.rules.ltl import shapes
from lifeloom.rules.ltl.counts import Counts
from lifeloom.rules.ltl.shapes import Shape
from lifeloom.rules.rule import MOST_STATES

_NUMBER = "[0-9]{1,12}"
_STARTS_WITH_RANGE = re.compile(r"R?[0-9]++,")
_EVANS = re.compile(",".join([f"({_NUMBER})"] * 5))
_CATAGOLUE = re.compile(
    rf"(?:G({_NUMBER}))?R({_NUMBER})B({_NUMBER})T({_NUMBER})S({_NUMBER})T({_NUMBER})"
)
_FIELDS = re.compile(
    rf"R(?P<radius>{_NUMBER}),(?:C(?P<states>{_NUMBER}),)?(?:M(?P<middle>{_NUMBER}),)?"
    r"S(?P<survival>[-0-9.,]*),B(?P<birth>[-0-9.,]*+)(?:(?<=,)N(?P<shape>.*))?"
)
_SPAN = re.compile(rf"({_NUMBER})(?:(?:-|\.\.)({_NUMBER}))?")


@dataclass(frozen=True, eq=False)
class Notation:
    """The fields of a Larger than Life or HROT rulestring. `str` gives the canonical rulestring."""

    radius: int
    states: int
    counts_itself: bool | None
    """The `M` field: whether a cell counts itself.

    It is None in HROT notation, where a cell does not.
    """
    survival: Counts
    birth: Counts
    shape: Shape

    @property
    def own_weight(self) -> int:
        """The weight that a live cell has in its own count."""
        weight = self.shape.centre if self.shape.weighs_centre else 0
        if self.counts_itself and self.shape.text[0] != "W":
            weight += 1
        return weight

    @property
    def max_count(self) -> int:
        """The greatest count that the rulestring may list."""
        shape = self.shape
        others = int(shape.weights.clip(0).sum()) - max(shape.centre, 0)
        return (others + max(self.own_weight, 0)) * max(shape.state_weights or (1,))

    def __str__(self) -> str:
        if self.counts_itself is None:
            lists = f"R{self.radius},C{self.states},S{self.survival},B{self.birth}"
            return f"{lists},N{self.shape.text}".removesuffix(",NM")
        survival, birth = ("{}..{}".format(*each.spans[0]) for each in (self.survival, self.birth))
        states = self.states if self.states > 2 else 0
        return f"R{self.radius},C{states},M{self.counts_itself:d},S{survival},B{birth},N{self.shape.text}"

    def as_hrot(self) -> "Notation":
        """Return the same rule in HROT notation, in which a cell does not count itself."""
        bare = Notation(self.radius, self.states, None, self.survival, self.birth, self.shape)
        survival = self.survival.plus(bare.own_weight - self.own_weight)
        birth = self.birth.within(0, bare.max_count)
        return Notation(self.radius, self.states, None, survival, birth, self.shape)


def parse(text: str) -> Notation | None:
    """Parse a rulestring that has no spaces.

    Return None if it does not look like one of this family.
    """
    text = text.upper()
    if numbers := _CATAGOLUE.fullmatch(text):
        text = "R{1},C{0},M1,S{4}..{5},B{2}..{3}".format(*numbers.groups(default="0"))
    if not _STARTS_WITH_RANGE.match(text):
        return None
    if numbers := _EVANS.fullmatch(text):
        text = "R{0},M1,S{3}..{4},B{1}..{2}".format(*numbers.groups())
    if not (match := _FIELDS.fullmatch(text)):
        raise CustomLifeException(
            "write Larger than Life like R5,C0,M1,S34..58,B34..45,NM or 5,34,45,34,58, "
            "and HROT like R2,C2,S6-9,12,B7-8,NN"
        )
    radius, states = int(match["radius"]), max(int(match["states"] or 2), 2)
    if states > MOST_STATES:
        raise CustomLifeException(f"a rule has at most {MOST_STATES} states")
    if int(match["middle"] or 0) > 1:
        raise CustomLifeException("M is 1 if a cell counts itself, and otherwise 0")
    notation = Notation(
        radius,
        states,
        bool(int(match["middle"])) if match["middle"] else None,
        _parse_counts(match["survival"]),
        _parse_counts(match["birth"]),
        shapes.parse("M" if match["shape"] is None else match["shape"], radius, states),
    )
    max_count, lists = notation.max_count, (notation.survival, notation.birth)
    if any(each.spans and each.spans[-1][1] > max_count for each in lists):
        raise CustomLifeException(f"counts go from 0 to {max_count:,} in this neighbourhood")
    if notation.counts_itself and 0 in notation.survival:
        raise CustomLifeException("with M1 a live cell counts itself, so there is no S0")
    has_intervals = notation.counts_itself is not None and all(
        len(each.spans) == 1 for each in lists
    )
    return notation if has_intervals else notation.as_hrot()


def _parse_counts(text: str) -> Counts:
    """Parse a list of counts and ranges, such as `6-9,12`."""
    spans = []
    for item in filter(None, text.split(",")):
        if not (match := _SPAN.fullmatch(item)):
            raise CustomLifeException(f"counts are written like 7, 6-9 or 6..9, not {item!r:.30}")
        spans.append((int(match[1]), int(match[2] or match[1])))
        if spans[-1][0] > spans[-1][1]:
            raise CustomLifeException(f"the counts {item} must have the lower one first")
    return Counts.of(spans)
