"""How a search ends: by a refusal, by giving up, or by being stopped. None leaves a process."""

import os
import signal
import subprocess
import sys
import tomllib
from contextlib import suppress
from itertools import count, islice
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from packaging.requirements import Requirement

from lifeloom import CustomLifeException, Grid, Pattern, World, search
from lifeloom.search import budget

BLOCK = Pattern.loads("2o$2o!")
DEADLINE = 60


class Cancelled(Exception):
    pass


def solvers(parent=None):
    """Return the running solver processes of a process, which by default is this one."""
    found = []
    for child in psutil.Process(parent).children():
        with suppress(psutil.NoSuchProcess):
            if "search.sat.worker" in " ".join(child.cmdline()):
                found.append(child)
    return found


@pytest.fixture(autouse=True)
def no_solver_is_left():
    yield
    assert solvers() == []


def endless(**options):
    """Return a search that would take years."""
    return search.oscillators(19, (14, 14), **options)


every_endless_search = pytest.mark.parametrize(
    "start",
    [
        endless,
        lambda **options: search.still_lifes(500, **options),
        lambda **options: search.spaceships(23, (0, 1), 12, symmetry="D2|", **options),
        lambda **options: search.catalysts(Pattern.load("herschel"), "eater", 16, **options),
        lambda **options: search.rules(BLOCK, ("Life", "Life"), **options),
    ],
    ids=["sat", "strict", "rows", "catalysts", "rules"],
)


@pytest.fixture
def clock(monkeypatch):
    """Make the searches' clock gain a hundredth of a second each time that it is read."""
    readings = count(step=0.01)
    monkeypatch.setattr(budget, "time", SimpleNamespace(monotonic=readings.__next__))
    return readings


@every_endless_search
@pytest.mark.usefixtures("clock")
def test_a_timeout_gives_up_after_reporting_progress_and_never_becomes_a_proof(start):
    reports = []
    results = start(timeout=0.3, progress=reports.append)
    for _ in range(3):
        with pytest.raises(search.GaveUp, match=r"gave up after 0\.3 s.*`timeout`") as raised:
            list(results)
        assert "`timeout`" not in raised.value.window_message()
    assert len(reports) >= 3
    assert all(isinstance(each, search.SearchStatus) and each.message for each in reports)
    assert reports[0].seconds < 0.3 <= reports[-1].seconds


@every_endless_search
@pytest.mark.usefixtures("clock")
@pytest.mark.parametrize(
    ("error", "seen"),
    [
        (KeyboardInterrupt, KeyboardInterrupt),
        (StopIteration, RuntimeError),
        (MemoryError, search.GaveUp),
    ],
)
def test_an_interrupted_search_never_becomes_a_proof(start, error, seen):
    def interrupt(status):
        if status.seconds > 0.1:
            raise error

    results = start(progress=interrupt)
    with pytest.raises(seen):
        list(results)
    with pytest.raises(search.GaveUp):
        next(results, None)


def test_a_closed_search_is_a_proof_only_if_it_had_ended():
    unfinished, finished = search.still_lifes(4), search.still_lifes(4)
    next(unfinished)
    assert len(list(finished)) == 2
    unfinished.close()
    finished.close()
    assert list(finished) == []
    with pytest.raises(search.GaveUp, match="stopped"):
        list(unfinished)


def test_the_time_between_results_does_not_count(clock):
    results = search.still_lifes(4, timeout=100)
    next(results)
    assert list(islice(clock, 20_000))[-1] > 200
    assert len(list(results)) == 1


