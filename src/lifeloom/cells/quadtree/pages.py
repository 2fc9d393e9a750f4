"""Memory for large tables that are read at random, in whichever size of page is the faster for that.

On Linux, NumPy asks for huge pages for a large array. That usually makes random reads faster, but on some
virtual machines it halves their rate. So both sizes are timed once, and the answer is kept on disk.
"""

import math
import mmap
import platform
import time
from functools import cache

import numpy as np

from lifeloom.jit import Array, aligned_zeros
from lifeloom.jit.cache import cached_on_disk

_LARGE_BYTES = 2**22
"""NumPy asks for huge pages from this size on."""
_TRIAL_WORDS, _TRIAL_READS, _TRIALS = 2**22, 2**16, 5
"""Each size of page is timed on a table of this many words, with this many reads, this many times."""
_CLEAR_GAIN = 1.2
"""Small pages are used only if they are this many times as fast, since they take longer to allocate."""


def table_zeros(shape: tuple[int, ...], dtype: type[np.generic], whole: bool = False) -> Array:
    """Return an array of zeros that starts on a cache line, and is to be read at random.

    A page takes memory only once it is used. If the caller will use the `whole` array, small pages are
    all mapped at once, which is quicker than a fault for each.
    """
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size < _LARGE_BYTES or not _are_small_pages_faster():
        return aligned_zeros(shape, dtype)
    return _small_pages(size, whole).view(dtype).reshape(shape)


def _small_pages(size: int, whole: bool = True) -> Array:
    """Return `size` zero bytes in pages of the normal size. This works only on Linux."""
    flags = mmap.MAP_PRIVATE | (mmap.MAP_POPULATE if whole else 0)
    try:
        pages = mmap.mmap(-1, size, flags)
    except OSError as error:
        raise MemoryError from error
    return np.frombuffer(pages, np.uint8)


@cache
def _are_small_pages_faster() -> bool:
    """Return whether random reads are clearly faster in small pages on this machine."""
    if platform.system() != "Linux":
        return False
    key = __name__, platform.machine(), platform.release()
    return cached_on_disk(key, _time_both, always_store=True)


def _time_both() -> bool:
    """Time random reads in both sizes of page, and return whether small pages clearly win."""
    tables = np.empty(_TRIAL_WORDS, np.int64), _small_pages(8 * _TRIAL_WORDS).view(np.int64)
    least = [math.inf, math.inf]
    for table in tables:
        table.fill(1)
    for indices in np.random.default_rng(0).integers(_TRIAL_WORDS, size=(_TRIALS, _TRIAL_READS)):
        for which, table in enumerate(tables):
            start = time.perf_counter()
            table.take(indices)
            least[which] = min(least[which], time.perf_counter() - start)
    huge, small = least
    return huge > _CLEAR_GAIN * small
