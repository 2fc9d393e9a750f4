"""`evolve` and `populations`: the cells of a stack's later generations, and how many there are."""

from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from lifeloom.checks import generation_count
from lifeloom.engines import Progress
from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array
from lifeloom.stacks.per_world import count_world
from lifeloom.stacks.planning import result_array, run
from lifeloom.stacks.progress import SharedProgress
from lifeloom.stacks.runner import Load, Runner
from lifeloom.stacks.stack import Source, Stack, StackOptions, world_of


def evolve(
    cells: ArrayLike,
    generations: int = 1,
    *,
    every: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[StackOptions],
) -> Array:
    """The worlds of an array of states, `(..., height, width)`, so many generations later.

    The result has the same shape and dtype. With `every`, it has a new first axis for generations 0,
    `every`, twice that and so on, as far as `generations`.
    """
    stack = Stack(cells, options)
    _check_dtype(stack)
    generations = generation_count(generations, "generations")
    stride = generations if every is None else generation_count(every, "every", 1)
    first, steps = (0, 1) if every is None else (1, generations // stride)
    advice = "use fewer worlds at a time, or a larger every"
    film = result_array((first + steps, *stack.cells.shape), stack.cells.dtype, advice)
    if first:
        film[0] = stack.cells

    def job(runner: Runner, worlds: slice | Array, poll: Progress) -> None:
        for stop in range(first, len(film)):
            runner.step(stride, poll)
            runner.put(film[stop], worlds)

    run(stack, Load(steps * stride, steps), job, progress)
    return film.reshape(stack.shape if every is None else (len(film), *stack.shape))


def _check_dtype(stack: Stack) -> None:
    dtype = stack.cells.dtype
    for group in stack.groups if dtype.kind in "bi" else ():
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
    """How many cells of each world are alive now and in each later generation: `(generations + 1, ...)`.

    An array is taken as by `evolve`. A world or a pattern gives one series, and stays as it is.
    """
    generations = generation_count(generations, "generations")
    if world := world_of(cells, options):
        series = result_array((generations + 1,), np.int64, "use fewer generations")
        count_world(world, series, SharedProgress(generations, progress).poll)
        return series
    stack = Stack(cells, options)
    advice = "use fewer worlds at a time, or fewer generations"
    counts = result_array((generations + 1, len(stack.cells)), np.int64, advice)

    def job(runner: Runner, worlds: slice | Array, poll: Progress) -> None:
        runner.count(counts, worlds, poll)

    run(stack, Load(generations, 0), job, progress)
    return counts.reshape(generations + 1, *stack.shape[:-2])
