"""The results of a census: running totals that can be added up and saved, and the finished `Census`."""

import csv
import io
import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lifeloom.analysis.outcome.identify import ranked
from lifeloom.formats.soups import ASYMMETRIC
from lifeloom.library import name_of
from lifeloom.rules.public import Rule
from lifeloom.soups.soup_sources import SoupSource
from lifeloom.text import format_table

CANDIDATES = 32
"""This many of the slowest soups to settle are kept, as candidates for the longest-lived."""


@dataclass
class Tally:
    """The running totals of a set of soups, which are known by their numbers.

    The order in which soups are added makes no difference. The field names are keys of a checkpoint
    file, so they must not change.
    """

    soups: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    samples: dict[str, int] = field(default_factory=dict)
    """The number of the first soup that left each apgcode."""
    slowest: list[tuple[int, int]] = field(default_factory=list)
    """For each of the slowest soups, a generation by which it had settled, and its number."""
    unresolved: list[int] = field(default_factory=list)

    def count(self, code: str, times: int, soup: int) -> None:
        """Count `times` copies of the object with apgcode `code`.

        `soup` is the first soup that left any.
        """
        self.counts[code] += times
        self.samples[code] = min(soup, self.samples.get(code, soup))

    def note_times(self, times: list[tuple[int, int]]) -> None:
        """Add `(generation, soup)` settling times, keeping only the slowest soups seen so far."""
        self.slowest = sorted([*self.slowest, *times], key=slowest_first)[:CANDIDATES]

    def add(self, other: "Tally") -> None:
        """Add the totals of another set of soups to these totals."""
        self.soups += other.soups
        for code, times in other.counts.items():
            self.count(code, times, other.samples[code])
        self.note_times(other.slowest)
        self.unresolved += other.unresolved


def slowest_first(entry: tuple[int, int]) -> tuple[int, int]:
    """Return the key that sorts `(generation, soup)` pairs with the latest generation first."""
    return -entry[0], entry[1]


class CensusRow(NamedTuple):
    """One object's line in a census table: its count (`number`), share of all objects, and first soup."""

    apgcode: str
    name: str
    number: int
    share: float
    sample: str


@dataclass(frozen=True)
class Census:
    """The objects that a set of soups left. Each soup is named by an id that `lifeloom.load` opens."""

    soups: int
    seed: str
    rule: Rule
    objects: dict[str, int]
    """The number of objects with each apgcode, commonest first."""
    samples: dict[str, str]
    """The first soup that left each apgcode."""
    longest_lived: dict[str, int]
    """The soups that settled last, with the generation at which each settled."""
    unresolved: list[str]
    """The soups that did not settle within the budget. Their objects are not counted."""
    symmetry: str = ASYMMETRIC
    """The symmetry of the random soups. It is empty for your own soups."""

    @classmethod
    def from_totals(
        cls, totals: Tally, source: SoupSource, lifespans: list[tuple[int, int]]
    ) -> "Census":
        """Return the finished census for some totals, given `(lifespan, soup)` of the longest-lived soups."""
        objects = ranked(totals.counts)
        samples = {code: source.label(totals.samples[code]) for code in objects}
        longest = {source.label(number): lifespan for lifespan, number in lifespans}
        unresolved = [source.label(number) for number in sorted(totals.unresolved)]
        return cls(
            totals.soups,
            source.seed,
            Rule(source.rule),
            objects,
            samples,
            longest,
            unresolved,
            source.symmetry,
        )

    def rows(self) -> list[CensusRow]:
        """Return a row for each apgcode, with its common name and its share of all objects."""
        total = sum(self.objects.values())
        return [
            CensusRow(code, name_of(code) or "", count, count / total, self.samples[code])
            for code, count in self.objects.items()
        ]

    def to_json(self) -> str:
        """Return the whole census as the text of one JSON object."""
        content: dict[str, Any] = {"soups": self.soups, "seed": self.seed, "rule": str(self.rule)}
        content["symmetry"] = self.symmetry
        content["objects"] = [dict(zip(_COLUMNS, row, strict=True)) for row in self.rows()]
        content["longest_lived"] = [
            {"soup": soup, "settled_at": time} for soup, time in self.longest_lived.items()
        ]
        return json.dumps(content | {"unresolved": self.unresolved}, indent=2)

    def to_csv(self) -> str:
        """Return the table of objects as CSV text, followed by a row for each unresolved soup."""
        text = io.StringIO()
        unresolved = [("unresolved", "", 1, "", soup) for soup in self.unresolved]
        csv.writer(text, lineterminator="\n").writerows([_COLUMNS, *self.rows(), *unresolved])
        return text.getvalue()

    def __str__(self) -> str:
        symmetry = "" if self.symmetry in ("", ASYMMETRIC) else f"{self.symmetry} "
        total = sum(self.objects.values())
        soups = "soup" if self.soups == 1 else "soups"
        objects = "object" if total == 1 else "objects"
        lines = [
            f"{self.soups:,} {symmetry}{soups} of {self.rule} left {total:,} {objects}.",
            "",
        ]
        table = [("count", "share", "name", "sample soup", "apgcode")]
        table += [
            (f"{row.number:,}", f"{row.share:.4%}", row.name, row.sample, row.apgcode)
            for row in self.rows()
        ]
        lines.append(format_table(table, right=(0, 1)))
        lines += ["", "Longest-lived soups:"]
        lines += [
            f"  {soup} settles at generation {time:,}" for soup, time in self.longest_lived.items()
        ]
        lines += [
            "",
            f"Unresolved soups: {len(self.unresolved):,}",
            *(f"  {soup}" for soup in self.unresolved),
        ]
        return "\n".join(lines)


_COLUMNS = ("apgcode", "name", "count", "share", "sample")
