"""The installed command, with real pipes, terminals, signals and displays."""

import json
import os
import re
import select
import signal
import subprocess
import sys
import sysconfig
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from PIL import ImageGrab

from lifeloom import World, load
from lifeloom.render.palette import THEMES

COMMAND = Path(sysconfig.get_path("scripts"), "lifeloom")
DEADLINE_SECONDS = 200
"""How long to wait for an event before failing. It allows for a first compile on a busy machine."""
NO_DISPLAY = {
    name: value
    for name, value in os.environ.items()
    if name not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
}
ENDLESS_SOUP = ["--random", "1000", "--seed", "1", "--wrap", "--rule", "B2/S", "-g", "1e15"]
"""The options of a run that cannot end before a test stops it, however late that is."""

needs_linux = pytest.mark.skipif(
    sys.platform != "linux", reason="needs Linux, where the environment names the display"
)


@contextmanager
def running(*arguments, **keywords):
    with subprocess.Popen(arguments, **keywords) as process:
        try:
            yield process
        finally:
            process.kill()


def completed(*arguments, encoding="utf-8", **variables):
    """Run the command to its end, with no display and with these environment variables."""
    return subprocess.run(
        [COMMAND, *arguments],
        capture_output=True,
        encoding=encoding,
        env=NO_DISPLAY | variables,
        timeout=DEADLINE_SECONDS,
    )


def shell(line):
    environment = NO_DISPLAY | {"PATH": f"{COMMAND.parent}:{os.environ['PATH']}"}
    return subprocess.run(
        line, shell=True, capture_output=True, text=True, env=environment, timeout=DEADLINE_SECONDS
    )


def this_folder_first():
    """A value of PYTHONPATH under which a test's own modules hide the installed ones."""
    return os.pathsep.join([str(Path.cwd()), os.environ.get("PYTHONPATH", "")])


def read_before(deadline, descriptor):
    """Wait for the next bytes of a pipe or a terminal. There are none once its writers have ended."""
    left = deadline - time.monotonic()
    assert left > 0 and select.select([descriptor], [], [], left)[0], "the deadline has passed"
    with suppress(OSError):  # this is how Linux reports the end of a terminal
        return os.read(descriptor, 2**16)
    return b""


@contextmanager
def not_ignored(number):
    """Let new processes receive a signal that this one ignores, as it does SIGHUP under nohup."""
    handler = signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(number, handler)


def on_a_terminal(arguments, awaited, stop=signal.SIGINT, **variables):
    """Run until a regular expression shows, then send a signal. Gives the status, and all that showed."""
    environment = NO_DISPLAY | {
        "TERM": "xterm-256color",
        "COLORTERM": "truecolor",
        "COLUMNS": "100",
        "LINES": "30",
        **variables,
    }
    shown, deadline, sent = b"", time.monotonic() + DEADLINE_SECONDS, False
    ours, theirs = os.openpty()
    with (
        os.fdopen(ours) as screen,
        not_ignored(stop),
        running(COMMAND, *arguments, stdout=theirs, stderr=theirs, env=environment) as process,
    ):
        os.close(theirs)
        while more := read_before(deadline, screen.fileno()):
            shown += more
            if not sent and re.search(awaited.encode(), shown):
                process.send_signal(stop)
                sent = True
        return process.wait(DEADLINE_SECONDS), shown.decode(errors="replace")


def test_help_imports_nothing_heavy(python):
    code = (
        "import sys, lifeloom.cli\n"
        "try: lifeloom.cli.main(['--help'])\n"
        "except SystemExit: print({'numpy', 'numba', 'rich'} & set(sys.modules))"
    )
    assert python(code).endswith("set()")


@pytest.mark.posix
def test_a_long_run_shows_progress_and_answers_ctrl_c():
    status, shown = on_a_terminal(["run", *ENDLESS_SOUP], "Running")
    assert status == 130
    assert "interrupted at generation" in shown
    assert "Traceback" not in shown


@pytest.mark.posix
@pytest.mark.parametrize(
    ("name", "command", "rescued"),
    [
        ("SIGINT", "run -o out.rle", "out.rescued-1.mc"),
        ("SIGTERM", "run -o out.xml.gz --aging", "out.rescued-1.json"),
        ("SIGHUP", "render -o out.png", "out.rescued-1.mc"),
    ],
)
def test_a_stopped_run_saves_the_generation_reached(name, command, rescued):
    stop = signal.Signals[name]
    status, shown = on_a_terminal([*command.split(), *ENDLESS_SOUP], "%", stop)
    assert (status, list(Path().iterdir())) == (128 + stop, [Path(rescued)])
    assert f"is saved as {rescued}" in shown
    saved = load(rescued)
    world = World.random(1000, seed=1, wrap=True, rule="B2/S", max_age=saved.max_age)
    world.step(saved.generation)
    assert (saved.generation > 0, saved.max_age) == (True, 100 if "aging" in command else None)
    assert (saved.to_array() == world.to_array()).all()


