"""Formats numbers, sizes and error messages for the window."""

import re

from lifeloom.cells import Box
from lifeloom.errors import AdviceMixin
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.surface import Surface
from lifeloom.text import counted, format_number, printable

_LONGEST_NAME = 100


def capitalised(message: object) -> str:
    """Return a message with its first letter in upper case, unless it starts with a file's name."""
    return re.sub(r"^[a-z]+\b(?![./\\])", lambda word: word[0].capitalize(), str(message))


def error_text(error: object) -> str:
    """Return an error's message, without the advice that is only for the command line or Python."""
    text = error.window_message() if isinstance(error, AdviceMixin) else str(error)
    return capitalised(text or "there is not enough memory")


def short_number(number: int) -> str:
    """Return a number as text that fits the status bar, in scientific notation from 10^19 up."""
    if abs(number) < 10**19:
        return format_number(number)
    digits = str(abs(number))
    sign = "-" if number < 0 else ""
    return f"{sign}{digits[0]}.{digits[1:5]}e{len(digits) - 1}"


def short_name(name: str) -> str:
    """Return a pattern's or a file's name, made safe and short enough for a title or a question."""
    return printable(name)[:_LONGEST_NAME]


def summary_of(pattern: PatternData) -> str:
    """Return the words that tell versions of a world apart, such as `5 live cells at generation 0`."""
    cells = counted(pattern.cells.population, "live cell")
    return f"{cells} at generation {short_number(pattern.generation)}"


def size_text(box: Box) -> str:
    """Return the width and height of a box as text, with a multiplication sign between them."""
    return f"{short_number(box.width)} \u00d7 {short_number(box.height)}"


def surface_text(surface: Surface) -> str:
    """Return the size and topology of a surface as text, with a true multiplication sign."""
    return surface.title.replace(" x ", " \u00d7 ")
