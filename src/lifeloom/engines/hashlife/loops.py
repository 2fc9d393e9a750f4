"""HashLife's recursion, compiled, with an explicit call stack so that it can stop and resume.

The *result* of a node of level `L` is the node's central half, some generations later. A *full* result is
`2**(L - 2)` generations later, and is cached in the node. It is computed in two halves. The first half
takes the results of nine overlapping *parts*, each half as wide as the node. The second half regroups those
results into four parts, and takes their results.

A step of `n` generations needs just one other result at each level: the *partial* result, which is `n %
2**(L - 2)` generations later. Its first half is full or stands still, according to one bit of `n`, and its
second half is partial again. So any `n` takes a single pass. A partial result is cached in an extra node
that pairs the node with a *stamp* for those bits of `n`. A *memo* is a node in which a result is cached:
the node itself for a full result, and the extra node for a partial result.

Nearly all the time goes to waiting for memory. So each call on the stack works on a *batch* of nodes, whose
look-ups do not depend on each other and can all be waited for at once.
"""

from typing import NamedTuple, Self

import numpy as np

from lifeloom.cells.nodes import (
    CLAIMED,
    LEAF_LEVEL,
    LEAVES,
    NODES,
    RESULT,
    UNKNOWN,
    Tables,
    clear_unused,
    entries,
    is_shared,
    join,
    join_all,
    keep_leaf,
    prefetch_slot,
    take_chunks,
)
from lifeloom.engines.hashlife.parallel import (
    Mailboxes,
    deliver,
    end_slice,
    is_stopped,
    try_reserve,
    wait_for_batch,
    waiting_level,
)
from lifeloom.jit import Array, compiled, inlined, signed, unsigned
from lifeloom.jit.instructions import call_kernel

BASE_LEVEL = LEAF_LEVEL + 1
"""The kernel computes the results of nodes of this level, whose children are leaves."""
FULL_BASE_STEP = 8
"""A full result at the base level is this many generations later."""
ENTRIES_PER_NODE = 16
"""One iteration of `run_slice` adds at most this many entries to the store for each node of a batch."""
MIN_SPLIT_SIZE = 16
"""A batch is worth halving for an idle thread if its nodes' sides add up to this many base-level sides."""


class Frames(NamedTuple):
    """The local variables of the recursive calls. Each array has one uint32 for each level `L`."""

    stamp: Array
    """A node that stands for `n % 2**(L - 2)`. With `marker` and a node, it names a partial result."""
    marker: Array
    """A leaf that stands for the phase of the rule at which the step starts."""
    step_bit: Array
    """Bit `L - 3` of `n`, which is set if the first half of a partial result is a full step."""
    advances: Array
    """Whether `n % 2**(L - 2)` is not 0."""
    batch_size: Array
    """The number of results that the call computes."""
    is_partial: Array
    """Whether the call computes partial results, and not full results."""
    in_second_half: Array
    """Whether the call has gone on from the nine parts of each node to the four."""
    is_ready: Array
    """Whether the call's parts have been replaced by their results."""
    scanned: Array
    """The number of parts that have been checked for a missing result."""
    scanned_before: Array
    """The value that `scanned` had before the latest batch was claimed."""
    return_level: Array
    """The level to return to. That is the next level up, unless the batch came from another thread."""


class CallStack(NamedTuple):
    """One recursive call for each level. The top call has one part, the root, and waits for its result."""

    frames: Frames
    memos: Array
    """The `[level, index]` nodes in which the results of each call's batch are to be cached."""
    parts: Array
    """The `[level, index]` nodes whose results each call needs: nine for each memo, and later four."""
    children: Array
    """Scratch space for the `[index, quadrant]` children of nodes that are about to be joined."""
    ids: Array
    """Scratch space for the nodes that joining returns."""
    level: Array
    """One number: the level at which the next slice resumes."""

    @classmethod
    def empty(cls, root_level: int, batch_size: int) -> Self:
        """Return a stack for `begin_step` to set up."""
        levels = root_level + 2
        return cls(
            Frames._make(np.zeros((len(Frames._fields), levels), np.uint32)),
            np.zeros((levels, batch_size), np.uint32),
            np.zeros((levels, 9 * batch_size), np.uint32),
            np.zeros((9 * batch_size, 4), np.uint32),
            np.zeros(9 * batch_size, np.uint32),
            np.array([levels - 1]),
        )

    @property
    def root_level(self) -> int:
        """The level of the root whose result is being computed."""
        return len(self.memos) - 2

    def copy(self) -> Self:
        """Return a stack with the same contents that shares no arrays with this stack."""
        frames = Frames._make(array.copy() for array in self.frames)
        return type(self)(frames, *(array.copy() for array in self[1:]))

    def for_another_thread(self) -> Self:
        """Return a stack for the same step whose top call has no parts, so that its thread starts idle."""
        stack = self.empty(self.root_level, self.memos.shape[1])
        stack.frames.stamp[:] = self.frames.stamp
        stack.frames.marker[:] = self.frames.marker
        stack.frames.step_bit[:] = self.frames.step_bit
        stack.frames.advances[:] = self.frames.advances
        return stack


