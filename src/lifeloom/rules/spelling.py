"""Between a rule's text and its table: the set of neighbourhoods whose centre lives on."""

import base64
import re
from functools import lru_cache

from lifeloom.errors import CustomLifeException
from lifeloom.rules.neighbourhoods import COUNTED, EVERYTHING, alive, lettered, with_count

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
_ALSO_LIFE = ("Conway", "Conway's Life", "Game of Life", "LifeHistory")

_COUNTS = r"(?:\d(?:-?[aceijknqrtwyz]+)?)*"
_FORMS = [
    re.compile(form.format(born=f"(?P<born>{_COUNTS})", stay=f"(?P<stay>{_COUNTS})") + "([vh]?)")
    for form in ("b{born}[/_]?s{stay}", "s{stay}[/_]?b{born}", "{stay}/{born}")
]
_MAP = re.compile(r"(?i:map)([A-Za-z0-9+/]{86})=*")
_MORE_STATES = re.compile(r"[^/]*/[^/]*/[cg]?\d+[vh]?|b.*s.*[cg]\d+|g\d+b.*|.*history|.*super")


def _squeezed(name: str) -> str:
    return re.sub(r"[\s_'-]", "", name.lower().replace("&", "and"))


_BY_NAME = {_squeezed(name): text for name, text in NAMED.items()}
_BY_NAME |= {_squeezed(name): NAMED["Life"] for name in _ALSO_LIFE}


@lru_cache(maxsize=256)
def parse(text: str) -> int:
    """The table of a rule, in any of its spellings."""
    tight = "".join(_BY_NAME.get(_squeezed(text), text).split())
    if match := _MAP.fullmatch(tight):
        first_bit_first = int.from_bytes(base64.b64decode(match[1] + "=="))
        return _reversed(first_bit_first)
    for form in _FORMS:
        if match := form.fullmatch(tight.lower()):
            born, stay = (_choose(match[part], match[3].upper(), text) for part in ("born", "stay"))
            return born & ~alive("C") | stay & alive("C")
    if _MORE_STATES.fullmatch(tight.lower()[:200]):
        raise CustomLifeException(f"rule {text!r:.100} has more than two states; lifeloom has two")
    raise CustomLifeException(
        f"unknown rule {text!r:.100}; write it like B3/S23, B2-a/S12, B2/S34H or HighLife"
    )


def _choose(counts: str, suffix: str, text: str) -> int:
    """The neighbourhoods that one half of a rule, such as `2-i34q`, lists."""
    chosen = 0
    most = COUNTED[suffix].bit_count()
    for digit, minus, letters in re.findall(r"(\d)(-?)([a-z]*)", counts):
        count = int(digit)
        if count > most:
            raise CustomLifeException(f"bad rule {text!r:.100}: counts go from 0 to {most}")
        known = {} if suffix else lettered(count)
        if unknown := set(letters) - set(known):
            raise CustomLifeException(
                f"bad rule {text!r:.100}: there is no neighbourhood {count}{min(unknown)}{suffix}"
            )
        named = sum(known[letter] for letter in set(letters))
        chosen |= named if letters and not minus else with_count(count, COUNTED[suffix]) & ~named
    return chosen


@lru_cache(maxsize=256)
def spell(table: int) -> str:
    """The one canonical spelling of a table: B/S where that can say it, else MAP."""
    dead, live = EVERYTHING & ~alive("C"), alive("C")
    attempts = [f"B{_list(table, dead, end)}/S{_list(table, live, end)}{end}" for end in COUNTED]
    if exact := [text for text in attempts if parse(text) == table]:
        return min(exact, key=lambda text: text != text.upper())  # with no letters, if it can be
    return "MAP" + base64.b64encode(_reversed(table).to_bytes(64)).decode().rstrip("=")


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


def _reversed(bits: int) -> int:
    return int(f"{bits:0512b}"[::-1], 2)
