"""What the library lists: the bundled patterns by kind, and folders and zips of files."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from lifeloom import library
from lifeloom.app.model.wording import sentence
from lifeloom.errors import CustomLifeException
from lifeloom.formats.archive import is_named_like_a_pattern, patterns_in
from lifeloom.rules import LIFE, rule_paths
from lifeloom.text import printable

MOST_SEARCHED = 50_000
"""Files and folders that one search looks at."""
MOST_FOUND = 300

Source = str | Path
"""A bundled pattern's name, or a file."""


@dataclass(frozen=True)
class Item:
    """A pattern, or a group of them."""

    title: str
    source: Source
    detail: str = ""
    """A second line for the list."""
    description: str = ""
    is_group: bool = False
    pictured: str = ""
    """The bundled pattern whose thumbnail it has."""


def groups(folders: Sequence[Path]) -> list[Item]:
    """The kinds of bundled pattern; then any installed Golly's patterns, and the user's folders."""
    kinds = dict.fromkeys(entry.kind for entry in library.patterns())
    candidates = [home / "Patterns" for home in rule_paths.gollys_homes()]
    gollys = [each for each in candidates if os.path.isdir(each)]  # noqa: PTH112
    return [
        *map(_kind, kinds),
        *(_group(path, "Golly's patterns") for path in dict.fromkeys(gollys)),
        *(_group(path, path.name or str(path)) for path in folders),
    ]


def inside(group: Item) -> list[Item]:
    """What a group has: folders and zips first."""
    source = group.source
    if isinstance(source, str):
        return [_bundled(entry) for entry in library.patterns() if entry.kind == source]
    if _is_zip(source.name):
        return [Item(printable(name), Path(f"{source}#{name}")) for name in patterns_in(source)]
    with os.scandir(source) as entries:
        shown = [entry for entry in entries if not entry.name.startswith(".")]
    items = [
        _group(Path(entry), entry.name) if is_group else Item(printable(entry.name), Path(entry))
        for entry in shown
        if (is_group := entry.is_dir() or (entry.is_file() and _is_zip(entry.name)))
        or (entry.is_file() and is_named_like_a_pattern(entry.name))
    ]
    return sorted(items, key=lambda item: (not item.is_group, item.title.lower()))


def bundled_matching(text: str) -> list[Item]:
    """The bundled patterns with every word of a search: that of that name first, then any with it."""
    name = library.as_name(text)
    entries = sorted(
        library.patterns(text), key=lambda each: (name not in each.names, name not in each.name)
    )
    return [_bundled(entry) for entry in entries]


def files_matching(text: str, within: Sequence[Item]) -> list[Item]:
    """The files in some groups whose names have every word of a search."""
    words = text.lower().split()
    found = (
        Item(item.title, item.source, group.title, printable(str(item.source)))
        for group, item in islice(_walk(within), MOST_SEARCHED)
        if not item.is_group and all(word in item.title.lower() for word in words)
    )
    return list(islice(found, MOST_FOUND))


def _walk(tops: Sequence[Item]) -> Iterator[tuple[Item, Item]]:
    """Each item and its group, the shallowest first. What cannot be read is passed over."""
    waiting, seen = deque(top for top in tops if isinstance(top.source, Path)), set()
    while waiting:
        group = waiting.popleft()
        if (real := os.path.realpath(group.source)) in seen:
            continue
        seen.add(real)
        try:
            items = inside(group)
        except (OSError, CustomLifeException):
            continue
        waiting.extend(item for item in items if item.is_group)
        yield from ((group, item) for item in items)


def _kind(kind: str) -> Item:
    entries = [entry for entry in library.patterns() if entry.kind == kind]
    simplest = min(entries, key=lambda entry: (entry.rule != str(LIFE), len(entry.cells)))
    title = kind if kind == "Growth" else f"{kind}s"
    return Item(f"{title} ({len(entries)})", kind, is_group=True, pictured=simplest.name)


def _bundled(entry: library.Entry) -> Item:
    rule = "" if entry.rule == str(LIFE) else f"{entry.rule}: "
    by = f" By {entry.author}." if entry.author else ""
    description = f"{entry.kind}: {entry.description}{by}"
    return Item(
        entry.heading,
        entry.name,
        rule + sentence(entry.description),
        description,
        pictured=entry.name,
    )


def _group(path: Path, title: str) -> Item:
    return Item(printable(title), path, description=printable(str(path)), is_group=True)


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")
