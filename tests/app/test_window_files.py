"""Opening, saving and recovering, without ever losing edits unasked."""

import threading
from pathlib import Path

import pytest
from oracle import GLIDER, Oracle, drawn, live
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from rule_files import SEED, put, tint, tinted, zipped
from window_user import LEFT, TIMEOUT_SECONDS, Button, answering, filling_in, pressing, until

from lifeloom import CustomLifeException, World, load
from lifeloom.app.model.opening import ReaderNotice, StartupLoader
from lifeloom.app.views import paths

ROW = drawn("*****")


def test_edits_keep_their_tab_and_are_never_dropped_without_asking(user_of, choosing):
    user = user_of(load("block"))
    user.window.library.tree.pattern_clicked.emit("blinker")
    assert (user.wait().population, user.window.tabs.count()) == (3, 1)
    user.click(0, 0)
    user.window.library.tree.pattern_clicked.emit("pulsar")
    assert (user.wait().population, user.window.tabs.count()) == (48, 2)
    user.click(0, 0)
    user.answers += [pressing(Button.Discard), pressing(Button.Cancel)]
    user.press("Ctrl+Q")
    assert (user.window.isVisible(), user.window.tabs.count()) == (True, 2)
    choosing("")  # the save is called off, so the world must stay
    user.answers += [pressing(Button.Save)] * 2
    assert user.press("Ctrl+PgUp", "Ctrl+W").population == 2
    choosing("mine", "XML snapshot (*.xml)")
    assert (user.press("Ctrl+W").population, live(load("mine.xml"))) == (49, {(1, 0), (2, 0)})


def test_saving_in_mid_run_keeps_the_design(designer):
    designer.answers.append(filling_in(field="66"))
    assert designer.press("Ctrl+G", "Ctrl+S").generation == 66
    assert (live(load("mine.rle")), load("mine.rle").generation) == (ROW, 0)
    assert not designer.window.isWindowModified()


@pytest.mark.parametrize("saved_before", [False, True])
def test_saving_on_the_way_out_saves_the_design(user_of, choosing, saved_before):
    user = user_of(World())
    choosing("mine.rle")
    if saved_before:
        user.press("Ctrl+S")
    user.drag((0, 0), (4, 0))
    user.press("N", "Space")
    user.answers.append(pressing(Button.Save))
    user.type("Ctrl+Q")
    until(user.window.isHidden)
    assert live(load("mine.rle")) == ROW


def test_a_later_generation_is_saved_by_choice_and_as_a_copy(designer, choosing):
    designer.press("N", "N")
    for name, answer in [("copy.rle", "This generation"), ("design.rle", "The starting")]:
        choosing(name)
        designer.answers.append(answering(answer))
        designer.press("Ctrl+Shift+S")
        assert not designer.window.isWindowModified()
    assert live(load("copy.rle")) == Oracle.of(ROW).step(2).cells
    assert live(load("design.rle")) == live(load("mine.rle")) == ROW


@pytest.mark.parametrize("keys", ["Ctrl+Shift+S", "Ctrl+E"])
def test_a_design_whose_file_is_given_to_a_later_generation_is_unsaved(designer, keys):
    if keys != "Ctrl+E":
        designer.answers.append(answering("This generation"))
    assert live(designer.press("N", keys, "Home")) == ROW != live(load("mine.rle"))
    assert designer.window.isWindowModified()
    designer.answers.append(pressing(Button.Cancel))
    designer.press("Ctrl+Q")
    assert designer.window.isVisible()


def test_an_edit_in_mid_run_replaces_the_saved_design_only_by_choice(designer):
    designer.press("N")
    edited = live(designer.click(9, 9))
    designer.answers.append(answering("Cancel"))
    designer.press("Ctrl+S")
    assert (live(load("mine.rle")), designer.window.isWindowModified()) == (ROW, True)
    designer.answers.append(answering("Replace"))
    designer.press("Ctrl+S")
    assert (live(load("mine.rle")), designer.window.isWindowModified()) == (edited, False)


def test_an_edit_that_changes_nothing_keeps_the_design(designer):
    designer.press("N", "S")
    designer.drag((8, 8), (9, 9))
    designer.answers.append(filling_in())
    assert live(designer.press("Del", "R", "Ctrl+,", "Home")) == ROW
    assert not designer.window.isWindowModified()


@pytest.mark.parametrize("keys", [("Home",), ("B",), ("N", "Home", "Home", "N", "N", "Ctrl+S")])
def test_an_edit_that_is_left_behind_is_asked_about(designer, keys):
    designer.press("N")
    edited = live(designer.click(9, 9))
    designer.press(*keys, "Ctrl+T")
    designer.answers.append(answering("Bring it back"))
    assert live(designer.press("Ctrl+Q")) == edited
    assert designer.window.isVisible() and designer.window.isWindowModified()
    assert live(designer.press("Home")) == ROW
    designer.answers.append(answering("Discard"))
    designer.type("Ctrl+Q")
    until(designer.window.isHidden)


def test_an_edit_that_is_left_behind_is_asked_about_after_a_newer_one_is_saved(designer):
    designer.press("N")
    edited = live(designer.click(9, 9))
    designer.press("Home")
    designer.click(8, 8)
    designer.press("Ctrl+S")
    designer.answers.append(answering("Bring it back"))
    assert live(designer.press("Ctrl+Q")) == edited
    assert live(load("mine.rle")) == ROW | {(8, 8)}


def test_bringing_an_edit_back_is_not_confused_by_a_later_one(designer):
    designer.press("N")
    edited = live(designer.click(9, 9))
    designer.press("Home")
    designer.click(8, 8)
    assert live(designer.click_notice_button("Bring it back")) == edited
    assert live(designer.press("Ctrl+Z")) == ROW | {(8, 8)}


