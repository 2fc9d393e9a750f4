"""A picture for a terminal: two pixels to a character, one above the other."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cache, lru_cache, partial
from itertools import groupby

from rich.color import Color
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

from lifeloom.cells import Box, Viewport
from lifeloom.formats.textgrid import draw
from lifeloom.jit import Array
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.render.camera import Camera
from lifeloom.render.palette import FIRST_LIVE, THEMES, colours, legend_ages
from lifeloom.render.pixels import paint
from lifeloom.render.subject import Subject, setting_of_subject
from lifeloom.runtime.notebooks import display, in_notebook
from lifeloom.text import format_number

_THEME = THEMES["dark"]
_ROOM_IN_TEXT = (200, 200)


def show(world: Subject | PatternData, given: object) -> None:
    """Draw a world: as a picture in a notebook, in colour in a terminal, or else in `*` and `-`.

    `given` is the user's own object, which a notebook displays and whose `repr` is the caption.
    """
    if in_notebook():
        display(given)
        return
    console, box = Console(), world.extent or Box(0, 0, 1, 1)
    room = (console.width, 2 * max(console.height - 2, 1)) if console.is_terminal else _ROOM_IN_TEXT
    level = aimed(None, world, *room).viewport.level
    squares = box.in_units(level)
    if console.is_terminal:
        width, height = min(squares.width, room[0]), squares.height + squares.height % 2
        x, y = Fraction(2 * squares.x + width, 2), Fraction(2 * squares.y + height, 2)
        camera = Camera(width, height, x * 2**level, y * 2**level, Fraction(1, 2**level))
        console.print(characters(paint(world, camera), setting_of_subject(world)), end="")
    else:
        viewport = Viewport(squares.x << level, squares.y << level, *squares[2:], level)
        print(draw(world.sample(viewport).counts > 0).decode(), end="")
    print(repr(given) + (f" at 1:{format_number(2**level)}" if level else ""))


def aimed(camera: Camera | None, world: Subject | PatternData, width: int, height: int) -> Camera:
    """A camera that holds the world, at one pixel a cell or at a power of two, which keeps cells square."""
    box = world.extent
    if camera is None or (camera.width, camera.height) != (width, height):
        camera = Camera(width, height).fitted(box or Box(0, 0, 1, 1), closest=Fraction(1))
    elif box and not setting_of_subject(world).surface.box:
        camera = camera.following(box)
    return replace(camera, scale=Fraction(1, 1 << camera.viewport.level))


def characters(pixels: Array, setting: Setting) -> Segments:
    """A picture with an even number of rows, for Rich to print. It also reads without colour."""
    segments, character_of = [], _characters(colours(_THEME, setting).tobytes())
    for upper, lower in zip(pixels[::2].tolist(), pixels[1::2].tolist(), strict=True):
        for pair, run in groupby(zip(upper, lower, strict=True)):
            character, style = character_of(*pair)
            segments.append(Segment(character * len(list(run)), style))
        segments.append(Segment.line())
    return Segments(segments)


@lru_cache(maxsize=2)
def _characters(table: bytes) -> Callable[[int, int], tuple[str, Style]]:
    return cache(partial(_character, table))


def _character(table: bytes, upper: int, lower: int) -> tuple[str, Style]:
    above, below = (Color.from_rgb(*table[3 * index :][:3]) for index in (upper, lower))
    if upper == lower:
        return ("█", Style(color=above)) if upper >= FIRST_LIVE else (" ", Style(bgcolor=above))
    return (
        ("▀", Style(color=above, bgcolor=below))
        if upper > lower
        else ("▄", Style(color=below, bgcolor=above))
    )


def legend(max_age: int) -> Text:
    """What the age colours mean."""
    text = Text("age")
    for age in legend_ages(max_age):
        text.append(" ■", Style(color=Color.from_rgb(*_THEME.age_colour(age, max_age))))
        text.append(str(age))
    return text
