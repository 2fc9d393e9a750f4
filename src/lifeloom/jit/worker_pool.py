"""The pool of worker processes that compile loops.

Numba holds the GIL, so compiling on several cores takes several processes. A program asks for only one
loop at a time. So while one worker compiles that loop, the others compile the `PRECOMPILED_CALLS`.
Workers end with this process, or sooner if they have nothing to do.
"""

import atexit
import json
import os
import pickle
import subprocess
import sys
import threading
from collections import OrderedDict
from concurrent.futures import Future, wait
from contextlib import nullcontext, suppress
from pathlib import Path

from lifeloom import limits
from lifeloom.jit import cache
from lifeloom.jit.machine import BOUNDS_CHECKED, HOST, LLVM_LOCK, MachineCode
from lifeloom.jit.protocol import READY, CannotCompile, Reply, Request
from lifeloom.runtime import child_python
from lifeloom.runtime.notebooks import showing_status
from lifeloom.runtime.threads import cores

PRECOMPILED_CALLS = Path(__file__).with_name("precompile.jsonl")
"""This file lists the calls that common uses of lifeloom make, in order. `make precompile` writes it."""

_MOST_WORKERS = 8
"""More workers would not finish sooner, because the slowest loop alone would set the time."""
_BYTES_PER_WORKER = 2**29
_QUIET_SECONDS = 0.25
"""A wait that is shorter than this shows no status line."""
_IDLE_SECONDS = 20
"""The last worker waits this long for more work, since starting a new one costs as much as a loop."""
_INSIDE_WORKER = "LIFELOOM_INSIDE_WORKER"
"""This environment variable is set in a worker, and so in any process that descends from one."""


def machine_code(call: str, entry: str, status_line: str) -> MachineCode:
    """Have a worker compile a call, and return the machine code that belongs in the cache's `entry`.

    A notebook or an interactive prompt shows `status_line` during the wait.
    """
    if _INSIDE_WORKER in os.environ:
        # The new worker would import the same module, which would start another worker, without end.
        raise RuntimeError("a module that has compiled functions must not call one when imported")
    try:
        future = _pool.submit(call)
    except RuntimeError as error:  # No thread can start, as happens when Python is exiting.
        raise CannotCompile(error) from error
    with nullcontext() if wait([future], _QUIET_SECONDS).done else showing_status(status_line):
        reply = future.result()
    if reply.code is None or reply.entry != entry:
        raise CannotCompile(reply.error or "its source has changed since it was imported")
    return reply.code


