"""The window's model, without Qt: editing, undo, Identify and the player's thread."""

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
from lifeloom.app.model.player_client import PlayerClient
from lifeloom.app.model.scene_renderer import SceneRenderer
from lifeloom.app.model.scenes import Framing, View
from lifeloom.app.model.selection import PasteMode, Selection
from lifeloom.app.model.tools import ToolOptions
from lifeloom.app.model.welcome import garden
from lifeloom.app.model.wording import error_text
from lifeloom.app.model.workspace import Workspace
from lifeloom.cells.geometry import FLIP_X, FLIP_Y, QUARTER_TURNS
from lifeloom.formats.registry import output_format
from lifeloom.jit.loop import COMPILE_LISTENERS
from lifeloom.model.setting import Setting
from lifeloom.render.camera import Camera


def workspace_of(world, selected=None):
    workspace = Workspace(as_pattern_data(world))
    if selected:
        workspace.selection = Selection(Box(*selected))
    return workspace


def draw(workspace, first, *positions):
    gestures.press(workspace, ToolOptions(), first)
    for position in positions:
        gestures.drag(workspace, position)
    gestures.release(workspace)


def test_a_stroke_is_unbroken_stays_inside_and_is_one_undo():
    workspace = workspace_of(World(size=(9, 9)))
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
    monkeypatch.setattr("lifeloom.app.model.running._SNAPSHOT_SECONDS", 0)
    monkeypatch.setattr("lifeloom.app.model.running._SNAPSHOT_SHARE", 1e9)
    workspace, seen = workspace_of(load("acorn", max_age=9)), []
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
    assert (workspace.design_generation, workspace.modified) == (4, True)
    workspace.go_to(30)
    assert ages(workspace.world) == Oracle(seen[4], max_age=9).step(26).ages


def test_undo_covers_runs_resets_and_settings():
    workspace = workspace_of(load("glider"))
    workspace.advance(4)
    workspace.advance(4)
    edits.reconfigure(workspace, Setting.parse("B3/S23:T10,10"))
    workspace.advance(3)
    workspace.go_to(workspace.design_generation)
    states = []
    for _ in range(5):
        states.append((workspace.world.generation, workspace.world.size))
        workspace.undo()
    assert states == [(8, (10, 10)), (11, (10, 10)), (8, (10, 10)), (8, None), (0, None)]


def test_undo_keeps_to_its_budget(monkeypatch):
    monkeypatch.setattr(undo, "BUDGET", 50_000)
    workspace = workspace_of(World.random(256, seed=1))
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
    workspace = workspace_of(World.from_cells(drawn("****/*", 10, 10) | {(0, 0)}), (10, 10, 4, 2))
    edits.turn(workspace, turn)
    assert live(workspace.world) == drawn(picture, *corner) | {(0, 0)}


def test_an_edit_that_does_not_fit_changes_nothing():
    workspace = workspace_of(World.from_cells(drawn("*****"), size=(5, 2)), (0, 0, 5, 1))
    with pytest.raises(CustomLifeException):
        edits.turn(workspace, QUARTER_TURNS[1])
    assert (live(workspace.world), workspace.modified, workspace.undo_stack.past) == (
        drawn("*****"),
        False,
        [],
    )


CELLS = st.sets(st.tuples(st.integers(0, 8), st.integers(0, 6)), min_size=1, max_size=20)
POSITIONS = st.tuples(st.integers(-30, 30), st.integers(-30, 30))