@compiled
def begin_step(tables: Tables, stack: CallStack, root: int, bits: Array, phase: int) -> None:
    """Set up a stack to advance `root` by the number of generations whose `bits` are given, lowest first.

    Partial results are cached separately for each `phase` of the rule at which a step can start.
    """
    tables.leaves[tables.used[LEAVES]] = 1 + phase
    marker = keep_leaf(tables)
    frames, top = stack.frames, len(stack.memos) - 1
    stamp = advances = 0
    for level in range(3, top):
        bit = signed(bits[level - 3])
        stamp = join(tables, stamp, marker, marker * bit, signed(0))
        advances |= bit
        frames.stamp[level] = stamp
        frames.marker[level] = marker
        frames.step_bit[level] = bit
        frames.advances[level] = advances
    stack.parts[top, 0] = join(tables, root, stamp, signed(0), marker) if root else 0
    frames.batch_size[top] = frames.in_second_half[top] = frames.is_partial[top] = 1


@compiled
def run_slice(
    tables: Tables,
    stack: CallStack,
    mailboxes: Mailboxes,
    kernel: int,
    max_entries: int,
    max_parts: int,
    parts_per_base_case: int,
) -> tuple[bool, int, int]:
    """Run the recursion until about `max_parts` parts are done, or the store has `max_entries` entries.

    Each base case counts as `parts_per_base_case` extra parts towards that limit.
    Return whether the step is finished, the number of parts done, and the number of full base cases.
    """
    parts_done = base_cases = partial_base_cases = 0
    nodes, frames = tables.nodes, stack.frames
    level, top = stack.level[0], len(stack.memos) - 1
    is_new_call = finished = timed_out = False
    shared = is_shared(tables)
    if shared:
        take_chunks(tables)
    while is_new_call or (
        parts_done + parts_per_base_case * (base_cases + partial_base_cases) < max_parts
        and entries(tables) <= max_entries
        and not (shared and is_stopped(mailboxes))
    ):
        if is_new_call:
            if shared:
                _share_work(tables, stack, mailboxes, level)
            _split_into_nine(tables, stack, level)
        elif not frames.is_ready[level]:
            # Compute the parts' missing results, one batch at a time, in calls one level down.
            count = _part_count(frames, level)
            parts = stack.parts[level, :count]
            parts_done += count
            missing = _claim_batch(tables, frames, level, parts, stack.memos[level - 1])
            if missing and level - 1 == BASE_LEVEL:
                base_cases += missing
                for node in stack.memos[BASE_LEVEL, :missing]:
                    nodes[node, RESULT] = _base_case(tables, kernel, node, FULL_BASE_STEP)
                continue
            below = level - 1
            partial = frames.is_partial[level] & frames.in_second_half[level]
            if not missing:
                awaited = _collect_results(nodes, frames, level, parts, stack.ids)
                if awaited > 0 or (level == top and mailboxes.thread):
                    missing = _wait(nodes, stack, mailboxes, level, awaited)
                    below = mailboxes.levels[mailboxes.thread]
                    partial = mailboxes.is_partial[mailboxes.thread]
            if missing < 0:
                timed_out = True
                break
            if missing:
                frames.batch_size[below] = missing
                frames.is_partial[below] = partial
                frames.return_level[below] = level
                level = below
                is_new_call = True
            continue
        elif level == top:
            finished = True
            break
        elif frames.in_second_half[level]:
            _store_results(tables, stack, level)
            level = signed(frames.return_level[level])
            continue
        else:
            _regroup_into_four(tables, stack, level)
        _start_half(tables, stack, kernel, level, signed(not is_new_call))
        is_new_call = False
        if frames.is_ready[level]:
            parts_done += _part_count(frames, level)
            if level - 1 == BASE_LEVEL:
                partial_base_cases += _part_count(frames, level)
    _release_claims(nodes, stack, level)
    if shared:
        clear_unused(tables)
        if mailboxes.thread == 0 or not timed_out:
            end_slice(mailboxes)
    return finished, parts_done, base_cases


@inlined
def _part_count(frames: Frames, level: int) -> int:
    """Return the number of parts that the call at a level has."""
    return signed(frames.batch_size[level]) * (4 if frames.in_second_half[level] else 9)


