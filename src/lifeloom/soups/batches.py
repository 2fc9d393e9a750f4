"""Counting the objects that one batch of soups leaves. This is what a thread or a Dask worker runs."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from lifeloom.analysis.components.batch_settle import KIND, OWNER, Settler
from lifeloom.analysis.components.object_cache import OTHER
from lifeloom.analysis.cycles import Motion
from lifeloom.analysis.detection.detect import Search, SteadyGrowth
from lifeloom.analysis.objects import left_by
from lifeloom.analysis.outcome.checker import repeat_holds
from lifeloom.analysis.outcome.growth import count_objects, explain_growth
from lifeloom.engines import Resources
from lifeloom.engines.tiles.settling import GAVE_UP
from lifeloom.errors import CustomLifeException
from lifeloom.soups.soup_sources import Seeded, SoupSource
from lifeloom.soups.tally import CANDIDATES, Tally

GENERATIONS, CELLS = 100_000, 50_000
"""A soup is unresolved if it has neither settled nor fallen into steady growth within these budgets."""
EXPLOSIVE = 8
"""A rule is given up when this many seeded soups of a batch, and over a tenth so far, are unresolved."""


def count_batch(supply: SoupSource, numbers: range, poll: Callable[[], object] = tuple) -> Tally:
    """What some soups leave. `poll` is called often, and may raise."""
    tally, (starts, large) = Tally(len(numbers)), supply.starts(numbers)
    for ashes in Settler(supply.rule).settle(starts):
        poll()
        first, times = numbers[ashes.first], ashes.times
        owners, kinds = ashes.finds[:, OWNER], ashes.finds[:, KIND]
        counts, earliest = np.bincount(kinds), np.full(len(ashes.constellations), len(times))
        np.minimum.at(earliest, kinds, owners)
        for kind in np.flatnonzero(counts).tolist():
            for label in ashes.constellations[kind].labels:
                tally.count(label, counts.item(kind), first + earliest.item(kind))
        slowest = np.argsort(-times, kind="stable")[:CANDIDATES].tolist()
        tally.note_times([(times.item(at), first + at) for at in slowest if times[at] != GAVE_UP])
        for number in (first + np.flatnonzero(times == GAVE_UP)).tolist():
            count_slowly(tally, supply, number, poll)
            tried = number - numbers.start + 1
            if isinstance(supply, Seeded) and len(tally.unresolved) >= max(EXPLOSIVE, tried / 10):
                raise CustomLifeException(
                    f"soups of {supply.rule} explode or never settle, so there is nothing to count: "
                    f"see {supply.label(tally.unresolved[0])}, one of {len(tally.unresolved)} in {tried}"
                )
    for number in large:
        count_slowly(tally, supply, number, poll)
    return tally


def count_slowly(tally: Tally, supply: SoupSource, number: int, poll: Callable[[], object]) -> None:
    """Add one soup, by the outcome search."""
    soup = supply.soup(number)
    search = Search(soup, Resources(), GENERATIONS, lambda _: poll(), CELLS)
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
