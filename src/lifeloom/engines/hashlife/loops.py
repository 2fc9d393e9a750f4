"""HashLife's recursion, compiled, with a stack of its own so that it can stop and go on.

The result of a square of level `L` is its central half, some generations on. A *full* result is
`2**(L - 2)` generations on, and is remembered in the node. To make one, take the results of nine
overlapping squares of half the size, regroup those into four, and take their results.

A step of `n` generations needs at each level just one other kind, the *partial* result
`n % 2**(L - 2)` generations on. Its first half is full or stands still, by one bit of `n`, and its
second half is partial again. So any count takes a single pass. A partial result is remembered in an
extra node that pairs the square with a stamp for those bits of `n`.

Nearly all the time goes to waiting for memory. So each call of the stack works on a *batch* of
squares, whose look-ups do not depend on each other and can all be waited for at once.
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
    IS_PARTIAL,
    LEVEL,
    MAIL,
    Crew,
    book,
    deliver,
    end_slice,
    idle,
    is_stopped,
    waiting_level,
)
from lifeloom.jit import Array, compiled, inlined, signed, unsigned
from lifeloom.jit.instructions import call_kernel

BASE = LEAF_LEVEL + 1
FULL_BASE_STEP = 8
ENTRIES_PER_SQUARE = 16
"""The most entries that one turn of the loop adds for each square of a batch."""

# The fields of a call.
STAMP, MARKER = 0, 1  # ids that, with a square, name its partial result
BIT, MOVES = 2, 3  # the level's bit of `n`, and whether `n % 2**(L - 2)` is not 0
BATCH, PARTIAL, SECOND_HALF = 4, 5, 6  # how many results it makes, their kind, how far they are
READY = 7  # whether its parts are results already
SCANNED, HANDED_DOWN = 8, 9  # how many parts have been looked at, now and before the last descent
BACK = (
    10  # the level to go on from when it is done; the next one, unless it came from another thread
)
FIELDS = 11

LEAST_SHARE = 16
"""A batch is worth halving for an idle thread if its squares are this many times a base case's side."""


class CallStack(NamedTuple):
    """One call for each level. The top one waits for the root's result, as its only part."""

    calls: Array
    memos: Array
    """The nodes that will remember the batch's results."""
    parts: Array
    """For each of those, nine and then four nodes that hold the results that it needs."""
    children: Array
    """Scratch space for joining, as `ids` is."""
    ids: Array
    level: Array
    """The level to go on from."""

    @classmethod
    def empty(cls, root_level: int, batch: int) -> Self:
        """A stack for `begin`."""
        levels = root_level + 2
        return cls(
            np.zeros((levels, FIELDS), np.uint32),
            np.zeros((levels, batch), np.uint32),
            np.zeros((levels, 9 * batch), np.uint32),
            np.zeros((9 * batch, 4), np.uint32),
            np.zeros(9 * batch, np.uint32),
            np.array([levels - 1]),
        )

    def for_a_helper(self) -> Self:
        """A stack for the same step, whose top call needs nothing."""
        stack = self.empty(len(self.calls) - 2, self.memos.shape[1])
        stack.calls[:, :BATCH] = self.calls[:, :BATCH]
        return stack


@compiled
def begin(tables: Tables, stack: CallStack, root: int, bits: Array, phase: int) -> None:
    """Set up a stack to advance `root` by the number with these bits, lowest first.

    Partial results that start from another `phase` of the rule are remembered apart.
    """
    tables.leaves[tables.used[LEAVES]] = 1 + phase
    marker, stamp, moves = keep_leaf(tables), 0, 0
    top = len(stack.calls) - 1
    for level in range(3, top):
        bit = signed(bits[level - 3])
        stamp, moves = join(tables, stamp, marker, marker * bit, signed(0)), moves | bit
        call = stack.calls[level]
        call[STAMP], call[MARKER], call[BIT], call[MOVES] = stamp, marker, bit, moves
    stack.parts[top, 0] = root and join(tables, root, stamp, signed(0), marker)
    stack.calls[top, BATCH] = stack.calls[top, SECOND_HALF] = stack.calls[top, PARTIAL] = 1


