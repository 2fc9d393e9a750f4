"""The loop that takes StreamLife's calls through their stages, for one slice of a step.

The stack and the stages are HashLife's (see `hashlife.recursion`), which treat each layer as a square of its
own. The first half of a batch, or of a call's parts, holds the first layers, and the other half holds the
second layers in the same order.

Only the finding of results differs. A part makes one *request*, for the result of its pair of layers; or, if
its layers cannot touch, one request for each layer alone. A request is the part's index, shifted left past
two bits that say which of the part's layers it is for.
"""

from typing import NamedTuple, Self

import numpy as np

from lifeloom.cells.quadtree.nodes import NodeArrays, rows_in_use
from lifeloom.engines.hashlife.recursion import (
    BASE_LEVEL,
    FULL_BASE_STEP,
    join_results,
    push_call,
    regroup_into_four,
    split_into_nine,
    start_half,
    wants_partial_results,
)
from lifeloom.engines.hashlife.stack import CallStack
from lifeloom.engines.streamlife.base_case import BaseCase, step_layers
from lifeloom.engines.streamlife.lanes import MAX_LEVEL, LaneFinder, are_apart
from lifeloom.engines.streamlife.results import (
    ResultArrays,
    find_slot,
    layers_of,
    pair_of,
    prefetch_slot,
    remember,
)
from lifeloom.jit import Array, compiled, inlined, signed, unsigned

MIN_LEVEL_APART = BASE_LEVEL + 2
"""Smaller squares are always stepped as pairs. There are few such pairs, so a proof would not pay."""

_FIRST, _SECOND = 1, 2
_BOTH = _FIRST | _SECOND
_LAYER_BITS = 2
_MAX_WIDTH_BITS = 30
"""The width of a part is capped at this power of two, so that sums of widths fit in 64 bits."""