@given(CELLS, CELLS, POSITIONS, POSITIONS, st.sampled_from(PasteMode))
def test_what_is_pasted_wraps_on_a_torus_and_moves_without_its_neighbours(
    there, new, position, offset, mode
):
    workspace = workspace_of(World.from_cells(there, size=(9, 7), wrap=True))
    pattern = Pattern.from_cells(new)
    left, top, width, height = pattern.bounding_box

    def expected(x, y):
        def wrapped(cells):
            return {
                ((u - left - width // 2 + x) % 9, (v - top - height // 2 + y) % 7) for u, v in cells
            }

        box = wrapped((left + u, top + v) for u in range(width) for v in range(height))
        kept = {
            PasteMode.OR: there,
            PasteMode.XOR: there - wrapped(new),
            PasteMode.COPY: there - box,
        }[mode]
        return kept | (wrapped(new) - there if mode == PasteMode.XOR else wrapped(new))

    edits.start_paste(workspace, as_pattern_data(pattern))
    edits.finish_paste(workspace, position, mode)
    assert live(workspace.world) == expected(*position)
    edits.move(workspace, *offset)
    assert live(workspace.world) == expected(position[0] + offset[0], position[1] + offset[1])
    edits.clear(workspace)
    assert live(workspace.world) == there


@pytest.mark.parametrize("surface", ["T12,10", "T12+3,10", "K12*,10", "K12,10*", "T0,10"])
def test_a_glider_that_is_nudged_across_an_edge_is_where_it_would_have_flown(surface):
    world = World.from_cells({(x + 3, y + 6) for x, y in GLIDER}, surface=surface)
    workspace = workspace_of(world, (3, 6, 3, 3))
    edits.move(workspace, 2, 2)
    world.step(8)
    assert workspace.world == world
    workspace.selection = Selection(workspace.selection.box)  # A new selection unwraps it whole.
    assert edits.selected_placement(workspace).boxed.pattern.cells.bounding_box[2:] == (3, 3)


def test_a_tree_far_too_large_to_list_is_edited_whole():
    gun = Pattern.load("gosper-glider-gun").after(2**50)
    workspace, camera = workspace_of(gun), Camera(60, 40).fitted(gun.bounding_box)
    edits.select_all(workspace)
    edits.turn(workspace, QUARTER_TURNS[1])
    edits.move(workspace, 3, 0)
    assert workspace.world.pattern().normalized() == gun.rotate().normalized()
    edits.start_paste(workspace, as_pattern_data(Pattern.loads(edits.copy(workspace, cut=True))))
    scene = SceneRenderer(workspace).render(View(Framing(camera), pointer=(2**47, 2**47)))
    assert (scene.population, scene.pixels.any()) == (0, True)
    edits.finish_paste(workspace, (0, 0), PasteMode.XOR)
    assert workspace.world.population == gun.population > 10**14


def test_the_garden_plays_for_ever():
    report = identifying.identify(workspace_of(World(garden())))
    rows = {row.label: row.value for _, rows in report.sections for row in rows}
    assert (report.headline, rows["Settles at"]) == ("Oscillator", "generation 0")
    assert "Heat" not in rows  # The garden's period, 33,360, is too long to measure.


@pytest.mark.parametrize(
    ("fail", "kept"),
    [
        (lambda: load("no-such.rle"), "Cannot read no-such.rle: No such file or directory"),
        (lambda: World(size=9999, memory=1), "; use a smaller one"),
        (lambda: output_format("a.gif"), "use one of .rle"),
        (lambda: load("--x=1.rle"), "--x=1.rle: No such file or directory"),
    ],
)
def test_messages_lose_the_advice_that_is_for_programmers(fail, kept):
    with pytest.raises(CustomLifeException) as caught:
        fail()
    text = error_text(caught.value)
    assert kept in text and len(text) < len(str(caught.value))
    assert not any(word in text for word in ("--memory", "'lifeloom", "Python"))


def test_only_a_full_save_clears_the_edits():
    workspace = workspace_of(World())
    draw(workspace, (0, 0))
    workspace.export(Path("a.rle"), output_format("a.rle"), cells_only=True)
    assert (workspace.modified, workspace.path) == (True, None)
    workspace.save(Path("a.rle"), output_format("a.rle"))
    workspace.advance(3)
    assert (workspace.modified, workspace.path) == (False, Path("a.rle"))


class Recorder:
    """Records the reports of a player, in place of a window."""

    def __init__(self, world, watch):
        self.notifications = queue.SimpleQueue()
        self.errors, self.reasons = [], []
        self.scene = None
        self.failed, self.stopped = self.errors.append, self.reasons.append
        self.client = PlayerClient(
            workspace_of(world), self, lambda: self.notifications.put(None), watch
        )
        self.client.set_view(View(Framing(Camera(40, 30))))

    def shown(self, scene):
        self.scene = scene

    def wait(self, condition):
        deadline = time.monotonic() + 120
        while not (self.scene and condition(self.scene)):
            assert time.monotonic() < deadline  # A playing world sends scenes for ever.
            self.notifications.get(timeout=120)
            self.client.receive()


@pytest.fixture
def recorder_of():
    made = []

    def make(world, watch=lambda _: None):
        made.append(Recorder(world, watch))
        return made[-1]

    yield make
    for each in made:
        each.client.close()


@pytest.mark.parametrize("speed", [SPEEDS[10], SPEEDS[-1]], ids=str)
def test_playing_stops_when_settled_and_can_go_on(recorder_of, speed):
    recorder = recorder_of(load("r-pentomino"))
    recorder.client.set_pace(stop_when_settled=True, speed=speed)
    recorder.client.set_pace(playing=True)
    recorder.wait(lambda scene: recorder.reasons and scene.generation >= 1103)
    assert (recorder.scene.generation, recorder.client.pace.playing) == (1103, False)
    recorder.client.set_pace(playing=True)
    recorder.wait(lambda scene: scene.generation > 1103)


def test_a_long_job_shows_scenes_and_can_be_cancelled(recorder_of):
    def run(workspace):
        while True:  # One long step might skip to its end. Closing the player ends the loop.
            workspace.advance(1)

    recorder = recorder_of(load("glider"))
    recorder.client.do("Running", run)
    recorder.wait(lambda scene: scene.generation > 0)
    recorder.client.cancel()
    recorder.client.do("Selecting", edits.select_all)
    recorder.client.do("Clearing", edits.clear)
    recorder.wait(lambda scene: scene.population == 0)
    assert recorder.errors == []


def test_a_command_that_fails_is_reported_and_the_player_goes_on(recorder_of):
    recorder = recorder_of(World.from_cells(GLIDER))
    recorder.client.do(
        "Changing", lambda workspace: edits.reconfigure(workspace, Setting.parse("Life:P2"))
    )
    recorder.client.do("Running", lambda workspace: workspace.go_to(4))
    recorder.wait(lambda scene: scene.generation == 4 and recorder.errors)
    assert "does not fit" in str(recorder.errors[0])


def test_a_scene_ends_the_report_of_compiling_for_a_draft(recorder_of):
    def compile_once(workspace):
        if workspace.selection:
            workspace.selection = None  # This marks the scenes that come after the report.
            for listener in COMPILE_LISTENERS:
                listener()

    recorder = recorder_of(World.from_cells(GLIDER), compile_once)
    job = recorder.client.do("Selecting", edits.select_all)
    recorder.wait(lambda scene: scene.after_job == job and not scene.selected)
    assert recorder.client.backlog().compiling_seconds == 0


def test_the_counting_of_objects_can_be_cancelled(monkeypatch):
    workspace, settle = workspace_of(load("r-pentomino")), identifying.identify_with_motion
    outcomes = []

    def cancel_once_settled(_):
        if outcomes:
            raise KeyboardInterrupt

    def settled(*arguments):
        found = settle(*arguments)
        outcomes.append(found)
        return found

    workspace.poll = cancel_once_settled
    monkeypatch.setattr(identifying, "identify_with_motion", settled)
    with pytest.raises(KeyboardInterrupt):
        identifying.identify(workspace)


def test_an_empty_selection_that_is_moved_off_the_world_is_dropped():
    workspace = workspace_of(World(size=(9, 9)), (0, 0, 3, 3))
    edits.move(workspace, -2, 0)
    assert workspace.selection
    edits.move(workspace, -1, 0)
    assert workspace.selection is None


def test_identify_names_the_limit_that_it_reached_in_the_windows_words(monkeypatch):
    undecided = Outcome(Kind.UNDECIDED, budget="work", advice="giving max_generations lifts that")
    monkeypatch.setattr(identifying, "identify_with_motion", lambda *_: (undecided, None))
    report = identifying.identify(workspace_of(load("glider")))
    rows = {row.label: row.value for _, section in report.sections for row in section}
    assert rows == {"Stopped at": "the limit on how much work Identify does"}
