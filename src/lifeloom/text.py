"""Formatting text for people to read: numbers, tables, and text that is safe to print."""

import re
from collections.abc import Container, Sequence

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\xa0\u200b\u2028-\u202e\ud800-\udfff\ufffe\uffff]")


def format_number(number: int) -> str:
    """Format a number with commas if it has up to 24 digits, and otherwise as a power of two."""
    if abs(number) < 10**24:
        return f"{number:,}"
    power = abs(number).bit_length() - 1
    about = "" if number.bit_count() == 1 else "about "
    sign = "-" if number < 0 else ""
    return f"{about}{sign}2^{power}"


def format_number_above(number: int, limit: int) -> str:
    """Format a number that is past a limit, in such a way that it never looks equal to the limit."""
    if format_number(number).removeprefix("about ") != format_number(limit).removeprefix("about "):
        return format_number(number)
    return f"{format_number(limit)} + {format_number(number - limit)}"


def counted(number: int, noun: str, plural: str = "") -> str:
    """Return a number followed by a singular or plural noun, such as `1 cell` or `1,200 cells`."""
    if number != 1:
        noun = plural or f"{noun}s"
    return f"{format_number(number)} {noun}"


def memory_shortfall(size: int, limit: int) -> str:
    """Return the end of a sentence that says that `size` bytes are past a memory limit.

    The sizes are in MB, unless the limit is under 1 MB or rounding would hide the difference.
    """
    needed, allowed = (f"{each / 2**20:,.1f} MB" for each in (size, limit))
    if needed == allowed or limit < 2**20:
        needed, allowed = f"{size:,} bytes", f"{limit:,} bytes"
    return f"needs at least {needed}, past the memory limit of {allowed}"


def printable(text: str) -> str:
    """Return a text with each control character, line break or other unsafe character replaced by a space."""
    return _UNPRINTABLE.sub(" ", text)


def format_table(rows: Sequence[Sequence[str]], right: Container[int] = ()) -> str:
    """Return rows of text as aligned columns. The columns whose indices are in `right` are right-aligned."""
    widths = [max(map(len, texts)) for texts in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            text.rjust(widths[column]) if column in right else text.ljust(widths[column])
            for column, text in enumerate(row)
        ).rstrip()
        for row in rows
    )
