"""Between a two-state rule's text and its table: the set of neighbourhoods whose centre lives on."""

import base64
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from lifeloom.errors import CustomLifeException
from lifeloom.rules.neighbourhoods import (
    BIT,
    COMPASS,
    COUNTED,
    EVERYTHING,
    alive,
    lettered,
    where,
    with_count,
)
from lifeloom.rules.rule import squeezed

NAMED = {
    "Life": "B3/S23",
    "HighLife": "B36/S23",
    "Seeds": "B2/S",
    "Day & Night": "B3678/S34678",
    "Life without Death": "B3/S012345678",
    "Maze": "B3/S12345",
    "Mazectric": "B3/S1234",
    "2x2": "B36/S125",
    "34 Life": "B34/S34",
    "Morley": "B368/S245",
    "Move": "B368/S245",
    "Diamoeba": "B35678/S5678",
    "Replicator": "B1357/S1357",
    "Anneal": "B4678/S35678",
    "Coral": "B3/S45678",
    "DryLife": "B37/S23",
    "Pedestrian Life": "B38/S23",
    "EightLife": "B3/S238",
    "tlife": "B3/S2-i34q",
}
_RARER_NAMES = {
    "Amoeba": "B357/S1358",
    "Assimilation": "B345/S4567",
    "Coagulations": "B378/S235678",
    "DotLife": "B3/S023",
    "Flakes": "B3/S012345678",
    "Flock": "B3/S12",
    "Fredkin": "B1357/S02468",
    "Gnarl": "B1/S1",
    "HoneyLife": "B38/S238",
    "Live Free or Die": "B2/S0",
    "Long Life": "B345/S5",
    "LowLife": "B3/S13",
    "Pseudo Life": "B357/S238",
    "Serviettes": "B234/S",
    "Stains": "B3678/S235678",
    "Walled Cities": "B45678/S2345",
}
_ALSO_LIFE = re.compile(r"(the)?((john)?conways?(game|(gameof)?life)?|gameoflife)|c?gol")

_COUNTS = r"(?:\d(?:-?[aceijknqrtwyz]+)?)*"
_FORMS = [
    re.compile(form.format(born=f"(?P<born>{_COUNTS})", stay=f"(?P<stay>{_COUNTS})") + "([vh]?)")
    for form in (
        "b{born}(?:[/_]?s|/){stay}",
        "s{stay}(?:[/_]?b|/){born}",
        "{stay}/b?{born}",
        "{born}/s{stay}",
        r"b(?=\d){born}(?P<stay>)",
        r"s(?=\d){stay}(?P<born>)",
    )
]
_MAP_CELLS = {
    "": COMPASS,
    "H": ("NW", "N", "W", "C", "E", "S", "SE"),
    "V": ("N", "W", "C", "E", "S"),
}
"""The cells that index a MAP, highest bit first."""
_PLAIN_MAP_CELLS = _MAP_CELLS | {"H": ("S", "SE", "W", "C", "E", "NW", "N")}
"""Where a MAP is the whole rule, with no states or word after it, Golly swaps a hexagon's outer rows."""
_MAP_SUFFIXES = {86: "", 22: "H", 6: "V"}
MAP = re.compile(r"(?i:map)([A-Za-z0-9+/]{86}|[A-Za-z0-9+/]{22}|[A-Za-z0-9+/]{6})=*")
LONGEST = 400

_BY_NAME = {squeezed(name): text for name, text in (NAMED | _RARER_NAMES).items()}


class Spelt(NamedTuple):
    """A table, and the final letter of the neighbours that it was spelt for."""

    table: int
    suffix: str


LIFE = with_count(3) | with_count(2) & alive("C")


def parse(text: str, *, plain: bool = False) -> Spelt | None:
    """The rule that a text without spaces spells, if it looks like one.

    The text is `plain` if it is a whole two-state rule, and not the base of another family's rule.
    """
    text = _BY_NAME.get("life" if _ALSO_LIFE.fullmatch(squeezed(text)) else squeezed(text), text)
    if mapped := MAP.fullmatch(text):
        suffix = _MAP_SUFFIXES[len(mapped[1])]
        outputs = "".join(f"{byte:08b}" for byte in base64.b64decode(mapped[1] + "=="))
        cells = (_PLAIN_MAP_CELLS if plain else _MAP_CELLS)[suffix]
        return Spelt(where(lambda each: outputs[_map_index(each, cells)] == "1"), suffix)
    for form in _FORMS if len(text) < LONGEST else ():
        if match := form.fullmatch(text.lower()):
            suffix = match[3].upper()
            born, stay = (_choose(match[part], suffix) for part in ("born", "stay"))
            return Spelt(born & ~alive("C") | stay & alive("C"), suffix)
    return None


