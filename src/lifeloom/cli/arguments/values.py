"""Turning the text of an argument into its value: a count, a size, a speed and so on."""

import re
from argparse import ArgumentTypeError
from typing import Final, NamedTuple

from lifeloom.errors import CustomLifeException
from lifeloom.runtime import typed_numbers

UNBOUNDED: Final = "unbounded"

_SPEED = re.compile(
    r"(?:\((?P<dx>-?[0-9]{1,9}),(?P<dy>-?[0-9]{1,9})\)|(?P<distance>[0-9]{1,9}))?"
    r"c(?:/(?P<period>[0-9]{1,9}))?"
    r"(?:(?P<diagonal>d|diagonal)|(?P<orthogonal>o|orthogonal))?"
)


class Speed(NamedTuple):
    """A spaceship's period, and the `(dx, dy)` by which it moves in that many generations."""

    period: int
    displacement: tuple[int, int]


def parse_count(text: str) -> int:
    """Return the whole number in a text such as `1000`, `1e12` or `2**60`."""
    try:
        return typed_numbers.parse_count(text)
    except CustomLifeException as error:
        raise ArgumentTypeError(str(error)) from None


def parse_positive(text: str) -> int:
    """Return a count that must be at least 1."""
    if number := parse_count(text):
        return number
    raise ArgumentTypeError("must be at least 1")


def parse_rate(text: str) -> float:
    """Return a number of frames or generations per second."""
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", text) and float(text) >= 0.01:
        return float(text)
    raise ArgumentTypeError(f"{text!r} is not a number from 0.01 up")


def parse_size(text: str) -> tuple[int, int]:
    """Return the width and height in a text such as `640x480`, or `100` for a square."""
    if match := re.fullmatch(r"\s*([0-9]{1,30})\s*(?:[xX\u00d7]\s*([0-9]{1,30})\s*)?", text):
        return int(match[1]), int(match[2] or match[1])
    raise ArgumentTypeError(f"{text!r} is not a size; write it like 100 or 640x480")


def parse_world_size(text: str) -> tuple[int, int] | str:
    """Return a world's width and height, or `UNBOUNDED`."""
    return UNBOUNDED if text.lower() == UNBOUNDED else parse_size(text)


def parse_region(text: str) -> tuple[int, ...]:
    """Return the x, y, width and height in a text such as `0,0,80,60`."""
    if re.fullmatch(r"(\s*-?[0-9]{1,1300}\s*,){3}\s*[0-9]{1,1300}\s*", text):
        return tuple(map(int, text.split(",")))
    raise ArgumentTypeError(f"{text!r} is not a region; write it like 0,0,80,60")


def parse_memory(text: str) -> int:
    """Return the bytes in an amount such as `4G`. A number with no unit is in megabytes."""
    if match := re.fullmatch(r"([0-9]{1,12}(?:\.[0-9]+)?) ?(?:([KMGT])I?B?)?", text.upper()):
        return int(float(match[1]) * 1024 ** (1 + "KMGT".index(match[2] or "M")))
    raise ArgumentTypeError(f"{text!r} is not an amount of memory; write it like 500M or 4G")


def parse_seconds(text: str) -> float:
    """Return the seconds in a time such as `2.5`, `90s`, `10m` or `8h`."""
    if match := re.fullmatch(r"([0-9]{0,12}\.?[0-9]{1,12}) ?([smh]?)", text):
        return float(match[1]) * {"": 1, "s": 1, "m": 60, "h": 3600}[match[2]]
    raise ArgumentTypeError(f"{text!r} is not a time; write it like 30 (seconds), 10m or 8h")


def parse_speed(text: str) -> Speed:
    """Return the speed in a text such as `2c/5`, `c/4d` or `(2,1)c/6`. The fraction is not reduced.

    An orthogonal ship moves up, and a diagonal ship moves down and to the right.
    """
    match = _SPEED.fullmatch("".join(text.lower().split()))
    if not match:
        raise ArgumentTypeError(
            f"{text!r} is not a speed; write it like c/4, 2c/5, c/4d (diagonal) or '(2,1)c/6'"
        )
    period, distance = int(match["period"] or 1), int(match["distance"] or 1)
    if match["dx"]:
        dx, dy = int(match["dx"]), int(match["dy"])
    elif match["diagonal"]:
        dx, dy = distance, distance
    else:
        dx, dy = 0, -distance
    if period == 0 or dx == dy == 0:
        raise ArgumentTypeError(f"the distance and the period in {text!r} must be at least 1")
    if (match["diagonal"] and abs(dx) != abs(dy)) or (match["orthogonal"] and dx and dy):
        raise ArgumentTypeError(f"the direction in {text!r} is not that of ({dx}, {dy})")
    return Speed(period, (dx, dy))
