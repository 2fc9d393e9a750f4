"""The exception that ends a search without an answer."""

from lifeloom.errors import CustomLifeException


class GaveUp(CustomLifeException):
    """A search ran out of time or memory, so it is not known whether there are more results."""