def wolfram(text: str) -> int | None:
    """The table of a text such as `W30`: live cells stay, and each row writes the next one down."""
    if not (match := re.fullmatch(r"(?i)w([0-9]{1,9})", text)):
        return None
    if (number := int(match[1])) % 2 or number > 254:
        raise CustomLifeException("a Wolfram rule's number is even, and at most 254")
    return _writing_rows(number)


def _writing_rows(number: int) -> int:
    return alive("C") | where(lambda neighbourhood: number >> (neighbourhood >> 6) & 1)


def _map_index(neighbourhood: int, cells: Sequence[str]) -> int:
    names = reversed(cells)
    return sum(1 << place for place, name in enumerate(names) if neighbourhood & BIT[name])


def _choose(counts: str, suffix: str) -> int:
    """The neighbourhoods that one half of a rule, such as `2-i34q`, lists."""
    chosen = 0
    most = COUNTED[suffix].bit_count()
    for digit, minus, letters in re.findall(r"(\d)(-?)([a-z]*)", counts):
        count = int(digit)
        if count > most:
            raise CustomLifeException(f"counts go from 0 to {most}")
        known = {} if suffix else lettered(count)
        if unknown := set(letters) - set(known):
            raise CustomLifeException(f"there is no neighbourhood {count}{min(unknown)}{suffix}")
        named = sum(known[letter] for letter in set(letters))
        chosen |= named if letters and not minus else with_count(count, COUNTED[suffix]) & ~named
    return chosen


@lru_cache(maxsize=256)
def spell(table: int) -> str:
    """The one canonical spelling of a table: B/S where that can say it, else W, else MAP."""
    text = plainest(table)
    number = sum((table >> (above << 6) & 1) << above for above in range(8))
    is_wolfram = text.startswith("MAP") and not number % 2 and table == _writing_rows(number)
    return f"W{number}" if is_wolfram else text


def plainest(table: int) -> str:
    """B/S on any neighbours, with no letters if it can be; else MAP."""
    exact = [text for suffix in COUNTED if (text := _counted(table, suffix))]
    return min(exact, key=lambda text: text != text.upper()) if exact else _mapped(table, "")


@lru_cache(maxsize=256)
def spell_for(table: int, suffix: str) -> str:
    """The canonical spelling of a table on certain neighbours, as the base of another family's rule."""
    return _counted(table, suffix) or _mapped(table, suffix)


def _counted(table: int, suffix: str) -> str | None:
    dead, live = EVERYTHING & ~alive("C"), alive("C")
    text = f"B{_list(table, dead, suffix)}/S{_list(table, live, suffix)}{suffix}"
    return text if parse(text) == (table, suffix) else None


def _mapped(table: int, suffix: str) -> str:
    cells = _MAP_CELLS[suffix]
    outputs = {_map_index(each, cells): str(table >> each & 1) for each in range(512)}
    bits = "".join(outputs[index] for index in range(len(outputs)))
    return "MAP" + base64.b64encode(int(bits, 2).to_bytes(len(bits) // 8)).decode().rstrip("=")


def _list(table: int, half: int, suffix: str) -> str:
    """The counts and letters whose neighbourhoods, within `half`, are all in the table."""
    missing = half & ~table
    text = ""
    for count in range(COUNTED[suffix].bit_count() + 1):
        if not with_count(count, COUNTED[suffix]) & missing:
            text += str(count)
        elif not suffix:
            letters = lettered(count)
            kept = "".join(letter for letter in letters if not letters[letter] & missing)
            dropped = "".join(letter for letter in letters if letter not in kept)
            if kept:
                text += f"{count}{min(kept, '-' + dropped, key=len)}"
    return text
