"""Stacks against the oracle. Few worlds go one by one and many in batches, so each count is tried."""

import signal
import tracemalloc
from itertools import pairwise

import numpy as np
import oracle
import pytest
from oracle import Automaton, Oracle

import lifeloom
from lifeloom import CustomLifeException, Rule, World, envelope, evolve, heat_map, populations
from lifeloom.jit.machine import LoadedKernels

LIFE = oracle.two_states(oracle.LIFE)
FAMILIES = {
    **{name: (oracle.two_states(rule), 2) for name, rule in oracle.RULES.items()},
    "B017/S018": (oracle.two_states(oracle.counting({0, 1, 7}, {0, 1, 8})), 2),
    "345/2/4": (oracle.generations(oracle.counting({2}, {3, 4, 5}), 4), 4),
    "LifeHistory": (oracle.marking(oracle.LIFE), 7),
}


def soups(*shape, states=2, dtype=np.uint8):
    return np.random.default_rng(shape).integers(states, size=shape).astype(dtype)


def oracle_frames(cells, rule, generations, kind="P"):
    """Return the oracle's states for a run, as `[generation, y, x]`."""
    height, width = cells.shape
    start = {(x, y): int(state) for (y, x), state in np.ndenumerate(cells) if state}
    automaton = Automaton(start, rule, f"{kind}{width},{height}")
    frames = np.zeros((generations + 1, height, width), int)
    for frame in frames:
        for (x, y), state in automaton.states.items():
            frame[y, x] = state
        automaton.step()
    return frames


