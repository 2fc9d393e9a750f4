"""Hutton32: Nobili's states, with wires that can construct without a second wire.

An ordinary wire that points at empty space becomes special and then ordinary again to pass pulses on,
so it can extend, turn and retract by itself. What it builds is rotated by the wire's own heading.
"""

from collections.abc import Iterator, Sequence

from lifeloom.rules.jvn.states import (
    AHEAD,
    BACK,
    C00,
    CROSSINGS,
    EAST,
    EMPTY,
    HEADINGS,
    LEFT,
    ORDINARY,
    ORDINARY_EXCITED,
    RIGHT,
    S0,
    S00,
    S000,
    S01,
    S1,
    S10,
    S11,
    SPECIAL,
    SPECIAL_EXCITED,
    WEST,
    S,
    Surroundings,
    neighbour_bits,
    wire,
    wires,
)
from lifeloom.rules.jvn.von_neumann import (
    JvN29,
    NextStates,
    become_wires,
    next_of_crossings,
    next_of_gates,
    next_of_sensitized,
    surviving_wires,
)
from lifeloom.rules.logic import Bits, StateDecoder, any_of
from lifeloom.rules.rule import BaseRule

_BUILT_BY_ORDINARY = {
    S00: (ORDINARY, BACK),
    S01: (SPECIAL, AHEAD),
    S10: (SPECIAL, BACK),
    S000: (ORDINARY, LEFT),
}
"""The type of wire that an ordinary pulse makes of each state, and its turn from the pulse's heading."""
_BUILT_BY_SPECIAL = {
    EMPTY: (ORDINARY, AHEAD),
    S01: (ORDINARY, RIGHT),
    S10: (SPECIAL, LEFT),
    S11: (SPECIAL, RIGHT),
    S000: (ORDINARY, AHEAD),
}
"""The type of wire that a special pulse makes of each state, and its turn from the pulse's heading."""
_ABANDONED = {S01: S11, S10: wire(SPECIAL, EAST), S11: wire(ORDINARY_EXCITED, WEST), S000: S000}
"""The next state of a sensitized cell that gets no pulse.

These follow Golly; no machine relies on them.
"""


class Hutton32(JvN29):
    """Hutton's variant of von Neumann's rule.

    Its confluent cells let pulses cross, but are not a memory.
    """

    named = {"Hutton32": "Hutton32"}
    state_count = 32

    @classmethod
    def from_rulestring(cls, text: str) -> BaseRule | None:
        return cls() if text.lower() == "hutton32" else None

    def visible_bits(self, planes: Sequence[Bits]) -> list[Bits]:
        """Return the usual visible bits and all the planes, as a wire must know the state it points at."""
        return [*super().visible_bits(planes), *planes]

    def next_of_unbuilt(self, cell: StateDecoder, near: Surroundings) -> NextStates:
        ordinary, special = near.ordinary_pulse, near.special_pulse & ~near.ordinary_pulse
        yield from next_of_sensitized(cell, ordinary, (EMPTY, S, S0, S1))
        yield S000, cell.is_any_of(S00) & ~ordinary
        yield C00, cell.is_any_of(S11) & ordinary
        for state, later in _ABANDONED.items():
            yield later, cell.is_any_of(state) & ~(ordinary | special)
        for heading, is_first, is_special in _first_pulses(near):
            for state, (wire_type, turn) in _BUILT_BY_SPECIAL.items():
                yield wire(wire_type, heading + turn), cell.is_any_of(state) & is_first & special
            for state, (wire_type, turn) in _BUILT_BY_ORDINARY.items():
                where = cell.is_any_of(state) & is_first & ordinary
                if state == S01:  # In Golly, pulses of both types at once make a confluent cell.
                    yield C00 + heading, where & is_special
                    where = where & ~is_special
                yield wire(wire_type, heading + turn), where

    def next_of_wires(self, cell: StateDecoder, near: Surroundings) -> NextStates:
        sides = [neighbour_bits(near.extra_stencils, side) for side in HEADINGS]
        front = StateDecoder(
            [near.in_front(bits) for bits in zip(*sides, strict=True)], self.codes.tolist()
        )
        ordinary, special, excited = surviving_wires(near)
        was_excited = near.own.is_excited

        # An ordinary wire withdraws from what it has finished, and turns special to start something.
        finished = front.is_any_of(S000, *wires(SPECIAL))
        finished |= was_excited & front.is_any_of(S00) | ~was_excited & front.is_any_of(S01)
        spent = ordinary & was_excited & front.is_any_of(S11)
        starts = ordinary & was_excited & ~excited & front.is_any_of(EMPTY, S, S0, S1)
        ordinary &= ~(spent | starts | excited & finished)
        yield S, spent & excited

        # An excited special wire is then the tip of the ordinary one behind it.
        tip = cell.is_any_of(*wires(SPECIAL_EXCITED))
        waits = tip & front.is_any_of(EMPTY)
        driven = tip & any_of(near.ordinary_inputs)
        early = driven & front.is_any_of(S, S0, S1, S00)
        late = driven & front.is_any_of(S01, S10, S11, S000)
        special &= ~(waits | early | late)

        pulse = near.ordinary_pulse
        yield from become_wires(near, ORDINARY, ordinary & ~excited | late & ~pulse)
        yield from become_wires(near, ORDINARY_EXCITED, ordinary & excited | early & pulse)
        yield from become_wires(near, SPECIAL, special & ~excited | waits & ~near.special_pulse)
        yield from become_wires(
            near,
            SPECIAL_EXCITED,
            special & excited | waits & near.special_pulse | starts | early & ~pulse,
        )

    def next_of_confluent(
        self, cell: StateDecoder, near: Surroundings, confluent: Bits
    ) -> NextStates:
        crossroads = _exactly_two(near.inputs) & _exactly_two(near.outputs)
        crossed = confluent & (cell.is_any_of(*CROSSINGS) | cell.is_any_of(C00) & crossroads)
        yield from next_of_crossings(near, crossed)
        yield from next_of_gates(cell, near, confluent & ~crossed)


def _first_pulses(near: Surroundings) -> Iterator[tuple[int, Bits, Bits]]:
    """Yield each heading, whether it is the first in which a pulse arrives, and whether that is special."""
    earlier = None
    for heading in HEADINGS:
        side = (heading + BACK) % 4
        pulse = near.pulses[side]
        yield heading, pulse if earlier is None else pulse & ~earlier, near.special_pulses[side]
        earlier = pulse if earlier is None else pulse | earlier


def _exactly_two(sides: Sequence[Bits]) -> Bits:
    a, b, c, d = sides
    return (a ^ b) & (c ^ d) | (a ^ c) & (b ^ d)
