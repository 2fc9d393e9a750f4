"""`envelope` and `heat_map`: where a run has been, and where it was busy."""

from collections.abc import Iterator
from typing import Unpack

import numpy as np
from numpy.typing import DTypeLike

from lifeloom.api.queries import Region, as_pattern_data
from lifeloom.api.world import World
from lifeloom.cells import Box
from lifeloom.cells.coordinates import checked_box
from lifeloom.checks import generation_count
from lifeloom.engines import Progress
from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array
from lifeloom.model.setting import setting_of
from lifeloom.render.stops import visit
from lifeloom.stacks.planning import result_array, run
from lifeloom.stacks.runner import Load, Runner
from lifeloom.stacks.stack import Source, Stack, StackOptions, world_of

_SCOUTING = 0.25  # of the progress, where a first run has to find the region
_TALLIED = 255  # the changes that a byte can count


def envelope(
    cells: Source,
    generations: int,
    *,
    region: Region | None = None,
    progress: Progress | None = None,
    **options: Unpack[StackOptions],
) -> Array:
    """Whether each cell is alive now or in any of the next `generations`, as bools.

    An array is taken as by `evolve`, and gives the same shape. A world or a pattern gives `[y, x]` for
    a `region`, `(x, y, width, height)`: by default a finite world, or else all that the run touches.
    """
    generations = generation_count(generations, "generations")
    if world := world_of(cells, options):
        walk = _Walk(world, generations, region, progress)
        ever = walk.zeros(bool)
        for places, states in walk:
            ever.flat[places[setting_of(world).rule.codes[states] & 1 == 1]] = True
        return ever
    stack, ever = _stack(cells, options, region, bool)

    def job(runner: Runner, worlds: slice | Array, poll: Progress) -> None:
        seen = runner.alive().copy()
        for _ in range(generations):
            runner.step(1, poll)
            seen |= runner.alive()
        ever[worlds] = seen

    run(stack, Load(generations, generations), job, progress)
    return ever.reshape(stack.shape)


def heat_map(
    cells: Source,
    generations: int,
    *,
    region: Region | None = None,
    progress: Progress | None = None,
    **options: Unpack[StackOptions],
) -> Array:
    """How often each cell changes its state in the next `generations`, as int64, laid out as `envelope`."""
    generations = generation_count(generations, "generations")
    if world := world_of(cells, options):
        return _Walk(world, generations, region, progress).changes()
    stack, heat = _stack(cells, options, region, np.int64)

    def job(runner: Runner, worlds: slice | Array, poll: Progress) -> None:
        now, heat[worlds] = runner.states(), 0
        for done in range(0, generations, _TALLIED):
            tally = np.zeros(now.shape, np.uint8)
            for _ in range(min(generations - done, _TALLIED)):
                runner.step(1, poll)
                before, now = now, runner.states()
                tally += (now != before).view(np.uint8)
            heat[worlds] += tally

    run(stack, Load(generations, generations), job, progress)
    return heat.reshape(stack.shape)


def _stack(
    cells: Source, options: StackOptions, region: Region | None, dtype: DTypeLike
) -> tuple[Stack, Array]:
    if region is not None:
        raise CustomLifeException("region is for a world or a pattern; slice an array's result")
    stack = Stack(cells, options)
    return stack, result_array(stack.cells.shape, dtype, "use fewer worlds at a time")


class _Walk:
    """A world's run, seen in one box. A generation costs as its cells do, however large the box is."""

    def __init__(
        self, world: World, generations: int, region: Region | None, progress: Progress | None
    ) -> None:
        self._world, self._generations, self._progress = world, generations, progress
        box = world.surface.box if region is None else checked_box(region)
        self._scouted = 0 if box else _SCOUTING
        self._box = box or self._scout()

    def _run(self, first: float, last: float) -> Iterator[World]:
        progress = self._progress
        report = progress and (lambda done: progress(first + (last - first) * done))
        return visit(self._world.copy(), range(self._generations + 1), self._generations, report)

    def _scout(self) -> Box:
        box = None
        for world in self._run(0, _SCOUTING):
            if extent := world.extent:
                box = extent.union(box or extent)
        return box or Box(0, 0, 0, 0)

    def zeros(self, dtype: DTypeLike) -> Array:
        """A `[y, x]` array of the box."""
        zeros = result_array((self._box.height, self._box.width), dtype, "give a smaller region")
        zeros.fill(0)
        return zeros

    def __iter__(self) -> Iterator[tuple[Array, Array]]:
        """For each generation, where in such an array the cells that are not 0 are; and their states."""
        box = self._box
        for world in self._run(self._scouted, 1):
            blocks = as_pattern_data(world).content.blocks(box).moved(-box.x, -box.y)
            points, codes = blocks.coded_offsets()
            x, y = blocks.placed(points).T
            yield y * box.width + x, setting_of(world).state_of(codes)

    def changes(self) -> Array:
        """How often each cell of the box changes its state."""
        heat, present = self.zeros(np.int64), self.zeros(np.uint8).ravel()
        counts, before = heat.ravel(), None
        for places, states in self:
            if before is not None:
                counts[places[present[places] != states]] += 1
                present[places] = 0
                counts[before[present[before] != 0]] += 1  # those that are now empty
                present[before] = 0
            present[places], before = states, places
        return heat
