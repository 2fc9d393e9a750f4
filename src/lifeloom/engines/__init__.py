"""Engines hold a world's cells and step them. All engines give the same results.

Most engines have a folder with the same files: `engine` is what Python drives, `loops` is compiled by Numba
and knows no rule, and `kernel` turns a rule into machine code for the loops to call.

The names below are all that `analysis` and `soups` may use, and the import linter enforces that.
"""

from lifeloom.engines.base import Engine, Progress, Resources, Stepper, Tracer
from lifeloom.engines.registry import (
    NAMES,
    can_leap,
    engines_for,
    start,
    start_fastest,
    start_leaper,
    start_tracer,
)
from lifeloom.engines.tiles.envelope import can_find_components, find_components
from lifeloom.engines.tiles.settling import BatchStepper, SettledPatterns
from lifeloom.engines.tiles.settling_loops import GAVE_UP

__all__ = [
    "GAVE_UP",
    "NAMES",
    "BatchStepper",
    "Engine",
    "Progress",
    "Resources",
    "SettledPatterns",
    "Stepper",
    "Tracer",
    "can_find_components",
    "can_leap",
    "engines_for",
    "find_components",
    "start",
    "start_fastest",
    "start_leaper",
    "start_tracer",
]
