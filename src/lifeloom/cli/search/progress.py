"""Showing how far a search has got, with its longest partial result."""

import sys
from typing import TYPE_CHECKING

import numpy as np

from lifeloom.api.pattern import Pattern
from lifeloom.api.queries import as_pattern_data
from lifeloom.cli.feedback import QUIET_SECONDS
from lifeloom.search import SearchStatus

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.live import Live

_LINES_FOR_TEXT = 3  # A partial result leaves this many of the terminal's lines for the status.


class SearchProgress:
    """Keeps a search's latest partial result, and shows its status if standard error is a terminal.

    Rich is slow to import, so it is imported only when there is something to show.
    """

    def __init__(self) -> None:
        self.partial: Pattern | None = None
        self._on_terminal = sys.stderr.isatty()
        self._display: Live | None = None

    def update(self, status: SearchStatus) -> None:
        """Take a search's status, and draw it in place of the last one."""
        self.partial = status.partial
        if not self._on_terminal or status.seconds < QUIET_SECONDS:
            return
        from rich.console import Console, Group
        from rich.live import Live
        from rich.text import Text

        if self._display is None:
            self._display = Live(
                console=Console(stderr=True),
                transient=True,
                auto_refresh=False,
                redirect_stdout=False,
            )
            self._display.start()
        minutes, seconds = divmod(int(status.seconds), 60)
        parts: list[RenderableType] = [
            Text(f"Searching for {minutes}:{seconds:02}, {status.message}")
        ]
        if status.partial:
            lines = max(self._display.console.height - _LINES_FOR_TEXT, 1)
            parts.append(_drawing(status.partial, lines))
        self._display.update(Group(*parts), refresh=True)

    def erase(self) -> None:
        """Take the status off the terminal until the next update, so that other text can be printed."""
        if self._display is not None:
            self._display.stop()
            self._display = None


def _drawing(pattern: Pattern, lines: int) -> "RenderableType":
    """Return the top of a pattern as at most `lines` lines of text, with two rows of cells in each."""
    from lifeloom.render.palette import FIRST_LIVE
    from lifeloom.render.terminal import to_half_blocks

    cells = pattern.to_array()[: 2 * lines]
    cells = np.pad(cells, ((0, len(cells) % 2), (0, 0)))
    return to_half_blocks(np.where(cells, FIRST_LIVE, 0), as_pattern_data(pattern).setting)
