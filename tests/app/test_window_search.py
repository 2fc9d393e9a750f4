"""Step backwards and Stabilise selection, checked by stepping sets of cells in plain Python."""

import importlib.util
from collections import Counter
from contextlib import suppress

import psutil
import pytest
from window_user import TIMEOUT_SECONDS, Button, pressing, until

from lifeloom import Pattern, World, search
from lifeloom.app.model import searching, widening

PENTOMINO = {(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)}
GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}
BLOCK = {(0, 0), (1, 0), (0, 1), (1, 1)}
HOOK = {(0, 0), (1, 0), (0, 1), (2, 1), (2, 2)}


def moved(cells, dx, dy):
    return {(x + dx, y + dy) for x, y in cells}


def world_of(cells, **options):
    return World(Pattern.from_cells(sorted(cells), **options))


def cells_of(world):
    return set(map(tuple, world.cells().tolist()))


def stepped(cells, side=None, wrap=False):
    """Return the next generation of Life, on the plane or in a square world of a given side."""
    around = [(x + dx, y + dy) for x, y in cells for dx in (-1, 0, 1) for dy in (-1, 0, 1)]
    if wrap:
        around = [(x % side, y % side) for x, y in around]
    elif side:
        around = [(x, y) for x, y in around if 0 <= x < side and 0 <= y < side]
    return {cell for cell, n in Counter(around).items() if n == 3 or (n == 4 and cell in cells)}


def notice(user):
    return user.banner.notice.label.text()


def solvers():
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.NoSuchProcess):  # A child may end at any moment.
            if "lifeloom.search" in " ".join(child.cmdline()):
                found.append(child)
    return found


@pytest.fixture(autouse=True)
def ample_time(monkeypatch):
    """Let every attempt run to its end, so that the machine's load does not choose the result."""
    for name in ("TIME_LIMIT", "_SMALLEST_PREDECESSOR_SECONDS", "_SMALLEST_STILL_LIFE_SECONDS"):
        monkeypatch.setattr(searching, name, TIMEOUT_SECONDS)
    monkeypatch.setattr(widening, "_FIRST_ATTEMPT_SECONDS", TIMEOUT_SECONDS)


@pytest.fixture
def endless_search(monkeypatch):
    """Replace the search for predecessors with a real search that no solver can finish."""
    monkeypatch.setattr(
        search,
        "predecessors",
        lambda *_, **options: search.oscillators(19, (12, 12), progress=options.get("progress")),
    )


def test_repeated_steps_backwards_play_forward_and_undo_one_at_a_time(user_of):
    user = user_of(world_of(PENTOMINO))
    user.type("Shift+B", "Shift+B")
    world = user.wait()
    assert stepped(stepped(cells_of(world))) == PENTOMINO
    assert world.generation == 0 and "new generation 0" in notice(user)
    assert user.window.isWindowModified()
    user.wait_for_drafts()
    assert cells_of(user.press("Ctrl+Z")) == stepped(cells_of(world))
    assert cells_of(user.press("Ctrl+Z")) == PENTOMINO
    assert not user.window.isWindowModified()


def test_a_spaceship_flies_backwards_across_the_corner_of_a_torus(user_of):
    user = user_of(world_of(GLIDER, size=(600, 600), wrap=True))
    user.type(*["Shift+B"] * 12)
    assert cells_of(user.wait()) == moved(GLIDER, 597, 597)


def test_the_generation_counts_down_past_an_earlier_edit(user_of):
    user = user_of(world_of(GLIDER))
    user.press("N")
    user.click(0, 0)
    edited = cells_of(user.press("N"))
    assert user.press("Shift+B").generation == 1
    earliest = user.press("Shift+B")
    assert earliest.generation == 0
    assert cells_of(user.press("N", "N")) == edited
    assert cells_of(user.press("Home")) == cells_of(earliest)
    assert len(user.ask(lambda workspace: workspace.other_unsaved())) == 1


def test_a_selection_steps_backwards_without_disturbing_its_neighbour(user_of):
    block = moved(BLOCK, 7, 0)
    user = user_of(world_of(PENTOMINO | block))
    user.select((0, 0), (2, 2))
    cells = cells_of(user.press("Shift+B", "Shift+B"))
    assert block < cells and stepped(stepped(cells)) == PENTOMINO | block
    assert cells_of(user.press("Del")) == block


