"""Drawings, random worlds and other programs' changes are lost only if the user agrees."""

import os
import re
from pathlib import Path

import pytest
from oracle import Oracle, drawn, live
from window_user import (
    TIMEOUT_SECONDS,
    Button,
    answering,
    choosing_design,
    filling_in,
    pressing,
    until,
)

from lifeloom import World, load
from lifeloom.app.model import undo
from lifeloom.app.model.opening import StartupLoader
from lifeloom.app.model.seeds import about_random_world
from lifeloom.app.views.world_dialogs import COUNT, DENSITY

ROW = drawn("*****")
CLICKED = Oracle.of(ROW).step(2).cells | {(9, 9)}
THEIRS = "2o$2o!"


# A file that has changed on disk


def test_save_asks_before_it_replaces_what_another_window_has_saved(designer, user_of, choosing):
    other = user_of(World())
    other.press("Ctrl+O")
    other.click(7, 7)
    other.press("Ctrl+S")
    designer.click(9, 9)
    designer.answers.append(answering("Cancel"))
    designer.press("Ctrl+S")
    assert live(load("mine.rle")) == ROW | {(7, 7)}
    assert designer.messages[0].startswith("mine.rle has changed on disk")
    designer.answers.append(answering("Replace"))
    designer.press("Ctrl+S", "Ctrl+S")
    assert (live(load("mine.rle")), len(designer.messages)) == (ROW | {(9, 9)}, 2)
    choosing("other.rle")
    other.answers.append(answering("Save as"))
    other.press("Ctrl+S")
    assert (live(load("mine.rle")), live(load("other.rle"))) == (ROW | {(9, 9)}, ROW | {(7, 7)})


@pytest.mark.parametrize(
    ("keys", "answers"),
    [
        ("Ctrl+Shift+S", [answering("The starting")]),
        ("Ctrl+Shift+S", [answering("This generation")]),
        ("Ctrl+E", []),
        ("Ctrl+Q", [pressing(Button.Save)]),
    ],
    ids=["save as", "a copy", "export", "closing"],
)
def test_every_way_to_write_an_opened_file_asks_if_it_has_changed(user_of, choosing, keys, answers):
    Path("theirs.rle").write_text("5o!")
    choosing("theirs.rle")
    user = user_of(World())
    user.press("Ctrl+O", "N")
    Path("theirs.rle").write_text(THEIRS)
    choosing(str(Path("theirs.rle").absolute()))
    user.answers += [*answers, answering("Cancel")]
    user.press(keys)
    assert (Path("theirs.rle").read_text(), user.window.isVisible()) == (THEIRS, True)
    assert "has changed on disk" in user.messages[-1]


@pytest.mark.parametrize("keys", ["Ctrl+S", "Ctrl+Q"])
def test_a_change_that_keeps_the_files_time_and_size_is_noticed(designer, keys):
    file = Path("mine.rle")
    before, changed = file.stat(), file.read_bytes().replace(b"5o", b"4o")
    file.write_bytes(changed)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    designer.answers.append(answering("Cancel"))
    designer.press(keys)
    assert (file.read_bytes(), len(designer.messages)) == (changed, 1)


def test_a_second_change_behind_the_question_is_asked_about_too(designer):
    def change_and_replace(box):
        Path("mine.rle").write_text(THEIRS)
        answering("Replace")(box)

    Path("mine.rle").write_text("o!")
    designer.answers += [change_and_replace, answering("Cancel")]
    designer.press("Ctrl+S")
    assert (Path("mine.rle").read_text(), len(designer.messages)) == (THEIRS, 2)


@pytest.mark.parametrize("change", [lambda file: os.utime(file, (1e9, 1e9)), Path.unlink])
def test_a_file_that_was_only_touched_or_removed_is_saved_without_a_question(designer, change):
    change(Path("mine.rle"))
    designer.click(9, 9)
    designer.press("Ctrl+S")
    assert (live(load("mine.rle")), designer.messages) == (ROW | {(9, 9)}, [])


# Edits in mid-run


@pytest.fixture
def clicker(user_of, choosing):
    """Return a user who has drawn a row, run two generations and clicked once, saving nothing."""
    user = user_of(World())
    user.drag((0, 0), (4, 0))
    user.press("N", "N")
    assert live(user.click(9, 9)) == CLICKED
    choosing("mine.rle")
    return user


@pytest.mark.parametrize("keys", ["Ctrl+S", "Ctrl+Shift+S"])
@pytest.mark.parametrize(
    ("answer", "saved", "other"), [("Generation 0", ROW, CLICKED), ("Your edit", CLICKED, ROW)]
)
def test_save_asks_which_design_is_meant_and_close_about_the_other(
    clicker, keys, answer, saved, other
):
    clicker.answers.append(answering(answer))
    clicker.press(keys, "Ctrl+S")
    assert (live(load("mine.rle")), len(clicker.messages)) == (saved, 1)
    clicker.answers.append(answering("Bring it back"))
    assert live(clicker.press("Ctrl+Q")) == other


