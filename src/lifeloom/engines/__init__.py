"""Engines hold a world's cells and step them. All give the same results.

Each has a folder with the same files: `engine` is what Python drives, `loops` is compiled by Numba and
knows no rule, and `kernel` turns a rule into machine code for the loops to call.
"""

from lifeloom.engines.base import Engine, Progress, Resources, Stepper, Tracer
from lifeloom.engines.registry import NAMES, able, can_leap, fastest, leaping, start, tracing

__all__ = [
    "NAMES",
    "Engine",
    "Progress",
    "Resources",
    "Stepper",
    "Tracer",
    "able",
    "can_leap",
    "fastest",
    "leaping",
    "start",
    "tracing",
]
