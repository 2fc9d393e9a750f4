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
from lifeloom.render.terminal import aimed, characters, legend
from lifeloom.text import format_number

_FASTEST_REDRAW = 1 / 40


@contextmanager
def screen(fps: float, note: str = "") -> Iterator[Callable[[World], None]]:
    """Take over the terminal. The function given shows a generation, and waits for the next one's turn."""
    console = Console(stderr=True)
    camera: Camera | None = None
    due = drawn = 0.0

    def show(world: World) -> None:
        nonlocal camera, due, drawn
        now = time.monotonic()
        due = max(due + 1 / fps, now - _FASTEST_REDRAW) if due else now + 1 / fps
        if now - drawn >= _FASTEST_REDRAW:
            camera = aimed(camera, world, console.width, 2 * max(console.height - 1, 1))
            drawn = now
            live.update(
                Group(
                    characters(paint(world, camera), setting_of(world)),
                    _status(world, camera, note),
                ),
                refresh=True,
            )
        time.sleep(max(due - time.monotonic(), 0))

    with Live(console=console, screen=True, auto_refresh=False) as live:
        yield show


def _status(world: World, camera: Camera, note: str) -> Text:
    parts = [
        f"generation {format_number(world.generation)}",
        f"population {format_number(world.population)}",
        str(world.rule),
    ]
    parts += [f"1:{format_number(int(1 / camera.scale))}"] * (camera.scale < 1)
    text = Text("  ".join([*parts, ""]), no_wrap=True, end="")
    if world.max_age:
        text.append(legend(world.max_age)).append("  ")
    return text.append(f"Ctrl-C quits  {note}", "dim")
