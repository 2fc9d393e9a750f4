"""Counting the objects that one batch of soups leaves. This is what a thread or a Dask worker runs."""

from collections import Counter
from dataclasses import replace

import numpy as np

from lifeloom.analysis.components.batch_settle import SettledBatch, Settler
from lifeloom.analysis.components.object_cache import OTHER
from lifeloom.analysis.cycles import Motion
from lifeloom.analysis.detection.detect import Detector
from lifeloom.analysis.detection.findings import GivenUp, Replication, SteadyGrowth
from lifeloom.analysis.objects import count_objects_of_motion, count_objects_of_replication
from lifeloom.analysis.outcome.checker import repeat_holds
from lifeloom.analysis.outcome.growth import count_objects, explain_growth
from lifeloom.cells.packed_blocks import PackedBlocks
from lifeloom.engines import GAVE_UP, Resources
from lifeloom.jit import Array
from lifeloom.runtime.progress import Poll, do_nothing
from lifeloom.soups.budget import SoupBudget
from lifeloom.soups.results import LONGEST_LIVED, SLOWEST_KEPT, CensusTotals
from lifeloom.soups.soup_sources import SoupSource

_LONGEST_BATCHED_PERIOD = 1024
"""A soup with a longer period than this is left to the general outcome detection."""
_SHORT_LIFESPAN = 1000
"""Longer lifespans than this differ by far more than the generations between two tests of a soup."""


def count_batch(
    source: SoupSource, numbers: range, budget: SoupBudget, poll: Poll = do_nothing
) -> CensusTotals:
    """Return the totals of the objects that the soups with these numbers leave."""
    totals = CensusTotals(len(numbers))
    settler = Settler(source.rule, budget.max_population, _LONGEST_BATCHED_PERIOD)
    packed, too_large = source.packed(numbers)
    for batch in settler.settle(packed):
        poll()
        first = numbers[batch.first]
        is_late = _settled_too_late(settler, packed, batch, budget.max_generations)
        totals.unresolved += (first + np.flatnonzero(is_late)).tolist()
        in_time = _without_soups(batch, is_late)
        _count_settled(totals, in_time, first)
        times = _settling_times(settler, packed, in_time)
        slowest = np.argsort(-times, kind="stable")[:SLOWEST_KEPT].tolist()
        totals.add_settling_times(
            [(times.item(index), first + index) for index in slowest if times[index] != GAVE_UP]
        )
        for number in (first + np.flatnonzero(batch.settled_by == GAVE_UP)).tolist():
            count_one_soup(totals, source, number, budget, poll)
    for number in too_large:
        count_one_soup(totals, source, number, budget, poll)
    return totals


def _settled_too_late(
    settler: Settler, packed: PackedBlocks, batch: SettledBatch, max_generations: int
) -> Array:
    """Return a mask of the soups of a batch that settled, but only after `max_generations`."""
    is_doubtful = batch.settled_by > max_generations
    return _made_exact(settler, packed, batch, is_doubtful) > max_generations


def _settling_times(settler: Settler, packed: PackedBlocks, batch: SettledBatch) -> Array:
    """Return a generation by which each soup of a batch had settled, or `GAVE_UP`.

    Soups are only tested now and then. If nearly all settle soon, those rough times hardly tell the
    longest-lived from the rest, so the times that matter are made exact. So are the late times of soups
    with unusual periods.
    """
    is_late = batch.settled_by >= _SHORT_LIFESPAN
    rough = _made_exact(settler, packed, batch, is_late & batch.has_unusual_period())
    if np.count_nonzero(rough >= _SHORT_LIFESPAN) >= LONGEST_LIVED:
        return rough
    likeliest = np.zeros(len(rough), bool)
    likeliest[np.argsort(-rough)[:LONGEST_LIVED]] = True
    times = _made_exact(settler, packed, batch, likeliest)
    rivals = ~likeliest & (rough >= times[likeliest].min())
    least: Array = np.min([rough, times, _made_exact(settler, packed, batch, rivals)], axis=0)
    return least


def _made_exact(settler: Settler, packed: PackedBlocks, batch: SettledBatch, mask: Array) -> Array:
    """Return a batch's `settled_by`, lowered to the exact time for the soups of a mask that can be rerun."""
    if not mask.any():
        return batch.settled_by
    exact = settler.settling_times(packed, _without_soups(batch, ~mask))
    return np.where(exact == GAVE_UP, batch.settled_by, exact)


def _without_soups(batch: SettledBatch, dropped: Array) -> SettledBatch:
    """Return a batch in which the soups of a mask have been given up."""
    if not dropped.any():
        return batch
    kept = ~dropped[batch.owners]
    return replace(
        batch,
        settled_by=np.where(dropped, GAVE_UP, batch.settled_by),
        owners=batch.owners[kept],
        constellation_indices=batch.constellation_indices[kept],
        corners=batch.corners[kept],
    )


def _count_settled(totals: CensusTotals, batch: SettledBatch, first: int) -> None:
    """Add the settled soups of a batch to the totals. `first` is the number of its first soup."""
    counts = np.bincount(batch.constellation_indices)
    earliest_owners = np.full(len(batch.constellations), len(batch.settled_by))
    np.minimum.at(earliest_owners, batch.constellation_indices, batch.owners)
    for index in np.flatnonzero(counts).tolist():
        for label in batch.constellations[index].labels:
            totals.add_object(label, counts.item(index), first + earliest_owners.item(index))


def count_one_soup(
    totals: CensusTotals, source: SoupSource, number: int, budget: SoupBudget, poll: Poll
) -> None:
    """Add one soup to the totals by the general outcome detection, which takes any soup but is slower."""
    soup = source.soup(number)
    detector = Detector(
        soup,
        Resources(),
        budget.max_generations,
        lambda _: poll(),
        budget.max_population,
        budget.explosive_population,
    )
    found, simulator = detector.run(), detector.simulator
    if isinstance(found, Motion) and repeat_holds(found, detector.present(), simulator):
        found = found.shortest(simulator)
        counts = count_objects_of_motion(found, simulator)
    elif isinstance(found, SteadyGrowth) and (claim := explain_growth(soup, found, simulator)):
        counts = count_objects(claim, found.present, simulator)
    elif isinstance(found, Replication):
        counts = count_objects_of_replication(found, simulator)
    else:
        counts = Counter([OTHER])
    if OTHER in counts:
        totals.unresolved.append(number)
        if isinstance(found, GivenUp) and found.has_exploded:
            totals.exploded += 1
        return
    for label, count in counts.items():
        totals.add_object(label, count, number)
    if isinstance(found, Motion | SteadyGrowth):  # A replicator has no lifespan.
        totals.add_settling_times([(detector.onset(found), number)])
