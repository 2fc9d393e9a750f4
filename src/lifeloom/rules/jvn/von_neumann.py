"""JvN29, as in *Theory of Self-Reproducing Automata*; and Nobili32, in which pulses can cross."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from lifeloom.rules.circuit import Circuit
from lifeloom.rules.jvn.states import (
    ACROSS,
    BOTH,
    C00,
    C01,
    C10,
    C11,
    CROSSINGS,
    EAST,
    EMPTY,
    HEADINGS,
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
    UPRIGHT,
    WEST,
    Face,
    S,
    Surroundings,
    wire,
)
from lifeloom.rules.logic import Bits, Decoder, Square, either
from lifeloom.rules.rule import Colour, Rule

Fates = Iterator[tuple[int, Bits]]
"""States, each with where cells take it. No cell has two; one that has none becomes empty."""

GROWTH = {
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
"""What a cell that is being built becomes after a gap, and after a pulse."""


class JvN29(Circuit):
    """The original, with 29 states."""

    named = {"JvN29": "JvN29"}
    heading = "Von Neumann's"
    count: ClassVar[int] = 29

    @classmethod
    def spelt(cls, text: str) -> Rule | None:
        return cls() if text.lower() == "jvn29" else None

    @property
    def spelling(self) -> str:
        return type(self).__name__

    @property
    def states(self) -> int:
        return self.count

    @property
    def usual_colours(self) -> tuple[Colour, ...]:
        return tuple(colour for _, colour in LEGEND[: self.count - 1])

    @property
    def usual_state_names(self) -> tuple[str, ...]:
        return ("empty", *(name for name, _ in LEGEND[: self.count - 1]))

    def shown(self, planes: Sequence[Bits]) -> list[Bits]:
        return list(Face.of(Decoder(planes, self.codes.tolist())))

    def next(self, around: Sequence[Square], planes: Sequence[Bits]) -> list[Bits]:
        cell, near = Decoder(planes, self.codes.tolist()), Surroundings(around)
        fates: dict[int, Bits] = {}
        for state, where in (
            *self.building(cell, near),
            *self.carrying(cell, near),
            *self.joining(cell, near, cell.among(*range(C00, self.count)) & ~near.special_pulse),
        ):
            fates[state] = fates[state] | where if state in fates else where
        return [
            either(where for state, where in fates.items() if self.codes[state] >> plane & 1)
            for plane in range(self.planes)
        ]

    def building(self, cell: Decoder, near: Surroundings) -> Fates:
        """The fates of empty and sensitized cells."""
        return growing(cell, near.ordinary_pulse | near.special_pulse, list(GROWTH))

    def carrying(self, cell: Decoder, near: Surroundings) -> Fates:
        """The fates of wires."""
        ordinary, special, excited = lasting(near)
        yield from pointing(near, ORDINARY, ordinary & ~excited)
        yield from pointing(near, ORDINARY_EXCITED, ordinary & excited)
        yield from pointing(near, SPECIAL, special & ~excited)
        yield from pointing(near, SPECIAL_EXCITED, special & excited)

    def joining(self, cell: Decoder, near: Surroundings, confluent: Bits) -> Fates:
        """The fates of the confluent cells that no special pulse destroys."""
        return gating(cell, near, confluent)


class Nobili32(JvN29):
    """A confluent cell with two inputs at a right angle and two outputs lets their pulses cross.

    One with no outputs is a memory, which keeps its pulses.
    """

    named = {"Nobili32": "Nobili32"}
    count = 32

    @classmethod
    def spelt(cls, text: str) -> Rule | None:
        return cls() if text.lower() == "nobili32" else None

    def joining(self, cell: Decoder, near: Surroundings, confluent: Bits) -> Fates:
        inputs, outputs = near.ordinary_inputs, near.outputs
        crossed = confluent & either([inputs[EAST] & outputs[WEST], inputs[WEST] & outputs[EAST]])
        crossed &= either([inputs[NORTH] & outputs[SOUTH], inputs[SOUTH] & outputs[NORTH]])
        idle = confluent & ~either(outputs) & ~all_agree(near) & ~cell.among(*CROSSINGS)
        yield from crossing(near, crossed)
        yield from ((state, idle & cell.among(state)) for state in (C00, C01, C10, C11))
        yield from gating(cell, near, confluent & ~(crossed | idle))


def growing(cell: Decoder, pulse: Bits, states: Sequence[int]) -> Fates:
    """The fates of cells in some of the states of `GROWTH`."""
    for state in states:
        after_gap, after_pulse = GROWTH[state]
        yield after_gap, cell.among(state) & ~pulse
        yield after_pulse, cell.among(state) & pulse


def lasting(near: Surroundings) -> tuple[Bits, Bits, Bits]:
    """The ordinary and the special wires that no pulse destroys, and which of them are excited next."""
    own = near.own
    pulses = [pulse | feed for pulse, feed in zip(near.pulses, near.feeds, strict=True)]
    return (
        own.is_ordinary & ~near.special_pulse,
        own.is_wire & ~own.is_ordinary & ~near.ordinary_pulse,
        near.from_behind(pulses),
    )


def pointing(near: Surroundings, kind: int, where: Bits) -> Fates:
    """Wires that become some kind, and keep their heading."""
    return ((wire(kind, heading), where & near.own.points(heading)) for heading in HEADINGS)


def all_agree(near: Surroundings) -> Bits:
    """Whether there are ordinary inputs, and all are excited."""
    quiet = (
        each ^ pulse for each, pulse in zip(near.ordinary_inputs, near.ordinary_pulses, strict=True)
    )
    return near.ordinary_pulse & ~either(quiet)


def gating(cell: Decoder, near: Surroundings, where: Bits) -> Fates:
    """The fates of confluent cells that are excited two generations after all their inputs."""
    soon, later = cell.among(C01, C11), all_agree(near)
    yield C00, where & ~soon & ~later
    yield C01, where & ~soon & later
    yield C10, where & soon & ~later
    yield C11, where & soon & later


def crossing(near: Surroundings, where: Bits) -> Fates:
    """The fates of crossings, which hold a pulse for one generation."""
    pulses = near.ordinary_pulses
    across, upright = where & (pulses[EAST] | pulses[WEST]), where & (pulses[NORTH] | pulses[SOUTH])
    yield C00, where & ~near.ordinary_pulse
    yield ACROSS, across & ~upright
    yield UPRIGHT, upright & ~across
    yield BOTH, across & upright
