"""The names of many settled worlds, whose edges or aging may be all that makes them repeat."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from lifeloom.analysis.components.bitboard import apgcode_of, size_of
from lifeloom.analysis.objects import objects_in
from lifeloom.analysis.outcome.identify import ranked
from lifeloom.analysis.simulator import Simulator
from lifeloom.engines import Resources
from lifeloom.formats.apgcodes import ShortestCode
from lifeloom.jit import Array
from lifeloom.model.arrays import blocks_of
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.model.surface import Surface
from lifeloom.rules import LifeLike, Rule
from lifeloom.stacks.runs import evolve

_LONGEST_FILMED = 4
"""The period up to which all phases are kept, for all the worlds at once."""
_MOST_TRIED = 2**17
"""The cells of a world and its margin, for it to be tried on the plane beside the others."""
_IN_PLACE = (0, 0)


def apgcodes(cells: Array, rules: Sequence[Rule], period: int) -> list[str | None]:
    """What `apgcode_of` gives for each `cells[world]`, as a still life or oscillator.

    The `rules` are one for each world, and of one family.
    """
    codes: list[str | None] = [None] * len(cells)
    nameable = [not rule.fills_empty_space for rule in rules]
    worlds: Array = np.flatnonzero(np.logical_and(cells.any(axis=(1, 2)), nameable))
    height, width = (side + 2 * period for side in cells.shape[1:])
    if len(worlds) and isinstance(rules[0], LifeLike) and height * width <= _MOST_TRIED:
        # Nothing crosses this margin in a period, so the worlds do as they would on the plane.
        start = np.pad(cells[worlds].astype(bool), [(0, 0), (period, period), (period, period)])
        own = [rules[world] for world in worlds]
        every = 1 if period <= _LONGEST_FILMED else period
        film = evolve(
            start, period, every=every, rule=own if len(set(own)) > 1 else own[0], threads=1
        )
        back = (film[1:] == start).all(axis=(2, 3))
        repeating = back[-1] & ~back[:-1].any(axis=0)
        worlds = worlds[repeating]
        if every == 1:
            for world, phases in zip(worlds, film[1:].swapaxes(0, 1)[repeating], strict=True):
                codes[world] = _spelt(phases, rules[world])
            return codes
    for world in worlds:
        blocks = blocks_of(cells[world], rules[world], "cells")
        codes[world] = apgcode_of(blocks, rules[world], period, _IN_PLACE)
    return codes


def _spelt(phases: Array, rule: Rule) -> str:
    period, height, width = phases.shape
    code = ShortestCode(width, height, rule)
    for packed in np.packbits(phases.reshape(period, -1), axis=1, bitorder="little"):
        code.consider(packed)
    return f"x{size_of(period, _IN_PLACE, int(np.count_nonzero(phases[0])))}_{code}"


def objects(cells: Array, rule: Rule, surface: Surface) -> dict[str, int]:
    """How many of each object one world's `[y, x]` states hold."""
    pattern = PatternData(blocks_of(cells, rule, "cells"), Setting(rule, surface))
    return ranked(Counter(member.label for member in objects_in(pattern, Simulator(Resources()))))
