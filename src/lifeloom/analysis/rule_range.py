"""The range of isotropic rules in which a pattern evolves as it does in its own rule.

The least rule has just the transitions that the pattern uses to give a live cell. The greatest has all
but those that it uses to give a dead cell. An object that repeats uses them all within one period.

A gun or a puffer can use a new transition at any time, as when its first glider brushes past a distant
block and nothing changes. So after the first generations have been recorded, HashLife leaps far ahead
under a rule that *marks* each cell whose transition is not in the record. The place and time of the
first mark are recorded too, and the leaps go on from there until they leave no mark.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from lifeloom import engines, limits
from lifeloom.analysis.detection.growth_check import time_to_collide
from lifeloom.analysis.matching import first_cell
from lifeloom.analysis.simulator import Simulator
from lifeloom.cells import Blocks, Box
from lifeloom.cells.blocks import distinct_pairs, grid_keys
from lifeloom.model.folding import unfolded
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.rules import Circuit, LifeLike, isotropic
from lifeloom.rules.logic import Bits, Stencil
from lifeloom.rules.neighbourhoods import ALL_NEIGHBOURHOODS, from_flags
from lifeloom.rules.public import Rule

RuleRange = tuple[Rule, Rule] | tuple[None, None]
"""The least and the greatest rule, or two Nones if no isotropic two-state rule will do."""

_NEIGHBOURHOOD = grid_keys(Box(-1, -1, 3, 3))
_ONLY_MARKS = np.array([0, 0, 1, 1], np.uint32)
"""Whether each of the four codes of `_Marking` has a mark."""

# Each new set of marked transitions needs a kernel, which takes about as long as recording this much.
_MOST_RECORDED_GENERATIONS = 1024
_MOST_RECORDED_CELLS = 10**6
_ENCOUNTER = 128
"""The cells around a mark are recorded for this many generations, to take in the whole encounter."""


class UsedTransitions:
    """A record of which 3 x 3 neighbourhoods gave a live cell during a run, and which gave a dead one."""

    def __init__(self, setting: Setting) -> None:
        self._surface, rule = setting.surface, setting.rule
        self._seen = np.zeros((2, 512), bool)
        self._seen[0, 0] = True
        self._grids: Sequence[str] = ()
        if isinstance(rule, LifeLike) and not (setting.max_age or rule.fills_empty_space):
            own = isotropic.grid_of(rule.table)
            self._grids = isotropic.GRIDS if own is None else (own,)

    def record(self, earlier: Blocks, later: Blocks, within: Box | None = None) -> None:
        """Record the neighbourhood and the result of each cell that could change in one generation.

        If a box is given, only the cells `within` it are recorded.
        """
        if not self._grids:
            return
        around = (earlier.extent or Box(0, 0, 0, 0)).grown(1)
        x, y, _, _ = box = within or self._surface.frame(around) or around
        points = unfolded(earlier, self._surface, 1).to_blocks().with_origin(x, y).offsets()
        alive = later.with_origin(x, y).offsets()
        cells, indices = distinct_pairs(
            *np.concatenate([(points - _NEIGHBOURHOOD[:, None]).reshape(-1, 2), alive]).T
        )
        neighbours = indices[: len(indices) - len(alive)].reshape(len(_NEIGHBOURHOOD), -1)
        neighbourhoods, results = np.zeros((2, len(cells)), np.int64)
        for index, seeing in enumerate(neighbours):
            neighbourhoods[seeing] |= 256 >> index
        results[indices[neighbours.size :]] = 1
        inside = ((cells >= 0) & (cells < (box.width, box.height))).all(axis=1)
        self._seen[results[inside], neighbourhoods[inside]] = True

    def tables(self) -> tuple[int, int] | None:
        """Return the tables of the least and the greatest isotropic rule that agree with the record."""
        for grid in self._grids:
            dead, alive = (isotropic.closure(from_flags(seen), grid) for seen in self._seen)
            if not dead & alive:
                return alive, ALL_NEIGHBOURHOODS ^ dead
        return None

    def rules(self) -> RuleRange:
        """Return the least and the greatest isotropic rule that agree with the record."""
        if not (tables := self.tables()):
            return None, None
        return Rule(LifeLike(tables[0])), Rule(LifeLike(tables[1]))


def range_of_growth(
    pattern: PatternData, settled_at: int, period: int, simulator: Simulator
) -> RuleRange:
    """Return the range of rules in which a steadily growing pattern has the same cells for ever.

    It grows with this `period` from the generation `settled_at` on.
    """
    pattern = pattern.unmarked()
    rule, used = pattern.rule, UsedTransitions(pattern.setting)
    if not (isinstance(rule, LifeLike) and used.tables()):
        return None, None
    horizon = _horizon(pattern, settled_at, period)
    # The second period shows what the first one emitted, in flight.
    pattern = _record_start(pattern, settled_at - pattern.generation + 2 * period, used, simulator)
    while tables := used.tables():
        least, greatest = tables
        unrecorded = (rule.table ^ least) | (rule.table ^ greatest)
        marking = Setting(_Marking(rule, LifeLike(unrecorded)))
        found = unrecorded and _first_mark(replace(pattern, setting=marking), horizon, simulator)
        if not found:
            break
        before, place = found
        pattern = before.in_setting(pattern.setting)
        _record_around(pattern, place, used, simulator)
    return used.rules()


def _horizon(pattern: PatternData, settled_at: int, period: int) -> int:
    """Return a generation by which all that a growing pattern emits has passed all that it ever will."""
    box = pattern.frame
    span = max(box.width, box.height) + 2 * (settled_at - pattern.generation + period)
    return min(settled_at + time_to_collide(span, period), limits.GENERATION)


def _record_start(
    pattern: PatternData, generations: int, used: UsedTransitions, simulator: Simulator
) -> PatternData:
    """Record a pattern's next generations, or as many as are cheap. Return the last one reached."""
    cells_recorded = 0
    for later in simulator.each_generation(pattern, min(generations, _MOST_RECORDED_GENERATIONS)):
        used.record(pattern.cells.to_blocks(), later)
        pattern = replace(pattern, cells=later, generation=pattern.generation + 1)
        cells_recorded += later.population
        if cells_recorded > _MOST_RECORDED_CELLS:
            break
    return pattern


