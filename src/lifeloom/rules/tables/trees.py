"""`@TREE`: a decision diagram, written out node by node."""

import numpy as np

from lifeloom import limits
from lifeloom.errors import CustomLifeException
from lifeloom.rules.diagram import CENTRE, NE, NW, SE, SW, Diagram, E, N, S, W
from lifeloom.rules.rule import MOST_STATES
from lifeloom.rules.tables.sections import Section, leading_number, whole

ORDER = (NW, NE, SW, SE, N, W, E, S, CENTRE)
"""The cells that a tree's levels read. With four neighbours it has just the last five."""

_SETTINGS = {
    "num_states": (2, MOST_STATES),
    "num_neighbors": (4, 8),
    "num_nodes": (1, limits.RULE_FILE),
}


def read_tree(section: Section) -> Diagram:
    """The diagram in a `@TREE` section."""
    tree = _Tree()
    section.feed(lambda line: tree.set(line) if "=" in line else tree.add(line))
    with section.blamed():
        return tree.diagram()


def tree_text(diagram: Diagram) -> str:
    """The `@TREE` section of a diagram. It has a level for every neighbour, needed or not."""
    places = ORDER[4:] if set(diagram.places) <= set(ORDER[4:]) else ORDER
    levels = dict(zip(diagram.places, diagram.levels, strict=True))
    lines: list[str] = []
    first_below = count_below = 0
    for height, place in enumerate(reversed(places), 1):
        rows = levels.get(place, np.arange(count_below)[:, None].repeat(diagram.states, 1))
        entries, first_below, count_below = rows + first_below, len(lines), len(rows)
        lines += [" ".join(map(str, [height, *row])) for row in entries.tolist()]
    numbers = diagram.states, len(places) - 1, len(lines)
    settings = [f"{key}={number}" for key, number in zip(_SETTINGS, numbers, strict=True)]
    return "\n".join(["@TREE", *settings, *lines])


class _Tree:
    def __init__(self) -> None:
        self._settings: dict[str, int] = {}
        self._levels: dict[int, list[list[int]]] = {}
        self._nodes: list[tuple[int, int]] = []
        """The level of each, and its row there."""

    def set(self, line: str) -> None:
        key, _, value = (part.strip() for part in line.partition("="))
        if key not in _SETTINGS:
            raise CustomLifeException(f"{key!r:.40} cannot be set here")
        number = leading_number(value, key, *_SETTINGS[key])
        if self._nodes and number != self._settings[key]:
            raise CustomLifeException(f"{key} cannot change after the first node")
        self._settings[key] = number
        if self._settings.get("num_neighbors", 4) not in (4, 8):
            raise CustomLifeException(f"num_neighbors must be 4 or 8, not {value}")

    def add(self, line: str) -> None:
        states, neighbours, count = self._sizes()
        if len(self._nodes) == count:
            raise CustomLifeException(f"num_nodes is {count}, but the tree has more")
        first, *words = line.split()
        height = whole(first, "a node's level", 1, neighbours + 1)
        if len(words) != states:
            raise CustomLifeException(f"a node needs {states} entries, not {len(words)}")
        if height == 1:
            row = [whole(word, "a state", 0, states - 1) for word in words]
        else:
            rows = {word: self._row(word, height - 1) for word in dict.fromkeys(words)}
            row = [rows[word] for word in words]
        level = self._levels.setdefault(height, [])
        self._nodes.append((height, len(level)))
        level.append(row)

    def diagram(self) -> Diagram:
        _, neighbours, count = self._sizes()
        if len(self._nodes) != count:
            raise CustomLifeException(f"num_nodes is {count}, but the tree has {len(self._nodes)}")
        top, root = self._nodes[-1]
        if top != neighbours + 1:
            raise CustomLifeException(f"the last node must have level {neighbours + 1}, not {top}")
        levels = [np.array(self._levels[height]) for height in range(top, 0, -1)]
        return Diagram.of(ORDER[-top:], levels, root)

    def _sizes(self) -> list[int]:
        if missing := [key for key in _SETTINGS if key not in self._settings]:
            raise CustomLifeException(f"{missing[0]}= must come before the nodes")
        return [self._settings[key] for key in _SETTINGS]

    def _row(self, word: str, height: int) -> int:
        node = whole(word, "a node's number", 0, limits.RULE_FILE)
        if node >= len(self._nodes) or self._nodes[node][0] != height:
            raise CustomLifeException(f"{node} is not an earlier node of level {height}")
        return self._nodes[node][1]
