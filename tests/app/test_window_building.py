"""Drawing, selecting, pasting and stamping, with real clicks and keys."""

import pytest
from oracle import GLIDER, Oracle, ages, drawn, live, normalised, states
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from window_user import LEFT, SHIFT, answering, filling_in, mouse

from lifeloom import Pattern, World, load, loads
from lifeloom.app.views import world_dialogs
from lifeloom.model.setting import setting_of
from lifeloom.render.palette import ACCENT, BACKGROUND, OUTSIDE, THEMES

ROW = drawn("*****")


def test_a_gun_with_an_eater_is_built_identified_saved_and_reopened_by_mouse_alone(
    user_of, choosing
):
    user = user_of(load("glider"))
    bar, buttons = user.window.bar, user.window.selection_bar
    user.push(user.window.new_tab_button)
    user.browse("Guns", "Eaters")
    user.stamp("Gosper glider gun", -10, -10)
    user.stamp("Eater", 2, 9)
    user.push(buttons.button("clockwise"))
    user.push(buttons.button("anticlockwise"))
    built = user.drag((2, 9), (8, 8))
    gun, eater = Pattern.load("gosper-glider-gun"), Pattern.load("eater")
    assert built.pattern() == gun.shift(-28, -14) | eater.shift(6, 6)
    later = Oracle.of(live(built)).step(90)
    assert set(later.cells) == later.step(30).cells

    user.push(buttons.button("escape"))
    user.push(bar.button("identify"))
    assert user.window.findings.headline.text() == "Oscillator"
    assert ("Period", "30 generations") in user.findings()

    choosing("gun.rle")
    user.push(bar.button("save"))
    tabs = user.window.tabs.tabBar()
    user.push(tabs.tabButton(1, tabs.ButtonPosition.RightSide))
    assert live(user.wait()) == GLIDER
    assert user.push(bar.button("open")) == built


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_clicks_and_drags_change_cells_and_pixels(user_of, theme):
    user, colours = user_of(World(size=(20, 12))), THEMES[theme]
    user.window.commands[f"colours {theme}"].trigger()
    assert live(user.click(3, 4)) == {(3, 4)}
    assert [user.colour(*cell) for cell in [(3, 4), (4, 4), (4, -2)]] == [
        colours.live,
        colours.interface[BACKGROUND],
        colours.interface[OUTSIDE],
    ]
    assert user.status_text("cell") == "Cell x 3  y 4"
    assert live(user.click(3, 4)) == set()
    assert live(user.drag((1, 1), (9, 9))) == {(i, i) for i in range(1, 10)}
    assert live(user.press("Ctrl+Z", "Ctrl+Z")) == {(3, 4)}
    assert live(user.press("Ctrl+Shift+Z")) == set()


def test_drawing_while_playing(user_of):
    user = user_of(World.from_cells([(2, 2)], rule="B/S012345678"))
    user.press("Space")
    assert live(user.drag((0, 0), (4, 0))) == ROW | {(2, 2)}
    assert user.client.pace.playing


def test_cut_turn_and_paste(user_of):
    user = user_of(World.from_cells(GLIDER | {(9, 9)}, size=(24, 16)))
    user.select((0, 0), (2, 2))
    assert live(user.press("X")) == drawn(".*/*/***") | {(9, 9)}
    assert live(user.press("Ctrl+X")) == {(9, 9)}
    assert live(loads(QApplication.clipboard().text())) == drawn(".*/*/***")
    QApplication.clipboard().setText("Code: Select all\nx = 3, y = 1, rule = B3/S23\n3o!")
    user.press("Ctrl+V", "R")
    user.hover(15, 5)
    assert user.colour(15, 4) == user.theme.interface[ACCENT]
    assert live(user.click(15, 5)) == drawn("*/*/*", 15, 4) | {(9, 9)}
    assert user.press("Ctrl+A", "Del").population == 0


HOOK, TURNED_HOOK = drawn("******/*", 4, 6), drawn("**/.*/.*/.*/.*/.*", 6, 4)
NEIGHBOURS = {(7, 4), (6, 9), (6, 10)}  # under a turned cell, beside one, and outside the box


@pytest.fixture(params=[None, 9], ids=["plain", "aging"])
def turner(user_of, request):
    """Return a user who has selected a hook that will cover neighbouring cells when rotated."""
    world = World.from_cells(
        HOOK | NEIGHBOURS, size=(24, 16), rule="B/S012345678", max_age=request.param
    )
    world.step(2)
    user = user_of(world)
    user.select((4, 6), (9, 7))
    return user


