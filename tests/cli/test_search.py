"""`lifeloom search`: its results, its three endings, its outputs and its interruption."""

import json
import os
import select
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from lifeloom import Pattern, World, search

DEADLINE_SECONDS = 200
"""How long to wait for an event before failing. It allows for a first compile on a busy machine."""
MAIN = "import sys, lifeloom.cli; sys.exit(lifeloom.cli.main())"
GLIDER = "bo$2bo$3o!"


def patterns_in(output):
    return [Pattern.loads(text + "!") for text in output.split("!")[:-1]]


def json_lines(output):
    return [json.loads(line) for line in output.splitlines()]


@pytest.fixture
def searching(cli):
    """Runs `lifeloom search` with the words of a line, on one thread."""
    return lambda line: cli("search", *line.split(), "--threads", "1")


def test_a_predecessor_becomes_the_source_in_place_and_in_its_rule(searching):
    status, output, error = searching(f"parent {GLIDER} -g 2 --rule B36/S23")
    [result] = patterns_in(output)
    assert (status, result.after(2)) == (0, Pattern.loads(GLIDER, rule="B36/S23"))
    assert "Found 1 predecessor 2 generations back within 2 cells" in error


def test_a_parent_on_a_torus(searching):
    [result] = patterns_in(searching("parent glider --size 6 --wrap")[1])
    assert result.after(1) == Pattern.load("glider", size=6, wrap=True)


def test_a_parent_of_a_text(searching):
    [result] = patterns_in(searching("parent --text HI --rule B36/S23")[1])
    assert result.after(1) == Pattern.from_text("HI", rule="B36/S23")


def test_the_smallest_results_come_first(searching):
    parents = patterns_in(searching("parent block --smallest -n 2")[1])
    [completion] = patterns_in(searching("complete 2o$obo$2bo! --smallest")[1])
    assert [each.population for each in (*parents, completion)] == [3, 4, 6]
    assert completion.after(1) == completion


@pytest.mark.parametrize(
    ("options", "count", "exhausted"), [("", 9, True), ("-n 2", 2, False), ("-n 20", 9, True)]
)
def test_how_many_results(searching, options, count, exhausted):
    status, output, _ = searching(f"still-life --cells 8 --json {options}")
    *results, end = json_lines(output)
    assert (status, end["status"]) == (0, "found")
    assert (end["results"], end["exhausted"]) == (count, exhausted)
    assert len({Pattern.loads(each["rle"]).canonical() for each in results}) == count


def test_an_oscillator_has_its_period_and_symmetry(searching):
    [result] = patterns_in(searching("oscillator 2 --size 4x4 --symmetry C2")[1])
    assert result.after(2) == result != result.after(1)
    assert result.rotate(2).normalized() == result.normalized()


@pytest.mark.parametrize(
    ("words", "displacement"),
    [("c/4d", (1, 1)), ("(-1,1)c/4 --height 5", (-1, 1)), ("2c/4", (0, -2))],
)
def test_a_ship_moves_at_the_speed_given(searching, words, displacement):
    [ship] = patterns_in(searching(f"ship {words} --width 5")[1])
    assert ship.after(4) == ship.shift(*displacement)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("oscillator 3 --size 4x3", "no oscillator of period 3 in a box of 4 x 3"),
        ("still-life --cells 3", "no strict still life of 3 cells, in the rule B3/S23"),
        ("ship 3c/2 --width 5 --symmetry D2|", "an odd width of at most 5 with symmetry D2|"),
        ("parent o! --margin 0", "within 0 cells of the pattern's bounding box"),
        # Under B/S every cell dies, so nothing that is alive has a parent.
        ("parent o! --rule B/S --orphan", "The pattern is a Garden of Eden."),
    ],
)
def test_proved_absent_names_the_bounds(searching, line, words):
    status, output, error = searching(f"{line} --json")
    [end] = json_lines(output)
    assert (status, end["status"], end["message"]) == (3, "absent", error.splitlines()[-1])
    assert words in error
    assert ("is a Garden of Eden" in error) == ("--orphan" in line)


def test_no_grandparent_does_not_make_a_garden_of_eden(searching):
    status, _, error = searching("parent o! --rule B/S --orphan -g 2")
    assert (status, "is a Garden of Eden" in error) == (3, False)


@pytest.mark.parametrize(
    "line",
    [
        "oscillator 19 --size 14 --timeout 0",
        "oscillator 19 --size 1000 --memory 1M",
        "ship c/7 --width 12 --memory 1K",
    ],
)
def test_giving_up_proves_nothing(searching, line):
    status, output, error = searching(f"{line} --json")
    [end] = json_lines(output)
    assert (status, end["status"], end["exhausted"]) == (4, "gave_up", False)
    assert "Gave up" in error and "It is not known" in error