@inlined
def _claim_batch(tables: Tables, frames: Frames, level: int, parts: Array, batch: Array) -> int:
    """Claim a call's next distinct parts that have no result, put them in `batch`, and return how many."""
    index = frames.scanned_before[level] = signed(frames.scanned[level])
    nodes, spare = tables.nodes, np.uint32(tables.used[NODES])
    found = 0
    while index < len(parts) and found < len(batch):
        node = batch[unsigned(found)] = parts[unsigned(index)]
        missing = nodes[node, RESULT] == UNKNOWN
        # A branch here is often mispredicted, so a part that has a result marks an unused row instead.
        nodes[unsigned(node if missing else spare), RESULT] = CLAIMED
        found += missing
        index += 1
    frames.scanned[level] = index
    return found


@inlined
def _collect_results(nodes: Array, frames: Frames, level: int, parts: Array, results: Array) -> int:
    """Replace a call's parts by their results, if all are known. Return a part to wait for, or else 0."""
    highest = np.uint32(0)
    for index in range(len(parts)):
        results[index] = nodes[parts[index], RESULT]
        highest = max(highest, results[index])
    if highest == UNKNOWN:
        # Another thread has released its claim on a part, so the parts must be scanned again.
        frames.scanned[level] = 0
        return 0
    if highest == CLAIMED:
        # The last claimed part is likely to be finished last.
        for index in range(len(parts) - 1, -1, -1):
            if results[index] == CLAIMED:
                return signed(parts[index])
    for index in range(len(parts)):
        parts[index] = results[index]
    frames.is_ready[level] = len(parts) > 0
    return 0


@inlined
def _wait(nodes: Array, stack: CallStack, mailboxes: Mailboxes, level: int, awaited: int) -> int:
    """Wait until the node `awaited` has a result, or until a batch arrives and is put on the stack.

    Return the size of that batch, or 0 if none came, or -1 if the wait timed out.
    """
    # The watched word is read as a signed number. Node 0, whose result is always 0, means no node.
    result_address = signed(nodes[awaited, RESULT:].ctypes.data)
    count = wait_for_batch(mailboxes, level, result_address, CLAIMED - 2**32 if awaited else 0)
    thread = mailboxes.thread
    for index in range(count):
        stack.memos[mailboxes.levels[thread], index] = mailboxes.batches[thread, index]
    return count


@inlined
def _share_work(tables: Tables, stack: CallStack, mailboxes: Mailboxes, level: int) -> None:
    """Give each idle thread the highest batch that waits on this stack, or else half of the new batch."""
    frames, top = stack.frames, len(stack.memos) - 1
    for thread in range(mailboxes.threads):
        ceiling = waiting_level(mailboxes, thread)
        if ceiling <= level:
            continue
        source = 0
        above = signed(frames.return_level[level])
        while above <= min(ceiling, top - 1):
            if frames.scanned[above] < _part_count(frames, above):
                source = above
            above = signed(frames.return_level[above])
        size = signed(frames.batch_size[level])
        half = size // 2 if size << min(level - BASE_LEVEL, 16) >= MIN_SPLIT_SIZE else 0
        if not ((source or half) and try_reserve(mailboxes, thread, ceiling)):
            continue
        batch = mailboxes.batches[thread, : stack.memos.shape[1]]
        count = 0
        if source:
            parts = stack.parts[source, : _part_count(frames, source)]
            count = _claim_batch(tables, frames, source, parts, batch)
        if count:
            partial = frames.is_partial[source] & frames.in_second_half[source]
            deliver(mailboxes, thread, source - 1, count, partial)
            continue
        frames.batch_size[level] = size - half
        for index in range(half):
            batch[index] = stack.memos[level, size - half + index]
        deliver(mailboxes, thread, level, half, frames.is_partial[level])


@inlined
def _release_claims(nodes: Array, stack: CallStack, level: int) -> None:
    """Release a stack's claims, drop the calls that came from other threads, and set where to resume."""
    stack.level[0] = level
    while level < len(stack.memos) - 1:
        for node in stack.memos[level, : stack.frames.batch_size[level]]:
            if nodes[node, RESULT] == CLAIMED:
                nodes[node, RESULT] = UNKNOWN
        return_level = signed(stack.frames.return_level[level])
        if return_level > level + 1:
            stack.level[0] = return_level
        level = return_level


@inlined
def _set_children(children: Array, index: int, nw: int, ne: int, sw: int, se: int) -> None:
    """Set the four children in one row of `children`."""
    four = children[unsigned(index)]
    four[0], four[1], four[2], four[3] = nw, ne, sw, se


