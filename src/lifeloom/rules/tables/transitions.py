"""Parsing a `@TABLE` section, whose lines each give the next state for a set of neighbourhoods."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

from lifeloom import limits
from lifeloom.errors import CustomLifeException
from lifeloom.rules.diagram import NE, NW, SE, SW, E, N, Offset, S, W
from lifeloom.rules.rule import MAX_STATES
from lifeloom.rules.tables.sections import Section, leading_number

States = int
"""A set of states, as the bits of an integer."""

NEIGHBOURS = {
    "Moore": (N, NE, E, SE, S, SW, W, NW),
    "vonNeumann": (N, E, S, W),
    "hexagonal": (N, E, SE, S, W, NW),
    "oneDimensional": (W, E),
}
"""The offsets of the neighbours in each neighbourhood, in the order in which a transition lists them."""
_SQUARE_SYMMETRIES = ("rotate4", "rotate4reflect", "reflect_horizontal")
_SYMMETRIES = {
    "Moore": (*_SQUARE_SYMMETRIES, "rotate8", "rotate8reflect"),
    "vonNeumann": _SQUARE_SYMMETRIES,
    "hexagonal": ("rotate2", "rotate3", "rotate6", "rotate6reflect"),
    "oneDimensional": ("reflect",),
}
_SETTINGS = ("n_states", "neighborhood", "symmetries")
_VARIABLE = re.compile(r"var(?![^\s,={}])")
_WORD_OF_A_VARIABLE = re.compile(r"[^\s,={}]+")
_WORD_OF_A_TRANSITION = re.compile(r"[^\s,]+")
_DIGITS = re.compile("[0-9]*")
_MAX_STATES_AS_DIGITS = 10
"""With at most this many states, a transition may be written as digits with no commas."""


class Entry(NamedTuple):
    """One entry of a transition: a state or a variable, with its states as a set and as listed."""

    name: str
    states: States
    in_order: tuple[int, ...]

    @classmethod
    def of(cls, name: str, *states: int) -> Self:
        """Return the entry that lists some states, of which any repeats are dropped."""
        distinct = tuple(dict.fromkeys(states))
        return cls(name, sum(1 << state for state in distinct), distinct)

    @property
    def is_variable(self) -> bool:
        """Whether the entry allows several states.

        A variable that lists only one state does not count.
        """
        return len(self.in_order) > 1


class Transition(NamedTuple):
    """One line of a table. `cells` has the centre, and then its neighbours."""

    cells: tuple[Entry, ...]
    result: Entry
    bound: tuple[Entry, ...]
    """The variables that occur more than once, and so must have the same state each time.

    The variable whose order of states matters most comes first.
    """

    @classmethod
    def of(cls, cells: Sequence[Entry], result: Entry) -> Self:
        """Return a transition with its bound variables.

        Repeating the centre as the result does not bind it.
        """
        used = cells if result == cells[0] else (*cells, result)
        variables = [entry for entry in used if entry.is_variable]
        repeated = {entry.name: entry for entry in variables if variables.count(entry) > 1}
        return cls(tuple(cells), result, tuple(sorted(repeated.values(), reverse=True)))


@dataclass(frozen=True)
class TransitionTable:
    """The content of a `@TABLE`. The first transition that matches a cell gives its next state."""

    states: int
    neighbours: tuple[Offset, ...]
    """The offsets of the neighbours, in the order in which a transition lists them."""
    images: tuple[tuple[Offset, ...], ...]
    """The offsets of a transition's neighbours in each orientation that the symmetry allows.

    The symmetry `permute` has one orientation, and sets `in_any_order`.
    """
    in_any_order: bool
    transitions: tuple[Transition, ...]


def read_table(section: Section) -> TransitionTable:
    """Return the table in a `@TABLE` section."""
    reader = _Reader()
    section.read_lines(reader.read)
    with section.locating_errors():
        return reader.table()


def neighbourhood_named(name: str) -> str:
    """Return the key in `NEIGHBOURS` for a neighbourhood's name, ignoring case and spaces."""
    for known in NEIGHBOURS:
        if known.lower() == name.lower().replace(" ", ""):
            return known
    raise CustomLifeException(
        f"unknown neighbourhood {name!r:.40}; choose from {', '.join(NEIGHBOURS)}"
    )


def _checked_symmetry(neighbourhood: str, name: str) -> str:
    known = ("none", "permute", *_SYMMETRIES[neighbourhood])
    if name.lower() not in known:
        raise CustomLifeException(
            f"{neighbourhood} has no symmetry {name!r:.40}; choose from {', '.join(known)}"
        )
    return name.lower()


