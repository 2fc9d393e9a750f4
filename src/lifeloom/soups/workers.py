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
from lifeloom.soups.budget import SoupBudget
from lifeloom.soups.results import CensusTotals
from lifeloom.soups.soup_sources import SoupSource

CONNECT_SECONDS = 5
"""A Dask scheduler that does not answer within this time cannot be reached."""
_CLUSTER_BATCH_SIZE = 2500
"""A batch costs more to send to a Dask worker than to a thread, so it has more soups."""


@dataclass(frozen=True)
class Workers:
    """A pool of threads or of Dask workers, to which batches of soups are submitted."""

    submit: Callable[[SoupSource, range, SoupBudget], Future[CensusTotals]]
    count: Callable[[], int]
    """A function that returns how many batches the pool can run at once at present."""
    batch_size: int = 1000
    """The most soups in one batch: enough that submitting a batch costs little beside running it."""


@contextmanager
def local(threads: int) -> Iterator[Workers]:
    """Yield a pool of threads in this process. They stop promptly when the block ends."""
    ended = threading.Event()
    pool = ThreadPoolExecutor(threads, "lifeloom-census")

    def poll() -> None:
        if ended.is_set():
            raise CancelledError

    def submit(source: SoupSource, numbers: range, budget: SoupBudget) -> Future[CensusTotals]:
        try:
            return pool.submit(count_batch, source, numbers, budget, poll)
        except RuntimeError as error:  # Python raises this if it has no room for another thread.
            raise MemoryError from error

    try:
        yield Workers(submit, lambda: threads)
    finally:
        ended.set()
        pool.shutdown(cancel_futures=True)


@dataclass(frozen=True)
class _PickledBatch:
    """A batch of soups that runs when it is unpickled.

    Dask waits for ever on a task that a worker cannot import. A batch that is sent as bytes imports
    lifeloom only once it is running, so a failed import comes back like any other error.
    """

    source: SoupSource
    numbers: range
    budget: SoupBudget

    def __reduce__(self) -> tuple[Any, ...]:
        return count_batch, (self.source, self.numbers, self.budget)


@contextmanager
def cluster(scheduler: Any) -> Iterator[Workers]:
    """Yield the workers of a `distributed.Client`, or of the scheduler at an address.

    Dask redoes lost work.
    """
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
                lambda *batch: executor.submit(pickle.loads, pickle.dumps(_PickledBatch(*batch))),
                lambda: sum(client.nthreads().values()),
                batch_size=_CLUSTER_BATCH_SIZE,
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
