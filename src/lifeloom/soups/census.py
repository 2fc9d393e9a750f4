"""The census: counting the objects that random starting patterns, or *soups*, turn into.

Soups are run in batches. Only a limited number of batches are pending at once, and their totals are
added in order. So memory does not grow with the number of soups, and a checkpoint is just the totals of
the first N soups.
"""

import time
import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lifeloom.analysis.components.batch_settle import can_settle
from lifeloom.analysis.outcome.identify import identify
from lifeloom.api.options import setting_with
from lifeloom.api.queries import CellQueries, as_pattern_data
from lifeloom.checks import generation_count
from lifeloom.engines import Progress, Resources
from lifeloom.errors import CustomLifeException, OutOfRoom
from lifeloom.formats.catagolue_soups import ASYMMETRIC
from lifeloom.model.arrays import as_array, blocks_of
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.rules import LIFE, BaseRule, public
from lifeloom.runtime.files import PathLike
from lifeloom.runtime.threads import signals_deferred, thread_count
from lifeloom.soups import checkpoints, workers
from lifeloom.soups.budget import MAX_GENERATIONS, SoupBudget
from lifeloom.soups.results import (
    LONGEST_LIVED,
    SLOWEST_KEPT,
    Census,
    CensusInterrupted,
    CensusTotals,
    explosion_notice,
    slowest_first,
)
from lifeloom.soups.soup_sources import GivenSoups, SeededSoups, SoupSource
from lifeloom.text import printable

BATCHES_PER_WORKER = 8
"""This many batches per worker may be pending, so workers stay busy while the oldest batch is slow."""
FIRST_BATCH = 20
"""This many soups are run first, to learn whether the rule's soups explode."""
UNRESOLVED_PER_BATCH = 8
"""Batches are cut to hold about this many unresolved soups, which are slow, so that Ctrl-C loses little."""
CHECKPOINT_SECONDS = 2
"""A checkpoint is saved about this often."""


def census(
    soups: int | float | Iterable[CellQueries | ArrayLike] | Mapping[str, CellQueries | ArrayLike],
    seed: str = "lifeloom_",
    threads: int | None = None,
    *,
    rule: PathLike | public.Rule | None = None,
    rules: PathLike | Sequence[PathLike] | None = None,
    symmetry: str = ASYMMETRIC,
    max_generations: int | None = None,
    max_population: int | None = None,
    scheduler: Any = None,
    checkpoint: PathLike | None = None,
    progress: Progress | None = None,
) -> Census:
    """Run soups until they settle, and count the objects that they leave.

    `soups` is either a number of random soups, made as Catagolue makes them from a `seed` and a
    `symmetry`, or your own soups: patterns or worlds in a list or a dict by name, or a `[soup, y, x]`
    array. All soups run on the plane, by default under their own rule.

    A soup is listed as unresolved if it explodes, or passes `max_generations` (by default 100,000) or
    `max_population` (50,000). There is a warning if most random soups explode. Ctrl-C raises
    `CensusInterrupted`, which holds the counts so far.

    The work runs on `threads` threads of this machine (by default one per core), or on the Dask
    `scheduler`, which is an address or a `distributed.Client`. A `checkpoint` file is kept up to date,
    and the census resumes from it if it exists.
    """
    threads, budget = thread_count(threads), SoupBudget.checked(max_generations, max_population)
    source, count = _soup_source(
        soups, seed, None if rule is None else _plane_rule(rule, rules), symmetry
    )
    if source.rule.fills_empty_space:
        raise CustomLifeException(
            f"{source.rule} is a B0 rule, whose soups fill the plane; it has no census"
        )
    if not can_settle(source.rule):
        raise CustomLifeException(
            f"a census needs a rule on the 3 x 3 square that leaves no marks, not {source.rule}"
        )
    totals = (
        CensusTotals() if checkpoint is None else checkpoints.restore(checkpoint, source, budget)
    )
    if totals.soups > count:
        raise CustomLifeException(
            f"the checkpoint {checkpoint} already has {totals.soups:,} soups; ask for that many or more"
        )

    def save() -> float:
        if checkpoint is not None:
            checkpoints.save(checkpoint, totals, source, budget)
        return time.monotonic()

    def result() -> Census:
        return Census.from_totals(totals, source, _longest_lived(totals, source, budget))

    saved, may_warn = save(), isinstance(source, SeededSoups)
    try:
        try:
            with (
                workers.local(threads) if scheduler is None else workers.cluster(scheduler) as pool
            ):
                for _ in _add_batches(totals, pool, source, count, budget):
                    if may_warn and totals.soups >= FIRST_BATCH:
                        may_warn = not _warn_if_explosive(totals, source)
                    if progress:
                        progress(totals.soups / count)
                    if time.monotonic() - saved > CHECKPOINT_SECONDS:
                        saved = save()
        finally:
            save()
        return result()
    except KeyboardInterrupt:
        raise CensusInterrupted(result()) from None
    except MemoryError:
        kept = "" if checkpoint is None else f", and resume from the checkpoint {checkpoint}"
        raise OutOfRoom(
            f"the machine ran out of memory after {totals.soups:,} soups; "
            f"allow more memory or use fewer threads{kept}"
        ) from None