@compiled
def proceed(
    tables: Tables, stack: CallStack, crew: Crew, kernel: int, last: int, most: int, surcharge: int
) -> tuple[bool, int, int]:
    """Go on until about `most` parts are done, or the store has `last` entries.

    Each base case counts as `surcharge` parts more.
    Gives whether all is done, and the number of parts and of full base cases.
    """
    work = bases = partial_bases = 0
    nodes, calls, level, top = tables.nodes, stack.calls, stack.level[0], len(stack.calls) - 1
    shared, is_new, finished, is_patient = is_shared(tables), False, False, True
    if shared:
        take_chunks(tables)
    while is_new or (
        work + surcharge * (bases + partial_bases) < most
        and entries(tables) <= last
        and not (shared and is_stopped(crew))
    ):
        call, parts = calls[level], stack.parts[level]
        if is_new:
            if shared:
                _share(tables, stack, crew, level)
            _open(tables, stack, level)
        elif not call[READY]:
            count = _count(call)
            work += count
            missing = _hand_down(tables, call, parts[:count], stack.memos[level - 1])
            if missing and level - 1 == BASE:
                bases += missing
                for node in stack.memos[BASE, :missing]:
                    nodes[node, RESULT] = _base_case(tables, kernel, node, FULL_BASE_STEP)
                continue
            below, partial = level - 1, call[PARTIAL] & call[SECOND_HALF]
            if not missing:
                awaited = _gather(nodes, call, parts[:count], stack.ids)
                if awaited > 0 or (level == top and crew.me):
                    missing = _wait(nodes, stack, crew, level, awaited)
                    below, partial = crew.desks[crew.me, LEVEL], crew.desks[crew.me, IS_PARTIAL]
            if missing < 0:
                is_patient = False
                break
            if missing:
                calls[below, BATCH], calls[below, PARTIAL], calls[below, BACK] = (
                    missing,
                    partial,
                    level,
                )
                level, is_new = below, True
            continue
        elif level == top:
            finished = True
            break
        elif call[SECOND_HALF]:
            _close(tables, stack, level)
            level = signed(call[BACK])
            continue
        else:
            _regroup(tables, stack, level)
        _start_half(tables, stack, kernel, level, signed(not is_new))
        is_new = False
        if call[READY]:
            work += _count(call)
            partial_bases += _count(call) if level - 1 == BASE else 0
    _leave(nodes, stack, level)
    if shared:
        clear_unused(tables)
        if is_patient or not crew.me:
            end_slice(crew)
    return finished, work, bases


@inlined
def _count(call: Array) -> int:
    """How many parts it has."""
    return signed(call[BATCH]) * (4 if call[SECOND_HALF] else 9)


@inlined
def _hand_down(tables: Tables, call: Array, parts: Array, memos: Array) -> int:
    """Claim the next batch of distinct parts that have no result yet. Gives their number."""
    index = call[HANDED_DOWN] = signed(call[SCANNED])
    nodes, spare, found = tables.nodes, np.uint32(tables.used[NODES]), 0
    while index < len(parts) and found < len(memos):
        node = memos[unsigned(found)] = parts[unsigned(index)]
        missing = nodes[node, RESULT] == UNKNOWN
        # A branch here is often foreseen wrongly, so what is not missing marks an unused row.
        nodes[unsigned(node if missing else spare), RESULT] = CLAIMED
        found += missing
        index += 1
    call[SCANNED] = index
    return found


@inlined
def _gather(nodes: Array, call: Array, parts: Array, results: Array) -> int:
    """Make a call ready, if all its parts have results. If not, gives any that is to be waited for."""
    highest = np.uint32(0)
    for index in range(len(parts)):
        results[index] = nodes[parts[index], RESULT]
        highest = max(highest, results[index])
    if highest == UNKNOWN:  # a thread has dropped it
        call[SCANNED] = 0
        return 0
    for index in range(len(parts) - 1 if highest == CLAIMED else -1, -1, -1):  # the last ends last
        if results[index] == CLAIMED:
            return signed(parts[index])
    for index in range(len(parts)):
        parts[index] = results[index]
    call[READY] = len(parts) > 0
    return 0


@inlined
def _wait(nodes: Array, stack: CallStack, crew: Crew, level: int, awaited: int) -> int:
    """Be idle until a square has its result, or else until there is mail. Gives what `idle` does."""
    result = signed(nodes[awaited, RESULT:].ctypes.data)
    count = idle(crew, level, result, CLAIMED - 2**32 if awaited else 0)
    desk = crew.desks[crew.me]
    for index in range(count):
        stack.memos[desk[LEVEL], index] = desk[MAIL + index]
    return count


@inlined
def _share(tables: Tables, stack: CallStack, crew: Crew, level: int) -> None:
    """Give each idle thread the highest batch that waits on this stack, or else half of a new one."""
    calls, top = stack.calls, len(stack.calls) - 1
    for thread in range(len(crew.desks)):
        ceiling = waiting_level(crew, thread)
        if ceiling <= level:
            continue
        source, above = 0, signed(calls[level, BACK])
        while above <= min(ceiling, top - 1):
            if calls[above, SCANNED] < _count(calls[above]):
                source = above
            above = signed(calls[above, BACK])
        batch = signed(calls[level, BATCH])
        half = batch // 2 if batch << min(level - BASE, 16) >= LEAST_SHARE else 0
        if not ((source or half) and book(crew, thread, ceiling)):
            continue
        mail, count = crew.desks[thread, MAIL : MAIL + stack.memos.shape[1]], 0
        if source:
            call = calls[source]
            count = _hand_down(tables, call, stack.parts[source, : _count(call)], mail)
        if count:
            deliver(crew, thread, source - 1, count, call[PARTIAL] & call[SECOND_HALF])
            continue
        calls[level, BATCH] = batch - half
        for index in range(half):
            mail[index] = stack.memos[level, batch - half + index]
        deliver(crew, thread, level, half, calls[level, PARTIAL])


