"""Unsaved work outlives a crash."""

import shutil
from pathlib import Path

import pytest
from oracle import GLIDER, Oracle, ages, drawn, live
from PySide6.QtCore import QSettings
from rule_files import put, tint, tinted
from window_user import (
    DRAFTS,
    Button,
    answering,
    choosing_design,
    drafts,
    filling_in,
    pressing,
    until,
)

from lifeloom import World, load
from lifeloom.app.views import paths, recovery
from lifeloom.render.palette import THEMES

ROW = drawn("*****")
RELEASED = Path(__file__).parent / "released"
"""Drafts and settings that the window of commit ecf5f99 wrote."""

KILLED = """
import os, pathlib, threading, time
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from lifeloom import World
from lifeloom.app.model.gestures import press
from lifeloom.app.model.tools import ToolOptions
from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views.window import Window

QSettings.setDefaultFormat(QSettings.Format.IniFormat)
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, os.getcwd())
application, drafts = QApplication([]), pathlib.Path("drafts")
from lifeloom.api.queries import as_pattern_data
window = Window(Workspace(as_pattern_data(World.from_cells([(x, 0) for x in range(5)]))), drafts=drafts)

def work(workspace):
    press(workspace, ToolOptions(), (3, 3))
    workspace.go_to(2)
    press(workspace, ToolOptions(), (9, 9))
    deadline = time.monotonic() + 120
    while len(list(drafts.glob("*/*.npz"))) < 2 and time.monotonic() < deadline:
        workspace.advance(1)
    os._exit(0)

window.current_tab.client.do("Running", work)
threading.Event().wait(150)
os._exit(1)
"""


def test_the_designs_outlive_a_process_that_dies_in_a_long_job(user_of, python):
    python(KILLED)
    user = user_of(load("glider"), answering("Recover"))
    assert live(user.wait()) == Oracle.of(ROW | {(3, 3)}).step(2).cells | {(9, 9)}
    assert user.window.isWindowModified() and "1 other unsaved version" in user.messages[0]
    assert live(user.press("Home")) == ROW | {(3, 3)}


@pytest.mark.parametrize(
    ("options", "generations"),
    [({}, 0), ({}, 2**80), ({"size": (20, 12), "wrap": True, "max_age": 9, "rule": "B36/S23"}, 5)],
    ids=["plain", "far", "aging"],
)
def test_a_recovered_design_is_whole(user_of, options, generations):
    world = load("glider", **options)
    world.step(generations)
    user = user_of(world)
    design = user.click(*world.bounding_box[:2])
    user.press("N")
    user.crash()
    second = user_of(World(), answering("Recover"))
    assert "Glider" in second.messages[0]
    assert second.wait().dumps("json") == design.dumps("json")


@pytest.mark.parametrize("engine", ["tiles", "hashlife"])
def test_a_design_is_recovered_without_its_rule_file(user_of, engine):
    rule = put("Tint.rule", tint(4))
    user = user_of(World(rule=rule, engine=engine))
    design = user.click(0, 0)
    user.crash()
    rule.unlink()
    recovered = user_of(World(), answering("Recover")).wait()
    assert (recovered, tinted(recovered)) == (design, 4)


def test_a_draft_is_offered_until_it_is_saved_or_discarded(designer, user_of):
    designer.click(9, 9)
    designer.crash()
    assert user_of(World(), answering("Later")).wait().population == 0
    second = user_of(World(), answering("Recover"))
    assert live(second.wait()) == ROW | {(9, 9)}
    assert ("mine.rle" in second.window.windowTitle(), live(load("mine.rle"))) == (True, ROW)
    second.wait_for_drafts()
    assert (user_of(World()).messages, len(drafts())) == ([], 1)  # it is the second window's now
    second.press("Ctrl+S")
    until(lambda: not list(DRAFTS.iterdir()))


def test_an_edit_that_is_left_behind_outlives_a_crash(designer, user_of):
    designer.press("N")
    edited = live(designer.click(9, 9))
    designer.press("Home")
    designer.crash()
    assert live(user_of(World(), answering("Recover")).wait()) == edited


def test_two_windows_keep_their_own_drafts_until_they_are_given_up(user_of):
    first, second = user_of(World()), user_of(World())
    first.click(1, 1)
    second.click(2, 2)
    until(lambda: len(drafts()) == 2)
    assert user_of(World()).messages == []
    first.answers.append(pressing(Button.Discard))
    first.type("Ctrl+Q")
    until(first.window.isHidden)
    second.crash()
    assert live(user_of(World(), answering("Recover")).wait()) == {(2, 2)}


