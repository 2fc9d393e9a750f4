"""Where a census's batches run: on this machine's threads, or on a Dask cluster."""

import pickle
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from lifeloom.errors import CustomLifeException
from lifeloom.runtime.extras import import_extra
from lifeloom.soups.batches import count_batch
from lifeloom.soups.soup_sources import SoupSource
from lifeloom.soups.tally import Tally

CONNECT_SECONDS = 5


@dataclass(frozen=True)
class Workers:
    """Something that runs batches."""

    submit: Callable[[SoupSource, range], Future[Tally]]
    count: Callable[[], int]
    """How many batches it can run at once, just now."""
    batch: int = 1000
    """Soups in a batch: enough that handing it over costs little beside running it."""


@contextmanager
def local(threads: int) -> Iterator[Workers]:
    """Threads of this process, which stop promptly when the block ends."""
    ended, pool = threading.Event(), ThreadPoolExecutor(threads, "lifeloom-census")

    def poll() -> None:
        if ended.is_set():
            raise CancelledError

    try:
        yield Workers(
            lambda supply, numbers: pool.submit(count_batch, supply, numbers, poll),
            lambda: threads,
        )
    finally:
        ended.set()
        pool.shutdown(cancel_futures=True)


@dataclass(frozen=True)
class _Parcel:
    """A batch that runs when it is unpickled.

    Dask waits for ever on a task that a worker cannot import. Sent as bytes, a batch imports lifeloom
    only once it is running, and a failure comes back like any other.
    """

    supply: SoupSource
    numbers: range

    def __reduce__(self) -> tuple[Any, ...]:
        return count_batch, (self.supply, self.numbers)


@contextmanager
def cluster(scheduler: Any) -> Iterator[Workers]:
    """The workers of a `distributed.Client`, or of the scheduler at an address. Dask redoes lost work."""
    distributed = import_extra("distributed", "cluster")
    with ExitStack() as stack:
        try:
            client = scheduler
            if not isinstance(scheduler, distributed.Client):
                client = stack.enter_context(
                    distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
                )
            if not client.nthreads():
                warnings.warn(
                    "the Dask scheduler has no workers yet; waiting for some", stacklevel=2
                )
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise CustomLifeException(
                f"cannot reach a Dask scheduler at {scheduler!r:.100} ({error}); "
                "start one with 'dask scheduler'"
            ) from None
        executor = client.get_executor(pure=False)
        stack.callback(executor.shutdown, wait=False)
        try:
            yield Workers(
                lambda *batch: executor.submit(pickle.loads, pickle.dumps(_Parcel(*batch))),
                lambda: sum(client.nthreads().values()),
                batch=2500,
            )
        except ImportError as error:
            raise CustomLifeException(
                f"a Dask worker cannot import lifeloom ({error}); "
                "install the same version of it on every machine"
            ) from None
        except (
            CancelledError,
            ConnectionError,
            distributed.comm.CommClosedError,
            distributed.KilledWorker,
        ) as error:
            raise CustomLifeException(f"the Dask cluster stopped working: {error!r:.200}") from None
