"""Detecting a notebook or an interactive prompt, and showing things there."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any


def in_notebook() -> bool:
    """Return whether this process is a Jupyter kernel, without importing IPython."""
    get_ipython = getattr(sys.modules.get("IPython"), "get_ipython", None)
    return get_ipython is not None and hasattr(get_ipython(), "kernel")


def display(value: object, **options: object) -> Any:
    """Show a value below the notebook's current cell. The `options` go to IPython's `display`."""
    return import_module("IPython.display").display(value, **options)


@contextmanager
def status(text: str) -> Iterator[None]:
    """Show a line of text in a notebook or at a prompt while the block runs. A script shows nothing."""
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
        finally:  # Erase with backspaces, as the line may have other text before this.
            print("\b \b" * len(text), end="", file=sys.stderr, flush=True)
    else:
        yield
