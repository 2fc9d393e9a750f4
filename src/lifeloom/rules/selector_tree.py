"""Stepping cells by a two-state rule's table directly, with no search for a small circuit.

The table is halved on one cell after another, and a selector joins each two halves that differ. Equal
parts share their selectors, so this is a reduced binary decision diagram.
"""

from lifeloom.rules.logic import Stencil
from lifeloom.rules.neighbourhoods import OFFSETS

_FALSE, _TRUE = 0, 1
"""The numbers of the two constant wires. The selectors' outputs are numbered after them."""


class SelectorTree:
    """The selectors that compute the next state under one table."""

    def __init__(self, table: int) -> None:
        self.selectors: list[tuple[int, int, int]] = []
        """For each selector, its cell's index in `OFFSETS`, and its wires if that is dead and if alive."""
        self.uses = 0
        """How many times `lives` has been called."""
        self._wires = {(len(OFFSETS), 0): _FALSE, (len(OFFSETS), 1): _TRUE}
        self._output = self._wire_for(0, table)

    def _wire_for(self, cell: int, part: int) -> int:
        """Return the wire for a part of the table in which all cells before `cell` are fixed."""
        wire = self._wires.get((cell, part))
        if wire is None:
            half = 256 >> cell
            wire = self._wire_for(cell + 1, part & (1 << half) - 1)
            if (if_alive := self._wire_for(cell + 1, part >> half)) != wire:
                self.selectors.append((cell, wire, if_alive))
                wire = _TRUE + len(self.selectors)
            self._wires[cell, part] = wire
        return wire

    def lives(self, square: Stencil) -> int:
        """Return which cells are alive next, given a stencil whose cells are the bits of integers."""
        self.uses += 1
        cells, wires = [square.at(*offset) for offset in OFFSETS], [0, -1]
        for cell, if_dead, if_alive in self.selectors:
            otherwise = wires[if_dead]
            wires.append(otherwise ^ (otherwise ^ wires[if_alive]) & cells[cell])
        return wires[self._output]
