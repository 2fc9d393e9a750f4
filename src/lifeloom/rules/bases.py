"""The *base* of a rule: the two-state rule that decides its births and survivals.

Rules of one family differ mostly in their base, so code that is costly to prepare can be written once
for the family, with a stand-in that reads the base's table.
"""

from dataclasses import replace

from lifeloom.rules.aging import Aging
from lifeloom.rules.circuit import Circuit
from lifeloom.rules.extended import ExtendedLifeLike
from lifeloom.rules.generations import Generations
from lifeloom.rules.lifelike import LifeLike


def base_of(circuit: Circuit) -> LifeLike | None:
    """Return a rule's base, or None if it has none. A two-state rule is its own base."""
    if not circuit.is_built_in:
        return None
    if isinstance(circuit, Generations | ExtendedLifeLike):
        return circuit.base
    if isinstance(circuit, Aging):
        return circuit.rule
    return circuit if isinstance(circuit, LifeLike) else None


def with_base(circuit: Circuit, base: LifeLike) -> Circuit:
    """Return a rule with its base replaced by another. The rule must have a base."""
    if isinstance(circuit, Generations):
        # A rule in Larger than Life's notation is identified by that text, so the text must not be kept.
        return Generations(base, circuit.state_count)
    if isinstance(circuit, ExtendedLifeLike):
        return replace(circuit, base=base)
    if isinstance(circuit, Aging):
        return replace(circuit, rule=base)
    return base
