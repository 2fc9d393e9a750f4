"""What a workspace counts as unsaved, and which files it refuses to replace."""

import random
from pathlib import Path

import pytest
from oracle import live

from lifeloom import World
from lifeloom.api.queries import as_pattern_data
from lifeloom.app.model import gestures, undo
from lifeloom.app.model.disk import FileChanged
from lifeloom.app.model.opening import open_in, source_reader
from lifeloom.app.model.tools import Kit
from lifeloom.app.model.workspace import Workspace
from lifeloom.formats.registry import format_of

FILE, RLE = Path("mine.rle"), format_of("mine.rle")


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
            gestures.press(workspace, Kit(), (step, 0))
            drawings.add((workspace.world.generation, frozenset(live(workspace.world))))
        elif action == "run":
            workspace.advance(2)
        elif action == "back":
            workspace.go_to(rng.randint(0, workspace.world.generation))
        elif action == "bring back" and workspace.other_unsaved():
            workspace.bring_back(rng.choice(workspace.other_unsaved()).revision)
        elif action == "save":
            workspace.save(Path(f"{step}.rle"), RLE)
            drawings.discard((workspace.start, frozenset(live(World(workspace.design())))))
        designs = [*workspace.other_unsaved(), workspace.present_design()]
        assert drawings <= {
            (each.pattern.generation, frozenset(live(World(each.pattern))))
            for each in designs
            if each.revision in workspace.unsaved_revisions()
        }


def test_a_saved_design_is_unsaved_again_if_its_file_changes_after_an_edit_in_mid_run():
    workspace = Workspace(as_pattern_data(World()))
    gestures.press(workspace, Kit(), (0, 0))
    workspace.save(FILE, RLE)
    workspace.advance(1)
    gestures.press(workspace, Kit(), (5, 5))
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