def _warn_if_explosive(totals: CensusTotals, source: SoupSource) -> bool:
    """Warn if most of the soups so far have exploded, and return whether they have."""
    notice = explosion_notice(source.rule, totals.exploded, totals.soups)
    if notice:
        warnings.warn(notice, stacklevel=3)
    return notice is not None


def _plane_rule(
    rule: PathLike | public.Rule, rules: PathLike | Sequence[PathLike] | None
) -> BaseRule:
    """Return the rule that the user named, or raise an error if it names a finite surface."""
    setting = setting_with(Setting(), {"rule": rule, "rules": rules})
    if setting.surface.size:
        raise CustomLifeException(
            f"a census runs on the plane, not on a {setting.surface.title}; "
            f"give the rule as {setting.rule}"
        )
    return setting.rule


def _soup_source(
    soups: Any, seed: str, rule: BaseRule | None, symmetry: str
) -> tuple[SoupSource, int]:
    """Return the source of the soups that the arguments of `census` describe, and their number."""
    if isinstance(soups, CellQueries):
        soups = [soups]
    if isinstance(soups, str) or not isinstance(soups, Iterable):
        count = generation_count(soups, "the number of soups", 1, 2**60)
        if not isinstance(seed, str) or printable(seed) != seed:
            raise CustomLifeException(f"the seed must be one line of text, not {seed!r:.60}")
        return SeededSoups(seed, rule or LIFE, symmetry), count
    if symmetry != ASYMMETRIC:
        raise CustomLifeException(
            "a symmetry is only for random soups; your own soups are run as they are"
        )
    named = (
        soups if isinstance(soups, Mapping) else {f"soups[{n}]": one for n, one in enumerate(soups)}
    )
    given = {
        name: each if isinstance(each, np.ndarray | list) else as_pattern_data(each)
        for name, each in named.items()
    }
    rules = {each.rule for each in given.values() if isinstance(each, PatternData)} or {LIFE}
    if not given or (rule is None and len(rules) > 1):
        raise CustomLifeException("give one or more soups under one rule, or name the rule")
    setting = Setting(rule or rules.pop())
    cells = [
        each.in_setting(setting).cells.to_blocks()
        if isinstance(each, PatternData)
        else blocks_of(as_array(each, name), setting.rule, name)
        for name, each in given.items()
    ]
    return GivenSoups(cells, [printable(str(name)) for name in given], setting.rule), len(cells)


def _add_batches(
    totals: CensusTotals, pool: workers.Workers, source: SoupSource, count: int, budget: SoupBudget
) -> Iterator[None]:
    """Run soups, and add their batches to the totals in order, until those hold `count` soups.

    This yields after each batch, and ten times a second while it waits, so that the caller can report
    progress and save.
    """
    numbers = range(totals.soups, count)
    pending: deque[Future[CensusTotals]] = deque()
    max_pending, counted_at = 0, 0.0
    while numbers or pending:
        # A cluster can grow, so its workers are counted again every second.
        if time.monotonic() - counted_at > 1:
            max_pending = BATCHES_PER_WORKER * max(pool.count(), 1)
            counted_at = time.monotonic()
        while numbers and len(pending) < (max_pending if totals.soups else 1):
            batch = numbers[: _batch_size(totals, pool.batch_size)]
            pending.append(pool.submit(source.subset(batch), batch, budget))
            numbers = numbers[len(batch) :]
        if wait([pending[0]], 0.1).done:
            batch_totals = pending.popleft().result()
            with signals_deferred():
                totals.add(batch_totals)
        yield


def _batch_size(totals: CensusTotals, largest: int) -> int:
    """Return the number of soups for the next batch, given the totals so far."""
    if not totals.soups:
        return FIRST_BATCH
    if not totals.unresolved:
        return largest
    return min(UNRESOLVED_PER_BATCH * totals.soups // len(totals.unresolved), largest)


def _longest_lived(
    totals: CensusTotals, source: SoupSource, budget: SoupBudget
) -> list[tuple[int, int]]:
    """Return `(lifespan, soup number)` for the longest-lived soups, longest first.

    An exact lifespan is worked out only for a soup whose rough lifespan could put it on the list.
    """
    best: list[tuple[int, int]] = []
    # A soup that settles just within a small budget takes some more generations to show that it has.
    generations = max(budget.max_generations, MAX_GENERATIONS)
    for settled_by, number in totals.slowest:
        if len(best) == LONGEST_LIVED and settled_by < best[-1][0]:
            break
        lifespan = identify(source.soup(number), Resources(), generations, None).settled_at
        best.append((settled_by if lifespan is None else lifespan, number))
        best = sorted(best, key=slowest_first)[:LONGEST_LIVED]
    if len(totals.slowest) < SLOWEST_KEPT:
        return best
    # A soup that was not kept may have lived as long as the last that was, so none below that is listed.
    return [each for each in best if slowest_first(each) <= slowest_first(totals.slowest[-1])]
