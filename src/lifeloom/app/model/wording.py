"""Numbers and messages, as the window words them."""

import re

from lifeloom.cells import Box
from lifeloom.errors import AdviceMixin
from lifeloom.model.surface import Surface
from lifeloom.text import format_number


def sentence(message: object) -> str:
    """A message with a capital letter, unless it starts with a file's name."""
    return re.sub(r"^[a-z]+\b(?![./\\])", lambda word: word[0].capitalize(), str(message))


def explained(error: object) -> str:
    """Return an error's message, without the advice that is only for the command line or Python."""
    text = error.window_message() if isinstance(error, AdviceMixin) else str(error)
    return sentence(text or "there is not enough memory")


def short(number: int) -> str:
    """A figure that fits a status bar."""
    if abs(number) < 10**19:
        return format_number(number)
    digits = str(abs(number))
    return f"{'-' * (number < 0)}{digits[0]}.{digits[1:5]}e{len(digits) - 1}"


def counted(number: int, noun: str, plural: str = "") -> str:
    """Such as `1 cell` or `1,200 cells`."""
    return f"{short(number)} {noun if number == 1 else plural or noun + 's'}"


def size_of(box: Box) -> str:
    """A width and a height."""
    return f"{short(box.width)} \u00d7 {short(box.height)}"


def title_of(surface: Surface) -> str:
    """A surface's size and kind."""
    return surface.title.replace(" x ", " \u00d7 ")
