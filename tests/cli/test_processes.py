"""The installed command, with real pipes, terminals, signals and displays."""

import os
import pty
import select
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from lifeloom import load

COMMAND = Path(sys.executable).with_name("lifeloom")
NO_DISPLAY = {
    name: value
    for name, value in os.environ.items()
    if name not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
}


@contextmanager
def running(*arguments, **keywords):
    with subprocess.Popen(arguments, **keywords) as process:
        try:
            yield process
        finally:
            process.kill()


def on_a_terminal(arguments, awaited):
    """Run until some text shows, then press Ctrl-C. Gives the status, and all that was shown."""
    ours, theirs = pty.openpty()
    environment = NO_DISPLAY | {
        "TERM": "xterm-256color",
        "COLORTERM": "truecolor",
        "COLUMNS": "100",
        "LINES": "30",
    }
    with running(COMMAND, *arguments, stdout=theirs, stderr=theirs, env=environment) as process:
        shown, deadline, pressed = b"", time.monotonic() + 90, False
        while time.monotonic() < deadline and (
            process.poll() is None or select.select([ours], [], [], 0)[0]
        ):
            if select.select([ours], [], [], 0.05)[0]:
                shown += os.read(ours, 2**16)
            if awaited.encode() in shown and not pressed:
                process.send_signal(signal.SIGINT)
                pressed = True
    os.close(ours)
    os.close(theirs)
    return process.returncode, shown.decode(errors="replace")


def test_help_imports_nothing_heavy(python):
    code = (
        "import sys, lifeloom.cli\n"
        "try: lifeloom.cli.main(['--help'])\n"
        "except SystemExit: print({'numpy', 'numba', 'rich'} & set(sys.modules))"
    )
    assert python(code).endswith("set()")


def test_a_long_run_shows_progress_and_answers_ctrl_c():
    status, shown = on_a_terminal(["run", "--random", "3000", "-g", "1e9"], "Running")
    assert status == 130
    assert "interrupted at generation" in shown
    assert "Traceback" not in shown


@pytest.mark.parametrize(
    "arguments", [["run", "pulsar", "--watch", "--aging"], ["pulsar", "aging"]]
)
def test_playing_in_the_terminal_shows_ages(arguments):
    status, shown = on_a_terminal(arguments, "generation 3")
    assert status == 130
    assert "255;240;110" in shown  # the colour of a newborn
    assert ("no display" in shown) == (arguments[0] != "run")


@pytest.mark.parametrize("display", [{}, {"QT_QPA_PLATFORM": "no-such-platform"}])
def test_with_no_display_and_no_terminal_it_prints_generation_100(display):
    done = subprocess.run(
        [COMMAND, "acorn"], capture_output=True, text=True, env=NO_DISPLAY | display
    )
    world = load("acorn")
    world.step(100)
    assert (done.returncode, done.stdout) == (0, f"{world}\n")
    assert "no display" in done.stderr or "Qt lacks" in done.stderr


def test_a_missing_library_is_named():
    Path("PySide6").mkdir()
    Path("PySide6/__init__.py").write_text(
        "raise ImportError('libEGL.so.1: cannot open shared object file')"
    )
    environment = NO_DISPLAY | {"QT_QPA_PLATFORM": "offscreen", "PYTHONPATH": str(Path.cwd())}
    error = subprocess.run(
        [COMMAND, "block"], capture_output=True, text=True, env=environment
    ).stderr
    assert "libEGL.so.1" in error
    assert "apt-get install libegl1" in error


def test_a_closed_pipe_ends_it_quietly():
    with running(
        COMMAND, "convert", "--random", "2000", "-", stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert process.wait() == 141
        assert b"Error" not in process.stderr.read()


def test_a_killed_census_resumes():
    census = [COMMAND, "census", "--seed", "kill", "--json", "--threads", "1"]
    with running(*census, "--soups", "1e9", "--checkpoint", "saved.json") as process:
        while process.poll() is None and not (
            Path("saved.json").exists() and "xs4_33" in Path("saved.json").read_text()
        ):
            time.sleep(0.05)
    soups = str(int(Path("saved.json").read_text().split('"soups": ')[1].split(",")[0]) + 1500)
    resumed = subprocess.check_output([*census, "--soups", soups, "--checkpoint", "saved.json"])
    assert resumed == subprocess.check_output([*census[:-2], "--soups", soups])


@pytest.mark.parametrize("renderer", ["raster", "opengl", "auto"])
def test_the_window_opens_on_a_real_display(program, renderer):
    from PIL import ImageGrab

    xdotool = program("xdotool")
    with running(
        program("Xvfb"),
        "-displayfd",
        "1",
        "-screen",
        "0",
        "1280x800x24",
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        display = ":" + server.stdout.readline().strip()
        environment = NO_DISPLAY | {"DISPLAY": display, "XDG_CONFIG_HOME": str(Path.cwd())}
        with running(COMMAND, "pulsar", "aging", "--renderer", renderer, env=environment) as window:
            subprocess.run(
                [xdotool, "search", "--sync", "--name", "Pulsar.*lifeloom"],
                env=environment,
                check=True,
                timeout=90,
            )
            newborn, deadline = 0, time.monotonic() + 30
            while newborn < 4000 and time.monotonic() < deadline:  # more than the legend has
                colours = ImageGrab.grab(xdisplay=display).getcolors(2**24)
                newborn = sum(
                    count
                    for count, colour in colours
                    if colour in ((226, 176, 10), (255, 240, 110))
                )
            assert newborn >= 4000
            window.send_signal(signal.SIGINT)
            assert window.wait(30) == 130
        server.terminate()
        server.wait()
