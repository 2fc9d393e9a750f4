import queue
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import GLIDER, Oracle, ages, drawn, live

from lifeloom import Box, CustomLifeException, Kind, Outcome, Pattern, World, load
from lifeloom.api.queries import as_pattern_data
from lifeloom.app.model import edits, gestures, identifying, undo
from lifeloom.app.model.pacing import SPEEDS
from lifeloom.app.model.projector import Projector
from lifeloom.app.model.remote import Remote
from lifeloom.app.model.scenes import Framing, View
from lifeloom.app.model.selection import Mode, Selection
from lifeloom.app.model.tools import Kit
from lifeloom.app.model.welcome import garden
from lifeloom.app.model.wording import explained
from lifeloom.app.model.workspace import Workspace
from lifeloom.cells.geometry import FLIP_X, FLIP_Y, QUARTER_TURNS
from lifeloom.formats.registry import format_of
from lifeloom.model.setting import Setting
from lifeloom.render.camera import Camera


def bench(world, selected=None):
    workspace = Workspace(as_pattern_data(world))
    workspace.selection = selected and Selection(Box(*selected))
    return workspace


def draw(workspace, first, *places):
    gestures.press(workspace, Kit(), first)
    for place in places:
        gestures.drag(workspace, place)
    gestures.release(workspace)


def test_a_stroke_is_unbroken_stays_inside_and_is_one_undo():
    workspace = bench(World(size=(9, 9)))
    draw(workspace, (-3, -3), (4, 4), (20, 4))
    assert live(workspace.world) == {(i, i) for i in range(5)} | {(x, 4) for x in range(5, 9)}
    draw(workspace, (1, 1), (3, 3))
    assert workspace.world.population == 6
    workspace.undo()
    workspace.undo()
    assert (workspace.world.population, workspace.modified) == (0, False)
    workspace.undo(redo=True)
    assert (workspace.world.population, workspace.modified) == (9, True)


