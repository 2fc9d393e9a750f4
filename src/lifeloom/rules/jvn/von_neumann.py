"""JvN29, as in *Theory of Self-Reproducing Automata*; and Nobili32, in which pulses can cross."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from lifeloom.rules.circuit import Circuit
from lifeloom.rules.jvn.states import (
    BOTH,
    C00,
    C01,
    C10,
    C11,
    CROSSINGS,
    EAST,
    EMPTY,
    HEADINGS,
    HORIZONTAL,
    LEGEND,
    NORTH,
    ORDINARY,
    ORDINARY_EXCITED,
    S0,
    S00,
    S000,
    S01,
    S1,
    S10,
    S11,
    SOUTH,
    SPECIAL,
    SPECIAL_EXCITED,
    VERTICAL,
    WEST,
    S,
    Surroundings,
    VisibleBits,
    wire,
)
from lifeloom.rules.logic import Bits, Square, StateDecoder, either
from lifeloom.rules.rule import Colour, Rule

NextStates = Iterator[tuple[int, Bits]]
"""Pairs of a state and the cells that take it next. No cell is in two; a cell in none becomes empty."""

CONSTRUCTION = {
    EMPTY: (EMPTY, S),
    S: (S0, S1),
    S0: (S00, S01),
    S1: (S10, S11),
    S00: (S000, wire(ORDINARY, WEST)),
    S01: (wire(ORDINARY, SOUTH), wire(SPECIAL, EAST)),
    S10: (wire(SPECIAL, NORTH), wire(SPECIAL, WEST)),
    S11: (wire(SPECIAL, SOUTH), C00),
    S000: (wire(ORDINARY, EAST), wire(ORDINARY, NORTH)),
}
"""The state that an empty or sensitized cell takes after a gap, and after a pulse."""


class JvN29(Circuit):
    """Von Neumann's original rule, with 29 states."""

    named = {"JvN29": "JvN29"}
    heading = "Von Neumann's"
    state_count: ClassVar[int] = 29

    @classmethod
    def spelt(cls, text: str) -> Rule | None:
        return cls() if text.lower() == "jvn29" else None

    @property
    def spelling(self) -> str:
        return type(self).__name__

    @property
    def states(self) -> int:
        return self.state_count

    @property
    def usual_colours(self) -> tuple[Colour, ...]:
        return tuple(colour for _, colour in LEGEND[: self.state_count - 1])

    @property
    def usual_state_names(self) -> tuple[str, ...]:
        return ("empty", *(name for name, _ in LEGEND[: self.state_count - 1]))

    def shown(self, planes: Sequence[Bits]) -> list[Bits]:
        return list(VisibleBits.of(StateDecoder(planes, self.codes.tolist())))

    def next(self, around: Sequence[Square], planes: Sequence[Bits]) -> list[Bits]:
        cell, near = StateDecoder(planes, self.codes.tolist()), Surroundings(around)
        next_states: dict[int, Bits] = {}
        for state, where in (
            *self.next_of_unbuilt(cell, near),
            *self.next_of_wires(cell, near),
            *self.next_of_confluent(
                cell, near, cell.is_any_of(*range(C00, self.state_count)) & ~near.special_pulse
            ),
        ):
            next_states[state] = next_states[state] | where if state in next_states else where
        return [
            either(where for state, where in next_states.items() if self.codes[state] >> plane & 1)
            for plane in range(self.planes)
        ]

    def next_of_unbuilt(self, cell: StateDecoder, near: Surroundings) -> NextStates:
        """Return the next states of the empty and sensitized cells."""
        return next_of_sensitized(
            cell, near.ordinary_pulse | near.special_pulse, list(CONSTRUCTION)
        )

    def next_of_wires(self, cell: StateDecoder, near: Surroundings) -> NextStates:
        """Yield the next states of the wires."""
        ordinary, special, excited = surviving_wires(near)
        yield from become_wires(near, ORDINARY, ordinary & ~excited)
        yield from become_wires(near, ORDINARY_EXCITED, ordinary & excited)
        yield from become_wires(near, SPECIAL, special & ~excited)
        yield from become_wires(near, SPECIAL_EXCITED, special & excited)

    def next_of_confluent(
        self, cell: StateDecoder, near: Surroundings, confluent: Bits
    ) -> NextStates:
        """Return the next states of the `confluent` cells, which no special pulse has destroyed."""
        return next_of_gates(cell, near, confluent)


