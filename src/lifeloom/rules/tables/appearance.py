"""Reading `@COLORS` and `@NAMES`, the sections of a rule file that give the states' appearance."""

import re
from collections.abc import Sequence

from lifeloom.rules.rule import Colour, gradient
from lifeloom.rules.tables.sections import RuleFile

_NUMBERS = re.compile(r"(?:(?:color|gradient)\s*=\s*)?((?:[-+]?[0-9]++[\s,]*+){4,6})")
"""A line of colours. Golly's older `.colors` files start such a line with `color=` or `gradient=`."""
_NUMBER = re.compile("[-+]?[0-9]+")
_NAME = re.compile(r"\s*([0-9]{1,3})\s(.*)")
_BRIGHTEST = 255


def colours_in(file: RuleFile, states: int, usual: Sequence[Colour]) -> tuple[Colour, ...]:
    """Return the colour of each state from 1: the file's colour, or else the `usual` colour.

    If some state has neither, return no colours.
    """
    colours = dict(enumerate(usual, 1))
    if section := file.sections.get("@COLORS"):
        section.read_lines(lambda line: colours.update(_colours_on_line(line, states)))
    if len(colours) < states - 1:
        return ()
    return tuple(colours[state] for state in range(1, states))


def state_names_in(file: RuleFile, usual: Sequence[str]) -> tuple[str, ...]:
    """Return the name of each state from 0: the file's, or else the usual one."""
    names = {}
    if section := file.sections.get("@NAMES"):
        for line in section.text.split("\n"):
            if match := _NAME.match(line):
                names[int(match[1])] = " ".join(match[2].split())
    return tuple(names.get(state, name) for state, name in enumerate(usual))


def _colours_on_line(line: str, states: int) -> dict[int, Colour]:
    """Return the colours that a line gives. As in Golly, no line can stop a rule from loading."""
    match = _NUMBERS.match(line)
    # `float` takes any number of digits, where `int` has a limit.
    numbers = [float(word) for word in _NUMBER.findall(match[1])] if match else []
    if len(numbers) == 6:
        return dict(enumerate(gradient(_colour(numbers[:3]), _colour(numbers[3:]), states - 1), 1))
    if numbers and 0 < numbers[0] < states:
        return {int(numbers[0]): _colour(numbers[1:4])}
    return {}


def _colour(parts: Sequence[float]) -> Colour:
    red, green, blue = (int(min(max(part, 0), _BRIGHTEST)) for part in parts)
    return red, green, blue
