"""How large things may be. Each limit is far above real use; `docs/formats.md` lists them."""

from functools import cache
from pathlib import Path

from lifeloom.errors import CustomLifeException, brief

FILE_BYTES = 2**28
"""A file's size, after decompression."""
LISTED_CELLS = 2**28
"""Live cells that may be listed one by one, as coordinates."""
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
MAX_AGE = 65_535
THREADS = 1024

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def check(amount: int, limit: int, what: str, advice: str) -> None:
    """Refuse an `amount` of `what` that is over `limit`."""
    if amount > limit:
        raise CustomLifeException(
            f"{brief(amount)} {what} is past the limit of {brief(limit)}; {advice}"
        )


@cache
def default_memory() -> int:
    """The bytes that one world may use unless told otherwise: half of what the machine has."""
    import psutil

    total = psutil.virtual_memory().total
    if _CONTAINER_LIMIT.exists() and (allowed := _CONTAINER_LIMIT.read_text().strip()).isdigit():
        total = min(total, int(allowed))
    return total // 2