def test_turning_a_selection_leaves_its_neighbours(turner):
    before = ages(turner.wait())
    assert live(turner.press("R")) == TURNED_HOOK | NEIGHBOURS
    assert live(turner.press("R")) == drawn(".....*/******", 4, 6) | NEIGHBOURS
    with turner.player_blocked():
        turner.type("R", "X", "X", "R")
    after = ages(turner.wait())
    assert set(after) == HOOK | NEIGHBOURS
    assert [after[cell] for cell in NEIGHBOURS] == [before[cell] for cell in NEIGHBOURS]


def test_a_turned_selection_keeps_to_its_own_cells(turner):
    assert live(turner.press("R", "Ctrl+Z", "R")) == TURNED_HOOK | NEIGHBOURS
    turner.press("D")
    turner.click(20, 1)
    assert live(turner.press("Ctrl+X")) == NEIGHBOURS | {(20, 1)}
    assert normalised(live(loads(QApplication.clipboard().text()))) == normalised(TURNED_HOOK)


def test_a_turn_that_does_not_fit_leaves_the_selection(user_of):
    user = user_of(World.from_cells(ROW | {(2, 2)}, size=(9, 9)))
    user.select((0, 0), (4, 0))
    assert live(user.press("R", "Del")) == {(2, 2)}
    assert "does not fit" in user.messages[0]


def test_keys_typed_quickly_act_in_order(user_of):
    user = user_of(World.from_cells(HOOK))
    QApplication.clipboard().setText("o!")
    with user.player_blocked():
        user.type("Ctrl+A", "Ctrl+C", "Ctrl+V", "R")
        QTest.mouseClick(user.canvas, LEFT, pos=user.at(15, 7))
    assert live(user.wait()) == HOOK | {(x + 8, y) for x, y in TURNED_HOOK}


def test_selecting_all_of_nothing_is_harmless(user_of):
    user = user_of(World())
    assert user.press("Ctrl+A", "R", "Ctrl+X", "Del").population == 0
    assert (user.messages, user.window.isWindowModified()) == ([], False)


def test_a_clipboard_without_a_pattern_starts_no_paste(user_of):
    user = user_of(World())
    QApplication.clipboard().setText("x = 0, y = 0\n!")
    user.press("Ctrl+V")
    assert (live(user.click(1, 1)), "no cells" in user.messages[0]) == ({(1, 1)}, True)


def test_a_paste_says_which_cells_were_not_read(user_of):
    user = user_of(World())
    QApplication.clipboard().setText("x = 1, y = 1\no!\nx = 2, y = 1\n2o!")
    user.press("Ctrl+V")
    assert "the cells here are not read" in user.banner.notice.label.text()
    assert live(user.click(1, 1)) == {(1, 1)}


def test_the_world_dialogs(user_of):
    user = user_of(load("glider"))
    user.answers += [
        filling_in(rule="B9/S"),
        filling_in(
            edges=world_dialogs.TORUS,
            sides__0=9,
            sides__1=7,
            rule="HighLife",
            aging=True,
            max_age=12,
        ),
    ]
    changed = user.press("Ctrl+,")
    assert (changed.size, changed.wrap, str(changed.rule), changed.max_age) == (
        (9, 7),
        True,
        "B36/S23",
        12,
    )
    assert normalised(live(changed)) == GLIDER
    user.answers.append(
        filling_in(fields__method=world_dialogs.COUNT, fields__count="17", fields__seed="3")
    )
    assert live(user.press("Ctrl+L")) == live(World.random((9, 7), count=17, seed=3))
    user.answers.append(
        filling_in(
            edges=world_dialogs.UNBOUNDED, fields__method=world_dialogs.DENSITY, fields__density=100
        )
    )
    new = user.press("Ctrl+N")
    assert (new.size, new.population) == (None, 120 * 72)


def test_drawing_turning_and_saving_states(user_of, choosing):
    user = user_of(World(rule="LifeHistory:K20*,12"))
    assert user.status_text("world") == "20 \u00d7 12 Klein bottle"
    user.click(2, 2)
    user.press(".", ".", ".")
    assert states(user.drag((3, 2), (4, 2))) == {(2, 2): 1, (3, 2): 4, (4, 2): 4}
    assert user.colour(3, 2) == user.theme.colour_of(4, user.scene.setting)
    user.click(4, 2)
    user.select((2, 2), (4, 2))
    assert states(user.press("X")) == {(4, 2): 1, (3, 2): 4}
    user.answers.append(filling_in(rule="LifeSuper"))
    user.press("Ctrl+,")
    choosing("marks.rle")
    assert user.press("Ctrl+S") == load("marks.rle")
    assert str(setting_of(load("marks.rle"))) == "LifeSuper:K20*,12"


