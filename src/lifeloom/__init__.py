"""Conway's Game of Life at full speed.

```python
import lifeloom

world = lifeloom.load("gosper-glider-gun")
world.step(10**12)
print(world.population)
```
"""

from importlib import import_module
from typing import TYPE_CHECKING

from lifeloom.errors import (
    CellCoordinateOutOfBoundariesException,
    CustomLifeException,
    NegativeCoordinateException,
    SeveralPatterns,
)

if TYPE_CHECKING:
    from lifeloom import search
    from lifeloom.analysis.outcome.result import Kind, Outcome
    from lifeloom.analysis.signals.gliders import Glider
    from lifeloom.analysis.signals.result import Output, Response
    from lifeloom.analysis.statistics import Statistics
    from lifeloom.api.envelopes import envelope_box
    from lifeloom.api.grid import Cell, Grid
    from lifeloom.api.options import Options
    from lifeloom.api.pattern import Pattern
    from lifeloom.api.pictures import animate, picture, plot
    from lifeloom.api.results import Match, Matches, Object
    from lifeloom.api.world import World, load, loads
    from lifeloom.cells import Box, Viewport
    from lifeloom.library import name_of, patterns
    from lifeloom.model.pattern_data import About
    from lifeloom.model.surface import Surface
    from lifeloom.render.animations import Animation
    from lifeloom.rules.public import Rule
    from lifeloom.soups.census import census
    from lifeloom.soups.results import Census, CensusInterrupted
    from lifeloom.stacks.heat import envelope, heat_map
    from lifeloom.stacks.outcomes import outcomes
    from lifeloom.stacks.runs import evolve, populations
    from lifeloom.stacks.stack import StackOptions

__version__ = "0.3.0"
__all__ = [
    "About",
    "Animation",
    "Box",
    "Cell",
    "CellCoordinateOutOfBoundariesException",
    "Census",
    "CensusInterrupted",
    "CustomLifeException",
    "Glider",
    "Grid",
    "Kind",
    "Match",
    "Matches",
    "NegativeCoordinateException",
    "Object",
    "Options",
    "Outcome",
    "Output",
    "Pattern",
    "Response",
    "Rule",
    "SeveralPatterns",
    "StackOptions",
    "Statistics",
    "Surface",
    "Viewport",
    "World",
    "animate",
    "census",
    "envelope",
    "envelope_box",
    "evolve",
    "heat_map",
    "load",
    "loads",
    "name_of",
    "outcomes",
    "patterns",
    "picture",
    "plot",
    "populations",
    "search",
]

_NAMES_BY_MODULE = {
    "soups.census": ["census"],
    "analysis.outcome.result": ["Kind", "Outcome"],
    "soups.results": ["Census", "CensusInterrupted"],
    "cells": ["Box", "Viewport"],
    "api.grid": ["Cell", "Grid"],
    "library": ["name_of", "patterns"],
    "analysis.statistics": ["Statistics"],
    "stacks.outcomes": ["outcomes"],
    "analysis.signals.gliders": ["Glider"],
    "analysis.signals.result": ["Output", "Response"],
    "api.envelopes": ["envelope_box"],
    "api.pattern": ["Pattern"],
    "api.results": ["Match", "Matches", "Object"],
    "api.options": ["Options"],
    "model.pattern_data": ["About"],
    "render.animations": ["Animation"],
    "api.pictures": ["animate", "picture", "plot"],
    "rules.public": ["Rule"],
    "stacks.heat": ["envelope", "heat_map"],
    "stacks.runs": ["evolve", "populations"],
    "stacks.stack": ["StackOptions"],
    "model.surface": ["Surface"],
    "api.world": ["World", "load", "loads"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import a name when it is first used, so that `lifeloom --help` need not wait for NumPy."""
        if name == "search":
            return import_module("lifeloom.search")
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                globals()[name] = value = getattr(import_module(f"lifeloom.{module}"), name)
                return value
        raise AttributeError(f"module 'lifeloom' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
