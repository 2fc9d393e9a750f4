"""Calling compiled functions, and where their machine code comes from."""

import json
import multiprocessing
import os
import pickle
import runpy
import sys
import threading
from pathlib import Path

import numpy as np
import platformdirs.windows
import psutil
import pytest
import sample_loops
from sample_loops import Span, allocated, at, echo, fill, weighed

from lifeloom.jit import cache, compiled, worker_pool
from lifeloom.jit.signatures import import_by_name

TESTS = Path(__file__).parent
IN_TESTS = f"import sys; sys.path.append({str(TESTS)!r}); import numpy as np, sample_loops as s\n"


def test_numbers_and_tuples_come_back_as_python_s_own():
    given = True, (-(2**63), np.uint64(2**64 - 1)), np.int8(-5), np.float32(0.5), 0.1, np.False_
    assert repr(echo(given)) == repr((True, (-(2**63), 2**64 - 1), -5, 0.5, 0.1, False))
    assert repr([echo(7), echo(np.int64(8)), echo(True), echo(9)]) == "[7, 8, True, 9]"


def test_arrays_may_have_any_layout():
    whole = np.arange(24).reshape(4, 6)
    for numbers in (
        whole,
        whole.T,
        whole[::-1, 1::2],
        whole[:0],
        whole.astype(np.int8),
        pickle.loads(pickle.dumps(whole)),
        np.broadcast_to(whole[0], (3, 6)),
    ):
        rows, columns = np.indices(numbers.shape)
        assert weighed(numbers) == ((numbers * (10 * rows + columns)).sum(), numbers.size)


def test_named_tuples_keywords_and_defaults():
    numbers = np.zeros(5, np.int64)
    assert fill(Span(numbers, (1, 3)), 7) is None
    assert numbers.tolist() == [0, 7, 7, 0, 0]
    assert (at(numbers), at(index=1, numbers=numbers)) == (3, 10)


def test_a_call_keeps_no_reference():
    numbers = np.arange(3)

    def counts():
        for _ in range(1000):
            at(numbers, 1), at(numbers, np.int64(1))
        return [sys.getrefcount(each) for each in (numbers, numbers.dtype, NotImplemented)]

    assert counts() == counts()


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (([1, 2], 0), TypeError),
        ((np.arange(3), None), TypeError),
        ((np.arange(3).astype(">i8"), 0), TypeError),
        ((np.arange(3).astype(object), 0), TypeError),
        ((np.arange(3), 0, 0), TypeError),
        ((), TypeError),
        ((np.arange(3), 2**63), OverflowError),
    ],
)
def test_a_wrong_argument_is_an_error(arguments, error):
    assert at(np.arange(3), 2) == 5
    with pytest.raises(error):
        at(*arguments)


def test_a_read_only_array_is_not_written():
    numbers = np.zeros(5, np.int64)
    fill(Span(numbers, (0, 1)), 7)
    numbers.flags.writeable = False
    with pytest.raises(Exception, match="readonly array"):
        fill(Span(numbers, (0, 5)), 8)
    assert numbers.tolist() == [7, 0, 0, 0, 0]


def test_what_needs_numba_to_run_is_compiled_plainly():
    with pytest.warns(RuntimeWarning, match="cannot be kept"):
        assert allocated(4) == 4


def test_the_cache_sees_a_change_to_a_constant_that_a_callee_uses(monkeypatch):
    assert at(np.arange(3), 1) == 4
    monkeypatch.setattr(sample_loops, "STEP", 5)
    monkeypatch.setattr(sample_loops, "_stepped", compiled(sample_loops._stepped.function))
    with pytest.warns(RuntimeWarning, match="source has changed"):
        assert compiled(at.function)(np.arange(3), 1) == 6


def test_indices_are_checked_on_request(python):
    program = "try: print(s.at(np.arange(9)[:3], 5))\nexcept IndexError as error: print(error)"
    assert python(IN_TESTS + program, NUMBA_BOUNDSCHECK="0") == "8"
    assert "out of bounds" in python(IN_TESTS + program, NUMBA_BOUNDSCHECK="1")


