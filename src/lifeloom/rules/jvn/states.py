"""The states of von Neumann's rules, numbered as in Golly, and the signals that reach a cell."""

from collections.abc import Sequence
from typing import NamedTuple

from lifeloom.rules.logic import Bits, Square, StateDecoder, either

HEADINGS = EAST, NORTH, WEST, SOUTH = range(4)
AHEAD, LEFT, BACK, RIGHT = range(4)
"""The turns, which are added to a heading."""

EMPTY = 0
S, S0, S1, S00, S01, S10, S11, S000 = range(1, 9)
"""The sensitized states, named for the pulses (1) and gaps (0) that have come since the first pulse."""
WIRES = range(9, 25)
ORDINARY, ORDINARY_EXCITED, SPECIAL, SPECIAL_EXCITED = WIRES[::4]
"""The four types of wire, each as its state that points east. The other headings follow that state."""
C00, C01, C10, C11 = range(25, 29)
"""Confluent cells, named for whether they are excited now, and whether they will be next."""
CROSSINGS = HORIZONTAL, VERTICAL, BOTH = range(29, 32)
"""Confluent cells in which pulses cross, named for the directions of the pulses that they hold."""

_OFFSETS = ((1, 0), (0, -1), (-1, 0), (0, 1))

LEGEND = (
    *(
        (f"sensitized {bits}".strip(), (255, 40 + 28 * index, 40))
        for index, bits in enumerate(("", "0", "1", "00", "01", "10", "11", "000"))
    ),
    *(
        (f"{wire_type} wire {way}{excited}", (red, green + 12 * heading, blue))
        for wire_type, excited, (red, green, blue) in (
            ("ordinary", "", (80, 96, 240)),
            ("ordinary", ", excited", (40, 212, 72)),
            ("special", "", (232, 56, 72)),
            ("special", ", excited", (200, 72, 255)),
        )
        for heading, way in enumerate(("east", "north", "west", "south"))
    ),
    ("confluent", (0, 190, 150)),
    ("confluent, excited next", (255, 150, 70)),
    ("confluent, excited", (240, 230, 110)),
    ("confluent, excited now and next", (40, 215, 225)),
    ("crossing, excited across", (30, 170, 190)),
    ("crossing, excited up and down", (30, 140, 160)),
    ("crossing, excited both ways", (170, 235, 240)),
)
"""The name and the colour of each state from 1."""


def wire(wire_type: int, heading: int) -> int:
    """Return the state of a wire of one type and heading. The heading may have any turns added."""
    return wire_type + heading % 4


def wires(*wire_types: int) -> list[int]:
    """Return the states of the wires of these types, in every heading."""
    return [wire(wire_type, heading) for wire_type in wire_types for heading in HEADINGS]


class VisibleBits(NamedTuple):
    """The facts about a cell that its neighbours need, with one bit for each."""

    points_east: Bits
    points_north: Bits
    points_west: Bits
    points_south: Bits
    is_wire: Bits
    is_ordinary: Bits
    is_excited: Bits
    feeds_horizontally: Bits
    feeds_vertically: Bits

    @classmethod
    def of(cls, cell: StateDecoder) -> "VisibleBits":
        """Return the visible bits of the cells that a decoder reads."""
        east, north, west, south = (cell.is_any_of(*WIRES[heading::4]) for heading in HEADINGS)
        return cls(
            east,
            north,
            west,
            south,
            east | north | west | south,
            cell.is_any_of(*wires(ORDINARY, ORDINARY_EXCITED)),
            cell.is_any_of(*wires(ORDINARY_EXCITED, SPECIAL_EXCITED)),
            cell.is_any_of(C10, C11, HORIZONTAL, BOTH),
            cell.is_any_of(C10, C11, VERTICAL, BOTH),
        )

    def points(self, heading: int) -> Bits:
        """Return whether the cell is a wire with this heading."""
        return self[heading % 4]


def neighbour_bits(around: Sequence[Square], side: int) -> list[Bits]:
    """Return each visible bit of the neighbour on one side, which is given as a heading."""
    return [square.at(*_OFFSETS[side]) for square in around]


class Surroundings:
    """The signals that reach a cell.

    Each list has an entry for each side, in the order of `HEADINGS`.
    """

    def __init__(self, around: Sequence[Square]) -> None:
        squares = around[: len(VisibleBits._fields)]
        self.extra_stencils = around[len(VisibleBits._fields) :]
        """The stencils of any further bits that a variant of the rule makes visible."""
        self.own = VisibleBits(*(square.centre for square in squares))
        neighbours = [VisibleBits(*neighbour_bits(squares, side)) for side in HEADINGS]
        self.inputs = [neighbour.points(side + BACK) for side, neighbour in enumerate(neighbours)]
        """Whether the neighbour is a wire that points at the cell."""
        self.outputs = [
            neighbour.is_wire & ~self.inputs[side] for side, neighbour in enumerate(neighbours)
        ]
        """Whether the neighbour is a wire that points in any other direction."""
        self.ordinary_inputs = _and_each(
            self.inputs, [neighbour.is_ordinary for neighbour in neighbours]
        )
        self.pulses = _and_each(self.inputs, [neighbour.is_excited for neighbour in neighbours])
        self.ordinary_pulses = _and_each(self.pulses, self.ordinary_inputs)
        self.special_pulses = _and_each(
            self.pulses, [~neighbour.is_ordinary for neighbour in neighbours]
        )
        self.feeds = [
            neighbour.feeds_vertically if side in (NORTH, SOUTH) else neighbour.feeds_horizontally
            for side, neighbour in enumerate(neighbours)
        ]
        """Whether the neighbour is a confluent cell that is excited towards the cell."""
        self.ordinary_pulse = either(self.ordinary_pulses)
        self.special_pulse = either(self.special_pulses)

    def from_behind(self, signals: Sequence[Bits]) -> Bits:
        """Return whether a wire has a signal on any side except the side that it points at."""
        return either(signal & ~self.own.points(side) for side, signal in enumerate(signals))

    def in_front(self, signals: Sequence[Bits]) -> Bits:
        """Return whether a wire has a signal on the side that it points at."""
        return either(signal & self.own.points(side) for side, signal in enumerate(signals))


def _and_each(first: Sequence[Bits], second: Sequence[Bits]) -> list[Bits]:
    return [one & other for one, other in zip(first, second, strict=True)]
