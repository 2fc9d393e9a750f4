"""Optional dependencies."""

import importlib
from types import ModuleType

from lifeloom.errors import CustomLifeException


def import_extra(module: str, extra: str) -> ModuleType:
    """An optional dependency, or an error that says how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise CustomLifeException(
            f"this needs the '{extra}' extra ({error}); "
            f'in a clone of lifeloom, run: pip install ".[{extra}]"'
        ) from None
