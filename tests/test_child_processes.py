"""The Python processes that lifeloom starts import none of the user's files, and start no more."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

# A failure must not start processes without end, so each file stops at the second level.
NOTE_THE_IMPORT = """
import os
with open(os.environ["IMPORT_LOG"], "a") as log:
    print(__name__, file=log)
os.environ["DEPTH"] = str(int(os.environ.get("DEPTH", 0)) + 1)
if int(os.environ["DEPTH"]) > 2:
    os._exit(1)
"""
ONE_WORKER = "from lifeloom.jit import worker_pool; worker_pool.cores = lambda: 1\n"
LOOP = "from lifeloom.jit import compiled\n@compiled\ndef double(n): return 2 * n\n"


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def run(*arguments, python_path=()):
    """Run Python with an empty cache. Return its result, and the user's modules that were imported."""
    log = Path("imports.txt").absolute()
    log.touch()
    folders = [*python_path, *filter(None, [os.environ.get("PYTHONPATH")])]
    variables = {
        "IMPORT_LOG": str(log),
        "LIFELOOM_CACHE": "cache",
        "PYTHONPATH": os.pathsep.join(folders),
    }
    done = subprocess.run(
        [sys.executable, *arguments],
        capture_output=True,
        text=True,
        env=os.environ | variables,
        timeout=200,
    )
    assert done.returncode == 0, done.stderr
    return done, log.read_text().split()


def test_a_worker_imports_nothing_from_the_script_s_folder_or_the_current_one():
    step = "import lifeloom; w = lifeloom.World(size=3); w.step(); print(w.generation)"
    write("scripts/timeit.py", NOTE_THE_IMPORT + ONE_WORKER + step)
    write("numba.py", NOTE_THE_IMPORT)
    done, imported = run("scripts/timeit.py", python_path=[str(Path.cwd())])
    assert (done.stdout, done.stderr, imported) == ("1\n", "", ["__main__"])


def test_a_worker_imports_the_module_to_compile_and_installed_packages_but_not_their_neighbours():
    write("own_loops.py", "import installed\n" + LOOP)
    write("timeit.py", NOTE_THE_IMPORT)
    write("installed/__init__.py", "")
    write("installed-1.0.dist-info/RECORD", "installed/__init__.py,,\n")
    done, imported = run("-c", ONE_WORKER + "import own_loops; print(own_loops.double(21))")
    assert (done.stdout, done.stderr, imported) == ("42\n", "", [])


def test_a_worker_starts_no_worker_for_a_module_that_calls_a_loop_when_imported():
    write("eager.py", NOTE_THE_IMPORT + ONE_WORKER + LOOP + "print(double(21))")
    done, imported = run("-c", "import eager")
    assert (done.stdout, imported) == ("42\n", ["eager", "eager"])
    assert "must not call one when imported" in done.stderr


def test_the_process_that_tries_the_display_imports_nothing_from_the_current_folder():
    pytest.importorskip("PySide6.QtGui", exc_type=ImportError)
    write("shiboken6.py", NOTE_THE_IMPORT)
    probe = "from lifeloom.app.display import Probe\nwith Probe() as probe: print(probe.display)"
    done, imported = run("-c", probe, python_path=["."])
    assert ("Qt is not installed" in done.stdout, imported) == (False, [])
    assert "could not start" not in done.stdout
