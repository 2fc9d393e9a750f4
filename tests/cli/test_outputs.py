"""Outputs that cannot be written: bad names, failing disks, and pipes whose reader has gone.

Windows' rules for names need no Windows to be tested. Its errors are raised here by stand-ins, and
`test_processes.py` meets the real ones.
"""

import errno
import io
import os
import shutil
import sys
from pathlib import Path

import pytest
from oracle import Oracle, live

from lifeloom import CustomLifeException, World, load, loads
from lifeloom.cli import census
from lifeloom.runtime import files

COMMANDS = [
    ("run glider -o", ".rle"),
    ("run glider --every 1 --csv -o", ".rle"),
    ("run glider --until-settled --plot", ".png"),
    ("convert glider", ".rle"),
    ("render glider -o", ".png"),
    ("render glider -o", ".gif"),
    ("census --soups 1e12 --checkpoint", ".json"),
]
WINDOWS_PIPE = r"\\.\pipe\lifeloom-test"


@pytest.fixture
def windows(monkeypatch):
    """Apply Windows' rules for names and pipes on any system."""
    monkeypatch.setattr(files, "_ON_WINDOWS", True)


@pytest.fixture
def no_work(monkeypatch):
    """Fail the test if a world is stepped, or a census is started."""
    for owner, name in ((World, "step"), (World, "outcome"), (census, "census")):
        monkeypatch.setattr(owner, name, lambda *_, **__: pytest.fail("the work began"))


@pytest.fixture
def refuse_names(monkeypatch):
    """Make the file system fail to create, or rename to, the names for which a function is true."""
    touch, replace = Path.touch, Path.replace

    def refuse(is_bad, number):
        def checked(path):
            if is_bad(Path(path).name):
                raise OSError(number, os.strerror(number), str(path))
            return path

        monkeypatch.setattr(Path, "touch", lambda path, **options: touch(checked(path), **options))
        monkeypatch.setattr(Path, "replace", lambda path, to: replace(path, checked(to)))

    return refuse


class FailingFile(io.FileIO):
    """An open file or pipe on which every write fails with an error number, until that is set to 0."""

    def __init__(self, file, number):
        super().__init__(file, "w")
        self.number = number

    def write(self, data):
        if self.number:
            raise OSError(self.number, os.strerror(self.number))
        return super().write(data)


def file_names():
    return sorted(path.name for path in Path().iterdir())


def glider_after(generations):
    oracle = Oracle.of(live(load("glider")))
    for _ in range(generations):
        oracle.step()
    return set(oracle.cells)


@pytest.mark.parametrize(("command", "extension"), COMMANDS)
@pytest.mark.parametrize(
    ("stem", "reason"),
    [("a?", "contain '?'"), ("at 12:30", "contain ':'"), ("nul", "NUL"), ("n" * 300, "too long")],
    ids=["wildcard", "colon", "device", "long"],
)
def test_every_command_refuses_a_bad_name_before_it_works(
    cli, windows, no_work, command, extension, stem, reason
):
    status, output, error = cli(*command.split(), stem + extension)
    assert (status, output, reason in error, file_names()) == (1, "", True, [])


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        *((f"ab{character}c.rle", "cannot contain") for character in '<>:"|?*\t\x1f'),
        ("kept.rle:hidden", "cannot contain ':'"),
        ("kept.rle.", "end with a dot"),
        ("kept.rle ", "end with a dot or a space"),
        ("con.rle", "CON is reserved"),
        ("Aux.tar.gz", "AUX is reserved"),
        ("nul .rle", "NUL is reserved"),
        ("prn.rle", "PRN is reserved"),
        ("com1.rle", "COM1 is reserved"),
        ("lpt².rle", "LPT² is reserved"),
        ("conout$.rle", "CONOUT$ is reserved"),
    ],
)
def test_the_library_refuses_names_that_windows_forbids_or_changes(windows, name, reason):
    Path("kept.rle").write_text("3o!")
    with pytest.raises(CustomLifeException) as refusal:
        load("glider").save(name, format="rle")
    assert reason in str(refusal.value)
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("kept.rle", "3o!")]


@pytest.mark.parametrize(
    "name", ["console.rle", "com10.rle", "a.nul.rle", ".rle", " a b.rle", "[#1] é生 $&'(=).rle"]
)
def test_names_that_only_look_bad_are_saved(cli, windows, name):
    assert cli("run", "glider", "--format", "rle", "-o", Path(name).absolute())[0] == 0
    assert (file_names(), set(live(load(name)))) == ([name], glider_after(1))


@pytest.mark.skipif(sys.platform != "linux", reason="these are the limits of Linux")
def test_linux_allows_any_name_of_255_bytes_and_no_more(cli):
    for name in ("n" * 251 + ".rle", "生" * 83 + "ab.rle", "nul.a?:b.rle"):
        assert cli("run", "glider", "-o", name)[0] == 0
        Path(name).unlink()
    for name in ("n" * 252 + ".rle", "生" * 84 + ".rle"):
        status, _, error = cli("run", "glider", "-o", name)
        assert (status, "too long" in error, file_names()) == (1, True, [])


def test_the_null_device_takes_a_result(cli):
    assert (cli("run", "glider", "--format", "rle", "-o", os.devnull)[0], file_names()) == (0, [])


