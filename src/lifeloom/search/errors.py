"""The exceptions that searches raise."""

from lifeloom.errors import CustomLifeException


class GaveUp(CustomLifeException):
    """A search ran out of time or memory, so more results may exist."""
