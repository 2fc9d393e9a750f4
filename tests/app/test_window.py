"""Playing and moving the view, with real clicks and keys, checked on cells and pixels."""

import threading

import pytest
from oracle import GLIDER, Oracle, drawn, live
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QTextBrowser
from window_user import RIGHT, TIMEOUT_SECONDS, filling_in, run_until_cancelled, until

from lifeloom import World, load
from lifeloom.app.views.window import MINIMUM_SIZE
from lifeloom.jit.loop import COMPILE_LISTENERS
from lifeloom.render.palette import BACKGROUND, BOLD_GRID, THEMES


def test_playing(user_of):
    user = user_of(load("glider"))
    assert live(user.press("N", "N", "N", "B")) == Oracle.of(GLIDER).step(2).cells
    assert (
        user.status_text("generation"),
        user.status_text("population"),
        user.status_text("rule"),
    ) == (
        "Generation 2",
        "Population 5",
        "Rule B3/S23",
    )
    user.press("]", "Space")
    until(lambda: user.scene.generation > 8)
    paused = user.press("Space")
    assert live(paused) == Oracle.of(GLIDER).step(paused.generation).cells
    user.answers.append(filling_in(field="2^60"))
    assert user.press("Ctrl+G").bounding_box == (2**58, 2**58, 3, 3)
    user.press("F")
    assert user.colour(2**58 + 1, 2**58) == user.theme.live
    assert live(user.press("Home")) == GLIDER