class Nobili32(JvN29):
    """Nobili's variant of von Neumann's rule, with crossings and memory.

    A confluent cell with two inputs at a right angle and two outputs lets their pulses cross. A
    confluent cell with no outputs is a memory, which keeps its pulses.
    """

    named = {"Nobili32": "Nobili32"}
    state_count = 32

    @classmethod
    def spelt(cls, text: str) -> Rule | None:
        return cls() if text.lower() == "nobili32" else None

    def next_of_confluent(
        self, cell: StateDecoder, near: Surroundings, confluent: Bits
    ) -> NextStates:
        inputs, outputs = near.ordinary_inputs, near.outputs
        crossed = confluent & either([inputs[EAST] & outputs[WEST], inputs[WEST] & outputs[EAST]])
        crossed &= either([inputs[NORTH] & outputs[SOUTH], inputs[SOUTH] & outputs[NORTH]])
        idle = (
            confluent & ~either(outputs) & ~all_inputs_excited(near) & ~cell.is_any_of(*CROSSINGS)
        )
        yield from next_of_crossings(near, crossed)
        yield from ((state, idle & cell.is_any_of(state)) for state in (C00, C01, C10, C11))
        yield from next_of_gates(cell, near, confluent & ~(crossed | idle))


def next_of_sensitized(cell: StateDecoder, pulse: Bits, states: Sequence[int]) -> NextStates:
    """Yield the next states of the cells that are in `states`, by the `CONSTRUCTION` table."""
    for state in states:
        after_gap, after_pulse = CONSTRUCTION[state]
        yield after_gap, cell.is_any_of(state) & ~pulse
        yield after_pulse, cell.is_any_of(state) & pulse


def surviving_wires(near: Surroundings) -> tuple[Bits, Bits, Bits]:
    """Return the ordinary wires that no pulse destroys, the special ones, and which are excited next."""
    own = near.own
    pulses = [pulse | feed for pulse, feed in zip(near.pulses, near.feeds, strict=True)]
    return (
        own.is_ordinary & ~near.special_pulse,
        own.is_wire & ~own.is_ordinary & ~near.ordinary_pulse,
        near.from_behind(pulses),
    )


def become_wires(near: Surroundings, wire_type: int, where: Bits) -> NextStates:
    """Return the next states of the wires in `where`, which take a new type and keep their heading."""
    return ((wire(wire_type, heading), where & near.own.points(heading)) for heading in HEADINGS)


def all_inputs_excited(near: Surroundings) -> Bits:
    """Return whether a cell has ordinary inputs, and all of them are excited."""
    quiet = (
        each ^ pulse for each, pulse in zip(near.ordinary_inputs, near.ordinary_pulses, strict=True)
    )
    return near.ordinary_pulse & ~either(quiet)


def next_of_gates(cell: StateDecoder, near: Surroundings, where: Bits) -> NextStates:
    """Yield the next states of confluent cells that are excited two generations after all their
    inputs.
    """
    excited_next, excited_after = cell.is_any_of(C01, C11), all_inputs_excited(near)
    yield C00, where & ~excited_next & ~excited_after
    yield C01, where & ~excited_next & excited_after
    yield C10, where & excited_next & ~excited_after
    yield C11, where & excited_next & excited_after


def next_of_crossings(near: Surroundings, where: Bits) -> NextStates:
    """Yield the next states of crossings, which hold a pulse for one generation."""
    pulses = near.ordinary_pulses
    horizontal, vertical = (
        where & (pulses[EAST] | pulses[WEST]),
        where & (pulses[NORTH] | pulses[SOUTH]),
    )
    yield C00, where & ~near.ordinary_pulse
    yield HORIZONTAL, horizontal & ~vertical
    yield VERTICAL, vertical & ~horizontal
    yield BOTH, horizontal & vertical
