"""`evolve` and `populations`: the later cells of a stack's worlds, and their counts of live cells."""

from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from lifeloom.checks import generation_count
from lifeloom.engines import Progress
from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array
from lifeloom.stacks.per_world import fill_populations
from lifeloom.stacks.planning import result_array, run_job
from lifeloom.stacks.progress import SharedProgress
from lifeloom.stacks.runner import Load, Runner
from lifeloom.stacks.stack import Source, Stack, StackOptions, single_world


def evolve(
    cells: ArrayLike,
    generations: int = 1,
    *,
    every: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[StackOptions],
) -> Array:
    """Return an array of worlds, `(..., height, width)` states, as they are `generations` later.

    The result has the same shape and dtype. With `every`, it has a new first axis for generations 0,
    `every`, 2 * `every` and so on, up to `generations`.
    """
    stack = Stack(cells, options)
    _check_dtype(stack)
    generations = generation_count(generations, "generations")
    stride = generations if every is None else generation_count(every, "every", 1)
    # With `every`, the first frame is the start, and the stepped frames follow it.
    first = 0 if every is None else 1
    steps = 1 if every is None else generations // stride
    advice = "use fewer worlds at a time, or a larger every"
    frames = result_array((first + steps, *stack.cells.shape), stack.cells.dtype, advice)
    if first:
        frames[0] = stack.cells

    def job(runner: Runner, worlds: slice | Array, poll: Progress) -> None:
        for frame in range(first, len(frames)):
            runner.step(stride, poll)
            runner.write_states(frames[frame], worlds)

    run_job(stack, Load(steps * stride, steps), job, progress)
    return frames.reshape(stack.shape if every is None else (len(frames), *stack.shape))


def _check_dtype(stack: Stack) -> None:
    """Raise an error if the dtype of the cells cannot hold every state of their rules."""
    dtype = stack.cells.dtype
    if dtype.kind not in "bi":
        return
    for group in stack.groups:
        if group.states > 2 and (dtype.kind == "b" or group.states - 1 > np.iinfo(dtype).max):
            raise CustomLifeException(
                f"cells is {dtype}, which cannot hold the {group.states} states of "
                f"{stack.rule(group, 0).spelling:.100}; give it as uint8"
            )


def populations(
    cells: Source,
    generations: int,
    *,
    progress: Progress | None = None,
    **options: Unpack[StackOptions],
) -> Array:
    """Return the population of each world now and in each later generation, as `(generations + 1, ...)`.

    An array of cells is read as `evolve` reads it. A world or a pattern gives one series, and is not
    changed.
    """
    generations = generation_count(generations, "generations")
    if world := single_world(cells, options):
        series = result_array((generations + 1,), np.int64, "use fewer generations")
        fill_populations(world, series, SharedProgress(generations, progress).poll)
        return series
    stack = Stack(cells, options)
    advice = "use fewer worlds at a time, or fewer generations"
    counts = result_array((generations + 1, len(stack.cells)), np.int64, advice)

    def job(runner: Runner, worlds: slice | Array, poll: Progress) -> None:
        runner.count(counts, worlds, poll)

    run_job(stack, Load(generations, 0), job, progress)
    return counts.reshape(generations + 1, *stack.shape[:-2])
