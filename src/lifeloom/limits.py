"""The limits on sizes, memory and threads. Each is far above real use; `docs/formats.md` lists the sizes."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from lifeloom.errors import OutOfRoom
from lifeloom.text import format_number, format_number_above

FILE_BYTES = 2**28
"""The most bytes in a file, after decompression."""
LISTED_CELLS = 2**28
"""The most live cells that may be listed one by one, as coordinates."""
SPLIT_CELLS = 2**25
"""The most live cells that may be split into objects."""
PICTURED_CELLS = 2**31
"""The most cells, live or dead, in an array or a text picture."""
PICTURE_PIXELS = 2**24
"""The most pixels in a picture that is read as a pattern."""
BLOCKS = 2**23
"""The most occupied 32 x 32 blocks in a pattern that is not held as a quadtree."""
SPAN = 2**60
"""The greatest width and height of a pattern that is not a quadtree, and the longest dead run in a file."""
LIVE_RUN = 2**24
"""The largest count before a live cell in a file."""
WORLD_SIDE = 2**31
"""The greatest width and height of a finite world."""
WORLD_CELLS = 2**36
"""The most cells, live or dead, in a finite world."""
TREE_DEPTH = 4096
"""The most levels in a quadtree."""
GENERATION = 2**4000
"""The largest generation number, and the largest coordinate. The deepest quadtree has room for both."""
DIGITS = 1300
"""The most characters in a number in a file."""
RULE_FILE = 2**23
"""The most characters in a rule file."""
TABLE_STEPS = 2**25
"""The most work to spend on expanding a `@TABLE`. Past this, its transitions are matched one by one."""
TABLE_VALUES = 2**24
"""The most states that all the variables of a `@TABLE` may list together."""
ZIP_MEMBERS = 2**17
"""The most files in a zip."""
FUNCTION_CALLS = 2**24
"""The most neighbourhoods for which a rule's Python function is called."""
TEXT_LENGTH = 10_000
"""The most characters that `Pattern.from_text` writes."""
MAX_AGE = 65_535
"""The largest value of the `max_age` option."""
THREADS = 1024
"""The largest value of the `threads` option."""

_CGROUPS, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def check(amount: int, limit: int, what: str, advice: str) -> None:
    """Raise `OutOfRoom` if `amount` is over `limit`.

    The message gives the amount of `what`, and the advice.
    """
    if amount > limit:
        raise OutOfRoom(
            f"{format_number_above(amount, limit)} {what} "
            f"is past the limit of {format_number(limit)}; {advice}"
        )


@cache
def default_memory() -> int:
    """Return the default memory limit of a world in bytes: half of the machine's or container's memory."""
    allowed = [*_quotas("", "memory.max"), *_quotas("memory", "memory.limit_in_bytes")]
    return min([_installed_memory(), *(size for (size,) in allowed)]) // 2


@cache
def most_threads() -> int:
    """Return how many threads can be kept busy within this process's quota of processor time."""
    shares = [*_quotas("", "cpu.max"), *_quotas("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return min([THREADS, *(-(-time // period) for time, period in shares)])


def _installed_memory() -> int:
    # Importing psutil would add about a fifteenth to the time of a short command.
    if "SC_PHYS_PAGES" in getattr(os, "sysconf_names", ()):
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    import psutil

    return psutil.virtual_memory().total


def _quotas(controller: str, *files: str) -> Iterator[list[int]]:
    """Yield the numbers in `files`, for each Linux control group around this process that sets a limit.

    Version 1 of control groups has a tree for each controller. Version 2 has one tree, whose `controller`
    is "".
    """
    with suppress(OSError):
        for line in _OWN_CGROUPS.read_text(errors="surrogateescape").splitlines():
            _, controllers, own = line.split(":", 2)
            if controller in controllers.split(","):
                group = Path(own.lstrip("/"))
                # Enclosing groups limit this one too, and a container sees its own group as the root.
                for folder in (group, *group.parents):
                    with suppress(OSError):
                        texts = [(_CGROUPS / controller / folder / f).read_text() for f in files]
                        words = " ".join(texts).split()
                        if words and all(map(str.isdigit, words)):  # "max" and -1 mean no limit.
                            yield [int(word) for word in words]