def test_lines_and_rectangles_show_first_and_are_one_undo_each(user_of):
    user = user_of(World())
    user.press("L")
    mouse(user.canvas, "press", user.at(0, 0))
    mouse(user.canvas, "move", user.at(4, 0))
    assert (user.wait().population, user.colour(2, 0)) == (0, user.theme.interface[ACCENT])
    mouse(user.canvas, "release", user.at(4, 0))
    assert live(user.wait()) == ROW
    assert live(user.drag((0, 2), (3, 6), keys=SHIFT)) == ROW | {(i, 2 + i) for i in range(5)}
    user.press("Ctrl+Z", "Ctrl+Z", "Shift+L")
    assert live(user.drag((3, 2), (0, 0))) == drawn("****/*..*/****")
    assert live(user.drag((3, 2), (0, 0), keys=SHIFT)) == drawn("****/****/****")


def test_nudging_advancing_shrinking_and_clearing_outside(user_of):
    block = drawn("***", 9, 9)
    user = user_of(World.from_cells(GLIDER | block, size=(30, 20)))
    user.select((0, 0), (5, 3))
    label = user.window.selection_bar.label
    assert label.text() == "6 \u00d7 4 selection, 5 live cells"
    assert live(user.press("Shift+Right", "Down")) == {(x + 10, y + 1) for x, y in GLIDER} | block
    advanced = user.press(*["Shift+N"] * 4, "Shift+S")
    moved = {(x + 11, y + 2) for x, y in GLIDER}
    assert (live(advanced), advanced.generation) == (moved | block, 0)
    assert label.text() == "3 \u00d7 3 selection, 5 live cells"
    assert live(user.press("Shift+Del")) == moved


@pytest.mark.parametrize(("mode", "row"), [("or", "*****"), ("xor", "*.*.*"), ("copy", "**.**")])
def test_paste_modes(user_of, mode, row):
    user = user_of(World.from_cells(ROW, size=(20, 12)))
    QApplication.clipboard().setText("obo!")
    user.press("Ctrl+V")
    user.push(user.window.selection_bar.button(f"mode {mode}"))
    assert live(user.click(2, 0)) == drawn(row)
    assert live(user.press("Down")) == ROW | {(1, 1), (3, 1)}  # it has become the selection


def test_a_stamp_that_does_not_fit_offers_to_enlarge_or_crop(user_of):
    user, pulsar = user_of(World(size=(9, 20))), Pattern.load("pulsar")
    user.browse("Oscillators")
    user.answers += [answering("Crop"), answering("Enlarge")]
    assert live(user.stamp("Pulsar", 4, 8)) == live(pulsar.shift(-2, 2).crop((0, 0, 9, 20)))
    user.press("Ctrl+Z")
    enlarged = user.stamp("Pulsar", 4, 8)
    assert (enlarged.size, live(enlarged)) == ((13, 20), live(pulsar.shift(0, 2)))
    user.answers += [filling_in(sides__0=5, sides__1=5), answering("Crop")]
    assert live(user.press("Ctrl+,")) == live(pulsar.crop((4, 4, 5, 5)).shift(-4, -4))
    assert user.press("Ctrl+Z", "Ctrl+Z").size == (9, 20)


def test_a_stamp_that_is_dropped_outside_the_world_is_forgotten(user_of):
    user = user_of(World())
    user.browse("Still lifes")
    assert (user.stamp("Block", -45, 0).population, user.scene.floating_box) == (0, None)


@pytest.mark.parametrize(
    "text", ["x = 3, y = 1, rule = B36/S23\n3o!", "#Life 1.05\n#R 23/36\n#P 0 0\n***"]
)
def test_pasted_or_opened_text_offers_its_rule(user_of, text):
    user = user_of(World())
    QApplication.clipboard().setText(text)
    user.press("Ctrl+V")
    assert user.click_notice_button("Use B36/S23").rule == "HighLife"
    assert live(user.click(1, 0)) == drawn("***")
    opened = user.press("Ctrl+Shift+O")
    assert (live(opened), user.window.tabs.count()) == (drawn("***"), 2)
    assert (user.click_notice_button("Use B36/S23") if "#R" in text else opened).rule == "HighLife"


def test_the_palette_names_a_rules_states(user_of):
    user = user_of(World(rule="WireWorld"))
    palette = user.window.states
    assert palette.isVisible() and user.wait().rule.state_names[3] in palette.item(3).text()
    QTest.mouseClick(palette.viewport(), LEFT, pos=palette.visualItemRect(palette.item(3)).center())
    assert states(user.drag((0, 0), (1, 0))) == {(0, 0): 3, (1, 0): 3}
    user.press("Ctrl+T")
    assert not palette.isVisible() and states(user.click(0, 0)) == {(0, 0): 1}
