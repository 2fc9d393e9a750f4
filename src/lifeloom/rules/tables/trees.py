"""Reading and writing a `@TREE` section, which is a decision diagram written out node by node."""

import numpy as np

from lifeloom import limits
from lifeloom.errors import CustomLifeException
from lifeloom.rules.diagram import CENTRE, NE, NW, SE, SW, Diagram, E, N, S, W
from lifeloom.rules.rule import MOST_STATES
from lifeloom.rules.tables.sections import Section, leading_number, parse_number

ORDER = (NW, NE, SW, SE, N, W, E, S, CENTRE)
"""The offsets of the cells that a tree's levels read.

A tree with four neighbours reads the last five.
"""

_SETTINGS = {
    "num_states": (2, MOST_STATES),
    "num_neighbors": (4, 8),
    "num_nodes": (1, limits.RULE_FILE),
}
"""The least and the greatest value of each setting."""


def read_tree(section: Section) -> Diagram:
    """Return the diagram in a `@TREE` section."""
    reader = _Reader()
    section.read_lines(reader.read)
    with section.locating_errors():
        return reader.diagram()


def tree_text(diagram: Diagram) -> str:
    """Return the `@TREE` section for a diagram. It has a level for every neighbour, needed or not."""
    offsets = ORDER[4:] if set(diagram.places) <= set(ORDER[4:]) else ORDER
    levels = dict(zip(diagram.places, diagram.levels, strict=True))
    lines: list[str] = []
    first_below = count_below = 0
    for height, offset in enumerate(reversed(offsets), 1):
        rows = levels.get(offset, np.arange(count_below)[:, None].repeat(diagram.states, 1))
        entries = rows + first_below
        first_below, count_below = len(lines), len(rows)
        lines += [" ".join(map(str, [height, *row])) for row in entries.tolist()]
    numbers = diagram.states, len(offsets) - 1, len(lines)
    settings = [f"{key}={number}" for key, number in zip(_SETTINGS, numbers, strict=True)]
    return "\n".join(["@TREE", *settings, *lines])


class _Reader:
    """A parser that takes a tree line by line."""

    def __init__(self) -> None:
        self._settings: dict[str, int] = {}
        self._levels: dict[int, list[list[int]]] = {}
        self._nodes: list[tuple[int, int]] = []
        """The level of each node, and its row in that level."""

    def read(self, line: str) -> None:
        """Read one line: a setting or a node."""
        if "=" in line:
            self._set(line)
        else:
            self._add_node(line)

    def _set(self, line: str) -> None:
        key, _, value = (part.strip() for part in line.partition("="))
        if key not in _SETTINGS:
            raise CustomLifeException(f"{key!r:.40} cannot be set here")
        number = leading_number(value, key, *_SETTINGS[key])
        if self._nodes and number != self._settings[key]:
            raise CustomLifeException(f"{key} cannot change after the first node")
        self._settings[key] = number
        if self._settings.get("num_neighbors", 4) not in (4, 8):
            raise CustomLifeException(f"num_neighbors must be 4 or 8, not {value}")

    def _add_node(self, line: str) -> None:
        states, neighbours, count = self._sizes()
        if len(self._nodes) == count:
            raise CustomLifeException(f"num_nodes is {count}, but the tree has more")
        first, *words = line.split()
        height = parse_number(first, "a node's level", 1, neighbours + 1)
        if len(words) != states:
            raise CustomLifeException(f"a node needs {states} entries, not {len(words)}")
        if height == 1:
            row = [parse_number(word, "a state", 0, states - 1) for word in words]
        else:
            rows = {word: self._row(word, height - 1) for word in dict.fromkeys(words)}
            row = [rows[word] for word in words]
        level = self._levels.setdefault(height, [])
        self._nodes.append((height, len(level)))
        level.append(row)

    def diagram(self) -> Diagram:
        """Return the diagram of the tree, whose root is the last node."""
        _, neighbours, count = self._sizes()
        if len(self._nodes) != count:
            raise CustomLifeException(f"num_nodes is {count}, but the tree has {len(self._nodes)}")
        top, root = self._nodes[-1]
        if top != neighbours + 1:
            raise CustomLifeException(f"the last node must have level {neighbours + 1}, not {top}")
        levels = [np.array(self._levels[height]) for height in range(top, 0, -1)]
        return Diagram.of(ORDER[-top:], levels, root)

    def _sizes(self) -> list[int]:
        """Return the numbers of states, neighbours and nodes, which must all have been set."""
        if missing := [key for key in _SETTINGS if key not in self._settings]:
            raise CustomLifeException(f"{missing[0]}= must come before the nodes")
        return [self._settings[key] for key in _SETTINGS]

    def _row(self, word: str, height: int) -> int:
        """Return the row of the node that a word numbers, which must be an earlier node of level
        `height`.
        """
        node = parse_number(word, "a node's number", 0, limits.RULE_FILE)
        if node >= len(self._nodes) or self._nodes[node][0] != height:
            raise CustomLifeException(f"{node} is not an earlier node of level {height}")
        return self._nodes[node][1]
