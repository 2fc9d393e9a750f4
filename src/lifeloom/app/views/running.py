"""The commands that move through the generations, or about the world."""

from collections.abc import Callable
from functools import partial

from lifeloom.app.model.pacing import SPEEDS
from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views import editing
from lifeloom.app.views.dialogs import CountDialog, PlaceDialog
from lifeloom.app.views.document import Document
from lifeloom.cells import Box
from lifeloom.text import format_number


def toggle(document: Document) -> None:
    """Play if paused, and pause if playing."""
    document.play(not document.remote.pace.playing)


def set_speed(document: Document, index: int) -> None:
    """Play at one of the `SPEEDS`, or the nearest."""
    speed = SPEEDS[min(max(index, 0), len(SPEEDS) - 1)]
    if speed != document.remote.pace.speed:
        document.remote.set_pace(speed=speed)
        document.changed.emit()


def speed_up(document: Document, steps: int) -> None:
    """Play faster, or slower."""
    set_speed(document, SPEEDS.index(document.remote.pace.speed) + steps)


def step(document: Document, generations: int) -> None:
    """Pause, and go a generation forward or back."""
    _travel(
        document, lambda space: space.go_to(max(space.world.generation + generations, space.first))
    )


def reset(document: Document) -> None:
    """Pause, and go back to the last edit; or, from there, to the first generation."""
    document.remote.cancel_all()
    _travel(document, Workspace.reset)


def go_to_generation(document: Document) -> None:
    """Ask for a generation, and go there."""
    document.play(False)
    present = document.scene.generation if document.scene else 0
    dialog = CountDialog(document.window(), "Go to generation", "&Generation", present)
    if dialog.ask():
        _travel(document, partial(Workspace.go_to, generation=dialog.value))


def go_to_cell(document: Document) -> None:
    """Ask for a cell, and look at it."""
    dialog = PlaceDialog(document.window(), document.canvas.middle, document.setting.surface)
    if dialog.ask():
        document.canvas.visit(Box(*dialog.place, 1, 1))


def _travel(document: Document, go: Callable[[Workspace], None]) -> None:
    """Say so if that stops at an edit in mid-run, or goes back past one."""

    def travel(workspace: Workspace) -> Callable[[], object]:
        edited, revision = workspace.start, workspace.revision
        go(workspace)
        if workspace.start < edited:
            return partial(went_past, edited, revision, workspace.world.generation)
        if workspace.first < edited == workspace.world.generation:
            return partial(stopped_at, edited, workspace.first)
        return lambda: None

    def went_past(edited: int, revision: int, now: int) -> None:
        text = (
            f"Back at generation {format_number(now)}. "
            f"Your edit at generation {format_number(edited)} is kept."
        )
        offers = {"Bring it back": partial(editing.bring_back, document, revision)}
        document.tell_until_changed(text, offers, lambda scene: scene.generation)

    def stopped_at(edited: int, first: int) -> None:
        text = f"This is your last edit, at generation {format_number(edited)}."
        offers = {f"Back to generation {format_number(first)}": partial(reset, document)}
        document.tell_until_changed(text, offers, lambda scene: scene.generation)

    document.play(False)
    document.remote.do("Running", travel, lambda sequel: sequel())
