"""A world among NumPy's arrays and files."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

import lifeloom
from lifeloom import CustomLifeException, World

CELLS = np.array([[0, 1, 0, 0, 0], [0, 0, 1, 0, 0], [1, 1, 1, 0, 0], [0, 0, 0, 0, 0]])


def test_matplotlib_takes_a_world():
    image = Figure().add_subplot().imshow(World.from_array(CELLS))
    assert np.array_equal(image.get_array(), CELLS)


@pytest.mark.parametrize("value", [-1, 0.5, 2, 255, np.nan, np.inf])
def test_values_that_are_not_states_are_refused(value):
    with pytest.raises(CustomLifeException, match=f"the array holds {value}"):
        World.from_array([[0, value]])


def test_a_generator_seeds_a_series_of_worlds():
    first, second = (
        [World.random(16, seed=rng) for _ in range(2)] for rng in map(np.random.default_rng, [7, 7])
    )
    assert first == second
    assert first[0] != first[1]


def test_a_whole_float_counts_generations():
    world = lifeloom.load("glider")
    world.step(1e3)
    assert (world.generation, type(world.generation)) == (1000, int)
    for wrong in (0.5, 1e20, np.inf):
        with pytest.raises(CustomLifeException, match="the number of generations"):
            world.step(wrong)


@pytest.mark.parametrize("dtype", [bool, np.uint8, ">i4", float])
def test_npy_files_go_both_ways(dtype):
    np.save("in.npy", np.asfortranarray(CELLS, dtype))
    world = lifeloom.load("in.npy")
    assert (
        world
        == World.from_array(CELLS)
        == lifeloom.loads(gzip.compress(Path("in.npy").read_bytes()))
    )
    world.save("out.npy")
    assert np.array_equal(np.load("out.npy"), CELLS)


def test_an_npy_file_has_states_but_no_rule_or_edges():
    world = World.from_array(3 * CELLS, rule="345/2/4", wrap=True)
    with pytest.raises(CustomLifeException, match="cannot hold this world's rule and joined"):
        world.save("w.npy")
    with pytest.raises(CustomLifeException, match="not text"):
        world.dumps("npy")
    world.save("w.npy", cells_only=True)
    assert lifeloom.load("w.npy", rule="345/2/4", wrap=True) == world
    with pytest.raises(CustomLifeException, match=r"w\.npy: the array holds 3.*give a rule"):
        lifeloom.load("w.npy")


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.zeros((2, 3, 3)), "a stack of shape"),
        (np.zeros(3), "two-dimensional"),
        (np.array([["a"]]), "of bools or numbers"),
        (np.array([[None]]), "not a complete array of numbers"),
        (np.zeros((0, 3)), "at least 1"),
    ],
)
def test_other_arrays_are_refused(array, message):
    np.save("a.npy", array)
    with pytest.raises(CustomLifeException, match=message):
        lifeloom.load("a.npy")


@pytest.mark.filterwarnings("ignore")
def test_a_damaged_npy_file_is_an_error():
    np.save("a.npy", CELLS.astype(bool))
    data, refused = Path("a.npy").read_bytes(), 0
    for at in range(6, 75):
        for damaged in (data[:at], *(data[:at] + bytes([to]) + data[at + 1 :] for to in b"9(\xff")):
            try:
                lifeloom.loads(damaged)
            except CustomLifeException:
                refused += 1
    assert refused > 200