def test_a_stopped_identify_prints_what_it_had_finished(python):
    printed = python(
        "import io, signal, sys, lifeloom.cli\n"
        "class Stopping(io.BytesIO):\n"
        "    def read(self, *_): signal.raise_signal(signal.SIGTERM)\n"
        "sys.stdin = io.TextIOWrapper(Stopping())\n"
        "print(lifeloom.cli.main(['identify', 'glider', '-', 'block']))"
    )
    assert (printed.split()[-1], "xq4_153" in printed, "xs4_33" in printed) == ("143", True, False)


@pytest.mark.posix
def test_playing_in_an_ascii_terminal():
    arguments = ["run", "block", "--watch", "--aging"]
    status, shown = on_a_terminal(arguments, "generation [1-9]", PYTHONIOENCODING="ascii")
    assert (status, "#" in shown, "\\u25" in shown) == (130, True, False)


@pytest.mark.posix
@pytest.mark.parametrize(
    "arguments",
    [["run", "pulsar", "--watch", "--aging"], pytest.param(["pulsar", "aging"], marks=needs_linux)],
)
def test_playing_in_the_terminal_shows_ages(arguments):
    status, shown = on_a_terminal(arguments, "generation [1-9]")  # a late frame may be skipped
    assert status == 130
    assert "255;240;110" in shown  # the colour of a newborn
    assert ("no display" in shown) == (arguments[0] != "run")


@pytest.mark.parametrize(
    "display", [pytest.param({}, marks=needs_linux), {"QT_QPA_PLATFORM": "no-such-platform"}]
)
def test_with_no_display_and_no_terminal_it_prints_generation_100(display):
    done = completed("acorn", **display)
    world = load("acorn")
    world.step(100)
    assert (done.returncode, done.stdout) == (0, f"{world}\n")
    assert any(why in done.stderr for why in ("no display", "Qt lacks", "Qt is not installed"))


@needs_linux
def test_a_missing_library_is_named():
    Path("PySide6").mkdir()
    Path("PySide6/__init__.py").write_text(
        "raise ImportError('libEGL.so.1: cannot open shared object file')"
    )
    error = completed("block", QT_QPA_PLATFORM="offscreen", PYTHONPATH=this_folder_first()).stderr
    assert "libEGL.so.1" in error
    assert "apt-get install libegl1" in error


def test_without_qt_it_says_so_and_still_runs():
    Path("sitecustomize.py").write_text("import sys; sys.modules['PySide6'] = None")
    done = completed("block", QT_QPA_PLATFORM="offscreen", PYTHONPATH=this_folder_first())
    assert (done.returncode, done.stdout) == (0, "**\n**\n")
    assert "Qt is not installed" in done.stderr


@pytest.mark.posix
def test_standard_output_by_name_is_written_in_place():
    convert = "lifeloom convert glider /dev/stdout --format rle"
    shell(f"{{ echo 1; {convert}; echo 2; }} > log; {convert} >> log")
    glider = load("glider").dumps()
    assert Path("log").read_text() == f"1\n{glider}2\n{glider}"


@pytest.mark.posix
@pytest.mark.parametrize(
    ("command", "status", "output", "error"),
    [
        ("run --random 999 --rule B2/S -g 1e15 >&-", 1, "", "standard output is closed"),
        ("patterns >&-", 1, "", "cannot write the result"),
        ("run block -o out.rle >&-", 0, "", "generation 1"),
        ("run block 2>&-", 0, "**\n**\n", ""),
        ("run block 2</dev/null", 0, "**\n**\n", ""),
        ("run missing 2>&-", 1, "", ""),
        ("run 2</dev/null", 2, "", ""),
        ("--help 1</dev/null", 0, "", ""),
    ],
)
def test_closed_and_failing_streams(command, status, output, error):
    done = shell(f"lifeloom {command}")
    assert (done.returncode, done.stdout, error in done.stderr) == (status, output, True)
    assert "Error" not in done.stderr