def test_a_row_search_resumes_from_its_checkpoint(searching):
    line = "ship 2c/4 --width 5 --all --checkpoint saved"
    status, output, error = searching(line)
    assert (status, "there are no more" in error) == (0, True)
    assert searching("ship c/4 --width 5 --checkpoint saved")[0] == 1  # It is another problem's.
    assert searching(line)[:2] == (0, output)


@pytest.mark.parametrize("name", ["out.rle", "out.cells.gz"])
def test_a_checkpoint_s_ships_are_saved_once(searching, name):
    def files(options):
        line = f"ship 2c/4 --width 7 --checkpoint saved -o {name} --json {options}"
        return [each["file"] for each in json_lines(searching(line)[1])[:-1]]

    mine = Path(name.replace(".", "-1.", 1))
    mine.write_text("mine")
    first = files("-n 2")
    assert files("-n 2") == first
    Path(first[0]).unlink()
    more = files("-n 3")
    assert more[:2] == first
    assert sorted(map(str, Path().glob("out*"))) == [str(mine), *more]
    assert (len({Pattern.load(each) for each in more}), mine.read_text()) == (3, "mine")


def test_a_symmetry_may_have_any_letter_case(searching):
    status, _, error = searching("oscillator 2 --size 4x4 --symmetry d4X")
    assert (status, "with symmetry D4x" in error) == (0, True)
    assert searching("ship c/4 --width 5 --symmetry c1")[2] == searching("ship c/4 --width 5")[2]


@pytest.mark.parametrize(
    ("memory", "words"), [("200K", "200 KB"), ("1.5M", "1.5 MB"), ("3G", "3 GB")]
)
def test_memory_is_stated_in_units(searching, memory, words):
    status, _, error = searching(f"parent glider --margin 20000 --memory {memory}")
    assert (status, f"B of memory, and may use {words}" in error) == (4, True)


def test_catalysts_are_found_or_proved_absent(searching):
    status, output, error = searching("catalyst glider --with block,xs7_178c -g 12 --all")
    results = patterns_in(output)
    assert (status, "It is proved that there are no more" in error) == (0, True)
    assert any(each.after(12).outcome().objects == {"xs7_178c": 1} for each in results)
    status, output, error = searching("catalyst glider --with block --count 2 -g 1")
    assert (status, output, "no placement of 2 catalysts (block)" in error) == (3, "", True)


def test_a_result_does_not_replace_a_catalyst(searching):
    Path("mine.rle").write_text("2o$2o!")
    assert searching("catalyst herschel --with eater,mine.rle -o mine.rle")[0] == 1
    assert Path("mine.rle").read_text() == "2o$2o!"


def test_a_rule_is_found_and_a_sample_is_never_a_proof(searching):
    status, output, _ = searching("rule glider --between B3/S23 B38/S238 --json")
    result, _ = json_lines(output)
    assert (status, result["comment"]) == (0, "A spaceship of period 4 and displacement (1, 1)")
    assert result["rule"] in ("B3/S23", "B38/S23", "B3/S238", "B38/S238")
    assert searching("rule block --between Life Life --timeout 0")[0] == 4
    assert "cannot hold" in searching("rule glider -o out.cells")[2]


def test_several_results_replace_no_file(searching):
    Path("out-2.rle.gz").write_text("mine")
    *results, _ = json_lines(searching("still-life --cells 4 -o out.rle.gz --json")[1])
    assert [each["file"] for each in results] == ["out-1.rle.gz", "out-3.rle.gz"]
    assert all(Pattern.load(each["file"]) == Pattern.loads(each["rle"]) for each in results)
    assert Path("out-2.rle.gz").read_text() == "mine"


@pytest.mark.parametrize(
    ("line", "expected_status", "words"),
    [
        ("parent in.rle -o ./in.rle", 1, "would replace SOURCE"),
        ("ship c/4 --width 5 --checkpoint c.rle -o c.rle", 1, "would replace the checkpoint"),
        ("parent in.rle -o missing/out.rle", 1, "no folder"),
        ("parent in.rle -o out.what", 1, "cannot tell a format"),
        ("parent in.rle --rule B36/S23 -o out.cells", 1, "cannot hold"),
        ("parent in.rle --all --format cells", 2, "only RLE"),
        ("parent in.rle --all -n 1", 2, "not allowed with"),
        ("parent in.rle --text HI", 2, "not both"),
        ("parent in.rle --orphan --margin 2", 2, "not allowed with"),
        ("parent", 2, "give a SOURCE"),
        ("ship c/4 --width 5 --rule Life:T9,9", 1, "unbounded plane"),
        ("ship c/4d --width 5 --checkpoint saved", 2, "cannot be resumed"),
        ("ship fast --width 5", 2, "not a speed"),
        ("ship c/0 --width 5", 2, "at least 1"),
        ("ship (2,1)c/6d --width 5", 2, "direction"),
        ("gun", 2, "invalid choice"),
    ],
)
def test_refusals_come_before_the_search(searching, monkeypatch, line, expected_status, words):
    for name in ("predecessors", "spaceships"):
        monkeypatch.setattr(search, name, lambda *_, **__: pytest.fail("the search started"))
    Path("in.rle").write_text(GLIDER)
    status, output, error = searching(f"{line} --json")
    assert (status, output, words in error) == (expected_status, "", True)
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("in.rle", GLIDER)]


