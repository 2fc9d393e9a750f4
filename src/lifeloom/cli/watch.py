"""Playing a world in the terminal."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from lifeloom.api.world import World
from lifeloom.model.setting import setting_of
from lifeloom.render.camera import Camera
from lifeloom.render.pixels import paint
from lifeloom.render.terminal import age_legend, terminal_camera, to_half_blocks
from lifeloom.text import format_number

_REDRAW_SECONDS = 1 / 40  # The terminal is redrawn at most once in this many seconds.


@contextmanager
def terminal_player(fps: float, note: str = "") -> Iterator[Callable[[World], None]]:
    """Take over the terminal, and yield a function that shows a world and waits for the next frame."""
    console = Console(stderr=True)
    camera: Camera | None = None
    next_frame = last_redraw = 0.0

    def show(world: World) -> None:
        nonlocal camera, next_frame, last_redraw
        now = time.monotonic()
        next_frame = (
            max(next_frame + 1 / fps, now - _REDRAW_SECONDS) if next_frame else now + 1 / fps
        )
        if now - last_redraw >= _REDRAW_SECONDS:
            camera = terminal_camera(camera, world, console.width, 2 * max(console.height - 1, 1))
            last_redraw = now
            live.update(
                Group(
                    to_half_blocks(paint(world, camera), setting_of(world)),
                    _status_line(world, camera, note),
                ),
                refresh=True,
            )
        time.sleep(max(next_frame - time.monotonic(), 0))

    with Live(console=console, screen=True, auto_refresh=False) as live:
        yield show


def _status_line(world: World, camera: Camera, note: str) -> Text:
    """Return the status line: the generation, population, rule, scale and age legend."""
    parts = [
        f"generation {format_number(world.generation)}",
        f"population {format_number(world.population)}",
        str(world.rule),
    ]
    if camera.scale < 1:
        parts.append(f"1:{format_number(int(1 / camera.scale))}")
    text = Text("  ".join([*parts, ""]), no_wrap=True, end="")
    if world.max_age:
        text.append(age_legend(world.max_age)).append("  ")
    return text.append(f"Ctrl-C quits  {note}", "dim")