def test_a_name_that_only_the_disk_forbids_is_refused_before_the_work(cli, no_work, refuse_names):
    refuse_names(lambda name: "=" in name, errno.EINVAL)
    status, _, error = cli("run", "glider", "-o", "a=1.rle")
    assert (status, "cannot write a=1.rle" in error, file_names()) == (1, True, [])


@pytest.mark.parametrize("number", [errno.ENOENT, errno.EINVAL])
def test_windows_errors_for_a_long_path_are_explained(cli, windows, no_work, refuse_names, number):
    refuse_names(lambda name: len(name) > 40, number)
    status, _, error = cli("run", "glider", "-o", "n" * 37 + ".rle")
    assert (status, "path is too long" in error) == (1, True)


def test_a_rescue_does_not_depend_on_the_name_that_failed(cli, refuse_names):
    refuse_names(lambda name: name.startswith("banned"), errno.EINVAL)
    status, _, error = cli("run", "glider", "-g", 7, "-o", "banned.rle")
    assert (status, file_names()) == (1, ["lifeloom.rescued-1.mc"])
    assert "generation 7 is saved as lifeloom.rescued-1.mc" in error
    assert set(live(load("lifeloom.rescued-1.mc"))) == glider_after(7)


@pytest.mark.parametrize(
    ("fate", "rescued"),
    [
        ("removed", "out.rescued-1.mc"),
        pytest.param(
            "a link to a name that is too long",
            "*.rescued-1.mc",
            marks=pytest.mark.skipif(os.name != "posix", reason="needs symbolic links"),
        ),
    ],
)
def test_a_run_outlives_its_folder(cli, monkeypatch, fate, rescued):
    Path("runs").mkdir()
    step = World.step

    def step_and_spoil(*arguments):
        step(*arguments)
        shutil.rmtree("runs")
        if fate != "removed":  # then even asking whether the output exists is an error
            Path("runs").symlink_to("n" * 300)

    monkeypatch.setattr(World, "step", step_and_spoil)
    assert cli("run", "glider", "-g", 7, "-o", "runs/out.rle")[0] == 1
    (path,) = Path().glob(rescued)
    assert set(live(load(path))) == glider_after(7)


@pytest.fixture
def with_failing_output(cli, monkeypatch):
    """Run a command whose standard output is a file or a descriptor that fails with an error number."""

    def run(command, file, number):
        raw = FailingFile(file, number)
        with io.TextIOWrapper(io.BufferedWriter(raw)) as stream, monkeypatch.context() as patch:
            patch.setattr(sys, "stdout", stream)
            status, _, error = cli(*command.split())
            raw.number = 0
        return status, error

    return run


@pytest.mark.parametrize(
    "command", ["run glider -o -", "run --random 300 -o -", "convert glider -", "patterns"]
)
def test_windows_error_for_a_closed_pipe_ends_it_quietly(windows, with_failing_output, command):
    reader, writer = os.pipe()
    os.close(reader)
    status, error = with_failing_output(command, writer, errno.EINVAL)
    assert (status, "error" in error, file_names()) == (141, False, [])


@pytest.mark.parametrize("number", [errno.EINVAL, errno.ENOSPC])
def test_a_failing_disk_is_not_taken_for_a_closed_pipe(windows, with_failing_output, number):
    status, error = with_failing_output("run glider -g 7 -o -", "redirected", number)
    assert (status, "cannot write the result" in error) == (1, True)
    assert set(live(load("lifeloom.rescued-1.mc"))) == glider_after(7)


@pytest.mark.parametrize("options", ["", "--json"])
def test_a_search_s_result_that_the_disk_refuses_is_printed(with_failing_output, options):
    command = f"search still-life --cells 5 --threads 1 {options}"
    status, error = with_failing_output(command, "redirected", errno.ENOSPC)
    rle = error.partition("This result could not be saved:")[2].partition("lifeloom: error")[0]
    assert (status, loads(rle).outcome().apgcode) == (1, "xs5_253")


@pytest.mark.parametrize(
    ("failing", "status", "left"), [("write", 141, []), ("open", 1, ["lifeloom.rescued-1.mc"])]
)
def test_a_named_pipe_on_windows_that_is_closed_or_busy(
    cli, windows, monkeypatch, failing, status, left
):
    real_open = Path.open

    def open_pipe(path, *arguments, **options):
        if str(path) != WINDOWS_PIPE:
            return real_open(path, *arguments, **options)
        if failing == "open":
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL), WINDOWS_PIPE)
        return FailingFile(os.devnull, errno.EINVAL)

    monkeypatch.setattr(Path, "open", open_pipe)
    assert cli("run", "glider", "--format", "rle", "-o", WINDOWS_PIPE)[0] == status
    assert file_names() == left


@pytest.mark.skipif(os.name != "nt", reason="needs the named pipes of Windows")
def test_a_named_pipe_on_windows_is_written_in_place(cli):
    import _winapi

    name = f"{WINDOWS_PIPE}-{os.getpid()}"
    pipe = _winapi.CreateNamedPipe(name, _winapi.PIPE_ACCESS_INBOUND, 0, 1, 2**16, 2**16, 0, 0)
    try:
        assert cli("convert", "glider", name, "--format", "rle")[0] == 0
        assert _winapi.ReadFile(pipe, 2**16)[0].decode() == load("glider").dumps()
    finally:
        _winapi.CloseHandle(pipe)
