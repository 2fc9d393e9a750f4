"""Threads, processes, interrupts, a full disk, and a cache that cannot be trusted."""

import errno
import multiprocessing
import os
import random
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from lifeloom import CustomLifeException, World, load
from lifeloom.engines.dense import engine as dense
from lifeloom.runtime import threads
from lifeloom.search import spaceships
from lifeloom.search.rows import running

BLINKER = "import lifeloom; w = lifeloom.World(size=3); w.step(); print(w.population, w.generation)"


def test_several_processes_share_an_empty_cache_and_survive_its_damage(python):
    environment = os.environ | {"LIFELOOM_CACHE": "cache"}
    starts = [
        subprocess.Popen([sys.executable, "-c", BLINKER], stdout=subprocess.PIPE, env=environment)
        for _ in range(3)
    ]
    try:
        printed = [process.communicate(timeout=200)[0].strip() for process in starts]
    finally:
        for process in starts:
            process.kill()
    assert printed == [b"0 1"] * 3
    entries = sorted(path for path in Path("cache").rglob("*") if path.is_file())
    assert len(entries) > 1
    entries[0].write_bytes(b"")
    for entry in entries[1:]:
        data = bytearray(entry.read_bytes())
        data[len(data) // 4 : len(data) // 2] = bytes(len(data) // 2 - len(data) // 4)
        entry.write_bytes(data)
    assert python(BLINKER, LIFELOOM_CACHE="cache") == "0 1"


def test_a_cache_that_cannot_be_written_is_no_error(python):
    Path("file").touch()
    assert python(BLINKER, LIFELOOM_CACHE="file/cache") == "0 1"


@pytest.mark.parametrize("options", [{}, {"size": None}, {"size": None, "engine": "hashlife"}])
def test_threads_may_share_a_world(options):
    shared, alone = (World.random(200, seed=1, **options) for _ in range(2))

    def use(_):
        shared.step(3)
        return shared.copy().population

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(use, range(40)))
    alone.step(120)
    assert np.array_equal(shared.cells(), alone.cells())


@pytest.mark.parametrize("method", [pytest.param("fork", marks=pytest.mark.posix), "spawn"])
@pytest.mark.filterwarnings("ignore:.*fork")
def test_worlds_go_to_other_processes(method):
    world, gun = World.random(2048, seed=1, threads=2), load("gosper-glider-gun")
    world.step(32)  # so that this process has threads, which a forked one will not
    gun.step(2**40)
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        assert pool.submit(World.outcome, world, 8).result(120).budget == "8 generations"
        assert pool.submit(World.step, world, 32).result(120) is None
        assert pool.submit(World.copy, gun).result(120).population == gun.population


@pytest.mark.parametrize(
    "options",
    [
        {"size": 2600},
        {"max_age": 20},
        {"engine": "tiles"},
        {"engine": "hashlife", "memory": 2**22},
        {},
    ],
    ids=str,
)
def test_ctrl_c_at_random_moments_leaves_a_whole_generation(options, ctrl_c_after):
    side = 128 if options.get("engine") == "hashlife" else 2600
    start = World.random(side, seed=1, **({"size": None, "threads": 2} | options))
    world, rng = start.copy(), random.Random(1)
    world.step(2)
    for _ in range(15):
        calls = rng.randrange(1, 200)
        with pytest.raises(KeyboardInterrupt), ctrl_c_after(calls):
            for _ in range(calls):
                world.step(rng.choice([1, 5, 40]))
    start.step(world.generation)
    assert np.array_equal(world.cells(), start.cells())


@pytest.mark.parametrize(
    ("side", "options"),
    [(2600, {"size": 2600}), (1500, {"engine": "tiles"}), (200, {"engine": "hashlife"})],
    ids=str,
)
def test_ctrl_c_waits_for_the_other_threads_to_leave_the_world(side, options, monkeypatch):
    start = World.random(side, seed=1, **({"size": None, "threads": 2} | options))
    world, waits, wait = start.copy(), [], threads.wait

    def wait_through_ctrl_c(futures):
        signal.raise_signal(signal.SIGINT)
        waits.append(wait(futures))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(threads, "cores", lambda: 2)
        patch.setattr(threads, "wait", wait_through_ctrl_c)
        world.step(5000)
    assert waits
    world.step(3)
    start.step(world.generation)
    assert np.array_equal(world.cells(), start.cells())


def test_ctrl_c_within_one_generation_of_a_large_finite_world_undoes_it(monkeypatch, ctrl_c_after):
    start = World.random(2600, seed=1, threads=1)
    start.step()
    world = start.copy()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt), ctrl_c_after(500):
        patch.setattr(dense, "SLICE_BYTES", 1)
        world.step()
    assert (world.generation, world) == (1, start)


@pytest.mark.posix
@pytest.mark.parametrize("options", ["", "size=None", "size=None, engine='hashlife'"])
def test_a_child_forked_while_another_thread_steps_has_a_whole_generation(python, options):
    printed = python(f"""
import os, signal, threading, lifeloom
start = lifeloom.World.random(700, seed=1, rule="B3678/S34678", {options})
world, stepping = start.copy(), threading.Event()
start.copy().step(2)
threading.Thread(target=world.step, args=(10**7, lambda _: stepping.set()), daemon=True).start()
assert stepping.wait(100)
if not os.fork():
    signal.alarm(150)
    world.step(3)
    start.step(world.generation)
    os._exit(world != start)
print(os.wait()[1], flush=True)
os._exit(0)
""")
    assert printed == "0"


def test_a_ship_is_not_lost_when_the_checkpoint_cannot_be_saved(monkeypatch):
    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    expected = next(spaceships(4, (0, 2), 5))
    monkeypatch.setattr(running, "SAVE_SECONDS", float("inf"))
    monkeypatch.setattr(os, "fsync", full_disk)
    search = spaceships(4, (0, 2), 5, checkpoint="lwss")
    assert next(search) == expected
    with pytest.raises(CustomLifeException, match="cannot write lwss: No space left"):
        list(search)
    assert not list(Path().iterdir())