class Requests(NamedTuple):
    """The requests of the call at each level. Those before the frame's `scanned_before` are answered."""

    queue: Array
    """The `[level, index]` requests."""
    counts: Array
    """The number of requests at each level."""
    missing: Array
    """Scratch space for the distinct pairs of the next batch."""

    @classmethod
    def for_step(cls, stack: CallStack) -> Self:
        """Return the requests for a stack that has just been set up with two layers as its roots."""
        levels, batch_size = stack.memos.shape
        requests = cls(
            np.zeros(stack.parts.shape, np.uint32),
            np.zeros(levels, np.int64),
            np.zeros(batch_size // 2, np.int64),
        )
        requests.queue[-1, 0], requests.counts[-1] = _BOTH, stack.parts[-1].any()
        return requests


class Limits(NamedTuple):
    """The counts at which a slice ends."""

    parts: int
    entries: int
    """The number of nodes and leaves in the store."""
    results: int
    """The number of results in the table."""


@compiled
def run_slice(
    tables: NodeArrays,
    results: ResultArrays,
    stack: CallStack,
    requests: Requests,
    finder: LaneFinder,
    base: BaseCase,
    limits: Limits,
) -> tuple[bool, int, int, int]:
    """Run the recursion until the step is finished, or one of the limits is reached.

    Return whether the step is finished; the numbers of parts made and of base cases; and the total width,
    in base-level squares, of the parts whose layers were stepped apart.
    """
    parts_made = base_cases = width_apart = 0
    frames = stack.frames
    level, top = stack.level[0], len(stack.memos) - 1
    # A slice must not end between a return and the use of its results, which a collection would drop.
    is_new_call = has_returned = finished = False
    while (
        is_new_call
        or has_returned
        or (
            parts_made < limits.parts
            and rows_in_use(tables) <= limits.entries
            and results.used[0] <= limits.results
            and rows_in_use(finder.store) < finder.max_rows
        )
    ):
        has_returned = False
        if is_new_call:
            split_into_nine(tables, stack, level)
        elif not frames.is_ready[level]:
            missing = _answer_requests(results, stack, requests, level)
            if missing and level - 1 == BASE_LEVEL:
                base_cases += missing
                for pair in requests.missing[:missing]:
                    first, second = layers_of(pair)
                    remember(
                        results, pair, step_layers(tables, base, first, second, FULL_BASE_STEP)
                    )
            elif missing:
                _push_batch(stack, requests.missing[:missing], level)
                level, is_new_call = level - 1, True
            continue
        elif level == top:
            finished = True
            break
        elif frames.in_second_half[level]:
            _remember_batch(tables, results, stack, level)
            level, has_returned = level + 1, True
            continue
        else:
            regroup_into_four(tables, stack, level)
        generations = start_half(tables, stack, level, signed(not is_new_call))
        is_new_call = False
        parts_made += signed(frames.part_count[level])
        if generations >= 0:
            base_cases += _step_parts(tables, stack, base, generations)
        elif not frames.is_ready[level]:
            width_apart += _make_requests(tables, results, stack, requests, finder, level, limits)
    stack.level[0] = level
    return finished, parts_made, base_cases, width_apart


@inlined
def _make_requests(
    tables: NodeArrays,
    results: ResultArrays,
    stack: CallStack,
    requests: Requests,
    finder: LaneFinder,
    level: int,
    limits: Limits,
) -> int:
    """Queue the requests of a call's parts, and return the total width of those whose layers go apart."""
    nodes, parts, queue, below = tables.nodes, stack.parts[level], requests.queue[level], level - 1
    half = signed(stack.frames.part_count[level]) // 2
    are_memos = wants_partial_results(stack.frames, level)
    may_step_apart = MIN_LEVEL_APART <= below <= MAX_LEVEL
    count = width_apart = 0
    for index in range(half):
        first, second = signed(parts[index]), signed(parts[half + index])
        if may_step_apart & (first != 0) & (second != 0):
            ours = signed(nodes[first, 0]) if are_memos else first
            theirs = signed(nodes[second, 0]) if are_memos else second
            if are_apart(tables, finder, ours, theirs, below, limits.entries):
                prefetch_slot(results, pair_of(first, 0))
                prefetch_slot(results, pair_of(0, second))
                queue[count] = index << _LAYER_BITS | _FIRST
                queue[count + 1] = index << _LAYER_BITS | _SECOND
                count += 2
                width_apart += 1 << min(below - BASE_LEVEL, _MAX_WIDTH_BITS)
                continue
        prefetch_slot(results, pair_of(first, second))
        # An empty part is its own result, so its request is overwritten by the next.
        queue[unsigned(count)] = index << _LAYER_BITS | _BOTH
        count += first | second != 0
    requests.counts[level] = count
    return width_apart


@inlined
def _answer_requests(
    results: ResultArrays, stack: CallStack, requests: Requests, level: int
) -> int:
    """Replace a call's parts by their cached results, until a batch of pairs is found to have none.

    Put those pairs in `requests.missing`, and return their number.
    """
    frames, parts, queue = stack.frames, stack.parts[level], requests.queue[level]
    half, missing, found = signed(frames.part_count[level]) // 2, requests.missing, 0
    index = answered = signed(frames.scanned_before[level])
    while index < requests.counts[level] and found < len(missing):
        request = signed(queue[unsigned(index)])
        ours, theirs = unsigned(request >> _LAYER_BITS), unsigned(half + (request >> _LAYER_BITS))
        first, second = signed(parts[ours]), signed(parts[theirs])
        pair = pair_of(first if request & _FIRST else 0, second if request & _SECOND else 0)
        slot = results.slots[find_slot(results, pair)]
        if slot[0]:
            first_result, second_result = layers_of(slot[1])
            parts[ours] = first_result if request & _FIRST else first
            parts[theirs] = second_result if request & _SECOND else second
            queue[unsigned(index)] = queue[unsigned(answered)]
            answered += 1
        else:
            repeats = 0
            for earlier in range(found):
                repeats += missing[earlier] == pair
            missing[unsigned(found)] = pair
            found += repeats == 0
        index += 1
    frames.scanned_before[level], frames.scanned[level] = answered, index
    frames.is_ready[level] = found == 0
    return found


@inlined
def _push_batch(stack: CallStack, pairs: Array, level: int) -> None:
    """Make the call, one level down, that computes the results of some pairs."""
    batch = stack.memos[level - 1]
    for index, pair in enumerate(pairs):
        batch[index], batch[len(pairs) + index] = layers_of(pair)
    partial = wants_partial_results(stack.frames, level)
    push_call(stack.frames, level, level - 1, 2 * len(pairs), partial)


@inlined
def _remember_batch(
    tables: NodeArrays, results: ResultArrays, stack: CallStack, level: int
) -> None:
    """Finish the call at a level, by making and caching the result of each pair of its batch."""
    batch, half = stack.memos[level], signed(stack.frames.batch_size[level]) // 2
    for index in range(half):
        prefetch_slot(results, pair_of(batch[index], batch[half + index]))
    join_results(tables, stack, level)
    for index in range(half):
        pair = pair_of(batch[index], batch[half + index])
        remember(results, pair, pair_of(stack.ids[index], stack.ids[half + index]))


@inlined
def _step_parts(tables: NodeArrays, stack: CallStack, base: BaseCase, generations: int) -> int:
    """Replace the base-level parts by their results after some generations. Return how many had cells."""
    parts = stack.parts[BASE_LEVEL + 1, : stack.frames.part_count[BASE_LEVEL + 1]]
    half, stepped = len(parts) // 2, 0
    for index in range(half):
        first, second = signed(parts[index]), signed(parts[half + index])
        if first | second:
            result = step_layers(tables, base, first, second, generations)
            parts[index], parts[half + index] = layers_of(result)
            stepped += 1
    return stepped
