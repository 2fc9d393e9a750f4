"""What each world of a stack becomes. A finite world that settles comes back to cells that it has had.

Worlds run in rounds, each twice as long as the last, and are compared with how they began the round.
That gives the least period. Those that repeat leave, and the rest are packed closer. Then two copies
of each, a period apart, run from the start: they meet at the first generation of the cycle.
"""

from collections.abc import Iterator
from functools import partial
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from lifeloom.analysis.detection.chaos import WATCHED, shows_chaos
from lifeloom.analysis.detection.detect import BUDGET, out_of_generations
from lifeloom.analysis.outcome.identify import Kind, Outcome, checked_cap, unfinished
from lifeloom.engines import Progress
from lifeloom.jit import Array
from lifeloom.stacks.batch import NEVER, Batch, can_batch
from lifeloom.stacks.loops import WORLDS
from lifeloom.stacks.naming import apgcodes, objects
from lifeloom.stacks.progress import SharedProgress
from lifeloom.stacks.runner import Load
from lifeloom.stacks.stack import Group, Stack, StackOptions

_FIRST_ROUND = 128
_CELLS_AT_ONCE = 2**23
_FEWEST = 4
"""Worlds that are worth a batch."""
_NOTICE = 64
"""The generations, beyond two periods, within which a `World` surely notices that it repeats."""
_ALWAYS_TRIED = 2
"""The periods that it looks for at the very end of its budget."""


def outcomes_of(
    cells: ArrayLike,
    max_generations: int | None = None,
    *,
    progress: Progress | None = None,
    **options: Unpack[StackOptions],
) -> list[Outcome]:
    """What `World.outcome` gives for each world of an array, which is taken as by `evolve`."""
    stack = Stack(cells, options)
    cap = checked_cap(max_generations)
    team, found = SharedProgress(len(stack.cells), progress), dict[int, Outcome]()

    def together(_: int, task: tuple[Group, Array]) -> None:
        found.update(_Cycles(stack, *task, min(cap or BUDGET, BUDGET), team.poll).outcomes(cap))

    def alone(_: int, task: tuple[Group, int]) -> None:
        found[task[1]] = stack.world(*task).outcome(cap, lambda _: team.poll(0))
        team.poll(1)

    team.share(together, list(_parts(stack)), stack.threads)
    left = [(group, int(at)) for group in stack.groups for at in group.worlds if at not in found]
    team.share(alone, left, 1)  # a search is mostly Python, which threads would only slow
    return [found[world] for world in range(len(stack.cells))]