class _Pool:
    """A queue of calls to compile, and the threads that serve it. Each thread drives one worker."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._queued: OrderedDict[str, Future[Reply]] = OrderedDict()
        self._running: dict[str, Future[Reply]] = {}
        self._thread_count = 0
        self._processes: set[subprocess.Popen[bytes]] = set()
        self._precompile_claim: Path | None = None
        self._closed = False

    def submit(self, call: str) -> Future[Reply]:
        """Put a call at the front of the queue, unless a worker is compiling it already."""
        with self._changed:
            most = _most_workers()
            calls_to_precompile = self._claim_precompiling(call) if most > 1 else []
            for each in (call, *calls_to_precompile):
                if each not in self._running:
                    self._queued.setdefault(each, Future())
            if call in self._queued:
                self._queued.move_to_end(call, last=False)
            self._changed.notify_all()
            while self._thread_count < min(most, len(self._queued) + len(self._running)):
                threading.Thread(target=self._serve, name="lifeloom-compiler", daemon=True).start()
                self._thread_count += 1
            return self._running.get(call) or self._queued[call]

    def close(self) -> None:
        """Stop the workers, and leave any calls that were not precompiled to the next process."""
        with self._changed:
            self._closed = True
            for process in self._processes:
                process.kill()
            for process in self._processes:
                process.wait()
            if self._precompile_claim and (self._queued or self._running):
                with suppress(OSError):
                    self._precompile_claim.unlink()

    def _claim_precompiling(self, call: str) -> list[str]:
        """Return the calls to precompile, starting from this one.

        Of all the processes that share a cache, only the first to ask gets any.
        """
        if self._precompile_claim or self._closed:
            return []
        calls = PRECOMPILED_CALLS.read_text().splitlines()
        key = cache.code_digest("."), HOST, BOUNDS_CHECKED, calls
        self._precompile_claim = cache.claim(f"precompile-{cache.digest(key)}")
        start = calls.index(call) if call in calls else 0
        return calls[start:] + calls[:start] if self._precompile_claim else []

    def _serve(self) -> None:
        """Pass queued calls to one worker, and store its replies, until the queue stays empty."""
        process = None
        while call := self._next_call():
            try:
                process = process or self._start_worker()
                reply = _ask_worker(process, call)
            except Exception as error:  # The future must get a result, or a caller waits for ever.
                self._stop_worker(process)
                process, reply = None, Reply(error=f"the compiler's process failed ({error})")
            with self._changed:
                if reply.code and not self._closed and not cache.read(reply.entry):
                    cache.write(reply.entry, reply.code)
                self._running.pop(call).set_result(reply)
        self._stop_worker(process)

    def _next_call(self) -> str | None:
        """Take a call from the queue. Return None if the calling thread should end instead."""
        with self._changed:
            timeout = _IDLE_SECONDS if self._thread_count == 1 else 0
            if not self._changed.wait_for(lambda: self._queued, timeout):
                self._thread_count -= 1
                return None
            call, future = self._queued.popitem(last=False)
            self._running[call] = future
            return call

    def _start_worker(self) -> subprocess.Popen[bytes]:
        # In a program that embeds Python, `sys.executable` may be that program.
        if not Path(sys.executable or "").name.lower().startswith("python"):
            raise OSError(f"{sys.executable!r} is not Python")
        # The lock holds off forks. Popen would wait for a child that was forked while it ran.
        with LLVM_LOCK, self._changed:
            if self._closed:
                raise OSError("Python is exiting")
            process = subprocess.Popen(
                child_python.command("lifeloom.jit.worker", "numpy", "llvmlite"),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                # Windows cannot delete a process's current folder, so the worker's is the root.
                cwd=Path(__file__).anchor,
                env=_worker_environment(),
                # A session of its own keeps the terminal's Ctrl-C from reaching the worker.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
            self._processes.add(process)
        if not any(line.endswith(READY) for line in process.stdout or ()):
            self._stop_worker(process)
            raise EOFError("it did not start")
        return process

    def _stop_worker(self, process: subprocess.Popen[bytes] | None) -> None:
        if process:
            with suppress(OSError), process:
                process.kill()
            with self._changed:
                self._processes.discard(process)


def _ask_worker(process: subprocess.Popen[bytes], call: str) -> Reply:
    """Send a call to a worker, and wait for its reply."""
    assert process.stdin and process.stdout
    loop_name, _ = json.loads(call)
    package = loop_name.partition(":")[0].partition(".")[0]
    request = Request(call, child_python.folders_of([package]))
    process.stdin.write(f"{json.dumps(request)}\n".encode())
    process.stdin.flush()
    reply: Reply = pickle.load(process.stdout)
    return reply


def _most_workers() -> int:
    return max(1, min(cores(), _MOST_WORKERS, limits.default_memory() // _BYTES_PER_WORKER))


def _worker_environment() -> dict[str, str]:
    """Return a worker's environment variables. Lifeloom's settings for Numba replace the user's."""
    inherited = child_python.environment()
    return {name: value for name, value in inherited.items() if not name.startswith("NUMBA_")} | {
        _INSIDE_WORKER: "1",
        "NUMBA_OPT": "0",
        "NUMBA_BOUNDSCHECK": str(int(BOUNDS_CHECKED)),
        "LIFELOOM_CACHE": str(cache.folder()),
        "LIFELOOM_VECTOR_BITS": str(HOST.vector_bits),
        "OPENBLAS_NUM_THREADS": "1",
    }


_pool = _Pool()
atexit.register(_pool.close)
if hasattr(os, "register_at_fork"):
    # A forked child starts with an empty pool, since the workers belong to its parent.
    os.register_at_fork(after_in_child=_pool.__init__)  # type: ignore[misc]