def _images(neighbourhood: str, symmetry: str) -> list[tuple[Offset, ...]]:
    """Return the offsets of a transition's neighbours in each orientation that a symmetry allows."""
    neighbours = NEIGHBOURS[neighbourhood]
    turns = int(re.sub(r"\D", "", symmetry) or 1)  # The name `rotate4` means four turns.
    images = [
        neighbours[start:] + neighbours[:start]
        for start in range(0, len(neighbours), len(neighbours) // turns)
    ]
    if "reflect" not in symmetry:
        return images
    if neighbourhood == "hexagonal":
        return images + [image[::-1] for image in images]
    return images + [tuple((-x, y) for x, y in image) for image in images]


class _Reader:
    """A parser that takes a table line by line.

    As in Golly, a setting's last value holds throughout.
    """

    def __init__(self) -> None:
        self._settings: dict[str, str] = {}
        self._states = 0
        self._variables: dict[str, Entry] = {}
        self._numbers: dict[str, Entry] = {}
        """The words that have been read as states."""
        self._listed_states = 0
        """The total number of states that the variables have listed."""
        self._transitions: list[Transition] = []

    def read(self, line: str) -> None:
        """Read one line: a setting, a variable or a transition."""
        key, colon, value = line.partition(":")
        key = key.strip().lower().replace("neighbourhood", "neighborhood")
        if colon and key in _SETTINGS:
            self._set(key, value.strip())
            return
        self._require_settings()
        if _VARIABLE.match(line):
            self._add_variable(_WORD_OF_A_VARIABLE.findall(line)[1:])
        else:
            self._add_transition(_WORD_OF_A_TRANSITION.findall(line))

    def table(self) -> TransitionTable:
        """Return the table that the lines so far describe."""
        self._require_settings()
        neighbourhood = self._settings["neighborhood"]
        symmetry = _checked_symmetry(neighbourhood, self._settings["symmetries"])
        return TransitionTable(
            self._states,
            NEIGHBOURS[neighbourhood],
            tuple(_images(neighbourhood, symmetry)),
            symmetry == "permute",
            tuple(self._transitions),
        )

    def _require_settings(self) -> None:
        for key in _SETTINGS:
            if key not in self._settings:
                raise CustomLifeException(f"{key}: must come before the variables and transitions")

    def _set(self, key: str, value: str) -> None:
        """Record a setting, unless it contradicts the lines that have already been read."""
        if key == "n_states":
            highest = max((entry.in_order[0] for entry in self._numbers.values()), default=1)
            self._states = leading_number(value, key, max(highest + 1, 2), MAX_STATES)
        elif key == "neighborhood":
            value = neighbourhood_named(value)
            if self._transitions and value != self._settings[key]:
                raise CustomLifeException(
                    f"the neighbourhood cannot become {value} after transitions for {self._settings[key]}"
                )
        elif "neighborhood" in self._settings:
            _checked_symmetry(self._settings["neighborhood"], value)
        self._settings[key] = value

    def _add_variable(self, words: list[str]) -> None:
        if len(words) < 2:
            raise CustomLifeException("a variable needs a name and states, as in var a={0,1}")
        name, *items = words
        lists = [self._entry(item).in_order for item in dict.fromkeys(items)]
        self._listed_states += sum(map(len, lists))
        limits.check(
            self._listed_states, limits.TABLE_VALUES, "states listed by variables", "define fewer"
        )
        self._variables[name] = Entry.of(name, *chain(*lists))

    def _add_transition(self, words: list[str]) -> None:
        """Add a transition. As in Golly, whatever follows its result is ignored."""
        neighbours = len(NEIGHBOURS[self._settings["neighborhood"]])
        length = neighbours + 2
        if words and self._states <= _MAX_STATES_AS_DIGITS and words[0] not in self._variables:
            digits = _DIGITS.findall(words[0])[0]
            if len(digits) >= length or (digits and len(words) == 1):
                words = list(digits)
        if len(words) < length:
            raise CustomLifeException(
                f"a transition needs a cell, {neighbours} neighbours and a result, "
                f"but this has {len(words)} entries"
            )
        *cells, result = map(self._entry, words[:length])
        if result.is_variable and result not in cells:
            raise CustomLifeException(
                f"the result {result.name!r:.40} has several states, so it must also be among the cells"
            )
        self._transitions.append(Transition.of(cells, result))

    def _entry(self, word: str) -> Entry:
        if entry := self._variables.get(word) or self._numbers.get(word):
            return entry
        if not word[0].isdigit():
            raise CustomLifeException(f"{word!r:.40} is neither a state nor a variable")
        state = leading_number(word, "a state", 0, self._states - 1)
        self._numbers[word] = Entry.of(word, state)
        return self._numbers[word]
