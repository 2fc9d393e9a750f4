"""The bundled patterns, as text, so that listing and naming them compiles nothing.

Each table of a TOML file here is one pattern: its key is the name, and its fields are those of `Entry`.
"""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from lifeloom.errors import CustomLifeException
from lifeloom.text import format_table

BUNDLED = Path(__file__).parent
KINDS = (
    "Still life",
    "Oscillator",
    "Spaceship",
    "Methuselah",
    "Gun",
    "Puffer",
    "Rake",
    "Growth",
    "Eater",
    "Reflector",
    "Replicator",
)
_LIFE = "B3/S23"


@dataclass(frozen=True)
class Entry:
    """A bundled pattern. `lifeloom.load` opens its name, any of its aliases, or its title."""

    name: str
    title: str
    """As it is written within a sentence, such as `long boat` or `Kok's galaxy`."""
    kind: str
    description: str
    cells: str = field(repr=False)
    """The rows of its RLE."""
    author: str = ""
    """Who found it; empty if that is not known for sure."""
    rule: str = _LIFE
    aliases: tuple[str, ...] = ()
    apgcode: str | None = None
    """What a census under Life calls it, or the switch engine that it becomes."""

    @property
    def names(self) -> tuple[str, ...]:
        """Its name and its aliases."""
        return self.name, *self.aliases

    @property
    def heading(self) -> str:
        """Its title, with a capital."""
        return self.title[0].upper() + self.title[1:]

    @property
    def rle(self) -> str:
        """It as the text of a file."""
        credit = f"#O {self.author}\n" if self.author else ""
        comment = f"#C {self.kind}: {self.description}\n"
        return f"#N {self.heading}\n{credit}{comment}x = 0, y = 0, rule = {self.rule}\n{self.cells}"

    def matches(self, search: str) -> bool:
        """Whether each word of a search occurs in what is said of it, in any case. 3 is not in 30."""
        text = " ".join([self.title, self.kind, *_row(self), self.apgcode or ""]).lower()
        words = re.findall(r"\w+", text)
        return all(word in (words if word.isdigit() else text) for word in search.lower().split())


class Listing(tuple[Entry, ...]):
    """A tuple of entries, which shows as a table for each kind."""

    __slots__ = ()

    def __repr__(self) -> str:
        tables = {kind: [_row(entry) for entry in self if entry.kind == kind] for kind in KINDS}
        shown = [
            f"{kind} ({len(rows)})\n{format_table(rows)}" for kind, rows in tables.items() if rows
        ]
        return "\n\n".join(shown) or "No bundled pattern matches."


def patterns(search: str = "") -> Listing:
    """The bundled patterns by kind; or those with every word of a search, such as `"c/3"`."""
    if not isinstance(search, str):
        raise CustomLifeException(f"a search must be a string, not {search!r:.60}")
    return Listing(entry for entry in _index(BUNDLED).entries if entry.matches(search))


def bundled() -> dict[str, Entry]:
    """The bundled patterns by each of their names, aliases included."""
    return _index(BUNDLED).by_name


def as_name(text: str) -> str:
    """A name or a title as it is typed, in the spelling of the names: `Noah's Ark` is `noahs-ark`."""
    return "-".join(re.sub("['\u2019]", "", text).lower().replace("_", " ").split())


def name_of(apgcode: str) -> str | None:
    """The common name of an object, such as `long boat`, if it is a bundled one."""
    return _index(BUNDLED).titles.get(apgcode)


@dataclass(frozen=True)
class _Index:
    entries: list[Entry]
    by_name: dict[str, Entry]
    titles: dict[str, str]
    """By apgcode."""


@cache
def _index(folder: Path) -> _Index:
    entries = [
        Entry(name, **table | {"aliases": tuple(table.get("aliases", ()))})
        for path in folder.glob("[!.]*.toml")  # file managers leave hidden copies
        for name, table in tomllib.loads(path.read_text("utf-8")).items()
    ]
    entries.sort(key=lambda entry: (KINDS.index(entry.kind), entry.rule != _LIFE, entry.name))
    by_name = {name: entry for entry in entries for name in entry.names}
    titles = {entry.apgcode: entry.title for entry in entries if entry.apgcode}
    return _Index(entries, by_name, titles)


def _row(entry: Entry) -> tuple[str, str]:
    notes = "; ".join(note for note in (entry.author, entry.rule) if note not in ("", _LIFE))
    also = ", ".join(entry.aliases)
    parts = entry.description, notes and f"({notes})", also and f"Also {also}."
    return f"  {entry.name}", " ".join(filter(None, parts))
