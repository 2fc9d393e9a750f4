"""What a person sees in a script, at a prompt and in a notebook."""

import io
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import sample_loops
from PIL import Image
from rich.text import Text

import lifeloom
from lifeloom import Grid, World, jit
from lifeloom.jit import worker_pool
from lifeloom.jit.loop import COMPILING_MESSAGE


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_world_or_a_grid_is_saved_as_a_picture():
    for subject in (lifeloom.load("glider"), Grid(5, seed=1)):
        subject.save("w.PNG")
        with Image.open("w.PNG") as saved:
            assert (saved.format, saved.tobytes()) == ("PNG", lifeloom.picture(subject).tobytes())


def test_show_prints_text_where_there_is_no_terminal(capsys):
    glider = lifeloom.load("glider")
    glider.show()
    assert capsys.readouterr().out == f"-*-\n--*\n***\n{glider!r}\n"
    World.from_cells([(0, 0), (2**40 - 1, 0)]).show()
    row, words = capsys.readouterr().out.splitlines()
    assert (row[0], row[-1], row.count("*"), len(row) <= 200) == ("*", "*", 2, True)
    assert " at 1:" in words


def test_show_draws_two_cells_to_a_character_in_a_terminal(monkeypatch):
    monkeypatch.setattr(sys, "stdout", screen := Terminal())
    lifeloom.load("glider").show()
    assert Text.from_ansi(screen.getvalue()).plain.split("\n")[:2] == [" ▀▄", "▀▀▀"]


@pytest.mark.parametrize("at_a_prompt", [False, True])
def test_a_slow_compile_shows_a_passing_line_only_at_a_prompt(at_a_prompt, monkeypatch):
    monkeypatch.setattr(sys, "stderr", screen := Terminal())
    monkeypatch.setattr(worker_pool, "wait", lambda *_: SimpleNamespace(done=set()))
    monkeypatch.setattr(worker_pool, "PRECOMPILED_CALLS", Path(os.devnull))
    monkeypatch.setenv("LIFELOOM_CACHE", "cache")
    monkeypatch.delattr(sys, "ps1", raising=False)
    if at_a_prompt:
        monkeypatch.setattr(sys, "ps1", ">>> ", raising=False)
    assert jit.compiled(sample_loops.echo.function)(1) == 1
    line = COMPILING_MESSAGE * at_a_prompt
    assert screen.getvalue() == line + "\b \b" * len(line)
