"""A version of Numba, llvmlite, NumPy or Python that is not tested cannot give wrong code silently."""

import json
import re
from pathlib import Path

import pytest

# A worker imports this module before it imports Numba, so the faults reach workers too.
LOOPS = """
import os, sys, llvmlite, numba, numpy
from lifeloom.jit import entry_point, compiled, instructions, vectors, versions

versions.TESTED.update(versions._installed())
{changes}

@compiled
def ones_in_first(words):
    return instructions.count_ones(words[0]), words.shape[0]
"""
PROGRAM = """
import json, warnings, numpy, lifeloom, loops
from lifeloom.jit import worker_pool
worker_pool.cores = lambda: 1
with warnings.catch_warnings(record=True) as caught:
    try:
        result = loops.ones_in_first(numpy.array([7, 0]))
    except lifeloom.CustomLifeException as error:
        result = str(error)
print(json.dumps([result, [str(each.message) for each in caught]]))
"""
NEW_NUMBA = "numba.__version__ = '0.99.0'\n"
OTHER_PYTHON_AND_NUMPY = "versions.TESTED['Python'] = '3.0'; numpy.__version__ = '2.99.1'\n"
FIELDS_MOVED = (
    "entry_point._SHAPE, entry_point._STRIDES = entry_point._STRIDES, entry_point._SHAPE\n"
)
MISCOUNTS = "instructions.count_ones.emit = lambda builder, word: word\n"
WRONG_VECTORS = "vectors.Vector.__add__ = vectors.Vector.__sub__\n"
CRASHES = (
    "from lifeloom.jit import known_answers\n"
    "if 'LIFELOOM_INSIDE_WORKER' in os.environ: known_answers.check = lambda _: os._exit(1)\n"
)


@pytest.fixture
def run(python):
    """Calls a loop after some changes to the compilers, and gives its result and the warnings."""

    def run(changes, **variables):
        Path("loops.py").write_text(LOOPS.format(changes=changes))
        defaults = {"LIFELOOM_CACHE": "cache", "LIFELOOM_PLAIN_NUMBA": "0"}
        return json.loads(python(PROGRAM, PYTHONDONTWRITEBYTECODE="1", **defaults | variables))

    return run


def cached():
    return sorted(path.name.partition("-")[0] for path in Path("cache").glob("*"))


def test_a_tested_version_is_not_checked(run):
    assert run("") == [[3, 2], []]
    assert cached() == ["ones_in_first"]


def test_a_new_version_that_gives_right_answers_is_used_and_checked_only_once(run):
    assert run(NEW_NUMBA) == [[3, 2], []]
    assert cached() == ["checked", "ones_in_first"]
    next(Path("cache").glob("ones_in_first-*")).unlink()
    assert run(NEW_NUMBA + CRASHES) == [[3, 2], []]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        (
            NEW_NUMBA + FIELDS_MOVED,
            "Numba 0.99.0 failed lifeloom's check (a wrong answer for arrays)",
        ),
        (NEW_NUMBA + CRASHES, "the compiler's process failed"),
    ],
    ids=["wrong answer", "crash"],
)
def test_a_new_version_that_fails_falls_back_on_plain_numba(run, changes, reason):
    result, (warning,) = run(changes)
    assert result == [3, 2]
    assert reason in warning
    assert "ones_in_first" not in cached()


@pytest.mark.parametrize(
    ("changes", "version"),
    [
        (OTHER_PYTHON_AND_NUMPY + MISCOUNTS, r"Python 3\.\w+, NumPy 2\.99"),
        ("llvmlite.__version__ = '0.99.0'\n" + WRONG_VECTORS, "llvmlite 0.99.0"),
    ],
    ids=["Python and NumPy", "llvmlite"],
)
def test_wrong_answers_from_plain_numba_too_are_an_error(run, changes, version):
    error, _ = run(changes)
    assert re.match(f"code compiled with {version} failed", error)
    assert "a wrong answer" in error
    assert "pip install" in error
    assert cached() == []


def test_the_switch_chooses_plain_numba_over_the_workers_and_the_cache(run):
    assert run(FIELDS_MOVED) == [[3, 8], []]
    assert run(FIELDS_MOVED, LIFELOOM_PLAIN_NUMBA="1") == [[3, 2], []]


def test_plain_numba_with_its_compiler_turned_off_is_a_clear_error(run):
    error, _ = run("", LIFELOOM_PLAIN_NUMBA="1", NUMBA_DISABLE_JIT="1")
    assert error.endswith("unset NUMBA_DISABLE_JIT")
