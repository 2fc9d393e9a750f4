"""The commands that start a search, and the notice that says how the search ended."""

from collections.abc import Callable
from functools import partial

from lifeloom.app.model import searching
from lifeloom.app.model.searching import SearchReport
from lifeloom.app.model.widening import Failure
from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views.world_tab import WorldTab

_LONGER_FACTOR = 10
"""The factor by which the button "Search for longer" multiplies the time limit."""


def step_backwards(tab: WorldTab) -> None:
    """Pause, and replace the selection or else the world with a predecessor."""
    _start(tab, "Searching for a predecessor", searching.step_backwards, searching.TIME_LIMIT)


def stabilise_selection(tab: WorldTab) -> None:
    """Pause, and complete the selected cells to a still life."""
    _start(tab, "Searching for a still life", searching.stabilise_selection, searching.TIME_LIMIT)


def _start(
    tab: WorldTab,
    title: str,
    command: Callable[[Workspace, float], SearchReport],
    time_limit: float,
) -> None:
    """Pause, run a search for up to `time_limit` seconds, and show its report."""

    def show(report: SearchReport) -> None:
        if report.failure:
            tab.client.cancel_searches()  # The searches that are waiting would fail in the same way.
        buttons = {}
        if report.failure is Failure.OUT_OF_TIME:
            longer = time_limit * _LONGER_FACTOR
            buttons["Search for longer"] = partial(_start, tab, title, command, longer)
        tab.show_notice_until_changed(
            report.message,
            buttons,
            lambda scene: (scene.revision, scene.generation, scene.selected),
            after_job=job,
        )

    tab.play(False)
    tab.banner.dismiss()
    job = tab.client.do(
        title, lambda workspace: command(workspace, time_limit), show, is_search=True
    )
