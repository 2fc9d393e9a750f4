"""Engines hold a world's cells and step them. All give the same results.

Each has a folder with the same files: `engine` is what Python drives, `loops` is compiled by Numba and
knows no rule, and `kernel` turns a rule into machine code for the loops to call.
"""

from collections.abc import Callable

from lifeloom.engines.auto.engine import Auto
from lifeloom.engines.dense.compacted import Compacted, is_worth_compacting
from lifeloom.engines.dense.growing import Growing
from lifeloom.engines.dense.transposed import dense_engine
from lifeloom.engines.engine import Engine, Progress, Resources, Stepper, Tracer, TracingEngine
from lifeloom.engines.hashlife.engine import HashLife
from lifeloom.engines.ranged.engine import Summing
from lifeloom.engines.tiles.engine import Tiles
from lifeloom.errors import CustomLifeException
from lifeloom.moment import Moment
from lifeloom.rules import Circuit, Ranged
from lifeloom.setting import Setting

NAMES = ("auto", "dense", "tiles", "hashlife")

__all__ = [
    "NAMES",
    "Engine",
    "Progress",
    "Resources",
    "Stepper",
    "Tracer",
    "able",
    "start",
    "tracing",
]


def able(setting: Setting) -> dict[str, Callable[[Moment, Resources], Engine]]:
    """The engines that can run a setting, by name."""
    if _is_sparse(setting):
        return {"auto": Auto, "tiles": Tiles, "hashlife": HashLife}
    return dict.fromkeys(("auto", "dense"), _tracing_engine)


def start(moment: Moment, name: str, resources: Resources) -> Engine:
    """The engine of that name, holding a pattern."""
    if name not in NAMES:
        raise CustomLifeException(f"unknown engine {name!r:.60}; choose from {', '.join(NAMES)}")
    if name not in (suitable := able(moment.setting)):
        raise CustomLifeException(
            f"the {name} engine cannot run {moment.rule} on the {moment.surface.title}; "
            f"use {' or '.join(suitable)}"
        )
    return suitable[name](moment, resources)


def tracing(moment: Moment, resources: Resources) -> Tracer:
    """Return the stepper that gives every generation of a pattern at least cost."""
    if moment.surface.box and isinstance(moment.rule, Circuit) and is_worth_compacting(moment):
        return Compacted(moment, resources)
    return _tracing_engine(moment, resources)


def _tracing_engine(moment: Moment, resources: Resources) -> TracingEngine:
    if isinstance(moment.rule, Ranged):
        return Summing(moment, resources)
    if moment.surface.box:
        return dense_engine(moment, resources)
    return (Tiles if _is_sparse(moment.setting) else Growing)(moment, resources)


def _is_sparse(setting: Setting) -> bool:
    return not setting.surface.size and isinstance(setting.rule, Circuit)
