"""How large things may be. Each limit is far above real use; `docs/formats.md` lists them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from lifeloom.errors import OutOfRoom
from lifeloom.text import format_number, format_number_above

FILE_BYTES = 2**28
"""A file's size, after decompression."""
LISTED_CELLS = 2**28
"""Live cells that may be listed one by one, as coordinates."""
SPLIT_CELLS = 2**25
"""Live cells that may be split into objects."""
PICTURED_CELLS = 2**31
"""Cells, live or dead, in an array or a text picture."""
BLOCKS = 2**23
"""Occupied 32 x 32 squares in a pattern that is not a tree."""
SPAN = 2**60
"""Width and height of a pattern that is not a tree, and so the longest dead run in a file."""
LIVE_RUN = 2**24
"""The count before a live cell in a file."""
WORLD_SIDE = 2**31
WORLD_CELLS = 2**36
TREE_DEPTH = 4096
GENERATION = 2**4000
"""Generations and coordinates. A tree of the greatest depth has room for them."""
DIGITS = 1300
"""The length of a number in a file."""
RULE_FILE = 2**23
"""Characters in a rule file."""
TABLE_STEPS = 2**25
"""The work of expanding a `@TABLE`, past which its transitions are matched instead."""
TABLE_VALUES = 2**24
"""The states that a `@TABLE`'s variables list in all."""
ZIP_MEMBERS = 2**17
FUNCTION_CALLS = 2**24
"""The neighbourhoods that a rule's function is asked about."""
MAX_AGE = 65_535
THREADS = 1024

_CGROUPS, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def check(amount: int, limit: int, what: str, advice: str) -> None:
    """Refuse an `amount` of `what` that is over `limit`."""
    if amount > limit:
        raise OutOfRoom(
            f"{format_number_above(amount, limit)} {what} "
            f"is past the limit of {format_number(limit)}; {advice}"
        )


@cache
def default_memory() -> int:
    """The bytes that one world may use unless told otherwise: half of what the machine has."""
    allowed = [*_quotas("", "memory.max"), *_quotas("memory", "memory.limit_in_bytes")]
    return min([_installed_memory(), *(size for (size,) in allowed)]) // 2


@cache
def most_threads() -> int:
    """The threads that can be kept busy within this process's quota of processor time."""
    shares = [*_quotas("", "cpu.max"), *_quotas("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return min([THREADS, *(-(-time // period) for time, period in shares)])


def _installed_memory() -> int:
    # Importing psutil would be a fifteenth of a small run.
    if "SC_PHYS_PAGES" in getattr(os, "sysconf_names", ()):
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    import psutil

    return psutil.virtual_memory().total


def _quotas(controller: str, *files: str) -> Iterator[list[int]]:
    """The numbers in these files, for each Linux control group around this process that sets them.

    Version 1 has a tree of groups for each controller. Version 2 has one tree, with no name.
    """
    with suppress(OSError):
        for line in _OWN_CGROUPS.read_text(errors="surrogateescape").splitlines():
            _, controllers, own = line.split(":", 2)
            if controller in controllers.split(","):
                group = Path(own.lstrip("/"))
                for folder in (group, *group.parents):  # a container sees its own as the root
                    with suppress(OSError):
                        texts = [(_CGROUPS / controller / folder / f).read_text() for f in files]
                        words = " ".join(texts).split()
                        if words and all(map(str.isdigit, words)):  # no limit is "max" or -1
                            yield [int(word) for word in words]