def test_going_back_shows_what_really_was_even_before_an_edit(monkeypatch):
    monkeypatch.setattr("lifeloom.app.model.workspace._CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr("lifeloom.app.model.workspace._CHECKPOINT_SHARE", 1e9)
    workspace, seen = bench(load("acorn", max_age=9)), []
    for generation in range(14):
        if generation == 4:
            draw(workspace, (0, 5), (3, 5))
        seen.append(ages(workspace.world))
        workspace.advance(1)
    for generation in reversed(range(4, 14)):
        workspace.go_to(generation)
        assert ages(workspace.world) == seen[generation]
    workspace.go_to(3)
    assert (ages(workspace.world), workspace.modified) == (seen[3], False)
    workspace.undo()
    assert (workspace.start, workspace.modified) == (4, True)
    workspace.go_to(30)
    assert ages(workspace.world) == Oracle(seen[4], max_age=9).step(26).ages


def test_undo_covers_runs_resets_and_settings():
    workspace = bench(load("glider"))
    workspace.advance(4)
    workspace.advance(4)
    edits.reconfigure(workspace, Setting.parse("B3/S23:T10,10"))
    workspace.advance(3)
    workspace.go_to(workspace.start)
    states = []
    for _ in range(5):
        states.append((workspace.world.generation, workspace.world.size))
        workspace.undo()
    assert states == [(8, (10, 10)), (11, (10, 10)), (8, (10, 10)), (8, None), (0, None)]


def test_undo_keeps_to_its_budget(monkeypatch):
    monkeypatch.setattr(undo, "BUDGET", 50_000)
    workspace = bench(World.random(256, seed=1))
    for step in range(30):
        draw(workspace, (step, 0))
        workspace.advance(1)
    assert 1 <= len(workspace.undo_stack.past) <= 6
    workspace.undo()
    assert workspace.world.generation == 29


@pytest.mark.parametrize(
    ("turn", "picture", "corner"),
    [
        (QUARTER_TURNS[1], "**/.*/.*/.*", (11, 9)),
        (QUARTER_TURNS[3], "*/*/*/**", (11, 9)),
        (FLIP_X, "****/...*", (10, 10)),
        (FLIP_Y, "*/****", (10, 10)),
    ],
)
def test_turning_a_selection(turn, picture, corner):
    workspace = bench(World.from_cells(drawn("****/*", 10, 10) | {(0, 0)}), (10, 10, 4, 2))
    edits.turn(workspace, turn)
    assert live(workspace.world) == drawn(picture, *corner) | {(0, 0)}


def test_an_edit_that_does_not_fit_changes_nothing():
    workspace = bench(World.from_cells(drawn("*****"), size=(5, 2)), (0, 0, 5, 1))
    with pytest.raises(CustomLifeException):
        edits.turn(workspace, QUARTER_TURNS[1])
    assert (live(workspace.world), workspace.modified, workspace.undo_stack.past) == (
        drawn("*****"),
        False,
        [],
    )


CELLS = st.sets(st.tuples(st.integers(0, 8), st.integers(0, 6)), min_size=1, max_size=20)
PLACES = st.tuples(st.integers(-30, 30), st.integers(-30, 30))


@given(CELLS, CELLS, PLACES, PLACES, st.sampled_from(Mode))
def test_what_is_pasted_wraps_on_a_torus_and_moves_without_its_neighbours(
    there, new, place, way, mode
):
    workspace, pattern = (
        bench(World.from_cells(there, size=(9, 7), wrap=True)),
        Pattern.from_cells(new),
    )
    left, top, width, height = pattern.bounding_box

    def expected(x, y):
        def wrapped(cells):
            return {
                ((u - left - width // 2 + x) % 9, (v - top - height // 2 + y) % 7) for u, v in cells
            }

        box = wrapped((left + u, top + v) for u in range(width) for v in range(height))
        kept = {Mode.OR: there, Mode.XOR: there - wrapped(new), Mode.COPY: there - box}[mode]
        return kept | (wrapped(new) - there if mode == Mode.XOR else wrapped(new))

    edits.pick_up(workspace, as_pattern_data(pattern))
    edits.put_down(workspace, place, mode)
    assert live(workspace.world) == expected(*place)
    edits.move(workspace, *way)
    assert live(workspace.world) == expected(place[0] + way[0], place[1] + way[1])
    edits.clear(workspace)
    assert live(workspace.world) == there


@pytest.mark.parametrize("surface", ["T12,10", "T12+3,10", "K12*,10", "K12,10*", "T0,10"])
def test_a_glider_that_is_nudged_across_an_edge_is_where_it_would_have_flown(surface):
    world = World.from_cells({(x + 3, y + 6) for x, y in GLIDER}, surface=surface)
    workspace = bench(world, (3, 6, 3, 3))
    edits.move(workspace, 2, 2)
    world.step(8)
    assert workspace.world == world
    workspace.selection = Selection(workspace.selection.box)  # and it is lifted in one piece
    assert edits.lifted(workspace).piece.cells.content.bounding_box[2:] == (3, 3)


def test_a_tree_far_too_large_to_list_is_edited_whole():
    gun = Pattern.load("gosper-glider-gun").after(2**50)
    workspace, camera = bench(gun), Camera(60, 40).fitted(gun.bounding_box)
    edits.select_all(workspace)
    edits.turn(workspace, QUARTER_TURNS[1])
    edits.move(workspace, 3, 0)
    assert workspace.world.pattern().normalized() == gun.rotate().normalized()
    edits.pick_up(workspace, as_pattern_data(Pattern.loads(edits.copy(workspace, cut=True))))
    scene = Projector(workspace).scene(View(Framing(camera), pointer=(2**47, 2**47)))
    assert (scene.population, scene.pixels.any()) == (0, True)
    edits.put_down(workspace, (0, 0), Mode.XOR)
    assert workspace.world.population == gun.population > 10**14


def test_the_garden_plays_for_ever():
    findings = identifying.identify(bench(World(garden())))
    rows = {row.label: row.value for _, rows in findings.sections for row in rows}
    assert (findings.headline, rows["Settles at"]) == ("Oscillator", "generation 0")
    assert "Heat" not in rows  # its period is 33,360


@pytest.mark.parametrize(
    ("fail", "kept"),
    [
        (lambda: load("no-such.rle"), "Cannot read no-such.rle: No such file or directory"),
        (lambda: World(size=9999, memory=1), "; use a smaller one"),
        (lambda: format_of("a.gif"), "use one of .rle"),
        (lambda: load("--x=1.rle"), "--x=1.rle: No such file or directory"),
    ],
)
def test_messages_lose_the_advice_that_is_for_programmers(fail, kept):
    with pytest.raises(CustomLifeException) as caught:
        fail()
    text = explained(caught.value)
    assert kept in text and len(text) < len(str(caught.value))
    assert not any(word in text for word in ("--memory", "'lifeloom", "Python"))


def test_only_a_full_save_clears_the_edits():
    workspace = bench(World())
    draw(workspace, (0, 0))
    workspace.export(Path("a.rle"), format_of("a.rle"), cells_only=True)
    assert (workspace.modified, workspace.path) == (True, None)
    workspace.save(Path("a.rle"), format_of("a.rle"))
    workspace.advance(3)
    assert (workspace.modified, workspace.path) == (False, Path("a.rle"))


class Audience:
    """Listens to a player without a window."""

    def __init__(self, world):
        self.rings, self.errors, self.reasons, self.scene = queue.SimpleQueue(), [], [], None
        self.failed, self.stopped = self.errors.append, self.reasons.append
        self.remote = Remote(bench(world), self, lambda: self.rings.put(None))
        self.remote.look(View(Framing(Camera(40, 30))))

    def shown(self, scene):
        self.scene = scene

    def wait(self, condition):
        deadline = time.monotonic() + 120
        while not (self.scene and condition(self.scene)):
            assert time.monotonic() < deadline  # a playing world rings for ever
            self.rings.get(timeout=120)
            self.remote.receive()


@pytest.fixture
def audience():
    made = []
    yield lambda world: made.append(Audience(world)) or made[-1]
    for each in made:
        each.remote.close()


@pytest.mark.parametrize("speed", [SPEEDS[10], SPEEDS[-1]], ids=str)
def test_playing_stops_when_settled_and_can_go_on(audience, speed):
    listening = audience(load("r-pentomino"))
    listening.remote.set_pace(stop_when_settled=True, speed=speed)
    listening.remote.set_pace(playing=True)
    listening.wait(lambda scene: listening.reasons and scene.generation >= 1103)
    assert (listening.scene.generation, listening.remote.pace.playing) == (1103, False)
    listening.remote.set_pace(playing=True)
    listening.wait(lambda scene: scene.generation > 1103)


def test_a_long_job_shows_scenes_and_can_be_cancelled(audience):
    def run(workspace):
        while True:  # one long step might skip to its end; closing the player ends this too
            workspace.advance(1)

    listening = audience(load("glider"))
    listening.remote.do("Running", run)
    listening.wait(lambda scene: scene.generation > 0)
    listening.remote.cancel()
    listening.remote.do("Selecting", edits.select_all)
    listening.remote.do("Clearing", edits.clear)
    listening.wait(lambda scene: scene.population == 0)
    assert listening.errors == []


def test_a_command_that_fails_is_reported_and_the_player_goes_on(audience):
    listening = audience(World.from_cells(GLIDER))
    listening.remote.do(
        "Changing", lambda workspace: edits.reconfigure(workspace, Setting.parse("Life:P2"))
    )
    listening.remote.do("Running", lambda workspace: workspace.go_to(4))
    listening.wait(lambda scene: scene.generation == 4 and listening.errors)
    assert "does not fit" in str(listening.errors[0])


def test_the_counting_of_objects_can_be_cancelled(monkeypatch):
    workspace, settle = bench(load("r-pentomino")), identifying.settle
    outcomes = []

    def cancel_once_settled(_):
        if outcomes:
            raise KeyboardInterrupt

    def settled(*arguments):
        found = settle(*arguments)
        outcomes.append(found)
        return found

    workspace.poll = cancel_once_settled
    monkeypatch.setattr(identifying, "settle", settled)
    with pytest.raises(KeyboardInterrupt):
        identifying.identify(workspace)


def test_an_empty_selection_that_is_moved_off_the_world_is_dropped():
    workspace = bench(World(size=(9, 9)), (0, 0, 3, 3))
    edits.move(workspace, -2, 0)
    assert workspace.selection
    edits.move(workspace, -1, 0)
    assert workspace.selection is None


def test_identify_names_the_limit_that_it_reached_in_the_windows_words(monkeypatch):
    undecided = Outcome(Kind.UNDECIDED, budget="work", advice="giving max_generations lifts that")
    monkeypatch.setattr(identifying, "settle", lambda *_: (undecided, None))
    findings = identifying.identify(bench(load("glider")))
    rows = {row.label: row.value for _, section in findings.sections for row in section}
    assert rows == {"Stopped at": "the limit on how much work Identify does"}