@pytest.mark.parametrize("key", ["Shift+B", "Shift+T"])
def test_a_selection_that_touches_other_cells_is_left_alone(user_of, key):
    user = user_of(world_of(BLOCK, size=(8, 8)))
    user.select((0, 0), (0, 1))
    assert cells_of(user.press(key)) == BLOCK
    assert "keeps clear of the other cells" in notice(user)


@pytest.mark.parametrize(("side", "wrap"), [(5, True), (4, False), (2000, True)])
def test_a_finite_world_steps_backwards_with_its_own_edges(user_of, side, wrap):
    user = user_of(world_of(PENTOMINO, size=(side, side), wrap=wrap))
    assert stepped(cells_of(user.press("Shift+B")), side, wrap) == PENTOMINO


def test_stabilising_adds_the_fewest_cells_as_one_edit(user_of):
    user = user_of(world_of(HOOK))
    assert not user.window.commands["stabilise"].isEnabled()
    cells = cells_of(user.press("Ctrl+A", "Shift+T"))
    assert cells > HOOK and stepped(cells) == cells and len(cells) == 6
    assert user.window.isWindowModified()
    user.press("Shift+T")
    assert "already a still life" in notice(user)
    assert cells_of(user.press("Ctrl+Z")) == HOOK


def test_stabilising_keeps_clear_of_a_neighbour(user_of):
    before = {(0, 0), (1, 0), (2, 0)} | moved(BLOCK, 5, 0)
    user = user_of(world_of(before))
    user.select((0, 0), (2, 0))
    cells = cells_of(user.press("Shift+T"))
    assert cells > before and stepped(cells) == cells


def test_a_distant_neighbour_is_not_blamed_for_cells_that_no_still_life_holds(user_of):
    overcrowded = BLOCK | moved(BLOCK, 1, 0)
    user = user_of(world_of(overcrowded | moved(BLOCK, 8, 0)))
    user.select((0, 0), (2, 1))
    user.press("Shift+T")
    assert notice(user).startswith("Proved: no still life within 8 cells")


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("B/S", "is a Garden of Eden"),
        ("B1357/S1357", "no predecessor within 8 cells"),
    ],
)
def test_a_proof_of_absence_names_its_bounds(user_of, rule, message):
    user = user_of(world_of({(0, 0)}, rule=rule))
    assert cells_of(user.press("Shift+B")) == {(0, 0)}
    assert message in notice(user) and not user.window.isWindowModified()


def test_giving_up_claims_nothing_and_offers_a_longer_search(user_of, monkeypatch):
    monkeypatch.setattr(searching, "TIME_LIMIT", 1e-9)
    user = user_of(world_of(PENTOMINO))
    assert cells_of(user.press("Shift+B")) == PENTOMINO
    assert notice(user).startswith("Gave up after 1e-09 seconds")
    user.click_notice_button("longer")
    assert notice(user).startswith("Gave up after 1e-08 seconds")


def test_an_empty_world_has_nothing_to_step_backwards(user_of):
    user = user_of(World())
    user.press("Shift+B")
    assert "no live cells" in notice(user)


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        ({(0, 0), (10**9, 10**9)}, {}, "too large to search"),
        (PENTOMINO, {"rule": "B2/S/C3"}, "two-state rule"),
        (PENTOMINO, {"max_age": 5}, "turn aging off"),
    ],
)
def test_a_world_that_cannot_be_searched_is_refused(user_of, cells, options, message):
    user = user_of(world_of(cells, **options), pressing(Button.Ok))
    assert cells_of(user.press("Shift+B")) == cells
    assert message in user.messages[0]


def test_a_missing_solver_is_named(user_of, monkeypatch):
    find_spec = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda name: None if name == "pysat" else find_spec(name)
    )
    user = user_of(world_of(PENTOMINO), pressing(Button.Ok))
    user.press("Shift+B")
    assert "pip install python-sat" in user.messages[0]


@pytest.mark.parametrize("key", ["Esc", "Ctrl+W", "Ctrl+Q"])
@pytest.mark.usefixtures("endless_search")
def test_cancelling_or_closing_ends_every_queued_search_and_its_solver(user_of, key):
    user = user_of(world_of(PENTOMINO))
    tab = user.window.current_tab
    user.type("Shift+B", "Shift+B")
    until(lambda: solvers() and "predecessor (within" in user.banner.busy.label.text())
    user.type(key)
    until(lambda: not tab.client.backlog().titles)
    assert not solvers()
    if key == "Esc":
        assert cells_of(user.wait()) == PENTOMINO and not user.scene.can_undo