def _parts(stack: Stack) -> Iterator[tuple[Group, Array]]:
    """The worlds that batches can take, in parts that bound the memory and can be shared out."""
    for group in stack.groups:
        marked = group.setting and group.setting.rule.has_marks  # a search leaves marks out
        if len(group.worlds) >= _FEWEST and can_batch(stack, group) and not marked:
            most = min(_CELLS_AT_ONCE // stack.area, -(-len(group.worlds) // stack.threads))
            size = -(-most // WORLDS) * WORLDS
            for start in range(0, len(group.worlds), size):
                yield group, np.asarray(group.worlds[start : start + size])


class _Cycles:
    """The search for the cycles that some worlds reach within `budget` generations."""

    def __init__(
        self, stack: Stack, group: Group, worlds: Array, budget: int, poll: Progress
    ) -> None:
        self._stack, self._group, self._worlds, self._budget = stack, group, worlds, budget
        self._batch, self._other = (Batch(stack, group, Load(_FIRST_ROUND, 0)) for _ in range(2))
        self._poll, self._surface, self._suffix = poll, stack.surface, str(stack.surface)
        self._pause: Progress = lambda _: poll(0)

    def outcomes(self, cap: int | None) -> Iterator[tuple[int, Outcome]]:
        """Each world with its outcome. Any that a `World` might judge otherwise is left out."""
        repeating, restless = self._periods()
        for period, worlds in repeating.items():
            for part in _batches(np.array(worlds)):
                yield from self._settled(part, period)
        if (cap or BUDGET) == self._budget:
            chaotic = unfinished(out_of_generations(self._budget), True, self._suffix)
            for world in restless:
                yield world, chaotic
                self._poll(1)

    def _periods(self) -> tuple[dict[int, list[int]], list[int]]:
        """The worlds that have each period, in the order that they were found; and the chaotic ones."""
        batch, other, planes = self._batch, self._other, self._batch.planes
        worlds, parts = self._worlds, []
        for part in _batches(worlds):
            batch.start(part)
            parts.append(batch.codes(planes))
        codes, repeating, now = np.concatenate(parts), dict[int, list[int]](), 0
        chaotic = set[int]()
        while len(worlds) and now <= self._budget:
            if now == self._budget:
                chaotic = set(self._chaotic(worlds, codes))
            length = min(max(now, _FIRST_ROUND), self._budget - now) or self._budget
            periods = np.empty(len(worlds), np.int64)
            for start in range(0, len(worlds), WORLDS):
                at = slice(start, start + WORLDS)
                for each in (batch, other):
                    each.load(worlds[at], codes[at], planes)
                periods[at] = batch.meet(other, False, length, self._pause)
                codes[at] = batch.codes(planes)
            met = periods != NEVER
            for world, period in zip(worlds[met].tolist(), periods[met].tolist(), strict=True):
                repeating.setdefault(period, []).append(world)
            worlds, codes, now = worlds[~met], codes[~met], now + length
        # Cells that keep off the edges may be parts that each repeat, though the whole takes very long.
        grids = codes.reshape(-1, self._stack.height, self._stack.width)
        at_an_edge = grids[:, [0, -1]].any(axis=(1, 2)) | grids[:, :, [0, -1]].any(axis=(1, 2))
        return repeating, [world for world in worlds[at_an_edge].tolist() if world in chaotic]

    def _chaotic(self, worlds: Array, codes: Array) -> Iterator[int]:
        """Step some worlds on from these codes, and yield those that show chaos."""
        for start in range(0, len(worlds), WORLDS):
            batch, part = self._batch, worlds[start : start + WORLDS]
            batch.load(part, codes[start : start + WORLDS], batch.planes)
            first, populations = batch.alive(), np.empty((WATCHED + 1, len(part)), np.int64)
            batch.count(populations, slice(None), self._pause)
            last = batch.alive()
            died, born = (first & ~last).sum(axis=(1, 2)), (last & ~first).sum(axis=(1, 2))
            for index, world in enumerate(part.tolist()):
                if shows_chaos(populations[:, index].copy(), died[index], born[index]):
                    yield world

    def _settled(self, worlds: Array, period: int) -> Iterator[tuple[int, Outcome]]:
        batch, ahead = self._batch, self._other
        for each in (batch, ahead):
            each.start(worlds)
        ahead.step(period, self._pause)
        onsets = batch.meet(ahead, True, self._budget, self._pause)
        notice = 2 * period + _NOTICE if period > _ALWAYS_TRIED else 0
        sure = (onsets != NEVER) & (onsets + notice <= self._budget)
        now = self._budget if (onsets == NEVER).any() else int(onsets.max())
        cells = self._after(np.where(sure, (onsets - now) % period, 0))[sure]
        worlds = worlds[sure].tolist()
        rules = [self._stack.rule(self._group, world) for world in worlds]
        codes, alive = apgcodes(cells, rules, period), cells.any(axis=(1, 2)).tolist()
        for at, onset in enumerate(onsets[sure].tolist()):
            kind = Kind.OSCILLATOR if period > 1 else Kind.STABLE if alive[at] else Kind.EXTINCT
            outcome = Outcome(kind, period, apgcode=codes[at], surface=self._suffix)
            left = partial(objects, cells[at], rules[at], self._surface)
            yield worlds[at], outcome.starting(onset, left)
        self._poll(len(worlds))

    def _after(self, waits: Array) -> Array:
        """Each world's states after its own wait. An outcome names the first phase of the cycle."""
        cells, done = self._batch.states(), 0
        for wait in np.unique(waits[waits > 0]).tolist():
            self._batch.step(wait - done, self._pause)
            cells[waits == wait], done = self._batch.states()[waits == wait], wait
        return cells


def _batches(worlds: Array) -> Iterator[Array]:
    return (worlds[start : start + WORLDS] for start in range(0, len(worlds), WORLDS))
