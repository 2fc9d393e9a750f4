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
from lifeloom.soups.results import SLOWEST_KEPT, CensusTotals
from lifeloom.soups.soup_sources import SoupSource

_LONGEST_BATCHED_PERIOD = 1024
"""A soup with a longer period than this is left to the general outcome detection."""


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
        _count_settled(totals, _without_soups(batch, is_late), first)
        for number in (first + np.flatnonzero(batch.settled_by == GAVE_UP)).tolist():
            count_one_soup(totals, source, number, budget, poll)
    for number in too_large:
        count_one_soup(totals, source, number, budget, poll)
    return totals


def _settled_too_late(
    settler: Settler, packed: PackedBlocks, batch: SettledBatch, max_generations: int
) -> Array:
    """Return a mask of the soups of a batch that settled, but only after `max_generations`."""
    is_doubtful: Array = batch.settled_by > max_generations
    if not is_doubtful.any():
        return is_doubtful
    return settler.settling_times(packed, _without_soups(batch, ~is_doubtful)) > max_generations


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
    times = batch.settled_by
    counts = np.bincount(batch.constellation_indices)
    earliest_owners = np.full(len(batch.constellations), len(times))
    np.minimum.at(earliest_owners, batch.constellation_indices, batch.owners)
    for index in np.flatnonzero(counts).tolist():
        for label in batch.constellations[index].labels:
            totals.add_object(label, counts.item(index), first + earliest_owners.item(index))
    slowest = np.argsort(-times, kind="stable")[:SLOWEST_KEPT].tolist()
    totals.add_settling_times(
        [(times.item(index), first + index) for index in slowest if times[index] != GAVE_UP]
    )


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
        counts = count_objects_of_motion(found.shortest(simulator), simulator)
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
    if not isinstance(found, Replication):  # A replicator has no lifespan.
        totals.add_settling_times([(detector.present().generation, number)])
