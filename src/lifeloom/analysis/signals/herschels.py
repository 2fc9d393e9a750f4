"""Recognising the Herschel that a conduit puts out.

Left alone, an output Herschel would explode and wreck the conduit, whereas in use the next conduit takes
it. So it is followed until it has released its first natural glider, which flies back past the conduit
and may limit its repeat time. The rest of it, its *body*, is then taken away.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from lifeloom.analysis.cycles import Cycle
from lifeloom.analysis.matching import Needle, needle_of
from lifeloom.analysis.signals.gliders import bundled_cells, without_gliders
from lifeloom.analysis.simulator import Simulator
from lifeloom.cells import Blocks, Box
from lifeloom.cells.algebra import Transform
from lifeloom.cells.blocks.merging import DIFFERENT
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.rules import BaseRule

GLIDER_RELEASED = 21
"""The age at which a Herschel's first natural glider is free."""
_FREE_UNTIL = 75
"""A Herschel that would reach a part of the circuit before this age is still inside the circuit.

Some conduits first touch their input at the age of 65.
"""
_WATCH_INTERVAL = 32
"""Only the box that the reaction can reach in this many generations is searched, and then found anew."""
_WATCH_MARGIN = 32
"""That box is widened by this many cells, which is more than the width of a Herschel's body."""


class Herschel(NamedTuple):
    """An output Herschel."""

    generation: int
    """The generation in which it has its seven cells."""
    phases: list[Blocks]
    """Its cells at each age, up to and including `GLIDER_RELEASED`."""
    body: Blocks
    """The cells that are taken away at that age."""

    @property
    def taken_at(self) -> int:
        """The generation in which the body is taken away."""
        return self.generation + GLIDER_RELEASED


@lru_cache(maxsize=8)
def _phases_and_body(rule: BaseRule) -> tuple[list[Blocks], Needle] | None:
    """Return a Herschel's phases and the needle of its body, if it releases its glider under a rule."""
    start = PatternData(bundled_cells("herschel"), Setting(rule))
    phases = [start.cells.to_blocks(), *Simulator().each_generation(start, GLIDER_RELEASED)]
    body = without_gliders(replace(start, cells=phases[-1]))
    if not 0 < body.cells.population < phases[-1].population:
        return None
    return phases, needle_of(body, rule, orientations=True, phases=False)


def output_herschels(
    start: PatternData, circuit: Cycle, generations: int, simulator: Simulator
) -> Iterator[Herschel]:
    """Step a circuit with its signal, and yield each Herschel that leaves it, which is then taken away."""
    if not (known := _phases_and_body(start.rule)):
        return
    phases, needle = known
    engine, watched = simulator.start(start), Box(0, 0, 0, 0)
    for elapsed in range(generations):
        if elapsed % _WATCH_INTERVAL == 0:
            idle = circuit.at(engine.generation, simulator)
            if not (reaction := idle.combined(engine.cells().to_blocks(), DIFFERENT).extent):
                return
            watched = reaction.grown(_WATCH_INTERVAL * start.rule.reach + _WATCH_MARGIN)
        simulator.step(engine, 1)
        if elapsed < GLIDER_RELEASED:  # A Herschel of this age is the signal itself.
            continue
        cells = engine.blocks(watched)
        now = replace(start, cells=cells, generation=engine.generation)
        left, top = cells.origin
        for x, y, index in needle.matches_in(cells).tolist():
            _, move, shape = needle.variants[index]
            body = shape.moved(left + x, top + y)
            if _is_leaving(replace(now, cells=body), circuit, simulator):
                transform = Transform(move.symmetry, move.dx + left + x, move.dy + top + y)
                placed = [transform.apply(phase).to_blocks() for phase in phases]
                yield Herschel(now.generation - GLIDER_RELEASED, placed, body)
                rest = engine.cells().to_blocks().without(body)
                engine = simulator.start(replace(now, cells=rest))


def _is_leaving(body: PatternData, circuit: Cycle, simulator: Simulator) -> bool:
    """Return whether a Herschel's body goes on for a while just as it would without the circuit."""
    generations = _FREE_UNTIL - GLIDER_RELEASED
    both = Blocks.union([body.cells.to_blocks(), circuit.at(body.generation, simulator)])
    apart = [
        simulator.after(body, generations).cells.to_blocks(),
        circuit.at(body.generation + generations, simulator),
    ]
    together = simulator.after(replace(body, cells=both), generations)
    return together.cells.to_blocks().same_cells(Blocks.union(apart))