def test_closing_names_all_the_unsaved_designs_in_one_question(clicker):
    for cell in range(4):
        clicker.press("N")
        clicker.click(cell, 12)
    clicker.answers.append(pressing(Button.Discard))
    clicker.type("Ctrl+Q")
    until(clicker.window.isHidden)
    (question,) = clicker.messages
    assert "Your versions at generations 0, 2, 3 and 2 more are not saved either" in question


def test_going_back_past_several_edits_keeps_each(designer):
    edited = []
    for keys in (["N", "N"], ["N"]):
        designer.press(*keys)
        edited.append(live(designer.click(9, 9)))
        designer.press("Home")
    designer.answers += [answering("Bring one back"), choosing_design(0)]
    assert live(designer.press("Ctrl+Q")) == edited[0]
    assert designer.messages == ["Your versions at generations 2 and 1 are not saved."]
    designer.answers.append(choosing_design(0))
    assert live(designer.choose("designs")) == edited[1]


def test_a_click_that_is_undone_is_not_asked_about(designer):
    designer.press("N")
    designer.click(9, 9)
    designer.press("Ctrl+Z", "N")
    designer.type("Ctrl+Q")
    until(designer.window.isHidden)


def test_save_asks_before_it_replaces_another_design_of_the_same_generation(designer):
    designer.press("N", "N")
    designer.click(9, 9)
    designer.answers.append(answering("Replace"))
    designer.press("Ctrl+S", "Home", "N", "N")
    designer.click(8, 8)
    designer.answers += [answering("Cancel")]
    designer.press("Ctrl+S")
    assert (live(load("mine.rle")), len(designer.messages)) == (CLICKED, 2)


def test_designs_past_their_budget_go_only_by_choice(clicker, monkeypatch):
    monkeypatch.setattr(undo, "KEPT_BUDGET", 1)
    clicker.press("N")
    clicker.click(8, 8)
    before = live(clicker.press("N"))
    clicker.answers += [answering("Keep them all"), answering("Discard all but the first")]
    assert live(clicker.click(7, 9)) == live(clicker.click(7, 9)) == before
    assert live(clicker.click(7, 9)) == before | {(7, 9)}
    clicker.answers.append(pressing(Button.Cancel))
    clicker.press("Ctrl+Q")
    assert "generations 0 and 3 are not saved" in clicker.messages[-1]


# Random worlds


def seed_in(text):
    return int(re.search(r"seed (\d+)", text)[1])


def test_a_random_world_shows_its_seed_keeps_its_tab_and_is_asked_about(user_of, choosing):
    user = user_of(World())
    user.answers.append(filling_in(fields__method=DENSITY, fields__density=37.5))
    cells = live(user.press("Ctrl+N"))
    seed = seed_in(user.window.windowTitle())
    assert cells == live(World.random((120, 72), 0.375, seed=seed))
    notes = user.window.library.notes.text.toPlainText()
    assert f"120 x 72 random cells, with a density of 37.5% and the seed {seed}" in notes
    assert user.browse("Still lifes", "Block").population == 4
    choosing("soup.rle")
    user.answers.append(pressing(Button.Save))
    user.type("Ctrl+Q")
    until(user.window.isHidden)
    assert (live(load("soup.rle")), seed_in(load("soup.rle").about.name)) == (cells, seed)


def test_a_random_fill_shows_its_seed(user_of):
    user = user_of(World(size=(20, 12)))
    user.answers.append(filling_in(fields__method=COUNT, fields__count="40"))
    cells = live(user.press("Ctrl+L"))
    seed = seed_in(user.banner.notice.label.text())
    assert user.banner.notice.isVisible()
    assert cells == live(World.random((20, 12), count=40, seed=seed))


def test_a_random_world_that_the_window_was_started_with_keeps_its_tab(user_of):
    user, world = user_of(World()), World.random(30, count=200, seed=5)
    about = about_random_world((30, 30), None, 200, 5)
    user.window.opener.receive(StartupLoader(lambda: (world, None), None, about))
    user.wait()
    user.browse("Still lifes", "Block")
    user.press("Ctrl+PgUp", "Space")
    assert user.ask(lambda workspace: World(workspace.design()).pattern()) == world.pattern()
    assert seed_in(user.window.windowTitle()) == 5 and user.window.isWindowModified()


@pytest.mark.parametrize("given", [[], ["--seed", "0"]])
def test_the_command_line_gives_a_random_world_its_seed(user_of, cli, monkeypatch, given):
    user = user_of(World())
    monkeypatch.setattr("lifeloom.app.display._TIMEOUT_SECONDS", TIMEOUT_SECONDS)
    monkeypatch.setattr(
        "lifeloom.app.views.application.open_window",
        lambda options, loader, opengl: user.window.opener.receive(loader),
    )
    assert cli("--random", "30x20", *given)[0] == 0
    user.wait()
    seed = seed_in(user.window.windowTitle())
    design = user.ask(lambda workspace: World(workspace.design()).pattern())
    assert design == World.random((30, 20), seed=seed).pattern()
    assert user.window.isWindowModified() and (seed == 0 or not given)
