import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import settings

import lifeloom
from lifeloom.rules import rule_paths

# A shell that runs the tests in the background has them ignore Ctrl-C, which some of them send.
signal.signal(signal.SIGINT, signal.default_int_handler)
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("PYTEST_QT_API", "pyside6")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "posix: needs fork, named pipes or the like, so skips on Windows"
    )


def pytest_runtest_setup(item):
    if item.get_closest_marker("posix") and os.name != "posix":
        pytest.skip("needs a POSIX system")


def _lacking(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def _qt_loads():
    try:
        import PySide6.QtWidgets  # noqa: F401
    except ImportError:
        return False
    return True


if _qt_loads() or os.environ.get("CI"):
    pytest_plugins = ["pytestqt.plugin"]
else:
    collect_ignore_glob = ["app/test_window*.py"]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def own_rule_folders(tmp_path, monkeypatch):
    """Rule files come from folders of the test's own, and not from the user's or an installed Golly's."""
    monkeypatch.setattr(rule_paths, "user_rule_folder", lambda: tmp_path / "users")
    monkeypatch.setattr(rule_paths, "golly_rule_folders", lambda: [tmp_path / "gollys"])


@pytest.fixture(autouse=True)
def no_signal_timer_is_left():
    """Fails a test that leaves a signal timer set, which would otherwise interrupt some later test."""
    yield
    if hasattr(signal, "setitimer"):
        timers = signal.ITIMER_REAL, signal.ITIMER_VIRTUAL, signal.ITIMER_PROF
        assert [signal.setitimer(timer, 0) for timer in timers] == [(0, 0)] * 3


@pytest.fixture
def ctrl_c_after():
    """Gives a context manager that sends Ctrl-C once lifeloom's code has made so many calls.

    It counts the start of each Python function and the end of each C function in this thread, which is
    where Python handles a real signal. Unlike a timer, a count does not depend on the machine's load.
    """
    source = str(Path(lifeloom.__file__).parent)

    @contextmanager
    def interrupting(calls):
        def count(frame, event, _):
            nonlocal calls
            if event in ("call", "c_return") and frame.f_code.co_filename.startswith(source):
                calls -= 1
                if calls == 0:
                    signal.raise_signal(signal.SIGINT)

        previous = sys.getprofile()
        sys.setprofile(count)
        try:
            yield
        finally:
            sys.setprofile(previous)

    return interrupting


@pytest.fixture
def program():
    """Finds a system program. Without it a test skips, except in CI."""
    return lambda name: shutil.which(name) or _lacking(name)


@pytest.fixture
def python():
    """Runs code in a new interpreter, and gives what it prints."""

    def run(code, **variables):
        done = subprocess.run(
            [sys.executable, "-c", code],
            capture_output=True,
            text=True,
            env=os.environ | variables,
            timeout=200,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run


@pytest.fixture
def cli(capsys):
    """Runs a command in this process, and gives its status, output and error output."""
    from lifeloom.cli import main

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as exit:
            status = exit.code
        return status, *capsys.readouterr()

    return run


def pytest_make_parametrize_id(val, argname):
    """Keep bytes out of tests' names, on which parallel workers must agree: a zip holds the time."""
    return argname if isinstance(val, bytes) else None
