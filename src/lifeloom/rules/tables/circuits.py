"""Turning a small decision diagram into a circuit.

Each visible bit of a cell says whether its state is in some *state set*. If the neighbours need only
one such bit, as in WireWorld, they act like those of a two-state rule, and `CountingCircuit` uses the
adders of such rules. Any other diagram becomes a `SelectorCircuit`.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lifeloom.jit import Array
from lifeloom.rules.diagram import CENTRE, Diagram, Offset
from lifeloom.rules.lifelike import LifeLike
from lifeloom.rules.logic import Bits, StateDecoder, Stencil, any_of, select
from lifeloom.rules.neighbourhoods import OFFSETS, from_flags

StateSet = tuple[int, ...]

_MAX_SELECTORS = 320
"""A circuit with more selectors than this is slower than table look-ups."""
_MAX_NODES = 600
"""A diagram with more nodes than this always needs too many selectors, and is not tried."""
_MAX_COUNTING_NODES = 6
"""The most nodes in the centre's level for a `CountingCircuit`.

Each further node costs a two-state rule.
"""
_FALSE, _TRUE = 0, 1
"""The numbers of the two constant wires."""


def small_circuit_of(diagram: Diagram, codes: Array) -> "CountingCircuit | SelectorCircuit | None":
    """Return a circuit for a diagram, or None if it would be too large.

    `codes` has each state's code.
    """
    reordered = diagram.centre_last() if diagram.node_count <= _MAX_NODES else None
    if reordered is None or reordered.node_count > _MAX_NODES:
        return None
    circuit = SelectorCircuit(reordered, codes)
    if len(circuit.state_sets) == 1 and len(reordered.levels[-1]) <= _MAX_COUNTING_NODES:
        return CountingCircuit(reordered, codes, circuit.state_sets[0])
    return circuit if len(circuit.selectors) <= _MAX_SELECTORS else None


class CountingCircuit:
    """The circuit of a diagram in which neighbours matter only by whether they are in one state set.

    The neighbourhoods that lead to each node of the centre's level form the table of a two-state rule.
    """

    def __init__(self, diagram: Diagram, codes: Array, state_set: StateSet) -> None:
        self._codes, self._state_set = codes.tolist(), state_set
        neighbourhoods, nodes = np.arange(512), np.zeros(512, int)
        for offset, level in zip(diagram.offsets[:-1], diagram.levels, strict=False):
            nodes = level[nodes, (neighbourhoods >> (8 - OFFSETS.index(offset)) & 1) * state_set[0]]
        self._default_row = diagram.levels[-1][nodes[0]].tolist()
        self._other_nodes = [
            (LifeLike(from_flags(nodes == node)), row.tolist())
            for node, row in enumerate(diagram.levels[-1])
            if node != nodes[0]
        ]

    def visible_bits(self, planes: Sequence[Bits]) -> list[Bits]:
        """Return whether a cell is in the state set that its neighbours count."""
        return [StateDecoder(planes, self._codes).is_any_of(*self._state_set)]

    def next(self, around: Sequence[Stencil], planes: Sequence[Bits]) -> list[Bits]:
        """Return a cell's next planes: those for no counted neighbours, with bits flipped for the others."""
        cell, codes = StateDecoder(planes, self._codes), self._codes
        reached = [rule.lives(around[0]) for rule, _ in self._other_nodes]
        next_planes = cell.mapped(dict(enumerate(self._default_row)), range(len(codes)))
        for plane, bits in enumerate(next_planes):
            flips = []
            for where, (_, row) in zip(reached, self._other_nodes, strict=True):
                differences = (
                    codes[a] ^ codes[b] for a, b in zip(row, self._default_row, strict=True)
                )
                if states := [state for state, each in enumerate(differences) if each >> plane & 1]:
                    flips.append(where & cell.is_any_of(*states))
            next_planes[plane] = bits ^ any_of(flips) if flips else bits
        return next_planes


class SelectorCircuit:
    """The circuit of any diagram, as selectors (two-way multiplexers) for each plane of the result.

    The wires are numbered: first the two constants, and then the output of each of `selectors`.
    """

    def __init__(self, diagram: Diagram, codes: Array) -> None:
        self._codes = codes.tolist()
        self.selectors: dict[tuple[Offset, StateSet, int, int], int] = {}
        """The output wire for each cell's offset, state set, wire if it is in the set, and wire if not."""
        self._outputs = []
        for plane in range(int(codes[-1]).bit_length()):
            wires = (codes >> plane & 1).tolist()
            for offset, level in zip(diagram.offsets[::-1], diagram.levels[::-1], strict=True):
                wires = [
                    self._wire(offset, [wires[node] for node in row]) for row in level.tolist()
                ]
            self._outputs.append(wires[0])
        tested = (state_set for offset, state_set, _, _ in self.selectors if offset != CENTRE)
        self.state_sets = list(dict.fromkeys(tested)) or [(1,)]

    def _wire(self, offset: Offset, row: list[int]) -> int:
        """Return a wire that equals wire `row[state]` for the state of the cell at `offset`."""
        leading_to = defaultdict(list)
        for state, wire in enumerate(row):
            if wire != row[0]:
                leading_to[wire].append(state)
        result = row[0]
        for wire, states in leading_to.items():
            selector = offset, tuple(states), wire, result
            result = self.selectors.setdefault(selector, len(self.selectors) + 2)
        return result

    def visible_bits(self, planes: Sequence[Bits]) -> list[Bits]:
        """Return whether a cell is in each of the state sets that its neighbours test."""
        cell = StateDecoder(planes, self._codes)
        return [cell.is_any_of(*state_set) for state_set in self.state_sets]

    def next(self, around: Sequence[Stencil], planes: Sequence[Bits]) -> list[Bits]:
        """Return a cell's next planes, by evaluating the selectors in order."""
        cell = StateDecoder(planes, self._codes)
        squares = dict(zip(self.state_sets, around, strict=True))
        wires = [cell.never, ~cell.never]
        for offset, state_set, if_in, if_out in self.selectors:
            in_set = (
                cell.is_any_of(*state_set) if offset == CENTRE else squares[state_set].at(*offset)
            )
            if if_in == _FALSE:
                wires.append(wires[if_out] & ~in_set)
            elif if_in == _TRUE:
                wires.append(in_set if if_out == _FALSE else wires[if_out] | in_set)
            elif if_out == _FALSE:
                wires.append(wires[if_in] & in_set)
            else:
                wires.append(select(in_set, wires[if_in], wires[if_out]))
        return [wires[output] for output in self._outputs]
