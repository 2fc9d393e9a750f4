"""Counting the objects that one batch of soups leaves. This is what a thread or a Dask worker runs."""

from collections import Counter

import numpy as np

from lifeloom.analysis.components.batch_settle import SettledBatch, Settler
from lifeloom.analysis.components.object_cache import OTHER
from lifeloom.analysis.cycles import Motion
from lifeloom.analysis.detection.detect import Search, SteadyGrowth
from lifeloom.analysis.objects import left_by
from lifeloom.analysis.outcome.checker import repeat_holds
from lifeloom.analysis.outcome.growth import count_objects, explain_growth
from lifeloom.engines import GAVE_UP, Resources
from lifeloom.errors import CustomLifeException
from lifeloom.runtime.progress import Poll, do_nothing
from lifeloom.soups.soup_sources import Seeded, SoupSource
from lifeloom.soups.tally import CANDIDATES, Tally

GENERATIONS = 100_000
"""A soup is unresolved if it has neither settled nor fallen into steady growth by this generation."""

_MAX_POPULATION = 50_000
"""A soup is also unresolved if its population passes this first."""
_EXPLOSIVE_COUNT, _EXPLOSIVE_ONE_IN = 8, 10
"""A rule is given up when this many seeded soups of a batch, and one in this many so far, are unresolved."""


def count_batch(source: SoupSource, numbers: range, poll: Poll = do_nothing) -> Tally:
    """Return the tally of the objects that the soups with these numbers leave."""
    tally = Tally(len(numbers))
    packed, too_large = source.packed(numbers)
    for batch in Settler(source.rule).settle(packed):
        poll()
        first = numbers[batch.first]
        _count_settled(tally, batch, first)
        for number in (first + np.flatnonzero(batch.settled_by == GAVE_UP)).tolist():
            count_slowly(tally, source, number, poll)
            if isinstance(source, Seeded):
                _refuse_if_explosive(tally, source, tried=number - numbers.start + 1)
    for number in too_large:
        count_slowly(tally, source, number, poll)
    return tally


def _count_settled(tally: Tally, batch: SettledBatch, first: int) -> None:
    """Add the soups of a batch that settled to a tally. `first` is the number of the batch's first soup."""
    times = batch.settled_by
    counts = np.bincount(batch.constellation_indices)
    earliest_owners = np.full(len(batch.constellations), len(times))
    np.minimum.at(earliest_owners, batch.constellation_indices, batch.owners)
    for index in np.flatnonzero(counts).tolist():
        for label in batch.constellations[index].labels:
            tally.count(label, counts.item(index), first + earliest_owners.item(index))
    slowest = np.argsort(-times, kind="stable")[:CANDIDATES].tolist()
    tally.note_times(
        [(times.item(index), first + index) for index in slowest if times[index] != GAVE_UP]
    )


def _refuse_if_explosive(tally: Tally, source: Seeded, tried: int) -> None:
    """Raise an error if too many of the soups that have been tried are unresolved."""
    unresolved = len(tally.unresolved)
    if unresolved >= max(_EXPLOSIVE_COUNT, tried / _EXPLOSIVE_ONE_IN):
        raise CustomLifeException(
            f"soups of {source.rule} explode or never settle, so there is nothing to count: "
            f"{unresolved} of {tried} did not settle, such as {source.label(tally.unresolved[0])}"
        )


def count_slowly(tally: Tally, source: SoupSource, number: int, poll: Poll) -> None:
    """Add one soup to a tally by the general outcome detection, which takes any soup but is slower."""
    soup = source.soup(number)
    search = Search(soup, Resources(), GENERATIONS, lambda _: poll(), _MAX_POPULATION)
    found, simulator = search.run(), search.simulator
    if isinstance(found, Motion) and repeat_holds(found, search.present(), simulator):
        counts = left_by(found.shortest(simulator), simulator)
    elif isinstance(found, SteadyGrowth) and (claim := explain_growth(soup, found, simulator)):
        counts = count_objects(claim, found.present, simulator)
    else:
        counts = Counter([OTHER])
    if OTHER in counts:
        tally.unresolved.append(number)
        return
    for label, count in counts.items():
        tally.count(label, count, number)
    tally.note_times([(search.present().generation, number)])
