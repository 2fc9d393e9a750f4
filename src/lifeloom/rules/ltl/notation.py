"""Between a ranged rule's text and what that says."""

import re
from dataclasses import dataclass

from lifeloom.errors import CustomLifeException
from lifeloom.rules.ltl import shapes
from lifeloom.rules.ltl.counts import Counts
from lifeloom.rules.ltl.shapes import Shape
from lifeloom.rules.rule import MOST_STATES

_NUMBER = "[0-9]{1,12}"
_LOOKS_RANGED = re.compile(r"R?[0-9]++,")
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
    """A rule as it is written."""

    radius: int
    states: int
    middle: bool | None
    """Whether a cell counts itself; None in HROT's notation, where it does not."""
    survival: Counts
    birth: Counts
    shape: Shape

    @property
    def own_count(self) -> int:
        """The weight that a live cell has in its own count."""
        shape = self.shape
        return shape.centre * shape.weighs_centre + bool(self.middle and shape.text[0] != "W")

    @property
    def total(self) -> int:
        """The greatest count that may be written."""
        shape = self.shape
        others = int(shape.weights.clip(0).sum()) - max(shape.centre, 0)
        return (others + max(self.own_count, 0)) * max(shape.state_weights or (1,))

    def __str__(self) -> str:
        if self.middle is None:
            lists = f"R{self.radius},C{self.states},S{self.survival},B{self.birth}"
            return f"{lists},N{self.shape.text}".removesuffix(",NM")
        survival, birth = ("{}..{}".format(*each.spans[0]) for each in (self.survival, self.birth))
        states = self.states if self.states > 2 else 0
        return f"R{self.radius},C{states},M{self.middle:d},S{survival},B{birth},N{self.shape.text}"

    def as_lists(self) -> "Notation":
        """The same rule in HROT's notation."""
        bare = Notation(self.radius, self.states, None, self.survival, self.birth, self.shape)
        survival = self.survival.plus(bare.own_count - self.own_count)
        birth = self.birth.within(0, bare.total)
        return Notation(self.radius, self.states, None, survival, birth, self.shape)


def parse(text: str) -> Notation | None:
    """What a text without spaces says, if it looks like a ranged rule."""
    text = text.upper()
    if numbers := _CATAGOLUE.fullmatch(text):
        text = "R{1},C{0},M1,S{4}..{5},B{2}..{3}".format(*numbers.groups(default="0"))
    if not _LOOKS_RANGED.match(text):
        return None
    if numbers := _EVANS.fullmatch(text):
        text = "R{0},M1,S{3}..{4},B{1}..{2}".format(*numbers.groups())
    if not (found := _FIELDS.fullmatch(text)):
        raise CustomLifeException(
            "write Larger than Life like R5,C0,M1,S34..58,B34..45,NM or 5,34,45,34,58, "
            "and HROT like R2,C2,S6-9,12,B7-8,NN"
        )
    radius, states = int(found["radius"]), max(int(found["states"] or 2), 2)
    if states > MOST_STATES:
        raise CustomLifeException(f"a rule has at most {MOST_STATES} states")
    if int(found["middle"] or 0) > 1:
        raise CustomLifeException("M is 1 if a cell counts itself, and otherwise 0")
    notation = Notation(
        radius,
        states,
        bool(int(found["middle"])) if found["middle"] else None,
        _counts(found["survival"]),
        _counts(found["birth"]),
        shapes.parse("M" if found["shape"] is None else found["shape"], radius, states),
    )
    total, lists = notation.total, (notation.survival, notation.birth)
    if any(each.spans and each.spans[-1][1] > total for each in lists):
        raise CustomLifeException(f"counts go from 0 to {total:,} in this neighbourhood")
    if notation.middle and 0 in notation.survival:
        raise CustomLifeException("with M1 a live cell counts itself, so there is no S0")
    has_intervals = notation.middle is not None and all(len(each.spans) == 1 for each in lists)
    return notation if has_intervals else notation.as_lists()


def _counts(text: str) -> Counts:
    spans = []
    for item in filter(None, text.split(",")):
        if not (found := _SPAN.fullmatch(item)):
            raise CustomLifeException(f"counts are written like 7, 6-9 or 6..9, not {item!r:.30}")
        spans.append((int(found[1]), int(found[2] or found[1])))
        if spans[-1][0] > spans[-1][1]:
            raise CustomLifeException(f"the counts {item} must have the lower one first")
    return Counts.of(spans)
