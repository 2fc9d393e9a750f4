"""The bundled patterns. They are kept as text, so that listing and naming them compiles nothing.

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
"""The categories of bundled patterns, in the order in which they are listed."""
_LIFE = "B3/S23"


@dataclass(frozen=True)
class Entry:
    """A bundled pattern. `lifeloom.load` opens its name, any of its aliases, or its title."""

    name: str
    title: str
    """The name as it is written within a sentence, such as `long boat` or `Kok's galaxy`."""
    kind: str
    description: str
    cells: str = field(repr=False)
    """The pattern's rows, in RLE."""
    author: str = ""
    """Who discovered the pattern, or "" if that is not known for sure."""
    rule: str = _LIFE
    aliases: tuple[str, ...] = ()
    apgcode: str | None = None
    """The pattern's apgcode in a census of Life, or the apgcode of the switch engine that it becomes."""

    @property
    def names(self) -> tuple[str, ...]:
        """The pattern's name, followed by its aliases."""
        return self.name, *self.aliases

    @property
    def heading(self) -> str:
        """The pattern's title, starting with a capital letter."""
        return self.title[0].upper() + self.title[1:]

    @property
    def rle(self) -> str:
        """The pattern as the text of an RLE file, with its title, author and description."""
        credit = f"#O {self.author}\n" if self.author else ""
        comment = f"#C {self.kind}: {self.description}\n"
        return f"#N {self.heading}\n{credit}{comment}x = 0, y = 0, rule = {self.rule}\n{self.cells}"

    def matches(self, search: str) -> bool:
        """Return whether every word of a search occurs in this entry's text, in any letter case.

        A number must match a whole word, so that 3 does not match 30.
        """
        text = " ".join([self.title, self.kind, *_row(self), self.apgcode or ""]).lower()
        words = re.findall(r"\w+", text)
        return all(word in (words if word.isdigit() else text) for word in search.lower().split())


class Listing(tuple[Entry, ...]):
    """A tuple of bundled patterns' entries, which prints as a table for each kind of pattern."""

    __slots__ = ()

    def __repr__(self) -> str:
        tables = {kind: [_row(entry) for entry in self if entry.kind == kind] for kind in KINDS}
        shown = [
            f"{kind} ({len(rows)})\n{format_table(rows)}" for kind, rows in tables.items() if rows
        ]
        return "\n\n".join(shown) if shown else "No bundled pattern matches."


def patterns(search: str = "") -> Listing:
    """Return the bundled patterns, sorted by kind. A `search` such as `"c/3"` keeps only those that match."""
    if not isinstance(search, str):
        raise CustomLifeException(f"a search must be a string, not {search!r:.60}")
    return Listing(entry for entry in _index(BUNDLED).entries if entry.matches(search))


def bundled() -> dict[str, Entry]:
    """Return a dict from each name and alias of a bundled pattern to its entry."""
    return _index(BUNDLED).by_name


def as_name(text: str) -> str:
    """Convert a typed name or title to the form of the bundled names: `Noah's Ark` becomes `noahs-ark`."""
    return "-".join(re.sub("['\u2019]", "", text).lower().replace("_", " ").split())


def name_of(apgcode: str) -> str | None:
    """Return the common name, such as `long boat`, of the bundled object with an apgcode, or else None."""
    return _index(BUNDLED).titles.get(apgcode)


@dataclass(frozen=True)
class _Index:
    entries: list[Entry]
    by_name: dict[str, Entry]
    titles: dict[str, str]
    """The title of each pattern, by its apgcode."""


@cache
def _index(folder: Path) -> _Index:
    """Read and index all the TOML files in a folder."""
    entries = [
        Entry(name, **table | {"aliases": tuple(table.get("aliases", ()))})
        for path in folder.glob("[!.]*.toml")  # File managers leave hidden copies.
        for name, table in tomllib.loads(path.read_text("utf-8")).items()
    ]
    entries.sort(key=lambda entry: (KINDS.index(entry.kind), entry.rule != _LIFE, entry.name))
    by_name = {name: entry for entry in entries for name in entry.names}
    titles = {entry.apgcode: entry.title for entry in entries if entry.apgcode}
    return _Index(entries, by_name, titles)


def _row(entry: Entry) -> tuple[str, str]:
    """Return the two columns of an entry's row in a listing: its name, and its description with notes."""
    notes = "; ".join(note for note in (entry.author, entry.rule) if note not in ("", _LIFE))
    parts = [entry.description]
    if notes:
        parts.append(f"({notes})")
    if entry.aliases:
        parts.append(f"Also {', '.join(entry.aliases)}.")
    return f"  {entry.name}", " ".join(parts)
