"""Plain text tables, which stay one line to a row when piped."""

from collections.abc import Container, Sequence


def aligned(rows: Sequence[Sequence[str]], right: Container[int] = ()) -> str:
    """Rows with their columns lined up, to the left but for the `right` ones."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            text.rjust(widths[place]) if place in right else text.ljust(widths[place])
            for place, text in enumerate(row)
        ).rstrip()
        for row in rows
    )