@inlined
def _split_into_nine(tables: Tables, stack: CallStack, level: int) -> None:
    """Make the nine overlapping parts of each node in the batch at a level."""
    nodes, parts, children, ids = tables.nodes, stack.parts[level], stack.children, stack.ids
    batch, partial = signed(stack.frames.batch_size[level]), stack.frames.is_partial[level]
    for index in range(batch):
        memo = stack.memos[level, index]
        four, nine = nodes[nodes[memo, 0] if partial else memo], parts[9 * index :]
        nine[0], nine[2], nine[6], nine[8] = four[0], four[1], four[2], four[3]
        for quadrant in range(4):
            prefetch_slot(nodes, four[quadrant])
    for index in range(batch):
        nine = parts[9 * index :]
        nw, ne, sw, se = nodes[nine[0]], nodes[nine[2]], nodes[nine[6]], nodes[nine[8]]
        _set_children(children, 5 * index, nw[1], ne[0], nw[3], ne[2])
        _set_children(children, 5 * index + 1, nw[2], nw[3], sw[0], sw[1])
        _set_children(children, 5 * index + 2, nw[3], ne[2], sw[1], se[0])
        _set_children(children, 5 * index + 3, ne[2], ne[3], se[0], se[1])
        _set_children(children, 5 * index + 4, sw[1], se[0], sw[3], se[2])
    join_all(tables, children, ids[: 5 * batch])
    for index in range(batch):
        nine, five = parts[9 * index :], ids[5 * index :]
        nine[1], nine[3], nine[4], nine[5], nine[7] = five[0], five[1], five[2], five[3], five[4]


@inlined
def _regroup_into_four(tables: Tables, stack: CallStack, level: int) -> None:
    """Join the nine results for each node of the batch into four overlapping parts."""
    parts, batch = stack.parts[level], signed(stack.frames.batch_size[level])
    for index in range(batch):
        for quadrant in range(4):
            corner = parts[9 * index + quadrant + (quadrant >> 1) :]
            _set_children(
                stack.children, 4 * index + quadrant, corner[0], corner[1], corner[3], corner[4]
            )
    join_all(tables, stack.children, parts[: 4 * batch])


@inlined
def _store_results(tables: Tables, stack: CallStack, level: int) -> None:
    """Join the four results for each node of the batch into one result, and cache it in the memo."""
    batch = signed(stack.frames.batch_size[level])
    for index in range(batch):
        four = stack.parts[level, 4 * index :]
        _set_children(stack.children, index, four[0], four[1], four[2], four[3])
    join_all(tables, stack.children, stack.ids[:batch])
    for index in range(batch):
        tables.nodes[stack.memos[level, index], RESULT] = stack.ids[index]


@inlined
def _start_half(tables: Tables, stack: CallStack, kernel: int, level: int, second: int) -> None:
    """Start the first or the `second` half of a call.

    Parts that need a full result stay as they are. Parts that need a partial result are replaced by their
    memos. Parts that stand still, or that the kernel can step, are replaced by their results at once.
    """
    nodes, frames, below = tables.nodes, stack.frames, level - 1
    frames.in_second_half[level] = second
    frames.is_ready[level] = False
    frames.scanned[level] = frames.scanned_before[level] = 0
    if not frames.is_partial[level] or (frames.step_bit[level] and not second):
        return
    parts = stack.parts[level, : _part_count(frames, level)]
    advances = second != 0 and frames.advances[below] != 0
    frames.is_ready[level] = below == BASE_LEVEL or not advances
    if below == BASE_LEVEL:
        bits = frames.step_bit
        generations = signed(bits[3] + 2 * bits[4] + 4 * bits[5]) if second else 0
        for index, node in enumerate(parts):
            if node:
                parts[index] = _base_case(tables, kernel, node, generations)
        return
    stamp, marker = frames.stamp[below], frames.marker[below]
    for index, node in enumerate(parts):
        if advances and node:
            _set_children(stack.children, index, node, stamp, nodes[0, 0], marker)
        else:
            nw, ne, sw, se = nodes[node, 0], nodes[node, 1], nodes[node, 2], nodes[node, 3]
            _set_children(
                stack.children, index, nodes[nw, 3], nodes[ne, 2], nodes[sw, 1], nodes[se, 0]
            )
    join_all(tables, stack.children, parts)


@inlined
def _base_case(tables: Tables, kernel: int, node: int, generations: int) -> int:
    """Return the leaf at the centre of a base-level node, up to 8 generations later."""
    leaves = tables.leaves
    new_leaf, children = leaves[tables.used[LEAVES]], tables.nodes[node]
    call_kernel(
        kernel, new_leaf.ctypes.data, leaves.ctypes.data, children.ctypes.data, generations, 0
    )
    return keep_leaf(tables)
