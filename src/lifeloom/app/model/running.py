"""How a tab's world is run: on which engine, with how much memory, and with snapshots how often."""

import time

from lifeloom import engines
from lifeloom.api.options import Options
from lifeloom.api.world import World
from lifeloom.app.model.wording import short_number
from lifeloom.model.pattern_data import PatternData

HASHLIFE_MEMORY = 2**30
"""The default bytes for HashLife's cache. A window plays long enough to fill any larger limit, and
HashLife's own limit is half of the machine's memory.
"""
_SNAPSHOT_SECONDS = 1.0
"""The shortest time between two snapshots of a running world."""
_SNAPSHOT_SHARE = 0.005
"""The largest fraction of the running time that taking snapshots may use."""


def world_for(pattern: PatternData, options: Options) -> World:
    """Return a new world for a pattern, with `auto` if the chosen engine cannot run its setting."""
    options = options.copy()
    if options.get("engine") not in engines.engines_for(pattern.setting):
        options["engine"] = "auto"
    if engines.can_leap(pattern.setting):
        options["memory"] = options.get("memory") or HASHLIFE_MEMORY
    return World(pattern, **options)


def next_snapshot_time(start: float) -> float:
    """Return the monotonic time of the next snapshot, when one that began at `start` has just ended."""
    return start + max(_SNAPSHOT_SECONDS, (time.monotonic() - start) / _SNAPSHOT_SHARE)


def jump_stage(reached: int, target: int) -> str:
    """Return the words that show how far a jump to the generation `target` has come."""
    return f"generation {short_number(reached)} of {short_number(target)}"