def test_a_run_neither_imports_numba_nor_compiles_twice(python):
    """The kernels are kept in this test's own folder, since other tests push old ones out of the cache."""
    program = (
        "import os, sys, lifeloom.cli; from lifeloom.jit import cache, machine\n{}\n"
        "read, write = cache.read, cache.write\n"
        "own = lambda entry: os.path.abspath(entry) if entry.startswith('rules/') else entry\n"
        "cache.read = lambda entry: read(own(entry))\n"
        "cache.write = lambda entry, value: write(own(entry), value)\n"
        "lifeloom.cli.main('run glider -g 4 --json'.split())\n"
        "print(*{{'numba', 'lifeloom.jit.worker_pool'}} & set(sys.modules))"
    )
    assert "numba" not in python(program.format(""))
    assert json.loads(python(program.format("machine._compile = None")))["population"] == 5


@pytest.mark.posix
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_forked_during_a_compile_gets_workers_of_its_own(monkeypatch):
    monkeypatch.setattr(worker_pool, "PRECOMPILED_CALLS", Path(os.devnull))
    monkeypatch.setenv("LIFELOOM_CACHE", "cache")
    loop, results, parent = compiled(echo.function), [], os.getpid()
    compiling, forked, ask_worker = threading.Event(), threading.Event(), worker_pool._ask_worker

    def ask_after_the_fork(*arguments):
        if os.getpid() == parent:
            compiling.set()
            assert forked.wait(100)
        return ask_worker(*arguments)

    monkeypatch.setattr(worker_pool, "_ask_worker", ask_after_the_fork)
    asking = threading.Thread(target=lambda: results.append(loop(np.int16(3))), daemon=True)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(loop(np.int16(3))), daemon=True
    )
    asking.start()
    assert compiling.wait(100)
    child.start()
    forked.set()
    child.join(100), asking.join(100)
    assert (child.exitcode, results) == (3, [3])


def test_other_cores_compile_ahead_and_stop_with_the_process(python):
    """The worker that gets the last call is frozen, so it cannot have ended by itself."""
    calls = [["sample_loops:echo", ["builtins:tuple", kind]] for kind in ("int64", "bool")]
    Path("calls").write_text("\n".join(map(json.dumps, [*calls, ["gone:away", []], ["last", []]])))
    program = """
import pathlib, psutil, queue
from lifeloom.jit import cache, worker_pool
frozen, written, ask_worker, write = queue.Queue(), queue.Queue(), worker_pool._ask_worker, cache.write

def freeze_at_the_last_call(process, call):
    if "last" in call:
        psutil.Process(process.pid).suspend()
        frozen.put(process.pid)
    return ask_worker(process, call)

worker_pool._ask_worker = freeze_at_the_last_call
worker_pool.PRECOMPILED_CALLS, worker_pool._most_workers = pathlib.Path("calls"), lambda: 2
cache.write = lambda entry, code: written.put(write(entry, code))
s.echo(1)
written.get(timeout=100), written.get(timeout=100)
print(frozen.get(timeout=100))
"""
    worker = int(python(IN_TESTS + program, LIFELOOM_CACHE="cache"))
    assert len(list(Path("cache").glob("echo-*"))) == 2
    assert not psutil.pid_exists(worker)


def test_the_cache_s_folder_on_windows_names_lifeloom_once(monkeypatch):
    monkeypatch.delenv("LIFELOOM_CACHE", raising=False)
    monkeypatch.setattr(platformdirs, "PlatformDirs", platformdirs.windows.Windows)
    monkeypatch.setattr(platformdirs.windows, "get_win_folder", lambda _: "Local")
    assert cache.folder() == Path("Local", "lifeloom", "Cache")


def test_the_precompiled_calls_cover_the_readme(python):
    """If this fails, run `make precompile`."""
    listed = worker_pool.PRECOMPILED_CALLS.read_text().splitlines()
    for name, (_, *kinds) in map(json.loads, listed):
        assert import_by_name(name).function.__code__.co_argcount == len(kinds)
    examples = runpy.run_path(str(TESTS.parent / "benchmarks" / "precompile.py"))["examples"]
    listing = "from lifeloom.jit.loop import CALLS_SEEN; print('@', *CALLS_SEEN, sep='\\n')"
    met = python("\n".join([*examples("README.md"), listing])).partition("@\n")[2].splitlines()
    assert met
    assert set(met) <= set(listed)
