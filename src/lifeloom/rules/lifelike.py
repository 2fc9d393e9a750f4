"""Two-state rules on the 3 x 3 neighbourhood: Life, and any other table of its 512 neighbourhoods."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from lifeloom.cells.geometry import Symmetry
from lifeloom.rules import neighbourhoods, rulestrings
from lifeloom.rules.circuit import Circuit, GateCounter
from lifeloom.rules.logic import Bits, RowSum, Stencil, full_adder, has_ternary_gates, select
from lifeloom.rules.neighbourhoods import ALL_NEIGHBOURHOODS
from lifeloom.rules.selector_tree import SelectorTree
from lifeloom.rules.synthesis import estimate_gates, synthesise
from lifeloom.runtime.lazy import lazy

USES_BEFORE_SYNTHESIS = 2**14
"""Cells in Python integers are stepped this many times by a `SelectorTree`, and then by a circuit."""


@dataclass(frozen=True, eq=False, repr=False)
class LifeLike(Circuit):
    """A two-state rule, whose `table` is the set of neighbourhoods in which the centre is alive next."""

    table: int

    named = rulestrings.NAMED
    heading = "Life-like"

    @classmethod
    def from_rulestring(cls, text: str) -> "LifeLike | None":
        if (table := rulestrings.parse_wolfram(text)) is not None:
            return cls(table)
        parsed = rulestrings.parse(text, plain=True)
        return cls(parsed.table) if parsed else None

    @property
    def spelling(self) -> str:
        return rulestrings.canonical(self.table)

    @property
    def states(self) -> int:
        return 2

    @property
    def symmetries(self) -> tuple[Symmetry, ...]:
        return neighbourhoods.symmetries(self.table)

    @property
    def fills_empty_space(self) -> bool:
        return bool(self.table & 1)

    def b0_phases(self) -> "tuple[LifeLike, ...]":
        """Return the rules that step a B0 rule's differences from its background, in turn.

        If a cell with eight live neighbours survives, the background is alive from the start and one
        rule is enough. Otherwise the background alternates between dead and alive.
        """
        on_inverted = neighbourhoods.negated(self.table)
        if self.table >> 511:
            return (LifeLike(ALL_NEIGHBOURHOODS ^ on_inverted),)
        return LifeLike(ALL_NEIGHBOURHOODS ^ self.table), LifeLike(on_inverted)

    def visible_bits(self, planes: Sequence[Bits]) -> list[Bits]:
        return [planes[0]]

    def next(self, around: Sequence[Stencil], planes: Sequence[Bits]) -> list[Bits]:
        return [self.lives(around[0])]

    def lives(self, square: Stencil) -> Bits:
        """Return whether a cell is alive in the next generation, given the stencil of live cells."""
        if self.table != LIFE.table:
            # Synthesis takes longer than most uses of a rule, so these two do without it.
            if isinstance(square.centre, GateCounter):
                square.centre.count += estimate_gates(self.table)
                return square.centre
            if isinstance(square.centre, int):
                tree = _selector_tree(self.table)
                if tree.uses < USES_BEFORE_SYNTHESIS:
                    return tree.lives(square)
        return _circuit(self.table, square.by_columns)(*square.lines)

    @lazy
    def _identity(self) -> str:
        # The spelling would do, but takes longer to work out than a short run takes.
        return f"table {self.table:x}"


LIFE = LifeLike(rulestrings.LIFE)

_selector_tree = lru_cache(maxsize=64)(SelectorTree)


def _life(above: RowSum, middle: RowSum, below: RowSum) -> Bits:
    """Return a cell's next state under Life, in fewer common instructions than `synthesise` finds."""
    if has_ternary_gates(middle.centre):
        return _life_with_ternary_gates(above, middle, below)
    outer_ones_differ = above.ones ^ below.ones
    carry = select(outer_ones_differ, middle.sides_differ, below.ones)
    other_twos = below.twos ^ (middle.twos & ~middle.sides_differ)
    odd_twos = above.twos ^ carry ^ other_twos
    crowded = select(other_twos, above.twos, below.twos)
    odd_or_alive = middle.centre | (middle.ones ^ outer_ones_differ)
    return odd_twos & odd_or_alive & ~crowded


def _life_with_ternary_gates(above: RowSum, middle: RowSum, below: RowSum) -> Bits:
    """Return a cell's next state under Life in six three-input gates, besides the two that sum a row.

    The neighbours add up to two bits of weight 1 and three bits of weight 2. If the former sum to 1,
    or to 0 around a live cell, the cell `needs_a_two`: it lives if exactly one bit of weight 2 is set.
    If they sum to 2 around a live cell, it lives if no bit of weight 2 is set.
    """
    partial, alive = full_adder(above.ones, middle.left, middle.right), middle.centre
    needs_a_two = below.ones.gate(lambda a, b, alive: (a ^ b) | (alive & ~a), partial.ones, alive)
    # The cell has `too_few` if it would be dead when the rows above and below add no bit of weight 2.
    too_few = needs_a_two.gate(
        lambda w, alive, two: select(w, ~two, two | ~alive), alive, partial.twos
    )
    not_one = too_few.gate(
        lambda too_few, a, b: ~(a | b) | (too_few & a & b), above.twos, below.twos
    )
    return not_one.gate(
        lambda n, w, too_few: select(n, ~too_few, w & too_few), needs_a_two, too_few
    )


@lru_cache(maxsize=64)
def _circuit(table: int, by_columns: bool) -> Callable[[RowSum, RowSum, RowSum], Bits]:
    if by_columns:
        return _circuit(neighbourhoods.transposed(table), False)
    return _life if table == LIFE.table else synthesise(table)