def test_a_damaged_draft_gives_a_message_and_can_be_discarded(designer, user_of):
    designer.click(9, 9)
    designer.crash()
    drafts()[0].write_bytes(drafts()[0].read_bytes()[:300])
    user = user_of(load("glider"), answering("Recover"), pressing(Button.Ok))
    assert (live(user.wait()), "cannot be read" in user.messages[1]) == (GLIDER, True)
    user_of(World(), answering("Discard"))
    assert list(DRAFTS.iterdir()) == []


def test_a_damaged_draft_does_not_take_the_others_of_its_tab_with_it(user_of):
    user = user_of(World())
    user.drag((0, 0), (4, 0))
    user.press("N")
    user.click(9, 9)
    user.crash()
    max(drafts()).write_bytes(b"")
    second = user_of(World(), answering("Recover"))
    assert live(second.wait()) == ROW
    assert "cannot be read" in second.banner.notice.label.text()


def test_the_user_is_told_if_no_draft_can_be_kept_and_it_is_tried_again(user_of, monkeypatch):
    monkeypatch.setattr(recovery, "RETRY_SECONDS", 0)
    DRAFTS.write_text("not a folder")
    user = user_of(World())
    user.click(0, 0)
    until(lambda: "Save often" in user.banner.notice.label.text())
    DRAFTS.unlink()
    user.crash()
    assert live(user_of(World(), answering("Recover")).wait()) == {(0, 0)}


def test_every_unsaved_design_outlives_two_crashes(user_of):
    user = user_of(World())
    user.drag((0, 0), (4, 0))
    user.press("N", "N", "N")
    third = live(user.click(9, 9))
    user.press("Home", "N")
    first = live(user.click(8, 8))
    for _ in range(2):
        user.crash()
        user = user_of(World(), answering("Recover"))
        assert live(user.wait()) == first
    user.answers.append(choosing_design(1))
    user.click_notice_button("Bring one back")
    assert live(user.wait()) == third
    assert live(user.press("Home")) == ROW


def test_a_random_world_outlives_a_crash_with_its_seed(user_of):
    user = user_of(World())
    user.answers.append(filling_in(fields__method="Random, by density", fields__seed="77"))
    user.press("Ctrl+N")
    user.crash()
    second = user_of(World(), answering("Recover"))
    assert live(second.wait()) == live(World.random((120, 72), seed=77))
    assert "seed 77" in second.messages[0] and "seed 77" in second.window.windowTitle()


def test_a_recovered_design_asks_before_it_replaces_a_file_that_has_changed(designer, user_of):
    designer.click(9, 9)
    designer.crash()
    Path("mine.rle").write_text("2o$2o!")
    second = user_of(World(), answering("Recover"), answering("Cancel"))
    second.press("Ctrl+S")
    assert ("has changed on disk" in second.messages[1], load("mine.rle").population) == (True, 4)


def test_a_design_that_is_recovered_in_a_playing_tab_does_not_run_on(designer, user_of):
    designer.click(9, 9)
    designer.crash()
    user = user_of(load("glider"), answering("Later"))
    user.press("Space")
    user.answers.append(answering("Recover"))
    user.window.opener.offer_drafts(DRAFTS)
    assert not user.client.pace.playing
    assert live(user.wait()) == ROW | {(9, 9)}


def left_by_the_release(name):
    folder = DRAFTS / "draft-0123456789ab"
    folder.mkdir(parents=True)
    shutil.copy(RELEASED / name, folder / "design.npz")


def test_a_released_draft_of_blocks_is_recovered(user_of):
    left_by_the_release("aging-torus.npz")
    user = user_of(World(), answering("Recover"))
    world = user.wait()
    assert ages(world) == {(9, 6): 1, (10, 6): 3, (11, 6): 1, (2, 3): 1}
    assert (str(world.rule), world.size, world.wrap) == ("B36/S23", (20, 12), True)
    assert (world.max_age, world.generation) == (9, 2)
    assert "mine.json" in user.messages[0] and user.window.isWindowModified()
    user.crash()
    assert (len(drafts()), user_of(World(), answering("Recover")).wait()) == (1, world)


def test_a_released_draft_of_a_tree_is_recovered(user_of):
    left_by_the_release("far-glider.npz")
    world = user_of(World(), answering("Recover")).wait()
    assert live(world.pattern().shift(-(2**78), -(2**78))) == GLIDER | {(5, 5)}
    assert world.generation == 2**80


def test_released_settings_are_read(user_of):
    settings = QSettings()
    settings.sync()
    shutil.copy(RELEASED / "settings.ini", settings.fileName())
    settings.sync()
    user = user_of(World())
    assert user.window.commands["theme dark"].isChecked() and user.theme is THEMES["ember"]
    assert [path.name for path in paths.recent()] == ["mine.json", "gun.rle"]
