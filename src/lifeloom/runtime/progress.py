"""The callbacks through which a long job reports its progress and can be cancelled."""

from collections.abc import Callable

Poll = Callable[[], object]
"""A function that a long job calls many times a second. It may raise, to cancel the job."""


def do_nothing(*_: object) -> None:
    """Stand in for a callback when nobody wants to follow or cancel a job."""
