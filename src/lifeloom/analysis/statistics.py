"""The figures that LifeWiki gives for a still life, an oscillator or a spaceship."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lifeloom import limits
from lifeloom.analysis.cycles import Motion
from lifeloom.analysis.outcome.identify import Kind, Outcome
from lifeloom.analysis.simulator import Simulator
from lifeloom.cells import Blocks, Box
from lifeloom.cells.blocks import distinct_pairs, grid_keys
from lifeloom.cells.merging import DIFFERENT, EITHER
from lifeloom.engines import Resources
from lifeloom.errors import CustomLifeException
from lifeloom.model.folding import unfolded
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.rules import LifeLike, Rule
from lifeloom.rules.neighbourhoods import EVERYTHING, isotropic
from lifeloom.text import format_number, format_table

MEASURABLE = Kind.STABLE, Kind.OSCILLATOR, Kind.SPACESHIP
LONGEST_PERIOD = 2**17

_AROUND = grid_keys(Box(-1, -1, 3, 3))


@dataclass(frozen=True)
class Statistics:
    """Of one period."""

    period: int
    mod: int
    """The generations before it is seen again, even if turned or mirrored."""
    populations: tuple[int, int]
    """The least and the greatest."""
    heat: float
    """The mean number of cells that change in a generation."""
    rotor: int
    """How many cells ever change. All of a spaceship's do."""
    stator: int
    """How many live cells never do."""
    volatility: float
    """The rotor's share of those two."""
    min_rule: Rule | None
    """The isotropic two-state rule with the fewest births and survivals under which it does the same."""
    max_rule: Rule | None
    """That with the most. Both are None if there is no such rule."""

    def rows(self) -> list[tuple[str, str]]:
        """@private Each figure's name, and the figure in words."""
        least, most = self.populations
        rows = [
            ("period", f"{self.period:,}"),
            ("mod", f"{self.mod:,}"),
            ("population", f"{least:,}" + f" to {most:,}" * (most > least)),
            ("heat", f"{self.heat:,.2f}"),
            ("volatility", f"{self.volatility:.2f}"),
            ("rotor", f"{self.rotor:,}"),
            ("stator", f"{self.stator:,}"),
        ]
        return rows + [("rules", f"{self.min_rule} to {self.max_rule}")] * bool(self.min_rule)

    def __str__(self) -> str:
        return format_table(self.rows())


def statistics_of(
    outcome: Outcome,
    motion: Motion | None,
    resources: Resources,
    poll: Callable[[], object] = tuple,
) -> Statistics:
    """Those of what a pattern becomes, from all that `settle` gives."""
    simulator = Simulator(resources, poll)
    if not (outcome.kind in MEASURABLE and isinstance(motion, Motion)):
        raise CustomLifeException(
            "statistics are of a still life, an oscillator or a spaceship, "
            f"and this pattern is {outcome.kind}{_advice(outcome)}"
        )
    limits.check(motion.period, LONGEST_PERIOD, "generations in a period", "measure a part of it")
    start = motion.moment
    first = earlier = start.under(Setting(start.rule, start.surface)).content.blocks()
    images = {_shape(first.turned(symmetry)) for symmetry in start.rule.symmetries}
    heat, mod, counts, rotor, transitions = 0, 0, [], Blocks.empty(), _Transitions(start)
    for time, cells in enumerate(simulator.generations(start, motion.period), 1):
        cells = cells.alive() if start.max_age else cells
        changed = cells.combined(earlier, DIFFERENT).places()
        heat, rotor = heat + changed.population, rotor.combined(changed, EITHER)
        if not (mod or time % len(start.setting.phases)):  # or it is on the other background
            mod = time * (cells.population == first.population and _shape(cells) in images)
        transitions.note(earlier, cells)
        counts.append(cells.population)
        earlier = cells
    still = first.alive().without(rotor).population
    stator = 0 if any(outcome.displacement) else still
    changing = rotor.population + still - stator
    return Statistics(
        motion.period,
        mod or motion.period,
        (min(counts), max(counts)),
        heat / motion.period,
        changing,
        stator,
        changing / (changing + stator),
        *transitions.rules(),
    )


def _advice(outcome: Outcome) -> str:
    if outcome.kind == Kind.SETTLED:
        settled_at = format_number(outcome.settled_at or 0)
        return f"; step it to generation {settled_at}, and measure one of its objects"
    if outcome.mechanism == "gun":
        return "; with an eater for its output, a gun is an oscillator"
    return ""


def _shape(cells: Blocks) -> PatternData:
    box = cells.extent or Box(0, 0, 0, 0)
    return PatternData(cells.moved(-box.x, -box.y))


class _Transitions:
    """The neighbourhoods that have been seen to give a live cell, and a dead one."""

    def __init__(self, start: PatternData) -> None:
        self._surface = start.surface
        self._apply = isinstance(start.rule, LifeLike) and not (
            start.max_age or start.rule.fills_empty_space
        )
        self._seen = np.zeros((2, 512), bool)
        self._seen[0, 0] = True

    def note(self, earlier: Blocks, later: Blocks) -> None:
        if not self._apply:
            return
        around = (earlier.extent or Box(0, 0, 0, 0)).grown(1)
        x, y, _, _ = box = self._surface.frame(around) or around
        points = unfolded(earlier, self._surface, 1).blocks().regridded(x, y).offsets()
        alive = later.regridded(x, y).offsets()
        cells, places = distinct_pairs(
            *np.concatenate([(points - _AROUND[:, None]).reshape(-1, 2), alive]).T
        )
        seers = places[: len(places) - len(alive)].reshape(len(_AROUND), -1)
        neighbourhoods, results = np.zeros((2, len(cells)), np.int64)
        for index, those in enumerate(seers):
            neighbourhoods[those] |= 256 >> index
        results[places[seers.size :]] = 1
        inside = ((cells >= 0) & (cells < (box.width, box.height))).all(axis=1)
        self._seen[results[inside], neighbourhoods[inside]] = True

    def rules(self) -> tuple[Rule | None, Rule | None]:
        dead, alive = (isotropic(np.flatnonzero(seen).tolist()) for seen in self._seen)
        if not self._apply or dead & alive:
            return None, None
        return LifeLike(alive), LifeLike(EVERYTHING ^ dead)