def test_the_camera(user_of):
    user = user_of(load("glider", size=(31, 21)))
    start = user.canvas.camera
    assert start.cell_at(start.width // 2, start.height // 2) == (15, 10)
    user.press("Right", "Down", "-")
    moved = user.canvas.camera
    assert (moved.x > start.x, moved.y > start.y, moved.scale) == (True, True, start.scale // 2)
    position = user.at(4, 5)
    wheel = QWheelEvent(
        QPointF(position),
        QPointF(),
        QPoint(),
        QPoint(0, 360),
        Qt.MouseButton.NoButton,
        Qt.KeyboardModifier.NoModifier,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(user.canvas, wheel)
    assert (
        user.canvas.camera.scale > moved.scale,
        user.canvas.camera.cell_at(position.x(), position.y()),
    ) == (True, (4, 5))
    target = user.at(9, 8)
    assert user.drag((4, 5), (9, 8), RIGHT).population == 5
    assert user.canvas.camera.cell_at(target.x(), target.y()) == (4, 5)
    user.press("F")
    assert user.canvas.camera == start


def test_ages_have_their_colours(user_of):
    user = user_of(load("blinker", max_age=10))
    user.press("N", "N")
    assert [user.colour(x, 0) for x in (0, 1)] == [user.theme.age_colour(age, 10) for age in (1, 3)]


@pytest.mark.parametrize("keys", ["Ctrl+Q", "Ctrl+N", "Ctrl+O", "Ctrl+S", "Ctrl+L", "Ctrl+,", "F1"])
def test_playing_waits_behind_a_dialog(user_of, keys):
    user, seen = user_of(load("glider")), []

    def record_and_close(dialog):
        seen.append((user.client.pace.playing, user.client.pace.running, user.generation()))
        dialog.reject()

    user.click(5, 5)
    user.press("]", "]", "Space")
    user.answers.append(record_and_close)
    user.press(keys)
    ((playing, running, generation),) = seen
    assert (playing, running) == (True, False)
    until(lambda: user.scene.generation > generation)


def test_the_toolbar_follows_a_change_of_theme(user_of):
    user = user_of(World())
    for theme in ("dark", "light", "dark"):
        user.window.commands[f"theme {theme}"].trigger()
        user.wait()
        picture = user.window.bar.grab().toImage()
        assert (picture.pixelColor(picture.width() - 2, 3).lightness() < 128) == (theme == "dark")


def test_the_theme_is_remembered(user_of):
    for theme in ("dark", "light"):
        user_of(World()).window.commands[f"theme {theme}"].trigger()
        later = user_of(World())
        assert later.window.commands[f"theme {theme}"].isChecked()
        assert later.theme is THEMES["dark"]
        later.choose("colours matching")
        assert later.theme is THEMES[theme]
        later.choose("colours dark")


def test_commands_offer_only_what_can_be_done(user_of):
    user = user_of(load("glider"))
    commands = user.window.commands

    def offered():
        return {name for name in ("undo", "redo", "back", "cut") if commands[name].isEnabled()}

    assert offered() == set()
    user.press("N", "Ctrl+A")
    assert offered() == {"undo", "back", "cut"}
    user.press("Ctrl+Z", "Esc")
    assert offered() == {"redo"}
    for text in ("&Pause", "&Play"):
        user.press("Space")
        assert commands["play"].text() == text


def test_the_pattern_is_followed_until_the_camera_is_moved(user_of):
    user = user_of(load("glider"))
    user.answers += [filling_in(field="4000"), filling_in(field="8000")]
    user.press("Ctrl+G")
    assert user.colour(1001, 1000) == user.theme.live
    user.press("Right", "Ctrl+G")
    until(user.banner.out_of_view.isVisible)
    user.push(user.banner.show_pattern_button)
    assert user.colour(2001, 2000) == user.theme.live
    until(user.banner.out_of_view.isHidden)
    user.press("Home")
    assert user.colour(1, 0) == user.theme.live


def test_a_new_empty_world_is_paused_and_one_that_dies_stops(user_of):
    user = user_of(load("blinker"))
    user.answers.append(filling_in())
    assert user.press("Space", "Ctrl+N").population == 0
    assert not user.client.pace.playing
    user.click(0, 0)
    user.press("Space")
    until(lambda: not user.client.pace.playing)
    assert "No cell is alive" in user.banner.notice.label.text()
    assert user.wait().generation >= 1


def test_a_blank_sheet_that_replaces_a_playing_world_is_never_run(user_of):
    user = user_of(load("blinker"), filling_in())
    user.press("Space")
    with user.player_blocked():
        user.type("Ctrl+N")
        until(lambda: not user.client.pace.suspended_by)
    assert (user.wait().generation, user.banner.notice.label.text()) == (0, "")


def test_escape_deselects_as_soon_as_a_long_job_has_ended(user_of):
    user = user_of(load("glider"))
    user.press("Ctrl+A")
    user.banner.busy.show()  # So it is until the banner is next refreshed.
    user.choose("escape")
    assert user.scene.selected is None


def test_a_stray_click_keeps_the_way_back_to_generation_0(user_of):
    user = user_of(load("glider"))
    user.press("N", "N")
    edited = live(user.click(5, 5))
    assert live(user.press("N", "Home")) == edited
    assert live(user.click_notice_button("Back to generation 0")) == GLIDER
    assert not user.window.isWindowModified()
    assert live(user.click_notice_button("Bring it back")) == edited
    assert user.window.isWindowModified()


def test_age_and_trails_are_colours_and_leave_the_rule_alone(user_of):
    user = user_of(load("blinker"))
    user.choose("colouring age")
    world = user.press("T", "N", "N", "N")
    assert (world.max_age, live(world)) == (None, drawn("*/*/*", 1, -1))
    assert [user.colour(1, y) for y in (-1, 0)] == [user.theme.age_colour(n, 100) for n in (1, 4)]
    assert user.colour(0, 0) != user.colour(0, 1) == user.theme.interface[BACKGROUND]
    user.choose("colours ember")
    assert user.colour(1, -1) == THEMES["ember"].ages[0]


def test_going_to_a_cell_and_bold_lines(user_of):
    user = user_of(World())
    user.answers += [filling_in(fields__0="x"), filling_in(fields__0="-2^70+4", fields__1="1e3")]
    user.press("Ctrl+J")
    assert user.canvas.middle == (-(2**70) + 4, 1000)
    pixels, camera = user.scene.pixels, user.scene.camera
    row = pixels[user.at(*user.canvas.middle).y()]
    bold = [camera.cell_at(int(x), 0)[0] for x in (row == BOLD_GRID).nonzero()[0]]
    assert len(bold) > 3 and bold == list(range(bold[0], bold[-1] + 1, 10)) and bold[0] % 10 == 0


def test_each_tab_has_its_own_undo_and_only_the_front_one_plays(user_of):
    user = user_of(load("glider"))
    user.press("Space")
    first = user.window.current_tab
    user.push(user.window.new_tab_button)
    user.click(1, 1)
    stopped_at = user.generation(first)
    assert (user.press("Ctrl+Z", "Ctrl+Z").population, user.generation(first)) == (0, stopped_at)
    assert not first.client.pace.running
    user.press("Ctrl+W")
    assert user.window.tabs.all_tabs == [first]
    until(lambda: user.scene.generation > stopped_at)
    assert user.press("Ctrl+W").population == 0  # there is always a tab


def test_what_waits_says_so_and_opening_cancels_a_long_job(user_of):
    user = user_of(load("block"))
    user.client.do("Running", run_until_cancelled)
    user.type("I")
    text = "Running\u2026 Waiting for their turn: identifying."
    until(lambda: user.banner.busy.isVisible() and user.banner.busy.label.text() == text)
    assert live(user.browse("Spaceships", "Glider")) == GLIDER
    until(user.banner.busy.isHidden)


def test_compiling_is_announced(user_of):
    user, gate = user_of(World()), threading.Event()

    def compile_slowly(workspace):
        for listener in COMPILE_LISTENERS:
            listener()
        gate.wait(TIMEOUT_SECONDS)

    user.client.do("Opening", compile_slowly)
    until(lambda: user.banner.busy.isVisible() and "Compiling" in user.banner.busy.label.text())
    gate.set()
    until(user.banner.busy.isHidden)


def test_help_explains_the_game_the_rule_notation_and_the_keys(user_of):
    user, texts = user_of(World()), []

    def read_and_close(dialog):
        texts.append(dialog.findChild(QTextBrowser).toPlainText())
        dialog.reject()

    user.answers.append(read_and_close)
    user.press("F1")
    assert all(words in texts[0] for words in ("neighbours", "B3/S23", "Space", "Ctrl+Z"))


def test_every_command_has_a_key_of_its_own_and_buttons_say_what_they_are(user_of):
    window = user_of(World()).window
    keys = [
        key.toString() for action in window.commands.actions.values() for key in action.shortcuts()
    ]
    assert len(keys) == len(set(keys)) > 40
    shown = [each for bar in (window.bar, window.tools) for each in bar.actions() if each.text()]
    assert len(shown) > 20 and all(each.toolTip() for each in shown)
    assert [each for each in shown if each.icon().isNull()] == [window.commands["rule"]]
    assert window.bar.speed_label.text() == "20 generations a second"


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_at_the_smallest_size_the_rest_of_the_toolbar_is_behind_a_visible_arrow(user_of, theme):
    user = user_of(load("glider"))
    user.choose(f"theme {theme}")
    user.window.resize(1, 1)
    user.wait()
    assert user.window.size() == MINIMUM_SIZE and user.window.bar.button("play").isVisible()
    until(user.window.bar.arrow.isVisible)
    picture = user.window.bar.arrow.grab().toImage()
    shades = [
        picture.pixelColor(x, y).lightness()
        for x in range(picture.width())
        for y in range(picture.height())
    ]
    assert max(shades) - min(shades) > 120
