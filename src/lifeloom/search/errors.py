"""The exception that ends a search without an answer."""

from lifeloom.errors import CustomLifeException


class GaveUp(CustomLifeException):
    """A search ran out of time or memory, or was stopped, so there may or may not be more results."""


def verify(holds: bool) -> None:
    """Stop a search that has found a result that stepping does not confirm."""
    if not holds:
        raise RuntimeError(
            "a search's result failed its check by stepping; this is a bug in lifeloom"
        )
