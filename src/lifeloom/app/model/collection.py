"""The contents of the library panel: bundled patterns by category, and folders and zips of files."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from lifeloom import library
from lifeloom.app.model.wording import capitalised
from lifeloom.errors import CustomLifeException
from lifeloom.formats.archive import is_named_like_a_pattern, patterns_in
from lifeloom.rules import LIFE, rule_paths
from lifeloom.text import printable

MOST_SEARCHED = 50_000
"""The most files and folders that one search looks at."""
MOST_FOUND = 300
"""The most files that one search returns."""

Source = str | Path
"""The name of a bundled pattern or category, or the path of a file or folder."""


@dataclass(frozen=True)
class Item:
    """One entry in the library panel: a pattern, or a group (a category, a folder or a zip)."""

    title: str
    source: Source
    detail: str = ""
    """The second line of the entry in the list."""
    description: str = ""
    is_group: bool = False
    thumbnail_pattern: str = ""
    """The name of the bundled pattern that is drawn as the entry's thumbnail, if there is any."""


def top_groups(folders: Sequence[Path]) -> list[Item]:
    """Return the top-level groups: bundled categories, an installed Golly's patterns, and `folders`."""
    categories = dict.fromkeys(entry.kind for entry in library.patterns())
    candidates = [home / "Patterns" for home in rule_paths.golly_homes()]
    golly_folders = [each for each in candidates if os.path.isdir(each)]  # noqa: PTH112
    return [
        *map(_category_item, categories),
        *(_folder_item(path, "Golly's patterns") for path in dict.fromkeys(golly_folders)),
        *(_folder_item(path, path.name or str(path)) for path in folders),
    ]


def items_in(group: Item) -> list[Item]:
    """Return the items in a group. In a folder, the subfolders and zips come first."""
    source = group.source
    if isinstance(source, str):
        return [_bundled_item(entry) for entry in library.patterns() if entry.kind == source]
    if _is_zip(source.name):
        return [Item(printable(name), Path(f"{source}#{name}")) for name in patterns_in(source)]
    with os.scandir(source) as entries:
        shown = [entry for entry in entries if not entry.name.startswith(".")]
    items = []
    for entry in shown:
        if entry.is_dir() or (entry.is_file() and _is_zip(entry.name)):
            items.append(_folder_item(Path(entry), entry.name))
        elif entry.is_file() and is_named_like_a_pattern(entry.name):
            items.append(Item(printable(entry.name), Path(entry)))
    return sorted(items, key=lambda item: (not item.is_group, item.title.lower()))


def bundled_matching(text: str) -> list[Item]:
    """Return the bundled patterns that match every word of a search.

    A pattern with exactly that name comes first, and then the patterns whose names contain it.
    """
    name = library.normalise_name(text)
    entries = sorted(
        library.patterns(text), key=lambda each: (name not in each.names, name not in each.name)
    )
    return [_bundled_item(entry) for entry in entries]


def files_matching(text: str, within: Sequence[Item]) -> list[Item]:
    """Return the files, anywhere below the groups `within`, whose names have every word of a search."""
    words = text.lower().split()
    found = (
        Item(item.title, item.source, group.title, printable(str(item.source)))
        for group, item in islice(_walk(within), MOST_SEARCHED)
        if not item.is_group and all(word in item.title.lower() for word in words)
    )
    return list(islice(found, MOST_FOUND))


def _walk(tops: Sequence[Item]) -> Iterator[tuple[Item, Item]]:
    """Yield (group, item) for all items below `tops`, breadth first. Unreadable groups are skipped."""
    waiting = deque(top for top in tops if isinstance(top.source, Path))
    seen = set()  # Symbolic links can lead round in a circle.
    while waiting:
        group = waiting.popleft()
        if (real := os.path.realpath(group.source)) in seen:
            continue
        seen.add(real)
        try:
            items = items_in(group)
        except (OSError, CustomLifeException):
            continue
        waiting.extend(item for item in items if item.is_group)
        yield from ((group, item) for item in items)


def _category_item(category: str) -> Item:
    """Return the group for a category of bundled patterns, with its simplest pattern as thumbnail."""
    entries = [entry for entry in library.patterns() if entry.kind == category]
    simplest = min(entries, key=lambda entry: (entry.rule != str(LIFE), len(entry.cells)))
    title = category if category == "Growth" else f"{category}s"
    return Item(
        f"{title} ({len(entries)})", category, is_group=True, thumbnail_pattern=simplest.name
    )


def _bundled_item(entry: library.Entry) -> Item:
    rule = "" if entry.rule == str(LIFE) else f"{entry.rule}: "
    by = f" By {entry.author}." if entry.author else ""
    description = f"{entry.kind}: {entry.description}{by}"
    return Item(
        entry.heading,
        entry.name,
        rule + capitalised(entry.description),
        description,
        thumbnail_pattern=entry.name,
    )


def _folder_item(path: Path, title: str) -> Item:
    return Item(printable(title), path, description=printable(str(path)), is_group=True)


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")
