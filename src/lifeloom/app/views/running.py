"""The commands that play, step, and go to a generation or a cell."""

import operator
from collections.abc import Callable
from functools import partial

from lifeloom.app.model import restarting
from lifeloom.app.model.pacing import SPEEDS
from lifeloom.app.model.tools import Tool
from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views import editing
from lifeloom.app.views.dialogs import CellDialog, CountDialog
from lifeloom.app.views.world_tab import WorldTab
from lifeloom.cells import Box
from lifeloom.text import format_number


def toggle_playing(tab: WorldTab) -> None:
    """Play if paused, and pause if playing."""
    tab.play(not tab.client.pace.playing)


def set_speed(tab: WorldTab, index: int) -> None:
    """Set the speed to `SPEEDS[index]`. An index out of range gives the slowest or the fastest."""
    speed = SPEEDS[min(max(index, 0), len(SPEEDS) - 1)]
    if speed != tab.client.pace.speed:
        tab.client.set_pace(speed=speed)
        tab.changed.emit()


def speed_up(tab: WorldTab, steps: int) -> None:
    """Raise the speed by a number of steps, or lower it if `steps` is negative."""
    set_speed(tab, SPEEDS.index(tab.client.pace.speed) + steps)


def step(tab: WorldTab, generations: int) -> None:
    """Pause, and step forward by `generations`, or back if that is negative."""
    _change_generation(
        tab,
        lambda workspace: workspace.go_to(
            max(workspace.world.generation + generations, workspace.first_generation)
        ),
    )


def step_by_speed(tab: WorldTab) -> None:
    """Pause, and step forward as many generations as one frame plays at the present speed."""
    step(tab, tab.client.pace.speed.generations)


def clear_world(tab: WorldTab) -> None:
    """Pause, empty the world, go to generation 0, and get ready for drawing."""
    tab.client.cancel_all()
    tab.play(False)
    tab.banner.dismiss()
    tab.preferences.set_tool_options(tool=Tool.DRAW)
    tab.client.do(
        "Clearing",
        restarting.clear_world,
        lambda _: tab.canvas.show_blank_sheet(tab.setting.surface),
    )


def set_generation(tab: WorldTab) -> None:
    """Ask for a number, and make it the generation of the cells that are showing."""
    tab.play(False)
    dialog = CountDialog(tab.window(), "Set the generation", "&Call this generation", 0)
    if dialog.ask():
        work = partial(restarting.set_generation, generation=dialog.value)
        tab.client.do("Setting the generation", work)


def reset(tab: WorldTab) -> None:
    """Pause, and go back to the last edit or, if already there, to the first generation."""
    tab.client.cancel_all()
    _change_generation(tab, Workspace.reset)


def go_to_generation(tab: WorldTab) -> None:
    """Ask for a generation, and go there."""
    tab.play(False)
    current = tab.scene.generation if tab.scene else 0
    dialog = CountDialog(tab.window(), "Go to generation", "&Generation", current)
    if dialog.ask():
        _change_generation(tab, partial(Workspace.go_to, generation=dialog.value))


def go_to_cell(tab: WorldTab) -> None:
    """Ask for a cell, and move the camera to it."""
    dialog = CellDialog(tab.window(), tab.canvas.middle, tab.setting.surface)
    if dialog.ask():
        tab.canvas.show_box(Box(*dialog.cell, 1, 1))


def _change_generation(tab: WorldTab, go: Callable[[Workspace], None]) -> None:
    """Pause, and run a job that changes the generation.

    Show a notice if the job stops at an edit that was made in mid-run, or goes back past one.
    """

    def work(workspace: Workspace) -> Callable[[], object]:
        edited_at, revision = workspace.design_generation, workspace.revision
        go(workspace)
        if workspace.design_generation < edited_at:
            return partial(went_past, edited_at, revision, workspace.world.generation)
        if workspace.first_generation < edited_at == workspace.world.generation:
            return partial(stopped_at, edited_at, workspace.first_generation)
        return lambda: None

    def went_past(edited_at: int, revision: int, now: int) -> None:
        text = (
            f"Back at generation {format_number(now)}. "
            f"You can still bring back your edit at generation {format_number(edited_at)}."
        )
        buttons = {"Bring it back": partial(editing.bring_back, tab, revision)}
        tab.show_notice_until_changed(text, buttons, lambda scene: scene.generation)

    def stopped_at(edited_at: int, first: int) -> None:
        text = f"Back at generation {format_number(edited_at)}, where you last edited the world."
        buttons = {f"Back to generation {format_number(first)}": partial(reset, tab)}
        tab.show_notice_until_changed(text, buttons, lambda scene: scene.generation)

    tab.play(False)
    tab.client.do("Running", work, operator.call)
