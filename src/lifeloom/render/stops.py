"""Stepping a world through a run, and pausing at chosen generations so that they can be looked at."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TypeVar

from lifeloom.cells import Box
from lifeloom.engines import Progress
from lifeloom.render.subject import Subject


def stops_of(generations: int, stride: int) -> Iterator[int]:
    """Return the offsets 0, `stride`, 2 * `stride` and so on, ending with `generations` itself."""
    return chain(range(0, generations, stride), [generations])


AnyWorld = TypeVar("AnyWorld", bound=Subject)


def visit(
    world: AnyWorld, offsets: Iterable[int], generations: int, progress: Progress | None
) -> Iterator[AnyWorld]:
    """Step a world in place, and yield it at each of the rising `offsets` from its present generation.

    `progress` is told the fraction of `generations` that is done.
    """
    done = offset = 0

    def report(part: float) -> None:
        if progress and generations:
            progress(done / generations + part * ((offset - done) / generations))

    for offset in offsets:
        world.step(offset - done, report)
        done = offset
        report(0)
        yield world


def scaled_progress(progress: Progress | None, done_before: float, share: float) -> Progress | None:
    """Return a callback for one stage of a job, which starts at `done_before` and is a `share` of it."""
    if progress is None:
        return None
    return lambda done: progress(done_before + share * done)


def union_of_extents(worlds: Iterable[Subject]) -> Box | None:
    """Return the smallest box that holds the cells of all the worlds, or None if all are empty."""
    box = None
    for world in worlds:
        if extent := world.extent:
            box = extent.union(box or extent)
    return box