def test_the_star_follows_the_cells_and_the_file(designer):
    for modified in (True, False):
        designer.click(9, 9)
        assert designer.window.isWindowModified() == modified
    Path("mine.rle").unlink()
    until(designer.window.isWindowModified)


def test_opening_dropping_and_recent_files(user_of, choosing):
    user = user_of(World())
    Path("first.rle").write_text("#N <b>Bold</b>\n3o!")
    Path("second.cells").write_text("OO\nOO")
    choosing("first.rle")
    assert user.press("Ctrl+O").population == 3
    assert "first.rle" in user.window.windowTitle() and "lifeloom" in user.window.windowTitle()
    assert user.window.library.notes.text.toPlainText() == "<b>Bold</b>"
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(Path("second.cells").absolute())])
    user.window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
    )
    assert user.wait().population == 4
    menu = user.window.commands.recent
    menu.aboutToShow.emit()
    menu.actions()[1].trigger()
    assert user.wait().population == 3


def test_choosing_a_pattern_in_a_zip(user_of, choosing):
    choosing(str(put("all.zip", zipped({"a.rle": "o!", "in/b.rle": SEED, "Tint.rule": tint(3)}))))
    user = user_of(World())
    user.click(5, 5)
    user.answers += [lambda dialog: dialog.reject()]
    assert live(user.press("Ctrl+O")) == {(5, 5)}

    def second(dialog):
        assert dialog.members.item(1).text() == "in/b.rle"
        dialog.members.setCurrentRow(1)
        filling_in()(dialog)

    user.answers += [second]
    user.press("Ctrl+O")
    assert tinted(user.wait()) == 3
    assert load(paths.recent()[0]) == user.wait()


def test_rule_files_serve_opening_pasting_and_the_settings(user_of, choosing):
    put("given/Tint.rule", tint(3))
    user = user_of(World(rules="given"))
    user.answers.append(filling_in(rule="Tint"))
    assert user.press("Ctrl+,").rule.states == 9
    QApplication.clipboard().setText(SEED)
    user.press("Ctrl+V")
    assert tinted(user.click(0, 0)) == 3
    choosing(str(put("other/Tint.rule", tint(5))))
    assert tinted(user.press("Ctrl+O")) == 5
    choosing(str(put("seed.rle", SEED)))
    assert tinted(user.press("Ctrl+O")) == 3


def test_a_bad_file_or_format_gives_a_message_and_changes_nothing(user_of, choosing):
    user = user_of(load("glider", max_age=5))
    Path("bad.rle").write_text("x = 1, y = 1\no<o!")
    choosing("bad.rle")
    user.answers += [pressing(Button.Ok)] * 2
    assert live(user.press("Ctrl+O", "Ctrl+S")) == GLIDER
    assert ("line 2" in user.messages[0], "aging" in user.messages[1]) == (True, True)
    assert user.messages[1].endswith("(File > Export)") and "cells_only" not in user.messages[1]
    assert Path("bad.rle").read_text().endswith("o<o!")


def test_commands_that_wait_behind_a_slow_job_lose_nothing(user_of, choosing):
    user = user_of(load("glider"))
    choosing("mine.rle")
    user.press("Ctrl+S")
    choosing("")
    with user.player_blocked():
        user.window.library.tree.pattern_clicked.emit("block")
        user.window.commands["save"].trigger()
        QTest.mouseClick(user.canvas, LEFT, pos=user.at(5, 5))
    assert live(user.wait()) == drawn("**/**")
    assert live(user.press("Ctrl+PgUp")) == GLIDER | {(5, 5)}
    assert live(load("mine.rle")) == GLIDER


@pytest.mark.parametrize("name", ["block", "no-such-pattern"])
def test_the_window_is_there_before_the_world_that_it_was_started_with(user_of, name):
    gate, user = threading.Event(), user_of(World())
    loader = StartupLoader(
        lambda: gate.wait(TIMEOUT_SECONDS) and (load(name), ReaderNotice("Mind you.")), None
    )
    user.window.opener.receive(loader)
    until(user.banner.busy.isVisible)
    gate.set()
    if name == "block":
        until(lambda: user.scene.generation and user.scene.population == 4)
        assert user.banner.notice.label.text() == "Mind you."
    else:
        until(user.window.isHidden)
        with pytest.raises(CustomLifeException, match=name):
            loader.check()


def test_the_windows_own_thread_never_waits_for_the_compiler(python):
    python("""
import os, threading
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views.window import Window
from lifeloom.model.pattern_data import PatternData
from lifeloom.jit.loop import COMPILE_LISTENERS

COMPILE_LISTENERS.append(lambda: threading.current_thread() is threading.main_thread() and os._exit(1))
application, window = QApplication([]), Window(Workspace(PatternData()))
window.show()
window.opener.new_tab()
window.current_tab.changed.connect(lambda: window.current_tab.scene and os._exit(0))
QTimer.singleShot(120_000, lambda: os._exit(2))
application.exec()
""")


def test_no_thread_is_left_waiting_for_standard_input(python):
    printed = python("""
import io, sys, threading
from lifeloom.app import display
from lifeloom.app.views import application
from lifeloom.cli import main

class Pipe(io.BytesIO):
    def read(self, size):
        print(threading.current_thread().name)
        return super().read(size)

display._TIMEOUT_SECONDS = 120
sys.stdin = io.TextIOWrapper(Pipe(b"3o!"))
application.open_window = lambda options, loader, opengl: loader.check(60)
main(["-"])
""")
    assert printed == "MainThread"
