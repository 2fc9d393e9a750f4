"""Choosing an engine: by its name, or by what the job needs."""

from collections.abc import Callable

from lifeloom.engines.auto.engine import Auto
from lifeloom.engines.base import Engine, Resources, Stepper, Tracer, TracingEngine
from lifeloom.engines.dense.compacted import Compacted, is_worth_compacting
from lifeloom.engines.dense.sliding_window import SlidingWindow
from lifeloom.engines.dense.transposed import dense_engine
from lifeloom.engines.hashlife.engine import HashLife
from lifeloom.engines.ltl.engine import LargerThanLife
from lifeloom.engines.tiles.engine import Tiles
from lifeloom.errors import CustomLifeException
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.rules import Circuit, LargerThanLifeRule

NAMES = ("auto", "dense", "tiles", "hashlife")


def able(setting: Setting) -> dict[str, Callable[[PatternData, Resources], Engine]]:
    """The engines that can run a setting, by name."""
    if _is_sparse(setting):
        return {"auto": Auto, "tiles": Tiles, "hashlife": HashLife}
    return dict.fromkeys(("auto", "dense"), _tracing_engine)


def start(moment: PatternData, name: str, resources: Resources) -> Engine:
    """The engine of that name, holding a pattern."""
    if name not in NAMES:
        raise CustomLifeException(f"unknown engine {name!r:.60}; choose from {', '.join(NAMES)}")
    if name not in (suitable := able(moment.setting)):
        raise CustomLifeException(
            f"the {name} engine cannot run {moment.rule} on the {moment.surface.title}; "
            f"use {' or '.join(suitable)}"
        )
    return suitable[name](moment, resources)


def tracing(moment: PatternData, resources: Resources) -> Tracer:
    """Return the stepper that gives every generation of a pattern at least cost."""
    if moment.surface.box and isinstance(moment.rule, Circuit) and is_worth_compacting(moment):
        return Compacted(moment, resources)
    return _tracing_engine(moment, resources)


def can_leap(setting: Setting) -> bool:
    """Return whether some engine can reach a distant generation without stepping each one."""
    return _is_sparse(setting)


def leaping(moment: PatternData, resources: Resources) -> Stepper:
    """Return an engine that can leap. A shallow copy of it shares all that it has remembered."""
    return HashLife(moment, resources)


def fastest(moment: PatternData, resources: Resources) -> Engine:
    """Return the engine that is likely to be fastest over a long run."""
    return start(moment, "auto", resources)


def _tracing_engine(moment: PatternData, resources: Resources) -> TracingEngine:
    if isinstance(moment.rule, LargerThanLifeRule):
        return LargerThanLife(moment, resources)
    if moment.surface.box:
        return dense_engine(moment, resources)
    return (Tiles if _is_sparse(moment.setting) else SlidingWindow)(moment, resources)


def _is_sparse(setting: Setting) -> bool:
    return not setting.surface.size and isinstance(setting.rule, Circuit)
