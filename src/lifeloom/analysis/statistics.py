"""The figures that LifeWiki gives for a still life, an oscillator, a spaceship, a gun or a puffer."""

from dataclasses import dataclass

from lifeloom import limits
from lifeloom.analysis.cycles import Motion
from lifeloom.analysis.outcome.result import Kind, Outcome
from lifeloom.analysis.rule_range import UsedTransitions, range_of_growth
from lifeloom.analysis.simulator import Simulator
from lifeloom.cells import Blocks, Box
from lifeloom.cells.blocks.merging import DIFFERENT, EITHER
from lifeloom.engines import Resources
from lifeloom.errors import CustomLifeException
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.rules.public import Rule
from lifeloom.runtime.progress import Poll, do_nothing
from lifeloom.text import format_number, format_table

_PERIODIC = Kind.STABLE, Kind.OSCILLATOR, Kind.SPACESHIP
"""The outcomes that have every figure."""
_STEADY_MECHANISMS = "gun", "puffer", "rake", "other"
"""The mechanisms of growth that have a period and a range of rules, but no other figure."""
_LONGEST_PERIOD = 2**17
"""The most generations that are stepped to measure one period."""


@dataclass(frozen=True)
class Statistics:
    """The figures for one period of a still life, an oscillator or a spaceship.

    A pattern that grows steadily, such as a gun or a puffer, has only `period` and the range of rules.
    """

    period: int
    mod: int | None = None
    """The generations before the object is seen again, even if turned or mirrored."""
    populations: tuple[int, int] | None = None
    """The least and the greatest population."""
    heat: float | None = None
    """The mean number of cells that change in a generation."""
    rotor: int | None = None
    """The number of cells that ever change. All of a spaceship's cells do."""
    stator: int | None = None
    """The number of live cells that never change."""
    volatility: float | None = None
    """The rotor's share of the rotor and the stator together."""
    min_rule: Rule | None = None
    """The isotropic two-state rule with the fewest transitions under which the object does the same."""
    max_rule: Rule | None = None
    """The rule like `min_rule` with the most transitions. Both are None if there is no such rule."""

    def rows(self) -> list[tuple[str, str]]:
        """@private Return each figure's name and its value as text."""
        rows = [("period", f"{self.period:,}")]
        if self.populations:
            least, most = self.populations
            rows += [
                ("mod", f"{self.mod:,}"),
                ("population", f"{least:,} to {most:,}" if most > least else f"{least:,}"),
                ("heat", f"{self.heat:,.2f}"),
                ("volatility", f"{self.volatility:.2f}"),
                ("rotor", f"{self.rotor:,}"),
                ("stator", f"{self.stator:,}"),
            ]
        if self.min_rule:
            rows.append(("rules", f"{self.min_rule} to {self.max_rule}"))
        return rows

    def __str__(self) -> str:
        return format_table(self.rows())


def is_measurable(outcome: Outcome) -> bool:
    """Return whether a pattern with this outcome has statistics."""
    return outcome.kind in _PERIODIC or outcome.mechanism in _STEADY_MECHANISMS


def measure(
    pattern: PatternData,
    outcome: Outcome,
    motion: Motion | None,
    resources: Resources,
    poll: Poll = do_nothing,
) -> Statistics:
    """Return the statistics of a pattern, given what `identify_with_motion` returns for it."""
    if not is_measurable(outcome):
        raise CustomLifeException(
            "statistics are of a still life, an oscillator, a spaceship, a gun or a puffer, "
            f"and this pattern is {outcome.kind}{_advice(outcome)}"
        )
    simulator = Simulator(resources, poll)
    if motion:
        return _statistics_of_motion(motion, simulator)
    period, settled_at = outcome.period or 1, outcome.settled_at or pattern.generation
    least, greatest = range_of_growth(pattern, settled_at, period, simulator)
    return Statistics(period, min_rule=least, max_rule=greatest)


def _statistics_of_motion(motion: Motion, simulator: Simulator) -> Statistics:
    """Return the statistics of a still life, an oscillator or a spaceship, by stepping one period."""
    limits.check(motion.period, _LONGEST_PERIOD, "generations in a period", "measure a part of it")
    start = motion.start
    first = earlier = start.in_setting(Setting(start.rule, start.surface)).cells.to_blocks()
    images = {_shape(first.turned(symmetry)) for symmetry in start.rule.symmetries}
    heat = mod = 0
    populations = []
    rotor = Blocks.empty()
    transitions = UsedTransitions(start.setting)
    for time, cells in enumerate(simulator.each_generation(start, motion.period), 1):
        cells = cells.alive() if start.max_age else cells
        changed = cells.combined(earlier, DIFFERENT).occupancy()
        heat += changed.population
        rotor = rotor.combined(changed, EITHER)
        # Under a B0 rule, only generations on the first one's background can be compared with it.
        comparable = not mod and time % len(start.setting.phases) == 0
        if comparable and cells.population == first.population and _shape(cells) in images:
            mod = time
        transitions.record(earlier, cells)
        populations.append(cells.population)
        earlier = cells
    still = first.alive().without(rotor).population
    stator = still if motion.displacement == (0, 0) else 0
    changing = rotor.population + still - stator
    return Statistics(
        motion.period,
        mod or motion.period,
        (min(populations), max(populations)),
        heat / motion.period,
        changing,
        stator,
        changing / (changing + stator),
        *transitions.rules(),
    )


def _advice(outcome: Outcome) -> str:
    """Return the end of an error message, which says how to get something that can be measured."""
    if outcome.kind == Kind.SETTLED:
        settled_at = format_number(outcome.settled_at or 0)
        return f"; step it to generation {settled_at}, and measure one of its objects"
    if outcome.kind == Kind.GROWING:
        return ", but not steadily"
    return ""


def _shape(cells: Blocks) -> PatternData:
    """Return cells as a hashable value that does not depend on their position."""
    box = cells.extent or Box(0, 0, 0, 0)
    return PatternData(cells.moved(-box.x, -box.y))
