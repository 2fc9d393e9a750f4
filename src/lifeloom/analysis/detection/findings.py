"""The ways in which detection can end: a repeat, steady growth, replication, or a budget that ran out."""

from dataclasses import dataclass

from lifeloom.analysis.cycles import Cycle, Motion
from lifeloom.analysis.detection.replicators import Replicator
from lifeloom.analysis.periodicity import Forecast
from lifeloom.engines import Stepper
from lifeloom.model.pattern_data import PatternData
from lifeloom.text import format_number


@dataclass(frozen=True)
class SteadyGrowth:
    """A pattern whose population has followed a rising forecast, both nearby and far ahead."""

    present: PatternData
    forecast: Forecast
    far: Stepper
    """An engine with the pattern at a generation by which everything that will collide has done so."""


@dataclass(frozen=True)
class Replication:
    """A pattern that grows because a replicator in it keeps copying itself."""

    replicator: Replicator
    bystanders: tuple[Cycle, ...] = ()
    """The parts that repeat by themselves, and that the copies are known never to touch."""


@dataclass(frozen=True)
class GivenUp:
    """The end of a run in which neither a repeat nor steady growth was found."""

    budget: str
    """The limit that was reached, such as `100,000 generations`."""
    advice: str
    """A phrase that tells the user how to lift the limit."""
    orderly: bool = True
    """Whether the run has already shown that the pattern is not chaotic."""
    has_exploded: bool = False
    """Whether it was the population that ended the run."""


@dataclass(frozen=True)
class Skip:
    """A later generation that a run can go on from, as nothing new happens before it."""

    later: PatternData
    forecast: Forecast
    """The populations of the generations that are skipped."""
    proved: bool
    """Whether each of those populations is certain. Otherwise only some were sampled."""


Result = Motion | SteadyGrowth | Replication | GivenUp
"""The end of a detection."""
Finding = Result | Skip | Forecast
"""What one look at a run shows: a result, a skip to make, or a forecast of growth to test."""


def out_of_generations(budget: int) -> GivenUp:
    """Return the end of a run that has stepped all the generations of its budget."""
    advice = "a larger max_generations (-g) lifts that limit"
    noun = "generation" if budget == 1 else "generations"
    return GivenUp(f"{format_number(budget)} {noun}", advice)


def out_of_work() -> GivenUp:
    """Return the end of a run that has done all the work that is allowed by default."""
    return GivenUp("work", "giving max_generations (-g) lifts that limit")


def out_of_cells(most_cells: int) -> GivenUp:
    """Return the end of a run whose population has passed its limit."""
    advice = "that limit is at least twice the starting population, so step the world and ask again"
    return GivenUp(f"{most_cells:,} cells", advice, has_exploded=True)
