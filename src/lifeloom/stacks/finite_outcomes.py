"""The outcome of each world of a stack. A finite world that settles comes back to cells that it has had.

This is Brent's cycle detection, on many worlds at once. The worlds run in rounds that double in length,
and are compared with how they began the round, which gives the least period. The worlds that repeat are
dropped, and the rest are packed into fewer batches. Then two copies of each world run from the start, one
period apart. They first become equal at the first generation of the cycle.
"""

from collections.abc import Iterator
from functools import partial
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from lifeloom.analysis.detection.chaos import WATCHED, shows_chaos
from lifeloom.analysis.detection.findings import out_of_generations
from lifeloom.analysis.detection.run import BUDGET
from lifeloom.analysis.outcome.identify import (
    checked_max_generations,
    periodic_outcome,
    unfinished_outcome,
)
from lifeloom.analysis.outcome.result import Outcome
from lifeloom.engines import Progress
from lifeloom.jit import Array
from lifeloom.stacks.batch import NEVER, Batch, can_batch
from lifeloom.stacks.loops import BATCH_WORLDS
from lifeloom.stacks.naming import apgcodes, object_counts
from lifeloom.stacks.progress import SharedProgress
from lifeloom.stacks.runner import Workload
from lifeloom.stacks.stack import Group, Stack, StackOptions

_FIRST_ROUND = 128
"""The generations in the first round."""
_CELLS_PER_TASK = 2**23
"""A thread takes worlds with about this many cells in all at a time, which bounds the memory."""
_MIN_BATCHED_WORLDS = 4
"""Fewer worlds than this are faster one by one."""
_DETECTION_DELAY = 64
"""`World.outcome` is sure to detect a repeat within two periods and this many generations."""
_MAX_PERIOD_WITHOUT_DELAY = 2
"""`World.outcome` tests the periods up to this even in the last generation of its budget."""


def outcomes_of(
    cells: ArrayLike,
    max_generations: int | None = None,
    *,
    progress: Progress | None = None,
    **options: Unpack[StackOptions],
) -> list[Outcome]:
    """Return what `World.outcome` gives for each world of an array, which is read as `evolve` reads it."""
    stack = Stack(cells, options)
    cap = checked_max_generations(max_generations)
    shared = SharedProgress(len(stack.cells), progress)
    found: dict[int, Outcome] = {}

    def run_batches(_: int, task: tuple[Group, Array]) -> None:
        group, worlds = task
        finder = _CycleFinder(stack, group, worlds, min(cap or BUDGET, BUDGET), shared.add_work)
        found.update(finder.outcomes(cap))

    def run_one(_: int, task: tuple[Group, int]) -> None:
        group, world = task
        found[world] = stack.world(group, world).outcome(cap, lambda _: shared.add_work(0))
        shared.add_work(1)

    shared.run_tasks(run_batches, list(_tasks(stack)), stack.threads)
    remaining = [
        (group, int(world))
        for group in stack.groups
        for world in group.worlds
        if world not in found
    ]
    # `World.outcome` is mostly Python, which threads would only slow down.
    shared.run_tasks(run_one, remaining, 1)
    return [found[world] for world in range(len(stack.cells))]


