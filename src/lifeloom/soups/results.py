"""The results of a census: running totals that can be added up and saved, and the finished `Census`."""

import csv
import io
import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lifeloom.analysis.outcome.identify import commonest_first
from lifeloom.formats.catagolue_soups import ASYMMETRIC
from lifeloom.library import name_of
from lifeloom.rules.public import Rule
from lifeloom.soups.soup_sources import SoupSource
from lifeloom.text import format_table

LONGEST_LIVED = 5
"""A census lists this many of the longest-lived soups."""
SLOWEST_KEPT = 32
"""This many of the slowest soups to settle are kept, as candidates for the longest-lived."""
_UNRESOLVED_SHOWN = 25
"""The printed census names this many unresolved soups, so that they do not bury the table."""
_COLUMNS = ("apgcode", "name", "count", "share", "sample")
"""The names that JSON and CSV give to the fields of a `CensusRow`."""


@dataclass
class CensusTotals:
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
    exploded: int = 0
    """How many of the unresolved soups were given up for their population."""

    def add_object(self, code: str, times: int, soup: int) -> None:
        """Count `times` copies of the object with apgcode `code`.

        `soup` is the first soup that left any.
        """
        self.counts[code] += times
        self.samples[code] = min(soup, self.samples.get(code, soup))

    def add_settling_times(self, times: list[tuple[int, int]]) -> None:
        """Add `(generation, soup)` settling times, keeping only the slowest soups seen so far."""
        self.slowest = sorted([*self.slowest, *times], key=slowest_first)[:SLOWEST_KEPT]

    def add(self, other: "CensusTotals") -> None:
        """Add the totals of another set of soups to these totals."""
        self.soups += other.soups
        for code, times in other.counts.items():
            self.add_object(code, times, other.samples[code])
        self.add_settling_times(other.slowest)
        self.unresolved += other.unresolved
        self.exploded += other.exploded


def explosion_notice(rule: object, exploded: int, soups: int) -> str | None:
    """Return the sentence that says that most of a rule's soups explode, or None if they do not."""
    if 2 * exploded <= soups:
        return None
    return f"Most soups of {rule} explode: {exploded:,} of {soups:,} grew too large to count."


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
    exploded: int = 0
    """How many of the unresolved soups were given up for their population, and not for their generations."""

    @classmethod
    def from_totals(
        cls, totals: CensusTotals, source: SoupSource, lifespans: list[tuple[int, int]]
    ) -> "Census":
        """Return the finished census for some totals, given `(lifespan, soup)` of the longest-lived soups."""
        objects = commonest_first(totals.counts)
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
            totals.exploded,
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
        return json.dumps(
            content | {"unresolved": self.unresolved, "exploded": self.exploded}, indent=2
        )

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
        lines = [f"{self.soups:,} {symmetry}{soups} of {self.rule} left {total:,} {objects}."]
        if notice := explosion_notice(self.rule, self.exploded, self.soups):
            lines.append(notice)
        table = [("count", "share", "name", "sample soup", "apgcode")]
        table += [
            (f"{row.number:,}", f"{row.share:.4%}", row.name, row.sample, row.apgcode)
            for row in self.rows()
        ]
        if self.objects:
            lines += ["", format_table(table, right=(0, 1))]
        if self.longest_lived:
            lines += ["", "Longest-lived soups:"]
        lines += [
            f"  {soup} settles at generation {time:,}" for soup, time in self.longest_lived.items()
        ]
        exploded = f", of which {self.exploded:,} exploded" if self.exploded else ""
        lines += ["", f"Unresolved soups: {len(self.unresolved):,}{exploded}"]
        lines += [f"  {soup}" for soup in self.unresolved[:_UNRESOLVED_SHOWN]]
        if (rest := len(self.unresolved) - _UNRESOLVED_SHOWN) > 0:
            lines.append(f"  and {rest:,} more, which the JSON and the CSV list")
        return "\n".join(lines)


class CensusInterrupted(KeyboardInterrupt):
    """Ctrl-C stopped a census. Like any `KeyboardInterrupt`, this ends a program that does not catch it."""

    def __init__(self, census: Census) -> None:
        super().__init__(census)
        self.census = census
        """The results of the first soups, with none missing. Its `soups` says how many those are."""

    def __str__(self) -> str:
        return (
            f"the counts of the first {self.census.soups:,} soups are in this exception's `census`"
        )
