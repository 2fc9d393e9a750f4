"""Text for people: numbers, words that are safe to print, and tables."""

import re
from collections.abc import Container, Sequence

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\xa0\u200b\u2028-\u202e\ud800-\udfff\ufffe\uffff]")


def format_number(number: int) -> str:
    """A number for people to read: in full if it is short, else as a power of two."""
    if abs(number) < 10**24:
        return f"{number:,}"
    power = abs(number).bit_length() - 1
    return f"{'' if number.bit_count() == 1 else 'about '}{'-' * (number < 0)}2^{power}"


def format_number_above(number: int, limit: int) -> str:
    """Return a number that is past a limit, for people to read, so that it never looks equal to the limit."""
    if format_number(number).removeprefix("about ") != format_number(limit).removeprefix("about "):
        return format_number(number)
    return f"{format_number(limit)} + {format_number(number - limit)}"


def memory_shortfall(size: int, limit: int) -> str:
    """Say that a size in bytes is past a memory limit; in MB, unless rounding would hide the difference."""
    needed, allowed = (f"{each / 2**20:,.1f} MB" for each in (size, limit))
    if needed == allowed or limit < 2**20:
        needed, allowed = f"{size:,} bytes", f"{limit:,} bytes"
    return f"needs at least {needed}, past the memory limit of {allowed}"


def printable(text: str) -> str:
    """Text with a space for each control character and line break."""
    return _UNPRINTABLE.sub(" ", text)


def format_table(rows: Sequence[Sequence[str]], right: Container[int] = ()) -> str:
    """Rows with their columns lined up, to the left but for the `right` ones."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            text.rjust(widths[place]) if place in right else text.ljust(widths[place])
            for place, text in enumerate(row)
        ).rstrip()
        for row in rows
    )