@pytest.mark.parametrize("rule", FAMILIES)
@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("shape", [(1, 5, 37), (600, 4, 6)])
def test_every_family_equals_the_oracle(rule, wrap, shape):
    step, states = FAMILIES[rule]
    cells, options = soups(*shape, states=states), {"rule": rule, "wrap": wrap}
    frames = evolve(cells, 4, every=1, **options)
    for world in {0, len(cells) // 3, len(cells) - 1}:
        assert np.array_equal(frames[:, world], oracle_frames(cells[world], step, 4, "PT"[wrap]))
    alive = frames % 2 == 1 if "History" in rule else frames != 0
    assert np.array_equal(evolve(cells, 4, **options), frames[-1])
    assert np.array_equal(populations(cells, 4, **options), alive.sum(axis=(2, 3)))
    assert np.array_equal(envelope(cells, 4, **options), alive.any(axis=0))
    assert np.array_equal(heat_map(cells, 4, **options), (frames[1:] != frames[:-1]).sum(axis=0))


@pytest.mark.parametrize("size", [(1, 1), (1, 9), (9, 1), (2, 2), (3, 17)])
@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("count", [1, 200])
def test_thin_worlds(size, wrap, count):
    cells = soups(count, *size)
    frames = evolve(cells, 3, every=1, wrap=wrap, rule="B017/S018")
    for world in range(0, count, 40):
        expected = oracle_frames(cells[world], FAMILIES["B017/S018"][0], 3, "PT"[wrap])
        assert np.array_equal(frames[:, world], expected)


def test_a_rule_for_each_world_compiles_nothing(monkeypatch):
    cells, bits = soups(15, 20, 5, 5), soups(300, 2, 9)
    counts = [[set(half.nonzero()[0].tolist()) for half in each] for each in bits]
    rules = ["B{}/S{}".format(*("".join(map(str, half)) for half in each)) for each in counts]
    evolve(cells, 1, rule=["B1/S", "B2/S"] * 150)
    monkeypatch.setattr(LoadedKernels, "__init__", None)
    later = evolve(cells, 2, rule=np.reshape(rules, (15, 20)))
    assert np.array_equal(later, evolve(cells, 2, rule=map(Rule.parse, rules)))
    for world in range(0, 300, 7):
        step, at = oracle.two_states(oracle.counting(*counts[world])), divmod(world, 20)
        expected = oracle_frames(cells[at], step, 2)[-1]
        assert np.array_equal(later[at], expected)
        assert np.array_equal(evolve(cells[at], 2, rule=rules[world]), expected)


def test_families_and_surfaces_may_be_mixed():
    kinds = [
        ("Life", LIFE, "P"),
        ("345/2/4", FAMILIES["345/2/4"][0], "P"),
        ("Life:K6,5*", LIFE, "K"),
    ]
    cells = soups(30, 5, 6)
    frames = evolve(cells, 3, every=1, rule=[name for name, _, _ in kinds] * 10)
    for world, (_, step, kind) in enumerate(kinds * 2):
        assert np.array_equal(frames[:, world], oracle_frames(cells[world], step, 3, kind))


@pytest.mark.parametrize("max_age", [1, 3, 300])
@pytest.mark.parametrize("rule", ["B3/S23", ["B36/S23", "B3/S23"] * 70])
def test_aging(max_age, rule):
    cells = soups(140, 6, 7)
    later = evolve(cells, 7, rule=rule, wrap=True, max_age=max_age)
    for world in range(1, 140, 20):
        start = map(tuple, np.argwhere(cells[world].T).tolist())
        expected = Oracle.of(start, size=(7, 6), wrap=True, max_age=max_age).step(7).cells
        assert set(map(tuple, np.argwhere(later[world].T).tolist())) == expected


@pytest.mark.parametrize("dtype", [bool, np.int8, np.int64, ">u2", np.float32])
@pytest.mark.parametrize("leading", [(), (0,), (3, 50)])
def test_the_result_is_like_the_input_which_is_left_alone(dtype, leading):
    cells = soups(*leading, 7, 5, dtype=dtype).swapaxes(-1, -2)[..., ::-1]
    cells.flags.writeable = False
    later = evolve(cells, 2.0)
    assert (later.shape, later.dtype) == (cells.shape, cells.dtype)
    assert np.array_equal(later, evolve(cells.astype(np.uint8, order="C"), 2))
    assert populations(cells, 2).shape == (3, *leading)
    assert evolve(cells, 7, every=3).shape == (3, *cells.shape)
    unchanged = evolve(cells, 0)
    assert np.array_equal(unchanged, cells)
    assert not np.shares_memory(unchanged, cells)


def test_long_runs_of_large_full_worlds():
    """The counts overflow a byte, and the run is longer than one slice between progress reports."""
    cells = np.ones((130, 70, 70), bool)
    cells[1] = False
    counts = populations(cells, 900, rule="B0/S", wrap=True, threads=2)
    assert counts[-3:, :3].tolist() == [[4900, 0, 4900], [0, 4900, 0], [4900, 0, 4900]]
    assert (heat_map(cells[:, :3, :3], 600, rule="B0/S") == 600).all()


def test_threads_and_engines_agree_and_distant_generations_are_reached():
    cells = soups(700, 16, 16)
    later = evolve(cells, 300, wrap=True, threads=1)
    assert np.array_equal(later, evolve(cells, 300, wrap=True, threads=3))
    assert np.array_equal(later[:4], evolve(cells[:4], 300, wrap=True, engine="dense"))
    glider = np.asarray(lifeloom.load("glider", size=8))
    assert np.array_equal(evolve(glider, 10**30 + 4, wrap=True), np.roll(glider, 1, (0, 1)))


@pytest.mark.parametrize("threads", [1, 2])
def test_progress_rises_and_may_cancel(threads):
    cells, told = soups(1100, 16, 16), []
    evolve(cells, 400, threads=threads, progress=told.append)
    assert told == sorted(told)
    assert (len(told) > 1, told[-1]) == (True, 1)
    with pytest.raises(ZeroDivisionError):
        evolve(cells, 4_000_000, threads=threads, progress=lambda _: 1 / 0)


def test_ctrl_c_stops_every_thread():
    cells = soups(1100, 64, 64)
    with pytest.raises(KeyboardInterrupt):
        evolve(cells, 4_000_000, threads=2, progress=lambda _: signal.raise_signal(signal.SIGINT))


def test_the_workspace_is_bounded():
    cells = np.broadcast_to(soups(16, 16, dtype=np.int64), (40_000, 16, 16))
    populations(cells[:600], 1)
    tracemalloc.start()
    try:
        counts = populations(cells, 1, threads=1)
        assert tracemalloc.get_traced_memory()[1] < counts.nbytes + 2**20
    finally:
        tracemalloc.stop()


def test_one_world_gives_its_series_and_maps():
    world = lifeloom.load("r-pentomino")
    world.step(2)
    reference = Oracle.of(oracle.live(world))
    frames = [reference.cells] + [reference.step().cells for _ in range(30)]
    left, top, width, height = oracle.box_of(set().union(*frames))
    heat = np.zeros((height, width), int)
    for before, after in pairwise(frames):
        for x, y in before ^ after:
            heat[y - top, x - left] += 1
    assert populations(world, 30).tolist() == [len(cells) for cells in frames]
    assert np.array_equal(heat_map(world, 30), heat)
    assert np.array_equal(envelope(world.pattern(), 30), heat > 0)
    assert np.array_equal(heat_map(world, 30, region=(left + 2, top, 4, 3)), heat[:3, 2:6])
    assert world.generation == 2
    assert envelope(World(), 3).shape == (0, 0)


@pytest.mark.parametrize("rule", ["345/2/4", "LifeHistory"])
def test_a_finite_world_is_mapped_as_its_array_is(rule):
    cells = soups(9, 11, states=4)
    world = World.from_array(cells, rule=rule, wrap=True)
    for call in (populations, envelope, heat_map):
        assert np.array_equal(call(world, 9), call(cells, 9, rule=rule, wrap=True))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"cells": np.zeros(5)}, r"cells must be of shape \(\.\.\., height, width\)"),
        ({"cells": [[1, 0], [1]]}, "the rows of cells"),
        ({"cells": np.zeros((3, 0, 4))}, "cells has shape"),
        ({"cells": [[0, -1]]}, "cells holds -1"),
        ({"cells": [[0, 0.5]]}, "cells holds 0.5"),
        ({"cells": [[0, np.nan]]}, "cells holds nan"),
        ({"cells": [[[2]], [[2]]], "rule": ["345/2/4", "Life"]}, "cells holds 2"),
        ({"cells": [[True]], "rule": "345/2/4"}, "cells is bool, which cannot hold the 4 states"),
        ({"cells": World()}, "cells must be an array"),
        ({"generations": -1}, "generations must be at least 0"),
        ({"generations": 1.5}, "generations must be a whole number"),
        ({"generations": 10**15, "every": 1}, "bytes in the result"),
        ({"every": 0}, "every must be at least 1"),
        ({"rule": ["Life"] * 3}, "rule has 3 rules, but cells has 2 worlds"),
        ({"rule": ["Life", "B9"]}, r"rule\[1\]: "),
        ({"rule": 3}, "rule must be text"),
        ({"rule": "Life:T9,9"}, "but the worlds in cells are 4 x 3"),
        ({"rule": "345/2/4", "max_age": 5}, "aging is for two-state rules"),
        ({"wrap": "yes"}, "wrap must be"),
        ({"engine": "hashlife"}, "the hashlife engine cannot run"),
        ({"size": 5}, "unknown option 'size'"),
    ],
)
def test_a_wrong_argument_is_named(arguments, message):
    with pytest.raises(CustomLifeException, match=message):
        evolve(**{"cells": np.zeros((2, 3, 4), int)} | arguments)


def test_what_no_array_can_stand_for_is_refused():
    glider = lifeloom.Pattern.load("glider")
    with pytest.raises(CustomLifeException, match="no rule or edges"):
        populations([glider, glider.rotate()], 5)
    with pytest.raises(CustomLifeException, match="past the limit"):
        populations(lifeloom.Pattern.load("gosper-glider-gun").after(2**70), 2)
