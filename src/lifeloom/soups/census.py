"""The census: what do random starts turn into?

Soups go out in batches, a window of them at a time, and are added up in order. So memory does not
grow with their number, and a checkpoint is just the tally of the first so many.
"""

import time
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
from lifeloom.errors import CustomLifeException
from lifeloom.formats.soups import ASYMMETRIC
from lifeloom.model.arrays import as_array, blocks_of
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.rules import LIFE, Rule, public
from lifeloom.runtime.files import PathLike
from lifeloom.runtime.threads import signals_deferred, thread_count
from lifeloom.soups import checkpoints, workers
from lifeloom.soups.batches import GENERATIONS
from lifeloom.soups.soup_sources import Given, Seeded, SoupSource
from lifeloom.soups.tally import Census, Tally, by_time
from lifeloom.text import printable

BATCHES_PER_WORKER = 8
"""The size of the window. The others go on this far while the oldest batch is slow."""
CHECKPOINT_SECONDS = 2
LONGEST_LIVED = 5


def census(
    soups: int | float | Iterable[CellQueries | ArrayLike] | Mapping[str, CellQueries | ArrayLike],
    seed: str = "lifeloom_",
    threads: int | None = None,
    *,
    rule: PathLike | public.Rule | None = None,
    rules: PathLike | Sequence[PathLike] | None = None,
    symmetry: str = ASYMMETRIC,
    scheduler: Any = None,
    checkpoint: PathLike | None = None,
    progress: Progress | None = None,
) -> Census:
    """Run soups until they settle, and count what they leave.

    `soups` is a number of Catagolue's, of a `seed` and a `symmetry`. Or it is your own: patterns or worlds
    in a list or by name, or a `[soup, y, x]` array. All run on the plane, by default under their own rule.

    It uses `threads` of this machine (all, by default), or the Dask `scheduler` that is given as an
    address or a `distributed.Client`. A `checkpoint` file is kept up to date, and resumed from.
    """
    threads = thread_count(threads)
    supply, count = _supply(soups, seed, None if rule is None else _rule(rule, rules), symmetry)
    if supply.rule.fills_empty_space:
        raise CustomLifeException(
            f"{supply.rule} is a B0 rule, whose soups fill the plane; it has no census"
        )
    if not can_settle(supply.rule):
        raise CustomLifeException(
            f"a census is of a rule on the 3 x 3 square that leaves no marks, not of {supply.rule}"
        )
    tally = Tally() if checkpoint is None else checkpoints.restore(checkpoint, supply)
    if tally.soups > count:
        raise CustomLifeException(
            f"the checkpoint {checkpoint} already has {tally.soups:,} soups; ask for that many or more"
        )

    def save() -> float:
        if checkpoint is not None:
            checkpoints.save(checkpoint, tally, supply)
        return time.monotonic()

    saved = save()
    try:
        with workers.local(threads) if scheduler is None else workers.cluster(scheduler) as team:
            for batch in _batches(team, supply, range(tally.soups, count)):
                with signals_deferred():
                    tally.add(batch)
                if progress:
                    progress(tally.soups / count)
                if time.monotonic() - saved > CHECKPOINT_SECONDS:
                    saved = save()
    finally:
        save()
    return Census.of(tally, supply, _longest_lived(tally, supply))


def _rule(rule: PathLike | public.Rule, rules: PathLike | Sequence[PathLike] | None) -> Rule:
    setting = setting_with(Setting(), {"rule": rule, "rules": rules})
    if setting.surface.size:
        raise CustomLifeException(
            f"a census runs on the plane, not on a {setting.surface.title}; "
            f"give the rule as {setting.rule}"
        )
    return setting.rule


def _supply(soups: Any, seed: str, rule: Rule | None, symmetry: str) -> tuple[SoupSource, int]:
    if isinstance(soups, CellQueries):
        soups = [soups]
    if isinstance(soups, str) or not isinstance(soups, Iterable):
        count = generation_count(soups, "the number of soups", 1, 2**60)
        if not isinstance(seed, str) or printable(seed) != seed:
            raise CustomLifeException(f"the seed must be one line of text, not {seed!r:.60}")
        return Seeded(seed, rule or LIFE, symmetry), count
    if symmetry != ASYMMETRIC:
        raise CustomLifeException("a symmetry is for numbered soups; your own are run as they are")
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
        each.under(setting).content.blocks()
        if isinstance(each, PatternData)
        else blocks_of(as_array(each, name), setting.rule, name)
        for name, each in given.items()
    ]
    return Given(cells, [printable(str(name)) for name in given], setting.rule), len(cells)


def _batches(team: workers.Workers, supply: SoupSource, numbers: range) -> Iterator[Tally]:
    """The tallies of the batches in order, and an empty one now and then while waiting."""
    window: deque[Future[Tally]] = deque()
    size, sized = 0, 0.0
    while numbers or window:
        if time.monotonic() - sized > 1:  # a cluster can grow
            size, sized = BATCHES_PER_WORKER * max(team.count(), 1), time.monotonic()
        while numbers and len(window) < size:
            batch = numbers[: team.batch]
            window.append(team.submit(supply.part(batch), batch))
            numbers = numbers[team.batch :]
        yield window.popleft().result() if wait([window[0]], 0.1).done else Tally()


def _longest_lived(tally: Tally, supply: SoupSource) -> list[tuple[int, int]]:
    """Exact lifespans, worked out only for the soups whose rough ones could put them on the list."""
    best: list[tuple[int, int]] = []
    for settled_by, number in tally.slowest:
        if len(best) == LONGEST_LIVED and settled_by < best[-1][0]:
            break
        lifespan = identify(supply.soup(number), Resources(), GENERATIONS, None).settled_at
        best.append((settled_by if lifespan is None else lifespan, number))
        best = sorted(best, key=by_time)[:LONGEST_LIVED]
    return best
