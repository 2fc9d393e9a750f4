"""Whether a person is at a notebook or a prompt, and how to show them something there."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any


def in_notebook() -> bool:
    """Whether this is a Jupyter kernel. IPython is never imported just to ask."""
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    return hasattr(shell, "kernel")


def display(value: object, **options: object) -> Any:
    """Put a value below a notebook's cell."""
    return import_module("IPython.display").display(value, **options)


@contextmanager
def status(text: str) -> Iterator[None]:
    """Show a line while a block runs, and then take it away. A script shows nothing."""
    if in_notebook():
        line = display({"text/plain": text}, raw=True, display_id=True)
        try:
            yield
        finally:
            line.update({}, raw=True)
    elif hasattr(sys, "ps1") and sys.stderr and sys.stderr.isatty():
        print(text, end="", file=sys.stderr, flush=True)
        try:
            yield
        finally:  # backspaces, as the line may not have been empty
            print("\b \b" * len(text), end="", file=sys.stderr, flush=True)
    else:
        yield