@pytest.mark.parametrize(("encoding", "name"), [("ascii", r"\xe9\u751f"), ("cp1252", r"é\u751f")])
def test_characters_that_the_output_lacks_are_escaped(encoding, name):
    load("block").save("é生.rle")
    done = completed("identify", "é生.rle", encoding=encoding, PYTHONIOENCODING=encoding)
    assert (done.returncode, done.stdout.splitlines()[1].split()[0]) == (0, f"{name}.rle")


def test_it_compiles_even_if_numba_is_told_not_to():
    done = completed(
        "run", "glider", "-g", "4", "--json", NUMBA_DISABLE_JIT="1", LIFELOOM_CACHE="cache"
    )
    assert json.loads(done.stdout)["bounding_box"] == [1, 1, 3, 3]
    assert "compiling" in done.stderr


@pytest.mark.parametrize(
    "command",
    [
        "run --random 300 --format rle -o -",
        pytest.param("run --random 300 --format rle -o /dev/stdout", marks=pytest.mark.posix),
        "run glider -o -",
        "run glider -g 9 --csv -o out.rle",
        "patterns",
    ],
)
def test_a_closed_pipe_ends_it_quietly(command):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        done = subprocess.run(
            [COMMAND, *command.split()],
            stdout=pipe,
            stderr=subprocess.PIPE,
            timeout=DEADLINE_SECONDS,
        )
    assert (done.returncode, b"error" in done.stderr.lower()) == (141, False)
    assert list(Path().iterdir()) == []


def test_a_killed_census_resumes(python):
    python(  # `os._exit` ends the process as a kill does, with no last save
        "import json, os, pathlib, lifeloom\n"
        "def die_once_saved(_):\n"
        "    if json.loads(pathlib.Path('saved.json').read_text())['soups']: os._exit(0)\n"
        "lifeloom.census(10**9, 'kill', 1, checkpoint='saved.json', progress=die_once_saved)"
    )
    saved = json.loads(Path("saved.json").read_text())["soups"]
    census = ["census", "--seed", "kill", "--json", "--soups", str(saved + 1500)]
    resumed = completed(*census, "--threads", "1", "--checkpoint", "saved.json").stdout
    assert saved > 0
    assert json.loads(resumed) == json.loads(completed(*census).stdout)


@contextmanager
def x_server(xvfb):
    """Start an X server, and give the name of its display."""
    # By default the server restarts when its last client leaves, and may refuse the next one meanwhile.
    options = ["-noreset", "-displayfd", "1", "-screen", "0", "1280x800x24"]
    with running(xvfb, *options, stdout=subprocess.PIPE) as server:
        number, deadline = b"", time.monotonic() + DEADLINE_SECONDS
        while not number.endswith(b"\n"):
            more = read_before(deadline, server.stdout.fileno())
            assert more, "the X server did not start"
            number += more
        yield f":{int(number)}"
        server.terminate()
        server.wait(DEADLINE_SECONDS)


def newborn_pixels(display):
    """The number of pixels on a display that have a newborn cell's colour, in either theme."""
    colours = ImageGrab.grab(xdisplay=display).getcolors(2**16)
    newborn = {THEMES[name].ages[0] for name in ("dark", "light")}
    return sum(count for count, colour in colours if colour in newborn)


@needs_linux
@pytest.mark.parametrize("renderer", ["raster", "opengl", "auto"])
def test_the_window_opens_on_a_real_display(program, renderer):
    if not os.environ.get("CI"):
        pytest.importorskip("PySide6.QtWidgets", exc_type=ImportError)
    xdotool = program("xdotool")
    # A spaceship on a torus has newborn cells in view for ever, so a late look finds them too.
    arguments = ["hwss", "aging", "--size", "20", "--wrap", "--renderer", renderer]
    with x_server(program("Xvfb")) as display:
        environment = NO_DISPLAY | {
            "DISPLAY": display,
            "XDG_CONFIG_HOME": str(Path.cwd()),
            "XDG_STATE_HOME": str(Path.cwd()),
        }
        with running(COMMAND, *arguments, env=environment) as window:
            deadline = time.monotonic() + DEADLINE_SECONDS
            while newborn_pixels(display) < 2000:  # more than the legend has
                assert time.monotonic() < deadline
                with pytest.raises(subprocess.TimeoutExpired):
                    window.wait(0.1)  # A look at the screen is costly, and would starve the window.
            subprocess.run(
                [xdotool, "search", "--sync", "--name", "spaceship.*lifeloom"],
                env=environment,
                check=True,
                timeout=DEADLINE_SECONDS,
            )
            window.send_signal(signal.SIGINT)
            assert window.wait(DEADLINE_SECONDS) == 130