def _tasks(stack: Stack) -> Iterator[tuple[Group, Array]]:
    """Yield the worlds that batches can run, as tasks that bound the memory and that threads share."""
    for group in stack.groups:
        # An outcome ignores History's marks, but a batch would compare them.
        marked = group.setting and group.setting.rule.has_marks
        if len(group.worlds) >= _MIN_BATCHED_WORLDS and can_batch(stack, group) and not marked:
            most = min(_CELLS_PER_TASK // stack.area, -(-len(group.worlds) // stack.threads))
            size = -(-most // BATCH_WORLDS) * BATCH_WORLDS
            for start in range(0, len(group.worlds), size):
                yield group, np.asarray(group.worlds[start : start + size])


class _CycleFinder:
    """Finds the cycles that some worlds of a group reach within `budget` generations."""

    def __init__(
        self, stack: Stack, group: Group, worlds: Array, budget: int, report_done: Progress
    ) -> None:
        """`report_done` is called often, with the number of worlds finished since its last call."""
        self._stack, self._group, self._worlds = stack, group, worlds
        self._budget = budget
        self._batch, self._other = (
            Batch(stack, group, Workload(_FIRST_ROUND, 0)) for _ in range(2)
        )
        self._surface = stack.surface
        self._suffix = str(stack.surface)
        self._report_done = report_done
        self._poll: Progress = lambda _: report_done(0)

    def outcomes(self, cap: int | None) -> Iterator[tuple[int, Outcome]]:
        """Yield each world's index and outcome, except where `World.outcome` might give another outcome."""
        repeating, chaotic = self._periods()
        for period, worlds in repeating.items():
            for part in _batches(np.array(worlds)):
                yield from self._settled(part, period)
        if (cap or BUDGET) == self._budget:
            outcome = unfinished_outcome(out_of_generations(self._budget), True, self._suffix)
            for world in chaotic:
                yield world, outcome
                self._report_done(1)

    def _periods(self) -> tuple[dict[int, list[int]], list[int]]:
        """Return the worlds that have each period, in the order of finding, and the chaotic worlds."""
        batch, other, planes = self._batch, self._other, self._batch.planes
        worlds = self._worlds
        parts = []
        for part in _batches(worlds):
            batch.start(part)
            parts.append(batch.codes(planes))
        codes = np.concatenate(parts)
        repeating: dict[int, list[int]] = {}
        chaotic: set[int] = set()
        now = 0
        while len(worlds) and now <= self._budget:
            if now < self._budget:
                length = min(max(now, _FIRST_ROUND), self._budget - now)
            else:  # The last round finds every cycle that was completed within the budget.
                chaotic = set(self._chaotic(worlds, codes))
                length = self._budget
            periods = np.empty(len(worlds), np.int64)
            for start in range(0, len(worlds), BATCH_WORLDS):
                part_slice = slice(start, start + BATCH_WORLDS)
                for each in (batch, other):
                    each.load(worlds[part_slice], codes[part_slice], planes)
                periods[part_slice] = batch.steps_until_equal(other, False, length, self._poll)
                codes[part_slice] = batch.codes(planes)
            met = periods != NEVER
            for world, period in zip(worlds[met].tolist(), periods[met].tolist(), strict=True):
                repeating.setdefault(period, []).append(world)
            worlds, codes = worlds[~met], codes[~met]
            now += length
        # Cells that keep off the edges may be parts that each repeat, though the whole takes very long.
        grids = codes.reshape(-1, self._stack.height, self._stack.width)
        at_an_edge = grids[:, [0, -1]].any(axis=(1, 2)) | grids[:, :, [0, -1]].any(axis=(1, 2))
        return repeating, [world for world in worlds[at_an_edge].tolist() if world in chaotic]

    def _chaotic(self, worlds: Array, codes: Array) -> Iterator[int]:
        """Step some worlds on from these codes, and yield the worlds that show chaos."""
        for start in range(0, len(worlds), BATCH_WORLDS):
            batch, part = self._batch, worlds[start : start + BATCH_WORLDS]
            batch.load(part, codes[start : start + BATCH_WORLDS], batch.planes)
            first, populations = batch.alive(), np.empty((WATCHED + 1, len(part)), np.int64)
            batch.count(populations, slice(None), self._poll)
            last = batch.alive()
            died, born = (first & ~last).sum(axis=(1, 2)), (last & ~first).sum(axis=(1, 2))
            for index, world in enumerate(part.tolist()):
                if shows_chaos(populations[:, index].copy(), died[index], born[index]):
                    yield world

    def _settled(self, worlds: Array, period: int) -> Iterator[tuple[int, Outcome]]:
        """Yield the outcomes of one batch of worlds that have this period, if they settle in time."""
        batch, ahead = self._batch, self._other
        for each in (batch, ahead):
            each.start(worlds)
        ahead.step(period, self._poll)
        onsets = batch.steps_until_equal(ahead, True, self._budget, self._poll)
        delay = 2 * period + _DETECTION_DELAY if period > _MAX_PERIOD_WITHOUT_DELAY else 0
        sure = (onsets != NEVER) & (onsets + delay <= self._budget)
        now = self._budget if (onsets == NEVER).any() else int(onsets.max())
        # An outcome describes the first phase of the cycle, so each world is stepped on to that phase.
        cells = self._states_after(np.where(sure, (onsets - now) % period, 0))[sure]
        worlds = worlds[sure].tolist()
        rules = [self._stack.rule(self._group, world) for world in worlds]
        codes = apgcodes(cells, rules, period)
        alive = cells.any(axis=(1, 2)).tolist()
        for index, onset in enumerate(onsets[sure].tolist()):
            outcome = periodic_outcome(
                rules[index], period, (0, 0), alive[index], codes[index], self._suffix
            )
            count_objects = partial(object_counts, cells[index], rules[index], self._surface)
            yield worlds[index], outcome.with_objects(onset, count_objects)
        self._report_done(len(worlds))

    def _states_after(self, waits: Array) -> Array:
        """Return the `[world, y, x]` states of the batch, each after its own number of generations."""
        cells = self._batch.states()
        done = 0
        for wait in np.unique(waits[waits > 0]).tolist():
            self._batch.step(wait - done, self._poll)
            cells[waits == wait] = self._batch.states()[waits == wait]
            done = wait
        return cells


def _batches(worlds: Array) -> Iterator[Array]:
    """Split the indices of some worlds into runs that each fill one batch."""
    return (worlds[start : start + BATCH_WORLDS] for start in range(0, len(worlds), BATCH_WORLDS))