def test_a_bare_import_has_the_searches_and_loads_only_what_is_used():
    code = (
        "import sys, lifeloom\n"
        "assert lifeloom.search.GaveUp and 'numpy' not in sys.modules\n"
        "lifeloom.search.spaceships(4, (1, 1), 5, 5)\n"
        "assert 'lifeloom.search.rows' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True, timeout=DEADLINE)


def test_progress_may_cancel_a_race_of_solvers():
    racing = []

    def cancel_once_racing(status):
        racing[:] = solvers()
        if len(racing) == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        next(
            search.oscillators(7, (9, 9), threads=2, timeout=DEADLINE, progress=cancel_once_racing)
        )
    assert not any(each.is_running() for each in racing)


@pytest.mark.parametrize("close", [True, False])
def test_closing_or_dropping_the_iterator_stops_the_solver(close):
    results = search.predecessors(BLOCK)
    assert solvers() == []
    next(results)
    (solver,) = solvers()
    if close:
        results.close()
    else:
        del results
    assert not solver.is_running()


def test_a_solver_that_dies_is_no_proof():
    results = search.predecessors(BLOCK)
    next(results)
    (solver,) = solvers()
    solver.kill()
    with pytest.raises(search.GaveUp, match="process ended"):
        list(results)


def test_a_search_that_outgrows_its_memory_gives_up():
    with pytest.raises(search.GaveUp, match="memory limit"):
        next(search.oscillators(7, (9, 9), memory=10**7, timeout=DEADLINE))


@pytest.mark.posix
@pytest.mark.parametrize("signals", [["SIGINT", "SIGINT"], ["SIGKILL"]], ids="+".join)
def test_a_signal_to_the_program_leaves_no_solver(signals):
    code = (
        "from lifeloom import search\n"
        "say = lambda status: print(status.message, flush=True)\n"
        "next(search.oscillators(7, (9, 9), threads=1, progress=say))"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", code], text=True, **pipes) as program:
        assert any("conflicts" in line and " 0 conflicts" not in line for line in program.stdout)
        (solver,) = solvers(program.pid)
        for name in signals:
            os.kill(program.pid, getattr(signal, name))
        assert program.wait(DEADLINE) != 0
    # An orphan stays a zombie in a container whose first process waits for nobody.
    for _ in range(DEADLINE * 20):
        with suppress(psutil.TimeoutExpired):
            solver.wait(0.05)
        with suppress(psutil.NoSuchProcess):
            if solver.status() != psutil.STATUS_ZOMBIE:
                continue
        return
    solver.kill()
    pytest.fail("the solver outlived its program")


def test_a_seed_gives_the_same_results_again_and_another_seed_gives_others():
    target = Pattern.load("lwss")
    runs = [
        list(islice(search.predecessors(target, 2, seed=seed), 3)) for seed in (1, 1, -(10**20) - 2)
    ]
    assert runs[0] == runs[1] != runs[2]
    assert all(each.after(2) == target for run in runs for each in run)


def test_a_grid_is_searched_as_its_world():
    grid = Grid(6, seed=1)
    grid.tick()
    assert next(search.predecessors(grid)).after(1) == grid.world.pattern()


def test_a_world_far_from_the_origin_is_searched_in_place():
    target = BLOCK.shift(10**15, -(10**15))
    parent = next(search.predecessors(World(target), smallest=True))
    assert (parent.population, parent.after(1)) == (3, target)


@pytest.mark.parametrize(
    "start",
    [
        lambda: search.predecessors(BLOCK, margin=10**6),
        lambda: search.predecessors(BLOCK, 10**30),
        lambda: search.predecessors(BLOCK.copy(size=200_000)),
        lambda: search.completions(BLOCK | BLOCK.shift(10**9, 10**9)),
        lambda: search.oscillators(10**12, (5, 5)),
        lambda: search.spaceships(4, (0, 2), 100, 100, memory=10**6),
        lambda: search.spaceships(4, (0, 2), 12, memory=10**7),
        lambda: search.still_lifes(10, memory=1000),
    ],
)
def test_bounds_that_cannot_fit_in_memory_are_refused_by_the_call(start):
    with pytest.raises(search.GaveUp, match="needs about"):
        start()


@pytest.mark.parametrize(
    ("start", "message"),
    [
        (lambda: search.predecessors("block"), "must be a Pattern"),
        (lambda: search.predecessors(BLOCK - BLOCK), "is empty"),
        (lambda: search.predecessors(BLOCK, 0), "at least 1"),
        (lambda: search.predecessors(BLOCK, margin=-1), "at least 0"),
        (lambda: search.predecessors(BLOCK, outside="all"), '"dead" or "any"'),
        (lambda: search.predecessors(BLOCK.copy(max_age=3)), "aging"),
        (lambda: search.predecessors(BLOCK.copy(rule="B03/S23")), "B0"),
        (lambda: search.predecessors(BLOCK.copy(rule="LifeHistory")), "two-state rule"),
        (lambda: search.predecessors(BLOCK, timeout=float("nan")), "timeout"),
        (lambda: search.predecessors(BLOCK, progress=True), "must be a function"),
        (lambda: search.predecessors(BLOCK, thread=1), "unknown option"),
        (lambda: search.completions(BLOCK - BLOCK), "nothing to complete"),
        (lambda: search.still_lifes(0), "at least 1"),
        (lambda: search.still_lifes(10**9), "past the limit"),
        (lambda: search.still_lifes(4, rule="345/2/4"), "two-state rule"),
        (lambda: search.still_lifes(4, rule="R2,C0,M0,S2..3,B3..3,NM"), "two-state rule"),
        (lambda: search.still_lifes(4, rule="B3/S23:T8,8"), "unbounded plane"),
        (lambda: search.oscillators(2, (3, 3, 3)), r"\(width, height\)"),
        (lambda: search.oscillators(2, (3, 4), "C4"), "square box"),
        (lambda: search.oscillators(2, 3, "D3"), "unknown symmetry"),
        (lambda: search.spaceships(2, (0, 0), 3, 3), "has to move"),
        (lambda: search.spaceships(4, (2, 0), 7, 7, "D2|"), "does not keep the direction"),
    ],
)
def test_bad_arguments_are_refused_by_the_call(start, message):
    with pytest.raises(CustomLifeException, match=message):
        start()


def test_a_missing_solver_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pysat", None)
    with pytest.raises(CustomLifeException, match="pip install python-sat"):
        search.predecessors(BLOCK)
    assert len(list(search.still_lifes(4))) == 2


@pytest.mark.parametrize(
    ("system", "machine", "installed"),
    [
        ("linux", "x86_64", True),
        ("linux", "aarch64", True),
        ("linux", "ppc64le", False),
        ("darwin", "arm64", True),
        ("win32", "AMD64", True),
        ("win32", "ARM64", False),
    ],
)
def test_the_solver_is_installed_where_it_has_a_wheel(system, machine, installed):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    platform = {"sys_platform": system, "platform_machine": machine}
    asked = [
        each for each in map(Requirement, project["dependencies"]) if each.name == "python-sat"
    ]
    assert any(each.marker.evaluate(platform) for each in asked) == installed