@inlined
def _leave(nodes: Array, stack: CallStack, level: int) -> None:
    """Give up all claims, and whatever came from other threads."""
    stack.level[0] = level
    while level < len(stack.calls) - 1:
        for node in stack.memos[level, : stack.calls[level, BATCH]]:
            if nodes[node, RESULT] == CLAIMED:
                nodes[node, RESULT] = UNKNOWN
        back = signed(stack.calls[level, BACK])
        if back > level + 1:
            stack.level[0] = back
        level = back


@inlined
def _put(children: Array, index: int, nw: int, ne: int, sw: int, se: int) -> None:
    four = children[unsigned(index)]
    four[0], four[1], four[2], four[3] = nw, ne, sw, se


@inlined
def _open(tables: Tables, stack: CallStack, level: int) -> None:
    """Make the nine overlapping parts of each square of the batch."""
    nodes, parts, children, ids = tables.nodes, stack.parts[level], stack.children, stack.ids
    batch, partial = signed(stack.calls[level, BATCH]), stack.calls[level, PARTIAL]
    for index in range(batch):
        memo = stack.memos[level, index]
        four, nine = nodes[nodes[memo, 0] if partial else memo], parts[9 * index :]
        nine[0], nine[2], nine[6], nine[8] = four[0], four[1], four[2], four[3]
        for quadrant in range(4):
            prefetch_slot(nodes, four[quadrant])
    for index in range(batch):
        nine = parts[9 * index :]
        nw, ne, sw, se = nodes[nine[0]], nodes[nine[2]], nodes[nine[6]], nodes[nine[8]]
        _put(children, 5 * index, nw[1], ne[0], nw[3], ne[2])
        _put(children, 5 * index + 1, nw[2], nw[3], sw[0], sw[1])
        _put(children, 5 * index + 2, nw[3], ne[2], sw[1], se[0])
        _put(children, 5 * index + 3, ne[2], ne[3], se[0], se[1])
        _put(children, 5 * index + 4, sw[1], se[0], sw[3], se[2])
    join_all(tables, children, ids[: 5 * batch])
    for index in range(batch):
        nine, five = parts[9 * index :], ids[5 * index :]
        nine[1], nine[3], nine[4], nine[5], nine[7] = five[0], five[1], five[2], five[3], five[4]


@inlined
def _regroup(tables: Tables, stack: CallStack, level: int) -> None:
    """Join each nine results into four parts."""
    parts, batch = stack.parts[level], signed(stack.calls[level, BATCH])
    for index in range(batch):
        for quadrant in range(4):
            corner = parts[9 * index + quadrant + (quadrant >> 1) :]
            _put(stack.children, 4 * index + quadrant, corner[0], corner[1], corner[3], corner[4])
    join_all(tables, stack.children, parts[: 4 * batch])


@inlined
def _close(tables: Tables, stack: CallStack, level: int) -> None:
    """Join each four results into one, and remember it."""
    batch = signed(stack.calls[level, BATCH])
    for index in range(batch):
        four = stack.parts[level, 4 * index :]
        _put(stack.children, index, four[0], four[1], four[2], four[3])
    join_all(tables, stack.children, stack.ids[:batch])
    for index in range(batch):
        tables.nodes[stack.memos[level, index], RESULT] = stack.ids[index]


@inlined
def _start_half(tables: Tables, stack: CallStack, kernel: int, level: int, second: int) -> None:
    """Turn squares whose full result is not what is needed into their memos, or their results."""
    nodes, calls = tables.nodes, stack.calls
    call, below = calls[level], calls[level - 1]
    call[SECOND_HALF], call[READY] = second, False
    call[SCANNED] = call[HANDED_DOWN] = 0
    if not call[PARTIAL] or (call[BIT] and not second):
        return
    parts = stack.parts[level, : call[BATCH] * (4 if second else 9)]
    moves = second and below[MOVES]
    call[READY] = level - 1 == BASE or not moves
    if level - 1 == BASE:
        generations = second * signed(calls[3, BIT] + 2 * calls[4, BIT] + 4 * calls[5, BIT])
        for index, square in enumerate(parts):
            if square:
                parts[index] = _base_case(tables, kernel, square, generations)
        return
    for index, square in enumerate(parts):
        if moves and square:
            _put(stack.children, index, square, below[STAMP], nodes[0, 0], below[MARKER])
        else:
            nw, ne, sw, se = nodes[square, 0], nodes[square, 1], nodes[square, 2], nodes[square, 3]
            _put(stack.children, index, nodes[nw, 3], nodes[ne, 2], nodes[sw, 1], nodes[se, 0])
    join_all(tables, stack.children, parts)


@inlined
def _base_case(tables: Tables, kernel: int, square: int, generations: int) -> int:
    leaves = tables.leaves
    fresh, children = leaves[tables.used[LEAVES]], tables.nodes[square]
    call_kernel(kernel, fresh.ctypes.data, leaves.ctypes.data, children.ctypes.data, generations, 0)
    return keep_leaf(tables)
