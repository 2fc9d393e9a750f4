"""What a workspace counts as unsaved, and which files it refuses to replace."""

import random
from pathlib import Path

import pytest
from oracle import live

from lifeloom import Box, World, load
from lifeloom.api.queries import as_pattern_data
from lifeloom.app.model import edits, gestures, restarting, undo
from lifeloom.app.model.disk import FileChanged
from lifeloom.app.model.opening import open_in, source_reader
from lifeloom.app.model.saving import NeedsAnotherFile, format_to_save_over
from lifeloom.app.model.selection import Selection
from lifeloom.app.model.tools import ToolOptions
from lifeloom.app.model.workspace import Workspace
from lifeloom.formats.registry import output_format
from lifeloom.model.pattern_data import About
from lifeloom.model.setting import Setting

FILE, RLE = Path("mine.rle"), output_format("mine.rle")


@pytest.mark.parametrize("seed", range(20))
def test_every_drawing_is_saved_or_kept_whatever_the_user_does(seed, monkeypatch):
    """Cells never die under this rule, and each click is new, so a drawing is known by its cells."""
    monkeypatch.setattr(undo, "BUDGET", 1000)  # undo and the way back forget, which must not matter
    rng, workspace = random.Random(seed), Workspace(as_pattern_data(World(rule="B/S012345678")))
    drawings = set()
    for step in range(60):
        action = rng.choice(["click", "click", "run", "run", "back", "bring back", "save"])
        if action == "click":
            drawings.discard((workspace.world.generation, frozenset(live(workspace.world))))
            gestures.press(workspace, ToolOptions(), (step, 0))
            drawings.add((workspace.world.generation, frozenset(live(workspace.world))))
        elif action == "run":
            workspace.advance(2)
        elif action == "back":
            workspace.go_to(rng.randint(0, workspace.world.generation))
        elif action == "bring back" and workspace.other_unsaved():
            workspace.bring_back(rng.choice(workspace.other_unsaved()).revision)
        elif action == "save":
            workspace.save(Path(f"{step}.rle"), RLE)
            drawings.discard(
                (workspace.design_generation, frozenset(live(World(workspace.design()))))
            )
        designs = [*workspace.other_unsaved(), workspace.present_design()]
        assert drawings <= {
            (each.pattern.generation, frozenset(live(World(each.pattern))))
            for each in designs
            if each.revision in workspace.unsaved_revisions()
        }


def test_a_saved_design_is_unsaved_again_if_its_file_changes_after_an_edit_in_mid_run():
    workspace = Workspace(as_pattern_data(World()))
    gestures.press(workspace, ToolOptions(), (0, 0))
    workspace.save(FILE, RLE)
    workspace.advance(1)
    gestures.press(workspace, ToolOptions(), (5, 5))
    assert workspace.other_unsaved() == []
    FILE.write_text("2o!")
    assert [live(World(each.pattern)) for each in workspace.other_unsaved()] == [{(0, 0)}]


def test_a_file_that_changes_while_it_is_read_is_not_replaced():
    def read(hints):
        pattern = source_reader(FILE)(hints)
        FILE.write_text("2o!")
        return pattern

    FILE.write_text("o!")
    workspace = Workspace(as_pattern_data(World()))
    open_in(workspace, read, FILE)
    with pytest.raises(FileChanged):
        workspace.save(FILE, RLE)
    assert FILE.read_text() == "2o!"


def test_a_file_that_changes_while_it_is_written_is_not_replaced():
    workspace = Workspace(as_pattern_data(World()))
    workspace.save(FILE, RLE)
    workspace.poll = lambda _: FILE.write_text("2o!")
    with pytest.raises(FileChanged):
        workspace.save(FILE, RLE)
    assert FILE.read_text() == "2o!"


def opened(name, text):
    path, workspace = Path(name), Workspace(as_pattern_data(World()))
    path.write_text(text)
    open_in(workspace, source_reader(path), path)
    return workspace


def save_over(workspace):
    """Save a workspace in its own file, as Save does if it has no reason to ask."""
    path, stored = workspace.path, workspace.original.pattern
    workspace.save(path, format_to_save_over(path, workspace.design(), stored, workspace.format))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.rle", "!By Ann\nx = 3, y = 1\n3o!"),
        ("a.rle", 'x = 3, y = 1, author = "Ann"\n3o!'),
        ("a.rle", "x = 3, y = 1, h = 40, v = 7\n3o!"),
        ("a.mc", "#C By Ann\n[M2]\n$***$\n4 0 0 0 1\n"),
        ("a.mc", "[M2]\n$***$\n#C By Ann\n4 0 0 0 1\n"),
        ("a.cells", "!Name: Row\n# 2026-12-24\nOOO"),
        ("a.l", "! A row\n4k2h@!\n***"),
        ("a.lif", "#Life 1.05\n#O Ann\n#P 0 0\n***"),
        ("a.l06", "#Life 1.06\n0 0 # the seed\n"),
        ("a.txt", "# By Ann\n-***-\n"),
    ],
)
def test_save_does_not_drop_a_note_or_a_position_that_it_would_not_write(name, text):
    workspace = opened(name, text)
    with pytest.raises(NeedsAnotherFile):
        save_over(workspace)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.rle", "#N Row\n#O Ann\n#Cof 3\n#P 4 5\n#r 23/3\nx = 9, y = 9\n2$3b3o!"),
        ("a.rle", "#CXRLE Pos=-4,9 Gen=7\n#N Row\n#O Ann\nx = 3, y = 1, rule = Life\n3o! of 3"),
        ("a.mc", "[M2] (golly 4.0)\n#R B3/S23\n#G 7\n#N Row\n#O Ann\n#C of 3\n$***$\n4 0 0 0 1\n"),
        ("a.cells", "!Name: Row\n!Author: Ann\n!of 3\nOOO"),
        ("a.lif", "#Life 1.05\n#D Name: Row\n#D Author: Ann\n#D of 3\n#N\n#P -7 2\n***"),
    ],
)
def test_save_keeps_the_notes_position_and_generation_through_edits(name, text):
    workspace = opened(name, text)
    before = load(name)
    workspace.selection = Selection(Box(-20, -20, 40, 40))
    edits.clear_outside(workspace)
    gestures.press(workspace, ToolOptions(), (15, 15))
    edits.reconfigure(workspace, Setting.parse("B36/S23"))
    edits.reconfigure(workspace, Setting())
    save_over(workspace)
    after = load(name)
    assert (live(after), after.generation) == (live(before) | {(15, 15)}, before.generation)
    assert after.about == About("Row", "Ann", ("of 3",))


def test_an_earlier_save_does_not_let_the_next_drop_a_generation():
    workspace = opened("a.cells", "OOO")
    save_over(workspace)
    restarting.set_generation(workspace, 7)
    with pytest.raises(NeedsAnotherFile, match="generation"):
        save_over(workspace)


@pytest.mark.parametrize(("rows", "cells"), [("!", []), ("o!", [(0, 0)])])
def test_a_world_that_has_lost_only_its_notes_is_another_version(rows, cells):
    workspace = opened("a.rle", f"#C Mine\nx = 0, y = 0\n{rows}")
    restarting.clear_world(workspace)
    for cell in cells:
        gestures.press(workspace, ToolOptions(), cell)
    assert workspace.modified and workspace.has_left_saved_design
