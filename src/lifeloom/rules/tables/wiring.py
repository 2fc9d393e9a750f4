"""A small diagram as a circuit.

Cells show their neighbours the answers to *questions*: whether their state is in some set. Where there is
only one question, as in WireWorld, the neighbours are those of a two-state rule, and `Counting` uses the
adders of such rules. Any other diagram becomes `Choices`.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lifeloom.jit import Array
from lifeloom.rules.diagram import CENTRE, Diagram, Place
from lifeloom.rules.lifelike import LifeLike
from lifeloom.rules.logic import Bits, Decoder, Square, either, select
from lifeloom.rules.neighbourhoods import PLACES

Question = tuple[int, ...]

MOST_CHOICES = 320
"""A circuit of more is slower than look-ups."""
_MOST_NODES = 600
"""A diagram of more never makes so few choices, and is not tried."""
_MOST_COUNTS = 6
_NO, _YES = 0, 1


def wired(diagram: Diagram, codes: Array) -> "Counting | Choices | None":
    """The circuit of a diagram, unless it would be too large."""
    plain = diagram.centre_last() if diagram.nodes <= _MOST_NODES else None
    if plain is None or plain.nodes > _MOST_NODES:
        return None
    circuit = Choices(plain, codes)
    if len(circuit.questions) == 1 and len(plain.levels[-1]) <= _MOST_COUNTS:
        return Counting(plain, codes, circuit.questions[0])
    return circuit if len(circuit.choices) <= MOST_CHOICES else None


class Counting:
    """Each node of the centre's level is reached from some neighbourhoods of a two-state rule."""

    def __init__(self, diagram: Diagram, codes: Array, question: Question) -> None:
        self._codes, self._question = codes.tolist(), question
        neighbourhoods, nodes = np.arange(512), np.zeros(512, int)
        for place, level in zip(diagram.places[:-1], diagram.levels, strict=False):
            nodes = level[nodes, (neighbourhoods >> (8 - PLACES.index(place)) & 1) * question[0]]
        self._usual = diagram.levels[-1][nodes[0]].tolist()
        self._others = [
            (LifeLike(sum(1 << int(each) for each in neighbourhoods[nodes == node])), row.tolist())
            for node, row in enumerate(diagram.levels[-1])
            if node != nodes[0]
        ]

    def shown(self, planes: Sequence[Bits]) -> list[Bits]:
        """Whether a cell counts."""
        return [Decoder(planes, self._codes).among(*self._question)]

    def next(self, around: Sequence[Square], planes: Sequence[Bits]) -> list[Bits]:
        """A cell's next planes: those that it gets when no neighbour counts, with some flipped."""
        cell, codes = Decoder(planes, self._codes), self._codes
        reached = [rule.lives(around[0]) for rule, _ in self._others]
        following = cell.changed(dict(enumerate(self._usual)), range(len(codes)))
        for plane, bits in enumerate(following):
            flips = []
            for where, (_, row) in zip(reached, self._others, strict=True):
                differences = (codes[a] ^ codes[b] for a, b in zip(row, self._usual, strict=True))
                if states := [at for at, each in enumerate(differences) if each >> plane & 1]:
                    flips.append(where & cell.among(*states))
            following[plane] = bits ^ either(flips) if flips else bits
        return following


class Choices:
    """Each plane of the result has its own diagram, whose nodes select among their different entries.

    Wires are numbered: two constants, and then the output of each of `choices`.
    """

    def __init__(self, diagram: Diagram, codes: Array) -> None:
        self._codes = codes.tolist()
        self.choices: dict[tuple[Place, Question, int, int], int] = {}
        """A place, a question about it, and the wires to take for yes and for no."""
        self._outputs = []
        for plane in range(int(codes[-1]).bit_length()):
            wires = (codes >> plane & 1).tolist()
            for place, level in zip(diagram.places[::-1], diagram.levels[::-1], strict=True):
                wires = [self._wire(place, [wires[at] for at in row]) for row in level.tolist()]
            self._outputs.append(wires[0])
        asked = (question for place, question, _, _ in self.choices if place != CENTRE)
        self.questions = list(dict.fromkeys(asked)) or [(1,)]

    def _wire(self, place: Place, row: list[int]) -> int:
        leading_to = defaultdict(list)
        for state, wire in enumerate(row):
            if wire != row[0]:
                leading_to[wire].append(state)
        result = row[0]
        for wire, states in leading_to.items():
            choice = place, tuple(states), wire, result
            result = self.choices.setdefault(choice, len(self.choices) + 2)
        return result

    def shown(self, planes: Sequence[Bits]) -> list[Bits]:
        """A cell's answer to each question that its neighbours ask."""
        cell = Decoder(planes, self._codes)
        return [cell.among(*question) for question in self.questions]

    def next(self, around: Sequence[Square], planes: Sequence[Bits]) -> list[Bits]:
        """A cell's next planes."""
        cell = Decoder(planes, self._codes)
        squares, wires = dict(zip(self.questions, around, strict=True)), [cell.never, ~cell.never]
        for place, question, yes, no in self.choices:
            answer = cell.among(*question) if place == CENTRE else squares[question].at(*place)
            if yes == _NO:
                wires.append(wires[no] & ~answer)
            elif yes == _YES:
                wires.append(answer if no == _NO else wires[no] | answer)
            elif no == _NO:
                wires.append(wires[yes] & answer)
            else:
                wires.append(select(answer, wires[yes], wires[no]))
        return [wires[output] for output in self._outputs]