def _record_around(
    pattern: PatternData, place: Box, used: UsedTransitions, simulator: Simulator
) -> None:
    """Record the next generations of the cells near one place, in a pattern that may be huge."""
    earlier = pattern.cells.to_blocks(place.grown(_ENCOUNTER))
    generations = simulator.each_generation(replace(pattern, cells=earlier), _ENCOUNTER)
    for time, later in enumerate(generations, 1):
        # The lack of the cells that were cut away is felt one cell further in with each generation.
        used.record(earlier, later, within=place.grown(_ENCOUNTER - time))
        earlier = later


def _first_mark(
    pattern: PatternData, horizon: int, simulator: Simulator
) -> tuple[PatternData, Box] | None:
    """Return the generation just before a pattern's first marks, and the cell of one of those marks.

    Return None if there is no mark by the generation `horizon`.
    """
    engine = engines.start_leaper(pattern, simulator.resources)
    leap, has_overshot = 1, False
    while has_overshot or engine.generation < horizon:
        probe = copy(engine)
        simulator.step(probe, leap)
        mark = first_cell(probe.cells().recoded(_ONLY_MARKS))
        if not mark:
            engine = probe
        elif leap == 1:
            return replace(pattern, cells=engine.cells(), generation=engine.generation), mark
        else:
            has_overshot = True
        leap = max(leap // 2, 1) if has_overshot else 2 * leap
    return None


@dataclass(frozen=True, eq=False, repr=False)
class _Marking(Circuit):
    """A two-state rule with a second plane, which is set for ever where a `watched` neighbourhood occurs."""

    base: LifeLike
    watched: LifeLike

    @property
    def spelling(self) -> str:
        return f"{self.base}, marking {self.watched}"

    @property
    def states(self) -> int:
        return 4

    @property
    def has_marks(self) -> bool:
        return True

    @property
    def visible_planes(self) -> int:
        return 1

    def visible_bits(self, planes: Sequence[Bits]) -> list[Bits]:
        return [planes[0]]

    def next(self, around: Sequence[Stencil], planes: Sequence[Bits]) -> list[Bits]:
        return [self.base.lives(around[0]), planes[1] | self.watched.lives(around[0])]
