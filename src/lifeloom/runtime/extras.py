"""Importing the optional dependencies, which are installed as extras such as `lifeloom[cluster]`."""

import importlib
from types import ModuleType

from lifeloom.errors import CustomLifeException


def import_extra(module: str, extra: str) -> ModuleType:
    """Import and return an optional module.

    If it is missing, raise an error that names the extra to install.
    """
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise CustomLifeException(
            f"this needs the '{extra}' extra ({error})",
            for_programs=f'; in a clone of lifeloom, run: pip install ".[{extra}]"',
        ) from None
