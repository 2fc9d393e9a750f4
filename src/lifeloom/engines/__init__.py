"""Engines hold a world's cells and step them. All engines give the same results.

Each engine has a folder with the same files: `engine` is what Python drives, `loops` is compiled by Numba
and knows no rule, and `kernel` turns a rule into machine code for the loops to call.

The names below are all that `analysis` and `soups` may use, and the import linter enforces that.
"""

from lifeloom.engines.base import Engine, Progress, Resources, Stepper, Tracer
from lifeloom.engines.registry import NAMES, able, can_leap, fastest, leaping, start, tracing
from lifeloom.engines.tiles.envelope import can_find_components, find_components
from lifeloom.engines.tiles.settling import GAVE_UP, BatchStepper

__all__ = [
    "GAVE_UP",
    "NAMES",
    "BatchStepper",
    "Engine",
    "Progress",
    "Resources",
    "Stepper",
    "Tracer",
    "able",
    "can_find_components",
    "can_leap",
    "fastest",
    "find_components",
    "leaping",
    "start",
    "tracing",
]
