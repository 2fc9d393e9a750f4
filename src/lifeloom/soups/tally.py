"""The result of a census: counts that can be added up, shown, and kept in a checkpoint."""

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
"""How many of the soups that took longest are kept, to find the longest-lived among."""


@dataclass
class Tally:
    """What some soups left. Soups are known by number, and the order of adding makes no difference."""

    soups: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    samples: dict[str, int] = field(default_factory=dict)
    """The first soup that left each object."""
    slowest: list[tuple[int, int]] = field(default_factory=list)
    """A generation by which a soup had settled, and the soup."""
    unresolved: list[int] = field(default_factory=list)

    def count(self, code: str, times: int, soup: int) -> None:
        """Add an object, and the first of the soups that left it."""
        self.counts[code] += times
        self.samples[code] = min(soup, self.samples.get(code, soup))

    def note_times(self, times: list[tuple[int, int]]) -> None:
        """Keep the slowest of these and of the earlier soups."""
        self.slowest = sorted([*self.slowest, *times], key=by_time)[:CANDIDATES]

    def add(self, other: "Tally") -> None:
        """Add other soups."""
        self.soups += other.soups
        for code, times in other.counts.items():
            self.count(code, times, other.samples[code])
        self.note_times(other.slowest)
        self.unresolved += other.unresolved


def by_time(entry: tuple[int, int]) -> tuple[int, int]:
    """Sorts `(generation, soup)` with the latest generation first."""
    return -entry[0], entry[1]


class Row(NamedTuple):
    """One line of a census table."""

    apgcode: str
    name: str
    number: int
    share: float
    sample: str


@dataclass(frozen=True)
class Census:
    """What a run of soups left. Soups are given by ids that `lifeloom.load` opens."""

    soups: int
    seed: str
    rule: Rule
    objects: dict[str, int]
    """How many there were of each apgcode, commonest first."""
    samples: dict[str, str]
    """The first soup that left each apgcode."""
    longest_lived: dict[str, int]
    """The soups that settled last, and when."""
    unresolved: list[str]
    """The soups that did not settle within the budget. Their objects are not counted."""
    symmetry: str = ASYMMETRIC
    """That of Catagolue's soups; empty for your own."""

    @classmethod
    def of(cls, tally: Tally, supply: SoupSource, lifespans: list[tuple[int, int]]) -> "Census":
        """The census that a tally comes to."""
        objects = ranked(tally.counts)
        samples = {code: supply.label(tally.samples[code]) for code in objects}
        longest = {supply.label(number): lifespan for lifespan, number in lifespans}
        unresolved = [supply.label(number) for number in sorted(tally.unresolved)]
        return cls(
            tally.soups,
            supply.seed,
            Rule(supply.rule),
            objects,
            samples,
            longest,
            unresolved,
            supply.symmetry,
        )

    def rows(self) -> list[Row]:
        """The objects, with their common names and their shares of all objects."""
        total = sum(self.objects.values())
        return [
            Row(code, name_of(code) or "", count, count / total, self.samples[code])
            for code, count in self.objects.items()
        ]

    def to_json(self) -> str:
        """Everything, as one JSON object."""
        content: dict[str, Any] = {"soups": self.soups, "seed": self.seed, "rule": str(self.rule)}
        content["symmetry"] = self.symmetry
        content["objects"] = [dict(zip(_COLUMNS, row, strict=True)) for row in self.rows()]
        content["longest_lived"] = [
            {"soup": soup, "settled_at": time} for soup, time in self.longest_lived.items()
        ]
        return json.dumps(content | {"unresolved": self.unresolved}, indent=2)

    def to_csv(self) -> str:
        """The table, then a row for each unresolved soup."""
        text = io.StringIO()
        unresolved = [("unresolved", "", 1, "", soup) for soup in self.unresolved]
        csv.writer(text, lineterminator="\n").writerows([_COLUMNS, *self.rows(), *unresolved])
        return text.getvalue()

    def __str__(self) -> str:
        kind = f"{self.symmetry} " * (self.symmetry not in ("", ASYMMETRIC))
        total = sum(self.objects.values())
        lines = [
            f"{self.soups:,} {kind}soup{'s' * (self.soups != 1)} of {self.rule} "
            f"left {total:,} object{'s' * (total != 1)}.",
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
