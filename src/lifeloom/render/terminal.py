"""Drawing a world in a terminal, where each character shows two pixels, one above the other."""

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
_PLAIN_TEXT_SIZE = (200, 200)  # Plain text has at most about this many columns and rows.


def show(world: Subject | PatternData, given: object) -> None:
    """Draw a world: as a picture in a notebook, in colour in a terminal, or else in `*` and `-`.

    `given` is the user's own object, which a notebook displays and whose `repr` is the caption.
    """
    if in_notebook():
        display(given)
        return
    console = Console()
    box = world.extent or Box(0, 0, 1, 1)
    size = (
        (console.width, 2 * max(console.height - 2, 1)) if console.is_terminal else _PLAIN_TEXT_SIZE
    )
    level = terminal_camera(None, world, *size).viewport.level
    squares = box.in_units(level)
    if console.is_terminal:
        width, height = min(squares.width, size[0]), squares.height + squares.height % 2
        x, y = Fraction(2 * squares.x + width, 2), Fraction(2 * squares.y + height, 2)
        camera = Camera(width, height, x * 2**level, y * 2**level, Fraction(1, 2**level))
        console.print(to_half_blocks(paint(world, camera), setting_of_subject(world)), end="")
    else:
        viewport = Viewport(squares.x << level, squares.y << level, *squares[2:], level)
        print(draw(world.sample(viewport).counts > 0).decode(), end="")
    print(repr(given) + (f" at 1:{format_number(2**level)}" if level else ""))


def terminal_camera(
    camera: Camera | None, world: Subject | PatternData, width: int, height: int
) -> Camera:
    """Return a camera of `width` x `height` pixels that shows the whole world.

    The previous `camera`, if there is one, moves only as far as it must. A pixel is one cell, or a
    square whose side is a power of two cells.
    """
    box = world.extent
    if camera is None or (camera.width, camera.height) != (width, height):
        camera = Camera(width, height).fitted(box or Box(0, 0, 1, 1), closest=Fraction(1))
    elif box and not setting_of_subject(world).surface.box:
        camera = camera.following(box)
    return replace(camera, scale=Fraction(1, 1 << camera.viewport.level))


def to_half_blocks(pixels: Array, setting: Setting) -> Segments:
    """Return `[y, x]` pixels, of an even height, as half-block characters for Rich to print.

    The result is legible without colour too.
    """
    segments, character_of = [], _half_block_lookup(colours(_THEME, setting).tobytes())
    for upper, lower in zip(pixels[::2].tolist(), pixels[1::2].tolist(), strict=True):
        for pair, run in groupby(zip(upper, lower, strict=True)):
            character, style = character_of(*pair)
            segments.append(Segment(character * len(list(run)), style))
        segments.append(Segment.line())
    return Segments(segments)


@lru_cache(maxsize=2)
def _half_block_lookup(table: bytes) -> Callable[[int, int], tuple[str, Style]]:
    """Return a cached `_half_block` function for the palette whose bytes are `table`."""
    return cache(partial(_half_block, table))


def _half_block(table: bytes, upper: int, lower: int) -> tuple[str, Style]:
    """Return the character and the colours that show two palette indices, one above the other."""
    above, below = (Color.from_rgb(*table[3 * index :][:3]) for index in (upper, lower))
    if upper == lower:
        return ("█", Style(color=above)) if upper >= FIRST_LIVE else (" ", Style(bgcolor=above))
    if upper > lower:
        return "▀", Style(color=above, bgcolor=below)
    return "▄", Style(color=below, bgcolor=above)


def age_legend(max_age: int) -> Text:
    """Return a line of text that shows the colours of a few ages."""
    text = Text("age")
    for age in legend_ages(max_age):
        text.append(" ■", Style(color=Color.from_rgb(*_THEME.age_colour(age, max_age))))
        text.append(str(age))
    return text
