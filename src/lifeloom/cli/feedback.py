"""All that goes to standard error while a command works: notices, and progress on a terminal."""

import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from typing import Any

from lifeloom.api.world import World
from lifeloom.cli.streams import tell
from lifeloom.engines import Progress
from lifeloom.jit.loop import COMPILE_LISTENERS, COMPILING_MESSAGE
from lifeloom.text import format_number

_QUIET_SECONDS, _REFRESH_SECONDS = 0.4, 0.1


def summary(world: World) -> str:
    """A world in one line."""
    box = world.bounding_box
    where = (
        f", within {format_number(box.width)} x {format_number(box.height)} at ({box.x}, {box.y})"
        if box
        else ""
    )
    return f"generation {world.generation:,}, population {world.population:,}{where}, rule {world.rule}"


@contextmanager
def notices() -> Iterator[None]:
    """Show the library's warnings as plain lines, and say why a first run takes longer."""
    tell_once = cache(partial(tell, COMPILING_MESSAGE))
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: tell(f"lifeloom: note: {message}")
        COMPILE_LISTENERS.append(tell_once)
        try:
            yield
        finally:
            COMPILE_LISTENERS.remove(tell_once)


@contextmanager
def progress_bar(title: str, total: int = 0, unit: str = "") -> Iterator[Progress]:
    """A bar that appears if the work is long and there is a terminal. With a `unit`, it shows a rate."""
    bar: Any = None
    due, first = time.monotonic() + _QUIET_SECONDS, None

    def show(done: float) -> None:
        nonlocal bar, due, first
        now = time.monotonic()
        first = first or (now, done)
        if now < due:
            return
        due = now + _REFRESH_SECONDS
        if bar is None:
            bar = stack.enter_context(_bar())
            bar.add_task(title, total=1, completed=done, rate="")
        rate = (
            f"{(done - first[1]) * total / (now - first[0]):,.0f} {unit}/s"
            if unit and now > first[0]
            else ""
        )
        bar.update(bar.task_ids[0], completed=done, rate=rate, refresh=True)

    with ExitStack() as stack:
        yield show if sys.stderr.isatty() else lambda _: None


def _bar() -> Any:
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.fields[rate]}"),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
    )