def test_a_result_does_not_replace_the_file_on_standard_input(searching, monkeypatch):
    Path("in.rle").write_text(GLIDER)
    with Path("in.rle").open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert searching("parent - -o in.rle")[0] == 1
    assert Path("in.rle").read_text() == GLIDER


def test_aging_must_be_turned_off(searching):
    World(Pattern.load("block"), max_age=5).save("aging.json")
    assert "add --no-aging" in searching("parent aging.json")[2]
    assert searching("parent aging.json --no-aging")[0] == 0


def test_a_result_that_cannot_be_saved_is_printed(searching, monkeypatch):
    def removing_the_folder(*_, **__):
        Path("gone").rmdir()
        yield Pattern.loads(GLIDER)

    Path("gone").mkdir()
    monkeypatch.setattr(search, "oscillators", removing_the_folder)
    status, _, error = searching("oscillator 2 --size 4 -o gone/out.rle")
    assert (status, GLIDER in error) == (1, True)


def test_a_search_that_exhausts_the_machine_s_memory_gives_up_with_its_results(
    searching, monkeypatch
):
    def exhausting(*_, **__):
        yield Pattern.loads(GLIDER)
        raise MemoryError

    monkeypatch.setattr(search, "oscillators", exhausting)
    status, _, error = searching("oscillator 2 --size 4 --all -o out.rle")
    assert (status, "out of memory" in error, "Saved as out-1.rle" in error) == (4, True, True)


def test_a_second_ctrl_c_does_not_cut_short_the_cleanup(searching, monkeypatch):
    def interrupted_twice(*_, **__):
        yield Pattern.loads(GLIDER)
        try:
            signal.raise_signal(signal.SIGINT)
        finally:
            signal.raise_signal(signal.SIGINT)
            Path("cleaned").touch()

    monkeypatch.setattr(search, "oscillators", interrupted_twice)
    with ctrl_c_not_ignored():
        status, output, _ = searching("oscillator 2 --size 4 --all --json -o out.rle")
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    end = json_lines(output)[-1]
    assert (status, end["status"], end["results"]) == (130, "interrupted", 1)
    assert sorted(path.name for path in Path().iterdir()) == ["cleaned", "out-1.rle"]


@contextmanager
def ctrl_c_not_ignored():
    """Let this process and new ones receive SIGINT, which a shell's background job ignores."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def next_bytes(descriptor):
    """Wait for the next bytes of a pipe or a terminal. There are none once its writers have ended."""
    assert select.select([descriptor], [], [], DEADLINE_SECONDS)[0], "the deadline has passed"
    with suppress(OSError):  # This is how Linux reports the end of a terminal.
        return os.read(descriptor, 2**16)
    return b""


def interrupted_after(awaited, line, reader, writer):
    """Run a search that writes to `writer`, and press Ctrl-C once `awaited` has come out of `reader`."""
    command = [sys.executable, "-c", MAIN, "search", *line.split(), "--threads", "1"]
    environment = os.environ | {"TERM": "xterm", "PYTHONIOENCODING": "utf-8"}
    with (
        os.fdopen(reader),
        ctrl_c_not_ignored(),
        subprocess.Popen(command, stdout=writer, stderr=writer, env=environment) as process,
    ):
        try:
            os.close(writer)
            shown = b""
            while awaited.encode() not in shown:
                more = next_bytes(reader)
                assert more, shown
                shown += more
            process.send_signal(signal.SIGINT)
            while more := next_bytes(reader):
                shown += more
            return process.wait(DEADLINE_SECONDS), shown.decode()
        finally:
            process.kill()


@pytest.mark.posix
def test_results_reach_a_pipe_while_the_search_runs():
    status, shown = interrupted_after("!", "parent pulsar --all", *os.pipe())
    results, message = shown.split("lifeloom: interrupted")
    assert (status, "there may be more" in message) == (130, True)
    assert {each.after(1) for each in patterns_in(results)} == {Pattern.load("pulsar")}


@pytest.mark.posix
def test_a_terminal_shows_the_longest_partial_result():
    line = "ship c/19 --width 12 --symmetry D2| --memory 100M --checkpoint saved"
    status, shown = interrupted_after("▄", line, *os.openpty())
    assert (status, Path("saved").exists(), "Traceback" in shown) == (130, True, False)
    assert "Searching for" in shown and "which is not a spaceship" in shown
    assert "Run the same command again to resume." in shown
